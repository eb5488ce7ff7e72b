//! The world, and the game that runs in it.
//!
//! An entity's record is the truth about it. The solver is told of changes just before it steps and is
//! read back just after, so between ticks the world can be changed, undone, hashed and saved
//! without touching the solver.

mod animation;
mod api;
mod assembly;
mod audit;
mod conformance;
mod data;
mod entities;
mod error;
mod event;
mod flight;
mod freezing;
mod game;
mod joints;
mod navigation;
mod players;
mod populate;
mod regions;
mod rooms;
mod signals;
mod simulation;
mod snapshot;
mod sources;
mod spaces;
mod span;
mod state;
mod tick;
mod touching;

pub(crate) use animation::Animation;
pub use api::{Hit, JointView, Ray};
pub(crate) use conformance::Drill;
pub use data::Stored;
pub(crate) use entities::{Entity, Kind};
pub use entities::{EntityView, Steering};
pub use error::{GameError, GameResult, Halt, WorldError};
pub use event::Event;
pub(crate) use freezing::{Area, Depot, Holds, Lot, Need, Page, Parcel};
pub use game::{Game, GameKind};
pub(crate) use internals::*;
pub use navigation::{Agent, Path, PathQuery, Shortfall};
pub(crate) use players::Viewpoint;
pub use players::{Camera, Input, Player};
pub use rooms::Behaviour;
pub use signals::OneShot;
pub use simulation::Simulation;
pub(crate) use snapshot::{Encoded, Snapshot};
pub use sources::{Generator, Plot};
pub(crate) use sources::{Land, Sources};
pub use spaces::SpaceView;
pub(crate) use spaces::{Coast, Spaces};
pub(crate) use span::Span;
pub use state::World;

pub use crate::content::random::Random;
pub use crate::physics::{Joint, JointId, Motor};

/// This folder's share of [`crate::internals`].
pub(crate) mod internals {
    pub use super::freezing::Vault;
    pub use super::snapshot::RestoreError;
}
