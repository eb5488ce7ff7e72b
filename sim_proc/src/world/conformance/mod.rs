//! Conducts the `conformance` scene. Which case it is follows from the tick alone, so the scene saves,
//! resumes and replays like any other.

mod cases;

use farfield_shm::wire::{EntityId, PlayerId};
use glam::{DQuat, DVec3};

use super::{World, WorldError};
use crate::content::{Body, Spawn};
use cases::{CASES, HOP, Motion, NEW_EPOCH, Probe, TIP, TREADMILL, WIDENED};

const CASE_TICKS: u64 = 30;
const HOP_TICKS: u64 = 5;
/// Radians a second.
const SPIN: f64 = 3.0;
const MODEL: &[u8] = include_bytes!("../../../scenes/probe.gltf");

/// Something to do to a packet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Drill {
    /// Add an unknown section, and lengthen every record.
    Widen,
    /// Begin an epoch, once in each lap.
    NewEpoch { lap: u64 },
}

fn case_at(tick: u64) -> usize {
    (tick / CASE_TICKS % CASES.len() as u64) as usize
}

/// Every probe, with its entity's name and its case.
fn probes() -> impl Iterator<Item = (String, usize, &'static Probe)> {
    CASES.iter().enumerate().flat_map(|(number, case)| {
        case.probes.iter().zip('a'..).map(move |(probe, letter)| (format!("probe-{number}{letter}"), number, probe))
    })
}

impl World {
    pub(super) fn begin_conformance(&mut self) -> Result<(), WorldError> {
        if !self.stage.is_conformance {
            return Ok(());
        }
        let model = self.add_model(MODEL)?;
        for (name, _, probe) in probes() {
            let axis = (probe.rotation * (DVec3::from(TIP) * DVec3::from(probe.scale))).normalize();
            let spawn = Spawn::model(model).named(name).asset("conformance/probe").body(Body::None).scaled(probe.scale);
            let spawn = spawn.in_space(probe.space).at(probe.position).rotated(probe.rotation);
            self.spawn(if probe.motion == Motion::Spinning { spawn.spinning(axis * SPIN) } else { spawn })?;
        }
        self.set_stage(0)
    }

    /// Gets ready for the packet that will follow this tick.
    pub(super) fn conduct_conformance(&mut self) {
        let tick = self.state.tick + 1;
        if self.stage.is_conformance
            && tick.is_multiple_of(HOP_TICKS)
            && let Err(error) = self.set_stage(tick)
        {
            let text = format!("The scene has been changed, so reset it: {error}");
            self.state.hud.insert(PlayerId::EVERYONE, text);
        }
    }

    pub(crate) fn drill(&self) -> Option<Drill> {
        match case_at(self.state.tick) {
            _ if !self.stage.is_conformance => None,
            WIDENED => Some(Drill::Widen),
            NEW_EPOCH => Some(Drill::NewEpoch { lap: self.state.tick / CASE_TICKS / CASES.len() as u64 }),
            _ => None,
        }
    }

    fn set_stage(&mut self, tick: u64) -> Result<(), WorldError> {
        let (number, begins) = (case_at(tick), tick.is_multiple_of(CASE_TICKS));
        for (name, case, probe) in probes() {
            let (id, is_on) = (self.performer(&name)?, case == number);
            let hop = if probe.motion == Motion::Hopping {
                DVec3::from(HOP) * (tick / HOP_TICKS % 2) as f64
            } else {
                DVec3::ZERO
            };
            let position = DVec3::from(probe.position) + hop;
            if probe.motion == Motion::Hopping && is_on {
                self.teleport(id, position, probe.rotation)?;
            } else if probe.motion == Motion::Walking && begins {
                let (carrier, [start, velocity]) = (self.performer("carrier")?, TREADMILL.map(DVec3::from));
                let velocity = if is_on { velocity } else { DVec3::ZERO };
                for (id, position, velocity) in [(carrier, start, velocity), (id, position, -velocity)] {
                    self.teleport(id, position, DQuat::IDENTITY)?;
                    self.set_velocity(id, velocity)?;
                }
            }
            self.state.signals.forget(id);
            if is_on {
                self.set_attribute(id, "origin", DVec3::from(probe.origin) + hop)?;
                self.set_attribute(id, "tip", DVec3::from(probe.tip) + hop)?;
                self.set_attribute(id, "mirrored", probe.mirrored)?;
            }
        }
        if begins { self.announce(number) } else { Ok(()) }
    }

    fn announce(&mut self, number: usize) -> Result<(), WorldError> {
        let (examiner, case) = (self.performer("examiner")?, &CASES[number]);
        self.teleport_to(examiner, self.resolve(&case.eye.0.into())?, case.eye.1.into(), DQuat::IDENTITY)?;
        self.set_attribute(examiner, "case", number as i64)?;
        self.set_attribute(examiner, "cases", CASES.len() as i64)?;
        self.set_attribute(examiner, "title", case.title)?;
        self.set_hud(PlayerId::EVERYONE, format!("Case {number}: {}", case.title))
    }

    fn performer(&self, name: &str) -> Result<EntityId, WorldError> {
        self.find(name).ok_or_else(|| WorldError::Invalid(format!("`{name}` is gone")))
    }
}
