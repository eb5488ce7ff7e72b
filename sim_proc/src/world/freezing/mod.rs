//! Freezing what is far from every observer, and thawing what comes near one.
//!
//! Whether something is frozen follows from the observers alone. Whether it is in memory is not the
//! world's concern: a tick that needs a parcel waits for it, and so never turns out differently.

mod area;
mod frozen;
mod parcel;
mod sweep;

pub(crate) use area::Area;
pub(crate) use frozen::{Frozen, Sleeper};
pub use parcel::Vault;
pub(crate) use parcel::{Parcel, StoredParcel};
