//! Tests a scripted flight, from a station in orbit to standing on the ground.

use std::collections::HashSet;

use farfield_render::{RenderError, ShotOptions, Size, shoot};
use farfield_shm::endpoint::ControlClient;
use farfield_shm::glam::DVec3;
use farfield_shm::wire::control::{Command, EntityState, Query, Request};
use serde_json::json;

use super::*;
use crate::harness::{Running, wait_for};

const SKY: Rgb<u8> = Rgb([0; 3]);
const RADIUS: f64 = 1500.0;

/// A small planet that spins and moves at the Earth's distance from the root, lit from all around
/// under a black sky. The camera rides behind the lander, and the light turns with the planet.
const SCENE: &str = r#"
[world]
tick_rate = 20
live_radius = 100
stars = false
environment = { sky = [1, 1, 1], horizon = [1, 1, 1], ground = [1, 1, 1] }

[camera]
follow = "lander"
eye = [0, 9, 9]
target = [0, 0, -3]
fov = 90

[player]
space = "station"
color = [0.2, 0.5, 0.2]
body = "character"
position = [2.5, 1, 0]

[[space]]
name = "world"
position = [1.5e11, 0, 0]
velocity = [0, 0, 30_000]
gm = 2e7
day = 4000
planet = { radius = 1500, spacing = 4, sea = -8, mountains = { height = 50, wavelength = 500 } }

[[space]]
name = "station"
parent = "world"
orbit = { semi_major_axis = 2200, inclination = 90, anomaly = 80 }
radius = 40

[[entity]]
space = "world"
light = { kind = "directional", direction = [0.5, -1, 0.3] }

[[entity]]
space = "station"
position = [0, -0.5, 0]
shape = { box = [12, 1, 12] }
color = [0.2, 0.5, 0.2]

[[entity]]
name = "lander"
space = "station"
position = [0, 0.5, 0]
shape = { box = [2, 1, 3] }
body = "dynamic"
color = [0.2, 0.5, 0.2]
friction = 2
craft = { thrust = 60 }
"#;

/// The buttons that are held, the value of `move_y`, and the number of ticks.
const SCRIPT: [(&[&str], f64, u64); 10] = [
    (&[], 0.0, 10),
    (&["board"], 0.0, 2),
    (&["jump"], 0.0, 10),
    (&["run"], 1.0, 50),
    (&["descend"], 0.0, 80),
    (&["descend"], 0.0, 70),
    (&["descend"], 0.0, 140),
    (&[], 0.0, 60),
    (&["board"], 0.0, 10),
    (&[], 0.0, 20),
];
/// The simulation is killed before this line of the script, in mid-descent.
const KILLED_AT: usize = 5;

struct Flight {
    control: ControlClient,
    sim: Running,
}

impl Flight {
    fn start(sandbox: &Sandbox, options: &[&str]) -> Self {
        let sim = sandbox.start(&[&["sim", "landing.toml", "--paused"], options].concat());
        Self { control: wait_for("the control socket", || sandbox.connect()), sim }
    }

    fn call(&mut self, request: Value) -> Value {
        self.control.call(Request::parse(request.to_string().as_bytes()).unwrap()).unwrap()
    }

    /// Runs one line of the script, and returns the state hash after it.
    fn fly(&mut self, line: usize) -> Value {
        if line == 0 {
            self.call(json!({"op": "join", "player": "ada", "stay": true}));
        }
        let (held, ahead, ticks) = SCRIPT[line];
        let buttons = Value::from_iter(["board", "jump", "run", "descend"].map(|name| (name, held.contains(&name))));
        let input = json!({"op": "input", "player": "ada", "buttons": buttons, "axes": {"move_y": ahead}});
        self.call(json!({"op": "step", "actions": [input], "ticks": ticks}))["hash"].take()
    }

    /// Returns the player's entity.
    fn player_entity(&mut self) -> EntityState {
        let players = self.call(json!({"op": "players"}));
        self.control.call(Query::Get { entity: players["players"][0]["entity"].as_str().unwrap().into() }).unwrap()
    }
}

