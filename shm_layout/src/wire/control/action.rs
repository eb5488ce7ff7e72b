//! Requests that change the world.

use std::collections::BTreeMap;
use std::fmt;

use glam::{DQuat, DVec3, Vec3};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use super::growth::More;
use crate::wire::{Datum, EntityId};

/// A change to the world. It is made between two ticks, and journalled before it is acknowledged.
///
/// Where an action names no `player`, it means the one that the connection joined as. Where it
/// names no `space`, it means the one that its entity is reported in, or else the root.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
#[expect(clippy::large_enum_variant, reason = "clients build `Set` with its changes inline")]
pub enum Action {
    /// Makes an entity from the keys of a scene's `[[entity]]` table. Replies with its `entity`.
    Spawn(Map<String, Value>),
    /// Removes an entity, and its joints.
    Remove {
        /// Which.
        entity: EntityRef,
    },
    /// Moves, recolours or annotates an entity, or changes its mass properties or layers.
    Set(Changes),
    /// Pushes a dynamic body for the length of the next tick, in newtons and newton metres.
    Force(Push),
    /// Strikes a dynamic body, in newton seconds and newton metre seconds.
    Impulse(Push),
    /// Sends a character to a point by a way that it finds itself. The walk ends with an `arrived` or
    /// `walk_failed` event.
    WalkTo {
        /// The character.
        entity: EntityRef,
        /// The space of `to`.
        space: Option<String>,
        /// Its goal.
        to: DVec3,
    },
    /// Ends a character's walk.
    StopWalking {
        /// The character.
        entity: EntityRef,
    },
    /// Swaps a level's alternate rooms in, or back out.
    Flip {
        /// Any room of the level.
        room: String,
        /// Whether they are to be in.
        flipped: bool,
    },
    /// Has an entity play clips of its model.
    Animate {
        /// Which.
        entity: EntityRef,
        /// As in a scene file: a clip's name, a table, or an array of those to blend. Without any it returns to rest.
        #[serde(default)]
        animation: Value,
        /// The seconds over which it changes from what it was playing.
        #[serde(default)]
        fade: f64,
    },
    /// Joins two entities. Replies with the `joint`'s number. It is read back as [`AddJointWith`](Self::AddJointWith).
    #[serde(skip_deserializing)]
    AddJoint {
        /// The body that is held.
        entity: EntityRef,
        /// What it is held to. The space itself by default.
        base: Option<EntityRef>,
        /// How: `"fixed"`, or an object with a `hinge`, `slider`, `spring`, `ball` or `rope`.
        joint: Value,
    },
    /// The same operation, with a motor and break limits.
    #[serde(rename = "add_joint")]
    AddJointWith(NewJoint),
    /// Removes a joint.
    RemoveJoint {
        /// Its number.
        joint: u64,
    },
    /// Sets the motor of a hinge or slider.
    SetMotor {
        /// The joint's number.
        joint: u64,
        /// The motor, or null for none.
        motor: Value,
    },
    /// Sets the loads past which a joint breaks. Without a limit it bears any load of that kind.
    SetBreakLimits {
        /// The joint's number.
        joint: u64,
        /// In newtons.
        break_force: Option<f64>,
        /// In newton metres, about its anchor.
        break_torque: Option<f64>,
    },
    /// Moves an entity into another space without moving it in the world.
    Transfer {
        /// Which.
        entity: EntityRef,
        /// Where to.
        space: String,
    },
    /// Makes a space from the keys of a scene's `[[space]]` table.
    AddSpace(Map<String, Value>),
    /// Removes a space that `add_space` made, and that is empty.
    RemoveSpace {
        /// Its name.
        space: String,
    },
    /// Sets how fast spaces and coasting bodies move.
    Warp {
        /// Their seconds in a simulated second.
        factor: f64,
    },
    /// Presses and releases a player's buttons, and moves their axes.
    Input(InputChange),
    /// Gives the game one of its own commands. Replies with the game's answer.
    Command {
        /// Which.
        name: String,
        /// Whatever the game takes.
        #[serde(default)]
        args: Value,
        /// The name of the player who sends it.
        player: Option<String>,
    },
    /// Replaces the text on the screen.
    Hud {
        /// The new text.
        text: String,
        /// The name of the player who sees it. Without one, everyone does.
        player: Option<String>,
    },
    /// Puts a named value on an entity, for renderers.
    Attribute {
        /// Which.
        entity: EntityRef,
        /// What it is called.
        name: String,
        /// Without one, the attribute is cleared.
        value: Option<Datum>,
    },
    /// Tells renderers of a one-shot event. Replies with its `number`.
    Emit {
        /// What it is called.
        name: String,
        /// The entity that it concerns. Without a `position`, it happens where that is.
        entity: Option<EntityRef>,
        /// The space of `position`.
        space: Option<String>,
        /// Where it happens.
        position: Option<DVec3>,
        /// Whatever else there is to say.
        value: Option<Datum>,
    },
    /// Draws a debug line until the next tick.
    Line {
        /// The space of both ends.
        space: Option<String>,
        /// Its start.
        from: DVec3,
        /// Its end.
        to: DVec3,
        /// Linear RGB. White by default.
        color: Option<Vec3>,
    },
}

