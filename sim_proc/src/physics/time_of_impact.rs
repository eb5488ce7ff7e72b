//! The time of impact of two bodies on straight paths, and their collision response.
//!
//! All of it is worked out from one body's position and velocity relative to the other's, so it is
//! as exact at 3e8 m/s as at 3.

use farfield_shm::coords::Relation;
use glam::{DQuat, DVec3};
use parry3d_f64::query::contact;

use super::{CastHit, CollisionShape, Motion, Pose, Probe};
use crate::physics::SignedParts;

/// Metres between two surfaces that count as touching.
const TOUCHING: f64 = 0.001;
/// Radians in a tick up to which a body is swept at one attitude.
const MAX_TURN: f64 = 0.02;
/// The fraction of the largest ball inside a solid that is its core.
const CORE: f64 = 0.75;

/// A body that keeps its velocity and its attitude until it meets another.
#[derive(Clone, Debug)]
pub(crate) struct SweptBody {
    pub solid: CollisionShape,
    pub motion: Motion,
    /// Whether an impulse changes its motion.
    pub is_dynamic: bool,
    pub friction: f64,
    pub restitution: f64,
}

/// The moment at which a swept body reaches a target.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TimeOfImpact {
    /// From now.
    pub seconds: f64,
    /// From the swept body's position at that moment.
    pub arm: DVec3,
    /// Out of the target.
    pub normal: DVec3,
    /// Whether they were touching already.
    is_push: bool,
}

impl TimeOfImpact {
    /// The same, along other axes.
    pub fn rotated(self, rotation: DQuat) -> Self {
        Self { arm: rotation * self.arm, normal: rotation * self.normal, ..self }
    }
}

impl SweptBody {
    /// Moves it along its velocity.
    pub fn advance(&mut self, seconds: f64) {
        self.motion.pose.position += self.motion.velocity * seconds;
    }

    /// Its centre of mass.
    pub fn centre(&self) -> DVec3 {
        self.solid.centre_of_mass(self.motion.pose)
    }

    /// Converts its motion to another space.
    pub fn convert(&mut self, relation: &Relation) {
        self.motion = self.motion.converted(relation, self.centre());
    }

    /// Turns about its centre of mass.
    pub fn turn(&mut self, seconds: f64) {
        let Motion { pose, spin, .. } = &mut self.motion;
        let before = pose.rotation * self.solid.mass.local_com;
        pose.rotation = (DQuat::from_scaled_axis(*spin * seconds) * pose.rotation).normalize();
        pose.position += before - pose.rotation * self.solid.mass.local_com;
    }

    /// Whether it turns so far in `seconds` that a straight sweep at one attitude would misplace its surface.
    pub fn rotates_too_fast(&self, seconds: f64) -> bool {
        self.solid.shape.as_ball().is_none() && self.motion.spin.length() * seconds > MAX_TURN
    }

    /// When it reaches `target`, if it does `within` so many seconds.
    pub fn time_of_impact(&self, target: &Self, within: f64) -> Option<TimeOfImpact> {
        let (own, other) = (self.motion, target.motion);
        let from = Pose { position: own.pose.position - other.pose.position, ..own.pose };
        let at_origin = Pose { position: DVec3::ZERO, ..other.pose };
        let velocity = own.velocity - other.velocity;
        let path = Probe {
            solid: Some(&self.solid),
            from,
            direction: velocity.try_normalize()?,
            reach: velocity.length() * within,
        };
        path.enters(at_origin.place(target.solid.bounds))?;
        self.meeting(from, velocity, within, |probe| exact_cast(probe, &target.solid, at_origin))
    }

