//! Finds the paths that may cross a given one. It compares relative motions, so a convoy's paths stay apart.

use std::collections::{BTreeMap, BTreeSet};

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;

use super::Ccd;
use super::path::SweptPath;
use crate::physics::{KineticBvh, MovingBox};
use crate::state::Spaces;

/// A body that has changed course is here once for each path that it has had.
pub(super) struct PathIndex {
    seconds: f64,
    by_frame: BTreeMap<SpaceId, KineticBvh<EntityId>>,
    /// Boxes in the root that between them hold the paths of each frame.
    frames: KineticBvh<SpaceId>,
}

/// A box that follows a path, from where it would have been when the tick began.
pub(super) fn moving_box(path: &SweptPath) -> MovingBox {
    let motion = path.at(0.0).motion;
    let bounds = motion.pose.place(path.bounds);
    MovingBox::new(bounds.grown(4.0 * f64::EPSILON * bounds.farthest()), motion.velocity)
}

impl PathIndex {
    pub fn new<'a>(ccd: &Ccd<'_>, paths: impl Iterator<Item = (EntityId, &'a SweptPath)>) -> Self {
        let (spaces, seconds, mut lists) = (&ccd.globals.spaces, ccd.seconds(), BTreeMap::<_, Vec<_>>::new());
        paths.for_each(|(id, path)| lists.entry(path.frame).or_default().push((moving_box(path), id)));
        let by_frame: BTreeMap<_, _> =
            lists.into_iter().map(|(frame, all)| (frame, KineticBvh::new(all, seconds))).collect();
        let frames = by_frame
            .iter()
            .filter_map(|(&frame, index)| Some((in_root(spaces, frame, index.bounds()?, seconds), frame)));
        Self { seconds, frames: KineticBvh::new(frames.collect(), seconds), by_frame }
    }

    pub fn insert(&mut self, spaces: &Spaces, id: EntityId, path: &SweptPath) {
        let (bounds, seconds) = (moving_box(path), self.seconds);
        let index = self.by_frame.entry(path.frame).or_insert_with(|| KineticBvh::new(Vec::new(), seconds));
        let before = index.bounds();
        index.insert(bounds, id);
        if let Some(after) = index.bounds().filter(|&after| Some(after) != before) {
            self.frames.insert(in_root(spaces, path.frame, after, seconds), path.frame);
        }
    }

    /// Adds to `found` the bodies that may meet `path` after `now`.
    pub fn crossing(&self, spaces: &Spaces, path: &SweptPath, now: f64, found: &mut BTreeSet<EntityId>) {
        let (bounds, times, mut frames) = (moving_box(path), [now, self.seconds], BTreeSet::from([path.frame]));
        if self.by_frame.len() > 1 {
            self.frames
                .meeting(in_root(spaces, path.frame, bounds, self.seconds), times, |frame| _ = frames.insert(frame));
        }
        for (frame, index) in frames.into_iter().filter_map(|frame| Some((frame, self.by_frame.get(&frame)?))) {
            let there = if frame == path.frame {
                bounds
            } else {
                bounds.converted(&spaces.relate(path.frame, frame), self.seconds)
            };
            index.meeting(there, times, |id| _ = found.insert(id));
        }
    }
}

fn in_root(spaces: &Spaces, frame: SpaceId, bounds: MovingBox, seconds: f64) -> MovingBox {
    bounds.converted(&spaces.relate(frame, SpaceId::ROOT), seconds)
}
