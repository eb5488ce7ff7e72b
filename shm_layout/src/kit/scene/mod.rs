//! The kit's lower layer, which turns packets and blobs into a draw list. It uses no GPU and no window.
//!
//! [`Viewer`](super::Viewer) and the stock renderer are both built on it. It may change in any release.
//!
//! On the loader thread, a [`SnapshotLoader`] turns each packet into a [`RenderSnapshot`], which holds every asset
//! that the packet needs. On the frame thread, a [`SnapshotPlayback`] gives the [`InterpolatedScene`] between two
//! snapshots, and a [`Culler`] turns that into a [`DrawList`]. A renderer supplies its own resource types by
//! implementing [`Backend`].
//!
//! Each folder uses only those before it: `view`, `assets`, `loading`, `playback`, `culling`, `connection`.

mod assets;
mod connection;
mod culling;
mod loading;
mod playback;
mod view;

pub use assets::{Backend, BlobSource, LoadError, LoadedModel, LoadedPart};
pub use connection::{InputBindings, InputState, LoadParams, LoaderThread, PlayerClient, control_view};
pub use culling::{
    CullParams, Culler, DrawBatch, DrawList, EyeRelativeLight, EyeRelativeLine, PortalCuller, RoomFootprint, ScreenRect,
};
pub use loading::{LoadMode, RenderSnapshot, SnapshotLoader, TickData};
pub use playback::{InterpolatedScene, SnapshotPlayback};
pub use view::{CellCorner, DitherRange, Frustum, Location, LodView, SpaceTransforms, Viewpoint, VisibilityMask};
