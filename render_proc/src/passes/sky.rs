//! Computes a frame's suns, and the parameters of the atmosphere that it is seen through.

use bytemuck::{Pod, Zeroable};
use farfield_shm::coords::{Cell, SpaceId};
use farfield_shm::kit::scene::{InterpolatedScene, SpaceTransforms, Viewpoint};
use farfield_shm::wire::{AirShape, Atmosphere, Environment, Light, LightKind, Spaces};
use glam::{DQuat, DVec3, Quat, Vec2, Vec3};

use crate::resources::Uploader;

/// The radius of the sphere that models a flat atmosphere.
const EARTH_RADIUS: f64 = 6.371e6;
/// Metres above the ground from which a backdrop is seen.
const BACKDROP_ALTITUDE: f64 = 150.0;
/// The atmosphere ends at this many scale heights.
const SCALE_HEIGHTS: f32 = 10.0;
/// An atmosphere that appears smaller than this many radians is left out.
const MIN_APPARENT_SIZE: f64 = 1e-4;
/// The ratio of clear air's extinction to its scattering. Ozone absorbs the difference, and keeps twilight blue.
const EXTINCTION: Vec3 = Vec3::new(1.3, 1.35, 1.0);
/// The factors by which single scattering is brightened, from the ground and from above the atmosphere. The sky
/// looks far brighter to an eye beneath it than it measures.
const GAINS: [f32; 2] = [2.6, 1.0];
/// The range of altitudes over which the clouds overhead fade out, in scale heights.
const CLOUD_LAYER: [f32; 2] = [0.35, 0.6];
/// The range of altitudes over which a planet's clouds then fade in below, in scale heights.
const CLOUD_TOPS: [f32; 2] = [0.7, 4.0];

/// The range of sunlight that needs no eye adaptation, and the fraction of the stops outside it that is
/// compensated.
const DAYLIGHT: [f32; 2] = [1.5, 2.0];
const ADAPTATION: f32 = 0.88;

/// `SunLight` in lighting.wgsl.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct SunLight {
    pub toward: Vec3,
    pub inverse_distance: f32,
    /// The sun's light at the eye.
    pub color: Vec3,
    padding: f32,
}

impl SunLight {
    /// Returns whether a point light's range is so great that it is drawn as a sun.
    pub fn is_distant_point_light(light: &Light) -> bool {
        light.kind == LightKind::POINT && light.range >= Light::SUN_RANGE
    }

    /// Returns the unit direction to the sun and its light, at an eye-relative position.
    fn seen_from(&self, position: DVec3) -> (Vec3, Vec3) {
        let to_sun = self.toward.as_dvec3() - position * f64::from(self.inverse_distance);
        (to_sun.normalize_or(DVec3::Y).as_vec3(), self.color / (to_sun.length_squared() as f32).max(1e-6))
    }
}

/// `ATMOSPHERE` in atmosphere.wgsl.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum AtmosphereKind {
    #[default]
    None,
    Backdrop,
    Flat,
    Round,
}

/// `Atmosphere` in atmosphere.wgsl.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct AtmosphereUniform {
    up: Vec3,
    radius: f32,
    to_sun: Vec3,
    altitude: f32,
    sunward: Vec3,
    top: f32,
    scattering: Vec3,
    haze: f32,
    extinction: Vec3,
    gain: f32,
    sunlight: Vec3,
    pub clouds: f32,
    ground: Vec3,
    stars: f32,
    scale_heights: Vec2,
    horizon: f32,
    rim: f32,
    cloud_rotation: [f32; 4],
    stretch: Vec3,
    padding: f32,
}

/// The ambient light, suns, atmosphere and stars of one frame, in the axes of the eye's space.
#[derive(Clone, Debug, Default)]
pub struct Sky {
    pub environment: Environment,
    /// The brightest first.
    pub suns: Vec<SunLight>,
    pub(super) kind: AtmosphereKind,
    pub(super) atmosphere: AtmosphereUniform,
    /// Whether the clouds are on a planet below the eye, and not in the sky above it.
    is_over_clouds: bool,
    /// The rotation to the starfield's axes.
    pub(super) sky_from_eye: Quat,
}

