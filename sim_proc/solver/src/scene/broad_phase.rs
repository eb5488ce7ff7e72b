//! The broad phase: finds the pairs of parts whose boxes overlap.
//!
//! Each part has an enlarged bounding box (a fat AABB), and searches again only when it may leave that. The trees'
//! shapes depend on their history, so their results are sorted.

use glam::DVec3;
use parry3d_f64::bounding_volume::{Aabb, BoundingVolume};
use parry3d_f64::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::PhysicsScene;
use crate::body::{Body, BodyMotion, GROUND};
use crate::collide::{MARGIN, Pair, swept};
use crate::limits::{MAX_FIXED_NEIGHBOURS, MAX_MOVING_NEIGHBOURS, MAX_SWEEP};
use crate::part::Part;
use crate::slab::{Slab, put};
use crate::solve::MIN_CHUNK;
use crate::{Exclusions, PartRole};

/// The fraction of its scale by which a part's box is larger than it need be.
const AABB_MARGIN: f64 = 0.08;
/// The steps of its present motion that it has room for.
const STEPS_AHEAD: f64 = 3.0;
/// Metres in a step past which a common motion is left out of the boxes, so that a convoy's are short.
const MIN_DRIFT: f64 = 1.0;
/// The parts from which a body searches once as a whole before they do.
const MANY_PARTS: usize = 8;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Proxy {
    bounds: Aabb,
    /// Which tree it is in, if any: that of the fixed parts, or that of the rest.
    tree: Option<u8>,
    /// Whether it has yet to look for pairs, or has in this step.
    has_moved: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct BroadPhase {
    /// One for each slot of the parts.
    proxies: Vec<Proxy>,
    moved: Vec<u32>,
    /// How far the boxes of moving parts go in this step, beyond what they hold.
    drift: DVec3,
    #[serde(skip)]
    trees: Option<[PartTree; 2]>,
}

#[derive(Clone, Default)]
struct PartTree {
    boxes: Bvh,
    workspace: BvhWorkspace,
    /// The changes since it was built.
    wear: usize,
}

/// The kind of pair that two parts with overlapping boxes make.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum PairKind {
    /// The mover, whether the support is dynamic, how far apart their numbers are, and the support.
    Pair(u32, bool, u32, u32),
    OverlapPair([u32; 2]),
}

impl PartTree {
    fn build(proxies: &[Proxy], tree: u8) -> Self {
        let leaves = proxies.iter().enumerate().filter(|(_, proxy)| proxy.tree == Some(tree));
        let leaves = leaves.map(|(number, proxy)| (number, proxy.bounds));
        let mut boxes = Bvh::new();
        // Parry's builder takes a tree of one or two leaves to have them numbered from 0.
        if leaves.clone().nth(2).is_some() {
            boxes = Bvh::from_iter(BvhBuildStrategy::Binned, leaves);
        } else {
            leaves.for_each(|(number, bounds)| boxes.insert(bounds, number as u32));
        }
        Self { boxes, ..Self::default() }
    }
}

impl BroadPhase {
    pub fn add(&mut self, number: u32, part: &Part) {
        put(&mut self.proxies, number, Proxy { bounds: Aabb::new_invalid(), tree: None, has_moved: false });
        if let Some(collider) = part.state.collider.as_ref().filter(|_| part.state.role == PartRole::Fixed) {
            let depth = collider.ground.map_or(DVec3::ZERO, |ground| ground.up * -ground.depth);
            self.place(number, 0, swept(part.bounds(part.local), depth));
        }
    }

    pub fn remove(&mut self, number: u32) {
        if let (Some(tree), Some(trees)) = (self.proxies[number as usize].tree.take(), &mut self.trees) {
            let boxes = &mut trees[usize::from(tree)].boxes;
            if boxes.leaf_node(number).is_some() {
                boxes.remove(number);
            }
        }
    }

    fn place(&mut self, number: u32, tree: u8, bounds: Aabb) {
        let proxy = &mut self.proxies[number as usize];
        (proxy.bounds, proxy.tree) = (bounds, Some(tree));
        self.look_again(number);
    }

    /// Marks a part to search for pairs in the next step.
    pub fn look_again(&mut self, number: u32) {
        if !std::mem::replace(&mut self.proxies[number as usize].has_moved, true) {
            self.moved.push(number);
        }
    }

