//! Packets as differences from the one before.
//!
//! Every section is a table of 32-bit words. Each row is matched to a row of the last packet by the key
//! that its scope gives it, and each word is expected to go on changing as it just did. Only the
//! surprises are sent, so this needs to know no record, and serves sections that don't exist yet. The one
//! exception is an instance's pose, which is first [rounded](pose) to integers.

mod decode;
mod encode;
mod history;
mod numbers;
mod pose;
mod table;
#[cfg(test)]
mod tests;

pub use decode::Decoder;
pub use encode::Encoder;
pub use table::{Sheet, Table};
