//! Paths, and characters that follow them.

mod determinism;
mod on_terrain;
mod paths;
mod walking;

use farfield_sim::world::{Agent, Path, PathQuery, Shortfall};

use super::*;

/// The stock character's.
const RADIUS: f64 = 0.35;

/// A fixed box, by two corners from [`FAR`].
fn block(simulation: &mut Simulation, min: [f64; 3], max: [f64; 3]) -> EntityId {
    let (min, max) = (DVec3::from(min), DVec3::from(max));
    spawn(simulation, Spawn::cuboid(max - min).at(FAR + min.midpoint(max)))
}

fn query(from: [f64; 3], to: [f64; 3]) -> PathQuery {
    PathQuery::new(FAR + DVec3::from(from), FAR + DVec3::from(to))
}

/// The answer, with its points measured from [`FAR`].
fn find(simulation: &mut Simulation, query: PathQuery) -> Path {
    let mut path = simulation.world_mut().find_path(query).unwrap();
    path.points.iter_mut().for_each(|point| *point -= FAR);
    path
}

/// Points along a path, at most 5 cm apart.
fn along(path: &Path) -> impl Iterator<Item = DVec3> {
    path.points.windows(2).flat_map(|leg| {
        let steps = (leg[0].distance(leg[1]) / 0.05).ceil();
        (0..=steps as u32).map(move |step| leg[0].lerp(leg[1], f64::from(step) / steps))
    })
}

/// Steps of 25 cm that rise along X from `x` to a height of 3 m, 6 m farther on.
fn stairs(simulation: &mut Simulation, x: f64, direction: f64) {
    for step in (0..12).map(f64::from) {
        let (near, far) = (x + direction * step * 0.5, x + direction * 6.0);
        block(simulation, [near.min(far), 0.0, -1.5], [near.max(far), 0.25 * (step + 1.0), 1.5]);
    }
}

/// A deck at a height of 3 m, from −14 to 14 along X, with stairs down from its lesser end.
fn with_bridge(mut simulation: Simulation) -> Simulation {
    stairs(&mut simulation, -20.0, 1.0);
    block(&mut simulation, [-14.0, 2.7, -1.5], [14.0, 3.0, 1.5]);
    simulation
}

fn walker(simulation: &mut Simulation, x: f64, z: f64) -> EntityId {
    spawn(simulation, Spawn::character().at(at(x, 0.92, z)))
}

fn send(simulation: &mut Simulation, id: EntityId, to: [f64; 3]) {
    simulation.world_mut().walk_to(id, FAR + DVec3::from(to)).unwrap();
}

/// Ticks until a character's walk ends, and says what it fell short by.
fn finish(simulation: &mut Simulation, id: EntityId) -> Option<Shortfall> {
    let end = |event: &Event| match *event {
        Event::Arrived { entity } if entity == id => Some(None),
        Event::WalkFailed { entity, reason } if entity == id => Some(Some(reason)),
        _ => None,
    };
    (0..3600).find_map(|_| run(simulation, 1).iter().find_map(end)).expect("the walk ends within a minute")
}
