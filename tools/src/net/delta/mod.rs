//! Delta compression: encodes each packet against the previous one that the same client was sent.
//!
//! Every section is treated as a table of 32-bit words. Each row is matched to a baseline row of the previous packet by
//! the key that its scope defines, and each word is predicted by linear extrapolation. Only the residuals (prediction
//! errors) are sent, so the codec needs no knowledge of the records, and works for sections that don't exist yet. The
//! one exception is an instance's pose, which is first [quantized](pose_quantization) to integers.

mod decoder;
mod encoder;
mod pose_quantization;
mod predictor;
#[cfg(test)]
mod tests;
mod varint;
mod word_table;

pub use decoder::DeltaDecoder;
pub use encoder::DeltaEncoder;
pub use word_table::{PacketTables, WordTable};
