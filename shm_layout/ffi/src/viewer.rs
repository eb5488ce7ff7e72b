//! The calls that attach a viewer, wait for it, and fetch packets and blobs.

use std::ffi::c_char;
use std::time::Duration;

use farfield_shm::kit::{Settings, Viewer};
use farfield_shm::wire::{BlobId, Encoding, Texture};
use farfield_shm::{BlobError, Link, NAME_VARIABLE, WorldName};

use crate::boundary::*;
use crate::*;

/// The settings of a viewer.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FarfieldSettings {
    /// The size of this struct.
    pub size: usize,
    /// The world's name. If NULL, it is `FARFIELD_NAME` from the environment, or else `default`.
    pub name: *const c_char,
    /// The folder that holds worlds' folders. If NULL, the environment decides.
    pub runtime_dir: *const c_char,
    /// The name of the player to join as. If NULL, the viewer is a spectator.
    pub player: *const c_char,
    /// A `FARFIELD_CONVENTION_` value: the axes and unit of everything in a frame.
    pub convention: u32,
    /// The screen-space error allowed when selecting levels of detail, in pixels. 0 selects 1.5, and a negative value
    /// always selects the finest level.
    pub tolerance: f32,
    /// Show the newest packet exactly, instead of interpolating slightly behind it.
    pub no_interpolation: bool,
    /// Disable culling, so that objects outside the view are kept.
    pub no_culling: bool,
    /// Make depth 1 at the near plane and 0 at infinity, which suits a float depth buffer.
    pub reversed_depth: bool,
}

/// The connection status of a viewer.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FarfieldLink {
    /// The size of this struct.
    pub size: usize,
    /// A `FARFIELD_LINK_` value.
    pub state: u32,
    /// The epoch that the viewer is attached to, or 0.
    pub epoch: u64,
    /// The id of the viewer's player, or 0 until it has joined.
    pub player: u64,
    /// Why the world can't be read, or why it refused a recent request. It is valid until the next `farfield_link`.
    pub message: *const c_char,
}

/// A packet or blob, as docs/protocol.md lays it out.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FarfieldBytes {
    /// The size of this struct.
    pub size: usize,
    /// The first byte.
    pub bytes: *const u8,
    /// The number of bytes.
    pub length: usize,
}

/// Creates a viewer of a world, which need not be running yet. The viewer reattaches automatically after every restart.
/// `settings` may be NULL for the defaults.
///
/// # Safety
/// Each pointer is NULL, or points to as much as its type and its `size` say.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_attach(
    settings: *const FarfieldSettings,
    viewer: *mut FarfieldViewer,
) -> FarfieldStatus {
    guarded(|| {
        not_null(viewer)?;
        // SAFETY: guaranteed by the caller.
        let (given, [name, runtime_dir, player]) = unsafe {
            viewer.write_unaligned(0);
            let given = if settings.is_null() { FarfieldSettings::default() } else { read(settings)? };
            (given, [given.name, given.runtime_dir, given.player].map(|one| (!one.is_null()).then(|| text(one))))
        };
        let inherited = std::env::var(NAME_VARIABLE).ok().filter(|name| !name.is_empty());
        let name = name.transpose()?.or(inherited.as_deref()).map(str::parse::<WorldName>);
        let mut name = name.transpose().map_err(bad_argument)?.unwrap_or_default();
        if let Some(folder) = runtime_dir.transpose()? {
            name = name.under(folder);
        }
        let mut settings = Settings::default();
        settings.convention = convention(given.convention)?;
        settings.player = player.transpose()?.map(Into::into);
        settings.tolerance = if given.tolerance == 0.0 { settings.tolerance } else { Some(given.tolerance) };
        (settings.interpolate, settings.cull) = (!given.no_interpolation, !given.no_culling);
        settings.reversed_depth = given.reversed_depth;
        let handle = register(|| Viewer::attach(&name, settings))?;
        // SAFETY: as above.
        unsafe { viewer.write_unaligned(handle) };
        Ok(FARFIELD_OK)
    })
}

/// Destroys a viewer, and frees all the memory that it has handed out. Its player leaves the world.
#[unsafe(no_mangle)]
pub extern "C" fn farfield_detach(viewer: FarfieldViewer) -> FarfieldStatus {
    guarded(|| unregister(viewer))
}

