//! A game's procedural generator, which fills one cell at a time.

use std::collections::BTreeMap;

use farfield_shm::coords::{Cell, CellSize, Ellipsoid, SpaceId, WorldPosition};
use farfield_shm::wire::EntityId;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::content::random::Random;
use crate::content::{Extent, Landscape, ROOT_SPACE, Spawn};
use crate::limits::{MAX_COORDINATE, MAX_SCATTER_PER_CELL};
use crate::state::cell_range::CellRange;
use crate::state::config::WorldConfig;
use crate::state::entities::{Entity, EntityKinds};
use crate::state::error::{GameResult, WorldError};
use glam::DVec3;

/// Fills cells as they are needed. A cell that nothing disturbs is never stored, but filled again,
/// so the function must give the same entities every time, on any thread. If it fails, the
/// simulation panics, naming the cell.
#[derive(Clone, Copy, Debug)]
pub struct Generator {
    pub(crate) space: &'static str,
    pub(super) area: Extent,
    pub(super) reach: f64,
    fill: fn(&mut Plot<'_>) -> GameResult,
}

/// A cell builder: one cell, for a [`Generator`] to fill.
#[doc(alias = "CellBuilder")]
pub struct Plot<'a> {
    space: SpaceId,
    cell: Cell,
    random: Random,
    entities: Vec<Entity>,
    reach: f64,
    config: &'a WorldConfig,
    kinds: &'a EntityKinds,
    ground: Option<&'a Landscape>,
}

impl Generator {
    /// Has `fill` fill each cell of the root that overlaps `area`, which may be infinite. No entity may draw,
    /// light or collide farther than `reach` metres from its position.
    pub fn new(area: Extent, reach: f64, fill: fn(&mut Plot<'_>) -> GameResult) -> Self {
        let world = Extent::around(DVec3::ZERO, MAX_COORDINATE);
        Self {
            space: ROOT_SPACE,
            area: Extent { min: area.min.max(world.min), max: area.max.min(world.max) },
            reach,
            fill,
        }
    }

    /// The same generator, for one of the scene's spaces.
    #[must_use]
    pub fn in_space(self, space: &'static str) -> Self {
        Self { space, ..self }
    }

    pub(super) fn cells(self, space: SpaceId, area: Extent, size: CellSize) -> impl Iterator<Item = Cell> {
        let shared = Extent { min: area.min.max(self.area.min), max: area.max.min(self.area.max) };
        (!shared.is_empty()).then(|| CellRange::of(space, shared, size)).into_iter().flat_map(CellRange::cells)
    }

    pub(super) fn run(
        self,
        space: SpaceId,
        cell: Cell,
        config: &WorldConfig,
        kinds: &EntityKinds,
        ground: Option<&Landscape>,
    ) -> Vec<Entity> {
        let random = Random::new(xxh3_64_with_seed(bytemuck::bytes_of(&cell), config.seed));
        let mut plot = Plot { space, cell, random, entities: Vec::new(), reach: self.reach, config, kinds, ground };
        if CellRange::of(space, self.area, config.settings.cell_size).contains(CellRange::cell(space, cell))
            && let Err(error) = (self.fill)(&mut plot)
        {
            panic!("{}", error.report(format_args!("filling {}", CellRange::cell(space, cell))));
        }
        plot.entities
    }
}

impl Plot<'_> {
    /// The cell.
    pub fn cell(&self) -> Cell {
        self.cell
    }

    /// The cell's corners, in metres.
    pub fn extent(&self) -> Extent {
        CellRange::cell(self.space, self.cell).extent(self.config.settings.cell_size)
    }

    /// Random numbers that follow from the world's seed and the cell alone.
    pub fn random(&mut self) -> &mut Random {
        &mut self.random
    }

    /// The scene's `[template.NAME]` tables.
    pub fn templates(&self) -> &BTreeMap<String, Spawn> {
        &self.config.templates
    }

    /// The point of the terrain or the planet that is directly above or below `position`.
    pub fn ground_under(&self, position: DVec3) -> Option<DVec3> {
        self.ground?.ground_under(position)
    }

    /// The figure of the space's planet, if it has one.
    pub fn ellipsoid(&self) -> Option<Ellipsoid> {
        Some(self.ground?.planet()?.planet().ellipsoid())
    }

    /// The height of the terrain, as [`World::terrain_height`](crate::world::World::terrain_height) gives it.
    pub fn terrain_height(&self, x: f64, z: f64) -> Option<f64> {
        self.ground?.height_at(x, z)
    }

    /// Adds an entity, whose position must be in the cell. It can't have a name. A dynamic one that
    /// is at rest sleeps until it is disturbed.
    pub fn add(&mut self, spawn: Spawn) -> Result<(), WorldError> {
        let spawn = spawn.located(self.ellipsoid())?;
        spawn.validate()?;
        WorldError::at_most(self.entities.len() + 1, MAX_SCATTER_PER_CELL as usize, "generated entities in a cell")?;
        WorldError::unless(spawn.name.is_none(), "a generated entity can't have a name")?;
        let is_inside = self.config.settings.cell_size.cell_of(WorldPosition(spawn.position)) == self.cell;
        WorldError::unless(is_inside, "a generated entity's position must be in the plot's cell")?;
        let entity = Entity::new(EntityId::NONE, self.space, self.kinds.of(&spawn.blueprint)?, &spawn);
        WorldError::unless(entity.reach() <= self.reach, "a generated entity reaches farther than its generator says")?;
        self.entities.push(entity);
        Ok(())
    }
}
