//! Tests of the reader kit against a real simulation: attributes, events and input.

use farfield_shm::glam::{DVec3, Vec3};
use farfield_shm::kit::{Frame, Settings, Viewer};
use farfield_shm::wire::control::Source;
use farfield_shm::wire::{Datum, EntityId};

use crate::harness::*;

const YARD: &str = r#"
[camera]
position = [40_000_010, 5, 30]

[[entity]]
name = "ground"
position = [40_000_010, 0, 10]
shape = { box = [4000, 2, 4000] }

[player]
position = [40_000_010, 2, 10]
body = "character"
"#;

fn start(sandbox: &Sandbox, flags: &[&str]) -> Running {
    sandbox.write("yard.toml", YARD);
    let sim = sandbox.start(&[&["sim", "yard.toml", "--save", "save"], flags].concat());
    sandbox.wait_for_world("the world", |_| true);
    sim
}

fn ctl(sandbox: &Sandbox, line: &str) -> Finished {
    sandbox.run(&["ctl"].into_iter().chain(line.split(' ')).collect::<Vec<_>>())
}

/// Waits for the first frame of a tick, and returns the result of `read` on it.
fn at_tick<T>(viewer: &mut Viewer, tick: u64, read: impl Fn(&Frame) -> T) -> T {
    wait_for("the tick", || {
        viewer.wait(std::time::Duration::ZERO);
        viewer.packet().filter(|packet| packet.info.tick == tick)?;
        Some(read(&viewer.frame(None, [64, 64])?))
    })
}

#[test]
fn attributes_and_events_reach_a_reader_that_skips_packets_and_outlast_a_sigkill() {
    let sandbox = Sandbox::new();
    let sim = start(&sandbox, &["--paused"]);
    for line in ["attribute ground glow 0.5", "attribute ground wind -1,2,3", "emit boom --entity ground --value 12"] {
        ctl(&sandbox, line).expect(0, &[]);
    }
    ctl(&sandbox, "attribute ground glow 1,2").expect(2, &["three numbers"]);
    ctl(&sandbox, "emit boom --entity nobody").expect(2, &["nobody"]);
    ctl(&sandbox, "step 100").expect(0, &[]);

    let mut settings = Settings::default();
    settings.interpolate = false;
    let mut viewer = Viewer::attach(&sandbox.world(), settings);
    let read = |frame: &Frame| {
        let events =
            frame.events.iter().map(|event| (event.number, event.name.to_owned(), event.position, event.value.clone()));
        (["glow", "wind"].map(|name| frame.attribute(EntityId(1), name)), events.collect::<Vec<_>>())
    };
    let (glow, wind) = (Some(Datum::Number(0.5)), Some(Datum::Vector(DVec3::new(-1.0, 2.0, 3.0))));
    let boom = (1, "boom".to_owned(), Some(Vec3::new(10.0, 0.0, 10.0)), Some(Datum::Integer(12)));
    assert_eq!(at_tick(&mut viewer, 100, read), ([glow, wind.clone()], vec![boom]));

    sim.end_with("KILL");
    let _sim = start(&sandbox, &["--paused"]);
    for line in ["attribute ground glow", "emit fanfare", "step 1"] {
        ctl(&sandbox, line).expect(0, &[]);
    }
    assert_eq!(at_tick(&mut viewer, 101, read), ([None, wind], vec![(2, "fanfare".to_owned(), None, None)]));
    assert_eq!(viewer.packet().unwrap().one_shots.len(), 2, "the first is still repeated, but was given already");
}

#[test]
fn a_held_key_walks_the_player_and_goes_on_doing_so_after_a_sigkill() {
    let (sandbox, mut settings) = (Sandbox::new(), Settings::default());
    settings.player = Some("ada".into());
    let mut viewer = Viewer::attach(&sandbox.world(), settings);
    viewer.press(Source::key("KeyW"), true);
    let mut goal = 8.0;
    for _ in 0..2 {
        let sim = start(&sandbox, &[]);
        let first = sandbox.wait_for_world("the world", |_| true).tick;
        let reached = wait_for("the player to walk on", || {
            let frame = viewer.frame(None, [64, 64]).filter(|frame| frame.driven && frame.info.tick > first)?;
            Some(frame.eye.cell.0[2] as f64 * 256.0 + frame.eye.position.z).filter(|&z| z < goal)
        });
        assert!(viewer.player().is_some());
        sim.end_with("KILL");
        goal = reached - 4.0;
    }
}
