//! The game that runs the cases. The case follows from the tick alone, so the scene saves, resumes and replays like any
//! other.

use farfield_shm::wire::{EntityId, PlayerId};
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::cases::{CASE_TICKS, CASES, HOP, Motion, Probe, TIP, TREADMILL, case_at};
use crate::content::{Body, Spawn};
use crate::state::{GameResult, WorldError};
use crate::world::api::World;
use crate::world::game::{AnyGame, Game};

const HOP_TICKS: u64 = 5;
/// Radians a second.
const SPIN: f64 = 3.0;
const MODEL: &[u8] = include_bytes!("../../../scenes/probe.gltf");

#[derive(Default, Serialize, Deserialize)]
struct Conformance;

/// The game, if this world is the `conformance` scene.
pub(in crate::world) fn game_for(world: &World) -> Option<Box<dyn AnyGame>> {
    world.config.is_conformance.then(|| Box::new(Conformance) as _)
}

impl Game for Conformance {
    const NAME: &'static str = "conformance";

    fn setup(&mut self, world: &mut World) -> GameResult {
        let model = world.add_model(MODEL)?;
        for (name, _, probe) in probes() {
            let axis = (probe.rotation * (DVec3::from(TIP) * DVec3::from(probe.scale))).normalize();
            let spawn = Spawn::model(model).named(name).asset("conformance/probe").body(Body::None).scaled(probe.scale);
            let spawn = spawn.in_space(probe.space).at(probe.position).rotated(probe.rotation);
            world.spawn(if probe.motion == Motion::Spinning { spawn.spinning(axis * SPIN) } else { spawn })?;
        }
        Ok(arrange_probes(world, 0)?)
    }

    /// Prepares for the packet that will follow this tick.
    fn tick(&mut self, world: &mut World) -> GameResult {
        let tick = world.tick_count() + 1;
        if tick.is_multiple_of(HOP_TICKS)
            && let Err(error) = arrange_probes(world, tick)
        {
            world.set_hud(PlayerId::EVERYONE, format!("The scene has been changed, so reset it: {error}"))?;
        }
        Ok(())
    }
}

/// Every probe, with its entity's name and the number of its case.
fn probes() -> impl Iterator<Item = (String, usize, &'static Probe)> {
    CASES.iter().enumerate().flat_map(|(number, case)| {
        case.probes.iter().zip('a'..).map(move |(probe, letter)| (format!("probe-{number}{letter}"), number, probe))
    })
}

/// Puts the probes where they belong at `tick`, and gives those of the current case their answers as attributes.
fn arrange_probes(world: &mut World, tick: u64) -> Result<(), WorldError> {
    let (number, begins) = (case_at(tick), tick.is_multiple_of(CASE_TICKS));
    for (name, case, probe) in probes() {
        let (id, is_on) = (find(world, &name)?, case == number);
        let hop = if probe.motion == Motion::Hopping {
            DVec3::from(HOP) * (tick / HOP_TICKS % 2) as f64
        } else {
            DVec3::ZERO
        };
        let position = DVec3::from(probe.position) + hop;
        if probe.motion == Motion::Hopping && is_on {
            world.teleport(id, position, probe.rotation)?;
        } else if probe.motion == Motion::Walking && begins {
            let (carrier, [start, velocity]) = (find(world, "carrier")?, TREADMILL.map(DVec3::from));
            let velocity = if is_on { velocity } else { DVec3::ZERO };
            for (id, position, velocity) in [(carrier, start, velocity), (id, position, -velocity)] {
                world.teleport(id, position, DQuat::IDENTITY)?;
                world.set_velocity(id, velocity)?;
            }
        }
        if is_on {
            world.set_attribute(id, "origin", DVec3::from(probe.origin) + hop)?;
            world.set_attribute(id, "tip", DVec3::from(probe.tip) + hop)?;
            world.set_attribute(id, "mirrored", probe.mirrored)?;
        } else {
            ["origin", "tip", "mirrored"].into_iter().for_each(|name| world.clear_attribute(id, name));
        }
    }
    if begins { begin_case(world, number) } else { Ok(()) }
}

/// Moves the camera to a case, and says which it is.
fn begin_case(world: &mut World, number: usize) -> Result<(), WorldError> {
    let (examiner, case) = (find(world, "examiner")?, &CASES[number]);
    world.teleport_to(examiner, world.resolve(&case.eye.0.into())?, case.eye.1.into(), DQuat::IDENTITY)?;
    world.set_attribute(examiner, "case", number as i64)?;
    world.set_attribute(examiner, "cases", CASES.len() as i64)?;
    world.set_attribute(examiner, "title", case.title)?;
    world.set_hud(PlayerId::EVERYONE, format!("Case {number}: {}", case.title))
}

fn find(world: &World, name: &str) -> Result<EntityId, WorldError> {
    world.find(name).ok_or_else(|| WorldError::Invalid(format!("`{name}` is gone")))
}
