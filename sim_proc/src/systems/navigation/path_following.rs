//! Characters that walk to a goal.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::{Agent, Navigator, Path, PathQuery};
use crate::limits::MAX_PLANS_PER_TICK;
use crate::state::{Entities, Entity, Event, Halt, Route, Shortfall, WorldConfig};

/// Seconds without progress after which a character looks for another way.
const STUCK_SECONDS: f64 = 0.5;
/// The fraction of its speed that counts as progress.
const MIN_PROGRESS: f64 = 0.2;
/// Seconds that it waits to land before it looks for a way from wherever it is.
const LANDING_SECONDS: f64 = 5.0;
/// Times that it may be stopped without getting nearer before it gives up.
const MAX_TIMES_STUCK: u8 = 6;
/// How far it steps aside, in radii, for each time that it is stuck after the first.
const SIDESTEP: f64 = 3.0;

/// What a character should do in this tick.
enum Step {
    Walk(DVec3),
    End(Option<Shortfall>),
}

impl Route {
    fn step(&mut self, [feet, up]: [DVec3; 2], agent: Agent, speed: f64, seconds: f64) -> Step {
        self.stalled_ticks = self.stalled_ticks.saturating_add(1);
        let is_at = |point: &mut DVec3| {
            level(*point - feet, up).length() < agent.radius / 4.0 && (*point - feet).dot(up).abs() < agent.height
        };
        while self.waypoints.pop_if(is_at).is_some() {
            if self.waypoints.is_empty() {
                return Step::End(self.shortfall);
            }
            self.last_distance = None;
        }
        let Some(&next) = self.waypoints.last() else { return Step::Walk(DVec3::ZERO) };

        let distance = level(next - feet, up).length();
        let waited = f64::from(self.stalled_ticks) * seconds;
        if self.last_distance.is_none_or(|before| before - distance > MIN_PROGRESS * speed * waited) {
            (self.last_distance, self.stalled_ticks) = (Some(distance), 0);
        } else if waited > STUCK_SECONDS {
            return self.get_stuck(feet, agent);
        }
        Step::Walk((level(next - feet, up) / seconds).clamp_length_max(speed))
    }

    fn get_stuck(&mut self, feet: DVec3, agent: Agent) -> Step {
        self.waypoints.push(feet);
        let left = Path { points: std::mem::take(&mut self.waypoints), shortfall: None }.length();
        if self.least_remaining.is_none_or(|least| left < least - SIDESTEP * agent.radius) {
            (self.least_remaining, self.times_stuck) = (Some(left), 0);
        }
        self.times_stuck = self.times_stuck.saturating_add(1);
        if self.times_stuck > MAX_TIMES_STUCK { Step::End(Some(Shortfall::Blocked)) } else { Step::Walk(DVec3::ZERO) }
    }
}

/// The part of a vector that is across the unit direction `up`.
pub(super) fn level(vector: DVec3, up: DVec3) -> DVec3 {
    vector.reject_from_normalized(up)
}

fn route_of(entity: &Entity) -> Option<&Route> {
    entity.components.character.as_ref()?.route.as_ref()
}

/// Starts a walk, or with no route ends it and has the character stand still.
pub(crate) fn set_route(entities: &mut Entities, id: EntityId, route: Option<Route>) {
    entities.edit(id, |entity| {
        let character = entity.components.character.get_or_insert_default();
        (character.route, character.steering.velocity) = (route, DVec3::ZERO);
    });
}

impl Navigator<'_> {
    /// The point under a character, and the unit direction that is up there.
    pub(super) fn footing(&self, entity: &Entity, agent: Agent) -> [DVec3; 2] {
        let up = self.up_at(entity.space, entity.position());
        [entity.position() - up * agent.height / 2.0, up]
    }

    /// Steers every character that has somewhere to go, in order of id.
    pub(crate) fn steer_characters(
        &mut self,
        events: &mut Vec<Event>,
        tick: u64,
        config: &WorldConfig,
    ) -> Result<(), Halt> {
        let mut plans = 0;
        for id in self.entities.driven().collect::<Vec<_>>() {
            let Some(entity) = self.entities.get(id) else { continue };
            let Some(agent) = Agent::of(entity) else { continue };
            let Some(mut route) = route_of(entity).cloned() else {
                self.wander(id, agent, tick, config);
                continue;
            };
            if route.discontinuity != entity.discontinuity {
                route = Route {
                    goal: route.goal,
                    wander_length: route.wander_length,
                    discontinuity: entity.discontinuity,
                    ..Route::default()
                };
            }
            let (footing, speed, seconds) =
                (self.footing(entity, agent), entity.kind.blueprint.gait.speed, config.tick_seconds());
            let has_landed = entity.ground_contact().is_some();
            let is_ready = has_landed || f64::from(route.stalled_ticks) * seconds > LANDING_SECONDS;
            let must_plan = route.waypoints.is_empty() && is_ready && plans < MAX_PLANS_PER_TICK;
            if must_plan {
                plans += 1;
                self.plan(&mut route, entity.space, footing, agent)?;
            }
            let has_no_way = must_plan && route.waypoints.is_empty();
            let step = if has_no_way { Step::End(route.shortfall) } else { route.step(footing, agent, speed, seconds) };
            self.apply_step(events, id, route, step);
        }
        self.bake_ahead(tick);
        Ok(())
    }

    fn apply_step(&mut self, events: &mut Vec<Event>, id: EntityId, route: Route, step: Step) {
        match step {
            Step::Walk(velocity) => {
                self.entities.edit(id, |entity| {
                    let character = entity.components.character.get_or_insert_default();
                    (character.route, character.steering.velocity) = (Some(route), velocity);
                });
            }
            Step::End(shortfall) => {
                set_route(self.entities, id, None);
                let event =
                    shortfall.map_or(Event::Arrived { entity: id }, |reason| Event::WalkFailed { entity: id, reason });
                events.extend(route.wander_length.is_none().then_some(event));
            }
        }
    }

    fn plan(&mut self, route: &mut Route, space: SpaceId, [feet, up]: [DVec3; 2], agent: Agent) -> Result<(), Halt> {
        let mut query = PathQuery::new(feet, route.goal).in_space(space).by(agent);
        if let Some(max_length) = route.wander_length {
            query = query.within(max_length).snapping(max_length);
        }
        let mut path = self.search(&query)?;
        // The first obstacle may be a new wall, which the new path avoids. After that it is something
        // that paths don't see, so the character tries passing it on the right, and then on the left.
        if let (2.., Some(next)) =
            (route.times_stuck, path.points.iter().find(|&&point| level(point - feet, up).length() > agent.radius))
        {
            let metres = SIDESTEP * agent.radius * f64::from(route.times_stuck - 1);
            let hand = if route.times_stuck.is_multiple_of(2) { up } else { -up };
            let aside = feet + (*next - feet).cross(hand).normalize_or_zero() * metres;
            let sidestep = self.search(&PathQuery { to: aside, ..query }.within(2.0 * metres))?.points;
            if let Some(&from) = sidestep.last() {
                path = self.search(&PathQuery { from, ..query })?;
                path.points.splice(..0, sidestep);
            }
        }
        // The first point is where it stands, or as near to that as the mesh comes.
        let skipped = usize::from(path.points.len() > 1);
        route.waypoints = path.points.into_iter().skip(skipped).rev().collect();
        (route.shortfall, route.last_distance, route.stalled_ticks) = (path.shortfall, None, 0);
        Ok(())
    }
}
