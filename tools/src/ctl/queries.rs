//! The subcommands of `ctl` that ask about the world.

use clap::{Args, Subcommand};
use serde_json::{Value, json};

use super::values::{self, object};

#[derive(Clone, Debug, Subcommand)]
pub enum QuerySubcommand {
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
    CastRay(RayArgs),
    /// Show the first thing that a moving shape meets: cast-shape 0,10,0 0,-1,0 sphere=0.5
    CastShape {
        #[command(flatten)]
        ray: RayArgs,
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
    /// List the players.
    Players,
    /// List the joints.
    Joints,
    /// Show the state hash.
    Hash,
}

impl QuerySubcommand {
    /// Returns the request's `op` and its other fields.
    pub fn to_json(&self) -> Result<(&'static str, Value), String> {
        Ok(match self {
            Self::Get { entity } => ("get", json!({"entity": entity})),
            Self::Entities { after, limit } => ("entities", json!({"after": after, "limit": limit})),
            Self::CastRay(ray) => ("cast_ray", ray.to_json()),
            Self::CastShape { ray, shape } => ("cast_shape", json!({"shape": object(shape)?, "ray": ray.to_json()})),
            Self::FindPath { from, to, keys } => {
                let ends = [("from".into(), json!(from)), ("to".into(), json!(to))];
                ("find_path", object(keys)?.into_iter().chain(ends).collect())
            }
            Self::Players => ("players", json!({})),
            Self::Joints => ("joints", json!({})),
            Self::Hash => ("hash", json!({})),
        })
    }
}

#[derive(Clone, Debug, Args)]
pub struct RayArgs {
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
    /// Meet only what is in one of these collision layers.
    #[arg(long, value_name = "N,N,...", value_delimiter = ',')]
    layers: Option<Vec<i64>>,
}

impl RayArgs {
    fn to_json(&self) -> Value {
        let Self { origin, direction, reach, ignore, space, layers } = self;
        json!({"origin": origin, "direction": direction, "reach": reach, "ignore": ignore, "space": space, "layers": layers})
    }
}
