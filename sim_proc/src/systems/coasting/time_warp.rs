//! Moves the spaces' clock through a tick, in steps that never carry a coasting body past anything.

use std::collections::BTreeSet;

use farfield_shm::wire::EntityId;

use super::forecast::{Forecast, forecast};
use super::group::CoastingGroup;
use super::grouping::{self, PATIENCE};
use super::rails::{self, CLEAR_TICKS, HELD_TICKS, Rails};
use crate::limits::{MAX_COASTING_STEPS, MAX_GRAVITY_PAIRS_PER_TICK, MAX_TICKS_BEHIND};
use crate::state::{Event, Halt, SpaceClock};
use crate::systems::movement;
use crate::systems::spaces::SpaceUpdate;

/// The seconds within which the moment of a crossing or a landing is found.
const PRECISION: f64 = 1e-6;
/// The steps that any tick may take, however many groups there are.
const MIN_STEPS: usize = 8;
/// The steps of its own that a group under thrust may take in one step of the clock.
const FLIGHT_STEPS: f64 = 256.0;

/// Why the clock stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stop {
    Arrived,
    /// Something happened to an observed group, which ends the warp.
    Observed,
    /// A group is about to meet something.
    Meeting,
    OutOfWork,
}

/// The clock's way through one tick.
struct ClockAdvance<'a, 'b> {
    update: &'a mut SpaceUpdate<'b>,
    groups: Vec<CoastingGroup>,
    forecasts: Vec<Forecast>,
    until: f64,
    /// Whether the clock goes no farther than the solver has, so that no group can meet anything.
    is_paced: bool,
    /// The leaders of the groups that can't pass into the spaces that they have come to.
    refused: BTreeSet<EntityId>,
    steps: usize,
    gravity_pairs: u64,
}

/// Moves the spaces and the coasting bodies through one tick. If it `must_hold`, it keeps to the solver's pace.
pub(crate) fn move_spaces(update: &mut SpaceUpdate<'_>, Rails(mut rails): Rails, must_hold: bool) -> Result<(), Halt> {
    let (before, tick_rate) = (update.globals.spaces.clock(), update.config.settings.tick_rate);
    let wanted = before.ticked(tick_rate);
    let is_held = update.is_warping() && before.warp > 0.0 && (before.held > 0 || must_hold);
    let until = if is_held { before.now + update.config.tick_seconds() } else { wanted.now.max(before.now) };
    let is_whole = |group: &CoastingGroup| {
        group.ids().all(|id| update.entities.get(id).is_some_and(|it| it.components.orbit.is_some()))
    };
    rails.retain(|(group, _)| is_whole(group));

    let ((groups, forecasts), is_paced) = (rails.into_iter().unzip(), is_held || !update.is_warping());
    let thrusts = update.thrusts_in_automatic_spaces();
    let mut advance = ClockAdvance {
        update,
        groups,
        forecasts,
        until,
        is_paced,
        refused: BTreeSet::new(),
        steps: 0,
        gravity_pairs: MAX_GRAVITY_PAIRS_PER_TICK,
    };
    let stop = advance.run()?;
    let ClockAdvance { update, mut groups, .. } = advance;
    groups.iter_mut().for_each(|group| group.record_motion(update));
    update.restore_thrusts(thrusts);

    let now = update.now();
    update.globals.spaces_mut().edit_clock(|clock| {
        let held = if stop == Stop::Meeting { HELD_TICKS } else { clock.held.saturating_sub(1) };
        let behind = if is_held || now < wanted.now { clock.behind.saturating_add(1) } else { 0 };
        *clock = SpaceClock { ticks: wanted.ticks, held, behind, ..*clock };
    });
    let kept_up = match stop {
        Stop::Observed => 1.0,
        Stop::OutOfWork => ((now - before.now) * tick_rate).max(1.0).min(before.warp),
        _ if before.behind >= MAX_TICKS_BEHIND => {
            ((now - before.set_at) * tick_rate / wanted.ticks as f64).floor().max(1.0)
        }
        _ => return Ok(()),
    };
    update.globals.set_warp(kept_up);
    Ok(())
}

