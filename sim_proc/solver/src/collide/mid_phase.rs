//! The mid phase: finds the convex pieces of two shapes (triangles, or a compound's children) that may meet in a step.

use glam::{DMat3, DVec3};
use parry3d_f64::bounding_volume::{Aabb, BoundingVolume};
use parry3d_f64::math::Pose;
use parry3d_f64::partitioning::BvhNode;
use parry3d_f64::shape::{Shape, Triangle, TypedShape};

use super::convex_piece::{ConvexPiece, Core};
use super::{CollisionPass, MARGIN, Pair};
use crate::SignedParts;
use crate::body::BodyMotion;
use crate::limits::MAX_SWEEP;
use crate::part::{Part, TerrainSolid};

/// Radians in a step past which a support's turning is no longer taken to move its surface in straight lines.
const MAX_STRAIGHT_TURN: f64 = 0.5;

/// A pair at the start of a step, in the scene's axes and from the mover's centre of mass.
pub(super) struct PairMotion<'a> {
    pub mover: &'a Part,
    pub support: &'a Part,
    poses: [Pose; 2],
    /// How far the mover will go, as the support sees it.
    pub travel: DVec3,
    /// How much nearer than that it may come, by turning and falling.
    pub margin: f64,
    /// Radians that the faster of the two will turn.
    pub turn: f64,
    pub scale: f64,
}

impl<'a> PairMotion<'a> {
    pub fn new(pass: &CollisionPass<'a>, pair: &Pair, other: &BodyMotion, fall: f64) -> Self {
        let (own, mover, support) = (pass.state, &pass.parts[pair.own], &pass.parts[pair.other]);
        let apart = other.position - own.position;
        let pose = Pose::from_parts(DVec3::ZERO, own.rotation) * mover.local;
        let other_pose = Pose::from_parts(apart, other.rotation) * support.local;
        let turn = mover.bounds_spin(pose, own.spin) * pass.seconds;
        let other_turn = support.bounds_spin(other_pose, other.spin) * pass.seconds;

        let (mut travel, other_angle) = ((own.velocity - other.velocity) * pass.seconds, other_turn.length());
        let swing = if other_angle < MAX_STRAIGHT_TURN {
            travel += other_turn.cross(apart);
            let bend = other_angle * other_angle * apart.length() / 2.0;
            turn.distance(other_turn).min(2.0) * mover.reach + bend
        } else {
            turn.length().min(2.0) * mover.reach + other_angle.min(2.0) * support.reach
        };
        if travel.length_squared() > 4.0 * MAX_SWEEP * MAX_SWEEP {
            travel = DVec3::ZERO;
        }
        let is_land = support.collider().ground.is_some();
        let scale = if is_land { mover.size.scale } else { mover.size.scale.min(support.size.scale) };
        let (margin, turn) = (MARGIN * scale + fall + swing, turn.length().max(other_angle));
        Self { mover, support, poses: [pose, other_pose], travel, margin, turn, scale }
    }

    pub fn ground(&self) -> Option<TerrainSolid> {
        self.support.collider().ground
    }

    /// Visits each piece of the support with each piece of the mover, and that one's number, that it may meet.
    /// Says whether the shapes are those two pieces and no more.
    pub fn for_each(&self, mut visit: impl FnMut(ConvexPiece<'a>, ConvexPiece<'a>, u32)) -> bool {
        let ([pose, other_pose], mover) = (self.poses, &*self.mover.collider().shape);
        let support = &*self.support.collider().shape;
        let whole = ConvexPiece::of(mover, pose);
        let (centre, reach) = (pose * self.mover.size.centre, self.mover.size.half.length() + self.margin);
        let mut with_mover = |piece: ConvexPiece<'a>| {
            let piece = piece.cropped(centre, reach + self.travel.length());
            match whole {
                Some(whole) => visit(piece, whole, 0),
                None => self.pieces_near(&piece, centre, |own, number| visit(piece, own, number)),
            }
        };
        if let Some(piece) = ConvexPiece::of(support, other_pose) {
            with_mover(piece);
            return whole.is_some();
        }

