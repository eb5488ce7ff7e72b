//! The part of the tree of still content that one view needs.
//!
//! A [`Tree`] never changes and has no holes: every branch in it has its node, its proxy, or both
//! while one fades into the other. Detail follows distance alone, so turning needs nothing new.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Instant;

use super::SPECK;
use super::detail::{FADE_SECONDS, HYSTERESIS};
use super::library::{Library, Missing};
use super::still::StillNode;
use super::{Backend, Bearings, Blobs, Focus, Place};
use crate::coords::{Cell, SpaceId};
use crate::limits::{MAX_BRANCHES, MAX_TREE_DEPTH};
use crate::wire::{BlobId, Child, RoomId};

pub struct Tree<B: Backend> {
    pub node: Arc<StillNode<B>>,
    pub branches: Vec<Arc<Branch<B>>>,
}

pub struct Branch<B: Backend> {
    pub child: Child,
    pub fine: Option<Tree<B>>,
    pub coarse: Option<Tree<B>>,
    /// Whether the fine side is shown, or is fading in.
    pub refined: bool,
    /// When the last fade began.
    pub since: f64,
    /// Where the eye was in its space, and how sharp, when it was built.
    built_for: (Place, f32),
    outlook: Outlook,
}

/// How long a branch, with all below it, stays right.
#[derive(Clone, Copy, Debug)]
pub struct Outlook {
    /// Metres that the eye may move.
    slack: f32,
    /// When a fade ends. In the past if some detail is still to be loaded.
    pub until: f64,
    /// How many branches it stands for.
    branches: usize,
}

impl Outlook {
    pub const FOR_EVER: Self = Self { slack: f32::INFINITY, until: f64::INFINITY, branches: 0 };
}

/// Names a branch from one version of the tree to the next.
type Site = (SpaceId, RoomId, Cell, u32, u64);

fn site(child: &Child) -> Site {
    (child.space, child.room, child.cell, child.level, child.part)
}

/// The branches of earlier trees, for as long as they live.
pub struct History<B: Backend> {
    by_content: HashMap<(Site, BlobId, BlobId), Weak<Branch<B>>>,
    by_site: HashMap<Site, Weak<Branch<B>>>,
}

impl<B: Backend> History<B> {
    pub fn new() -> Self {
        Self { by_content: HashMap::new(), by_site: HashMap::new() }
    }

    pub fn sweep(&mut self) {
        self.by_content.retain(|_, branch| branch.strong_count() > 0);
        self.by_site.retain(|_, branch| branch.strong_count() > 0);
    }

    fn find(&self, child: &Child) -> Option<Arc<Branch<B>>> {
        let same = self.by_content.get(&(site(child), child.node, child.proxy)).and_then(Weak::upgrade);
        same.or_else(|| self.by_site.get(&site(child))?.upgrade())
    }

    pub fn remember(&mut self, branch: &Arc<Branch<B>>) {
        let child = &branch.child;
        self.by_content.insert((site(child), child.node, child.proxy), Arc::downgrade(branch));
        self.by_site.insert(site(child), Arc::downgrade(branch));
    }
}

/// Builds one tree. It shares every branch of the last one that is still right, so its cost follows
/// what has changed.
pub struct Builder<'a, B: Backend> {
    pub library: &'a mut Library<B>,
    pub history: &'a History<B>,
    pub blobs: &'a dyn Blobs,
    pub focus: &'a Focus,
    pub bearings: Bearings<'a>,
    pub now: f64,
    /// After this, detail that the picture can do without is left for the next tree.
    pub deadline: Option<Instant>,
    /// The branches that are new. They become history only if the whole tree is finished.
    pub made: Vec<Arc<Branch<B>>>,
    pub branches: usize,
    /// Whether any detail has been added. Each tree adds some, however late it is.
    pub progressed: bool,
}

