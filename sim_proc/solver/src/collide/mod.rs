//! The narrow phase: from pairs of parts to contact manifolds.
//!
//! Of each pair, the smaller part that is dynamic is the mover, and its body holds the pair. The other is its support.
//! So one thread sees all that a shape rests on, which is what it takes to hide the seams between supports.
//!
//! Contacts are speculative: they are made before the shapes meet, and let them close by no more than their gap.

mod clipping;
mod contact_patches;
mod convex_piece;
mod manifold;
mod mid_phase;
mod separating_axis;
mod speculative_sweep;

use std::borrow::Cow;
use std::cell::RefCell;

use glam::DVec3;
use serde::{Deserialize, Serialize};

pub(crate) use manifold::Manifold;
pub(crate) use mid_phase::swept;

use crate::SignedParts;
use crate::body::BodyMotion;
use crate::limits::MAX_SWEEP;
use crate::part::{Part, PartRole};
use crate::simd::prefetch;
use crate::slab::Slab;
use contact_patches::PatchBuilder;
use mid_phase::PairMotion;

/// The fraction of a pair's scale by which a distance may be wrong. A lower step than this isn't felt.
pub(crate) const SLOP: f64 = 2e-3;
/// The fraction of a pair's scale within which shapes at rest have a manifold.
pub(crate) const MARGIN: f64 = 0.0125;
/// Metres within which a character touches something. Its controller keeps it half as far from everything.
pub(crate) const CHARACTER_TOUCH: f64 = 0.02;
/// The fraction of a pair's scale by which its shapes may move before their manifold is made again.
/// The second is for one that can wobble as it rolls.
const REUSE: [f64; 2] = [0.01, 1e-4];
/// Radians that a shape may turn from one collision pass to the next.
const MAX_TURN: f64 = 0.3;

/// Two parts whose boxes overlap.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Pair {
    pub own: u32,
    pub other: u32,
    pub other_body: u32,
    /// How many of the body's manifolds are this pair's.
    pub manifolds: u16,
    /// Whether the caller has been told that they touch.
    pub is_touching: bool,
    /// Whether they have touched in this tick.
    pub has_touched: bool,
    /// Whether they may touch in this step.
    pub is_near: bool,
    pub other_is_dynamic: bool,
    /// Whether either body has welds, whose loads depend on what this pair gives.
    pub is_welded: bool,
    with_character: bool,
    can_wobble: bool,
    /// The normal impulse in the last tick in which they touched.
    pub impulse: f64,
    /// A lower bound on their distance when the manifolds were last built.
    gap: f64,
    /// The most that one has moved against the other since then.
    moved: f64,
    scale: f64,
    reaches: [f64; 2],
}

/// The pairs that one body holds, in order of their parts, and their manifolds in the same order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct BodyContacts {
    pub pairs: Vec<Pair>,
    pub manifolds: Vec<Manifold>,
    /// The pairs that began to touch in this tick.
    #[serde(skip)]
    pub began: Vec<ContactStart>,
    /// For each pair in which a part of a welded body was pressed in the last step: the two parts, and the impulse and
    /// the angular impulse about this body's centre of mass that this body was given.
    pub given: Vec<([u32; 2], [DVec3; 2])>,
}

/// Where a pair first touched.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ContactStart {
    pub parts: [u32; 2],
    pub point: DVec3,
    /// Out of the support.
    pub normal: DVec3,
}

/// A summary of a body's contacts, from which its island's substep plan is chosen.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ContactDemands {
    /// The collision passes that would follow its pairs through the step.
    pub passes: f64,
    /// Manifolds that were left out, past the limits.
    pub left_out: u32,
    pub is_near: bool,
    pub has_restitution: bool,
    /// Whether a contact bore a load in the last step.
    pub is_loaded: bool,
    /// Whether a contact that bore none is about to take one, or an impact.
    pub has_new_load: bool,
    /// The greatest speed between it and a support.
    pub speed: f64,
    /// The greatest fraction of its size by which rolling moves a point of contact about its centre of mass.
    pub wobble: f64,
}

/// One collision pass of one body.
pub(crate) struct CollisionPass<'a> {
    pub parts: &'a Slab<Part>,
    pub state: &'a BodyMotion,
    pub acceleration: DVec3,
    pub seconds: f64,
}

thread_local! {
    static SPARE: RefCell<(Vec<Manifold>, contact_patches::PatchScratch)> = RefCell::default();
}

impl ContactDemands {
    pub const NONE: Self = Self {
        passes: 0.0,
        left_out: 0,
        is_near: false,
        has_restitution: false,
        is_loaded: false,
        has_new_load: false,
        speed: 0.0,
        wobble: 0.0,
    };

