//! The table of all control operations. The parser, the gateway's policy and the simulation's handlers derive from it.
//!
//! [`Command`], [`Action`] and [`Query`] are `#[non_exhaustive]`, so a `match` on one of them in another crate needs a
//! wildcard arm, which would hide an operation that has no handler. The table therefore generates an exhaustive,
//! borrowed copy of each enum for the simulation to match on. A variant with no row fails to compile here, and a row
//! with no handler fails to compile there.
//!
//! This module is for Farfield's own crates. Any release may change it.

use glam::{DQuat, DVec3, Vec3};
use serde_json::{Map, Value};

use super::{
    Action, Changes, Command, EntityRef, Hello, InputChange, Journey, NewJoint, Place, Plan, Progress, Push, Query,
    Ray, Site, Step, View,
};
use crate::coords::Cell;
use crate::wire::{Datum, EntityId};

/// One row of the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operation {
    /// The `op` key of its requests.
    pub name: &'static str,
    /// The enum that its requests are read into.
    pub kind: OperationKind,
    /// The least role that a gateway's client needs to send it.
    pub role: GatewayRole,
    flags: &'static [OperationFlag],
}

/// The enum that holds an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperationKind {
    /// A [`Command`], which concerns the connection, the clock or the save.
    Command,
    /// An [`Action`], which changes the world and is journalled.
    Action,
    /// A [`Query`], which reads the world.
    Query,
}

/// The role that a gateway's token grants. Each role includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GatewayRole {
    /// The client may look at the world.
    Watch,
    /// The client may also control one player.
    Play,
    /// The client may send any operation.
    Administer,
}

/// Marks an operation that needs special treatment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperationFlag {
    /// It may be served in the middle of another client's `step` or `seek`.
    Interrupts,
    /// Its reply waits for ticks, so `farfield ctl` sets no timeout by default.
    RunsTicks,
    /// Its reply waits for a checkpoint, and the connection's later requests wait for that reply.
    WaitsForDisk,
    /// A gateway sets its `player` to the token's player, even if the request names none.
    NamesPlayer,
    /// Its result grows with the world, so it counts towards a step's limit on listings.
    Listing,
    /// It counts towards a step's limit on path searches and predictions.
    Pathfinding,
}

impl Operation {
    /// Returns the operation with this name.
    pub fn find(name: &str) -> Option<&'static Self> {
        OPERATIONS.iter().find(|operation| operation.name == name)
    }

    /// Returns whether the operation's row has `flag`.
    pub fn has(&self, flag: OperationFlag) -> bool {
        self.flags.contains(&flag)
    }
}

/// Generates [`OPERATIONS`], and for each enum its exhaustive copy and its `operation` and `exhaustive` methods.
macro_rules! operations {
    ($(
        $kind:ident as $exhaustive:ident $(wrapping $($wrapper:ident($wrapped:ty)),+)? {$(
            $name:literal $role:ident [$($flag:ident),*]
                $($variant:ident $(($value:ident: $value_type:ty))? $({ $($field:ident: $field_type:ty),* })?)|+;
        )*}
    )*) => {
        /// Every operation, in the order in which an error message lists them.
        pub const OPERATIONS: &[Operation] = &[$($(operations!(@row $kind $name $role $($flag)*),)*)*];

        $(
            #[doc = concat!("A borrowed [`", stringify!($kind), "`] that can be matched with no wildcard arm.")]
            #[derive(Clone, Copy, Debug)]
            #[allow(missing_docs, reason = "the original enum documents each variant")]
            pub enum $exhaustive<'a> {
                $($($variant $((&'a $value_type))? $({ $($field: &'a $field_type),* })?,)+)*
                $($($wrapper(&'a $wrapped),)+)?
            }

            impl $kind {
                /// Returns this operation's row of the table.
                #[doc(hidden)]
                pub fn operation(&self) -> &'static Operation {
                    match self {
                        $($(Self::$variant { .. })|+ => &operations!(@row $kind $name $role $($flag)*),)*
                        $($(Self::$wrapper(wrapped) => wrapped.operation(),)+)?
                    }
                }

                /// Borrows this as an enum that can be matched with no wildcard arm.
                #[doc(hidden)]
                pub fn exhaustive(&self) -> $exhaustive<'_> {
                    match self {
                        $($(Self::$variant $(($value))? $({ $($field),* })? => {
                            $exhaustive::$variant $(($value))? $({ $($field),* })?
                        })+)*
                        $($(Self::$wrapper(wrapped) => $exhaustive::$wrapper(wrapped),)+)?
                    }
                }
            }
        )*
    };
    (@row $kind:ident $name:literal $role:ident $($flag:ident)*) => {
        Operation { name: $name, kind: OperationKind::$kind, role: GatewayRole::$role, flags: &[$(OperationFlag::$flag),*] }
    };
}

