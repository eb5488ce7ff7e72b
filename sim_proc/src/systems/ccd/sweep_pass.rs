//! Sweeps the fast bodies through one tick, and resolves their hits in order of time.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::first_hit::{HitSearch, PredictedHit};
use super::path::SweptPath;
use super::paths::{Paths, Side, Solid};
use super::response::{self, Moment, RigidBody};
use super::{Ccd, drag, fast_bodies};
use crate::content::Extent;
use crate::physics::{Motion, SweptBody};
use crate::state::{Halt, Pair, pair};
use crate::systems::fluids::WaterBoxes;

/// Two solids that met.
pub(super) enum CcdHit {
    Sensor {
        sensor: EntityId,
        entity: EntityId,
    },
    /// The point and the normal from the first toward the second are in `space`.
    Contact {
        between: Pair,
        space: SpaceId,
        point: DVec3,
        normal: DVec3,
        speed: f64,
        impulse: f64,
    },
}

pub(super) struct CcdPass {
    pub paths: Paths,
    pub hits: Vec<CcdHit>,
    /// The pairs that have met, and pass through each other: one is a sensor, or neither can move.
    crossed: BTreeSet<Pair>,
    /// By the bits of their time, which are in its order, then by the body and its count of hits.
    predicted: BTreeMap<(u64, EntityId, u32), PredictedHit>,
    water: OnceCell<WaterBoxes>,
}

impl CcdPass {
    /// Takes every path to the end of the tick, unless no body could tunnel. Other spaces' solids are about to go by
    /// the bodies that are `passed`.
    pub fn run(ccd: &mut Ccd<'_>, passed: &BTreeSet<EntityId>) -> Result<Option<Self>, Halt> {
        let Some((paths, swept)) = fast_bodies::paths(ccd, passed)? else { return Ok(None) };
        let mut pass = Self {
            paths,
            hits: Vec::new(),
            crossed: BTreeSet::new(),
            predicted: BTreeMap::new(),
            water: OnceCell::new(),
        };
        swept.into_iter().try_for_each(|id| pass.predict(ccd, id, 0.0))?;
        while let Some(((bits, id, hits), hit)) = pass.predicted.pop_first() {
            if pass.paths.hits_of(id) != hits {
                continue;
            }
            // A target that has been deflected since has made its own prediction, which covers this body.
            let (now, (target, target_hits)) = (f64::from_bits(bits), hit.target_hits);
            let moment = Moment { frame: pass.paths.all[&id].frame, now };
            let mut changed =
                if pass.paths.hits_of(target) == target_hits { pass.meet(ccd, &hit, moment) } else { BTreeSet::new() };
            changed.insert(id);
            changed.into_iter().try_for_each(|id| pass.predict(ccd, id, now))?;
        }
        Ok(Some(pass))
    }

    fn predict(&mut self, ccd: &mut Ccd<'_>, id: EntityId, now: f64) -> Result<(), Halt> {
        let Some(path) = self.paths.all.get(&id).filter(|path| !path.is_out_of_hits()) else { return Ok(()) };
        if let Some(hit) = (HitSearch { paths: &self.paths, crossed: &self.crossed, path, now }).first_hit(ccd)? {
            self.predicted.insert(((now + hit.impact.seconds).abs().to_bits(), id, path.hits), hit);
        }
        Ok(())
    }

