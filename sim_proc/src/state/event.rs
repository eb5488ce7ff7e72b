//! The events that a game and the socket's subscribers receive.

use std::fmt;

use farfield_shm::coords::{Cell, SpaceId};
use farfield_shm::wire::{EntityId, PlayerId, RoomId};
use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::physics::JointId;

/// Something that happened since the game last ticked. Terrain appears as [`EntityId::NONE`].
///
/// Later releases may add variants. Only those that are marked non-exhaustive may gain fields, so the others can
/// be built and compared with.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Event {
    /// Two solids began to touch.
    #[non_exhaustive]
    ContactBegan {
        /// The one with the lesser id.
        a: EntityId,
        /// The other.
        b: EntityId,
        /// Where, in the space of `b`.
        point: DVec3,
        /// From `a` toward `b`.
        normal: DVec3,
        /// How fast they were closing, in metres a second.
        speed: f64,
        /// What each gave the other along the normal in that tick, in newton-seconds.
        #[serde(default)]
        impulse: f64,
    },
    /// Two solids parted, or one was removed.
    ContactEnded {
        /// The one with the lesser id.
        a: EntityId,
        /// The other.
        b: EntityId,
    },
    /// Something entered a sensor.
    SensorEntered {
        /// The sensor.
        sensor: EntityId,
        /// What entered it.
        entity: EntityId,
    },
    /// Something left a sensor, or one of the two was removed.
    SensorLeft {
        /// The sensor.
        sensor: EntityId,
        /// What left it.
        entity: EntityId,
    },
    /// Something passed into another room, or outdoors.
    RoomEntered {
        /// What did.
        entity: EntityId,
        /// Where it is now.
        room: RoomId,
        /// Where it was.
        from: RoomId,
    },
    /// A body came under one of a sector's behaviours.
    SectorEntered {
        /// The body.
        entity: EntityId,
        /// Its room.
        room: RoomId,
        /// Which.
        behaviour: Behaviour,
    },
    /// A body is no longer under one.
    SectorLeft {
        /// The body.
        entity: EntityId,
        /// Which.
        behaviour: Behaviour,
    },
    /// A level's alternate rooms were swapped in, or back out.
    Flipped {
        /// The room of the level that it was done from.
        room: RoomId,
        /// Whether they are in.
        flipped: bool,
    },
    /// A player connected, for the first time or again.
    Joined {
        /// Who.
        player: PlayerId,
    },
    /// A player disconnected. Their entity stays.
    Left {
        /// Who.
        player: PlayerId,
    },
    /// A body fell past [`MAX_FALL`](crate::limits::MAX_FALL), or its numbers stopped being finite.
    /// It is neither solid nor drawn until it is teleported.
    SetAside {
        /// The body.
        entity: EntityId,
    },
    /// A frozen cell became live again.
    #[non_exhaustive]
    Thawed {
        /// The cell's space.
        space: SpaceId,
        /// The cell; for entities that lie across several, the least of them.
        cell: Cell,
        /// How many ticks they were frozen for. Generated entities that were never disturbed have been frozen since
        /// the world began.
        ticks: u64,
    },
    /// An entity passed from one space to another, with no jump. Its position, rotation and motion are
    /// now given in the new one.
    Transferred {
        /// The entity.
        entity: EntityId,
        /// The space that it was in.
        from: SpaceId,
        /// The space that it is in.
        to: SpaceId,
    },
    /// The [warp](crate::world::World::warp) was set, reset by what happened to a coasting body, or lowered to
    /// what a tick can work out.
    Warped {
        /// What it now is.
        warp: f64,
    },
    /// A space came to the edge of its parent's grid, and stays there.
    SpaceStopped {
        /// The space.
        space: SpaceId,
    },
    /// A character came to where it was [sent](crate::world::World::walk_to).
    Arrived {
        /// The character.
        entity: EntityId,
    },
    /// A character has gone as far as it can toward where it was sent, and stopped.
    WalkFailed {
        /// The character.
        entity: EntityId,
        /// Why it isn't there.
        reason: Shortfall,
    },
    /// A joint's load passed one of its [break limits](crate::world::World::set_break_limits), and it is gone.
    #[non_exhaustive]
    JointBroke {
        /// The joint.
        joint: JointId,
        /// What it held.
        entity: EntityId,
        /// What it held that to, unless it was the space itself.
        base: Option<EntityId>,
        /// The force on it when it broke, in newtons.
        force: f64,
        /// The torque about its anchor, in newton-metres.
        torque: f64,
    },
    /// A moving body was frozen, because more than [`MAX_UNOBSERVED_BODIES`](crate::limits::MAX_UNOBSERVED_BODIES)
    /// were moving outside the live area. It goes on when an observer comes near, or something strikes it.
    FrozenInMotion {
        /// The body.
        entity: EntityId,
    },
    /// A decoupler fired.
    Decoupled {
        /// The entity that has it.
        entity: EntityId,
    },
    /// Two docking ports were welded together.
    Docked {
        /// The entity of the one with the lesser id.
        a: EntityId,
        /// That of the other.
        b: EntityId,
    },
    /// Two docking ports let go, or their weld broke.
    Undocked {
        /// The entity of the one with the lesser id.
        a: EntityId,
        /// That of the other.
        b: EntityId,
    },
    /// A parachute began to open.
    ParachuteOpened {
        /// The entity that has it.
        entity: EntityId,
    },
    /// Engines burnt the last fuel of a tank.
    TankEmptied {
        /// The entity that has it.
        entity: EntityId,
    },
}

/// A sector flag: what a sector does to the bodies in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[doc(alias = "SectorFlag")]
pub enum Behaviour {
    /// The entity's position is under water.
    Water,
    /// It is on a deadly floor.
    Deadly,
    /// It is in or over a sector with the trigger of this number.
    Trigger(u16),
}

/// Why a path or a walk doesn't reach its goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[doc(alias = "PathFailure")]
pub enum Shortfall {
    /// There is nowhere to stand near the start.
    StartOffMesh,
    /// There is nowhere to stand near the goal.
    GoalOffMesh,
    /// No way leads there.
    Unreachable,
    /// The search came to one of its limits first.
    TooFar,
    /// Something that paths take no account of, such as a body or a crowd, stayed in a character's way.
    Blocked,
}

impl fmt::Display for Shortfall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::StartOffMesh => "there is nowhere to stand near the start",
            Self::GoalOffMesh => "there is nowhere to stand near the goal",
            Self::Unreachable => "no way leads to the goal",
            Self::TooFar => "no way to the goal was found within the search's limits",
            Self::Blocked => "something stayed in the way",
        })
    }
}
