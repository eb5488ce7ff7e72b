//! A snapshot: one tick, with all the assets needed to draw it.

use std::sync::Arc;

use super::static_tree::StaticTree;
use super::tick_data::TickData;
use crate::kit::scene::assets::{Backend, LoadedModel};
use crate::wire::{Interior, PacketInfo, RoomGraph};

/// A tick whose blobs are loaded. It keeps them alive, even if the world ends.
pub struct RenderSnapshot<B: Backend> {
    pub tick: Arc<TickData>,
    /// The model of each of the packet's looks.
    pub models: Vec<Option<Arc<LoadedModel<B>>>>,
    pub static_tree: Option<StaticTree<B>>,
    pub levels: Vec<(Interior, Arc<RoomGraph>)>,
    /// Whether all the detail that the view needs is loaded, and no fade is in progress.
    pub settled: bool,
    /// The number of unusable items left out so far, and the reason for the last.
    pub unusable: Option<(u64, Arc<str>)>,
}

impl<B: Backend> RenderSnapshot<B> {
    /// Returns whether neither the loader nor the simulation has detail left to add.
    pub fn is_complete(&self) -> bool {
        self.settled && self.tick.info.flags & PacketInfo::LOADING == 0
    }

    /// Returns whether this is certain to give the same picture as `other` from any viewpoint.
    pub fn renders_same_as(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.tick, &other.tick);
        let models = |snapshot: &Self| -> Vec<_> {
            snapshot.models.iter().map(|model| model.as_ref().map(Arc::as_ptr)).collect()
        };
        // Unchanged branches are shared, so comparing the top level compares the whole tree.
        let branches = |snapshot: &Self| -> Vec<_> {
            snapshot.static_tree.iter().flat_map(|tree| &tree.branches).map(Arc::as_ptr).collect()
        };
        (ours.info.root, ours.environment, &ours.lines) == (theirs.info.root, theirs.environment, &theirs.lines)
            && (&ours.interiors, &ours.waters, &ours.paths) == (&theirs.interiors, &theirs.waters, &theirs.paths)
            && (&ours.atmospheres, ours.starfield) == (&theirs.atmospheres, theirs.starfield)
            && ours.has_same_poses(theirs)
            && models(self) == models(other)
            && branches(self) == branches(other)
    }
}
