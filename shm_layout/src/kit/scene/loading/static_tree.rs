//! The part of the static tree (the HLOD hierarchy) that is loaded for one view.
//!
//! A [`StaticTree`] is immutable and has no holes: every branch has its node, its proxy, or both during a
//! cross-fade. Detail depends on distance alone, so turning the camera loads nothing.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Instant;

use crate::coords::{Cell, SpaceId};
use crate::kit::scene::assets::{AssetCache, Backend, BlobSource, MissingBlob, StaticNode};
use crate::kit::scene::view::{FADE_SECONDS, HYSTERESIS, Location, LodView, SpaceTransforms};
use crate::limits::{MAX_BRANCHES, MAX_TREE_DEPTH};
use crate::wire::{BlobId, Child, RoomId, SMALL_OBJECT_FACTOR};

/// A loaded node, and a branch for each of its children.
pub struct StaticTree<B: Backend> {
    pub node: Arc<StaticNode<B>>,
    pub branches: Vec<Arc<LodBranch<B>>>,
}

/// One child of a node, loaded as its own node (`fine`), as its proxy (`coarse`), or as both.
pub struct LodBranch<B: Backend> {
    pub child: Child,
    pub fine: Option<StaticTree<B>>,
    pub coarse: Option<StaticTree<B>>,
    /// Whether the fine side is shown, or is fading in.
    pub refined: bool,
    /// When the last fade began.
    pub since: f64,
    /// The eye's location in the branch's space, and the LOD scale, when the branch was built.
    built_for: (Location, f32),
    validity: Validity,
}

/// The conditions under which a branch and its descendants can be reused.
#[derive(Clone, Copy, Debug)]
pub struct Validity {
    /// The distance that the eye may move, in metres.
    max_move: f32,
    /// When the first fade ends. It is in the past if some detail is still to be loaded.
    pub expires_at: f64,
    /// The number of branches in the subtree.
    branches: usize,
}

impl Validity {
    pub const UNLIMITED: Self = Self { max_move: f32::INFINITY, expires_at: f64::INFINITY, branches: 0 };
}

/// Identifies a branch from one version of the tree to the next.
type BranchKey = (SpaceId, RoomId, Cell, u32, u64);

fn branch_key(child: &Child) -> BranchKey {
    (child.space, child.room, child.cell, child.level, child.part)
}

/// Weak references to the branches of earlier trees.
pub struct BranchCache<B: Backend> {
    by_content: HashMap<(BranchKey, BlobId, BlobId), Weak<LodBranch<B>>>,
    by_key: HashMap<BranchKey, Weak<LodBranch<B>>>,
}

impl<B: Backend> BranchCache<B> {
    pub fn new() -> Self {
        Self { by_content: HashMap::new(), by_key: HashMap::new() }
    }

    pub fn sweep(&mut self) {
        self.by_content.retain(|_, branch| branch.strong_count() > 0);
        self.by_key.retain(|_, branch| branch.strong_count() > 0);
    }

    fn find(&self, child: &Child) -> Option<Arc<LodBranch<B>>> {
        let same = self.by_content.get(&(branch_key(child), child.node, child.proxy)).and_then(Weak::upgrade);
        same.or_else(|| self.by_key.get(&branch_key(child))?.upgrade())
    }

    pub fn insert(&mut self, branch: &Arc<LodBranch<B>>) {
        let child = &branch.child;
        self.by_content.insert((branch_key(child), child.node, child.proxy), Arc::downgrade(branch));
        self.by_key.insert(branch_key(child), Arc::downgrade(branch));
    }
}

/// Builds one tree. It reuses every branch that is still valid, so its cost is proportional to what has changed.
pub struct TreeBuilder<'a, B: Backend> {
    pub assets: &'a mut AssetCache<B>,
    pub branch_cache: &'a BranchCache<B>,
    pub blobs: &'a dyn BlobSource,
    pub lod_view: &'a LodView,
    pub transforms: SpaceTransforms<'a>,
    pub now: f64,
    /// After this, optional detail is left for the next tree.
    pub deadline: Option<Instant>,
    /// The branches built so far. They are cached only if the whole tree is finished.
    pub new_branches: Vec<Arc<LodBranch<B>>>,
    pub branches: usize,
    /// Whether any optional detail has been added. Each tree adds some, even past the deadline.
    pub progressed: bool,
}

