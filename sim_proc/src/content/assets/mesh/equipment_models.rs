//! The models of the equipment that moves on its entity: wheels and parachutes.

use std::f64::consts::TAU;

use glam::{DVec3, Vec3};

use crate::content::assets::blob_library::Library;
use crate::content::{Blueprint, Body, Invalid, Spawn};

/// The gores of a canopy.
const GORES: u32 = 12;
/// The radius and the height of each ring of a canopy, from its skirt to its crown.
const CANOPY: [[f64; 2]; 5] = [[1.0, 2.0], [0.96, 2.25], [0.76, 2.52], [0.42, 2.7], [0.06, 2.75]];

fn drawn(asset: &str, parts: impl FnOnce() -> Vec<Spawn>, library: &Library) -> Result<Blueprint, Invalid> {
    let build = || Ok(Spawn::of_parts(&parts(), library)?.blueprint.model.unwrap_or_default());
    let model = library.get_or_build(asset.as_bytes(), build)?;
    Ok(Blueprint { model: Some(model), asset: asset.into(), body: Body::None, ..Blueprint::default() })
}

impl Blueprint {
    /// A wheel with a radius of 1, whose axle is along X.
    pub(crate) fn of_wheel(library: &Library) -> Result<Self, Invalid> {
        let disc =
            |radius, width, grey| Spawn::cylinder(radius, width).turned(0.0, 0.0, 90.0).colored(Vec3::splat(grey));
        let spoke =
            |pitch| Spawn::cuboid([0.74, 1.16, 0.16]).turned(0.0, pitch, 0.0).colored(Vec3::splat(0.6)).roughness(0.4);
        let parts = || {
            vec![disc(1.0, 0.66, 0.018).roughness(0.9), disc(0.62, 0.7, 0.06), spoke(0.0), spoke(60.0), spoke(120.0)]
        };
        drawn("farfield/wheel", parts, library)
    }

    /// A parachute with a radius of 1, whose lines run up from the origin.
    pub(crate) fn of_parachute(library: &Library) -> Result<Self, Invalid> {
        let point = |[radius, height]: [f64; 2], turns: f64| {
            let (sin, cos) = libm::sincos(TAU * turns / f64::from(GORES));
            DVec3::new(radius * sin, height, radius * cos)
        };
        let gore = |index: u32| {
            let edges = [index, index + 1].map(f64::from);
            let corners = CANOPY.into_iter().flat_map(|ring| edges.map(|edge| point(ring, edge)));
            let quads = (0..CANOPY.len() as u32 - 1)
                .flat_map(|ring| [[0, 1, 3], [0, 3, 2]].map(|it| it.map(|it| it + 2 * ring)));
            let color = if index.is_multiple_of(2) { Vec3::new(0.85, 0.16, 0.03) } else { Vec3::splat(0.85) };
            let line = [DVec3::ZERO, point(CANOPY[0], edges[0] - 0.02), point(CANOPY[0], edges[0] + 0.02)];
            [Spawn::mesh(corners, quads).colored(color), Spawn::mesh(line, [[0, 1, 2]]).colored(Vec3::splat(0.5))]
        };
        drawn("farfield/parachute", || (0..GORES).flat_map(gore).collect(), library)
    }
}
