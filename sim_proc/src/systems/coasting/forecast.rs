//! Works out for how long each coasting group is sure to meet nothing, and to stay in its space.

use std::collections::{BTreeMap, BTreeSet};

use farfield_shm::coords::{Orbit, SpaceId};
use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::approach::{Approach, PullBound, relative_orbit, shell_of};
use super::contact_time::Meeting;
use super::group::{CLEARANCE, CoastingGroup};
use super::obstacles::ObstacleSearch;
use super::pairs::PairSearch;
use crate::content::Extent;
use crate::physics::{Motion, MovingBox};
use crate::state::{BodyClass, Halt, Spaces, Trajectory};
use crate::systems::spaces::SpaceUpdate;

/// The most spaces that are quicker to look at one by one than to search.
const FEW_SPACES: usize = 8;

/// Lower bounds, in seconds from now.
#[derive(Clone, Copy, Debug)]
pub(super) struct Forecast {
    pub meeting: Meeting,
    /// When it comes down to the highest ground of its host.
    pub landing: f64,
    /// When it crosses into another space, and which.
    pub crossing: (f64, SpaceId),
}

/// What all the forecasts of one moment share.
struct Outlook<'a> {
    /// The least and the most seconds to look ahead.
    seconds: [f64; 2],
    with_sensors: bool,
    coasting: BTreeSet<EntityId>,
    /// For each space that isn't aboard a coasting ship, a bound on its acceleration in its parent.
    pulls: BTreeMap<SpaceId, PullBound>,
    /// A bound on the acceleration of any of those spaces in any other.
    greatest_pull: PullBound,
    /// The spaces that hold a body which the solver simulates.
    with_bodies: BTreeSet<SpaceId>,
    steps: &'a mut usize,
}

/// One group, as its forecast needs it.
struct Subject<'a> {
    group: &'a CoastingGroup,
    orbit: Orbit,
    pull: PullBound,
    shell: [f64; 2],
}

/// Forecasts for the next `seconds`: at least the first, and at most the second. It adds its work to `steps`.
pub(super) fn forecast(
    update: &mut SpaceUpdate<'_>,
    groups: &[CoastingGroup],
    seconds: [f64; 2],
    with_sensors: bool,
    steps: &mut usize,
) -> Result<Vec<Forecast>, Halt> {
    if groups.is_empty() {
        return Ok(Vec::new());
    }
    let mut outlook = Outlook::new(update, groups, seconds, with_sensors, steps);
    let (mut forecasts, mut neighbours) = (Vec::with_capacity(groups.len()), Vec::new());
    for (index, group) in groups.iter().enumerate() {
        let orbit = group.orbit(&update.globals.spaces);
        let (pull, shell) = group.bounds(&orbit);
        let subject = Subject { group, orbit, pull, shell };
        let mut forecast = subject.in_own_host(update, seconds[1]);
        for space in outlook.spaces_near(&update.globals.spaces, &subject) {
            outlook.look_into(update, &subject, space, &mut forecast)?;
            neighbours.extend((!update.globals.spaces.is_within(group.host, space)).then_some((index, space)));
        }
        forecasts.push(forecast);
    }
    let pairs = PairSearch::new(update, groups, seconds, with_sensors);
    let meetings = pairs.first_meetings(&neighbours, |a, b| outlook.between(&update.globals.spaces, a, b));
    forecasts
        .iter_mut()
        .zip(meetings)
        .for_each(|(forecast, meeting)| forecast.meeting = forecast.meeting.sooner(meeting));
    *outlook.steps += groups.len() + neighbours.len() / 4 + outlook.pulls.len() / 4;
    Ok(forecasts)
}