    /// The demands of two bodies together.
    pub fn with(self, other: &Self) -> Self {
        Self {
            passes: self.passes.max(other.passes),
            left_out: self.left_out + other.left_out,
            is_near: self.is_near | other.is_near,
            has_restitution: self.has_restitution | other.has_restitution,
            is_loaded: self.is_loaded | other.is_loaded,
            has_new_load: self.has_new_load | other.has_new_load,
            speed: self.speed.max(other.speed),
            wobble: self.wobble.max(other.wobble),
        }
    }
}

impl Pair {
    /// How near its shapes must be to touch, beyond rounding.
    fn skin(&self) -> f64 {
        if self.with_character { CHARACTER_TOUCH } else { 0.0 }
    }

    fn margin(&self) -> f64 {
        MARGIN * self.scale + self.skin()
    }

    /// Whether its shapes are against each other already.
    pub fn is_close(&self) -> bool {
        self.is_near && self.gap < self.margin()
    }

    pub fn new(own: u32, other: u32, other_body: u32, other_is_dynamic: bool, is_welded: bool) -> Self {
        Self {
            own,
            other,
            other_body,
            manifolds: 0,
            is_touching: false,
            has_touched: false,
            is_near: false,
            other_is_dynamic,
            is_welded,
            with_character: false,
            can_wobble: false,
            impulse: 0.0,
            gap: 0.0,
            moved: f64::INFINITY,
            scale: 0.0,
            reaches: [0.0; 2],
        }
    }
}

impl BodyContacts {
    /// Removes the pairs that aren't to be kept, with their manifolds.
    pub fn retain(&mut self, mut keep: impl FnMut(&Pair) -> bool) {
        let mut start = 0;
        self.pairs.retain(|pair| {
            let (end, is_kept) = (start + usize::from(pair.manifolds), keep(pair));
            if is_kept {
                start = end;
            } else {
                self.manifolds.drain(start..end);
            }
            is_kept
        });
    }

    /// Forgets what has touched in this tick.
    pub fn forget_touches(&mut self) {
        self.began.clear();
        self.pairs.iter_mut().for_each(|pair| pair.has_touched = false);
    }

    /// Drops the manifolds, and with them the forces for the warm start.
    pub fn clear_manifolds(&mut self) {
        self.manifolds.clear();
        self.pairs.iter_mut().for_each(|pair| (pair.manifolds, pair.moved) = (0, f64::INFINITY));
    }

    pub fn manifolds_of(&self, pair: &Pair) -> &[Manifold] {
        let earlier = self.pairs.iter().take_while(|other| (other.own, other.other) != (pair.own, pair.other));
        &self.manifolds[earlier.map(|other| usize::from(other.manifolds)).sum()..][..pair.manifolds.into()]
    }

