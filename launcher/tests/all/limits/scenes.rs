//! Scene files.

use farfield_sim::content::Scene;

use super::Edge::{Both, Past};
use super::models::{animated_model, png};
use super::{
    Counted, assert_names, capped, count, each, list, most, refusal_of, sides, stated, try_files, write_sparse,
};
use crate::harness::Sandbox;

fn entity(keys: &str) -> String {
    format!("[[entity]]\nshape.box = 1\n{keys}\n")
}

fn row(copies: usize) -> String {
    entity(&format!("repeat.count = [{copies}, 1, 1]"))
}

fn scatter(keys: &str, kind_keys: &str) -> String {
    format!("[[scatter]]\n{keys}\n[[scatter.entity]]\nshape.box = 1\n{kind_keys}\n")
}

fn corners(count: usize) -> String {
    list(count, ",", |at| format!("[{},{},{}]", at & 1, (at >> 1) & 1, (at >> 2) & 1))
}

const PATCH: &str = "density = 1\narea = 2";

const COUNTS: &[Counted<String>] = &[
    ("sim::MAX_SCENE_ENTITIES", Both, |n| format!("world.live_radius = 9\n{}", row(n))),
    ("sim::MAX_UNFROZEN_ENTITIES", Both, row),
    ("sim::MAX_UNFROZEN_ENTITIES", Both, |n| format!("world.live_radius = 1e7\n{}", row(n))),
    ("sim::MAX_UNFROZEN_ENTITIES", Both, |n| {
        // Two rows, which lie on either side of its position.
        let rows = format!("grid.spacing = 1\narea = [{}, 2]", n.next_multiple_of(4) / 2);
        format!("world.live_radius = 1e7\n{}", scatter(&rows, ""))
    }),
    ("sim::MAX_NAME_BYTES", Both, |n| entity(&format!("name = '{}'", "x".repeat(n)))),
    ("shm::MAX_ASSET_KEY_BYTES", Both, |n| entity(&format!("asset = '{}'", "x".repeat(n)))),
    ("sim::MAX_LAYER", Both, |n| entity(&format!("layers = [{n}]"))),
    ("sim::MAX_HULL_POINTS", Both, |n| format!("[[entity]]\nshape.hull = [{}]", corners(n))),
    ("sim::MAX_ENTITY_PARTS", Past, |n| format!("[[entity]]\nparts = [{}]", "{ shape.box = 1 },".repeat(n))),
    ("sim::MAX_COPIED_POINTS", Past, |n| {
        let uses = "[[entity]]\ntemplate = 'rock'\n".repeat(n.div_ceil(4000));
        format!("template.rock.shape.hull = [{}]\n{uses}", corners(4000))
    }),
    ("sim::MAX_BLENDED_CLIPS", Both, |n| entity(&format!("model = 'clip.gltf'\nanimation = [{}]", "'0',".repeat(n)))),
    ("sim::MAX_FITTINGS", Both, |n| entity(&format!("body = 'dynamic'\nwheels = [{}]", "{ radius = 1 },".repeat(n)))),
    ("sim::MAX_AIR_LEVELS", Both, |n| {
        format!("world.air.levels = [{}]", list(n, ",", |at| format!("{{ height = {at}, density = 1 }}")))
    }),
    ("sim::MAX_WATER_BOXES", Both, |n| row(n) + "water = true"),
    ("sim::MAX_FLATS", Both, |n| format!("terrain.flatten = [{}]", "{ size = 9 },".repeat(n))),
    ("sim::MAX_SCATTERS", Both, |n| scatter(PATCH, "").repeat(n)),
    ("sim::MAX_SCATTER_KINDS", Both, |n| scatter(PATCH, &"[[scatter.entity]]\nshape.box = 1\n".repeat(n - 1))),
    ("sim::MAX_SCATTER_COLORS", Both, |n| scatter(PATCH, &format!("vary.color = [{}]", "[0, 0, 0],".repeat(n)))),
    ("sim::MAX_SCATTER_PER_CELL", Both, |n| {
        let spacing = sides(n).map(|plots| 1024.0 / (plots as f64 - 0.5));
        format!("world.cell_size = 1024\n{}", scatter(&format!("grid.spacing = {spacing:?}\narea = [200, 1]"), ""))
    }),
    ("sim::MAX_SCATTER_CELLS", Both, |n| {
        // Four plots, each a quarter of that many cells.
        let area = sides(n).map(|cells| cells * 256);
        scatter(&format!("grid.spacing = {:?}\narea = {area:?}", area.map(|side| side / 2)), "")
    }),
    ("sim::MAX_PLANET_BANDS", Both, |n| format!("[planet]\nradius = 999\ncolors.bands = [{}]", "[0, 0, 0],".repeat(n))),
    ("shm::MAX_SPACES", Past, |n| list(n - 1, "\n", |at| format!("[[space]]\nname = 's{at}'"))),
    ("shm::MAX_SPACE_DEPTH", Both, |n| {
        let inner = list(n - 1, "\n", |at| format!("[[space]]\nname = 's{}'\nparent = 's{at}'", at + 1));
        format!("[[space]]\nname = 's0'\n{inner}")
    }),
    ("shm::MAX_SPACE_NAME_BYTES", Both, |n| format!("[[space]]\nname = '{}'", "x".repeat(n))),
    ("shm::MAX_CELL_SIZE_LOG2", Both, |n| format!("world.cell_size = {}", n.next_power_of_two())),
];

