//! The state of a replay: a host whose ticks come from a save's history. Only here does the tick thread read a disk.

use std::ops::RangeInclusive;

use farfield_shm::wire::control::{ErrorCode, Refusal};

use super::packet_scheduler::{Notices, PacketScheduler};
use crate::history::{ReplayStep, Replayer, Run, RunError, SaveError, TickId};

/// A history that is being played to clients.
pub struct ReplayState {
    replayer: Replayer,
    /// The timeline that clients are told. It rises whenever the world jumps, even backwards.
    timeline: u64,
    /// Whether someone has paused or moved the replay, and so may want to again after it ends.
    pub is_interactive: bool,
    has_ended: bool,
}

impl ReplayState {
    pub fn new(replayer: Replayer, is_interactive: bool) -> Self {
        Self { replayer, timeline: 0, is_interactive, has_ended: false }
    }

    pub fn timeline(&self) -> u64 {
        self.timeline
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// Returns whether the replay has played to its end with nobody controlling it.
    pub fn is_finished(&self) -> bool {
        self.has_ended && !self.is_interactive
    }

    /// Returns the range of ticks in a recorded timeline.
    pub fn tick_range(&self, timeline: u64) -> Option<RangeInclusive<u64>> {
        self.replayer.tick_range(timeline)
    }

    /// Plays the next entry, and returns whether it ran a tick. It tells viewers of the end, or of a divergence.
    pub fn advance(&mut self, run: &mut Run, packets: &mut PacketScheduler) -> Result<bool, RunError> {
        let before = run.tick_id();
        let step = self.replayer.advance(run)?;
        let after = run.tick_id();
        if let ReplayStep::Jump { damage: Some(damage) } | ReplayStep::End { damage: Some(damage) } = &step {
            tracing::warn!("history can't be followed past tick {}: {damage}", before.tick);
        }
        self.has_ended = matches!(step, ReplayStep::End { .. });
        if self.has_ended {
            packets.notices.set_engine("The history ends here.".into());
            packets.is_dirty = true;
        } else if matches!(step, ReplayStep::Jump { .. }) || after.timeline != before.timeline {
            self.timeline += u64::from(after != before);
            packets.is_dirty = true;
        } else if matches!(step, ReplayStep::Tick { hash_matches: false }) && packets.notices.engine().is_empty() {
            let notice = format!("From tick {} this differs from what was recorded.", after.tick);
            tracing::warn!("{notice}");
            packets.notices.set_engine(notice);
        }
        Ok(matches!(step, ReplayStep::Tick { .. }))
    }

    /// Finds the recorded tick that a `seek` means. Without a `timeline`, it prefers the current one.
    pub fn find_tick(&self, now: TickId, tick: u64, timeline: Option<u64>) -> Result<TickId, Refusal> {
        let has_tick = |timeline: &u64| self.tick_range(*timeline).is_some_and(|range| range.contains(&tick));
        let wanted = timeline.unwrap_or(now.timeline);
        let other = || self.replayer.last_timeline_with(tick).filter(|_| timeline.is_none());
        let found = Some(wanted).filter(has_tick).or_else(other);
        found.map(|timeline| TickId { timeline, tick }).ok_or_else(|| {
            let message = match self.tick_range(wanted) {
                Some(range) => format!(
                    "tick {tick} isn't in the history: timeline {wanted} has ticks {} to {}",
                    range.start(),
                    range.end()
                ),
                None => format!("the history has no timeline {wanted}"),
            };
            Refusal::new(ErrorCode::Invalid, message)
        })
    }

    /// Moves `run` to a point from which advancing reaches `goal`, and begins a new timeline for clients.
    pub fn begin_seek(&mut self, goal: TickId, run: &mut Run, notices: &mut Notices) -> Result<(), SaveError> {
        self.replayer.seek_before(goal, run)?;
        (self.timeline, self.is_interactive, self.has_ended) = (self.timeline + 1, true, false);
        notices.set_engine(String::new());
        Ok(())
    }
}
