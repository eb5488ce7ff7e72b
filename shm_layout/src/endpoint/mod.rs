//! The two ends of the boundary: what a simulation holds, and what its renderers and clients hold.

mod reader;
mod writer;

pub use reader::{Link, Reader, ReaderStats};
pub use writer::Writer;
