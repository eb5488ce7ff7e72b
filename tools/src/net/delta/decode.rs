//! The mirror's end. Nothing here trusts its input.

use farfield_shm::limits::MAX_SECTIONS;
use farfield_shm::wire::{Scope, SectionKind};

use super::history::{History, MAX_TICKS, Pace, Plan};
use super::numbers::Reader;
use super::table::{Shape, Sheet};
use crate::net::Breach;
use crate::net::limits::MAX_PACKET_WORDS;

/// Decodes the packets of one connection, which can't go on after an error.
#[derive(Debug, Default)]
pub struct Decoder {
    history: History,
}

impl Decoder {
    pub fn decode(&mut self, delta: &[u8]) -> Result<&Sheet, Breach> {
        let mut input = Reader::new(delta);
        let pace = Pace { ahead: input.number()?, behind: input.number()? };
        let is_paced = pace.ahead <= MAX_TICKS && (1..=MAX_TICKS).contains(&pace.behind);
        Breach::unless(is_paced, "a packet's pace is out of range")?;
        let (minor, plans) = match input.number()? {
            0 => (self.history.sheet.minor, self.history.unchanged()),
            _ => (input.number()? as u16, self.plans(&mut input)?),
        };
        self.history.advance(minor, &plans, pace, |_, _, expected| Ok(expected.wrapping_add(input.surprise()?)))?;
        input.finish()?;
        Ok(&self.history.sheet)
    }

    fn plans(&self, input: &mut Reader<'_>) -> Result<Vec<Plan>, Breach> {
        let tables = input.number()? as usize;
        Breach::unless(tables <= MAX_SECTIONS, "a packet has too many sections")?;
        let mut room = MAX_PACKET_WORDS as u64;
        let plan = |_| {
            let (kind, scope) = (SectionKind(input.number()?), Scope(input.number()?));
            let (shape, rows) = (Shape { kind, scope, stride: input.number()? }, input.number()?);
            Breach::unless(shape.stride > 0 && rows > 0, "a packet has an empty section")?;
            let too_large = || Breach(format!("a packet is over the limit of {MAX_PACKET_WORDS} words"));
            room = room.checked_sub(u64::from(rows) * shape.width() as u64).ok_or_else(too_large)?;
            Ok(Plan { shape, sources: self.sources(input, shape, rows)? })
        };
        (0..tables).map(plan).collect()
    }

    fn sources(&self, input: &mut Reader<'_>, shape: Shape, rows: u32) -> Result<Vec<u32>, Breach> {
        let known = self.history.table(shape).map_or(0, |table| table.rows().len()) as u64;
        let mut sources = Vec::new();
        while sources.len() < rows as usize {
            let (length, first) = (input.number()?, input.number()?);
            Breach::unless((1..=rows - sources.len() as u32).contains(&length), "a packet's rows don't add up")?;
            let is_known = first == 0 || u64::from(first) + u64::from(length) - 1 <= known;
            Breach::unless(is_known, "a packet follows rows that were never sent")?;
            sources.extend((0..length).map(|step| if first == 0 { 0 } else { first + step }));
        }
        Ok(sources)
    }
}
