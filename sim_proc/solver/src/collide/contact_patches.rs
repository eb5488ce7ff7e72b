//! Merges one mover's contacts into patches, removes ghost contacts at internal edges (seams), and limits their count.
//!
//! A mover that a face holds up stays above that face's plane. So it can't be meeting the side of a flush tile or the
//! edge of the next triangle, which lie beneath that plane, whatever those pieces say when they are asked alone.

use glam::DVec3;

use super::clipping::{ContactCandidate, add_candidates};
use super::convex_piece::Core;
use super::mid_phase::PairMotion;
use super::separating_axis::SeparatingAxis;
use super::speculative_sweep::{BACK_FACING, PieceSweep};
use super::{Pair, SLOP};
use crate::SignedParts;
use crate::limits::{MAX_FIXED_CONTACTS, MAX_MOVING_CONTACTS};

/// The cosine of the angle within which two normals are the same.
const SAME_NORMAL: f64 = 1.0 - 1e-6;
/// The fraction of its thickness to which a closed mesh is known to have sunk through a triangle, and not to be beyond
/// it.
const MAX_SINKING: f64 = 0.25;
/// The faces that are remembered for one piece of the mover.
const MAX_PLANES: usize = 8;

/// All that one pair has in contact along one normal.
#[derive(Clone, Copy, Debug)]
pub(super) struct Patch {
    pair: usize,
    /// Its list of contact candidates.
    list: usize,
    pub normal: DVec3,
    /// The least, at the start of the step.
    pub distance: f64,
    /// Metres by which the mover would close in the step.
    pub closing: f64,
    /// How far the mover goes before it gets there.
    pub lead: DVec3,
    pub is_face: bool,
}

#[derive(Default)]
pub(super) struct PatchScratch {
    patches: Vec<Patch>,
    lists: Vec<Vec<ContactCandidate>>,
    candidates: Vec<ContactCandidate>,
    order: Vec<(u32, f64, usize)>,
}

pub(super) struct PatchBuilder<'a, 'b> {
    /// Each with its pair and the number of the mover's piece.
    approaches: Vec<(usize, u32, PieceSweep<'a>)>,
    scratch: &'b mut PatchScratch,
}

/// The plane of a face that holds a piece of the mover.
#[derive(Clone, Copy)]
struct Plane {
    normal: DVec3,
    height: f64,
    /// How deep the piece is in it, as a distance of at most zero.
    sunk: f64,
}

impl<'a, 'b> PatchBuilder<'a, 'b> {
    pub fn new(scratch: &'b mut PatchScratch) -> Self {
        scratch.patches.clear();
        Self { approaches: Vec::with_capacity(8), scratch }
    }

    /// Notes the pieces of a pair that may meet. Returns a distance that its shapes are at least apart.
    pub fn consider(&mut self, pair: usize, pair_motion: &PairMotion<'a>) -> f64 {
        let (&PairMotion { travel, margin, .. }, slop) = (pair_motion, SLOP * pair_motion.scale);
        let mut gap = f64::INFINITY;
        let is_whole = pair_motion.for_each(|mut support, mover, piece| {
            let approach = match (pair_motion.ground(), support.core, mover.core) {
                (Some(ground), ..) => PieceSweep::over_terrain(support, mover, ground, travel, margin, slop),
                // Two sheets that sank into each other at all would have changed sides.
                (None, Core::Triangle { .. }, Core::Triangle { normal, .. }) => {
                    support.radius = slop;
                    let mut approach = PieceSweep::new(support, mover, travel, margin, slop);
                    approach.face_outward(
                        normal * pair_motion.mover.size.winding,
                        MAX_SINKING * pair_motion.mover.size.thickness(),
                    );
                    // The inside of a closed mesh touches nothing.
                    Some(approach)
                        .filter(|it| it.axis.normal.dot(normal) * pair_motion.mover.size.winding < BACK_FACING)
                }
                _ => Some(PieceSweep::new(support, mover, travel, margin, slop)),
            };
            let Some(mut approach) = approach else { return };
            gap = gap.min(approach.axis.distance);
            if approach.is_near() {
                approach.advance();
                let is_from_beneath =
                    pair_motion.ground().is_some_and(|ground| approach.axis.normal.dot(ground.up) < -0.1);
                if approach.is_near() && !is_from_beneath {
                    self.approaches.push((pair, piece, approach));
                }
            }
        });
        if is_whole { gap } else { gap.min(margin) }
    }

