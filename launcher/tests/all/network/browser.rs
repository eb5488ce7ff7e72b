//! The browser viewer, in headless Chromium.

use std::collections::BTreeMap;

use farfield_shm::Reader;
use farfield_shm::wire::Datum;
use image::{Rgb, RgbImage};
use serde_json::json;

use super::chromium::Page;
use super::{Client, Gateway, sandbox};
use crate::harness::*;

const LOADED: &str = "viewer.scene.isComplete && viewer.scene.frame.draws.length > 1 && !viewer.scene.blobs.isLoading";

/// The share of a band of rows in which one channel plainly leads.
fn share(picture: &RgbImage, rows: std::ops::Range<u32>, channel: usize) -> f64 {
    let leads =
        |Rgb(color): &Rgb<u8>| (0..3).all(|other| other == channel || color[channel] > color[other].saturating_add(30));
    let band = picture.enumerate_pixels().filter(|(_, y, _)| rows.contains(y));
    band.filter(|(_, _, color)| leads(color)).count() as f64 / (rows.len() as f64 * f64::from(picture.width()))
}

/// Holds a key until the player has gone a metre along Z, the way that `sign` says.
#[track_caller]
fn walk(page: &mut Page, server: &mut Client, code: &str, sign: f64) {
    let entity = wait_for("the player", || server.players().pop())["entity"].take();
    page.wait_until("viewer.controller.isPlaying");
    let start = server.place(&entity, 2);
    page.key("keyDown", code);
    wait_until("the character to walk", || (server.place(&entity, 2) - start) * sign > 1.0);
    page.key("keyUp", code);
    wait_until("it to stop", || {
        server.ok(json!({"op": "get", "entity": entity}))["velocity"][2].as_f64().unwrap().abs() < 1e-3
    });
}

#[test]
fn the_page_draws_plays_keeps_text_as_text_and_outlasts_a_killed_simulation() {
    let sandbox = sandbox();
    let Some(mut page) = Page::start(&sandbox, [320, 240]) else { return };
    let (_run, gateway) = (sandbox.start(&["run", "yard.toml", "--headless"]), Gateway::start(&sandbox, &[]));
    let mut server = Client::of(&sandbox, "default");

    // From the scene's camera the crate, 8 m wide and 9.2 m off, covers 180 of the 320 columns.
    page.open(gateway.address("watch"));
    page.wait_until(LOADED);
    page.run("document.querySelectorAll('.panel').forEach((panel) => { panel.style.display = 'none'; })");
    let picture = page.screenshot();
    let (sky, red, floor) = (share(&picture, 0..10, 2), share(&picture, 124..134, 0), share(&picture, 180..240, 1));
    assert!(sky > 0.9 && (0.5..0.6).contains(&red) && floor > 0.99, "{sky} {red} {floor}");
    assert!(server.players().is_empty());

    page.open(gateway.address("play"));
    walk(&mut page, &mut server, "KeyS", 1.0);
    for is_playing in ["!viewer.controller.isPlaying", "viewer.controller.isPlaying"] {
        page.key("keyDown", "Tab");
        page.key("keyUp", "Tab");
        page.wait_until(is_playing);
    }
    let (markup, who) = ("<img src=x onerror=alert(1)><b>bold</b>", page.text("who"));
    server.ok(json!({"op": "hud", "text": markup}));
    server.ok(json!({"op": "notice", "text": markup}));
    wait_until("the text", || page.text("game") == markup && page.text("notice") == markup);
    assert_eq!(page.run("document.querySelectorAll('img, b').length"), 0);

    let before = sandbox.wait_for_world("the world", |_| true);
    signal(before.sim_pid, "KILL");
    let after = sandbox.wait_for_world("its return", |world| world.sim_pid != before.sim_pid);
    page.wait_until(&format!("viewer.scene.frame.instant.tick.info.tick > {}", after.tick + 10));
    let mut server = Client::of(&sandbox, "default");
    walk(&mut page, &mut server, "KeyW", -1.0);

    // The invitation has become this browser's own player.
    page.open(gateway.address("play"));
    page.wait_until("viewer.controller.isPlaying");
    assert_eq!(page.text("who").split(',').next(), who.split(',').next());
    assert_eq!(server.ok(json!({"op": "players"}))["players"].as_array().unwrap().len(), 1);

    page.open(&gateway.address("watch").replace("watch", "administer"));
    wait_until("the refusal", || page.text("notice").contains("token is missing or wrong"));
    assert_eq!(page.errors, [""; 0]);
}

#[test]
fn the_page_passes_conformance_between_ticks_and_again_after_a_sigkill() {
    let sandbox = sandbox();
    let Some(mut page) = Page::start(&sandbox, [96, 64]) else { return };
    let (gateway, mut reader) = (Gateway::start(&sandbox, &[]), Reader::new(&sandbox.world()));
    page.open(gateway.address("watch"));
    let check = include_str!("../../../../tools/renderers/web/tests/conformance.js");
    page.run(&format!("(0, eval)({})(viewer).then((report) => {{ globalThis.report = report; }})", json!(check)));
    // The gateway leaves out what is out of view, so the probes of each case are counted at the ring.
    let mut probes = BTreeMap::new();
    for is_last in [false, true] {
        let sim = sandbox.start(&["sim", "conformance", "--save", "save"]);
        let (mut server, mut missed, mut visits) = (Client::of(&sandbox, "default"), false, Vec::new());
        wait_until("every case to pass", || {
            let report = page.run("report");
            if let Some(packet) = reader.poll() {
                let named = |name| packet.attributes.iter().filter(move |attribute| attribute.name() == name);
                if let Some(Datum::Integer(case)) = named("case").next().and_then(|attribute| attribute.value()) {
                    probes.insert(case.to_string(), named("origin").count());
                    missed = report["passed"][case.to_string()] != named("origin").count();
                    visits.push(case);
                    visits.dedup();
                }
            }
            // A slow machine's page may miss a case, and is given longer when that comes round again.
            let speed = if visits.len() <= 10 {
                2.0
            } else if missed {
                0.2
            } else {
                4.0
            };
            server.ok(json!({"op": "speed", "speed": speed}));
            assert_eq!((&report["faults"], &page.errors[..]), (&json!([]), &[][..]));
            probes.len() == 10 && report["passed"] == json!(probes)
        });
        if is_last {
            // The check notices a fifth of a millimetre.
            let nudge = "new Set(viewer.scene.frame.draws.map((draw) => draw.corner)).forEach((one) => { one.eye[1] += 2e-4; })";
            let dispatch = "EventTarget.prototype.dispatchEvent.call(viewer, event)";
            page.run(&format!("viewer.dispatchEvent = (event) => {{ {nudge}; {dispatch}; }}"));
            page.wait_until("report.faults.length > 0");
        }
        sim.end_with("KILL");
        wait_until("the page to say that it waits", || page.text("notice").contains("Waiting"));
        // It goes on to the last tick that it had.
        page.wait_until("viewer.scene.frame.instant.fraction === 1");
        page.run("report.passed = {}");
    }
}
