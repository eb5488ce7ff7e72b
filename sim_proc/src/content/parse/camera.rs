//! Reading the `[camera]` table.

use farfield_shm::coords::{Convention, LookAt};
use glam::DVec3;

use super::value::{Value, read_keys};
use crate::content::error::{COORDINATE_RANGE, all_within, require, within};
use crate::content::keys::{CameraKey, Key};
use crate::content::scene::CameraOptions;
use crate::content::{Invalid, SceneCamera};
use crate::limits::{MAX_COORDINATE, MIN_SIZE};

impl CameraOptions {
    pub(super) fn read(table: Value<'_>, inherited: Convention) -> Result<Self, Invalid> {
        let convention = table.convention(CameraKey::Convention, inherited)?;
        let mut keys = Self::default();
        read_keys!(table, |value| {
            CameraKey::Position => keys.position = Some(value.point(convention)?),
            CameraKey::LookAt => keys.look_at = Some(value.point(convention)?),
            CameraKey::Yaw => keys.yaw = Some(value.degrees(convention)?),
            CameraKey::Pitch => keys.pitch = Some(value.degrees(convention)?),
            CameraKey::Fov => keys.fov = value.read()?,
            CameraKey::Focus => keys.focus = Some(value.length(convention)?),
            CameraKey::Follow => keys.follow = Some(value.text()?.to_owned()),
            CameraKey::Room => keys.room = Some(value.text()?.to_owned()),
            CameraKey::Space => keys.space = Some(value.text()?.into()),
            // Read separately.
            CameraKey::Geodetic | CameraKey::Heading => (),
            CameraKey::Convention | CameraKey::Eye | CameraKey::Target | CameraKey::Up => (),
        })?;
        if let Some((place, heading)) =
            table.geodetic_and_heading([CameraKey::Geodetic, CameraKey::Heading, CameraKey::Position])?
        {
            let heading = table.get(CameraKey::Heading).map(|_| heading);
            require(heading.and(keys.yaw).is_none(), "heading", "says the same as `yaw`", "keep one or the other")?;
            (keys.geodetic, keys.yaw) = (Some(place), heading.or(keys.yaw));
        }
        all_within::<f64>("position", keys.position.unwrap_or_default(), COORDINATE_RANGE)?;
        all_within::<f64>("look_at", keys.look_at.unwrap_or_default(), COORDINATE_RANGE)?;
        within("yaw", keys.yaw.unwrap_or_default(), -1e6..=1e6)?;
        within("pitch", keys.pitch.unwrap_or_default(), -90.0..=90.0)
            .map_err(|error| error.converted_from(convention))?;
        keys.fov.map_or(Ok(()), |fov| within("fov", fov, 0.01..=170.0))?;
        keys.focus.map_or(Ok(()), |focus| within("focus", focus, MIN_SIZE..=MAX_COORDINATE))?;
        if keys.look_at.is_some() {
            require(keys.is_placed(), "look_at", "has nowhere to look from", "give a `position` too")?;
            let alone = keys.yaw.or(keys.pitch).is_none();
            require(alone, "look_at", "says the same as `yaw` and `pitch`", "keep one or the other")?;
        }
        keys.mount = read_mount(table, convention)?;
        Ok(keys)
    }
}

/// Reads the `eye`, `target` and `up` of a camera that is mounted on the entity that it follows.
fn read_mount(table: Value<'_>, convention: Convention) -> Result<Option<LookAt>, Invalid> {
    let mount_keys = [CameraKey::Eye, CameraKey::Target, CameraKey::Up];
    let Some(key) = mount_keys.into_iter().find(|&key| table.get(key).is_some()).map(Key::name) else {
        return Ok(None);
    };
    let help = "name an entity with `follow`, or use `position` and `look_at`";
    require(table.get(CameraKey::Follow).is_some(), key, "is in the model space of no entity", help)?;
    for other in [CameraKey::Position, CameraKey::Geodetic, CameraKey::LookAt, CameraKey::Yaw, CameraKey::Pitch] {
        let problem = format!("places a camera that `{key}` places too");
        require(table.get(other).is_none(), other.name(), &problem, "keep one or the other")?;
    }
    let eye = table.key(CameraKey::Eye, |eye| eye.point(convention))?.unwrap_or_default();
    let target = table.key(CameraKey::Target, |target| target.point(convention))?;
    let up = table.key(CameraKey::Up, Value::read)?.map_or(DVec3::Y, |up| convention.to_native().direction(up));
    let mount = LookAt { eye, target: target.unwrap_or(eye - DVec3::Z * SceneCamera::default().focus), up };
    all_within::<f64>("eye", mount.eye, COORDINATE_RANGE)?;
    all_within::<f64>("target", mount.target, COORDINATE_RANGE)?;
    require(mount.eye != mount.target, "target", "is at the eye", "put it ahead of the eye")?;
    let help = "give an `up` that points across the line from `eye` to `target`";
    require(mount.rotation().is_some(), "up", "doesn't say which way up the picture is", help).map(|()| Some(mount))
}
