//! What a rocket's parts cost: one of ten beside one of a thousand, each climbing through the air under power.

mod measure;

use std::fmt::Write;

use farfield_sim::prelude::*;

/// It has an engine, and a column of parts on that. One part in ten is a tank, and the rocket is the same size and mass.
fn scene(parts: usize) -> String {
    let (length, mass) = (20.0 / parts as f64, 2e3 / parts as f64);
    let engine = "thrusters = [{ direction = [0, 1, 0], thrust = 3e5, isp = 300, gimbal = 4 }]\n\
        controls = { throttle = 1, hold.direction = [0.1, 1, 0] }";
    (0..parts).fold("world.air = 'earth'\n".into(), |mut scene, part| {
        let shape = format!("shape.cylinder = {{ radius = 0.8, height = {length} }}\nmass = {mass}");
        let height = part as f64 * length;
        writeln!(scene, "[[entity]]\nname = 'p{part}'\nbody = 'dynamic'\n{shape}\nposition = [0, {height}, 0]")
            .unwrap();
        if part % 10 == 5 {
            writeln!(scene, "tank.fuel = {}", 90.0 * mass).unwrap();
        }
        match part.checked_sub(1) {
            Some(below) => {
                writeln!(scene, "[[joint]]\nentity = 'p{part}'\nbase = 'p{below}'\njoint = 'fixed'").unwrap()
            }
            None => writeln!(scene, "{engine}").unwrap(),
        }
        scene
    })
}

fn main() {
    let (counts, turns, ticks) = if measure::is_full_run() { ([10, 100, 1000], 40, 30) } else { ([10, 20, 30], 1, 10) };
    let mut rockets =
        counts.map(|parts| Simulation::new(&Scene::parse(&scene(parts)).unwrap(), GameKind::of::<()>(), 0).unwrap());
    let [mut a, mut b, mut c] = rockets.each_mut().map(|it| move || (0..ticks).for_each(|_| it.tick().unwrap()));
    let times = measure::medians(turns, 1, 1, [&mut a, &mut b, &mut c]);
    let row = |index: usize| {
        let world = rockets[index].world();
        let speed = world.entity(world.find("p0").unwrap()).unwrap().velocity().length();
        assert!(speed > 1.0, "the rocket doesn't climb");
        let micros = times[index].as_secs_f64() * 1e6 / f64::from(ticks);
        [
            counts[index].to_string(),
            format!("{micros:.0}"),
            format!("{:.1}", times[index].div_duration_f64(times[0])),
            format!("{speed:.1}"),
        ]
    };
    measure::print_table(["parts", "tick, µs", "× the first", "speed, m/s"], &[0, 1, 2].map(row));
}
