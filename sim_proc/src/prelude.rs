//! What most games use: `use farfield_sim::prelude::*;`.

pub use farfield_shm::coords::SpaceId;
pub use farfield_shm::wire::control::{AxisKind, Controls, MouseButton, Source};
pub use farfield_shm::wire::{EntityId, PlayerId, RoomId};
pub use glam::{DMat3, DQuat, DVec3, Vec3};
pub use serde_json::Value;

pub use crate::content::{Body, Extent, LayerMask, Light, MassProperties, Planet, Scene, Shape, SpaceSpec, Spawn};
pub use crate::world::{
    Behaviour, Camera, EntityValue, EntityView, Event, Game, GameError, GameKind, GameResult, Joint, Motor, OneShot,
    Player, Ray, Simulation, Steering, World, WorldError,
};
