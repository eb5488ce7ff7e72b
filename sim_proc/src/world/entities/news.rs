//! What the publisher has yet to hear of the live entities.
//!
//! Nearly every change is a body that has only moved, within its cell. The publisher is not told of those
//! one by one: it *follows* them, and reads their poses from a dense array in the pass that encodes them.

use super::marks::Marks;
use crate::physics::Pose;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Interest {
    /// Every move is news.
    Told,
    Followed {
        has_moved: bool,
    },
}

/// All by slot.
#[derive(Debug, Default)]
pub(crate) struct News {
    poses: Vec<Pose>,
    interests: Vec<Interest>,
    changed: Marks,
}

impl News {
    /// Notes any change to a slot, and the pose that is in it afterwards.
    pub(super) fn change(&mut self, slot: u32, pose: Pose) {
        if self.poses.len() <= slot as usize {
            self.poses.resize(slot as usize + 1, pose);
            self.interests.resize(slot as usize + 1, Interest::Told);
        }
        self.poses[slot as usize] = pose;
        self.changed.mark(slot);
    }

    /// Notes a change of nothing but the pose, within one cell.
    pub(super) fn shift(&mut self, slot: u32, pose: Pose) {
        self.poses[slot as usize] = pose;
        match &mut self.interests[slot as usize] {
            Interest::Followed { has_moved } => *has_moved = true,
            Interest::Told => self.changed.mark(slot),
        }
    }

    /// Visits each slot that there is news of. `visit` says whether to follow it from now on.
    pub(super) fn take(&mut self, mut visit: impl FnMut(u32) -> bool) {
        self.changed.take(|slot| {
            self.interests[slot as usize] =
                if visit(slot) { Interest::Followed { has_moved: false } } else { Interest::Told };
        });
    }

    /// Makes news of every slot, for a publisher that has seen none of them.
    pub fn repeat_all(&mut self) {
        (0..self.poses.len() as u32).for_each(|slot| self.changed.mark(slot));
    }

    pub fn poses(&self) -> &[Pose] {
        &self.poses
    }

    /// Whether a followed slot has moved since this was last asked.
    pub fn take_has_moved(&mut self, slot: u32) -> bool {
        match &mut self.interests[slot as usize] {
            Interest::Followed { has_moved } => std::mem::take(has_moved),
            Interest::Told => false,
        }
    }

    pub fn unfollow(&mut self, slot: u32) {
        self.interests[slot as usize] = Interest::Told;
    }
}
