//! Memory budgets: cells come and go, and the outcome stays the same.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use farfield_shm::endpoint::ControlClient;
use farfield_shm::wire::control::{Command, EntityState, Inspection, Query, Step, Stepped, Streaming, View};
use farfield_sim::glam::DVec3;
use serde_json::{Value, json};

use crate::harness::{Running, Sandbox, wait_for, wait_until};

const TOUR: &str = include_str!("../../../sim_proc/tests/tour.toml");
const TOUR_TICKS: u64 = 480;
/// The cells of the tour that hold piles.
const PILES: u64 = 14;
const SMALLEST: [&str; 2] = ["--memory-budget", "1KiB"];

/// A character that is put down over noise, 40,000 km out.
const HILLS: &str = r#"
[world]
cell_size = 64
live_radius = 64

[terrain]
position = [40_000_000, 0, 0]
noise = { seed = 5, height = 20, wavelength = 400 }
flatten = { size = 40, centre = [3000, 0], height = 7 }

[[entity]]
name = "walker"
position = [40_000_000, 60, 0]
shape = { capsule = { radius = 0.4, height = 2 } }
body = "character"
observer = true
"#;

/// A paused simulation of `scene.toml`, which is stepped from here.
struct Stepper {
    process: Running,
    control: ControlClient,
}

impl Stepper {
    fn start(sandbox: &Sandbox, flags: &[&str]) -> Self {
        let process = sandbox.start(&[&["sim", "scene.toml", "--paused"], flags].concat());
        sandbox.wait_for_world("the simulation", |world| world.sim_pid == process.pid());
        Self { process, control: wait_for("a connection", || sandbox.connect()) }
    }

    fn inspect(&mut self) -> Inspection {
        self.control.call(Command::Inspect).unwrap()
    }

    fn wait_until(&mut self, what: &str, holds: impl Fn(&Streaming) -> bool) -> Streaming {
        wait_for(what, || Some(self.inspect().streaming).filter(&holds))
    }

    fn get(&mut self, name: &str) -> EntityState {
        self.control.call(Query::Get { entity: name.into() }).unwrap()
    }

    fn step(&mut self, ticks: u64) -> String {
        self.control.call::<Stepped>(Command::Step(Step { ticks, ..Step::default() })).unwrap().hash
    }

    /// Steps to `end` twenty ticks at a time, calling `between` before each step. Gives each step's hash.
    fn hashes_until(&mut self, end: u64, mut between: impl FnMut(&mut Self, u64)) -> Vec<String> {
        let mut hashes = Vec::new();
        for tick in (self.inspect().tick..end).step_by(20) {
            between(self, tick);
            hashes.push(self.step(20));
        }
        hashes
    }

    /// Under the smallest budget, waits until every pile has left memory, if all have come to rest and the
    /// tourist is beyond them. Among them, ticks keep reading the frozen neighbours of the live ones, which therefore stay.
    fn wait_for_unloading(&mut self, tick: u64) {
        if (300..=340).contains(&tick) {
            // A box may have rolled into a cell of its own.
            self.wait_until("all piles to be unloaded", |it| it.cells.unloaded >= PILES && it.cells.frozen == 0);
        }
    }

    fn stop(mut self) -> String {
        self.control.call::<Value>(Command::Stop).unwrap();
        self.process.finish().expect(0, &[]).stderr
    }
}

fn sandbox_with(scene: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", scene);
    sandbox
}

/// The tour's hashes when nothing ever leaves memory.
fn reference(sandbox: &Sandbox) -> Vec<String> {
    let mut sim = Stepper::start(sandbox, &["--memory-budget", "unlimited"]);
    let hashes = sim.hashes_until(TOUR_TICKS, |sim, tick| {
        let capstone = sim.get("capstone");
        assert!(tick != 20 || (!capstone.frozen && capstone.velocity.length() > 1.0), "unobserved: {capstone:?}");
    });
    assert_eq!(sim.inspect().streaming.evictions, 0);
    assert!(!sim.stop().contains("warning"));
    hashes
}

fn files_in(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    files.map(|file| (file.clone(), fs::read(file).unwrap())).collect()
}

