//! Pathfinding on a navmesh, and steering characters along paths.
//!
//! The navmesh is not part of the state. Each tile of it is a pure function of the fixed
//! solids near it, and is looked up by their digest whenever a search comes to it. So nothing is
//! ever invalidated, saved or hashed, and a cold cache changes only how long a tick takes.

mod agent;
mod borrowed_stores;
mod geometry_2d;
mod navmesh;
mod path_following;
mod query;
mod search;
mod wander;

pub use agent::Agent;
pub(crate) use borrowed_stores::Navigator;
pub(crate) use navmesh::TileCache;
pub(crate) use path_following::set_route;
pub use query::{Path, PathQuery};
