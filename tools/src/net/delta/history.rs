//! What both ends remember, and what they expect of the next packet.

use super::table::{Shape, Sheet, Table};
use crate::net::Breach;

/// The most ticks in either half of a [`Pace`].
pub const MAX_TICKS: u32 = 1023;

/// How far to carry each word's last change on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pace {
    /// Ticks since the last packet.
    pub ahead: u32,
    /// Ticks that the last change took. Never 0.
    pub behind: u32,
}

/// A table, less its words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    pub shape: Shape,
    /// For each row, 1 more than its index in the last table of this shape, or 0 if it is new.
    pub sources: Vec<u32>,
}

#[derive(Debug, Default)]
pub struct History {
    pub sheet: Sheet,
    /// How each word of each table last changed.
    changes: Vec<Vec<u32>>,
}

impl History {
    /// The last packet's first table of this shape.
    pub fn table(&self, shape: Shape) -> Option<&Table> {
        self.sheet.tables.iter().find(|table| table.shape == shape)
    }

    /// The plans of a packet with the same rows as the last.
    pub fn unchanged(&self) -> Vec<Plan> {
        let plan = |table: &Table| {
            let known = self.table(table.shape).map_or(0, |first| first.rows().len()) as u32;
            let sources = (1..=table.rows().len() as u32).map(|source| if source <= known { source } else { 0 });
            Plan { shape: table.shape, sources: sources.collect() }
        };
        self.sheet.tables.iter().map(plan).collect()
    }

    /// Moves on to the next packet, whose sources must be in range. For each table, column by column,
    /// `settle` is given the table's index, a word's index and the value expected, and gives the true one.
    pub fn advance(
        &mut self,
        minor: u16,
        plans: &[Plan],
        pace: Pace,
        mut settle: impl FnMut(usize, usize, u32) -> Result<u32, Breach>,
    ) -> Result<(), Breach> {
        let mut next = Self { sheet: Sheet { minor, tables: Vec::new() }, changes: Vec::new() };
        for (number, Plan { shape, sources }) in plans.iter().enumerate() {
            let (was, changed) = match self.sheet.tables.iter().position(|table| table.shape == *shape) {
                Some(at) => (&self.sheet.tables[at].words[..], &self.changes[at][..]),
                None => (&[][..], &[][..]),
            };
            let width = shape.width();
            let (mut words, mut changes) = (vec![0; sources.len() * width], vec![0; sources.len() * width]);
            for column in 0..width {
                let (mut above, mut at) = (0, column);
                for &source in sources {
                    if source == 0 {
                        above = settle(number, at, above)?;
                    } else {
                        let from = (source as usize - 1) * width + column;
                        above = settle(number, at, was[from].wrapping_add(pace.carry(changed[from])))?;
                        changes[at] = above.wrapping_sub(was[from]);
                    }
                    words[at] = above;
                    at += width;
                }
            }
            next.sheet.tables.push(Table { shape: *shape, words });
            next.changes.push(changes);
        }
        *self = next;
        Ok(())
    }
}

impl Pace {
    #[inline]
    fn carry(self, change: u32) -> u32 {
        if change == 0 || self.ahead == self.behind {
            return change;
        }
        (i64::from(change as i32) * i64::from(self.ahead) / i64::from(self.behind)) as u32
    }
}