// A row gives the name, the role at the gateway, the flags, and the variant with its fields. Rows are in the order of
// the enum's variants. An operation that could name a file also needs a check in the gateway's `policy.rs`.
operations! {
    Command as ExhaustiveCommand wrapping Act(Action), Ask(Query) {
        "hello"            Watch      [Interrupts]   Hello(hello: Hello);
        "join"             Play       [NamesPlayer]  Join { player: String, stay: bool };
        "leave"            Play       []             Leave { player: Option<String> };
        "view"             Watch      [Interrupts]   View(view: View);
        "progress"         Watch      [Interrupts]   Progress(progress: Progress);
        "subscribe"        Watch      [Interrupts]   Subscribe { events: Vec<String> };
        "inspect"          Watch      [Interrupts]   Inspect;
        "pause"            Administer [Interrupts]   Pause;
        "resume"           Administer []             Resume;
        "step"             Administer [RunsTicks]    Step(step: Step);
        "speed"            Administer []             Speed { speed: f64 };
        "seek"             Administer [RunsTicks]    Seek { tick: u64, timeline: Option<u64> };
        "reset"            Administer []             Reset { seed: Option<u64> };
        "load"             Administer []             Load { scene: String };
        "save"             Administer [WaitsForDisk] Save;
        "journal"          Administer []             Journal { enabled: bool };
        "notice"           Administer [Interrupts]   Notice { text: String };
        "stop"             Administer [Interrupts]   Stop;
    }

    Action as ExhaustiveAction {
        "spawn"            Administer []             Spawn(keys: Map<String, Value>);
        "remove"           Administer []             Remove { entity: EntityRef };
        "set"              Administer []             Set(changes: Changes);
        "force"            Administer []             Force(push: Push);
        "impulse"          Administer []             Impulse(push: Push);
        "walk_to"          Administer []             WalkTo { entity: EntityRef, space: Option<String>, to: DVec3 };
        "stop_walking"     Administer []             StopWalking { entity: EntityRef };
        "attach"           Administer []             Attach { entity: EntityRef, parent: EntityRef,
                                                         position: Option<DVec3>, rotation: Option<DQuat> };
        "detach"           Administer []             Detach { entity: EntityRef };
        "flip"             Administer []             Flip { room: String, flipped: bool };
        "animate"          Administer []             Animate { entity: EntityRef, animation: Value, fade: f64 };
        "add_joint"        Administer []             AddJoint { entity: EntityRef, base: Option<EntityRef>,
                                                         joint: Value }
                                                     | AddJointWith(joint: NewJoint);
        "remove_joint"     Administer []             RemoveJoint { joint: u64 };
        "set_motor"        Administer []             SetMotor { joint: u64, motor: Value };
        "set_break_limits" Administer []             SetBreakLimits { joint: u64, break_force: Option<f64>,
                                                         break_torque: Option<f64> };
        "set_controls"     Administer []             SetControls { entity: EntityRef, controls: Map<String, Value> };
        "stage"            Administer []             Stage { entity: EntityRef };
        "decouple"         Administer []             Decouple { entity: EntityRef };
        "undock"           Administer []             Undock { entity: EntityRef };
        "open_parachute"   Administer []             OpenParachute { entity: EntityRef };
        "cut_parachute"    Administer []             CutParachute { entity: EntityRef };
        "set_fuel"         Administer []             SetFuel { entity: EntityRef, fuel: f64 };
        "set_wind"         Administer []             SetWind { space: Option<String>, wind: DVec3 };
        "board"            Administer []             Board { entity: EntityRef, player: String };
        "disembark"        Administer []             Disembark { player: String };
        "plan"             Administer []             Plan(plan: Plan);
        "clear_plan"       Administer []             ClearPlan { entity: EntityRef };
        "transfer"         Administer []             Transfer { entity: EntityRef, space: String };
        "add_space"        Administer []             AddSpace(keys: Map<String, Value>);
        "remove_space"     Administer []             RemoveSpace { space: String };
        "warp"             Administer []             Warp { factor: f64 };
        "input"            Play       []             Input(change: InputChange);
        "command"          Play       [NamesPlayer]  Command { name: String, args: Value, player: Option<String> };
        "hud"              Administer []             Hud { text: String, player: Option<String> };
        "attribute"        Administer []             Attribute { entity: EntityRef, name: String,
                                                         value: Option<Datum> };
        "emit"             Administer []             Emit { name: String, entity: Option<EntityRef>,
                                                         space: Option<String>, position: Option<DVec3>,
                                                         value: Option<Datum> };
        "line"             Administer []             Line { space: Option<String>, from: DVec3, to: DVec3,
                                                         color: Option<Vec3> };
    }

    Query as ExhaustiveQuery {
        "get"              Watch      []             Get { entity: EntityRef };
        "entities"         Administer [Listing]      Entities { after: Option<EntityId>, limit: Option<usize> };
        "cast_ray"         Watch      []             CastRay(ray: Ray);
        "cast_shape"       Administer []             CastShape { shape: Value, rotation: DQuat, ray: Ray };
        "find_path"        Administer [Pathfinding]  FindPath(request: Journey);
        "sector"           Watch      []             Sector { space: Option<String>, room: Option<String>,
                                                         position: DVec3 };
        "rooms"            Watch      [Listing]      Rooms;
        "spaces"           Watch      [Listing]      Spaces;
        "convert"          Watch      []             Convert { from: Option<String>, to: Option<String>, cell: Cell,
                                                         position: DVec3, velocity: DVec3, direction: Option<DVec3> };
        "vehicle"          Administer [Listing]      Vehicle { entity: EntityRef };
        "air"              Watch      []             Air(place: Place);
        "water"            Administer []             Water(place: Place);
        "geodetic"         Watch      []             Geodetic(site: Site);
        "predict"          Administer [Pathfinding]  Predict(plan: Plan);
        "players"          Watch      [Listing]      Players;
        "joints"           Administer [Listing]      Joints;
        "hash"             Administer []             Hash;
    }
}

