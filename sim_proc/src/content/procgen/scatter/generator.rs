//! Generating and counting the entities of a scatter, cell by cell.

use std::ops::Range;

use farfield_shm::coords::{Cell, CellSize, WorldPosition};
use glam::{DQuat, DVec2, DVec3, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::kind::{ScatterKind, VariedInstance};
use super::on_planet::PlanetLayout;
use super::plot_axis::{PlotAxis, overlap};
use crate::content::math::{Random, cell_extent};
use crate::content::procgen::terrain::TerrainSurface;
use crate::content::{Extent, Landscape, PlanetSurface, SpaceRef, Spawn};
use crate::limits::MAX_TERRAIN_REACH;

/// The metres by which searches are widened, so that rounding never loses an entity on an edge.
const SEARCH_MARGIN: f64 = 0.25;

/// One `[[scatter]]` table.
///
/// Its methods take the world's `seed` and the `land` of its space. An entity belongs to the cell that
/// holds its position.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scatter {
    /// The space that the scatter fills.
    #[serde(rename = "space", default)]
    pub space: SpaceRef,
    #[serde(rename = "seed")]
    pub(super) seed: u64,
    /// The origin of the plots. If the scatter is on terrain, y is a height above it.
    #[serde(rename = "position")]
    pub(crate) position: DVec3,
    #[serde(rename = "on_terrain")]
    pub(super) on_terrain: bool,
    #[serde(rename = "lattice")]
    pub(super) axes: [PlotAxis; 2],
    /// The fraction of its plot over which an entity's position varies.
    #[serde(rename = "jitter")]
    pub(super) jitter: f64,
    /// The plots that are used, along X and Z.
    #[serde(rename = "plots")]
    pub(super) plots: [Range<i64>; 2],
    #[serde(rename = "is_bounded")]
    pub(super) is_bounded: bool,
    /// The plots in the middle that are left empty.
    #[serde(rename = "clearing")]
    pub(super) clearing: [Range<i64>; 2],
    #[serde(rename = "kinds")]
    pub(super) kinds: Vec<ScatterKind>,
    #[serde(rename = "on_planet", default, skip_serializing_if = "Option::is_none")]
    pub(super) on_planet: Option<PlanetLayout>,
}

/// One entity of a scatter.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ScatteredEntity {
    /// An index into [`Scatter::kinds`].
    pub kind: usize,
    /// The entity's plot along X and Z, which is unique in its scatter unless that covers a whole planet.
    pub plot: [i64; 2],
    /// The position, in metres.
    pub position: DVec3,
    /// The rotation, as a unit quaternion.
    pub rotation: DQuat,
    /// The scale along the entity's local axes. It multiplies the appearance's scale, and `Blueprint::resized` gives
    /// the matching collider.
    pub scale: DVec3,
    /// The colour, in linear RGB from 0 to 1.
    pub color: Vec3,
}

impl Scatter {
    /// Returns the kinds of entity. An entity has its kind's blueprint, velocity, spin and acceleration.
    pub fn kinds(&self) -> impl ExactSizeIterator<Item = &Spawn> {
        self.kinds.iter().map(|kind| &kind.spawn)
    }

    pub(in crate::content) fn kinds_mut(&mut self) -> impl Iterator<Item = &mut Spawn> {
        self.kinds.iter_mut().map(|kind| &mut kind.spawn)
    }

    /// Returns the full description of one entity, with its scale applied to its blueprint.
    pub fn spawn(&self, entity: &ScatteredEntity) -> Spawn {
        let (kind, &ScatteredEntity { position, rotation, color, .. }) = (&self.kinds[entity.kind].spawn, entity);
        let (blueprint, space) = (kind.blueprint.resized(entity.scale), self.space.clone());
        Spawn { blueprint, space, position, rotation, color, name: None, room: None, ..*kind }
    }

    /// Returns the number of entities, or `None` if the scatter has no bounds.
    pub fn total(&self) -> Option<u64> {
        self.is_bounded
            .then(|| self.on_planet.as_ref().map_or_else(|| self.count_in(&self.plots), |layout| layout.total))
    }

    /// Returns roughly the most entities in a square `width` metres wide, and the extents that they span.
    pub(in crate::content) fn count_within(&self, width: f64) -> (u64, DVec2) {
        let [x, z] = [0, 1].map(|axis| {
            let (plots, Range { start, end }) = (self.axes[axis], self.plots[axis].clone());
            let span = plots.middle(end - 1) - plots.middle(start) + plots.spacing;
            (((end - start) as f64 * (width / span).min(1.0)).ceil(), span.min(width))
        });
        (((x.0 * z.0) as u64).min(self.total().unwrap_or(u64::MAX)), DVec2::new(x.1, z.1))
    }

    /// Returns the distance from its position, in metres, beyond which no entity draws, lights or collides.
    pub fn reach(&self) -> f64 {
        self.kinds.iter().map(|kind| kind.reach).fold(0.0, f64::max)
    }

