//! The subcommands of `ctl`, and the request that each stands for.

use clap::builder::BoolishValueParser;
use clap::{ArgAction, Args, Subcommand};
use serde_json::{Map, Value, json};

use super::spaces::SpaceOperation;
use super::values::{self, object, value_or_object};

#[derive(Clone, Debug, Subcommand)]
pub enum Operation {
    /// Stop the clock.
    Pause,
    /// Start the clock.
    Resume,
    /// Run ticks as fast as possible, then stay paused.
    Step {
        /// How many.
        #[arg(default_value_t = 1)]
        ticks: u64,
        /// A request to apply first. All are applied, or none.
        #[arg(long = "action", value_name = "JSON", value_parser = values::json)]
        actions: Vec<Value>,
        /// An entity to show afterwards.
        #[arg(long, value_name = "ENTITY")]
        get: Vec<String>,
        /// A kind of event to show, or '*'.
        #[arg(long = "event", value_name = "KIND")]
        events: Vec<String>,
    },
    /// Set the pace: 1 is real time, and 0 is as fast as possible.
    Speed {
        #[arg(value_parser = values::number, allow_negative_numbers = true)]
        speed: f64,
    },
    /// Move a replay to a tick.
    Seek {
        tick: u64,
        /// The recorded timeline, if several have that tick.
        #[arg(long)]
        timeline: Option<u64>,
    },
    /// Start the scene again at tick 0.
    Reset {
        /// For the world's random numbers. The last one by default.
        #[arg(long)]
        seed: Option<u64>,
    },
    /// Change to a built-in scene, or back to the one that the world was started with.
    Load { scene: String },
    /// Write a checkpoint now.
    Save,
    /// Turn the keeping of history on or off.
    Journal {
        #[arg(value_name = "on|off", action = ArgAction::Set, value_parser = BoolishValueParser::new())]
        enabled: bool,
    },
    /// Show a message in every window, or clear it.
    Notice { text: Option<String> },
    /// Save, and end the simulation.
    Stop,
    /// Make an entity from a scene's keys: spawn shape.box=1,1,1 body=dynamic position=0,9,0
    Spawn {
        #[arg(value_name = "KEY=VALUE", required = true)]
        keys: Vec<String>,
    },
    /// Blend clips of an entity's model, each a name or a JSON object. With none, it returns to rest.
    Animate {
        entity: String,
        #[arg(value_name = "CLIP")]
        clips: Vec<String>,
        /// Seconds to change over.
        #[arg(long, default_value_t = 0.25, value_parser = values::number)]
        fade: f64,
    },
    /// Remove an entity, given by name or as '#42'.
    Remove { entity: String },
    /// Change an entity's space, position, rotation, velocity, spin, acceleration, color or data: set crate velocity=0,5,0
    Set {
        entity: String,
        #[arg(value_name = "KEY=VALUE", required = true)]
        changes: Vec<String>,
    },
    /// Push a body for the next tick, in newtons.
    Force(Push),
    /// Strike a body, in newton seconds.
    Impulse(Push),
    /// Send a character to a point, by a way that it finds itself: walk-to guard 20,0,5
    WalkTo {
        entity: String,
        #[arg(value_parser = values::vector, allow_hyphen_values = true)]
        to: [f64; 3],
    },
    /// End a character's walk.
    StopWalking { entity: String },
    /// Swap the alternate rooms of the level that has a room in, or back out.
    Flip {
        room: String,
        #[arg(value_name = "on|off", action = ArgAction::Set, value_parser = BoolishValueParser::new())]
        flipped: bool,
    },
    /// Show the floor, ceiling and behaviours at a point of a level: sector 13,1,23
    Sector {
        #[arg(value_parser = values::vector, allow_hyphen_values = true)]
        position: [f64; 3],
        /// The room to ask from, where rooms overlap.
        #[arg(long)]
        room: Option<String>,
        /// The level's space.
        #[arg(long)]
        space: Option<String>,
    },
    /// List the rooms of every level.
    Rooms,
    /// Join a body to another, or to the world: add-joint door hinge.anchor=0,0,0 hinge.axis=0,1,0
    AddJoint {
        entity: String,
        /// `fixed`, or the keys of a hinge, slider or spring.
        #[arg(value_name = "KEY=VALUE", required = true)]
        joint: Vec<String>,
        /// The entity to hold it to.
        #[arg(long, value_name = "ENTITY")]
        base: Option<String>,
    },
    /// Remove a joint.
    RemoveJoint { joint: u64 },
    /// Drive a hinge or slider, or with no keys let it go: set-motor 1 speed.speed=2 speed.max_force=500
    SetMotor {
        joint: u64,
        #[arg(value_name = "KEY=VALUE")]
        motor: Vec<String>,
    },
    /// Add a player, who stays until `leave`.
    Join { player: String },
    /// Take a player out.
    Leave { player: String },
    /// Set a player's buttons and axes: input ada jump=true move_y=1
    Input {
        player: String,
        #[arg(value_name = "CONTROL=VALUE", required = true)]
        controls: Vec<String>,
    },
    /// Give the game one of its own commands.
    Command {
        command: String,
        /// One value, or several keys.
        #[arg(value_name = "KEY=VALUE", allow_negative_numbers = true)]
        args: Vec<String>,
        /// Whom it is from.
        #[arg(long)]
        player: Option<String>,
    },
    /// Replace the text on the screen.
    Hud {
        text: String,
        /// Who sees it. Everyone by default.
        #[arg(long)]
        player: Option<String>,
    },
    /// Put a value on an entity for renderers, or with none clear it: attribute engine glow 0.8
    Attribute {
        entity: String,
        attribute: String,
        #[arg(allow_hyphen_values = true)]
        value: Option<String>,
    },
    /// Tell renderers of a one-shot event: emit explosion --entity barrel --value 12
    Emit {
        event: String,
        /// The entity that it concerns, and happens at.
        #[arg(long)]
        entity: Option<String>,
        /// Where it happens instead.
        #[arg(long, value_name = "X,Y,Z", value_parser = values::vector, allow_hyphen_values = true)]
        at: Option<[f64; 3]>,
        /// The space of that place.
        #[arg(long, requires = "at")]
        space: Option<String>,
        /// A flag, a number, three numbers or text.
        #[arg(long, allow_hyphen_values = true)]
        value: Option<String>,
    },
    /// Draw a debug line until the next tick.
    Line {
        #[arg(value_parser = values::vector, allow_hyphen_values = true)]
        from: [f64; 3],
        #[arg(value_parser = values::vector, allow_hyphen_values = true)]
        to: [f64; 3],
        /// Linear RGB.
        #[arg(long, value_name = "R,G,B", value_parser = values::vector)]
        color: Option<[f64; 3]>,
        /// The space of both ends. The root by default.
        #[arg(long)]
        space: Option<String>,
    },
    /// Show an entity.
    Get { entity: String },
    /// List a page of entities.
    Entities {
        /// The `next` of the page before.
        #[arg(long, value_name = "#ID")]
        after: Option<String>,
        /// The most to list.
        #[arg(long)]
        limit: Option<usize>,
    },
    /// Show the first thing along a ray: cast-ray 0,10,0 0,-1,0
    CastRay(Ray),
    /// Show the first thing that a moving shape meets: cast-shape 0,10,0 0,-1,0 sphere=0.5
    CastShape {
        #[command(flatten)]
        ray: Ray,
        #[arg(value_name = "KEY=VALUE", required = true)]
        shape: Vec<String>,
    },
    /// Show a way over the ground: find-path 0,0,0 20,0,5 radius=0.5
    FindPath {
        #[arg(value_parser = values::vector, allow_hyphen_values = true)]
        from: [f64; 3],
        #[arg(value_parser = values::vector, allow_hyphen_values = true)]
        to: [f64; 3],
        /// Any of space, entity, radius, height, step_height, max_slope, snap and max_length.
        #[arg(value_name = "KEY=VALUE")]
        keys: Vec<String>,
    },
    #[command(flatten)]
    Space(SpaceOperation),
    /// List the players.
    Players,
    /// List the joints.
    Joints,
    /// Show the state hash.
    Hash,
    /// Print events as they happen, one JSON object a line.
    Events {
        /// Their kinds.
        #[arg(default_value = "*")]
        kinds: Vec<String>,
        /// Stop after this many.
        #[arg(long)]
        count: Option<u64>,
    },
    /// Send any request: raw '{"op": "inspect"}'
    Raw {
        #[arg(value_name = "JSON", value_parser = values::json)]
        request: Value,
    },
}

