//! The subcommands of `ctl` for vehicles, air, water and predicted paths.

use clap::{Args, Subcommand};
use serde_json::{Value, json};

use super::values::{self, object};

#[derive(Clone, Debug, Subcommand)]
pub enum VehicleSubcommand {
    /// Show a vehicle's controls, fuel, thrust and wheels.
    Vehicle { entity: String },
    /// Change some of a vehicle's controls: set-controls car throttle=1 steer=-0.2
    SetControls {
        entity: String,
        #[arg(value_name = "KEY=VALUE", required = true)]
        controls: Vec<String>,
    },
    /// Fire a vehicle's next stage.
    Stage { entity: String },
    /// Fire an entity's decoupler.
    Decouple { entity: String },
    /// Have an entity's docking port let go.
    Undock { entity: String },
    /// Open an entity's parachute.
    OpenParachute { entity: String },
    /// Cut an entity's parachute away.
    CutParachute { entity: String },
    /// Set the kilograms of fuel in an entity's tank.
    SetFuel {
        entity: String,
        #[arg(value_parser = values::number, allow_negative_numbers = true)]
        fuel: f64,
    },
    /// Put a player into an entity's seat: board ada car
    Board { player: String, entity: String },
    /// Have a player step out of their seat.
    Disembark { player: String },
    /// Show the air at an entity or a position: air 0,9000,0
    Air(PlaceArgs),
    /// Show the water at an entity or a position.
    Water(PlaceArgs),
    /// Set the wind, in metres a second: set-wind 8,0,0
    SetWind {
        #[arg(value_name = "X,Y,Z", value_parser = values::vector, allow_hyphen_values = true)]
        wind: [f64; 3],
        /// The space that has the air. The root by default.
        #[arg(long)]
        space: Option<String>,
    },
    /// Show where a body will go: predict probe --burn at=600,prograde=3100 --target-space moon
    Predict(PlanArgs),
    /// Keep such a plan with a body, and have renderers draw its path.
    Plan(PlanArgs),
    /// Take a body's plan away.
    ClearPlan { entity: String },
}

impl VehicleSubcommand {
    /// Returns the request's `op` and its other fields.
    pub fn to_json(&self) -> Result<(&'static str, Value), String> {
        Ok(match self {
            Self::Vehicle { entity } => ("vehicle", json!({"entity": entity})),
            Self::SetControls { entity, controls } => {
                ("set_controls", json!({"entity": entity, "controls": object(controls)?}))
            }
            Self::Stage { entity } => ("stage", json!({"entity": entity})),
            Self::Decouple { entity } => ("decouple", json!({"entity": entity})),
            Self::Undock { entity } => ("undock", json!({"entity": entity})),
            Self::OpenParachute { entity } => ("open_parachute", json!({"entity": entity})),
            Self::CutParachute { entity } => ("cut_parachute", json!({"entity": entity})),
            Self::SetFuel { entity, fuel } => ("set_fuel", json!({"entity": entity, "fuel": fuel})),
            Self::Board { player, entity } => ("board", json!({"player": player, "entity": entity})),
            Self::Disembark { player } => ("disembark", json!({"player": player})),
            Self::Air(place) => ("air", place.to_json()),
            Self::Water(place) => ("water", place.to_json()),
            Self::SetWind { wind, space } => ("set_wind", json!({"wind": wind, "space": space})),
            Self::Predict(plan) => ("predict", plan.to_json()?),
            Self::Plan(plan) => ("plan", plan.to_json()?),
            Self::ClearPlan { entity } => ("clear_plan", json!({"entity": entity})),
        })
    }
}

#[derive(Clone, Debug, Args)]
pub struct PlaceArgs {
    #[arg(value_name = "ENTITY|X,Y,Z", allow_hyphen_values = true)]
    place: String,
    /// The space of a position. The root by default.
    #[arg(long)]
    space: Option<String>,
}

impl PlaceArgs {
    fn to_json(&self) -> Value {
        match values::vector(&self.place) {
            Ok(position) => json!({"position": position, "space": self.space}),
            Err(_) => json!({"entity": self.place, "space": self.space}),
        }
    }
}

#[derive(Clone, Debug, Args)]
pub struct PlanArgs {
    entity: String,
    /// A burn: `at` on the spaces' clock, and any of `prograde`, `normal` and `radial`. Give it once for each.
    #[arg(long, value_name = "KEY=VALUE,...")]
    burn: Vec<String>,
    /// An entity to find the closest approach to.
    #[arg(long, value_name = "ENTITY")]
    target: Option<String>,
    /// A space to find the closest approach to.
    #[arg(long, value_name = "SPACE")]
    target_space: Option<String>,
    /// How far to look ahead.
    #[arg(long, value_parser = values::number)]
    seconds: Option<f64>,
}

impl PlanArgs {
    fn to_json(&self) -> Result<Value, String> {
        let Self { entity, burn, target, target_space, seconds } = self;
        let burns = burn.iter().map(|keys| object(&Vec::from_iter(keys.split(',').map(String::from))));
        let burns = Some(burns.collect::<Result<Vec<_>, _>>()?).filter(|burns| !burns.is_empty());
        Ok(
            json!({"entity": entity, "burns": burns, "target": target, "target_space": target_space, "seconds": seconds}),
        )
    }
}
