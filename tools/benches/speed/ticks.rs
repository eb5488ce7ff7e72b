//! A whole tick, beside a bare rapier step of the same boxes with the same settings and threads.
//!
//! Farfield is a real simulation with a save, stepped over its socket. So its time holds physics, hash, journal,
//! checkpoints, packet and ring. It is stopped during rapier's turns, so nothing that it leaves to its
//! helper threads is done in the peer's time.

use std::fmt::Write;
use std::time::Duration;

use farfield_shm::wire::control::{Command, Inspection, Step, Stepped};
use rapier3d_f64::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder, Vector};

use crate::measure::{self, Row, Target};
use crate::stacks::{Process, connect, start};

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
    let (count, side, ticks) = if measure::is_full_run() { (20, 10, 40) } else { (3, 2, 5) };
    let (work, beside) = ("Whole tick, 20 piles 1 km apart", "bare rapier, one world, same threads");
    compare(Piles { count, side }, ticks, work, beside, Target::AtMost(0.6));
}

/// The two alternate every `ticks` ticks. A turn is the mean of enough such slices to have a checkpoint in it.
fn compare(piles: Piles, ticks: u32, work: &str, beside: &str, target: Target) {
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let folder = tempfile::tempdir().expect("a temporary folder");
    std::fs::write(folder.path().join("stack.toml"), piles.scene()).expect("room for a scene");
    let mut simulation = Process(start(folder.path(), &format!("--paused --save save --threads {threads}")));
    let mut control = connect(folder.path());
    let mut farfield = || {
        simulation.signal("CONT");
        let step = Command::Step(Step { ticks: ticks.into(), ..Step::default() });
        let time = measure::time(|| drop(control.call::<Stepped>(step).expect("its ticks")));
        simulation.signal("STOP");
        time / ticks
    };

    let mut rapier = piles.rapier();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads");
    let mut bare = || pool.install(|| measure::time(|| (0..ticks).for_each(|_| rapier.step()))) / ticks;

    let (turns, slices) = if measure::is_full_run() { (5, 6) } else { (1, 1) };
    // In the first slice both find their contacts.
    let times = measure::take_turns(1 + turns * slices, 0, 1, [&mut farfield, &mut bare]);
    let mean = |turn: &[[Duration; 2]]| {
        [0, 1].map(|side| turn.iter().map(|slice| slice[side]).sum::<Duration>() / slices as u32)
    };
    let turns: Vec<_> = times[1..].chunks(slices).map(mean).collect();
    simulation.signal("CONT");
    let Inspection { counts, hash, journal, .. } = control.call(Command::Inspect).expect("its state");
    let boxes = (piles.count * piles.side * piles.side * LAYERS) as usize;
    assert!(journal && counts.live == boxes as u64 + u64::from(piles.count));
    let standing = rapier.bodies.iter().filter(|(_, body)| !body.is_sleeping() && body.translation().y > 0.4);
    assert_eq!(standing.count(), boxes);
    control.request(Command::Stop).expect("its end");
    assert!(simulation.0.wait().expect("its end").success());
    println!("{}", Row { work, beside, target, turns: &turns, hash: Some(&hash) });
}

impl Piles {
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
