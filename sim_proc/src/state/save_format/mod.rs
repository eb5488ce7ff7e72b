//! The save format: the types that a checkpoint and a frozen chunk are written as, in CBOR.
//!
//! **The names of the fields and variants in this folder are in users' saves.** Never rename or remove one, and give a
//! new one a default. The running world has types of its own, which may change freely: each saved type says which field
//! of the running type it holds, and the compiler refuses a field that is left out.
//!
//! Public types whose serde form is part of the API, such as `Blueprint` and `Event`, are saved as they are.

#[macro_use]
mod convert;

mod chunks;
mod components;
mod entities;
mod joints;
mod players;
mod spaces;
mod world;

pub(crate) use chunks::{SavedChunk, SavedPage};
pub(crate) use convert::Save;
pub(crate) use entities::SavedEntities;
pub(crate) use world::{FORMAT, Preamble, SavedWorld};
