//! The stages of a tick, in order. Each is a short list of systems, and `farfield inspect` shows its time.

use std::collections::BTreeSet;
use std::time::Instant;

use farfield_shm::wire::EntityId;

use super::World;
use crate::content::Flips;
use crate::state::{Entity, Halt, Player};
use crate::systems::activation::Activator;
use crate::systems::ccd::{Ccd, CcdResults};
use crate::systems::coasting::Rails;
use crate::systems::contact_events::EventFrames;
use crate::systems::fluids::Fluids;
use crate::systems::force_fields::BallisticPrediction;
use crate::systems::navigation::Navigator;
use crate::systems::regions::{GuestMotion, RegionSync, StepResults};
use crate::systems::vehicles::EquipmentUpdate;
use crate::systems::{
    attached_spaces, ccd, characters, coasting, contact_events, fluids, force_fields, forces, joints, movement,
    players, regions, spaces, vehicles,
};

/// Runs one tick. `game` is the game's own stage.
pub(super) fn tick(world: &mut World, game: impl FnOnce(&mut World)) -> Result<(), Halt> {
    world.stage_times.clear();
    // What a caller couldn't read between ticks has affected nothing.
    world.halt.take();
    timed(world, "input", input);
    world.may_keep_thawed = true;
    timed(world, "game", game);
    world.may_keep_thawed = false;
    world.halt.take().map_or(Ok(()), Err)?;
    // The game has now seen these.
    world.globals.events.clear();

    let flips = world.globals.flips;
    let (rails, passed) = timed(world, "activation", activation)?;
    timed(world, "control", control)?;
    let fast_bodies = timed(world, "ccd", |world| ccd(world, &passed))?;
    timed(world, "sync", |world| sync(world, &fast_bodies))?;
    let predictions = timed(world, "forces", forces);
    let mut step = timed(world, "step", step);
    let equipment = std::mem::take(&mut step.equipment);
    let (frames, deflected) = timed(world, "read_back", |world| read_back(world, &step, predictions, fast_bodies));
    timed(world, "spaces", |world| spaces(world, rails, deflected, equipment))?;
    timed(world, "characters", characters);
    timed(world, "transfers", |world| transfers(world, frames))?;
    timed(world, "finish", |world| finish(world, flips))
}

/// Decides what is live in a new world. A body that `waits` is frozen if it is far away, though it isn't asleep.
pub(super) fn start(world: &mut World, waits: impl Fn(&Entity) -> bool) -> Result<(), Halt> {
    // Nothing has rested on what the set-up placed or removed.
    world.entities.changes.physics.take_disturbed_areas();
    world.entities.changes.physics.take_flooded_areas();
    world.activator().follow_observers()?;
    world.activator().freeze(waits)?;
    world.space_update().update_auto_spaces();
    world.space_update().move_followers();
    world.activator().follow_observers()?;
    coasting::update_rails(&mut world.space_update()).map(drop)
}

/// No system reads the time, so it can't affect the result.
fn timed<T>(world: &mut World, name: &'static str, stage: impl FnOnce(&mut World) -> T) -> T {
    let start = Instant::now();
    let result = stage(world);
    world.stage_times.push((name, start.elapsed()));
    result
}

/// Turns the players' buttons and axes into boarding, steering and their vehicles' controls.
fn input(world: &mut World) {
    players::apply_board_buttons(&mut world.spawner());
    let World { config, globals, entities, contacts, frozen, levels, .. } = world;
    players::apply_default_controls(globals, entities);
    players::apply_seat_controls(globals, entities, (contacts, frozen, levels), config.tick_seconds());
}

/// Decides which entities the solver simulates, which coast on their orbits, and which are frozen.
/// Also returns the bodies that other spaces' solids are about to pass.
fn activation(world: &mut World) -> Result<(Rails, BTreeSet<EntityId>), Halt> {
    let World { config, globals, regions, entities, frozen, .. } = world;
    spaces::remove_empty_auto_spaces(&mut globals.spaces, regions, entities, frozen);
    vehicles::dock(globals, entities, config.tick_seconds());
    let mut activator = world.activator();
    activator.follow_observers()?;
    activator.wake_disturbed()?;
    activator.wake_overtaken()?;
    let rails = coasting::update_rails(&mut world.space_update())?;

    let World { config, levels, globals, entities, contacts, frozen, regions, .. } = world;
    let mut activator = Activator { config, levels, globals, entities, contacts, frozen };
    activator.freeze(|_| false)?;
    activator.thaw_ahead_of_movers(regions)?;
    Ok((rails, activator.wake_passed_bodies()?))
}

