//! Walking through a save's history.

use std::collections::{BTreeMap, VecDeque};
use std::ops::RangeInclusive;

use super::save::Fidelity;
use super::{Checkpoint, Entry, Fault, Journal, Moment, Run, Save, SaveError};
use crate::content::Library;
use crate::world::GameKind;

/// A place in a save's history. It drives a [`Run`] that its user holds.
pub struct Playback {
    save: Save,
    journal: Journal,
    checkpoints: Vec<Checkpoint>,
    /// The ticks that each timeline has.
    spans: BTreeMap<u64, RangeInclusive<u64>>,
    library: Library,
    game: GameKind,
    /// The number of the last entry that was played.
    entry: u64,
    /// The number of the last entry of all, as far as the journal can be read.
    last_entry: u64,
    ahead: VecDeque<Entry>,
    /// Whether the last checkpoint came back bit for bit.
    exact: bool,
}

/// How many of the journal's entries have been played, out of how many.
#[derive(Clone, Copy)]
pub struct Headway {
    pub played: u64,
    pub total: u64,
}

/// What one move through history was.
pub enum Played {
    /// Inputs, with no tick after them.
    Inputs,
    /// A tick, and whether it gave the recorded hash.
    Tick { agrees: bool },
    /// A leap to the next checkpoint: the start of a stretch, or the far side of some `damage`.
    Leap { damage: Option<SaveError> },
    /// There is no more, perhaps because of `damage`.
    End { damage: Option<SaveError> },
}

impl Playback {
    /// Opens a save, and gives the world at the start of its history.
    pub fn open(save: Save, game: GameKind) -> Result<(Self, Run), SaveError> {
        save.check_game(game)?;
        let (checkpoints, journal) = (save.checkpoints(), Journal::read_only(save.path())?);
        let mut spans = BTreeMap::<u64, RangeInclusive<u64>>::new();
        let mut include = |Moment { timeline, tick }| {
            let span = spans.entry(timeline).or_insert(tick..=tick);
            *span = tick.min(*span.start())..=tick.max(*span.end());
        };
        checkpoints.iter().for_each(|checkpoint| include(checkpoint.moment));
        journal.each_moment(include);
        let (library, ahead) = (Library::default(), VecDeque::new());
        let last_entry = journal.last_entry().ok().flatten().map_or(0, |(last, _)| last);
        let mut playback =
            Self { save, journal, checkpoints, spans, library, game, entry: 0, last_entry, ahead, exact: true };
        let run = playback.restore_first(0..playback.checkpoints.len())?.ok_or_else(|| playback.save.nothing_left())?;
        Ok((playback, run))
    }

    pub(super) fn headway(&self) -> Headway {
        let first = self.checkpoints.first().map_or(0, |checkpoint| checkpoint.entry);
        Headway { played: self.entry - first, total: self.last_entry.saturating_sub(first) }
    }

    /// The ticks of a timeline.
    pub fn span(&self, timeline: u64) -> Option<RangeInclusive<u64>> {
        self.spans.get(&timeline).cloned()
    }

    /// The last timeline that has this tick.
    pub fn last_timeline_with(&self, tick: u64) -> Option<u64> {
        self.spans.iter().rev().find_map(|(&timeline, span)| span.contains(&tick).then_some(timeline))
    }

    pub fn advance(&mut self, run: &mut Run) -> Result<Played, Fault> {
        let mut damage = None;
        if self.ahead.is_empty() {
            match self.save.entries(&self.journal, self.entry, &self.library) {
                Ok(entries) => self.ahead = entries.into(),
                Err(error @ SaveError::Damaged { .. }) => damage = Some(error),
                Err(error) => return Err(error.into()),
            }
        }
        if let Some(entry) = self.ahead.pop_front() {
            let agrees = run.play(&entry)?;
            self.entry = entry.number;
            return Ok(if entry.hash.is_some() { Played::Tick { agrees } } else { Played::Inputs });
        }
        let next = self.checkpoints.partition_point(|checkpoint| checkpoint.entry <= self.entry);
        let gap = self.checkpoints.get(next).is_some_and(|next| next.begins.is_none() || next.entry > self.entry + 1);
        let missing =
            || SaveError::damaged(&Journal::file_in(self.save.path()), format!("entry {} is missing", self.entry + 1));
        let damage = damage.or(gap.then(missing));
        Ok(match self.restore_first(next..self.checkpoints.len())? {
            Some(restored) => {
                *run = restored;
                Played::Leap { damage }
            }
            None => Played::End { damage },
        })
    }

    /// Goes to the nearest place from which advancing leads to `goal`.
    pub fn approach(&mut self, goal: Moment, run: &mut Run) -> Result<(), SaveError> {
        // A checkpoint of the goal's own tick may hold inputs that came after that tick.
        let before = self.checkpoints.partition_point(|checkpoint| checkpoint.moment < goal).max(1);
        let on_the_way = run.moment() < goal && self.entry >= self.checkpoints[before - 1].entry;
        if !on_the_way {
            let candidates = (0..before).rev().chain(before..self.checkpoints.len());
            *run = self.restore_first(candidates)?.ok_or_else(|| self.save.nothing_left())?;
        }
        Ok(())
    }

    pub(super) fn is_exact(&self) -> bool {
        self.exact
    }

    pub(super) fn checkpoints(&self) -> &[Checkpoint] {
        &self.checkpoints
    }

    /// The index of the checkpoint that was taken at this very place, if one was.
    pub(super) fn checkpoint_here(&self) -> Option<usize> {
        self.checkpoints.binary_search_by_key(&self.entry, |checkpoint| checkpoint.entry).ok()
    }

    /// Goes to the start of the next stretch, if there is one.
    pub(super) fn skip_stretch(&mut self) -> Result<Option<Run>, SaveError> {
        let next = self.checkpoints.iter().position(|next| next.entry > self.entry && next.begins.is_some());
        self.restore_first(next.unwrap_or(self.checkpoints.len())..self.checkpoints.len())
    }

    /// Goes to the first of these checkpoints that isn't damaged.
    pub(super) fn restore_first(&mut self, indices: impl Iterator<Item = usize>) -> Result<Option<Run>, SaveError> {
        for checkpoint in indices.map(|index| &self.checkpoints[index]) {
            match self.save.restore(checkpoint, &self.library, self.game) {
                Ok((run, fidelity)) => {
                    (self.entry, self.exact) = (checkpoint.entry, fidelity == Fidelity::Exact);
                    self.ahead.clear();
                    return Ok(Some(run));
                }
                Err(damage @ SaveError::Damaged { .. }) => tracing::warn!("{damage}; passing over it"),
                Err(error) => return Err(error),
            }
        }
        Ok(None)
    }
}
