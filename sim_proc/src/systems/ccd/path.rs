//! One body's path through the tick.

use farfield_shm::coords::{Relation, SpaceId};
use farfield_shm::wire::EntityId;
use glam::{DQuat, DVec3};

use super::Ccd;
use crate::content::{Body, Extent};
use crate::limits::MAX_HITS_PER_TICK;
use crate::physics::{CollisionShape, Motion, SweptBody};
use crate::state::{Entity, LiveEntity};
use crate::systems::{frames, ship_reactions};

/// Metres a second under which a body is taken to be near where it began the tick.
pub(crate) const FAST_SPEED: f64 = 10.0;
/// Metres a second up to which the solver is left to stop a body by itself.
pub(super) const SOLVER_SPEED: f64 = 80.0;

#[derive(Clone)]
pub(super) struct SweptPath {
    /// As it was at `since`. Its velocity is the mean over the tick.
    pub body: SweptBody,
    pub frame: SpaceId,
    /// The body that takes its hits: itself, or the hull that it is fixed in.
    pub owner: EntityId,
    pub body_type: Body,
    pub is_sensor: bool,
    /// A body that has none is still moved by the hits on what it carries.
    pub has_collider: bool,
    /// Its bounding box in its own axes, with the solids of its interior.
    pub bounds: Extent,
    /// Seconds into the tick.
    since: f64,
    /// Half of the velocity that it gains in the tick.
    gain: DVec3,
    /// Its velocity and its spin before any hit.
    first: [DVec3; 2],
    pub hits: u32,
    /// The normal of its last hit.
    away: DVec3,
    /// Whether a hit has changed its course by more than the solver could be left to follow.
    pub is_deflected: bool,
}

impl SweptPath {
    /// The path of an entity that stays where it is in its space.
    pub fn at_rest(entity: &Entity, solid: CollisionShape) -> Self {
        let (blueprint, motion) = (&entity.kind.blueprint, Motion { pose: entity.pose(), ..Motion::default() });
        let (is_dynamic, friction, restitution) = (entity.is_dynamic(), blueprint.friction, blueprint.restitution);
        Self {
            bounds: solid.bounds,
            body: SweptBody { solid, motion, is_dynamic, friction, restitution },
            frame: entity.space,
            owner: entity.id,
            body_type: blueprint.body,
            is_sensor: blueprint.sensor,
            has_collider: entity.has_collider(),
            since: 0.0,
            gain: DVec3::ZERO,
            first: [DVec3::ZERO; 2],
            hits: 0,
            away: DVec3::ZERO,
            is_deflected: false,
        }
    }

    /// The path of a body that the solver simulates.
    pub fn of(ccd: &Ccd<'_>, id: EntityId) -> Option<Self> {
        let live = ccd.entities.live_entity(id).filter(|live| live.entity.is_movable())?;
        let (entity, spaces) = (&live.entity, &ccd.globals.spaces);
        let frame = frames::home_frame(spaces, ccd.entities, entity.space);
        let mut motion = frames::motion_in(spaces, live, frame);
        let mut gain = DVec3::ZERO;
        if entity.is_dynamic() && !entity.asleep && !ccd.contacts.is_supported(id) {
            let axes =
                if frame == entity.space { DQuat::IDENTITY } else { spaces.relate(entity.space, frame).rotation };
            let own = live.thrust() + ship_reactions::artificial_gravity(spaces, ccd.entities, entity.space);
            gain = (spaces.field(frame).pull(motion.pose.position, motion.velocity) + axes * own) * ccd.seconds() / 2.0;
        }
        motion.velocity += gain;
        let mut path = Self::at_rest(entity, live.solid.clone().unwrap_or_else(|| point_with_mass_of(live)));
        let interior = spaces.attached_to(id).and_then(|space| spaces[space].contents);
        path.bounds = interior.map_or(path.bounds, |interior| path.bounds.union(interior.extent));
        path.body.motion = motion;
        Some(Self { frame, gain, first: [motion.velocity, motion.spin], ..path })
    }

