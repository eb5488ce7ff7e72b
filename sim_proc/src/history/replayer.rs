//! Plays a save's history, and seeks in it.

use std::collections::{BTreeMap, VecDeque};
use std::ops::RangeInclusive;

use super::save::Fidelity;
use super::{Checkpoint, Journal, JournalEntry, Run, RunError, Save, SaveError, TickId};
use crate::content::Library;
use crate::world::GameKind;

/// A cursor in a save's history. It drives a [`Run`] that the caller owns.
pub struct Replayer {
    save: Save,
    journal: Journal,
    checkpoints: Vec<Checkpoint>,
    /// The range of ticks in each timeline.
    tick_ranges: BTreeMap<u64, RangeInclusive<u64>>,
    library: Library,
    game: GameKind,
    /// The number of the last entry that was played.
    entry: u64,
    /// The number of the journal's last readable entry.
    last_entry: u64,
    read_ahead: VecDeque<JournalEntry>,
    /// Whether the last checkpoint was restored bit for bit.
    exact: bool,
}

/// How many of the journal's entries have been played, out of how many.
#[derive(Clone, Copy)]
pub struct ReplayProgress {
    pub played: u64,
    pub total: u64,
}

/// What one call of [`Replayer::advance`] did.
pub enum ReplayStep {
    /// It applied inputs, with no tick after them.
    Inputs,
    /// It ran a tick, which may or may not have given the recorded hash.
    Tick { hash_matches: bool },
    /// It jumped to the next checkpoint, which begins a stretch or comes after some `damage`.
    Jump { damage: Option<SaveError> },
    /// It reached the end of history, perhaps early because of `damage`.
    End { damage: Option<SaveError> },
}

impl Replayer {
    /// Opens a save, and returns the run at the start of its history.
    pub fn open(save: Save, game: GameKind) -> Result<(Self, Run), SaveError> {
        save.check_game(game)?;
        let (checkpoints, journal) = (save.checkpoints(), Journal::read_only(save.path())?);
        let mut tick_ranges = BTreeMap::<u64, RangeInclusive<u64>>::new();
        let mut include = |TickId { timeline, tick }| {
            let tick_range = tick_ranges.entry(timeline).or_insert(tick..=tick);
            *tick_range = tick.min(*tick_range.start())..=tick.max(*tick_range.end());
        };
        checkpoints.iter().for_each(|checkpoint| include(checkpoint.tick_id));
        journal.for_each_tick_id(include);
        let (library, read_ahead) = (Library::default(), VecDeque::new());
        let last_entry = journal.last_entry().ok().flatten().map_or(0, |(last, _)| last);
        let mut replayer = Self {
            save,
            journal,
            checkpoints,
            tick_ranges,
            library,
            game,
            entry: 0,
            last_entry,
            read_ahead,
            exact: true,
        };
        let run = replayer
            .restore_first(0..replayer.checkpoints.len())?
            .ok_or_else(|| replayer.save.no_checkpoint_error())?;
        Ok((replayer, run))
    }

    pub(super) fn progress(&self) -> ReplayProgress {
        let first = self.checkpoints.first().map_or(0, |checkpoint| checkpoint.entry);
        ReplayProgress { played: self.entry - first, total: self.last_entry.saturating_sub(first) }
    }

    /// Returns the range of ticks in a timeline.
    pub fn tick_range(&self, timeline: u64) -> Option<RangeInclusive<u64>> {
        self.tick_ranges.get(&timeline).cloned()
    }

    /// Returns the last timeline that has this tick.
    pub fn last_timeline_with(&self, tick: u64) -> Option<u64> {
        self.tick_ranges.iter().rev().find_map(|(&timeline, tick_range)| tick_range.contains(&tick).then_some(timeline))
    }

    /// Plays the next entry, or jumps to the next checkpoint if no entry follows.
    pub fn advance(&mut self, run: &mut Run) -> Result<ReplayStep, RunError> {
        let mut damage = None;
        if self.read_ahead.is_empty() {
            match self.save.entries(&self.journal, self.entry, &self.library) {
                Ok(entries) => self.read_ahead = entries.into(),
                Err(error @ SaveError::Damaged { .. }) => damage = Some(error),
                Err(error) => return Err(error.into()),
            }
        }
        if let Some(entry) = self.read_ahead.pop_front() {
            let hash_matches = run.play(&entry)?;
            self.entry = entry.number;
            return Ok(if entry.hash.is_some() { ReplayStep::Tick { hash_matches } } else { ReplayStep::Inputs });
        }
        let next = self.checkpoints.partition_point(|checkpoint| checkpoint.entry <= self.entry);
        let gap =
            self.checkpoints.get(next).is_some_and(|next| next.new_stretch.is_none() || next.entry > self.entry + 1);
        let missing =
            || SaveError::damaged(&Journal::file_in(self.save.path()), format!("entry {} is missing", self.entry + 1));
        let damage = damage.or(gap.then(missing));
        Ok(match self.restore_first(next..self.checkpoints.len())? {
            Some(restored) => {
                *run = restored;
                ReplayStep::Jump { damage }
            }
            None => ReplayStep::End { damage },
        })
    }

    /// Moves to the nearest point from which advancing reaches `goal`.
    pub fn seek_before(&mut self, goal: TickId, run: &mut Run) -> Result<(), SaveError> {
        // A checkpoint of the goal's own tick may hold inputs that came after that tick.
        let before = self.checkpoints.partition_point(|checkpoint| checkpoint.tick_id < goal).max(1);
        let on_the_way = run.tick_id() < goal && self.entry >= self.checkpoints[before - 1].entry;
        if !on_the_way {
            let candidates = (0..before).rev().chain(before..self.checkpoints.len());
            *run = self.restore_first(candidates)?.ok_or_else(|| self.save.no_checkpoint_error())?;
        }
        Ok(())
    }

    pub(super) fn is_exact(&self) -> bool {
        self.exact
    }

    pub(super) fn checkpoints(&self) -> &[Checkpoint] {
        &self.checkpoints
    }

    /// Returns the index of the checkpoint that was taken at the current entry, if there is one.
    pub(super) fn checkpoint_here(&self) -> Option<usize> {
        self.checkpoints.binary_search_by_key(&self.entry, |checkpoint| checkpoint.entry).ok()
    }

    /// Moves to the start of the next stretch, if there is one.
    pub(super) fn skip_stretch(&mut self) -> Result<Option<Run>, SaveError> {
        let next = self.checkpoints.iter().position(|next| next.entry > self.entry && next.new_stretch.is_some());
        self.restore_first(next.unwrap_or(self.checkpoints.len())..self.checkpoints.len())
    }

    /// Restores the first of these checkpoints that isn't damaged.
    pub(super) fn restore_first(&mut self, indices: impl Iterator<Item = usize>) -> Result<Option<Run>, SaveError> {
        for checkpoint in indices.map(|index| &self.checkpoints[index]) {
            match self.save.restore(checkpoint, &self.library, self.game) {
                Ok((run, fidelity)) => {
                    (self.entry, self.exact) = (checkpoint.entry, fidelity == Fidelity::Exact);
                    self.read_ahead.clear();
                    return Ok(Some(run));
                }
                Err(damage @ SaveError::Damaged { .. }) => tracing::warn!("{damage}; passing over it"),
                Err(error) => return Err(error),
            }
        }
        Ok(None)
    }
}
