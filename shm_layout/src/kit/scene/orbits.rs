//! Orbits as lines. Each is cut finely only where the eye is near it, so it passes through its body
//! from any distance.

use std::f64::consts::TAU;

use glam::{DVec3, Vec3};

use super::{Bearings, Place, PlacedLine};
use crate::coords::{Cell, Orbit};
use crate::wire::{Space, SpaceMotion, Spaces};

/// The pieces that an orbit starts out in, and how often each may be halved.
const PIECES: u32 = 48;
const MAX_HALVINGS: u32 = 10;
/// Radians by which a piece may seem to stray from the curve.
const TOLERANCE: f64 = 4e-4;
/// An orbit is drawn for an eye that has risen at least this share of its size. From any lower it
/// would be a scratch across the sky.
const LEAST_HEIGHT: f64 = 0.04;
/// An orbit that seems smaller than this many radians isn't drawn.
const LEAST_SIZE: f64 = 0.01;
/// Radians from a body to each corner of the mark around it.
const MARK: f64 = 0.006;
/// An open orbit is drawn out to this many times the body's present distance.
const OPEN_REACH: f64 = 20.0;
/// Orbits in one frame. Those that seem largest are kept.
const MAX_ORBITS: usize = 256;
const COLORS: [Vec3; 4] =
    [Vec3::new(0.16, 0.42, 0.8), Vec3::new(0.8, 0.42, 0.12), Vec3::new(0.14, 0.6, 0.42), Vec3::new(0.55, 0.3, 0.75)];

/// An orbit, along the axes of the eye's space. Angles run from the body, the way that it goes.
struct Conic {
    /// Metres from the eye.
    focus: DVec3,
    /// Toward the body, and a quarter turn on.
    axes: [DVec3; 2],
    eccentricity: DVec3,
    semi_latus_rectum: f64,
    /// Metres from the focus beyond which it isn't drawn.
    reach: f64,
    /// Its least distance from the focus, over the eye's.
    apparent_size: f64,
    color: Vec3,
}

/// Adds the orbits that are worth drawing from where the eye is.
pub(super) fn add_orbits(spaces: &Spaces, bearings: &Bearings<'_>, lines: &mut Vec<PlacedLine>) {
    let Some(height) = height_of(bearings.origin().eye, spaces) else { return };
    let mut conics: Vec<_> = spaces.iter().filter_map(|space| Conic::of(space, spaces, bearings, height)).collect();
    conics.sort_by(|a, b| b.apparent_size.total_cmp(&a.apparent_size));
    for conic in conics.iter().take(MAX_ORBITS) {
        let angle = |piece: u32| TAU * f64::from(piece) / f64::from(PIECES);
        (0..PIECES).for_each(|piece| conic.add([angle(piece), angle(piece + 1)], MAX_HALVINGS, lines));
        conic.mark(lines);
    }
}

/// Metres from the ground of the named space that the eye is in, or from its origin.
fn height_of(eye: Place, spaces: &Spaces) -> Option<f64> {
    let mut lineage = std::iter::successors(Some(eye.space), |&inner| spaces.tree().parent(inner));
    let home = lineage.find_map(|id| spaces.get(id).filter(|space| space.motion != SpaceMotion::FREE))?;
    let (eye, _) = eye.carried(spaces.tree(), home.id)?;
    Some(eye.position(spaces.tree().cell_size()).length() - home.planet_radius)
}

impl Conic {
    fn of(space: &Space, spaces: &Spaces, bearings: &Bearings<'_>, height: f64) -> Option<Self> {
        let Orbit { gm, position, velocity } = spaces.orbit(space.id)?;
        let turn = bearings.corner(space.parent, Cell::default())?.rotation;
        let orbit = Orbit { gm, position: turn * position, velocity: turn * velocity };
        let focus = bearings.corner(space.primary, Cell::default())?.point(DVec3::ZERO);
        let (toward, momentum) = (orbit.position.try_normalize()?, orbit.position.cross(orbit.velocity));
        let apparent_size = position.length() / focus.length();
        let open_reach = if orbit.period().is_some() { f64::INFINITY } else { OPEN_REACH * position.length() };
        (height >= LEAST_HEIGHT * orbit.periapsis() && apparent_size >= LEAST_SIZE).then_some(Self {
            focus,
            axes: [toward, momentum.try_normalize()?.cross(toward)],
            eccentricity: orbit.eccentricity(),
            semi_latus_rectum: momentum.length_squared() / gm,
            reach: open_reach.min(spaces.get(space.parent).map_or(f64::INFINITY, |parent| parent.radius)),
            apparent_size,
            color: COLORS[space.id.0 as usize % COLORS.len()],
        })
    }

    /// Metres from the eye, if the orbit is drawn at that angle.
    fn at(&self, angle: f64) -> Option<DVec3> {
        let direction = self.axes[0] * angle.cos() + self.axes[1] * angle.sin();
        let distance = self.semi_latus_rectum / (1.0 + self.eccentricity.dot(direction));
        Some(self.focus + direction * distance)
            .filter(|point| distance > 0.0 && distance <= self.reach && point.is_finite())
    }

    fn add(&self, [from, to]: [f64; 2], halvings: u32, lines: &mut Vec<PlacedLine>) {
        let middle = from.midpoint(to);
        match [from, middle, to].map(|angle| self.at(angle)) {
            [Some(start), Some(between), Some(end)] if halvings == 0 || is_straight([start, between, end]) => {
                // It is brightest where the body has just been, which shows the way that it goes.
                let brightness = 0.12 + 0.88 * (middle / TAU).powi(3);
                lines
                    .push(PlacedLine { ends: [start.as_vec3(), end.as_vec3()], color: self.color * brightness as f32 });
            }
            [None, None, None] => {}
            _ if halvings == 0 => {}
            _ => [[from, middle], [middle, to]].into_iter().for_each(|half| self.add(half, halvings - 1, lines)),
        }
    }

    /// A diamond around the body, which is mostly too small to see.
    fn mark(&self, lines: &mut Vec<PlacedLine>) {
        let Some((body, toward)) = self.at(0.0).and_then(|body| Some((body, body.try_normalize()?))) else { return };
        let across = toward.cross(DVec3::Y).normalize_or(DVec3::X) * MARK * body.length();
        let corners =
            [across, across.cross(toward), -across, toward.cross(across), across].map(|out| (body + out).as_vec3());
        lines.extend(corners.windows(2).map(|pair| PlacedLine { ends: [pair[0], pair[1]], color: self.color }));
    }
}

/// Whether the curve through three points, measured from the eye, looks like the chord of its ends.
fn is_straight([start, between, end]: [DVec3; 3]) -> bool {
    let chord = end - start;
    let nearest = start + chord * (-start.dot(chord) / chord.length_squared()).clamp(0.0, 1.0);
    (between - start).reject_from(chord).length() <= TOLERANCE * nearest.length()
}
