//! Which rooms a frame shows, and how much of each.

mod chart;
mod walk;
mod window;

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine3A, DMat4, DQuat, DVec3, DVec4, Mat4, Vec3, Vec3Swizzles};

pub use self::chart::Footprint;
pub use self::window::Window;
use super::volume::transformed;
use super::{Bearings, Volume};
use crate::wire::{Bounds, Interior, Portal, Room, RoomGraph, RoomId};

/// Metres by which something must reach through a portal to count as being on both sides.
const STRADDLE: f32 = 0.02;

/// How a camera treats rooms, and the room that it is in.
#[derive(Clone, Copy, Debug)]
pub struct Rooms {
    /// Whether only what portals lead to is drawn.
    pub portals: bool,
    /// Whether frames outline portals, and list [footprints](super::DrawList::footprints).
    pub overlay: bool,
    /// The room that the last viewpoint named, and the one that its eye was found in.
    last: [RoomId; 2],
}

impl Default for Rooms {
    fn default() -> Self {
        Self { portals: true, overlay: false, last: [RoomId::OUTDOORS; 2] }
    }
}

/// A level, as it lies from the eye.
struct Site<'a> {
    graph: &'a RoomGraph,
    /// In the level's axes.
    eye: DVec3,
    eye_from_level: DMat4,
    level_from_eye: Affine3A,
}

struct Seen {
    window: Window,
    volume: Volume,
    /// Whether what stands there could show in another room, and so must be cut off at the window.
    is_clipped: bool,
}

/// What one frame sees of every level. Boxes are measured from the eye.
pub(super) struct Prospect<'a> {
    sites: Vec<Site<'a>>,
    clip_from_eye: Mat4,
    home: RoomId,
    /// The outdoors are among them if they are seen.
    seen: HashMap<RoomId, Seen>,
}

impl Rooms {
    /// `named` is the viewpoint's room. A camera that a renderer flies goes on naming the one that it
    /// started in, or none, so it is followed from frame to frame here.
    pub(super) fn look<'a>(
        &mut self,
        levels: &'a [(Interior, Arc<RoomGraph>)],
        bearings: &Bearings<'_>,
        named: RoomId,
        camera: &Volume,
    ) -> Prospect<'a> {
        let sites = Vec::from_iter(levels.iter().filter_map(|(interior, graph)| Site::new(interior, graph, bearings)));
        let near = if [self.last[0], RoomId::OUTDOORS].contains(&named) { self.last[1] } else { named };
        let (own, others): (Vec<_>, Vec<_>) = sites.iter().partition(|site| site.graph.room(near).is_some());
        let home = own.iter().chain(&others).find_map(|site| site.graph.locate(site.eye, near)).unwrap_or_default();
        self.last = [named, home];

        // A volume without a picture has nothing for a portal to narrow.
        let (clip_from_eye, may_walk) = (camera.clip_from_eye.unwrap_or_default(), camera.clip_from_eye.is_some());
        let walked = (self.portals && may_walk).then(|| walk::walk(&sites, home, clip_from_eye.as_dmat4()));
        let (mut windows, is_walked) = match walked.flatten() {
            Some(windows) => (windows, true),
            None => (HashMap::from([(RoomId::OUTDOORS, Window::WHOLE), (home, Window::WHOLE)]), false),
        };
        // A level with no way in has no outside either. From outdoors it is shown whole, as a model would be.
        if let Some(&outdoors) = windows.get(&RoomId::OUTDOORS) {
            let whole = sites.iter().filter(|site| !is_walked || site.graph.portals(RoomId::OUTDOORS).is_empty());
            let shown = whole.flat_map(|site| site.graph.rooms()).filter(|room| room.flags & Room::HIDDEN == 0);
            windows.extend(shown.map(|room| (room.id, outdoors)));
        }

        let opens_outdoors = |room| portals(&sites, room).any(|(_, portal)| portal.to == RoomId::OUTDOORS);
        let is_clipped = |room| match room {
            RoomId::OUTDOORS => !opens_outdoors(home),
            _ => sites.iter().flat_map(|site| site.graph.overlaps(room)).any(|other| windows.contains_key(other)),
        };
        let seen = windows.iter().map(|(&room, &window)| {
            let is_whole = window == Window::WHOLE;
            let volume = if is_whole { camera.clone() } else { window.volume(clip_from_eye) };
            (room, Seen { window, volume, is_clipped: !is_whole && is_clipped(room) })
        });
        Prospect { seen: seen.collect(), sites, clip_from_eye, home }
    }
}

