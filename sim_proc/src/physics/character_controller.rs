//! The character controller, which sweeps a capsule through a region and slides it along what it hits.
//!
//! A character moves after its region has stepped, so it is carried by where its platform is now
//! and not by where it was. Its body in the solver follows one tick behind, to be bumped into.
//!
//! It works in the character's own space, even if the region has another.

use farfield_shm::coords::{Relation, SpaceId};
use farfield_shm::wire::EntityId;
use farfield_solver::PartView;
use glam::{DQuat, DVec3};
use parry3d_f64::query::{ShapeCastOptions, contact};
use parry3d_f64::shape::Shape;
use serde::Serialize;

use super::cast::{cast_ray, cast_shape};
use super::motion::parry_box;
use super::region::solver_layers;
use super::{CastHit, CollisionShape, Pose, Region, arc};
use crate::content::{CollisionFilter, Extent, Gait};
use crate::physics::SignedParts;

/// Metres kept between the capsule and every surface, so that a sweep never starts inside one.
const SKIN: f64 = 0.01;
/// Metres of travel too small to sweep for.
const NEGLIGIBLE: f64 = 1e-6;
/// Surfaces that one move may slide along. Six triangles of land meet at each vertex.
const MAX_SLIDES: usize = 12;
/// The most depenetration steps in one move.
const MAX_PUSHES: usize = 4;
/// The rate at which steering changes the velocity in the air, per second.
const AIR_CONTROL: f64 = 2.5;

/// Radians between the directions in which characters with consecutive ids part. No multiple of it is a whole turn.
pub(crate) const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;

/// What a character stands on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct GroundContact {
    /// The [tag](super::entity_of_tag) of the ground's part.
    pub ground: EntityId,
    /// Where the character is, in the axes of the ground.
    pub local: DVec3,
}

/// One tick of a character.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CharacterInput<'a> {
    pub id: EntityId,
    pub space: SpaceId,
    /// Converts from that space to the region's, if they differ.
    pub to_region: Option<Relation>,
    /// The entities that it passes through.
    pub ignores: &'a [u64],
    pub solid: &'a CollisionShape,
    pub layers: CollisionFilter,
    pub gait: Gait,
    pub position: DVec3,
    /// The unit direction that it stands along.
    pub up: DVec3,
    /// The acceleration of its fall.
    pub gravity: DVec3,
    pub velocity: DVec3,
    pub ground_contact: Option<GroundContact>,
    /// The velocity that it wants, relative to the ground. Only the level part counts.
    pub desired_velocity: DVec3,
    pub jump: bool,
}

/// The result of one tick of a character.
#[derive(Clone, Debug)]
pub(crate) struct CharacterOutput {
    pub position: DVec3,
    pub up: DVec3,
    pub velocity: DVec3,
    pub ground_contact: Option<GroundContact>,
    /// The bodies that it walked into, each with an impulse and the point where it acts.
    pub pushes: Vec<(EntityId, DVec3, DVec3)>,
}

/// A surface that a sweep ran into.
#[derive(Clone, Copy)]
struct Blocker<'a> {
    collider: PartView<'a>,
    impact: CastHit,
}

struct CharacterMove<'a> {
    region: &'a Region,
    stride: &'a CharacterInput<'a>,
    up: DVec3,
    /// The rotation that aligns the capsule with `up`.
    upright: DQuat,
    /// The least upward part of a normal that it can stand on.
    min_rise: f64,
}

impl Region {
    pub fn walk(&self, stride: &CharacterInput<'_>) -> CharacterOutput {
        let (up, min_rise) = (stride.up, libm::cos(stride.gait.max_slope.to_radians()));
        CharacterMove { region: self, stride, up, upright: arc(DVec3::Y, up), min_rise }.run()
    }
}

