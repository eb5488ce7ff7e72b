//! Finds what a fast body will hit first. It queries bounding volume hierarchies, so a long path costs no more
//! than a short one.

use std::collections::{BTreeMap, BTreeSet};

use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::Ccd;
use super::sweep_pass::{CcdPass, FAST_SPEED, PredictedHit, SweptPath};
use crate::content::{Body, CollisionFilter, Extent};
use crate::physics::SignedParts;
use crate::physics::{Bvh, CollisionShape, MAX_SWEEP, Pose, Probe, SweptBody};
use crate::state::pair;
use crate::systems::assemblies;

/// Metres a second up to which the solver is left to stop a body by itself.
const SOLVER_SPEED: f64 = 80.0;

/// The paths of the fast bodies, as seen from their mean velocity, so that a convoy's are short.
pub(super) struct PathIndex {
    drift: DVec3,
    ids: Vec<EntityId>,
    boxes: Bvh,
    /// Those that have left the paths that they were indexed by.
    pub diverted: BTreeSet<EntityId>,
}

impl PathIndex {
    pub fn of(paths: &BTreeMap<EntityId, SweptPath>, seconds: f64) -> Self {
        let drift = paths.values().map(|path| path.body.motion.velocity).sum::<DVec3>() / paths.len() as f64;
        let boxes = (0..).zip(paths.values().map(|path| swept_box(&path.body, drift, 0.0, seconds)));
        Self { drift, ids: paths.keys().copied().collect(), boxes: Bvh::of(boxes), diverted: BTreeSet::new() }
    }
}

/// The bounding box of a body's path from `now` to `end`, in a frame that moves at `drift`.
fn swept_box(body: &SweptBody, drift: DVec3, now: f64, end: f64) -> Extent {
    let Extent { min, max } = body.motion.pose.place(body.solid.bounds);
    Extent { min: min - drift * now, max: max - drift * now }.swept((body.motion.velocity - drift) * (end - now))
}

impl SweptPath {
    /// Whether a step could take it so far into something that it would come out on the other side.
    pub fn could_tunnel(&self, seconds: f64) -> bool {
        let travel = (self.body.motion.velocity.length() + FAST_SPEED) * seconds;
        self.body_type != Body::Character && travel > self.body.solid.thickness()
    }

    /// Whether the solver would miss its meeting with `other`, or else with the terrain.
    fn outruns_solver(&self, other: Option<&Self>, seconds: f64) -> bool {
        let speed = self.body.motion.velocity.distance(other.map_or(DVec3::ZERO, |other| other.body.motion.velocity));
        // However thick a fixed thing is, the solver would stop the body deep inside it.
        let movable = other.filter(|other| other.body_type != Body::Fixed);
        let thickness = self.body.solid.thickness() + movable.map_or(0.0, |other| other.body.solid.thickness());
        let sits_out = self.is_deflected || other.is_some_and(|other| other.is_deflected);
        sits_out || (speed > SOLVER_SPEED && speed * seconds > thickness)
    }
}

