//! Actions: the requests that change the world.

use std::collections::BTreeMap;
use std::fmt;

use glam::{DQuat, DVec3, Vec3};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use super::forward_compat::FutureFields;
use crate::coords::Geodetic;
use crate::wire::{Datum, EntityId};

/// A change to the world. It is applied between two ticks, and journalled before it is acknowledged.
///
/// An action that names no `player` applies to the player that the connection joined as. An action that names no
/// `space` uses the space that its entity is reported in, or else the root.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
#[expect(clippy::large_enum_variant, reason = "clients build `Set` with its changes inline")]
pub enum Action {
    /// Creates an entity from the keys of a scene's `[[entity]]` table. Replies with its id as `entity`.
    Spawn(Map<String, Value>),
    /// Removes an entity, and its joints.
    Remove {
        /// The entity to remove.
        entity: EntityRef,
    },
    /// Moves, recolours or annotates an entity, or changes its mass properties or layers.
    Set(Changes),
    /// Applies a force and a torque to a dynamic body during the next tick, in newtons and newton metres.
    Force(Push),
    /// Applies a linear and an angular impulse to a dynamic body, in newton seconds and newton metre seconds.
    Impulse(Push),
    /// Makes a character find a path to a point and walk it. The walk ends with an `arrived` or `walk_failed` event.
    WalkTo {
        /// The character.
        entity: EntityRef,
        /// The space of `to`.
        space: Option<String>,
        /// The destination.
        to: DVec3,
    },
    /// Ends a character's walk.
    StopWalking {
        /// The character.
        entity: EntityRef,
    },
    /// Attaches an entity to another, which it follows from then on. With neither a `position` nor a `rotation` it stays
    /// where it is.
    Attach {
        /// The entity to attach.
        entity: EntityRef,
        /// The entity that it will follow.
        parent: EntityRef,
        /// Its position, in the parent's local axes.
        position: Option<DVec3>,
        /// Its rotation against the parent, as a unit quaternion.
        rotation: Option<DQuat>,
    },
    /// Lets go of an attached entity.
    Detach {
        /// The entity.
        entity: EntityRef,
    },
    /// Swaps a level's alternate rooms in, or back out.
    Flip {
        /// Any room of the level.
        room: String,
        /// Whether the alternate rooms are swapped in.
        flipped: bool,
    },
    /// Plays animation clips of an entity's model.
    Animate {
        /// The entity to animate.
        entity: EntityRef,
        /// The clips, as in a scene file: a clip's name, a table, or an array of those to blend. With none, the entity
        /// returns to its rest pose.
        #[serde(default)]
        animation: Value,
        /// The length of the crossfade from the previous animation, in seconds.
        #[serde(default)]
        fade: f64,
    },
    /// Connects two entities with a joint. Replies with its number as `joint`. It deserialises as
    /// [`AddJointWith`](Self::AddJointWith).
    #[serde(skip_deserializing)]
    AddJoint {
        /// The body that the joint constrains.
        entity: EntityRef,
        /// The body that it is attached to. By default it is attached to its space.
        base: Option<EntityRef>,
        /// The type of joint: `"fixed"`, or an object with a `hinge`, `slider`, `spring`, `ball` or `rope`.
        joint: Value,
    },
    /// The same operation, with a motor and break limits.
    #[serde(rename = "add_joint")]
    AddJointWith(NewJoint),
    /// Removes a joint.
    RemoveJoint {
        /// The joint's number.
        joint: u64,
    },
    /// Sets the motor of a hinge or slider.
    SetMotor {
        /// The joint's number.
        joint: u64,
        /// The motor, or null for none.
        motor: Value,
    },
    /// Sets the loads at which a joint breaks. A limit that is left out is infinite.
    SetBreakLimits {
        /// The joint's number.
        joint: u64,
        /// The force limit, in newtons.
        break_force: Option<f64>,
        /// The torque limit about the joint's anchor, in newton metres.
        break_torque: Option<f64>,
    },
    /// Changes some of the controls of the vehicle that an entity is a part of.
    SetControls {
        /// Any part of the vehicle.
        entity: EntityRef,
        /// The controls that change, such as `throttle`, `steer` or `hold`.
        controls: Map<String, Value>,
    },
    /// Fires a vehicle's next stage.
    Stage {
        /// Any part of the vehicle.
        entity: EntityRef,
    },
    /// Fires a decoupler.
    Decouple {
        /// The entity that has it.
        entity: EntityRef,
    },
    /// Has a docking port let go.
    Undock {
        /// The entity that has it.
        entity: EntityRef,
    },
    /// Opens a parachute.
    OpenParachute {
        /// The entity that has it.
        entity: EntityRef,
    },
    /// Cuts a parachute away.
    CutParachute {
        /// The entity that has it.
        entity: EntityRef,
    },
    /// Fills or drains a tank.
    SetFuel {
        /// The entity that has it.
        entity: EntityRef,
        /// The fuel that it then holds, in kilograms.
        fuel: f64,
    },
    /// Sets the wind of a space that has air.
    SetWind {
        /// The space.
        space: Option<String>,
        /// In metres a second. On a planet its X is east and its Z is south.
        wind: DVec3,
    },
    /// Puts a player into a seat, from any distance.
    Board {
        /// The entity that has the seat.
        entity: EntityRef,
        /// The player's name.
        player: String,
    },
    /// Has a player step out of their seat. Replies with their character's id as `entity`.
    Disembark {
        /// The player's name.
        player: String,
    },
    /// Keeps a flight plan with an entity, so that renderers draw its path.
    Plan(Plan),
    /// Takes an entity's flight plan away.
    ClearPlan {
        /// The entity.
        entity: EntityRef,
    },
    /// Moves an entity into another space without moving it in the world.
    Transfer {
        /// The entity to transfer.
        entity: EntityRef,
        /// The name of the destination space.
        space: String,
    },
    /// Creates a space from the keys of a scene's `[[space]]` table.
    AddSpace(Map<String, Value>),
    /// Removes an empty space that `add_space` created.
    RemoveSpace {
        /// The space's name.
        space: String,
    },
    /// Sets the time warp: how fast spaces and coasting ("on rails") bodies move.
    Warp {
        /// The seconds that they move for in each simulated second.
        factor: f64,
    },
    /// Presses and releases a player's buttons, and moves their axes.
    Input(InputChange),
    /// Sends the game one of its own commands. Replies with the game's result.
    Command {
        /// The command's name.
        name: String,
        /// The command's arguments, which the game defines.
        #[serde(default)]
        args: Value,
        /// The name of the player who sends it.
        player: Option<String>,
    },
    /// Replaces the HUD text.
    Hud {
        /// The new text.
        text: String,
        /// The name of the player who sees it. Without one, everyone does.
        player: Option<String>,
    },
    /// Sets a named value on an entity, for renderers to read.
    Attribute {
        /// The entity that gets the attribute.
        entity: EntityRef,
        /// The attribute's name.
        name: String,
        /// The new value. With none, the attribute is cleared.
        value: Option<Datum>,
    },
    /// Sends renderers a one-shot event. Replies with its `number`.
    Emit {
        /// The event's name.
        name: String,
        /// The entity that the event concerns. Without a `position`, the event happens at that entity.
        entity: Option<EntityRef>,
        /// The space of `position`.
        space: Option<String>,
        /// Where it happens.
        position: Option<DVec3>,
        /// A value that goes with the event.
        value: Option<Datum>,
    },
    /// Draws a debug line until the next tick.
    Line {
        /// The space of both ends.
        space: Option<String>,
        /// The line's start.
        from: DVec3,
        /// The line's end.
        to: DVec3,
        /// Linear RGB. White by default.
        color: Option<Vec3>,
    },
}