/// An atmosphere, placed relative to the eye. That of a flattened planet is stretched until it is a sphere.
struct AtmosphereSphere {
    record: Atmosphere,
    kind: AtmosphereKind,
    up: DVec3,
    radius: f64,
    altitude: f64,
    /// The rotation from the atmosphere's space to the eye's.
    rotation: DQuat,
    /// The fraction by which lengths along the planet's axis are stretched.
    stretch: f64,
}

impl Sky {
    /// Makes a sky with only the environment's three colours.
    pub fn gradient(environment: Environment) -> Self {
        Self { environment, ..Self::default() }
    }

    /// Computes the sky for a viewpoint. Of all the atmospheres, it uses the one that appears largest.
    pub fn new(scene: &InterpolatedScene<Uploader>, viewpoint: Viewpoint) -> Self {
        let (tick, transforms) = (&scene.snapshot.tick, scene.space_transforms(viewpoint));
        let mut sky = Self { suns: suns(scene, viewpoint, &transforms), ..Self::gradient(tick.environment) };
        let root = transforms.corner(SpaceId::default(), Cell::default());
        let root_from_eye = root.map_or(DQuat::IDENTITY, |root| root.rotation.inverse());
        sky.sky_from_eye = (stars_from_root(scene.spaces) * root_from_eye).as_quat();
        let spheres =
            tick.atmospheres.iter().filter_map(|&record| AtmosphereSphere::new(record, scene.spaces, &transforms));
        if let Some(sphere) = spheres.max_by(|a, b| a.apparent_size().total_cmp(&b.apparent_size())) {
            sky.set_atmosphere(&sphere);
        }
        let stars = tick.starfield.map(|stars| stars.brightness).filter(|stars| (0.0..=1e3).contains(stars));
        sky.atmosphere.stars = stars.unwrap_or_default();
        sky
    }

    fn set_atmosphere(&mut self, sphere: &AtmosphereSphere) {
        let AtmosphereSphere { record, kind, radius, altitude, .. } = *sphere;
        let (up, top, is_flat) = (sphere.up.as_vec3(), sphere.top(), kind != AtmosphereKind::Round);
        let extinction = record.air * EXTINCTION;
        if is_flat {
            self.sky_from_eye = sphere.rotation.inverse().as_quat();
            // A scene gives its sun's colour as seen from the ground at noon, not from above the atmosphere.
            let noon = (-extinction * record.air_height - record.haze * record.haze_height).exp().max(Vec3::splat(0.5));
            self.suns.iter_mut().take(1).for_each(|sun| sun.color /= noon);
        }
        let centre = if is_flat {
            DVec3::ZERO
        } else {
            -sphere.scaled_along_axis(sphere.up, 1.0 / (1.0 + sphere.stretch)) * (radius + altitude)
        };
        let (to_sun, sunlight) = self.suns.first().map_or((up, Vec3::ZERO), |sun| sun.seen_from(centre));
        let to_sun = sphere.stretched_direction(to_sun.as_dvec3()).as_vec3();
        let altitude_fraction = |from: f32, to: f32| ((altitude as f32 - from) / (to - from)).clamp(0.0, 1.0);
        let ([low, high], space_from_eye) =
            (CLOUD_LAYER.map(|scale_heights| scale_heights * record.air_height), sphere.rotation.inverse());
        (self.kind, self.is_over_clouds) = (kind, !is_flat && altitude as f32 > high);
        let (coverage, cloud_rotation) = if self.is_over_clouds {
            (altitude_fraction(CLOUD_TOPS[0] * record.air_height, CLOUD_TOPS[1] * record.air_height), space_from_eye)
        } else {
            (
                1.0 - altitude_fraction(low, high),
                DQuat::from_rotation_arc(space_from_eye * sphere.stretched_direction(sphere.up), DVec3::Y)
                    * space_from_eye,
            )
        };
        self.atmosphere = AtmosphereUniform {
            up,
            radius: radius as f32,
            to_sun,
            altitude: altitude as f32,
            sunward: up.cross(to_sun).try_normalize().map_or(up.any_orthonormal_vector(), |side| side.cross(up)),
            top,
            scattering: record.air,
            haze: record.haze,
            extinction,
            gain: GAINS[0] + (GAINS[1] - GAINS[0]) * altitude_fraction(0.0, top / 2.0),
            sunlight: sunlight.min(Vec3::splat(1e4)),
            clouds: record.clouds * coverage,
            ground: record.ground,
            stars: 0.0,
            scale_heights: Vec2::new(record.air_height, record.haze_height),
            horizon: sphere.edge_zenith_coord(0.0),
            rim: sphere.edge_zenith_coord(top.into()),
            cloud_rotation: cloud_rotation.as_quat().to_array(),
            stretch: (sphere.rotation * DVec3::Y * sphere.stretch.sqrt()).as_vec3(),
            padding: 0.0,
        };
    }

