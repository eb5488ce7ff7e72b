//! [`Settings`], the options of a [`Viewer`](super::Viewer).

use crate::coords::Convention;

/// The settings of a [`Viewer`](super::Viewer).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The axes and unit of everything in a frame. Native by default.
    pub convention: Convention,
    /// The name of the player to join as. By default the viewer only watches.
    pub player: Option<String>,
    /// The screen-space error allowed for levels of detail (LOD), in pixels: 1.5 by default. With `None` the viewer
    /// uses the finest detail that the world has published.
    #[doc(alias = "lod_error")]
    pub tolerance: Option<f32>,
    /// Whether frames are interpolated, a little behind the newest packet. On by default. If it is off, each frame
    /// shows the newest packet exactly.
    pub interpolate: bool,
    /// Whether frustum and portal culling leave out what the camera can't see. On by default.
    pub cull: bool,
    /// Whether depth is 1 at the near plane and 0 at infinity (reversed Z), which suits a float depth buffer. Off
    /// by default.
    pub reversed_depth: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            convention: Convention::Native,
            player: None,
            tolerance: Some(1.5),
            interpolate: true,
            cull: true,
            reversed_depth: false,
        }
    }
}
