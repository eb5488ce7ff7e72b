//! Tests of interpolation between ticks, on a simulated clock.

use farfield_shm::kit::scene::{TickData, Viewpoint};
use farfield_shm::wire::{BlobId, HudText, PacketInfo, PlayerId};
use glam::{DVec3, Quat, Vec3, dvec3};

use super::fixtures::*;
use super::mock_renderer::{MockFrame, MockRenderer, SLOWEST};

const FRAME: f64 = 1.0 / 144.0;
/// A position on a cell's edge along X, 40,000 km from the origin.
const EDGE: DVec3 = dvec3(40_000_000.0, 12.0, -7_500_000.5);

/// Plays packets that arrive at the given times, and returns a frame for each 144th of a second.
fn play(
    viewpoint: Option<Viewpoint>,
    seconds: f64,
    packets: impl FnOnce(BlobId) -> Vec<(f64, TestPacket)>,
) -> Vec<MockFrame> {
    let mut mock = MockRenderer::new(SLOWEST);
    let mut packets = packets(mock.store.cube()).into_iter().peekable();
    let times = (0..(seconds / FRAME) as u32).map(|frame| f64::from(frame) * FRAME);
    let frames = times.filter_map(|now| {
        while let Some((at, packet)) = packets.next_if(|(at, _)| *at <= now) {
            mock.receive(&packet, viewpoint.unwrap_or_default(), at).unwrap();
        }
        mock.playback.is_some().then(|| mock.frame(viewpoint, now))
    });
    frames.collect()
}

/// Returns a viewpoint that sees 200 m on either side of the edge.
fn beside_the_edge() -> Option<Viewpoint> {
    Some(eye(EDGE + DVec3::Z * 300.0, 0.0, 0.0))
}

/// Returns a packet with a body that crosses the edge at 6 m/s on tick 180.
fn walker(cube: BlobId, tick: u64) -> TestPacket {
    TestPacket::new(tick, BlobId::NONE, &[entity(1, cube, EDGE + DVec3::X * (tick as f64 * 0.1 - 18.0))])
}

fn along(frames: &[MockFrame]) -> Vec<f64> {
    frames.iter().map(|frame| frame.items[0].from_eye.x).collect()
}

#[track_caller]
fn assert_steady(places: &[f64], metres_per_second: f64, within: f64) {
    for (frame, pair) in places.windows(2).enumerate() {
        let speed = (pair[1] - pair[0]) / FRAME;
        assert!((speed / metres_per_second - 1.0).abs() < within, "{speed} m/s at frame {frame}");
    }
}

#[test]
fn a_followed_body_holds_its_place_on_the_screen_across_a_cell_edge() {
    let worst_drift = |camera_jumps: bool| {
        let frames = play(None, 4.0, |cube| {
            let timed_packet = |tick| {
                let mut packet = walker(cube, tick);
                packet.cameras.push(camera(packet.moving[0].position + dvec3(-1.0, 0.0, 5.0), 0.0, 0.0));
                packet.cameras[0].discontinuity = if camera_jumps { tick as u16 } else { 0 };
                (tick as f64 / 60.0, packet)
            };
            (0..240).map(timed_packet).collect()
        });
        frames.iter().map(|frame| frame.items[0].from_eye.distance(dvec3(1.0, 0.0, -5.0))).fold(0.0, f64::max)
    };
    assert!(worst_drift(false) < 5e-5, "{} m", worst_drift(false));
    assert!(worst_drift(true) > 0.05, "a camera that isn't interpolated falls out of step");
}

#[test]
fn motion_is_even_though_packets_are_late_and_skipped() {
    let mut random = seeded(7);
    let frames = play(beside_the_edge(), 8.0, |cube| {
        let seen = (0..600).filter(|tick| tick % 7 != 3 && tick % 11 != 5);
        seen.map(|tick| (tick as f64 / 60.0 + random() * 0.012, walker(cube, tick))).collect()
    });
    let places = along(&frames);
    assert_steady(&places[288..], 6.0, 0.1);
    let behind = 8.0 - (places.last().unwrap() + 18.0) / 6.0;
    assert!((0.0..0.09).contains(&behind), "the picture is {behind} s old");
}

#[test]
fn motion_is_even_when_the_simulation_is_slow_or_unpaced() {
    for (speed, ticks_per_second, stride) in [(1.0, 25.0, 1), (0.0, 600.0, 7), (0.25, 15.0, 1)] {
        let frames = play(beside_the_edge(), 4.0, |cube| {
            let timed_packet = |tick| {
                let mut packet = walker(cube, tick);
                packet.info.speed = speed;
                (tick as f64 / ticks_per_second, packet)
            };
            (0..2500).step_by(stride).map(timed_packet).collect()
        });
        assert_steady(&along(&frames)[360..], ticks_per_second * 0.1, 0.1);
    }
}

