//! Generates the entities of one space's cells.

use std::collections::BTreeSet;
use std::sync::Arc;

use farfield_shm::coords::{Cell, CellSize, SpaceId, WorldPosition};
use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::generated_ids::GeneratedIds;
use super::{Generator, LandCollider, TilesetCollider};
use crate::content::{Body, EntityPlacement, Extent, Landscape, Scatter, Spawn, TerrainSurface};
use crate::limits::{MAX_COORDINATE, MAX_SCATTER_PER_CELL};
use crate::state::cell_range::{CellRange, CellRangeMap};
use crate::state::config::{ProcGenConfig, WorldConfig};
use crate::state::entities::{Entity, EntityBatch, EntityKinds};
use crate::state::error::WorldError;
use crate::state::global_state::GENERATED_ID;
use crate::state::residency::{GeneratedCache, LoadMode, ResidencyTracker};
use crate::state::spaces::ContentBounds;

/// The land and the generated content of one space.
pub(crate) struct ProcGen {
    pub space: SpaceId,
    config: Arc<WorldConfig>,
    spec: Arc<ProcGenConfig>,
    kinds: EntityKinds,
    generator: Option<Generator>,
    pub land: Option<LandCollider>,
    pub tilesets: Vec<TilesetCollider>,
    /// What the entities of each repeat, and of each kind in each scatter, are copies of.
    repeated: Vec<Entity>,
    scattered: Vec<Vec<Entity>>,
    reach: f64,
    pub cells: GeneratedCache<Cell, EntityBatch>,
    /// The indices of the repeats, by the cells that hold their copies.
    repeats_by_place: CellRangeMap<Vec<usize>>,
}

impl ProcGen {
    /// Those of a space that has none.
    pub fn empty(config: &Arc<WorldConfig>, kinds: &EntityKinds, residency: &Arc<ResidencyTracker>) -> Self {
        Self::new(SpaceId(u32::MAX), config, None, kinds, residency).expect("there is nothing to refuse")
    }

    pub fn new(
        space: SpaceId,
        config: &Arc<WorldConfig>,
        generator: Option<Generator>,
        kinds: &EntityKinds,
        residency: &Arc<ResidencyTracker>,
    ) -> Result<Self, WorldError> {
        let spec = config.procgen.get(&space).cloned().unwrap_or_default();
        let ProcGenConfig { terrain, planet, scatters, repeats, tilesets } = &*spec;
        let original = |id, spawn: &Spawn| -> Result<_, WorldError> {
            Ok(Entity { name: None, ..Entity::new(id, space, kinds.of(&spawn.blueprint)?, spawn) })
        };
        let repeated: Vec<_> =
            repeats.iter().map(|(id, placement)| original(*id, &placement.spawn)).collect::<Result<_, _>>()?;
        let scattered =
            scatters.iter().map(|scatter| scatter.kinds().map(|spawn| original(EntityId::NONE, spawn)).collect());
        let reaches = repeated.iter().map(Entity::reach).chain(scatters.iter().map(Scatter::reach));
        let land = Landscape::open(terrain.as_ref(), planet.as_ref(), &kinds.library)?
            .map(|land| LandCollider::new(space, land, residency));
        let mut repeats_by_place = CellRangeMap::<Vec<_>>::default();
        for (index, (_, repeat)) in repeats.iter().enumerate() {
            // Copies beyond the edge of the land aren't raised.
            let extent = repeat.span(land.as_ref().map(|land| &land.shape)).union(repeat.span(None));
            let range = CellRange::of(space, extent, config.settings.cell_size);
            repeats_by_place.entry(range).or_default().push(index);
        }
        Ok(Self {
            space,
            spec: spec.clone(),
            repeats_by_place,
            config: config.clone(),
            kinds: kinds.clone(),
            generator,
            land,
            tilesets: tilesets
                .iter()
                .map(|it| TilesetCollider::new(space, it, &kinds.library, residency))
                .collect::<Result<_, _>>()?,
            reach: reaches.chain(generator.map(|generator| generator.reach)).fold(0.0, f64::max),
            scattered: scattered.collect::<Result<_, _>>()?,
            repeated,
            cells: GeneratedCache::new(residency, space, |entities| size_of_val(&entities[..]) as u64),
        })
    }

