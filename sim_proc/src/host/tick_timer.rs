//! Statistics of how long ticks and their stages take.

use std::time::Duration;

use farfield_shm::wire::control::{StageTime, TickTimes};

use crate::world::World;

/// The number of recent ticks whose times are kept.
const WINDOW: usize = 4_096;

/// Times the whole tick and each of its stages.
#[derive(Default)]
pub struct TickTimer {
    tick: Samples,
    stages: Vec<(&'static str, Samples)>,
}

impl TickTimer {
    /// Records the tick that `world` has just run, which took `time` in all.
    pub fn record(&mut self, time: Duration, world: &World) {
        self.tick.add(time);
        world.stage_times().for_each(|(name, time)| self.record_stage(name, time));
    }

    fn record_stage(&mut self, name: &'static str, time: Duration) {
        let index = self.stages.iter().position(|(known, _)| *known == name).unwrap_or_else(|| {
            self.stages.push((name, Samples::default()));
            self.stages.len() - 1
        });
        self.stages[index].1.add(time);
    }

    pub fn tick_times(&self) -> TickTimes {
        self.tick.summary()
    }

    /// Returns each stage's median over recent ticks.
    pub fn stage_times(&self) -> Vec<StageTime> {
        let describe = |(name, samples): &(&str, Samples)| StageTime {
            name: (*name).into(),
            ms: samples.percentile(50),
            ..StageTime::default()
        };
        self.stages.iter().map(describe).collect()
    }
}

/// A ring buffer of the last [`WINDOW`] times, with the sum of all.
#[derive(Default)]
struct Samples {
    recent: Vec<Duration>,
    count: usize,
    total: Duration,
}

impl Samples {
    fn add(&mut self, time: Duration) {
        match self.recent.get_mut(self.count % WINDOW) {
            Some(oldest) => *oldest = time,
            None => self.recent.push(time),
        }
        (self.count, self.total) = (self.count + 1, self.total + time);
    }

    /// Returns the median and 99th percentile of the recent times, and the mean of all.
    fn summary(&self) -> TickTimes {
        TickTimes {
            median: self.percentile(50),
            p99: self.percentile(99),
            mean: milliseconds(self.total) / self.count.max(1) as f64,
            ..TickTimes::default()
        }
    }

    /// Returns a percentile of the recent times, in milliseconds. It runs on the tick thread, so it avoids a full sort.
    fn percentile(&self, percent: usize) -> f64 {
        if self.recent.is_empty() {
            return 0.0;
        }
        milliseconds(*self.recent.clone().select_nth_unstable(self.recent.len() * percent / 100).1)
    }
}

fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::content::Scene;
    use crate::world::{GameKind, Simulation};

    #[test]
    fn every_stage_of_a_real_tick_is_reported_once_however_many_ticks_run() {
        let mut simulation = Simulation::new(&Scene::default(), GameKind::of::<()>(), 0).unwrap();
        let mut timer = TickTimer::default();
        assert_eq!(timer.stage_times(), []);
        for _ in 0..3 {
            simulation.tick().unwrap();
            timer.record(Duration::from_millis(1), simulation.world());
        }
        let reported = Vec::from_iter(timer.stage_times().into_iter().map(|stage| stage.name));
        assert!(reported.len() > 1, "{reported:?}");
        assert_eq!(reported, Vec::from_iter(simulation.world().stage_times().map(|(name, _)| name)));
    }

    #[test]
    fn each_stage_reports_its_median_in_the_order_that_the_stages_run() {
        let mut timer = TickTimer::default();
        for (sync, forces) in [(1, 7), (90, 5), (2, 6)] {
            timer.record_stage("sync", Duration::from_millis(sync));
            timer.record_stage("forces", Duration::from_millis(forces));
        }
        let stages = timer.stage_times();
        let stages = Vec::from_iter(stages.iter().map(|stage| (stage.name.as_str(), stage.ms)));
        assert_eq!(stages, [("sync", 2.0), ("forces", 6.0)]);
    }
}
