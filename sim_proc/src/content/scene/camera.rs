//! A scene's starting camera, and the automatic framing of whatever its file leaves out.

use farfield_shm::coords::{Geodetic, LookAt, SpaceId, forward, rotation_from_ypr, yaw_pitch_of};
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::description::Scene;
use super::repeated_entities::EntityPlacement;
use crate::content::error::require;
use crate::content::level::LevelStart;
use crate::content::{Extent, Invalid, PlanetSurface, SpaceRef, TerrainSurface, require_planet};
use crate::limits::MIN_SIZE;

/// The fraction of a square image that the framed bounds fill.
const FILL: f64 = 0.88;

/// The camera that a renderer starts with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SceneCamera {
    /// The space that the camera starts in.
    #[serde(rename = "space")]
    pub space: SpaceRef,
    /// The room that the camera starts in, which matters where rooms overlap.
    #[serde(rename = "room")]
    pub room: Option<String>,
    /// The position, in metres. A camera that follows an entity keeps its starting offset from it.
    #[serde(rename = "position")]
    pub position: DVec3,
    /// The yaw, in degrees.
    #[serde(rename = "yaw")]
    pub yaw: f64,
    /// The pitch, in degrees.
    #[serde(rename = "pitch")]
    pub pitch: f64,
    /// The vertical field of view, in degrees.
    #[serde(rename = "fov")]
    pub fov: f64,
    /// The distance to the point of interest, in metres.
    #[serde(rename = "focus")]
    pub focus: f64,
    /// The name of an entity to move with.
    #[serde(rename = "follow")]
    pub follow: Option<String>,
    /// The camera's pose in that entity's model space, if it also turns with the entity.
    #[serde(rename = "mount")]
    pub mount: Option<LookAt>,
}

impl Default for SceneCamera {
    fn default() -> Self {
        Self {
            space: SpaceRef::default(),
            room: None,
            position: DVec3::ZERO,
            yaw: 0.0,
            pitch: 0.0,
            fov: 60.0,
            focus: 10.0,
            follow: None,
            mount: None,
        }
    }
}

/// The camera settings that a scene file gives.
#[derive(Default)]
pub(in crate::content) struct CameraOptions {
    pub space: Option<SpaceRef>,
    pub room: Option<String>,
    pub position: Option<DVec3>,
    /// A place on a planet. The yaw and the pitch are then from north and from level there.
    pub geodetic: Option<Geodetic>,
    pub look_at: Option<DVec3>,
    pub yaw: Option<f64>,
    pub pitch: Option<f64>,
    pub fov: Option<f64>,
    pub focus: Option<f64>,
    pub follow: Option<String>,
    pub mount: Option<LookAt>,
}

impl CameraOptions {
    /// Returns whether the file gives a position.
    pub fn is_placed(&self) -> bool {
        self.position.is_some() || self.geodetic.is_some()
    }

    /// Places the camera `height` metres above a level's start, unless the file gives its position, its space or an
    /// entity to follow.
    pub fn or_at(self, start: &LevelStart, height: f64) -> Self {
        if self.is_placed() || self.follow.is_some() || self.space.is_some() {
            return self;
        }
        let yaw = self.yaw.or(Some(yaw_pitch_of(start.rotation * DVec3::NEG_Z).0.to_degrees()));
        let position = Some(start.position + DVec3::Y * height);
        Self { space: Some(start.space.into()), room: Some(start.name.clone()), position, yaw, ..self }
    }

    /// Gives a mounted camera the starting position that follows from its entity's.
    pub fn mounted_on(self, placements: &[EntityPlacement]) -> Self {
        let mut unrepeated = placements.iter().filter(|it| it.repeat.is_none()).map(|it| &it.spawn);
        let Some((mount, body)) = self.mount.zip(unrepeated.find(|spawn| spawn.name == self.follow)) else {
            return self;
        };
        let [position, look_at] = [mount.eye, mount.target].map(|point| Some(body.position + body.rotation * point));
        Self { position, look_at, ..self }
    }

    /// Converts a geodetic place to a position and an aim. With no place at all, the camera looks at a point of
    /// `interest`, which has a size, from the south-east.
    pub fn on_planet(self, planet: Option<&PlanetSurface>, interest: Option<(DVec3, f64)>) -> Result<Self, Invalid> {
        let ellipsoid = planet.map(|planet| planet.planet().ellipsoid());
        if let Some(place) = self.geodetic {
            let position = require_planet(ellipsoid, "camera.geodetic")?.position(place);
            // Looking straight down, it keeps its heading at the top of the picture.
            let pitch = self.pitch.unwrap_or_default().clamp(-89.99, 89.99).to_radians();
            let focus = planet.map_or(0.0, |planet| planet.altitude(position).abs()).max(SceneCamera::default().focus);
            let ahead = place.level() * forward(self.yaw.unwrap_or_default().to_radians(), pitch) * focus;
            let look_at = self.look_at.or(Some(position + ahead));
            return Ok(Self { position: Some(position), look_at, yaw: None, pitch: None, ..self });
        }
        let is_free = !self.is_placed() && self.follow.is_none() && self.yaw.or(self.pitch).is_none();
        let Some((ellipsoid, (middle, size))) = ellipsoid.zip(interest).filter(|_| is_free) else { return Ok(self) };
        let back = ellipsoid.geodetic(middle).level() * DVec3::new(0.35, 0.3, 0.6) * size;
        Ok(Self { position: Some(middle + back), look_at: Some(middle), ..self })
    }

