//! What ties a renderer to a running world: packets come in by a [`Feed`], and input goes out by a [`Seat`].

mod bindings;
mod feed;
mod input;
mod seat;
mod session;

pub use bindings::Bindings;
pub use feed::{Demand, Feed, view};
pub use input::Input;
pub use seat::Seat;