    fn sides<'a>(
        &'a self,
        ccd: &'a Ccd<'_>,
        hit: &'a PredictedHit,
        Moment { frame, now }: Moment,
    ) -> Option<(Side<'a>, Option<Side<'a>>)> {
        let own = self.paths.side(ccd, hit.part.entity(ccd)?, frame, now, None)?;
        let other = hit.target.entity(ccd).and_then(|it| self.paths.side(ccd, it, frame, now, Some(own.body.centre())));
        Some((own, other))
    }

    /// Resolves a hit, and returns the bodies that must look ahead again.
    fn meet(&mut self, ccd: &mut Ccd<'_>, hit: &PredictedHit, moment: Moment) -> BTreeSet<EntityId> {
        let Some((own, other)) = self.sides(ccd, hit, moment) else { return BTreeSet::new() };
        if let Some(other) = other.as_ref().filter(|other| own.path.is_sensor || other.path.is_sensor) {
            let (crossing, between) =
                (sensor_crossing(&own, other, moment.now, ccd.seconds()), pair(own.entity.id, other.entity.id));
            self.hits.extend(crossing);
            self.crossed.insert(between);
            return BTreeSet::new();
        }

        let whole = |side: &Side<'_>, hit_from| RigidBody::of(ccd, &self.paths, side, moment, hit_from);
        let wholes = match (&other, &hit.target) {
            (Some(other), _) => [whole(&own, other.path.frame), whole(other, own.path.frame)],
            (None, Solid::Land(space)) => [whole(&own, *space), ground_under(ccd, *space, &own.body, moment.frame)],
            (None, _) => return BTreeSet::new(),
        };
        let [mut body, mut other_body] = wholes.each_ref().map(|whole| whole.body.clone());
        let slowings = [(Some(&own), &wholes[0]), (other.as_ref(), &wholes[1])].map(|(side, whole)| {
            drag::before_hit(ccd, self.water.get_or_init(|| WaterBoxes::of(ccd.entities)), side?, whole, moment)
        });
        for (body, slowing) in [&mut body, &mut other_body].into_iter().zip(&slowings) {
            body.motion.velocity += slowing.as_ref().map_or(DVec3::ZERO, |slowing| slowing.change);
        }
        if let Some((index, shift)) = (0..2).find_map(|index| Some((index, slowings[index].as_ref()?.falls_short?))) {
            let (whole, mut after) = wholes.into_iter().zip([body, other_body]).nth(index).expect("there are two");
            after.motion.pose.position += shift;
            let changed = whole.change_courses(ccd, &mut self.paths, &after, DVec3::ZERO, moment);
            return self.with_loose_cargo(ccd, changed.into_iter().collect());
        }
        let can_yield = body.is_dynamic || other_body.is_dynamic;
        let [speed, impulse] = if can_yield { body.resolve_collision(&mut other_body, hit.impact) } else { [0.0; 2] };

        let (point, normal) = (own.body.motion.pose.position + hit.impact.arm, hit.impact.normal);
        let sides = || [Some(&own), other.as_ref()].into_iter().flatten();
        let in_own_axes = |side: &Side<'_>| {
            let pose = side.body.motion.pose;
            (side.entity.id, [pose.to_local(point), pose.rotation.inverse() * normal])
        };
        let loads = Vec::from_iter(sides().map(in_own_axes));
        let second = sides().max_by_key(|side| side.entity.id).unwrap_or(&own);
        let toward_second = if second.entity.id == own.entity.id { normal } else { -normal };
        let (space, [point, normal_there]) = in_own_space(second, moment, [point, toward_second]);
        let between = pair(hit.part.id(), hit.target.id());

        // A weld that breaks takes none of the blow.
        if loads.into_iter().filter(|&(id, load)| response::break_anchors(ccd, id, impulse, load)).count() > 0 {
            return self.meet(ccd, hit, moment);
        } else if !can_yield {
            self.crossed.insert(between);
            return BTreeSet::new();
        }
        self.hits.push(CcdHit::Contact { between, space, point, normal: normal_there, speed, impulse });
        let results = wholes.into_iter().zip([(body, normal), (other_body, -normal)]);
        let changed =
            results.flat_map(|(whole, (after, away))| whole.change_courses(ccd, &mut self.paths, &after, away, moment));
        let changed = changed.collect();
        self.with_loose_cargo(ccd, changed)
    }

    /// Adds the cargo of those `bodies` that are deflected. Their walls skip the solver's step with them.
    fn with_loose_cargo(&mut self, ccd: &Ccd<'_>, mut bodies: BTreeSet<EntityId>) -> BTreeSet<EntityId> {
        let deflected = bodies.iter().filter(|id| self.paths.all[id].is_deflected);
        for id in Vec::from_iter(deflected.flat_map(|&hull| response::cargo_of(ccd, hull))) {
            if let Some(path) = SweptPath::of(ccd, id).filter(|_| !self.paths.all.contains_key(&id)) {
                self.paths.set(ccd, id, path);
            }
            bodies.insert(id);
        }
        bodies
    }
}

/// The solver already reports a body that begins or ends the tick inside a sensor.
fn sensor_crossing(own: &Side<'_>, other: &Side<'_>, now: f64, seconds: f64) -> Option<CcdHit> {
    let is_seen = [0.0, seconds].into_iter().any(|time| {
        let mut bodies = [own.body.clone(), other.body.clone()];
        bodies.iter_mut().for_each(|body| body.advance(time - now));
        bodies[0].overlaps(&bodies[1])
    });
    let (sensor, entity) = if own.path.is_sensor { (own, other) } else { (other, own) };
    (!is_seen).then_some(CcdHit::Sensor { sensor: sensor.entity.id, entity: entity.entity.id })
}

/// The land of `space`, for `body` to bounce off in `frame`.
fn ground_under(ccd: &Ccd<'_>, space: SpaceId, body: &SweptBody, frame: SpaceId) -> RigidBody {
    let spaces = &ccd.globals.spaces;
    let around = Extent::around(spaces.relate(frame, space).position(body.centre()), body.solid.bounds.size().length());
    let material = ccd.frozen.procgen(space).ground_material(around);
    let (friction, restitution) = material.map_or((0.0, 0.0), |it| (it.friction, it.restitution));
    let velocity =
        spaces.relate(space, frame).velocity_at(spaces.relate(frame, space).position(body.centre()), DVec3::ZERO);
    let motion = Motion { pose: body.motion.pose, velocity, spin: DVec3::ZERO };
    RigidBody::immovable(SweptBody { motion, friction, restitution, ..body.clone() })
}

/// Converts a point on `side`, and a direction, to its own space.
fn in_own_space(
    side: &Side<'_>,
    Moment { frame, now }: Moment,
    [point, direction]: [DVec3; 2],
) -> (SpaceId, [DVec3; 2]) {
    let (space, seen) = (side.entity.space, side.body.motion.pose);
    if space == frame {
        return (space, [point, direction]);
    }
    let own = if side.path.frame == space { side.path.at(now).motion.pose } else { side.entity.pose() };
    (space, [own.to_space(seen.to_local(point)), own.rotation * seen.rotation.inverse() * direction])
}
