//! Decides, before the solver steps, which bodies coast through the tick.

use std::collections::BTreeSet;

use farfield_shm::coords::SpaceId;

use super::forecast::{Forecast, forecast};
use super::group::CoastingGroup;
use super::grouping::{self, PATIENCE};
use super::pairs;
use crate::physics::MovingBox;
use crate::state::{Entity, ExternalForce, Halt};
use crate::systems::ccd::FAST_SPEED;
use crate::systems::mover_clusters;
use crate::systems::spaces::SpaceUpdate;

/// The ticks within which a group must be sure to meet nothing, to coast.
pub(super) const CLEAR_TICKS: f64 = 2.0;
/// The ticks for which the clock keeps to the solver's pace, once a group has been given back to it.
pub(super) const HELD_TICKS: u32 = 4;

/// The groups that coast through this tick, each with its forecast.
#[derive(Default)]
pub(crate) struct Rails(pub(super) Vec<(CoastingGroup, Forecast)>);

/// Puts on rails what should coast in this tick, and takes off what shouldn't.
pub(crate) fn update_rails(update: &mut SpaceUpdate<'_>) -> Result<Rails, Halt> {
    let candidates = grouping::candidates(update);
    let (clock, tick_seconds, groups) =
        (update.globals.spaces.clock(), update.config.tick_seconds(), candidates.groups);
    if update.is_warping() && groups.iter().any(|group| group.is_observed && is_controlled(update, group)) {
        return reset_warp(update);
    }
    let is_patient = clock.behind < PATIENCE;
    let span = if clock.held > 0 { 0.0 } else { clock.ticked(update.config.settings.tick_rate).now - clock.now };
    let forecasts = forecast(update, &groups, look_ahead(tick_seconds, span), is_patient, &mut 0)?;
    // While the clock stands still, nothing can meet.
    let clear_for = if clock.warp == 0.0 { 0.0 } else { CLEAR_TICKS * tick_seconds };
    let blocked = blocked_groups(update, &groups, &forecasts, clear_for);

    let (mut rails, mut must_reset) = (Vec::with_capacity(groups.len()), false);
    for (index, (mut group, forecast)) in groups.into_iter().zip(forecasts).enumerate() {
        let lands = forecast.landing < clear_for;
        if lands || blocked.contains(&index) {
            let hits = forecast.meeting.seconds < clear_for && forecast.meeting.is_solid;
            must_reset |= group.is_coasting && group.is_observed && (lands || hits);
            stop(update, &group, lands);
        } else {
            if !group.is_coasting {
                group.record_orbit(update.entities);
            }
            rails.push((group, forecast));
        }
    }
    if update.is_warping() && must_reset {
        return reset_warp(update);
    }
    let was_paced = clock.held > 0 || clock.ticks == 0;
    let must_hold =
        !blocked.is_empty() || candidates.is_unsettled || (was_paced && is_patient && candidates.has_stragglers);
    if update.is_warping() && clock.warp > 0.0 && must_hold {
        update.globals.spaces_mut().edit_clock(|clock| clock.held = HELD_TICKS);
    }
    Ok(Rails(rails))
}

/// The least and the most seconds that a forecast looks ahead, for the clock to move on by `span`.
pub(super) fn look_ahead(tick_seconds: f64, span: f64) -> [f64; 2] {
    let least = (CLEAR_TICKS + 1.0) * tick_seconds;
    [least, least.max(span + tick_seconds)]
}

/// Gives a group back to the solver. One that `lands` leaves its automatic space, which the warp would carry on.
pub(super) fn stop(update: &mut SpaceUpdate<'_>, group: &CoastingGroup, lands: bool) {
    group.stop(update.entities);
    if lands && update.is_warping() {
        update.move_all(group.ids(), group.host);
    }
}

fn reset_warp(update: &mut SpaceUpdate<'_>) -> Result<Rails, Halt> {
    update.globals.set_warp(1.0);
    update_rails(update)
}

/// Whether a game or its engines act on a group tick by tick, which they can't do for a tick's warped time.
fn is_controlled(update: &SpaceUpdate<'_>, group: &CoastingGroup) -> bool {
    let is_pushed =
        |entity: &Entity| entity.components.external_force.as_deref().is_some_and(|it| *it != ExternalForce::default());
    group.is_under_power || group.ids().filter_map(|id| update.entities.get(id)).any(is_pushed)
}

/// The groups that may meet something within some `seconds`, or be hit by one that does, or by a fast body.
fn blocked_groups(
    update: &SpaceUpdate<'_>,
    groups: &[CoastingGroup],
    forecasts: &[Forecast],
    seconds: f64,
) -> BTreeSet<usize> {
    if groups.is_empty() || seconds == 0.0 {
        return BTreeSet::new();
    }
    let mut blocked =
        BTreeSet::from_iter((0..groups.len()).filter(|&index| forecasts[index].meeting.seconds < seconds));
    let thrown = blocked
        .iter()
        .map(|&index| (groups[index].host, pairs::thrown(update, &groups[index], forecasts[index].meeting.speed)));
    let movers = thrown.chain(fast_bodies(update, groups)).collect();
    blocked.extend(pairs::reached_by(update, groups, movers, seconds));
    blocked
}

/// The paths of the bodies that stay in the solver, and are too fast for a group to find them where they are.
fn fast_bodies(update: &SpaceUpdate<'_>, groups: &[CoastingGroup]) -> Vec<(SpaceId, MovingBox)> {
    let (spaces, entities) = (&update.globals.spaces, &*update.entities);
    let starting = BTreeSet::from_iter(groups.iter().filter(|group| !group.is_coasting).flat_map(CoastingGroup::ids));
    let coasts = |id| starting.contains(&id) || entities.get(id).is_some_and(|it| it.components.orbit.is_some());
    let ids = update
        .regions
        .faster_than(FAST_SPEED)
        .chain(entities.changes.physics.bodies())
        .chain(update.regions.guests.iter().copied());
    let mut bodies = Vec::from_iter(ids.filter_map(|id| entities.live_entity(id)).filter(|live| {
        let entity = &live.entity;
        let is_fast = entity.is_movable() && entity.has_collider() && entity.motion.velocity.length() > FAST_SPEED;
        is_fast && !entities.lineage(Some(entity.id)).chain(spaces.hulls_around(entity.space)).any(coasts)
    }));
    bodies.sort_unstable_by_key(|live| live.entity.id);
    let path = |live| mover_clusters::moving_bounds(spaces, live, update.config.tick_seconds());
    bodies.into_iter().map(|live| (live.entity.space, path(live))).collect()
}
