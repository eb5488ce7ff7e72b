//! Content that is worked out cell by cell from a seed, so that an untouched cell is never stored.
//!
//! The land is divided into plots, and each plot has exactly one entity, which is a pure function
//! of the seeds and the plot's place in the lattice. So the cell size changes nothing, and neither
//! does the order in which cells are asked for.

mod audit;
mod keys;
mod kind;
mod lattice;

use std::ops::Range;

use farfield_shm::coords::{Cell, CellSize, WorldPosition};
use glam::{DQuat, DVec2, DVec3, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

pub(super) use self::keys::read_scatter;
use self::kind::Kind;
use self::lattice::{Lattice, overlap};
use super::geometry::cell_extent;
use super::random::Random;
use super::{Extent, Ground, SpaceRef, Spawn};
use crate::limits::MAX_TERRAIN_REACH;

/// Metres by which searches are widened, so that rounding never loses an entity on an edge.
const SLACK: f64 = 0.25;

/// One `[[scatter]]` table.
///
/// Its methods take the world's `seed` and the scene's `ground`. An entity belongs to the cell that
/// holds its position.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scatter {
    /// The space that it fills.
    #[serde(default)]
    pub space: SpaceRef,
    seed: u64,
    /// The lattice's origin. Its y is above the terrain, if the scatter stands on that.
    pub(super) position: DVec3,
    on_terrain: bool,
    lattice: [Lattice; 2],
    /// The share of its plot that an entity's position ranges over.
    jitter: f64,
    /// The plots that are used, along X and Z.
    plots: [Range<i64>; 2],
    is_bounded: bool,
    /// Those among them that are left empty.
    clearing: [Range<i64>; 2],
    kinds: Vec<Kind>,
}

/// One entity of a scatter.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scattered {
    /// An index into [`Scatter::kinds`].
    pub kind: usize,
    /// Its plot along X and Z, which no other entity of the scatter has.
    pub plot: [i64; 2],
    /// In metres.
    pub position: DVec3,
    /// A unit quaternion.
    pub rotation: DQuat,
    /// Enlarges its kind along its own axes. It multiplies the appearance's scale, and `Blueprint::resized`
    /// gives the solid to match.
    pub scale: DVec3,
    /// Linear RGB from 0 to 1.
    pub color: Vec3,
}

impl Scatter {
    /// What it is made of. An entity has its kind's blueprint, velocity, spin and acceleration.
    pub fn kinds(&self) -> impl ExactSizeIterator<Item = &Spawn> {
        self.kinds.iter().map(|kind| &kind.spawn)
    }

    pub(in crate::content) fn kinds_mut(&mut self) -> impl Iterator<Item = &mut Spawn> {
        self.kinds.iter_mut().map(|kind| &mut kind.spawn)
    }

    /// One of its entities in full, with its scale worked into its blueprint.
    pub fn spawn(&self, entity: &Scattered) -> Spawn {
        let (kind, &Scattered { position, rotation, color, .. }) = (&self.kinds[entity.kind].spawn, entity);
        let (blueprint, space) = (kind.blueprint.resized(entity.scale), self.space.clone());
        Spawn { blueprint, space, position, rotation, color, name: None, room: None, ..*kind }
    }

    /// How many entities it has, unless it goes on without end.
    pub fn total(&self) -> Option<u64> {
        self.is_bounded.then(|| self.count_in(&self.plots))
    }

    /// About the most entities that it has in a square `width` metres wide, and the metres that they span.
    pub(super) fn within(&self, width: f64) -> (u64, DVec2) {
        let [x, z] = [0, 1].map(|axis| {
            let (lattice, Range { start, end }) = (self.lattice[axis], self.plots[axis].clone());
            let span = lattice.middle(end - 1) - lattice.middle(start) + lattice.spacing;
            (((end - start) as f64 * (width / span).min(1.0)).ceil(), span.min(width))
        });
        (((x.0 * z.0) as u64).min(self.total().unwrap_or(u64::MAX)), DVec2::new(x.1, z.1))
    }

    /// No entity draws, lights or collides further than this many metres from its position.
    pub fn reach(&self) -> f64 {
        self.kinds.iter().map(|kind| kind.reach).fold(0.0, f64::max)
    }

