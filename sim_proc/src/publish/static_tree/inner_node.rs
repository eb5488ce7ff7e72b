//! Inner nodes of the static tree, whose children are other nodes.

use std::io;

use farfield_shm::coords::{CellSize, SpaceId};
use farfield_shm::wire::{ContainerKind, Encoder};

use super::{BlobHandle, Branch, RefCountedBlobStore};
use crate::content::Extent;

/// Writes a node whose children are branches, and reuses its blob until they change.
#[derive(Debug, Default)]
pub(crate) struct InnerNode {
    written: Option<(Vec<Branch>, BlobHandle)>,
}

impl InnerNode {
    /// Writes a node of branches, each in its own space.
    pub fn write<'a>(
        children: impl Iterator<Item = (SpaceId, &'a Branch)>,
        size: CellSize,
        store: &RefCountedBlobStore,
    ) -> io::Result<BlobHandle> {
        let (mut records, mut references) = (Vec::new(), Vec::new());
        for (space, branch) in children {
            records.push(branch.to_record(space, size));
            references.extend(branch.node.iter().chain(branch.proxy.as_ref().map(|(proxy, _)| proxy)).cloned());
        }
        store.put(Encoder::new(ContainerKind::NODE, 1).section(&records).finish(), references)
    }

    /// Returns a branch whose node has `children`. The caller fills in its position in the tree.
    pub fn join(&mut self, children: &[Branch], size: CellSize, store: &RefCountedBlobStore) -> io::Result<Branch> {
        let node = match (children, &self.written) {
            ([], _) => None,
            ([only], _) if only.proxy.is_none() => only.node.clone(),
            (_, Some((before, node))) if before == children => Some(node.clone()),
            _ => Some(Self::write(children.iter().map(|branch| (store.space, branch)), size, store)?),
        };
        self.written = node.clone().map(|node| (children.to_vec(), node));
        Ok(Branch {
            extent: children.iter().map(|branch| branch.extent).fold(Extent::EMPTY, Extent::union),
            instances: children.iter().map(|branch| branch.instances).sum(),
            node,
            ..Branch::EMPTY
        })
    }
}
