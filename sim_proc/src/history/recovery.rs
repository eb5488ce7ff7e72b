//! Crash recovery: resumes a save, however its last simulation ended.

use std::time::{Duration, Instant};

use super::save::Fidelity;
use super::{Checkpoint, ClockState, Journal, ReplayProgress, Run, RunError, Save, SaveError, StoredReply};
use crate::content::Library;
use crate::world::{GameKind, World};

/// A run that has been restored to the end of its history.
pub struct Recovered {
    pub run: Run,
    pub journal: Journal,
    /// The number of the last entry.
    pub entry: u64,
    pub clock_state: Option<ClockState>,
    pub replies: Vec<StoredReply>,
    /// Why the run must begin a new stretch of history, if it must.
    pub new_stretch: Option<&'static str>,
    /// How long replaying the journal took, and would take again.
    pub cost: Duration,
}

/// A restored checkpoint, with as much of the journal as has been replayed on it.
struct RecoveryAttempt {
    run: Run,
    checkpoint: Checkpoint,
    fidelity: Fidelity,
    entry: u64,
    /// The first tick whose hash wasn't the recorded one.
    diverged: Option<u64>,
}

/// Restores the newest usable checkpoint, and replays the journal after it. A save that can't be opened is left
/// unchanged. `on_entry` is called before each entry.
pub fn recover(
    save: &Save,
    library: &Library,
    game: GameKind,
    on_entry: &mut impl FnMut(&World, ReplayProgress),
) -> Result<Recovered, RunError> {
    let started = Instant::now();
    let mut chain = CheckpointChain { save, library, game, untried: save.checkpoints(), damaged: Vec::new() };
    let mut attempt = chain.next()?.ok_or_else(|| save.no_checkpoint_error())?;
    // A new save gets its first checkpoint before it gets a journal, so at tick 0 nothing need be lost.
    let (file, tick) = (Journal::file_in(save.path()), attempt.run.tick_id().tick);
    let is_missing = !file.exists();
    if is_missing {
        tracing::warn!("{} is missing, and with it whatever happened after tick {tick}", file.display());
    }
    let (mut journal, repaired) = Journal::recover(save.path())?;

    // Replaying from an older checkpoint may reproduce exactly the solver state that this one has lost.
    if attempt.fidelity == Fidelity::Damaged
        && attempt.checkpoint.new_stretch.is_none()
        && let Some(mut older) = chain.next()?.filter(|older| older.fidelity == Fidelity::Exact)
    {
        older.replay(save, &journal, library, on_entry)?;
        if older.entry >= attempt.entry && older.diverged.is_none() {
            tracing::warn!(
                "the checkpoint of tick {} is damaged; fell back to the one before",
                attempt.run.tick_id().tick
            );
            chain.damaged.push(std::mem::replace(&mut attempt, older).checkpoint);
        }
    }
    attempt.replay(save, &journal, library, on_entry)?;
    save.take_over(&chain.damaged)?;

    let unreached = journal.last_entry()?.filter(|&(last, _)| last > attempt.entry);
    if let Some((last, tick_id)) = unreached {
        let (count, tick) = (last - attempt.entry, attempt.run.tick_id().tick);
        tracing::warn!("dropped the journal's torn tail: {count} entries from tick {tick} to tick {}", tick_id.tick);
        journal = journal.drop_after(attempt.entry)?;
    }
    let (clock_state, replies) = (journal.clock_state()?, journal.replies()?);
    let mut new_stretch = attempt.new_stretch_reason();
    let timeline = attempt.run.tick_id().timeline;
    let ran_ahead = clock_state
        .is_some_and(|clock_state| clock_state.timeline > timeline || !(clock_state.journal || clock_state.ended));
    if repaired || (is_missing && tick > 0) || unreached.is_some() || ran_ahead {
        // Ticks that clients have seen will now happen differently.
        attempt.run.set_timeline(clock_state.map_or(timeline, |clock_state| clock_state.timeline.max(timeline)) + 1);
        new_stretch = Some("restored to an earlier tick");
    }
    Ok(Recovered {
        run: attempt.run,
        journal,
        entry: attempt.entry,
        clock_state,
        replies,
        new_stretch,
        cost: started.elapsed(),
    })
}

/// Restores a save's checkpoints one at a time, from the newest to the oldest.
struct CheckpointChain<'a> {
    save: &'a Save,
    library: &'a Library,
    game: GameKind,
    untried: Vec<Checkpoint>,
    damaged: Vec<Checkpoint>,
}

impl CheckpointChain<'_> {
    fn next(&mut self) -> Result<Option<RecoveryAttempt>, SaveError> {
        while let Some(checkpoint) = self.untried.pop() {
            match self.save.restore(&checkpoint, self.library, self.game) {
                Ok((run, fidelity)) => {
                    return Ok(Some(RecoveryAttempt {
                        run,
                        entry: checkpoint.entry,
                        checkpoint,
                        fidelity,
                        diverged: None,
                    }));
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

impl RecoveryAttempt {
    /// Replays to the end of the journal, or to the first damage. A tick with a different hash doesn't stop it, since
    /// the requests after that tick were acknowledged.
    fn replay(
        &mut self,
        save: &Save,
        journal: &Journal,
        library: &Library,
        on_entry: &mut impl FnMut(&World, ReplayProgress),
    ) -> Result<(), RunError> {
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
                on_entry(self.run.world(), ReplayProgress { played: self.entry - first, total });
                if !self.run.play(&entry)? {
                    self.diverged.get_or_insert(entry.tick_id.tick);
                }
                self.entry = entry.number;
            }
        }
    }

    fn new_stretch_reason(&self) -> Option<&'static str> {
        let inexact = match (self.fidelity, self.diverged) {
            (Fidelity::Damaged, _) => Some("the physics engine's part of the checkpoint is damaged".into()),
            (Fidelity::OtherVersion, _) => {
                Some("the physics engine's part of the checkpoint is of another version".into())
            }
            (Fidelity::Exact, tick) => tick.map(|tick| format!("tick {tick} now turns out differently")),
        };
        inexact.iter().for_each(|reason| tracing::warn!("resuming is not bit-exact: {reason}"));
        let rebuilt = self.checkpoint.origin != self.run.config().origin();
        rebuilt.then_some("another build took over").or(inexact.map(|_| "resumed inexactly"))
    }
}
