//! Turns packets into snapshots. This does all the reading and uploading of blobs, so it runs off the frame thread.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::snapshot::RenderSnapshot;
use super::static_tree::{BranchCache, StaticTree, TreeBuilder, Validity};
use super::tick_data::TickData;
use crate::kit::scene::assets::{AssetCache, Backend, BlobSource, LoadedModel, MissingBlob};
use crate::kit::scene::view::{LodView, SpaceTransforms};
use crate::wire::Packet;

const SWEEP_SECONDS: f64 = 0.5;

/// How much detail each snapshot loads.
#[derive(Clone, Copy, Debug)]
pub enum LoadMode {
    /// Each snapshot loads optional detail for about this long, and fades it in. Required content is loaded however
    /// long it takes.
    Incremental(Duration),
    /// Each snapshot loads all the detail that its view needs.
    Complete,
}

/// The last snapshot, and the view that it was loaded for.
struct LastLoad<B: Backend> {
    snapshot: Arc<RenderSnapshot<B>>,
    /// When its tree must next be rebuilt, if the view doesn't change.
    expires_at: f64,
    lod_view: LodView,
}

impl<B: Backend> LastLoad<B> {
    fn matches(&self, lod_view: &LodView) -> bool {
        (self.lod_view.viewpoint.location, self.lod_view.lod_scale) == (lod_view.viewpoint.location, lod_view.lod_scale)
    }
}

/// Loads the assets and the static tree that each packet needs for a view.
pub struct SnapshotLoader<B: Backend> {
    assets: AssetCache<B>,
    branch_cache: BranchCache<B>,
    mode: LoadMode,
    last_load: Option<LastLoad<B>>,
    swept_at: f64,
}

impl<B: Backend> SnapshotLoader<B> {
    pub fn new(backend: B, mode: LoadMode) -> Self {
        Self {
            assets: AssetCache::new(backend),
            branch_cache: BranchCache::new(),
            mode,
            last_load: None,
            swept_at: 0.0,
        }
    }

    /// Loads what `packet` needs. A packet's static tree and its moving instances always go together, so an entity
    /// that passes from one to the other is drawn exactly once.
    ///
    /// If a blob is missing, keep the last snapshot and try a newer packet. What was loaded stays cached.
    pub fn load(
        &mut self,
        packet: &Packet,
        blobs: &dyn BlobSource,
        lod_view: &LodView,
        now: f64,
    ) -> Result<Arc<RenderSnapshot<B>>, MissingBlob> {
        let models = self.assets.models(blobs, packet.moving.looks)?;
        self.build_snapshot(Arc::new(TickData::new(packet)), models, blobs, lod_view, now)
    }

    /// Returns a new snapshot of the last packet, if the view has moved or detail remains to be loaded.
    pub fn refine(&mut self, blobs: &dyn BlobSource, lod_view: &LodView, now: f64) -> Option<Arc<RenderSnapshot<B>>> {
        self.sweep(now);
        let LastLoad { snapshot, .. } =
            self.last_load.as_ref().filter(|last_load| !last_load.matches(lod_view) || now >= last_load.expires_at)?;
        self.build_snapshot(snapshot.tick.clone(), snapshot.models.clone(), blobs, lod_view, now).ok()
    }

    /// Returns whether the last snapshot has all the detail that `lod_view` needs, and the simulation has none left
    /// to publish.
    pub fn is_settled(&self, lod_view: &LodView) -> bool {
        self.last_load.as_ref().is_some_and(|last_load| last_load.matches(lod_view) && last_load.snapshot.is_complete())
    }

    fn build_snapshot(
        &mut self,
        tick: Arc<TickData>,
        models: Vec<Option<Arc<LoadedModel<B>>>>,
        blobs: &dyn BlobSource,
        lod_view: &LodView,
        now: f64,
    ) -> Result<Arc<RenderSnapshot<B>>, MissingBlob> {
        self.sweep(now);
        let mut levels = Vec::new();
        for &interior in &tick.interiors {
            levels.extend(self.assets.rooms(blobs, interior.rooms)?.map(|graph| (interior, graph)));
        }
        let (static_tree, expires_at) = self.build_tree(&tick, blobs, lod_view, now)?;
        let (settled, unusable) = (expires_at == f64::INFINITY, self.assets.unusable.clone());
        let snapshot = Arc::new(RenderSnapshot { tick, models, static_tree, levels, settled, unusable });
        self.last_load = Some(LastLoad { snapshot: snapshot.clone(), expires_at, lod_view: *lod_view });
        Ok(snapshot)
    }

    fn build_tree(
        &mut self,
        tick: &TickData,
        blobs: &dyn BlobSource,
        lod_view: &LodView,
        now: f64,
    ) -> Result<(Option<StaticTree<B>>, f64), MissingBlob> {
        let mut builder = TreeBuilder {
            assets: &mut self.assets,
            branch_cache: &self.branch_cache,
            blobs,
            lod_view,
            transforms: SpaceTransforms::new(tick.spaces.tree(), lod_view.viewpoint),
            now,
            deadline: match self.mode {
                LoadMode::Incremental(budget) => Some(Instant::now() + budget),
                LoadMode::Complete => None,
            },
            new_branches: Vec::new(),
            branches: 0,
            progressed: false,
        };
        let on_screen = self.last_load.as_ref().is_some_and(|last_load| last_load.snapshot.static_tree.is_some());
        let mut validity = Validity::UNLIMITED;
        let tree = builder.tree(tick.info.root, 0, on_screen, &mut validity)?;
        for branch in builder.new_branches {
            self.branch_cache.insert(&branch);
        }
        Ok((tree, validity.expires_at))
    }

    fn sweep(&mut self, now: f64) {
        if now - self.swept_at >= SWEEP_SECONDS {
            self.swept_at = now;
            self.branch_cache.sweep();
            self.assets.sweep(now);
        }
    }
}
