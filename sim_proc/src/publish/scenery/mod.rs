//! The half of publishing that completes packets, off the tick thread.
//!
//! It writes at once only what was live a moment ago, so its work follows what has changed. All
//! else comes from the [`Builder`], whose latest plan it hangs in the tree as it finds it.

mod inventory;
mod leaf;
mod tree;

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use farfield_shm::BlobStore;
use farfield_shm::coords::Cell;
use farfield_shm::wire::{BlobId, PacketInfo};

use super::builder::{Builder, Demand};
use super::outgoing::{Change, Outgoing};
use super::still::{Blob, Bundle, Cube, Setting, Shelf};
use crate::limits::{SMALL_WORLD_CELLS, SMALL_WORLD_ENTITIES};
use inventory::Inventory;
use leaf::Edit;
use tree::Tree;

/// Writes the blobs of still content, and completes packets with their root.
pub struct Scenery {
    shelf: Shelf,
    builder: Builder,
    /// Absent before the first packet.
    world: Option<Showing>,
    /// Counts packets.
    serial: u64,
    /// The models of the inline instances.
    models: Vec<(BlobId, Option<Blob>)>,
    is_loading: Arc<AtomicBool>,
}

/// All that is kept about one world.
struct Showing {
    setting: Setting,
    inventory: Inventory,
    tree: Tree,
    demand: Demand,
    /// Whether every bundle is shown, whoever is looking.
    is_small: bool,
    /// The serials of the last packets that changed the demand, and that changed what a view may see.
    demanded: u64,
    restocked: u64,
}

/// What one packet changes in a cell.
#[derive(Default)]
struct Turnover {
    edit: Edit,
    has_other_bundles: bool,
    new_bundles: Vec<Bundle>,
}

impl Scenery {
    pub(super) fn new(blobs: BlobStore, budget: u64, is_loading: Arc<AtomicBool>) -> Self {
        let shelf = Shelf::new(blobs);
        Self {
            builder: Builder::new(shelf.clone(), budget),
            shelf,
            world: None,
            serial: 0,
            models: Vec::new(),
            is_loading,
        }
    }

    /// Writes every blob that the packet names, and returns the packet.
    pub fn finish<'a>(&mut self, outgoing: &'a mut Outgoing) -> io::Result<&'a [u8]> {
        self.serial += 1;
        let is_first = outgoing.restart.is_some();
        if let Some(setting) = outgoing.restart.take() {
            self.builder.restart(setting.clone(), self.serial)?;
            self.world = Some(Showing::new(setting));
        }
        let world = self.world.as_mut().expect("a publisher's first packet begins a world");
        world.catch_up(outgoing, is_first, self.serial, &self.builder, &self.shelf)?;

        if !self.models.iter().map(|(id, _)| id).eq(&outgoing.models) {
            let hold = |&id| Ok((id, self.shelf.put_from(&world.setting.library, id)?));
            self.models = outgoing.models.iter().map(hold).collect::<io::Result<_>>()?;
        }
        let root = world.tree.write(&world.inventory, world.setting.cell_size, &self.shelf)?;
        outgoing.info.root = root.map_or(BlobId::NONE, Blob::id);

        // A running world may never stop changing, so it doesn't count what it has only just changed.
        let is_paused = outgoing.info.flags & PacketInfo::PAUSED != 0;
        let (plan, awaited) = (&world.inventory.plan, world.demanded.max(if is_paused { world.restocked } else { 0 }));
        let is_loading = plan.is_partial || plan.serial < awaited;
        self.is_loading.store(is_loading, Ordering::Relaxed);
        outgoing.info.flags |= if is_loading { PacketInfo::LOADING } else { 0 };
        Ok(outgoing.encoder.section(&[outgoing.info]).finish())
    }
}

impl Showing {
    fn new(setting: Setting) -> Self {
        let (inventory, tree, demand) = Default::default();
        Self { setting, inventory, tree, demand, is_small: true, demanded: 0, restocked: 0 }
    }

