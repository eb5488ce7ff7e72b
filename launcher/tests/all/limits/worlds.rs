//! Limits past which a world goes on, and does less.

use farfield_shm::Reader;
use serde_json::{Value, json};

use super::{assert_names, capped, count, list, most, start, write_sparse};
use crate::harness::{DEADLINE, edit_checkpoint, files_under, wait_until};
use crate::simulation::Line;

const WEIGHTLESS: &str = "world.gravity = [0, 0, 0]\n";
const BALL: &str = "[[entity]]\nname = 'ball'\nshape.sphere = 0.5\nbody = 'dynamic'\nrestitution = 1\n";
/// Level land in tiles of 32 m, and the start of a table that changes the height of a part.
const LAND: &str = "[terrain]\nspacing = 1\nnoise.height = 0\n[terrain.flatten]\nblend = 0\n";

/// The events of a kind in a tick that starts with the ball at the origin, and moving so far.
fn throw(line: &mut Line, metres: [f64; 3], kind: &str) -> usize {
    let set = json!({"op": "set", "entity": "ball", "position": [0, 0, 0], "velocity": metres.map(|far| far * 60.0)});
    line.ok(json!({"op": "step", "actions": [set], "events": [kind]}))["events"].as_array().unwrap().len()
}

fn place(line: &mut Line, entity: &str, axis: usize) -> f64 {
    line.get(entity)["position"][axis].as_f64().unwrap()
}

fn cast(line: &mut Line, origin: [f64; 3], direction: [f64; 3], reach: f64) -> Value {
    line.ask(json!({"op": "cast_ray", "origin": origin, "direction": direction, "reach": reach}))
}

#[test]
fn a_body_that_falls_too_far_is_set_aside() {
    capped(256, 10, |sandbox| {
        let (_sim, mut line) = start(sandbox, BALL);
        let mut fall = |metres: f64| throw(&mut line, [0.0, -metres, 0.0], "set_aside");
        assert_eq!([-2.0, 2.0].map(|more| fall(most("sim::MAX_FALL") + more)), [0, 1]);
    });
}

#[test]
fn a_body_waits_after_its_last_hit_of_a_tick() {
    capped(256, 10, |sandbox| {
        // The ball has ten metres between the walls, so each ten that it is thrown bring it back to the middle.
        let walls = "[[entity]]\nshape.box = [1, 9, 9]\nposition = [-6, 0, 0]\nrestitution = 1\n\
                     repeat = { count = [2, 1, 1], step = 12 }";
        let (_sim, mut line) = start(sandbox, &format!("{WEIGHTLESS}{BALL}{walls}"));
        let mut rest = |hits: f64| {
            throw(&mut line, [10.0 * hits, 0.0, 0.0], "contact_began");
            place(&mut line, "ball", 0).abs().round()
        };
        assert_eq!([-1.0, 0.0].map(|more| rest(most("sim::MAX_HITS_PER_TICK") + more)), [0.0, 5.0]);
    });
}

#[test]
fn endless_terrain_ends() {
    capped(256, 10, |sandbox| {
        let (_sim, mut line) = start(sandbox, "[terrain]");
        let mut hits = |x: f64| cast(&mut line, [x, 1e3, 1.0], [0.0, -1.0, 0.0], 2e3)["result"].is_object();
        assert_eq!([-200.0, 200.0].map(|more| hits(most("sim::MAX_TERRAIN_REACH") + more)), [true, false]);
    });
}

#[test]
#[ignore = "slow"]
fn a_cast_that_skims_too_many_tiles_is_refused() {
    capped(1024, 120, |sandbox| {
        let (_sim, mut line) = start(sandbox, &format!("{LAND}size = [1e6, 4]\ncentre = [0, 16]\nheight = -9"));
        let mut along_trench = |tiles: f64| cast(&mut line, [8.0, -4.0, 16.0], [1.0, 0.0, 0.0], 32.0 * tiles - 16.0);
        let limit = most("sim::MAX_CAST_TILES");
        assert_eq!(along_trench(limit).get("result"), Some(&Value::Null));
        assert_names(along_trench(limit + 1.0)["error"]["message"].as_str().unwrap(), limit);
    });
}

#[test]
fn land_past_the_tiles_that_a_body_reaches_is_not_solid_to_it() {
    capped(256, 20, |sandbox| {
        // A rod may turn, so it reaches a square of tiles as wide as it is long. A mound rises to touch its far end.
        let touches = |tiles: f64| {
            let (length, middle, end) = (32.0 * tiles - 24.0, 16.0 * tiles, 32.0 * tiles - 16.0);
            let land = format!("{LAND}size = 4\ncentre = [16, {end}]\nheight = 1e4");
            let rod = format!("shape.box = [1, 1, {length}]\nposition = [16, 10000.49, {middle}]\nbody = 'dynamic'");
            let (_sim, mut line) = start(sandbox, &format!("{WEIGHTLESS}{land}\n[[entity]]\n{rod}"));
            line.ok(json!({"op": "step", "events": ["contact_began"]}))["events"] != json!([])
        };
        assert_eq!([-1.0, 1.0].map(|more| touches(most("sim::MAX_REACHED_TILES").sqrt() + more)), [true, false]);
    });
}

