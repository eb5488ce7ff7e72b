//! A frame's suns, and the air that it is seen through.

use bytemuck::{Pod, Zeroable};
use farfield_shm::coords::{Cell, SpaceId};
use farfield_shm::kit::scene::{Bearings, Moment, Viewpoint};
use farfield_shm::wire::{AirShape, Atmosphere, Environment, Light, LightKind};
use glam::{DQuat, DVec3, Quat, Vec2, Vec3};

use super::Uploader;

/// The ball that flat air is bent over.
const EARTH_RADIUS: f64 = 6.371e6;
/// Metres above the ground from which a backdrop is seen.
const BACKDROP_ALTITUDE: f64 = 150.0;
/// Air ends at this many times the height over which it thins.
const THINNINGS: f32 = 10.0;
/// Air that looks smaller than this many radians is left out.
const SMALLEST_ANGLE: f64 = 1e-4;
/// What clear air takes out of a ray, over what it scatters. Ozone absorbs the rest, and keeps twilight blue.
const EXTINCTION: Vec3 = Vec3::new(1.3, 1.35, 1.0);
/// How much brighter clear air is drawn than one scattering makes it, from the ground and from above
/// it. An eye under a sky takes it for far brighter than a meter does.
const GAINS: [f32; 2] = [2.6, 1.0];
/// The altitudes over which an eye rises out of the clouds, in the air's heights of thinning.
const CLOUD_LAYER: [f32; 2] = [0.35, 0.6];
/// Those over which a planet's clouds then form beneath it.
const CLOUD_TOPS: [f32; 2] = [0.7, 4.0];

/// The strengths of sunlight that need no adapting to, and the share of the stops beyond them that the eye makes up.
const DAYLIGHT: [f32; 2] = [1.5, 2.0];
const ADAPTATION: f32 = 0.88;

/// `Sun` in lighting.wgsl.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Sun {
    pub toward: Vec3,
    pub nearness: f32,
    /// At the eye.
    pub color: Vec3,
    padding: f32,
}

impl Sun {
    /// Whether a light has a place, but is so great that it is drawn as a sun.
    pub fn is_placed(light: &Light) -> bool {
        light.kind == LightKind::POINT && light.range >= Light::SUN_RANGE
    }

    /// The unit direction to it, and its light, at some metres from the eye.
    fn seen_from(&self, place: DVec3) -> (Vec3, Vec3) {
        let apart = self.toward.as_dvec3() - place * f64::from(self.nearness);
        (apart.normalize_or(DVec3::Y).as_vec3(), self.color / (apart.length_squared() as f32).max(1e-6))
    }
}

/// `AIR` in air.wgsl.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum AirKind {
    #[default]
    None,
    Backdrop,
    Flat,
    Round,
}

/// `Air` in air.wgsl.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct AirUniform {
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
    heights: Vec2,
    horizon: f32,
    rim: f32,
    cloud_turn: [f32; 4],
}

/// All that is far off, in the axes of the eye's space.
#[derive(Clone, Debug, Default)]
pub struct Sky {
    pub environment: Environment,
    /// The brightest first.
    pub suns: Vec<Sun>,
    pub(super) kind: AirKind,
    pub(super) air: AirUniform,
    /// Whether the clouds lie on a planet below, and not in the sky.
    is_over_clouds: bool,
    /// To the axes that stars keep to.
    pub(super) sky_from_eye: Quat,
}

/// An atmosphere, as it lies from the eye.
struct Ball {
    record: Atmosphere,
    kind: AirKind,
    up: DVec3,
    radius: f64,
    altitude: f64,
    /// Takes the axes of its space to the eye's.
    rotation: DQuat,
}

impl Sky {
    /// Three colours, and nothing else.
    pub fn plain(environment: Environment) -> Self {
        Self { environment, ..Self::default() }
    }

