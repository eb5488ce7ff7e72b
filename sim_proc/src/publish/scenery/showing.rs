//! The still content of one space, as packets show it.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use farfield_shm::coords::Cell;

use super::inventory::Inventory;
use super::leaf::Edit;
use super::tree::Tree;
use crate::limits::SMALL_WORLD_CELLS;
use crate::publish::builder::{Builder, Demand, Plan};
use crate::publish::outgoing::Change;
use crate::publish::still::{Bundle, Cube, Setting, Shelf};

/// All that is kept about one space.
pub(super) struct Showing {
    pub setting: Setting,
    pub shelf: Shelf,
    pub inventory: Inventory,
    pub tree: Tree,
    demand: Demand,
    /// Whether it has yet to hear of its world's first packet.
    is_first: bool,
    /// Whether every bundle is shown, whoever is looking.
    pub is_small: bool,
    /// The serials of the last packets that changed the demand, and that changed what a view may see.
    pub demanded: u64,
    pub restocked: u64,
}

/// What one packet changes in a cell.
#[derive(Default)]
struct Turnover {
    edit: Edit,
    has_other_bundles: bool,
    new_bundles: Vec<Bundle>,
}

impl Showing {
    pub fn new(setting: Setting, shelf: &Shelf, is_first: bool) -> Self {
        let ((inventory, tree, demand), shelf) = (Default::default(), shelf.for_space(setting.space));
        Self { setting, shelf, inventory, tree, demand, is_first, is_small: true, demanded: 0, restocked: 0 }
    }

    pub fn catch_up(
        &mut self,
        changes: Vec<Change>,
        demand: &Demand,
        plan: Option<Plan>,
        serial: u64,
        builder: &Builder,
    ) -> io::Result<()> {
        if changes.is_empty()
            && plan.is_none()
            && !self.is_first
            && self.demand == *demand
            && (self.is_small || !self.inventory.has_early())
        {
            return Ok(());
        }
        let (was_watched, is_watched) = (self.demand.is_watched(), demand.is_watched());
        let (mut turnovers, is_first) = (self.sort_out(changes), std::mem::take(&mut self.is_first));
        self.is_small = self.is_small && (!is_first || self.add_generated(&mut turnovers));
        // What has just frozen was on show in the last packet, and must be in this one.
        let writes_bundles = self.is_small || (is_watched && !is_first);
        for (&cell, turnover) in &mut turnovers {
            self.restock(cell, std::mem::take(turnover), writes_bundles, serial)?;
        }

        let is_demanded = self.demand != *demand;
        if is_demanded {
            self.demand.clone_from(demand);
            self.demanded = serial;
        }
        let restocked: Vec<Cell> = match (was_watched, is_watched) {
            (_, false) => Vec::new(),
            (false, true) => self.inventory.leaves.keys().chain(turnovers.keys()).copied().collect(),
            (true, true) => turnovers.into_keys().collect(),
        };
        if is_demanded || !restocked.is_empty() {
            self.restocked = serial;
            builder.post(
                self.setting.space,
                serial,
                &self.demand,
                restocked.into_iter().map(|cell| (cell, self.inventory.delivery(cell))),
            );
        }

        let overtaken = if is_watched { plan.as_ref().map(|plan| plan.serial) } else { Some(serial) };
        if let Some(overtaken) = overtaken.filter(|_| !self.is_small) {
            self.inventory.forget_early(overtaken, &mut self.tree);
        }
        if let Some(mut plan) = plan {
            // A small world has every bundle in the tree, and so no hole beneath any proxy.
            plan.covers.values_mut().for_each(|cover| cover.is_binding &= !self.is_small);
            self.inventory.follow(plan, &mut self.tree);
        }
        Ok(())
    }

    /// Groups the changes by cell, and brings the lists of bundles up to date.
    fn sort_out(&mut self, changes: Vec<Change>) -> BTreeMap<Cell, Turnover> {
        let mut turnovers = BTreeMap::<Cell, Turnover>::new();
        for change in changes {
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

    fn restock(&mut self, cell: Cell, turnover: Turnover, writes_bundles: bool, serial: u64) -> io::Result<()> {
        let leaf = self.inventory.leaves.entry(cell).or_default();
        let largest = leaf.apply(turnover.edit, cell, &self.setting, &self.shelf)?;
        if leaf.stock.is_blank() {
            self.inventory.leaves.remove(&cell);
        }
        // Freezing and thawing move figures from one list to another, which no proxy shows.
        if !turnover.has_other_bundles {
            self.inventory.doubt(cell, largest, serial, &self.setting, &mut self.tree);
        }
        let new_bundles = if writes_bundles { &turnover.new_bundles[..] } else { &[] };
        self.inventory.write_early(cell, new_bundles, serial, &self.setting, &self.shelf)?;
        self.tree.touch(Cube::from(cell));
        Ok(())
    }
}
