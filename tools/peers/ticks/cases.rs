//! The scenes that are compared, and their targets.

use glam::{DQuat, DVec3, EulerRot};

use crate::scene::{Body, Pose, Scene, Shape, Terrain};
use crate::{car, ragdoll};

pub struct Case {
    pub name: &'static str,
    pub title: &'static str,
    /// The most that Farfield's time may be of Box3D's.
    pub target: f64,
    /// How many are timed.
    pub ticks: u32,
    /// Whether every body should stay where it starts.
    pub stands: bool,
    pub scene: fn() -> Scene,
}

pub const CASES: [Case; 6] = [
    Case { name: "stacks", title: "400 stacks of five", target: 1.0, ticks: 600, stands: true, scene: stacks },
    Case { name: "heap", title: "A heap of 2,000", target: 1.0, ticks: 300, stands: false, scene: heap },
    Case { name: "piles", title: "20 piles of 500", target: 0.7, ticks: 300, stands: true, scene: piles },
    Case { name: "pyramid", title: "A pyramid of 5,050", target: 1.0, ticks: 300, stands: true, scene: pyramid },
    Case { name: "ragdolls", title: "500 ragdolls", target: 1.0, ticks: 300, stands: false, scene: ragdolls },
    Case { name: "cars", title: "1,000 cars", target: 1.0, ticks: 300, stands: false, scene: cars },
];

fn floor(top: DVec3) -> Body {
    Body { shape: Shape::Box(DVec3::new(100.0, 1.0, 100.0)), pose: Pose::at(top - DVec3::Y), is_dynamic: false }
}

fn cube(pose: Pose) -> Body {
    Body { shape: Shape::Box(DVec3::splat(0.5)), pose, is_dynamic: true }
}

fn on_a_floor(top: DVec3, cubes: impl Iterator<Item = Pose>) -> impl Iterator<Item = Body> {
    std::iter::once(floor(top)).chain(cubes.map(cube))
}

fn grid([x, y, z]: [u32; 3]) -> impl Iterator<Item = DVec3> {
    (0..x * y * z).map(move |index| DVec3::from([index % x, index / x % y, index / x / y].map(f64::from)))
}

/// A turn of up to `most` radians about each axis, which differs from one `index` to the next.
fn tilt(index: usize, most: f64) -> DQuat {
    let [y, x, z] = [2.0, 3.0, 5.0].map(|prime: f64| ((index as f64 * prime.sqrt()).fract() * 2.0 - 1.0) * most);
    DQuat::from_euler(EulerRot::YXZ, y, x, z)
}

/// Stacks of five, 1.25 m apart.
fn pile(corner: DVec3, side: u32) -> impl Iterator<Item = Body> {
    let place = move |steps| Pose::at(corner + steps * DVec3::new(1.25, 1.0, 1.25) + DVec3::Y * 0.5);
    on_a_floor(corner, grid([side, 5, side]).map(place))
}

fn stacks() -> Scene {
    Scene { bodies: pile(DVec3::ZERO, 20).collect(), ..Scene::default() }
}

fn piles() -> Scene {
    Scene { bodies: grid([5, 1, 4]).flat_map(|steps| pile(steps * 1e3, 10)).collect(), ..Scene::default() }
}

/// Five layers of tilted boxes, every other one shifted, that fall into each other's gaps.
fn heap() -> Scene {
    let place = |(index, steps): (usize, DVec3)| {
        let shift = steps.y % 2.0 * 0.5;
        let position = steps * DVec3::new(1.6, 1.8, 1.6) + DVec3::new(shift, 1.0, shift);
        Pose { position, rotation: tilt(index, 0.3) }
    };
    Scene { bodies: on_a_floor(DVec3::ZERO, grid([20, 5, 20]).enumerate().map(place)).collect(), ..Scene::default() }
}

/// One box thick and a hundred high, so it is a single island.
fn pyramid() -> Scene {
    let steps = grid([100, 100, 1]).filter(|steps| steps.x + steps.y < 100.0);
    let cubes = steps.map(|DVec3 { x, y, .. }| Pose::at(DVec3::new(x + y / 2.0 - 49.5, y + 0.5, 0.0)));
    Scene { bodies: on_a_floor(DVec3::ZERO, cubes).collect(), ..Scene::default() }
}

/// Two layers of them, so that each of the upper lands on another, over hills 2 m high.
fn ragdolls() -> Scene {
    let (side, spacing, scale) = (129, 1.0, 1e-4);
    let hills = |steps: DVec3| ((1.0 + (steps.x / 5.0).sin() * (steps.z / 7.0).cos()) / scale).round() as u16;
    let terrain = Terrain { side, spacing, scale, heights: grid([side as u32, 1, side as u32]).map(hills).collect() };
    let mut scene = Scene { terrain: Some(terrain), ..Scene::default() };
    for (index, steps) in grid([25, 2, 10]).enumerate() {
        let position = DVec3::new(28.0, 2.5, 50.0) + steps * DVec3::new(3.0, 2.5, 3.0);
        ragdoll::add(&mut scene, Pose { position, rotation: tilt(index, 0.5) });
    }
    scene
}

/// Each drives round a circle of its own, over hills 2 m high.
fn cars() -> Scene {
    let (side, spacing, scale) = (385, 4.0, 1e-4);
    let height = |x: f64, z: f64| 1.0 + (x / 20.0).sin() * (z / 28.0).cos();
    let hills = |steps: DVec3| (height(steps.x * spacing, steps.z * spacing) / scale).round() as u16;
    let terrain = Terrain { side, spacing, scale, heights: grid([side as u32, 1, side as u32]).map(hills).collect() };
    let body = |steps: DVec3| {
        let place = steps * 35.0 + 60.0;
        Body {
            shape: Shape::Box(car::HALF),
            pose: Pose::at(place.with_y(height(place.x, place.z) + 0.85)),
            is_dynamic: true,
        }
    };
    Scene {
        bodies: grid([40, 1, 25]).map(body).collect(),
        has_wheels: true,
        terrain: Some(terrain),
        ..Scene::default()
    }
}
