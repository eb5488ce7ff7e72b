//! Measures a frame of `city`, compared with a tenth of that city and with drawing all of it at full detail.
//!
//! Each variant is a simulation in its own process, and the stock renderer off screen with a window's default
//! settings. The camera circles the city's centre. Before each frame the world steps one tick, the camera moves,
//! and all the detail that it then needs is loaded.

#[path = "../../tools/benches/measure/mod.rs"]
mod measure;
mod town;

use std::collections::BTreeSet;
use std::f64::consts::TAU;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use farfield_render::{FrameStats, Offscreen, RenderError, Size, check_adapter};
use farfield_shm::coords::LookAt;
use farfield_shm::endpoint::ControlClient;
use farfield_shm::glam::{DQuat, DVec3};
use farfield_shm::wire::Camera;
use farfield_shm::wire::control::{self, Inspection, Step};
use farfield_shm::{Manifest, RUNTIME_DIR_VARIABLE, WorldName};
use measure::{Row, Target, is_full_run, median, time};
use tempfile::TempDir;

/// The scene's own camera position and target, relative to the city's centre.
const EYE: DVec3 = DVec3::new(150.0, 215.0, 410.0);
const TARGET: DVec3 = DVec3::new(0.0, 75.0, -60.0);
/// The camera's orbit in one frame: half a metre, or 30 m/s at 60 frames a second.
const RADIANS_PER_FRAME: f64 = 0.5 / 437.0;
const TIMEOUT: Duration = Duration::from_secs(300);
/// The simplest model in the city is a cone of five sides.
const MIN_TRIANGLES_PER_ENTITY: u64 = 8;

struct BenchConfig {
    /// The width in metres of the city, if it is cut down, and of the part that has a tenth of its entities.
    widths: [Option<f64>; 2],
    size: Size,
    /// The number of turns for each comparison, and of timed frames in each turn.
    turns: [usize; 2],
    frames: usize,
}

/// The cost of one frame.
#[derive(Clone, Copy)]
struct FrameCost {
    /// CPU time on the frame's own thread: culling, the draw list, uniforms, encoding and submitting.
    drawing: Duration,
    /// CPU time on the loader thread: reading packets and blobs, choosing branches, and uploading.
    loading: Duration,
    /// Wall-clock time until the GPU has finished.
    whole: Duration,
    stats: FrameStats,
}

struct Variant {
    name: &'static str,
    entities: u64,
    frames: Offscreen,
    control: ControlClient,
    loader: PathBuf,
    costs: Vec<FrameCost>,
    sim: Child,
    _folder: TempDir,
}

impl Variant {
    fn start(name: &'static str, width: Option<f64>, size: Size, quality: &str) -> Self {
        let (folder, started, others) = (TempDir::new().unwrap(), Instant::now(), loader_threads());
        let (scene, runtime) = (town::write(folder.path(), width, is_full_run()), folder.path().join("runtime"));
        let world = WorldName::default().under(&runtime);
        let mut sim = Command::new(env!("CARGO_BIN_EXE_farfield"));
        sim.arg("sim").arg(scene).args(["--paused", "--name", "default"]).env(RUNTIME_DIR_VARIABLE, runtime);
        let mut sim = sim.stdout(Stdio::null()).spawn().unwrap();
        let mut frames = Offscreen::new(&world, size, quality.parse().unwrap()).unwrap();
        frames.set_camera(Some(camera(0.0)));
        while let Err(error) = frames.load(Duration::from_secs(2)) {
            if sim.try_wait().unwrap().is_some() || started.elapsed() > TIMEOUT {
                let _ = sim.kill();
                panic!("{name}: {error}");
            }
        }
        let mut control =
            ControlClient::connect(Manifest::read(&world).unwrap().socket_path(), "bench", TIMEOUT).unwrap();
        let entities = control.call::<Inspection>(control::Command::Inspect).unwrap().counts.entities;
        eprintln!("{name}: {entities} entities, loaded in {:.1?}", started.elapsed());
        let loader = loader_threads().difference(&others).next().expect("the renderer has a loader").clone();
        Self { name, entities, frames, control, loader, costs: Vec::new(), sim, _folder: folder }
    }

