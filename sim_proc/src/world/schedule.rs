//! The stages of a tick, in order. Each is a short list of systems, and `farfield inspect` shows its time.

use std::collections::BTreeSet;
use std::time::Instant;

use super::World;
use crate::state::{Halt, Player};
use crate::systems::ccd::{Ccd, CcdResults};
use crate::systems::force_fields::BallisticPrediction;
use crate::systems::navigation::Navigator;
use crate::systems::regions::{RegionSync, StepResults};
use crate::systems::{
    activation, attached_spaces, ccd, characters, contact_events, force_fields, forces, joints, movement, players,
    regions, sector_effects, spaces,
};

/// Runs one tick. `game` is the game's own stage.
pub(super) fn tick(world: &mut World, game: impl FnOnce(&mut World)) -> Result<(), Halt> {
    world.stage_times.clear();
    timed(world, "input", input);
    timed(world, "game", game);
    world.halt.take().map_or(Ok(()), Err)?;
    // The game has now seen these.
    world.globals.events.clear();

    timed(world, "activation", activation)?;
    timed(world, "control", control)?;
    let fast_bodies = timed(world, "ccd", ccd);
    timed(world, "sync", |world| sync(world, &fast_bodies))?;
    let predictions = timed(world, "forces", forces);
    let step = timed(world, "step", |world| regions::step(&mut world.regions));
    timed(world, "read_back", |world| read_back(world, &step, predictions, fast_bodies));
    timed(world, "characters", characters);
    timed(world, "spaces", spaces);
    timed(world, "finish", finish);
    Ok(())
}

/// No system reads the time, so it can't affect the result.
fn timed<T>(world: &mut World, name: &'static str, stage: impl FnOnce(&mut World) -> T) -> T {
    let start = Instant::now();
    let result = stage(world);
    world.stage_times.push((name, start.elapsed()));
    result
}

/// Turns the players' buttons and axes into boarding, steering and thrust.
fn input(world: &mut World) {
    players::apply_board_buttons(&mut world.spawner());
    let World { config, globals, entities, contacts, frozen, .. } = world;
    players::apply_default_controls(&mut globals.players, entities);
    players::apply_flight_controls(globals, entities, contacts, frozen, config.tick_seconds());
}

/// Decides which entities the solver simulates, which coast on their orbits, and which are frozen.
fn activation(world: &mut World) -> Result<(), Halt> {
    let World { globals, regions, entities, frozen, .. } = world;
    spaces::remove_empty_auto_spaces(&mut globals.spaces, regions, entities, frozen);
    update_live_entities(world)
}

/// The part of [`activation`] that a new world needs too.
pub(super) fn update_live_entities(world: &mut World) -> Result<(), Halt> {
    world.thawer().run()?;
    world.space_update().update_on_rails();
    let World { config, globals, entities, contacts, frozen, .. } = world;
    activation::freeze(&config.settings, globals, entities, contacts, frozen);
    Ok(())
}

/// Works out the motion that doesn't come from the solver.
fn control(World { config, globals, entities, frozen, levels, navmesh, .. }: &mut World) -> Result<(), Halt> {
    Navigator { entities, frozen, cache: navmesh }.steer_characters(&mut globals.events, globals.tick, config)?;
    sector_effects::swim(entities);
    movement::integrate_driven(globals, entities, levels, config.tick_seconds());
    attached_spaces::predict(&mut globals.spaces, entities, config.tick_seconds());
    Ok(())
}

/// Continuous collision detection, for the bodies that are too fast for the solver.
fn ccd(World { config, globals, entities, contacts, frozen, levels, regions, .. }: &mut World) -> CcdResults {
    ccd::sweep_fast_bodies(Ccd { seconds: config.tick_seconds(), contacts, frozen, levels, regions, globals, entities })
}

/// Tells the solver what the change log holds.
fn sync(world: &mut World, fast_bodies: &CcdResults) -> Result<(), Halt> {
    let World { config, globals, entities, contacts, frozen, regions, .. } = world;
    RegionSync { config, globals, contacts, frozen, entities, regions, dirty_joints: BTreeSet::new() }.run()?;
    fast_bodies.remove_deflected_bodies(regions, &globals.joints);
    Ok(())
}

/// Gives the solver the accelerations that differ from place to place.
fn forces(World { config, globals, entities, regions, .. }: &mut World) -> Vec<BallisticPrediction> {
    force_fields::apply(regions, &globals.spaces, entities, config.tick_seconds())
}

/// Copies the results of the step and of the CCD back into the entities, and emits their events.
fn read_back(world: &mut World, step: &StepResults, predictions: Vec<BallisticPrediction>, fast_bodies: CcdResults) {
    let World { config, globals, entities, contacts, levels, regions, .. } = world;
    contact_events::emit(&mut globals.events, contacts, regions, entities);
    regions::read_back(config, globals, entities, levels, regions, &step.stepped);
    joints::record_step(globals, entities, &step.turned_joints, &step.broken_joints);
    force_fields::correct_free_bodies(globals, entities, levels, contacts, predictions, config.tick_seconds());
    fast_bodies.finish(globals, entities, levels, contacts);
}

/// Runs the character controller.
fn characters(World { config, globals, entities, levels, regions, .. }: &mut World) {
    characters::walk(globals, entities, levels, regions, config.tick_seconds());
}

/// Moves the spaces and the coasting bodies, and transfers entities between spaces.
fn spaces(world: &mut World) {
    attached_spaces::follow_hulls(&mut world.globals.spaces, &world.entities, world.config.tick_seconds());
    // The attached spaces were the last to read these.
    forces::clear_external_forces(&mut world.entities);
    let mut update = world.space_update();
    update.move_spaces();
    update.transfer_crossing_entities();
    update.update_auto_spaces();
}

/// Advances the tick count, and drops what lasted only until then.
fn finish(World { config, globals, entities, .. }: &mut World) {
    players::align_up(&mut globals.players, &globals.spaces, entities, config.tick_seconds());
    globals.players.values_mut().for_each(Player::end_tick);
    globals.lines.retain(|line| line.drawn == globals.tick);
    globals.tick += 1;
    globals.signals.expire(globals.tick, config.settings.tick_rate);
}
