//! What there is to show: the truth about each cell, and the nodes and proxies made for it so far.
//!
//! A bundle is shown only while its cell's stock lists it, whoever wrote its node and however long
//! ago. That is what keeps an entity from showing twice when the builder lags behind a thaw.

use std::collections::BTreeMap;
use std::io;

use farfield_shm::coords::Cell;
use rustc_hash::FxHashMap;

use super::leaf::Leaf;
use super::tree::{Foliage, Tree};
use crate::publish::builder::{Delivery, Plan};
use crate::publish::still::{Branch, Bundle, BundleId, Cube, Setting, Shelf, Stock};

/// A proxy that lacks a figure, or still has one, this many times its error in radius is plainly wrong.
const GLARING: f64 = 4.0;

#[derive(Default)]
pub(super) struct Inventory {
    pub leaves: FxHashMap<Cell, Leaf>,
    /// The builder's latest.
    pub plan: Plan,
    /// Bundles that were written without waiting for the builder, and the serial of their packet.
    early: BTreeMap<Cell, Vec<(BundleId, Branch, u64)>>,
    /// The cubes whose proxies are plainly wrong, and the serial of the packet that made them so.
    doubted: FxHashMap<Cube, u64>,
}

impl Inventory {
    pub fn stock(&self, cell: Cell) -> Stock {
        self.leaves.get(&cell).map(|leaf| leaf.stock.clone()).unwrap_or_default()
    }

    /// What the builder is told about a cell.
    pub fn delivery(&self, cell: Cell) -> Delivery {
        let early = self.early.get(&cell).into_iter().flatten();
        Delivery { stock: self.stock(cell), written: early.map(|(id, branch, _)| (*id, branch.clone())).collect() }
    }

    /// Writes a cell's `new` bundles now, for the packet with that serial, and forgets those that it has lost.
    pub fn write_early(
        &mut self,
        cell: Cell,
        new: &[Bundle],
        serial: u64,
        setting: &Setting,
        shelf: &Shelf,
    ) -> io::Result<()> {
        let (mut early, stock) = (self.early.remove(&cell).unwrap_or_default(), self.stock(cell));
        early.retain(|(id, ..)| stock.bundles(cell).any(|bundle| bundle.id() == *id));
        for bundle in new {
            early.extend(bundle.write(setting, shelf)?.map(|branch| (bundle.id(), branch, serial)));
        }
        self.early.extend((!early.is_empty()).then_some((cell, early)));
        Ok(())
    }

    /// Leaves it to the plan whether the bundles written up to that packet are shown.
    pub fn forget_early(&mut self, serial: u64, tree: &mut Tree) {
        self.early.retain(|&cell, bundles| {
            if bundles.extract_if(.., |(.., written)| *written <= serial).count() > 0 {
                tree.touch(cell.into());
            }
            !bundles.is_empty()
        });
    }

    pub fn has_early(&self) -> bool {
        !self.early.is_empty()
    }

    /// Sets aside, until they are rebuilt, the proxies in which the coming or going of a figure of
    /// this radius would be plain to see. Only those that have all their detail beneath them can be spared.
    pub fn doubt(&mut self, cell: Cell, radius: f32, serial: u64, setting: &Setting, tree: &mut Tree) {
        let is_glaring = |cube: &Cube| f64::from(radius) > GLARING * cube.error(setting.cell_size);
        for cube in Cube::from(cell).lineage().take_while(is_glaring) {
            if self.plan.covers.get(&cube).is_some_and(|cover| cover.is_whole_beneath) {
                self.doubted.insert(cube, serial);
                tree.touch(cube);
            }
        }
    }

    /// Takes a newer plan, and touches what it changes.
    pub fn follow(&mut self, plan: Plan, tree: &mut Tree) {
        let before = std::mem::replace(&mut self.plan, plan);
        let plan = &self.plan;
        for (one, other) in [(&before, plan), (plan, &before)] {
            let covers = one.covers.iter().filter(|&(cube, cover)| other.covers.get(cube) != Some(cover));
            covers.for_each(|(&cube, _)| tree.touch(cube));
            one.bundles.keys().filter(|id| !other.bundles.contains_key(id)).for_each(|id| tree.touch(id.cell.into()));
        }
        if before.terrain != plan.terrain {
            tree.touch_terrain();
        }
        self.doubted.retain(|&cube, &mut since| {
            let cover = plan.covers.get(&cube).filter(|cover| cover.is_whole_beneath);
            let stays = cover.is_some_and(|cover| plan.serial < since || !cover.is_fresh);
            if !stays {
                tree.touch(cube);
            }
            stays
        });
    }
}

impl Foliage for Inventory {
    fn nodes(&self, cell: Cell) -> Vec<Branch> {
        let (blank, early) = (Leaf::default(), self.early.get(&cell).map_or(&[][..], Vec::as_slice));
        let leaf = self.leaves.get(&cell).unwrap_or(&blank);
        let bundles = leaf.stock.bundles(cell).filter_map(|bundle| {
            let own = early.iter().find(|(id, ..)| *id == bundle.id()).map(|(_, branch, _)| branch);
            own.or_else(|| self.plan.bundles.get(&bundle.id()))
        });
        leaf.written.iter().chain(bundles).cloned().collect()
    }

    fn proxy(&self, cube: Cube) -> Option<&Branch> {
        self.plan.covers.get(&cube).filter(|_| !self.doubted.contains_key(&cube)).map(|cover| &cover.branch)
    }

    fn is_binding(&self, cube: Cube) -> bool {
        self.plan.covers.get(&cube).is_some_and(|cover| cover.is_binding)
    }

    fn terrain(&self) -> Option<&Branch> {
        self.plan.terrain.as_ref()
    }
}
