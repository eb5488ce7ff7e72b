//! The messages of the control socket: one JSON object a line, in both directions.
//!
//! A client sends [`Request`]s. The simulation sends [`Message`]s: a [`Reply`] to each request, in
//! the order of the requests, and the [`Notification`]s that the client subscribed to.
//!
//! Later releases may add operations, and fields to any struct here. So end a struct's literal with
//! `..Default::default()`, and its pattern with `..`. A hidden field has the compiler insist on both. The fields that
//! a variant has inline never change: where its operation gains an argument, it gets a second variant.

mod action;
mod command;
mod controls;
mod growth;
mod message;
mod query;
mod request;
mod results;
mod streaming;

pub use action::{Action, Changes, EntityRef, InputChange, NewJoint, Push};
pub use command::{Command, Hello, Progress, Step, View};
pub use controls::{Axis, AxisKind, Binding, Button, Controls, MouseButton, Source};
pub use message::{ErrorCode, Message, Notification, Refusal, Reply};
pub use query::{Journey, Query, Ray};
pub use request::Request;
pub use results::{
    ClientInfo, Counts, EntityState, Inspection, Joined, Reading, SpaceState, Stepped, TickTimes, Welcome,
};
pub use streaming::{CellCounts, Streaming, size_text};

/// The version of these messages. New operations and new fields of replies don't raise it.
pub const VERSION: u32 = 1;
