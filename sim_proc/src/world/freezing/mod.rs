//! Freezing what is far from every observer, and thawing what comes near one.
//!
//! Whether something is frozen follows from the observers alone. Whether it is in memory is not the
//! world's concern: a tick that needs a parcel waits for it, and so never turns out differently.

mod area;
mod depot;
mod frozen;
mod index;
mod memo;
mod parcel;
mod slot;
mod sweep;
mod vault;

pub(crate) use area::Area;
pub(crate) use depot::{Depot, Lot, Need};
pub(crate) use frozen::Frozen;
pub(crate) use index::{Index, Page, Receipt, Sleeper};
pub(crate) use memo::Memo;
pub(crate) use parcel::Parcel;
pub(crate) use vault::Holds;
pub use vault::Vault;
