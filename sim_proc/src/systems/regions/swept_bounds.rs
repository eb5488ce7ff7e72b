//! Works out which cells a body could touch in the next tick.

use farfield_shm::coords::SpaceId;
use glam::DVec3;

use crate::content::Extent;
use crate::limits::MAX_LOOK_AHEAD;
use crate::physics::Motion;
use crate::state::{CellRange, Entity, LiveEntity, Spaces, WorldConfig, claim_grid};
use crate::systems::frames;

/// How far a body may be pushed in a tick beyond what its own speed explains, in metres.
pub(super) const MARGIN: f64 = 2.0;

/// The cells of the claim grid that an entity could touch in the next tick, if it had this `motion` in `frame`.
pub(super) fn swept_cells(
    config: &WorldConfig,
    spaces: &Spaces,
    live: &LiveEntity,
    frame: SpaceId,
    motion: &Motion,
) -> CellRange {
    let near = Extent::around(motion.pose.position, frames::radius_with_interior(spaces, live) + MARGIN);
    let swept = near.swept(look_ahead(config, spaces, &live.entity, motion.velocity));
    CellRange::of(frame, swept, claim_grid(config.settings.cell_size))
}

/// Twice the distance that an entity will go in the next tick from this `velocity`, if it hits nothing.
pub(super) fn look_ahead(config: &WorldConfig, spaces: &Spaces, entity: &Entity, velocity: DVec3) -> DVec3 {
    let seconds = config.tick_seconds();
    let gain = (entity.acceleration + spaces[entity.space].config.gravity) * seconds;
    (2.0 * (velocity + gain) * seconds).clamp_length_max(MAX_LOOK_AHEAD)
}
