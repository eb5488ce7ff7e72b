//! The world's data: plain stores that keep their own indexes and digests up to date, and decide nothing.
//!
//! The functions that read and change several stores are in `systems`. `world` owns the stores.

mod cell_range;
mod chunk_summary;
pub(crate) mod components;
mod config;
mod contacts;
mod entities;
mod error;
mod event;
mod frozen;
mod game_data;
mod global_state;
mod joints;
mod live_area;
mod players;
mod procgen;
mod range_checks;
mod regions;
mod render_events;
mod residency;
pub(crate) mod save_format;
mod spaces;

pub(crate) use cell_range::{CellRange, CellRangeMap, claim_grid};
pub(crate) use chunk_summary::GeneratedCellRecord;
pub use components::Steering;
pub(crate) use components::{
    Animation, Attached, Canopy, ComponentContext, ComponentType, Docking, EquipmentState, ExternalForce, KeplerOrbit,
    PlaceInGroup, RoomState, Route, SpaceChange, WanderState,
};
pub use components::{Burn, FlightPlan, Target};
pub(crate) use config::{ProcGenConfig, WorldConfig};
pub(crate) use contacts::{ContactSet, Pair, pair};
pub(crate) use entities::{
    BodyClass, Entities, Entity, EntityBatch, EntityKind, EntityKinds, FittedPart, Insertion, LiveEntity, MotionSource,
    PhysicsChanges, PlannedMove, Removal, VehicleLayout, WeldGroup,
};
pub(crate) use error::QueryError;
pub use error::{GameError, GameResult, Halt, WorldError};
pub use event::{Behaviour, Event, Shortfall};
pub(crate) use frozen::{
    ChunkContents, ChunkEntry, FrozenChunk, FrozenEntities, FrozenIndex, Holder, IndexPage, SMALL_CHUNK,
};
pub use game_data::Stored;
pub(crate) use game_data::{GameData, describe_cbor_error};
pub(crate) use global_state::{DebugLine, Globals};
pub(crate) use joints::Joints;
pub(crate) use live_area::LiveArea;
pub use players::{Camera, Input, Player};
pub(crate) use players::{Horizon, StowedCharacter};
pub use procgen::{Generator, Plot};
pub(crate) use procgen::{ID_BLOCK_LOG2, LandCollider, ProcGen};
pub(crate) use range_checks::{check_count, check_point, check_vector};
pub(crate) use regions::{RegionEntry, RegionId, RegionMember, Regions, ShipState};
pub use render_events::OneShot;
pub use residency::ChunkStore;
pub(crate) use residency::{LoadMode, Pins, ResidencyEntry, ResidencyTracker};
pub(crate) use spaces::{
    Attachment, ContentBounds, ForceField, KeplerTrajectory, SpaceClock, SpaceConfig, SpaceNode, SpaceProximity,
    Spaces, Trajectory, up_against,
};
pub(crate) use spaces::{STEP_SHARE, TleTrajectory};
