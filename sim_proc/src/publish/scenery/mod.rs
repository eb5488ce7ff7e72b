//! The half of publishing that completes packets, off the tick thread.
//!
//! It writes at once only what was live a moment ago, so its work follows what has changed. All
//! else comes from the [`Builder`], whose latest plan it hangs in the tree as it finds it.

mod inventory;
mod leaf;
mod showing;
mod tree;

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use farfield_shm::BlobStore;
use farfield_shm::coords::SpaceId;
use farfield_shm::wire::{BlobId, PacketInfo};

use super::builder::Builder;
use super::outgoing::{Change, Outgoing};
use super::still::{Blob, Fork, Shelf};
use crate::content::Library;
use crate::limits::SMALL_WORLD_ENTITIES;
use showing::Showing;

/// Writes the blobs of still content, and completes packets with their root.
pub struct Scenery {
    shelf: Shelf,
    builder: Builder,
    library: Library,
    /// Those that have, or have had, still content.
    spaces: BTreeMap<SpaceId, Showing>,
    root: Option<Blob>,
    /// Counts packets.
    serial: u64,
    /// The models of the inline instances.
    models: Vec<(BlobId, Option<Blob>)>,
    is_loading: Arc<AtomicBool>,
}

impl Scenery {
    pub(super) fn new(blobs: BlobStore, budget: u64, is_loading: Arc<AtomicBool>) -> Self {
        let shelf = Shelf::new(blobs);
        Self {
            builder: Builder::new(shelf.clone(), budget),
            shelf,
            library: Library::default(),
            spaces: BTreeMap::new(),
            root: None,
            serial: 0,
            models: Vec::new(),
            is_loading,
        }
    }

    /// Writes every blob that the packet names, and returns the packet.
    pub fn finish<'a>(&mut self, outgoing: &'a mut Outgoing) -> io::Result<&'a [u8]> {
        self.serial += 1;
        let mut is_root_changed = self.open_and_close(outgoing)?;
        let mut changes = BTreeMap::<SpaceId, Vec<Change>>::new();
        outgoing.changes.drain(..).for_each(|change| changes.entry(change.space()).or_default().push(change));
        let mut plans = self.builder.take_plans()?;

        let (is_paused, mut is_loading) = (outgoing.info.flags & PacketInfo::PAUSED != 0, false);
        for (space, showing) in &mut self.spaces {
            let changes = changes.remove(space).unwrap_or_default();
            showing.is_small &= outgoing.frozen <= SMALL_WORLD_ENTITIES;
            showing.catch_up(changes, &outgoing.demands[space], plans.remove(space), self.serial, &self.builder)?;
            is_root_changed |= showing.tree.write(&showing.inventory, showing.setting.cell_size, &showing.shelf)?;
            // A running world may never stop changing, so it doesn't count what it has only just changed.
            let (plan, awaited) =
                (&showing.inventory.plan, showing.demanded.max(if is_paused { showing.restocked } else { 0 }));
            is_loading |= plan.is_partial || plan.serial < awaited;
        }
        if is_root_changed {
            self.root = self.write_root()?;
        }
        if !self.models.iter().map(|(id, _)| id).eq(&outgoing.models) {
            let hold = |&id| Ok((id, self.shelf.put_from(&self.library, id)?));
            self.models = outgoing.models.iter().map(hold).collect::<io::Result<_>>()?;
        }
        outgoing.info.root = self.root.as_ref().map_or(BlobId::NONE, Blob::id);
        self.is_loading.store(is_loading, Ordering::Relaxed);
        outgoing.info.flags |= if is_loading { PacketInfo::LOADING } else { 0 };
        Ok(outgoing.encoder.section(&[outgoing.info]).finish())
    }

    /// Catches up with which spaces there are, and says whether any has gone.
    fn open_and_close(&mut self, outgoing: &mut Outgoing) -> io::Result<bool> {
        let is_first = outgoing.restart.take().map(|library| self.library = library).is_some();
        let gone = self.spaces.extract_if(.., |space, _| is_first || !outgoing.demands.contains_key(space));
        let gone = gone.map(|(space, _)| self.builder.close(space)).count();
        for setting in outgoing.opened.drain(..).filter(|setting| outgoing.demands.contains_key(&setting.space)) {
            self.builder.open(setting.clone(), self.serial)?;
            self.spaces.insert(setting.space, Showing::new(setting, &self.shelf, is_first));
        }
        Ok(gone > 0)
    }

    /// The node that every space's branches hang in.
    fn write_root(&self) -> io::Result<Option<Blob>> {
        let Some(size) = self.spaces.values().next().map(|showing| showing.setting.cell_size) else { return Ok(None) };
        let tops =
            self.spaces.iter().flat_map(|(&space, showing)| showing.tree.top.iter().map(move |top| (space, top)));
        match Vec::from_iter(tops)[..] {
            [] => Ok(None),
            [(_, only)] if only.proxy.is_none() => Ok(only.node.clone()),
            ref all => Fork::write(all.iter().copied(), size, &self.shelf).map(Some),
        }
    }
}
