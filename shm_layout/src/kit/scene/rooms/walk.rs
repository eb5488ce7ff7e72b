//! The walk through portals, from the camera's room to every room that can be seen from it.

use std::collections::{HashMap, VecDeque};

use glam::{DMat4, DVec3};

use super::{Site, Window};
use crate::limits::MAX_PORTAL_STEPS;
use crate::wire::{Portal, RoomId};

/// Metres from a portal within which the eye stands in it, and so sees both sides whichever way it looks.
const THRESHOLD: f64 = 1e-3;

/// The window of each room that is reached from `start`, and of the outdoors if they are.
///
/// A room is looked at again only when its window has grown, so cycles end. One that would take over
/// [`MAX_PORTAL_STEPS`] gives `None`.
pub(super) fn walk(sites: &[Site<'_>], start: RoomId, clip_from_eye: DMat4) -> Option<HashMap<RoomId, Window>> {
    let clip_from_levels = Vec::from_iter(sites.iter().map(|site| clip_from_eye * site.eye_from_level));
    let (mut windows, mut queue) = (HashMap::from([(start, Window::WHOLE)]), VecDeque::from([(start, Window::WHOLE)]));
    let mut steps = 0..MAX_PORTAL_STEPS;
    while let Some((room, window)) = queue.pop_front() {
        if windows[&room] != window {
            continue;
        }
        for (site, &clip_from_level) in sites.iter().zip(&clip_from_levels) {
            for portal in site.graph.portals(room) {
                steps.next()?;
                let Some(seen) = through(portal, window, site.eye, clip_from_level) else { continue };
                let grown = windows.get(&portal.to).map_or(seen, |before| before.union(seen));
                if windows.insert(portal.to, grown) != Some(grown) {
                    queue.push_back((portal.to, grown));
                }
            }
        }
    }
    Some(windows)
}

/// The part of `window` in which the far side of `portal` shows to an `eye` in the level's axes.
pub(super) fn through(portal: &Portal, window: Window, eye: DVec3, clip_from_level: DMat4) -> Option<Window> {
    let nearest = eye.max(portal.bounds.min.as_dvec3()).min(portal.bounds.max.as_dvec3());
    if nearest.distance(eye) < THRESHOLD {
        return Some(window);
    }
    (portal.height_of(eye) > 0.0).then(|| window.narrowed(portal.corners().map(DVec3::from), clip_from_level))?
}

#[cfg(test)]
mod tests {
    use glam::{Affine3A, Vec3};

    use super::*;
    use crate::wire::{Bounds, ContainerKind, Encoder, Room, RoomGraph};

    #[test]
    fn a_walk_past_the_limit_on_portals_is_given_up() {
        let walk_past = |portals: usize| {
            let (room, bounds) = (Room { id: RoomId(1), ..Room::default() }, Bounds::around(Vec3::X * 9.0, 1.0));
            let facing_away = Portal { from: RoomId::OUTDOORS, to: room.id, normal: Vec3::X, bounds };
            let mut encoder = Encoder::new(ContainerKind::ROOMS, 2);
            let graph =
                &RoomGraph::parse(encoder.section(&[room]).section(&vec![facing_away; portals]).finish()).unwrap();
            let site =
                Site { graph, eye: DVec3::ZERO, eye_from_level: DMat4::IDENTITY, level_from_eye: Affine3A::IDENTITY };
            walk(&[site], RoomId::OUTDOORS, DMat4::IDENTITY).map(|windows| windows.len())
        };
        assert_eq!([MAX_PORTAL_STEPS, MAX_PORTAL_STEPS + 1].map(walk_past), [Some(1), None]);
    }
}