impl ClockAdvance<'_, '_> {
    fn run(&mut self) -> Result<Stop, Halt> {
        let tick_seconds = self.update.config.tick_seconds();
        for taken in 0.. {
            let (has_crossed, is_observed) = self.cross_and_land();
            let meets = |forecast: &Forecast| {
                !self.is_paced
                    && forecast.meeting.seconds < CLEAR_TICKS * tick_seconds
                    && self.update.now() < self.until
            };
            let mut meeting = self
                .groups
                .iter()
                .zip(&self.forecasts)
                .filter(|(_, forecast)| !has_crossed && meets(forecast))
                .peekable();
            if !self.is_paced && is_observed {
                return Ok(Stop::Observed);
            } else if meeting.peek().is_some() {
                let is_observed = meeting.any(|(group, forecast)| group.is_observed && forecast.meeting.is_solid);
                return Ok(if is_observed { Stop::Observed } else { Stop::Meeting });
            } else if !has_crossed {
                let target = self.next_time();
                if self.advance_to(target) < target {
                    return Ok(Stop::OutOfWork);
                } else if target == self.until {
                    break;
                }
            }
            if self.steps > MAX_COASTING_STEPS && taken >= MIN_STEPS {
                if !self.is_paced {
                    return Ok(Stop::OutOfWork);
                }
                // What is left of a tick is too short for a late crossing to matter.
                self.advance_to(self.until);
                break;
            }
            let seconds = rails::look_ahead(tick_seconds, self.until - self.update.now());
            let with_sensors = self.update.globals.spaces.clock().behind < PATIENCE;
            self.forecasts = forecast(self.update, &self.groups, seconds, with_sensors, &mut self.steps)?;
        }
        Ok(Stop::Arrived)
    }

    /// The latest time that every group is sure to reach with nothing happening to it.
    fn next_time(&self) -> f64 {
        let (now, size) = (self.update.now(), self.update.config.settings.cell_size);
        let safe = |(group, forecast): (&CoastingGroup, &Forecast)| {
            let crossing =
                if self.refused.contains(&group.members[0].id) { f64::INFINITY } else { forecast.crossing.0 };
            let meeting = if self.is_paced {
                f64::INFINITY
            } else {
                forecast.meeting.seconds - self.update.config.tick_seconds()
            };
            crossing.min(meeting).min(forecast.landing).min(FLIGHT_STEPS * group.flight.step_length(size))
        };
        let seconds = self.groups.iter().zip(&self.forecasts).map(safe).fold(f64::INFINITY, f64::min);
        // A forecast that reaches the end may fall short of it by rounding.
        if now + seconds * (1.0 + 1e-12) >= self.until { self.until } else { (now + seconds).max(now.next_up()) }
    }

    /// Returns the time that the spaces got to.
    fn advance_to(&mut self, clock: f64) -> f64 {
        let (since, update) = (self.update.now(), &mut *self.update);
        let stopped = update.globals.spaces_mut().advance(clock, &mut self.gravity_pairs);
        update.globals.events.extend(stopped.into_iter().map(|space| Event::SpaceStopped { space }));
        self.groups.retain_mut(|group| {
            let is_on_grid = group.advance(&update.globals.spaces, since, &mut self.steps);
            group
                .ids()
                .filter(|_| !is_on_grid)
                .for_each(|id| movement::move_to(update.globals, update.entities, update.levels, id, None));
            is_on_grid
        });
        update.now()
    }

    /// Deals with the groups that have come to a space's bounds or down to the ground. Returns whether there were any,
    /// and whether any of them is observed.
    fn cross_and_land(&mut self) -> (bool, bool) {
        let precision = PRECISION.max(4.0 * f64::EPSILON * self.update.now());
        let is_due = |forecast: &Forecast| forecast.landing.min(forecast.crossing.0) <= precision;
        if !self.forecasts.iter().any(is_due) {
            return (false, false);
        }
        let (mut has_changed, mut is_observed) = (false, false);
        for (mut group, forecast) in
            std::mem::take(&mut self.groups).into_iter().zip(std::mem::take(&mut self.forecasts))
        {
            let (leader, lands) = (group.members[0].id, forecast.landing <= precision);
            if lands || (is_due(&forecast) && !self.refused.contains(&leader)) {
                group.record_motion(self.update);
                if lands || self.update.cross(group.ids(), forecast.crossing.1) {
                    (has_changed, is_observed) = (true, is_observed || group.is_observed);
                    lands.then(|| rails::stop(self.update, &group, true));
                    let next = (!lands).then(|| self.begin_again(&group)).flatten();
                    self.groups.extend(next);
                    continue;
                }
                self.refused.insert(leader);
            }
            self.groups.push(group);
            self.forecasts.push(forecast);
        }
        (has_changed, is_observed)
    }

    /// The same group, in the space that it has passed into.
    fn begin_again(&mut self, old: &CoastingGroup) -> Option<CoastingGroup> {
        let group = CoastingGroup::of(self.update, &Vec::from_iter(old.ids()));
        // Without warp it must finish the tick on rails, since the solver has stepped.
        let mut group = group.filter(|group| self.is_paced || grouping::may_go_on(self.update, group))?;
        group.record_orbit(self.update.entities);
        group.is_observed = old.is_observed;
        Some(group)
    }
}
