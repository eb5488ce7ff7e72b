//! Tests of drawing across spaces.

use farfield_shm::coords::{Cell, CellSize, SpaceId, WorldPosition};
use farfield_shm::kit::scene::{LoadMode, Viewpoint};
use farfield_shm::wire::*;
use glam::{DQuat, DVec3, Quat, Vec3, dvec3, vec3};

use super::fixtures::*;
use super::gpu_harness::GpuHarness;
use super::mock_renderer::{LOD_SCALE, MockRenderer};
use crate::Size;

/// A cell 1e20 m from the origin.
const REMOTE: Cell = Cell([390_625_000_000_000_000, -7, 12]);
const FRAME: f64 = 1.0 / 144.0;

fn space(id: u32, parent: u32, cell: Cell, offset: DVec3, rotation: DQuat) -> Space {
    Space { id: SpaceId(id), parent: SpaceId(parent), cell, offset, rotation: rotation.to_array(), ..Space::default() }
}

fn inside(id: u32, entity: TestEntity) -> TestEntity {
    TestEntity { space: SpaceId(id), ..entity }
}

fn eye_in(id: u32, position: DVec3, rotation: DQuat) -> Viewpoint {
    let camera = Camera { space: SpaceId(id), rotation: rotation.to_array(), ..camera(position, 0.0, 0.0) };
    Viewpoint::from_camera(&camera, CellSize::default())
}

/// Builds a checkered floor with boxes, a spot light and a line, all in one space, under the root's sun.
fn test_scene(store: &MemoryBlobs, id: u32, sunlight: DVec3) -> TestPacket {
    let floor = store.model(&TestMesh::cube(), Material { checker: 1.0, ..Material::default() });
    let floor = inside(id, entity(1, floor, DVec3::Y * -0.5).scaled([60.0, 1.0, 60.0]));
    let boxed = |n: u32| {
        inside(id, entity(n.into(), store.cube(), dvec3(f64::from(n) * 2.0 - 6.0, 0.75, -1.0)).turned(25.0, 10.0))
    };
    let branch = Child { space: SpaceId(id), ..child(DVec3::ZERO, 50.0, store.node(&[floor, boxed(2)], &[])) };
    let mut packet = TestPacket::new(0, store.node(&[], &[branch]), &[boxed(3), boxed(4)]);
    let spot = Light {
        kind: LightKind::SPOT,
        direction: vec3(-0.8, -0.6, 0.0),
        inner_cos: 0.9,
        outer_cos: 0.8,
        ..point_light(5, dvec3(2.0, 2.0, 2.0), Vec3::X * 9.0, 9.0)
    };
    packet.lights = vec![sun(sunlight.as_vec3(), 0.7), Light { space: SpaceId(id), ..spot }];
    packet.lines = vec![Line {
        space: SpaceId(id),
        from: vec3(-3.0, 2.0, 0.0),
        to: vec3(3.0, 2.5, 1.0),
        color: Vec3::Y,
        ..Line::default()
    }];
    packet
}

#[test]
fn a_turned_neighbour_at_the_edge_of_the_galaxy_looks_as_it_would_at_home() {
    let Some(mut harness) = GpuHarness::open(&["output_transform=srgb"]) else { return };
    harness.size = Size([320, 200]);
    let (sunlight, location, eye_rotation) =
        (dvec3(0.6, -0.7, -0.3), dvec3(1.0, 4.0, 7.0), DQuat::from_rotation_x(-0.4));
    let home = harness.shoot(&test_scene(&harness.store, 0, sunlight), eye_in(0, location, eye_rotation));

    let (tilt, turn) = (DQuat::from_rotation_z(1.0), DQuat::from_rotation_y(2.0));
    let mut packet = test_scene(&harness.store, 1, tilt * sunlight);
    let corner = dvec3(10.1, 20.2, 30.3);
    packet.spaces = vec![space(1, 0, REMOTE, corner, tilt), space(2, 0, REMOTE, corner + tilt * location, tilt * turn)];
    let viewpoint = eye_in(2, DVec3::ZERO, turn.inverse() * eye_rotation);
    harness.shoot(&packet, viewpoint).assert_matches(&home);
    packet.spaces[0].offset.x += 0.1;
    assert!(harness.shoot(&packet, viewpoint).difference(&home) > 0.02, "a tenth of a metre shows");
}

