//! The breadth-first traversal of portals, from the camera's room to every visible room.

use std::collections::{HashMap, VecDeque};

use glam::{DMat4, DVec3};

use super::level_instance::LevelInstance;
use super::screen_rect::ScreenRect;
use crate::limits::MAX_PORTAL_STEPS;
use crate::wire::{Portal, RoomId};

/// Within this many metres of a portal the eye is standing in it, and sees both rooms in any direction.
const DOORWAY_DISTANCE: f64 = 1e-3;

/// Returns the screen rectangle of each room that is visible from `start`, which may include the outdoors.
///
/// A room is visited again only if its rectangle has grown, so cycles terminate. Returns `None` if the traversal
/// would take more than [`MAX_PORTAL_STEPS`].
pub(super) fn traverse(
    levels: &[LevelInstance<'_>],
    start: RoomId,
    clip_from_eye: DMat4,
) -> Option<HashMap<RoomId, ScreenRect>> {
    let clip_from_levels = Vec::from_iter(levels.iter().map(|level| clip_from_eye * level.eye_from_level));
    let (mut rects, mut queue) =
        (HashMap::from([(start, ScreenRect::FULL)]), VecDeque::from([(start, ScreenRect::FULL)]));
    let mut steps = 0..MAX_PORTAL_STEPS;
    while let Some((room, rect)) = queue.pop_front() {
        if rects[&room] != rect {
            continue;
        }
        for (level, &clip_from_level) in levels.iter().zip(&clip_from_levels) {
            for portal in level.graph.portals(room) {
                steps.next()?;
                let Some(visible) = project_portal(portal, rect, level.eye, clip_from_level) else { continue };
                let grown = rects.get(&portal.to).map_or(visible, |before| before.union(visible));
                if rects.insert(portal.to, grown) != Some(grown) {
                    queue.push_back((portal.to, grown));
                }
            }
        }
    }
    Some(rects)
}

/// Returns the part of `rect` through which the far side of `portal` is visible. `eye` is in the level's axes.
pub(super) fn project_portal(
    portal: &Portal,
    rect: ScreenRect,
    eye: DVec3,
    clip_from_level: DMat4,
) -> Option<ScreenRect> {
    let nearest = eye.max(portal.bounds.min.as_dvec3()).min(portal.bounds.max.as_dvec3());
    if nearest.distance(eye) < DOORWAY_DISTANCE {
        return Some(rect);
    }
    (portal.height_of(eye) > 0.0)
        .then(|| rect.clipped_to_polygon(portal.corners().map(DVec3::from), clip_from_level))?
}

#[cfg(test)]
mod tests {
    use glam::{Affine3A, Vec3};

    use super::*;
    use crate::wire::{Bounds, ContainerKind, Encoder, Room, RoomGraph};

    #[test]
    fn a_walk_past_the_limit_on_portals_is_given_up() {
        let traverse_with = |portals: usize| {
            let (room, bounds) = (Room { id: RoomId(1), ..Room::default() }, Bounds::around(Vec3::X * 9.0, 1.0));
            let facing_away = Portal { from: RoomId::OUTDOORS, to: room.id, normal: Vec3::X, bounds };
            let mut encoder = Encoder::new(ContainerKind::ROOMS, 2);
            let graph =
                &RoomGraph::parse(encoder.section(&[room]).section(&vec![facing_away; portals]).finish()).unwrap();
            let level = LevelInstance {
                graph,
                eye: DVec3::ZERO,
                eye_from_level: DMat4::IDENTITY,
                level_from_eye: Affine3A::IDENTITY,
            };
            traverse(&[level], RoomId::OUTDOORS, DMat4::IDENTITY).map(|rects| rects.len())
        };
        assert_eq!([MAX_PORTAL_STEPS, MAX_PORTAL_STEPS + 1].map(traverse_with), [Some(1), None]);
    }
}