    fn update_trees(&mut self) {
        let Some(trees) = &mut self.trees else {
            return self.trees = Some([0, 1].map(|tree| PartTree::build(&self.proxies, tree)));
        };
        for (which, tree) in (0..).zip(trees) {
            let moved = self.moved.iter().map(|&number| (number, &self.proxies[number as usize]));
            let moved = moved.filter(|(_, proxy)| proxy.tree == Some(which));
            let (count, leaves) = (moved.clone().count(), tree.boxes.leaf_count() as usize);
            tree.wear += count;
            if count > 2 * leaves + 2 || tree.wear > 16 * leaves + 16 {
                *tree = PartTree::build(&self.proxies, which);
            } else if count > leaves / 8 + 2 {
                moved.for_each(|(number, proxy)| _ = tree.boxes.insert_or_update_partially(proxy.bounds, number, 0.0));
                tree.boxes.refit(&mut tree.workspace);
            } else {
                moved.for_each(|(number, proxy)| tree.boxes.insert(proxy.bounds, number));
            }
        }
    }

    fn search<'a>(&'a self, tree: usize, area: &'a Aabb) -> impl Iterator<Item = u32> + 'a {
        self.trees.as_ref().expect("a tick has built the trees")[tree].boxes.intersect_aabb(area)
    }

    /// The parts that may be in `area` now, in no fixed order.
    pub fn near(&self, area: &Aabb) -> Vec<u32> {
        self.search(0, area).chain(self.search(1, &swept(*area, -self.drift))).collect()
    }

    /// The box of a part that isn't fixed, to hold against those that are.
    fn in_full(&self, bounds: Aabb) -> Aabb {
        if self.drift.length_squared() <= MAX_SWEEP * MAX_SWEEP { swept(bounds, self.drift) } else { bounds }
    }

    /// Whether the boxes of a pair still overlap. The first isn't fixed.
    pub fn keeps(&self, [own, other]: [u32; 2]) -> bool {
        let (own, other) = (&self.proxies[own as usize], &self.proxies[other as usize]);
        let bounds = if other.tree == Some(0) { self.in_full(own.bounds) } else { own.bounds };
        !(own.has_moved || other.has_moved) || bounds.intersects(&other.bounds)
    }

    pub fn has_any_moved(&self) -> bool {
        !self.moved.is_empty()
    }

    /// Ends a step's search. Those that must search `again` found more than they could keep.
    pub fn finish(&mut self, again: &[u32]) {
        self.moved.drain(..).for_each(|number| self.proxies[number as usize].has_moved = false);
        again.iter().for_each(|&number| self.look_again(number));
    }
}

impl PhysicsScene {
    /// Gives a new box to each part that could leave its own in a step of `seconds`.
    pub(super) fn move_boxes(&mut self, seconds: f64) {
        let drift = self.common_drift(seconds);
        let had_drift = std::mem::replace(&mut self.broad.drift, drift) != DVec3::ZERO;
        let (parts, proxies, gravity) = (&self.parts, &self.broad.proxies, self.gravity);
        let bodies = self.bodies.slots.par_iter_mut().zip(&self.states).with_min_len(2 * MIN_CHUNK);
        let boxes = bodies.fold(Vec::new, |mut boxes, (body, state)| {
            let Some(body) = body.as_mut().filter(|_| state.awake) else { return boxes };
            if body.has_new_forces {
                Self::sum_forces(body, state, parts, gravity);
            }
            // A body that the drift leaves far behind is swept as if there were none.
            let travels = [state.velocity * seconds - drift, state.velocity * seconds];
            let travel = travels.into_iter().find(|it| it.length_squared() <= MAX_SWEEP * MAX_SWEEP);
            let (travel, turn) = (travel.unwrap_or_default(), (state.spin.length() * seconds).min(2.0));
            let fall = if state.is_dynamic { body.acceleration.length() * seconds * seconds } else { 0.0 };
            body.slack -= state.shift.length() + state.turn * body.reach;
            if !had_drift && drift == DVec3::ZERO && body.slack > travel.length() + turn * body.reach + fall {
                return boxes;
            }
            body.slack = f64::INFINITY;
            for (number, part) in
                body.parts.iter().map(|&it| (it, &parts[it])).filter(|it| it.1.state.collider.is_some())
            {
                let pose = state.pose() * part.local;
                let (tight, scale) = (part.bounds(pose).loosened(MARGIN * part.size.scale), part.size.scale);
                let swing = (part.bounds_spin(pose, state.spin).length() * seconds).min(2.0) * part.reach + fall;
                let ahead = if travel.length_squared() < scale * scale { STEPS_AHEAD } else { 1.0 };
                let (mut bounds, roomy) = (
                    proxies[number as usize].bounds,
                    swept(tight, travel * ahead).loosened(swing + AABB_MARGIN * scale),
                );
                let is_baggy = bounds.extents().element_sum() > roomy.extents().element_sum() + scale;
                if is_baggy || !bounds.contains(&swept(tight, travel).loosened(swing)) {
                    bounds = roomy;
                    boxes.push((number, bounds));
                }
                body.slack = body.slack.min((tight.mins - bounds.mins).min(bounds.maxs - tight.maxs).min_element());
            }
            boxes
        });
        for (number, bounds) in boxes.collect::<Vec<_>>().into_iter().flatten() {
            self.broad.place(number, 1, bounds);
        }
    }