impl<'a> Outlook<'a> {
    fn new(
        update: &mut SpaceUpdate<'_>,
        groups: &[CoastingGroup],
        seconds: [f64; 2],
        with_sensors: bool,
        steps: &'a mut usize,
    ) -> Self {
        let (spaces, coasting) =
            (&*update.globals.spaces, BTreeSet::from_iter(groups.iter().flat_map(CoastingGroup::ids)));
        let is_open = |&space: &SpaceId| spaces.hulls_around(space).all(|hull| !coasting.contains(&hull));
        let pull = |space| if space == SpaceId::ROOT { PullBound::NONE } else { PullBound::of_space(spaces, space) };
        let pulls = BTreeMap::from_iter(
            spaces.iter().map(|(space, _)| space).filter(is_open).map(|space| (space, pull(space))),
        );
        let with_bodies = pulls
            .keys()
            .copied()
            .filter(|&it| !update.entities.bounds_of(it, &[BodyClass::Asleep, BodyClass::Awake]).is_empty());

        // The index of spaces takes each to go straight on in its parent's axes.
        let in_parent = |space: SpaceId| {
            let (node, spin) = (&spaces[space], spaces.tree().absolute_spin(spaces[space].parent));
            pulls[&space]
                + PullBound::of_rotation(
                    spin,
                    node.placement.origin.metres(spaces.cell_size()),
                    node.placement.velocity,
                )
        };
        let chains = pulls
            .keys()
            .filter(|_| pulls.len() > FEW_SPACES)
            .map(|&space| spaces.lineage(space).map(in_parent).fold(PullBound::NONE, |a, b| a + b));
        let greatest_pull = chains.fold(PullBound::NONE, |a, b| PullBound { most: a.most.max(2.0 * b.most), ..a + b });
        Self { seconds, with_sensors, with_bodies: with_bodies.collect(), coasting, pulls, greatest_pull, steps }
    }

    /// A bound on the acceleration of one space's origin against another's.
    fn between(&self, spaces: &Spaces, a: SpaceId, b: SpaceId) -> PullBound {
        spaces.between(a, b).filter_map(|space| self.pulls.get(&space)).fold(PullBound::NONE, |sum, &pull| sum + pull)
    }

    /// The spaces that a group may come near, with its host.
    fn spaces_near(&self, spaces: &Spaces, Subject { group, orbit, pull, .. }: &Subject<'_>) -> Vec<SpaceId> {
        let (state, seconds) = (group.state, self.seconds[1]);
        let pull = *pull
            + self.greatest_pull
            + PullBound::of_rotation(spaces.tree().absolute_spin(group.host), orbit.position, state.velocity);
        if self.pulls.len() <= FEW_SPACES || pull.seconds < seconds {
            return self.pulls.keys().copied().collect();
        }
        let bounds = Extent::around(orbit.position, group.radius + pull.most * seconds * seconds / 2.0);
        let mut near = spaces.proximity().near(spaces, group.host, MovingBox::new(bounds, state.velocity), seconds);
        near.retain(|space| self.pulls.contains_key(space));
        near.push(group.host);
        near
    }

    /// Brings a forecast forward for the bounds and the solids of one space.
    fn look_into(
        &mut self,
        update: &mut SpaceUpdate<'_>,
        subject: &Subject<'_>,
        space: SpaceId,
        forecast: &mut Forecast,
    ) -> Result<(), Halt> {
        let (spaces, group) = (&*update.globals.spaces, subject.group);
        let (node, has_bodies) = (&spaces[space], self.with_bodies.contains(&space));
        let may_enter = spaces.is_neighbour(group.host, space)
            && !node.is_automatic()
            && node.attachment().is_none()
            && group.radius < node.config.radius;
        if !(may_enter || has_bodies || node.contents.is_some()) {
            return Ok(());
        }
        let motion = group.motion_in(spaces, space);
        let spin =
            if space == group.host { group.flight.trajectory.parent_spin } else { spaces.tree().absolute_spin(space) };
        let approach = self.approach(spaces, subject, space);
        let seconds_to = |radius| self.seconds_to_sphere(spaces, subject, (space, radius), (&motion, spin), approach);
        if may_enter {
            let is_inside = motion.pose.position.length() <= node.config.radius;
            let entry = if is_inside { 0.0 } else { seconds_to(node.config.radius) };
            let (first, other) = forecast.crossing;
            if entry < first || (entry == first && node.config.radius < spaces[other].config.radius) {
                forecast.crossing = (entry, space);
            }
        }

        let surface = if space == group.host { update.surface_radius(space) } else { 0.0 };
        let floor =
            if space == group.host { (subject.shell[0] - group.radius).max(surface * (1.0 + 1e-12)) } else { 0.0 };
        let statics = node
            .contents
            .filter(|it| it.radius > floor)
            .map_or(f64::INFINITY, |it| seconds_to(it.radius + group.radius));
        let search = ObstacleSearch {
            group,
            space,
            motion,
            approach: approach.plus(PullBound::of_rotation(spin, motion.pose.position, motion.velocity)),
            seconds: [self.seconds[0], forecast.meeting.seconds.max(self.seconds[0])],
            floor,
            coasting: &self.coasting,
            with_sensors: self.with_sensors,
        };
        let bodies = if has_bodies && space != SpaceId::ROOT {
            seconds_to(spaces.proximity().radius(space) + group.radius)
        } else {
            0.0
        };
        if statics < forecast.meeting.seconds {
            forecast.meeting = forecast.meeting.sooner(search.among_statics(update, self.steps)?.not_before(statics));
        }
        if has_bodies && bodies < forecast.meeting.seconds {
            forecast.meeting = forecast.meeting.sooner(search.among_bodies(update, self.steps).not_before(bodies));
        }
        Ok(())
    }