    fn cell_size(&self) -> CellSize {
        self.config.settings.cell_size
    }

    fn repeats(&self) -> impl Iterator<Item = &EntityPlacement> {
        self.spec.repeats.iter().map(|(_, placement)| placement)
    }

    /// Those that may have copies in `range`, in the scene's order, each with its first copy.
    fn repeats_in(&self, range: CellRange) -> impl Iterator<Item = (&EntityPlacement, &Entity)> {
        let indices: BTreeSet<_> = self.repeats_by_place.overlapping(range).flat_map(|(_, indices)| indices).collect();
        indices.into_iter().map(|&index| (&self.spec.repeats[index].1, &self.repeated[index]))
    }

    fn scatters(&self) -> impl Iterator<Item = &Scatter> {
        self.spec.scatters.iter()
    }

    pub fn landscape(&self) -> Option<&Landscape> {
        self.land.as_ref().map(|land| &land.shape)
    }

    pub fn terrain(&self) -> Option<&TerrainSurface> {
        self.land.as_ref().and_then(LandCollider::ground)
    }

    /// No entity draws, lights or collides farther than this many metres from its position.
    pub fn reach(&self) -> f64 {
        self.reach
    }

    /// Boxes that between them hold its land and its tilesets, and the position of every entity that it may make.
    pub fn extents(&self) -> impl Iterator<Item = Extent> {
        let ground = self.landscape();
        let land = self.land.as_ref().map(|land| match &land.shape {
            Landscape::Flat(ground) => ground.extent(),
            Landscape::Round(globe) => globe.extent(),
        });
        let repeated = self.repeats().map(move |repeat| repeat.span(ground));
        let scattered = self.scatters().filter_map(move |scatter| scatter.extent_under(Extent::EVERYWHERE, ground));
        let generated = self.generator.map(|generator| generator.area);
        land.into_iter()
            .chain(self.spec.tilesets.iter().map(|it| it.bounds))
            .chain(repeated)
            .chain(scattered)
            .chain(generated)
            .filter(|extent| !extent.is_empty())
    }

    /// How many entities the sources that can tell beforehand hold: the repeats and bounded scatters.
    pub fn counted(&self) -> u64 {
        self.repeats()
            .map(EntityPlacement::copies)
            .chain(self.scatters().filter_map(Scatter::total))
            .fold(0, u64::saturating_add)
    }

    /// One cell's share of [`counted`](Self::counted).
    pub fn counted_in(&self, cell: Cell) -> u64 {
        let (size, ground) = (self.cell_size(), self.landscape());
        let bounded = self.scatters().filter(|scatter| scatter.total().is_some());
        let scattered = bounded.map(|scatter| scatter.count(cell, size, self.config.seed, ground) as u64);
        self.repeats_in(CellRange::cell(self.space, cell))
            .map(|(repeat, _)| repeat.count_in(cell, size, ground))
            .chain(scattered)
            .sum()
    }

    /// How many entities there are, unless some source can't tell.
    pub fn bounded_count(&self) -> Option<u64> {
        let can_tell = self.generator.is_none() && self.scatters().all(|scatter| scatter.total().is_some());
        can_tell.then(|| self.counted())
    }

    /// Whether these cells may hold any entity. It is quick for a range of any size.
    pub fn may_hold(&self, range: CellRange) -> bool {
        let area = self.inside(range);
        self.may_hold_bounded(range)
            || self.generator.is_some_and(|generator| generator.area.overlaps(area))
            || self.scatters().any(|scatter| scatter.total().is_none() && self.scatters_in(scatter, area))
    }

