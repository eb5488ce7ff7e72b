//! Pins the state hash of every tick of each built-in scene, so that a refactoring can show that it changed nothing.
//!
//! The hashes are the engine's own output, so they say nothing of whether the physics is right. After a change that is
//! meant to alter results, record them again with `FARFIELD_RECORD=1`, in a commit of its own.

use std::fmt::Write;
use std::path::Path;

use farfield_shm::wire::control::InputChange;
use farfield_sim::prelude::*;
use serde_json::json;

const TICKS: u64 = 150;

/// One hash for the start and one for each tick, while a player walks, turns, jumps and tries to board.
fn trace(scene: &Scene) -> String {
    let mut simulation = Simulation::new(scene, GameKind::of::<()>(), 7).unwrap();
    let player = simulation.world_mut().join("walker").unwrap();
    let mut lines = format!("{:016x}\n", simulation.hash());
    for tick in 0..TICKS {
        let mut change = json!({"axes": {"move_y": 1, "look_x": 0.5}, "buttons": {"jump": tick % 50 == 20}});
        if simulation.world().controls().buttons.iter().any(|button| button.name == "board") {
            change["buttons"]["board"] = (tick == 5).into();
        }
        simulation.world_mut().set_input(player, &serde_json::from_value::<InputChange>(change).unwrap()).unwrap();
        simulation.tick().unwrap();
        writeln!(lines, "{:016x}", simulation.hash()).unwrap();
    }
    lines
}

#[test]
fn every_built_in_scene_has_its_pinned_hash_at_every_tick() {
    for name in Scene::built_in() {
        let (file, trace) = (Path::new("tests/traces").join(format!("{name}.txt")), trace(&Scene::load(name).unwrap()));
        if std::env::var_os("FARFIELD_RECORD").is_some() {
            std::fs::write(&file, &trace).unwrap();
        }
        let pinned = std::fs::read_to_string(&file).unwrap();
        let parted = trace.lines().zip(pinned.lines()).position(|(hash, pinned)| hash != pinned);
        assert_eq!((parted, pinned.len()), (None, trace.len()), "the tick at which `{name}` leaves its trace");
    }
}
