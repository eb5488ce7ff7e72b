//! Keeping the warp from carrying a body past something that it should meet.
//!
//! Before the clock moves, each watched body on rails is followed through the tick. The tick is cut
//! short, and the warp reset, at the first time that one lands, leaves its space, or comes to another
//! space or body.

use farfield_shm::coords::{GridPosition, Placement, SpaceId};
use farfield_shm::wire;
use glam::DVec3;

use super::clock::Clock;
use super::node::{Course, Fall};
use crate::content::Extent;
use crate::limits::{MAX_APPROACH_STEPS, MAX_WATCHED_COASTERS};
use crate::world::entities::Sort;
use crate::world::{Event, World};

/// Metres within which two things count as having met.
const NEAR: f64 = 0.1;

/// A sphere on rails.
#[derive(Clone, Copy)]
struct Faller {
    host: SpaceId,
    fall: Fall,
    radius: f64,
    /// The clock when it comes down to the floor.
    lands: Option<f64>,
}

/// A sphere that a faller may come to.
struct Target {
    path: Path,
    radius: f64,
}

enum Path {
    /// A child of the faller's space.
    Child(SpaceId),
    /// A satellite that is its sibling.
    Sibling(SpaceId),
    Falling(Box<Fall>),
    Fixed(DVec3),
}

/// A time at which the clock must stop.
#[derive(Clone, Copy)]
struct Stop {
    clock: f64,
    /// Whether something happens then, or the search only got no further.
    is_meeting: bool,
}

impl World {
    /// Moves the spaces and the coasting bodies through one tick.
    pub(in crate::world) fn move_spaces(&mut self) {
        let before = self.state.spaces.clock();
        let wanted = before.ticked(self.settings().tick_rate);
        let stop = (before.warp != 1.0).then(|| self.first_stop(wanted.now)).flatten();
        let stopped = self.spaces_mut().advance(stop.map_or(wanted, |stop| Clock::new(stop.clock, before.warp)));
        self.state.events.extend(stopped.into_iter().map(|space| Event::SpaceStopped { space }));
        let reached = self.space_clock();
        if stop.is_some_and(|stop| stop.is_meeting && stop.clock == reached) {
            self.reset_warp();
        } else if reached < wanted.now {
            let kept_up = (reached - before.now) * self.settings().tick_rate;
            self.set_warp(kept_up.max(1.0).min(before.warp)).expect("it is between two warps that are in range");
        }
        self.coast();
    }

    fn first_stop(&mut self, until: f64) -> Option<Stop> {
        let (fallers, mut first) = (self.fallers(), None::<Stop>);
        let mut spaces = wire::Spaces::default();
        spaces.fill(self.settings().cell_size, self.state.spaces.records().take_while(|_| !fallers.is_empty()));
        for (index, faller) in fallers.iter().enumerate() {
            let bounds = self.state.spaces[faller.host].rules.radius;
            let leaves = bounds.is_finite().then(|| faller.fall.reaches(bounds + faller.radius + NEAR, self)).flatten();
            let mut stops: Vec<_> =
                faller.lands.into_iter().chain(leaves).map(|clock| Stop { clock, is_meeting: true }).collect();
            let others =
                fallers[..index].iter().filter(|other| other.host == faller.host && other.radius * faller.radius > 0.0);
            let others = others.map(|other| Target { path: Path::Falling(other.fall.into()), radius: other.radius });
            let targets: Vec<_> = self.targets(faller, until).into_iter().chain(others).collect();
            stops.extend(targets.iter().filter_map(|target| self.approach(&spaces, faller, target, until)));
            first = stops
                .into_iter()
                .filter(|stop| stop.clock <= until)
                .chain(first)
                .min_by(|a, b| a.clock.total_cmp(&b.clock));
        }
        first.map(|stop| Stop { clock: stop.clock.max(self.space_clock()), ..stop })
    }

