//! Builds a new world from its scene.

use std::collections::BTreeMap;
use std::sync::Arc;

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::{GameKind, World};
use crate::content::model_lights;
use crate::content::{Body, EntityPlacement, Extent, Levels, Movement, Planet, Scene, Terrain};
use crate::limits::{MAX_COORDINATE, MAX_LIVE_ENTITIES};
use crate::state::{Entity, Globals, ID_BLOCK_LOG2, Insertion, ProcGenConfig, Spaces, WorldConfig, WorldError};
use crate::systems::{attached_spaces, rooms, spaces, spawning};

/// Copies up to which a repeat is made at once, even where cells freeze.
const SMALL_REPEAT: u64 = 4096;
/// Copies that small repeats may make in all. In a scene with more, no repeat counts as small.
const SMALL_REPEATS: u64 = 32_768;

pub(super) fn build(scene: &Scene, seed: u64, kind: GameKind) -> Result<World, WorldError> {
    scene.settings.validate()?;
    scene.root_oblateness()?;
    // Ids follow the file's order, whenever the entities are made.
    let (order, last_space) = (scene.spaces_in_order()?, SpaceId(scene.spaces.len() as u32));
    let mut globals = Globals::new(seed, Spaces::new(scene));
    let small = scene.placements.iter().filter(|placement| placement.repeat.is_some()).map(EntityPlacement::copies);
    let are_few = small.filter(|&copies| copies <= SMALL_REPEAT).sum::<u64>() <= SMALL_REPEATS;
    let largest_made = if are_few { SMALL_REPEAT } else { 1 };
    let levels = Levels::open(&scene.levels, &scene.library)?;
    let numbered = scene.placements.iter().map(|placement| (EntityId(globals.take_ids(placement.copies())), placement));
    let (deferred, immediate): (Vec<_>, Vec<_>) =
        numbered.partition(|(_, placement)| placement.copies() > largest_made && can_wait(placement, scene, &levels));

    let singles = immediate.iter().filter(|(_, placement)| placement.repeat.is_none());
    let named = |name: &String| singles.clone().find(|(_, placement)| placement.spawn.name.as_ref() == Some(name));
    for (id, parent, space) in order {
        let hull = if let Movement::Ride(name) = &space.motion { named(name) } else { None };
        spaces::create(
            &mut globals.spaces,
            Some(id),
            parent,
            space,
            (hull.map_or(EntityId::NONE, |hull| hull.0), None),
            scene.settings.date,
        )?;
    }
    scene.find_space("camera.space", &scene.camera.space)?;
    let followed = scene.camera.follow.as_ref().and_then(named);
    let config = WorldConfig {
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
        id_block_log2: ID_BLOCK_LOG2,
        procgen: procgen_configs(scene, &deferred)?,
    };
    let mut world =
        World::empty(Arc::new(config), globals, scene.library.clone(), (kind.generator)(), (kind.controls)())?;
    world.frozen.all_procgen().for_each(|procgen| spaces::allow_for_procgen(&mut world.globals, procgen));
    let copies = immediate.iter().map(|(_, placement)| placement.copies()).sum();
    if scene.settings.live_radius.is_none() {
        generate_everything(&mut world, copies)?;
    }
    check_live_count(copies)?;
    immediate.into_iter().try_for_each(|(id, placement)| place(&mut world, id, placement))?;
    // Nothing has frozen yet, so both ends are live wherever they are.
    for joint in &scene.joints {
        let end = |name: &String| {
            world
                .find(name)
                .ok_or_else(|| WorldError::Invalid(format!("a joint holds `{name:.128}`, which is missing")))
        };
        let (entity, base) = (end(&joint.entity)?, joint.base.as_ref().map(end).transpose()?);
        let space = world.entities.require(entity)?.space;
        world.in_space(space)?.add_joint_with(entity, base, joint.spec)?;
    }
    for hull in Vec::from_iter(world.globals.spaces.hulls()) {
        attached_spaces::move_to_hull(&mut world.globals.spaces, &world.entities, hull, false);
    }
    world.globals.spaces_mut().advance(0.0, &mut 0);
    Ok(world)
}

