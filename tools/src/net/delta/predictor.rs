//! The prediction state that the encoder and the decoder both keep, and update identically.

use super::word_table::{PacketTables, TableFormat, WordTable};
use crate::net::protocol_violation::ProtocolViolation;

/// The largest value of either field of an [`Extrapolation`].
pub const MAX_TICKS: u32 = 1023;

/// The ratio by which each word's last change is scaled to predict its next one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extrapolation {
    /// Ticks since the last packet.
    pub ahead: u32,
    /// Ticks that the last change took. It is never 0.
    pub behind: u32,
}

/// A table's format, and the baseline of each of its rows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RowMapping {
    pub format: TableFormat,
    /// For each row, the 1-based index of its baseline in the last packet's table of this format, or 0 if the row is
    /// new.
    pub baselines: Vec<u32>,
}

/// The last packet, and how each of its words last changed.
#[derive(Debug, Default)]
pub struct Predictor {
    pub packet: PacketTables,
    /// The last change of each word, by table.
    changes: Vec<Vec<u32>>,
}

impl Predictor {
    /// Returns the last packet's first table of this format.
    pub fn table(&self, format: TableFormat) -> Option<&WordTable> {
        self.packet.tables.iter().find(|table| table.format == format)
    }

    /// Returns the mappings of a packet that has the same rows as the last one.
    pub fn unchanged_mappings(&self) -> Vec<RowMapping> {
        let mapping = |table: &WordTable| {
            let known = self.table(table.format).map_or(0, |first| first.rows().len()) as u32;
            let baselines =
                (1..=table.rows().len() as u32).map(|baseline| if baseline <= known { baseline } else { 0 });
            RowMapping { format: table.format, baselines: baselines.collect() }
        };
        self.packet.tables.iter().map(mapping).collect()
    }

    /// Advances to the next packet, whose baselines must be in range. `resolve` is called for each word, by table, then
    /// column, then row. It takes the table's index, the word's index and the predicted value, and returns the true
    /// value.
    pub fn advance(
        &mut self,
        minor: u16,
        mappings: &[RowMapping],
        extrapolation: Extrapolation,
        mut resolve: impl FnMut(usize, usize, u32) -> Result<u32, ProtocolViolation>,
    ) -> Result<(), ProtocolViolation> {
        let mut next = Self { packet: PacketTables { minor, tables: Vec::new() }, changes: Vec::new() };
        for (number, RowMapping { format, baselines }) in mappings.iter().enumerate() {
            let (old_words, old_changes) = match self.packet.tables.iter().position(|table| table.format == *format) {
                Some(at) => (&self.packet.tables[at].words[..], &self.changes[at][..]),
                None => (&[][..], &[][..]),
            };
            let row_words = format.row_words();
            let (mut words, mut changes) = (vec![0; baselines.len() * row_words], vec![0; baselines.len() * row_words]);
            for column in 0..row_words {
                let (mut above, mut at) = (0, column);
                for &baseline in baselines {
                    if baseline == 0 {
                        above = resolve(number, at, above)?;
                    } else {
                        let from = (baseline as usize - 1) * row_words + column;
                        let predicted = old_words[from].wrapping_add(extrapolation.scale_change(old_changes[from]));
                        above = resolve(number, at, predicted)?;
                        changes[at] = above.wrapping_sub(old_words[from]);
                    }
                    words[at] = above;
                    at += row_words;
                }
            }
            next.packet.tables.push(WordTable { format: *format, words });
            next.changes.push(changes);
        }
        *self = next;
        Ok(())
    }
}

impl Extrapolation {
    #[inline]
    fn scale_change(self, change: u32) -> u32 {
        if change == 0 || self.ahead == self.behind {
            return change;
        }
        (i64::from(change as i32) * i64::from(self.ahead) / i64::from(self.behind)) as u32
    }
}
