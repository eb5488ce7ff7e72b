//! Asking for a frame.

use std::ffi::c_char;

use farfield_shm::coords::{Cell, SpaceId};
use farfield_shm::glam::DQuat;
use farfield_shm::kit::Eye;
use farfield_shm::wire::RoomId;

use crate::guard::{Out, convention, guarded, read, text, with};
use crate::*;

/// A camera. All but `cell` is in the viewer's convention.
///
/// To fly, copy the last frame's eye, move it, and pass it back. To stand at an absolute position, leave `cell` at zero.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FarfieldEye {
    /// The size of this struct.
    pub size: usize,
    /// Its space. The root is 0.
    pub space: u32,
    /// The room that it starts in, which matters only where rooms overlap.
    pub room: u32,
    /// The cell that `position` is measured from, along native axes.
    pub cell: [i64; 3],
    /// From that cell's corner. It may lie beyond the cell.
    pub position: [f64; 3],
    /// A quaternion: x, y, z, w. Unrotated, or all zeroes, it looks along the convention's forward axis.
    pub rotation: [f64; 4],
    /// In units a second. It only tells the simulation where to load ahead.
    pub velocity: [f64; 3],
    /// The vertical field of view, in radians. 0 stands for 60 degrees.
    pub fov: f32,
    /// The distance to what it is meant to show, which sets its near plane. 0 stands for 10 m.
    pub focus: f32,
}

/// One instant of a world, from one eye.
///
/// Positions and matrices are in render space, whose origin is the corner of the eye's cell, and in the viewer's
/// convention. All that it points to lasts until the viewer's next `farfield_frame`, or its `farfield_detach`.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FarfieldFrame {
    /// The size of this struct.
    pub size: usize,
    /// Ticks, entities and event numbers compare within one.
    pub timeline: u64,
    /// The tick that it shows, or is on its way to.
    pub tick: u64,
    /// Whether no further tick is due.
    pub paused: bool,
    /// Whether all the detail that was last asked for has come.
    pub settled: bool,
    /// Whether the simulation moves the world's camera, or only says where to start. An eye of your own doesn't change it.
    pub driven: bool,
    /// Where it is seen from. Its `position` is in render space.
    pub eye: *const FarfieldEye,
    /// The metres along a cell's side. Times the eye's `cell`, it is the origin of render space, along native axes.
    pub cell_size: f64,
    /// From render space to the eye's, which has the convention's own axes.
    pub view: [f32; 16],
    /// From there to clip space: X right, Y up, and depth from 0 to 1, with the far plane at infinity.
    pub projection: [f32; 16],
    /// The distance to the near plane.
    pub near_plane: f32,
    /// The light from straight up, from level and from straight down, as linear RGB.
    pub environment: [[f32; 3]; 3],
    /// Each entity or piece of scenery, once. With your own art, draw these.
    pub objects: *const FarfieldObject,
    /// How many there are.
    pub object_count: usize,
    /// Each mesh of each object. With the stock art, draw these.
    pub draws: *const FarfieldDraw,
    /// How many there are.
    pub draw_count: usize,
    /// The directional lights, brightest first, and then the others, nearest first.
    pub lamps: *const FarfieldLamp,
    /// How many there are.
    pub lamp_count: usize,
    /// Lines.
    pub lines: *const FarfieldLine,
    /// How many there are.
    pub line_count: usize,
    /// The one-shot events that no earlier frame had.
    pub events: *const FarfieldEvent,
    /// How many there are.
    pub event_count: usize,
    /// Every attribute of every entity, in view or not, in order of entity and then of name.
    pub attributes: *const FarfieldDatum,
    /// How many there are.
    pub attribute_count: usize,
    /// The game's text for this viewer.
    pub hud: *const c_char,
    /// The engine's message for it.
    pub notice: *const c_char,
    /// How many things are left out, for being damaged or past a limit.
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

/// Fills `frame` with this instant, for a picture of `width` by `height` pixels, from `eye` or, if that is NULL,
/// from the world's camera. It also declares that view to the simulation, and never blocks.
///
/// It gives `FARFIELD_NOTHING` until the first packet and its blobs are in. From then on there always is a frame:
/// while the simulation is down, the last picture stays.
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
    with(viewer, |held| {
        // SAFETY: as the caller promises.
        let (eye, out) = unsafe { ((!eye.is_null()).then(|| read(eye)).transpose()?, Out::new(frame)?) };
        let frame = held.viewer.frame(eye.map(FarfieldEye::eye).as_ref(), [width, height]);
        Ok(out.fill(frame.map(|frame| held.store.keep(&frame))))
    })
}

/// Finds one attribute of an entity in the last frame, or gives `FARFIELD_NOTHING`. Its text lasts as that frame's does.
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
    with(viewer, |held| {
        // SAFETY: as the caller promises.
        let (name, out) = unsafe { (text(name)?, Out::new(datum)?) };
        Ok(out.fill(held.store.attribute(entity, name)))
    })
}

/// Sets an eye's rotation from angles in a convention's unit: degrees, or 65,536 to the turn for the sector one.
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
        // SAFETY: as the caller promises.
        let (before, out) = unsafe { (read(eye)?, Out::new(eye)?) };
        let rotation = convention(in_convention)?.rotation_from_ypr(yaw, pitch, roll).into();
        Ok(out.fill(Some(FarfieldEye { rotation, ..before })))
    })
}
