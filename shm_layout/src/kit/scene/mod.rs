//! From packets and blobs to a list of what to draw. Nothing here knows of a GPU or a window.
//!
//! This is the kit's lower layer, which its front and the stock renderer share. It may change in any release.
//!
//! The work is split between two threads. A [`Loader`] turns each packet into a [`Snapshot`], which
//! holds all that the packet needs and can always be drawn. On the frame thread a [`Playback`] picks
//! the [`Moment`] between two snapshots, and a [`Gatherer`] culls it into a [`DrawList`].

mod art;
mod backend;
mod bearings;
mod cache;
mod clock;
mod detail;
mod draw_list;
mod gather;
mod library;
mod live;
mod loader;
mod motion;
mod orbits;
mod playback;
mod rooms;
mod snapshot;
mod still;
mod thresholds;
mod tree;
mod viewpoint;
mod volume;
mod whereabouts;

pub use art::{Model, Part};
pub use backend::{Backend, Blobs, Fault};
pub use bearings::{Bearings, Corner};
pub use detail::{Dither, Focus};
pub use draw_list::{DrawList, PlacedLight, PlacedLine, Run};
pub use gather::{Gatherer, Sight};
pub use live::{Bindings, Demand, Feed, Input, Seat, view};
pub use loader::{Loader, Pace};
pub use playback::{Moment, Playback};
pub use rooms::{Footprint, Rooms, Window};
pub use snapshot::{Snapshot, Tick};
pub use thresholds::{SPECK, margin};
pub use viewpoint::{Place, Viewpoint};
pub use volume::{Visibility, Volume};
