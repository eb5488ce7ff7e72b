//! Finds what a fast body will hit first.

use std::collections::BTreeSet;

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;

use super::Ccd;
use super::neighbours::{Neighbours, Relevance};
use super::path::{FAST_SPEED, SOLVER_SPEED, SweptPath};
use super::paths::{Paths, Side, Solid};
use crate::content::{CollisionFilter, Joint};
use crate::physics::{JointInstance, MAX_SWEEP, SignedParts, TimeOfImpact};
use crate::state::{Entity, Halt, Pair, pair};
use crate::systems::{assemblies, frames, rooms};

/// A hit that will happen, unless another comes first to either body.
pub(super) struct PredictedHit {
    /// The body itself, or a solid that it carries.
    pub part: Solid,
    pub target: Solid,
    /// The body that the target moves with, and the count of its hits when this was predicted.
    pub target_hits: (EntityId, u32),
    pub impact: TimeOfImpact,
}

/// A search along the rest of one body's path.
pub(super) struct HitSearch<'a> {
    pub paths: &'a Paths,
    /// The pairs that have met, and pass through each other: one is a sensor, or neither can move.
    pub crossed: &'a BTreeSet<Pair>,
    pub path: &'a SweptPath,
    pub now: f64,
}

impl HitSearch<'_> {
    /// The first hit that is not left to the solver. Ties go to the lesser id. A frozen body that is hit is thawed.
    pub fn first_hit(&self, ccd: &mut Ccd<'_>) -> Result<Option<PredictedHit>, Halt> {
        let mut thawed = BTreeSet::new();
        while let Some(hit) = self.search(ccd)? {
            match &hit.target {
                Solid::Frozen(entity) if entity.is_dynamic() && !self.path.is_sensor && thawed.insert(entity.id) => {
                    ccd.activator().thaw_struck([entity.id].into())?
                }
                _ => return Ok((!self.is_left_to_solver(ccd, &hit)).then_some(hit)),
            }
        }
        Ok(None)
    }

    fn search(&self, ccd: &mut Ccd<'_>) -> Result<Option<PredictedHit>, Halt> {
        let (own, interior) = (Solid::Live(self.path.owner), self.exposed_interior(ccd));
        let relevance = |ccd: &Ccd<'_>, entity: &Entity| {
            let impact = self.side(ccd, &own).and_then(|own| self.impact_on_entity(ccd, &own, entity));
            let miss = if interior.is_some() { Relevance::Near } else { Relevance::None };
            impact.map_or(miss, |(_, impact)| Relevance::HitAfter(impact.seconds))
        };
        let targets = self.paths.neighbours(ccd, self.path, self.now, relevance)?;
        let mut hits = Vec::from_iter(self.first_among(ccd, &own, &targets));
        for (interior, target) in interior.into_iter().flat_map(|interior| targets.iter().map(move |it| (interior, it)))
        {
            let parts = self.parts_near(ccd, interior, target)?;
            hits.extend(parts.iter().filter_map(|part| self.first_among(ccd, part, std::slice::from_ref(target))));
        }
        Ok(earliest(hits))
    }

    fn side<'a>(&'a self, ccd: &'a Ccd<'_>, solid: &'a Solid) -> Option<Side<'a>> {
        self.paths.side(ccd, solid.entity(ccd)?, self.path.frame, self.now, None)
    }

    /// The space that rides the body, if its fixed solids may be hit from outside.
    fn exposed_interior(&self, ccd: &Ccd<'_>) -> Option<SpaceId> {
        frames::exposed_interior(&ccd.globals.spaces, ccd.entities, self.path.owner)
            .filter(|_| self.path.body.is_dynamic)
    }

    /// The solids that are fixed in the body's `interior`, and that `target` may hit too fast for the solver.
    fn parts_near(&self, ccd: &mut Ccd<'_>, interior: SpaceId, target: &Solid) -> Result<Vec<Solid>, Halt> {
        let spaces = &ccd.globals.spaces;
        let path = match (target, self.side(ccd, target)) {
            (_, Some(side)) if !spaces.is_within(side.entity.space, interior) => side.path.into_owned(),
            // The land may hit any of them.
            (Solid::Land(_), _) => self.path.clone(),
            _ => return Ok(Vec::new()),
        };
        let relative = match target {
            Solid::Land(space) => self.paths.body_in(ccd, &path, *space, self.now),
            _ => self.paths.body_in(ccd, &path, interior, self.now),
        };
        let mut found = Neighbours::default();
        if relative.motion.velocity.length() > SOLVER_SPEED || self.path.is_deflected || path.is_deflected {
            self.paths.search_space(ccd, &path, (interior, self.now), |_, _| Relevance::Near, &mut found)?;
        }
        let mut parts = found.into_solids();
        parts.retain(|part| matches!(part, Solid::Frozen(_)) || part.entity(ccd).is_some_and(|it| !it.is_movable()));
        Ok(parts)
    }

    fn first_among(&self, ccd: &Ccd<'_>, part: &Solid, targets: &[Solid]) -> Option<PredictedHit> {
        let own = self.side(ccd, part).filter(|own| own.path.has_collider)?;
        let impacts = targets.iter().filter_map(|target| match target {
            Solid::Land(space) => Some((target, (EntityId::NONE, self.impact_on_land(ccd, &own, *space)?))),
            _ => Some((target, self.impact_on_entity(ccd, &own, target.entity(ccd)?)?)),
        });
        let (target, (owner, impact)) = impacts.min_by(|(_, (_, a)), (_, (_, b))| a.seconds.total_cmp(&b.seconds))?;
        Some(PredictedHit {
            part: part.clone(),
            target: target.clone(),
            target_hits: (owner, self.paths.hits_of(owner)),
            impact,
        })
    }

    fn seconds_left(&self, ccd: &Ccd<'_>) -> f64 {
        (ccd.seconds() - self.now).positive_part()
    }

    /// When `own` hits an entity, with the body that this moves with.
    fn impact_on_entity(&self, ccd: &Ccd<'_>, own: &Side<'_>, target: &Entity) -> Option<(EntityId, TimeOfImpact)> {
        let other = self.paths.side(ccd, target, self.path.frame, self.now, Some(own.body.centre()))?;
        let speed = own.body.motion.velocity.distance(other.body.motion.velocity);
        let can_yield = own.body.is_dynamic || other.body.is_dynamic;
        let matters = (own.path.is_sensor
            || other.path.is_sensor
            || (can_yield && own.path.outruns_solver(Some(&other.path), speed, ccd.seconds())))
            && !self.crossed.contains(&pair(own.entity.id, target.id));
        let owners = [own.path.owner, other.path.owner];
        if !(matters && own.path.has_collider && other.path.has_collider) || owners[0] == owners[1] {
            return None;
        }
        let impact = own.body.time_of_impact(&other.body, self.seconds_left(ccd))?;
        let collide =
            layers_at(ccd, own, self.now + impact.seconds).meet(layers_at(ccd, &other, self.now + impact.seconds))
                && !are_jointed(ccd, own.entity.id, target.id)
                && !self.paths.assemblies.are_one(owners)
                && !are_welded(ccd, owners)
                && !frames::has_coasting_hull_between(
                    &ccd.globals.spaces,
                    ccd.entities,
                    own.entity.space,
                    target.space,
                )
                && !frames::pass_through(&ccd.globals.spaces, ccd.entities, own.entity, target);
        collide.then_some((owners[1], impact))
    }

    fn impact_on_land(&self, ccd: &Ccd<'_>, own: &Side<'_>, space: SpaceId) -> Option<TimeOfImpact> {
        let (land, body) = (ccd.frozen.procgen(space), self.paths.body_in(ccd, &own.path, space, self.now));
        if !body.is_dynamic
            || own.path.is_sensor
            || self.crossed.contains(&pair(own.entity.id, EntityId::NONE))
            || !own.path.outruns_solver(None, body.motion.velocity.length(), ccd.seconds())
        {
            return None;
        }
        let impact =
            body.time_of_impact_with_static(self.seconds_left(ccd), |probe| land.cast_on_ground(probe).ok()?)?;
        let back = ccd.globals.spaces.relate(space, self.path.frame).rotation;
        layers_at(ccd, own, self.now + impact.seconds).meet(CollisionFilter::OUTDOORS).then(|| impact.rotated(back))
    }

    /// Whether a hit is one that only the solver gets right, because a body turns or a joint holds it, and one that
    /// the solver's own sweep reaches.
    fn is_left_to_solver(&self, ccd: &Ccd<'_>, hit: &PredictedHit) -> bool {
        let (seconds, sides) = (ccd.seconds(), [&hit.part, &hit.target].map(|solid| self.side(ccd, solid)));
        let land = if let Solid::Land(space) = hit.target { Some(space) } else { None };
        let mut sides = sides.iter().flatten();
        let is_in_step = |frame| ccd.globals.spaces.relate(frame, self.path.frame).velocity.length() < FAST_SPEED;
        let is_in_reach = |side: &Side<'_>| {
            !side.path.is_sensor
                && side.path.hits == 0
                && side.body.motion.velocity.length() * seconds < MAX_SWEEP
                && is_in_step(side.path.frame)
        };
        let is_bound = |side: &Side<'_>| {
            side.body.rotates_too_fast(seconds) || (side.body.is_dynamic && has_yielding_joint(ccd, side.path.owner))
        };
        let velocities = Vec::from_iter(sides.clone().map(|side| side.body.motion.velocity));
        let is_too_fast = matches!(velocities[..], [a, b] if a.distance(b) * seconds > MAX_SWEEP / 2.0);
        land.is_none_or(is_in_step) && !is_too_fast && sides.clone().all(is_in_reach) && sides.any(is_bound)
    }
}

