//! What the control operations do to a world: actions, queries, and the events that clients are sent.
//!
//! This folder translates between the JSON of requests and the methods of [`World`](crate::world::World). It keeps no
//! state, and knows nothing of connections or of history.

mod actions;
mod coordinate_queries;
mod events;
mod name_lookup;
mod queries;
mod vehicles;

pub use actions::{apply_action, apply_spawn, refused_in_step, resolve_spawn};
pub use coordinate_queries::space_states;
pub use events::{ClientEvent, EventFilter};
pub use name_lookup::find_player;
pub use queries::{answer_query, entity_state, format_hash};
