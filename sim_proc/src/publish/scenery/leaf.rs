//! The still content of one cell, as packets show it.

use std::io;
use std::sync::Arc;

use farfield_shm::coords::Cell;
use farfield_shm::wire::EntityId;

use crate::publish::figure::Figure;
use crate::publish::still::{Branch, Setting, Sheet, Shelf, Stock};

/// The most live figures that share a node. It bounds what one change rewrites in a crowded cell.
const RUN_FIGURES: usize = 4096;

#[derive(Debug, Default)]
pub(super) struct Leaf {
    pub stock: Stock,
    /// The node of each of the stock's runs. Runs hold ranges of ids, in rising order.
    pub written: Vec<Branch>,
}

/// What one packet changes among a cell's live figures.
#[derive(Debug, Default)]
pub(super) struct Edit {
    pub stirred: Vec<EntityId>,
    pub settled: Vec<Figure>,
}

impl Leaf {
    /// Rewrites the runs that `edit` touches, and returns the radius of the largest figure that came
    /// or went. An entity that changes slots is listed as stirred and as settled, and stays.
    pub fn apply(&mut self, mut edit: Edit, cell: Cell, setting: &Setting, shelf: &Shelf) -> io::Result<f32> {
        edit.stirred.sort_unstable();
        edit.settled.sort_unstable_by_key(|figure| figure.id);
        let mut largest = edit.settled.iter().map(Figure::radius).fold(0.0, f32::max);
        // From the last run down, so that splitting one doesn't move those still to come.
        for index in (0..self.written.len().max(1)).rev() {
            let run = self.stock.runs.get(index).map_or(&[][..], |(run, _)| run);
            let first = if index == 0 { EntityId::NONE } else { run[0].id };
            let stirred = edit.stirred.split_off(edit.stirred.partition_point(|&id| id < first));
            let mut figures = edit.settled.split_off(edit.settled.partition_point(|figure| figure.id < first));
            if stirred.is_empty() && figures.is_empty() {
                continue;
            }
            for figure in run {
                match stirred.binary_search(&figure.id) {
                    Ok(_) => largest = largest.max(figure.radius()),
                    Err(_) => figures.push(figure.clone()),
                }
            }
            figures.sort_by_key(|figure| figure.id);

            let runs = figures.chunks(figures.len().div_ceil(figures.len().div_ceil(RUN_FIGURES).max(1)).max(1));
            let written = runs.clone().map(|run| Sheet::of(run, cell, setting.cell_size, &setting.library, shelf));
            let written: Vec<_> = written.collect::<Result<_, _>>()?;
            let replaced = index..self.written.len().min(index + 1);
            let stocked = runs.zip(&written).map(|(run, branch)| (Arc::from(run), branch.extent));
            self.stock.runs.splice(replaced.clone(), stocked);
            self.written.splice(replaced, written);
        }
        Ok(largest)
    }
}
