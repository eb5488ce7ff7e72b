//! The subcommands of `ctl` that only change what renderers show: text, animation, attributes, one-shot events and
//! debug lines.

use clap::Subcommand;
use serde_json::{Value, json};

use super::values;

#[derive(Clone, Debug, Subcommand)]
pub enum SignalSubcommand {
    /// Show a message in every window, or clear it.
    Notice { text: Option<String> },
    /// Replace the text on the screen.
    Hud {
        text: String,
        /// Who sees it. Everyone by default.
        #[arg(long)]
        player: Option<String>,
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
}

impl SignalSubcommand {
    /// Returns the request's `op` and its other fields.
    pub fn to_json(&self) -> Result<(&'static str, Value), String> {
        Ok(match self {
            Self::Notice { text } => ("notice", json!({"text": text.as_deref().unwrap_or_default()})),
            Self::Hud { text, player } => ("hud", json!({"text": text, "player": player})),
            Self::Animate { entity, clips, fade } => {
                let clip = |text: &String| if text.starts_with('{') { values::json(text) } else { Ok(json!(text)) };
                let clips: Vec<Value> = clips.iter().map(clip).collect::<Result<_, _>>()?;
                ("animate", json!({"entity": entity, "animation": clips, "fade": fade}))
            }
            Self::Attribute { entity, attribute: name, value } => {
                ("attribute", json!({"entity": entity, "name": name, "value": value.as_deref().map(values::value)}))
            }
            Self::Emit { event: name, entity, at, space, value } => {
                let value = value.as_deref().map(values::value);
                ("emit", json!({"name": name, "entity": entity, "position": at, "space": space, "value": value}))
            }
            Self::Line { from, to, color, space } => {
                ("line", json!({"from": from, "to": to, "color": color, "space": space}))
            }
        })
    }
}