    /// The path of this solid, which is fixed in the space that rides `hull`.
    pub fn carried_by(self, hull: &Self) -> Self {
        let (mut body, carrier) = (self.body, &hull.body);
        let pose = carrier.motion.pose.then(body.motion.pose);
        let velocity = carrier.motion.velocity_at(body.solid.centre_of_mass(pose), carrier.centre());
        (body.motion, body.is_dynamic) = (Motion { pose, velocity, ..carrier.motion }, carrier.is_dynamic);
        Self { body, is_sensor: self.is_sensor, has_collider: true, bounds: self.bounds, ..hull.clone() }
    }

    /// Whether it has had all the hits that a tick allows, and waits where the last left it.
    pub fn is_out_of_hits(&self) -> bool {
        self.is_deflected && self.hits >= MAX_HITS_PER_TICK
    }

    /// The body, `seconds` into the tick.
    pub fn at(&self, seconds: f64) -> SweptBody {
        let mut body = self.body.clone();
        if self.is_out_of_hits() {
            body.motion.velocity = DVec3::ZERO;
        }
        body.advance(seconds - self.since);
        body
    }

    /// The same in another frame, given how the two were related when the tick began. A body that hits can't move goes
    /// as its part `near` some point does.
    pub fn converted_at(&self, seconds: f64, relation: &Relation, near: Option<DVec3>) -> SweptBody {
        let mut body = self.at(0.0);
        body.convert(relation);
        if let Some(near) = near.filter(|_| !body.is_dynamic) {
            body.motion.velocity += relation.spin.cross(near - body.centre());
            body.motion.spin -= relation.spin;
        }
        body.advance(seconds);
        body
    }

    /// Its velocity and spin at the start of the tick, as if all its hits had come then.
    pub fn velocities(&self) -> [DVec3; 2] {
        [self.body.motion.velocity - self.gain, self.body.motion.spin]
    }

    /// What its hits have added to those.
    pub fn changes(&self) -> [DVec3; 2] {
        [self.body.motion.velocity - self.first[0], self.body.motion.spin - self.first[1]]
    }

    /// How it ends a tick of `seconds`.
    pub fn final_motion(&self, seconds: f64) -> Motion {
        let mut body = self.at(seconds);
        // Turning beside what it last hit could put it through that.
        let clearance = (body.motion.pose.position - self.body.motion.pose.position).dot(self.away);
        if clearance > self.bounds.size().length() {
            body.turn(seconds - self.since);
        }
        Motion { velocity: self.body.motion.velocity + self.gain, ..body.motion }
    }

    /// Adds what a hit has changed: the position, the velocity and the spin.
    pub fn apply_hit(&mut self, [shift, velocity, spin]: [DVec3; 3], away: DVec3, now: f64, tick_seconds: f64) {
        let (position, motion) = (self.at(now).motion.pose.position, &mut self.body.motion);
        (motion.pose.position, motion.velocity) = (position + shift, motion.velocity + velocity);
        motion.spin += spin;
        let swerve = motion.velocity.distance(self.first[0]) * tick_seconds;
        self.is_deflected |= self.has_collider && swerve > self.body.solid.thickness() / 2.0;
        (self.since, self.hits, self.away) = (now, self.hits + 1, away);
    }

    /// Whether a step at this `speed` could take it so far into something that it would come out on the other side.
    pub fn could_tunnel(&self, speed: f64, seconds: f64) -> bool {
        let thickness = if self.bounds == self.body.solid.bounds { self.body.solid.thickness() } else { 0.0 };
        self.body_type != Body::Character && (speed + FAST_SPEED) * seconds > thickness
    }

    /// Whether the solver would miss its meeting at this `speed` with `other`, or else with the terrain.
    pub fn outruns_solver(&self, other: Option<&Self>, speed: f64, seconds: f64) -> bool {
        // However thick a fixed thing is, the solver would stop the body deep inside it.
        let movable = other.filter(|other| other.body_type != Body::Fixed);
        let thickness = self.body.solid.thickness() + movable.map_or(0.0, |other| other.body.solid.thickness());
        let sits_out = self.is_deflected || other.is_some_and(|other| other.is_deflected);
        sits_out || (speed > SOLVER_SPEED && speed * seconds > thickness)
    }
}

fn point_with_mass_of(live: &LiveEntity) -> CollisionShape {
    let mut point = CollisionShape::ball(crate::limits::MIN_SIZE);
    point.set_mass_properties(&live.mass_properties());
    point
}
