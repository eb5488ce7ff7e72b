//! The endpoints of the transport: the simulation's writer, a renderer's reader, and the control socket's client.

mod control_client;
mod reader;
mod writer;

pub use control_client::{ControlClient, ControlError};
pub use reader::{Link, Reader, ReaderStats};
pub use writer::Writer;
