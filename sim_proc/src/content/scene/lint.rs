//! What is allowed in a scene, but seldom meant.

use glam::DVec3;

use super::{Placement, Scene};
use crate::content::{Body, Invalid, Surface};

/// Metres out at which an f64 resolves only about a tenth of a millimetre.
const COARSE_DISTANCE: f64 = 5e11;

/// The scene's oddities, by the keys that cause them.
pub(super) fn oddities(scene: &Scene) -> Vec<Invalid> {
    let mut found = Vec::new();
    if scene.placements.is_empty()
        && scene.scatters.is_empty()
        && scene.spaces.is_empty()
        && scene.terrain.is_none()
        && scene.planet.is_none()
        && scene.templates.is_empty()
        && scene.player.is_none()
    {
        found.push(Invalid::new("", "has no entities", "add an [[entity]] table"));
    }
    for (index, placement) in scene.placements.iter().enumerate() {
        found.extend(of_placement(placement).map(|oddity| oddity.under(format_args!("entity[{index}]"))));
    }
    found
}

fn of_placement(Placement { spawn, repeat, .. }: &Placement) -> impl Iterator<Item = Invalid> {
    let blueprint = &spawn.blueprint;
    let (is_still, has_model) = (matches!(blueprint.body, Body::Fixed | Body::None), blueprint.model.is_some());
    let stacked = repeat.is_some_and(|repeat| (0..3).any(|axis| repeat.count[axis] > 1 && repeat.step[axis] == 0.0));
    let is_far = spawn.position.abs().max_element() > COARSE_DISTANCE;
    let (still, set_body) = ("does nothing to a body that doesn't move", "set `body` to \"dynamic\" or \"kinematic\"");
    let checks = [
        (is_still && spawn.velocity != DVec3::ZERO, "velocity", still, set_body),
        (is_still && spawn.spin != DVec3::ZERO, "spin", still, set_body),
        (is_still && spawn.acceleration != DVec3::ZERO, "acceleration", still, set_body),
        (is_still && blueprint.mass.is_some(), "mass", still, "set `body` to \"dynamic\""),
        (!has_model && blueprint.scale != DVec3::ONE, "scale", "scales only a model", "resize the shape itself"),
        (
            has_model && blueprint.surface != Surface::default(),
            "model",
            "has its own materials",
            "leave out `roughness`, `metallic`, `emissive` and `checker`",
        ),
        (stacked, "repeat.step", "puts copies in the same place", "step along each axis whose count is above 1"),
        (is_far && !is_still, "position", "is so far out that slow motion is lost to rounding", "bring it nearer"),
    ];
    checks.into_iter().filter(|check| check.0).map(|(_, key, problem, cure)| Invalid::new(key, problem, cure))
}
