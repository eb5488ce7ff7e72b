//! Finds when coasting groups could first meet each other.

use std::collections::{BTreeMap, BTreeSet};

use farfield_shm::coords::{Orbit, SpaceId};

use super::approach::{Approach, PullBound};
use super::contact_time::{Meeting, Piece, first_meeting};
use super::group::CoastingGroup;
use crate::content::Extent;
use crate::physics::{KineticBvh, Motion, MovingBox};
use crate::systems::spaces::SpaceUpdate;

/// The most groups that are quicker to compare in pairs than to index.
const FEW_GROUPS: usize = 8;

pub(super) struct PairSearch<'a, 'b> {
    update: &'a SpaceUpdate<'b>,
    groups: &'a [CoastingGroup],
    /// For each group, its orbit, a bound on its acceleration, and the distances from the origin that it reaches.
    paths: Vec<(Orbit, PullBound, [f64; 2])>,
    seconds: [f64; 2],
    with_sensors: bool,
}

impl<'a, 'b> PairSearch<'a, 'b> {
    /// It looks at least the first of `seconds` ahead, and at most the second.
    pub fn new(
        update: &'a SpaceUpdate<'b>,
        groups: &'a [CoastingGroup],
        seconds: [f64; 2],
        with_sensors: bool,
    ) -> Self {
        let paths = groups.iter().map(|group| {
            let orbit = group.orbit(&update.globals.spaces);
            let (pull, [nearest, farthest]) = group.bounds(&orbit);
            (orbit, pull, [nearest - group.radius, farthest + group.radius])
        });
        Self { update, groups, paths: paths.collect(), seconds, with_sensors }
    }

    /// The first meeting of each group. Each of `neighbours` is a group with another space that it comes near.
    /// `pull_between` bounds the relative acceleration of two spaces.
    pub fn first_meetings(
        &self,
        neighbours: &[(usize, SpaceId)],
        pull_between: impl Fn(SpaceId, SpaceId) -> PullBound,
    ) -> Vec<Meeting> {
        let (mut meetings, mut by_host) =
            (vec![Meeting::none_before(self.seconds[1]); self.groups.len()], BTreeMap::<_, Vec<_>>::new());
        self.groups.iter().enumerate().for_each(|(index, group)| by_host.entry(group.host).or_default().push(index));
        for &(own, space) in neighbours {
            for &other in by_host.get(&space).into_iter().flatten() {
                let pull = self.paths[own].1 + self.paths[other].1 + pull_between(self.groups[own].host, space);
                self.compare([own, other], Approach([pull; 2]), &mut meetings);
            }
        }
        // Groups whose distances from the origin never agree can't meet.
        for mut indices in by_host.into_values() {
            indices.sort_by(|&a, &b| self.paths[a].2[0].total_cmp(&self.paths[b].2[0]));
            let (mut start, mut farthest) = (0, f64::MIN);
            for (end, &index) in indices.iter().enumerate() {
                farthest = farthest.max(self.paths[index].2[1]);
                if indices.get(end + 1).is_none_or(|&next| self.paths[next].2[0] > farthest) {
                    self.search_shell(&indices[start..=end], &mut meetings);
                    start = end + 1;
                }
            }
        }
        meetings
    }

    fn search_shell(&self, indices: &[usize], meetings: &mut [Meeting]) {
        if indices.len() <= FEW_GROUPS {
            let pairs = indices.iter().enumerate().flat_map(|(at, &a)| indices[..at].iter().map(move |&b| [a, b]));
            return pairs.for_each(|pair| self.compare(pair, self.approach(pair), meetings));
        }
        // Two paths stray from straight lines by their difference in thrust, and by the tide across the gap.
        let gm = self.paths[indices[0]].0.gm;
        let pull = indices
            .iter()
            .map(|&it| self.paths[it].1)
            .fold(PullBound::NONE, |a, b| PullBound { most: a.most.max(b.most), ..a + b });
        let gradient = if gm > 0.0 { 3.0 * pull.most * (pull.most / gm).sqrt() } else { 0.0 };
        let seconds = self.seconds[1].min(pull.seconds).min(0.5 / gradient.sqrt()).max(self.seconds[0]);
        let half_squared = seconds * seconds / 2.0;
        let bounds = |index: usize| {
            let (orbit, margin) = (&self.paths[index].0, self.groups[index].thrust_bound() * 1.1 * half_squared);
            let radius = self.groups[index].radius + margin + 4.0 * f64::EPSILON * orbit.position.length();
            MovingBox::new(Extent::around(orbit.position, radius), orbit.velocity)
        };
        let tree = KineticBvh::new(indices.iter().map(|&index| (bounds(index), index)).collect(), seconds);
        for &own in indices {
            let (own_bounds, mut near) = (bounds(own), Vec::new());
            let may_meet = |other: MovingBox| {
                let relative = other.relative_to(own_bounds);
                let tide = 1.2 * gradient * (relative.bounds.farthest() + relative.top_speed() * seconds);
                relative.grown(tide.min(2.0 * pull.most) * half_squared).reaches_origin([0.0, seconds])
            };
            tree.search(may_meet, |other| near.extend((other < own).then_some(other)));
            near.into_iter().for_each(|other| self.compare([own, other], self.approach([own, other]), meetings));
            meetings[own] = meetings[own].sooner(Meeting::none_before(seconds));
        }
    }