    /// What is watched, ships first. A made space stands for a ship that it carries, and has no size.
    fn fallers(&self) -> Vec<Faller> {
        let ships = self.ships();
        let others = self.live.coasting().filter(|id| ships.binary_search(id).is_err());
        let faller = |id| {
            let (entity, spaces) = (self.live.get(id)?, &self.state.spaces);
            if let Some(coast) = &entity.coast {
                return Some(Faller {
                    host: coast.host,
                    fall: coast.fall,
                    radius: entity.radius(),
                    lands: coast.lands,
                });
            }
            let node = &spaces[entity.space];
            let Course::Fall(fall) = node.course else { return None };
            let floor = self.floor_of(node.parent);
            let lands = (floor > 0.0).then(|| fall.reaches(floor + node.rules.radius - NEAR, self)).flatten();
            Some(Faller { host: node.parent, fall, radius: 0.0, lands })
        };
        let watched = ships.iter().copied().chain(others).filter(|&id| self.is_watched_on_rails(id));
        watched.filter_map(faller).take(MAX_WATCHED_COASTERS).collect()
    }

    /// The spaces that a faller may enter, and the fixed solids above the floor that it may reach.
    fn targets(&mut self, faller: &Faller, until: f64) -> Vec<Target> {
        let (spaces, host) = (&self.state.spaces, faller.host);
        let timed = spaces.neighbours(host).filter(|&id| !spaces[id].is_made() && spaces[id].ride().is_none());
        let target = |id| Target {
            path: if spaces[id].parent == host { Path::Child(id) } else { Path::Sibling(id) },
            radius: spaces[id].rules.radius - faller.radius,
        };
        let mut targets: Vec<_> = timed.map(target).collect();

        let (now, size, floor) = (self.space_clock(), self.settings().cell_size, self.floor_of(host));
        let Some(Placement { origin, velocity, .. }) = faller.fall.at(now, size) else { return targets };
        let (position, seconds) = (origin.metres(size), until - now);
        let fall = faller.fall.gm / position.length_squared().max(1.0) * seconds;
        let area = Extent::around(position, faller.radius + 2.0 * (velocity.length() + fall) * seconds);
        for resident in self.live.solids_of_sort(host, area, Sort::Fixed) {
            let (entity, position) = (&resident.entity, resident.entity.position());
            let is_under_floor = floor > 0.0
                && (entity.extent().distance(DVec3::ZERO) == 0.0 || position.length() + entity.radius() < floor);
            let target = Target { path: Path::Fixed(position), radius: entity.radius() };
            targets.extend((!is_under_floor && !entity.kind.blueprint.sensor).then_some(target));
        }
        targets
    }

    /// Closes in on when a faller comes to a target, by steps that can't overshoot.
    fn approach(&self, spaces: &wire::Spaces, faller: &Faller, target: &Target, until: f64) -> Option<Stop> {
        let (size, mut clock) = (self.settings().cell_size, self.space_clock());
        for _ in 0..MAX_APPROACH_STEPS {
            let (own, ahead) = (faller.fall.at(clock, size)?, |id| spaces.foresee(id, clock - self.space_clock()));
            let (height, turning) = (own.origin.metres(size).length().max(1.0), faller.fall.parent_spin);
            let (own, other, spin) = match &target.path {
                Path::Child(id) => (own, ahead(*id)?, turning),
                Path::Sibling(id) => (ahead(faller.host)?.carrying(&own, size), ahead(*id)?, DVec3::ZERO),
                Path::Falling(fall) => (own, fall.at(clock, size)?, turning),
                &Path::Fixed(offset) => (
                    own,
                    Placement { origin: GridPosition { offset, ..GridPosition::default() }, ..Placement::default() },
                    turning,
                ),
            };
            let apart = own.origin.to(other.origin, size);
            let speed = (other.velocity - own.velocity + spin.cross(apart)).length();
            let gap = apart.length() - target.radius - faller.radius;
            if gap <= NEAR + speed * self.tick_seconds() {
                // What is drawing away has been met already.
                let is_closing = apart.dot(other.velocity - own.velocity) < 0.0 || gap <= 0.0;
                if is_closing {
                    return Some(Stop { clock, is_meeting: true });
                }
            }
            // Two things that fall side by side differ in their pulls by the tide alone.
            let falls_too = match target.path {
                Path::Child(id) => spaces.orbit(id).is_some(),
                Path::Falling(_) => true,
                Path::Sibling(_) | Path::Fixed(_) => false,
            };
            let share = if falls_too { (2.0 * apart.length() / height).min(1.0) } else { 1.0 };
            let pull = 2.0 * share * faller.fall.gm / (height * height) + spin.length() * speed;
            clock += (gap / (speed + (pull * gap).sqrt())).max(self.tick_seconds());
            if clock >= until {
                return None;
            }
        }
        Some(Stop { clock, is_meeting: false })
    }
}
