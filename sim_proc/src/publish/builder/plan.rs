//! What the builder hands back, and what it has yet to do.

use rustc_hash::FxHashMap;

use crate::content::Tile;
use crate::publish::still::{Branch, Bundle, BundleId, Cube};

/// All that is to be shown beside the live figures. Once it is whole it leaves no hole: each cube
/// that has anything in it has a proxy, or has all its parts, or both.
#[derive(Debug, Default)]
pub(in crate::publish) struct Plan {
    /// The last packet whose changes it knows of.
    pub serial: u64,
    /// Whether something that a view needs is missing or stale.
    pub is_partial: bool,
    pub covers: FxHashMap<Cube, Cover>,
    pub bundles: FxHashMap<BundleId, Branch>,
    pub terrain: Option<Branch>,
}

/// The proxy of a cube.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::publish) struct Cover {
    /// It has no node.
    pub branch: Branch,
    /// Whether nothing in the cube has changed since it was made.
    pub is_fresh: bool,
    /// Whether the tree would have no hole without it.
    pub is_whole_beneath: bool,
    /// Whether its parts have yet to be whole for the first time, so that renderers are to keep to it.
    pub is_binding: bool,
}

pub(super) enum Job {
    Sketch(Cube),
    Bundle(Bundle),
    Tile(Tile),
}

/// A job, and how soon it is due. The least is done first.
pub(super) struct Need {
    pub job: Job,
    /// Roughly the metres from a view to what is missing.
    pub remoteness: f64,
    /// Whether something is on show in its place.
    pub is_renewal: bool,
}
