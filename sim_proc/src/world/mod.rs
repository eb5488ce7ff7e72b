//! The world, and the game that runs in it.
//!
//! An entity's record is the truth about it. The solver is told of changes just before it steps and is read back just
//! after, so between ticks the world can be changed, undone, hashed and saved without touching the solver.

mod api;
mod conformance;
mod game;
mod save_validation;
mod scene_setup;
mod schedule;
mod simulation;
mod snapshot;
mod state_hash;

pub use api::{
    AirData, EntityValue, EntityView, InSpace, JointView, ParachuteState, PartView, SpaceView, VehicleView,
    WaterSample, WheelView, World,
};
pub use game::{Game, GameKind};
pub(crate) use internals::*;
pub use simulation::Simulation;
pub(crate) use snapshot::{Encoded, Snapshot};

pub use crate::content::random::Random;
pub use crate::physics::{Joint, JointId, Motor};
pub use crate::state::{
    Behaviour, Burn, Camera, Event, FlightPlan, GameError, GameResult, Generator, Halt, Input, OneShot, Player, Plot,
    Shortfall, Steering, Stored, Target, WorldError,
};
pub use crate::systems::casts::{Hit, Ray};
pub use crate::systems::coasting::{Apsis, ClosestApproach, Leg, LegEnd, Prediction};
pub use crate::systems::navigation::{Agent, Path, PathQuery};

/// This folder's part of [`crate::internals`].
pub(crate) mod internals {
    pub use super::conformance::PacketMutation;
    pub use super::snapshot::RestoreError;
    pub use crate::state::ChunkStore;
}
pub use api::GeodeticState;