    /// Lets queries find the parts that have been added or moved since the last step.
    pub(super) fn prepare_queries(&mut self, seconds: f64) {
        if self.states.iter().any(|state| state.awake && state.jumped) {
            self.move_boxes(seconds);
        }
        self.broad.update_trees();
    }

    /// How far most bodies go in a step, if that is far and none is asleep.
    fn common_drift(&self, seconds: f64) -> DVec3 {
        let awake = self.states.iter().filter(|state| state.awake);
        let is_fast = |state: &&BodyMotion| (state.velocity * seconds).length_squared() > MIN_DRIFT * MIN_DRIFT;
        if !self.sleeping.is_empty() || awake.clone().take(64).filter(is_fast).count() <= self.awake.min(64) / 2 {
            return DVec3::ZERO;
        }
        let median = |axis: usize| {
            let mut speeds: Vec<_> = awake.clone().map(|state| state.velocity[axis]).collect();
            *speeds.select_nth_unstable_by(self.awake / 2, f64::total_cmp).1 * seconds
        };
        DVec3::new(median(0), median(1), median(2))
    }

    /// Adds the pairs of the parts that have new boxes. Returns those that found more than they may keep.
    pub(super) fn find_pairs(&mut self) -> Vec<u32> {
        self.broad.update_trees();
        let isolated = self.isolated_bodies();
        let found = self.broad.moved.par_iter().with_min_len(MIN_CHUNK / 2).fold(
            Default::default,
            |(mut found, mut over): (Vec<_>, Vec<_>), &number| {
                let start = found.len();
                self.search_around(number, &isolated, &mut found);
                // Many parts at one point would otherwise make a list that grows as the square of their count.
                let most =
                    if self.parts[number].state.role == PartRole::Fixed { usize::MAX } else { MAX_FIXED_NEIGHBOURS };
                if found.len() - start > MAX_MOVING_NEIGHBOURS {
                    let crowd = limit_crowd(&mut found, start, most);
                    over.extend((crowd > 0).then_some((number, crowd)));
                }
                (found, over)
            },
        );
        let (found, over): (Vec<_>, Vec<_>) = found.collect();
        let (mut found, mut again) = (found.concat(), Vec::new());
        for (number, left_out) in over.into_iter().flatten() {
            again.push(number);
            self.report.left_out += left_out;
        }
        found.sort_unstable();
        found.dedup();
        for found in found {
            match found {
                PairKind::OverlapPair(parts) => {
                    _ = self.overlaps.insert(parts, super::contact_reports::OverlapPair::NEW)
                }
                PairKind::Pair(own, other_is_dynamic, _, other) if !self.add_pair(own, other, other_is_dynamic) => {
                    self.report.left_out += 1;
                    again.push(own);
                }
                PairKind::Pair(..) => {}
            }
        }
        again
    }

    /// The bodies of many parts whose boxes hold no part of any other that moves, in order. Their parts would only
    /// find each other.
    fn isolated_bodies(&self) -> Vec<u32> {
        if self.welds < MANY_PARTS || self.broad.moved.len() < MANY_PARTS {
            return Vec::new();
        }
        let is_isolated = |&(number, body): &(u32, &Body)| {
            let proxies = body.parts.iter().map(|&part| &self.broad.proxies[part as usize]);
            body.parts.len() >= MANY_PARTS && proxies.clone().any(|proxy| proxy.has_moved) && {
                let bounds = proxies.fold(Aabb::new_invalid(), |all, proxy| all.merged(&proxy.bounds));
                self.broad.search(1, &bounds).all(|other| self.parts[other].body == number)
            }
        };
        self.bodies.iter().filter(is_isolated).map(|(number, _)| number).collect()
    }

