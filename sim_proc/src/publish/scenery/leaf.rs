//! The still entities of one cell.

use std::collections::BTreeMap;
use std::io;

use farfield_shm::coords::{Cell, CellSize, WorldPosition};
use farfield_shm::wire::{Bounds, Child, ContainerKind, Encoder, EntityId, Group, Instance};
use rustc_hash::FxHashMap;

use super::shelf::Shelf;
use super::tree::write_branch;
use crate::publish::figure::Figure;

/// Ids that share a node, as a power of two. It bounds what one change rewrites in a crowded cell.
const RUN_LOG2: u32 = 12;

#[derive(Debug, Default)]
pub(super) struct Leaf {
    runs: BTreeMap<u64, Run>,
}

#[derive(Debug, Default)]
struct Run {
    figures: BTreeMap<EntityId, Figure>,
    /// Absent if it has changed since it was written.
    written: Option<Child>,
}

impl Leaf {
    fn change(&mut self, id: EntityId) -> &mut BTreeMap<EntityId, Figure> {
        let run = self.runs.entry(id.0 >> RUN_LOG2).or_default();
        run.written = None;
        &mut run.figures
    }

    pub fn insert(&mut self, figure: Figure) {
        self.change(figure.id).insert(figure.id, figure);
    }

    pub fn remove(&mut self, id: EntityId) {
        self.change(id).remove(&id);
    }

    /// Writes what has changed, and returns the cell's branch unless it is empty.
    pub fn write(&mut self, cell: Cell, size: CellSize, shelf: &mut Shelf) -> io::Result<Option<Child>> {
        self.runs.retain(|_, run| !run.figures.is_empty());
        for run in self.runs.values_mut().filter(|run| run.written.is_none()) {
            run.written = Some(write_figures(run.figures.values(), cell, size, shelf)?);
        }
        let runs: Vec<_> = self.runs.values().filter_map(|run| run.written).collect();
        write_branch(&runs, cell, 0, size, shelf)
    }
}

fn write_figures<'a>(
    figures: impl Iterator<Item = &'a Figure>,
    cell: Cell,
    size: CellSize,
    shelf: &mut Shelf,
) -> io::Result<Child> {
    let corner = size.corner(cell);
    let (mut looks, mut indices) = (Vec::new(), FxHashMap::default());
    let (mut instances, mut lights, mut bounds) = (Vec::new(), Vec::new(), Bounds::EMPTY);
    for figure in figures {
        bounds = bounds.union(figure.bounds(corner));
        lights.extend(figure.light(size));
        let Some(look) = figure.look() else { continue };
        let look = *indices.entry(look).or_insert_with(|| {
            looks.push(*look);
            looks.len() as u32 - 1
        });
        instances.push(Instance {
            look,
            offset: WorldPosition(figure.pose.position).offset_from(corner),
            ..figure.instance()
        });
    }
    // A renderer draws each run of one look with one call.
    instances.sort_by_key(|instance| instance.look);
    looks.iter().try_for_each(|look| shelf.put_model(look.model))?;

    let group = Group { cell, count: instances.len() as u32, bounds, ..Group::default() };
    let node = shelf.put(
        Encoder::new(ContainerKind::NODE, 4)
            .section(&looks)
            .section(&[group])
            .section(&instances)
            .section(&lights)
            .finish(),
    )?;
    Ok(Child { cell, bounds, instances: instances.len() as u64, node, ..Child::default() })
}