        let seen = other_pose.inv_mul(&pose);
        let mut area =
            swept(self.mover.bounds(seen), other_pose.rotation.inverse() * self.travel).loosened(self.margin);
        let column = self.ground().map(|ground| {
            let top = support.compute_local_aabb();
            let rise = (top.center() - area.center()).dot(ground.up) + top.half_extents().dot(ground.up.abs());
            swept(Aabb::from_half_extents(seen * self.mover.size.centre, DVec3::ZERO), ground.up * rise.positive_part())
        });
        let is_near =
            |bounds: &Aabb| bounds.intersects(&area) || column.is_some_and(|column| bounds.intersects(&column));
        if let Some(land) = support.as_heightfield() {
            let whole_area = column.map_or(area, |column| column.merged(&area));
            area = whole_area.loosened(1e-9 * self.scale);
            land.map_elements_in_local_aabb(&area, &mut |_, triangle| {
                triangle_at(triangle, other_pose).into_iter().for_each(&mut with_mover);
            });
        } else {
            pieces_of(support, other_pose, |node| is_near(&node.aabb()), |piece, _| with_mover(piece));
        }
        false
    }

    /// The pieces of a mover that is a compound or a mesh, that may reach `piece`.
    fn pieces_near(&self, piece: &ConvexPiece<'_>, centre: DVec3, visit: impl FnMut(ConvexPiece<'a>, u32)) {
        let (pose, axes) = (self.poses[0], DMat3::from_quat(self.poses[0].rotation));
        let span = |sign: f64| {
            let along = |axis: DVec3| sign * piece.extent(axis * sign) - pose.translation.dot(axis);
            DVec3::new(along(axes.x_axis), along(axes.y_axis), along(axes.z_axis))
        };
        let mut area = swept(Aabb::new(span(-1.0), span(1.0)), axes.transpose() * -self.travel).loosened(self.margin);
        let front = match (piece.core, self.ground()) {
            (Core::Triangle { normal, .. }, Some(ground)) => {
                let depth = (piece.origin - centre).dot(ground.up) + self.mover.size.half.length();
                area = swept(area, axes.transpose() * ground.up * -depth.positive_part());
                Some(normal * normal.dot(ground.up).signum())
            }
            _ => piece.face_toward(centre),
        };
        // A box in front of the face of a large piece may well be inside that piece's own box.
        let plane = front.map(|normal| {
            let height = piece.extent(normal) - pose.translation.dot(normal) - self.travel.dot(normal).negative_part();
            (axes.transpose() * normal, height + self.margin)
        });
        let is_near = |node: &BvhNode| {
            let bounds = node.aabb();
            let lowest = |normal: DVec3| bounds.center().dot(normal) - bounds.half_extents().dot(normal.abs());
            bounds.intersects(&area) && plane.is_none_or(|(normal, height)| lowest(normal) <= height)
        };
        pieces_of(&*self.mover.collider().shape, pose, is_near, visit);
    }
}

fn pieces_of<'a>(
    shape: &'a dyn Shape,
    pose: Pose,
    is_near: impl Fn(&BvhNode) -> bool,
    mut visit: impl FnMut(ConvexPiece<'a>, u32),
) {
    match shape.as_typed_shape() {
        TypedShape::Compound(compound) => compound.bvh().leaves(is_near).for_each(|number| {
            let (local, child) = &compound.shapes()[number as usize];
            ConvexPiece::of(&**child, pose * *local).into_iter().for_each(|piece| visit(piece, number));
        }),
        TypedShape::TriMesh(mesh) => mesh.bvh().leaves(is_near).for_each(|number| {
            triangle_at(&mesh.triangle(number), pose).into_iter().for_each(|piece| visit(piece, number));
        }),
        _ => {}
    }
}

fn triangle_at(triangle: &Triangle, pose: Pose) -> Option<ConvexPiece<'static>> {
    ConvexPiece::triangle([pose * triangle.a, pose * triangle.b, pose * triangle.c])
}

/// The box that holds `bounds` all along `travel`.
pub(crate) fn swept(bounds: Aabb, travel: DVec3) -> Aabb {
    Aabb::new(bounds.mins + travel.min(DVec3::ZERO), bounds.maxs + travel.max(DVec3::ZERO))
}