    fn search_around(&self, number: u32, isolated: &[u32], found: &mut Vec<PairKind>) {
        let (broad, proxy) = (&self.broad, &self.broad.proxies[number as usize]);
        let part = &self.parts[number];
        let mut consider = |other: u32| {
            // Of two that have both moved, each would find the other.
            let is_left_to_other = broad.proxies[other as usize].has_moved && other > number;
            if other != number && !is_left_to_other {
                found.extend(self.relate([number, other], [part, &self.parts[other]]));
            }
        };
        match proxy.tree {
            Some(0) => broad.search(1, &swept(proxy.bounds, -broad.drift)).for_each(consider),
            Some(_) => {
                broad.search(0, &broad.in_full(proxy.bounds)).for_each(&mut consider);
                if isolated.binary_search(&part.body).is_err() {
                    broad.search(1, &proxy.bounds).for_each(consider);
                }
            }
            None => {}
        }
    }

    /// The pair that two parts make, unless it exists already or they can't collide.
    fn relate(&self, numbers: [u32; 2], [a, b]: [&Part; 2]) -> Option<PairKind> {
        let (colliders, is_dynamic) =
            ([a.collider(), b.collider()], [a, b].map(|part| self.states[part.body as usize].is_dynamic));
        if a.body == b.body || !colliders[0].layers.meet(colliders[1].layers) {
            return None;
        }
        let sides = [(colliders[0], b), (colliders[1], a)];
        let exclusions = sides.into_iter().filter_map(|(own, other)| Some((own.exclusions.as_deref()?, other)));
        if exclusions.clone().any(|(own, other)| own.ignores.contains(&other.state.tag)) {
            return None;
        }
        let is_ridden = |(own, other): (&Exclusions, &Part)| {
            let tags = || self.bodies[other.body].parts.iter().map(|&part| self.parts[part].state.tag);
            !own.rides.is_empty() && tags().any(|tag| own.rides.contains(&tag))
        };
        let is_rider = exclusions.clone().any(is_ridden);
        let has_character = [a, b].iter().any(|part| part.state.role == PartRole::Character);
        if colliders[0].sensor || colliders[1].sensor || (has_character && (is_dynamic == [false; 2] || is_rider)) {
            let is_reversed = a.body == GROUND || (b.body != GROUND && numbers[1] < numbers[0]);
            let parts = if is_reversed { [numbers[1], numbers[0]] } else { numbers };
            return (!self.overlaps.contains_key(&parts)).then_some(PairKind::OverlapPair(parts));
        }
        let rank = |part: &Part, is_dynamic: bool| (!is_dynamic, part.size.half.length_squared(), !part.state.tag);
        let own = usize::from(rank(b, is_dynamic[1]) < rank(a, is_dynamic[0]));
        let (mover, support) = ([a, b][own], [a, b][1 - own]);
        let tags = [a.state.tag.min(b.state.tag), a.state.tag.max(b.state.tag)];
        let is_known = self.bodies[mover.body].contacts.find(numbers[own], numbers[1 - own]).is_ok();
        // The box of a planet's tile reaches far down, and so far to the sides.
        let is_aside = support.collider().ground.is_some_and(|ground| {
            let bounds = self.broad.in_full(self.broad.proxies[numbers[own] as usize].bounds);
            let across = (bounds.center() - support.local * support.size.centre).cross(ground.up).length();
            across > bounds.half_extents().length() + support.size.half.length()
        });
        let is_new = is_dynamic[own] && !is_known && !is_aside && !is_rider && !self.no_collision.contains_key(&tags);
        is_new.then_some(PairKind::Pair(
            numbers[own],
            is_dynamic[1 - own],
            numbers[0].abs_diff(numbers[1]),
            numbers[1 - own],
        ))
    }

