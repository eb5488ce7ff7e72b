//! Warnings about moving bodies that start too far from their origin for f64 precision, or in a space that they will
//! leave at once.

use glam::DVec3;

use super::description::Scene;
use super::repeated_entities::EntityPlacement;
use crate::content::{Body, Invalid, Movement, Scatter, SpaceRef, Spawn};

/// A warning is given if rounding loses any motion faster than this, in metres a second.
const MAX_LOST_SPEED: f64 = 1e-4;

/// Returns the least speed that moves a body at this coordinate: half the gap between neighbouring f64s in each of the
/// solver's steps.
fn slowest_motion(coordinate: f64, tick_rate: f64) -> f64 {
    (coordinate.next_up() - coordinate) / 2.0 * (1.0 / tick_rate / farfield_solver::limits::MAX_STEP).ceil() * tick_rate
}

fn moves(spawn: &Spawn) -> bool {
    matches!(spawn.blueprint.body, Body::Dynamic | Body::Kinematic | Body::Character)
}

pub(super) fn lint_placement_precision(placement: &EntityPlacement, scene: &Scene) -> Option<Invalid> {
    let (spawn, span) = (&placement.spawn, placement.span(None));
    let farthest = span.min.abs().max(span.max.abs());
    moves(spawn).then(|| lint_distance(farthest, &spawn.space, scene).or_else(|| lint_wrong_space(spawn, scene)))?
}

pub(super) fn lint_scatter_precision(scatter: &Scatter, scene: &Scene) -> Option<Invalid> {
    scatter.kinds().any(moves).then(|| lint_distance(scatter.position.abs(), &scatter.space, scene))?
}

fn lint_distance(position: DVec3, space: &SpaceRef, scene: &Scene) -> Option<Invalid> {
    let slowest = Some(slowest_motion(position.max_element(), scene.settings.tick_rate))
        .filter(|&speed| speed > MAX_LOST_SPEED)?;
    let (distance, decimals) = (position.length(), (1.0 - slowest.log10().floor()).max(0.0) as usize);
    let problem = format!(
        "is {distance:.1e} m from the origin of `{space}`, where the slowest motion that survives rounding is \
         {slowest:.decimals$} m/s"
    );
    Some(Invalid::new("position", problem, "put it in a space: add a [[space]] there, and name that as its `space`"))
}

/// Warns of a body that will pass into another space in its first tick.
fn lint_wrong_space(spawn: &Spawn, scene: &Scene) -> Option<Invalid> {
    let own = scene.space_id(&spawn.space)?;
    if let Some(radius) =
        scene.space(own).and_then(|space| space.radius).filter(|&radius| spawn.position.length() > radius)
    {
        let problem = format!("is beyond the bounds of `{}`, so it will pass out of that space", spawn.space);
        return Some(Invalid::new("position", problem, format!("give the space a `radius` above {radius}")));
    }
    let placed =
        scene.spaces.iter().filter(|space| space.orbit.is_none() && !matches!(space.motion, Movement::Ride(_)));
    let mut around = placed.filter(|space| {
        let origin = scene.settings.cell_size.corner(space.cell).0 + space.position;
        space.parent == spawn.space && space.radius.is_some_and(|radius| origin.distance(spawn.position) < radius)
    });
    let problem = format!("is within the bounds of `{}`, so it will pass into that space", around.next()?.name);
    Some(Invalid::new("position", problem, "place it there with `space`, or narrow that space's `radius`"))
}
