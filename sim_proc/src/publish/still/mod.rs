//! What the tree of still content is made of, for both threads that write it.

mod branch;
mod cube;
mod setting;
mod shelf;
mod stock;

pub(super) use branch::{Branch, Fork, Sheet};
pub(super) use cube::Cube;
pub(super) use setting::Setting;
pub(super) use shelf::{Blob, Shelf};
pub(super) use stock::{Bundle, BundleId, Stock};