    /// Each body's lists lie apart from the next one's, so a loop over bodies asks for them ahead of time.
    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch(&self.pairs);
        prefetch(&self.manifolds);
    }

    pub fn find(&self, own: u32, other: u32) -> Result<usize, usize> {
        self.pairs.binary_search_by_key(&(own, other), |pair| (pair.own, pair.other))
    }

    /// Adds what the manifolds gave in a collision pass to their pairs. The body's centre of mass is now at `position`.
    pub fn note_impulses(&mut self, position: DVec3) {
        let mut manifolds = self.manifolds.iter();
        for pair in self.pairs.iter_mut().filter(|pair| pair.manifolds > 0) {
            let parts = [pair.own, pair.other];
            for manifold in manifolds.by_ref().take(pair.manifolds.into()) {
                let impulse = manifold.given[0].dot(manifold.normal);
                // A pair that touches goes on doing so a little way apart, so that jitter makes no events.
                let within = SLOP * pair.scale * if pair.is_touching { 2.0 } else { 0.01 } + pair.skin();
                if impulse > 0.0 || manifold.deepest().separation <= within {
                    if !pair.is_touching && !pair.has_touched {
                        let point = position + manifold.centre_of_pressure();
                        self.began.push(ContactStart { parts, point, normal: manifold.normal });
                    }
                    pair.impulse = impulse.positive_part() + if pair.has_touched { pair.impulse } else { 0.0 };
                    pair.has_touched = true;
                }
                if pair.is_welded && impulse > 0.0 {
                    self.given.push((parts, manifold.given));
                }
            }
        }
    }

    /// The way out of the terrain that the body is buried in, if it is.
    pub fn terrain_exit(&self) -> Option<DVec3> {
        let buried = self.manifolds.iter().filter(|manifold| manifold.max_push == 0.0);
        let ways = buried.map(|manifold| manifold.normal * -manifold.deepest().separation.negative_part());
        ways.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
    }

    /// Brings the manifolds up to date. A pair is passed over if `state_of` has nothing for its other body.
    pub fn update<'a>(
        &mut self,
        pass: &CollisionPass<'_>,
        state_of: impl Fn(u32) -> Option<Cow<'a, BodyMotion>>,
    ) -> ContactDemands {
        let (own, seconds) = (pass.state, pass.seconds);
        let (fall, turn) = (pass.acceleration.length() * seconds * seconds, own.spin.length() * seconds);
        let (mut needs, mut is_stale) = (ContactDemands::NONE, false);
        for pair in &mut self.pairs {
            let Some(other) = state_of(pair.other_body) else { continue };
            let [reach, other_reach] = pair.reaches;
            let moved = (own.shift - other.shift).abs().element_sum() + own.turn * reach + other.turn * other_reach;
            pair.moved += if own.jumped || other.jumped { f64::INFINITY } else { moved };
            let (speed, other_spin) = (own.velocity.distance(other.velocity), other.spin.abs().element_sum());
            let travel = speed * seconds + turn * reach + other_spin * seconds * other_reach;
            if pair.moved + travel < REUSE[usize::from(pair.can_wobble)] * pair.scale {
                pair.is_near = pair.manifolds > 0;
            } else if pair.manifolds == 0 && pair.gap - pair.moved - travel > pair.margin() + fall {
                pair.is_near = false;
            } else {
                (pair.moved, is_stale) = (f64::INFINITY, true);
                needs.speed = needs.speed.max(speed);
            }
        }
        if is_stale {
            SPARE.with_borrow_mut(|(old, scratch)| self.remake(pass, fall, &state_of, old, scratch, &mut needs));
        }
        needs.with(&self.standing_needs())
    }

    /// The demands of its manifolds, without updating them.
    pub fn standing_needs(&self) -> ContactDemands {
        let mut needs = ContactDemands { is_near: self.pairs.iter().any(|pair| pair.is_near), ..ContactDemands::NONE };
        for manifold in &self.manifolds {
            needs.has_restitution |= manifold.restitution > 0.0;
            needs.is_loaded |= manifold.is_loaded();
        }
        needs
    }

    /// Rebuilds the manifolds of the stale pairs, whose `moved` is infinite.
    fn remake<'a>(
        &mut self,
        pass: &CollisionPass<'_>,
        fall: f64,
        state_of: &impl Fn(u32) -> Option<Cow<'a, BodyMotion>>,
        old: &mut Vec<Manifold>,
        scratch: &mut contact_patches::PatchScratch,
        needs: &mut ContactDemands,
    ) {
        old.clear();
        old.append(&mut self.manifolds);
        let mut old = &mut old[..];
        for pairs in self.pairs.chunk_by_mut(|a, b| a.own == b.own) {
            let mut patches = PatchBuilder::new(scratch);
            for (index, pair) in pairs.iter_mut().enumerate().filter(|(_, pair)| pair.moved == f64::INFINITY) {
                let Some(other) = state_of(pair.other_body) else { continue };
                pair.with_character = pass.parts[pair.other].state.role == PartRole::Character;
                let pair_motion = PairMotion::new(pass, pair, &other, fall + pair.skin());
                (pair.scale, pair.reaches) = (pair_motion.scale, [pair_motion.mover.reach, pair_motion.support.reach]);
                pair.can_wobble = pair_motion.mover.can_wobble();
                pair.gap = patches.consider(index, &pair_motion);
                pair.is_near =
                    pair_motion.turn > MAX_TURN && pair.gap < pair_motion.margin + pair_motion.travel.length();
                if pair.gap < pair_motion.margin + pair_motion.travel.length() {
                    needs.passes = needs.passes.max(pair_motion.turn / MAX_TURN);
                }
            }
            needs.left_out += patches.settle(pairs);

            for (index, pair) in pairs.iter_mut().enumerate() {
                let before = old.split_off_mut(..usize::from(pair.manifolds)).expect("each pair counts its manifolds");
                let Some(other) = state_of(pair.other_body).filter(|_| pair.moved == f64::INFINITY) else {
                    self.manifolds.extend_from_slice(before);
                    continue;
                };
                (pair.moved, pair.manifolds) = (0.0, 0);
                for (patch, candidates) in patches.of(index) {
                    let mut manifold = Manifold::new(pass, pair, &other, patch, candidates, &mut needs.wobble);
                    manifold.inherit(before);
                    let is_impact = patch.closing > patch.distance.positive_part() + MARGIN * pair.scale / 4.0;
                    needs.has_new_load |= (is_impact || patch.distance < SLOP * pair.scale) && !manifold.is_loaded();
                    if is_impact && pair.other_body != crate::body::GROUND && patch.closing < MAX_SWEEP {
                        let thickness = pass.parts[pair.own].size.thickness();
                        needs.passes = needs.passes.max(patch.closing / thickness);
                    }
                    self.manifolds.push(manifold);
                    (pair.manifolds, pair.is_near) = (pair.manifolds + 1, true);
                }
            }
        }
    }
}
