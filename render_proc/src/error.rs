//! The renderer's error type.

use std::path::PathBuf;
use std::time::Duration;

/// Why the renderer couldn't produce a picture.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// No window can be opened.
    #[error(
        "there is no display to open a window on ({0}); set DISPLAY or WAYLAND_DISPLAY, or take a picture with \
         `farfield shot`. X11 needs the packages libxkbcommon-x11-0, libxcursor1 and libxi6"
    )]
    NoDisplay(String),
    /// No GPU adapter is available.
    #[error(
        "there is no GPU adapter to draw with ({0}); install your GPU's Vulkan driver, or the packages \
         mesa-vulkan-drivers and libvulkan1 to draw in software"
    )]
    NoAdapter(String),
    /// The GPU device failed or was lost.
    #[error("the GPU failed: {0}")]
    Device(String),
    /// The world can't be read, or can't give what was asked for.
    #[error("{0}")]
    World(String),
    /// The world didn't respond in time.
    #[error("gave up after {} s of waiting for {what}", patience.as_secs())]
    TimedOut {
        /// What was being waited for.
        what: String,
        /// The timeout.
        patience: Duration,
    },
    /// The caller cancelled the operation.
    #[error("stopped before the picture was taken")]
    Cancelled,
    /// The picture's file can't be written.
    #[error("can't write {}: {source}", path.display())]
    Output {
        /// The file.
        path: PathBuf,
        /// The operating system's error.
        source: std::io::Error,
    },
}

impl RenderError {
    /// Returns whether the error comes from the caller's arguments, such as an output folder that doesn't exist.
    pub fn is_bad_input(&self) -> bool {
        use std::io::ErrorKind::{IsADirectory, NotADirectory, NotFound};
        matches!(self, Self::Output { source, .. } if [NotFound, IsADirectory, NotADirectory].contains(&source.kind()))
    }
}
