//! Portal culling, which finds the visible rooms and the screen rectangle of each.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Mat4;

use super::level_instance::LevelInstance;
use super::screen_rect::ScreenRect;
use super::traversal::traverse;
use crate::kit::scene::view::{Frustum, SpaceTransforms, transformed_bounds};
use crate::wire::{Bounds, Interior, Portal, Room, RoomGraph, RoomId};

/// The settings for portal culling, and the room that the camera was last in.
#[derive(Clone, Copy, Debug)]
pub struct PortalCuller {
    /// Whether rooms that no portal shows are culled.
    pub enabled: bool,
    /// Whether draw lists include portal outlines and [footprints](super::RoomFootprint).
    pub overlay: bool,
    /// The room that the last viewpoint named, and the one that its eye was found in.
    last: [RoomId; 2],
}

impl Default for PortalCuller {
    fn default() -> Self {
        Self { enabled: true, overlay: false, last: [RoomId::OUTDOORS; 2] }
    }
}

pub(super) struct VisibleRoom {
    pub(super) rect: ScreenRect,
    frustum: Frustum,
    /// Whether the room overlaps another visible one, so that its contents must be scissored to `rect`.
    is_clipped: bool,
}

/// The visible rooms of every level, for one frame. Its methods take eye-relative boxes.
pub struct PortalVisibility<'a> {
    pub(super) levels: Vec<LevelInstance<'a>>,
    pub(super) clip_from_eye: Mat4,
    pub(super) camera_room: RoomId,
    /// The visible rooms, which may include the outdoors.
    pub(super) visible: HashMap<RoomId, VisibleRoom>,
}

impl PortalCuller {
    /// Finds the visible rooms. A free camera's `viewpoint_room` stays the room that it started in, or none, so the
    /// room that it is really in is tracked here from frame to frame.
    pub fn compute_visibility<'a>(
        &mut self,
        interiors: &'a [(Interior, Arc<RoomGraph>)],
        transforms: &SpaceTransforms<'_>,
        viewpoint_room: RoomId,
        camera: &Frustum,
    ) -> PortalVisibility<'a> {
        let levels = Vec::from_iter(
            interiors.iter().filter_map(|(interior, graph)| LevelInstance::new(interior, graph, transforms)),
        );
        let hint =
            if [self.last[0], RoomId::OUTDOORS].contains(&viewpoint_room) { self.last[1] } else { viewpoint_room };
        let (own, others): (Vec<_>, Vec<_>) = levels.iter().partition(|level| level.graph.room(hint).is_some());
        let camera_room =
            own.iter().chain(&others).find_map(|level| level.graph.locate(level.eye, hint)).unwrap_or_default();
        self.last = [viewpoint_room, camera_room];

        // An unbounded frustum has no screen rectangle for a portal to narrow.
        let (clip_from_eye, can_traverse) = (camera.clip_from_eye.unwrap_or_default(), camera.clip_from_eye.is_some());
        let traversed =
            (self.enabled && can_traverse).then(|| traverse(&levels, camera_room, clip_from_eye.as_dmat4()));
        let (mut rects, is_traversed) = match traversed.flatten() {
            Some(rects) => (rects, true),
            None => (HashMap::from([(RoomId::OUTDOORS, ScreenRect::FULL), (camera_room, ScreenRect::FULL)]), false),
        };
        // A level with no portal to the outdoors has no exterior, so from outdoors all of it is drawn, like a
        // model.
        if let Some(&outdoors) = rects.get(&RoomId::OUTDOORS) {
            let whole = levels.iter().filter(|level| !is_traversed || level.graph.portals(RoomId::OUTDOORS).is_empty());
            let shown = whole.flat_map(|level| level.graph.rooms()).filter(|room| room.flags & Room::HIDDEN == 0);
            rects.extend(shown.map(|room| (room.id, outdoors)));
        }

        let opens_outdoors = |room| room_portals(&levels, room).any(|(_, portal)| portal.to == RoomId::OUTDOORS);
        let is_clipped = |room| match room {
            RoomId::OUTDOORS => !opens_outdoors(camera_room),
            _ => levels.iter().flat_map(|level| level.graph.overlaps(room)).any(|other| rects.contains_key(other)),
        };
        let visible = rects.iter().map(|(&room, &rect)| {
            let is_full = rect == ScreenRect::FULL;
            let frustum = if is_full { camera.clone() } else { rect.frustum(clip_from_eye) };
            (room, VisibleRoom { rect, frustum, is_clipped: !is_full && is_clipped(room) })
        });
        PortalVisibility { visible: visible.collect(), levels, clip_from_eye, camera_room }
    }
}

