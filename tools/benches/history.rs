//! What keeping history costs a world of touching bodies, and how long recovery from a kill takes.

mod measure;
mod stacks;

use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use farfield_shm::WorldName;
use farfield_shm::wire::control::{self, Inspection};
use farfield_sim::prelude::{EntityView, GameKind, Scene, Simulation, Vec3};
use measure::median;
use serde_json::Value;
use stacks::{BE_THE_SIMULATION, DEADLINE, connect, stack, start};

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

    let tick = median(runs.iter().map(|[without, _]| number(&without["tick_ms"]["mean"])));
    let hashing = hashing(side, turns).as_secs_f64() * 1e3;
    println!(
        "\nHashing, which both columns have: at most {hashing:.3} ms, or {:.1}% of the tick",
        100.0 * hashing / tick
    );

    let recoveries = (0..turns).map(|turn| recover(folder.path(), &format!("killed{turn}")));
    println!("\nFrom restart to first reply, at worst: {:.2?}", recoveries.max().unwrap_or_default());
    ExitCode::SUCCESS
}

/// The time to change every body, which renews its digest, and then to hash the world.
fn hashing(side: u32, turns: usize) -> Duration {
    let scene = Scene::parse(&stack(side)).expect("a valid scene");
    let mut simulation = Simulation::new(&scene, GameKind::of::<()>(), 0).expect("a world");
    let bodies: Vec<_> = simulation.world().entities().map(EntityView::id).collect();
    let mut shade = 0.0;
    let mut hash = || {
        shade = 1.0 - shade;
        let world = simulation.world_mut();
        bodies.iter().try_for_each(|&body| world.set_color(body, Vec3::splat(shade))).expect("live bodies");
        std::hint::black_box(simulation.hash());
    };
    measure::medians(turns, 1, 20, [&mut hash])[0]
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
    connect(folder).call(control::Command::Inspect).expect("its state")
}
