//! Finding what a fast body will hit first. It asks indexes of boxes, so a long path costs no more
//! than a short one.

use std::collections::{BTreeMap, BTreeSet};

use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::airspace::{Airspace, Flight, Prospect, SWIFT};
use crate::content::Layers;
use crate::content::{Body, Extent};
use crate::physics::{Index, MAX_SWEEP, Mover, Pose, Probe, Solid};
use crate::world::World;
use crate::world::touching::pair;

/// Metres a second up to which the solver is left to stop a body by itself.
const SOLVER_SPEED: f64 = 80.0;

/// The paths of the swift bodies, as seen from their mean velocity, so that a convoy's are short.
pub(super) struct Traffic {
    drift: DVec3,
    ids: Vec<EntityId>,
    paths: Index,
    /// Those that have left the paths that they were indexed by.
    pub diverted: BTreeSet<EntityId>,
}

impl Traffic {
    pub fn of(flights: &BTreeMap<EntityId, Flight>, seconds: f64) -> Self {
        let drift = flights.values().map(|flight| flight.mover.motion.velocity).sum::<DVec3>() / flights.len() as f64;
        let paths = (0..).zip(flights.values().map(|flight| path(&flight.mover, drift, 0.0, seconds)));
        Self { drift, ids: flights.keys().copied().collect(), paths: Index::of(paths), diverted: BTreeSet::new() }
    }
}

/// Holds a body from `now`, when it is as `mover` says, to the `end`, in axes that move at `drift`.
fn path(mover: &Mover, drift: DVec3, now: f64, end: f64) -> Extent {
    let Extent { min, max } = mover.motion.pose.place(mover.solid.bounds);
    Extent { min: min - drift * now, max: max - drift * now }.swept((mover.motion.velocity - drift) * (end - now))
}

impl Flight {
    /// Whether a step could take it so far into something that it would come out on the other side.
    pub fn could_skip(&self, seconds: f64) -> bool {
        let travel = (self.mover.motion.velocity.length() + SWIFT) * seconds;
        self.body != Body::Character && travel > self.mover.solid.thickness()
    }

    /// Whether the solver would miss its meeting with `other`, or else with the terrain.
    fn outruns_solver(&self, other: Option<&Self>, seconds: f64) -> bool {
        let speed = self.mover.motion.velocity.distance(other.map_or(DVec3::ZERO, |other| other.mover.motion.velocity));
        // However thick a fixed thing is, the solver would stop the body deep inside it.
        let movable = other.filter(|other| other.body != Body::Fixed);
        let thickness = self.mover.solid.thickness() + movable.map_or(0.0, |other| other.mover.solid.thickness());
        let sits_out = self.is_turned_aside || other.is_some_and(|other| other.is_turned_aside);
        sits_out || (speed > SOLVER_SPEED && speed * seconds > thickness)
    }
}

