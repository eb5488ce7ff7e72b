//! Filling a new world from its scene.

use std::sync::Arc;

use farfield_shm::wire::EntityId;
use farfield_shm::wire::control::Controls;

use super::state::{Stage, State};
use super::{Entity, World, WorldError};
use crate::content::{Placement, Scene};
use crate::limits::MAX_LIVE_ENTITIES;

impl World {
    pub(super) fn new(scene: &Scene, seed: u64, controls: Controls) -> Result<Self, WorldError> {
        let stage = |camera_mount| Stage {
            seed,
            settings: scene.settings.clone(),
            camera: scene.camera.clone(),
            camera_mount,
            templates: scene.templates.clone(),
            player: scene.player.clone(),
        };
        let mut world = Self::empty(stage(None).into(), State::new(seed), scene.library.clone(), controls);
        scene.placements.iter().try_for_each(|placement| world.put(placement))?;

        let followed = scene.camera.follow.as_deref().and_then(|name| world.entity(world.find(name)?));
        world.stage = Arc::new(stage(followed.map(|entity| (entity.id(), scene.camera.position - entity.position()))));
        Ok(world)
    }

    fn put(&mut self, Placement { spawn, repeat, .. }: &Placement) -> Result<(), WorldError> {
        let Some(repeat) = repeat else { return self.spawn(spawn.clone()).map(drop) };
        WorldError::at_most(self.live.len() + repeat.copies() as usize, MAX_LIVE_ENTITIES, "live entities")?;
        let first = Entity {
            name: None,
            ..Entity::new(EntityId(self.take_ids(repeat.copies())), self.kinds.of(&spawn.blueprint)?, spawn)
        };
        for index in 0..repeat.copies() {
            let mut copy = Entity { id: EntityId(first.id.0 + index), ..first.clone() };
            copy.motion.pose.position = repeat.position(spawn.position, index);
            self.deepen(copy.position());
            self.enter(copy);
        }
        Ok(())
    }
}
