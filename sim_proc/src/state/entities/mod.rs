//! Entities: the record of one, and the table of those that are live with its indexes and its change log.

mod batch;
mod cell_index;
mod change_log;
mod compiled_blueprint;
mod entity;
mod id_map;
mod live_entity;
mod slot_set;
mod spatial_index;
mod spatial_queries;
mod table;
mod vehicle_layout;
mod weld_group;

pub(crate) use batch::EntityBatch;
pub(crate) use change_log::{Insertion, MotionSource, PhysicsChanges, Removal};
pub(crate) use compiled_blueprint::{EntityKind, EntityKinds};
pub(crate) use entity::Entity;
pub(crate) use id_map::IdMap;
pub(crate) use live_entity::LiveEntity;
pub(crate) use spatial_index::BodyClass;
pub(crate) use table::{Entities, PlannedMove};
pub(crate) use vehicle_layout::{FittedPart, LayoutCache, VehicleLayout};
pub(crate) use weld_group::WeldGroup;
