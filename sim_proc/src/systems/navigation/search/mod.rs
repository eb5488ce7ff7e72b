//! The search for a path: polygons by A*, corners by a funnel, and then heights.
//!
//! All of it works in metres from the origin of the start's tile, and breaks every tie by the order
//! in which things were found.

mod a_star;
mod find_path;
mod funnel;
mod path_heights;
mod stitched_tiles;