impl<'a> CharacterMove<'a> {
    fn run(&self) -> CharacterOutput {
        let CharacterInput { gait, position: start, gravity, .. } = *self.stride;
        let (seconds, desired_velocity) = (self.region.scene.tick_seconds(), self.level(self.stride.desired_velocity));
        let carried = self.stride.ground_contact.map_or(DVec3::ZERO, |ground_contact| self.carry(ground_contact));
        let leaps = self.stride.ground_contact.is_some() && self.stride.jump;
        let walks = self.stride.ground_contact.is_some() && !leaps;
        // A jump inherits the ground's velocity, so the ground must not also carry the character.
        let mut position = self.push_out(if walks { start + carried } else { start });
        let nudge = position - (start + carried);

        let mut velocity = if walks {
            desired_velocity
        } else if leaps {
            desired_velocity + carried / seconds + self.up * gait.jump_speed + gravity * seconds / 2.0
        } else {
            // Unsteered, it keeps its speed, and so lands back on the platform that it jumped from.
            let steering = if desired_velocity == DVec3::ZERO {
                desired_velocity
            } else {
                desired_velocity - self.level(self.stride.velocity)
            };
            self.stride.velocity + steering * (AIR_CONTROL * seconds).min(1.0) + gravity * seconds
        };
        let intended = velocity;
        let mut blockers = Vec::new();
        let ground = if walks {
            position = self.cross_ground(position, velocity * seconds, &mut blockers);
            self.settle(&mut position, gait.step_height + velocity.length() * seconds)
        } else {
            position = self.slide(position, velocity * seconds, false, &mut blockers);
            for Blocker { impact, .. } in &blockers {
                let normal = self.wall_normal(impact.normal, self.rise(velocity) > 0.0);
                velocity -= normal * velocity.dot(normal).negative_part();
            }
            let is_landing =
                self.rise(intended) <= 0.0 || blockers.iter().any(|blocker| self.is_gentle(blocker.impact.normal));
            is_landing.then(|| self.settle(&mut position, 2.0 * SKIN)).flatten()
        };

        if walks {
            velocity = (position - start) / seconds;
            if ground.is_none() {
                // Depenetration, as from a player who has just spawned, must not add velocity.
                velocity = self.level(velocity - nudge / seconds) + self.up * self.rise(carried) / seconds;
            }
        }
        let ground_contact = ground.map(|collider| GroundContact {
            ground: EntityId(collider.tag),
            local: self.pose_of_ground(collider.tag).unwrap_or(pose_of(collider)).to_local(position),
        });
        let pushes =
            blockers.iter().filter_map(|blocker| self.push_body(blocker, intended + carried / seconds)).collect();
        CharacterOutput { position, up: self.up, velocity, ground_contact, pushes }
    }

    /// The displacement of the point of the ground that the character stood on.
    fn carry(&self, ground_contact: GroundContact) -> DVec3 {
        let ground = self.pose_of_ground(ground_contact.ground.0);
        ground.map_or(DVec3::ZERO, |pose| pose.to_space(ground_contact.local) - self.stride.position)
    }

    fn pose_of_ground(&self, tag: u64) -> Option<Pose> {
        self.region.pose_of_ground(tag, self.stride.space).map(|pose| self.in_own_space(pose))
    }

    /// Converts a pose from the region's space to the character's.
    fn in_own_space(&self, pose: Pose) -> Pose {
        self.stride.to_region.map_or(pose, |relation| Pose::of_space(&relation).relative(pose))
    }

    /// Depenetrates the capsule from the terrain, and from anything that has moved into it.
    fn push_out(&self, mut position: DVec3) -> DVec3 {
        let beneath_land = self.near(self.bounds(position)).find_map(|collider| {
            let ground = collider.collider.ground?;
            let up = self.stride.to_region.map_or(ground.up, |relation| relation.rotation.inverse() * ground.up);
            cast_ray(position, up, ground.depth, shape_of(collider), pose_of(collider))
        });
        if let Some(surface) = beneath_land {
            position = surface.point + self.up * (SKIN - self.stride.solid.bounds.min.y);
        }
        for _ in 0..MAX_PUSHES {
            let contacts = self.near(self.bounds(position)).filter_map(|collider| {
                let (other, own) = (shape_of(collider), &*self.stride.solid.shape);
                let mut found =
                    contact(&collider.pose, other, &self.pose(position).parry(), own, SKIN / 2.0).ok()??;
                // Characters on one spot would all be pushed the same way, so each takes a direction of its own.
                let apart = pose_of(collider).position - position;
                let is_within =
                    self.level(apart).length() < NEGLIGIBLE && apart.length() < self.stride.solid.bounds.max.y;
                if is_within && other.as_capsule().is_some() {
                    let (sin, cos) = libm::sincos((self.stride.id.0 % 4096) as f64 * GOLDEN_ANGLE);
                    found.normal1 = self.upright * DVec3::new(sin, 0.0, cos);
                }
                Some(found)
            });
            let Some(deepest) = contacts.min_by(|a, b| a.dist.total_cmp(&b.dist)) else { break };
            position += deepest.normal1 * (SKIN - deepest.dist);
        }
        position
    }

