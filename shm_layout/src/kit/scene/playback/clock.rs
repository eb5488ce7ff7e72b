//! The playback clock, which chooses the fractional tick to show at each instant.
//!
//! Packets arrive with jitter, and some are never seen. The clock runs at an even rate, with the least delay at
//! which none of the recent packets would have been late.

use std::collections::VecDeque;

use crate::wire::PacketInfo;

/// The number of recent arrivals from which the delay is estimated.
const MAX_ARRIVALS: usize = 48;
/// The most that playback lags the newest packet, unless packets are further apart than this.
const MAX_LAG_SECONDS: f64 = 0.2;
/// Extra delay, for a packet that is later than any before it.
const MARGIN_SECONDS: f64 = 0.004;
/// The time constant with which the clock converges on its target.
const STEER_SECONDS: f64 = 0.5;
/// The largest correction to the clock's rate, as a fraction.
const MAX_STEER: f64 = 0.2;

#[derive(Clone, Copy, Debug)]
struct PacketArrival {
    at: f64,
    /// The tick, counted from the clock's first so that it is exact however old the world is.
    tick: f64,
    /// Ticks since the previous arrival.
    gap: f64,
}

#[derive(Debug)]
pub struct PlaybackClock {
    first_tick: u64,
    newest: PacketInfo,
    arrivals: VecDeque<PacketArrival>,
    shown: f64,
    shown_at: f64,
}

impl PlaybackClock {
    pub fn new(info: PacketInfo, now: f64) -> Self {
        Self { first_tick: info.tick, newest: info, arrivals: VecDeque::new(), shown: 0.0, shown_at: now }
    }

    /// Converts a tick to the scale that [`advance`](Self::advance) returns.
    pub fn relative_tick(&self, tick: u64) -> f64 {
        tick.saturating_sub(self.first_tick) as f64
    }

    /// Records that a packet arrived at the time `at`. It must be no older than the previous one.
    pub fn observe(&mut self, info: PacketInfo, at: f64) {
        let before = std::mem::replace(&mut self.newest, info);
        if is_paused(&before) || before.speed != info.speed {
            self.arrivals.clear();
        }
        let (tick, gap) = (self.relative_tick(info.tick), (info.tick - before.tick) as f64);
        if is_paused(&before) && is_paused(&info) {
            self.shown = if gap > 0.0 { tick } else { self.shown };
        } else if gap > 0.0 {
            if self.arrivals.len() == MAX_ARRIVALS {
                self.arrivals.pop_front();
            }
            self.arrivals.push_back(PacketArrival { at, tick, gap });
        }
    }

    /// Returns the tick to show at `now`. It never decreases, and never passes the newest packet.
    pub fn advance(&mut self, now: f64) -> f64 {
        let elapsed = (now - std::mem::replace(&mut self.shown_at, now)).max(0.0);
        let (newest, rate) = (self.relative_tick(self.newest.tick), self.rate());
        let needed_by =
            |arrival: &PacketArrival| arrival.tick - arrival.gap + (now - arrival.at - MARGIN_SECONDS) * rate;
        let target = self.arrivals.iter().map(needed_by).reduce(f64::min).filter(|_| !is_paused(&self.newest));

        let min_gap = self.arrivals.iter().map(|arrival| arrival.gap).reduce(f64::min).unwrap_or(1.0);
        let earliest = newest - (MAX_LAG_SECONDS * rate).max(2.0 * min_gap);
        let unsteered = self.shown + elapsed * rate;
        let error = target.map_or(0.0, |target| target.max(earliest) - unsteered);
        let max_correction = MAX_STEER * elapsed * rate;
        let steered = unsteered + (error * (elapsed / STEER_SECONDS).min(1.0)).min(max_correction).max(-max_correction);
        self.shown = steered.max(earliest).min(newest).max(self.shown);
        self.shown
    }

    /// Returns ticks a second: the simulation's nominal rate, or the measured one if they differ by over 10%.
    fn rate(&self) -> f64 {
        let nominal = f64::from(self.newest.speed) / self.newest.tick_seconds;
        let ends = self.arrivals.front().zip(self.arrivals.back());
        let long_enough = ends.filter(|(first, last)| last.at - first.at > if nominal > 0.0 { 0.5 } else { 0.0 });
        match long_enough.map(|(first, last)| (last.tick - first.tick) / (last.at - first.at)) {
            Some(measured) if (measured - nominal).abs() > 0.1 * nominal => measured,
            _ if nominal > 0.0 => nominal,
            _ => self.newest.tick_seconds.recip(),
        }
    }
}

fn is_paused(info: &PacketInfo) -> bool {
    info.flags & PacketInfo::PAUSED != 0
}
