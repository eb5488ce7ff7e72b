//! Warnings about what a scene allows, but is seldom intended.

use glam::DVec3;

use super::description::Scene;
use super::precision_lint::{lint_placement_precision, lint_scatter_precision};
use super::repeated_entities::EntityPlacement;
use crate::content::{Body, Invalid, Surface};

/// Returns the scene's warnings, each with the key that causes it.
pub(in crate::content) fn lint_scene(scene: &Scene) -> Vec<Invalid> {
    let mut found = Vec::new();
    if scene.placements.is_empty()
        && scene.scatters.is_empty()
        && scene.spaces.is_empty()
        && scene.terrain.is_none()
        && scene.planet.is_none()
        && scene.tilesets.is_empty()
        && scene.templates.is_empty()
        && scene.player.is_none()
    {
        found.push(Invalid::new("", "has no entities", "add an [[entity]] table"));
    }
    for (index, placement) in scene.placements.iter().enumerate() {
        let lints = lint_placement(placement).chain(lint_placement_precision(placement, scene));
        found.extend(lints.map(|lint| lint.under(format_args!("entity[{index}]"))));
    }
    let player = scene
        .player
        .as_ref()
        .and_then(|player| lint_placement_precision(&EntityPlacement::new(player.clone(), None), scene));
    found.extend(player.map(|lint| lint.under("player")));
    for (index, scatter) in scene.scatters.iter().enumerate() {
        found.extend(lint_scatter_precision(scatter, scene).map(|lint| lint.under(format_args!("scatter[{index}]"))));
    }
    found
}

fn lint_placement(EntityPlacement { spawn, repeat, .. }: &EntityPlacement) -> impl Iterator<Item = Invalid> {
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
        (!is_dynamic && blueprint.drag_area.is_some(), "drag_area", undriven, "set `body` to \"dynamic\""),
        (!has_model && blueprint.scale != DVec3::ONE, "scale", "scales only a model", "resize the shape itself"),
        (
            has_model && blueprint.surface != Surface::default(),
            "model",
            "has its own materials",
            "leave out `roughness`, `metallic`, `emissive` and `checker`",
        ),
        (stacked, "repeat.step", "puts copies in the same place", "step along each axis whose count is above 1"),
    ];
    checks.into_iter().filter(|check| check.0).map(|(_, key, problem, help)| Invalid::new(key, problem, help))
}
