//! The flights of one space in one tick, and their hits in order of time.

use std::collections::{BTreeMap, BTreeSet};

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::assemblies::Whole;
use super::forecast::Traffic;
use crate::content::Body;
use crate::limits::MAX_HITS_PER_TICK;
use crate::physics::{Meeting, Motion, Mover};
use crate::world::World;
use crate::world::touching::{Pair, pair};

/// Metres a second under which a body is taken to be near where it began the tick.
pub(super) const SWIFT: f64 = 10.0;

/// One body's way through the tick.
#[derive(Clone)]
pub(super) struct Flight {
    /// As it was at `since`. Its velocity is the mean over the tick.
    pub mover: Mover,
    pub body: Body,
    pub is_sensor: bool,
    /// Seconds into the tick.
    since: f64,
    /// Half of the velocity that it gains in the tick.
    gain: DVec3,
    first_velocity: DVec3,
    pub hits: u32,
    /// The normal of its last hit.
    away: DVec3,
    /// Whether a hit has changed its course by more than the solver could be left to follow.
    pub is_turned_aside: bool,
}

/// A hit that will happen, unless another comes first to either body.
pub(super) struct Prospect {
    pub target: EntityId,
    /// The count of the target's hits when this was foreseen.
    pub target_hits: u32,
    pub meeting: Meeting,
}

/// Two bodies that met.
pub(super) struct Encounter {
    pub between: (EntityId, EntityId),
    /// The point, the normal out of the second, and the speed and the impulse. A sensor gives no blow.
    pub blow: Option<(DVec3, DVec3, [f64; 2])>,
}

pub(super) struct Airspace {
    pub(super) space: SpaceId,
    pub(super) seconds: f64,
    /// Each swift body, and each that has been hit.
    pub(super) flights: BTreeMap<EntityId, Flight>,
    pub(super) traffic: Traffic,
    /// The sensors that have been dealt with, each paired with what entered it.
    pub(super) crossed: BTreeSet<Pair>,
    /// By the bits of their time, which are in its order, then by the body and its count of hits.
    prospects: BTreeMap<(u64, EntityId, u32), Prospect>,
    encounters: Vec<Encounter>,
}

impl Flight {
    pub fn of(world: &World, id: EntityId) -> Option<Self> {
        let resident = world.live.resident(id).filter(|resident| resident.entity.is_solid())?;
        let (entity, solid) = (&resident.entity, resident.solid.clone()?);
        let blueprint = &entity.kind.blueprint;
        let (yields, mut motion) = (blueprint.body == Body::Dynamic, entity.motion);
        let is_held = world.touching.of(id).any(|(_, sensor)| sensor.is_none());
        let is_falling = yields && !is_held && !entity.asleep;
        let force = entity.load.as_ref().map_or(DVec3::ZERO, |load| load[0]);
        let acceleration = world.state.spaces.field(entity.space).pull(entity.position(), entity.motion.velocity)
            + entity.acceleration
            + force / solid.kilograms();
        let gain = if is_falling { acceleration * world.tick_seconds() / 2.0 } else { DVec3::ZERO };
        motion.velocity += gain;
        let (friction, restitution) = (blueprint.friction, blueprint.restitution);
        Some(Self {
            mover: Mover { solid, motion, yields, friction, restitution },
            body: blueprint.body,
            is_sensor: blueprint.sensor,
            since: 0.0,
            gain,
            first_velocity: motion.velocity,
            hits: 0,
            away: DVec3::ZERO,
            is_turned_aside: false,
        })
    }

    /// Whether it has had all the hits that a tick allows, and waits where the last left it.
    pub fn is_spent(&self) -> bool {
        self.is_turned_aside && self.hits >= MAX_HITS_PER_TICK
    }

    /// The body, `seconds` into the tick.
    pub fn at(&self, seconds: f64) -> Mover {
        let mut mover = self.mover.clone();
        mover.advance(if self.is_spent() { 0.0 } else { seconds - self.since });
        mover
    }

    /// The velocity that it would have begun the tick with, had its hits come at once.
    pub fn velocity(&self) -> DVec3 {
        self.mover.motion.velocity - self.gain
    }

    /// How it ends a tick of `seconds`.
    pub fn landing(&self, seconds: f64) -> Motion {
        let mut mover = self.at(seconds);
        // Turning beside what it last hit could put it through that.
        let clearance = (mover.motion.pose.position - self.mover.motion.pose.position).dot(self.away);
        if clearance > mover.solid.bounds.size().length() {
            mover.turn(seconds - self.since);
        }
        Motion { velocity: mover.motion.velocity + self.gain, ..mover.motion }
    }

    fn take_hit(&mut self, mover: Mover, now: f64, tick_seconds: f64) {
        let swerve = mover.motion.velocity.distance(self.first_velocity) * tick_seconds;
        self.is_turned_aside |= swerve > mover.solid.thickness() / 2.0;
        (self.mover, self.since, self.hits) = (mover, now, self.hits + 1);
    }
}

