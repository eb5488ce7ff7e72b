//! Filling a new world from its scene.

use std::collections::BTreeMap;
use std::sync::Arc;

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::sources::Recipe;
use super::state::{Stage, State};
use super::{Entity, GameKind, Spaces, World, WorldError};
use crate::content::{Body, Extent, Levels, Movement, Placement, Planet, Scene, Terrain};
use crate::limits::{MAX_COORDINATE, MAX_LIVE_ENTITIES};

/// Copies up to which a repeat is made at once, even where cells freeze.
const SMALL_REPEAT: u64 = 4096;
/// Copies that small repeats may make in all. In a scene with more, no repeat counts as small.
const SMALL_REPEATS: u64 = 32_768;

impl World {
    pub(super) fn new(scene: &Scene, seed: u64, kind: GameKind) -> Result<Self, WorldError> {
        scene.settings.validate()?;
        // Ids follow the file's order, whenever the entities are made.
        let (order, last_space) = (scene.spaces_in_order()?, SpaceId(scene.spaces.len() as u32));
        let mut state = State::new(seed, Spaces::new(scene));
        let small = scene.placements.iter().filter(|placement| placement.repeat.is_some()).map(Placement::copies);
        let are_few = small.filter(|&copies| copies <= SMALL_REPEAT).sum::<u64>() <= SMALL_REPEATS;
        let largest_made = if are_few { SMALL_REPEAT } else { 1 };
        let levels = Levels::open(&scene.levels, &scene.library)?;
        let numbered =
            scene.placements.iter().map(|placement| (EntityId(state.take_ids(placement.copies())), placement));
        let (deferred, immediate): (Vec<_>, Vec<_>) = numbered
            .partition(|(_, placement)| placement.copies() > largest_made && can_wait(placement, scene, &levels));

        let singles = immediate.iter().filter(|(_, placement)| placement.repeat.is_none());
        let named = |name: &String| singles.clone().find(|(_, placement)| placement.spawn.name.as_ref() == Some(name));
        for (id, parent, space) in order {
            let hull = if let Movement::Ride(name) = &space.motion { named(name) } else { None };
            state.found_space(Some(id), parent, space, hull.map_or(EntityId::NONE, |hull| hull.0), None)?;
        }
        scene.find_space("camera.space", &scene.camera.space)?;
        let followed = scene.camera.follow.as_ref().and_then(named);
        let stage = Stage {
            seed,
            settings: scene.settings.clone(),
            camera: scene.camera.clone(),
            camera_mount: followed.map(|(id, placement)| (*id, scene.camera.position - placement.spawn.position)),
            templates: scene.templates.clone(),
            player: scene.player.clone(),
            levels: scene.levels.clone(),
            is_conformance: scene.is_conformance,
            has_craft: scene.has_craft(),
            last_space,
            recipes: recipes(scene, &deferred)?,
        };
        let mut world = Self::empty(Arc::new(stage), state, scene.library.clone(), kind)?;
        world.deepen_to_sources();
        let copies = immediate.iter().map(|(_, placement)| placement.copies()).sum();
        if scene.settings.live_radius.is_none() {
            world.generate_everything(copies)?;
        }
        check_live_count(copies)?;
        immediate.into_iter().try_for_each(|(id, placement)| world.put(id, placement))?;
        // Nothing has frozen yet, so both ends are live wherever they are.
        for joint in &scene.joints {
            let end = |name: &String| {
                world
                    .find(name)
                    .ok_or_else(|| WorldError::Invalid(format!("a joint holds `{name:.128}`, which is missing")))
            };
            let (entity, base) = (end(&joint.entity)?, joint.base.as_ref().map(end).transpose()?);
            world.add_joint_with(entity, base, joint.spec)?;
        }
        world.state.spaces.hulls().collect::<Vec<_>>().into_iter().for_each(|hull| world.carry_rider(hull, false));
        let clock = world.state.spaces.clock();
        world.spaces_mut().advance(clock);
        world.begin_conformance()?;
        Ok(world)
    }

