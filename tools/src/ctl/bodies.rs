//! The subcommands of `ctl` that create, move and connect bodies.

use clap::{Args, Subcommand};
use serde_json::{Map, Value, json};

use super::values::{self, object, value_or_object};

#[derive(Clone, Debug, Subcommand)]
pub enum BodySubcommand {
    /// Make an entity from a scene's keys: spawn shape.box=1,1,1 body=dynamic position=0,9,0
    Spawn {
        #[arg(value_name = "KEY=VALUE", required = true)]
        keys: Vec<String>,
    },
    /// Remove an entity, given by name or as '#42'.
    Remove { entity: String },
    /// Change an entity's space, position, rotation, velocity, spin, acceleration, mass, centre_of_mass, inertia,
    /// layers, collides_with, color or data: set crate velocity=0,5,0
    Set {
        entity: String,
        #[arg(value_name = "KEY=VALUE", required = true)]
        changes: Vec<String>,
    },
    /// Push a body for the next tick, in newtons.
    Force(PushArgs),
    /// Strike a body, in newton seconds.
    Impulse(PushArgs),
    /// Send a character to a point, by a way that it finds itself: walk-to guard 20,0,5
    WalkTo {
        entity: String,
        #[arg(value_parser = values::vector, allow_hyphen_values = true)]
        to: [f64; 3],
    },
    /// End a character's walk.
    StopWalking { entity: String },
    /// Have an entity follow another exactly: attach lamp ship --at 0,2,0
    Attach {
        entity: String,
        parent: String,
        /// Its position in the parent's own axes. Without one, it stays where it is.
        #[arg(long, value_parser = values::vector, allow_hyphen_values = true)]
        at: Option<[f64; 3]>,
    },
    /// Let go of an attached entity.
    Detach { entity: String },
    /// Join a body to another, or to the world: add-joint door hinge.anchor=0,0,0 hinge.axis=0,1,0
    AddJoint {
        entity: String,
        /// `fixed`, or the keys of a hinge, slider, spring, ball or rope.
        #[arg(value_name = "KEY=VALUE", required = true)]
        joint: Vec<String>,
        /// The entity to hold it to.
        #[arg(long, value_name = "ENTITY")]
        base: Option<String>,
        /// A key of its motor, as for set-motor. Give it once for each.
        #[arg(long, value_name = "KEY=VALUE")]
        motor: Vec<String>,
        #[command(flatten)]
        limits: BreakLimitArgs,
    },
    /// Remove a joint.
    RemoveJoint { joint: u64 },
    /// Drive a hinge or slider, or with no keys let it go: set-motor 1 speed.speed=2 speed.max_force=500
    SetMotor {
        joint: u64,
        #[arg(value_name = "KEY=VALUE")]
        motor: Vec<String>,
    },
    /// Set the loads past which a joint breaks, or with neither let it bear any: set-break-limits 1 --break-force 5000
    SetBreakLimits {
        joint: u64,
        #[command(flatten)]
        limits: BreakLimitArgs,
    },
}

impl BodySubcommand {
    /// Returns the request's `op` and its other fields.
    pub fn to_json(&self) -> Result<(&'static str, Value), String> {
        Ok(match self {
            Self::Spawn { keys } => ("spawn", with_absolute_model(with_layer_lists(object(keys)?)).into()),
            Self::Remove { entity } => ("remove", json!({"entity": entity})),
            Self::Set { entity, changes } => {
                let changes = with_layer_lists(object(changes)?);
                ("set", changes.into_iter().chain([("entity".into(), json!(entity))]).collect())
            }
            Self::Force(push) => ("force", push.to_json()),
            Self::Impulse(push) => ("impulse", push.to_json()),
            Self::WalkTo { entity, to } => ("walk_to", json!({"entity": entity, "to": to})),
            Self::StopWalking { entity } => ("stop_walking", json!({"entity": entity})),
            Self::Attach { entity, parent, at } => {
                ("attach", json!({"entity": entity, "parent": parent, "position": at}))
            }
            Self::Detach { entity } => ("detach", json!({"entity": entity})),
            Self::AddJoint { entity, joint, base, motor, limits } => {
                let (joint, motor) = (value_or_object(joint)?, value_or_object(motor)?);
                ("add_joint", limits.added_to(json!({"entity": entity, "base": base, "joint": joint, "motor": motor})))
            }
            Self::SetBreakLimits { joint, limits } => ("set_break_limits", limits.added_to(json!({"joint": joint}))),
            Self::RemoveJoint { joint } => ("remove_joint", json!({"joint": joint})),
            Self::SetMotor { joint, motor } => ("set_motor", json!({"joint": joint, "motor": value_or_object(motor)?})),
        })
    }
}

#[derive(Clone, Debug, Args)]
pub struct BreakLimitArgs {
    /// The force past which it breaks.
    #[arg(long, value_name = "NEWTONS", value_parser = values::number)]
    break_force: Option<f64>,
    /// The torque about its anchor past which it breaks.
    #[arg(long, value_name = "NEWTON_METRES", value_parser = values::number)]
    break_torque: Option<f64>,
}

impl BreakLimitArgs {
    fn added_to(&self, mut fields: Value) -> Value {
        (fields["break_force"], fields["break_torque"]) = (json!(self.break_force), json!(self.break_torque));
        fields
    }
}

#[derive(Clone, Debug, Args)]
pub struct PushArgs {
    entity: String,
    #[arg(value_name = "X,Y,Z", value_parser = values::vector, allow_hyphen_values = true)]
    linear: [f64; 3],
    /// Where it acts. The centre of mass by default.
    #[arg(long, value_name = "X,Y,Z", value_parser = values::vector, allow_hyphen_values = true)]
    at: Option<[f64; 3]>,
    /// A part that turns the body.
    #[arg(long, value_name = "X,Y,Z", value_parser = values::vector, allow_hyphen_values = true)]
    angular: Option<[f64; 3]>,
}

impl PushArgs {
    fn to_json(&self) -> Value {
        json!({"entity": self.entity, "linear": self.linear, "angular": self.angular.unwrap_or_default(), "at": self.at})
    }
}

/// Wraps a single layer in a list, since `layers=3` has no comma to show that it is one.
fn with_layer_lists(mut keys: Map<String, Value>) -> Map<String, Value> {
    for (_, layer) in keys.iter_mut().filter(|(key, _)| ["layers", "collides_with"].contains(&key.as_str())) {
        if layer.is_number() {
            *layer = json!([layer.take()]);
        }
    }
    keys
}

/// Makes the model's path absolute, since the simulation has another working directory.
fn with_absolute_model(mut keys: Map<String, Value>) -> Map<String, Value> {
    if let Some(Value::String(model)) = keys.get_mut("model")
        && let Some(absolute) = std::path::absolute(&model).ok().as_deref().and_then(|path| path.to_str())
    {
        *model = absolute.into();
    }
    keys
}
