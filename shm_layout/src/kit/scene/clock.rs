//! The tick to show at each instant.
//!
//! Packets arrive unevenly, and some are never seen. The clock runs evenly, as close behind them as
//! it can without running out: on the latest line that none of the recent packets was late for.

use std::collections::VecDeque;

use crate::wire::PacketInfo;

/// Arrivals that the line is fitted to.
const WINDOW: usize = 48;
/// The most that the picture trails the newest packet, unless packets are further apart than this.
const MAX_LAG_SECONDS: f64 = 0.2;
/// Left in hand for a packet that is later than any before it.
const MARGIN_SECONDS: f64 = 0.004;
/// The time over which the clock closes on its line.
const STEER_SECONDS: f64 = 0.5;
/// The most that steering changes its rate, as a fraction.
const MAX_STEER: f64 = 0.2;

#[derive(Clone, Copy, Debug)]
struct Arrival {
    at: f64,
    /// Counted from the clock's first tick, so that it is exact however old the world is.
    tick: f64,
    /// Ticks since the arrival before.
    gap: f64,
}

#[derive(Debug)]
pub struct Clock {
    first_tick: u64,
    newest: PacketInfo,
    arrivals: VecDeque<Arrival>,
    shown: f64,
    shown_at: f64,
}

impl Clock {
    pub fn new(info: PacketInfo, now: f64) -> Self {
        Self { first_tick: info.tick, newest: info, arrivals: VecDeque::new(), shown: 0.0, shown_at: now }
    }

    /// A tick on the scale that [`advance`](Self::advance) returns.
    pub fn scale(&self, tick: u64) -> f64 {
        tick.saturating_sub(self.first_tick) as f64
    }

    /// Notes that a packet, no older than the last, arrived `at` this time.
    pub fn observe(&mut self, info: PacketInfo, at: f64) {
        let before = std::mem::replace(&mut self.newest, info);
        if paused(&before) || before.speed != info.speed {
            self.arrivals.clear();
        }
        let (tick, gap) = (self.scale(info.tick), (info.tick - before.tick) as f64);
        if paused(&before) && paused(&info) {
            self.shown = if gap > 0.0 { tick } else { self.shown };
        } else if gap > 0.0 {
            if self.arrivals.len() == WINDOW {
                self.arrivals.pop_front();
            }
            self.arrivals.push_back(Arrival { at, tick, gap });
        }
    }

    /// The tick to show `now`. It never goes back, nor past the newest packet.
    pub fn advance(&mut self, now: f64) -> f64 {
        let elapsed = (now - std::mem::replace(&mut self.shown_at, now)).max(0.0);
        let (newest, rate) = (self.scale(self.newest.tick), self.rate());
        let needed_by = |arrival: &Arrival| arrival.tick - arrival.gap + (now - arrival.at - MARGIN_SECONDS) * rate;
        let line = self.arrivals.iter().map(needed_by).reduce(f64::min).filter(|_| !paused(&self.newest));

        let usual_gap = self.arrivals.iter().map(|arrival| arrival.gap).reduce(f64::min).unwrap_or(1.0);
        let earliest = newest - (MAX_LAG_SECONDS * rate).max(2.0 * usual_gap);
        let unsteered = self.shown + elapsed * rate;
        let error = line.map_or(0.0, |line| line.max(earliest) - unsteered);
        let most = MAX_STEER * elapsed * rate;
        let steered = unsteered + (error * (elapsed / STEER_SECONDS).min(1.0)).min(most).max(-most);
        self.shown = steered.max(earliest).min(newest).max(self.shown);
        self.shown
    }

    /// Ticks a second: what the simulation aims for, unless it plainly does otherwise.
    fn rate(&self) -> f64 {
        let aim = f64::from(self.newest.speed) / self.newest.tick_seconds;
        let ends = self.arrivals.front().zip(self.arrivals.back());
        let long_enough = ends.filter(|(first, last)| last.at - first.at > if aim > 0.0 { 0.5 } else { 0.0 });
        match long_enough.map(|(first, last)| (last.tick - first.tick) / (last.at - first.at)) {
            Some(measured) if (measured - aim).abs() > 0.1 * aim => measured,
            _ if aim > 0.0 => aim,
            _ => self.newest.tick_seconds.recip(),
        }
    }
}

fn paused(info: &PacketInfo) -> bool {
    info.flags & PacketInfo::PAUSED != 0
}
