//! Tests of orbit lines.

use farfield_shm::coords::{Cell, CellSize, SpaceId, WorldPosition};
use farfield_shm::kit::scene::{CullParams, Culler, Frustum, LoadMode, LodView, Viewpoint};
use farfield_shm::wire::{Camera, PathLeg, PlayerId, Space, SpaceMotion};
use glam::{DVec3, dvec3};

use super::fixtures::{TestPacket, camera, eye};
use super::mock_renderer::MockRenderer;

const GM: f64 = 4e14;
/// The satellite's position, at the lowest point of its orbit.
const PERIAPSIS: DVec3 = dvec3(7e6, 0.0, 0.0);

/// Returns the segments of one orbit, as seen from `eye`.
fn lines(eccentricity: f64, eye: DVec3) -> Vec<[DVec3; 2]> {
    let mut lines = lines_of(&[PERIAPSIS], eccentricity, eye);
    // The last four lines are the body's marker.
    lines.truncate(lines.len().saturating_sub(4));
    lines
}

/// Returns the lines seen from `eye` for orbits about a planet at 1e20 m, relative to that planet.
fn lines_of(satellites: &[DVec3], eccentricity: f64, eye: DVec3) -> Vec<[DVec3; 2]> {
    let (size, mut packet, planet) = (CellSize::default(), TestPacket::of(&[]), SpaceId(1));
    let satellite = |(&periapsis, id): (&DVec3, _)| {
        let cell = size.cell_of(WorldPosition(periapsis));
        Space {
            id: SpaceId(id),
            parent: planet,
            primary: planet,
            cell,
            offset: periapsis - size.corner(cell).0,
            velocity: DVec3::NEG_Z * (GM * (1.0 + eccentricity) / periapsis.x).sqrt(),
            orbit_gm: GM,
            motion: SpaceMotion::ORBIT,
            ..Space::default()
        }
    };
    let far = Cell([390_625_000_000_000_000, 0, 0]);
    packet.spaces = vec![Space { id: planet, cell: far, gm: GM, planet_radius: 6e6, ..Space::default() }];
    packet.spaces.extend(satellites.iter().zip(2..).map(satellite));

    let viewpoint = Viewpoint::from_camera(&Camera { space: planet, ..camera(eye, 0.0, 0.0) }, size);
    let (mut mock, mut culler) = (MockRenderer::new(LoadMode::Complete), Culler::default());
    mock.receive(&packet, viewpoint, 0.0).unwrap();
    let frustums = &[Frustum::from_matrix(viewpoint.clip_from_eye([64; 2]))];
    let params = CullParams { lod_view: LodView::new(viewpoint, [64; 2], None), frustums, now: 0.0 };
    let list = culler.cull(&mock.playback.as_mut().unwrap().scene_at(0.0), &params);
    list.lines.iter().map(|line| line.ends.map(|end| eye + end.as_dvec3())).collect()
}

#[test]
fn an_orbit_is_one_unbroken_line_from_its_body_round_to_it_and_smooth_from_near_and_far() {
    for eye in [dvec3(0.0, 5e7, 2e7), PERIAPSIS + dvec3(0.0, 2e3, -3e4)] {
        let lines = lines(0.6, eye);
        assert!((48..600).contains(&lines.len()), "{}", lines.len());
        assert!(lines.windows(2).all(|pair| pair[0][1] == pair[1][0]));
        assert!([lines[0][0], lines[lines.len() - 1][1]].iter().all(|end| end.distance(PERIAPSIS) < 10.0));
        // On an ellipse, the distances to the two foci add up to its long axis: 35,000 km.
        for middle in lines.iter().map(|[from, to]| from.midpoint(*to)) {
            let stray = (middle.length() + middle.distance(DVec3::X * -2.1e7) - 3.5e7) / 2.0;
            assert!(stray.abs() < 5e-4 * middle.distance(eye), "{stray} m at {middle}");
        }
    }
}

#[test]
fn an_escape_is_drawn_as_one_branch_and_nothing_is_drawn_from_the_ground() {
    let escape = lines(2.0, DVec3::Y * 5e7);
    let farthest = escape.as_flattened().iter().map(|end| end.length()).fold(0.0, f64::max);
    assert!((1.3e8..1.41e8).contains(&farthest) && escape.as_flattened().iter().all(|end| end.x < 7.001e6));
    assert!(lines(0.6, DVec3::Y * 6.001e6).is_empty());
}

#[test]
fn of_too_many_orbits_the_smallest_is_left_out() {
    let satellites = Vec::from_iter((0..=256).rev().map(|higher| PERIAPSIS + DVec3::X * 1e4 * f64::from(higher)));
    let [fewer, most, more] = [255, 256, 257].map(|count| lines_of(&satellites[..count], 0.0, DVec3::Y * 5e7));
    assert!(fewer.len() < most.len() && most == more);
}

#[test]
fn a_players_path_is_drawn_for_as_long_as_it_lasts_and_only_for_them() {
    let (speed, player) = ((GM / 7e6).sqrt(), PlayerId(5));
    let seconds = std::f64::consts::FRAC_PI_2 * 7e6 / speed;
    let leg = PathLeg {
        player,
        gm: GM,
        position: DVec3::X * 7e6,
        velocity: DVec3::NEG_Z * speed,
        seconds,
        ..PathLeg::default()
    };
    let (packet, position) = (TestPacket { paths: vec![leg], ..TestPacket::of(&[]) }, DVec3::Y * 2e7);
    let (mut mock, viewpoint) = (MockRenderer::new(LoadMode::Complete), eye(position, 0.0, -90.0));
    mock.receive(&packet, viewpoint, 0.0).unwrap();
    let frustums = &[Frustum::from_matrix(viewpoint.clip_from_eye([64; 2]))];
    let params = CullParams { lod_view: LodView::new(viewpoint, [64; 2], None), frustums, now: 0.0 };
    let [others, own] = [PlayerId(6), player].map(|player| {
        let mut culler = Culler::default();
        culler.player = player;
        let list = culler.cull(&mock.playback.as_mut().unwrap().scene_at(0.0), &params);
        Vec::from_iter(list.lines.iter().flat_map(|line| line.ends).map(|end| position + end.as_dvec3()))
    });
    assert!(others.is_empty() && own.iter().all(|point| (point.length() - 7e6).abs() < 10.0));
    assert!(own[0].distance(DVec3::X * 7e6) < 10.0 && own[own.len() - 1].distance(DVec3::NEG_Z * 7e6) < 10.0);
}