    /// Bounds on the relative acceleration of two groups of one host.
    fn approach(&self, pair: [usize; 2]) -> Approach {
        let ([(orbit, pull, _), (other, other_pull, _)], [a, b]) =
            (pair.map(|it| self.paths[it]), pair.map(|it| &self.groups[it]));
        let has_drag = a.flight.drag + b.flight.drag > 0.0;
        let thrust =
            if has_drag { a.thrust_bound() + b.thrust_bound() } else { a.flight.thrust.distance(b.flight.thrust) };
        let (apart, speed) = (orbit.position.distance(other.position), orbit.velocity.distance(other.velocity));
        Approach([pull + other_pull, pull.tidal(&orbit, apart, speed, thrust)])
    }

    fn compare(&self, pair: [usize; 2], approach: Approach, meetings: &mut [Meeting]) {
        let [a, b] = pair.map(|index| &self.groups[index]);
        let ([own, other], horizon) =
            (self.relative_motions(a, b), meetings[pair[0]].seconds.max(meetings[pair[1]].seconds));
        let (toward, distance) = other.pose.position.normalize_and_length();
        let (gap, velocity) = (distance - a.radius - b.radius, -other.velocity);
        let clear_for = if gap > 0.0 { approach.seconds_to_close(gap, velocity.dot(toward)) } else { 0.0 };
        let meeting = if clear_for >= horizon || (gap > a.radius + b.radius && clear_for >= self.seconds[0]) {
            Meeting::none_before(clear_for)
        } else {
            let pieces = [(a, own), (b, other)].map(|(group, motion)| Piece::all_of(self.update, group, &motion));
            first_meeting(&pieces[0], &pieces[1], velocity, approach, horizon, self.with_sensors).not_before(clear_for)
        };
        pair.into_iter().for_each(|index| meetings[index] = meetings[index].sooner(meeting));
    }

    /// The motions of two groups from the centre of the first, in axes that don't turn.
    fn relative_motions(&self, a: &CoastingGroup, b: &CoastingGroup) -> [Motion; 2] {
        let (spaces, spin) = (&self.update.globals.spaces, a.flight.trajectory.parent_spin);
        let relation = spaces.tree().relate_cells((b.host, b.state.origin.cell), (a.host, a.state.origin.cell));
        let [own, other] = [a, b].map(|it| it.motion_in_cell());
        let other = other.converted(&relation.expect("both spaces are in the table"), other.pose.position);
        [own, other].map(|mut motion| {
            motion.pose.position -= own.pose.position;
            Motion {
                velocity: motion.velocity - own.velocity + spin.cross(motion.pose.position),
                spin: motion.spin + spin,
                ..motion
            }
        })
    }
}

/// Finds the groups that `movers` could reach within some `seconds`. Each is a box in a space.
///
/// A group that is reached may be thrown at up to twice the speed of what hits it, and so is a mover too.
pub(super) fn reached_by(
    update: &SpaceUpdate<'_>,
    groups: &[CoastingGroup],
    mut movers: Vec<(SpaceId, MovingBox)>,
    seconds: f64,
) -> BTreeSet<usize> {
    let (spaces, mut lists, mut reached) = (&update.globals.spaces, BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
    for (index, group) in groups.iter().enumerate().take_while(|_| !movers.is_empty()) {
        lists.entry(group.host).or_default().push((thrown(update, group, 0.0), index));
    }
    let by_host = BTreeMap::from_iter(lists.into_iter().map(|(host, list)| (host, KineticBvh::new(list, seconds))));
    while let Some((space, bounds)) = movers.pop() {
        for host in spaces.proximity().near(spaces, space, bounds, seconds).into_iter().chain([space]) {
            let Some(index) = by_host.get(&host) else { continue };
            let there = bounds.converted(&spaces.relate(space, host), seconds);
            index.meeting(there, [0.0, seconds], |found| {
                let (group, apart) = (&groups[found], there.velocities.shifted(-groups[found].state.velocity));
                let speed = apart.centre().length() + apart.size().max_element() / 4.0;
                movers.extend(reached.insert(found).then(|| (host, thrown(update, group, speed))));
            });
        }
    }
    reached
}

/// Bounds on where a group goes, if something hits it at this `speed`.
pub(super) fn thrown(update: &SpaceUpdate<'_>, group: &CoastingGroup, speed: f64) -> MovingBox {
    let position = group.state.origin.metres(update.globals.spaces.cell_size());
    let bounds = Extent::around(position, group.radius + 4.0 * f64::EPSILON * position.length());
    MovingBox { bounds, velocities: Extent::around(group.state.velocity, 2.0 * speed) }
}
