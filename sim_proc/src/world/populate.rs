//! Filling a new world from its scene.

use std::sync::Arc;

use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::sources::Recipe;
use super::state::{Stage, State};
use super::{Entity, GameKind, World, WorldError};
use crate::content::{Extent, Placement, Scene};
use crate::limits::{MAX_COORDINATE, MAX_LIVE_ENTITIES};

/// Copies up to which a repeat is made at once, even where cells freeze.
const SMALL_REPEAT: u64 = 4096;
/// Copies that small repeats may make in all. In a scene with more, no repeat counts as small.
const SMALL_REPEATS: u64 = 32_768;

impl World {
    pub(super) fn new(scene: &Scene, seed: u64, kind: GameKind) -> Result<Self, WorldError> {
        // Ids follow the file's order, whenever the entities are made.
        let mut state = State::new(seed);
        let small = scene.placements.iter().filter(|placement| placement.repeat.is_some()).map(Placement::copies);
        let are_few = small.filter(|&copies| copies <= SMALL_REPEAT).sum::<u64>() <= SMALL_REPEATS;
        let largest_made = if are_few { SMALL_REPEAT } else { 1 };
        let numbered =
            scene.placements.iter().map(|placement| (EntityId(state.take_ids(placement.copies())), placement));
        let (deferred, immediate): (Vec<_>, Vec<_>) =
            numbered.partition(|(_, placement)| placement.copies() > largest_made && can_wait(placement, scene));

        let is_followed =
            |placement: &Placement| placement.spawn.name.is_some() && placement.spawn.name == scene.camera.follow;
        let followed = immediate.iter().find(|(_, placement)| is_followed(placement));
        let stage = Stage {
            seed,
            settings: scene.settings.clone(),
            camera: scene.camera.clone(),
            camera_mount: followed.map(|(id, placement)| (*id, scene.camera.position - placement.spawn.position)),
            templates: scene.templates.clone(),
            player: scene.player.clone(),
            recipe: Recipe {
                terrain: scene.terrain.clone(),
                planet: scene.planet.clone(),
                scatters: scene.scatters.clone(),
                repeats: deferred.into_iter().map(|(id, placement)| (id, placement.clone())).collect(),
            },
        };
        let mut world = Self::empty(Arc::new(stage), state, scene.library.clone(), kind)?;
        let copies = immediate.iter().map(|(_, placement)| placement.copies()).sum();
        if scene.settings.live_radius.is_none() {
            world.generate_everything(copies)?;
        }
        check_live_count(copies)?;
        immediate.into_iter().try_for_each(|(id, placement)| world.put(id, placement))?;
        Ok(world)
    }

    fn put(&mut self, id: EntityId, placement: &Placement) -> Result<(), WorldError> {
        let mut first = Entity::new(id, self.kinds.of(&placement.spawn.blueprint)?, &placement.spawn);
        first.name.take_if(|_| placement.repeat.is_some());
        let sources = self.frozen.sources.clone();
        for index in 0..placement.copies() {
            let copy = first.copy(index, placement.position(index, sources.terrain()));
            self.deepen(copy.position());
            self.enter(copy);
        }
        Ok(())
    }

    /// Where nothing freezes, all generated content is live from the start, beside `others`.
    fn generate_everything(&mut self, others: u64) -> Result<(), WorldError> {
        let endless =
            "content without bounds, such as a game's generator, needs a `live_radius` in the scene's [world] table";
        let count = self.frozen.sources.bounded_count().ok_or_else(|| WorldError::Invalid(endless.into()))?;
        check_live_count(count.saturating_add(others))?;
        for cell in self.frozen.sources.cells_in(Extent::around(DVec3::ZERO, MAX_COORDINATE), usize::MAX) {
            self.take_pristine(cell);
        }
        Ok(())
    }
}

/// Whether a repeat can be left until its cells are needed. Observers and suns act from afar.
fn can_wait(placement: &Placement, scene: &Scene) -> bool {
    let blueprint = &placement.spawn.blueprint;
    let acts_from_afar = blueprint.observer || blueprint.is_sun();
    scene.settings.live_radius.is_some() && !acts_from_afar
}

fn check_live_count(count: u64) -> Result<(), WorldError> {
    let what = "live entities; set a `live_radius` in [world], so that far ones freeze";
    WorldError::at_most(usize::try_from(count).unwrap_or(usize::MAX), MAX_LIVE_ENTITIES, what)
}
