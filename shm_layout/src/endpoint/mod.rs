//! The two ends of the boundary: what a simulation holds, and what its renderers and clients hold.

mod control_client;
mod reader;
mod writer;

pub use control_client::{ControlClient, ControlError};
pub use reader::{Link, Reader, ReaderStats};
pub use writer::Writer;