impl Airspace {
    /// One for each space that has a fast body.
    pub fn all_of(world: &World) -> Vec<Self> {
        let changed = world.regions.pending.entities.iter().copied();
        let bodies = world.regions.faster_than(SWIFT).chain(changed).filter_map(|id| world.live.get(id));
        let mut spaces = BTreeMap::<SpaceId, BTreeMap<_, _>>::new();
        for body in bodies.filter(|body| body.is_movable() && body.motion.velocity.length_squared() > SWIFT * SWIFT) {
            spaces.entry(body.space).or_default().extend(Flight::of(world, body.id).map(|flight| (body.id, flight)));
        }
        let seconds = world.tick_seconds();
        spaces.retain(|_, flights| flights.values().any(|flight| flight.could_skip(seconds)));
        let airspace = |(space, flights)| {
            let (traffic, (crossed, prospects, encounters)) = (Traffic::of(&flights, seconds), Default::default());
            Self { space, seconds, flights, traffic, crossed, prospects, encounters }
        };
        spaces.into_iter().map(airspace).collect()
    }

    pub fn flights(&self) -> impl Iterator<Item = (&EntityId, &Flight)> {
        self.flights.iter()
    }

    pub fn into_encounters(self) -> Vec<Encounter> {
        self.encounters
    }

    /// Takes every flight to the end of the tick.
    pub fn fly(&mut self, world: &mut World) {
        let fast = self.flights.iter().filter(|(_, flight)| flight.could_skip(self.seconds));
        fast.map(|(&id, _)| id).collect::<Vec<_>>().into_iter().for_each(|id| self.look_ahead(world, id, 0.0));

        while let Some(((bits, id, hits), prospect)) = self.prospects.pop_first() {
            let now = f64::from_bits(bits);
            if self.flights[&id].hits != hits {
                continue;
            }
            // What has changed course since has looked ahead for itself, and would have found this body.
            if self.flights.get(&prospect.target).map_or(0, |target| target.hits) == prospect.target_hits {
                self.meet(world, id, &prospect, now);
            }
            self.look_ahead(world, id, now);
        }
    }

    fn look_ahead(&mut self, world: &mut World, id: EntityId, now: f64) {
        if let Some(prospect) = self.forecast(world, id, now) {
            let time = now + prospect.meeting.seconds;
            self.prospects.insert((time.abs().to_bits(), id, self.flights[&id].hits), prospect);
        }
    }

    fn meet(&mut self, world: &mut World, id: EntityId, &Prospect { target, meeting, .. }: &Prospect, now: f64) {
        let own = &self.flights[&id];
        let other = self.flights.get(&target).cloned().or_else(|| Flight::of(world, target));
        if let Some(other) = other.as_ref().filter(|other| own.is_sensor || other.is_sensor) {
            // The solver sees for itself what begins or ends the tick inside.
            let is_seen = [0.0, self.seconds].into_iter().any(|time| own.at(time).overlaps(&other.at(time)));
            if self.crossed.insert(pair(id, target)) && !is_seen {
                self.encounters.push(Encounter { between: (id, target), blow: None });
            }
            return;
        }

        let mut mover = own.at(now);
        let mut struck = other.as_ref().map_or_else(|| world.ground_under(self.space, &mover), |other| other.at(now));
        Whole::break_anchors(world, [(id, &mover), (target, &struck)], meeting);
        let wholes = [(id, &mut mover), (target, &mut struck)].map(|(id, mover)| Whole::weigh(world, id, mover));
        let strength = mover.rebound(&mut struck, meeting);
        let blow = Some((mover.motion.pose.position + meeting.arm, meeting.normal, strength));
        self.encounters.push(Encounter { between: (id, target), blow });

        let sides = [(id, Some(own.clone()), mover, meeting.normal), (target, other, struck, -meeting.normal)];
        let mut changed = Vec::new();
        for ((id, flight, mover, away), whole) in sides.into_iter().zip(wholes) {
            let Some(flight) = flight.filter(|_| mover.yields) else { continue };
            match whole {
                Some(whole) => changed.extend(self.change_courses(world, &whole, &mover, away, now)),
                None => {
                    self.change_course(id, Flight { away, ..flight }, mover, now);
                    changed.push(id);
                }
            }
        }
        changed.into_iter().filter(|&other| other != id).for_each(|other| self.look_ahead(world, other, now));
    }

    /// Gives each part of an assembly its share of the blow that has left the whole as `after`. Returns the parts.
    fn change_courses(&mut self, world: &World, whole: &Whole, after: &Mover, away: DVec3, now: f64) -> Vec<EntityId> {
        let mut parts = Vec::new();
        for &id in &whole.parts {
            let Some(flight) = self.flights.get(&id).cloned().or_else(|| Flight::of(world, id)) else { continue };
            let mover = whole.share(after, flight.at(now));
            self.change_course(id, Flight { away, ..flight }, mover, now);
            parts.push(id);
        }
        let is_turned_aside = parts.iter().any(|id| self.flights[id].is_turned_aside);
        for id in &parts {
            self.flights.entry(*id).and_modify(|flight| flight.is_turned_aside = is_turned_aside);
        }
        parts
    }

    fn change_course(&mut self, id: EntityId, mut flight: Flight, mover: Mover, now: f64) {
        if flight.mover.yields {
            flight.take_hit(mover, now, self.seconds);
            self.flights.insert(id, flight);
            self.traffic.diverted.insert(id);
        }
    }
}

impl World {
    /// The terrain, as something for `mover` to rebound from.
    fn ground_under(&self, space: SpaceId, mover: &Mover) -> Mover {
        let land = self.frozen.sources(space).land.as_ref().map(|land| &land.blueprint);
        let (friction, restitution) = land.map_or((0.0, 0.0), |land| (land.friction, land.restitution));
        let motion = Motion { pose: mover.motion.pose, ..Motion::default() };
        Mover { motion, yields: false, friction, restitution, ..mover.clone() }
    }
}