    /// Returns whether there are clouds in the sky, and whether there are clouds over the surfaces.
    pub(super) fn clouds(&self) -> [bool; 2] {
        [!self.is_over_clouds, self.is_over_clouds].map(|side| side && self.atmosphere.clouds > 0.0)
    }

    /// Returns whether the background is black, in place of the environment's colours.
    pub(super) fn has_black_background(&self) -> bool {
        self.kind != AtmosphereKind::None || self.atmosphere.stars > 0.0
    }

    /// Returns whether the sky may be dark enough to show stars. Evaluating them in daylight would be wasted work.
    pub(super) fn shows_stars(&self) -> bool {
        let AtmosphereUniform { up, to_sun, altitude, scale_heights, scattering, sunlight, stars, .. } =
            self.atmosphere;
        let overhead = scattering.z * scale_heights.x * (-altitude / scale_heights.x).exp() * sunlight.z;
        let is_day = self.kind != AtmosphereKind::None && up.dot(to_sun) > 0.1 && overhead > 0.15;
        stars > 0.0 && !is_day
    }
}

impl AtmosphereSphere {
    /// Returns `None` if the record is invalid, or the atmosphere is too distant to see.
    fn new(record: Atmosphere, spaces: &Spaces, transforms: &SpaceTransforms) -> Option<Self> {
        let origin = transforms.corner(record.space, Cell::default())?;
        let planet = spaces.ellipsoid(record.space).filter(|_| record.shape == AirShape::ROUND).unwrap_or_default();
        // The atmosphere's base is as high over the poles as over the equator.
        let shortening = planet.radius * planet.flattening;
        let stretch = if record.level > 2.0 * shortening { shortening / (record.level - shortening) } else { 0.0 };
        let (kind, rotation, up, radius, altitude) = match record.shape {
            AirShape::BACKDROP => {
                (AtmosphereKind::Backdrop, DQuat::IDENTITY, DVec3::Y, EARTH_RADIUS, BACKDROP_ALTITUDE)
            }
            AirShape::FLAT => {
                (AtmosphereKind::Flat, origin.rotation, DVec3::Y, EARTH_RADIUS, -origin.from_eye.y - record.level)
            }
            AirShape::ROUND => {
                let centre = origin.from_eye * DVec3::new(1.0, 1.0 + stretch, 1.0);
                let up = -centre.normalize_or(DVec3::Y);
                (AtmosphereKind::Round, origin.rotation, up, record.level, centre.length() - record.level)
            }
            _ => return None,
        };
        let within = |values: &[f32], min: f32, max: f32| values.iter().all(|value| (min..=max).contains(value));
        let is_valid = within(&record.air.extend(record.haze).to_array(), 0.0, 1e3)
            && within(&record.ground.extend(record.clouds).to_array(), 0.0, 1.0)
            && within(&[record.air_height, record.haze_height, radius as f32], 1e-3, 1e11)
            && altitude.is_finite();
        // An f32 can't resolve smaller altitudes than this, and the ground may lie below the atmosphere's base.
        let sphere =
            Self { record, kind, up: rotation * up, radius, altitude: altitude.max(radius * 3e-6), rotation, stretch };
        (is_valid && sphere.apparent_size() > MIN_APPARENT_SIZE).then_some(sphere)
    }