#[test]
#[ignore = "slow"]
fn a_ship_past_the_limit_gets_no_space_of_its_own() {
    capped(512, 120, |sandbox| {
        let ships = count("sim::MAX_MADE_SPACES") + 1;
        let fleet =
            format!("observer = true\nposition = [2e9, 0, 0]\nrepeat = {{ count = [{ships}, 1, 1], step = 1e6 }}");
        let (_sim, mut line) = start(sandbox, &format!("{WEIGHTLESS}{BALL}{fleet}"));
        line.step(2);
        // The root is among them.
        assert_eq!(Reader::new(&sandbox.world()).wait(DEADLINE).unwrap().spaces.len(), ships);
    });
}

#[test]
fn characters_past_the_limit_plan_in_the_next_tick() {
    capped(256, 20, |sandbox| {
        let limit = count("sim::MAX_PLANS_PER_TICK");
        let walker = |at| format!("[[entity]]\nname = '{at}'\nbody = 'character'\nposition = [{}, 1.5, 4]\n", 4 + at);
        let floor = "[[entity]]\nshape.box = [30, 1, 30]\nposition = [16, 0, 16]\n";
        let (_sim, mut line) = start(sandbox, &format!("{floor}{}", list(limit + 1, "", walker)));
        line.step(20);
        for at in 0..=limit {
            line.ok(json!({"op": "walk_to", "entity": at.to_string(), "to": [4 + at, 0.5, 20]}));
        }
        let mut walking = || {
            line.step(1);
            (0..=limit).filter(|at| place(&mut line, &at.to_string(), 2) > 4.0001).count()
        };
        assert_eq!([walking(), walking()], [limit, limit + 1]);
    });
}

/// Why a small agent, whose tiles are 2 m wide, has no path.
fn shortfall(line: &mut Line, from: [f64; 3], to: [f64; 3]) -> Value {
    line.ok(json!({"op": "find_path", "from": from, "to": to, "radius": 0.04, "height": 0.1}))["shortfall"].take()
}

#[test]
fn a_path_falls_short_past_its_tiles_its_storey_and_its_floors() {
    capped(256, 30, |sandbox| {
        let (floors, above) = (count("Floors above each other"), 2.0 * 2.0 * most("sim::STOREY_SIDES") + 2.0);
        let slabs = |length: f64, position: [f64; 3], count: usize| {
            let repeat = format!("repeat = {{ count = [1, {count}, 1], step = 0.25 }}");
            format!("[[entity]]\nshape.box = [{length}, 0.1, 0.5]\nposition = {position:?}\n{repeat}\n")
        };
        let towers = [slabs(0.5, [1.0, 0.0, 11.0], floors), slabs(0.5, [1.0, 0.0, 21.0], floors + 1)];
        let scene = [slabs(1e4, [0.0, 0.0, 1.0], 1), slabs(0.5, [1.0, above, 1.0], 1), towers.concat()];
        let (sim, mut line) = start(sandbox, &scene.concat());

        let mut along = |tiles: f64| shortfall(&mut line, [1.0, 0.05, 1.0], [2.0 * tiles - 1.0, 0.05, 1.0]);
        let tiles = most("sim::MAX_PATH_TILES");
        assert_eq!([along(tiles - 4.0), along(tiles + 1.0)], [Value::Null, json!("too_far")]);
        assert_eq!(shortfall(&mut line, [1.0, 0.05, 1.0], [1.0, above + 0.05, 1.0]), "too_far");
        let mut across = |z: f64| shortfall(&mut line, [0.9, 0.05, z], [1.1, 0.05, z]);
        assert_eq!([across(11.0), across(21.0)], [Value::Null, json!("start_off_mesh")]);
        sim.wait_for_log("too intricate");
    });
}

#[test]
fn untouched_cells_are_counted_so_far() {
    capped(256, 20, |sandbox| {
        let limit = count("sim::MAX_COUNTED_CELLS");
        for more in [0, 1] {
            let row = format!("[[entity]]\nshape.box = 1\nrepeat = {{ count = [{}, 1, 1], step = 256 }}", limit + more);
            let (_sim, mut line) = start(sandbox, &format!("world.live_radius = 9\n{row}"));
            wait_until("the count", || {
                let cells = &line.op("inspect")["streaming"]["cells"];
                cells["unloaded"] == limit && cells["at_least"] == (more == 1)
            });
        }
    });
}

#[test]
fn a_stored_cell_past_the_limit_is_not_read() {
    capped(256, 10, |sandbox| {
        sandbox.write("far.toml", "world.live_radius = 9\nentity = [{ shape.box = 1 }]");
        sandbox.run(&["sim", "far.toml", "--save", "save", "--ticks", "2"]).expect(0, &[]);
        let limit = "sim::MAX_PARCEL_BYTES";
        // What can't be compressed grows by a 256th.
        for cell in files_under(&sandbox.path("save/cells")) {
            write_sparse(sandbox, cell.to_str().unwrap(), count(limit) + count(limit) / 256 + 1);
        }
        assert_names(
            &sandbox.run(&["sim", "--save", "save", "--ticks", "3"]).expect(2, &["cells/"]).stderr,
            most(limit),
        );
    });
}

#[test]
fn a_checkpoint_that_claims_too_many_ticks_is_damaged() {
    capped(256, 10, |sandbox| {
        sandbox.run(&["sim", "ball.toml", "--save", "save", "--ticks", "2"]).expect(0, &[]);
        for file in files_under(&sandbox.path("save/checkpoints")) {
            edit_checkpoint(&file, |header, _| header["tick"] = json!(count("sim::MAX_SAVED_COUNT") + 1));
        }
        sandbox.run(&["sim", "--save", "save", "--ticks", "3"]).expect(2, &["a count that no world reaches"]);
    });
}