#[cfg(test)]
mod tests {
    use std::fmt;

    use serde::de::value::MapDeserializer;
    use serde::de::{self, DeserializeOwned};

    use super::*;

    /// Returns the `op` names that `T` deserialises from. serde lists them when it meets an unknown one.
    fn serde_names<T: DeserializeOwned>() -> &'static [&'static str] {
        #[derive(Debug, thiserror::Error)]
        #[error("expected one of {0:?}")]
        struct Expected(&'static [&'static str]);

        impl de::Error for Expected {
            fn custom<M: fmt::Display>(_: M) -> Self {
                Self(&[])
            }

            fn unknown_variant(_: &str, expected: &'static [&'static str]) -> Self {
                Self(expected)
            }
        }

        let nameless = MapDeserializer::<_, Expected>::new([("op", "")].into_iter());
        T::deserialize(nameless).err().map_or(&[], |expected| expected.0)
    }

    #[test]
    fn the_table_has_the_names_that_serde_reads_and_none_twice() {
        let names = |kind| Vec::from_iter(OPERATIONS.iter().filter(|row| row.kind == kind).map(|row| row.name));
        assert_eq!(names(OperationKind::Command), serde_names::<Command>());
        assert_eq!(names(OperationKind::Action), serde_names::<Action>());
        assert_eq!(names(OperationKind::Query), serde_names::<Query>());
        assert!(OPERATIONS.iter().all(|row| Operation::find(row.name) == Some(row)));
    }
}