/// An entity's name, or its id as in `"#42"`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "an entity is given by its name, or by its id as a string such as \"#42\"")]
pub enum EntityRef {
    /// The entity's id.
    Id(EntityId),
    /// The entity's name.
    Name(String),
}

impl Default for EntityRef {
    fn default() -> Self {
        Self::Id(EntityId::NONE)
    }
}

impl From<EntityId> for EntityRef {
    fn from(id: EntityId) -> Self {
        Self::Id(id)
    }
}

impl From<&str> for EntityRef {
    fn from(text: &str) -> Self {
        text.parse().map_or_else(|_| Self::Name(text.into()), Self::Id)
    }
}

impl fmt::Display for EntityRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Id(id) => id.fmt(f),
            Self::Name(name) => name.fmt(f),
        }
    }
}

/// New values for an entity. A value that is left out stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Changes {
    /// The entity to change.
    pub entity: EntityRef,
    /// The space of the values below. With a `position`, the entity is put in it.
    pub space: Option<String>,
    /// The room to put it in, for where rooms overlap.
    pub room: Option<String>,
    /// The position to teleport it to, in metres.
    pub position: Option<DVec3>,
    /// The place on its space's planet to teleport it to, in place of `position`. It keeps its attitude against the horizon.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub geodetic: Option<Geodetic>,
    /// Levels it on that planet, and turns it to this compass heading in degrees, in place of `rotation`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heading: Option<f64>,
    /// Metres a second east, north and up on that planet, in place of `velocity`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enu_velocity: Option<DVec3>,
    /// The rotation, as a unit quaternion.
    pub rotation: Option<DQuat>,
    /// The linear velocity, in metres a second.
    pub velocity: Option<DVec3>,
    /// The angular velocity, in radians a second.
    #[doc(alias = "angular_velocity")]
    pub spin: Option<DVec3>,
    /// Constant thrust, in metres a second squared.
    pub acceleration: Option<DVec3>,
    /// The colour, in linear RGB from 0 to 1.
    pub color: Option<Vec3>,
    /// The mass, in kilograms. Without an `inertia`, the inertia is scaled in proportion.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mass: Option<f64>,
    /// The centre of mass, in metres along the entity's local axes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub centre_of_mass: Option<DVec3>,
    /// The inertia in kg·m², about the centre of mass and in local axes: three principal moments, or the nine numbers
    /// of the tensor.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inertia: Option<Vec<f64>>,
    /// The collision layers that it is in, each from 0 to 31.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layers: Option<Vec<i64>>,
    /// The layers that it collides with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub collides_with: Option<Vec<i64>>,
    /// Whether it is an observer, which keeps the world live around it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observer: Option<bool>,
    /// The game's user data for the entity. Null clears it.
    #[serde(default, deserialize_with = "keep_null", skip_serializing_if = "Option::is_none")]
    pub data: Option<Value>,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: FutureFields,
}

