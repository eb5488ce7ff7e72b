//! Finding ways over what is fixed, and walking them.
//!
//! The navigation mesh is no part of the state. Each tile of it is a pure function of the fixed
//! solids near it, and is looked up by their digest whenever a search comes to it. So nothing is
//! ever invalidated, saved or hashed, and a cold cache changes only how long a tick takes.

mod agent;
mod path;
mod plane;
mod route;
mod search;
mod tiles;
mod wander;

pub use agent::Agent;
pub use path::{Path, PathQuery, Shortfall};
pub(crate) use route::Route;
pub(super) use tiles::Tiles;
pub(crate) use wander::Roam;