    /// When it reaches something that stands still, which `cast` finds.
    pub fn time_of_impact_with_static(
        &self,
        within: f64,
        cast: impl Fn(&Probe<'_>) -> Option<CastHit>,
    ) -> Option<TimeOfImpact> {
        self.meeting(self.motion.pose, self.motion.velocity, within, cast)
    }

    /// Whether the two overlap now.
    pub fn overlaps(&self, other: &Self) -> bool {
        let probe = Probe { solid: Some(&self.solid), from: self.motion.pose, direction: DVec3::X, reach: 0.0 };
        probe.cast(&other.solid, other.motion.pose).is_some()
    }

    fn meeting(
        &self,
        from: Pose,
        velocity: DVec3,
        within: f64,
        cast: impl Fn(&Probe<'_>) -> Option<CastHit>,
    ) -> Option<TimeOfImpact> {
        let (direction, speed) = (velocity.try_normalize()?, velocity.length());
        let probe = Probe { solid: Some(&self.solid), from, direction, reach: speed * within };
        let steepness = |impact: &CastHit| -impact.normal.dot(direction);
        let skin = cast(&probe);
        let is_push = skin.is_none_or(|skin| skin.distance * steepness(&skin) < TOUCHING);
        let mut impact = skin;
        if is_push {
            // Its skin touches the floor that it slides on, and its core doesn't. A shape's cast can
            // also be lost to rounding against something huge, where a ray isn't.
            let (core, centre) = (self.core(), Pose::at(self.solid.centre_of_mass(from)));
            let ray = || {
                let hit = cast(&Probe { solid: None, from: centre, ..probe })?;
                Some(CastHit {
                    distance: (hit.distance - self.solid.thickness() / steepness(&hit)).positive_part(),
                    ..hit
                })
            };
            let deep = match (skin, &core) {
                (Some(_), Some(core)) => cast(&Probe { solid: Some(core), from: centre, ..probe }).or_else(ray),
                (None, None) => None,
                _ => ray(),
            }?;
            impact = skin.filter(|skin| steepness(skin) >= steepness(&deep) / 2.0).or(Some(deep));
        }
        let impact = impact?;
        let arm = impact.point - from.position - direction * impact.distance;
        let meeting = TimeOfImpact { seconds: impact.distance / speed, arm, normal: impact.normal, is_push };
        (steepness(&impact) > 0.0).then_some(meeting)
    }

    /// A ball well inside it, around its centre of mass.
    fn core(&self) -> Option<CollisionShape> {
        let centre = self.solid.mass.local_com;
        let skin = self.solid.shape.project_local_point(centre, false);
        let radius = CORE * skin.point.distance(centre);
        (skin.is_inside && radius > 0.0).then(|| CollisionShape::ball(radius))
    }

    /// Applies the collision impulses, once both bodies are at the time of impact. Returns the speed at
    /// which they were closing, and the impulse along the normal.
    pub fn resolve_collision(
        &mut self,
        target: &mut Self,
        TimeOfImpact { arm, normal, is_push, .. }: TimeOfImpact,
    ) -> [f64; 2] {
        let friction = (self.friction + target.friction) / 2.0;
        let restitution = (self.restitution + target.restitution) / 2.0;
        let speed = (target.motion.velocity - self.motion.velocity).dot(normal);
        if is_push && self.is_dynamic {
            // If its core touches, this clears it, so that the next cast sees what lies ahead.
            self.motion.pose.position += normal * TOUCHING / 2.0;
        }
        let apart = self.motion.pose.position - target.motion.pose.position;
        let levers = [self.lever(arm), target.lever(apart + arm)];
        let mut collision = ContactPair { movers: [self, target], levers };
        // An impact off centre sets a body rocking, and leaves its centre closing. The impacts that follow,
        // as it falls flat, are taken as one through its centre.
        if is_push || collision.velocity().dot(normal) >= 0.0 {
            collision.levers = [DVec3::ZERO; 2];
            collision.stop_rocking(normal);
        }

        let impulse = (1.0 + restitution) * -collision.velocity().dot(normal) * collision.effective_mass(normal);
        collision.apply_impulse(normal * impulse);
        let slip = collision.velocity().reject_from_normalized(normal);
        if let Some(along) = slip.try_normalize() {
            collision.apply_impulse(-along * (slip.length() * collision.effective_mass(along)).min(friction * impulse));
        }
        [speed, impulse]
    }

    fn apply_impulse(&mut self, impulse: DVec3, angular: DVec3) {
        if self.is_dynamic {
            self.solid.apply_impulse(&mut self.motion, impulse, angular);
        }
    }

    /// The velocity and spin that an impulse would add.
    fn response(&self, impulse: DVec3, angular: DVec3) -> Motion {
        let mut gain = Motion { pose: self.motion.pose, ..Motion::default() };
        self.solid.apply_impulse(&mut gain, impulse, angular);
        gain
    }

    /// From its centre of mass to a point that is `arm` from its position.
    fn lever(&self, arm: DVec3) -> DVec3 {
        arm - self.motion.pose.rotation * self.solid.mass.local_com
    }
}

/// Two swept bodies that touch at one point.
struct ContactPair<'a> {
    movers: [&'a mut SweptBody; 2],
    levers: [DVec3; 2],
}

impl ContactPair<'_> {
    /// Of the first at the point, relative to the second.
    fn velocity(&self) -> DVec3 {
        let [first, second] = [0, 1].map(|side| self.movers[side].motion);
        first.velocity - second.velocity + first.spin.cross(self.levers[0]) - second.spin.cross(self.levers[1])
    }

    /// The pair's effective mass along `direction`.
    fn effective_mass(&self, direction: DVec3) -> f64 {
        let yielding = self.movers.iter().zip(self.levers).filter(|(mover, _)| mover.is_dynamic);
        let ease = yielding.map(|(mover, lever)| {
            let gain = mover.response(direction, lever.cross(direction));
            (gain.velocity + gain.spin.cross(lever)).dot(direction)
        });
        ease.sum::<f64>().recip()
    }

    /// Removes the angular velocity that would drive an edge of one into the other.
    fn stop_rocking(&mut self, normal: DVec3) {
        let rocking = (self.movers[0].motion.spin - self.movers[1].motion.spin).reject_from_normalized(normal);
        let Some(axis) = rocking.try_normalize() else { return };
        let yielding = self.movers.iter().filter(|mover| mover.is_dynamic);
        let ease: f64 = yielding.map(|mover| mover.response(DVec3::ZERO, axis).spin.dot(axis)).sum();
        for (mover, angular) in self.movers.iter_mut().zip([-rocking / ease, rocking / ease]) {
            mover.apply_impulse(DVec3::ZERO, angular);
        }
    }

    /// Gives the first an impulse, and the second its opposite.
    fn apply_impulse(&mut self, impulse: DVec3) {
        for ((mover, lever), impulse) in self.movers.iter_mut().zip(self.levers).zip([impulse, -impulse]) {
            mover.apply_impulse(impulse, lever.cross(impulse));
        }
    }
}

/// A cast that is exact however far it goes. An error of a millionth in the normal would be 300 m/s.
fn exact_cast(probe: &Probe<'_>, target: &CollisionShape, pose: Pose) -> Option<CastHit> {
    let bounds = pose.place(target.bounds);
    let approach = probe.enters(bounds)?;
    let at = |distance: f64| Pose { position: probe.from.position + probe.direction * distance, ..probe.from };
    let across = bounds.size().length() + probe.solid.map_or(0.0, |solid| solid.bounds.size().length());
    let last_leg = Probe { from: at(approach), reach: (probe.reach - approach).min(2.0 * across + 1.0), ..*probe };
    let mut impact = last_leg.cast(target, pose)?;
    impact.distance += approach;

    let Some(solid) = probe.solid else { return Some(impact) };
    // Surfaces with a small gap give a more reliable normal than those that just touch.
    let near = at(impact.distance);
    let apart = Pose { position: near.position + impact.normal * TOUCHING, ..near };
    let closest = contact(&pose.parry(), &*target.shape, &apart.parry(), &*solid.shape, 2.0 * TOUCHING);
    if let Some(closest) = closest.ok().flatten().filter(|closest| closest.normal1.dot(impact.normal) > 0.9) {
        (impact.point, impact.normal) = (closest.point1, closest.normal1);
    }
    // Where two faces meet, any of their points will do, and the one before a centre of mass is right.
    let is_shared = |point: &DVec3| {
        let is_on =
            |solid: &CollisionShape, pose: Pose| solid.shape.distance_to_point(&pose.parry(), *point, true) < TOUCHING;
        is_on(solid, near) && is_on(target, pose)
    };
    let mut centres = [(solid, near), (target, pose)];
    centres.sort_by(|(a, _), (b, _)| a.bounds.size().length().total_cmp(&b.bounds.size().length()));
    let before = |(solid, pose): (&CollisionShape, Pose)| {
        let centre = solid.centre_of_mass(pose);
        centre + (impact.point - centre).project_onto_normalized(impact.normal)
    };
    Some(CastHit { point: centres.map(before).into_iter().find(is_shared).unwrap_or(impact.point), ..impact })
}
