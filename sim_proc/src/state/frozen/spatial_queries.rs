//! Finds frozen entities by where they are. A search that reads entities waits for those that are not in memory.

use std::sync::Arc;

use farfield_shm::coords::{Cell, SpaceId};
use rustc_hash::FxHashSet;

use super::{FrozenChunk, FrozenEntities, IndexPage};
use crate::content::Extent;
use crate::limits::{MAX_CAST_CELLS, MAX_COORDINATE, MAX_REACHED_TILES};
use crate::physics::Probe;
use crate::state::cell_range::CellRange;
use crate::state::entities::{Entity, EntityBatch};
use crate::state::error::{Halt, QueryError, WorldError};
use crate::state::residency::LoadMode;

/// The part of `area` in which entities can be.
fn in_range(area: Extent) -> Option<Extent> {
    Some(area.intersection(Extent::around(glam::DVec3::ZERO, 2.0 * MAX_COORDINATE))).filter(|area| !area.is_empty())
}

impl FrozenEntities {
    /// The ranges in `area` that hold anything.
    pub fn ranges_in(&self, space: SpaceId, area: Extent) -> impl Iterator<Item = CellRange> {
        let ranges =
            self.index.overlapping(CellRange::of(space, area, self.cell_size)).map(|entry| entry.chunk.summary.cells);
        let mut last = None;
        ranges.filter(move |&range| last.replace(range) != Some(range))
    }

    /// The pages of the index that may list something in `area`. They never change.
    pub fn pages_in(&self, space: SpaceId, area: Extent) -> impl Iterator<Item = &Arc<IndexPage>> {
        self.index.pages_in(CellRange::of(space, area, self.cell_size))
    }

    /// The chunks that reach into `area`.
    pub fn chunks_in(&self, space: SpaceId, area: Extent) -> impl Iterator<Item = &Arc<FrozenChunk>> {
        // An entity reaches less than a cell beyond its home.
        let cells =
            in_range(area).map(|area| CellRange::of(space, area.grown(self.cell_size.metres()), self.cell_size));
        let near = cells.filter(|_| self.chunks() > 0).into_iter().flat_map(|cells| self.index.overlapping(cells));
        near.map(|entry| &entry.chunk).filter(move |chunk| chunk.summary.extent.overlaps(area))
    }

    /// The pristine cells in `area` that may hold anything. See [`ProcGen::cells_in`](crate::state::ProcGen::cells_in).
    pub fn pristine_in(&self, space: SpaceId, area: Extent, limit: usize) -> impl Iterator<Item = Cell> {
        self.procgen(space).cells_in(area, limit).into_iter().filter(move |&cell| !self.is_instantiated(space, cell))
    }

    /// The pristine cells whose entities may reach into `area`.
    pub fn pristine_near(&self, space: SpaceId, area: Extent) -> impl Iterator<Item = Cell> {
        let procgen = self.procgen(space);
        let area = in_range(area.grown(procgen.reach())).filter(|_| procgen.has_lazy_content());
        area.into_iter().flat_map(move |area| self.pristine_in(space, area, MAX_REACHED_TILES))
    }

    /// Whether a generated entity may reach into `area`. It is quick for an area of any size.
    pub fn may_generate_in(&self, space: SpaceId, area: Extent) -> bool {
        let procgen = self.procgen(space);
        procgen.has_lazy_content()
            && in_range(area.grown(procgen.reach()))
                .is_some_and(|area| procgen.may_hold(CellRange::of(space, area, self.cell_size)))
    }

    /// Whether a frozen entity or the land may reach into `area`. It loads nothing.
    pub fn may_have_in(&self, space: SpaceId, area: Extent) -> bool {
        self.chunks_in(space, area).next().is_some()
            || self.may_generate_in(space, area)
            || in_range(area).is_some_and(|area| self.procgen(space).ground_may_touch(area))
    }

    /// Visits the solid entities that overlap `area`, in a fixed order.
    pub fn for_each_solid(&self, space: SpaceId, area: Extent, mut visit: impl FnMut(&Entity)) -> Result<(), Halt> {
        for chunk in self.chunks_in(space, area) {
            chunk.open()?.entities.solids_in(area).for_each(&mut visit);
        }
        for cell in self.pristine_near(space, area) {
            self.procgen(space).fill(cell, LoadMode::Tick).solids_in(area).for_each(&mut visit);
        }
        Ok(())
    }

    /// Those of them that are dynamic bodies. Pristine cells are searched only `with_pristine`.
    pub fn bodies_in(&self, space: SpaceId, area: Extent, with_pristine: bool) -> Result<Vec<Entity>, Halt> {
        let (procgen, mut found) = (self.procgen(space), Vec::new());
        let mut search =
            |batch: &EntityBatch| found.extend(batch.solids_in(area).filter(|it| it.is_dynamic()).cloned());
        for chunk in self.chunks_in(space, area).filter(|chunk| !chunk.summary.is_inert) {
            search(&chunk.open()?.entities);
        }
        if with_pristine && procgen.may_make_bodies() {
            self.pristine_near(space, area).for_each(|cell| search(&procgen.fill(cell, LoadMode::Tick)));
        }
        Ok(found)
    }

    /// Visits the solid entities that `probe` may hit, from about the nearest on. `visit` returns the distance of a hit,
    /// and nothing beyond that is loaded.
    pub fn for_each_solid_along(
        &self,
        space: SpaceId,
        probe: &Probe<'_>,
        mut visit: impl FnMut(&Entity) -> Option<f64>,
    ) -> Result<(), QueryError> {
        let (mut chunks, mut cells, mut nearest) = (FxHashSet::default(), FxHashSet::default(), probe.reach);
        let mut search = |batch: &EntityBatch, nearest: f64| {
            batch.solids_along(probe).filter_map(&mut visit).fold(nearest, f64::min)
        };
        let shortest = self.cell_size.metres().max(probe.between(0.0, 0.0).extent().size().max_element());
        let mut stretches = vec![[0.0, probe.reach]];
        while let Some([start, end]) = stretches.pop().filter(|&[start, _]| start <= nearest) {
            let (area, is_short) = (probe.between(start, end).extent(), end - start <= shortest);
            let mut must_halve = !is_short && self.may_generate_in(space, area);
            for chunk in self.chunks_in(space, area) {
                // A chunk is opened once the stretch is not much longer than it is.
                if !chunks.contains(&Arc::as_ptr(chunk))
                    && !is_short
                    && 2.0 * chunk.summary.extent.size().length() < end - start
                {
                    must_halve = true;
                    break;
                }
                if chunks.insert(Arc::as_ptr(chunk))
                    && probe.enters(chunk.summary.extent).is_some_and(|at| at <= nearest)
                {
                    nearest = search(&chunk.open()?.entities, nearest);
                }
            }
            if must_halve {
                stretches.extend([[start.midpoint(end), end], [start, start.midpoint(end)]]);
            } else if is_short {
                for cell in self.pristine_near(space, area) {
                    if cells.insert(cell) {
                        WorldError::at_most(
                            cells.len(),
                            MAX_CAST_CELLS,
                            "generated cells along one cast; give it a shorter reach",
                        )?;
                        nearest = search(&self.procgen(space).fill(cell, LoadMode::Tick), nearest);
                    }
                }
            }
        }
        Ok(())
    }
}
