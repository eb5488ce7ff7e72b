//! Tests that portal culling changes a frame's cost, and not its picture.

use std::path::PathBuf;

use farfield_render::{Offscreen, QualitySetting, RenderError, Size};
use farfield_shm::Reader;
use farfield_shm::coords::{SpaceId, rotation_from_ypr};
use farfield_shm::glam::{DQuat, DVec3};
use farfield_shm::wire::{Bounds, Camera, Room, RoomGraph, RoomId};
use farfield_sim::content::Scene;
use farfield_sim::world::{GameKind, Simulation};

use super::desktop::Desktop;
use super::*;
use crate::harness::{announce_skip, wait_for};

const KEEP: &str = include_str!("../../../../sim_proc/scenes/rooms.toml");
const POSES: usize = 200;
/// The camera's least distance from walls, which its near plane would otherwise cut into.
const CLEARANCE: f64 = 0.05;

/// Returns seeded random cameras inside a world's one level. Every fourth is in a portal's plane.
fn poses(sandbox: &Sandbox, scene: &Path) -> Vec<Camera> {
    let mut reader = Reader::new(&sandbox.world());
    let interior = wait_for("a packet", || reader.poll().map(|packet| packet.interiors.get(0).unwrap()));
    let graph = RoomGraph::parse(&reader.blobs().get(interior.rooms).unwrap()).unwrap();
    let scene = Scene::load(scene).unwrap();
    let (simulation, level) = (Simulation::new(&scene, GameKind::of::<()>(), 0).unwrap(), &scene.levels[0]);
    let is_clear = |point: DVec3| {
        let (world, corners) = (simulation.world(), [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]]);
        corners.map(|[x, z]| point + level.rotation * DVec3::new(x, 0.0, z) * CLEARANCE).into_iter().all(|corner| {
            let room = world.room_at(SpaceId::ROOT, corner);
            let (floor, ceiling) = world.sector(room, corner).map_or((None, None), |it| (it.floor, it.ceiling));
            let is_inside =
                floor.is_none_or(|y| y + CLEARANCE < point.y) && ceiling.is_none_or(|y| point.y + CLEARANCE < y);
            room != RoomId::OUTDOORS && is_inside
        })
    };

    let mut state = 6_u64;
    let mut random = move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 11) as f64 / (1_u64 << 53) as f64
    };
    let rooms = || graph.rooms().filter(|room| room.flags != Room::HIDDEN);
    let air = Vec::from_iter(rooms().map(|room| room.bounds));
    let portals = Vec::from_iter(rooms().flat_map(|room| graph.portals(room.id)).map(|portal| portal.bounds));
    // Also put a camera in front of each entrance.
    let entrances = graph.portals(RoomId::OUTDOORS).iter().map(|portal| (portal.bounds, portal.normal.as_dvec3()));
    let entrances = Vec::from_iter(entrances);
    let mut cameras = Vec::new();
    while cameras.len() < POSES {
        let (pick, is_outside) = (random(), cameras.len() % 20 == 1 && !entrances.is_empty());
        let any = |count: usize| (pick * count as f64) as usize;
        let (Bounds { min, max }, out) = match cameras.len() % 4 {
            _ if is_outside => entrances[any(entrances.len())],
            0 => (portals[any(portals.len())], DVec3::ZERO),
            _ => (air[any(air.len())], DVec3::ZERO),
        };
        let local = min.as_dvec3() + (max - min).as_dvec3() * DVec3::new(random(), random(), random());
        let offset = level.position + level.rotation * (local + out * (1.0 + 4.0 * random()));
        let facing = DQuat::from_rotation_arc(DVec3::Z, (level.rotation * out).normalize_or(DVec3::Z));
        let turn = rotation_from_ypr(6.3 * random(), 2.4 * random() - 1.2, 0.6 * random() - 0.3);
        let rotation = if is_outside { facing } else { turn }.to_array();
        if is_outside || is_clear(offset) {
            cameras.push(Camera { offset, rotation, fov: 1.3, focus: 2.0, ..Camera::default() });
        }
    }
    cameras
}

fn assert_portals_change_nothing(sandbox: &Sandbox, scene: &Path) {
    let open = |portals: &str| {
        // Detail fades with time, and so would differ between the two.
        let quality =
            [portals, "msaa=1", "shadows=off", "lod=off"].map(|setting| setting.parse::<QualitySetting>().unwrap());
        Offscreen::new(&sandbox.world(), Size::new(80, 60).unwrap(), quality.into_iter().collect())
    };
    let mut renderers = match open("portals=on") {
        Err(RenderError::NoAdapter(_)) => return skip("a GPU adapter"),
        with => [with.unwrap(), open("portals=off").unwrap()],
    };
    let (_sim, mut rooms) = (sandbox.start(&["sim", scene.to_str().unwrap(), "--paused"]), [0; 2]);
    for camera in poses(sandbox, scene) {
        let [with, without] = [0, 1].map(|index| {
            renderers[index].set_camera(Some(camera));
            let frame = wait_for("a frame", || renderers[index].frame().unwrap());
            rooms[index] += frame.stats.rooms_drawn;
            RgbImage::from_raw(frame.size.width(), frame.size.height(), frame.rgb).unwrap()
        });
        println!("from {} turned by {:?}", camera.offset, camera.rotation);
        assert_same(&with, &without);
    }
    assert!(rooms[0] >= POSES as u64 && 5 * rooms[0] < 4 * rooms[1], "rooms drawn with and without: {rooms:?}");
}

