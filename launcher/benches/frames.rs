//! What a frame of `city` costs, beside a tenth of that city and beside drawing all of it in full.
//!
//! Each contender is a simulation in a process of its own, and the stock renderer off screen with the settings
//! that a window starts with. The camera circles the middle of town. Before each frame the world steps one tick,
//! the camera moves on, and all the detail that it then wants is loaded.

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

/// From the middle of town to the scene's own camera, and to what that looks at.
const EYE: DVec3 = DVec3::new(150.0, 215.0, 410.0);
const TARGET: DVec3 = DVec3::new(0.0, 75.0, -60.0);
/// Radians that the camera goes round in a frame: half a metre, or 30 m/s at 60 frames a second.
const STRIDE: f64 = 0.5 / 437.0;
const PATIENCE: Duration = Duration::from_secs(300);
/// The plainest thing in town is a cone of five sides.
const LEAST_TRIANGLES: u64 = 8;

struct Plan {
    /// Metres across the city, if it is cut down, and across the part of that which has a tenth of its entities.
    widths: [Option<f64>; 2],
    size: Size,
    /// Turns for each row, and timed frames in each.
    turns: [usize; 2],
    frames: usize,
}

/// What one frame cost.
#[derive(Clone, Copy)]
struct Cost {
    /// CPU time on the frame's own thread: culling, the draw list, uniforms, encoding and submitting.
    drawing: Duration,
    /// CPU time on the loader's: reading packets and blobs, choosing branches, and uploading.
    loading: Duration,
    /// Time by the clock, until the last pixel was done.
    whole: Duration,
    stats: FrameStats,
}

struct Contender {
    name: &'static str,
    entities: u64,
    frames: Offscreen,
    control: ControlClient,
    loader: PathBuf,
    costs: Vec<Cost>,
    sim: Child,
    _folder: TempDir,
}

impl Contender {
    fn start(name: &'static str, width: Option<f64>, size: Size, quality: &str) -> Self {
        let (folder, started, others) = (TempDir::new().unwrap(), Instant::now(), loaders());
        let (scene, runtime) = (town::write(folder.path(), width, is_full_run()), folder.path().join("runtime"));
        let world = WorldName::default().under(&runtime);
        let mut sim = Command::new(env!("CARGO_BIN_EXE_farfield"));
        sim.arg("sim").arg(scene).args(["--paused", "--name", "default"]).env(RUNTIME_DIR_VARIABLE, runtime);
        let mut sim = sim.stdout(Stdio::null()).spawn().unwrap();
        let mut frames = Offscreen::new(&world, size, quality.parse().unwrap()).unwrap();
        frames.set_camera(Some(camera(0.0)));
        while let Err(error) = frames.load(Duration::from_secs(2)) {
            if sim.try_wait().unwrap().is_some() || started.elapsed() > PATIENCE {
                let _ = sim.kill();
                panic!("{name}: {error}");
            }
        }
        let mut control =
            ControlClient::connect(Manifest::read(&world).unwrap().socket_path(), "bench", PATIENCE).unwrap();
        let entities = control.call::<Inspection>(control::Command::Inspect).unwrap().counts.entities;
        eprintln!("{name}: {entities} entities, loaded in {:.1?}", started.elapsed());
        let loader = loaders().difference(&others).next().expect("the renderer has a loader").clone();
        Self { name, entities, frames, control, loader, costs: Vec::new(), sim, _folder: folder }
    }

    fn frame(&mut self, angle: f64) -> Cost {
        let (own, loader_before) = (Path::new("/proc/thread-self"), cpu_time(&self.loader));
        self.control.request(control::Command::Step(Step::default())).unwrap().outcome.unwrap();
        self.frames.set_camera(Some(camera(angle)));
        self.frames.load(PATIENCE).unwrap();
        let (loading, before, mut stats) = (cpu_time(&self.loader) - loader_before, cpu_time(own), None);
        let whole = time(|| stats = self.frames.draw().unwrap());
        let (drawing, stats) = (cpu_time(own) - before, stats.expect("it has been loaded"));
        assert_eq!(stats.omitted, 0, "{} is past a limit", self.name);
        Cost { drawing, loading, whole, stats }
    }

    /// The median of one `measure` of some frames, which set out from `angle` after one that isn't counted.
    fn turn(&mut self, angle: f64, frames: usize, measure: fn(&Cost) -> Duration) -> Duration {
        let costs = Vec::from_iter((0..=frames).map(|frame| self.frame(angle + frame as f64 * STRIDE)).skip(1));
        self.costs.extend(&costs);
        median_time(&costs, measure)
    }

    fn triangles(&self) -> impl Iterator<Item = u64> {
        self.costs.iter().map(|cost| cost.stats.triangles)
    }

    fn report(&self) {
        let [drawing, loading, whole] =
            [|cost: &Cost| cost.drawing, |cost: &Cost| cost.loading, |cost: &Cost| cost.whole]
                .map(|measure| median_time(&self.costs, measure));
        let triangles = median(self.triangles().map(|count| count as f64));
        let draws = median(self.costs.iter().map(|cost| cost.stats.draw_calls as f64));
        eprintln!(
            "{}: {triangles} triangles in {draws} draws; CPU {drawing:.2?} drawing and {loading:.2?} loading; whole {whole:.1?}",
            self.name
        );
    }
}

