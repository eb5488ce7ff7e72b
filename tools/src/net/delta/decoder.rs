//! The delta decoder, which the mirror uses. It treats its input as untrusted.

use farfield_shm::limits::MAX_SECTIONS;
use farfield_shm::wire::{Scope, SectionKind};

use super::predictor::{Extrapolation, MAX_TICKS, Predictor, RowMapping};
use super::varint::VarintReader;
use super::word_table::{PacketTables, TableFormat};
use crate::net::limits::MAX_PACKET_WORDS;
use crate::net::protocol_violation::ProtocolViolation;

/// Decodes the packets of one connection. After an error its state is undefined, so the connection must be closed.
#[derive(Debug, Default)]
pub struct DeltaDecoder {
    predictor: Predictor,
}

impl DeltaDecoder {
    pub fn decode(&mut self, delta: &[u8]) -> Result<&PacketTables, ProtocolViolation> {
        let mut input = VarintReader::new(delta);
        let extrapolation = Extrapolation { ahead: input.number()?, behind: input.number()? };
        let is_in_range = extrapolation.ahead <= MAX_TICKS && (1..=MAX_TICKS).contains(&extrapolation.behind);
        ProtocolViolation::unless(is_in_range, "a packet's pace is out of range")?;
        let (minor, mappings) = match input.number()? {
            0 => (self.predictor.packet.minor, self.predictor.unchanged_mappings()),
            _ => (input.number()? as u16, self.read_mappings(&mut input)?),
        };
        self.predictor.advance(minor, &mappings, extrapolation, |_, _, predicted| {
            Ok(predicted.wrapping_add(input.residual()?))
        })?;
        input.finish()?;
        Ok(&self.predictor.packet)
    }

    fn read_mappings(&self, input: &mut VarintReader<'_>) -> Result<Vec<RowMapping>, ProtocolViolation> {
        let tables = input.number()? as usize;
        ProtocolViolation::unless(tables <= MAX_SECTIONS, "a packet has too many sections")?;
        let mut words_left = MAX_PACKET_WORDS as u64;
        let read_mapping = |_| {
            let (kind, scope) = (SectionKind(input.number()?), Scope(input.number()?));
            let (format, rows) = (TableFormat { kind, scope, stride: input.number()? }, input.number()?);
            ProtocolViolation::unless(format.stride > 0 && rows > 0, "a packet has an empty section")?;
            let too_large = || ProtocolViolation(format!("a packet is over the limit of {MAX_PACKET_WORDS} words"));
            words_left = words_left.checked_sub(u64::from(rows) * format.row_words() as u64).ok_or_else(too_large)?;
            Ok(RowMapping { format, baselines: self.read_baselines(input, format, rows)? })
        };
        (0..tables).map(read_mapping).collect()
    }

    /// Reads the run-length encoded baselines of one table, and checks that each one exists.
    fn read_baselines(
        &self,
        input: &mut VarintReader<'_>,
        format: TableFormat,
        rows: u32,
    ) -> Result<Vec<u32>, ProtocolViolation> {
        let known = self.predictor.table(format).map_or(0, |table| table.rows().len()) as u64;
        let mut baselines = Vec::new();
        while baselines.len() < rows as usize {
            let (length, first) = (input.number()?, input.number()?);
            ProtocolViolation::unless(
                (1..=rows - baselines.len() as u32).contains(&length),
                "a packet's rows don't add up",
            )?;
            let is_known = first == 0 || u64::from(first) + u64::from(length) - 1 <= known;
            ProtocolViolation::unless(is_known, "a packet follows rows that were never sent")?;
            baselines.extend((0..length).map(|step| if first == 0 { 0 } else { first + step }));
        }
        Ok(baselines)
    }
}
