//! The restart policy: exponential backoff, and when to give up on a child.

use std::time::Duration;

use super::exit::{ChildExit, ExitCause};
use crate::limits::{FIRST_BACKOFF, MAX_FAILURES, MAX_KILLS, STABLE_UPTIME};

/// Counts a child's failures since it last made progress.
#[derive(Default)]
pub struct RestartPolicy {
    failures: u32,
    kills: u32,
    last_tick: u64,
    furthest_tick: u64,
}

impl RestartPolicy {
    /// Records an exit. Returns how long to wait before the next start, or `None` to give up.
    pub fn delay_after(&mut self, exit: &ChildExit) -> Option<Duration> {
        let same_tick = exit.tick > 0 && exit.tick == self.last_tick;
        if exit.tick > self.furthest_tick || (exit.uptime >= Some(STABLE_UPTIME) && !same_tick) {
            self.failures = 0;
        }
        if exit.uptime.is_some() {
            self.kills = 0;
        }
        if let ExitCause::Killed(_) = exit.cause {
            self.kills += u32::from(exit.uptime.is_none());
            return (self.kills < MAX_KILLS).then_some(FIRST_BACKOFF);
        }
        (self.last_tick, self.furthest_tick) = (exit.tick, self.furthest_tick.max(exit.tick));
        self.failures += 1;
        (self.failures < MAX_FAILURES).then(|| FIRST_BACKOFF * (1 << (self.failures - 1)))
    }

    pub fn furthest_tick(&self) -> u64 {
        self.furthest_tick
    }

    /// Returns the number of failures in a row that led to giving up.
    pub fn tries(&self) -> u32 {
        self.failures.max(self.kills)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PANIC: ExitCause = ExitCause::Status(101);

    /// Returns the delays, in milliseconds, that up to 1,000 exits get before the policy gives up.
    fn waits(cause: ExitCause, uptime_seconds: Option<u64>, tick: impl Fn(u64) -> u64) -> Vec<u128> {
        let mut policy = RestartPolicy::default();
        let uptime = uptime_seconds.map(Duration::from_secs);
        let exits =
            (1..=1000).map(|run| ChildExit { cause, connected: true, uptime, tick: tick(run), last_output: vec![] });
        exits.map_while(|exit| policy.delay_after(&exit)).map(|wait| wait.as_millis()).collect()
    }

    #[test]
    fn a_child_that_crashes_at_every_start_backs_off_and_is_given_up() {
        assert_eq!(waits(PANIC, None, |_| 0), [100, 200, 400, 800]);
    }

    #[test]
    fn crashes_at_one_tick_are_given_up_however_long_each_takes_to_come() {
        assert_eq!(waits(PANIC, Some(60), |_| 500), [100, 200, 400, 800]);
    }

    #[test]
    fn crashes_with_progress_between_them_are_never_given_up() {
        assert_eq!(waits(PANIC, Some(0), |run| run), [100; 1000]);
        assert_eq!(waits(ExitCause::Faulted(11), Some(60), |_| 0), [100; 1000]);
    }

    #[test]
    fn progress_counts_whether_a_kill_or_a_crash_ends_it() {
        let exit = |cause, uptime| ChildExit { cause, connected: true, uptime, tick: 0, last_output: vec![] };
        for (early, late) in [(PANIC, ExitCause::Killed(9)), (ExitCause::Killed(9), PANIC)] {
            let (mut policy, turns) = (RestartPolicy::default(), [exit(early, None), exit(late, Some(STABLE_UPTIME))]);
            assert!(turns.iter().cycle().take(1000).all(|exit| policy.delay_after(exit).is_some()));
        }
    }

    #[test]
    fn kills_are_given_up_only_if_the_child_never_gets_started() {
        assert_eq!(waits(ExitCause::Killed(9), Some(0), |_| 7), [100; 1000]);
        assert_eq!(waits(ExitCause::Killed(9), None, |_| 0), [100; 127]);
    }
}