impl<B: Backend> Builder<'_, B> {
    /// The tree from the node `id` down. `on_screen` says that its region was drawn in detail before,
    /// and so may not fall back to a proxy while it loads.
    pub fn tree(
        &mut self,
        id: BlobId,
        depth: usize,
        on_screen: bool,
        outlook: &mut Outlook,
    ) -> Result<Option<Tree<B>>, Missing> {
        let Some(node) = self.library.node(self.blobs, id)? else { return Ok(None) };
        let children = node.children.iter().filter_map(|child| {
            let corner = self.bearings.corner(child.space, child.cell)?;
            Some((corner.distance(&child.bounds), corner.eye, child))
        });
        let mut children: Vec<_> = children.collect();
        children.sort_by(|a, b| a.0.total_cmp(&b.0));

        let mut branches = Vec::with_capacity(children.len());
        for (metres, eye, child) in children {
            if depth >= MAX_TREE_DEPTH || self.branches >= MAX_BRANCHES {
                let limits = format!("{MAX_TREE_DEPTH} levels or {MAX_BRANCHES} branches in view");
                self.library.reject(&format!("some still content is left out, since its tree has over {limits}"));
                break;
            }
            let (branch, moved) = self.branch(child, eye, metres, depth, on_screen)?;
            outlook.slack = outlook.slack.min(branch.outlook.slack - moved);
            outlook.until = outlook.until.min(branch.outlook.until);
            outlook.branches += branch.outlook.branches;
            branches.push(branch);
        }
        Ok(Some(Tree { node, branches }))
    }

    /// The branch for a child that is `metres` from `eye`, and how far the eye has moved since it was built.
    fn branch(
        &mut self,
        child: &Child,
        eye: Place,
        metres: f32,
        depth: usize,
        on_screen: bool,
    ) -> Result<(Arc<Branch<B>>, f32), Missing> {
        let before = self.history.find(child);
        if let Some(before) = &before
            && let Some(moved) = self.still_right(before, child, eye)
        {
            self.branches += before.outlook.branches;
            return Ok((before.clone(), moved));
        }
        self.branches += 1;
        let was_refined = before.as_ref().map(|before| before.refined);
        let (wanted, slack) = self.wants_node(child, metres, was_refined == Some(true));
        let mut outlook = Outlook { slack, until: f64::INFINITY, branches: 1 };

        let on_screen = was_refined.unwrap_or(on_screen);
        let needed = on_screen || child.proxy == BlobId::NONE;
        let mut fine = None;
        if wanted && (needed || self.has_time()) {
            match self.tree(child.node, depth + 1, on_screen, &mut outlook) {
                Ok(tree) => (fine, self.progressed) = (tree, self.progressed || !needed),
                Err(missing) if needed => return Err(missing),
                Err(_) => outlook.until = self.now,
            }
        } else if wanted {
            outlook.until = f64::NEG_INFINITY;
        }

        let refined = fine.is_some();
        let since = self.fade_start(before.as_deref(), refined);
        let fading = self.now - since < FADE_SECONDS;
        if fading {
            outlook.until = outlook.until.min(since + FADE_SECONDS);
        }
        // The side that is fading out can be done without.
        if fading && !refined {
            fine = self.tree(child.node, depth + 1, true, &mut outlook).unwrap_or_default();
        }
        let coarse = match refined {
            true if fading => self.tree(child.proxy, depth + 1, false, &mut outlook).unwrap_or_default(),
            true => None,
            false => self.tree(child.proxy, depth + 1, false, &mut outlook)?,
        };
        // What is in another space may come nearer while the eye stands still in this one.
        if fine.iter().chain(&coarse).flat_map(|tree| &tree.branches).any(|below| below.child.space != child.space) {
            outlook.slack = f32::NEG_INFINITY;
        }
        let built_for = (eye, self.focus.sharpness);
        let branch = Arc::new(Branch { child: *child, fine, coarse, refined, since, built_for, outlook });
        self.made.push(branch.clone());
        Ok((branch, 0.0))
    }

    /// How far the eye has moved since `branch` was built, unless it has to be built again.
    fn still_right(&self, branch: &Branch<B>, child: &Child, eye: Place) -> Option<f32> {
        let (Focus { viewpoint, sharpness }, (place, built_sharpness)) = (self.focus, branch.built_for);
        let moved = place.to(&eye, viewpoint.cell_size)?.length() as f32;
        let same = bytemuck::bytes_of(&branch.child) == bytemuck::bytes_of(child) && built_sharpness == *sharpness;
        let fits = self.branches + branch.outlook.branches <= MAX_BRANCHES;
        (same && fits && moved <= branch.outlook.slack && self.now < branch.outlook.until).then_some(moved)
    }

    /// Whether a child's proxy won't do, and how far the eye may move before that changes.
    fn wants_node(&self, child: &Child, metres: f32, refined: bool) -> (bool, f32) {
        let size = (child.bounds.max - child.bounds.min).length();
        let error = if child.proxy == BlobId::NONE { size * SPECK } else { child.proxy_error };
        let refine_within = error * self.focus.sharpness;
        if child.node == BlobId::NONE || !(refine_within + metres).is_finite() {
            return (child.node != BlobId::NONE, f32::INFINITY);
        }
        // An error of 0 says that the node still has holes.
        if child.proxy != BlobId::NONE && error == 0.0 {
            return (false, f32::INFINITY);
        }
        let coarsen_beyond = refine_within / HYSTERESIS;
        let wanted = metres <= if refined { coarsen_beyond } else { refine_within };
        // From 1e20 m away the threshold is lost in rounding, and the whole way there would count as slack.
        (wanted, if wanted { coarsen_beyond - metres } else { (metres - refine_within) * 0.99 })
    }

    fn has_time(&self) -> bool {
        !self.progressed || self.deadline.is_none_or(|deadline| Instant::now() < deadline)
    }

    /// When the fade toward `refined` began. One that is turned round goes back from where it had got to.
    fn fade_start(&self, before: Option<&Branch<B>>, refined: bool) -> f64 {
        match before {
            Some(before) if before.refined == refined => before.since,
            Some(before) if self.deadline.is_some() => self.now - (before.since + FADE_SECONDS - self.now).max(0.0),
            _ => f64::NEG_INFINITY,
        }
    }
}