    /// Of all the atmospheres, it takes the one that looks largest.
    pub fn of(moment: &Moment<Uploader>, viewpoint: Viewpoint) -> Self {
        let (tick, bearings) = (&moment.snapshot.tick, moment.bearings(viewpoint));
        let mut sky = Self { suns: suns(moment, viewpoint, &bearings), ..Self::plain(tick.environment) };
        let root = bearings.corner(SpaceId::default(), Cell::default());
        sky.sky_from_eye = root.map_or(Quat::IDENTITY, |root| root.rotation.inverse().as_quat());
        let balls = tick.atmospheres.iter().filter_map(|&record| Ball::of(record, &bearings));
        if let Some(ball) = balls.max_by(|a, b| a.size().total_cmp(&b.size())) {
            sky.take_air(&ball);
        }
        let stars = tick.starfield.map(|stars| stars.brightness).filter(|stars| (0.0..=1e3).contains(stars));
        sky.air.stars = stars.unwrap_or_default();
        sky
    }

    fn take_air(&mut self, ball: &Ball) {
        let Ball { record, kind, radius, altitude, .. } = *ball;
        let (up, top, is_flat) = (ball.up.as_vec3(), ball.top(), kind != AirKind::Round);
        let extinction = record.air * EXTINCTION;
        if is_flat {
            self.sky_from_eye = ball.rotation.inverse().as_quat();
            // A scene gives its sun's colour as it is at noon on the ground, and not above the air.
            let noon = (-extinction * record.air_height - record.haze * record.haze_height).exp().max(Vec3::splat(0.5));
            self.suns.iter_mut().take(1).for_each(|sun| sun.color /= noon);
        }
        let middle = if is_flat { DVec3::ZERO } else { -ball.up * (radius + altitude) };
        let (to_sun, sunlight) = self.suns.first().map_or((up, Vec3::ZERO), |sun| sun.seen_from(middle));
        let risen = |from: f32, to: f32| ((altitude as f32 - from) / (to - from)).clamp(0.0, 1.0);
        let ([low, high], own_from_eye) =
            (CLOUD_LAYER.map(|heights| heights * record.air_height), ball.rotation.inverse());
        (self.kind, self.is_over_clouds) = (kind, !is_flat && altitude as f32 > high);
        let (cover, cloud_turn) = if self.is_over_clouds {
            (risen(CLOUD_TOPS[0] * record.air_height, CLOUD_TOPS[1] * record.air_height), own_from_eye)
        } else {
            (1.0 - risen(low, high), DQuat::from_rotation_arc(own_from_eye * ball.up, DVec3::Y) * own_from_eye)
        };
        self.air = AirUniform {
            up,
            radius: radius as f32,
            to_sun,
            altitude: altitude as f32,
            sunward: up.cross(to_sun).try_normalize().map_or(up.any_orthonormal_vector(), |side| side.cross(up)),
            top,
            scattering: record.air,
            haze: record.haze,
            extinction,
            gain: GAINS[0] + (GAINS[1] - GAINS[0]) * risen(0.0, top / 2.0),
            sunlight: sunlight.min(Vec3::splat(1e4)),
            clouds: record.clouds * cover,
            ground: record.ground,
            stars: 0.0,
            heights: Vec2::new(record.air_height, record.haze_height),
            horizon: ball.tilt_of_edge(0.0),
            rim: ball.tilt_of_edge(top.into()),
            cloud_turn: cloud_turn.as_quat().to_array(),
        };
    }

    /// Whether there are clouds in the sky, and whether there are any over the surfaces.
    pub(super) fn clouds(&self) -> [bool; 2] {
        [!self.is_over_clouds, self.is_over_clouds].map(|side| side && self.air.clouds > 0.0)
    }

    /// Whether the environment's colours give way to black.
    pub(super) fn is_black_beyond(&self) -> bool {
        self.kind != AirKind::None || self.air.stars > 0.0
    }

    /// Whether it may be dark enough for them. Looking for them in every pixel of a day sky is wasted.
    pub(super) fn shows_stars(&self) -> bool {
        let AirUniform { up, to_sun, altitude, heights, scattering, sunlight, stars, .. } = self.air;
        let overhead = scattering.z * heights.x * (-altitude / heights.x).exp() * sunlight.z;
        let is_day = self.kind != AirKind::None && up.dot(to_sun) > 0.1 && overhead > 0.15;
        stars > 0.0 && !is_day
    }
}

