//! Puts attached entities where their parents are, in whichever space that is.

use farfield_shm::wire::EntityId;

use super::SpaceUpdate;
use crate::physics::Motion;
use crate::systems::{attachments, movement};

impl SpaceUpdate<'_> {
    /// Moves every attached entity. This comes last in a tick, so that each is drawn with its parent.
    pub fn move_followers(&mut self) {
        attachments::in_order(self.entities).into_iter().for_each(|id| self.follow_parent(id));
    }

    /// Moves all that is attached to `parent`, at any depth.
    pub fn move_followers_of(&mut self, parent: EntityId) {
        let mut frontier = Vec::from_iter(self.entities.children_of(parent));
        while let Some(id) = frontier.pop().filter(|&id| id != parent) {
            self.follow_parent(id);
            frontier.extend(self.entities.children_of(id));
        }
    }

    /// Moves one attached entity, with all that is attached to it.
    pub fn move_onto_parent(&mut self, id: EntityId) {
        self.follow_parent(id);
        self.move_followers_of(id);
    }

    fn follow_parent(&mut self, id: EntityId) {
        let Some(child) = self.entities.live_entity(id) else { return };
        let (from, before) = (child.entity.space, child.entity.motion);
        let on_parent =
            attachments::motion_on_parent(self.entities, child).map(|(parent, motion)| (parent.space, motion));
        // It waits where it is for a parent that has been set aside.
        let (to, motion) = on_parent.unwrap_or((from, Motion { pose: before.pose, ..Motion::default() }));
        if (to, motion) != (from, before) && self.move_entities([id], from, to).is_ok() {
            self.globals.lower_kill_plane(to, motion.pose.position);
            movement::move_to(self.globals, self.entities, self.levels, id, Some(motion));
        }
    }
}