#[test]
fn the_smallest_budget_is_exceeded_with_a_warning_and_slow_loads_change_nothing() {
    let sandbox = sandbox_with(TOUR);
    let reference = reference(&sandbox);
    for delay in ["0", "30"] {
        let mut sim = Stepper::start(&sandbox, &[&SMALLEST[..], &["--load-delay", delay]].concat());
        assert_eq!(sim.hashes_until(TOUR_TICKS, Stepper::wait_for_unloading), reference);
        let streaming = sim.inspect().streaming;
        assert!(streaming.over_budget && streaming.loads > PILES && streaming.evictions > PILES, "{streaming:?}");
        assert!(delay == "0" || streaming.stall_ms > 30.0, "{streaming:?}");
        assert!(sim.stop().contains("warning: the live cells take about"));
    }
    sandbox.assert_no_leftovers();
}

#[test]
fn a_roaming_spectator_has_cells_loaded_and_changes_nothing() {
    // Posts by the thousand, off the tour, so that a budget with room for the live piles can't hold all.
    let posts = "[[entity]]\nposition = [40_000_000.5, 8, 200.5]\nshape = { sphere = 0.2 }\n\
                 repeat = { count = [400, 1, 40], step = [2, 0, 2] }";
    let sandbox = sandbox_with(&format!("{TOUR}\n{posts}"));
    let reference = reference(&sandbox);
    let mut sim = Stepper::start(&sandbox, &["--memory-budget", "1MiB", "--load-delay", "2"]);
    let mut spectator = sandbox.connect().unwrap();
    let mut look_from = |x: u64, z| {
        let position = DVec3::new(4e7 + (x % 800) as f64, 8.0, z);
        let view = View { position, velocity: DVec3::X * 30.0, detail: 500.0, cells: true, ..View::default() };
        spectator.call::<Value>(Command::View(view)).unwrap();
    };
    let hashes = sim.hashes_until(TOUR_TICKS, |sim, tick| {
        let (before, is_over_posts, mut x) = (sim.inspect(), tick % 40 == 0, tick * 7);
        look_from(x, if is_over_posts { 240.0 } else { 8.0 });
        if is_over_posts && tick >= 320 {
            sim.wait_until("loads for the spectator", |now| now.loads > before.streaming.loads);
            // How much the loader has done by now depends on how fast the ticks went.
            wait_until("cells to give way to the spectator's", || {
                x += 20;
                look_from(x, 240.0);
                sim.inspect().streaming.evictions > 100
            });
        }
        assert_eq!(sim.inspect().counts, before.counts, "a spectator thaws nothing");
    });
    assert_eq!(hashes, reference);
    assert!(sim.inspect().streaming.evictions > 100);
}

#[test]
fn a_tour_that_is_killed_again_and_again_ends_the_same_and_its_history_verifies() {
    let sandbox = sandbox_with(TOUR);
    let (reference, flags) = (reference(&sandbox), [&SMALLEST[..], &["--save", "save"]].concat());
    let mut hashes = Vec::new();
    for end in [60, 200, 300, TOUR_TICKS] {
        let mut sim = Stepper::start(&sandbox, &flags);
        // Checkpoints are pruned, and so cells collected, while others are unloaded that none names yet.
        hashes.extend(sim.hashes_until(end, |sim, tick| {
            sim.wait_for_unloading(tick);
            if tick + 20 < end {
                sim.control.call::<Value>(Command::Save).unwrap();
            }
        }));
        assert!(sim.inspect().streaming.loads > 0);
        sim.process.end_with("KILL");
    }
    assert_eq!(hashes, reference);
    assert!(files_in(&sandbox.path("save/cells")).len() as u64 > PILES);

    let verdict = sandbox.run(&[&["replay", "save", "--verify", "--json"], &SMALLEST[..]].concat()).json();
    assert_eq!([&verdict["ticks_checked"], &verdict["hash"]], [&json!(TOUR_TICKS), &json!(reference.last())]);
}