/// An entity's name, or its id as in `"#42"`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "an entity is given by its name, or by its id as a string such as \"#42\"")]
pub enum EntityRef {
    /// By id.
    Id(EntityId),
    /// By name.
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

/// New values for an entity. What is left out stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Changes {
    /// Which.
    pub entity: EntityRef,
    /// The space of the values below. With a `position`, the entity is put in it.
    pub space: Option<String>,
    /// The room to put it in, for where rooms overlap.
    pub room: Option<String>,
    /// Teleports it, in metres.
    pub position: Option<DVec3>,
    /// A unit quaternion.
    pub rotation: Option<DQuat>,
    /// In metres a second.
    pub velocity: Option<DVec3>,
    /// In radians a second.
    pub spin: Option<DVec3>,
    /// Constant thrust, in metres a second squared.
    pub acceleration: Option<DVec3>,
    /// Linear RGB from 0 to 1.
    pub color: Option<Vec3>,
    /// In kilograms. Without an `inertia`, that keeps in proportion.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mass: Option<f64>,
    /// In metres along its own axes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub centre_of_mass: Option<DVec3>,
    /// In kg·m², about its centre of mass and in its own axes: three moments, or the nine numbers of the tensor.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inertia: Option<Vec<f64>>,
    /// The collision layers that it is in, each from 0 to 31.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layers: Option<Vec<i64>>,
    /// The layers that it collides with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub collides_with: Option<Vec<i64>>,
    /// The game's own data on it. Null clears it.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub data: Option<Value>,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: More,
}

/// A joint to make.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewJoint {
    /// The body that is held.
    pub entity: EntityRef,
    /// What it is held to. The space itself by default.
    pub base: Option<EntityRef>,
    /// How: `"fixed"`, or an object with a `hinge`, `slider`, `spring`, `ball` or `rope`.
    pub joint: Value,
    /// The motor of a hinge or slider.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub motor: Value,
    /// The newtons past which it breaks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub break_force: Option<f64>,
    /// The newton metres about its anchor past which it breaks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub break_torque: Option<f64>,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: More,
}

/// Tells a null from an absent key.
fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

/// A force or an impulse, along the axes of the entity's space.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Push {
    /// What is pushed.
    pub entity: EntityRef,
    /// The part that moves it.
    #[serde(default)]
    pub linear: DVec3,
    /// The part that turns it.
    #[serde(default)]
    pub angular: DVec3,
    /// Where in the entity's space `linear` acts. Its centre of mass by default.
    pub at: Option<DVec3>,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: More,
}

/// Changes to a player's input, by the names of the game's [`Controls`](super::Controls).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct InputChange {
    /// The player's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub player: Option<String>,
    /// Whether each is now down. A press counts even if it is released before the next tick.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub buttons: BTreeMap<String, bool>,
    /// The new value of each held axis, and what to add to each accumulating one.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub axes: BTreeMap<String, f64>,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: More,
}
