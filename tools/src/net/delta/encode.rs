//! The gateway's end.

use std::cell::LazyCell;
use std::collections::HashMap;

use super::history::{History, MAX_TICKS, Pace, Plan};
use super::numbers::Writer;
use super::table::{Sheet, Table};

/// Encodes the packets of one connection. Every delta that it gives must be sent.
#[derive(Debug, Default)]
pub struct Encoder {
    history: History,
    tick: u64,
    /// The ticks between the last two packets.
    gap: u32,
}

impl Encoder {
    pub fn encode(&mut self, sheet: &Sheet, tick: u64) -> Vec<u8> {
        let gap = tick.checked_sub(self.tick).filter(|&gap| gap <= MAX_TICKS.into()).unwrap_or(0) as u32;
        let pace = if self.gap == 0 { Pace { ahead: 0, behind: 1 } } else { Pace { ahead: gap, behind: self.gap } };
        (self.tick, self.gap) = (tick, gap);

        let plans: Vec<Plan> = sheet.tables.iter().map(|table| self.plan(table)).collect();
        let is_rearranged = sheet.minor != self.history.sheet.minor || plans != self.history.unchanged();
        let mut out = Writer::default();
        [pace.ahead, pace.behind, is_rearranged.into()].into_iter().for_each(|number| out.number(number));
        if is_rearranged {
            out.number(sheet.minor.into());
            out.number(plans.len() as u32);
            plans.iter().for_each(|plan| write_plan(plan, &mut out));
        }
        let settle = |table: usize, at: usize, expected: u32| {
            let word = sheet.tables[table].words[at];
            out.surprise(word.wrapping_sub(expected));
            Ok(word)
        };
        self.history.advance(sheet.minor, &plans, pace, settle).expect("settling a word here can't fail");
        out.finish()
    }

    /// Matches rows by their keys. Most follow the row that they followed before, which needs no search
    /// and keeps apart rows that share a key, such as one cell's groups in two rooms.
    fn plan(&self, table: &Table) -> Plan {
        let (shape, key) = (table.shape, table.shape.key_words());
        let before: Vec<&[u32]> = self.history.table(shape).into_iter().flat_map(Table::rows).collect();
        let by_key = LazyCell::new(|| {
            before.iter().enumerate().rev().map(|(index, row)| (&row[..key], index)).collect::<HashMap<_, _>>()
        });
        let mut next = 0;
        let source = |row: &[u32]| {
            let follows = before.get(next).is_some_and(|was| was[..key] == row[..key]);
            let found = if follows || key == 0 { follows.then_some(next) } else { by_key.get(&row[..key]).copied() };
            found.map_or(0, |index| {
                next = index + 1;
                next as u32
            })
        };
        Plan { shape, sources: table.rows().map(source).collect() }
    }
}

fn write_plan(Plan { shape, sources }: &Plan, out: &mut Writer) {
    [shape.kind.0, shape.scope.0, shape.stride, sources.len() as u32].into_iter().for_each(|number| out.number(number));
    for run in sources.chunk_by(|&one, &next| next == if one == 0 { 0 } else { one + 1 }) {
        out.number(run.len() as u32);
        out.number(run[0]);
    }
}
