//! The gateway, `farfield serve`, which serves a running world to browsers and mirrors over WebSockets.

mod access_urls;
mod args;
mod blob_sender;
mod channels;
mod command;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod listener;
mod metrics;
mod packet_feed;
mod page;
mod policy;
mod routes;
mod send_window;
mod session;
mod shared_state;
mod site_url;
mod snapshot;
mod tokens;

pub use args::ServeArgs;
pub use command::serve;
