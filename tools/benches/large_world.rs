//! What a world's size costs: the tick, the peak memory and the time to build, with 500 bodies awake.
//!
//! Each world is a real simulation in a process of its own, stepped over its control socket, so the
//! figures include streaming and publishing. They are taken twice: with the boxes as the scene made
//! them, and after an observer has toured them, so that they have to be stored.

mod measure;
mod process;

use std::process::ExitCode;
use std::time::Duration;

use farfield_shm::wire::control::{Action, Changes, Command, Inspection, Step};
use farfield_sim::glam::DVec3;
use serde_json::Value;

use self::process::{SIMULATION_VARIABLE, World};

/// Where the pile of awake bodies is, and the observer beside it.
const HOME: DVec3 = DVec3::new(4e7 - 480.0, 8.0, 32.0);
/// Metres between the boxes of the field, which starts at x = 40,000 km. A cell holds 256.
const SPACING: f64 = 4.0;
/// Metres between the stops of the tour. At each, four cells are live.
const STRIDE: f64 = 128.0;
const TICKS_PER_STEP: u32 = 10;

struct Plan {
    /// Boxes along each side of each world's field.
    sides: [u32; 3],
    /// Boxes along each side of the part that is toured, if the field is that large.
    toured: u32,
    budget: &'static str,
    turns: usize,
}

const FULL: Plan = Plan { sides: [100, 1_000, 3_163], toured: 1_440, budget: "64MiB", turns: 60 };
const SMALL: Plan = Plan { sides: [32, 64, 200], toured: 64, budget: "3MiB", turns: 1 };

fn scene(side: u32) -> String {
    let [x, _, z] = HOME.to_array();
    format!(
        r#"
        world = {{ cell_size = 64, live_radius = 20 }}

        [[entity]]
        name = "observer"
        position = [{x}, 8, {z}]
        shape = {{ sphere = 0.1 }}
        body = "none"
        observer = true

        [[entity]]
        position = [40_006_000, 0, 6_500]
        shape = {{ box = [14_000, 2, 14_000] }}

        [[entity]]
        position = [{x}, 1.5, {z}]
        shape = {{ box = [1, 1, 1] }}
        body = "dynamic"
        can_sleep = false
        repeat = {{ count = [10, 5, 10], step = [1.25, 1, 1.25] }}

        [[entity]]
        position = [40_000_002, 1.6, 2]
        shape = {{ box = [1, 1, 1] }}
        body = "dynamic"
        repeat = {{ count = [{side}, 1, {side}], step = [{SPACING}, 0, {SPACING}] }}
        "#
    )
}

impl World {
    fn step(&mut self, ticks: u32, observer: Option<DVec3>) {
        let put = |position| Action::Set(Changes { entity: "observer".into(), position, ..Changes::default() });
        let step =
            Step { actions: observer.map(Some).map(put).into_iter().collect(), ticks: ticks.into(), ..Step::default() };
        self.control.call::<Value>(Command::Step(step)).unwrap();
    }

    /// Thaws a square of the field, so that each box falls a little and is no longer what the scene made.
    fn tour(&mut self, side: u32) {
        let stops = (f64::from(side) * SPACING / STRIDE).ceil() as u32;
        for stop in 0..stops * stops {
            let place = DVec3::new(f64::from(stop % stops) + 0.5, 0.0, f64::from(stop / stops) + 0.5) * STRIDE;
            self.step(1, Some(place + DVec3::new(4e7, 8.0, 0.0)));
        }
        // The last boxes go on falling after the observer has left.
        self.step(120, Some(HOME));
    }
}

fn report(title: &str, worlds: &mut [World; 3], turns: usize) {
    let [mut a, mut b, mut c] = worlds.each_mut().map(|world| move || world.step(TICKS_PER_STEP, None));
    let steps = measure::medians(turns, 1, 2, [&mut a, &mut b, &mut c]);
    let row = |(world, step): (&mut World, Duration)| {
        let Inspection { counts, streaming, hash, .. } = world.inspect();
        assert_eq!(counts.live, 502, "the pile, the floor and the observer are live, and nothing else");
        [
            counts.entities.to_string(),
            format!("{:.3}", step.as_secs_f64() * 1e3 / f64::from(TICKS_PER_STEP)),
            format!("{:.2}", step.div_duration_f64(steps[0])),
            world.peak_memory().map_or("unknown".into(), |peak| format!("{peak:.0}")),
            streaming.evictions.to_string(),
            hash,
        ]
    };
    println!("\n{title}\n");
    let rows: Vec<_> = worlds.iter_mut().zip(steps).map(row).collect();
    measure::print_table(["entities", "tick, ms", "× the first", "peak MiB", "evictions", "state hash"], &rows);
}

fn main() -> ExitCode {
    if std::env::var_os(SIMULATION_VARIABLE).is_some() {
        return farfield_sim::main::<()>();
    }
    let Plan { sides, toured, budget, turns } = if measure::is_full_run() { FULL } else { SMALL };
    let folder = tempfile::tempdir().unwrap();
    let start = |side| World::start(folder.path(), &format!("side-{side}"), &scene(side), budget);

    let mut builds = sides.map(|_| Vec::new());
    for _ in 0..turns.min(9) {
        builds.iter_mut().zip(sides).for_each(|(builds, side)| builds.push(start(side).built_in));
    }
    let builds = builds.map(|mut builds| *builds.select_nth_unstable(turns.min(9) / 2).1);
    let mut worlds = sides.map(start);
    let row = |(world, build): (&mut World, Duration)| {
        let Inspection { counts, hash, .. } = world.inspect();
        let [ms, ratio] = [build.as_secs_f64() * 1e3, build.div_duration_f64(builds[1])].map(|n| format!("{n:.2}"));
        [counts.entities.to_string(), ms, ratio, hash]
    };
    println!("Building, with --memory-budget {budget}\n");
    let rows: Vec<_> = worlds.iter_mut().zip(builds).map(row).collect();
    measure::print_table(["entities", "ms", "× the second", "state hash"], &rows);

    report("Untouched", &mut worlds, turns);
    worlds.iter_mut().zip(sides).for_each(|(world, side)| world.tour(side.min(toured)));
    report(&format!("After a tour that disturbed up to {} boxes", toured * toured), &mut worlds, turns);
    ExitCode::SUCCESS
}
