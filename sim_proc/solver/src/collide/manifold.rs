//! A contact manifold: up to four contact points between two parts, which share one normal.

use glam::DVec3;
use parry3d_f64::math::Pose;
use serde::{Deserialize, Serialize};

use super::clipping::{ContactCandidate, choose};
use super::contact_patches::Patch;
use super::convex_piece::{ConvexPiece, Core, radial};
use super::{CollisionPass, MARGIN, Pair, SLOP};
use crate::body::BodyMotion;
use crate::part::Part;

/// Metres a second at which shapes of 1 m that overlap are moved apart, at most. It gives them no speed to keep.
const MAX_PUSH: f64 = 3.0;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct ContactPoint {
    /// The point's offset from the mover's centre of mass.
    pub arm: DVec3,
    /// The solver keeps this up to date.
    pub separation: f64,
    /// The normal force in the last substep.
    pub force: f64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Manifold {
    pub other_body: u32,
    pub count: u8,
    /// It points out of the support.
    pub normal: DVec3,
    /// Added to an arm, this gives the offset from the support's centre of mass.
    pub offset: DVec3,
    pub points: [ContactPoint; 4],
    /// On the mover, in the last substep.
    pub friction_force: DVec3,
    /// About the normal.
    pub friction_torque: f64,
    pub friction: f64,
    pub restitution: f64,
    pub scale: f64,
    /// In metres a second. It is zero for a body that is buried in terrain, which is lifted out instead.
    pub max_push: f64,
    /// What the mover was given in the last collision pass: an impulse, and an angular one about its centre of mass.
    pub given: [DVec3; 2],
}

impl Manifold {
    /// Raises `wobble` to the fraction of the mover's size by which rolling moves a point in the pass.
    pub(super) fn new(
        pass: &CollisionPass<'_>,
        pair: &Pair,
        other: &BodyMotion,
        patch: &Patch,
        candidates: &[ContactCandidate],
        wobble: &mut f64,
    ) -> Self {
        let [own, support] = [pair.own, pair.other].map(|part| pass.parts[part].collider());
        let mover = &pass.parts[pair.own];
        let (chosen, mut points) = (choose(candidates, patch.normal, SLOP * pair.scale), [ContactPoint::default(); 4]);
        for (point, &(arm, separation)) in points.iter_mut().zip(&chosen) {
            let roll = halfway_roll(pass, mover, arm, patch.normal);
            *point = ContactPoint { arm: arm + roll, separation, force: 0.0 };
            *wobble = wobble.max(2.0 * roll.abs().max_element() / mover.size.scale);
        }
        // On a face that turns, the mover must follow the chord of its arc, which is the velocity at halfway.
        let halfway =
            || (pass.state.velocity - other.velocity).reject_from_normalized(patch.normal) * pass.seconds / 2.0;
        let lead = if patch.is_face && patch.lead == DVec3::ZERO { halfway() } else { patch.lead };
        let is_buried = support.ground.is_some() && patch.distance < -MARGIN * pair.scale;
        Self {
            other_body: pair.other_body,
            count: chosen.len() as u8,
            normal: patch.normal,
            offset: pass.state.position - other.position + lead,
            points,
            friction_force: DVec3::ZERO,
            friction_torque: 0.0,
            friction: (own.friction + support.friction) / 2.0,
            restitution: (own.restitution + support.restitution) / 2.0,
            scale: pair.scale,
            max_push: if is_buried { 0.0 } else { MAX_PUSH * pair.scale.sqrt() },
            given: [DVec3::ZERO; 2],
        }
    }

    pub fn points(&self) -> &[ContactPoint] {
        &self.points[..self.count.into()]
    }

    pub fn is_loaded(&self) -> bool {
        self.points.iter().any(|point| point.force > 0.0)
    }

    pub fn deepest(&self) -> &ContactPoint {
        self.points().iter().min_by(|a, b| a.separation.total_cmp(&b.separation)).unwrap_or(&self.points[0])
    }

    /// The mean of its arms by their forces, or else the deepest.
    pub fn centre_of_pressure(&self) -> DVec3 {
        let force: f64 = self.points.iter().map(|point| point.force).sum();
        let mean = || self.points.iter().map(|point| point.arm * (point.force / force)).sum();
        if force > 0.0 { mean() } else { self.deepest().arm }
    }

    /// Warm starts from the pair's `earlier` manifolds that have a similar normal. Each force goes to the nearest
    /// point.
    pub(super) fn inherit(&mut self, earlier: &mut [Self]) {
        for old in earlier.iter_mut().filter(|old| old.normal.dot(self.normal) > 0.95 && old.is_loaded()) {
            for point in &mut old.points {
                let near = self.points[..self.count.into()].iter_mut();
                let near = near.filter(|new| point.force > 0.0 && new.separation < MARGIN * self.scale);
                let distance = |new: &ContactPoint| new.arm.distance_squared(point.arm);
                if let Some(nearest) = near.min_by(|a, b| distance(a).total_cmp(&distance(b))) {
                    nearest.force += point.force;
                }
                point.force = 0.0;
            }
            if self.points.iter().any(|point| point.force > 0.0) {
                self.friction_force += old.friction_force;
                self.friction_torque += old.friction_torque;
            }
        }
    }
}

/// How far the point at `arm` of a round shape moves, from the centre of mass, in half a pass. With the arms that it
/// starts with, a wheel that wobbles or is out of balance would gain energy.
fn halfway_roll(pass: &CollisionPass<'_>, mover: &Part, arm: DVec3, normal: DVec3) -> DVec3 {
    let piece =
        || ConvexPiece::of(&*mover.collider().shape, Pose::from_parts(DVec3::ZERO, pass.state.rotation) * mover.local);
    let Some(ConvexPiece { core, origin, radius }) = mover.can_wobble().then(piece).flatten() else {
        return DVec3::ZERO;
    };
    let turn = pass.state.spin * (pass.seconds / 2.0);
    let shift = match core {
        Core::Cylinder { axis, radius, .. } if axis.cross(normal).length() > 0.05 => {
            let (turned, centre) = ((axis + turn.cross(axis)).normalize(), origin + axis * axis.dot(arm - origin));
            turn.cross(centre) + (radial(turned, -normal) - radial(axis, -normal)) * radius
        }
        Core::Cylinder { .. } => DVec3::ZERO,
        _ => turn.cross(arm + normal * radius),
    };
    shift.clamp_length_max(mover.size.half.length() / 4.0)
}