fn portals<'s, 'a>(sites: &'s [Site<'a>], room: RoomId) -> impl Iterator<Item = (&'s Site<'a>, &'a Portal)> {
    sites.iter().flat_map(move |site| site.graph.portals(room).iter().map(move |portal| (site, portal)))
}

impl<'a> Site<'a> {
    fn new(interior: &Interior, graph: &'a RoomGraph, bearings: &Bearings<'_>) -> Option<Self> {
        let corner = bearings.corner(interior.space, interior.cell)?;
        let rotation = corner.rotation * DQuat::from_vec4(DVec4::from(interior.rotation).try_normalize()?);
        let origin = Some(corner.point(interior.offset)).filter(|origin| origin.is_finite())?;
        let eye = rotation.inverse() * -origin;
        let level_from_eye = Affine3A::from_rotation_translation(rotation.inverse().as_quat(), eye.as_vec3());
        Some(Self { graph, eye, eye_from_level: DMat4::from_rotation_translation(rotation, origin), level_from_eye })
    }

    /// A point of the level's, measured from the eye.
    fn point(&self, point: Vec3) -> Vec3 {
        self.eye_from_level.transform_point3(point.as_dvec3()).as_vec3()
    }

    /// Whether something that is seen from a portal's room reaches through it. What spans a whole room
    /// is the building or its ground, whose box crosses portals that it doesn't.
    fn is_astride(&self, portal: &Portal, bounds: &Bounds) -> bool {
        let Bounds { min, max } = transformed(bounds, &self.level_from_eye);
        let room = self.graph.room(portal.from).or(self.graph.room(portal.to)).map_or(Bounds::EMPTY, |it| it.bounds);
        let spans = min.xz().cmplt(room.min.xz() + STRADDLE).all() && max.xz().cmpgt(room.max.xz() - STRADDLE).all();
        !spans && min.cmplt(portal.bounds.max - STRADDLE).all() && max.cmpgt(portal.bounds.min + STRADDLE).all()
    }
}

impl Prospect<'_> {
    /// Whether the camera sees something in `room`.
    #[inline]
    pub fn sees(&self, room: RoomId, bounds: &Bounds) -> bool {
        let shows_in = |room| self.seen.get(&room).is_some_and(|seen| seen.volume.touches(bounds));
        self.sites.is_empty()
            || shows_in(room)
            || portals(&self.sites, room).any(|(site, portal)| shows_in(portal.to) && site.is_astride(portal, bounds))
    }

    /// Whether `room` is no part of the world just now, and so casts no shadow either.
    #[inline]
    pub fn is_hidden(&self, room: RoomId) -> bool {
        let mut records = self.sites.iter().filter_map(|site| site.graph.room(room));
        records.any(|record| record.flags & Room::HIDDEN != 0) && !self.seen.contains_key(&room)
    }

    /// The window that what stands in `room` must be cut off at.
    #[inline]
    pub fn clip(&self, room: RoomId) -> Window {
        self.seen.get(&room).filter(|seen| seen.is_clipped).map_or(Window::WHOLE, |seen| seen.window)
    }

    /// Whether a light in `room`, which reaches to `bounds`, may light anything that is drawn.
    pub fn is_lit_by(&self, room: RoomId, bounds: &Bounds) -> bool {
        let mut overlapped = self.sites.iter().flat_map(|site| site.graph.overlaps(room));
        let is_elsewhere = !self.seen.contains_key(&room) && overlapped.any(|other| self.seen.contains_key(other));
        let reaches = |site: &Site<'_>| {
            let lit = transformed(bounds, &site.level_from_eye);
            let mut rooms = self.seen.keys().filter_map(|&seen| site.graph.room(seen));
            rooms.any(|room| lit.min.cmple(room.bounds.max).all() && lit.max.cmpge(room.bounds.min).all())
        };
        let lights_any = || self.seen.contains_key(&RoomId::OUTDOORS) || self.sites.iter().any(reaches);
        !self.is_hidden(room) && !is_elsewhere && lights_any()
    }

    pub fn rooms_drawn(&self) -> u64 {
        let rooms = self.sites.iter().flat_map(|site| site.graph.rooms().map(move |room| (site, room)));
        rooms.filter(|(site, room)| self.is_drawn(site, room)).count() as u64
    }

    fn is_drawn(&self, site: &Site<'_>, room: &Room) -> bool {
        let bounds = || transformed(&room.bounds, &site.level_from_eye.inverse());
        self.seen.get(&room.id).is_some_and(|seen| room.id == self.home || seen.volume.touches(&bounds()))
    }
}
