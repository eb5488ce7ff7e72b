//! When ticks are due, and how long they take.

use std::time::{Duration, Instant};

use farfield_shm::wire::control::TickTimes;

/// How far behind the clock may fall and still catch up. Chasing more would only put it further
/// behind, so beyond this simulated time runs slow.
const MAX_LAG: Duration = Duration::from_millis(100);
/// Ticks whose times are kept.
const WINDOW: usize = 4_096;

/// Paces ticks against real time. It has no say in what a tick does.
pub struct Clock {
    paused: bool,
    /// Simulated seconds per real second, or 0 for as many as possible.
    speed: f64,
    due: Instant,
    ticks_late: f64,
}

impl Clock {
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

    /// Forgets the time that has passed since the last tick was due.
    pub fn restart(&mut self) {
        self.due = Instant::now();
    }

    /// How long it is until the next tick, unless it is paused.
    pub fn until_due(&self, now: Instant) -> Option<Duration> {
        (!self.paused).then(|| self.due.saturating_duration_since(now))
    }

    /// Notes that the tick that was due has ended, and simulated `seconds`.
    pub fn ticked(&mut self, seconds: f64, now: Instant) {
        if self.speed == 0.0 {
            return;
        }
        // Counting from when it was due, and not from now, keeps late wake-ups from adding up.
        self.due += Duration::from_secs_f64(seconds / self.speed);
        let given_up = now.saturating_duration_since(self.due).saturating_sub(MAX_LAG);
        self.due += given_up;
        self.ticks_late += given_up.as_secs_f64() * self.speed / seconds;
    }
}

/// The times of recent ticks.
#[derive(Default)]
pub struct Timings {
    recent: Vec<Duration>,
    count: usize,
    total: Duration,
}

impl Timings {
    pub fn add(&mut self, time: Duration) {
        match self.recent.get_mut(self.count % WINDOW) {
            Some(oldest) => *oldest = time,
            None => self.recent.push(time),
        }
        (self.count, self.total) = (self.count + 1, self.total + time);
    }

    /// The median and 99th percentile of recent ticks, and the mean of all.
    pub fn summary(&self) -> TickTimes {
        let mut sorted = self.recent.clone();
        sorted.sort_unstable();
        let ms = |time: Duration| time.as_nanos() as f64 / 1e6;
        let percentile = |percent: usize| sorted.get(sorted.len() * percent / 100).copied().map_or(0.0, ms);
        TickTimes {
            median: percentile(50),
            p99: percentile(99),
            mean: ms(self.total) / self.count.max(1) as f64,
            ..TickTimes::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs ticks of 10 simulated milliseconds for a second, each taking `cost`. Returns how many ran.
    fn run_for_a_second(clock: &mut Clock, now: &mut Instant, cost: Duration) -> u32 {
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
            let mut clock = Clock::new(paused, speed);
            let mut now = clock.due;
            assert_eq!(run_for_a_second(&mut clock, &mut now, Duration::from_millis(2)), expected);
            assert_eq!(clock.ticks_late(), 0);
        }
    }

    #[test]
    fn an_overload_is_counted_and_not_chased() {
        let mut clock = Clock::new(false, 1.0);
        let mut now = clock.due;
        assert_eq!(run_for_a_second(&mut clock, &mut now, Duration::from_millis(50)), 20);
        // Of the 80 that were missed, a tenth of a second's worth are made up.
        assert_eq!(run_for_a_second(&mut clock, &mut now, Duration::ZERO), 110);
        assert!((69..=70).contains(&clock.ticks_late()));
    }
}