    /// Returns the entities of one cell, always in the same order.
    pub fn cell<'a>(
        &'a self,
        cell: Cell,
        cell_size: CellSize,
        seed: u64,
        land: Option<&'a Landscape>,
    ) -> impl Iterator<Item = ScatteredEntity> + 'a {
        let round =
            self.round(land).map(|(layout, planet)| self.cell_on_planet(layout, planet, (cell, cell_size), seed));
        let sites = round.is_none().then(|| self.sites_in_column(cell, cell_size, seed)).into_iter().flatten();
        let flat = sites
            .filter_map(move |site| self.instantiate(site, land.and_then(Landscape::ground)))
            .filter(move |entity| cell_size.cell_of(WorldPosition(entity.position)) == cell);
        flat.chain(round.into_iter().flatten())
    }

    fn round<'a>(&'a self, land: Option<&'a Landscape>) -> Option<(&'a PlanetLayout, &'a PlanetSurface)> {
        self.on_planet.as_ref().zip(land.and_then(Landscape::planet))
    }

    /// Returns the number of entities that [`cell`](Self::cell) gives. It is fastest where the cell has all the
    /// entities of its column, or none of them.
    pub fn count(&self, cell: Cell, cell_size: CellSize, seed: u64, land: Option<&Landscape>) -> usize {
        let Some(column) = self.extent_under(cell_extent(cell, cell_size), land) else { return 0 };
        match [column.min, column.max].map(|end| cell_size.cell_of(WorldPosition(end)).0[1]) {
            [low, high] if !(low..=high).contains(&cell.0[1]) => 0,
            [low, high] if low == high && self.on_planet.is_none() => {
                self.sites_in_column(cell, cell_size, seed).count()
            }
            _ => self.cell(cell, cell_size, seed, land).count(),
        }
    }

    /// Returns bounds on the positions of all the entities above or below `area` for any seed, or `None` if there are
    /// none. It is fast for an area of any size, so it can prune a tree of cells. On a planet it bounds those in `area`.
    pub fn extent_under(&self, area: Extent, land: Option<&Landscape>) -> Option<Extent> {
        if let Some((layout, planet)) = self.round(land) {
            return self.extent_on_planet(layout, planet, area);
        }
        let plots = self.plots_under(area);
        if self.count_in(&plots) == 0 {
            return None;
        }
        let [first, last] = [(0, -1.0), (1, 1.0)].map(|(end, outward)| {
            let plot = plots.clone().map(|plots| [plots.start, plots.end - 1][end]);
            self.position.xz() + self.offset_in(plot, DVec2::splat(0.5 * outward))
        });
        let (min, max) = (first.max(area.min.xz()), last.min(area.max.xz()));
        let level = Extent { min: DVec3::new(min.x, 0.0, min.y), max: DVec3::new(max.x, 0.0, max.y) };
        let land = match land.and_then(Landscape::ground).filter(|_| self.on_terrain) {
            Some(ground) => ground.extent_under(level)?,
            None => level,
        };
        let lifts = self.kinds.iter().flat_map(ScatterKind::lifts);
        let (low, high) = (lifts.clone().fold(f64::MAX, f64::min), lifts.fold(f64::MIN, f64::max));
        // Heights on a triangle may be rounded a little past those of its corners.
        let slack = 1e-9 * (1.0 + land.min.y.abs().max(land.max.y.abs()));
        let (low, high) = (land.min.y + self.position.y + low - slack, land.max.y + self.position.y + high + slack);
        Some(Extent { min: level.min.with_y(low), max: level.max.with_y(high) }).filter(|extent| !extent.is_empty())
    }

    /// Returns the cells that overlap `area` and may hold entities for some seed. The cost is proportional to the
    /// columns of cells that the area and the scatter share.
    pub fn cells<'a>(
        &'a self,
        area: Extent,
        cell_size: CellSize,
        land: Option<&'a Landscape>,
    ) -> impl Iterator<Item = Cell> + 'a {
        let round = self.round(land).map(|(layout, planet)| self.cells_on_planet(layout, planet, area, cell_size));
        let flat = round.is_none().then(|| self.flat_cells(area, cell_size, land));
        flat.into_iter().flatten().chain(round.into_iter().flatten())
    }

    fn flat_cells<'a>(
        &'a self,
        area: Extent,
        cell_size: CellSize,
        ground: Option<&'a Landscape>,
    ) -> impl Iterator<Item = Cell> + 'a {
        let ends = move |extent: Extent| [extent.min, extent.max].map(|end| cell_size.cell_of(WorldPosition(end)).0);
        let [low, high] = ends(area);
        let whole_cells = cell_extent(Cell(low), cell_size).union(cell_extent(Cell(high), cell_size));
        let columns = self.extent_under(whole_cells, ground).map(ends).into_iter().flat_map(move |[first, last]| {
            let along = move |axis: usize| first[axis].max(low[axis])..=last[axis].min(high[axis]);
            along(2).flat_map(move |z| along(0).map(move |x| (x, z)))
        });
        columns.flat_map(move |(x, z)| {
            let column = self.extent_under(cell_extent(Cell([x, 0, z]), cell_size), ground).map(ends);
            let heights = column.into_iter().flat_map(move |[first, last]| first[1].max(low[1])..=last[1].min(high[1]));
            heights.map(move |y| Cell([x, y, z]))
        })
    }

    /// Returns each kind with its expected number of entities, which is 0 if the scatter has no bounds.
    pub(in crate::content) fn expected_counts(&self) -> impl Iterator<Item = (&Spawn, f64)> {
        let earlier = [0.0].into_iter().chain(self.kinds.iter().map(|kind| kind.cumulative_weight));
        let total = self.total().unwrap_or(0) as f64;
        self.kinds
            .iter()
            .zip(earlier)
            .map(move |(kind, earlier)| (&kind.spawn, total * (kind.cumulative_weight - earlier)))
    }

    /// Returns the plots whose entities may be above or below `area`.
    fn plots_under(&self, area: Extent) -> [Range<i64>; 2] {
        self.plots_between([area.min, area.max].map(|corner| corner.xz() - self.position.xz()))
    }

    /// Returns the plots whose entities may be between two offsets.
    pub(super) fn plots_between(&self, [min, max]: [DVec2; 2]) -> [Range<i64>; 2] {
        [0, 1].map(|axis| {
            let margin = self.jitter * self.axes[axis].spacing / 2.0 + SEARCH_MARGIN;
            let [from, to] =
                [min[axis] - margin, max[axis] + margin].map(|end| end.clamp(-MAX_TERRAIN_REACH, MAX_TERRAIN_REACH));
            overlap(&self.axes[axis].plots(from, to), &self.plots[axis])
        })
    }

    pub(super) fn count_in(&self, plots: &[Range<i64>; 2]) -> u64 {
        let area = |[x, z]: [Range<i64>; 2]| (x.end - x.start) as u128 * (z.end - z.start) as u128;
        let cleared = [0, 1].map(|axis| overlap(&plots[axis], &self.clearing[axis]));
        u64::try_from(area(plots.clone()) - area(cleared)).unwrap_or(u64::MAX)
    }

    /// Returns the offset of a point in a plot. `across` runs from −0.5 to 0.5 over the range of the jitter.
    pub(super) fn offset_in(&self, plot: [i64; 2], across: DVec2) -> DVec2 {
        let along =
            |axis: usize| self.axes[axis].middle(plot[axis]) + across[axis] * self.jitter * self.axes[axis].spacing;
        DVec2::new(along(0), along(1))
    }

    /// Returns the sites of some plots. Only chart 0 has the clearing, and only a scatter of a whole planet has others.
    pub(super) fn sites(
        &self,
        [columns, rows]: [Range<i64>; 2],
        seed: u64,
        chart: usize,
    ) -> impl Iterator<Item = PlotSite> {
        let seed = Random::at(seed, self.seed as i64, chart as i64).bits();
        let plots = rows.flat_map(move |z| columns.clone().map(move |x| [x, z]));
        let used =
            plots.filter(move |[x, z]| chart > 0 || !(self.clearing[0].contains(x) && self.clearing[1].contains(z)));
        used.map(move |plot| {
            let mut random = Random::at(seed, plot[0], plot[1]);
            let offset = self.offset_in(plot, DVec2::new(random.unit(), random.unit()) - 0.5);
            PlotSite { plot, offset, random }
        })
    }

    /// Returns the sites within a cell's X and Z, at any height.
    fn sites_in_column(&self, cell: Cell, cell_size: CellSize, seed: u64) -> impl Iterator<Item = PlotSite> {
        let bounds = cell_extent(cell, cell_size);
        self.sites(self.plots_under(bounds), seed, 0).filter(move |site| {
            let point = self.position.xz() + site.offset;
            (point.cmpge(bounds.min.xz()) & point.cmplt(bounds.max.xz())).all()
        })
    }

    /// Returns a site's entity at the origin, and the height of its position above the surface that it stands on.
    pub(super) fn instance_at(&self, PlotSite { plot, mut random, .. }: PlotSite) -> (ScatteredEntity, f64) {
        let sample = random.unit();
        let kind = self.kinds.partition_point(|kind| kind.cumulative_weight <= sample).min(self.kinds.len() - 1);
        let VariedInstance { scale, rotation, color } = self.kinds[kind].sample(&mut random);
        (ScatteredEntity { kind, plot, position: DVec3::ZERO, rotation, scale, color }, self.kinds[kind].lift(scale))
    }

    fn instantiate(&self, site: PlotSite, ground: Option<&TerrainSurface>) -> Option<ScatteredEntity> {
        let point = self.position.xz() + site.offset;
        let land = ground.filter(|_| self.on_terrain).map_or(Some(0.0), |ground| ground.height_at(point.x, point.y))?;
        let (entity, lift) = self.instance_at(site);
        Some(ScatteredEntity { position: DVec3::new(point.x, land + self.position.y + lift, point.y), ..entity })
    }
}

/// The offset of a plot's entity from the scatter's position, and the generator for its other properties.
pub(super) struct PlotSite {
    pub plot: [i64; 2],
    pub offset: DVec2,
    random: Random,
}