/// A limit, and a scene with `@` for its number, or `#` for a whole one. `E` starts an entity, and `S` a scatter.
const NUMBERS: &[(&str, &str)] = &[
    ("sim::MAX_COORDINATE", "E position = [@, 0, 0]"),
    ("sim::MAX_COORDINATE", "E light.range = @"),
    ("sim::MAX_COORDINATE", "world.live_radius = @"),
    ("sim::MAX_COORDINATE", "space = [{ name = 'a', radius = @ }]"),
    ("sim::MIN_SIZE", "entity = [{ shape.box = @ }]"),
    ("sim::MAX_SIZE", "entity = [{ shape.box = @ }]"),
    ("sim::MAX_SCALE", "entity = [{ model = 'clip.gltf', scale = @ }]"),
    ("sim::MAX_SPEED", "E velocity = [@, 0, 0]"),
    ("sim::MAX_SPEED", "E acceleration = [0, @, 0]"),
    ("sim::MASS_RANGE", "E mass = @"),
    ("sim::INERTIA_RANGE", "E inertia = [@, @, @]"),
    ("sim::MAX_SIZE", "E centre_of_mass = [0, @, 0]"),
    ("sim::MAX_BRIGHTNESS", "E emissive = [0, 0, @]"),
    ("sim::TICK_RATE_RANGE", "world.tick_rate = @"),
    ("shm::MIN_CELL_SIZE_LOG2", "world.cell_size = #"),
    ("sim::MAX_CLIP_SPEED", "entity = [{ model = 'clip.gltf', animation = { clip = '0', speed = @ } }]"),
    ("sim::MAX_CLIP_SECONDS", "entity = [{ model = 'clip.gltf', animation = { clip = '0', start = @ } }]"),
    ("sim::TERRAIN_SPACING_RANGE", "terrain.spacing = @"),
    ("sim::PLANET_RADIUS_RANGE", "planet.radius = @"),
    ("sim::PLANET_SPACING_RANGE", "planet = { radius = 1e8, spacing = @ }"),
    ("sim::MAX_LEVEL_REACH", "level.room = [{ name = 'a', map = '.', at = [#, 0] }]"),
    ("sim::MAX_CLICKS", "level.room = [{ name = 'a', map = '.', floor = # }]"),
    ("sim::MAX_GM", "world.gm = @"),
    ("sim::WARP_RANGE", "world.warp = @"),
    ("friction", "E friction = @"),
    ("drag", "E drag = @"),
    ("spin_drag", "E spin_drag = @"),
    ("noise.height", "terrain.noise.height = @"),
    ("gait.speed", "E gait.speed = @"),
    ("gait.jump_speed", "E gait.jump_speed = @"),
    ("atmosphere.density", "world.atmosphere.density = @"),
    ("atmosphere.haze", "world.atmosphere.haze = @"),
    ("gait.step_height", "E gait.step_height = @"),
    ("stars", "world.stars = @"),
    ("gait.max_slope", "E gait.max_slope = @"),
    ("checker", "E checker = @"),
    ("light.outer_angle", "E light.outer_angle = @"),
    ("craft.thrust", "E body = 'dynamic'\ncraft.thrust = @"),
    ("craft.turn", "E body = 'dynamic'\ncraft.turn = @"),
    ("wheel.steer", "E body = 'dynamic'\nwheels = [{ radius = 1, steer = @ }]"),
    ("wing.dihedral", "E body = 'dynamic'\nwings = [{ area = 1, dihedral = @ }]"),
    ("wing.lift", "E body = 'dynamic'\nwings = [{ area = 1, lift = @ }]"),
    ("wing.moment", "E body = 'dynamic'\nwings = [{ area = 1, moment = @ }]"),
    ("wing.drag", "E body = 'dynamic'\nwings = [{ area = 1, drag = @ }]"),
    ("wing.stall", "E body = 'dynamic'\nwings = [{ area = 1, stall = @ }]"),
    ("wing.elevator", "E body = 'dynamic'\nwings = [{ area = 1, elevator = @ }]"),
    ("wing.rudder", "E body = 'dynamic'\nwings = [{ area = 1, rudder = @ }]"),
    ("wing.aileron", "E body = 'dynamic'\nwings = [{ area = 1, aileron = @ }]"),
    ("thruster.gimbal", "E body = 'dynamic'\nthrusters = [{ thrust = 1, gimbal = @ }]"),
    ("parachute.seconds", "E body = 'dynamic'\nparachute = { drag_area = 1, seconds = @ }"),
    ("docking_port.range", "E body = 'dynamic'\ndocking_port.range = @"),
    ("docking_port.speed", "E body = 'dynamic'\ndocking_port.speed = @"),
    ("docking_port.angle", "E body = 'dynamic'\ndocking_port.angle = @"),
    ("water.visibility", "terrain.water.visibility = @"),
    ("water.waves", "terrain.water.waves = @"),
    ("sim::MAX_FORCE", "E body = 'dynamic'\nreaction_wheel.torque = @"),
    ("sim::MAX_AREA", "E body = 'dynamic'\ndrag_area = @"),
    ("sim::DENSITY_RANGE", "terrain.water.density = @"),
    ("camera.fov", "camera.fov = @"),
    ("camera.yaw", "camera.yaw = @"),
    ("orbit.anomaly", "world.gm = 1e9\nspace = [{ name = 'a', orbit = { periapsis = 1e6, anomaly = @ } }]"),
    ("orbit.eccentricity", "world.gm = 1e9\nspace = [{ name = 'a', orbit = { periapsis = 1e6, eccentricity = @ } }]"),
    ("atmosphere.height", "world.atmosphere.height = @"),
    ("height_scale", "terrain = { heightmap = 'map.png', height_scale = @ }"),
    ("noise.wavelength", "terrain.noise.wavelength = @"),
    ("noise.octaves", "terrain.noise.octaves = #"),
    ("scatter.density", "world = { cell_size = 1, live_radius = 1 }\nS density = @"),
    ("grid.spacing", "world = { cell_size = 1, live_radius = 1 }\nS grid = { spacing = [@, 1] }"),
    ("grid.block", "S area = 2\ngrid = { spacing = 1, block = # }"),
    ("scatter.entity.weight", "scatter = [{ density = 1, area = 2, entity = { shape.box = 1, weight = @ } }]"),
    ("vary.size", "scatter = [{ density = 1, area = 2, entity = { shape.box = 1, vary.size = [@, @] } }]"),
    ("planet.sea", "planet = { radius = 1000, sea = @e3 }"),
    ("mountains.wavelength", "planet = { radius = 1000, mountains = { height = 0, wavelength = @ } }"),
    ("mountains.roughness", "planet = { radius = 1000, mountains = { height = 1, roughness = @ } }"),
    ("trigger", "level.room = [{ name = 'a', map = 't', key.t.trigger = # }]"),
];