    /// Walks `travel`, and takes a step up if that gets farther.
    fn cross_ground(&self, from: DVec3, travel: DVec3, blockers: &mut Vec<Blocker<'a>>) -> DVec3 {
        let level = self.slide(from, travel, true, blockers);
        if blockers.iter().all(|blocker| self.is_gentle(blocker.impact.normal)) {
            return level;
        }
        let step_height = self.stride.gait.step_height;
        let lift = self.sweep(from, self.up * step_height).map_or(step_height, |ceiling| ceiling.impact.distance);
        let mut high_blockers = Vec::new();
        let high = self.slide(from + self.up * lift, travel, true, &mut high_blockers);
        let Some(tread) = self.sweep(high, -self.up * (lift + SKIN)) else { return level };

        let ground = self.sweep(from, -self.up * 2.0 * SKIN);
        let soles = ground.map_or(from + self.up * self.stride.solid.bounds.min.y, |ground| ground.impact.point);
        let is_low = self.rise(tread.impact.point - soles) <= step_height + SKIN;
        if is_low && self.is_ground(&tread) && (high - level).dot(travel) > NEGLIGIBLE * travel.length() {
            *blockers = high_blockers;
            return high - self.up * tread.impact.distance;
        }
        level
    }

    /// Moves by `travel`, sliding along what it meets.
    fn slide(&self, mut position: DVec3, mut travel: DVec3, on_foot: bool, blockers: &mut Vec<Blocker<'a>>) -> DVec3 {
        let mut last_normal = None::<DVec3>;
        for _ in 0..MAX_SLIDES {
            let Some(blocker) = self.sweep(position, travel) else { return position + travel };
            let done = travel.normalize() * blocker.impact.distance;
            (position, travel) = (position + done, travel - done);
            blockers.push(blocker);

            let normal = self.wall_normal(blocker.impact.normal, on_foot || self.rise(travel) > 0.0);
            if on_foot && self.is_gentle(normal) {
                // Up a slope it keeps its heading, instead of being turned along the contour.
                travel = self.level(travel) - self.up * (self.level(travel).dot(normal) / self.rise(normal));
            } else {
                travel -= normal * travel.dot(normal).negative_part();
            }
            // Two surfaces that can both be walked on are a dip, and not a corner to be caught in.
            let is_dip = |last: DVec3| on_foot && self.is_gentle(last) && self.is_gentle(normal);
            if let Some(last) = last_normal.filter(|&last| travel.dot(last) < 0.0 && !is_dip(last)) {
                let crease = last.cross(normal).normalize_or_zero();
                travel = crease * travel.dot(crease);
            }
            // A tiny offset along the normal keeps the next sweep from finding the same surface again.
            position += blocker.impact.normal * NEGLIGIBLE;
            last_normal = Some(normal);
        }
        position
    }

    /// A slope that is too steep to stand on blocks upward movement as a vertical wall does.
    fn wall_normal(&self, normal: DVec3, is_climbing: bool) -> DVec3 {
        let is_steep = (0.0..self.min_rise).contains(&self.rise(normal));
        if is_climbing && is_steep { self.level(normal).normalize_or(normal) } else { normal }
    }

