//! A served world, as renderers and players find it at a mirror.

use std::collections::BTreeMap;
use std::process::Command;

use farfield_shm::coords::CellPosition;
use farfield_shm::wire::{BlobId, Container, Contents, Node, Packet, PacketInfo};
use farfield_shm::{BlobStore, Link, Reader};
use serde_json::json;

use super::{Client, Gateway, sandbox, world};
use crate::harness::*;

/// Where each entity is, moving or still. Every blob that the packet leads to must be there.
fn entities(packet: &Packet<'_>, blobs: &BlobStore) -> BTreeMap<String, [f64; 3]> {
    let mut found = BTreeMap::new();
    let mut note = |contents: Contents<'_>| {
        for group in contents.groups.iter() {
            for instance in contents.instances_of(&group).iter().filter(|instance| instance.id.0 != 0) {
                let position = packet.cell_size.join(CellPosition { cell: group.cell, offset: instance.offset });
                assert_eq!(found.insert(instance.id.to_string(), position.0.to_array()), None);
            }
        }
    };
    note(packet.moving);
    let (mut all, mut nodes) = (packet.container.references().unwrap(), Vec::from_iter(packet.info.root.some()));
    all.extend(&nodes);
    while let Some(id) = all.pop() {
        all.extend(Container::parse(&blobs.get(id).unwrap()).unwrap().references().unwrap());
    }
    while let Some(bytes) = nodes.pop().map(|id| blobs.get(id).unwrap()) {
        let node = Node::parse(&bytes).unwrap();
        note(node.contents);
        nodes.extend(node.children.iter().filter_map(|child| BlobId::some(child.node)));
    }
    found
}