#[test]
fn a_sample_level_looks_the_same_with_and_without_portals() {
    let level =
        std::env::var_os("FARFIELD_SAMPLES").map(|samples| PathBuf::from(samples).join("levels/trrando_test1.phd"));
    match level.filter(|level| level.is_file()) {
        Some(level) => assert_portals_change_nothing(&Sandbox::new(), &level),
        None => announce_skip("the sample levels, in FARFIELD_SAMPLES"),
    }
}

#[test]
fn so_does_a_turned_level_that_opens_outdoors_and_has_a_beam_through_a_doorway() {
    let (keep, _furnace) = KEEP.rsplit_once("[[level.room]]").unwrap();
    let keep = keep.replace("beside = \"furnace\"", "wall = true").replace("name = \"keep\"", "yaw = 30");
    let beam = "[template.beam]\nshape = { box = [5, 0.4, 0.4] }\n";
    let keep = keep.replace("d = { ceiling = 6 }", "d = { ceiling = 6, put = 'beam' }") + beam;
    let sandbox = Sandbox::new();
    assert_portals_change_nothing(&sandbox, &sandbox.write("keep.toml", keep));
}

#[test]
fn of_two_rooms_in_one_place_only_the_cameras_shows() {
    let sandbox = Sandbox::new();
    let room = |name, color| format!("{{ name = '{name}', map = '...', color = {color}, floor_color = {color} }}");
    let level = format!("[[level]]\nambient = 1\nroom = [{}, {}]", room("red", "[1, 0, 0]"), room("blue", "[0, 0, 1]"));
    for (room, channel) in [("red", 0), ("blue", 2)] {
        sandbox.write("both.toml", format!("camera = {{ position = [1, 2, 1], yaw = 90, room = '{room}' }}\n{level}"));
        let Some((picture, report)) = shot(&sandbox, "both.toml", &["--size", "32x32"]) else { return };
        assert_eq!(report["rooms_drawn"], 1);
        assert!(picture.pixels().all(|pixel| pixel[channel] > pixel[2 - channel]), "see {}", keep(&picture));
    }
}

/// Three rooms in a row. The last bends back over the first, and has a pillar that would stand in it.
const BEND: &str = "camera = { position = [1, 2, 5], yaw = 90, fov = 90, room = 'near' }
    [[level]]
    ambient = 1
    color = [0, 0, 1]
    floor_color = [0, 0, 1]
    room = [
        { name = 'near', map = \"....\\n....\\n....d\\n....\\n....\", key.d.beside = 'door' },
        { name = 'door', at = [4, 2], map = '.d', key.d.beside = 'far' },
        { name = 'far', at = [2, 0], map = \".#..\\n....\\n   .\", color = [1, 0, 0], floor_color = [1, 0, 0] },
    ]";

#[test]
fn an_overlapping_room_shows_only_within_its_portal() {
    let sandbox = Sandbox::new();
    sandbox.write("bend.toml", BEND);
    let red = |portals| {
        let (picture, _) = shot(&sandbox, "bend.toml", &["--size", "70x70", "--quality", portals])?;
        Some(extent(&picture, |_, _, pixel| pixel[0] > pixel[2]))
    };
    let Some((with, without)) = red("portals=on").zip(red("portals=off")) else { return };
    // The doorway is 2 m wide and 7 m away: ten pixels.
    assert!(with.is_some_and(|[left, _, right, _]| left >= 29 && right <= 40), "{with:?}");
    assert!(without.is_some_and(|[left, ..]| left < 25), "{without:?}");
}

#[test]
fn f3_outlines_the_portals_and_shows_a_plan_of_the_rooms() {
    let Some(desktop) = Desktop::open(&["--spectate"]) else { return };
    let _sim = desktop.simulate(BEND);
    // The doorway's outline is green, and the camera's room is orange on the plan.
    let marks = |picture: &RgbImage| {
        let outline = extent(picture, |x, y, &Rgb([r, g, b])| x < 345 && y < 190 && g > 230 && r.max(b) < 150);
        let room =
            extent(picture, |x, y, &Rgb([r, g, b])| x > 345 && y > 60 && r > 170 && (100..170).contains(&g) && b < 110);
        [outline.is_some(), room.is_some()]
    };
    for is_on in [false, true, false] {
        let is_shown = |picture: &RgbImage| red_extent(picture).is_some() && marks(picture) == [is_on; 2];
        desktop.wait_for_picture(&format!("the overlay to be {is_on}"), |picture| is_shown(picture).then_some(()));
        desktop.xdotool(&["key", "F3"]);
    }
}
