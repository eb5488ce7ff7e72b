//! The [`StaticPublisher`], which keeps the static content of every space and writes the root of the tree.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use farfield_shm::BlobStore;
use farfield_shm::coords::SpaceId;
use farfield_shm::wire::{BlobId, PacketInfo};

use super::space_statics::SpaceStatics;
use crate::content::Library;
use crate::limits::SMALL_WORLD_ENTITIES;
use crate::publish::lod_builder::LodBuilder;
use crate::publish::pending_packet::{PendingPacket, StaticChange};
use crate::publish::static_tree::{BlobHandle, InnerNode, RefCountedBlobStore};

/// Writes the blobs of static content, and completes packets with their root.
pub struct StaticPublisher {
    store: RefCountedBlobStore,
    builder: LodBuilder,
    library: Library,
    /// The spaces that have, or have had, static content.
    spaces: BTreeMap<SpaceId, SpaceStatics>,
    root: Option<BlobHandle>,
    /// The serial number of the latest packet.
    serial: u64,
    /// Keeps the models of the inline instances in the store.
    models: Vec<(BlobId, Option<BlobHandle>)>,
    is_loading: Arc<AtomicBool>,
}

impl StaticPublisher {
    pub(in crate::publish) fn new(blobs: BlobStore, budget: u64, is_loading: Arc<AtomicBool>) -> Self {
        let store = RefCountedBlobStore::new(blobs);
        Self {
            builder: LodBuilder::new(store.clone(), budget),
            store,
            library: Library::default(),
            spaces: BTreeMap::new(),
            root: None,
            serial: 0,
            models: Vec::new(),
            is_loading,
        }
    }

    /// Writes every blob that the packet names, and returns the packet.
    pub fn finish<'a>(&mut self, pending: &'a mut PendingPacket) -> io::Result<&'a [u8]> {
        self.serial += 1;
        let mut is_root_changed = self.sync_spaces(pending)?;
        let mut changes = BTreeMap::<SpaceId, Vec<StaticChange>>::new();
        pending.changes.drain(..).for_each(|change| changes.entry(change.space()).or_default().push(change));
        let mut plans = self.builder.take_plans()?;

        let (is_paused, mut is_loading) = (pending.info.flags & PacketInfo::PAUSED != 0, false);
        for (space, statics) in &mut self.spaces {
            let changes = changes.remove(space).unwrap_or_default();
            statics.is_small &= pending.frozen <= SMALL_WORLD_ENTITIES;
            statics.update(changes, &pending.demands[space], plans.remove(space), self.serial, &self.builder)?;
            is_root_changed |= statics.tree.write(&statics.index, statics.context.cell_size, &statics.store)?;
            // A running world may never stop changing, so only a paused one counts as loading until the plan includes
            // its latest content changes.
            let (plan, awaited) =
                (&statics.index.plan, statics.demand_serial.max(if is_paused { statics.content_serial } else { 0 }));
            is_loading |= plan.is_partial || plan.serial < awaited;
        }
        if is_root_changed {
            self.root = self.write_root()?;
        }
        if !self.models.iter().map(|(id, _)| id).eq(&pending.models) {
            let retain = |&id| Ok((id, self.store.put_from_library(&self.library, id)?));
            self.models = pending.models.iter().map(retain).collect::<io::Result<_>>()?;
        }
        pending.info.root = self.root.as_ref().map_or(BlobId::NONE, BlobHandle::id);
        self.is_loading.store(is_loading, Ordering::Relaxed);
        pending.info.flags |= if is_loading { PacketInfo::LOADING } else { 0 };
        Ok(pending.encoder.section(&[pending.info]).finish())
    }

    /// Opens and closes spaces to match the packet, and returns whether any was closed.
    fn sync_spaces(&mut self, pending: &mut PendingPacket) -> io::Result<bool> {
        let is_first = pending.restart.take().map(|library| self.library = library).is_some();
        let closed = self.spaces.extract_if(.., |space, _| is_first || !pending.demands.contains_key(space));
        let closed = closed.map(|(space, _)| self.builder.close(space)).count();
        for context in pending.opened.drain(..).filter(|context| pending.demands.contains_key(&context.space)) {
            self.builder.open(context.clone(), self.serial)?;
            self.spaces.insert(context.space, SpaceStatics::new(context, &self.store, is_first));
        }
        Ok(closed > 0)
    }

    /// Writes the root node, whose children are the top branches of every space.
    fn write_root(&self) -> io::Result<Option<BlobHandle>> {
        let Some(size) = self.spaces.values().next().map(|statics| statics.context.cell_size) else { return Ok(None) };
        let tops =
            self.spaces.iter().flat_map(|(&space, statics)| statics.tree.top.iter().map(move |top| (space, top)));
        match Vec::from_iter(tops)[..] {
            [] => Ok(None),
            [(_, only)] if only.proxy.is_none() => Ok(only.node.clone()),
            ref all => InnerNode::write(all.iter().copied(), size, &self.store).map(Some),
        }
    }
}