/// The entities of the first loaded packet of which something holds.
#[track_caller]
fn shown(reader: &mut Reader, holds: impl Fn(&Packet<'_>, usize) -> bool) -> BTreeMap<String, [f64; 3]> {
    wait_for("a packet", || {
        reader.poll();
        let packet = reader.packet()?;
        let found = entities(&packet, &reader.blobs());
        (packet.info.flags & PacketInfo::LOADING == 0 && holds(&packet, found.len())).then_some(found)
    })
}

#[test]
fn a_mirror_shows_the_world_within_a_tenth_of_a_millimetre_and_then_only_what_is_in_view() {
    let sandbox = sandbox();
    let far = "[[entity]]\nposition = [39_000_000, 0, 0]\nshape = { box = 1 }\nrepeat = { count = [3, 1, 3] }";
    sandbox.write("far.toml", format!("{}\n{far}", super::YARD));
    let (_sim, gateway) = (sandbox.start(&["sim", "far.toml", "--paused"]), Gateway::start(&sandbox, &[]));
    let mirror = sandbox.start(&["mirror", gateway.address("administer"), "--name", "copy"]);
    let (mut client, [mut original, mut copy]) =
        (Client::of(&sandbox, "copy"), ["default", "copy"].map(|name| Reader::new(&world(&sandbox, name))));
    // By the last, the crate has gone to sleep and into the tree.
    for tick in [1, 2, 3, 30, 400] {
        let now = client.ok(json!({"op": "inspect"}))["tick"].as_u64().unwrap();
        client.ok(json!({"op": "step", "ticks": tick - now}));
        let [there, here] =
            [&mut original, &mut copy].map(|reader| shown(reader, |packet, _| packet.info.tick == tick));
        assert!(here.keys().eq(there.keys()) && here.len() == 12, "{here:?}");
        let mut pairs = here.values().flatten().zip(there.values().flatten());
        assert!(pairs.all(|(here, there)| (here - there).abs() < 2e-5), "{here:?} {there:?}");
    }
    let inspection = client.ok(json!({"op": "inspect"}));
    assert_eq!((&inspection["sim_pid"], &inspection["clients"][0]["kind"]), (&json!(mirror.pid()), &json!("test")));

    // A view on the server keeps the far boxes in its tree.
    let view = |x: f64| json!({"op": "view", "position": [x, 2, 0], "detail": 500});
    let mut other = Client::of(&sandbox, "default");
    other.ok(view(3.9e7));
    let mut id = |name: &str| client.ok(json!({"op": "get", "entity": name}))["id"].as_str().unwrap().to_owned();
    let [floor, box_, drifter] = ["floor", "crate", "drifter"].map(&mut id);
    client.ok(view(4e7));
    shown(&mut original, |_, count| count == 12);
    assert!(shown(&mut copy, |_, count| count == 2).keys().eq([&floor, &box_]));
    client.ok(view(4.1e7));
    assert!(shown(&mut copy, |packet, _| packet.moving.instances.len() == 1).contains_key(&drifter));
    mirror.end_with("TERM").expect(0, &[]);
}

#[test]
fn two_players_through_two_mirrors_push_one_crate_and_the_journal_replays() {
    let sandbox = sandbox();
    let (sim, mut server) =
        (sandbox.start(&["sim", "yard.toml", "--save", "save", "--paused"]), Client::of(&sandbox, "default"));
    let gateway = Gateway::start(&sandbox, &["--player", "ada", "--player", "bob"]);
    let _mirrors = ["ada", "bob"].map(|name| sandbox.start(&["mirror", gateway.address(name), "--name", name]));
    let crate_ = server.ok(json!({"op": "get", "entity": "crate"}))["id"].take();
    let mut players = ["ada", "bob"].map(|name| {
        let mut client = Client::of(&sandbox, name);
        // The stock window joins under one name, whoever runs it.
        let joined = client.ok(json!({"op": "join", "player": "player"}));
        server.ok(json!({"op": "step", "ticks": 30}));
        (client, joined)
    });
    // The second arrives where the first stands, and they only step apart.
    let starts = players.each_ref().map(|(_, joined)| server.place(&joined["entity"], 2));
    assert!(starts.iter().all(|z| (z - 4.0).abs() < 1.0), "{starts:?}");
    // Each pushes alone, and then both do. With nobody pushing, it stays.
    let mut pushed_to = 0.0;
    for pushes in [[0, 0], [1, 0], [0, 1], [1, 1]] {
        for (((client, joined), push), aside) in players.iter_mut().zip(pushes).zip([-0.5, 0.5]) {
            server.ok(json!({"op": "set", "entity": joined["entity"], "position": [4e7 + aside, 1, pushed_to + 1.5]}));
            client.ok(json!({"op": "input", "axes": {"move_y": push}}));
        }
        server.ok(json!({"op": "step", "ticks": 40}));
        let went = std::mem::replace(&mut pushed_to, server.place(&crate_, 2)) - pushed_to;
        assert!(if pushes == [0, 0] { went.abs() < 0.01 } else { went > 0.5 }, "{went} m for {pushes:?}");
        server.ok(
            json!({"op": "set", "entity": crate_, "velocity": [0, 0, 0], "spin": [0, 0, 0], "rotation": [0, 0, 0, 1]}),
        );
    }
    let hash = server.ok(json!({"op": "step"}))["hash"].take();
    pushed_to = server.place(&crate_, 2);

    let tick = server.ok(json!({"op": "inspect"}))["tick"].as_u64().unwrap();
    for (name, (_, joined)) in ["ada", "bob"].into_iter().zip(&players) {
        let mut reader = Reader::new(&world(&sandbox, name));
        assert!(
            (shown(&mut reader, |packet, _| packet.info.tick == tick)[crate_.as_str().unwrap()][2] - pushed_to).abs()
                < 1e-4
        );
        let cameras: Vec<_> = reader.packet().unwrap().cameras.iter().map(|camera| camera.player.0).collect();
        assert_eq!(json!(cameras), json!([0, joined["player"]]));
    }
    server.ok(json!({"op": "stop"}));
    sim.finish().expect(0, &[]);
    let verdict = sandbox.run(&["replay", "save", "--verify", "--json"]).json();
    assert_eq!((&verdict["verified"], &verdict["hash"]), (&json!(true), &hash));
}

#[test]
fn a_stop_that_the_token_forbids_is_refused_without_waiting_for_the_world_to_end() {
    let sandbox = sandbox();
    let (_sim, gateway) = (sandbox.start(&["sim", "yard.toml", "--paused"]), Gateway::start(&sandbox, &[]));
    let _mirror = sandbox.start(&["mirror", gateway.address("watch"), "--name", "copy"]);
    let mut client = Client::of(&sandbox, "copy");
    // A timeout far past the deadline of this test.
    sandbox.run(&["ctl", "--name", "copy", "--timeout", "3600", "stop"]).expect(2, &["needs a token to administer"]);
    client.ok(json!({"op": "players"}));
}

#[test]
fn a_mirror_carries_on_through_kills_of_the_simulation_and_the_gateway_as_the_same_player() {
    let sandbox = sandbox();
    let (run, gateway) = (sandbox.start(&["run", "yard.toml", "--headless"]), Gateway::start(&sandbox, &[]));
    let mirror = sandbox.start(&["mirror", gateway.address("play"), "--name", "copy"]);
    let mut reader = Reader::new(&world(&sandbox, "copy"));
    let mut rejoin = |before: Option<u64>| {
        let epoch = wait_for("a new epoch", || {
            reader.poll()?;
            reader.manifest().map(|manifest| manifest.epoch).filter(|&epoch| Some(epoch) != before)
        });
        let mut client = Client::of(&sandbox, "copy");
        let joined = client.ok(json!({"op": "join", "player": "player"}));
        let tick = client.ok(json!({"op": "inspect"}))["tick"].as_u64().unwrap();
        assert!(
            shown(&mut reader, |packet, _| packet.info.tick > tick + 5)
                .contains_key(joined["entity"].as_str().unwrap())
        );
        (epoch, joined, client)
    };
    let (epoch, joined, _) = rejoin(None);

    signal(sandbox.wait_for_world("the world", |_| true).sim_pid, "KILL");
    let (epoch, again, _) = rejoin(Some(epoch));
    assert_eq!(again, joined);

    let listen = gateway.listen().to_owned();
    gateway.process.end_with("KILL");
    wait_until("the mirror's readers to wait", || *Reader::new(&world(&sandbox, "copy")).link() == Link::Waiting);
    let gateway = Gateway::start_at(&sandbox, &listen, &[]);
    let (_, again, mut client) = rejoin(Some(epoch));
    assert_eq!(again, joined);

    // A mirror that dies with a key held leaves nobody walking.
    client.ok(json!({"op": "input", "axes": {"move_y": -1}}));
    mirror.end_with("KILL");
    let mut server = Client::of(&sandbox, "default");
    wait_until("the player to leave", || server.players().is_empty());

    let forged = gateway.address("watch").replace("watch", "administer");
    sandbox.run(&["mirror", &forged, "--name", "other"]).expect(2, &["401", "token is missing or wrong"]);
    sandbox.run(&["mirror", gateway.address("watch")]).expect(2, &["default"]);
    run.end_with("TERM").expect(0, &[]);
}

#[test]
fn a_mirror_reaches_a_gateway_behind_tls_only_if_it_trusts_the_certificate() {
    if [("socat", "-V"), ("openssl", "version")]
        .iter()
        .any(|(tool, flag)| Command::new(tool).arg(flag).output().is_err())
    {
        return skip("socat and openssl");
    }
    let sandbox = sandbox();
    for name in ["ours", "theirs"] {
        let words = format!(
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout {name}.key -out {name}.pem -subj /CN={name} \
             -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
        );
        Running::start(sandbox.program("openssl").args(words.split_whitespace())).finish().expect(0, &[]);
    }
    let (_sim, gateway) = (sandbox.start(&["sim", "yard.toml"]), Gateway::start(&sandbox, &[]));
    let front = "OPENSSL-LISTEN:0,bind=127.0.0.1,fork,cert=ours.pem,key=ours.key,verify=0";
    let proxy =
        Running::start(sandbox.program("socat").args(["-d", "-d", front, &format!("TCP:{}", gateway.listen())]));
    let port = wait_for("its port", || Some(proxy.log().split_once(" 127.0.0.1:")?.1.split_once('\n')?.0.to_owned()));
    let address = format!("https://127.0.0.1:{port}/#token={}", gateway.token("watch"));
    let trusting = |file| {
        let mut command = sandbox.command(&["mirror", &address, "--name", "copy"]);
        Running::start(command.env("SSL_CERT_FILE", file).env_remove("SSL_CERT_DIR"))
    };
    trusting("theirs.pem").finish().expect(2, &["can't be trusted", "SSL_CERT_FILE"]);
    let _mirror = trusting("ours.pem");
    shown(&mut Reader::new(&world(&sandbox, "copy")), |packet, count| packet.info.tick > 10 && count == 3);
}
