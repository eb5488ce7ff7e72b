//! Farfield's whole tick beside Box3D's bare step, on the same scenes and threads, with the accuracy of both.

#[path = "../../benches/measure/mod.rs"]
mod measure;

mod accuracy;
mod box3d;
mod car;
mod cases;
mod farfield;
mod options;
mod overlap;
mod ragdoll;
mod scene;
mod scene_file;

use std::process::ExitCode;
use std::time::Duration;

use accuracy::{Accuracy, drift_between, drift_from_start};
use box3d::Box3d;
use cases::Case;
use farfield::Farfield;
use measure::{Row, Target};
use options::{Options, USAGE};
use scene::{Scene, TICK_RATE};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// The engines take turns after this many ticks, and their poses are sampled.
const SLICE_TICKS: u32 = 30;
/// Untimed ticks in which what has fallen comes to rest, before its drift is measured.
const SETTLING_TICKS: u32 = 300;

const HEADER: &str = "\
| Scene | Threads | Farfield | Box3D | Ratio | Spread | Target | State hash | Deepest overlap | At the end | Drift | Joint gap |
|---|---:|---:|---:|---:|---:|---|---|---:|---:|---:|---:|";

fn main() -> ExitCode {
    if std::env::args().any(|argument| argument == "--help") {
        println!("{USAGE}");
    } else if let Err(error) = Options::parse(std::env::args().skip(1)).and_then(|options| report(&options)) {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn report(options: &Options) -> Outcome<()> {
    if let Some(folder) = &options.write {
        std::fs::create_dir_all(folder)?;
        for case in &options.cases {
            println!("{}", scene_file::write(&(case.scene)(), folder, case.name)?.display());
        }
        return Ok(());
    }
    if !box3d::is_optimised() {
        return Err("this Box3D has its assertions on, which slows it; run `tools/speed ticks`".into());
    }
    println!("{HEADER}");
    for case in &options.cases {
        for &threads in &options.threads {
            println!("{}", row(case, threads, options)?);
        }
    }
    println!("\nThe last four columns are in millimetres, as Farfield / Box3D.");
    Ok(())
}

fn row(case: &Case, threads: u32, options: &Options) -> Outcome<String> {
    let (scene, ticks) = ((case.scene)(), options.ticks.unwrap_or(case.ticks));
    let (mut turns, mut hash, mut accuracy) = (Vec::new(), String::new(), Default::default());
    for run in 1..=options.runs {
        let mut engines = Engines {
            farfield: Farfield::start(&options.farfield, &scene, threads)?,
            box3d: Box3d::new(&scene, threads),
            scene: &scene,
            accuracy: Default::default(),
            poses: Default::default(),
        };
        // In the first tick both build their structures, and find their contacts.
        engines.run(1)?;
        turns.push(engines.run(ticks)?);
        // Both engines are deterministic, so one run tells.
        if run == options.runs {
            accuracy = engines.judge(case.stands)?;
        }
        hash = engines.farfield.finish()?;
    }
    let (beside, target) = (&threads.to_string(), Target::AtMost(case.target));
    let times = Row { work: case.title, beside, target, turns: &turns, hash: Some(&hash) };
    let [ours, theirs] =
        accuracy.map(|it| [it.peak_overlap, it.final_overlap, it.drift, it.joint_gap].map(|metres| metres * 1e3));
    let cell = |(ours, theirs): (f64, f64)| {
        // A hundredth of a millimetre is the last digit that is printed.
        let verdict = if ours > theirs + 0.01 { ", **worse**" } else { "" };
        format!(" {ours:.2} / {theirs:.2}{verdict} |")
    };
    Ok(format!("{times}{}", ours.into_iter().zip(theirs).map(cell).collect::<String>()))
}

/// One run of a scene. Each pair has Farfield's first.
struct Engines<'a> {
    farfield: Farfield,
    box3d: Box3d,
    scene: &'a Scene,
    accuracy: [Accuracy; 2],
    poses: [Vec<scene::Pose>; 2],
}

impl Engines<'_> {
    /// Returns the mean time of a tick.
    fn run(&mut self, ticks: u32) -> Outcome<[Duration; 2]> {
        let mut times = [Duration::ZERO; 2];
        for done in (0..ticks).step_by(SLICE_TICKS as usize) {
            let slice = SLICE_TICKS.min(ticks - done);
            for (side, (time, poses)) in [self.farfield.step(slice)?, self.box3d.step(slice)].into_iter().enumerate() {
                times[side] += time;
                self.accuracy[side].sample(self.scene, &poses);
                self.poses[side] = poses;
            }
        }
        Ok(times.map(|time| time / ticks))
    }

    fn judge(&mut self, stands: bool) -> Outcome<[Accuracy; 2]> {
        let drifts = if stands {
            self.poses.each_ref().map(|poses| drift_from_start(self.scene, poses))
        } else {
            self.run(SETTLING_TICKS)?;
            let before = self.poses.clone();
            self.run(TICK_RATE)?;
            let moved = [0, 1].map(|side| drift_between(&before[side], &self.poses[side]));
            if self.scene.has_wheels && moved.iter().any(|metres| (metres / car::SPEED - 1.0).abs() > 0.15) {
                return Err(format!("the cars go at {moved:?} m/s, and should go at {}", car::SPEED).into());
            }
            if self.scene.has_wheels { [0.0; 2] } else { moved }
        };
        Ok([0, 1].map(|side| Accuracy { drift: drifts[side], ..self.accuracy[side] }))
    }
}
