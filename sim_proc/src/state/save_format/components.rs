//! The saved form of each component.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::{EntityId, RoomId};
use glam::DVec3;

use super::Save;
use super::entities::{SavedMotion, SavedPose};
use super::spaces::SavedKeplerTrajectory;
use crate::content::RoomLayers;
use crate::physics::GroundContact;
use crate::state::components::{
    Animation, AnimationLayer, Attached, CharacterState, ExternalForce, KeplerOrbit, PlaceInGroup, RoomState, Route,
    Steering, WanderState,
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