    fn put(&mut self, id: EntityId, placement: &Placement) -> Result<(), WorldError> {
        let space = self.resolve(&placement.spawn.space)?;
        let mut first = Entity::new(id, space, self.kinds.of(&placement.spawn.blueprint)?, &placement.spawn);
        first.name.take_if(|_| placement.repeat.is_some());
        let sources = self.frozen.sources(space).clone();
        for index in 0..placement.copies() {
            let mut copy = first.copy(index, placement.position(index, sources.terrain()));
            let room = self.room_for(placement.spawn.room.as_deref(), space, copy.position())?;
            self.house(&mut copy, room);
            self.deepen(space, copy.position());
            self.enter(copy);
        }
        Ok(())
    }

    /// Land and generated content are there from the start, however late a falling body first meets them.
    fn deepen_to_sources(&mut self) {
        for sources in self.frozen.all_sources().cloned().collect::<Vec<_>>() {
            sources.extents().flat_map(Extent::corners).for_each(|corner| self.deepen(sources.space, corner));
        }
    }

    /// Where nothing freezes, all generated content is live from the start, beside `others`.
    fn generate_everything(&mut self, others: u64) -> Result<(), WorldError> {
        let endless =
            "content without bounds, such as a game's generator, needs a `live_radius` in the scene's [world] table";
        let all: Vec<_> = self.frozen.all_sources().cloned().collect();
        let count = all.iter().try_fold(others, |count, sources| Some(count.saturating_add(sources.bounded_count()?)));
        check_live_count(count.ok_or_else(|| WorldError::Invalid(endless.into()))?)?;
        for sources in all {
            for cell in sources.cells_in(Extent::around(DVec3::ZERO, MAX_COORDINATE), usize::MAX) {
                self.take_pristine(sources.space, cell);
            }
        }
        Ok(())
    }
}

/// What each space's sources are made from, given the repeats that are left until they are needed.
fn recipes(scene: &Scene, deferred: &[(EntityId, &Placement)]) -> Result<BTreeMap<SpaceId, Arc<Recipe>>, WorldError> {
    let land = |terrain: &Option<Terrain>, planet: &Option<Planet>| Recipe {
        terrain: terrain.clone(),
        planet: planet.clone(),
        ..Recipe::default()
    };
    let mut recipes = BTreeMap::from([(SpaceId::ROOT, land(&scene.terrain, &scene.planet))]);
    for (id, space) in (1..).zip(&scene.spaces).filter(|(_, space)| space.terrain.is_some() || space.planet.is_some()) {
        recipes.insert(SpaceId(id), land(&space.terrain, &space.planet));
    }
    for scatter in &scene.scatters {
        recipes.entry(scene.find_space("space", &scatter.space)?).or_default().scatters.push(scatter.clone());
    }
    for &(id, placement) in deferred {
        recipes
            .entry(scene.find_space("space", &placement.spawn.space)?)
            .or_default()
            .repeats
            .push((id, placement.clone()));
    }
    Ok(recipes.into_iter().map(|(space, recipe)| (space, recipe.into())).collect())
}

/// Whether a repeat can be left until its cells are needed. Observers and suns act from afar, and what is in orbit coasts, and
/// what is generated is outdoors.
fn can_wait(placement: &Placement, scene: &Scene, levels: &Levels) -> bool {
    let blueprint = &placement.spawn.blueprint;
    let acts_from_afar = blueprint.observer || blueprint.is_sun();
    let in_level = |space| levels.reach_into(space, placement.span(None));
    let is_indoors = placement.spawn.room.is_some() || scene.space_id(&placement.spawn.space).is_some_and(in_level);
    let space = scene.space_id(&placement.spawn.space).and_then(|id| scene.space(id));
    let has_mass = space.map_or(scene.settings.gm, |space| space.gm) > 0.0;
    let may_orbit = has_mass && blueprint.body == Body::Dynamic && placement.spawn.velocity != DVec3::ZERO;
    scene.settings.live_radius.is_some() && !may_orbit && !acts_from_afar && !is_indoors
}

fn check_live_count(count: u64) -> Result<(), WorldError> {
    let what = "live entities; set a `live_radius` in [world], so that far ones freeze";
    WorldError::at_most(usize::try_from(count).unwrap_or(usize::MAX), MAX_LIVE_ENTITIES, what)
}
