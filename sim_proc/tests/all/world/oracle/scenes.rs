//! Makes random scenes, in which things are thrown at targets.

use std::fmt::Write;

use farfield_sim::glam::DVec3;
use farfield_sim::shm::coords::Orbit;
use farfield_sim::world::Random;

/// The seconds that a scene runs for.
pub const SECONDS: f64 = 5.0;
const GM: f64 = 3.986e14;
const GRAVITY: DVec3 = DVec3::new(0.0, -9.81, 0.0);

#[derive(Clone, Copy, PartialEq)]
pub enum Setting {
    DeepSpace,
    Orbit,
    Ground,
}

pub struct Trial {
    pub setting: Setting,
    /// The keys of `[world]` that every run has, and the other tables.
    pub world: String,
    pub tables: String,
    pub warp: f64,
    /// Each with its origin and its direction.
    pub rays: Vec<[DVec3; 2]>,
    /// The names of the entities that are jointed or aboard one ship, and of each single one.
    pub groups: Vec<Vec<String>>,
    random: Random,
}

/// A position and a velocity.
type State = [DVec3; 2];

impl Trial {
    pub fn new(setting: Setting, seed: u64) -> Self {
        let mut random = Random::new(seed * 3 + setting as u64);
        let (world, site) = match setting {
            Setting::DeepSpace => ("gravity = [0, 0, 0]".into(), DVec3::X * [0.0, 4e7, 2e9][random.index(3)]),
            Setting::Orbit => (format!("gm = {GM:e}"), DVec3::X * 7e6),
            Setting::Ground => (String::new(), DVec3::X * [0.0, 4e7][random.index(2)]),
        };
        let warp = [1.0, 1.0, 4.0, 30.0, 1e4][random.index(5)];
        let mut trial =
            Self { setting, world, tables: String::new(), warp, rays: Vec::new(), groups: Vec::new(), random };
        if setting == Setting::Ground {
            trial.entity("floor", "root", [site - DVec3::Y, DVec3::ZERO], "shape.box = [4e4, 2, 4e4]");
            trial.groups.push(vec!["floor".into()]);
            trial.warp = 1.0;
        }
        for index in 0..3 + trial.random.index(3) {
            // Some encounters share their spaces' bounds, and some are far from everything.
            let spread = [300.0, 6e3][trial.random.index(2)];
            let place = site + trial.vector(spread).with_y(0.0) + DVec3::Z * 70.0 * index as f64;
            trial.encounter(index, place);
        }
        trial
    }

    fn vector(&mut self, size: f64) -> DVec3 {
        DVec3::from_array([(); 3].map(|()| self.random.range(-size..size)))
    }

    fn direction(&mut self) -> DVec3 {
        self.vector(1.0).normalize()
    }

    /// The state that a free body had `seconds` before it has this one.
    fn before(&self, [position, velocity]: State, seconds: f64) -> State {
        let orbit =
            Orbit { gm: if self.setting == Setting::Orbit { GM } else { 0.0 }, position, velocity }.after(-seconds);
        let gravity = if self.setting == Setting::Ground { GRAVITY } else { DVec3::ZERO };
        [orbit.position + gravity * seconds * seconds / 2.0, orbit.velocity - gravity * seconds]
    }

    fn entity(&mut self, name: &str, space: &str, [position, velocity]: State, keys: &str) {
        let velocity =
            if keys.contains("dynamic") { format!("velocity = {:?}", velocity.to_array()) } else { String::new() };
        let position = position.to_array();
        writeln!(
            self.tables,
            "[[entity]]\nname = '{name}'\nspace = '{space}'\nposition = {position:?}\n{velocity}\n{keys}"
        )
        .unwrap();
    }