#[derive(Clone, Debug, Args)]
pub struct Push {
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

#[derive(Clone, Debug, Args)]
pub struct Ray {
    #[arg(value_parser = values::vector, allow_hyphen_values = true)]
    origin: [f64; 3],
    #[arg(value_parser = values::vector, allow_hyphen_values = true)]
    direction: [f64; 3],
    /// Its length in metres.
    #[arg(long, default_value_t = 1000.0, value_parser = values::number)]
    reach: f64,
    /// An entity to pass through.
    #[arg(long, value_name = "ENTITY")]
    ignore: Option<String>,
    /// The space that it lies in. The root by default.
    #[arg(long)]
    space: Option<String>,
}

impl Operation {
    pub fn to_json(&self) -> Result<Value, String> {
        let (op, mut fields) = match self {
            Self::Pause => ("pause", json!({})),
            Self::Resume => ("resume", json!({})),
            Self::Step { ticks, actions, get, events } => {
                let queries: Value = get.iter().map(|entity| json!({"op": "get", "entity": entity})).collect();
                ("step", json!({"ticks": ticks, "actions": actions, "queries": queries, "events": events}))
            }
            Self::Speed { speed } => ("speed", json!({"speed": speed})),
            Self::Seek { tick, timeline } => ("seek", json!({"tick": tick, "timeline": timeline})),
            Self::Reset { seed } => ("reset", json!({"seed": seed})),
            Self::Load { scene } => ("load", json!({"scene": scene})),
            Self::Save => ("save", json!({})),
            Self::Journal { enabled } => ("journal", json!({"enabled": enabled})),
            Self::Notice { text } => ("notice", json!({"text": text.as_deref().unwrap_or_default()})),
            Self::Stop => ("stop", json!({})),
            Self::Spawn { keys } => ("spawn", with_absolute_model(object(keys)?).into()),
            Self::Animate { entity, clips, fade } => {
                let clip = |text: &String| if text.starts_with('{') { values::json(text) } else { Ok(json!(text)) };
                let clips: Vec<Value> = clips.iter().map(clip).collect::<Result<_, _>>()?;
                ("animate", json!({"entity": entity, "animation": clips, "fade": fade}))
            }
            Self::Remove { entity } => ("remove", json!({"entity": entity})),
            Self::Set { entity, changes } => {
                ("set", object(changes)?.into_iter().chain([("entity".into(), json!(entity))]).collect())
            }
            Self::Force(push) => ("force", push.to_json()),
            Self::Impulse(push) => ("impulse", push.to_json()),
            Self::WalkTo { entity, to } => ("walk_to", json!({"entity": entity, "to": to})),
            Self::StopWalking { entity } => ("stop_walking", json!({"entity": entity})),
            Self::AddJoint { entity, joint, base } => {
                ("add_joint", json!({"entity": entity, "base": base, "joint": value_or_object(joint)?}))
            }
            Self::RemoveJoint { joint } => ("remove_joint", json!({"joint": joint})),
            Self::SetMotor { joint, motor } => ("set_motor", json!({"joint": joint, "motor": value_or_object(motor)?})),
            Self::Join { player } => ("join", json!({"player": player, "stay": true})),
            Self::Leave { player } => ("leave", json!({"player": player})),
            Self::Input { player, controls } => {
                let (buttons, axes): (Map<_, _>, Map<_, _>) =
                    object(controls)?.into_iter().partition(|(_, value)| value.is_boolean());
                ("input", json!({"player": player, "buttons": buttons, "axes": axes}))
            }
            Self::Command { command, args, player } => {
                ("command", json!({"name": command, "args": value_or_object(args)?, "player": player}))
            }
            Self::Hud { text, player } => ("hud", json!({"text": text, "player": player})),
            Self::Line { from, to, color, space } => {
                ("line", json!({"from": from, "to": to, "color": color, "space": space}))
            }
            Self::Attribute { entity, attribute: name, value } => {
                ("attribute", json!({"entity": entity, "name": name, "value": value.as_deref().map(values::value)}))
            }
            Self::Emit { event: name, entity, at, space, value } => {
                let value = value.as_deref().map(values::value);
                ("emit", json!({"name": name, "entity": entity, "position": at, "space": space, "value": value}))
            }
            Self::Get { entity } => ("get", json!({"entity": entity})),
            Self::Entities { after, limit } => ("entities", json!({"after": after, "limit": limit})),
            Self::CastRay(ray) => ("cast_ray", ray.to_json()),
            Self::CastShape { ray, shape } => ("cast_shape", json!({"shape": object(shape)?, "ray": ray.to_json()})),
            Self::FindPath { from, to, keys } => {
                let ends = [("from".into(), json!(from)), ("to".into(), json!(to))];
                ("find_path", object(keys)?.into_iter().chain(ends).collect())
            }
            Self::Flip { room, flipped } => ("flip", json!({"room": room, "flipped": flipped})),
            Self::Sector { position, room, space } => {
                ("sector", json!({"position": position, "room": room, "space": space}))
            }
            Self::Rooms => ("rooms", json!({})),
            Self::Space(operation) => operation.to_json()?,
            Self::Players => ("players", json!({})),
            Self::Joints => ("joints", json!({})),
            Self::Hash => ("hash", json!({})),
            Self::Events { kinds, .. } => ("subscribe", json!({"events": kinds})),
            Self::Raw { request } => return Ok(request.clone()),
        };
        fields["op"] = op.into();
        Ok(fields)
    }
}

impl Push {
    fn to_json(&self) -> Value {
        json!({"entity": self.entity, "linear": self.linear, "angular": self.angular.unwrap_or_default(), "at": self.at})
    }
}

impl Ray {
    fn to_json(&self) -> Value {
        let Self { origin, direction, reach, ignore, space } = self;
        json!({"origin": origin, "direction": direction, "reach": reach, "ignore": ignore, "space": space})
    }
}

/// The simulation's working folder isn't this one.
fn with_absolute_model(mut keys: Map<String, Value>) -> Map<String, Value> {
    if let Some(Value::String(model)) = keys.get_mut("model")
        && let Some(absolute) = std::path::absolute(&model).ok().as_deref().and_then(|path| path.to_str())
    {
        *model = absolute.into();
    }
    keys
}
