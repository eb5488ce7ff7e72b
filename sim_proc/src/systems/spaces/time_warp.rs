//! Limits the time warp, so that it never carries a body past something that it should meet.
//!
//! Before the clock moves, each watched body on rails is followed through the tick. The tick is cut
//! short, and the warp reset, at the first time that one lands, leaves its space, or comes to another
//! space or body.

use farfield_shm::coords::{GridPosition, Placement, SpaceId};
use farfield_shm::wire;
use glam::DVec3;

use super::SpaceUpdate;
use crate::content::Extent;
use crate::limits::{MAX_APPROACH_STEPS, MAX_WATCHED_COASTERS};
use crate::state::{BodyClass, ComponentType, Event, KeplerTrajectory, SpaceClock, Trajectory};

/// Metres within which two things count as having met.
const NEAR: f64 = 0.1;

/// A sphere on rails.
#[derive(Clone, Copy)]
struct OrbitingSphere {
    host: SpaceId,
    fall: KeplerTrajectory,
    radius: f64,
    /// The clock when it comes down to the planet's surface.
    lands_at: Option<f64>,
}

/// A sphere that an orbiting sphere may hit.
struct Target {
    path: TargetPath,
    radius: f64,
}

enum TargetPath {
    /// A child of the sphere's space.
    Child(SpaceId),
    /// A satellite that is its sibling.
    Sibling(SpaceId),
    Falling(Box<KeplerTrajectory>),
    Fixed(DVec3),
}

/// A time at which the clock must stop.
#[derive(Clone, Copy)]
struct Stop {
    clock: f64,
    /// Whether something happens then, or the search only got no further.
    is_meeting: bool,
}