fn write_assets(sandbox: &Sandbox) {
    sandbox.write("clip.gltf", animated_model(1).to_string());
    sandbox.write("map.png", png(2, 2));
}

#[test]
fn a_count_past_its_limit_is_refused() {
    capped(128, 10, |sandbox| {
        write_assets(sandbox);
        try_files(sandbox, "scene.toml", COUNTS);
    });
}

#[test]
fn a_number_is_taken_at_each_end_of_its_range_and_refused_beyond() {
    capped(64, 10, |sandbox| {
        write_assets(sandbox);
        each(NUMBERS, |&(limit, scene)| {
            let scene = scene.replace("E ", &entity("")).replace("S ", "[[scatter]]\nentity.shape.box = 1\n");
            let write = |number: f64| {
                // Plain digits can take an exponent, and a point keeps a large one from being read as whole.
                let digits = if number.fract() == 0.0 { format!("{number:.1}") } else { number.to_string() };
                sandbox.write("scene.toml", scene.replace(['@', '#'], &digits));
            };
            let ends = stated(limit);
            let outward = if ends.len() == 2 || limit.contains("::MIN_") { [-1.0, 1.0] } else { [1.0; 2] };
            for (end, outward) in ends.into_iter().zip(outward) {
                write(end);
                sandbox.run(&["check", "scene.toml"]).expect(0, &[]);
                let hair = if end == 0.0 { 1e-6 } else { end.abs() * 1e-6 };
                write(end + outward * if scene.contains('#') { 1.0 } else { hair });
                assert_names(&refusal_of(sandbox, "scene.toml"), if scene.contains("@e3") { end * 1e3 } else { end });
            }
        });
    });
}

