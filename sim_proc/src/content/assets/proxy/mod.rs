//! HLOD proxies: one vertex-coloured mesh that replaces many instances, or several finer proxies.
//!
//! Objects that are large enough to make out are simplified. Smaller ones are clustered with their neighbours, so the
//! triangle count depends on the area covered and not on the number of objects.

mod flat_colour_triangles;
mod impostor;
mod merger;
mod mesh_island;

pub use self::merger::{ProxyMerger, ProxyPiece};
