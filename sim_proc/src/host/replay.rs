//! Taking ticks from a save's history. Only here does the tick thread read from a disk.

use farfield_shm::wire::control::{ErrorCode, Refusal};

use super::server::{Caller, ClientId};
use super::step::{Goal, Job};
use super::{Failure, Host};
use crate::history::{Moment, Playback, Played};

/// A history that is being shown.
pub struct Replay {
    pub playback: Playback,
    /// Raised whenever the world jumps.
    pub timeline: u64,
    /// Whether someone has paused or moved it, and may want to again after it ends.
    pub attended: bool,
    ended: bool,
}

impl Replay {
    pub fn new(playback: Playback, attended: bool) -> Self {
        Self { playback, timeline: 0, attended, ended: false }
    }

    /// Whether it has played to its end by itself.
    pub fn is_spent(&self) -> bool {
        self.ended && !self.attended
    }

    fn goal(&self, now: Moment, tick: u64, timeline: Option<u64>) -> Result<Moment, Refusal> {
        let has_tick = |timeline: &u64| self.playback.span(*timeline).is_some_and(|span| span.contains(&tick));
        let wanted = timeline.unwrap_or(now.timeline);
        let other = || self.playback.last_timeline_with(tick).filter(|_| timeline.is_none());
        let found = Some(wanted).filter(has_tick).or_else(other);
        found.map(|timeline| Moment { timeline, tick }).ok_or_else(|| {
            let message = match self.playback.span(wanted) {
                Some(span) => format!(
                    "tick {tick} isn't in the history: timeline {wanted} has ticks {} to {}",
                    span.start(),
                    span.end()
                ),
                None => format!("the history has no timeline {wanted}"),
            };
            Refusal::new(ErrorCode::Invalid, message)
        })
    }
}

impl Host {
    /// Moves on through the history, and returns whether that was by a tick.
    pub(super) fn play(&mut self) -> Result<bool, Failure> {
        let Some(replay) = &mut self.replay else { return Ok(false) };
        let before = self.run.moment();
        let played = replay.playback.advance(&mut self.run)?;
        let after = self.run.moment();
        if let Played::Leap { damage: Some(damage) } | Played::End { damage: Some(damage) } = &played {
            tracing::warn!("history can't be followed past tick {}: {damage}", before.tick);
        }
        replay.ended = matches!(played, Played::End { .. });
        if replay.ended {
            self.clock.set(true, self.clock.speed());
            self.notices.set_engine("The history ends here.".into());
            self.finish_job();
            self.stale = true;
        } else if matches!(played, Played::Leap { .. }) || after.timeline != before.timeline {
            replay.timeline += u64::from(after != before);
            self.stale = true;
        } else if matches!(played, Played::Tick { agrees: false }) && self.notices.engine().is_empty() {
            let notice = format!("From tick {} this differs from what was recorded.", after.tick);
            tracing::warn!("{notice}");
            self.notices.set_engine(notice);
        }
        Ok(matches!(played, Played::Tick { .. }))
    }

    pub(super) fn seek(
        &mut self,
        client: ClientId,
        caller: Caller,
        tick: u64,
        timeline: Option<u64>,
    ) -> Result<(), Failure> {
        let live = || Refusal::new(ErrorCode::Unavailable, "only a replay can seek; start one with `farfield replay`");
        let now = self.run.moment();
        match self.replay.as_mut().ok_or_else(live).and_then(|replay| Ok((replay.goal(now, tick, timeline)?, replay))) {
            Ok((goal, replay)) => {
                let _loading = self.lifeline.loading();
                replay.playback.approach(goal, &mut self.run)?;
                (replay.timeline, replay.attended, replay.ended) = (replay.timeline + 1, true, false);
                self.notices.set_engine(String::new());
                self.stale = true;
                self.begin_job(Job { client, caller, goal: Goal::Seek(goal) });
            }
            Err(refusal) => self.reply(caller, Err(refusal)),
        }
        Ok(())
    }
}
