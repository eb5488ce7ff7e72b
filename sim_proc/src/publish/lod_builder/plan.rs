//! The LOD builder's result, and the jobs that remain before it is complete.

use rustc_hash::FxHashMap;

use crate::content::TerrainTile;
use crate::publish::static_tree::{Branch, InactiveChunk, InactiveChunkId, OctreeCube};

/// Everything to show in a space, apart from its live entities. A complete plan leaves no hole: each cube that isn't
/// empty has a proxy, or all its children, or both.
#[derive(Debug, Default)]
pub(crate) struct LodPlan {
    /// The serial of the last packet whose changes the plan includes.
    pub serial: u64,
    /// Whether something that a view needs is missing or stale.
    pub is_partial: bool,
    pub proxies: FxHashMap<OctreeCube, ProxyRef>,
    pub inactive_chunks: FxHashMap<InactiveChunkId, Branch>,
    /// The land, and each tileset.
    pub terrain: Vec<Branch>,
}

/// A cube's proxy, as a plan lists it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ProxyRef {
    /// A branch with the proxy and no node.
    pub branch: Branch,
    /// Whether the cube is unchanged since the proxy was built.
    pub is_fresh: bool,
    /// Whether the detail below the proxy has no holes.
    pub is_complete_below: bool,
    /// Whether renderers must draw the proxy, because the detail below it has never yet been complete.
    pub is_forced: bool,
}

pub(super) enum LodJob {
    Proxy(OctreeCube),
    Chunk(InactiveChunk),
    Tile(TerrainTile),
    /// A tile of one of the space's tilesets.
    Tileset(usize, u32),
}

/// A job and its priority.
pub(super) struct PendingJob {
    pub job: LodJob,
    /// Roughly the metres from a view to the missing content. The nearest job runs first.
    pub priority_distance: f64,
    /// Whether something else is shown in its place meanwhile.
    pub is_refresh: bool,
}
