//! The record of text for the heads-up display.

use bytemuck::{Pod, Zeroable};

use super::PlayerId;
use super::layout::record;
use super::padding::padded_text;
use crate::limits::HUD_RECORD_BYTES;

record! {
    /// A piece of heads-up display (HUD) text. Concatenate the pieces of one player and `kind`, in order.
    #[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct HudText {
        /// The player who sees the text, or [`PlayerId::EVERYONE`].
        pub player: PlayerId,
        /// [`GAME`](Self::GAME) or [`NOTICE`](Self::NOTICE).
        pub kind: u32,
        /// Zero.
        pub reserved: u32,
        /// Whole UTF-8 characters, padded with zeroes. Lines end with `\n`.
        pub text: [u8; HUD_RECORD_BYTES] as Text,
    }
}

impl HudText {
    /// The game's own text.
    pub const GAME: u32 = 0;
    /// A message from the engine, such as the error in an edited scene.
    pub const NOTICE: u32 = 1;

    /// Splits `text` into records.
    pub fn pieces(player: PlayerId, kind: u32, mut text: &str) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let piece;
            (piece, text) = text.split_at(text.floor_char_boundary(HUD_RECORD_BYTES));
            let mut record = Self { player, kind, ..Self::zeroed() };
            record.text[..piece.len()].copy_from_slice(piece.as_bytes());
            (!piece.is_empty()).then_some(record)
        })
    }

    /// Returns the text of this piece.
    pub fn as_str(&self) -> &str {
        padded_text(&self.text)
    }
}