    /// The entities of one cell, always in the same order.
    pub fn cell<'a>(
        &'a self,
        cell: Cell,
        cell_size: CellSize,
        seed: u64,
        ground: Option<&'a Ground>,
    ) -> impl Iterator<Item = Scattered> + 'a {
        let sites = self.sites_in_column(cell, cell_size, seed);
        sites
            .filter_map(move |site| self.grow(site, ground))
            .filter(move |entity| cell_size.cell_of(WorldPosition(entity.position)) == cell)
    }

    /// How many entities [`cell`](Self::cell) gives. It is quickest where all of them at that X and
    /// Z are in one cell, or none is in this one.
    pub fn count(&self, cell: Cell, cell_size: CellSize, seed: u64, ground: Option<&Ground>) -> usize {
        let Some(column) = self.extent_under(cell_extent(cell, cell_size), ground) else { return 0 };
        match [column.min, column.max].map(|end| cell_size.cell_of(WorldPosition(end)).0[1]) {
            [low, high] if !(low..=high).contains(&cell.0[1]) => 0,
            [low, high] if low == high => self.sites_in_column(cell, cell_size, seed).count(),
            _ => self.cell(cell, cell_size, seed, ground).count(),
        }
    }

    /// Holds the positions of all its entities over or under `area`, for any seed, or is `None` if
    /// there are none. It is quick for an area of any size, so a tree of cells can be pruned by it.
    pub fn extent_under(&self, area: Extent, ground: Option<&Ground>) -> Option<Extent> {
        let plots = self.plots_under(area);
        if self.count_in(&plots) == 0 {
            return None;
        }
        let [first, last] = [(0, -1.0), (1, 1.0)].map(|(end, outward)| {
            let plot = plots.clone().map(|plots| [plots.start, plots.end - 1][end]);
            self.place(plot, DVec2::splat(0.5 * outward))
        });
        let (min, max) = (first.max(area.min.xz()), last.min(area.max.xz()));
        let level = Extent { min: DVec3::new(min.x, 0.0, min.y), max: DVec3::new(max.x, 0.0, max.y) };
        let land = match ground.filter(|_| self.on_terrain) {
            Some(ground) => ground.extent_under(level)?,
            None => level,
        };
        let lifts = self.kinds.iter().flat_map(Kind::lifts);
        let (low, high) = (lifts.clone().fold(f64::MAX, f64::min), lifts.fold(f64::MIN, f64::max));
        // Heights on a triangle may be rounded a little past those of its corners.
        let slack = 1e-9 * (1.0 + land.min.y.abs().max(land.max.y.abs()));
        let (low, high) = (land.min.y + self.position.y + low - slack, land.max.y + self.position.y + high + slack);
        Some(Extent { min: level.min.with_y(low), max: level.max.with_y(high) }).filter(|extent| !extent.is_empty())
    }

    /// The cells that overlap `area` and may hold any of its entities, for any seed. The work is in
    /// proportion to the columns of cells that the area and the scatter share.
    pub fn cells<'a>(
        &'a self,
        area: Extent,
        cell_size: CellSize,
        ground: Option<&'a Ground>,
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

    /// Each kind, and how many entities it may be expected to have, if the scatter is bounded.
    pub(super) fn expected_counts(&self) -> impl Iterator<Item = (&Spawn, f64)> {
        let earlier = [0.0].into_iter().chain(self.kinds.iter().map(|kind| kind.share_so_far));
        let total = self.total().unwrap_or(0) as f64;
        self.kinds.iter().zip(earlier).map(move |(kind, earlier)| (&kind.spawn, total * (kind.share_so_far - earlier)))
    }

    /// The plots whose entities may be over or under `area`.
    fn plots_under(&self, area: Extent) -> [Range<i64>; 2] {
        let (min, max) = (area.min.xz() - self.position.xz(), area.max.xz() - self.position.xz());
        [0, 1].map(|axis| {
            let margin = self.jitter * self.lattice[axis].spacing / 2.0 + SLACK;
            let [from, to] =
                [min[axis] - margin, max[axis] + margin].map(|end| end.clamp(-MAX_TERRAIN_REACH, MAX_TERRAIN_REACH));
            overlap(&self.lattice[axis].plots(from, to), &self.plots[axis])
        })
    }

    fn count_in(&self, plots: &[Range<i64>; 2]) -> u64 {
        let area = |[x, z]: [Range<i64>; 2]| (x.end - x.start) as u128 * (z.end - z.start) as u128;
        let cleared = [0, 1].map(|axis| overlap(&plots[axis], &self.clearing[axis]));
        u64::try_from(area(plots.clone()) - area(cleared)).unwrap_or(u64::MAX)
    }

    /// A point of a plot, from −0.5 to 0.5 of the way across the part that is used.
    fn place(&self, plot: [i64; 2], across: DVec2) -> DVec2 {
        let along = |axis: usize| {
            self.lattice[axis].middle(plot[axis]) + across[axis] * self.jitter * self.lattice[axis].spacing
        };
        self.position.xz() + DVec2::new(along(0), along(1))
    }

    /// The sites at a cell's X and Z, whatever their height.
    fn sites_in_column(&self, cell: Cell, cell_size: CellSize, seed: u64) -> impl Iterator<Item = Site> {
        let bounds = cell_extent(cell, cell_size);
        let ([columns, rows], seed) = (self.plots_under(bounds), Random::at(seed, self.seed as i64, 0).bits());
        let plots = rows.flat_map(move |z| columns.clone().map(move |x| [x, z]));
        let used = plots.filter(|[x, z]| !(self.clearing[0].contains(x) && self.clearing[1].contains(z)));
        let sites = used.map(move |plot| {
            let mut random = Random::at(seed, plot[0], plot[1]);
            let point = self.place(plot, DVec2::new(random.unit(), random.unit()) - 0.5);
            Site { plot, point, random }
        });
        sites.filter(move |site| (site.point.cmpge(bounds.min.xz()) & site.point.cmplt(bounds.max.xz())).all())
    }

    fn grow(&self, Site { plot, point, mut random }: Site, ground: Option<&Ground>) -> Option<Scattered> {
        let land = ground.filter(|_| self.on_terrain).map_or(Some(0.0), |ground| ground.height_at(point.x, point.y))?;
        let roll = random.unit();
        let kind = self.kinds.partition_point(|kind| kind.share_so_far <= roll).min(self.kinds.len() - 1);
        let kind::Traits { scale, rotation, color } = self.kinds[kind].roll(&mut random);
        let position = DVec3::new(point.x, land + self.position.y + self.kinds[kind].lift(scale), point.y);
        Some(Scattered { kind, plot, position, rotation, scale, color })
    }
}

/// Where a plot's entity stands, and the numbers that decide the rest.
struct Site {
    plot: [i64; 2],
    point: DVec2,
    random: Random,
}
