//! The calls that build a frame, and the structs of a frame and its camera.

use std::ffi::c_char;

use farfield_shm::coords::{Cell, SpaceId};
use farfield_shm::glam::DQuat;
use farfield_shm::kit::Eye;
use farfield_shm::wire::RoomId;

use crate::boundary::{OutParam, convention, guarded, read, text, with_viewer};
use crate::*;

/// A camera. Every field except `cell` is in the viewer's axis convention.
///
/// To move the camera, copy the last frame's eye, change it, and pass it back. For an absolute position, leave `cell`
/// at zero.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FarfieldEye {
    /// The size of this struct.
    pub size: usize,
    /// The space that contains the camera. The root is 0.
    pub space: u32,
    /// The room that the camera starts in, which matters only where rooms overlap.
    pub room: u32,
    /// The cell that `position` is measured from, along native axes.
    pub cell: [i64; 3],
    /// The position relative to that cell's corner. It may lie outside the cell.
    pub position: [f64; 3],
    /// A quaternion: x, y, z, w. With the identity, or all zeroes, the camera looks along the convention's forward
    /// axis.
    pub rotation: [f64; 4],
    /// The velocity, in units per second. The simulation uses it only to prefetch content.
    pub velocity: [f64; 3],
    /// The vertical field of view, in radians. 0 selects 60 degrees.
    pub fov: f32,
    /// The distance to the subject, which sets the near plane. 0 selects 10 m.
    pub focus: f32,
}

/// Everything needed to draw one instant of a world from one camera.
///
/// Positions and matrices are in render space, whose origin is the corner of the eye's cell, and in the viewer's
/// convention. Its pointers are valid until the viewer's next `farfield_frame` or `farfield_detach`.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FarfieldFrame {
    /// The size of this struct.
    pub size: usize,
    /// Ticks, entity ids and event numbers are comparable within one timeline.
    pub timeline: u64,
    /// The tick that the frame shows, or is interpolating towards.
    pub tick: u64,
    /// Whether the simulation is paused.
    pub paused: bool,
    /// Whether all the detail that was last requested has loaded.
    pub settled: bool,
    /// Whether the simulation controls the world's camera, rather than only giving its starting pose. Passing your own
    /// eye doesn't affect this.
    pub driven: bool,
    /// The camera. Its `position` is in render space.
    pub eye: *const FarfieldEye,
    /// The width of a cell in metres. Multiplied by the eye's `cell`, it gives the origin of render space, along native
    /// axes.
    pub cell_size: f64,
    /// The view matrix, from render space to view space, which has the convention's own axes.
    pub view: [f32; 16],
    /// The projection matrix, to clip space: X right, Y up, and depth from 0 to 1, with the far plane at infinity.
    pub projection: [f32; 16],
    /// The distance to the near plane.
    pub near_plane: f32,
    /// The ambient light from above, from the horizon and from below, as linear RGB.
    pub environment: [[f32; 3]; 3],
    /// One entry for each entity or piece of scenery. Draw these if you supply your own art.
    pub objects: *const FarfieldObject,
    /// The number of objects.
    pub object_count: usize,
    /// One entry for each mesh of each object. Draw these if you use the world's own models.
    pub draws: *const FarfieldDraw,
    /// The number of draws.
    pub draw_count: usize,
    /// The lights: directional ones first, by decreasing brightness, and then the others, by increasing distance.
    pub lamps: *const FarfieldLamp,
    /// The number of lights.
    pub lamp_count: usize,
    /// Debug lines.
    pub lines: *const FarfieldLine,
    /// The number of lines.
    pub line_count: usize,
    /// The one-shot events that no earlier frame had.
    pub events: *const FarfieldEvent,
    /// The number of events.
    pub event_count: usize,
    /// Every attribute of every entity, whether visible or not, sorted by entity and then by name.
    pub attributes: *const FarfieldDatum,
    /// The number of attributes.
    pub attribute_count: usize,
    /// The game's HUD text for this viewer.
    pub hud: *const c_char,
    /// The engine's message for this viewer.
    pub notice: *const c_char,
    /// The number of items omitted because they are damaged or exceed a limit.
    pub omitted: u64,
}

impl FarfieldEye {
    pub(crate) fn of(eye: &Eye) -> Self {
        Self {
            size: size_of::<Self>(),
            space: eye.space.0,
            room: eye.room.0,
            cell: eye.cell.0,
            position: eye.position.into(),
            rotation: eye.rotation.into(),
            velocity: eye.velocity.into(),
            fov: eye.fov,
            focus: eye.focus,
        }
    }

    fn eye(self) -> Eye {
        let mut eye = Eye::default();
        (eye.space, eye.cell, eye.position) = (SpaceId(self.space), Cell(self.cell), self.position.into());
        (eye.rotation, eye.velocity) = (DQuat::from_array(self.rotation), self.velocity.into());
        (eye.room, eye.fov, eye.focus) = (RoomId(self.room), self.fov, self.focus);
        eye
    }
}

/// Fills `frame` with the current instant, for an image of `width` by `height` pixels. The camera is `eye`, or the
/// world's camera if that is NULL. The call also reports the view to the simulation, and never blocks.
///
/// Returns `FARFIELD_NOTHING` until the first packet and its blobs have loaded. After that there is always a frame:
/// while the simulation is down, the last one is repeated.
///
/// # Safety
/// Each pointer is NULL, or points to a struct of the size that it states.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_frame(
    viewer: FarfieldViewer,
    eye: *const FarfieldEye,
    width: u32,
    height: u32,
    frame: *mut FarfieldFrame,
) -> FarfieldStatus {
    with_viewer(viewer, |state| {
        // SAFETY: guaranteed by the caller.
        let (eye, out) = unsafe { ((!eye.is_null()).then(|| read(eye)).transpose()?, OutParam::new(frame)?) };
        let frame = state.viewer.frame(eye.map(FarfieldEye::eye).as_ref(), [width, height]);
        Ok(out.fill(frame.map(|frame| state.storage.convert(&frame))))
    })
}

/// Finds an entity's attribute in the last frame, or returns `FARFIELD_NOTHING`. Its text is valid for as long as that
/// frame is.
///
/// # Safety
/// `name` is NULL or a string, and `datum` is NULL or points to a struct of the size that it states.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_attribute(
    viewer: FarfieldViewer,
    entity: u64,
    name: *const c_char,
    datum: *mut FarfieldDatum,
) -> FarfieldStatus {
    with_viewer(viewer, |state| {
        // SAFETY: guaranteed by the caller.
        let (name, out) = unsafe { (text(name)?, OutParam::new(datum)?) };
        Ok(out.fill(state.storage.attribute(entity, name)))
    })
}

/// Sets an eye's rotation from Euler angles. They are in degrees, or in 65,536ths of a turn for the sector convention.
/// Positive yaw turns right, positive pitch looks up and positive roll lowers the right side.
///
/// # Safety
/// `eye` is NULL, or points to a struct of the size that it states.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_aim(
    eye: *mut FarfieldEye,
    in_convention: u32,
    yaw: f64,
    pitch: f64,
    roll: f64,
) -> FarfieldStatus {
    guarded(|| {
        // SAFETY: guaranteed by the caller.
        let (before, out) = unsafe { (read(eye)?, OutParam::new(eye)?) };
        let rotation = convention(in_convention)?.rotation_from_ypr(yaw, pitch, roll).into();
        Ok(out.fill(Some(FarfieldEye { rotation, ..before })))
    })
}
