//! A small world, published by hand, for the kit's tests in Rust and in C.
//!
//! The camera is at (100, 20, 30) in a cell 40,000 km out, and looks along −Z. Ten metres ahead of it is
//! entity 1, a textured triangle that faces it. Entity 2 is a still, mirrored copy two metres to the right,
//! and entity 3 is behind the camera.

use farfield_shm::Writer;
use farfield_shm::coords::Cell;
use farfield_shm::glam::{DVec3, Mat4, Vec3, vec3};
use farfield_shm::wire::*;

pub const CELL: Cell = Cell([156_250, 0, -3]);

fn model(writer: &Writer) -> BlobId {
    let put = |encoder: &mut Encoder| writer.blobs().put(encoder.finish()).unwrap();
    let texture = put(Encoder::new(ContainerKind::TEXTURE, 2)
        .section(&[TextureInfo { width: 1, height: 1, mip_count: 1, encoding: Encoding::SRGB }])
        .section(&[Texel([9, 8, 7, 255])]));
    let material = Material { base_color_map: TextureUse { texture, ..TextureUse::default() }, ..Material::default() };
    let material = put(Encoder::new(ContainerKind::MATERIAL, 1).section(&[material]));
    let mesh = put(Encoder::new(ContainerKind::MESH, 5)
        .section(&[MeshInfo { topology: Topology::TRIANGLES, bounds: Bounds::around(Vec3::ZERO, 1.0) }])
        .section(&[Level { first: 0, count: 3, error: 0.0 }])
        .section(&[0, 1, 2].map(VertexIndex))
        .section(&[Vec3::ZERO, Vec3::X, Vec3::Y].map(Position))
        .section(&[Normal(Vec3::Z); 3]));
    let part = Part { mesh, material, model_from_mesh: Mat4::from_translation(Vec3::Z * 0.5).to_cols_array() };
    put(Encoder::new(ContainerKind::MODEL, 2).section(&[ModelInfo::default()]).section(&[part]))
}

/// Publishes a paused tick, in which the events of these numbers have happened at entity 1.
pub fn publish(writer: &mut Writer, timeline: u64, tick: u64, events: std::ops::Range<u64>) {
    let model = model(writer);
    let contents = |kind, asset: &str, instances: &[(u64, Vec3, f32)]| {
        let instance = |&(id, offset, width): &(u64, Vec3, f32)| Instance {
            id: EntityId(id),
            offset,
            rotation: [0.0, 0.0, 0.0, 1.0],
            scale: vec3(width, 1.0, 1.0),
            color: [u16::MAX, 0, 0, u16::MAX],
            ..Instance::default()
        };
        let mut encoder = Encoder::new(kind, 8);
        encoder
            .section(&[Look::new(model, asset).unwrap()])
            .section(&[Group { cell: CELL, count: instances.len() as u32, ..Group::default() }])
            .section(&instances.iter().map(instance).collect::<Vec<_>>());
        encoder
    };
    let ahead = vec3(100.0, 20.0, 20.0);
    let root = contents(ContainerKind::NODE, "sign/still", &[(2, ahead + Vec3::X * 2.0, -1.0)]).finish().to_vec();
    let (root, flags) = (writer.blobs().put(&root).unwrap(), PacketInfo::PAUSED);
    let info = PacketInfo { timeline, tick, root, flags, tick_seconds: 0.5, cell_size_log2: 8, speed: 1.0 };
    let camera = Camera { cell: CELL, offset: DVec3::new(100.0, 20.0, 30.0), ..Camera::default() };
    let values: [(&str, Datum); 2] = [("glow", 0.75.into()), ("label", "héllo".into())];
    let bang = |number| OneShot {
        number,
        entity: EntityId(1),
        cell: CELL,
        offset: ahead,
        flags: OneShot::PLACED,
        ..OneShot::new("bang", Some(&7.into())).unwrap()
    };
    let mut packet = contents(ContainerKind::PACKET, "sign", &[(1, ahead, 1.0), (3, ahead + Vec3::Z * 30.0, 1.0)]);
    packet
        .section(&[info])
        .section(&[camera])
        .section(&values.map(|(name, value)| Attribute::new(EntityId(1), name, &value).unwrap()))
        .section(&events.map(bang).collect::<Vec<_>>());
    writer.publish(packet.finish()).unwrap();
}
