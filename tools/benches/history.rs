//! What keeping history costs a world of touching bodies, and how long recovery from a kill takes.
//!
//! The simulations are real processes: this program, started again with a simulation's arguments.

#[expect(dead_code, reason = "these contenders time themselves")]
mod measure;

use std::path::Path;
use std::process::{Child, Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use farfield_shm::endpoint::ControlClient;
use farfield_shm::wire::control::{self, Inspection};
use farfield_shm::{Manifest, RUNTIME_DIR_VARIABLE, WorldName};
use serde_json::Value;

const BE_THE_SIMULATION: &str = "FARFIELD_BENCH_SIMULATION";
const DEADLINE: Duration = Duration::from_secs(120);

fn main() -> ExitCode {
    if std::env::var_os(BE_THE_SIMULATION).is_some() {
        return farfield_sim::main::<()>();
    }
    let (side, ticks, turns) = if measure::is_full_run() { (20, 400, 5) } else { (2, 20, 1) };
    let folder = tempfile::tempdir().expect("a temporary folder");
    std::fs::write(folder.path().join("stack.toml"), stack(side)).expect("room for a scene");

    let runs: Vec<[Value; 2]> = (0..turns)
        .map(|turn| [String::new(), format!("--save save{turn}")].map(|flags| run(folder.path(), ticks, &flags)))
        .collect();
    assert!(runs.iter().flatten().all(|run| run["hash"] == runs[0][0]["hash"]));
    let row = |name: &str, ms: &dyn Fn(&Value) -> f64| {
        let of = |column: usize| median(runs.iter().map(|pair| ms(&pair[column])));
        let ratio = median(runs.iter().map(|[without, with]| ms(with) / ms(without)));
        [name.into(), format!("{:.3}", of(0)), format!("{:.3}", of(1)), format!("{ratio:.3}")]
    };
    let number = |value: &Value| value.as_f64().expect("a number");
    println!("{} touching bodies, {ticks} ticks, hash {}", side * side * 5, runs[0][0]["hash"]);
    measure::print_table(
        ["ms a tick", "no history", "--save", "ratio"],
        &[
            row("stepping and hashing", &|run| number(&run["tick_ms"]["mean"])),
            row("whole run, with checkpoints", &|run| number(&run["seconds"]) * 1e3 / f64::from(ticks)),
        ],
    );

    let recoveries = (0..turns).map(|turn| recover(folder.path(), &format!("killed{turn}")));
    println!("\nFrom restart to first reply, at worst: {:.2?}", recoveries.max().unwrap_or_default());
    ExitCode::SUCCESS
}

/// Stacks of five boxes that never sleep.
fn stack(side: u32) -> String {
    format!(
        "[[entity]]\nshape = {{ box = [200, 2, 200] }}\nposition = [4e7, -1, 0]\n\
         [[entity]]\nshape = {{ box = [1, 1, 1] }}\nposition = [4e7, 0.5, 0]\nbody = 'dynamic'\ncan_sleep = false\n\
         repeat = {{ count = [{side}, 5, {side}], step = [1.25, 1, 1.25] }}"
    )
}

fn start(folder: &Path, flags: &str) -> Child {
    let mut command = Command::new(std::env::current_exe().expect("this program"));
    command
        .env(BE_THE_SIMULATION, "1")
        .env(RUNTIME_DIR_VARIABLE, folder)
        .env("FARFIELD_LOG", "warn")
        .current_dir(folder);
    command.arg("stack.toml").args(flags.split_whitespace()).stdout(Stdio::piped()).spawn().expect("a simulation")
}

fn run(folder: &Path, ticks: u32, flags: &str) -> Value {
    let output = start(folder, &format!("--unpaced --json --ticks {ticks} {flags}")).wait_with_output();
    serde_json::from_slice(&output.expect("its output").stdout).expect("its summary")
}

/// Kills a simulation at the worst moment, when a checkpoint is all but written, and times its return.
fn recover(folder: &Path, save: &str) -> Duration {
    let (mut sim, started) = (start(folder, &format!("--unpaced --save {save}")), Instant::now());
    let before = inspect(folder).tick;
    let checkpoints = || std::fs::read_dir(folder.join(save).join("checkpoints")).expect("its checkpoints").flatten();
    while measure::is_full_run() && checkpoints().count() < 3 {
        assert!(started.elapsed() < DEADLINE, "no checkpoint came");
        std::thread::sleep(Duration::from_millis(1));
    }
    sim.kill().and_then(|()| sim.wait()).expect("its end");
    let newest = checkpoints().map(|file| file.path()).max().filter(|_| checkpoints().count() > 1);
    newest.into_iter().try_for_each(std::fs::remove_file).expect("a checkpoint to lose");

    let (started, mut sim) = (Instant::now(), start(folder, &format!("--paused --save {save}")));
    let (after, time) = (inspect(folder), started.elapsed());
    assert!(after.tick >= before && after.timeline == 0);
    sim.kill().and_then(|()| sim.wait()).expect("its end");
    farfield_shm::clear_world(&WorldName::default().under(folder));
    time
}

fn inspect(folder: &Path) -> Inspection {
    let (name, started) = (WorldName::default().under(folder), Instant::now());
    let connect = || ControlClient::connect(Manifest::read(&name).ok()?.socket_path(), "benchmark", DEADLINE).ok();
    loop {
        match connect() {
            Some(mut client) => return client.call(control::Command::Inspect).expect("its state"),
            None => std::thread::sleep(Duration::from_millis(1)),
        }
        assert!(started.elapsed() < DEADLINE, "the simulation didn't start");
    }
}

fn median(samples: impl Iterator<Item = f64>) -> f64 {
    let mut samples: Vec<f64> = samples.collect();
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}
