//! Measures the CPU time that eight local readers, one of them stopped, add to a tick.
//!
//! Three copies of one world take turns at running in real time: one unread, one with readers that copy
//! every packet, and one with the kit's viewers, which also connect and make a frame of each. The time is
//! that of all the simulation's threads, as Linux's scheduler counts it.

mod measure;
mod stacks;

use std::process::{Command, ExitCode, Stdio};
use std::time::Duration;

use farfield_shm::endpoint::ControlClient;
use farfield_shm::kit::{Settings, Viewer};
use farfield_shm::wire::control;
use farfield_shm::{Link, RUNTIME_DIR_VARIABLE, Reader, WorldName};
use measure::median;
use stacks::{BE_THE_SIMULATION, DEADLINE, Process, connect, stack, start};
use tempfile::TempDir;

const READER_KIND_VARIABLE: &str = "FARFIELD_BENCH_READER";
const READERS: usize = 8;
const POLL_INTERVAL: Duration = Duration::from_millis(100);

fn main() -> ExitCode {
    if std::env::var_os(BE_THE_SIMULATION).is_some() {
        return farfield_sim::main::<()>();
    } else if let Ok(kind) = std::env::var(READER_KIND_VARIABLE) {
        println!("{}", if kind == "viewers" { run_viewer() } else { run_reader() });
        return ExitCode::SUCCESS;
    }
    let (side, turns, slice) = if measure::is_full_run() { (14, 25, 500) } else { (2, 1, 100) };
    let mut worlds = ["nobody", "readers", "viewers"].map(|kind| BenchWorld::start(kind, side));
    let turn = |_| worlds.each_mut().map(|world| world.run_for(Duration::from_millis(slice)));
    let times: Vec<[f64; 3]> = (0..turns).map(turn).collect();

    let rows = worlds.into_iter().enumerate().map(|(index, world)| {
        let ms = median(times.iter().map(|turn| turn[index] * 1e3));
        let ratio = median(times.iter().map(|turn| turn[index] / turn[0]));
        [world.kind.into(), format!("{ms:.3}"), format!("{ratio:.3}"), world.finish()]
    });
    println!("{} touching bodies, and {READERS} readers of which one is stopped", side * side * 5);
    measure::print_table(["Read by", "CPU ms a tick", "Ratio", "Fewest read / ticks"], &rows.collect::<Vec<_>>());
    ExitCode::SUCCESS
}

/// Prints a line on the first packet, and counts the packets that follow until the world ends.
fn run_reader() -> u64 {
    let mut reader = Reader::new(&WorldName::default());
    reader.wait(DEADLINE).expect("a first packet");
    println!();
    while reader.wait(POLL_INTERVAL).is_some() || *reader.link() != Link::Waiting {}
    reader.stats().read - 1
}

/// Like [`run_reader`], but counts a viewer's frames.
fn run_viewer() -> u64 {
    let (mut viewer, mut frames) = (Viewer::attach(&WorldName::default(), Settings::default()), 0);
    assert!(viewer.wait(DEADLINE) && viewer.frame(None, [1280, 720]).is_some_and(|frame| !frame.draws.is_empty()));
    println!();
    loop {
        if viewer.wait(POLL_INTERVAL) {
            frames += u64::from(viewer.frame(None, [1280, 720]).is_some());
        } else if viewer.link() == Link::Waiting {
            return frames;
        }
    }
}

struct BenchWorld {
    kind: &'static str,
    simulation: Process,
    control: ControlClient,
    /// The reader processes. The first is stopped with SIGSTOP.
    readers: Vec<Process>,
    _folder: TempDir,
}

impl BenchWorld {
    fn start(kind: &'static str, side: u32) -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder");
        std::fs::write(folder.path().join("stack.toml"), stack(side)).expect("room for a scene");
        let (simulation, control) = (Process(start(folder.path(), "--paused --threads 1")), connect(folder.path()));
        let mut command = Command::new(std::env::current_exe().expect("this program"));
        command.env(READER_KIND_VARIABLE, kind).env(RUNTIME_DIR_VARIABLE, folder.path()).stdout(Stdio::piped());
        let count = if kind == "nobody" { 0 } else { READERS };
        let mut readers: Vec<_> = (0..count).map(|_| Process(command.spawn().expect("a reader"))).collect();
        readers.iter_mut().for_each(|reader| drop(reader.next_line()));
        readers.iter().take(1).for_each(|first| first.signal("STOP"));
        Self { kind, simulation, control, readers, _folder: folder }
    }

    /// Runs the world for at least one tick, and returns the CPU seconds per tick.
    fn run_for(&mut self, slice: Duration) -> f64 {
        let (before, first) = (self.cpu_seconds(), self.request(control::Command::Resume));
        std::thread::sleep(slice);
        let last = self.request(control::Command::Step(control::Step::default()));
        (self.cpu_seconds() - before) / (last - first) as f64
    }

    /// Sends a command, and returns the tick of the reply.
    fn request(&mut self, command: control::Command) -> u64 {
        self.control.request(command).expect("a reply").tick
    }

    fn cpu_seconds(&self) -> f64 {
        let threads = std::fs::read_dir(format!("/proc/{}/task", self.simulation.0.id())).expect("its threads");
        let counts =
            threads.flatten().filter_map(|thread| std::fs::read_to_string(thread.path().join("schedstat")).ok());
        counts.filter_map(|text| text.split(' ').next()?.parse::<f64>().ok()).sum::<f64>() / 1e9
    }

    /// Stops the world, and returns the fewest packets that a running reader read, beside the number of ticks.
    fn finish(mut self) -> String {
        let ticks = self.request(control::Command::Stop);
        assert!(self.simulation.0.wait().expect("its end").success());
        let counts = self.readers.iter_mut().skip(1).map(|reader| reader.next_line().parse::<u64>().expect("a count"));
        let Some(fewest) = counts.min() else { return "-".into() };
        assert!(fewest > 0, "the stopped reader held another up");
        format!("{fewest} / {ticks}")
    }
}
