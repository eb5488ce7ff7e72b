//! The messages of the control socket: one JSON object a line, in both directions.
//!
//! A client sends [`Request`]s. The simulation sends [`Message`]s: a [`Reply`] to each request, in
//! the order of the requests, and the [`Notification`]s that the client subscribed to.
//!
//! Later releases may add operations, and fields to any struct here. So end a struct literal with
//! `..Default::default()`, and a struct pattern with `..`. A hidden field makes the compiler require both. The inline
//! fields of an enum variant never change: an operation that gains an argument gets a second variant.

mod action;
mod command;
mod controls;
mod forward_compat;
mod message;
#[doc(hidden)]
pub mod operations;
mod query;
mod request;
mod results;
mod streaming;

pub use action::{Action, Changes, EntityRef, InputChange, NewJoint, Plan, Push};
pub use command::{Command, Hello, Progress, Step, VERSION, View};
pub use controls::{Axis, AxisKind, Binding, Button, Controls, MouseButton, Source};
pub use message::{ErrorCode, Message, Notification, Refusal, Reply};
pub use query::{Journey, Place, Query, Ray, Site};
pub use request::Request;
pub use results::{
    ClientInfo, Counts, EntityState, Inspection, Joined, Reading, SpaceState, StageTime, Stepped, TickTimes, Welcome,
};
pub use streaming::{CellCounts, Streaming, size_text};
