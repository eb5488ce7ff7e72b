//! Characters that walk to a goal.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Agent, Path, PathQuery, Shortfall, plane};
use crate::limits::MAX_PLANS_PER_TICK;
use crate::world::api::check_point;
use crate::world::{Entity, EntityView, Event, Halt, World, WorldError};

/// Seconds without headway after which a character looks for another way.
const PATIENCE: f64 = 0.5;
/// The share of its speed that counts as headway.
const HEADWAY: f64 = 0.2;
/// Seconds that it waits to land before it looks for a way from wherever it is.
const LANDING: f64 = 5.0;
/// Times that it may be stopped without getting nearer before it gives up.
const MAX_SETBACKS: u8 = 6;
/// Its radii that it steps aside by, for each setback after the first.
const SIDESTEP: f64 = 3.0;

/// A walk in progress. It counts its own ticks, so it sleeps while its character is frozen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Route {
    goal: DVec3,
    /// The greatest length of a wanderer's stroll, of whose end nobody is told.
    stroll: Option<f64>,
    /// The points still to pass, the next one last. It is empty until a way has been planned.
    ahead: Vec<DVec3>,
    /// Why the last of those points isn't the goal.
    shortfall: Option<Shortfall>,
    /// The character's count of teleports when the way was planned.
    discontinuity: u16,
    /// Metres to the next point when it last made headway, and the ticks since.
    gap: Option<f64>,
    stalled: u32,
    /// How often it has been stopped since it was stopped with `least_left` metres to go.
    setbacks: u8,
    least_left: Option<f64>,
}

/// What a character should do in this tick.
enum Step {
    Walk(DVec3),
    End(Option<Shortfall>),
}

impl Route {
    pub(super) fn stroll(goal: DVec3, max_length: f64) -> Self {
        Self { goal, stroll: Some(max_length), ..Self::default() }
    }

    fn step(&mut self, feet: DVec3, agent: Agent, speed: f64, seconds: f64) -> Step {
        self.stalled = self.stalled.saturating_add(1);
        let is_at = |point: &mut DVec3| {
            plane::distance(*point, feet) < agent.radius / 4.0 && (point.y - feet.y).abs() < agent.height
        };
        while self.ahead.pop_if(is_at).is_some() {
            if self.ahead.is_empty() {
                return Step::End(self.shortfall);
            }
            self.gap = None;
        }
        let Some(&next) = self.ahead.last() else { return Step::Walk(DVec3::ZERO) };

        let gap = plane::distance(next, feet);
        let waited = f64::from(self.stalled) * seconds;
        if self.gap.is_none_or(|before| before - gap > HEADWAY * speed * waited) {
            (self.gap, self.stalled) = (Some(gap), 0);
        } else if waited > PATIENCE {
            return self.set_back(feet, agent);
        }
        Step::Walk(((next - feet).with_y(0.0) / seconds).clamp_length_max(speed))
    }

    fn set_back(&mut self, feet: DVec3, agent: Agent) -> Step {
        self.ahead.push(feet);
        let left = Path { points: std::mem::take(&mut self.ahead), shortfall: None }.length();
        if self.least_left.is_none_or(|least| left < least - SIDESTEP * agent.radius) {
            (self.least_left, self.setbacks) = (Some(left), 0);
        }
        self.setbacks = self.setbacks.saturating_add(1);
        if self.setbacks > MAX_SETBACKS { Step::End(Some(Shortfall::Blocked)) } else { Step::Walk(DVec3::ZERO) }
    }
}

/// The point under a character.
pub(super) fn feet_of(entity: &Entity, agent: Agent) -> DVec3 {
    entity.position() - DVec3::Y * agent.height / 2.0
}

fn route_of(entity: &Entity) -> Option<&Route> {
    entity.walker.as_ref()?.route.as_ref()
}

impl EntityView<'_> {
    /// Where it is walking to, if it has been [sent](World::walk_to) somewhere or is wandering there.
    pub fn destination(self) -> Option<DVec3> {
        route_of(self.entity).map(|route| route.goal)
    }
}

impl World {
    /// Sends a character to a point of its own space, at its gait's speed. It finds its own way, and another if it is
    /// stopped. The walk ends with [`Event::Arrived`] or [`Event::WalkFailed`], or without a word if
    /// the character is sent elsewhere, [stopped](Self::stop_walking), or steered to move.
    pub fn walk_to(&mut self, id: EntityId, goal: DVec3) -> Result<(), WorldError> {
        check_point("the goal", goal)?;
        self.agent_of(id)?.validate()?;
        self.set_route(id, Some(Route { goal, ..Route::default() }));
        Ok(())
    }

