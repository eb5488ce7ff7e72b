//! Attaching, waiting, and fetching packets and blobs.

use std::ffi::c_char;
use std::time::Duration;

use farfield_shm::kit::{Settings, Viewer};
use farfield_shm::wire::{BlobId, Encoding, Texture};
use farfield_shm::{BlobError, Link, NAME_VARIABLE, WorldName};

use crate::guard::*;
use crate::*;

/// How a viewer sees its world.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FarfieldSettings {
    /// The size of this struct.
    pub size: usize,
    /// The world's name. If NULL, `FARFIELD_NAME` from the environment, or else `default`.
    pub name: *const c_char,
    /// The folder that holds worlds' folders. If NULL, the environment decides.
    pub runtime_dir: *const c_char,
    /// The name to play under. If NULL, it only watches.
    pub player: *const c_char,
    /// A `FARFIELD_CONVENTION_` value: the axes and unit of everything in a frame.
    pub convention: u32,
    /// The pixels by which coarse detail may stray. 0 stands for 1.5, and a negative value for the finest only.
    pub tolerance: f32,
    /// Show the newest packet exactly, instead of running evenly a little behind it.
    pub no_interpolation: bool,
    /// Keep what is outside the picture.
    pub no_culling: bool,
    /// Make depth 1 at the near plane and 0 at infinity, which suits a float depth buffer.
    pub reversed_depth: bool,
}

/// How a viewer stands with its world.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FarfieldLink {
    /// The size of this struct.
    pub size: usize,
    /// A `FARFIELD_LINK_` value.
    pub state: u32,
    /// The epoch that it is attached to, or 0.
    pub epoch: u64,
    /// The player that it plays as, or 0 until it has joined.
    pub player: u64,
    /// Why the world can't be read, or what it has just refused. It lasts until the next `farfield_link`.
    pub message: *const c_char,
}

/// A packet or blob, as docs/protocol.md lays it out.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FarfieldBytes {
    /// The size of this struct.
    pub size: usize,
    /// Its start.
    pub bytes: *const u8,
    /// Its length.
    pub length: usize,
}

/// Makes a viewer of a world, which need not be running yet. It reattaches by itself after every restart.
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
        // SAFETY: as the caller promises.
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

/// Ends a viewer, and frees all that it has lent. Its player leaves.
#[unsafe(no_mangle)]
pub extern "C" fn farfield_detach(viewer: FarfieldViewer) -> FarfieldStatus {
    guarded(|| unregister(viewer))
}

/// Sleeps until there is something new to draw, or gives `FARFIELD_NOTHING` after `milliseconds`. 0 polls.
#[unsafe(no_mangle)]
pub extern "C" fn farfield_wait(viewer: FarfieldViewer, milliseconds: u32) -> FarfieldStatus {
    let timeout = Duration::from_millis(milliseconds.into());
    with(viewer, |held| Ok(if held.viewer.wait(timeout) { FARFIELD_OK } else { FARFIELD_NOTHING }))
}

/// Says how a viewer stands with its world.
///
/// # Safety
/// Each pointer is NULL, or points to as much as its type and its `size` say.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_link(viewer: FarfieldViewer, link: *mut FarfieldLink) -> FarfieldStatus {
    with(viewer, |held| {
        // SAFETY: as the caller promises.
        let out = unsafe { Out::new(link) }?;
        held.message = c_string(held.viewer.refusal().unwrap_or_default());
        let (state, epoch) = match held.viewer.link() {
            Link::Attached { epoch } => (FARFIELD_LINK_ATTACHED, epoch),
            Link::Incompatible { message } => {
                held.message = c_string(&message);
                (FARFIELD_LINK_INCOMPATIBLE, 0)
            }
            _ => (FARFIELD_LINK_WAITING, 0),
        };
        let (player, message) = (held.viewer.player().unwrap_or_default().0, held.message.as_ptr());
        Ok(out.fill(Some(FarfieldLink { state, epoch, player, message, ..Default::default() })))
    })
}

/// Gives the newest packet, validated and aligned to 8, or `FARFIELD_NOTHING` before the first. It lasts until the
/// viewer's next `farfield_wait` or `farfield_frame`.
///
/// # Safety
/// Each pointer is NULL, or points to as much as its type and its `size` say.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_packet(viewer: FarfieldViewer, packet: *mut FarfieldBytes) -> FarfieldStatus {
    // SAFETY: as the caller promises.
    with(viewer, |held| Ok(unsafe { Out::new(packet) }?.fill(held.viewer.packet_bytes().map(lend))))
}

/// Reads the blob that the 32 bytes at `id` name, or gives `FARFIELD_NOTHING` if it isn't there. It lasts until the
/// viewer's next `farfield_blob` or `farfield_texture`.
///
/// # Safety
/// Each pointer is NULL, or points to as much as its type and its `size` say.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_blob(
    viewer: FarfieldViewer,
    id: *const u8,
    blob: *mut FarfieldBytes,
) -> FarfieldStatus {
    with(viewer, |held| {
        // SAFETY: as the caller promises.
        let (out, bytes) = unsafe { (Out::new(blob)?, fetch(held, id)?) };
        Ok(out.fill(bytes.map(|bytes| {
            held.blob = bytes;
            lend(&held.blob)
        })))
    })
}

/// As `farfield_blob`, for one of a material's maps.
///
/// # Safety
/// Each pointer is NULL, or points to as much as its type and its `size` say.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_texture(
    viewer: FarfieldViewer,
    id: *const u8,
    texture: *mut FarfieldTexture,
) -> FarfieldStatus {
    with(viewer, |held| {
        // SAFETY: as the caller promises.
        let (out, Some(bytes)) = (unsafe { (Out::new(texture)?, fetch(held, id)?) }) else {
            return Ok(FARFIELD_NOTHING);
        };
        let Texture { info, texels, .. } = Texture::parse(&bytes).map_err(damaged)?;
        held.blob = texels.packed().into();
        Ok(out.fill(Some(FarfieldTexture {
            width: info.width,
            height: info.height,
            mip_count: info.mip_count,
            srgb: info.encoding == Encoding::SRGB,
            texels: held.blob.as_ptr(),
            ..Default::default()
        })))
    })
}

fn lend(bytes: &[u8]) -> FarfieldBytes {
    FarfieldBytes { bytes: bytes.as_ptr(), length: bytes.len(), ..Default::default() }
}

fn damaged(error: impl ToString) -> Failure {
    Failure(FARFIELD_ERROR_DAMAGED, error.to_string())
}

/// # Safety
/// `id` is null, or points to 32 bytes.
unsafe fn fetch(held: &Held, id: *const u8) -> Outcome<Option<Vec<u8>>> {
    // SAFETY: as the caller promises.
    match held.viewer.blob(BlobId(unsafe { not_null(id)?.cast::<[u8; 32]>().read() })) {
        Err(BlobError::Missing(_)) => Ok(None),
        result => result.map(Some).map_err(damaged),
    }
}
