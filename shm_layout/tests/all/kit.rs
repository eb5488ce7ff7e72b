//! Tests of the kit's public interface, on packets that the test publishes itself.

use std::time::Duration;

use farfield_shm::coords::{Cell, Convention};
use farfield_shm::glam::{DVec3, Vec3, vec3};
use farfield_shm::kit::{Eye, Frame, Settings, Viewer};
use farfield_shm::wire::{Datum, EntityId, Texture};
use farfield_shm::{Link, WorldName, Writer};

use crate::sample_world::{CELL, publish};
use crate::support::{DEADLINE, private_world, wait_until};

const SIZE: [u32; 2] = [200, 100];

fn attach(name: &WorldName, change: impl FnOnce(&mut Settings)) -> Viewer {
    let mut settings = Settings::default();
    change(&mut settings);
    let mut viewer = Viewer::attach(name, settings);
    assert!(viewer.wait(DEADLINE));
    viewer
}

fn entities<'a>(frame: &Frame<'a>) -> Vec<(u64, &'a str)> {
    let mut entities: Vec<_> = frame.objects.iter().map(|object| (object.entity.0, object.asset)).collect();
    entities.sort_unstable();
    entities
}

#[test]
fn every_convention_has_its_own_numbers_and_the_same_picture() {
    let (_runtime, name) = private_world();
    let mut writer = Writer::create(&name).unwrap();
    publish(&mut writer, 0, 0, 0..0);
    let cases = [
        (Convention::Native, vec3(102.0, 20.0, 20.0), false),
        (Convention::Direct3d, vec3(102.0, 20.0, -20.0), true),
        (Convention::Sector, vec3(102.0, -20.0, -20.0) * 512.0, false),
        (Convention::ZUp, vec3(102.0, -20.0, 20.0), false),
        (Convention::Unreal, vec3(-20.0, 102.0, 20.0) * 100.0, true),
    ];
    for (convention, position, clockwise) in cases {
        let mut viewer = attach(&name, |settings| settings.convention = convention);
        let frame = viewer.frame(None, SIZE).unwrap();
        assert_eq!(entities(&frame), [(1, "sign"), (2, "sign/still")]);
        let draw = frame.draws.iter().find(|draw| frame.objects[draw.object].entity == EntityId(2)).unwrap();
        assert_eq!((frame.objects[draw.object].matrix.w_axis.truncate(), draw.mirrored), (position, true));

        // The corners are 9.5 m ahead, at (2, 0), (1, 0) and (2, 1), in a 60° field of view.
        let mut expected =
            [(2.0, 0.0), (1.0, 0.0), (2.0, 1.0)].map(|(x, y)| vec3(x / 2.0, y, 0.0) * 3_f32.sqrt() / 9.5);
        expected.swap(1, if clockwise { 2 } else { 1 });
        let corners: Vec<_> =
            draw.indices.clone().map(|at| draw.mesh.positions[draw.mesh.indices[at] as usize]).collect();
        for (corner, expected) in corners.iter().zip(expected) {
            let clip = (frame.projection * frame.view * draw.matrix).project_point3(*corner);
            assert!(clip.with_z(0.0).distance(expected) < 1e-5 && (0.9..1.0).contains(&clip.z), "{convention}: {clip}");
        }
        assert_eq!((corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize(), draw.mesh.normals[0]);
    }
}

#[test]
fn a_camera_of_ones_own_moves_the_origin_and_what_is_culled() {
    let (_runtime, name) = private_world();
    let mut writer = Writer::create(&name).unwrap();
    publish(&mut writer, 0, 0, 0..0);
    let mut eye = Eye::default();
    eye.position = DVec3::new(40_000_100.0, 20.0, -500.0);
    let mut viewer = attach(&name, |_| ());
    let frame = viewer.frame(Some(&eye), SIZE).unwrap();
    assert_eq!((frame.eye.cell, frame.eye.position), (Cell([CELL.0[0], 0, -2]), DVec3::new(100.0, 20.0, 12.0)));
    let behind = frame.objects.iter().find(|object| object.entity == EntityId(3)).unwrap();
    assert_eq!(behind.matrix.w_axis.truncate(), vec3(100.0, 20.0, 50.0 - 256.0));

    assert_eq!(attach(&name, |settings| settings.cull = false).frame(None, SIZE).unwrap().objects.len(), 3);
    (eye.position, eye.fov) = (DVec3::NAN, -1.0);
    assert!(viewer.frame(Some(&eye), [0, 0]).unwrap().projection.is_finite());
}

#[test]
fn a_clip_moves_a_rigid_part_by_its_matrix_and_bends_a_skinned_one_by_joints() {
    let (_runtime, name) = private_world();
    let mut writer = Writer::create(&name).unwrap();
    publish(&mut writer, 0, 0, 0..0);
    let mut viewer = attach(&name, |settings| (settings.convention, settings.cull) = (Convention::Direct3d, false));
    let frame = viewer.frame(None, SIZE).unwrap();
    let draws = frame.draws.iter().filter(|draw| frame.objects[draw.object].entity == EntityId(3));
    let depths = draws.map(|draw| {
        (draw.matrix.w_axis.z, frame.joints[draw.joints.clone()].iter().map(|joint| joint.w_axis.z).collect())
    });
    assert_eq!(depths.collect::<Vec<(f32, Vec<f32>)>>(), [(-52.0, vec![]), (-50.5, vec![-50.0, -52.0])]);
}

#[test]
fn attributes_textures_and_the_packet_itself_are_to_hand() {
    let (_runtime, name) = private_world();
    let mut writer = Writer::create(&name).unwrap();
    publish(&mut writer, 0, 5, 0..0);
    let mut viewer = attach(&name, |_| ());
    let frame = viewer.frame(None, SIZE).unwrap();
    let values =
        [(1, "glow"), (1, "label"), (1, "other"), (2, "glow")].map(|(id, name)| frame.attribute(EntityId(id), name));
    assert_eq!(values, [Some(Datum::Number(0.75)), Some("héllo".into()), None, None]);
    let texture = frame.draws[0].material.base_color_map.texture;
    assert_eq!(Texture::parse(&viewer.blob(texture).unwrap()).unwrap().texels.get(0).unwrap().0, [9, 8, 7, 255]);
    assert_eq!(viewer.packet().unwrap().info.tick, 5);
}

#[test]
fn each_event_is_given_once_through_repeats_restarts_and_new_timelines() {
    let (_runtime, name) = private_world();
    let mut viewer = Viewer::attach(&name, Settings::default());
    assert!(!viewer.wait(Duration::ZERO) && viewer.frame(None, SIZE).is_none());
    let received = |viewer: &mut Viewer, writer: &mut Writer, timeline, tick, events| {
        publish(writer, timeline, tick, events);
        let mut numbers = Vec::new();
        wait_until("the tick is shown", || {
            let Some(frame) = viewer.frame(None, SIZE) else { return false };
            for event in &frame.events {
                assert_eq!((event.name, event.position), ("bang", Some(Vec3::new(100.0, 20.0, 20.0))));
                assert_eq!((&event.value, event.age), (&Some(Datum::Integer(7)), tick as f64 * 0.5));
                numbers.push(event.number);
            }
            (frame.info.timeline, frame.info.tick) == (timeline, tick)
        });
        numbers
    };
    let mut writer = Writer::create(&name).unwrap();
    assert_eq!(received(&mut viewer, &mut writer, 0, 1, 1..3), [1, 2]);
    assert_eq!(received(&mut viewer, &mut writer, 0, 3, 1..5), [3, 4]);

    drop(writer);
    wait_until("the world is missed", || viewer.link() == Link::Waiting);
    assert_eq!(viewer.frame(None, SIZE).unwrap().objects.len(), 2, "the picture stays");
    let mut writer = Writer::create(&name).unwrap();
    assert_eq!(received(&mut viewer, &mut writer, 0, 4, 3..6), [5]);
    assert_eq!(received(&mut viewer, &mut writer, 1, 9, 1..2), [1]);
    assert_eq!(received(&mut viewer, &mut writer, 1, 2, 1..2), [1], "a world that has started again");
}
