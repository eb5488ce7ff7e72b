//! What a character has that other entities don't.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Component, ComponentContext, SpaceChange};
use crate::physics::GroundContact;
use crate::state::error::WorldError;
use crate::state::event::Shortfall;

/// What a character tries to do. It holds until the character is steered again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Steering {
    /// The velocity that it wants, in metres a second. Only the level part counts.
    pub velocity: DVec3,
    /// Whether to jump, if it is on the ground. This alone lasts one tick.
    pub jump: bool,
}

impl Steering {
    /// Walking at this velocity, in metres a second. The default stands still.
    pub fn new(velocity: impl Into<DVec3>) -> Self {
        Self { velocity: velocity.into(), jump: false }
    }

    /// The same, with or without a jump.
    #[must_use]
    pub fn jumping(self, jump: bool) -> Self {
        Self { jump, ..self }
    }
}

/// The state that only a character has.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct CharacterState {
    pub steering: Steering,
    pub ground_contact: Option<GroundContact>,
    pub route: Option<Route>,
    pub wander: Option<WanderState>,
}

impl CharacterState {
    /// Steering it to move takes it off its route.
    pub fn steer(&mut self, steering: Steering) {
        self.steering = steering;
        self.route.take_if(|_| steering.velocity != DVec3::ZERO);
    }
}

/// A walk in progress. It counts its own ticks, so it pauses while its character is frozen.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Route {
    pub goal: DVec3,
    /// For a wandering character, the longest path that it will take. No event reports the end of such a walk.
    pub wander_length: Option<f64>,
    /// The points still to pass, with the next one last. It is empty until a path has been planned.
    pub waypoints: Vec<DVec3>,
    /// Why the final waypoint isn't the goal.
    pub shortfall: Option<Shortfall>,
    /// The character's count of teleports when the path was planned.
    pub discontinuity: u16,
    /// The distance to the next waypoint when the character last made progress.
    pub last_distance: Option<f64>,
    pub stalled_ticks: u32,
    /// How often it has got stuck since it was stuck with `least_remaining` metres to go.
    pub times_stuck: u8,
    pub least_remaining: Option<f64>,
}

/// The state of a character that wanders about by itself.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct WanderState {
    /// Where it first stood.
    pub home: DVec3,
    /// While it rests, its next goal and the ticks until it sets off.
    pub next: Option<(DVec3, u32)>,
}

impl Component for Box<CharacterState> {
    /// Its walk goes on to the same place.
    fn change_space(mut self, change: &SpaceChange) -> Option<Self> {
        let CharacterState { steering, ground_contact, route, wander } = &mut *self;
        (steering.velocity, *ground_contact) = (change.relation.direction(steering.velocity), None);
        let on_route = route.iter_mut().flat_map(|it| it.waypoints.iter_mut().chain([&mut it.goal]));
        let wandered =
            wander.iter_mut().flat_map(|it| it.next.iter_mut().map(|next| &mut next.0).chain([&mut it.home]));
        on_route.chain(wandered).for_each(|point| *point = change.relation.position(*point));
        Some(self)
    }

    fn validate(&self, _: &ComponentContext<'_>) -> Result<(), WorldError> {
        Ok(())
    }
}