    fn catch_up(
        &mut self,
        outgoing: &mut Outgoing,
        is_first: bool,
        serial: u64,
        builder: &Builder,
        shelf: &Shelf,
    ) -> io::Result<()> {
        let (was_watched, is_watched) = (self.demand.is_watched(), outgoing.demand.is_watched());
        let mut turnovers = self.sort_out(&mut outgoing.changes);
        self.is_small &= outgoing.frozen <= SMALL_WORLD_ENTITIES && (!is_first || self.add_generated(&mut turnovers));
        // What has just frozen was on show in the last packet, and must be in this one.
        let writes_bundles = self.is_small || (is_watched && !is_first);
        for (&cell, turnover) in &mut turnovers {
            self.restock(cell, std::mem::take(turnover), writes_bundles, serial, shelf)?;
        }

        let is_demanded = self.demand != outgoing.demand;
        if is_demanded {
            self.demand.clone_from(&outgoing.demand);
            self.demanded = serial;
        }
        let restocked: Vec<Cell> = match (was_watched, is_watched) {
            (_, false) => Vec::new(),
            (false, true) => self.inventory.leaves.keys().chain(turnovers.keys()).copied().collect(),
            (true, true) => turnovers.into_keys().collect(),
        };
        if is_demanded || !restocked.is_empty() {
            self.restocked = serial;
            builder.post(serial, &self.demand, restocked.into_iter().map(|cell| (cell, self.inventory.delivery(cell))));
        }

        let plan = builder.take_plan()?;
        let overtaken = if is_watched { plan.as_ref().map(|plan| plan.serial) } else { Some(serial) };
        if let Some(overtaken) = overtaken.filter(|_| !self.is_small) {
            self.inventory.forget_early(overtaken, &mut self.tree);
        }
        plan.into_iter().for_each(|plan| self.inventory.follow(plan, &mut self.tree));
        Ok(())
    }

    /// Groups the changes by cell, and brings the lists of bundles up to date.
    fn sort_out(&mut self, changes: &mut Vec<Change>) -> BTreeMap<Cell, Turnover> {
        let mut turnovers = BTreeMap::<Cell, Turnover>::new();
        for change in changes.drain(..) {
            let cell = change.cell(self.setting.cell_size);
            let (turnover, leaf) = (turnovers.entry(cell).or_default(), self.inventory.leaves.entry(cell).or_default());
            match change {
                Change::Settled(figure) => turnover.edit.settled.push(figure),
                Change::Stirred { id, .. } => turnover.edit.stirred.push(id),
                Change::Frozen { span, parcels, is_taken } => {
                    let gone: Vec<_> = leaf.stock.parcels.extract_if(.., |parcel| parcel.label.span == span).collect();
                    let new = parcels.iter().filter(|parcel| !gone.iter().any(|other| Arc::ptr_eq(parcel, other)));
                    turnover.new_bundles.extend(new.cloned().map(Bundle::Frozen));
                    leaf.stock.parcels.extend(parcels);
                    turnover.new_bundles.extend((leaf.stock.is_taken && !is_taken).then_some(Bundle::Generated(cell)));
                    (leaf.stock.is_taken, turnover.has_other_bundles) = (is_taken, true);
                }
            }
        }
        turnovers
    }

    /// Adds every generated bundle to a new world's first changes, if the world is small.
    fn add_generated(&self, turnovers: &mut BTreeMap<Cell, Turnover>) -> bool {
        let frozen = turnovers.values().filter(|turnover| !turnover.new_bundles.is_empty()).count();
        let cells = SMALL_WORLD_CELLS.checked_sub(frozen).and_then(|most| self.setting.few_generated_cells(most));
        let Some(cells) = cells else { return false };
        for cell in cells.into_iter().filter(|&cell| !self.inventory.stock(cell).is_taken) {
            turnovers.entry(cell).or_default().new_bundles.push(Bundle::Generated(cell));
        }
        true
    }

    fn restock(
        &mut self,
        cell: Cell,
        turnover: Turnover,
        writes_bundles: bool,
        serial: u64,
        shelf: &Shelf,
    ) -> io::Result<()> {
        let leaf = self.inventory.leaves.entry(cell).or_default();
        let largest = leaf.apply(turnover.edit, cell, &self.setting, shelf)?;
        if leaf.stock.is_blank() {
            self.inventory.leaves.remove(&cell);
        }
        // Freezing and thawing move figures from one list to another, which no proxy shows.
        if !turnover.has_other_bundles {
            self.inventory.doubt(cell, largest, serial, &self.setting, &mut self.tree);
        }
        let new_bundles = if writes_bundles { &turnover.new_bundles[..] } else { &[] };
        self.inventory.write_early(cell, new_bundles, serial, &self.setting, shelf)?;
        self.tree.touch(Cube::from(cell));
        Ok(())
    }
}
