//! Sweeps the fast bodies of one space through one tick, and resolves their hits in order of time.

use std::collections::{BTreeMap, BTreeSet};

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::Ccd;
use super::assembly_hits::HitAssembly;
use super::first_hit::PathIndex;
use crate::content::Body;
use crate::limits::MAX_HITS_PER_TICK;
use crate::physics::{Motion, SweptBody, TimeOfImpact};
use crate::state::{Pair, pair};

/// Metres a second under which a body is taken to be near where it began the tick.
pub(super) const FAST_SPEED: f64 = 10.0;

/// One body's path through the tick.
#[derive(Clone)]
pub(super) struct SweptPath {
    /// As it was at `since`. Its velocity is the mean over the tick.
    pub body: SweptBody,
    pub body_type: Body,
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
    pub is_deflected: bool,
}

/// A hit that will happen, unless another comes first to either body.
pub(super) struct PredictedHit {
    pub target: EntityId,
    /// The count of the target's hits when this was predicted.
    pub target_hits: u32,
    pub impact: TimeOfImpact,
}

/// Two bodies that met.
pub(super) struct CcdHit {
    pub between: (EntityId, EntityId),
    /// The point, the normal out of the second, and the speed and the impulse. A sensor gives none.
    pub impact_data: Option<(DVec3, DVec3, [f64; 2])>,
}

pub(super) struct CcdPass {
    pub(super) space: SpaceId,
    pub(super) seconds: f64,
    /// Each fast body, and each that has been hit.
    pub(super) paths: BTreeMap<EntityId, SweptPath>,
    pub(super) index: PathIndex,
    /// The sensors that have been dealt with, each paired with what entered it.
    pub(super) crossed: BTreeSet<Pair>,
    /// By the bits of their time, which are in its order, then by the body and its count of hits.
    predicted: BTreeMap<(u64, EntityId, u32), PredictedHit>,
    hits_found: Vec<CcdHit>,
}

impl SweptPath {
    pub fn of(ccd: &Ccd<'_>, id: EntityId) -> Option<Self> {
        let live = ccd.entities.live_entity(id).filter(|live| live.entity.is_solid())?;
        let (entity, solid) = (&live.entity, live.solid.clone()?);
        let blueprint = &entity.kind.blueprint;
        let (is_dynamic, mut motion) = (blueprint.body == Body::Dynamic, entity.motion);
        let is_held = ccd.contacts.is_supported(id);
        let is_falling = is_dynamic && !is_held && !entity.asleep;
        let force = entity.components.external_force.as_ref().map_or(DVec3::ZERO, |applied| applied.force);
        let acceleration = ccd.globals.spaces.field(entity.space).pull(entity.position(), entity.motion.velocity)
            + entity.acceleration
            + force / solid.kilograms();
        let gain = if is_falling { acceleration * ccd.seconds / 2.0 } else { DVec3::ZERO };
        motion.velocity += gain;
        let (friction, restitution) = (blueprint.friction, blueprint.restitution);
        Some(Self {
            body: SweptBody { solid, motion, is_dynamic, friction, restitution },
            body_type: blueprint.body,
            is_sensor: blueprint.sensor,
            since: 0.0,
            gain,
            first_velocity: motion.velocity,
            hits: 0,
            away: DVec3::ZERO,
            is_deflected: false,
        })
    }

    /// Whether it has had all the hits that a tick allows, and waits where the last left it.
    pub fn is_out_of_hits(&self) -> bool {
        self.is_deflected && self.hits >= MAX_HITS_PER_TICK
    }

    /// The body, `seconds` into the tick.
    pub fn at(&self, seconds: f64) -> SweptBody {
        let mut body = self.body.clone();
        body.advance(if self.is_out_of_hits() { 0.0 } else { seconds - self.since });
        body
    }

    /// Its initial velocity, as if all its hits had come at the start of the tick.
    pub fn velocity(&self) -> DVec3 {
        self.body.motion.velocity - self.gain
    }

    /// How it ends a tick of `seconds`.
    pub fn final_motion(&self, seconds: f64) -> Motion {
        let mut body = self.at(seconds);
        // Turning beside what it last hit could put it through that.
        let clearance = (body.motion.pose.position - self.body.motion.pose.position).dot(self.away);
        if clearance > body.solid.bounds.size().length() {
            body.turn(seconds - self.since);
        }
        Motion { velocity: body.motion.velocity + self.gain, ..body.motion }
    }

    fn apply_hit(&mut self, body: SweptBody, now: f64, tick_seconds: f64) {
        let swerve = body.motion.velocity.distance(self.first_velocity) * tick_seconds;
        self.is_deflected |= swerve > body.solid.thickness() / 2.0;
        (self.body, self.since, self.hits) = (body, now, self.hits + 1);
    }
}

