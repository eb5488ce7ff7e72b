//! The *ground* of a space is all that is solid there and is no entity: its land and its tilesets.

use super::ProcGen;
use crate::content::{Blueprint, CollisionFilter, Extent, TerrainTile};
use crate::physics::{CastHit, Probe, StaticCollider, StaticColliderKey};
use crate::state::error::WorldError;
use crate::state::residency::LoadMode;

/// One collider of the ground.
#[derive(Clone, Copy)]
pub(crate) enum GroundPiece {
    Land(TerrainTile),
    /// The indices of a tileset, of one of its contents, and of an instance in that.
    Tileset([u32; 3]),
}

impl GroundPiece {
    pub fn key(self) -> StaticColliderKey {
        match self {
            Self::Land(tile) => StaticColliderKey::Tile([tile.x, tile.z]),
            Self::Tileset(indices) => StaticColliderKey::Tileset(indices),
        }
    }
}

impl ProcGen {
    pub fn has_ground(&self) -> bool {
        self.land.is_some() || !self.tilesets.is_empty()
    }

    /// Whether the ground may reach into `area`, or the land lie over it. It loads nothing, and is quick for any area.
    pub fn ground_may_touch(&self, area: Extent) -> bool {
        self.land.iter().any(|land| land.may_touch(area)) || self.tilesets.iter().any(|tileset| tileset.may_touch(area))
    }

    /// The pieces that may reach into `area`, with the land that lies over it, in a fixed order.
    pub fn ground_in(&self, area: Extent) -> impl Iterator<Item = GroundPiece> {
        self.land
            .iter()
            .flat_map(move |land| land.tiles_in(area))
            .map(GroundPiece::Land)
            .chain(self.tileset_pieces_in(area))
    }

    /// The same without the land that only lies over it.
    pub fn surfaces_in(&self, area: Extent) -> impl Iterator<Item = GroundPiece> {
        let land = self.land.iter().flat_map(move |land| land.surface_tiles_in(area));
        land.map(GroundPiece::Land).chain(self.tileset_pieces_in(area))
    }

    fn tileset_pieces_in(&self, area: Extent) -> impl Iterator<Item = GroundPiece> {
        (0..).zip(&self.tilesets).flat_map(move |(index, tileset)| {
            tileset.pieces_in(area).map(move |[content, instance]| GroundPiece::Tileset([index, content, instance]))
        })
    }

    /// The collider of a piece. It waits for one that is not in memory.
    pub fn collider(&self, piece: GroundPiece) -> Option<StaticCollider<'_>> {
        let (blueprint, (solid, pose)) = match piece {
            GroundPiece::Land(tile) => {
                let land = self.land.as_ref()?;
                (&land.blueprint, land.solid(tile, LoadMode::Tick)?)
            }
            GroundPiece::Tileset([index, content, instance]) => {
                let tileset = &self.tilesets[index as usize];
                (&tileset.blueprint, tileset.solid([content, instance])?)
            }
        };
        Some(StaticCollider { blueprint, solid, pose, layers: CollisionFilter::OUTDOORS })
    }

    /// What the ground is made of in an `area`, or nearest to it.
    pub fn ground_material(&self, area: Extent) -> Option<&Blueprint> {
        let tileset = self.tilesets.iter().find(|tileset| self.land.is_none() || tileset.may_touch(area));
        tileset.map(|tileset| &tileset.blueprint).or(self.land.as_ref().map(|land| &land.blueprint))
    }

    /// The first touch of the ground.
    pub fn cast_on_ground(&self, probe: &Probe<'_>) -> Result<Option<CastHit>, WorldError> {
        let mut first = self.land.as_ref().map(|land| land.cast(probe)).transpose()?.flatten();
        for tileset in &self.tilesets {
            let reach = first.map_or(probe.reach, |hit| hit.distance);
            first = tileset.cast(&Probe { reach, ..*probe })?.or(first);
        }
        Ok(first)
    }
}