#[test]
fn a_killed_world_without_a_save_leaves_no_cells_behind() {
    let sandbox = sandbox_with(TOUR);
    let mut sim = Stepper::start(&sandbox, &SMALLEST);
    sim.wait_until("the piles to be unloaded", |streaming| streaming.cells.unloaded == PILES);
    let open = fs::read_dir(format!("/proc/{}/fd", sim.process.pid())).unwrap();
    let mut open = open.filter_map(|entry| fs::read_link(entry.ok()?.path()).ok());
    assert!(open.any(|file| file.starts_with(sandbox.path("tmp"))), "the cells are in a temporary file");
    sim.process.end_with("KILL");
    assert_eq!(files_in(&sandbox.path("tmp")), BTreeMap::new());
}

#[test]
fn a_damaged_cell_is_named_and_nothing_is_overwritten_so_a_backup_cures_it() {
    let sandbox = sandbox_with(TOUR);
    let run_to = |ticks| sandbox.run(&["sim", "scene.toml", "--unpaced", "--json", "--save", "save", "--ticks", ticks]);
    run_to("0").json();
    let cells = files_in(&sandbox.path("save/cells"));
    let is_signposts = |packed: &[u8]| zstd::decode_all(packed).unwrap().windows(8).any(|word| word == b"signpost");
    let (file, sound) = cells.iter().find(|(_, packed)| is_signposts(packed)).unwrap();
    fs::write(file, &sound[..sound.len() / 2]).unwrap();

    let name = file.file_name().unwrap().to_str().unwrap();
    run_to("480").expect(2, &["error: the stored cell [2500004, 0, 0] can't be read", name, "backup"]);
    assert_eq!(fs::read(file).unwrap(), sound[..sound.len() / 2]);

    fs::write(file, sound).unwrap();
    assert_eq!(run_to("480").json()["hash"], json!(reference(&sandbox).last()));
}

#[test]
fn a_character_put_on_terrain_whose_load_is_delayed_does_not_fall_through() {
    let sandbox = sandbox_with(HILLS);
    let land = |flags: &[&str]| {
        let mut sim = Stepper::start(&sandbox, flags);
        let put = json!({"op": "set", "entity": "walker", "position": [40_003_000, 8.5, 0], "velocity": [0, -40, 0]});
        let step = Step { actions: vec![serde_json::from_value(put).unwrap()], ticks: 60, ..Step::default() };
        let hash = sim.control.call::<Stepped>(Command::Step(step)).unwrap().hash;
        let height = sim.get("walker").position.y;
        assert!((height - 8.0).abs() < 0.1, "it stands on land that is 7 m high, not at {height}");
        (hash, sim.inspect().streaming.stalls, sim.stop())
    };
    let (prompt, delayed) = (land(&[]), land(&["--load-delay", "300"]));
    assert!(delayed.1 > 0, "a tick waited for the land");
    assert_eq!(delayed.0, prompt.0);
}

#[test]
fn run_passes_its_budget_on_and_inspect_shows_the_cells() {
    let sandbox = sandbox_with(TOUR);
    let run = sandbox.start(&[&["run", "scene.toml", "--headless", "--paused"], &SMALLEST[..]].concat());
    sandbox.wait_for_world("every pile to be unloaded", |world| world.streaming.cells.unloaded == PILES);
    let shown = sandbox.run(&["inspect"]).expect(0, &[]).stdout;
    assert!(shown.contains("14 unloaded") && shown.contains("the budget is 1 KiB, which is too small"), "{shown}");
    run.end_with("TERM").expect(0, &[]);

    for command in ["run", "sim"] {
        sandbox.run(&[command, "--memory-budget", "64 megs"]).expect(2, &["--memory-budget", "such as 64MiB"]);
        sandbox.run(&[command, "--memory-budget", "64"]).expect(2, &["from 1 KiB", "without a unit is bytes"]);
    }
}

#[test]
fn a_world_that_can_freeze_and_has_no_observer_says_so() {
    for (scene, warns) in [(HILLS.replace("observer = true", ""), true), (HILLS.into(), false)] {
        let sandbox = Sandbox::new();
        sandbox.write("scene.toml", &scene);
        let log = sandbox.start(&["sim", "scene.toml", "--ticks", "3"]).finish().expect(0, &[]).stderr;
        assert_eq!(log.contains("warning: every cell is frozen"), warns, "{log}");
    }
}