    fn frame(&mut self, angle: f64) -> FrameCost {
        let (own, loader_before) = (Path::new("/proc/thread-self"), cpu_time(&self.loader));
        self.control.request(control::Command::Step(Step::default())).unwrap().outcome.unwrap();
        self.frames.set_camera(Some(camera(angle)));
        self.frames.load(TIMEOUT).unwrap();
        let (loading, before, mut stats) = (cpu_time(&self.loader) - loader_before, cpu_time(own), None);
        let whole = time(|| stats = self.frames.draw().unwrap());
        let (drawing, stats) = (cpu_time(own) - before, stats.expect("it has been loaded"));
        assert_eq!(stats.omitted, 0, "{} is past a limit", self.name);
        FrameCost { drawing, loading, whole, stats }
    }

    /// Returns the median `measure` of `frames` frames that start at `angle`, after one warm-up frame.
    fn median_of_frames(&mut self, angle: f64, frames: usize, measure: fn(&FrameCost) -> Duration) -> Duration {
        let costs =
            Vec::from_iter((0..=frames).map(|frame| self.frame(angle + frame as f64 * RADIANS_PER_FRAME)).skip(1));
        self.costs.extend(&costs);
        median_time(&costs, measure)
    }

    fn triangles(&self) -> impl Iterator<Item = u64> {
        self.costs.iter().map(|cost| cost.stats.triangles)
    }

    fn report(&self) {
        let [drawing, loading, whole] =
            [|cost: &FrameCost| cost.drawing, |cost: &FrameCost| cost.loading, |cost: &FrameCost| cost.whole]
                .map(|measure| median_time(&self.costs, measure));
        let triangles = median(self.triangles().map(|count| count as f64));
        let draws = median(self.costs.iter().map(|cost| cost.stats.draw_calls as f64));
        eprintln!(
            "{}: {triangles} triangles in {draws} draws; CPU {drawing:.2?} drawing and {loading:.2?} loading; whole {whole:.1?}",
            self.name
        );
    }
}

impl Drop for Variant {
    fn drop(&mut self) {
        // Stopping removes the shared-memory segment, which killing would not.
        if self.control.request(control::Command::Stop).is_err() {
            let _ = self.sim.kill();
        }
        let _ = self.sim.wait();
    }
}

fn median_time(costs: &[FrameCost], measure: fn(&FrameCost) -> Duration) -> Duration {
    Duration::from_secs_f64(median(costs.iter().map(|cost| measure(cost).as_secs_f64())))
}

/// Returns the scene's own camera, rotated about the city's centre by `angle` radians.
fn camera(angle: f64) -> Camera {
    let look = LookAt { eye: EYE, target: TARGET, up: DVec3::Y };
    let (offset, rotation) = look.carried(town::MIDDLE, DQuat::from_rotation_y(angle)).unwrap();
    Camera { offset, rotation: rotation.to_array(), fov: 60_f32.to_radians(), focus: 120.0, ..Camera::default() }
}

/// Returns the `/proc` folders of this process's loader threads.
fn loader_threads() -> BTreeSet<PathBuf> {
    let threads = fs::read_dir("/proc/self/task").unwrap().map(|thread| thread.unwrap().path());
    threads.filter(|thread| fs::read_to_string(thread.join("comm")).is_ok_and(|name| name.trim() == "loader")).collect()
}

/// Returns a thread's CPU time. A software rasteriser has its own threads, so its time isn't included.
fn cpu_time(thread: &Path) -> Duration {
    // The kernel brings a running thread's figure up to date when it yields.
    std::thread::yield_now();
    let stats = fs::read_to_string(thread.join("schedstat")).unwrap();
    Duration::from_nanos(stats.split(' ').next().unwrap().parse().unwrap())
}