    /// Bounds on a group's acceleration against the origin of a space.
    fn approach(&self, spaces: &Spaces, Subject { group, orbit, pull, .. }: &Subject<'_>, space: SpaceId) -> Approach {
        let plain = *pull + self.between(spaces, group.host, space);
        // What orbits beside it is pulled alike, but for the tide.
        let falls_too = |&it: &SpaceId| {
            it != group.host
                && spaces[it].parent == group.host
                && matches!(spaces[it].trajectory, Trajectory::Kepler(_))
        };
        let tidal = spaces.lineage(space).find(falls_too).map(|companion| {
            let other = relative_orbit(spaces, companion, group.host, orbit.gm);
            let (apart, speed) = (other.position.distance(orbit.position), other.velocity.distance(orbit.velocity));
            pull.tidal(orbit, apart, speed, group.thrust_bound()) + self.between(spaces, companion, space)
        });
        Approach([plain, tidal.unwrap_or(plain)])
    }

    /// The seconds for which a group's centre stays outside a sphere about a space's origin. It has `motion` in that
    /// space, whose axes have `spin`.
    fn seconds_to_sphere(
        &self,
        spaces: &Spaces,
        Subject { group, shell: [nearest, farthest], .. }: &Subject<'_>,
        (space, radius): (SpaceId, f64),
        (motion, spin): (&Motion, DVec3),
        approach: Approach,
    ) -> f64 {
        let (outward, distance) = motion.pose.position.normalize_and_length();
        if distance <= radius {
            return 0.0;
        }
        let (node, origin) = (&spaces[space], relative_orbit(spaces, space, group.host, spaces[group.host].config.gm));
        let shell = match node.trajectory {
            _ if space == group.host => [0.0; 2],
            _ if node.trajectory.is_conic() && node.parent == group.host => shell_of(&origin),
            Trajectory::Linear { start, .. } if node.parent == group.host && start.velocity == DVec3::ZERO => {
                [origin.position.length(); 2]
            }
            _ => [0.0, f64::INFINITY],
        };
        if *nearest > shell[1] + radius || *farthest < shell[0] - radius {
            return f64::INFINITY;
        }
        let closing = -(motion.velocity + spin.cross(motion.pose.position)).dot(outward);
        // The whole of its orbit may be clear for longer than the group itself is known to be.
        let (toward, apart) = origin.position.normalize_and_length();
        let gap = apart - farthest - radius;
        let whole = if gap > 0.0 {
            self.between(spaces, group.host, space).seconds_to_close(gap, -origin.velocity.dot(toward))
        } else {
            0.0
        };
        approach.seconds_to_close(distance - radius, closing).max(whole)
    }
}

impl Subject<'_> {
    /// When it lands on its host or leaves it.
    fn in_own_host(&self, update: &SpaceUpdate<'_>, horizon: f64) -> Forecast {
        let (spaces, group) = (&update.globals.spaces, self.group);
        let (host, (outward, distance)) = (&spaces[group.host], self.orbit.position.normalize_and_length());
        let (climb, surface) = (self.orbit.velocity.dot(outward), update.surface_radius(group.host));
        let landing = match group.lands_at {
            Some(clock) => clock - update.now(),
            None if surface == 0.0 || group.flight.is_ballistic() => f64::INFINITY,
            None => self.pull.seconds_to_close(distance - surface - group.radius - CLEARANCE, -climb),
        };
        let edge = host.config.radius + group.radius;
        let exit = if self.shell[1] < edge || group.host == SpaceId::ROOT {
            f64::INFINITY
        } else if distance > edge {
            0.0
        } else {
            // Near the edge only its climb counts, though going straight on makes that grow.
            let speed = self.orbit.velocity.length();
            let turning = PullBound { most: 2.0 * speed * speed / edge, ..PullBound::NONE };
            let near_edge =
                (self.pull + turning).seconds_to_close(edge - distance, climb).min((distance - 0.75 * edge) / speed);
            self.pull.seconds_to_close(edge - distance, speed).max(near_edge)
        };
        Forecast { meeting: Meeting::none_before(horizon), landing, crossing: (exit, host.parent) }
    }
}