    /// As [`may_hold`](Self::may_hold), for the sources that are [counted](Self::counted).
    pub fn may_hold_bounded(&self, range: CellRange) -> bool {
        let area = self.inside(range);
        self.repeats_in(range)
            .any(|(repeat, _)| repeat.cells(area, self.cell_size(), self.landscape()).next().is_some())
            || self.scatters().any(|scatter| scatter.total().is_some() && self.scatters_in(scatter, area))
    }

    fn scatters_in(&self, scatter: &Scatter, area: Extent) -> bool {
        scatter.extent_under(area, self.landscape()).is_some_and(|extent| extent.overlaps(area))
    }

    /// The extent of a range, without the faces that belong to the next cells.
    fn inside(&self, range: CellRange) -> Extent {
        let extent = range.extent(self.cell_size());
        Extent { max: extent.max.map(f64::next_down), ..extent }
    }

    /// The cells in `area` that may hold any entity. Each source gives at most `limit`.
    pub fn cells_in(&self, area: Extent, limit: usize) -> BTreeSet<Cell> {
        let (size, ground) = (self.cell_size(), self.landscape());
        let repeated = self
            .repeats_in(CellRange::of(self.space, area, size))
            .flat_map(|(repeat, _)| repeat.cells(area, size, ground).take(limit));
        let scattered = self.scatters().flat_map(|scatter| scatter.cells(area, size, ground).take(limit));
        let generated =
            self.generator.into_iter().flat_map(|generator| generator.cells(self.space, area, size).take(limit));
        repeated.chain(scattered).chain(generated).collect()
    }

    /// How many cells the [counted](Self::counted) sources may fill, up to about `limit`, and whether
    /// that is all of them.
    pub fn counted_cells(&self, limit: usize) -> (u64, bool) {
        let (size, ground, all) = (self.cell_size(), self.landscape(), Extent::around(DVec3::ZERO, MAX_COORDINATE));
        let bounded = self.scatters().filter(|scatter| scatter.total().is_some());
        let scattered = bounded.flat_map(|scatter| scatter.cells(all, size, ground));
        let mut cells = self.repeats().flat_map(|repeat| repeat.cells(all, size, ground)).chain(scattered);
        (cells.by_ref().take(limit).collect::<BTreeSet<_>>().len() as u64, cells.next().is_none())
    }

    /// Whether an entity came from here.
    pub fn made(&self, id: EntityId) -> bool {
        let repeats = &self.spec.repeats;
        let last_before = repeats[..repeats.partition_point(|(first, _)| *first <= id)].last();
        id.0 & GENERATED_ID != 0 || last_before.is_some_and(|(first, placement)| id.0 - first.0 < placement.copies())
    }

    fn ids(&self) -> GeneratedIds {
        GeneratedIds { space: self.space, block_log2: self.config.id_block_log2 }
    }

    /// The cell that an entity was generated in, if it came from here.
    pub fn cell_of(&self, id: EntityId) -> Option<Cell> {
        let (size, ground) = (self.cell_size(), self.landscape());
        if id.0 & GENERATED_ID == 0 {
            let (first, repeat) =
                self.spec.repeats[..self.spec.repeats.partition_point(|(first, _)| *first <= id)].last()?;
            let index = Some(id.0 - first.0).filter(|&index| index < repeat.copies())?;
            return Some(size.cell_of(WorldPosition(repeat.position(index, ground))));
        }
        let scattered =
            self.scatters().filter_map(|it| Some((it.extent_under(Extent::EVERYWHERE, ground)?, it.position)));
        let generated = self.generator.map(|generator| (generator.area, DVec3::ZERO));
        let sources = Vec::from_iter(scattered.chain(generated).filter(|(extent, _)| !extent.is_empty()).map(
            |(extent, centre)| {
                (
                    CellRange::of(self.space, extent, size),
                    size.cell_of(WorldPosition(centre.max(extent.min).min(extent.max))),
                )
            },
        ));
        let has_it = |cell| {
            self.may_hold(CellRange::cell(self.space, cell)) && self.fill(cell, LoadMode::Tick).find(id).is_some()
        };
        self.ids().search(id.0, &sources, sources.len() as u64 * MAX_SCATTER_PER_CELL, has_it)
    }