    /// Fills in the missing settings, so that the camera shows `framed_bounds` from above the `ground`.
    pub fn framing(self, framed_bounds: Extent, ground: Option<&TerrainSurface>) -> SceneCamera {
        let framed_bounds =
            if framed_bounds.is_empty() { Extent { min: DVec3::NEG_ONE, max: DVec3::ONE } } else { framed_bounds };
        let fov = self.fov.unwrap_or(SceneCamera::default().fov);
        let (yaw, pitch) = match (self.position, self.look_at) {
            (Some(from), Some(to)) => {
                let (yaw, pitch) = yaw_pitch_of(to - from);
                (yaw.to_degrees(), pitch.to_degrees())
            }
            (Some(_), None) => (0.0, 0.0),
            (None, _) => three_quarter_view(framed_bounds.size()),
        };
        let (yaw, pitch) = (self.yaw.unwrap_or(yaw), self.pitch.unwrap_or(pitch));
        let (position, focus) = match self.position {
            Some(position) => {
                (position, self.look_at.map_or(focus_within(framed_bounds, position), |to| position.distance(to)))
            }
            None => {
                let distance =
                    distance_that_fits(framed_bounds, yaw.to_radians(), pitch.to_radians(), fov.to_radians());
                let position = framed_bounds.centre() - forward(yaw.to_radians(), pitch.to_radians()) * distance;
                let land = ground.and_then(|ground| ground.height_at(position.x, position.z));
                if let Some(land) = land.filter(|&land| land > position.y) {
                    let position = Some(position.with_y(land + distance / 4.0));
                    let raised =
                        Self { position, look_at: Some(framed_bounds.centre()), yaw: None, pitch: None, ..self };
                    return raised.framing(framed_bounds, None);
                }
                (position, distance)
            }
        };
        let focus = self.focus.unwrap_or(focus.max(MIN_SIZE));
        SceneCamera {
            space: self.space.unwrap_or_default(),
            room: self.room,
            position,
            yaw,
            pitch,
            fov,
            focus,
            follow: self.follow,
            mount: self.mount,
        }
    }
}

/// Returns a yaw and pitch that look from the front (+Z), the right and above, turned further to face a flat object.
fn three_quarter_view(size: DVec3) -> (f64, f64) {
    let flat = size.cmplt(DVec3::splat(0.1 * size.max_element()));
    match (flat.x, flat.y, flat.z) {
        (false, true, false) => (-25.0, -42.0),
        (false, false, true) => (-18.0, -12.0),
        (true, false, _) | (true, _, false) => (-62.0, -16.0),
        _ => (-32.0, -22.0),
    }
}

/// Returns the least distance from the centre of the bounds at which all of them fit in a square image.
fn distance_that_fits(framed_bounds: Extent, yaw: f64, pitch: f64, fov: f64) -> f64 {
    let (view_from_world, slope) = (rotation_from_ypr(yaw, pitch, 0.0).inverse(), FILL * libm::tan(fov / 2.0));
    let corners = framed_bounds.corners().map(|corner| view_from_world * (corner - framed_bounds.centre()));
    let needed = corners.map(|corner| corner.z + corner.x.abs().max(corner.y.abs()) / slope);
    let distance = needed.into_iter().fold(0.6 * framed_bounds.size().length(), f64::max);
    // Bounds of no size, such as those of one point, look the same from any distance.
    if distance > 0.0 { distance } else { 1.0 }
}

/// Returns the distance to the bounds, or a fraction of their size if the camera is near or inside them.
fn focus_within(framed_bounds: Extent, position: DVec3) -> f64 {
    let outside = position.distance(position.clamp(framed_bounds.min, framed_bounds.max));
    outside.max((framed_bounds.size().length() / 4.0).min(20.0))
}

/// Returns the space that the camera names, or that of the entity that it follows. A camera that frames the scene
/// automatically goes where the entities are.
pub(in crate::content) fn camera_space(scene: &Scene, camera: &CameraOptions) -> Result<SpaceId, Invalid> {
    let unrepeated = scene.placements.iter().filter(|placement| placement.repeat.is_none()).map(|it| &it.spawn);
    let followed = unrepeated.filter(|spawn| spawn.name.is_some()).find(|spawn| spawn.name == camera.follow);
    if let Some(followed) = followed {
        let agrees = camera.space.as_ref().is_none_or(|space| *space == followed.space);
        let help = format!("leave it out, or make it \"{}\"", followed.space);
        require(agrees, "camera.space", "is not the space of the entity that it follows", &help)?;
        return scene.find_space("camera.follow", &followed.space);
    }
    let (root, mut entity_spaces) = (
        SpaceRef::default(),
        scene
            .placements
            .iter()
            .map(|placement| &placement.spawn.space)
            .chain(scene.tilesets.iter().map(|it| &it.space)),
    );
    let stays = camera.is_placed()
        || scene.terrain.is_some()
        || scene.planet.is_some()
        || entity_spaces.clone().any(|space| *space == root);
    scene.find_space("camera.space", camera.space.as_ref().or(entity_spaces.next().filter(|_| !stays)).unwrap_or(&root))
}
