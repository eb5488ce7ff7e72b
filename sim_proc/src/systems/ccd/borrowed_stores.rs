//! The stores that continuous collision detection uses.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::DVec3;

use crate::content::{CollisionFilter, Levels};
use crate::physics::{Motion, SweptBody};
use crate::state::{ContactSet, Entities, FrozenEntities, Globals, Regions};
use crate::systems::rooms;

pub(crate) struct Ccd<'a> {
    /// The length of the tick.
    pub seconds: f64,
    pub contacts: &'a ContactSet,
    pub frozen: &'a FrozenEntities,
    pub levels: &'a Levels,
    pub regions: &'a Regions,
    /// A hit may break welds.
    pub globals: &'a mut Globals,
    pub entities: &'a mut Entities,
}

impl Ccd<'_> {
    /// The collision layers that an entity will have once it has gone straight to `point`, perhaps into another room.
    pub(super) fn layers_at(&self, id: EntityId, point: DVec3) -> CollisionFilter {
        self.entities.get(id).map_or(CollisionFilter::OUTDOORS, |entity| {
            let room = rooms::reached_from(self.levels, self.globals.flips, entity, point);
            CollisionFilter::new(self.levels.layers(room), entity.filter())
        })
    }

    /// The terrain, as an immovable body for `body` to bounce off.
    pub(super) fn ground_under(&self, space: SpaceId, body: &SweptBody) -> SweptBody {
        let land = self.frozen.procgen(space).land.as_ref().map(|land| &land.blueprint);
        let (friction, restitution) = land.map_or((0.0, 0.0), |land| (land.friction, land.restitution));
        let motion = Motion { pose: body.motion.pose, ..Motion::default() };
        SweptBody { motion, is_dynamic: false, friction, restitution, ..body.clone() }
    }
}