impl<B: Backend> TreeBuilder<'_, B> {
    /// Builds the tree below the node `id`. `on_screen` says that this region was drawn in detail before, and so
    /// must not fall back to a proxy while it loads.
    pub fn tree(
        &mut self,
        id: BlobId,
        depth: usize,
        on_screen: bool,
        validity: &mut Validity,
    ) -> Result<Option<StaticTree<B>>, MissingBlob> {
        let Some(node) = self.assets.node(self.blobs, id)? else { return Ok(None) };
        let children = node.children.iter().filter_map(|child| {
            let corner = self.transforms.corner(child.space, child.cell)?;
            Some((corner.distance(&child.bounds), corner.eye, child))
        });
        let mut children: Vec<_> = children.collect();
        children.sort_by(|a, b| a.0.total_cmp(&b.0));

        let mut branches = Vec::with_capacity(children.len());
        for (distance, eye, child) in children {
            if depth >= MAX_TREE_DEPTH || self.branches >= MAX_BRANCHES {
                let limits = format!("{MAX_TREE_DEPTH} levels or {MAX_BRANCHES} branches in view");
                self.assets
                    .report_unusable(&format!("some still content is left out, since its tree has over {limits}"));
                break;
            }
            let (branch, moved) = self.branch(child, eye, distance, depth, on_screen)?;
            validity.max_move = validity.max_move.min(branch.validity.max_move - moved);
            validity.expires_at = validity.expires_at.min(branch.validity.expires_at);
            validity.branches += branch.validity.branches;
            branches.push(branch);
        }
        Ok(Some(StaticTree { node, branches }))
    }

    /// Returns the branch for a child at `distance` metres from `eye`, and how far the eye has moved since that
    /// branch was built.
    fn branch(
        &mut self,
        child: &Child,
        eye: Location,
        distance: f32,
        depth: usize,
        on_screen: bool,
    ) -> Result<(Arc<LodBranch<B>>, f32), MissingBlob> {
        let previous = self.branch_cache.find(child);
        if let Some(previous) = &previous
            && let Some(moved) = self.distance_if_valid(previous, child, eye)
        {
            self.branches += previous.validity.branches;
            return Ok((previous.clone(), moved));
        }
        self.branches += 1;
        let was_refined = previous.as_ref().map(|previous| previous.refined);
        let (wanted, max_move) = self.should_refine(child, distance, was_refined == Some(true));
        let mut validity = Validity { max_move, expires_at: f64::INFINITY, branches: 1 };

        let on_screen = was_refined.unwrap_or(on_screen);
        let needed = on_screen || child.proxy == BlobId::NONE;
        let mut fine = None;
        if wanted && (needed || self.has_time()) {
            match self.tree(child.node, depth + 1, on_screen, &mut validity) {
                Ok(tree) => (fine, self.progressed) = (tree, self.progressed || !needed),
                Err(missing) if needed => return Err(missing),
                Err(_) => validity.expires_at = self.now,
            }
        } else if wanted {
            validity.expires_at = f64::NEG_INFINITY;
        }

        let refined = fine.is_some();
        let since = self.fade_start_time(previous.as_deref(), refined);
        let fading = self.now - since < FADE_SECONDS;
        if fading {
            validity.expires_at = validity.expires_at.min(since + FADE_SECONDS);
        }
        // The side that is fading out is optional, so a missing blob there is no error.
        if fading && !refined {
            fine = self.tree(child.node, depth + 1, true, &mut validity).unwrap_or_default();
        }
        let coarse = match refined {
            true if fading => self.tree(child.proxy, depth + 1, false, &mut validity).unwrap_or_default(),
            true => None,
            false => self.tree(child.proxy, depth + 1, false, &mut validity)?,
        };
        // Content in another space may come nearer while the eye is stationary in this one.
        if fine.iter().chain(&coarse).flat_map(|tree| &tree.branches).any(|below| below.child.space != child.space) {
            validity.max_move = f32::NEG_INFINITY;
        }
        let built_for = (eye, self.lod_view.lod_scale);
        let branch = Arc::new(LodBranch { child: *child, fine, coarse, refined, since, built_for, validity });
        self.new_branches.push(branch.clone());
        Ok((branch, 0.0))
    }

    /// Returns how far the eye has moved since `branch` was built, or `None` if it must be rebuilt.
    fn distance_if_valid(&self, branch: &LodBranch<B>, child: &Child, eye: Location) -> Option<f32> {
        let (LodView { viewpoint, lod_scale }, (location, built_lod_scale)) = (self.lod_view, branch.built_for);
        let moved = location.offset_to(&eye, viewpoint.cell_size)?.length() as f32;
        let same = bytemuck::bytes_of(&branch.child) == bytemuck::bytes_of(child) && built_lod_scale == *lod_scale;
        let fits = self.branches + branch.validity.branches <= MAX_BRANCHES;
        (same && fits && moved <= branch.validity.max_move && self.now < branch.validity.expires_at).then_some(moved)
    }

    /// Returns whether a child's proxy is too coarse, and how far the eye may move before that changes.
    fn should_refine(&self, child: &Child, distance: f32, refined: bool) -> (bool, f32) {
        let size = (child.bounds.max - child.bounds.min).length();
        let error = if child.proxy == BlobId::NONE { size * SMALL_OBJECT_FACTOR } else { child.proxy_error };
        let refine_within = error * self.lod_view.lod_scale;
        if child.node == BlobId::NONE || !(refine_within + distance).is_finite() {
            return (child.node != BlobId::NONE, f32::INFINITY);
        }
        // A proxy error of 0 means that the node is still incomplete.
        if child.proxy != BlobId::NONE && error == 0.0 {
            return (false, f32::INFINITY);
        }
        let coarsen_beyond = refine_within / HYSTERESIS;
        let wanted = distance <= if refined { coarsen_beyond } else { refine_within };
        // At 1e20 m the threshold is lost in rounding. Without the factor, the eye could move all the way there.
        (wanted, if wanted { coarsen_beyond - distance } else { (distance - refine_within) * 0.99 })
    }

    fn has_time(&self) -> bool {
        !self.progressed || self.deadline.is_none_or(|deadline| Instant::now() < deadline)
    }

    /// Returns when the fade toward `refined` began. A fade that is reversed continues from its current coverage.
    fn fade_start_time(&self, previous: Option<&LodBranch<B>>, refined: bool) -> f64 {
        match previous {
            Some(previous) if previous.refined == refined => previous.since,
            Some(previous) if self.deadline.is_some() => self.now - (previous.since + FADE_SECONDS - self.now).max(0.0),
            _ => f64::NEG_INFINITY,
        }
    }
}