/// Says whether an entity is a copy in one of the scene's repeats, and at rest. Far from every observer, such a one waits
/// to be thawed or struck, whether its repeat is small or large.
pub(super) fn waiting_copies(scene: &Scene) -> impl Fn(&Entity) -> bool + use<> {
    let mut last = 0;
    let ends = Vec::from_iter(scene.placements.iter().map(|placement| {
        last += placement.copies();
        (last, placement.repeat.is_some())
    }));
    move |entity| {
        let is_copy =
            ends.get(ends.partition_point(|&(last, _)| last < entity.id.0)).is_some_and(|&(_, is_repeat)| is_repeat);
        let is_driven = entity.components.equipment.as_ref().is_some_and(|it| it.is_under_power());
        is_copy && !is_driven && entity.motion.is_at_rest() && entity.acceleration == DVec3::ZERO
    }
}

fn place(world: &mut World, id: EntityId, placement: &EntityPlacement) -> Result<(), WorldError> {
    let space = world.resolve(&placement.spawn.space)?;
    let mut first = Entity::new(id, space, world.kinds.of(&placement.spawn.blueprint)?, &placement.spawn);
    first.name.take_if(|_| placement.repeat.is_some());
    let procgen = world.frozen.procgen(space).clone();
    for index in 0..placement.copies() {
        let mut copy = first.copy(index, placement.position(index, procgen.landscape())).turned(placement.turn(index));
        let World { globals, entities, levels, .. } = world;
        let room = rooms::find(levels, globals.flips, placement.spawn.room.as_deref(), space, copy.position())?;
        rooms::assign(levels, globals.flips, &mut copy, room);
        globals.lower_kill_plane(space, copy.position());
        spawning::insert(globals, entities, levels, copy, Insertion::Placed);
    }
    Ok(())
}

/// Where nothing freezes, all generated content is live from the start, beside `others`.
fn generate_everything(world: &mut World, others: u64) -> Result<(), WorldError> {
    let endless =
        "content without bounds, such as a game's generator, needs a `live_radius` in the scene's [world] table";
    let all: Vec<_> = world.frozen.all_procgen().cloned().collect();
    let count = all.iter().try_fold(others, |count, procgen| Some(count.saturating_add(procgen.bounded_count()?)));
    check_live_count(count.ok_or_else(|| WorldError::Invalid(endless.into()))?)?;
    for procgen in all {
        for cell in procgen.cells_in(Extent::around(DVec3::ZERO, MAX_COORDINATE), usize::MAX) {
            world.activator().instantiate_cell(procgen.space, cell);
        }
    }
    Ok(())
}

/// The land and the generated content of each space. `deferred` are the repeats that are left until they are needed.
fn procgen_configs(
    scene: &Scene,
    deferred: &[(EntityId, &EntityPlacement)],
) -> Result<BTreeMap<SpaceId, Arc<ProcGenConfig>>, WorldError> {
    let land = |terrain: &Option<Terrain>, planet: &Option<Planet>| ProcGenConfig {
        terrain: terrain.clone(),
        planet: planet.clone(),
        ..ProcGenConfig::default()
    };
    let mut procgen_configs = BTreeMap::from([(SpaceId::ROOT, land(&scene.terrain, &scene.planet))]);
    for (id, space) in (1..).zip(&scene.spaces).filter(|(_, space)| space.terrain.is_some() || space.planet.is_some()) {
        procgen_configs.insert(SpaceId(id), land(&space.terrain, &space.planet));
    }
    for scatter in &scene.scatters {
        procgen_configs.entry(scene.find_space("space", &scatter.space)?).or_default().scatters.push(scatter.clone());
    }
    for tileset in &scene.tilesets {
        procgen_configs.entry(scene.find_space("space", &tileset.space)?).or_default().tilesets.push(tileset.clone());
    }
    for &(id, placement) in deferred {
        procgen_configs
            .entry(scene.find_space("space", &placement.spawn.space)?)
            .or_default()
            .repeats
            .push((id, placement.clone()));
    }
    Ok(procgen_configs.into_iter().map(|(space, spec)| (space, spec.into())).collect())
}

/// Whether a repeat can be left until its cells are needed. It can't if it has observers, suns or water, which act on what is live,
/// if it may be in orbit and so must coast, or if it is indoors, since generated entities have no room.
fn can_wait(placement: &EntityPlacement, scene: &Scene, levels: &Levels) -> bool {
    let blueprint = &placement.spawn.blueprint;
    let has_sun = |model| model_lights(model, &scene.library).iter().any(|(.., light)| light.is_sun());
    let acts_from_afar =
        blueprint.observer || blueprint.is_sun() || blueprint.model.is_some_and(has_sun) || blueprint.water.is_some();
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