impl Drop for Contender {
    fn drop(&mut self) {
        // Stopping clears its segment away, which killing would not.
        if self.control.request(control::Command::Stop).is_err() {
            let _ = self.sim.kill();
        }
        let _ = self.sim.wait();
    }
}

fn median_time(costs: &[Cost], measure: fn(&Cost) -> Duration) -> Duration {
    Duration::from_secs_f64(median(costs.iter().map(|cost| measure(cost).as_secs_f64())))
}

/// The scene's own camera, taken round the middle of town by some radians.
fn camera(angle: f64) -> Camera {
    let look = LookAt { eye: EYE, target: TARGET, up: DVec3::Y };
    let (offset, rotation) = look.carried(town::MIDDLE, DQuat::from_rotation_y(angle)).unwrap();
    Camera { offset, rotation: rotation.to_array(), fov: 60_f32.to_radians(), focus: 120.0, ..Camera::default() }
}

/// The folders of this process's threads that load for a renderer.
fn loaders() -> BTreeSet<PathBuf> {
    let threads = fs::read_dir("/proc/self/task").unwrap().map(|thread| thread.unwrap().path());
    threads.filter(|thread| fs::read_to_string(thread.join("comm")).is_ok_and(|name| name.trim() == "loader")).collect()
}

/// How long a thread has run for. A software rasteriser has threads of its own, and so is no part of it.
fn cpu_time(thread: &Path) -> Duration {
    // The kernel brings a running thread's figure up to date when it yields.
    std::thread::yield_now();
    let figures = fs::read_to_string(thread.join("schedstat")).unwrap();
    Duration::from_nanos(figures.split(' ').next().unwrap().parse().unwrap())
}

/// The angles that some turns set out from, evenly round the town.
fn stations(turns: usize) -> impl Iterator<Item = f64> {
    (0..turns).map(move |turn| TAU * turn as f64 / turns as f64)
}

fn beside_a_tenth(city: &mut Contender, plan: &Plan) {
    let mut tenth = Contender::start("a tenth", plan.widths[1], plan.size, "");
    let cpu = |cost: &Cost| cost.drawing + cost.loading;
    let turn = |angle| [&mut *city, &mut tenth].map(|contender| contender.turn(angle, plan.frames, cpu));
    let turns = &Vec::from_iter(stations(plan.turns[0]).map(turn));
    city.report();
    tenth.report();
    let times = city.entities as f64 / tenth.entities as f64;
    assert!((9.5..10.5).contains(&times), "the city has {times} times the entities of its tenth");
    assert!(city.triangles().zip(tenth.triangles()).all(|(all, part)| all > part), "the rest of the city isn't drawn");
    let (work, beside) = ("Renderer's CPU time per frame, `city`", "a tenth of that city");
    println!("{}", Row { work, beside, target: Target::AtMost(1.3), turns, hash: None });
}

fn beside_everything(city: &mut Contender, plan: &Plan) {
    const OFF: &str = "cull=off lod=off";

    let mut plain = Contender::start("culling and detail off", plan.widths[0], plan.size, OFF);
    let mut row = |work, target, quality: &str| {
        for (contender, quality) in [(&mut *city, quality), (&mut plain, &format!("{OFF} {quality}"))] {
            contender.frames.set_quality(quality.parse().unwrap());
            // This one pays for shaders and for pages that are touched for the first time.
            contender.frame(0.0);
            contender.costs.clear();
        }
        let turn = |angle| {
            let cost = plain.frame(angle);
            plain.costs.push(cost);
            [city.turn(angle, 1, |cost| cost.whole), cost.whole]
        };
        let turns = &Vec::from_iter(stations(plan.turns[1]).map(turn));
        city.report();
        plain.report();
        let (least, most) = (plain.triangles().min().unwrap(), plain.triangles().max().unwrap());
        assert!(least >= LEAST_TRIANGLES * plain.entities, "{least} triangles can't be every entity in full");
        // Endless land is laid around the camera, and so differs a little from place to place.
        assert!(most < least + least / 20, "from {least} to {most} triangles: it matters which way the camera looks");
        assert!(city.triangles().all(|some| some < least), "culling and detail leave nothing out");
        println!("{}", Row { work, beside: "culling and detail off", target, turns, hash: None });
    };
    row("Whole frame, `city`", Target::Faster(10.0), "");
    // With shadows, what isn't culled is drawn five times over.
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
    let plan = match is_full_run() {
        true => Plan { widths: [None, Some(2_780.0)], size: Size::default(), turns: [9, 5], frames: 3 },
        false => {
            Plan { widths: [Some(640.0), Some(220.0)], size: Size::new(96, 54).unwrap(), turns: [1, 2], frames: 1 }
        }
    };
    let mut city = Contender::start("city", plan.widths[0], plan.size, "");
    beside_a_tenth(&mut city, &plan);
    beside_everything(&mut city, &plan);
}
