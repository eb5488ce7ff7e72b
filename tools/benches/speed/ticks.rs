//! A whole tick, beside a bare rapier step of the same boxes with the same settings and threads.
//!
//! Farfield is a real simulation with a save, stepped over its socket. So its time holds physics, hash, journal,
//! checkpoints, packet and ring. It is stopped during rapier's turns, so nothing that it leaves to its
//! helper threads is done in the peer's time.

use std::ffi::OsStr;
use std::fmt::Write;
use std::time::Duration;

use farfield_shm::endpoint::ControlClient;
use farfield_shm::wire::control::{Command, Inspection, Step, Stepped};
use rapier3d_f64::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder, Vector};
use tempfile::TempDir;

use crate::measure::{self, Row, Target};
use crate::stacks::{Process, connect, start, start_as};

/// The variable that names what `tools/widen` made. With it, each row has a second.
const TWIN: &str = "FARFIELD_BENCH_TWIN";

const LAYERS: u32 = 5;
/// Metres from one stack of a pile to the next.
const PITCH: f64 = 1.25;
const FLOOR: [f64; 3] = [200.0, 2.0, 200.0];
/// Farfield's defaults, where rapier's differ. Neither changes the solver's work.
const FRICTION: f64 = 0.6;
const DENSITY: f64 = 1000.0;

/// Piles of boxes that never sleep, each on a floor of its own, a kilometre apart.
#[derive(Clone, Copy)]
struct Piles {
    count: u32,
    /// Stacks along each side of one.
    side: u32,
}

pub fn one_heap() {
    let (side, ticks) = if measure::is_full_run() { (20, 50) } else { (2, 5) };
    let work = "Whole tick (physics, hash, journal, publish), one heap of 2,000";
    compare(Piles { count: 1, side }, ticks, work, "bare rapier step, same threads", Target::AtMost(1.08));
}

pub fn many_piles() {
    let (count, side, ticks) = if measure::is_full_run() { (20, 10, 60) } else { (3, 2, 5) };
    let (work, beside) = ("Whole tick, 20 piles 1 km apart", "bare rapier, one world, same threads");
    compare(Piles { count, side }, ticks, work, beside, Target::AtMost(0.6));
}

/// They take turns every `ticks` ticks. A turn is the mean of six such slices: on two cores, long enough for a checkpoint.
fn compare(piles: Piles, ticks: u32, work: &str, beside: &str, target: Target) {
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let mut plain = Farfield::start(piles, threads, None);
    let mut twin = std::env::var_os(TWIN).map(|program| Farfield::start(piles, threads, Some(&program)));
    let mut rapier = piles.rapier();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads");

    let (turns, slices) = if measure::is_full_run() { (7, 6) } else { (1, 1) };
    // In the first slice all find their contacts.
    let times = measure::take_turns(
        1 + turns * slices,
        0,
        1,
        [
            &mut || pool.install(|| measure::time(|| (0..ticks).for_each(|_| rapier.step()))) / ticks,
            &mut || plain.time_a_tick(ticks),
            &mut || twin.as_mut().map_or(Duration::ZERO, |twin| twin.time_a_tick(ticks)),
        ],
    );
    let standing = rapier.bodies.iter().filter(|(_, body)| !body.is_sleeping() && body.translation().y > 0.4);
    assert_eq!(standing.count(), piles.boxes() as usize);

    let row = |work, beside, target, contender: usize, hash: &str| {
        let mean = |turn: &[[Duration; 3]]| {
            [contender, 0].map(|side| turn.iter().map(|slice| slice[side]).sum::<Duration>() / slices as u32)
        };
        let turns: Vec<_> = times[1..].chunks(slices).map(mean).collect();
        println!("{}", Row { work, beside, target, turns: &turns, hash: Some(hash) });
    };
    let hash = plain.finish(piles);
    row(work, beside, target, 1, &hash);
    if let Some(wide_hash) = twin.map(|twin| twin.finish(piles)) {
        row("… with the AVX2 twin", "that rapier, which has no AVX2", Target::None, 2, &wide_hash);
        assert_eq!(wide_hash, hash, "the twin's world differs");
    }
}

/// A simulation that runs only while it is timed.
struct Farfield {
    process: Process,
    control: ControlClient,
    _folder: TempDir,
}

impl Farfield {
    /// It is this program, or else `farfield`.
    fn start(piles: Piles, threads: usize, farfield: Option<&OsStr>) -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder");
        std::fs::write(folder.path().join("stack.toml"), piles.scene()).expect("room for a scene");
        let flags = &format!("--paused --save save --threads {threads}");
        let process = Process(match farfield {
            Some(program) => start_as(std::process::Command::new(program).arg("sim"), folder.path(), flags),
            None => start(folder.path(), flags),
        });
        Self { process, control: connect(folder.path()), _folder: folder }
    }

    /// The mean of some `ticks`.
    fn time_a_tick(&mut self, ticks: u32) -> Duration {
        self.process.signal("CONT");
        let step = Command::Step(Step { ticks: ticks.into(), ..Step::default() });
        let time = measure::time(|| drop(self.control.call::<Stepped>(step).expect("its ticks")));
        self.process.signal("STOP");
        time / ticks
    }

    /// Stops it, and returns its state hash.
    fn finish(mut self, piles: Piles) -> String {
        self.process.signal("CONT");
        let Inspection { counts, hash, journal, .. } = self.control.call(Command::Inspect).expect("its state");
        assert!(journal && counts.live == u64::from(piles.boxes() + piles.count));
        self.control.request(Command::Stop).expect("its end");
        assert!(self.process.0.wait().expect("its end").success());
        hash
    }
}

impl Piles {
    fn boxes(self) -> u32 {
        self.count * self.side * self.side * LAYERS
    }

    /// The middle of each floor's top, and the corner of its pile.
    fn places(self) -> impl Iterator<Item = Vector> {
        (0..self.count).map(|pile| Vector::new(4e7 + 1e3 * f64::from(pile % 5), 0.0, 1e3 * f64::from(pile / 5)))
    }

    fn scene(self) -> String {
        self.places().fold(String::new(), |mut text, Vector { x, z, .. }| {
            let side = self.side;
            let _ = write!(
                text,
                "[[entity]]\nshape = {{ box = {FLOOR:?} }}\nposition = [{x}, -1, {z}]\n\
                 [[entity]]\nshape = {{ box = [1, 1, 1] }}\nposition = [{x}, 0.5, {z}]\nbody = 'dynamic'\n\
                 can_sleep = false\nrepeat = {{ count = [{side}, {LAYERS}, {side}], step = [{PITCH}, 1, {PITCH}] }}\n"
            );
            text
        })
    }

    fn rapier(self) -> PhysicsWorld {
        let mut world = PhysicsWorld::new();
        let cuboid = |[x, y, z]: [f64; 3]| ColliderBuilder::cuboid(x / 2.0, y / 2.0, z / 2.0).friction(FRICTION);
        for place in self.places() {
            world.insert_collider(cuboid(FLOOR).translation(place - Vector::Y), None);
            for index in 0..self.side * self.side * LAYERS {
                let steps = [index % self.side, index / self.side % LAYERS, index / self.side / LAYERS].map(f64::from);
                let position = place + Vector::new(steps[0] * PITCH, steps[1] + 0.5, steps[2] * PITCH);
                let body = RigidBodyBuilder::dynamic().translation(position).can_sleep(false);
                world.insert(body, cuboid([1.0; 3]).density(DENSITY));
            }
        }
        world
    }
}
