//! The delta encoder, which the gateway uses.

use std::cell::LazyCell;
use std::collections::HashMap;

use super::predictor::{Extrapolation, MAX_TICKS, Predictor, RowMapping};
use super::varint::VarintWriter;
use super::word_table::{PacketTables, WordTable};

/// Encodes the packets of one connection. Every delta must be sent, because the next one depends on it.
#[derive(Debug, Default)]
pub struct DeltaEncoder {
    predictor: Predictor,
    tick: u64,
    /// The ticks between the last two packets.
    gap: u32,
}

impl DeltaEncoder {
    pub fn encode(&mut self, packet: &PacketTables, tick: u64) -> Vec<u8> {
        let gap = tick.checked_sub(self.tick).filter(|&gap| gap <= MAX_TICKS.into()).unwrap_or(0) as u32;
        let extrapolation = if self.gap == 0 {
            Extrapolation { ahead: 0, behind: 1 }
        } else {
            Extrapolation { ahead: gap, behind: self.gap }
        };
        (self.tick, self.gap) = (tick, gap);

        let mappings: Vec<RowMapping> = packet.tables.iter().map(|table| self.map_rows(table)).collect();
        let is_rearranged =
            packet.minor != self.predictor.packet.minor || mappings != self.predictor.unchanged_mappings();
        let mut out = VarintWriter::default();
        [extrapolation.ahead, extrapolation.behind, is_rearranged.into()]
            .into_iter()
            .for_each(|number| out.number(number));
        if is_rearranged {
            out.number(packet.minor.into());
            out.number(mappings.len() as u32);
            mappings.iter().for_each(|mapping| write_mapping(mapping, &mut out));
        }
        let resolve = |table: usize, at: usize, predicted: u32| {
            let word = packet.tables[table].words[at];
            out.residual(word.wrapping_sub(predicted));
            Ok(word)
        };
        self.predictor.advance(packet.minor, &mappings, extrapolation, resolve).expect("the encoder knows every word");
        out.finish()
    }

    /// Matches each row to its baseline by key. The row after the previous match is tried first. That avoids most
    /// searches, and keeps apart rows that share a key, such as one cell's groups in two rooms.
    fn map_rows(&self, table: &WordTable) -> RowMapping {
        let (format, key) = (table.format, table.format.key_words());
        let before: Vec<&[u32]> = self.predictor.table(format).into_iter().flat_map(WordTable::rows).collect();
        let by_key = LazyCell::new(|| {
            before.iter().enumerate().rev().map(|(index, row)| (&row[..key], index)).collect::<HashMap<_, _>>()
        });
        let mut next = 0;
        let baseline = |row: &[u32]| {
            let follows = before.get(next).is_some_and(|was| was[..key] == row[..key]);
            let found = if follows || key == 0 { follows.then_some(next) } else { by_key.get(&row[..key]).copied() };
            found.map_or(0, |index| {
                next = index + 1;
                next as u32
            })
        };
        RowMapping { format, baselines: table.rows().map(baseline).collect() }
    }
}

fn write_mapping(RowMapping { format, baselines }: &RowMapping, out: &mut VarintWriter) {
    [format.kind.0, format.scope.0, format.stride, baselines.len() as u32]
        .into_iter()
        .for_each(|number| out.number(number));
    for run in baselines.chunk_by(|&one, &next| next == if one == 0 { 0 } else { one + 1 }) {
        out.number(run.len() as u32);
        out.number(run[0]);
    }
}
