//! Lower bounds on the time before two sets of shapes touch.

use glam::DVec3;

use super::approach::Approach;
use super::group::CoastingGroup;
use crate::content::CollisionFilter;
use crate::physics::{CollisionShape, Motion, Pose};
use crate::state::Entity;
use crate::systems::frames;
use crate::systems::spaces::SpaceUpdate;

/// Metres of overlap past which the solver must push two bodies apart.
const OVERLAP: f64 = 0.02;

/// The first time at which a group could meet something.
#[derive(Clone, Copy, Debug)]
pub(super) struct Meeting {
    pub seconds: f64,
    /// The relative speed of the two.
    pub speed: f64,
    /// Whether it is a hit, and not a sensor's edge.
    pub is_solid: bool,
}

/// A shape where it now is.
pub(super) struct Piece {
    solid: CollisionShape,
    pose: Pose,
    /// The greatest speed at which turning moves its surface.
    swing: f64,
    layers: CollisionFilter,
    is_sensor: bool,
    can_be_pushed: bool,
}

impl Meeting {
    /// Nothing is met before this time.
    pub fn none_before(seconds: f64) -> Self {
        Self { seconds, speed: 0.0, is_solid: false }
    }

    pub fn sooner(self, other: Self) -> Self {
        if other.seconds < self.seconds { other } else { self }
    }

    pub fn not_before(self, seconds: f64) -> Self {
        Self { seconds: self.seconds.max(seconds), ..self }
    }
}

impl Piece {
    /// A `solid` of an entity, as a part of a body that has this `motion` about its centre of mass.
    pub fn new(entity: &Entity, solid: CollisionShape, pose: Pose, motion: &Motion) -> Self {
        let lever = solid.centre_of_mass(pose).distance(motion.pose.position) + solid.turning_radius();
        Self {
            solid,
            pose,
            swing: motion.spin.length() * lever,
            layers: entity.layers(),
            is_sensor: entity.kind.blueprint.sensor,
            can_be_pushed: entity.falls(),
        }
    }

    /// The shapes of a group that has this `motion`: its members', those attached to them, and boxes around interiors.
    pub fn all_of(update: &SpaceUpdate<'_>, group: &CoastingGroup, motion: &Motion) -> Vec<Self> {
        let (spaces, entities, mut pieces) = (&update.globals.spaces, &*update.entities, Vec::new());
        for (member, live) in group.members.iter().filter_map(|it| Some((it, entities.live_entity(it.id)?))) {
            let (entity, pose) = (&live.entity, motion.pose.then(member.place.pose));
            let interior =
                frames::exposed_interior(spaces, entities, entity.id).and_then(|space| spaces[space].contents);
            let own = live.solid.clone().into_iter().chain(interior.map(|it| CollisionShape::of_box(it.extent)));
            pieces.extend(own.map(|solid| Self::new(entity, solid, pose, motion)));
            for (follower, local) in frames::followers(entities, entity.id) {
                pieces.extend(
                    follower.solid.clone().map(|solid| Self::new(&follower.entity, solid, pose.then(local), motion)),
                );
            }
        }
        pieces
    }

    /// When it could touch `other`, given its `velocity` against that. It needn't be exact beyond `horizon`.
    fn seconds_to_touch(&self, other: &Self, velocity: DVec3, approach: Approach, horizon: f64) -> f64 {
        let (swing, radii) = (self.swing + other.swing, [self, other].map(|it| it.solid.bounds.farthest()));
        let (apart, any_way) = (self.pose.position.distance(other.pose.position), velocity.length() + swing);
        let rough = approach.seconds_to_close(apart - radii[0] - radii[1], any_way);
        if rough >= horizon && apart > radii[0] + radii[1] {
            return rough;
        }
        let are_convex = self.solid.is_convex() && other.solid.is_convex();
        let separation =
            are_convex.then(|| self.solid.separation(self.pose, &other.solid, other.pose, 2.0 * apart + 1.0)).flatten();
        match separation {
            Some((gap, _)) if self.is_sensor || other.is_sensor => {
                // A body that is wholly inside a sensor can coast until it nears the edge.
                let width = 2.0 * if self.is_sensor { radii[1] } else { radii[0] };
                approach.seconds_to_close(gap.max(-gap - width), any_way)
            }
            Some((gap, _)) if gap < -OVERLAP => 0.0,
            Some((gap, toward)) => approach.seconds_to_close(gap, velocity.dot(toward) + swing),
            None => approach.seconds_to_close(self.solid.distance(self.pose, &other.solid, other.pose), any_way),
        }
    }

    /// Allows for a motion at this speed, in any direction.
    pub fn stirred(self, speed: f64) -> Self {
        Self { swing: self.swing + speed, ..self }
    }
}

/// The first meeting of any of `own` with any of `others`, against which they have this `velocity`.
pub(super) fn first_meeting(
    own: &[Piece],
    others: &[Piece],
    velocity: DVec3,
    approach: Approach,
    horizon: f64,
    with_sensors: bool,
) -> Meeting {
    let mut first = Meeting::none_before(horizon);
    for (a, b) in own.iter().flat_map(|a| others.iter().map(move |b| (a, b))).filter(|(a, b)| a.layers.meet(b.layers)) {
        let is_solid = !a.is_sensor && !b.is_sensor;
        if if is_solid { a.can_be_pushed || b.can_be_pushed } else { with_sensors } {
            let seconds = a.seconds_to_touch(b, velocity, approach, first.seconds);
            first = first.sooner(Meeting { seconds, speed: velocity.length() + a.swing + b.swing, is_solid });
        }
    }
    first
}