fn room_portals<'s, 'a>(
    levels: &'s [LevelInstance<'a>],
    room: RoomId,
) -> impl Iterator<Item = (&'s LevelInstance<'a>, &'a Portal)> {
    levels.iter().flat_map(move |level| level.graph.portals(room).iter().map(move |portal| (level, portal)))
}

impl PortalVisibility<'_> {
    /// Returns whether the camera can see a box that belongs to `room`.
    #[inline]
    pub fn is_visible(&self, room: RoomId, bounds: &Bounds) -> bool {
        let shows_in = |room| self.visible.get(&room).is_some_and(|visible| visible.frustum.intersects(bounds));
        self.levels.is_empty()
            || shows_in(room)
            || room_portals(&self.levels, room)
                .any(|(level, portal)| shows_in(portal.to) && level.straddles(portal, bounds))
    }

    /// Returns whether `room` is switched out of the world at present, and so casts no shadow either.
    #[inline]
    pub fn is_hidden(&self, room: RoomId) -> bool {
        let mut records = self.levels.iter().filter_map(|level| level.graph.room(room));
        records.any(|record| record.flags & Room::HIDDEN != 0) && !self.visible.contains_key(&room)
    }

    /// Returns the scissor rectangle for the contents of `room`.
    #[inline]
    pub fn scissor(&self, room: RoomId) -> ScreenRect {
        self.visible.get(&room).filter(|visible| visible.is_clipped).map_or(ScreenRect::FULL, |visible| visible.rect)
    }

    /// Returns whether a light in `room`, whose range is `bounds`, may light anything that is drawn.
    pub fn is_light_visible(&self, room: RoomId, bounds: &Bounds) -> bool {
        let mut overlapped = self.levels.iter().flat_map(|level| level.graph.overlaps(room));
        let is_elsewhere =
            !self.visible.contains_key(&room) && overlapped.any(|other| self.visible.contains_key(other));
        let reaches = |level: &LevelInstance<'_>| {
            let light_bounds = transformed_bounds(bounds, &level.level_from_eye);
            let mut rooms = self.visible.keys().filter_map(|&visible| level.graph.room(visible));
            rooms.any(|room| {
                light_bounds.min.cmple(room.bounds.max).all() && light_bounds.max.cmpge(room.bounds.min).all()
            })
        };
        let lights_any = || self.visible.contains_key(&RoomId::OUTDOORS) || self.levels.iter().any(reaches);
        !self.is_hidden(room) && !is_elsewhere && lights_any()
    }

    pub fn rooms_drawn(&self) -> u64 {
        let rooms = self.levels.iter().flat_map(|level| level.graph.rooms().map(move |room| (level, room)));
        rooms.filter(|(level, room)| self.is_drawn(level, room)).count() as u64
    }

    pub(super) fn is_drawn(&self, level: &LevelInstance<'_>, room: &Room) -> bool {
        let bounds = || transformed_bounds(&room.bounds, &level.level_from_eye.inverse());
        self.visible
            .get(&room.id)
            .is_some_and(|visible| room.id == self.camera_room || visible.frustum.intersects(&bounds()))
    }
}