impl Ball {
    /// `None` if it makes no sense, or is too far to see.
    fn of(record: Atmosphere, bearings: &Bearings) -> Option<Self> {
        let origin = bearings.corner(record.space, Cell::default())?;
        let (kind, rotation, up, radius, altitude) = match record.shape {
            AirShape::BACKDROP => (AirKind::Backdrop, DQuat::IDENTITY, DVec3::Y, EARTH_RADIUS, BACKDROP_ALTITUDE),
            AirShape::FLAT => (AirKind::Flat, origin.rotation, DVec3::Y, EARTH_RADIUS, -origin.metres.y - record.level),
            AirShape::ROUND => {
                let up = -origin.metres.normalize_or(DVec3::Y);
                (AirKind::Round, origin.rotation, up, record.level, origin.metres.length() - record.level)
            }
            _ => return None,
        };
        let within = |values: &[f32], least: f32, most: f32| values.iter().all(|value| (least..=most).contains(value));
        let is_sound = within(&record.air.extend(record.haze).to_array(), 0.0, 1e3)
            && within(&record.ground.extend(record.clouds).to_array(), 0.0, 1.0)
            && within(&[record.air_height, record.haze_height, radius as f32], 1e-3, 1e11)
            && altitude.is_finite();
        // An f32 tells heights apart only down to this, and the ground may lie below its level.
        let ball = Self { record, kind, up: rotation * up, radius, altitude: altitude.max(radius * 3e-6), rotation };
        (is_sound && ball.size() > SMALLEST_ANGLE).then_some(ball)
    }

    fn top(&self) -> f32 {
        THINNINGS * self.record.air_height.max(self.record.haze_height)
    }

    /// The sine of the angle from its middle to its edge. A planet's own air comes before a backdrop.
    fn size(&self) -> f64 {
        if self.kind == AirKind::Backdrop { 0.1 } else { self.radius / (self.radius + self.altitude) }
    }

    /// The `tilt` in air.wgsl of a ray that grazes a height.
    fn tilt_of_edge(&self, height: f64) -> f32 {
        if self.altitude <= height {
            return 1.0;
        }
        let tangent = (((self.radius + height) / (self.radius + self.altitude)).asin() / 2.0).tan();
        (tangent / (1.0 + tangent)) as f32
    }
}

fn suns(moment: &Moment<Uploader>, viewpoint: Viewpoint, bearings: &Bearings) -> Vec<Sun> {
    let parallel = moment.suns(viewpoint).into_iter();
    let parallel = parallel.map(|light| Sun { toward: -light.direction, color: light.color, ..Zeroable::zeroed() });
    let placed = moment.lights().filter(|(light, _)| Sun::is_placed(light)).filter_map(|(light, back)| {
        let place = bearings.corner(light.space, light.cell)?.point(light.offset.as_dvec3() + back);
        let (toward, color) =
            (place.try_normalize()?.as_vec3(), (light.color.as_dvec3() / place.length_squared()).as_vec3());
        let sun = Sun { toward, nearness: place.length_recip() as f32, color, padding: 0.0 };
        (color.is_finite() && color.max_element() > 0.0).then_some(sun)
    });
    let mut suns: Vec<_> = parallel.chain(placed).collect();
    suns.sort_by(|a, b| b.color.element_sum().total_cmp(&a.color.element_sum()));
    // Neptune gets a thousandth of the Earth's light, so among planets the eye adapts to most of the difference.
    let has_planets = moment.spaces.iter().any(|space| space.planet_radius > 0.0);
    if let Some(light) = suns.first().filter(|sun| has_planets && sun.nearness > 0.0).map(|sun| sun.color.max_element())
    {
        let gain = (light.clamp(DAYLIGHT[0], DAYLIGHT[1]) / light).powf(ADAPTATION);
        suns.iter_mut().filter(|sun| sun.nearness > 0.0).for_each(|sun| sun.color *= gain);
    }
    suns
}
