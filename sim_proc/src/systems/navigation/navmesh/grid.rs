//! How space is cut into tiles, and tiles into voxels. Every length follows the agent's radius.

use glam::{DQuat, DVec3};

use crate::content::Extent;
use crate::physics::arc;
use crate::systems::navigation::agent::Agent;

/// Voxels in the agent's radius.
pub(super) const RADIUS_VOXELS: u16 = 2;
/// Voxels beyond a tile's edge that are looked at, so that it agrees with its neighbour there.
pub(super) const BORDER_VOXELS: u16 = RADIUS_VOXELS + 3;
/// The height of a voxel, over its width.
pub(super) const VOXEL_HEIGHT: f64 = 0.25;
/// The most radii across a tile. It is a power of two metres wide, and so lines up with cells.
const MAX_SIDE_RADII: f64 = 96.0;
/// Tile sides from the middle of one storey of tiles to the next. A tile reaches half as far again
/// each way, so a search stays in the storey where it starts.
const STOREY_SIDES: f64 = 16.0;
/// Positions are rounded to this fraction of a tile's side. It is far coarser than f64 is anywhere in
/// a scene, so the same layout gives the same mesh wherever it stands.
const QUANTUM: f64 = 1.0 / 262_144.0;

/// The up direction is rounded to about this many radians, so that nearby searches on a planet share their tiles.
const TILT_STEP: f64 = 1.0 / 48.0;

/// A tile's column, storey and row.
pub(in crate::systems::navigation) type TileIndex = [i64; 3];

#[derive(Clone, Copy, Debug)]
pub(in crate::systems::navigation) struct Grid {
    pub agent: Agent,
    /// Metres across a tile.
    pub side: f64,
    /// Voxels across a tile.
    pub(super) voxels: u16,
    /// The rotation from its axes, in which Y is up, to its space's. All its positions are along its own axes.
    pub axes: DQuat,
}

impl Grid {
    /// The grid of a valid agent, where `up` is about the unit direction that is up.
    pub fn of(agent: Agent, up: DVec3) -> Self {
        let side = libm::scalbn(1.0, libm::ilogb(agent.radius * MAX_SIDE_RADII));
        let axes = if up == DVec3::Y { DQuat::IDENTITY } else { arc(DVec3::Y, (up / TILT_STEP).round().normalize()) };
        Self { agent, axes, side, voxels: (side / agent.radius * f64::from(RADIUS_VOXELS)).ceil() as u16 }
    }

    /// Metres across a voxel.
    pub fn voxel(&self) -> f64 {
        self.side / f64::from(self.voxels)
    }

    /// The greatest difference in metres between neighbouring voxels that the agent passes: a step,
    /// or the rise of its steepest slope, up to half its height.
    pub fn climb(&self) -> f64 {
        let rise = self.voxel() * (libm::tan(self.agent.max_slope.to_radians()) + VOXEL_HEIGHT);
        self.agent.step_height.max(rise).min(self.agent.height / 2.0)
    }

    pub fn tile_of(&self, point: DVec3) -> TileIndex {
        let sides = point / self.side;
        [sides.x.floor(), (sides.y / STOREY_SIDES).round(), sides.z.floor()].map(|index| index as i64)
    }

    /// The origin of a tile's own coordinates: its least x and z, and its middle height.
    pub fn origin(&self, [x, y, z]: TileIndex) -> DVec3 {
        DVec3::new(x as f64, y as f64 * STOREY_SIDES, z as f64) * self.side
    }

    /// All that a tile depends on, in its own coordinates.
    pub(super) fn surroundings(&self) -> Extent {
        let (border, height) = (f64::from(BORDER_VOXELS) * self.voxel(), 1.5 * STOREY_SIDES * self.side);
        Extent {
            min: -DVec3::new(border, height, border),
            max: DVec3::new(self.side + border, height, self.side + border),
        }
    }

    /// Whether a height, from a tile's origin, is one that the tile holds.
    pub fn holds_height(&self, height: f64) -> bool {
        height.abs() < self.surroundings().max.y
    }

    /// `point` as seen from `origin`, rounded to the quantum.
    pub fn relative(&self, point: DVec3, origin: DVec3) -> DVec3 {
        let quantum = self.side * QUANTUM;
        // Adding zero turns −0 into 0, which has another digest.
        ((point - origin) / quantum + 0.5).floor() * quantum + 0.0
    }

    /// Tells the grids of different agents apart.
    pub(super) fn key(&self) -> [u64; 4] {
        let Agent { radius, height, step_height, max_slope } = self.agent;
        [radius, height, step_height, max_slope].map(f64::to_bits)
    }
}
