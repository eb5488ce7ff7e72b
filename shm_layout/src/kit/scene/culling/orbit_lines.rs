//! The orbit lines of spaces.

use std::f64::consts::TAU;

use glam::{DVec3, Vec3};

use super::conic::{Conic, add_marker};
use super::eye_relative::EyeRelativeLine;
use crate::coords::{Cell, Orbit};
use crate::kit::scene::view::{Location, SpaceTransforms};
use crate::wire::{Space, SpaceMotion, Spaces};

/// An orbit is drawn only if the eye's altitude is at least this fraction of its periapsis. From lower down it
/// would be a distracting line across the sky.
const MIN_RELATIVE_HEIGHT: f64 = 0.04;
/// An orbit that appears smaller than this many radians isn't drawn.
const MIN_APPARENT_SIZE: f64 = 0.01;
/// An open orbit is drawn out to this many times the body's present distance.
const OPEN_ORBIT_EXTENT: f64 = 20.0;
/// The most orbits in one frame. Those that appear largest are kept.
const MAX_ORBITS: usize = 256;
const COLORS: [Vec3; 4] =
    [Vec3::new(0.16, 0.42, 0.8), Vec3::new(0.8, 0.42, 0.12), Vec3::new(0.14, 0.6, 0.42), Vec3::new(0.55, 0.3, 0.75)];

/// Adds lines for the orbits that are visible from the eye.
pub(crate) fn add_orbits(spaces: &Spaces, transforms: &SpaceTransforms<'_>, lines: &mut Vec<EyeRelativeLine>) {
    let Some(height) = altitude_of(transforms.origin().eye, spaces) else { return };
    let visible = |space| Some((visible_orbit(space, spaces, transforms, height)?, space.id));
    let mut conics: Vec<_> = spaces.iter().filter_map(visible).collect();
    conics.sort_by(|((_, a), _), ((_, b), _)| b.total_cmp(a));
    for ((conic, _), space) in conics.iter().take(MAX_ORBITS) {
        let color = COLORS[space.0 as usize % COLORS.len()];
        // The line is brightest just behind the body, which shows the direction of travel.
        conic.add_lines(TAU, &|angle| color * (0.12 + 0.88 * (angle / TAU).powi(3)) as f32, lines);
        // The body is usually too small to see.
        conic.point_at(0.0).into_iter().for_each(|body| add_marker(body, color, lines));
    }
}

/// Returns the eye's height above the ground of the nearest named space that it is in, or else its distance from
/// that space's origin.
fn altitude_of(eye: Location, spaces: &Spaces) -> Option<f64> {
    let mut ancestors = std::iter::successors(Some(eye.space), |&inner| spaces.tree().parent(inner));
    let named_space = ancestors.find_map(|id| spaces.get(id).filter(|space| space.motion != SpaceMotion::FREE))?;
    let (eye, _) = eye.in_space(spaces.tree(), named_space.id)?;
    let planet = spaces.ellipsoid(named_space.id).unwrap_or_default();
    Some(planet.height_and_up(eye.position(spaces.tree().cell_size())).0)
}

/// Returns a space's orbit with its apparent size, if it is drawn for an eye at this `height`.
fn visible_orbit(
    space: &Space,
    spaces: &Spaces,
    transforms: &SpaceTransforms<'_>,
    height: f64,
) -> Option<(Conic, f64)> {
    let Orbit { gm, position, velocity } = spaces.orbit(space.id)?;
    let rotation = transforms.corner(space.parent, Cell::default())?.rotation;
    let orbit = Orbit { gm, position: rotation * position, velocity: rotation * velocity };
    let focus = transforms.corner(space.primary, Cell::default())?.point(DVec3::ZERO);
    let apparent_size = position.length() / focus.length();
    let open_extent = if orbit.period().is_some() { f64::INFINITY } else { OPEN_ORBIT_EXTENT * position.length() };
    let max_distance = open_extent.min(spaces.get(space.parent).map_or(f64::INFINITY, |parent| parent.radius));
    (height >= MIN_RELATIVE_HEIGHT * orbit.periapsis() && apparent_size >= MIN_APPARENT_SIZE)
        .then_some((Conic::new(&orbit, focus, max_distance)?, apparent_size))
}
