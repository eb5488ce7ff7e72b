//! Whether cost follows size: each scene is run with some number of things, and with ten times as many.

mod measure;

use std::fmt::Write;
use std::time::Duration;

use farfield_sim::prelude::*;

const WEIGHTLESS: &str = "world.gravity = [0, 0, 0]\n";
const FLOOR: &str = "[[entity]]\nshape.box = [1e5, 2, 1e5]\nposition = [0, -1, 0]\n";
const CRATE: &str = "shape.box = 1\nbody = 'dynamic'\n";

struct Case {
    name: &'static str,
    /// The smaller number of things.
    count: usize,
    scene: fn(usize) -> String,
    /// What is done before the ticks, and timed with them.
    act: fn(&mut World, usize),
}

const CASES: [Case; 11] = [
    Case { name: "Fast ships, each in an automatic space", count: 100, scene: fleet, act: nothing },
    Case { name: "Bullets at a wall", count: 500, scene: bullets, act: nothing },
    Case { name: "Players who join in one tick", count: 20, scene: lobby, act: join },
    Case { name: "Landed ships, each with cargo", count: 30, scene: landed_ships, act: nothing },
    Case { name: "Orbiting stations, each with a body", count: 50, scene: stations, act: nothing },
    Case { name: "Coasting debris", count: 500, scene: |count| debris(count, 1.0), act: nothing },
    Case { name: "The same at a warp of 1,000", count: 500, scene: |count| debris(count, 1e3), act: nothing },
    Case { name: "Shots outside the live area, over frozen crates", count: 300, scene: frozen_field, act: shoot },
    Case { name: "Rays through frozen cells", count: 300, scene: frozen_field, act: cast },
    Case { name: "Frozen entities changed by id", count: 300, scene: frozen_field, act: repaint },
    Case { name: "Attached entities", count: 500, scene: carrier, act: attach },
];

/// The place of one of many things, in rows of twenty on the ground.
fn place(index: usize, step: f64) -> DVec3 {
    DVec3::new((index % 20) as f64, 0.0, (index / 20) as f64) * step
}

fn each(count: usize, tables: impl Fn(usize) -> String) -> String {
    (0..count).fold(String::new(), |mut all, index| {
        writeln!(all, "{}", tables(index)).unwrap();
        all
    })
}

fn fleet(count: usize) -> String {
    let ship = |index| {
        format!("[[entity]]\n{CRATE}observer = true\nvelocity = [0, 2000, 0]\nposition = {}", place(index, 1e5))
    };
    WEIGHTLESS.to_owned() + &each(count, ship)
}

fn bullets(count: usize) -> String {
    let bullet = |index| {
        let position = place(index, 0.5).with_y(20.0 + (index % 97) as f64 * 4.0);
        format!("[[entity]]\nshape.sphere = 0.01\nbody = 'dynamic'\nvelocity = [0, -900, 0]\nposition = {position}")
    };
    format!("{WEIGHTLESS}{FLOOR}{}", each(count, bullet))
}

fn lobby(_: usize) -> String {
    format!("player = {{ body = 'character', position = [0, 1, 0] }}\n{FLOOR}")
}

fn landed_ships(count: usize) -> String {
    let ship = |index| {
        format!(
            "[[entity]]\nname = 's{index}'\nshape.box = 8\nbody = 'dynamic'\ncan_sleep = false\nposition = {}\n\
             [[space]]\nname = 'h{index}'\nride = 's{index}'\n\
             [[entity]]\nspace = 'h{index}'\nshape.box = [6, 1, 6]\nposition = [0, -1, 0]\n[[entity]]\nspace = 'h{index}'\n{CRATE}",
            place(index, 12.0).with_y(4.0)
        )
    };
    FLOOR.to_owned() + &each(count, ship)
}

fn stations(count: usize) -> String {
    let station = |index| {
        format!(
            "[[space]]\nname = 's{index}'\norbit = {{ periapsis = 7e6, anomaly = {} }}\n\
             [[entity]]\nspace = 's{index}'\nshape.box = 4\n\
             [[entity]]\nspace = 's{index}'\n{CRATE}position = [0, 4, 0]\nvelocity = [0, 1, 0]",
            index as f64 * 0.5
        )
    };
    "world.gm = 3.986e14\n".to_owned() + &each(count, station)
}