/// Takes a screenshot of the running world. Returns `None` if the test is skipped.
fn picture(sandbox: &Sandbox) -> Option<RgbImage> {
    let mut options = ShotOptions::default();
    options.size = Size::new(200, 150).unwrap();
    options.quality = ["msaa=1", "output_transform=none", "shadows=off"].map(|text| text.parse().unwrap()).into();
    if let Err(error) = shoot(&sandbox.world(), &sandbox.path("out.png"), &options, &|| false) {
        assert!(matches!(error, RenderError::NoAdapter(_)), "{error}");
        skip("a GPU adapter");
        return None;
    }
    Some(image::open(sandbox.path("out.png")).unwrap().into_rgb8())
}

/// Counts the sky pixels that aren't connected to the top of the picture.
fn holes(picture: &RgbImage) -> usize {
    let pixels = picture.enumerate_pixels().filter(|(.., pixel)| !differ(pixel, &SKY));
    let mut sky: HashSet<_> = pixels.map(|(x, y, _)| (i64::from(x), i64::from(y))).collect();
    let mut open: Vec<_> = (0..picture.width().into()).map(|x| (x, 0)).collect();
    while let Some((x, y)) = open.pop() {
        if sky.remove(&(x, y)) {
            open.extend((0..9).map(|step| (x + step % 3 - 1, y + step / 3 - 1)));
        }
    }
    sky.len()
}

#[test]
fn a_flight_from_orbit_to_the_ground_survives_a_kill_and_shows_no_crack_hole_or_jitter() {
    let sandbox = Sandbox::new();
    sandbox.write("landing.toml", SCENE);
    let mut uninterrupted = Flight::start(&sandbox, &[]);
    let hashes: Vec<_> = (0..SCRIPT.len()).map(|line| uninterrupted.fly(line)).collect();
    uninterrupted.sim.end_with("TERM").expect(0, &[]);

    let (mut flight, mut places, mut pictures) = (Flight::start(&sandbox, &["--save", "save"]), Vec::new(), Vec::new());
    for (line, hash) in hashes.iter().enumerate() {
        if line == KILLED_AT {
            assert_eq!(flight.sim.end_with("KILL").code, None);
            flight = Flight::start(&sandbox, &["--save", "save"]);
        }
        assert_eq!(flight.fly(line), *hash, "after line {line}");
        if line == KILLED_AT - 2 {
            flight.control.call::<Value>(Command::Save).unwrap();
        }
        places.push(flight.player_entity());
        pictures.extend([4, 5, 8, 9].contains(&line).then(|| picture(&sandbox)).flatten());
    }
    let height = |line: usize| places[line].position.length() - RADIUS;
    assert_eq!([&places[2].space, &places[4].space], ["station", "world"]);
    assert!(height(4) > 200.0 && height(5) < height(4) - 100.0, "{} and {}", height(4), height(5));

    let (walker, lander) = (&places[9], &places[7]);
    let (up, down) = (walker.position.normalize(), -walker.position);
    let ray = json!({"op": "cast_ray", "space": "world", "origin": walker.position, "direction": down, "reach": 5, "ignore": walker.id});
    let ground = flight.call(ray);
    assert!(walker.name.is_none() && walker.position.distance(lander.position) < 4.0, "{walker:?}");
    assert!(ground["entity"] == "#0" && (0.9..1.1).contains(&ground["distance"].as_f64().unwrap()), "{ground}");
    assert!(walker.velocity.length() < 1e-3 && (walker.rotation * DVec3::Y).distance(up) < 0.02, "{walker:?}");
    flight.sim.end_with("TERM").expect(0, &[]);
    assert_eq!(sandbox.run(&["replay", "save", "--verify", "--json"]).json()["hash"], hashes[SCRIPT.len() - 1]);

    let [.., standing, later] = &pictures[..] else { return };
    assert!(!differ(&pictures[0][(0, 0)], &SKY), "see {}", keep(&pictures[0]));
    for picture in &pictures {
        let ground = picture.pixels().filter(|pixel| differ(pixel, &SKY)).count();
        assert!(holes(picture) == 0 && ground > 5_000, "see {}", keep(picture));
    }
    // In the second between them, the planet has turned and has gone 30 km.
    assert_same(standing, later);
    let mut with_hole = later.clone();
    with_hole.put_pixel(50, 140, SKY);
    assert_eq!(holes(&with_hole), 1);
}
