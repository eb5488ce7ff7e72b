//! Cameras that are mounted on a body.

use farfield_sim::shm::coords::LookAt;
use farfield_sim::shm::wire::{CameraMode, PlayerId};
use farfield_sim::world::Camera;

use super::*;

/// A ship that flies ahead at 60 m/s and rolls right at a quarter turn a second, with a chase camera.
const ROLLING: &str = "
    convention = 'direct3d'
    world.gravity = [0, 0, 0]
    camera = { follow = 'ship', eye = [0, 2, -8], target = [0, 2, 0], up = [0, 1, 0] }
    [[entity]]
    name = 'ship'
    position = [40_000_123.25, 12, 7_500_000.5]
    shape.box = [4, 1, 6]
    body = 'kinematic'
    velocity = [0, 0, 60]
    spin = [0, 0, -90]";

#[test]
fn mounted_cameras_roll_with_their_body_40_000_km_out() {
    let mut fixture = PublishedWorld::of(ROLLING);
    let ship = fixture.packet(true).packet().camera_for(PlayerId::EVERYONE).unwrap().follows;
    let world = fixture.simulation.world_mut();
    let player = world.join("pilot").unwrap();
    let cockpit = LookAt { eye: DVec3::Y, target: DVec3::new(0.0, 1.0, -1.0), up: DVec3::Y };
    assert!(
        world.set_camera(player, Camera::Mounted { entity: ship, view: LookAt { up: DVec3::Z, ..cockpit } }).is_err()
    );
    world.set_camera(player, Camera::Mounted { entity: ship, view: cockpit }).unwrap();

    for tick in (1..=150).map(f64::from) {
        let (published, roll) = (fixture.tick(), (1.5 * tick).to_radians());
        let (packet, up) = (published.packet(), DVec3::new(roll.sin(), roll.cos(), 0.0));
        for (player, offset) in [(PlayerId::EVERYONE, 2.0 * up + 8.0 * DVec3::Z), (player, up)] {
            let camera = packet.camera_for(player).unwrap();
            let (eye, rotation) =
                (packet.cell_size.corner(camera.cell).0 + camera.offset, DQuat::from_array(camera.rotation));
            assert_eq!((camera.mode, camera.follows), (CameraMode::DRIVEN, ship));
            assert!(eye.distance(at(0.0, 0.0, -tick) + offset) < 1e-4, "tick {tick}: {eye}");
            assert!((rotation * DVec3::Y).distance(up) < 1e-4 && (rotation * DVec3::Z).distance(DVec3::Z) < 1e-9);
        }
    }
}