/// A joint to create.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewJoint {
    /// The body that the joint constrains.
    pub entity: EntityRef,
    /// The body that it is attached to. By default it is attached to its space.
    pub base: Option<EntityRef>,
    /// The type of joint: `"fixed"`, or an object with a `hinge`, `slider`, `spring`, `ball` or `rope`.
    pub joint: Value,
    /// The motor of a hinge or slider.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub motor: Value,
    /// The force at which the joint breaks, in newtons.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub break_force: Option<f64>,
    /// The torque about its anchor at which the joint breaks, in newton metres.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub break_torque: Option<f64>,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: FutureFields,
}

/// A flight plan: what the prediction of an entity's path takes into account.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    /// The body whose path it is.
    pub entity: EntityRef,
    /// Objects in order of time. Each has `at`, on the spaces' clock, and any of `prograde`, `normal` and `radial`, in
    /// metres a second.
    pub burns: Option<Vec<Value>>,
    /// An entity to find the closest approach to.
    pub target: Option<EntityRef>,
    /// A space to find the closest approach to, in place of that.
    pub target_space: Option<String>,
    /// How far to look ahead, in seconds.
    pub seconds: Option<f64>,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: FutureFields,
}

/// Deserialises a null as `Some`, so that it differs from an absent key.
fn keep_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

/// A force or an impulse, along the axes of the entity's space.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Push {
    /// The body to push.
    pub entity: EntityRef,
    /// The force, or the linear impulse.
    #[serde(default)]
    pub linear: DVec3,
    /// The torque, or the angular impulse.
    #[serde(default)]
    pub angular: DVec3,
    /// The point in the entity's space at which `linear` acts. The centre of mass by default.
    pub at: Option<DVec3>,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: FutureFields,
}

/// Changes to a player's input, by the names of the game's [`Controls`](super::Controls).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct InputChange {
    /// The player's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub player: Option<String>,
    /// Whether each button is now down. A press counts even if it is released before the next tick.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub buttons: BTreeMap<String, bool>,
    /// The new value of each held axis, and what to add to each accumulating one.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub axes: BTreeMap<String, f64>,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: FutureFields,
}