fn earliest(hits: Vec<PredictedHit>) -> Option<PredictedHit> {
    hits.into_iter().min_by(|a, b| a.impact.seconds.total_cmp(&b.impact.seconds))
}

/// The collision layers that an entity will have some `seconds` into the tick, when it may be in another room.
fn layers_at(ccd: &Ccd<'_>, Side { entity, path, .. }: &Side<'_>, seconds: f64) -> CollisionFilter {
    if ccd.levels.is_empty() || path.frame != entity.space || !entity.is_movable() {
        return entity.layers();
    }
    let room = rooms::reached_from(ccd.levels, ccd.globals.flips, entity, path.at(seconds).motion.pose.position);
    CollisionFilter::new(ccd.levels.layers(room), entity.filter())
}

/// Whether the assembly of a body has any joint but welds that can't break.
fn has_yielding_joint(ccd: &Ccd<'_>, id: EntityId) -> bool {
    let joints = &ccd.globals.joints;
    let yields = |it: &JointInstance| it.joint != Joint::Fixed || (it.break_force, it.break_torque) != (None, None);
    joints.has_any(id)
        && (assemblies::weld_group(ccd.entities, joints, id).parts.iter())
            .any(|&(part, _)| joints.of(part).any(|(_, joint)| yields(joint)))
}

/// Whether the two are parts of one assembly.
fn are_welded(ccd: &Ccd<'_>, [id, other]: [EntityId; 2]) -> bool {
    assemblies::has_weld(&ccd.globals.joints, other)
        && assemblies::weld_group(ccd.entities, &ccd.globals.joints, id).contains(other)
}

/// Whether a joint keeps the two from colliding.
fn are_jointed(ccd: &Ccd<'_>, id: EntityId, other: EntityId) -> bool {
    let mut joints = ccd.globals.joints.of(id).map(|(_, joint)| joint);
    joints.any(|joint| !joint.ends_collide() && joint.ends().any(|end| end == other))
}
