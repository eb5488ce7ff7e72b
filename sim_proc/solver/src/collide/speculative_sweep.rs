//! Sweeps one convex piece past another by conservative advancement, to find where to make a speculative contact.

use glam::DVec3;

use super::convex_piece::{ConvexPiece, Core};
use super::separating_axis::{SeparatingAxis, is_over_triangle, separation};
use crate::SignedParts;
use crate::part::TerrainSolid;

/// The slops of travel below which a piece is taken where it starts.
const MIN_SWEEP: f64 = 25.0;
const MAX_ADVANCES: usize = 16;
/// The cosine from which a normal pushes a triangle of a closed mesh from the inside.
pub(super) const BACK_FACING: f64 = 0.9;

/// Two pieces that may meet.
#[derive(Clone, Copy)]
pub(super) struct PieceSweep<'a> {
    pub support: ConvexPiece<'a>,
    /// Where it starts.
    pub mover: ConvexPiece<'a>,
    pub travel: DVec3,
    pub margin: f64,
    pub slop: f64,
    /// At `time`.
    pub axis: SeparatingAxis,
    /// A fraction of the step.
    pub time: f64,
    /// How far apart they are where they start.
    pub gap: f64,
}

impl<'a> PieceSweep<'a> {
    /// The pieces where they start.
    pub fn new(support: ConvexPiece<'a>, mover: ConvexPiece<'a>, travel: DVec3, margin: f64, slop: f64) -> Self {
        let axis = separation(&support, &mover, slop / 20.0, margin + travel.length());
        Self { support, mover, travel, margin, slop, axis, time: 0.0, gap: axis.distance }
    }

    /// The same for a triangle of terrain, which pushes only outward and reaches all that is beneath it.
    pub fn over_terrain(
        support: ConvexPiece<'a>,
        mover: ConvexPiece<'a>,
        ground: TerrainSolid,
        travel: DVec3,
        margin: f64,
        slop: f64,
    ) -> Option<Self> {
        let Core::Triangle { corners, normal } = support.core else { return None };
        let side = normal.dot(ground.up).signum();
        let face = SeparatingAxis::along(&support, &mover, normal * side);
        if face.distance > margin - travel.dot(face.normal).negative_part() {
            return None;
        }
        let centre = mover.ball().0 - support.origin;
        if centre.dot(face.normal) < 0.0 && is_over_triangle(corners, ground.up * side, centre) {
            let witness = Some(mover.support(-face.normal) - face.normal * mover.radius);
            return Some(Self {
                support,
                mover,
                travel,
                margin,
                slop,
                axis: SeparatingAxis { witness, ..face },
                time: 0.0,
                gap: face.distance,
            });
        }
        let mut approach = Self::new(support, mover, travel, margin, slop);
        let (SeparatingAxis { normal, distance, .. }, is_inside) = (approach.axis, approach.axis.distance < 0.0);
        if distance < -4.0 * slop || (is_inside && normal.dot(ground.up) < 0.0) {
            (approach.axis, approach.gap) = (face, face.distance);
        }
        Some(approach)
    }

    /// If the axis would push a triangle along its `outward` normal, it has sunk through the support. Takes the face
    /// that pushes it back, unless that is more than `depth`.
    pub fn face_outward(&mut self, outward: DVec3, depth: f64) {
        let face = self.support.face_normal(-outward).filter(|_| self.axis.normal.dot(outward) >= BACK_FACING);
        let axis = face.map(|face| SeparatingAxis::along(&self.support, &self.mover, face));
        self.axis = axis.filter(|axis| axis.distance > -depth).unwrap_or(self.axis);
    }

    /// Metres by which the mover closes along the axis in the whole step.
    pub fn closing(&self) -> f64 {
        -self.travel.dot(self.axis.normal)
    }

    /// Along the axis, at the start of the step.
    pub fn first_distance(&self) -> f64 {
        self.axis.distance + self.closing() * self.time
    }

    /// Whether they come within the margin.
    pub fn is_near(&self) -> bool {
        let is_behind = self.time > 0.0 && self.first_distance() < -self.slop;
        self.axis.distance < self.margin + self.closing().positive_part() * (1.0 - self.time) && !is_behind
    }

    /// Advances until the pieces meet, or until an axis keeps them apart for the rest of the step. A plane that was
    /// chosen at the start would stop a piece that merely passes a corner.
    pub fn advance(&mut self) {
        if self.travel.length_squared() < MIN_SWEEP * MIN_SWEEP * self.slop * self.slop {
            return;
        }
        for _ in 0..MAX_ADVANCES {
            let (distance, closing) = (self.axis.distance, self.closing());
            // A piece that comes near only as the step ends must not keep the axis that it had from afar.
            let enough = if distance > self.margin { self.margin } else { -0.75 * self.slop };
            if distance < -self.slop / 2.0 || distance - closing * (1.0 - self.time) >= enough {
                break;
            }
            self.time = (self.time + (distance + 0.75 * self.slop) / closing).min(1.0);
            let mover = self.mover.moved(self.travel * self.time);
            self.axis = separation(&self.support, &mover, self.slop / 20.0, f64::INFINITY);
        }
    }

    /// Takes a face of the support for the axis, at the time when the mover reaches its plane.
    pub fn take_face(&mut self, face: SeparatingAxis) {
        self.axis = face;
        let closing = self.closing();
        self.time = if face.distance > 0.0 && closing > face.distance { face.distance / closing } else { 0.0 };
        self.axis.distance -= closing * self.time;
    }

    /// Whether the axis is the normal of one of the support's faces.
    pub fn is_on_face(&self) -> bool {
        self.support.face_normal(self.axis.normal).is_some_and(|face| face.dot(self.axis.normal) > 1.0 - 1e-8)
    }
}
