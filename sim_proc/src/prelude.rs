//! What most games use: `use farfield_sim::prelude::*;`.

pub use farfield_shm::coords::SpaceId;
pub use farfield_shm::wire::control::{AxisKind, Controls, MouseButton, Source};
pub use farfield_shm::wire::{EntityId, PlayerId, RoomId};
pub use glam::{DMat3, DQuat, DVec3, Vec3};
pub use serde_json::Value;

pub use crate::content::{
    AirModel, Body, Equipment, Extent, Hold, LayerMask, Light, MassProperties, Planet, Scene, Seat, Shape, SpaceSpec,
    Spawn, Tank, Thruster, VehicleControls, Water, Wheel, Wing,
};
pub use crate::world::{
    Behaviour, Burn, Camera, EntityValue, EntityView, Event, FlightPlan, Game, GameError, GameKind, GameResult, Joint,
    Motor, OneShot, Player, Ray, Simulation, Steering, World, WorldError,
};
pub use farfield_shm::coords::{Ellipsoid, Geodetic};
