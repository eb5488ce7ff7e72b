//! Places a frame's bodies of water relative to the eye, and works out their waves.
//!
//! Water has no mesh here. Each pixel follows its ray through the water in front of it, so the surface is exact from any
//! distance, and the same code serves from above and from below.

use std::f64::consts::TAU;

use bytemuck::{Pod, Zeroable};
use farfield_shm::coords::{Cell, Ellipsoid};
use farfield_shm::kit::scene::{InterpolatedScene, SpaceTransforms, Viewpoint};
use farfield_shm::wire::{RoomId, SpaceMotion, Water, WaterShape};
use glam::{DQuat, DVec3, Mat3, Quat, Vec3, Vec4};

use crate::limits::MAX_WATERS;
use crate::resources::Uploader;

/// The metres over which a planet's sea fades into its tiles. They must match water.wgsl.
const SEA_FADE: [f64; 2] = [4e3, 16e3];
/// The curvature that stands for a flat surface, and the half-width that stands for no wall.
const FLAT: f32 = 1e-12;
const NO_WALL: f32 = 1e8;
/// The number of sine waves, the length of the longest over the waves' height, and the ratio from each to the next.
const WAVES: usize = 8;
const LONGEST: f64 = 45.0;
const SHORTER: f64 = 0.66;

/// `Water` in water.wgsl.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct WaterUniform {
    from_eye: [f32; 4],
    eye: Vec3,
    curvature: f32,
    half: Vec3,
    near: f32,
    color: Vec4,
    extinction: Vec4,
    /// The wave numbers along X and Z, the amplitudes and the phases, each for all the waves.
    waves: [[f32; WAVES]; 4],
}

/// The water of one frame.
#[derive(Clone, Debug)]
pub struct Waters {
    pub drawn: Vec<WaterUniform>,
    /// The metres from which the meshes of water's surfaces are drawn.
    pub mesh_distance: f32,
    pub ray_from_screen: Mat3,
}

/// A body of water, as the eye sees it.
struct Placed {
    uniform: WaterUniform,
    distance: f64,
    apparent_size: f64,
}

impl Waters {
    pub fn new(scene: &InterpolatedScene<Uploader>, viewpoint: Viewpoint, size: [u32; 2]) -> Self {
        let (tick, transforms) = (&scene.snapshot.tick, scene.space_transforms(viewpoint));
        let seconds = tick.info.tick as f64 * tick.info.tick_seconds - scene.seconds_rewound();
        let place = |water| Placed::new(water, scene, (&viewpoint, &transforms), seconds);
        let mut all = Vec::from_iter(tick.waters.iter().filter_map(place));
        all.sort_by(|a, b| b.apparent_size.total_cmp(&a.apparent_size));
        let plain = all.split_off(all.len().min(MAX_WATERS));
        // The farthest is applied to a pixel first.
        all.sort_by(|a, b| b.distance.total_cmp(&a.distance));
        let has_planet = tick.waters.iter().any(|water| water.shape == WaterShape::ROUND);
        let mesh_distance =
            plain.iter().map(|it| it.distance).chain(has_planet.then_some(SEA_FADE[0])).fold(f64::INFINITY, f64::min);
        Self {
            drawn: all.into_iter().map(|it| it.uniform).collect(),
            mesh_distance: if tick.waters.is_empty() { 0.0 } else { (mesh_distance * 0.999) as f32 },
            ray_from_screen: ray_from_screen(&viewpoint, size),
        }
    }
}

/// Returns the matrix that takes a point of the screen, as (x, y, 1), to its direction from the eye.
pub fn ray_from_screen(viewpoint: &Viewpoint, size: [u32; 2]) -> Mat3 {
    Mat3::from_quat(viewpoint.rotation.as_quat()) * Mat3::from_diagonal(viewpoint.tan_half_fov(size).extend(-1.0))
}