impl SpaceUpdate<'_> {
    /// Moves the spaces and the coasting bodies through one tick.
    pub(crate) fn move_spaces(&mut self) {
        let before = self.globals.spaces.clock();
        let wanted = before.ticked(self.config.settings.tick_rate);
        let stop = (before.warp != 1.0).then(|| self.first_stop(wanted.now)).flatten();
        let stopped =
            self.globals.spaces_mut().advance(stop.map_or(wanted, |stop| SpaceClock::new(stop.clock, before.warp)));
        self.globals.events.extend(stopped.into_iter().map(|space| Event::SpaceStopped { space }));
        let reached = self.now();
        if stop.is_some_and(|stop| stop.is_meeting && stop.clock == reached) {
            self.globals.set_warp(1.0);
        } else if reached < wanted.now {
            let kept_up = (reached - before.now) * self.config.settings.tick_rate;
            self.globals.set_warp(kept_up.max(1.0).min(before.warp));
        }
        self.advance_coasting_bodies();
    }

    fn first_stop(&mut self, until: f64) -> Option<Stop> {
        let (spheres, mut first) = (self.spheres(), None::<Stop>);
        let mut spaces = wire::Spaces::default();
        spaces.fill(self.config.settings.cell_size, self.globals.spaces.records().take_while(|_| !spheres.is_empty()));
        for (index, sphere) in spheres.iter().enumerate() {
            let bounds = self.globals.spaces[sphere.host].config.radius;
            let leaves = bounds
                .is_finite()
                .then(|| sphere.fall.reaches(bounds + sphere.radius + NEAR, self.now(), self.config.settings.cell_size))
                .flatten();
            let mut stops: Vec<_> =
                sphere.lands_at.into_iter().chain(leaves).map(|clock| Stop { clock, is_meeting: true }).collect();
            let others =
                spheres[..index].iter().filter(|other| other.host == sphere.host && other.radius * sphere.radius > 0.0);
            let others =
                others.map(|other| Target { path: TargetPath::Falling(other.fall.into()), radius: other.radius });
            let targets: Vec<_> = self.targets(sphere, until).into_iter().chain(others).collect();
            stops.extend(targets.iter().filter_map(|target| self.approach(&spaces, sphere, target, until)));
            first = stops
                .into_iter()
                .filter(|stop| stop.clock <= until)
                .chain(first)
                .min_by(|a, b| a.clock.total_cmp(&b.clock));
        }
        first.map(|stop| Stop { clock: stop.clock.max(self.now()), ..stop })
    }

    /// What is watched, ships first. An automatic space stands for a ship that it carries, and has no size.
    fn spheres(&self) -> Vec<OrbitingSphere> {
        let ships = self.ships();
        let others = self.entities.with(ComponentType::Orbit).filter(|id| ships.binary_search(id).is_err());
        let sphere = |id| {
            let (entity, spaces) = (self.entities.get(id)?, &self.globals.spaces);
            if let Some(coast) = &entity.components.orbit {
                return Some(OrbitingSphere {
                    host: coast.host,
                    fall: coast.trajectory,
                    radius: entity.radius(),
                    lands_at: coast.lands_at,
                });
            }
            let node = &spaces[entity.space];
            let Trajectory::Kepler(fall) = node.trajectory else { return None };
            let surface = self.surface_radius(node.parent);
            let lands_at = (surface > 0.0)
                .then(|| fall.reaches(surface + node.config.radius - NEAR, self.now(), self.config.settings.cell_size))
                .flatten();
            Some(OrbitingSphere { host: node.parent, fall, radius: 0.0, lands_at })
        };
        let watched = ships.iter().copied().chain(others).filter(|&id| self.is_observed_on_rails(id));
        watched.filter_map(sphere).take(MAX_WATCHED_COASTERS).collect()
    }

    /// The spaces that a sphere may enter, and the static colliders above the surface that it may reach.
    fn targets(&mut self, sphere: &OrbitingSphere, until: f64) -> Vec<Target> {
        let (spaces, host) = (&self.globals.spaces, sphere.host);
        let timed =
            spaces.neighbours(host).filter(|&id| !spaces[id].is_automatic() && spaces[id].attachment().is_none());
        let target = |id| Target {
            path: if spaces[id].parent == host { TargetPath::Child(id) } else { TargetPath::Sibling(id) },
            radius: spaces[id].config.radius - sphere.radius,
        };
        let mut targets: Vec<_> = timed.map(target).collect();

        let (now, size, surface) = (self.now(), self.config.settings.cell_size, self.surface_radius(host));
        let Some(Placement { origin, velocity, .. }) = sphere.fall.at(now, size) else { return targets };
        let (position, seconds) = (origin.metres(size), until - now);
        let fall = sphere.fall.gm / position.length_squared().max(1.0) * seconds;
        let area = Extent::around(position, sphere.radius + 2.0 * (velocity.length() + fall) * seconds);
        for live in self.entities.solids_of_class(host, area, BodyClass::Fixed) {
            let (entity, position) = (&live.entity, live.entity.position());
            let is_under_floor = surface > 0.0
                && (entity.extent().distance(DVec3::ZERO) == 0.0 || position.length() + entity.radius() < surface);
            let target = Target { path: TargetPath::Fixed(position), radius: entity.radius() };
            targets.extend((!is_under_floor && !entity.kind.blueprint.sensor).then_some(target));
        }
        targets
    }

    /// Finds when a sphere reaches a target, by conservative advancement.
    fn approach(&self, spaces: &wire::Spaces, sphere: &OrbitingSphere, target: &Target, until: f64) -> Option<Stop> {
        let (size, mut clock) = (self.config.settings.cell_size, self.now());
        for _ in 0..MAX_APPROACH_STEPS {
            let (own, ahead) = (sphere.fall.at(clock, size)?, |id| spaces.foresee(id, clock - self.now()));
            let (height, turning) = (own.origin.metres(size).length().max(1.0), sphere.fall.parent_spin);
            let (own, other, spin) = match &target.path {
                TargetPath::Child(id) => (own, ahead(*id)?, turning),
                TargetPath::Sibling(id) => (ahead(sphere.host)?.carrying(&own, size), ahead(*id)?, DVec3::ZERO),
                TargetPath::Falling(fall) => (own, fall.at(clock, size)?, turning),
                &TargetPath::Fixed(offset) => (
                    own,
                    Placement { origin: GridPosition { offset, ..GridPosition::default() }, ..Placement::default() },
                    turning,
                ),
            };
            let apart = own.origin.to(other.origin, size);
            let speed = (other.velocity - own.velocity + spin.cross(apart)).length();
            let gap = apart.length() - target.radius - sphere.radius;
            if gap <= NEAR + speed * self.config.tick_seconds() {
                // What is drawing away has been met already.
                let is_closing = apart.dot(other.velocity - own.velocity) < 0.0 || gap <= 0.0;
                if is_closing {
                    return Some(Stop { clock, is_meeting: true });
                }
            }
            // Two things that fall side by side differ in their pulls by the tide alone.
            let falls_too = match target.path {
                TargetPath::Child(id) => spaces.orbit(id).is_some(),
                TargetPath::Falling(_) => true,
                TargetPath::Sibling(_) | TargetPath::Fixed(_) => false,
            };
            let share = if falls_too { (2.0 * apart.length() / height).min(1.0) } else { 1.0 };
            let pull = 2.0 * share * sphere.fall.gm / (height * height) + spin.length() * speed;
            clock += (gap / (speed + (pull * gap).sqrt())).max(self.config.tick_seconds());
            if clock >= until {
                return None;
            }
        }
        Some(Stop { clock, is_meeting: false })
    }
}