/// Circular orbits of many heights and inclinations.
fn debris(count: usize, warp: f64) -> String {
    let piece = |index: usize| {
        let (radius, turn) = (
            7e6 + index as f64 * 50.0,
            DQuat::from_rotation_x(index as f64) * DQuat::from_rotation_y(index as f64 * 0.7),
        );
        let (position, velocity) = (turn * DVec3::X * radius, turn * DVec3::Z * (3.986e14 / radius).sqrt());
        format!("[[entity]]\n{CRATE}position = {position}\nvelocity = {velocity}")
    };
    format!("world = {{ gm = 3.986e14, live_radius = 100, warp = {warp:?} }}\n{}", each(count, piece))
}

fn frozen_field(count: usize) -> String {
    let rows = count / 10;
    format!(
        "world = {{ live_radius = 50, cell_size = 64 }}\n{FLOOR}[[entity]]\n{CRATE}position = [0, 0.5, 0]\n\
         repeat = {{ count = [200, 1, {rows}], step = 8 }}"
    )
}

fn carrier(count: usize) -> String {
    let lamp = |index| format!("[[entity]]\nshape.sphere = 0.1\nbody = 'none'\nposition = {}", place(index, 1.0));
    format!("{WEIGHTLESS}[[entity]]\nname = 'ship'\n{CRATE}velocity = [9, 0, 0]\n{}", each(count, lamp))
}

fn nothing(_: &mut World, _: usize) {}

fn join(world: &mut World, count: usize) {
    (0..count).for_each(|index| _ = world.join(&format!("p{index}")).unwrap());
}

fn shoot(world: &mut World, count: usize) {
    let shot = |index| Spawn::sphere(0.1).dynamic().at(place(index, 16.0).with_y(4.0)).moving([300.0, 0.0, 0.0]);
    (0..count).for_each(|index| _ = world.spawn(shot(index)).unwrap());
}

fn cast(world: &mut World, count: usize) {
    for index in 0..count {
        let ray = Ray::new(DVec3::new(-9.0, 0.5, 4.0 + (index / 10) as f64 * 8.0), DVec3::X, 2e3);
        assert_eq!(world.cast_ray(ray), Ok(None));
    }
}

fn repaint(world: &mut World, count: usize) {
    (0..count as u64).for_each(|index| world.set_color(EntityId(2 + index * 20), Vec3::X).unwrap());
}

fn attach(world: &mut World, count: usize) {
    let ship = world.find("ship").unwrap();
    (1..=count as u64).for_each(|index| world.attach(EntityId(ship.0 + index), ship).unwrap());
}

impl Case {
    fn time(&self, scene: &Scene, count: usize, ticks: usize) -> Duration {
        let mut simulation = Simulation::new(scene, GameKind::of::<()>(), 0).unwrap();
        measure::time(|| {
            (self.act)(simulation.world_mut(), count);
            (0..ticks).for_each(|_| simulation.tick().unwrap());
        })
    }
}

fn main() {
    let (turns, ticks, share) = if measure::is_full_run() { (5, 30, 1) } else { (1, 2, 20) };
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let row = |case: &Case| {
        let counts = [1, 10].map(|times| (case.count / share).next_multiple_of(10) * times);
        let [mut few, mut many] = counts.map(|count| {
            let scene = Scene::parse(&(case.scene)(count)).unwrap();
            move || case.time(&scene, count, ticks)
        });
        let turns = measure::take_turns(turns, 0, 1, [&mut few, &mut many]);
        let tick =
            |side: usize| measure::median(turns.iter().map(|turn| turn[side].as_secs_f64())) * 1e3 / ticks as f64;
        let ratio = measure::median(turns.iter().map(|[few, many]| many.div_duration_f64(*few)));
        [
            case.name.into(),
            counts[0].to_string(),
            format!("{:.2}", tick(0)),
            format!("{:.2}", tick(1)),
            format!("{ratio:.1}"),
        ]
    };
    let rows = Vec::from_iter(CASES.iter().filter(|case| case.name.contains(&filter)).map(row));
    measure::print_table(["scene", "count", "tick, ms", "ten times as many, ms", "ratio"], &rows);
}
