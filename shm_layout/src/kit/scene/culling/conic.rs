//! Lines along a Kepler orbit. It is subdivided adaptively near the eye, so it passes through its body from any distance.

use std::f64::consts::TAU;

use glam::{DVec3, Vec3};

use super::eye_relative::EyeRelativeLine;
use crate::coords::Orbit;

/// The number of segments that an orbit starts with, and the number of times that each may be halved.
const SEGMENTS: u32 = 48;
const MAX_SUBDIVISIONS: u32 = 10;
/// The apparent error allowed between a segment and the curve, in radians.
const TOLERANCE: f64 = 4e-4;
/// Radians from a point to each corner of its marker.
const MARKER_RADIUS: f64 = 0.006;

/// An orbit, along the axes of the eye's space. Angles start at the body, and rise in its direction of travel.
pub(super) struct Conic {
    /// The focus of the conic, in metres from the eye.
    focus: DVec3,
    /// Unit vectors from the focus toward the body, and a quarter of an orbit ahead.
    axes: [DVec3; 2],
    eccentricity: DVec3,
    semi_latus_rectum: f64,
    /// The distance from the focus beyond which the orbit isn't drawn, in metres.
    max_distance: f64,
}

impl Conic {
    /// Returns `None` for a fall straight in or out.
    pub fn new(orbit: &Orbit, focus: DVec3, max_distance: f64) -> Option<Self> {
        let (toward, momentum) = (orbit.position.try_normalize()?, orbit.position.cross(orbit.velocity));
        Some(Self {
            focus,
            axes: [toward, momentum.try_normalize()?.cross(toward)],
            eccentricity: orbit.eccentricity(),
            semi_latus_rectum: momentum.length_squared() / orbit.gm,
            max_distance,
        })
    }

    /// Returns the angle of a direction from the focus, from 0 to a whole turn.
    pub fn angle_of(&self, direction: DVec3) -> f64 {
        direction.dot(self.axes[1]).atan2(direction.dot(self.axes[0])).rem_euclid(TAU)
    }

    /// Returns the eye-relative point at an angle, if that part of the orbit is drawn.
    pub fn point_at(&self, angle: f64) -> Option<DVec3> {
        let direction = self.axes[0] * angle.cos() + self.axes[1] * angle.sin();
        let distance = self.semi_latus_rectum / (1.0 + self.eccentricity.dot(direction));
        Some(self.focus + direction * distance)
            .filter(|point| distance > 0.0 && distance <= self.max_distance && point.is_finite())
    }

    /// Adds lines from the body round to the angle `sweep`, each with the colour for its angle.
    pub fn add_lines(&self, sweep: f64, color: &impl Fn(f64) -> Vec3, lines: &mut Vec<EyeRelativeLine>) {
        let angle = |segment: u32| sweep * f64::from(segment) / f64::from(SEGMENTS);
        (0..SEGMENTS).for_each(|it| self.add_segment([angle(it), angle(it + 1)], MAX_SUBDIVISIONS, color, lines));
    }

    fn add_segment(
        &self,
        [from, to]: [f64; 2],
        subdivisions: u32,
        color: &impl Fn(f64) -> Vec3,
        lines: &mut Vec<EyeRelativeLine>,
    ) {
        let middle = from.midpoint(to);
        match [from, middle, to].map(|angle| self.point_at(angle)) {
            [Some(start), Some(between), Some(end)] if subdivisions == 0 || is_straight([start, between, end]) => {
                lines.push(EyeRelativeLine { ends: [start.as_vec3(), end.as_vec3()], color: color(middle) });
            }
            [None, None, None] => {}
            _ if subdivisions == 0 => {}
            _ => [[from, middle], [middle, to]]
                .into_iter()
                .for_each(|half| self.add_segment(half, subdivisions - 1, color, lines)),
        }
    }
}

/// Adds a diamond around an eye-relative point.
pub(super) fn add_marker(point: DVec3, color: Vec3, lines: &mut Vec<EyeRelativeLine>) {
    let Some(toward) = point.try_normalize() else { return };
    let across = toward.cross(DVec3::Y).normalize_or(DVec3::X) * MARKER_RADIUS * point.length();
    let corners =
        [across, across.cross(toward), -across, toward.cross(across), across].map(|out| (point + out).as_vec3());
    lines.extend(corners.windows(2).map(|pair| EyeRelativeLine { ends: [pair[0], pair[1]], color }));
}

/// Returns whether the curve through three eye-relative points looks like the chord between its ends.
fn is_straight([start, between, end]: [DVec3; 3]) -> bool {
    let chord = end - start;
    let nearest = start + chord * (-start.dot(chord) / chord.length_squared()).clamp(0.0, 1.0);
    (between - start).reject_from(chord).length() <= TOLERANCE * nearest.length()
}