impl Airspace {
    /// The first hit of a flight after `now`. Ties go to the lesser id.
    pub(super) fn forecast(&self, world: &mut World, id: EntityId, now: f64) -> Option<Prospect> {
        let own = self.flights.get(&id).filter(|own| !own.is_spent())?;
        let (mover, within) = (own.at(now), (self.seconds - now).max(0.0));
        let neighbours = self.neighbours(world, &mover, now);
        let world = &*world;

        let meets = |target: EntityId| {
            let at_rest = if self.flights.contains_key(&target) { None } else { Flight::of(world, target) };
            let other = self.flights.get(&target).or(at_rest.as_ref())?;
            let matters = if own.is_sensor || other.is_sensor {
                !self.crossed.contains(&pair(id, target))
            } else {
                (own.mover.yields || other.mover.yields) && own.outruns_solver(Some(other), self.seconds)
            };
            if !matters || target == id || are_jointed(world, id, target) {
                return None;
            }
            let mut struck = other.at(now);
            // One that is spent waits for the rest of the tick, as a wall does.
            if other.is_spent() {
                struck.motion.velocity = DVec3::ZERO;
            }
            let meeting = mover.meets(&struck, within).filter(|_| !are_welded(world, id, target))?;
            let layers =
                |id, of: &Mover| world.layers_at(id, of.motion.pose.position + of.motion.velocity * meeting.seconds);
            layers(id, &mover).meet(layers(target, &struck)).then_some(Prospect {
                target,
                target_hits: other.hits,
                meeting,
            })
        };
        let feels_land = own.mover.yields && !own.is_sensor && own.outruns_solver(None, self.seconds);
        let land = world.frozen.sources(self.space).land.as_ref().filter(|_| feels_land);
        let on_land = land.and_then(|land| mover.meets_still(within, |probe| land.cast(probe).ok()?));
        let on_land = on_land.filter(|meeting| {
            world
                .layers_at(id, mover.motion.pose.position + mover.motion.velocity * meeting.seconds)
                .meet(Layers::OUTDOORS)
        });
        let on_land = on_land.map(|meeting| Prospect { target: EntityId::NONE, target_hits: 0, meeting });
        let prospects = on_land.into_iter().chain(neighbours.into_iter().filter_map(meets));
        let first = prospects.min_by(|a, b| a.meeting.seconds.total_cmp(&b.meeting.seconds))?;
        (!self.is_left_to_solver(world, id, first.target)).then_some(first)
    }

    /// Whether a hit is one that only the solver gets right, because a body turns or a joint holds it, and one that
    /// the solver's own sweep reaches.
    fn is_left_to_solver(&self, world: &World, id: EntityId, target: EntityId) -> bool {
        let at_rest = if self.flights.contains_key(&target) { None } else { Flight::of(world, target) };
        let sides = [(id, self.flights.get(&id)), (target, self.flights.get(&target).or(at_rest.as_ref()))];
        let mut flights = sides.into_iter().filter_map(|(id, flight)| Some((id, flight?)));
        let is_in_reach = |(_, flight): (_, &Flight)| {
            !flight.is_sensor && flight.hits == 0 && flight.mover.motion.velocity.length() * self.seconds < MAX_SWEEP
        };
        let is_bound = |(id, flight): (_, &Flight)| {
            flight.mover.tumbles(self.seconds) || (flight.mover.yields && world.state.joints.of(id).next().is_some())
        };
        flights.clone().all(is_in_reach) && flights.any(is_bound)
    }

    /// All that may come near the rest of a flight, in order of id.
    fn neighbours(&self, world: &mut World, mover: &Mover, now: f64) -> BTreeSet<EntityId> {
        let Traffic { drift, ids, paths, diverted } = &self.traffic;
        let own = path(mover, *drift, now, self.seconds);
        let mut near: BTreeSet<_> = paths.near(own).map(|number| ids[number as usize]).collect();
        near.extend(diverted.iter().filter(|id| {
            let other = &self.flights[id];
            other.is_spent() || own.overlaps(path(&other.at(now), *drift, now, self.seconds))
        }));

        let (pose, velocity) = (mover.motion.pose, mover.motion.velocity);
        let bounds = pose.place(mover.solid.bounds);
        let margin = Solid::ball(bounds.size().max_element() / 2.0 + SWIFT * self.seconds);
        let probe = Probe {
            solid: Some(&margin),
            from: Pose::at(bounds.centre()),
            direction: velocity.normalize_or(DVec3::X),
            reach: velocity.length() * (self.seconds - now).max(0.0),
        };
        near.extend(world.live.solids_along(self.space, &probe).map(|resident| resident.entity.id));
        near
    }
}

/// Whether the two are parts of one assembly.
fn are_welded(world: &World, id: EntityId, other: EntityId) -> bool {
    world.has_weld(other) && world.welds_from(id).parts.binary_search_by_key(&other, |part| part.0).is_ok()
}

/// Whether a joint keeps the two from colliding.
fn are_jointed(world: &World, id: EntityId, other: EntityId) -> bool {
    let mut links = world.state.joints.of(id).map(|(_, link)| link);
    links.any(|link| !link.ends_collide() && link.ends().any(|end| end == other))
}
