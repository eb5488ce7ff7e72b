//! A packet with its blobs, and what `inspect` made of each.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use farfield_shm::wire::{BlobId, Container, Packet, PacketInfo};
use farfield_shm::{Reader, Writer};
use serde_json::{Value, json};

use super::comparison::difference;
use crate::harness::{DEADLINE, Sandbox, files_under};
use crate::simulation::Line;

const PACKET: &str = "packet";
const BLOBS: &str = "blobs";
/// A line for the packet, and then one for each blob in order of name.
const FIELDS: &str = "packet.jsonl";

fn containers(release: &Path) -> Vec<PathBuf> {
    let mut blobs = files_under(&release.join(BLOBS));
    blobs.sort();
    [vec![release.join(PACKET)], blobs].concat()
}

/// The first records of each section, by name and value. It fails unless a reader would take the file.
fn fields_of(file: &Path) -> Value {
    Sandbox::new().run(&["inspect", "--json", "--limit", "3", "--file", file.to_str().unwrap()]).json()
}

pub fn record(release: &Path) {
    let sandbox = super::sandbox(release);
    let _sim = sandbox.start(&["sim", "scene.toml", "--paused"]);
    let mut line = Line::open(&sandbox);
    for request in [
        json!({"op": "step", "ticks": 5}),
        json!({"op": "hud", "text": "Héllo"}),
        json!({"op": "notice", "text": "Closing soon"}),
        json!({"op": "attribute", "entity": "crate", "name": "glow", "value": 0.5}),
        json!({"op": "emit", "name": "bang", "entity": "crate", "value": 12}),
        json!({"op": "line", "from": [4e7, 0, 0], "to": [4e7, 5, 0], "color": [1, 0, 0]}),
        json!({"op": "view", "position": [4e7, 3, 14], "detail": 500, "cells": true}),
    ] {
        line.ok(request);
    }
    let mut reader = Reader::new(&sandbox.world());
    while reader.wait(DEADLINE).unwrap().info.flags & PacketInfo::LOADING != 0 {}
    let bytes = reader.packet_bytes().unwrap();
    fs::write(release.join(PACKET), bytes).unwrap();

    let named = |bytes: &[u8]| Container::parse(bytes).unwrap().references().unwrap();
    let (mut wanted, mut blobs) = (named(bytes), BTreeMap::new());
    wanted.extend(Packet::parse(bytes).unwrap().info.root.some());
    while let Some(id) = wanted.pop() {
        wanted.extend(named(blobs.entry(id).or_insert_with(|| reader.blobs().get(id).unwrap())));
    }
    fs::create_dir(release.join(BLOBS)).unwrap();
    blobs.iter().for_each(|(id, blob)| fs::write(release.join(BLOBS).join(id.to_string()), blob).unwrap());
    let lines = containers(release).into_iter().map(|file| format!("{}\n", fields_of(&file)));
    fs::write(release.join(FIELDS), String::from_iter(lines)).unwrap();
}

/// Has today's ring carry a release's packet, for as long as the writer lives.
pub fn publish(release: &Path, sandbox: &Sandbox) -> Writer {
    let mut writer = Writer::create(&sandbox.world()).unwrap();
    for file in files_under(&release.join(BLOBS)) {
        let id: BlobId = writer.blobs().put(&fs::read(&file).unwrap()).unwrap();
        assert!(file.ends_with(id.to_string()), "{} is now named {id}", file.display());
    }
    writer.publish(&fs::read(release.join(PACKET)).unwrap()).unwrap();
    // Nobody is there to answer, so a client is refused at once.
    drop(writer.take_listener());
    writer
}

#[test]
fn every_releases_packet_and_blobs_are_valid_and_hold_the_fields_that_they_held() {
    for release in super::releases() {
        let (files, recorded) = (containers(&release), fs::read_to_string(release.join(FIELDS)).unwrap());
        assert_eq!(files.len(), recorded.lines().count());
        for (file, golden) in files.iter().zip(recorded.lines()) {
            let golden = serde_json::from_str(golden).unwrap();
            assert_eq!(difference(&golden, &fields_of(file), 0.0), None, "in {}", file.display());
        }
    }
}
