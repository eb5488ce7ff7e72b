//! The clock, which decides when each tick is due.

use std::time::{Duration, Instant};

use crate::limits::SPEED_RANGE;

/// How far behind real time the clock may fall and still catch up. Catching up more would only put it further behind,
/// so beyond this, simulated time runs slow.
const MAX_LAG: Duration = Duration::from_millis(100);

/// Paces ticks against real time. It never affects what a tick does.
pub struct TickClock {
    paused: bool,
    /// Simulated seconds per real second, or 0 for as many as possible.
    speed: f64,
    due: Instant,
    ticks_late: f64,
}

impl TickClock {
    pub fn new(paused: bool, speed: f64) -> Self {
        Self { paused, speed, due: Instant::now(), ticks_late: 0.0 }
    }

    pub fn is_paused(&self) -> bool {
        self.paused
    }

    pub fn speed(&self) -> f64 {
        self.speed
    }

    pub fn ticks_late(&self) -> u64 {
        self.ticks_late as u64
    }

    pub fn set(&mut self, paused: bool, speed: f64) {
        if (paused, speed) != (self.paused, self.speed) {
            (self.paused, self.speed, self.due) = (paused, speed, Instant::now());
        }
    }

    /// Makes the next tick due now, discarding any lag.
    pub fn restart(&mut self) {
        self.due = Instant::now();
    }

    /// Returns the time until the next tick, or `None` if the clock is paused.
    pub fn until_due(&self, now: Instant) -> Option<Duration> {
        (!self.paused).then(|| self.due.saturating_duration_since(now))
    }

    /// Records that the tick that was due has ended, having simulated `seconds`.
    pub fn ticked(&mut self, seconds: f64, now: Instant) {
        if self.speed == 0.0 {
            return;
        }
        // Counting from when the tick was due, and not from now, stops late wake-ups from accumulating.
        self.due += Duration::from_secs_f64(seconds / self.speed);
        let skipped = now.saturating_duration_since(self.due).saturating_sub(MAX_LAG);
        self.due += skipped;
        self.ticks_late += skipped.as_secs_f64() * self.speed / seconds;
    }
}

/// Checks a speed from the command line or from a request.
pub fn check_speed(speed: f64) -> Result<(), String> {
    if speed == 0.0 || SPEED_RANGE.contains(&speed) {
        return Ok(());
    }
    Err(format!("a speed is from {} to {}, or 0 for as fast as possible", SPEED_RANGE.start(), SPEED_RANGE.end()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs ticks of 10 simulated milliseconds for a second, each taking `cost`. Returns how many ran.
    fn run_for_a_second(clock: &mut TickClock, now: &mut Instant, cost: Duration) -> u32 {
        let (end, mut ticks) = (*now + Duration::from_secs(1), 0);
        while let Some(wait) = clock.until_due(*now).filter(|&wait| *now + wait < end) {
            *now += wait + cost;
            clock.ticked(0.01, *now);
            ticks += 1;
        }
        ticks
    }

    #[test]
    fn the_rate_follows_the_speed_and_not_the_cost() {
        for (speed, paused, expected) in [(1.0, false, 100), (2.5, false, 250), (0.0, false, 500), (1.0, true, 0)] {
            let mut clock = TickClock::new(paused, speed);
            let mut now = clock.due;
            assert_eq!(run_for_a_second(&mut clock, &mut now, Duration::from_millis(2)), expected);
            assert_eq!(clock.ticks_late(), 0);
        }
    }

    #[test]
    fn ticks_missed_in_an_overload_are_counted_and_mostly_skipped() {
        let mut clock = TickClock::new(false, 1.0);
        let mut now = clock.due;
        assert_eq!(run_for_a_second(&mut clock, &mut now, Duration::from_millis(50)), 20);
        // Of the 80 that were missed, a tenth of a second's worth are made up.
        assert_eq!(run_for_a_second(&mut clock, &mut now, Duration::ZERO), 110);
        assert!((69..=70).contains(&clock.ticks_late()));
    }
}