#[test]
fn a_file_past_its_limit_is_refused_unread() {
    capped(32, 2, |sandbox| {
        sandbox.write("land.toml", "terrain.heightmap = 'huge.png'");
        let files = [
            ("sim::MAX_SCENE_BYTES", "huge.toml", "huge.toml"),
            ("sim::MAX_MODEL_BYTES", "huge.glb", "huge.glb"),
            ("sim::MAX_LEVEL_BYTES", "huge.phd", "huge.phd"),
            ("sim::MAX_HEIGHT_MAP_BYTES", "huge.png", "land.toml"),
        ];
        each(&files, |&(limit, huge, checked)| {
            write_sparse(sandbox, huge, count(limit) + 1);
            assert_names(&refusal_of(sandbox, checked), most(limit));
        });
    });
}

#[test]
fn a_planet_is_refused_as_soon_as_it_is_too_steep() {
    capped(64, 10, |sandbox| {
        let scene =
            |height: f64| format!("[planet]\nradius = 1e4\nmountains = {{ wavelength = 99, height = {height} }}");
        let [_, least_refused] = (0..20).fold([0.0, 1000.0_f64], |[low, high], _| {
            let middle = high.midpoint(low);
            if Scene::parse(&scene(middle)).is_ok() { [middle, high] } else { [low, middle] }
        });
        sandbox.write("scene.toml", scene(least_refused));
        let (refusal, limit) = (refusal_of(sandbox, "scene.toml"), most("sim::MAX_PLANET_STEEPNESS"));
        assert!(refusal.contains(&format!("slopes of {limit:.1} in 1, and the limit is {limit}")), "{refusal}");
    });
}

#[test]
fn a_scene_with_more_than_can_be_live_is_refused_before_any_is_made() {
    capped(128, 5, |sandbox| {
        let limit = "sim::MAX_LIVE_ENTITIES";
        sandbox.write("scene.toml", format!("world.live_radius = 9\n{}observer = true", row(count(limit) + 1)));
        assert_names(&sandbox.run(&["sim", "scene.toml"]).expect(2, &["live entities"]).stderr, most(limit));
    });
}

#[test]
#[ignore = "slow"]
fn a_mesh_shape_past_its_limit_is_refused() {
    let mesh: Counted<String> = ("sim::MAX_SHAPE_MESH", Past, |n| {
        format!("[[entity]]\nshape.mesh = {{ vertices = [{}], triangles = [{}] }}", corners(3), "[0,1,2],".repeat(n))
    });
    capped(4096, 120, |sandbox| try_files(sandbox, "scene.toml", &[mesh]));
}
