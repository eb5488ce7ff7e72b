//! Colours the contact graph, so that constraints can be solved side by side in lanes and on threads.
//!
//! No two constraints of a colour share a body. The colours follow from the order of the constraints alone, so neither
//! the count of lanes nor that of threads changes a result.

use rayon::prelude::*;

use super::{BodyRecord, MAX_LANES, SimdFloat, SimdVec3};

/// Stands for an end that is immovable, and fills unused lanes. Its record is zero.
pub(crate) const NO_BODY: u32 = 0;

/// Colours for constraints between two bodies. Those of a body that has more are solved one at a time.
const PAIR_COLOURS: u32 = 40;
/// The colour of those. The colours after it are for constraints with one body, which thus have the last word.
const OVERFLOW: u32 = PAIR_COLOURS;
const COLOURS: usize = 64;
/// The fewest groups that are worth handing to another thread.
const MIN_CHUNK: usize = 24;

/// The constraints that share one set of lanes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LaneGroup {
    bodies: [[u32; MAX_LANES]; 2],
    constraints: [u32; MAX_LANES],
    count: u8,
    /// Whether the first end of every constraint is [`NO_BODY`].
    pub is_one_sided: bool,
}

#[derive(Debug, Default)]
pub(crate) struct ColourSchedule {
    groups: Vec<LaneGroup>,
    /// The end of each colour's groups, and whether they can be solved at once.
    colours: Vec<(usize, bool)>,
    bodies: usize,
    taken: Vec<u64>,
    chosen: Vec<u8>,
}

/// Records that the threads of one colour share.
struct Shared<S>(*mut BodyRecord<S>);

// SAFETY: `ColourSchedule::sweep` has threads reach different records through it.
unsafe impl<S: Send> Sync for Shared<S> {}

impl LaneGroup {
    /// The number of the constraint in each lane that is used.
    #[inline(always)]
    pub fn constraints(&self) -> &[u32] {
        &self.constraints[..self.count.into()]
    }

    /// The records of the bodies at one end.
    #[inline(always)]
    pub fn gather<W: SimdFloat>(&self, end: usize, records: &[BodyRecord<W::Scalar>]) -> [W; 8] {
        W::gather(
            #[inline(always)]
            |lane| records[self.bodies[end][lane] as usize],
        )
    }
}

impl ColourSchedule {
    /// Groups constraints, each given by its two bodies, which are numbered below `bodies`.
    pub fn arrange(&mut self, lanes: usize, bodies: usize, constraints: impl Iterator<Item = [u32; 2]>) {
        self.bodies = bodies;
        self.taken.clear();
        self.taken.resize(bodies, 0);
        self.chosen.clear();
        let ends: Vec<_> = constraints.collect();
        let mut counts = [0_usize; COLOURS];
        for &[a, b] in &ends {
            assert!(a != b && b != NO_BODY, "a constraint's second end yields, and isn't its first");
            let allowed = if a == NO_BODY { u64::MAX << (OVERFLOW + 1) } else { (1 << PAIR_COLOURS) - 1 };
            let free = allowed & !(self.taken[a as usize] | self.taken[b as usize]);
            let colour = if free == 0 { OVERFLOW } else { free.trailing_zeros() };
            self.taken[a as usize] |= u64::from(a != NO_BODY) << colour;
            self.taken[b as usize] |= 1 << colour;
            self.chosen.push(colour as u8);
            counts[colour as usize] += 1;
        }

        let mut next = [0; COLOURS];
        self.groups.clear();
        self.colours.clear();
        for (colour, count) in (0..).zip(counts).filter(|&(_, count)| count > 0) {
            next[colour as usize] = self.groups.len();
            let end = self.groups.len() + if colour == OVERFLOW { count } else { count.div_ceil(lanes) };
            self.groups.resize(end, LaneGroup { is_one_sided: colour > OVERFLOW, ..LaneGroup::default() });
            self.colours.push((end, colour != OVERFLOW));
        }
        for ((constraint, [a, b]), &colour) in (0..).zip(ends).zip(&self.chosen) {
            let group = &mut self.groups[next[colour as usize]];
            let lane = usize::from(group.count);
            (group.bodies[0][lane], group.bodies[1][lane], group.constraints[lane]) = (a, b, constraint);
            group.count += 1;
            next[colour as usize] += usize::from(lane + 1 == lanes || u32::from(colour) == OVERFLOW);
        }
    }

