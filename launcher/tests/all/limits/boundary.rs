//! Packets, blobs and the reader kit, fed by a writer that is no simulation.

use std::time::Duration;

use farfield_shm::glam::{Mat4, Vec3};
use farfield_shm::kit::{Settings, Viewer};
use farfield_shm::wire::control::Command;
use farfield_shm::wire::*;
use farfield_shm::{Manifest, Writer};

use super::{assert_names, capped, count, most, start, write_sparse};
use crate::harness::{Sandbox, signal, wait_for};

pub fn info() -> PacketInfo {
    PacketInfo { tick_seconds: 1.0, cell_size_log2: 8, ..PacketInfo::default() }
}

/// The start of a packet of up to four sections.
fn packet() -> Encoder {
    let mut encoder = Encoder::new(ContainerKind::PACKET, 4);
    encoder.section(&[info()]);
    encoder
}

/// Publishes some moving instances of a model that has one triangle in each of its `parts`.
pub fn publish_instances(writer: &mut Writer, instances: usize, parts: usize) {
    let put = |encoder: &mut Encoder| writer.blobs().put(encoder.finish()).unwrap();
    let bounds = Bounds::around(Vec3::ZERO, 1.0);
    let mesh = put(Encoder::new(ContainerKind::MESH, 5)
        .section(&[MeshInfo { topology: Topology::TRIANGLES, bounds }])
        .section(&[DetailLevel { first: 0, count: 3, error: 0.0 }])
        .section(&[0, 1, 2].map(VertexIndex))
        .section(&Vec3::AXES.map(Position))
        .section(&[Normal::default(); 3]));
    let material = put(Encoder::new(ContainerKind::MATERIAL, 1).section(&[Material::default()]));
    let part = Part { mesh, material, model_from_mesh: Mat4::IDENTITY.to_cols_array() };
    let model = put(Encoder::new(ContainerKind::MODEL, 2).section(&[ModelInfo { bounds }]).section(&vec![part; parts]));

    let mut encoder = packet();
    encoder.section(&[Look::new(model, "").unwrap()]);
    encoder.section(&[Group { count: instances as u32, bounds, ..Group::default() }]);
    for (instance, id) in encoder.reserve::<Instance>(instances).iter_mut().zip(1..) {
        (instance.id, instance.rotation) = (EntityId(id), [0.0, 0.0, 0.0, 1.0]);
        (instance.scale, instance.color) = (Vec3::ONE, [u16::MAX; 4]);
    }
    writer.publish(encoder.finish()).unwrap();
}

/// The draws and lines in a frame of the whole world, and how many things it leaves out.
fn frame(sandbox: &Sandbox) -> (usize, u64) {
    let mut settings = Settings::default();
    (settings.cull, settings.tolerance) = (false, None);
    let mut viewer = Viewer::attach(&sandbox.world(), settings);
    wait_for("a frame", || {
        viewer.wait(Duration::from_millis(100));
        viewer.frame(None, [64, 64]).map(|frame| (frame.draws.len() + frame.lines.len(), frame.omitted))
    })
}

#[test]
fn a_packet_or_a_blob_past_a_limit_is_refused() {
    // The bytes that are offered take their room, though they are never touched.
    capped(1024 + 64, 5, |sandbox| {
        let mut writer = Writer::create(&sandbox.world()).unwrap();
        let limit = "shm::MAX_PACKET_BYTES";
        assert_names(&writer.publish(&vec![0; count(limit) + 8]).unwrap_err().to_string(), most(limit));

        let limit = "shm::MAX_BLOB_BYTES";
        assert_names(&writer.blobs().put(&vec![0; count(limit) + 1]).unwrap_err().to_string(), most(limit));
        let id = writer.blobs().put(b"small").unwrap();
        write_sparse(sandbox, &format!("runtime/default/blobs/{id}"), count(limit) + 1);
        assert_names(&writer.blobs().get(id).unwrap_err().to_string(), most(limit));

        let (mut bytes, limit) = (packet().finish().to_vec(), "shm::MAX_SECTIONS");
        bytes[12..16].copy_from_slice(&(count(limit) as u32 + 1).to_le_bytes());
        assert_names(&Packet::parse(&bytes).map(drop).unwrap_err().to_string(), most(limit));
    });
}

#[test]
fn a_manifest_past_the_limit_is_refused() {
    capped(256, 10, |sandbox| {
        let (_world, limit) = (start(sandbox, ""), "shm::MAX_MANIFEST_BYTES");
        let text = std::fs::read_to_string(sandbox.path("runtime/default/manifest.json")).unwrap();
        let read = |bytes: usize| {
            sandbox.write("runtime/default/manifest.json", " ".repeat(bytes - text.len()) + &text);
            Manifest::read(&sandbox.world())
        };
        read(count(limit)).unwrap();
        assert_names(&read(count(limit) + 1).unwrap_err().to_string(), most(limit));
    });
}

#[test]
fn a_viewer_refuses_commands_that_it_has_no_room_for() {
    capped(256, 10, |sandbox| {
        let ((sim, _line), limit) = (start(sandbox, ""), count("shm::MAX_QUEUED_COMMANDS"));
        signal(sim.pid(), "STOP");
        let viewer = Viewer::attach(&sandbox.world(), Settings::default());
        assert!((0..limit).all(|_| viewer.send(Command::Pause)));
        // Until it calls the stopped simulation, it drops what is queued.
        wait_for("a full queue", || (0..=limit).find(|_| !viewer.send(Command::Pause)));
    });
}

#[test]
#[ignore = "slow"]
fn what_is_past_the_limits_of_a_frame_is_left_out_and_counted() {
    capped(6144, 240, |sandbox| {
        let mut writer = Writer::create(&sandbox.world()).unwrap();
        let (mut encoder, limit) = (packet(), count("shm::MAX_LINES"));
        encoder.reserve::<Line>(limit + 1);
        writer.publish(encoder.finish()).unwrap();
        assert_eq!(frame(sandbox), (limit, 1));

        let limit = count("shm::MAX_FRAME_DRAWS");
        publish_instances(&mut writer, limit / 1024 + 1, 1024);
        assert_eq!(frame(sandbox), (limit, 1));

        let limit = count("shm::MAX_MOVING_INSTANCES");
        publish_instances(&mut writer, limit + 1, 1);
        assert_eq!(frame(sandbox), (limit, 1));
    });
}