    fn scaled_along_axis(&self, vector: DVec3, factor: f64) -> DVec3 {
        let axis = self.rotation * DVec3::Y;
        vector + axis * axis.dot(vector) * (factor - 1.0)
    }

    /// `stretched_direction` in atmosphere.wgsl.
    fn stretched_direction(&self, direction: DVec3) -> DVec3 {
        self.scaled_along_axis(direction, 1.0 + self.stretch).normalize_or(direction)
    }

    fn top(&self) -> f32 {
        SCALE_HEIGHTS * self.record.air_height.max(self.record.haze_height)
    }

    /// Returns the sine of the angular radius. A backdrop gets a small constant, so that a nearby planet's
    /// atmosphere wins.
    fn apparent_size(&self) -> f64 {
        if self.kind == AtmosphereKind::Backdrop { 0.1 } else { self.radius / (self.radius + self.altitude) }
    }

    /// Returns the `zenith_coord`, as in atmosphere.wgsl, of a ray that grazes the given height.
    fn edge_zenith_coord(&self, height: f64) -> f32 {
        if self.altitude <= height {
            return 1.0;
        }
        let tangent = (((self.radius + height) / (self.radius + self.altitude)).asin() / 2.0).tan();
        (tangent / (1.0 + tangent)) as f32
    }
}

/// Returns the rotation that the root has made against the stars since its clock started.
fn stars_from_root(spaces: &Spaces) -> DQuat {
    let turn = spaces.get(SpaceId::ROOT).map(|root| root.spin * root.clock).filter(|turn| turn.length().is_finite());
    turn.map_or(DQuat::IDENTITY, DQuat::from_scaled_axis)
}

fn suns(scene: &InterpolatedScene<Uploader>, viewpoint: Viewpoint, transforms: &SpaceTransforms) -> Vec<SunLight> {
    let directional = scene.suns(viewpoint).into_iter();
    let directional =
        directional.map(|light| SunLight { toward: -light.direction, color: light.color, ..Zeroable::zeroed() });
    let point_suns = scene.lights().filter(|(light, _)| SunLight::is_distant_point_light(light)).filter_map(
        |(light, to_previous)| {
            let position = transforms.corner(light.space, light.cell)?.point(light.offset.as_dvec3() + to_previous);
            let (toward, color) =
                (position.try_normalize()?.as_vec3(), (light.color.as_dvec3() / position.length_squared()).as_vec3());
            let sun = SunLight { toward, inverse_distance: position.length_recip() as f32, color, padding: 0.0 };
            (color.is_finite() && color.max_element() > 0.0).then_some(sun)
        },
    );
    let mut suns: Vec<_> = directional.chain(point_suns).collect();
    suns.sort_by(|a, b| b.color.element_sum().total_cmp(&a.color.element_sum()));
    // Neptune gets a thousandth of the Earth's light, so in a world with planets the exposure adapts to most of the
    // difference.
    let has_planets = scene.spaces.iter().any(|space| space.planet_radius > 0.0);
    if let Some(light) =
        suns.first().filter(|sun| has_planets && sun.inverse_distance > 0.0).map(|sun| sun.color.max_element())
    {
        let gain = (light.clamp(DAYLIGHT[0], DAYLIGHT[1]) / light).powf(ADAPTATION);
        suns.iter_mut().filter(|sun| sun.inverse_distance > 0.0).for_each(|sun| sun.color *= gain);
    }
    suns
}