    /// Says whether there was room for it.
    fn add_pair(&mut self, own: u32, other: u32, other_is_dynamic: bool) -> bool {
        let (body, other_body) = (self.parts[own].body, self.parts[other].body);
        let is_welded = [body, other_body].iter().any(|&body| !self.bodies[body].welds.is_empty());
        let contacts = &mut self.bodies[body].contacts;
        if contacts.pairs.len() >= MAX_MOVING_NEIGHBOURS {
            let [start, end] = [own, own + 1].map(|part| contacts.pairs.partition_point(|pair| pair.own < part));
            let moving = || contacts.pairs[start..end].iter().filter(|pair| pair.other_is_dynamic).count();
            if end - start >= MAX_FIXED_NEIGHBOURS || (other_is_dynamic && moving() >= MAX_MOVING_NEIGHBOURS) {
                return false;
            }
        }
        let place = contacts.find(own, other).expect_err("it is new");
        contacts.pairs.insert(place, Pair::new(own, other, other_body, other_is_dynamic, is_welded));
        if other_body != GROUND {
            self.bodies[other_body].owners.push(body);
        }
        true
    }

    /// Removes every pair that a body is in. Its parts look for them again.
    pub(super) fn drop_pairs(&mut self, number: u32) {
        self.drop_pairs_if(number, |_, _| true);
    }

    pub(super) fn drop_pairs_if(&mut self, number: u32, is_dropped: impl Fn(&Slab<Part>, &Pair) -> bool) {
        let mut holders = self.bodies[number].owners.clone();
        holders.push(number);
        holders.sort_unstable();
        holders.dedup();
        for holder in holders {
            let is_dropped = |parts: &Slab<Part>, pair: &Pair| {
                (holder == number || pair.other_body == number) && is_dropped(parts, pair)
            };
            self.drop_held(holder, is_dropped);
        }
        self.bodies[number].parts.iter().for_each(|&part| self.broad.look_again(part));
    }

    /// Removes pairs that one body holds, and wakes it if any was in contact.
    pub(super) fn drop_held(&mut self, holder: u32, is_dropped: impl Fn(&Slab<Part>, &Pair) -> bool) {
        let mut dropped = Vec::new();
        self.bodies[holder].contacts.retain(|pair| {
            dropped.extend(is_dropped(&self.parts, pair).then_some(*pair));
            dropped.last().is_none_or(|last| (last.own, last.other) != (pair.own, pair.other))
        });
        for pair in dropped {
            self.remove_pair_owner(holder, pair.other_body);
            if pair.is_touching || pair.has_touched {
                self.report.changed.push([pair.own, pair.other].map(|part| self.parts[part].state.tag));
            }
            if pair.manifolds > 0 {
                self.wake(holder);
                self.bodies[holder].contacts.given.clear();
            }
        }
    }

    /// Notes that `holder` has one pair fewer with `body`.
    pub(super) fn remove_pair_owner(&mut self, holder: u32, body: u32) {
        let owners = &mut self.bodies[body].owners;
        if let Some(place) = owners.iter().rposition(|&owner| owner == holder) {
            owners.swap_remove(place);
        }
    }

    /// Frees the parts that have been removed.
    pub(super) fn forget_removed(&mut self) {
        let removed = std::mem::take(&mut self.removed);
        if removed.iter().any(|&part| self.parts[part].state.role == PartRole::Fixed) {
            let is_gone = |pair: &Pair| pair.other_body == GROUND && removed.contains(&pair.other);
            let holders = self.bodies.iter().filter(|(_, body)| body.contacts.pairs.iter().any(is_gone));
            for holder in holders.map(|(number, _)| number).collect::<Vec<_>>() {
                self.drop_held(holder, |_, pair| is_gone(pair));
            }
        }
        if !removed.is_empty() {
            self.forget_overlaps(|part| removed.contains(&part));
            self.broad.moved.retain(|part| !removed.contains(part));
            removed.into_iter().for_each(|part| _ = self.parts.remove(part));
        }
    }
}

/// Cuts down what one part has found, from `start` on, to the nearest in number. Returns how many it left out.
fn limit_crowd(found: &mut Vec<PairKind>, start: usize, most_fixed: usize) -> u64 {
    let mut own = found.split_off(start);
    let key = |found: &PairKind| match *found {
        PairKind::Pair(own, _, apart, other) => (apart, own, other),
        PairKind::OverlapPair([a, b]) => (a.abs_diff(b), a, b),
    };
    own.sort_unstable_by_key(key);
    let (count, mut room) = (own.len(), [most_fixed, MAX_MOVING_NEIGHBOURS]);
    found.extend(own.into_iter().filter(|found| {
        let room = &mut room[usize::from(matches!(found, PairKind::Pair(_, true, ..)))];
        room.checked_sub(1).map(|left| *room = left).is_some()
    }));
    (count + start - found.len()) as u64
}
