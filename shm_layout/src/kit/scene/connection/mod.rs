//! A renderer's connection to a running world. A [`LoaderThread`] receives packets, and a [`PlayerClient`] sends
//! input.

mod control_session;
mod input_bindings;
mod input_state;
mod loader_thread;
mod player_client;
mod sync;

pub use input_bindings::InputBindings;
pub use input_state::InputState;
pub use loader_thread::{LoadParams, LoaderThread, control_view};
pub use player_client::PlayerClient;
