//! Orbit lines. Each orbit is subdivided adaptively near the eye, so it passes through its body from any distance.

use std::f64::consts::TAU;

use glam::{DVec3, Vec3};

use super::eye_relative::EyeRelativeLine;
use crate::coords::{Cell, Orbit};
use crate::kit::scene::view::{Location, SpaceTransforms};
use crate::wire::{Space, SpaceMotion, Spaces};

/// The number of segments that an orbit starts with, and the number of times that each may be halved.
const SEGMENTS: u32 = 48;
const MAX_SUBDIVISIONS: u32 = 10;
/// The apparent error allowed between a segment and the curve, in radians.
const TOLERANCE: f64 = 4e-4;
/// An orbit is drawn only if the eye's altitude is at least this fraction of its periapsis. From lower down it
/// would be a distracting line across the sky.
const MIN_RELATIVE_HEIGHT: f64 = 0.04;
/// An orbit that appears smaller than this many radians isn't drawn.
const MIN_APPARENT_SIZE: f64 = 0.01;
/// Radians from a body to each corner of its marker.
const MARKER_RADIUS: f64 = 0.006;
/// An open orbit is drawn out to this many times the body's present distance.
const OPEN_ORBIT_EXTENT: f64 = 20.0;
/// The most orbits in one frame. Those that appear largest are kept.
const MAX_ORBITS: usize = 256;
const COLORS: [Vec3; 4] =
    [Vec3::new(0.16, 0.42, 0.8), Vec3::new(0.8, 0.42, 0.12), Vec3::new(0.14, 0.6, 0.42), Vec3::new(0.55, 0.3, 0.75)];

/// An orbit, along the axes of the eye's space. Angles start at the body, and rise in its direction of travel.
struct Conic {
    /// The focus of the conic, in metres from the eye.
    focus: DVec3,
    /// Unit vectors from the focus toward the body, and a quarter of an orbit ahead.
    axes: [DVec3; 2],
    eccentricity: DVec3,
    semi_latus_rectum: f64,
    /// The distance from the focus beyond which the orbit isn't drawn, in metres.
    max_distance: f64,
    /// The body's distance from the focus, divided by the eye's.
    apparent_size: f64,
    color: Vec3,
}

/// Adds lines for the orbits that are visible from the eye.
pub(crate) fn add_orbits(spaces: &Spaces, transforms: &SpaceTransforms<'_>, lines: &mut Vec<EyeRelativeLine>) {
    let Some(height) = altitude_of(transforms.origin().eye, spaces) else { return };
    let mut conics: Vec<_> =
        spaces.iter().filter_map(|space| Conic::from_space(space, spaces, transforms, height)).collect();
    conics.sort_by(|a, b| b.apparent_size.total_cmp(&a.apparent_size));
    for conic in conics.iter().take(MAX_ORBITS) {
        let angle = |segment: u32| TAU * f64::from(segment) / f64::from(SEGMENTS);
        (0..SEGMENTS)
            .for_each(|segment| conic.add_segment([angle(segment), angle(segment + 1)], MAX_SUBDIVISIONS, lines));
        conic.add_marker(lines);
    }
}

/// Returns the eye's height above the ground of the nearest named space that it is in, or else its distance from
/// that space's origin.
fn altitude_of(eye: Location, spaces: &Spaces) -> Option<f64> {
    let mut ancestors = std::iter::successors(Some(eye.space), |&inner| spaces.tree().parent(inner));
    let named_space = ancestors.find_map(|id| spaces.get(id).filter(|space| space.motion != SpaceMotion::FREE))?;
    let (eye, _) = eye.in_space(spaces.tree(), named_space.id)?;
    Some(eye.position(spaces.tree().cell_size()).length() - named_space.planet_radius)
}

impl Conic {
    fn from_space(space: &Space, spaces: &Spaces, transforms: &SpaceTransforms<'_>, height: f64) -> Option<Self> {
        let Orbit { gm, position, velocity } = spaces.orbit(space.id)?;
        let rotation = transforms.corner(space.parent, Cell::default())?.rotation;
        let orbit = Orbit { gm, position: rotation * position, velocity: rotation * velocity };
        let focus = transforms.corner(space.primary, Cell::default())?.point(DVec3::ZERO);
        let (toward, momentum) = (orbit.position.try_normalize()?, orbit.position.cross(orbit.velocity));
        let apparent_size = position.length() / focus.length();
        let open_extent = if orbit.period().is_some() { f64::INFINITY } else { OPEN_ORBIT_EXTENT * position.length() };
        (height >= MIN_RELATIVE_HEIGHT * orbit.periapsis() && apparent_size >= MIN_APPARENT_SIZE).then_some(Self {
            focus,
            axes: [toward, momentum.try_normalize()?.cross(toward)],
            eccentricity: orbit.eccentricity(),
            semi_latus_rectum: momentum.length_squared() / gm,
            max_distance: open_extent.min(spaces.get(space.parent).map_or(f64::INFINITY, |parent| parent.radius)),
            apparent_size,
            color: COLORS[space.id.0 as usize % COLORS.len()],
        })
    }

    /// Returns the eye-relative point at an angle, if that part of the orbit is drawn.
    fn point_at(&self, angle: f64) -> Option<DVec3> {
        let direction = self.axes[0] * angle.cos() + self.axes[1] * angle.sin();
        let distance = self.semi_latus_rectum / (1.0 + self.eccentricity.dot(direction));
        Some(self.focus + direction * distance)
            .filter(|point| distance > 0.0 && distance <= self.max_distance && point.is_finite())
    }

    fn add_segment(&self, [from, to]: [f64; 2], subdivisions: u32, lines: &mut Vec<EyeRelativeLine>) {
        let middle = from.midpoint(to);
        match [from, middle, to].map(|angle| self.point_at(angle)) {
            [Some(start), Some(between), Some(end)] if subdivisions == 0 || is_straight([start, between, end]) => {
                // The line is brightest just behind the body, which shows the direction of travel.
                let brightness = 0.12 + 0.88 * (middle / TAU).powi(3);
                lines.push(EyeRelativeLine {
                    ends: [start.as_vec3(), end.as_vec3()],
                    color: self.color * brightness as f32,
                });
            }
            [None, None, None] => {}
            _ if subdivisions == 0 => {}
            _ => [[from, middle], [middle, to]]
                .into_iter()
                .for_each(|half| self.add_segment(half, subdivisions - 1, lines)),
        }
    }

    /// Adds a diamond around the body, which is usually too small to see.
    fn add_marker(&self, lines: &mut Vec<EyeRelativeLine>) {
        let Some((body, toward)) = self.point_at(0.0).and_then(|body| Some((body, body.try_normalize()?))) else {
            return;
        };
        let across = toward.cross(DVec3::Y).normalize_or(DVec3::X) * MARKER_RADIUS * body.length();
        let corners =
            [across, across.cross(toward), -across, toward.cross(across), across].map(|out| (body + out).as_vec3());
        lines.extend(corners.windows(2).map(|pair| EyeRelativeLine { ends: [pair[0], pair[1]], color: self.color }));
    }
}

/// Returns whether the curve through three eye-relative points looks like the chord between its ends.
fn is_straight([start, between, end]: [DVec3; 3]) -> bool {
    let chord = end - start;
    let nearest = start + chord * (-start.dot(chord) / chord.length_squared()).clamp(0.0, 1.0);
    (between - start).reject_from(chord).length() <= TOLERANCE * nearest.length()
}
