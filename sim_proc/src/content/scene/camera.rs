//! The `[camera]` table, and the framing of what it leaves out.

use farfield_shm::coords::{Convention, LookAt, forward, rotation_from_ypr, yaw_pitch_of};
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::Placement;
use crate::content::invalid::{all_within, require, within};
use crate::content::rules::COORDINATES;
use crate::content::source::{Value, read_keys};
use crate::content::{Extent, Ground, Invalid, LevelStart, SpaceRef};
use crate::limits::{MAX_COORDINATE, MIN_SIZE};

/// The share of a square picture that a framed subject fills.
const FILL: f64 = 0.88;

/// Where a renderer starts looking from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SceneCamera {
    /// The space that it starts in.
    pub space: SpaceRef,
    /// The room that it starts in, for where rooms overlap.
    pub room: Option<String>,
    /// In metres. A camera that follows an entity keeps the offset from it that it starts with.
    pub position: DVec3,
    /// In degrees.
    pub yaw: f64,
    /// In degrees.
    pub pitch: f64,
    /// The vertical field of view, in degrees.
    pub fov: f64,
    /// Metres to what it is meant to show.
    pub focus: f64,
    /// The name of an entity to move with.
    pub follow: Option<String>,
    /// Its place in the model space of that entity, if it turns with it too.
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

/// What a file says of its camera.
#[derive(Default)]
pub(super) struct CameraKeys {
    pub space: Option<SpaceRef>,
    pub room: Option<String>,
    position: Option<DVec3>,
    look_at: Option<DVec3>,
    yaw: Option<f64>,
    pitch: Option<f64>,
    fov: Option<f64>,
    focus: Option<f64>,
    pub follow: Option<String>,
    mount: Option<LookAt>,
}

impl CameraKeys {
    pub fn read(table: Value<'_>, inherited: Convention) -> Result<Self, Invalid> {
        let convention = table.convention(inherited)?;
        let mut keys = Self::default();
        read_keys!(table, besides &["convention", "eye", "target", "up"], |value| {
            "position" => keys.position = Some(value.point(convention)?),
            "look_at" => keys.look_at = Some(value.point(convention)?),
            "yaw" => keys.yaw = Some(value.degrees(convention)?),
            "pitch" => keys.pitch = Some(value.degrees(convention)?),
            "fov" => keys.fov = value.read()?,
            "focus" => keys.focus = Some(value.length(convention)?),
            "follow" => keys.follow = Some(value.text()?.to_owned()),
            "room" => keys.room = Some(value.text()?.to_owned()),
            "space" => keys.space = Some(value.text()?.into()),
        })?;
        all_within::<f64>("position", keys.position.unwrap_or_default(), COORDINATES)?;
        all_within::<f64>("look_at", keys.look_at.unwrap_or_default(), COORDINATES)?;
        within("yaw", keys.yaw.unwrap_or_default(), -1e6..=1e6)?;
        within("pitch", keys.pitch.unwrap_or_default(), -90.0..=90.0)
            .map_err(|error| error.converted_from(convention))?;
        keys.fov.map_or(Ok(()), |fov| within("fov", fov, 0.01..=170.0))?;
        keys.focus.map_or(Ok(()), |focus| within("focus", focus, MIN_SIZE..=MAX_COORDINATE))?;
        if keys.look_at.is_some() {
            require(keys.position.is_some(), "look_at", "has nowhere to look from", "give a `position` too")?;
            let alone = keys.yaw.or(keys.pitch).is_none();
            require(alone, "look_at", "says the same as `yaw` and `pitch`", "keep one or the other")?;
        }
        keys.mount = read_mount(table, convention)?;
        Ok(keys)
    }

    /// Whether the file says where it is.
    pub fn is_placed(&self) -> bool {
        self.position.is_some()
    }

    /// Stands it `height` metres over a level's start, unless the file says where it is or what it shows.
    pub fn or_at(self, start: &LevelStart, height: f64) -> Self {
        if self.is_placed() || self.follow.is_some() || self.space.is_some() {
            return self;
        }
        let yaw = self.yaw.or(Some(yaw_pitch_of(start.rotation * DVec3::NEG_Z).0.to_degrees()));
        let position = Some(start.position + DVec3::Y * height);
        Self { space: Some(start.space.into()), room: Some(start.name.clone()), position, yaw, ..self }
    }

    /// Starts a mounted camera where its entity carries it.
    pub fn mounted_on(self, placements: &[Placement]) -> Self {
        let mut singles = placements.iter().filter(|it| it.repeat.is_none()).map(|it| &it.spawn);
        let Some((mount, body)) = self.mount.zip(singles.find(|spawn| spawn.name == self.follow)) else { return self };
        let [position, look_at] = [mount.eye, mount.target].map(|point| Some(body.position + body.rotation * point));
        Self { position, look_at, ..self }
    }

