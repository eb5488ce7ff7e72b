//! Carrying on from a save, however its last simulation ended.

use std::time::{Duration, Instant};

use super::save::Fidelity;
use super::{Checkpoint, Fault, Headway, Journal, Pace, Receipt, Run, Save, SaveError};
use crate::content::Library;
use crate::world::{GameKind, World};

/// A world at the end of its history.
pub struct Recovered {
    pub run: Run,
    pub journal: Journal,
    /// The number of the last entry.
    pub entry: u64,
    pub pace: Option<Pace>,
    pub receipts: Vec<Receipt>,
    /// Why what follows needs a new stretch of history.
    pub begins: Option<&'static str>,
    /// How long replaying the journal took, and would take again.
    pub cost: Duration,
}

/// A checkpoint, and as much of the journal as has been played on it.
struct Attempt {
    run: Run,
    checkpoint: Checkpoint,
    fidelity: Fidelity,
    entry: u64,
    /// The first tick whose hash wasn't the recorded one.
    diverged: Option<u64>,
}

/// Restores the newest checkpoint that can be, and replays the journal after it. A save that can't
/// be opened is left as it was. `follow` is called before each entry.
pub fn recover(
    save: &Save,
    library: &Library,
    game: GameKind,
    follow: &mut impl FnMut(&World, Headway),
) -> Result<Recovered, Fault> {
    let started = Instant::now();
    let mut ladder = Ladder { save, library, game, untried: save.checkpoints(), damaged: Vec::new() };
    let mut attempt = ladder.next()?.ok_or_else(|| save.nothing_left())?;
    // A new save gets its first checkpoint before it gets a journal, so at tick 0 nothing need be lost.
    let (file, tick) = (Journal::file_in(save.path()), attempt.run.moment().tick);
    let is_missing = !file.exists();
    if is_missing {
        tracing::warn!("{} is missing, and with it whatever happened after tick {tick}", file.display());
    }
    let (mut journal, salvaged) = Journal::recover(save.path())?;

    // An older checkpoint and the journal may give exactly what this one has lost.
    if attempt.fidelity == Fidelity::Damaged
        && attempt.checkpoint.begins.is_none()
        && let Some(mut older) = ladder.next()?.filter(|older| older.fidelity == Fidelity::Exact)
    {
        older.replay(save, &journal, library, follow)?;
        if older.entry >= attempt.entry && older.diverged.is_none() {
            tracing::warn!(
                "the checkpoint of tick {} is damaged; fell back to the one before",
                attempt.run.moment().tick
            );
            ladder.damaged.push(std::mem::replace(&mut attempt, older).checkpoint);
        }
    }
    attempt.replay(save, &journal, library, follow)?;
    save.claim(&ladder.damaged)?;

    let unreached = journal.last_entry()?.filter(|&(last, _)| last > attempt.entry);
    if let Some((last, moment)) = unreached {
        let (count, tick) = (last - attempt.entry, attempt.run.moment().tick);
        tracing::warn!("dropped the journal's torn tail: {count} entries from tick {tick} to tick {}", moment.tick);
        journal = journal.drop_after(attempt.entry)?;
    }
    let (pace, receipts) = (journal.pace()?, journal.receipts()?);
    let mut begins = attempt.break_in_history();
    let timeline = attempt.run.moment().timeline;
    let ran_ahead = pace.is_some_and(|pace| pace.timeline > timeline || !(pace.journal || pace.ended));
    if salvaged || (is_missing && tick > 0) || unreached.is_some() || ran_ahead {
        // Ticks that clients have seen will now happen differently.
        attempt.run.set_timeline(pace.map_or(timeline, |pace| pace.timeline.max(timeline)) + 1);
        begins = Some("restored to an earlier tick");
    }
    Ok(Recovered { run: attempt.run, journal, entry: attempt.entry, pace, receipts, begins, cost: started.elapsed() })
}

/// A save's checkpoints, from the newest down.
struct Ladder<'a> {
    save: &'a Save,
    library: &'a Library,
    game: GameKind,
    untried: Vec<Checkpoint>,
    damaged: Vec<Checkpoint>,
}

impl Ladder<'_> {
    fn next(&mut self) -> Result<Option<Attempt>, SaveError> {
        while let Some(checkpoint) = self.untried.pop() {
            match self.save.restore(&checkpoint, self.library, self.game) {
                Ok((run, fidelity)) => {
                    return Ok(Some(Attempt { run, entry: checkpoint.entry, checkpoint, fidelity, diverged: None }));
                }
                Err(damage @ SaveError::Damaged { .. }) => {
                    tracing::warn!("{damage}; falling back to the checkpoint before");
                    self.damaged.push(checkpoint);
                }
                Err(error) => return Err(error),
            }
        }
        Ok(None)
    }
}

impl Attempt {
    /// Plays on to the end of the journal, or to damage. A tick that turns out differently doesn't
    /// stop it, since the commands after it were acknowledged.
    fn replay(
        &mut self,
        save: &Save,
        journal: &Journal,
        library: &Library,
        follow: &mut impl FnMut(&World, Headway),
    ) -> Result<(), Fault> {
        let first = self.entry;
        let total = journal.last_entry().ok().flatten().map_or(0, |(last, _)| last.saturating_sub(first));
        loop {
            let entries = match save.entries(journal, self.entry, library) {
                Ok(entries) if entries.is_empty() => return Ok(()),
                Ok(entries) => entries,
                Err(damage @ SaveError::Damaged { .. }) => {
                    tracing::warn!("{damage}");
                    return Ok(());
                }
                Err(error) => return Err(error.into()),
            };
            for entry in entries {
                follow(self.run.world(), Headway { played: self.entry - first, total });
                if !self.run.play(&entry)? {
                    self.diverged.get_or_insert(entry.moment.tick);
                }
                self.entry = entry.number;
            }
        }
    }

    fn break_in_history(&self) -> Option<&'static str> {
        let inexact = match (self.fidelity, self.diverged) {
            (Fidelity::Damaged, _) => Some("the physics engine's part of the checkpoint is damaged".into()),
            (Fidelity::Foreign, _) => Some("the physics engine's part of the checkpoint is of another version".into()),
            (Fidelity::Exact, tick) => tick.map(|tick| format!("tick {tick} now turns out differently")),
        };
        inexact.iter().for_each(|reason| tracing::warn!("resuming is not bit-exact: {reason}"));
        let rebuilt = self.checkpoint.origin != self.run.stage().origin();
        rebuilt.then_some("another build took over").or(inexact.map(|_| "resumed inexactly"))
    }
}
