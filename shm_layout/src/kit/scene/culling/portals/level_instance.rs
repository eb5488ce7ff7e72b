//! A level's room graph, placed relative to the eye.

use glam::{Affine3A, DMat4, DQuat, DVec3, DVec4, Vec3, Vec3Swizzles};

use crate::kit::scene::view::{SpaceTransforms, transformed_bounds};
use crate::wire::{Bounds, Interior, Portal, RoomGraph};

/// Metres by which a box must extend through a portal to count as being on both sides.
const STRADDLE_MARGIN: f32 = 0.02;

/// A level's room graph, and its transform relative to the eye.
pub(super) struct LevelInstance<'a> {
    pub(super) graph: &'a RoomGraph,
    /// The eye's position in the level's axes.
    pub(super) eye: DVec3,
    pub(super) eye_from_level: DMat4,
    pub(super) level_from_eye: Affine3A,
}

impl<'a> LevelInstance<'a> {
    pub(super) fn new(interior: &Interior, graph: &'a RoomGraph, transforms: &SpaceTransforms<'_>) -> Option<Self> {
        let corner = transforms.corner(interior.space, interior.cell)?;
        let rotation = corner.rotation * DQuat::from_vec4(DVec4::from(interior.rotation).try_normalize()?);
        let origin = Some(corner.point(interior.offset)).filter(|origin| origin.is_finite())?;
        let eye = rotation.inverse() * -origin;
        let level_from_eye = Affine3A::from_rotation_translation(rotation.inverse().as_quat(), eye.as_vec3());
        Some(Self { graph, eye, eye_from_level: DMat4::from_rotation_translation(rotation, origin), level_from_eye })
    }

    /// Converts a point from the level's axes to metres from the eye.
    pub(super) fn point(&self, point: Vec3) -> Vec3 {
        self.eye_from_level.transform_point3(point.as_dvec3()).as_vec3()
    }

    /// Returns whether a box extends through a portal. A box that spans a whole room is the building or its ground,
    /// and doesn't count: its box crosses portals that its geometry doesn't.
    pub(super) fn straddles(&self, portal: &Portal, bounds: &Bounds) -> bool {
        let Bounds { min, max } = transformed_bounds(bounds, &self.level_from_eye);
        let room = self.graph.room(portal.from).or(self.graph.room(portal.to)).map_or(Bounds::EMPTY, |it| it.bounds);
        let spans = min.xz().cmplt(room.min.xz() + STRADDLE_MARGIN).all()
            && max.xz().cmpgt(room.max.xz() - STRADDLE_MARGIN).all();
        !spans
            && min.cmplt(portal.bounds.max - STRADDLE_MARGIN).all()
            && max.cmpgt(portal.bounds.min + STRADDLE_MARGIN).all()
    }
}
