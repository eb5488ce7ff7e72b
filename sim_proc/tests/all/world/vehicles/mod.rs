//! Air, water and vehicles, against closed forms and other tools. Most run at the origin and in a space 1e20 m from it.

mod air;
mod bad_input;
mod engines;
mod orbits;
mod persistence;
mod seats;
mod water;
mod wheels;

use farfield_sim::content::VehicleControls;
use farfield_sim::glam::{DQuat, dvec3};
use farfield_sim::serde_json::{self, Value, json};
use farfield_sim::world::{VehicleView, World};

use super::*;

const G: f64 = 9.81;
/// Air of 1.2 kg/m³ at every height.
const EVEN_AIR: &str = "air.levels = [{ height = -1e5, density = 1.2 }, { height = 1e5, density = 1.2 }]";
const WEIGHTLESS: &str = "gravity = [0, 0, 0]";
const FLOOR: &str = "[[entity]]\nname = 'floor'\nshape.box = [20000, 2, 20000]\nposition = [0, -1, 0]\nfriction = 1\n";

/// A car of 1,200 kg with a wheelbase of 2.6 m, whose tyres have a friction of 1.
fn car(keys: &str) -> String {
    let wheel = |x, z, steer| {
        format!("{{ position = [{x}, -0.3, {z}], radius = 0.33, friction = 1, torque = 900, steer = {steer} }}")
    };
    let wheels = [wheel(-0.8, -1.3, 30), wheel(0.8, -1.3, 30), wheel(-0.8, 1.3, 0), wheel(0.8, 1.3, 0)].join(", ");
    format!(
        "[[entity]]\nname = 'car'\nbody = 'dynamic'\nshape.box = [1.7, 0.5, 4]\nmass = 1200\nwheels = [{wheels}]\n{keys}\n"
    )
}

/// A world whose entities are all in one space, and are called by name.
struct Rig {
    simulation: Simulation,
    space: &'static str,
    rate: f64,
}

impl Rig {
    /// `keys` are those of `[world]` that a space has too.
    fn new(is_far: bool, rate: f64, keys: &str, rest: &str) -> Self {
        let scene = if is_far {
            let rest = rest.replace("[[entity]]\n", "[[entity]]\nspace = 'far'\n");
            let rest = rest.replace("[terrain]", "[space.terrain]").replace("[planet]", "[space.planet]");
            format!(
                "[world]\ntick_rate = {rate}\n[[space]]\nname = 'far'\ncell = [390625000000000000, 0, 0]\nradius = 1e9\n{keys}\n{rest}"
            )
        } else {
            format!("[world]\ntick_rate = {rate}\n{keys}\n{rest}")
        };
        Self { simulation: start::<()>(&scene), space: if is_far { "far" } else { "root" }, rate }
    }

    fn near(keys: &str, rest: &str) -> Self {
        Self::new(false, 60.0, keys, rest)
    }

    fn both(keys: &str, rest: &str) -> [Self; 2] {
        [false, true].map(|is_far| Self::new(is_far, 60.0, keys, rest))
    }

    fn world(&mut self) -> &mut World {
        self.simulation.world_mut()
    }

    fn id(&self, name: &str) -> EntityId {
        named(&self.simulation, name)
    }

    fn get(&self, name: &str) -> EntityView<'_> {
        get(&self.simulation, self.id(name)).in_space(self.space).unwrap()
    }

    fn up(&self, name: &str) -> DVec3 {
        self.get(name).rotation() * DVec3::Y
    }

    fn run(&mut self, seconds: f64) -> Vec<Event> {
        run(&mut self.simulation, (seconds * self.rate).round() as u64)
    }

    /// What `measure` gives after each tick.
    fn record<T>(&mut self, seconds: f64, measure: impl Fn(&Self) -> T) -> Vec<T> {
        let ticks = (seconds * self.rate).round() as u64;
        let tick = |_| {
            run(&mut self.simulation, 1);
            measure(self)
        };
        (0..ticks).map(tick).collect()
    }

    fn vehicle(&mut self, name: &str) -> VehicleView {
        let id = self.id(name);
        self.world().vehicle(id).unwrap()
    }

    /// Replaces all of a vehicle's controls.
    fn control(&mut self, name: &str, controls: Value) {
        let (id, controls) = (self.id(name), serde_json::from_value::<VehicleControls>(controls).unwrap());
        self.world().set_controls(id, controls).unwrap();
    }

    fn act(
        &mut self,
        name: &str,
        action: impl FnOnce(&mut World, EntityId) -> Result<(), farfield_sim::world::WorldError>,
    ) {
        let id = self.id(name);
        action(self.world(), id).unwrap();
    }

    /// The linear momentum of some entities, and their angular momentum about the origin.
    fn momenta(&self, names: &[&str]) -> [DVec3; 2] {
        names.iter().map(|name| self.get(name)).fold([DVec3::ZERO; 2], |[linear, angular], it| {
            let (mass, axes) = (it.mass_properties().unwrap(), it.rotation());
            let (own, centre) = (it.velocity() * mass.mass, it.position() + axes * mass.centre_of_mass);
            [linear + own, angular + centre.cross(own) + axes * (mass.inertia * (axes.inverse() * it.spin()))]
        })
    }
}

#[track_caller]
fn assert_within(actual: f64, expected: f64, share: f64) {
    assert_near(actual, expected, share * expected.abs());
}

fn greatest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().inspect(|value| assert!(value.is_finite())).fold(f64::MIN, f64::max)
}