    /// A target that is at `place` at some time, and something that is thrown to be near there then.
    fn encounter(&mut self, index: usize, mut place: DVec3) {
        let seconds = self.random.range(1.2..SECONDS - 1.0);
        let mut velocity = match self.setting {
            Setting::DeepSpace => self.direction() * [0.0, 0.0, 40.0, 1.5e3, 3e4][self.random.index(5)],
            Setting::Orbit => DVec3::NEG_Z * 7_546.0 + self.vector(300.0),
            Setting::Ground => DVec3::ZERO,
        };
        let (name, is_on_ground) = (format!("target{index}"), self.setting == Setting::Ground);
        place.y = if is_on_ground { 3.0 } else { self.random.range(-100.0..100.0) };
        let start = if is_on_ground { [place, velocity] } else { self.before([place, velocity], seconds) };
        let turned =
            if is_on_ground { [self.random.range(0.0..90.0), 0.0, 0.0] } else { self.vector(180.0).to_array() };
        match self.random.index(4) {
            0 => {
                velocity = DVec3::ZERO;
                self.entity(&name, "root", [place, velocity], &format!("shape.box = [0.3, 6, 6]\nypr = {turned:?}"));
                self.groups.push(vec![name]);
            }
            1 => {
                let (motion, radius) = (
                    if self.setting == Setting::Orbit { "orbit" } else { "fixed" },
                    [8.0, 400.0, 1e4][self.random.index(3)],
                );
                let [position, velocity] = start.map(|it| it.to_array());
                let keys = format!(
                    "position = {position:?}\nvelocity = {velocity:?}\nmotion = '{motion}'\nradius = {radius:?}\nypr = {turned:?}"
                );
                writeln!(self.tables, "[[space]]\nname = 'station{index}'\n{keys}").unwrap();
                self.entity(&name, &format!("station{index}"), [DVec3::ZERO; 2], "shape.box = 6");
                self.groups.push(vec![name]);
            }
            _ => self.body(&name, start, 3.0, is_on_ground),
        }

        let speed = [8.0, 60.0, 400.0, 1.2e3, 9e3][self.random.index(if is_on_ground { 4 } else { 5 })];
        let mut along = self.direction();
        along.y = if is_on_ground { -along.y.abs() - 0.3 } else { along.y };
        let arrival = [
            place + self.vector(1.0),
            velocity + along.normalize() * speed + if is_on_ground { GRAVITY * seconds } else { DVec3::ZERO },
        ];
        let size = self.random.range(0.2..1.5);
        self.body(&format!("shot{index}"), self.before(arrival, seconds), size, false);
        let from = place + self.direction() * 2e3;
        self.rays.push([from, place - from]);
    }

    /// A dynamic body, a jointed pair or a ship, whose parts are `half` metres from their middles to their sides.
    fn body(&mut self, name: &str, state @ [position, velocity]: State, half: f64, is_level: bool) {
        let turned = if is_level { [0.0; 3] } else { self.vector(180.0).to_array() };
        let shape =
            if self.random.index(3) == 0 { format!("sphere = {half:?}") } else { format!("box = {:?}", 2.0 * half) };
        let (mass, restitution) = (self.random.range(50.0..2e3), self.random.range(0.0..0.8));
        let keys = format!(
            "body = 'dynamic'\nshape.{shape}\nmass = {mass:?}\nrestitution = {restitution:?}\nypr = {turned:?}"
        );
        let observer = self.random.index(4) == 0;
        self.entity(name, "root", state, &format!("{keys}\nobserver = {observer}"));
        let mut group = vec![name.to_owned()];
        match self.random.index(5) {
            kind @ (0 | 1) => {
                let (part, arm) = (format!("{name}b"), self.direction().with_y(0.0).normalize() * 3.6 * half);
                self.entity(&part, "root", [position + arm, velocity], &keys);
                let hinge =
                    format!("{{ hinge = {{ anchor = {:?}, axis = [0, 1, 0] }} }}", (position + arm / 2.0).to_array());
                let joint = if kind == 0 { "'fixed'" } else { &hinge };
                writeln!(self.tables, "[[joint]]\nentity = '{part}'\nbase = '{name}'\njoint = {joint}").unwrap();
                group.push(part);
            }
            2 => {
                let (hold, cargo) = (format!("{name}hold"), format!("{name}cargo"));
                writeln!(self.tables, "[[space]]\nname = '{hold}'\nride = '{name}'").unwrap();
                self.entity(
                    &cargo,
                    &hold,
                    [DVec3::ZERO; 2],
                    &format!("body = 'dynamic'\nshape.box = {:?}\nmass = 40", half / 2.0),
                );
                writeln!(self.tables, "[[joint]]\nentity = '{cargo}'\njoint = 'fixed'").unwrap();
                group.push(cargo);
            }
            _ => {}
        }
        self.groups.push(group);
    }
}