#[test]
fn one_frame_holds_a_bolt_at_five_centimetres_a_planet_and_a_far_sun() {
    let Some(mut harness) = GpuHarness::open(&[]) else { return };
    let body = |id: u32, color, size: f32| {
        inside(
            id,
            entity(id.into(), harness.store.model(&TestMesh::cube(), unlit(color)), DVec3::ZERO).scaled([size; 3]),
        )
    };
    let (star, planet) = (body(1, [1.0, 1.0, 0.0, 1.0], 4e12), body(2, [0.0, 0.0, 1.0, 1.0], 8e6));
    let bolt = TestEntity { position: dvec3(0.006, 0.0, -0.05), ..body(3, [1.0, 0.0, 0.0, 1.0], 0.008) };
    let at = |id, parent, position: DVec3| space(id, parent, Cell::default(), position, DQuat::IDENTITY);
    let branch = Child { space: SpaceId(1), ..child(DVec3::ZERO, 2e12, harness.store.node(&[star], &[])) };
    let mut packet = TestPacket::new(0, harness.store.node(&[], &[branch]), &[planet, bolt]);
    packet.spaces = vec![
        Space { cell: REMOTE, ..at(1, 0, DVec3::ZERO) },
        at(2, 1, dvec3(2e12, 0.0, 1e13)),
        at(3, 2, DVec3::Z * 3e7),
    ];

    let picture = harness.shoot(&packet, Viewpoint { focus: 1e7, ..eye_in(3, DVec3::ZERO, DQuat::IDENTITY) });
    // Each hides the edge of the one behind it.
    for (x, color) in [(0.2, [255, 255, 0]), (0.42, [0, 0, 255]), (0.58, [255, 0, 0]), (0.8, [0, 0, 0])] {
        picture.assert_shows(x, 0.5, color);
    }
}

#[test]
fn a_crate_thrown_from_a_fast_spinning_ship_has_no_jump_on_the_screen() {
    // Seen from a space that keeps pace with the ship, the crate drifts right at 2 m/s without turning.
    let worst_errors = |teleports: bool| {
        let (mut mock, viewpoint) =
            (MockRenderer::new(LoadMode::Complete), eye_in(2, DVec3::Z * 30.0, DQuat::IDENTITY));
        let (cube, velocity) = (mock.store.cube(), dvec3(0.0, 3e4, 1.68e7));
        let packet = |tick: u64| {
            let clock = tick as f64 / 60.0;
            let (origin, turn) = (FAR + velocity * clock, DQuat::from_rotation_z(clock * 0.5));
            let cell = CellSize::default().cell_of(WorldPosition(origin));
            let offset = origin - CellSize::default().corner(cell).0;
            let moving = |id, rotation| Space { velocity, clock, ..space(id, 0, cell, offset, rotation) };
            let mut thrown = entity(1, cube, origin + DVec3::X * 2.0 * clock);
            thrown.instance.discontinuity = u16::from(teleports && tick >= 180);
            if tick < 180 {
                thrown = TestEntity { position: turn.inverse() * DVec3::X * 2.0 * clock, ..inside(1, thrown) };
                thrown.instance.rotation = turn.inverse().as_quat().to_array();
            }
            let spaces = vec![
                Space { clock, ..Space::default() },
                Space { spin: DVec3::Z * 0.5, ..moving(1, turn) },
                moving(2, DQuat::IDENTITY),
            ];
            TestPacket { spaces, ..TestPacket::new(tick, BlobId::NONE, &[thrown]) }
        };
        let (mut next, mut seen) = (0, Vec::new());
        for now in (0..576).map(|frame| f64::from(frame) * FRAME) {
            while next as f64 / 60.0 <= now {
                mock.receive(&packet(next), viewpoint, next as f64 / 60.0).unwrap();
                next += 1;
            }
            seen.push(mock.frame(viewpoint, now).items.first().copied());
        }
        let errors = seen[360..].windows(2).map(|pair| {
            let Some((before, after)) = pair[0].zip(pair[1]) else { return f64::INFINITY };
            assert!(Quat::from_array(after.instance.rotation).xyz().length() < 1e-4);
            (after.from_eye - before.from_eye).distance(DVec3::X * 2.0 * FRAME)
        });
        errors.fold(0.0, f64::max)
    };
    assert!(worst_errors(false) < 1e-3, "{} m", worst_errors(false));
    assert!(worst_errors(true) > 0.01, "a crate that isn't blended across the change does jump");
}

#[test]
fn a_space_that_comes_nearer_gains_detail_while_the_camera_stands_still() {
    let (mut mock, viewpoint) = (MockRenderer::new(LoadMode::Complete), eye(FAR, 0.0, 0.0));
    let store = &mock.store;
    let [fine, coarse] = [1, 2].map(|id| store.node(&[inside(1, entity(id, store.cube(), DVec3::X * 900.0))], &[]));
    let branch = Child { space: SpaceId(1), proxy: coarse, proxy_error: 0.5, ..child(DVec3::X * 900.0, 0.5, fine) };
    let root = store.node(&[], &[Child { part: 1, ..child(FAR, 1e4, store.node(&[], &[branch])) }]);
    let mut ids = |timeline: u64, thresholds: f64, turn: f64| {
        // A quarter turn puts the space's +X straight ahead.
        let origin = FAR - DVec3::Z * (thresholds * 0.5 * LOD_SCALE - 900.0);
        let mut packet = TestPacket::new(0, root, &[]);
        packet.info.timeline = timeline;
        packet.spaces = vec![space(1, 0, Cell::default(), origin, DQuat::from_rotation_y(turn.to_radians()))];
        mock.receive(&packet, viewpoint, timeline as f64).unwrap();
        mock.frame(viewpoint, timeline as f64).ids()
    };
    assert_eq!([ids(0, 3.0, 90.0), ids(1, 0.5, 90.0), ids(2, 0.5, -90.0)], [vec![2], vec![1], vec![]]);
}