/// Works out the motion that doesn't come from the solver.
fn control(World { config, globals, entities, frozen, levels, navmesh, .. }: &mut World) -> Result<(), Halt> {
    let mut navigator = Navigator { spaces: &globals.spaces, entities, frozen, cache: navmesh };
    navigator.steer_characters(&mut globals.events, globals.tick, config)?;
    fluids::swim(globals, entities, frozen, levels, config.tick_seconds());
    fluids::wake_in_moving_fluids(&globals.spaces, entities);
    movement::accelerate_driven(globals, entities, levels, config.tick_seconds());
    attached_spaces::predict(&mut globals.spaces, entities, config.tick_seconds());
    Ok(())
}

/// Continuous collision detection, for the bodies that are too fast for the solver.
fn ccd(world: &mut World, passed: &BTreeSet<EntityId>) -> Result<CcdResults, Halt> {
    let World { config, globals, entities, contacts, frozen, levels, regions, .. } = world;
    ccd::sweep_fast_bodies(Ccd { config, levels, regions, globals, entities, contacts, frozen }, passed)
}

/// Tells the solver what the change log holds.
fn sync(world: &mut World, fast_bodies: &CcdResults) -> Result<(), Halt> {
    let World { config, globals, entities, contacts, frozen, regions, .. } = world;
    RegionSync { config, globals, contacts, frozen, entities, regions, dirty_joints: BTreeSet::new() }.run()?;
    fast_bodies.remove_deflected_bodies(regions, &globals.joints);
    Ok(())
}

/// Gives the solver the accelerations that differ from place to place.
fn forces(World { config, globals, entities, contacts, regions, .. }: &mut World) -> Vec<BallisticPrediction> {
    force_fields::apply(regions, &globals.spaces, entities, contacts, config.tick_seconds())
}

/// Runs the solver, with the loads of air, water and equipment.
fn step(World { config, globals, entities, frozen, levels, regions, .. }: &mut World) -> StepResults {
    regions::step(regions, &Fluids::new(globals, entities, frozen, levels), config.tick_seconds())
}

/// Copies the results of the step and of the CCD back into the entities, and emits their events. Returns what must wait
/// for the spaces to move.
fn read_back(
    World { config, globals, entities, contacts, frozen, levels, regions, .. }: &mut World,
    step: &StepResults,
    predictions: Vec<BallisticPrediction>,
    fast_bodies: CcdResults,
) -> (EventFrames, Vec<GuestMotion>) {
    let mut frames = contact_events::emit(globals, contacts, regions, entities, frozen);
    regions::read_back(config, globals, entities, levels, regions, &step.stepped);
    joints::record_step(globals, entities, &step.turned_joints, &step.broken_joints);
    force_fields::correct_free_bodies(globals, entities, levels, contacts, predictions, config.tick_seconds());
    movement::move_bodiless(globals, entities, levels, config.tick_seconds());
    let deflected = fast_bodies.finish(globals, entities, levels, contacts, &mut frames);
    (frames, deflected)
}

/// Moves the spaces and the coasting bodies, and then the bodies that were simulated in other spaces than their own.
fn spaces(
    world: &mut World,
    rails: Rails,
    deflected: Vec<GuestMotion>,
    equipment: Vec<EquipmentUpdate>,
) -> Result<(), Halt> {
    let must_hold = regions::crosses_warped_spaces(&world.globals.spaces, &world.entities, &world.regions, &deflected);
    coasting::move_spaces(&mut world.space_update(), rails, must_hold)?;
    let World { config, globals, entities, levels, regions, .. } = world;
    regions::read_back_guests(globals, entities, levels, regions, deflected, config.tick_seconds());
    // Burning fuel moves a body's centre of mass, so its motion must be known first.
    vehicles::record_equipment(globals, entities, equipment);
    // The attached spaces were the last to read these.
    forces::clear_external_forces(entities);
    Ok(())
}

/// Runs the character controller.
fn characters(World { config, globals, entities, contacts, levels, regions, .. }: &mut World) {
    characters::walk(globals, entities, contacts, levels, regions, config.tick_seconds());
}

/// Transfers entities between spaces, and puts attached ones on their parents.
fn transfers(world: &mut World, frames: EventFrames) -> Result<(), Halt> {
    let mut update = world.space_update();
    update.transfer_crossing_entities()?;
    update.update_auto_spaces();
    update.move_followers();
    contact_events::convert_from_frames(&mut world.globals, &world.entities, &world.frozen, frames)
}

/// Advances the tick count, and drops what lasted only until then. The levels had these `flips` when it began.
fn finish(world: &mut World, flips: Flips) -> Result<(), Halt> {
    if world.globals.flips != flips {
        world.activator().flip_frozen_rooms()?;
    }
    let World { config, globals, entities, frozen, .. } = world;
    players::align_up(&mut globals.players, &globals.spaces, entities, config.tick_seconds());
    globals.players.values_mut().for_each(Player::end_tick);
    globals.lines.retain(|line| line.drawn == globals.tick);
    frozen.forget_found();
    globals.tick += 1;
    globals.signals.expire(globals.tick, config.settings.tick_rate);
    Ok(())
}