#[test]
fn a_teleport_at_ten_hertz_leaves_no_streak() {
    let frames_between = |discontinuity| {
        let frames = play(beside_the_edge(), 2.0, |cube| {
            let timed_packet = |tick| {
                let mut packet = TestPacket::new(tick, BlobId::NONE, &[entity(1, cube, EDGE - DVec3::X * 50.0)]);
                packet.info.tick_seconds = 0.1;
                if tick >= 10 {
                    packet.moving[0].position.x += 100.0;
                    packet.moving[0].instance.discontinuity = discontinuity;
                }
                (tick as f64 * 0.1, packet)
            };
            // The tick of the jump itself is never seen.
            (0..20).filter(|&tick| tick != 10).map(timed_packet).collect()
        });
        let places = along(&frames);
        assert_eq!((places[0], places[places.len() - 1]), (-50.0, 50.0));
        places.iter().filter(|location| location.abs() != 50.0).count()
    };
    assert_eq!(frames_between(1), 0);
    assert!(frames_between(0) > 10, "the same move with no change of counter is interpolated");
}

#[test]
fn a_pause_comes_to_rest_on_its_tick_and_a_resume_goes_on_from_it() {
    let frames = play(beside_the_edge(), 5.0, |cube| {
        let paused = |tick| TestPacket {
            info: PacketInfo { flags: PacketInfo::PAUSED, ..walker(cube, tick).info },
            ..walker(cube, tick)
        };
        let before = (0..=60).map(|tick| (tick as f64 / 60.0, walker(cube, tick)));
        let after = (62..300).map(|tick| (2.5 + (tick - 62) as f64 / 60.0, walker(cube, tick)));
        before.chain([(1.01, paused(60)), (2.0, paused(61))]).chain(after).collect()
    });
    let places = along(&frames);
    assert!((places[280] + 12.0).abs() < 1e-4 && (places[290] + 11.9).abs() < 1e-4, "a step shows at once");
    assert!(places.windows(2).all(|pair| (0.0..0.101).contains(&(pair[1] - pair[0]))), "no jump, and no going back");
    assert_steady(&places[576..], 6.0, 0.1);
}

#[test]
fn a_new_timeline_is_never_blended_with_the_old() {
    let frames = play(beside_the_edge(), 2.0, |cube| {
        let timed_packet = |tick| {
            let mut packet = walker(cube, tick);
            packet.info.timeline = tick / 60;
            packet.moving[0].position.x += 100.0 * (tick / 60) as f64;
            (tick as f64 / 60.0, packet)
        };
        (0..120).map(timed_packet).collect()
    });
    let places = along(&frames);
    assert!(places.iter().all(|location| !(-11.0..87.0).contains(location)) && places[places.len() - 1] > 90.0);
}

#[test]
fn rotations_and_lights_keep_step_with_positions_whatever_their_order() {
    let frames = play(beside_the_edge(), 4.0, |cube| {
        let timed_packet = |tick: u64| {
            let mut packet = walker(cube, tick);
            packet.moving[0] = packet.moving[0].turned(tick as f64 * 3.0, 0.0);
            packet.lights.push(point_light(1, packet.moving[0].position, Vec3::ONE, 5.0));
            packet.moving.push(entity(2, cube, EDGE - DVec3::X * 30.0));
            packet.moving.rotate_left(tick as usize % 2);
            (tick as f64 / 60.0, packet)
        };
        (0..240).map(timed_packet).collect()
    });
    for frame in &frames {
        let body = frame.items.iter().find(|item| item.id == 1).unwrap();
        let yaw = ((body.from_eye.x + 18.0) * 30.0).to_radians() as f32;
        assert!(Quat::from_array(body.instance.rotation).angle_between(Quat::from_rotation_y(-yaw)) < 2e-3);
        assert!(frame.lights[0].position.as_dvec3().distance(body.from_eye) < 1e-4);
    }
}

#[test]
fn a_player_reads_everyones_text_and_their_own() {
    let (long, mut packet) = ("é".repeat(100), TestPacket::of(&[]));
    for (player, kind, text) in
        [(0, HudText::GAME, "all"), (1, HudText::GAME, &long), (2, HudText::GAME, "two"), (0, HudText::NOTICE, "note")]
    {
        packet.hud.extend(HudText::pieces(PlayerId(player), kind, text));
    }
    let tick = TickData::new(&farfield_shm::wire::Packet::parse(&packet.encode()).unwrap());
    assert_eq!(tick.text_for(PlayerId(1), HudText::GAME), format!("all\n{long}"));
    assert_eq!(tick.text_for(PlayerId::EVERYONE, HudText::GAME), "all");
    assert_eq!(tick.text_for(PlayerId(2), HudText::NOTICE), "note");
}