impl CcdPass {
    /// The first hit on a body's path after `now`. Ties go to the lesser id.
    pub(super) fn first_hit(&self, ccd: &mut Ccd<'_>, id: EntityId, now: f64) -> Option<PredictedHit> {
        let own = self.paths.get(&id).filter(|own| !own.is_out_of_hits())?;
        let (body, within) = (own.at(now), (self.seconds - now).positive_part());
        let neighbours = self.neighbours(ccd, &body, now);
        let ccd = &*ccd;

        let meets = |target: EntityId| {
            let at_rest = if self.paths.contains_key(&target) { None } else { SweptPath::of(ccd, target) };
            let other = self.paths.get(&target).or(at_rest.as_ref())?;
            let matters = if own.is_sensor || other.is_sensor {
                !self.crossed.contains(&pair(id, target))
            } else {
                (own.body.is_dynamic || other.body.is_dynamic) && own.outruns_solver(Some(other), self.seconds)
            };
            if !matters || target == id || are_jointed(ccd, id, target) {
                return None;
            }
            let mut other_body = other.at(now);
            // One that has had all its hits waits for the rest of the tick, as a wall does.
            if other.is_out_of_hits() {
                other_body.motion.velocity = DVec3::ZERO;
            }
            let impact = body.time_of_impact(&other_body, within).filter(|_| !are_welded(ccd, id, target))?;
            let layers =
                |id, of: &SweptBody| ccd.layers_at(id, of.motion.pose.position + of.motion.velocity * impact.seconds);
            layers(id, &body).meet(layers(target, &other_body)).then_some(PredictedHit {
                target,
                target_hits: other.hits,
                impact,
            })
        };
        let feels_land = own.body.is_dynamic && !own.is_sensor && own.outruns_solver(None, self.seconds);
        let land = ccd.frozen.procgen(self.space).land.as_ref().filter(|_| feels_land);
        let on_land = land.and_then(|land| body.time_of_impact_with_static(within, |probe| land.cast(probe).ok()?));
        let on_land = on_land.filter(|impact| {
            ccd.layers_at(id, body.motion.pose.position + body.motion.velocity * impact.seconds)
                .meet(CollisionFilter::OUTDOORS)
        });
        let on_land = on_land.map(|impact| PredictedHit { target: EntityId::NONE, target_hits: 0, impact });
        let predicted = on_land.into_iter().chain(neighbours.into_iter().filter_map(meets));
        let first = predicted.min_by(|a, b| a.impact.seconds.total_cmp(&b.impact.seconds))?;
        (!self.is_left_to_solver(ccd, id, first.target)).then_some(first)
    }

    /// Whether a hit is one that only the solver gets right, because a body turns or a joint holds it, and one that
    /// the solver's own sweep reaches.
    fn is_left_to_solver(&self, ccd: &Ccd<'_>, id: EntityId, target: EntityId) -> bool {
        let at_rest = if self.paths.contains_key(&target) { None } else { SweptPath::of(ccd, target) };
        let sides = [(id, self.paths.get(&id)), (target, self.paths.get(&target).or(at_rest.as_ref()))];
        let mut paths = sides.into_iter().filter_map(|(id, path)| Some((id, path?)));
        let is_in_reach = |(_, path): (_, &SweptPath)| {
            !path.is_sensor && path.hits == 0 && path.body.motion.velocity.length() * self.seconds < MAX_SWEEP
        };
        let is_bound = |(id, path): (_, &SweptPath)| {
            path.body.rotates_too_fast(self.seconds) || (path.body.is_dynamic && ccd.globals.joints.has_any(id))
        };
        paths.clone().all(is_in_reach) && paths.any(is_bound)
    }

    /// All that may come near the rest of a body's path, in order of id.
    fn neighbours(&self, ccd: &mut Ccd<'_>, body: &SweptBody, now: f64) -> BTreeSet<EntityId> {
        let PathIndex { drift, ids, boxes, diverted } = &self.index;
        let own = swept_box(body, *drift, now, self.seconds);
        let mut near: BTreeSet<_> = boxes.near(own).map(|number| ids[number as usize]).collect();
        near.extend(diverted.iter().filter(|id| {
            let other = &self.paths[id];
            other.is_out_of_hits() || own.overlaps(swept_box(&other.at(now), *drift, now, self.seconds))
        }));

        let (pose, velocity) = (body.motion.pose, body.motion.velocity);
        let bounds = pose.place(body.solid.bounds);
        let margin = CollisionShape::ball(bounds.size().max_element() / 2.0 + FAST_SPEED * self.seconds);
        let probe = Probe {
            solid: Some(&margin),
            from: Pose::at(bounds.centre()),
            direction: velocity.normalize_or(DVec3::X),
            reach: velocity.length() * (self.seconds - now).positive_part(),
        };
        near.extend(ccd.entities.solids_along(self.space, &probe).map(|live| live.entity.id));
        near
    }
}

/// Whether the two are parts of one assembly.
fn are_welded(ccd: &Ccd<'_>, id: EntityId, other: EntityId) -> bool {
    assemblies::has_weld(&ccd.globals.joints, other)
        && assemblies::weld_group(ccd.entities, &ccd.globals.joints, id).contains(other)
}

/// Whether a joint keeps the two from colliding.
fn are_jointed(ccd: &Ccd<'_>, id: EntityId, other: EntityId) -> bool {
    let mut joints = ccd.globals.joints.of(id).map(|(_, joint)| joint);
    joints.any(|joint| !joint.ends_collide() && joint.ends().any(|end| end == other))
}