impl Placed {
    /// Returns `None` if the record is invalid, or the water is a planet's and too far away.
    fn new(
        water: &Water,
        scene: &InterpolatedScene<Uploader>,
        (viewpoint, transforms): (&Viewpoint, &SpaceTransforms),
        seconds: f64,
    ) -> Option<Self> {
        let corner = transforms.corner(water.space, water.cell)?;
        let origin = transforms.corner(water.space, Cell::default())?.from_eye;
        let (centre, mut half) = (corner.from_eye + water.offset, Vec3::splat(NO_WALL));
        // The rotation from the water's axes to its space's, the eye from the surface in those axes, and the point beneath
        // the eye in the axes that the waves keep to.
        let (axes, eye, curvature, foot) = match water.shape {
            WaterShape::FLAT => (DQuat::IDENTITY, DVec3::NEG_Y * centre.y, FLAT, -centre.with_y(0.0)),
            WaterShape::ROUND => {
                let radius = centre.distance(origin);
                let planet = scene.spaces.ellipsoid(water.space).unwrap_or(Ellipsoid { radius, flattening: 0.0 });
                let (level, (height, up)) = (radius - planet.radius, planet.height_and_up(-origin));
                let up = Some(up).filter(|up| up.is_normalized() && height - level < SEA_FADE[1])?;
                // As far as it is drawn, the sea is within centimetres of the sphere that fits it beneath the eye.
                let curvature = (planet.curvature_radii(up).element_sum() / 2.0 + level).recip();
                (
                    DQuat::from_rotation_arc(DVec3::Y, up),
                    DVec3::Y * (height - level),
                    curvature as f32,
                    planet.point(up, level),
                )
            }
            WaterShape::BOX => {
                let axes =
                    Some(Quat::from_array(water.rotation)).filter(|it| it.is_normalized())?.as_dquat().normalize();
                let moved = scene
                    .find_entity(water.id)
                    .and_then(|(at, _)| Some(transforms.corner(at.space, at.cell)?.from_eye + at.offset));
                let eye = axes.inverse() * -moved.unwrap_or(centre) - DVec3::Y * f64::from(water.half.y);
                half = water.half * Vec3::new(1.0, 2.0, 1.0);
                (axes, eye, FLAT, eye.with_y(0.0))
            }
            _ => return None,
        };
        let is_valid = (eye + foot).is_finite()
            && (half.is_finite() && half.min_element() > 0.0 && curvature.is_finite())
            && water.color.to_array().iter().all(|channel| (0.0..=1.0).contains(channel))
            && ((0.01..=1e4).contains(&water.visibility) && (0.0..=2.0).contains(&water.waves));
        let is_sea = water.shape != WaterShape::BOX;
        if !is_valid || (is_sea && eye.y < 0.0 && viewpoint.room != RoomId::OUTDOORS) {
            return None;
        }
        // Water outside a ship doesn't reach into it.
        let interior = scene
            .spaces
            .get(viewpoint.location.space)
            .filter(|it| it.motion == SpaceMotion::RIDE && it.id != water.space);
        let size = half.as_dvec3();
        let distance = eye.distance(eye.clamp(-size, size.with_y(0.0)));
        // The colours that deep water lacks are those that it takes from light soonest.
        let tint = (water.color / water.color.max_element().max(1e-6)).max(Vec3::splat(0.01)).map(f32::ln);
        let wave_axes = if water.shape == WaterShape::ROUND { axes } else { DQuat::IDENTITY };
        let uniform = WaterUniform {
            from_eye: (corner.rotation * axes).inverse().as_quat().to_array(),
            eye: eye.as_vec3(),
            curvature,
            half,
            near: interior.map_or(0.0, |it| it.radius as f32),
            color: water.color.extend(0.0),
            extinction: ((1.0 - 0.7 * tint) * 2.0 / water.visibility).extend(0.0),
            waves: waves(water.waves.into(), wave_axes, foot, seconds),
        };
        Some(Self { uniform, distance, apparent_size: size.length() / distance })
    }
}

/// Returns the waves at a point `foot` of a surface that has some `axes`. Each is a plane wave in three dimensions, so
/// they go round a planet with no seam.
fn waves(height: f64, axes: DQuat, foot: DVec3, seconds: f64) -> [[f32; WAVES]; 4] {
    let each: [[f64; 4]; WAVES] = std::array::from_fn(|index| {
        let (order, length) = (index as f64, LONGEST * height.max(0.02) * SHORTER.powi(index as i32));
        let (azimuth, elevation) = (0.7 + 2.4 * order, 0.5 * (1.7 * order).sin());
        let direction = DVec3::new(azimuth.cos() * elevation.cos(), elevation.sin(), azimuth.sin() * elevation.cos());
        let (number, along) = (TAU / length, axes.inverse() * direction);
        // Deep water's dispersion, under the Earth's gravity.
        let phase = number * direction.dot(foot) - (9.81 * number).sqrt() * seconds + order * order;
        let amplitude = 0.22 * height * SHORTER.powf(0.9 * order) * along.with_y(0.0).length();
        [number * along.x, number * along.z, amplitude, phase.rem_euclid(TAU)]
    });
    [0, 1, 2, 3].map(|part| each.map(|wave| wave[part] as f32))
}