    /// The least id above `after` that a copy of a repeat has.
    pub fn next_repeated(&self, after: EntityId) -> Option<EntityId> {
        let repeats = &self.spec.repeats;
        let (first, _) =
            repeats.get(repeats.partition_point(|(first, repeat)| first.0 + repeat.copies() - 1 <= after.0))?;
        Some(EntityId(first.0.max(after.0 + 1)))
    }

    /// Whether it makes entities at all, and some of them may not be live.
    pub fn has_lazy_content(&self) -> bool {
        self.config.settings.live_radius.is_some()
            && (self.generator.is_some() || !self.repeated.is_empty() || !self.scattered.is_empty())
    }

    /// Whether any entity that it makes may be a dynamic body.
    pub fn may_make_bodies(&self) -> bool {
        self.generator.is_some() || self.repeated.iter().chain(self.scattered.iter().flatten()).any(Entity::is_dynamic)
    }

    /// Whether any may be one that starts asleep.
    pub fn may_make_sleepers(&self) -> bool {
        self.generator.is_some() || self.scattered.iter().flatten().any(Entity::is_dynamic)
    }

    /// Bounds on its land and on all that it may make.
    pub fn content_bounds(&self) -> Option<ContentBounds> {
        let ceiling = self.land.as_ref().map(LandCollider::ceiling).filter(|&ceiling| ceiling > 0.0);
        let planet = ceiling.map(|radius| ContentBounds { extent: Extent::around(DVec3::ZERO, radius), radius });
        let rest =
            self.extents().skip(planet.iter().len()).map(|extent| ContentBounds::of_box(extent.grown(self.reach)));
        rest.chain(planet).reduce(ContentBounds::union)
    }

    /// The entities whose positions are in a cell, as they are before anything has touched them.
    pub fn fill(&self, cell: Cell, mode: LoadMode) -> Arc<EntityBatch> {
        self.cells
            .get(cell, CellRange::cell(self.space, cell).extent(self.cell_size()), mode, || self.generate(cell).into())
    }

    /// Lets go of a cell whose entities are now in the world.
    pub fn forget(&self, cell: Cell) {
        self.cells.forget(cell);
    }

    /// Keeps a cell's entities that have left the world just as they were made, to save making them again.
    pub fn put_back(&self, cell: Cell, entities: Vec<Entity>) {
        self.cells.put(cell, CellRange::cell(self.space, cell).extent(self.cell_size()), entities.into());
    }

    /// As [`fill`](Self::fill), but keeps nothing.
    pub fn generate(&self, cell: Cell) -> Vec<Entity> {
        let (size, ground, seed) = (self.cell_size(), self.landscape(), self.config.seed);
        let mut entities = Vec::new();
        for (scatter, originals) in self.scatters().zip(&self.scattered) {
            entities.extend(scatter.cell(cell, size, seed, ground).map(|one| {
                let mut entity = Entity { scale: one.scale, color: one.color, ..originals[one.kind].clone() };
                (entity.motion.pose.position, entity.motion.pose.rotation) = (one.position, one.rotation);
                entity
            }));
        }
        if let Some(generator) = self.generator {
            entities.extend(generator.run(self.space, cell, &self.config, &self.kinds, ground));
        }
        let first = self.ids().first_in(cell);
        for (index, entity) in (0..).zip(&mut entities) {
            entity.id = EntityId(GENERATED_ID | first.wrapping_add(index));
            // Props lie still until they are disturbed, so that merely passing by stores nothing.
            let is_still = entity.motion.is_at_rest() && entity.acceleration == DVec3::ZERO;
            entity.asleep = entity.kind.blueprint.body == Body::Dynamic && entity.kind.blueprint.can_sleep && is_still;
        }
        for (repeat, first) in self.repeats_in(CellRange::cell(self.space, cell)) {
            entities.extend(
                repeat
                    .copies_in(cell, size, ground)
                    .map(|(index, position)| first.copy(index, position).turned(repeat.turn(index))),
            );
        }
        entities
    }
}
