//! Puts islands to sleep, and wakes them.
//!
//! The sleep test uses an island's displacement over a window of time, and not its speed at one moment. Jitter cancels
//! out over the window. A body that slides, rolls, swings or accelerates moves one way, and stays awake at any speed.

use glam::DVec3;

use super::PhysicsScene;
use super::islands::Islands;
use crate::body::{BodyMotion, RestTracker};

/// The length of one sleep test's window, in seconds.
const WINDOW: f64 = 0.25;
/// How many windows in a row must find an island at rest. A single one might catch a body just as it reverses.
const RESTING_WINDOWS: u8 = 2;
/// The fractions of its size that a body at rest may go in a window: back and forth, and in all.
const MAX_PATH: f64 = 2.5e-3;
const MAX_SHIFT: f64 = 2.5e-4;
/// The fraction of its size, or of a metre if that is less, that a body may go one way in a window: if nothing holds
/// its island, if something does, and if that island is large or a load holds it, since a heap or a boat never quite
/// stops settling.
const MAX_CREEP: [f64; 3] = [1e-10, 1e-6, 1e-4];
const LARGE_ISLAND: usize = 16;

impl PhysicsScene {
    /// Wakes a body's island.
    pub(super) fn wake(&mut self, number: u32) {
        let Some(island) = self.bodies[number].island else { return };
        for number in self.sleeping.remove(&island).expect("a sleeper's island is listed") {
            (self.bodies[number].island, self.bodies[number].rest) = (None, RestTracker::default());
            self.states[number as usize].awake = true;
            self.awake += 1;
        }
    }

    /// Wakes the bodies that touch a body or are jointed to it.
    pub(super) fn wake_neighbours(&mut self, number: u32) {
        if self.sleeping.is_empty() {
            return;
        }
        let body = &self.bodies[number];
        let leans = |owner: &&u32| {
            self.bodies[**owner].contacts.pairs.iter().any(|pair| pair.other_body == number && pair.is_near)
        };
        let joints = body.parts.iter().flat_map(|&part| &self.parts[part].joints);
        let jointed = joints.flat_map(|&joint| self.joints[joint].joint.parts()).map(|part| self.parts[part].body);
        let neighbours: Vec<_> = body.owners.iter().filter(leans).copied().chain(jointed).collect();
        neighbours.into_iter().for_each(|neighbour| self.wake(neighbour));
    }

    pub(super) fn update_sleep(&mut self, islands: &Islands, before: &[BodyMotion], seconds: f64) {
        for group in &islands.groups {
            let bodies = islands.bodies_of(group);
            let creep =
                MAX_CREEP[usize::from(group.is_held) + usize::from(group.is_held && bodies.len() > LARGE_ISLAND)];
            let creep = if group.plan.is_some() { creep } else { 0.0 };
            let is_borne = self.has_loads && bodies.iter().any(|&body| self.bodies[body].load.is_support);
            let creep = if is_borne { MAX_CREEP[2] } else { creep };
            if self.is_at_rest(bodies, group.is_driven, creep, seconds) {
                self.put_to_sleep(bodies);
            }
        }
        for (number, _) in (0..).zip(before).filter(|(_, state)| state.awake && !state.is_dynamic) {
            if self.is_at_rest(&[number], false, 0.0, seconds) {
                self.put_to_sleep(&[number]);
            }
        }
    }

    fn is_at_rest(&mut self, bodies: &[u32], is_driven: bool, creep: f64, seconds: f64) -> bool {
        let mut watched = f64::INFINITY;
        for &number in bodies {
            let (body, state) = (&mut self.bodies[number], &self.states[number as usize]);
            if !body.can_sleep {
                return false;
            }
            let (rest, lever) = (&mut body.rest, body.reach.max(body.scale / 2.0));
            (rest.seconds, rest.shift, rest.turn) =
                (rest.seconds + seconds, rest.shift + state.shift, rest.turn + state.spin * seconds);
            rest.path += state.shift.length() + state.turn * lever;
            if is_driven || body.load.keeps_awake || rest.path > MAX_PATH * body.scale {
                *rest = RestTracker::default();
            }
            watched = watched.min(rest.seconds);
        }
        if watched < WINDOW {
            return false;
        }

        let (mut shifts, mut paths, mut is_still, mut creeps) = (0.0, 0.0, true, false);
        for body in bodies.iter().map(|&number| &self.bodies[number]) {
            let (rest, windows) = (body.rest, body.rest.seconds / watched);
            let shift = (rest.shift.length() + rest.turn.length() * body.reach.max(body.scale / 2.0)) / windows;
            (shifts, paths) = (shifts + shift / body.scale, paths + rest.path / windows / body.scale);
            is_still &= shift <= MAX_SHIFT * body.scale;
            creeps |= shift > creep * body.scale.min(1.0);
        }
        let rests = is_still && !(creeps && shifts > paths / 4.0);
        let mut fewest = u8::MAX;
        for &number in bodies {
            let rest = &mut self.bodies[number].rest;
            *rest = RestTracker {
                resting_windows: if rests { rest.resting_windows.saturating_add(1) } else { 0 },
                ..RestTracker::default()
            };
            fewest = fewest.min(rest.resting_windows);
        }
        fewest >= RESTING_WINDOWS
    }

    fn put_to_sleep(&mut self, bodies: &[u32]) {
        for &number in bodies {
            let state = &mut self.states[number as usize];
            *state = BodyMotion {
                velocity: DVec3::ZERO,
                spin: DVec3::ZERO,
                shift: DVec3::ZERO,
                turn: 0.0,
                awake: false,
                ..*state
            };
            self.bodies[number].island = Some(bodies[0]);
        }
        self.awake -= bodies.len();
        self.sleeping.insert(bodies[0], bodies.to_vec());
    }
}