    /// Makes the patches. Returns how many were left out, past the limits.
    pub fn settle(&mut self, pairs: &[Pair]) -> u32 {
        let PatchScratch { patches, lists, candidates, order } = self.scratch;
        // What is deepest comes first, and a face before an edge that is as deep.
        let has_rivals = self.approaches.len() > 1;
        let rank =
            |it: &PieceSweep<'_>| it.gap - if has_rivals && it.time == 0.0 && it.is_on_face() { it.slop } else { 0.0 };
        order.clear();
        order.extend(self.approaches.iter().enumerate().map(|(index, (_, piece, it))| (*piece, rank(it), index)));
        order.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)).then(a.2.cmp(&b.2)));
        for run in order.chunk_by(|a, b| a.0 == b.0) {
            let mut planes = arrayvec::ArrayVec::<Plane, MAX_PLANES>::new();
            for &(.., index) in run {
                let (pair, _, approach) = &mut self.approaches[index];
                let Some(is_face) = find_candidates(approach, &planes, candidates) else { continue };
                let (normal, distance) = (approach.axis.normal, approach.first_distance());
                if is_face && run.len() > 1 && planes.iter().all(|plane| plane.normal.dot(normal) < SAME_NORMAL) {
                    _ = planes.try_push(Plane {
                        normal,
                        height: approach.support.extent(normal),
                        sunk: distance.negative_part(),
                    });
                }

                let (lead, closing) = (approach.travel * approach.time, approach.closing());
                let same =
                    patches.iter().position(|patch| patch.pair == *pair && patch.normal.dot(normal) > SAME_NORMAL);
                let list = same.unwrap_or(patches.len());
                if same.is_none() {
                    patches.push(Patch { pair: *pair, list, normal, distance, closing, lead, is_face });
                    lists.resize_with(lists.len().max(list + 1), Vec::new);
                    lists[list].clear();
                }
                patches[list].distance = patches[list].distance.min(distance);
                lists[list]
                    .extend(candidates.iter().map(|&(point, gap)| (point - lead, gap + closing * approach.time)));
            }
        }
        let left_out = if patches.len() > MAX_MOVING_CONTACTS / 2 { limit(patches, pairs) } else { 0 };
        patches.sort_unstable_by_key(|patch| (patch.pair, patch.list));
        left_out
    }

    pub fn of(&self, pair: usize) -> impl Iterator<Item = (&Patch, &[ContactCandidate])> {
        let PatchScratch { patches, lists, .. } = &*self.scratch;
        let own = &patches[patches.partition_point(|patch| patch.pair < pair)..];
        own.iter().take_while(move |patch| patch.pair == pair).map(|patch| (patch, &lists[patch.list][..]))
    }
}

/// Fills `candidates`, unless the contact is only a seam beneath one of the `planes`. Says whether it is on a face.
fn find_candidates(
    approach: &mut PieceSweep<'_>,
    planes: &[Plane],
    candidates: &mut Vec<ContactCandidate>,
) -> Option<bool> {
    let slop = approach.slop;
    for plane in planes {
        if plane.normal.dot(approach.axis.normal) > SAME_NORMAL {
            continue;
        }
        let is_beneath = approach.support.extent(plane.normal) <= plane.height + slop;
        let face = approach.support.face_normal(plane.normal).filter(|face| face.dot(plane.normal) > 0.5);
        let face = face.map(|face| SeparatingAxis::along(&approach.support, &approach.mover, face));
        match face.filter(|face| face.distance >= plane.sunk - slop) {
            Some(face) if face.normal.dot(approach.axis.normal) > SAME_NORMAL => {}
            Some(face) => approach.take_face(face),
            None if is_beneath => return None,
            None => {}
        }
    }

    let PieceSweep { support, mover, travel, margin, axis, time, .. } = &*approach;
    candidates.clear();
    let margin = margin + approach.closing().positive_part() * (1.0 - time);
    add_candidates(support, &mover.moved(travel * time), axis, margin, slop, candidates);
    let is_face = approach.is_on_face();
    let is_seam = |plane: &Plane| {
        let is_beneath =
            |&(point, gap): &ContactCandidate| (point - axis.normal * gap).dot(plane.normal) <= plane.height + slop;
        plane.normal.dot(axis.normal) < 1.0 - 1e-4 && candidates.iter().all(is_beneath)
    };
    (!candidates.is_empty() && (is_face || !planes.iter().any(is_seam))).then_some(is_face)
}

/// Keeps the deepest patches, and of equal ones those with the parts that are nearest in number.
fn limit(patches: &mut Vec<Patch>, pairs: &[Pair]) -> u32 {
    let rank = |patch: &Patch| pairs[patch.pair].own.abs_diff(pairs[patch.pair].other);
    patches.sort_by(|a, b| a.distance.total_cmp(&b.distance).then(rank(a).cmp(&rank(b))));
    let mut room = [MAX_FIXED_CONTACTS, MAX_MOVING_CONTACTS];
    for pair in pairs.iter().filter(|pair| pair.moved.is_finite()) {
        let room = &mut room[usize::from(pair.other_is_dynamic)];
        *room = room.saturating_sub(pair.manifolds.into());
    }
    let before = patches.len();
    patches.retain(|patch| {
        let room = &mut room[usize::from(pairs[patch.pair].other_is_dynamic)];
        room.checked_sub(1).map(|left| *room = left).is_some()
    });
    (before - patches.len()) as u32
}
