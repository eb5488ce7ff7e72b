//! `farfield inspect`: dumps, and the live view.

use farfield_shm::wire::control::{Command, Progress};
use farfield_shm::wire::{Attribute, BlobId, ContainerKind, Datum, Encoder, EntityId, HudText, PacketInfo, PlayerId};
use serde_json::{Value, json};

use crate::harness::*;

const YARD: &str = "
    [[entity]]
    position = [40_000_123.25, 12, -0.5]
    shape = { sphere = 1 }
    asset = 'toys/ball'
    body = 'dynamic'
    [[entity]]
    shape = { box = [1, 2, 3] }
    roughness = 0.25";

fn dump(sandbox: &Sandbox, args: &[&str]) -> Value {
    sandbox.run(&[&["inspect", "--json"], args].concat()).json()
}

/// The first record of a section.
fn first<'a>(dump: &'a Value, record: &str) -> &'a Value {
    let section = dump["sections"].as_array().unwrap().iter().find(|section| section["record"] == record);
    section.map_or(&Value::Null, |section| &section["records"][0])
}

#[test]
fn a_packet_leads_from_dump_to_dump_down_to_its_meshes() {
    let sandbox = Sandbox::new();
    sandbox.write("yard.toml", YARD);
    let _sim = sandbox.start(&["sim", "yard.toml", "--paused"]);
    sandbox.wait_for_world("the world", |_| true);
    let has_root = |packet: &Value| first(packet, "PacketInfo")["root"].is_string();
    let packet = wait_for("a root", || Some(dump(&sandbox, &["--packet", "--out", "saved.bin"])).filter(has_root));
    assert_eq!(first(&packet, "Group")["cell"], json!([156_250, 0, -1]));
    assert_eq!(first(&packet, "Instance")["offset"], json!([123.25, 12.0, 255.5]));
    assert_eq!(dump(&sandbox, &["--file", "saved.bin"]), packet);

    let text = sandbox.run(&["inspect", "--packet", "--section", "look", "--section", "18"]).expect(0, &[]).stdout;
    assert!(text.contains("asset=\"toys/ball\"") && text.contains("offset=[123.25, 12, 255.5]"), "{text}");
    assert!(!text.contains("PacketInfo"), "{text}");

    let blob = |name: &Value| dump(&sandbox, &["--blob", &name.as_str().unwrap()[..12], "--limit", "all"]);
    let mut node = dump(&sandbox, &["--blob", "root"]);
    while first(&node, "Look").is_null() {
        node = blob(&first(&node, "Child")["node"]);
    }
    let model = blob(&first(&node, "Look")["model"]);
    let [mesh, material] = ["mesh", "material"].map(|key| blob(&first(&model, "Part")[key]));
    assert_eq!((&mesh["kind"], &mesh["hash"]), (&json!("mesh"), &first(&model, "Part")["mesh"]));
    assert_eq!(
        (&first(&mesh, "DetailLevel")["count"], &first(&material, "Material")["roughness"]),
        (&json!(36), &json!(0.25))
    );

    sandbox.run(&["inspect", "--blob", "xyz"]).expect(2, &["no blob's name starts with"]);
    sandbox.run(&["inspect", "--blob", ""]).expect(2, &["give more digits"]);
    sandbox.run(&["inspect", "--packet", "--section", "Mesh"]).expect(2, &["its sections are", "PacketInfo"]);
}

#[test]
fn a_damaged_file_is_shown_as_far_as_it_goes_and_its_text_stays_text() {
    let sandbox = Sandbox::new();
    let info = PacketInfo { tick: 7, tick_seconds: f64::NAN, root: BlobId([0x1e; 32]), ..PacketInfo::default() };
    let hud = Vec::from_iter(HudText::pieces(PlayerId(3), HudText::GAME, "\x1b[2Jscore: {1}"));
    let mut bytes =
        Encoder::new(ContainerKind::PACKET, 3).section(&[info]).section(&hud).section(&hud).finish().to_vec();
    // The third section's kind.
    bytes[72..76].copy_from_slice(&70_000_u32.to_le_bytes());
    sandbox.write("odd.bin", &bytes);
    let shown = sandbox.run(&["inspect", "--file", "odd.bin"]).expect(2, &["odd.bin", "tick length"]).stdout;
    for part in [
        "tick=7 tick_seconds=NaN",
        "root=1e1e1e1e1e1e",
        r#"text="\u{1b}[2Jscore: {1}""#,
        "unknown (section 70000",
        "\"0300",
    ] {
        assert!(shown.contains(part), "{part} is not in {shown}");
    }
    sandbox.write("short.bin", &bytes[..100]);
    sandbox.run(&["inspect", "--file", "short.bin"]).expect(2, &["short.bin", "its size"]);
    sandbox.run(&["inspect", "--file", "ball.toml"]).expect(2, &["not a Farfield packet"]);
    sandbox.run(&["inspect", "--packet"]).expect(1, &["default"]);
}

#[test]
fn attributes_are_shown_as_their_values() {
    let (sandbox, values) = (Sandbox::new(), json!([true, -7, 0.8, [1.5, -2.0, 1e20], "größer"]));
    let data: Vec<Datum> = serde_json::from_value(values).unwrap();
    let attributes = Vec::from_iter(data.iter().filter_map(|datum| Attribute::new(EntityId(4), "glow", datum)));
    let info = PacketInfo { tick_seconds: 1.0, ..PacketInfo::default() };
    sandbox.write("packet.bin", Encoder::new(ContainerKind::PACKET, 2).section(&[info]).section(&attributes).finish());
    let records = dump(&sandbox, &["--file", "packet.bin", "--section", "Attribute"])["sections"][0]["records"].take();
    assert_eq!(records[2], json!({"id": 4, "name": "glow", "kind": 3, "value": 0.8}));
    let shown = Value::from_iter(records.as_array().unwrap().iter().map(|record| record["value"].clone()));
    assert_eq!(shown, json!([1, -7, 0.8, [1.5, -2.0, 1e20], "größer"]));
}

#[test]
fn the_live_view_waits_for_a_world_and_shows_its_rates_and_its_readers_lag() {
    let sandbox = Sandbox::new();
    let live = ["--live", "--every", "0.1", "--count", "1"];
    assert!(dump(&sandbox, &live)["waiting"].is_string());

    let _sim = sandbox.start(&["sim", "ball.toml", "--paused"]);
    sandbox.wait_for_world("the world", |_| true);
    sandbox.run(&["ctl", "step", "50"]).expect(0, &[]);
    let mut reader = sandbox.connect().unwrap();
    reader
        .call::<Value>(Command::Progress(Progress { tick: 38, read: 30, skipped: 8, ..Progress::default() }))
        .unwrap();
    let paused = dump(&sandbox, &live);
    let client = paused["world"]["clients"].as_array().unwrap().iter().find(|client| client["reading"].is_object());
    assert_eq!((&client.unwrap()["reading"]["lag"], &paused["ring"]["ticks_per_second"]), (&json!(12), &json!(0.0)));
    let text = sandbox.run(&[&["inspect"], &live[..]].concat()).expect(0, &[]).stdout;
    assert!(text.contains("50, paused") && (text.contains("12 ticks") || text.contains("silent")), "{text}");

    sandbox.run(&["ctl", "resume"]).expect(0, &[]);
    let rates = ["ticks_per_second", "packets_per_second", "bytes_per_second"];
    wait_until("the rates to show", || {
        let ring = &dump(&sandbox, &live)["ring"];
        rates.iter().all(|rate| ring[rate].as_f64().unwrap() > 0.0) && ring["moving"] == 1
    });
}
