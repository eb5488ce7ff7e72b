//! A bounding volume hierarchy (BVH) of numbered boxes.
//!
//! The order of its answers depends on the tree's history, which a restored world doesn't share.
//! Callers must sort them, or break ties by entity id.

use parry3d_f64::partitioning::{self, BvhBuildStrategy};

use super::Probe;
use super::motion::parry_box;
use crate::content::Extent;

#[derive(Clone, Debug, Default)]
pub(crate) struct Bvh {
    tree: partitioning::Bvh,
}

impl Bvh {
    pub fn of(boxes: impl Iterator<Item = (u32, Extent)>) -> Self {
        let boxes: Vec<_> = boxes.collect();
        // Parry's builder takes a tree of one or two leaves to have them numbered from 0.
        if boxes.len() <= 2 {
            let mut index = Self::default();
            boxes.into_iter().for_each(|(number, bounds)| index.set(number, Some(bounds)));
            return index;
        }
        let leaves = boxes.into_iter().map(|(number, bounds)| (number as usize, parry_box(bounds)));
        Self { tree: partitioning::Bvh::from_iter(BvhBuildStrategy::Binned, leaves) }
    }

    pub fn numbers(&self) -> impl Iterator<Item = u32> {
        self.tree.leaves(|_| true)
    }

    pub fn len(&self) -> usize {
        self.tree.leaf_count() as usize
    }

    /// A box around all the others.
    pub fn bounds(&self) -> Extent {
        let root = Some(self.tree.root_aabb()).filter(|_| self.len() > 0);
        root.map_or(Extent::EMPTY, |root| Extent { min: root.mins, max: root.maxs })
    }

    /// Adds, moves or removes a box.
    pub fn set(&mut self, number: u32, bounds: Option<Extent>) {
        self.tree.remove(number);
        if let Some(bounds) = bounds {
            self.tree.insert(parry_box(bounds), number);
        }
    }

    /// The boxes that overlap `area`.
    pub fn near(&self, area: Extent) -> impl Iterator<Item = u32> {
        self.tree.leaves(move |node| area.overlaps(Extent { min: node.mins(), max: node.maxs() }))
    }

    /// The boxes that `probe` passes through.
    pub fn along(&self, probe: &Probe<'_>) -> impl Iterator<Item = u32> {
        self.tree.leaves(|node| probe.enters(Extent { min: node.mins(), max: node.maxs() }).is_some())
    }
}
