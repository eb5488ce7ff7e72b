//! An engine, driven with no host: no socket, no clock and no ring.

use farfield_sim::content::Scene;
use farfield_sim::glam::DVec3;
use farfield_sim::internals::{Engine, EngineOptions, PacketAssembler};
use farfield_sim::shm::BlobStore;
use farfield_sim::shm::wire::control::{Action, EntityState, ErrorCode, Query};
use farfield_sim::shm::wire::{EntityId, Packet};
use serde_json::{Value, from_value, json};
use tempfile::TempDir;

const SCENE: &str = "[world]\ngravity = [0, -10, 0]\ntick_rate = 50";

fn start() -> (Engine, PacketAssembler, BlobStore, TempDir) {
    let folder = TempDir::new().unwrap();
    let blobs = BlobStore::create(&folder).unwrap();
    let (engine, assembler) =
        Engine::new(Scene::parse(SCENE).unwrap(), EngineOptions::default(), blobs.clone()).unwrap();
    (engine, assembler, blobs, folder)
}

fn action(json: Value) -> Action {
    from_value(json).unwrap()
}

fn spawn_ball() -> Action {
    action(
        json!({"op": "spawn", "name": "ball", "shape": {"sphere": 0.5}, "body": "dynamic", "position": [4e7, 100, 0]}),
    )
}

fn get_ball(engine: &mut Engine) -> Result<EntityState, ErrorCode> {
    let state = engine.query(&Query::Get { entity: "ball".into() });
    state.map(|state| from_value(state).unwrap()).map_err(|refusal| refusal.code)
}

#[test]
fn a_spawned_ball_falls_and_the_packet_shows_it_where_a_query_finds_it() {
    let (mut engine, mut assembler, blobs, _folder) = start();
    let id: EntityId = from_value(engine.apply(spawn_ball()).unwrap()["entity"].take()).unwrap();
    (0..50).for_each(|_| engine.step().unwrap());

    // In one second at 10 m/s² it falls 5 m.
    let ball = get_ball(&mut engine).unwrap();
    assert!(ball.id == id && ball.position.distance(DVec3::new(4e7, 95.0, 0.0)) < 0.2, "{ball:?}");

    let packet = Packet::parse(engine.packet(&mut assembler).unwrap()).unwrap();
    assert_eq!((packet.info.timeline, packet.info.tick), (0, 50));
    let mut drawn = Vec::new();
    for group in packet.moving.groups.iter() {
        let corner = packet.cell_size.corner(group.cell).0;
        drawn.extend(
            packet.moving.instances_of(&group).iter().map(|it| (it.id, corner + it.offset.as_dvec3(), it.look)),
        );
    }
    let [(drawn_id, position, look)] = drawn[..] else { panic!("the packet has {drawn:?}") };
    assert!(drawn_id == id && position.distance(ball.position) < 1e-4, "{drawn:?}");
    assert!(blobs.contains(packet.moving.looks.get(look as usize).unwrap().model));
}

#[test]
fn a_batch_with_a_refused_action_changes_nothing() {
    let (mut engine, .., _folder) = start();
    let before = engine.hash();
    let refusal = engine.apply_all(vec![spawn_ball(), Action::Remove { entity: "nobody".into() }]).unwrap_err();
    assert!(refusal.code == ErrorCode::NotFound && refusal.message.starts_with("action 1"), "{refusal}");
    assert_eq!((engine.hash(), get_ball(&mut engine)), (before, Err(ErrorCode::NotFound)));

    engine.apply_all(vec![spawn_ball()]).unwrap();
    assert!(engine.hash() != before && get_ball(&mut engine).is_ok());
}

#[test]
fn a_reset_begins_a_timeline_with_the_same_players_and_none_of_the_spawns() {
    let (mut engine, mut assembler, _, _folder) = start();
    engine.join("ada").unwrap();
    engine.apply(spawn_ball()).unwrap();
    engine.step().unwrap();
    engine.packet(&mut assembler).unwrap();

    engine.reset(1).unwrap();
    let info = Packet::parse(engine.packet(&mut assembler).unwrap()).unwrap().info;
    assert_eq!((info.timeline, info.tick, get_ball(&mut engine)), (1, 0, Err(ErrorCode::NotFound)));
    let is_present = |engine: &mut Engine| engine.query(&Query::Players).unwrap()["players"][0]["present"].clone();
    assert_eq!(is_present(&mut engine), true);
    engine.leave("ada").unwrap();
    assert_eq!(is_present(&mut engine), false);
}

#[test]
fn events_are_reported_by_kind() {
    let (mut engine, .., _folder) = start();
    let floor = action(json!({"op": "spawn", "shape": {"box": [10, 1, 10]}, "position": [4e7, 98, 0]}));
    engine.apply_all(vec![floor, spawn_ball()]).unwrap();
    let mut kinds = Vec::new();
    for _ in 0..50 {
        engine.step().unwrap();
        kinds.extend(engine.events(&["contact_began".into()]).unwrap().into_iter().map(|event| event.event));
    }
    assert!(!kinds.is_empty() && kinds.iter().all(|kind| kind == "contact_began"), "{kinds:?}");
    assert_eq!(engine.events(&["explosion".into()]).unwrap_err().code, ErrorCode::NotFound);
}
