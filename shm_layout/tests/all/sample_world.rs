//! A small world, published by hand, for the kit's tests in Rust and in C.
//!
//! The camera is at (100, 20, 30) in a cell 40,000 km out, and looks along −Z. Ten metres ahead of it is
//! entity 1, a textured triangle that faces it. Entity 2 is a still, mirrored copy two metres to the right,
//! and entity 3 is behind the camera. That one has two triangles, and a clip that has moved both 2 m along Z.

use farfield_shm::Writer;
use farfield_shm::coords::Cell;
use farfield_shm::glam::{DVec3, Mat4, Vec3, vec3};
use farfield_shm::wire::*;

pub const CELL: Cell = Cell([156_250, 0, -3]);

/// Two bones, of which the second goes from the origin to (0, 0, 4) in a second. It carries the first part whole, and
/// bends the second.
fn rig() -> Rig {
    let bone =
        Bone { parent: Bone::NO_PARENT, translation: Vec3::ZERO, rotation: [0.0, 0.0, 0.0, 1.0], scale: Vec3::ONE };
    let mut rig = Rig::default();
    rig.bones = vec![bone; 2];
    rig.joints = [0, 1].map(|bone| Joint { bone, bone_from_mesh: Mat4::IDENTITY.to_cols_array() }).into();
    rig.skins = [(0, 1, 1), (1, 0, 2)].map(|(part, first, count)| Skin { part, first, count, reach: 5.0 }).into();
    rig.clips = vec![Clip { name: [0; _], seconds: 1.0, first: 0, count: 1 }];
    rig.tracks = vec![Track { bone: 1, count: 2, ..Track::default() }];
    rig.keyframes = vec![Keyframe::default(), Keyframe { time: 1.0, value: [0.0, 0.0, 4.0, 0.0] }];
    rig
}

/// The plain model, and the rigged one.
fn models(writer: &Writer) -> [BlobId; 2] {
    let put = |encoder: &mut Encoder| writer.blobs().put(encoder.finish()).unwrap();
    let texture = put(Encoder::new(ContainerKind::TEXTURE, 2)
        .section(&[TextureInfo { width: 1, height: 1, mip_count: 1, encoding: Encoding::SRGB }])
        .section(&[Texel([9, 8, 7, 255])]));
    let material = Material { base_color_map: TextureUse { texture, ..TextureUse::default() }, ..Material::default() };
    let material = put(Encoder::new(ContainerKind::MATERIAL, 1).section(&[material]));
    let mesh = put(Encoder::new(ContainerKind::MESH, 6)
        .section(&[MeshInfo { topology: Topology::TRIANGLES, bounds: Bounds::around(Vec3::ZERO, 1.0) }])
        .section(&[DetailLevel { first: 0, count: 3, error: 0.0 }])
        .section(&[0, 1, 2].map(VertexIndex))
        .section(&[Vec3::ZERO, Vec3::X, Vec3::Y].map(Position))
        .section(&[Influence { joints: [1, 0, 0, 0], weights: [u16::MAX, 0, 0, 0] }; 3])
        .section(&[Normal(Vec3::Z); 3]));
    let part = Part { mesh, material, model_from_mesh: Mat4::from_translation(Vec3::Z * 0.5).to_cols_array() };
    [(1, Rig::default()), (2, rig())].map(|(parts, rig)| {
        let mut encoder = Encoder::new(ContainerKind::MODEL, 8);
        rig.encode(encoder.section(&[ModelInfo::default()]).section(&vec![part; parts]));
        put(&mut encoder)
    })
}

/// Publishes a paused tick, in which the events of these numbers have happened at entity 1.
pub fn publish(writer: &mut Writer, timeline: u64, tick: u64, events: std::ops::Range<u64>) {
    let models = models(writer);
    let contents = |kind, asset: &str, instances: &[(u64, Vec3, f32)]| {
        let instance = |&(id, offset, width): &(u64, Vec3, f32)| Instance {
            id: EntityId(id),
            offset,
            rotation: [0.0, 0.0, 0.0, 1.0],
            scale: vec3(width, 1.0, 1.0),
            color: [u16::MAX, 0, 0, u16::MAX],
            look: (id == 3).into(),
            ..Instance::default()
        };
        let mut encoder = Encoder::new(kind, 9);
        encoder
            .section(&models.map(|model| Look::new(model, asset).unwrap()))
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
        .section(&[Playing { id: EntityId(3), time: 0.5, weight: 1.0, ..Playing::default() }])
        .section(&values.map(|(name, value)| Attribute::new(EntityId(1), name, &value).unwrap()))
        .section(&events.map(bang).collect::<Vec<_>>());
    writer.publish(packet.finish()).unwrap();
}
