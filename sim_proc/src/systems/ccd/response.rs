//! Resolves a hit. A part meets it with the mass of the whole rigid body that it belongs to, and all parts take it.

use std::collections::BTreeSet;

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::{DQuat, DVec3};

use super::Ccd;
use super::paths::{Paths, Side};
use crate::content::MassProperties;
use crate::physics::{Pose, SweptBody};
use crate::systems::{assemblies, frames, joints};

/// What is hit: one body, or all that are welded to it, with the ship that they are fixed in.
pub(super) struct RigidBody {
    /// The shape that is hit, with the mass and the velocity of the whole.
    pub body: SweptBody,
    /// The parts that the hit moves, each with the vector from the centre of mass to its own.
    parts: Vec<(EntityId, DVec3)>,
}

/// The frame and the time of a hit.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub frame: SpaceId,
    pub now: f64,
}

impl RigidBody {
    pub fn immovable(body: SweptBody) -> Self {
        Self { body: SweptBody { is_dynamic: false, ..body }, parts: Vec::new() }
    }

    /// The whole of `side`, as it is hit by something whose own frame is `hit_from`.
    pub fn of(ccd: &Ccd<'_>, paths: &Paths, side: &Side<'_>, Moment { frame, now }: Moment, hit_from: SpaceId) -> Self {
        let (spaces, mut body) = (&ccd.globals.spaces, side.body.clone());
        let parts = body.is_dynamic.then(|| parts_of(ccd, side.path.owner)).flatten();
        let Some(parts) = parts.filter(|parts| spaces.hulls_around(hit_from).all(|hull| !parts.contains(&hull))) else {
            return Self::immovable(body);
        };
        if parts.iter().eq([&side.entity.id]) {
            return Self { body, parts: vec![(side.entity.id, DVec3::ZERO)] };
        }
        let Pose { position: origin, rotation } = body.motion.pose;
        let masses = Vec::from_iter(parts.into_iter().filter_map(|id| {
            let SweptBody { solid, motion, .. } = paths.side(ccd, ccd.entities.get(id)?, frame, now, None)?.body;
            Some((id, solid.mass_properties().placed(motion.pose.position - origin, motion.pose.rotation)))
        }));
        let mass = MassProperties::combined(masses.iter().map(|&(_, mass)| mass));
        let own_centre = body.solid.centre_of_mass(Pose { position: DVec3::ZERO, rotation });
        body.motion.velocity = body.motion.velocity_at(mass.centre_of_mass, own_centre);
        body.solid.set_mass_properties(&mass.placed(DVec3::ZERO, rotation.inverse()));
        Self {
            body,
            parts: masses.into_iter().map(|(id, own)| (id, own.centre_of_mass - mass.centre_of_mass)).collect(),
        }
    }

    /// Changes the course of every part, given the whole `after` the hit. Returns the parts.
    pub fn change_courses(
        self,
        ccd: &Ccd<'_>,
        paths: &mut Paths,
        after: &SweptBody,
        away: DVec3,
        moment: Moment,
    ) -> Vec<EntityId> {
        let (before, after) = (self.body.motion, after.motion);
        let (shift, velocity, spin) =
            (after.pose.position - before.pose.position, after.velocity - before.velocity, after.spin - before.spin);
        let changed = Vec::from_iter(self.parts.into_iter().filter_map(|(id, arm)| {
            let mut path = paths.of_body(ccd, id)?.into_owned();
            let axes = if path.frame == moment.frame {
                DQuat::IDENTITY
            } else {
                ccd.globals.spaces.relate(moment.frame, path.frame).rotation
            };
            path.apply_hit(
                [shift, velocity + spin.cross(arm), spin].map(|it| axes * it),
                axes * away,
                moment.now,
                ccd.seconds(),
            );
            Some((id, path))
        }));
        let swerves = velocity.length() * ccd.seconds() > self.body.solid.thickness() / 2.0;
        let is_deflected = swerves || changed.iter().any(|(_, path)| path.is_deflected);
        let ids = changed.iter().map(|&(id, _)| id).collect();
        for (id, mut path) in changed {
            path.is_deflected = is_deflected;
            paths.set(ccd, id, path);
        }
        ids
    }
}

/// The bodies that are one rigid body with `id`, unless they are held in place.
fn parts_of(ccd: &Ccd<'_>, mut id: EntityId) -> Option<BTreeSet<EntityId>> {
    let (spaces, entities, joints) = (&ccd.globals.spaces, &*ccd.entities, &ccd.globals.joints);
    if !joints.has_any(id) && spaces.attached_to(id).is_none() {
        return Some([id].into());
    }
    let mut group = assemblies::weld_group(entities, joints, id);
    while !group.anchors.is_empty() {
        id = frames::coupled_hull(spaces, entities, entities.get(id)?.space)?.entity.id;
        group = assemblies::weld_group(entities, joints, id);
    }
    let (mut parts, mut frontier) = (BTreeSet::new(), Vec::from_iter(group.parts.iter().map(|part| part.0)));
    while let Some(id) = frontier.pop() {
        parts.insert(id);
        let mut seen = BTreeSet::new();
        for cargo in cargo_of(ccd, id).into_iter().filter(|&cargo| assemblies::has_weld(joints, cargo)) {
            if let Some(group) = (!seen.contains(&cargo)).then(|| assemblies::weld_group(entities, joints, cargo)) {
                seen.extend(group.parts.iter().map(|part| part.0));
                frontier.extend(group.parts.iter().map(|part| part.0).filter(|_| !group.anchors.is_empty()));
            }
        }
    }
    Some(parts)
}

/// The dynamic bodies aboard a hull that takes their momentum.
pub(super) fn cargo_of(ccd: &Ccd<'_>, hull: EntityId) -> Vec<EntityId> {
    let (spaces, entities) = (&ccd.globals.spaces, &*ccd.entities);
    let interior = spaces.attached_to(hull).filter(|&space| frames::coupled_hull(spaces, entities, space).is_some());
    let mut cargo = interior.map(|space| entities.in_space(space)).unwrap_or_default();
    cargo.retain(|&id| entities.get(id).is_some_and(|entity| entity.is_dynamic()));
    cargo
}

/// Breaks the welds that anchor a body, if they can't bear the `impulse` of a hit at `arm` from its position. Returns
/// whether any broke. The vectors are along the body's own axes.
pub(super) fn break_anchors(ccd: &mut Ccd<'_>, id: EntityId, impulse: f64, [arm, normal]: [DVec3; 2]) -> bool {
    let Some(pose) = ccd
        .entities
        .get(id)
        .filter(|it| it.is_dynamic() && assemblies::has_weld(&ccd.globals.joints, id))
        .map(|it| it.pose())
    else {
        return false;
    };
    let anchors = assemblies::weld_group(ccd.entities, &ccd.globals.joints, id).anchors;
    let (force, mut has_broken) = (impulse / ccd.seconds() / anchors.len() as f64, false);
    for joint in anchors {
        let Some(&weld) = ccd.globals.joints.get(joint) else { continue };
        let anchor = ccd.entities.get(weld.body).map_or(arm, |entity| pose.to_local(entity.position()));
        let torque = (arm - anchor).cross(normal).length() * force;
        if weld.break_force.is_some_and(|most| force > most) || weld.break_torque.is_some_and(|most| torque > most) {
            joints::break_apart(ccd.globals, ccd.entities, joint, force, torque);
            has_broken = true;
        }
    }
    has_broken
}