/// Returns the angle at which each turn starts, evenly spaced around the city.
fn start_angles(turns: usize) -> impl Iterator<Item = f64> {
    (0..turns).map(move |turn| TAU * turn as f64 / turns as f64)
}

fn compare_with_tenth(city: &mut Variant, config: &BenchConfig) {
    let mut tenth = Variant::start("a tenth", config.widths[1], config.size, "");
    let cpu = |cost: &FrameCost| cost.drawing + cost.loading;
    let turn = |angle| [&mut *city, &mut tenth].map(|variant| variant.median_of_frames(angle, config.frames, cpu));
    let turns = &Vec::from_iter(start_angles(config.turns[0]).map(turn));
    city.report();
    tenth.report();
    let times = city.entities as f64 / tenth.entities as f64;
    assert!((9.5..10.5).contains(&times), "the city has {times} times the entities of its tenth");
    assert!(city.triangles().zip(tenth.triangles()).all(|(all, part)| all > part), "the rest of the city isn't drawn");
    let (work, beside) = ("Renderer's CPU time per frame, `city`", "a tenth of that city");
    println!("{}", Row { work, beside, target: Target::AtMost(1.3), turns, hash: None });
}

fn compare_with_unculled(city: &mut Variant, config: &BenchConfig) {
    const OFF: &str = "cull=off lod=off";

    let mut unculled = Variant::start("culling and detail off", config.widths[0], config.size, OFF);
    let mut row = |work, target, quality: &str| {
        for (variant, quality) in [(&mut *city, quality), (&mut unculled, &format!("{OFF} {quality}"))] {
            variant.frames.set_quality(quality.parse().unwrap());
            // This warm-up frame pays for compiling shaders and for first page faults.
            variant.frame(0.0);
            variant.costs.clear();
        }
        let turn = |angle| {
            let cost = unculled.frame(angle);
            unculled.costs.push(cost);
            [city.median_of_frames(angle, 1, |cost| cost.whole), cost.whole]
        };
        let turns = &Vec::from_iter(start_angles(config.turns[1]).map(turn));
        city.report();
        unculled.report();
        let (min, max) = (unculled.triangles().min().unwrap(), unculled.triangles().max().unwrap());
        assert!(min >= MIN_TRIANGLES_PER_ENTITY * unculled.entities, "{min} triangles can't be every entity in full");
        // Endless terrain is generated around the camera, so the count varies a little with position.
        assert!(max < min + min / 20, "from {min} to {max} triangles: it matters which way the camera looks");
        assert!(city.triangles().all(|some| some < min), "culling and detail leave nothing out");
        println!("{}", Row { work, beside: "culling and detail off", target, turns, hash: None });
    };
    row("Whole frame, `city`", Target::Faster(10.0), "");
    // With shadows, whatever isn't culled is drawn five times.
    row("… with shadows off in both", Target::NoneButFaster, "shadows=off");
}

fn main() {
    farfield_shm::process::quieten_graphics_drivers();
    match check_adapter() {
        Ok(adapter) => eprintln!("drawing with {}, at the preset {:?}", adapter.description, adapter.preset),
        Err(RenderError::NoAdapter(_)) if !is_full_run() && std::env::var_os("FARFIELD_REQUIRE_ALL").is_none() => {
            return eprintln!("SKIPPED frames: it needs a GPU adapter");
        }
        Err(error) => panic!("{error}"),
    }
    let config = match is_full_run() {
        true => BenchConfig { widths: [None, Some(2_780.0)], size: Size::default(), turns: [9, 5], frames: 3 },
        false => BenchConfig {
            widths: [Some(640.0), Some(220.0)],
            size: Size::new(96, 54).unwrap(),
            turns: [1, 2],
            frames: 1,
        },
    };
    let mut city = Variant::start("city", config.widths[0], config.size, "");
    compare_with_tenth(&mut city, &config);
    compare_with_unculled(&mut city, &config);
}
