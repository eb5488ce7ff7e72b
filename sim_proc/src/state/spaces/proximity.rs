//! Finds the spaces whose contents may be near a place, in time that doesn't follow the number of spaces.

use std::sync::Arc;

use farfield_shm::coords::SpaceId;
use glam::DVec3;
use rustc_hash::FxHashMap;

use super::Spaces;
use crate::content::Extent;
use crate::physics::{KineticBvh, MovingBox};

/// Metres by which something may stick out of its space's bounds, beyond a tenth of their radius.
const OVERHANG: f64 = 4.0;

/// An index of the spaces as they were at one moment. It may still be used after some have been added or removed.
#[derive(Default)]
pub(crate) struct SpaceProximity {
    /// For each parent, a box around each child with all its descendants.
    children: FxHashMap<SpaceId, KineticBvh<SpaceId>>,
    radii: FxHashMap<SpaceId, f64>,
}

impl Spaces {
    /// The index of the spaces as they are. It is made again after any change, so a system that both searches and
    /// changes spaces should keep one.
    pub fn proximity(&self) -> Arc<SpaceProximity> {
        self.indexes.proximity.get_or_init(|| SpaceProximity::of(self).into()).clone()
    }
}

impl SpaceProximity {
    fn of(spaces: &Spaces) -> Self {
        let (mut index, mut boxes) = (Self::default(), FxHashMap::<SpaceId, Vec<_>>::default());
        for &id in spaces.indexes.order.iter().rev() {
            let (node, children) = (&spaces[id], boxes.remove(&id).unwrap_or_default());
            let own = node.contents.map_or(0.0, |it| it.radius).max(1.1 * node.config.radius) + OVERHANG;
            let reach = |(child, id): &(MovingBox, SpaceId)| child.bounds.centre().length() + index.radii[id];
            let radius = children.iter().map(reach).fold(own, f64::max);
            // What moves in a descendant moves in this space too.
            let stir = |(child, _): &(MovingBox, SpaceId)| {
                child.top_speed() + node.placement.spin.length() * child.bounds.farthest()
            };
            let spread = children.iter().map(stir).fold(0.0, f64::max);
            index.radii.insert(id, radius);
            if !children.is_empty() {
                index.children.insert(id, KineticBvh::new(children, 0.0));
            }
            if id != SpaceId::ROOT {
                let origin = node.placement.origin.metres(spaces.cell_size());
                let bounds = Extent::around(origin, radius + 4.0 * f64::EPSILON * origin.length());
                let velocities = Extent::around(node.placement.velocity, spread);
                boxes.entry(node.parent).or_default().push((MovingBox { bounds, velocities }, id));
            }
        }
        index
    }

    /// Metres from a space's origin within which all of it and of its descendants lies.
    pub fn radius(&self, space: SpaceId) -> f64 {
        self.radii.get(&space).copied().unwrap_or_default()
    }

    /// The other spaces that may have something that meets `area` of `space` within `seconds`, in order of id. Its
    /// ancestors are always among them.
    pub fn near(&self, spaces: &Spaces, space: SpaceId, area: MovingBox, seconds: f64) -> Vec<SpaceId> {
        let mut found = Vec::from_iter(spaces.lineage(space));
        let (lineage, mut next) = (found.len(), 0);
        while let Some(&parent) = found.get(next) {
            next += 1;
            let Some(children) = self.children.get(&parent) else { continue };
            let there = if parent == space { area } else { area.converted(&spaces.relate(space, parent), seconds) };
            children.meeting(there, [0.0, seconds], |child| {
                if spaces.get(child).is_some_and(|it| it.parent == parent) && !found[..lineage].contains(&child) {
                    found.push(child);
                }
            });
        }
        found.swap_remove(0);
        found.sort_unstable();
        found
    }

    /// As [`near`](Self::near), for a box at this moment.
    pub fn around(&self, spaces: &Spaces, space: SpaceId, area: Extent) -> Vec<SpaceId> {
        self.near(spaces, space, MovingBox::new(area, DVec3::ZERO), 0.0)
    }
}