    /// Drops onto ground that is at most `depth` below.
    fn settle(&self, position: &mut DVec3, depth: f64) -> Option<PartView<'a>> {
        let below = self.sweep(*position, -self.up * (depth + SKIN))?;
        let rest = *position - self.up * below.impact.distance;
        // At the foot of a steep slope the capsule leans on the slope, with the ground beneath it.
        let beneath = || {
            let reach = -self.stride.solid.bounds.min.y + 3.0 * SKIN;
            self.near(self.bounds(rest).grown(3.0 * SKIN)).find(|&collider| {
                let hit = cast_ray(rest, -self.up, reach, shape_of(collider), pose_of(collider));
                hit.is_some_and(|hit| self.is_gentle(hit.normal))
            })
        };
        let ground = self.is_ground(&below).then_some(below.collider).or_else(beneath)?;
        *position = rest;
        Some(ground)
    }

    /// Whether a surface can be stood on. On an edge the capsule's own normal leans, however flat
    /// the top is, so the top is felt with a ray just behind the edge.
    fn is_ground(&self, &Blocker { collider, impact }: &Blocker<'_>) -> bool {
        let above = impact.point - self.level(impact.normal).normalize_or_zero() * SKIN + self.up * 5.0 * SKIN;
        let top = || cast_ray(above, -self.up, 10.0 * SKIN, shape_of(collider), pose_of(collider));
        let is_flat = |top: CastHit| top.distance > 0.0 && self.is_gentle(top.normal);
        self.is_gentle(impact.normal) || (self.rise(impact.normal) > 0.0 && top().is_some_and(is_flat))
    }

    /// The impulse that would bring a dynamic body and the character to the same speed.
    fn push_body(
        &self,
        &Blocker { collider, impact }: &Blocker<'_>,
        velocity: DVec3,
    ) -> Option<(EntityId, DVec3, DVec3)> {
        let into = -self.level(impact.normal).try_normalize().filter(|_| !self.is_gentle(impact.normal))?;
        let (surface, inverse_mass) = match self.stride.to_region {
            None => collider.response_at(impact.point, into)?,
            Some(relation) => {
                let (surface, inverse_mass) =
                    collider.response_at(relation.position(impact.point), relation.direction(into))?;
                (
                    relation.rotation.inverse() * (surface - relation.velocity_at(impact.point, DVec3::ZERO)),
                    inverse_mass,
                )
            }
        };
        let closing = (velocity - surface).dot(into);
        let kilograms = (self.stride.solid.kilograms().recip() + inverse_mass).recip();
        (closing > 0.0).then(|| (EntityId(collider.tag), into * closing * kilograms, impact.point))
    }

    /// The first surface that the capsule, moved by `travel`, would come within its skin of.
    fn sweep(&self, from: DVec3, travel: DVec3) -> Option<Blocker<'a>> {
        let reach = Some(travel.length()).filter(|&reach| reach > 0.0)?;
        let options = ShapeCastOptions {
            max_time_of_impact: reach,
            target_distance: SKIN,
            stop_at_penetration: false,
            compute_impact_geometry_on_penetration: true,
        };
        let (shape, direction) = (&*self.stride.solid.shape, travel / reach);
        let path = self.bounds(from).swept(travel);
        let blockers = self.near(path).filter_map(|collider| {
            let cast =
                |target: &dyn Shape| cast_shape(shape, self.pose(from), direction, options, target, pose_of(collider));
            let blocks = |impact: &CastHit| impact.normal.dot(direction) < -NEGLIGIBLE;
            // A mesh may be floor and wall in one, and the floor that the capsule grazes must not hide the wall.
            let beyond = || {
                let (mesh, to_mesh) =
                    (shape_of(collider).as_trimesh()?, pose_of(collider).relative(Pose::at(DVec3::ZERO)));
                let area = parry_box(to_mesh.place(path));
                let impacts = mesh.bvh().intersect_aabb(&area).filter_map(|index| cast(&mesh.triangle(index)));
                impacts.filter(blocks).min_by(|a, b| a.distance.total_cmp(&b.distance))
            };
            Some(Blocker { collider, impact: Some(cast(shape_of(collider))?).filter(blocks).or_else(beyond)? })
        });
        blockers.min_by(|a, b| a.impact.distance.total_cmp(&b.impact.distance))
    }

    fn bounds(&self, position: DVec3) -> Extent {
        self.pose(position).place(self.stride.solid.bounds).grown(SKIN)
    }

    fn pose(&self, position: DVec3) -> Pose {
        Pose { position, rotation: self.upright }
    }

    /// The upward part of a vector.
    fn rise(&self, vector: DVec3) -> f64 {
        vector.dot(self.up)
    }

    /// A vector without its upward part.
    fn level(&self, vector: DVec3) -> DVec3 {
        vector.reject_from_normalized(self.up)
    }

    /// Whether a surface with this normal is level enough to stand on.
    fn is_gentle(&self, normal: DVec3) -> bool {
        self.rise(normal) >= self.min_rise
    }

    /// What may block the character within `area`.
    fn near(&self, area: Extent) -> impl Iterator<Item = PartView<'a>> {
        let (layers, CharacterInput { id, ignores, to_region, .. }) = (solver_layers(self.stride.layers), self.stride);
        let area = to_region.map_or(area, |relation| Pose::of_space(&relation).place(area));
        let blocks = move |part: &PartView<'_>| {
            let is_ignored = ignores.contains(&part.tag)
                || part.collider.exclusions.as_ref().is_some_and(|it| it.ignores.contains(&id.0));
            part.collider.layers.meet(layers) && !part.collider.sensor && part.tag != id.0 && !is_ignored
        };
        self.region.scene.near(parry_box(area)).filter(blocks).map(|mut part| {
            part.pose = self.in_own_space(pose_of(part)).parry();
            part
        })
    }
}

fn pose_of(part: PartView<'_>) -> Pose {
    Pose::from_parry(&part.pose)
}

fn shape_of<'a>(part: PartView<'a>) -> &'a dyn Shape {
    &*part.collider.shape
}