    /// Ends a character's walk, and has it stand still.
    pub fn stop_walking(&mut self, id: EntityId) -> Result<(), WorldError> {
        self.agent_of(id)?;
        self.set_route(id, None);
        Ok(())
    }

    fn agent_of(&self, id: EntityId) -> Result<Agent, WorldError> {
        let agent = Agent::of(self.live.get(id).ok_or(WorldError::NotLive(id))?);
        agent.ok_or_else(|| WorldError::Invalid(format!("entity {id} can't walk; make its body \"character\"")))
    }

    fn set_route(&mut self, id: EntityId, route: Option<Route>) {
        self.live.edit(id, |entity, _| {
            let walker = entity.walker.get_or_insert_default();
            (walker.route, walker.steering.velocity) = (route, DVec3::ZERO);
        });
    }

    /// Steers every character that has somewhere to go, in order of id.
    pub(in crate::world) fn navigate(&mut self) -> Result<(), Halt> {
        let mut plans = 0;
        for id in self.live.driven().collect::<Vec<_>>() {
            let Some(entity) = self.live.get(id) else { continue };
            let Some(agent) = Agent::of(entity) else { continue };
            let Some(mut route) = route_of(entity).cloned() else {
                self.wander(id, agent);
                continue;
            };
            if route.discontinuity != entity.discontinuity {
                route = Route {
                    goal: route.goal,
                    stroll: route.stroll,
                    discontinuity: entity.discontinuity,
                    ..Route::default()
                };
            }
            let (feet, speed, seconds) =
                (feet_of(entity, agent), entity.kind.blueprint.gait.speed, self.tick_seconds());
            let has_landed = entity.walker.as_ref().is_some_and(|walker| walker.footing.is_some());
            let is_ready = has_landed || f64::from(route.stalled) * seconds > LANDING;
            let must_plan = route.ahead.is_empty() && is_ready && plans < MAX_PLANS_PER_TICK;
            if must_plan {
                plans += 1;
                self.plan(&mut route, entity.space, feet, agent)?;
            }
            let has_no_way = must_plan && route.ahead.is_empty();
            let step = if has_no_way { Step::End(route.shortfall) } else { route.step(feet, agent, speed, seconds) };
            self.take(id, route, step);
        }
        self.bake_ahead();
        Ok(())
    }

    fn take(&mut self, id: EntityId, route: Route, step: Step) {
        match step {
            Step::Walk(velocity) => {
                self.live.edit(id, |entity, _| {
                    let walker = entity.walker.get_or_insert_default();
                    (walker.route, walker.steering.velocity) = (Some(route), velocity);
                });
            }
            Step::End(shortfall) => {
                self.set_route(id, None);
                let event =
                    shortfall.map_or(Event::Arrived { entity: id }, |reason| Event::WalkFailed { entity: id, reason });
                self.state.events.extend(route.stroll.is_none().then_some(event));
            }
        }
    }

    fn plan(&mut self, route: &mut Route, space: SpaceId, feet: DVec3, agent: Agent) -> Result<(), Halt> {
        let mut query = PathQuery::new(feet, route.goal).in_space(space).by(agent);
        if let Some(max_length) = route.stroll {
            query = query.within(max_length).snapping(max_length);
        }
        let mut path = self.search(&query)?;
        // The first setback may be a new wall, which the new path avoids. After that it is something
        // that paths don't see, so the character tries passing it on the right, and then on the left.
        if let (2.., Some(next)) =
            (route.setbacks, path.points.iter().find(|&&point| plane::distance(point, feet) > agent.radius))
        {
            let metres = SIDESTEP * agent.radius * f64::from(route.setbacks - 1);
            let hand = if route.setbacks.is_multiple_of(2) { DVec3::Y } else { DVec3::NEG_Y };
            let aside = feet + (*next - feet).cross(hand).normalize_or_zero() * metres;
            let sidestep = self.search(&PathQuery { to: aside, ..query }.within(2.0 * metres))?.points;
            if let Some(&from) = sidestep.last() {
                path = self.search(&PathQuery { from, ..query })?;
                path.points.splice(..0, sidestep);
            }
        }
        // The first point is where it stands, or as near to that as the mesh comes.
        let skipped = usize::from(path.points.len() > 1);
        route.ahead = path.points.into_iter().skip(skipped).rev().collect();
        (route.shortfall, route.gap, route.stalled) = (path.shortfall, None, 0);
        Ok(())
    }
}