impl CcdPass {
    /// One for each space that has a fast body.
    pub fn all_of(ccd: &Ccd<'_>) -> Vec<Self> {
        let changed = ccd.entities.changes.physics.bodies();
        let bodies = ccd.regions.faster_than(FAST_SPEED).chain(changed).filter_map(|id| ccd.entities.get(id));
        let mut spaces = BTreeMap::<SpaceId, BTreeMap<_, _>>::new();
        for body in
            bodies.filter(|body| body.is_movable() && body.motion.velocity.length_squared() > FAST_SPEED * FAST_SPEED)
        {
            spaces.entry(body.space).or_default().extend(SweptPath::of(ccd, body.id).map(|path| (body.id, path)));
        }
        let seconds = ccd.seconds;
        spaces.retain(|_, paths| paths.values().any(|path| path.could_tunnel(seconds)));
        let pass = |(space, paths)| {
            let (index, (crossed, predicted, hits_found)) = (PathIndex::of(&paths, seconds), Default::default());
            Self { space, seconds, paths, index, crossed, predicted, hits_found }
        };
        spaces.into_iter().map(pass).collect()
    }

    pub fn paths(&self) -> impl Iterator<Item = (&EntityId, &SweptPath)> {
        self.paths.iter()
    }

    pub fn into_hits(self) -> Vec<CcdHit> {
        self.hits_found
    }

    /// Takes every path to the end of the tick.
    pub fn run(&mut self, ccd: &mut Ccd<'_>) {
        let fast = self.paths.iter().filter(|(_, path)| path.could_tunnel(self.seconds));
        fast.map(|(&id, _)| id).collect::<Vec<_>>().into_iter().for_each(|id| self.predict(ccd, id, 0.0));

        while let Some(((bits, id, hits), hit)) = self.predicted.pop_first() {
            let now = f64::from_bits(bits);
            if self.paths[&id].hits != hits {
                continue;
            }
            // A target that has been deflected since has made its own prediction, which covers this body.
            if self.paths.get(&hit.target).map_or(0, |target| target.hits) == hit.target_hits {
                self.meet(ccd, id, &hit, now);
            }
            self.predict(ccd, id, now);
        }
    }

    fn predict(&mut self, ccd: &mut Ccd<'_>, id: EntityId, now: f64) {
        if let Some(hit) = self.first_hit(ccd, id, now) {
            let time = now + hit.impact.seconds;
            self.predicted.insert((time.abs().to_bits(), id, self.paths[&id].hits), hit);
        }
    }

    fn meet(&mut self, ccd: &mut Ccd<'_>, id: EntityId, &PredictedHit { target, impact, .. }: &PredictedHit, now: f64) {
        let own = &self.paths[&id];
        let other = self.paths.get(&target).cloned().or_else(|| SweptPath::of(ccd, target));
        if let Some(other) = other.as_ref().filter(|other| own.is_sensor || other.is_sensor) {
            // The solver already reports a body that begins or ends the tick inside the sensor.
            let is_seen = [0.0, self.seconds].into_iter().any(|time| own.at(time).overlaps(&other.at(time)));
            if self.crossed.insert(pair(id, target)) && !is_seen {
                self.hits_found.push(CcdHit { between: (id, target), impact_data: None });
            }
            return;
        }

        let mut body = own.at(now);
        let mut other_body = other.as_ref().map_or_else(|| ccd.ground_under(self.space, &body), |other| other.at(now));
        HitAssembly::break_anchors(ccd, [(id, &body), (target, &other_body)], impact);
        let assemblies = [(id, &mut body), (target, &mut other_body)]
            .map(|(id, body)| HitAssembly::give_assembly_mass(ccd, id, body));
        let strength = body.resolve_collision(&mut other_body, impact);
        let impact_data = Some((body.motion.pose.position + impact.arm, impact.normal, strength));
        self.hits_found.push(CcdHit { between: (id, target), impact_data });

        let sides = [(id, Some(own.clone()), body, impact.normal), (target, other, other_body, -impact.normal)];
        let mut changed = Vec::new();
        for ((id, path, body, away), assembly) in sides.into_iter().zip(assemblies) {
            let Some(path) = path.filter(|_| body.is_dynamic) else { continue };
            match assembly {
                Some(assembly) => changed.extend(self.change_courses(ccd, &assembly, &body, away, now)),
                None => {
                    self.change_course(id, SweptPath { away, ..path }, body, now);
                    changed.push(id);
                }
            }
        }
        changed.into_iter().filter(|&other| other != id).for_each(|other| self.predict(ccd, other, now));
    }

    /// Updates each part of an assembly from the motion of the whole `after` an impact. Returns the parts.
    fn change_courses(
        &mut self,
        ccd: &Ccd<'_>,
        assembly: &HitAssembly,
        after: &SweptBody,
        away: DVec3,
        now: f64,
    ) -> Vec<EntityId> {
        let mut parts = Vec::new();
        for &id in &assembly.parts {
            let Some(path) = self.paths.get(&id).cloned().or_else(|| SweptPath::of(ccd, id)) else { continue };
            let body = assembly.share(after, path.at(now));
            self.change_course(id, SweptPath { away, ..path }, body, now);
            parts.push(id);
        }
        let is_deflected = parts.iter().any(|id| self.paths[id].is_deflected);
        for id in &parts {
            self.paths.entry(*id).and_modify(|path| path.is_deflected = is_deflected);
        }
        parts
    }

    fn change_course(&mut self, id: EntityId, mut path: SweptPath, body: SweptBody, now: f64) {
        if path.body.is_dynamic {
            path.apply_hit(body, now, self.seconds);
            self.paths.insert(id, path);
            self.index.diverted.insert(id);
        }
    }
}
