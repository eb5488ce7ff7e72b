//! What is allowed in a scene, but seldom meant.

use glam::DVec3;

use super::{Placement, Scene, audit};
use crate::content::{Body, Invalid, Surface};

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
        let oddities = of_placement(placement).chain(audit::of_placement(placement, scene));
        found.extend(oddities.map(|oddity| oddity.under(format_args!("entity[{index}]"))));
    }
    let player =
        scene.player.as_ref().and_then(|player| audit::of_placement(&Placement::new(player.clone(), None), scene));
    found.extend(player.map(|oddity| oddity.under("player")));
    for (index, scatter) in scene.scatters.iter().enumerate() {
        found.extend(audit::of_scatter(scatter, scene).map(|oddity| oddity.under(format_args!("scatter[{index}]"))));
    }
    found
}

fn of_placement(Placement { spawn, repeat, .. }: &Placement) -> impl Iterator<Item = Invalid> {
    let blueprint = &spawn.blueprint;
    let (is_still, has_model) = (blueprint.body == Body::Fixed, blueprint.model.is_some());
    let stacked = repeat.is_some_and(|repeat| (0..3).any(|axis| repeat.count[axis] > 1 && repeat.step[axis] == 0.0));

    let (still, set_body) = ("does nothing to a body that doesn't move", "set `body` to \"dynamic\" or \"kinematic\"");
    let (is_dynamic, undriven) = (blueprint.body == Body::Dynamic, "does nothing to a body that forces don't turn");
    let checks = [
        (is_still && spawn.velocity != DVec3::ZERO, "velocity", still, set_body),
        (is_still && spawn.spin != DVec3::ZERO, "spin", still, set_body),
        (is_still && spawn.acceleration != DVec3::ZERO, "acceleration", still, set_body),
        (
            (is_still || blueprint.body == Body::None) && blueprint.mass.is_some(),
            "mass",
            still,
            "set `body` to \"dynamic\"",
        ),
        (!is_dynamic && blueprint.centre_of_mass.is_some(), "centre_of_mass", undriven, "set `body` to \"dynamic\""),
        (!is_dynamic && blueprint.inertia.is_some(), "inertia", undriven, "set `body` to \"dynamic\""),
        (!has_model && blueprint.scale != DVec3::ONE, "scale", "scales only a model", "resize the shape itself"),
        (
            has_model && blueprint.surface != Surface::default(),
            "model",
            "has its own materials",
            "leave out `roughness`, `metallic`, `emissive` and `checker`",
        ),
        (stacked, "repeat.step", "puts copies in the same place", "step along each axis whose count is above 1"),
    ];
    checks.into_iter().filter(|check| check.0).map(|(_, key, problem, cure)| Invalid::new(key, problem, cure))
}
