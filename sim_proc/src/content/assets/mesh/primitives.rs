//! Meshes for boxes, spheres, cylinders and capsules.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use glam::{DVec2, DVec3};

use super::mesh_data::MeshData;
use crate::content::Extent;

/// The number of segments around a round shape. Each coarser LOD has half as many, down to four.
const SEGMENTS: usize = 32;
/// The number of segments from a sphere's equator to its pole.
const QUARTER: usize = SEGMENTS / 4;

/// The faces of a box, as indices into [`Extent::corners`]: −X, +X, −Y, +Y, −Z, +Z.
pub(in crate::content) const BOX_FACES: [[usize; 4]; 6] =
    [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];

/// Returns a cube one metre wide.
pub(super) fn cube() -> MeshData {
    let corners = Extent { min: DVec3::splat(-0.5), max: DVec3::splat(0.5) }.corners();
    let mut mesh = MeshData::default();
    for face in BOX_FACES {
        mesh.add_face(&face.map(|corner| corners[corner]));
    }
    mesh
}

/// Returns a cylinder one metre wide and tall.
pub(super) fn cylinder() -> MeshData {
    let strip =
        |from: [f64; 2], to: [f64; 2], normal| [from, to].map(|at| ProfilePoint { at: at.into(), normal }).to_vec();
    let bottom = strip([0.0, -0.5], [0.5, -0.5], DVec2::NEG_Y);
    lathe(&[bottom, strip([0.5, -0.5], [0.5, 0.5], DVec2::X), strip([0.5, 0.5], [0.0, 0.5], DVec2::Y)], 0.5)
}

/// Returns a capsule, or a sphere if `height` is twice `radius`.
pub(super) fn capsule(radius: f64, height: f64) -> MeshData {
    let waist = height / 2.0 - radius;
    let ring = |step: isize, centre: f64| {
        let (sin, cos) = libm::sincos(FRAC_PI_2 * step as f64 / QUARTER as f64);
        let normal = DVec2::new(if step.unsigned_abs() == QUARTER { 0.0 } else { cos }, sin);
        ProfilePoint { at: normal * radius + DVec2::Y * centre, normal }
    };
    let quarter = QUARTER as isize;
    let mut strips: Vec<Vec<ProfilePoint>> = vec![
        (-quarter..=0).map(|step| ring(step, -waist)).collect(),
        (0..=quarter).map(|step| ring(step, waist)).collect(),
    ];
    if waist > 0.0 {
        strips.push(vec![ring(0, -waist), ring(0, waist)]);
    }
    lathe(&strips, radius)
}

/// A point of a profile, as its distance from the axis and its height.
#[derive(Clone, Copy)]
struct ProfilePoint {
    at: DVec2,
    normal: DVec2,
}

/// Revolves profiles, which run from bottom to top, about Y. An LOD's error is twice the sagitta of a segment on a
/// circle of `radius`, because a sphere is flattened in two directions and a cylinder on both sides.
fn lathe(strips: &[Vec<ProfilePoint>], radius: f64) -> MeshData {
    let mut mesh = MeshData::default();
    for ring in strips.iter().flatten() {
        for segment in 0..SEGMENTS {
            let (sin, cos) = libm::sincos(TAU * segment as f64 / SEGMENTS as f64);
            let swept = |point: DVec2| DVec3::new(point.x * sin, point.y, point.x * cos).as_vec3();
            mesh.positions.push(swept(ring.at));
            mesh.normals.push(swept(ring.normal));
        }
    }
    mesh.indices = lathe_indices(strips, 1);
    let error = |stride| 2.0 * radius * (1.0 - libm::cos(PI * stride as f64 / SEGMENTS as f64));
    mesh.lods = [2, 4, 8].map(|stride| (error(stride) as f32, lathe_indices(strips, stride))).into();
    mesh
}

/// Returns the triangles through every `stride`th segment and ring.
fn lathe_indices(strips: &[Vec<ProfilePoint>], stride: usize) -> Vec<u32> {
    let (mut indices, mut first_ring) = (Vec::new(), 0);
    for strip in strips {
        let index = |ring: usize, segment: usize| ((first_ring + ring) * SEGMENTS + segment % SEGMENTS) as u32;
        for low in (0..strip.len() - 1).step_by(stride) {
            let high = (low + stride).min(strip.len() - 1);
            for left in (0..SEGMENTS).step_by(stride) {
                let right = left + stride;
                if strip[low].at.x > 0.0 {
                    indices.extend([index(low, left), index(low, right), index(high, right)]);
                }
                if strip[high].at.x > 0.0 {
                    indices.extend([index(low, left), index(high, right), index(high, left)]);
                }
            }
        }
        first_ring += strip.len();
    }
    indices
}
