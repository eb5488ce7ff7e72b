//! The saved form of each component.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::{EntityId, RoomId};
use glam::{DVec2, DVec3};
use serde::{Deserialize, Serialize};

use super::Save;
use super::entities::{SavedMotion, SavedPose};
use super::spaces::SavedKeplerTrajectory;
use crate::content::{MassProperties, RoomLayers, VehicleControls};
use crate::physics::GroundContact;
use crate::physics::loads::WheelState;
use crate::state::components::{
    Animation, AnimationLayer, Attached, Canopy, CharacterState, Docking, EquipmentState, ExternalForce, KeplerOrbit,
    PlaceInGroup, RoomState, Route, Steering, WanderState, WaterBox,
};
use crate::state::event::{Behaviour, Shortfall};

saved_struct! {
    #[derive(Default)]
    #[serde(default)]
    struct SavedCharacter for CharacterState {
        steering: Steering = steering,
        footing: Option<SavedGroundContact> = ground_contact,
        route: Option<SavedRoute> = route,
        roam: Option<SavedWander> = wander,
    }

    struct SavedGroundContact for GroundContact {
        ground: EntityId = ground,
        local: DVec3 = local,
    }

    #[derive(Default)]
    #[serde(default)]
    struct SavedRoute for Route {
        goal: DVec3 = goal,
        stroll: Option<f64> = wander_length,
        ahead: Vec<DVec3> = waypoints,
        shortfall: Option<Shortfall> = shortfall,
        discontinuity: u16 = discontinuity,
        gap: Option<f64> = last_distance,
        stalled: u32 = stalled_ticks,
        setbacks: u8 = times_stuck,
        least_left: Option<f64> = least_remaining,
    }

    struct SavedWander for WanderState {
        home: DVec3 = home,
        next: Option<(DVec3, u32)> = next,
    }

    struct SavedOrbit for KeplerOrbit {
        host: SpaceId = host,
        fall: SavedKeplerTrajectory = trajectory,
        lands: Option<f64> = lands_at,
        #[serde(default)]
        place: Option<SavedPlaceInGroup> = place,
    }

    struct SavedPlaceInGroup for PlaceInGroup {
        leader: EntityId = leader,
        kilograms: f64 = kilograms,
        motion: SavedMotion = motion,
    }

    struct SavedAttached for Attached {
        parent: EntityId = parent,
        local: SavedPose = local,
    }

    struct SavedEquipment for EquipmentState {
        controls: Option<VehicleControls> = controls,
        is_idle: bool = is_idle,
        stage: u32 = stage,
        fuel: f64 = fuel,
        dry: Option<MassProperties> = dry,
        thrust: f64 = thrust,
        stored_momentum: DVec3 = stored_momentum,
        wheels: Vec<SavedWheel> = wheels,
        canopy: SavedCanopy = canopy,
        docking: SavedDocking = docking,
    }

    struct SavedWheel for WheelState {
        compression: f64 = compression,
        steer: f64 = steer,
        spin: f64 = spin,
        angle: f64 = angle,
        stretch: DVec2 = stretch,
        ground: Option<EntityId> = ground,
        ground_speed: f64 = ground_speed,
        load: f64 = load,
        slip: f64 = slip,
    }

    struct SavedRoom for RoomState {
        room: RoomId = room,
        layers: RoomLayers = layers,
        part_of: Option<RoomId> = part_of,
        behaviours: [Option<Behaviour>; 3] = behaviours,
    }

    struct SavedAnimation for Animation {
        since: u64 = since,
        fade: f64 = fade,
        layers: Vec<SavedAnimationLayer> = layers,
    }

    struct SavedAnimationLayer for AnimationLayer {
        clip: u32 = clip,
        length: f64 = length,
        loops: bool = loops,
        time: f64 = time,
        speed: f64 = speed,
        weights: [f64; 2] = weights,
    }
}

impl Save for ExternalForce {
    type Saved = [DVec3; 2];

    fn save(&self) -> Self::Saved {
        [self.force, self.torque]
    }

    fn load([force, torque]: Self::Saved) -> Result<Self, String> {
        Ok(Self { force, torque })
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) enum SavedCanopy {
    Packed,
    Out(f64, DVec3),
    Cut,
}

impl Save for Canopy {
    type Saved = SavedCanopy;

    fn save(&self) -> SavedCanopy {
        match *self {
            Self::Packed => SavedCanopy::Packed,
            Self::Out(width, trail) => SavedCanopy::Out(width, trail),
            Self::Cut => SavedCanopy::Cut,
        }
    }

    fn load(saved: SavedCanopy) -> Result<Self, String> {
        Ok(match saved {
            SavedCanopy::Packed => Self::Packed,
            SavedCanopy::Out(width, trail) => Self::Out(width, trail),
            SavedCanopy::Cut => Self::Cut,
        })
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) enum SavedDocking {
    Free,
    Capturing(EntityId, u64),
    Docked(EntityId),
    Leaving(EntityId),
}

impl Save for Docking {
    type Saved = SavedDocking;

    fn save(&self) -> SavedDocking {
        match *self {
            Self::Free => SavedDocking::Free,
            Self::Capturing(other, since) => SavedDocking::Capturing(other, since),
            Self::Docked(other) => SavedDocking::Docked(other),
            Self::Leaving(other) => SavedDocking::Leaving(other),
        }
    }

    fn load(saved: SavedDocking) -> Result<Self, String> {
        Ok(match saved {
            SavedDocking::Free => Self::Free,
            SavedDocking::Capturing(other, since) => Self::Capturing(other, since),
            SavedDocking::Docked(other) => Self::Docked(other),
            SavedDocking::Leaving(other) => Self::Leaving(other),
        })
    }
}

/// A unit would be read back as no component at all.
impl Save for WaterBox {
    type Saved = bool;

    fn save(&self) -> bool {
        true
    }

    fn load(_: bool) -> Result<Self, String> {
        Ok(Self)
    }
}
