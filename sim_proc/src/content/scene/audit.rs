//! The precision audit: which moving bodies a scene puts where f64 loses slow motion, or where they
//! won't stay in the space that it puts them in.

use glam::DVec3;

use super::{Placement, Scene};
use crate::content::{Body, Invalid, Movement, Scatter, SpaceRef, Spawn};

/// Metres a second. Losing any motion faster than this is worth a warning.
const NOTICEABLE: f64 = 1e-4;

/// The slowest motion that moves a body at all, that many metres along an axis: half a step between
/// neighbouring f64s in each of the solver's steps.
fn slowest_motion(coordinate: f64, tick_rate: f64) -> f64 {
    (coordinate.next_up() - coordinate) / 2.0 * (1.0 / tick_rate / farfield_solver::limits::MAX_STEP).ceil() * tick_rate
}

fn moves(spawn: &Spawn) -> bool {
    matches!(spawn.blueprint.body, Body::Dynamic | Body::Kinematic | Body::Character)
}

pub(super) fn of_placement(placement: &Placement, scene: &Scene) -> Option<Invalid> {
    let (spawn, span) = (&placement.spawn, placement.span(None));
    let farthest = span.min.abs().max(span.max.abs());
    moves(spawn).then(|| too_far(farthest, &spawn.space, scene).or_else(|| misplaced(spawn, scene)))?
}

pub(super) fn of_scatter(scatter: &Scatter, scene: &Scene) -> Option<Invalid> {
    scatter.kinds().any(moves).then(|| too_far(scatter.position.abs(), &scatter.space, scene))?
}

fn too_far(position: DVec3, space: &SpaceRef, scene: &Scene) -> Option<Invalid> {
    let slowest =
        Some(slowest_motion(position.max_element(), scene.settings.tick_rate)).filter(|&speed| speed > NOTICEABLE)?;
    let (distance, decimals) = (position.length(), (1.0 - slowest.log10().floor()).max(0.0) as usize);
    let problem = format!(
        "is {distance:.1e} m from the origin of `{space}`, where the slowest motion that survives rounding is \
         {slowest:.decimals$} m/s"
    );
    Some(Invalid::new("position", problem, "put it in a space: add a [[space]] there, and name that as its `space`"))
}

/// A body that will pass into another space in its first tick.
fn misplaced(spawn: &Spawn, scene: &Scene) -> Option<Invalid> {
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