/// Sleeps until there is something new to draw, or returns `FARFIELD_NOTHING` after `milliseconds`. 0 polls.
#[unsafe(no_mangle)]
pub extern "C" fn farfield_wait(viewer: FarfieldViewer, milliseconds: u32) -> FarfieldStatus {
    let timeout = Duration::from_millis(milliseconds.into());
    with_viewer(viewer, |state| Ok(if state.viewer.wait(timeout) { FARFIELD_OK } else { FARFIELD_NOTHING }))
}

/// Fills `link` with the viewer's connection status.
///
/// # Safety
/// Each pointer is NULL, or points to as much as its type and its `size` say.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_link(viewer: FarfieldViewer, link: *mut FarfieldLink) -> FarfieldStatus {
    with_viewer(viewer, |state| {
        // SAFETY: guaranteed by the caller.
        let out = unsafe { OutParam::new(link) }?;
        state.message = c_string(state.viewer.refusal().unwrap_or_default());
        let (link_state, epoch) = match state.viewer.link() {
            Link::Attached { epoch } => (FARFIELD_LINK_ATTACHED, epoch),
            Link::Incompatible { message } => {
                state.message = c_string(&message);
                (FARFIELD_LINK_INCOMPATIBLE, 0)
            }
            _ => (FARFIELD_LINK_WAITING, 0),
        };
        let (player, message) = (state.viewer.player().unwrap_or_default().0, state.message.as_ptr());
        Ok(out.fill(Some(FarfieldLink { state: link_state, epoch, player, message, ..Default::default() })))
    })
}

/// Gets the newest packet, validated and aligned to 8 bytes, or returns `FARFIELD_NOTHING` before the first one. The
/// bytes are valid until the viewer's next `farfield_wait` or `farfield_frame`.
///
/// # Safety
/// Each pointer is NULL, or points to as much as its type and its `size` say.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_packet(viewer: FarfieldViewer, packet: *mut FarfieldBytes) -> FarfieldStatus {
    // SAFETY: guaranteed by the caller.
    with_viewer(viewer, |state| Ok(unsafe { OutParam::new(packet) }?.fill(state.viewer.packet_bytes().map(as_c_bytes))))
}

/// Reads the blob whose id is the 32 bytes at `id`, or returns `FARFIELD_NOTHING` if it isn't there. The bytes are
/// valid until the viewer's next `farfield_blob` or `farfield_texture`.
///
/// # Safety
/// Each pointer is NULL, or points to as much as its type and its `size` say.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_blob(
    viewer: FarfieldViewer,
    id: *const u8,
    blob: *mut FarfieldBytes,
) -> FarfieldStatus {
    with_viewer(viewer, |state| {
        // SAFETY: guaranteed by the caller.
        let (out, bytes) = unsafe { (OutParam::new(blob)?, fetch(state, id)?) };
        Ok(out.fill(bytes.map(|bytes| {
            state.blob = bytes;
            as_c_bytes(&state.blob)
        })))
    })
}

/// Like `farfield_blob`, but parses the blob as one of a material's textures.
///
/// # Safety
/// Each pointer is NULL, or points to as much as its type and its `size` say.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_texture(
    viewer: FarfieldViewer,
    id: *const u8,
    texture: *mut FarfieldTexture,
) -> FarfieldStatus {
    with_viewer(viewer, |state| {
        // SAFETY: guaranteed by the caller.
        let (out, Some(bytes)) = (unsafe { (OutParam::new(texture)?, fetch(state, id)?) }) else {
            return Ok(FARFIELD_NOTHING);
        };
        let Texture { info, texels, .. } = Texture::parse(&bytes).map_err(damaged)?;
        state.blob = texels.packed().into();
        Ok(out.fill(Some(FarfieldTexture {
            width: info.width,
            height: info.height,
            mip_count: info.mip_count,
            srgb: info.encoding == Encoding::SRGB,
            texels: state.blob.as_ptr(),
            ..Default::default()
        })))
    })
}

fn as_c_bytes(bytes: &[u8]) -> FarfieldBytes {
    FarfieldBytes { bytes: bytes.as_ptr(), length: bytes.len(), ..Default::default() }
}

fn damaged(error: impl ToString) -> CallError {
    CallError(FARFIELD_ERROR_DAMAGED, error.to_string())
}

/// # Safety
/// `id` is null, or points to 32 bytes.
unsafe fn fetch(state: &ViewerState, id: *const u8) -> CallResult<Option<Vec<u8>>> {
    // SAFETY: guaranteed by the caller.
    match state.viewer.blob(BlobId(unsafe { not_null(id)?.cast::<[u8; 32]>().read() })) {
        Err(BlobError::Missing(_)) => Ok(None),
        result => result.map(Some).map_err(damaged),
    }
}