    pub fn groups(&self) -> &[LaneGroup] {
        &self.groups
    }

    /// Has `solve` change the linear and angular velocities of each group's two ends, one colour after another.
    pub fn sweep<W: SimdFloat, T: Send>(
        &self,
        items: &mut [T],
        records: &mut [BodyRecord<W::Scalar>],
        solve: impl Fn(&LaneGroup, &mut T, &mut [SimdVec3<W>; 4]) + Sync,
    ) {
        assert!(records.len() >= self.bodies && items.len() == self.groups.len());
        let shared = &Shared(records.as_mut_ptr());
        let run = |groups: &[LaneGroup], items: &mut [T]| {
            W::enabled(
                #[inline(always)]
                || {
                    for (group, item) in groups.iter().zip(items) {
                        // SAFETY: `arrange` indexed a list of `self.bodies` items with every body. Groups that run
                        // at once are of one colour, so they share no body, and only the last has unused lanes.
                        unsafe { visit(group, item, shared, &solve) }
                    }
                },
            );
        };
        let (mut start, threads) = (0, rayon::current_num_threads());
        for &(end, is_independent) in &self.colours {
            let (groups, items) = (&self.groups[start..end], &mut items[start..end]);
            let shares = threads.min(groups.len() / MIN_CHUNK);
            if is_independent && shares > 1 {
                let share = groups.len().div_ceil(shares);
                groups
                    .par_chunks(share)
                    .zip(items.par_chunks_mut(share))
                    .for_each(|(groups, items)| run(groups, items));
            } else {
                run(groups, items);
            }
            start = end;
        }
    }
}

/// # Safety
///
/// Each of the group's bodies must have a record in `shared`, which no other thread reaches meanwhile.
#[inline(always)]
unsafe fn visit<W: SimdFloat, T>(
    group: &LaneGroup,
    item: &mut T,
    shared: &Shared<W::Scalar>,
    solve: &impl Fn(&LaneGroup, &mut T, &mut [SimdVec3<W>; 4]),
) {
    let mut velocities = [SimdVec3::zero(); 4];
    for end in 0..2 {
        if end == 1 || !group.is_one_sided {
            let [a, b, c, d, e, f, ..] = W::gather(
                #[inline(always)]
                // SAFETY: the caller vouches for the record.
                |lane| unsafe { *shared.0.add(group.bodies[end][lane] as usize) },
            );
            (velocities[2 * end], velocities[2 * end + 1]) = (SimdVec3(a, b, c), SimdVec3(d, e, f));
        }
    }
    solve(group, item, &mut velocities);
    for end in 0..2 {
        if end == 1 || !group.is_one_sided {
            let (SimdVec3(a, b, c), SimdVec3(d, e, f)) = (velocities[2 * end], velocities[2 * end + 1]);
            W::scatter(
                [a, b, c, d, e, f],
                #[inline(always)]
                // SAFETY: the caller vouches for the record.
                |lane, record| unsafe { *shared.0.add(group.bodies[end][lane] as usize) = record },
            );
        }
    }
    if usize::from(group.count) < W::LANES || (!group.is_one_sided && group.bodies[0][0] == NO_BODY) {
        // SAFETY: the caller vouches for the record. A body that isn't finite must not spread to others through it.
        unsafe { *shared.0.add(NO_BODY as usize) = BodyRecord::default() };
    }
}
