//! Levels, from the command line and over the socket.

use serde_json::{Value, json};

use crate::harness::Sandbox;

#[test]
fn a_level_is_described_asked_and_changed_from_outside() {
    let sandbox = Sandbox::new();
    let report = sandbox.run(&["check", "rooms", "--json"]).json();
    assert_eq!([&report["rooms"], &report["start"]["room"]], [7, 0]);
    assert_eq!(report["start"]["position"], json!([13.0, 0.0, 23.0]));

    let _sim = sandbox.start(&["sim", "rooms", "--paused"]);
    sandbox.wait_for_world("the world", |_| true);
    let ctl = |line: &str| -> Value {
        sandbox.run(&Vec::from_iter(["ctl", "--json"].into_iter().chain(line.split(' ')))).json()["result"].take()
    };
    let floors = ["vault", "furnace"].map(|room| ctl(&format!("sector 29,2,13 --room {room}"))["floor"].clone());
    assert_eq!(floors, [0.5, -0.5]);

    ctl("spawn name=ball shape.sphere=0.3 body=dynamic position=29,1,13 room=vault");
    ctl("set ball room=furnace");
    assert_eq!(ctl("get ball")["room"], "furnace");
    let events = ctl("step 60 --event sector_entered")["events"].clone();
    assert_eq!((&events[0]["behaviour"], &events[0]["room"]), (&json!("deadly"), &ctl("rooms")["rooms"][6]["id"]));

    assert_eq!(ctl("sector 13,-2,9")["water"], true);
    ctl("flip pool on");
    assert_eq!(ctl("sector 13,-2,9")["water"], false);
    assert!(sandbox.run(&["ctl", "flip", "poll", "on"]).stderr.contains("did you mean `pool`?"));
}