    /// Fills in what is left out, so as to show `subject` from above the `ground`.
    pub fn framing(self, subject: Extent, ground: Option<&Ground>) -> SceneCamera {
        let subject = if subject.is_empty() { Extent { min: DVec3::NEG_ONE, max: DVec3::ONE } } else { subject };
        let fov = self.fov.unwrap_or(SceneCamera::default().fov);
        let (yaw, pitch) = match (self.position, self.look_at) {
            (Some(from), Some(to)) => {
                let (yaw, pitch) = yaw_pitch_of(to - from);
                (yaw.to_degrees(), pitch.to_degrees())
            }
            (Some(_), None) => (0.0, 0.0),
            (None, _) => three_quarter_view(subject.size()),
        };
        let (yaw, pitch) = (self.yaw.unwrap_or(yaw), self.pitch.unwrap_or(pitch));
        let (position, focus) = match self.position {
            Some(position) => {
                (position, self.look_at.map_or(focus_within(subject, position), |to| position.distance(to)))
            }
            None => {
                let distance = distance_that_fits(subject, yaw.to_radians(), pitch.to_radians(), fov.to_radians());
                let position = subject.centre() - forward(yaw.to_radians(), pitch.to_radians()) * distance;
                let land = ground.and_then(|ground| ground.height_at(position.x, position.z));
                if let Some(land) = land.filter(|&land| land > position.y) {
                    let position = Some(position.with_y(land + distance / 4.0));
                    let raised = Self { position, look_at: Some(subject.centre()), yaw: None, pitch: None, ..self };
                    return raised.framing(subject, None);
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

/// The `eye`, `target` and `up` of a camera that rides on the entity that it follows.
fn read_mount(table: Value<'_>, convention: Convention) -> Result<Option<LookAt>, Invalid> {
    let Some(key) = ["eye", "target", "up"].into_iter().find(|key| table.get(key).is_some()) else { return Ok(None) };
    let cure = "name an entity with `follow`, or use `position` and `look_at`";
    require(table.get("follow").is_some(), key, "is in the model space of no entity", cure)?;
    for other in ["position", "look_at", "yaw", "pitch"] {
        let problem = format!("places a camera that `{key}` places too");
        require(table.get(other).is_none(), other, &problem, "keep one or the other")?;
    }
    let eye = table.key("eye", |eye| eye.point(convention))?.unwrap_or_default();
    let target = table.key("target", |target| target.point(convention))?;
    let up = table.key("up", Value::read)?.map_or(DVec3::Y, |up| convention.to_native().direction(up));
    let mount = LookAt { eye, target: target.unwrap_or(eye - DVec3::Z * SceneCamera::default().focus), up };
    all_within::<f64>("eye", mount.eye, COORDINATES)?;
    all_within::<f64>("target", mount.target, COORDINATES)?;
    require(mount.eye != mount.target, "target", "is at the eye", "put it ahead of the eye")?;
    let cure = "give an `up` that points across the line from `eye` to `target`";
    require(mount.rotation().is_some(), "up", "doesn't say which way up the picture is", cure).map(|()| Some(mount))
}

/// A yaw and pitch from the front (+Z), the right and above, turned further to face a flat subject.
fn three_quarter_view(size: DVec3) -> (f64, f64) {
    let flat = size.cmplt(DVec3::splat(0.1 * size.max_element()));
    match (flat.x, flat.y, flat.z) {
        (false, true, false) => (-25.0, -42.0),
        (false, false, true) => (-18.0, -12.0),
        (true, false, _) | (true, _, false) => (-62.0, -16.0),
        _ => (-32.0, -22.0),
    }
}

/// The least distance from the subject's middle at which all of it is in a square picture.
fn distance_that_fits(subject: Extent, yaw: f64, pitch: f64, fov: f64) -> f64 {
    let (view_from_world, slope) = (rotation_from_ypr(yaw, pitch, 0.0).inverse(), FILL * libm::tan(fov / 2.0));
    let corners = subject.corners().map(|corner| view_from_world * (corner - subject.centre()));
    let needed = corners.map(|corner| corner.z + corner.x.abs().max(corner.y.abs()) / slope);
    let distance = needed.into_iter().fold(0.6 * subject.size().length(), f64::max);
    // A subject of no size, such as one point, is as well seen from a metre as from anywhere.
    if distance > 0.0 { distance } else { 1.0 }
}

/// The distance to a subject that the camera is outside, and otherwise a share of its size.
fn focus_within(subject: Extent, position: DVec3) -> f64 {
    let outside = position.distance(position.clamp(subject.min, subject.max));
    outside.max((subject.size().length() / 4.0).min(20.0))
}
