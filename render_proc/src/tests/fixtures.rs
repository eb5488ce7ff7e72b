//! A stand-in for the simulation: encodes blobs into memory, and packets that lead to them.

use std::cell::RefCell;
use std::collections::HashMap;

use farfield_shm::coords::{CellSize, SpaceId, WorldPosition, rotation_from_ypr};
use farfield_shm::kit::scene::{Blobs, Fault, Viewpoint};
use farfield_shm::wire::*;
use glam::{DVec3, Mat4, Vec2, Vec3};

/// 40,000 km out.
pub const FAR: DVec3 = DVec3::new(40_000_123.25, 12.0, -7_500_000.5);

#[derive(Default)]
pub struct Store {
    pub blobs: RefCell<HashMap<BlobId, Vec<u8>>>,
    /// Every read, in order.
    pub reads: RefCell<Vec<BlobId>>,
}

impl Blobs for Store {
    fn read(&self, id: BlobId) -> Result<Vec<u8>, Fault> {
        self.reads.borrow_mut().push(id);
        self.blobs.borrow().get(&id).cloned().ok_or(Fault::Missing(id))
    }
}

/// A mesh before it is encoded.
#[derive(Clone, Default)]
pub struct Shape {
    pub topology: Topology,
    pub positions: Vec<Position>,
    pub normals: Vec<Normal>,
    pub uv0: Vec<Uv0>,
    pub uv1: Vec<Uv1>,
    pub colors: Vec<VertexColor>,
    pub influences: Vec<Influence>,
    pub indices: Vec<VertexIndex>,
    /// If empty, one level has all the indices.
    pub levels: Vec<Level>,
}

impl Shape {
    /// A unit square that faces +Z, with (0, 0) at its top left.
    pub fn square() -> Self {
        Self::default().with_face(Vec3::X, Vec3::Y, 0.0)
    }

    /// A unit cube.
    pub fn cube() -> Self {
        let faces = [(Vec3::X, Vec3::Y), (Vec3::Y, Vec3::Z), (Vec3::Z, Vec3::X)];
        faces.into_iter().fold(Self::default(), |cube, (a, b)| cube.with_face(a, b, 0.5).with_face(b, a, 0.5))
    }

    pub fn with_face(mut self, right: Vec3, up: Vec3, out: f32) -> Self {
        let (first, normal) = (self.positions.len() as u32, right.cross(up).normalize());
        for uv in [Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO] {
            self.positions.push(Position(right * (uv.x - 0.5) + up * (0.5 - uv.y) + normal * out));
            self.normals.push(Normal(normal));
            self.uv0.push(Uv0(uv));
        }
        self.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| VertexIndex(first + corner)));
        Self { topology: Topology::TRIANGLES, ..self }
    }
}

/// An entity before it is encoded.
#[derive(Clone, Copy)]
pub struct Thing {
    pub model: BlobId,
    pub space: SpaceId,
    pub position: DVec3,
    pub instance: Instance,
}

pub fn thing(id: u64, model: BlobId, position: DVec3) -> Thing {
    let (rotation, color) = ([0.0, 0.0, 0.0, 1.0], [u16::MAX; 4]);
    Thing {
        model,
        space: SpaceId::ROOT,
        position,
        instance: Instance { id: EntityId(id), rotation, scale: Vec3::ONE, color, ..Instance::default() },
    }
}

impl Thing {
    pub fn scaled(mut self, scale: impl Into<Vec3>) -> Self {
        self.instance.scale = scale.into();
        self
    }

    /// In degrees.
    pub fn turned(mut self, yaw: f64, pitch: f64) -> Self {
        self.instance.rotation = rotation_from_ypr(yaw.to_radians(), pitch.to_radians(), 0.0).as_quat().to_array();
        self
    }
}

impl Store {
    pub fn put(&self, bytes: &[u8]) -> BlobId {
        self.blobs.borrow_mut().insert(BlobId::of(bytes), bytes.into());
        BlobId::of(bytes)
    }

    pub fn mesh(&self, shape: &Shape) -> BlobId {
        let bounds = shape.positions.iter().map(|at| Bounds::around(at.0, 0.0)).fold(Bounds::EMPTY, Bounds::union);
        let whole = [Level { first: 0, count: shape.indices.len() as u32, error: 0.0 }];
        let mut mesh = Encoder::new(ContainerKind::MESH, 9);
        mesh.section(&[MeshInfo { topology: shape.topology, bounds }]).section(&shape.indices);
        mesh.section(if shape.levels.is_empty() { &whole[..] } else { &shape.levels });
        mesh.section(&shape.positions).section(&shape.normals).section(&shape.uv0).section(&shape.uv1);
        self.put(mesh.section(&shape.colors).section(&shape.influences).finish())
    }

    /// `texels` has every mipmap, and the largest is `side` texels each way.
    pub fn texture(&self, side: u32, encoding: Encoding, texels: &[[u8; 4]]) -> TextureUse {
        let mip_count = if texels.len() as u32 > side * side { side.ilog2() + 1 } else { 1 };
        let mut texture = Encoder::new(ContainerKind::TEXTURE, 2);
        texture.section(&[TextureInfo { width: side, height: side, mip_count, encoding }]);
        let texture = self.put(texture.section::<Texel>(bytemuck::cast_slice(texels)).finish());
        TextureUse { texture, mag_filter: Filter::NEAREST, ..TextureUse::default() }
    }

    pub fn model_of(&self, parts: &[(&Shape, Material, Mat4)]) -> BlobId {
        self.rigged(parts, &Rig::default())
    }

    pub fn rigged(&self, parts: &[(&Shape, Material, Mat4)], rig: &Rig) -> BlobId {
        let part = |(shape, material, matrix): &(&Shape, Material, Mat4)| Part {
            mesh: self.mesh(shape),
            material: self.put(Encoder::new(ContainerKind::MATERIAL, 1).section(&[*material]).finish()),
            model_from_mesh: matrix.to_cols_array(),
        };
        let parts: Vec<_> = parts.iter().map(part).collect();
        let mut model = Encoder::new(ContainerKind::MODEL, 2 + Rig::SECTIONS);
        rig.encode(model.section(&[ModelInfo::default()]).section(&parts));
        self.put(model.finish())
    }

    pub fn model(&self, shape: &Shape, material: Material) -> BlobId {
        self.model_of(&[(shape, material, Mat4::IDENTITY)])
    }

    pub fn cube(&self) -> BlobId {
        self.model(&Shape::cube(), Material::default())
    }

    pub fn node(&self, things: &[Thing], children: &[Child]) -> BlobId {
        let mut node = Encoder::new(ContainerKind::NODE, 4);
        self.put(contents(&mut node, things).section(children).finish())
    }
}

/// A branch whose content lies within `radius` of `centre`.
pub fn child(centre: DVec3, radius: f32, node: BlobId) -> Child {
    let at = CellSize::default().split(WorldPosition(centre));
    Child { cell: at.cell, bounds: Bounds::around(at.offset, radius), node, ..Child::default() }
}

fn contents<'e>(encoder: &'e mut Encoder, things: &[Thing]) -> &'e mut Encoder {
    let mut placed: Vec<_> =
        things.iter().map(|thing| (CellSize::default().split(WorldPosition(thing.position)), thing)).collect();
    placed.sort_by_key(|(at, thing)| (thing.space, at.cell));
    let (mut looks, mut groups, mut instances) = (Vec::<Look>::new(), Vec::new(), Vec::new());
    for neighbours in placed.chunk_by(|a, b| (a.1.space, a.0.cell) == (b.1.space, b.0.cell)) {
        let (cell, first, count) = (neighbours[0].0.cell, instances.len() as u32, neighbours.len() as u32);
        let (space, bounds) = (neighbours[0].1.space, Bounds::around(Vec3::ZERO, 1e6));
        groups.push(Group { cell, space, first, count, bounds, ..Group::default() });
        for (at, thing) in neighbours {
            let look = looks.iter().position(|look| look.model == thing.model).unwrap_or_else(|| {
                looks.push(Look::new(thing.model, "").unwrap());
                looks.len() - 1
            });
            instances.push(Instance { offset: at.offset, look: look as u32, ..thing.instance });
        }
    }
    encoder.section(&looks).section(&groups).section(&instances)
}

/// A packet before it is encoded.
#[derive(Clone)]
pub struct World {
    pub info: PacketInfo,
    pub environment: Environment,
    pub air: Vec<Atmosphere>,
    pub stars: Vec<Starfield>,
    pub playing: Vec<Playing>,
    pub spaces: Vec<Space>,
    pub moving: Vec<Thing>,
    pub lights: Vec<Light>,
    pub cameras: Vec<Camera>,
    pub lines: Vec<Line>,
    pub hud: Vec<HudText>,
}

impl World {
    /// Dark, at 60 Hz.
    pub fn new(tick: u64, root: BlobId, moving: &[Thing]) -> Self {
        let info =
            PacketInfo { tick, root, tick_seconds: 1.0 / 60.0, speed: 1.0, cell_size_log2: 8, ..PacketInfo::default() };
        let (environment, lights, cameras, lines, hud) = Default::default();
        let (air, stars, playing) = Default::default();
        Self {
            info,
            environment,
            air,
            stars,
            playing,
            spaces: Vec::new(),
            moving: moving.into(),
            lights,
            cameras,
            lines,
            hud,
        }
    }

    pub fn of(moving: &[Thing]) -> Self {
        Self::new(0, BlobId::NONE, moving)
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut packet = Encoder::new(ContainerKind::PACKET, 16);
        contents(&mut packet, &self.moving).section(&[self.info]).section(&[self.environment]).section(&self.lights);
        packet.section(&self.air).section(&self.stars).section(&self.playing);
        packet.section(&self.spaces).section(&self.cameras).section(&self.lines).section(&self.hud).finish().into()
    }
}

/// A driven camera with a 60° lens. Angles are in degrees.
pub fn camera(position: DVec3, yaw: f64, pitch: f64) -> Camera {
    let cell = CellSize::default().cell_of(WorldPosition(position));
    Camera {
        cell,
        offset: position - CellSize::default().corner(cell).0,
        rotation: rotation_from_ypr(yaw.to_radians(), pitch.to_radians(), 0.0).to_array(),
        fov: 60_f32.to_radians(),
        focus: 10.0,
        mode: CameraMode::DRIVEN,
        ..Camera::default()
    }
}

pub fn eye(position: DVec3, yaw: f64, pitch: f64) -> Viewpoint {
    Viewpoint::of(&camera(position, yaw, pitch), CellSize::default())
}

pub fn sun(direction: Vec3, strength: f32) -> Light {
    Light { direction: direction.normalize(), color: Vec3::splat(strength), ..Light::default() }
}

pub fn lamp(id: u64, position: DVec3, color: Vec3, range: f32) -> Light {
    let at = CellSize::default().split(WorldPosition(position));
    Light {
        id: EntityId(id),
        cell: at.cell,
        offset: at.offset,
        color,
        range,
        kind: LightKind::POINT,
        ..Light::default()
    }
}

pub fn unlit(base_color: [f32; 4]) -> Material {
    Material { base_color, flags: Material::UNLIT, ..Material::default() }
}

/// Numbers from 0 to 1, the same on every run.
pub fn seeded(mut state: u64) -> impl FnMut() -> f64 {
    move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 11) as f64 / (1_u64 << 53) as f64
    }
}

/// The Earth's, on a clear day.
pub fn air(shape: AirShape, level: f64) -> Atmosphere {
    let (air, ground) = (Vec3::new(7e-6, 13e-6, 31e-6), Vec3::splat(0.2));
    Atmosphere {
        shape,
        level,
        air,
        air_height: 8000.0,
        haze: 1.2e-5,
        haze_height: 1200.0,
        ground,
        ..Default::default()
    }
}

/// A unit cube of two joints. In its one clip, which lasts two seconds, the upper half slides 2 m along X.
pub fn leaning_cube(store: &Store, material: Material) -> BlobId {
    let mut shape = Shape::cube();
    let influence =
        |at: &Position| Influence { joints: [(at.0.y > 0.0).into(), 0, 0, 0], weights: [u16::MAX, 0, 0, 0] };
    shape.influences = shape.positions.iter().map(influence).collect();
    let bone = |parent| Bone { parent, translation: Vec3::ZERO, rotation: [0.0, 0.0, 0.0, 1.0], scale: Vec3::ONE };
    let mut rig = Rig::default();
    rig.bones = vec![bone(Bone::NO_PARENT), bone(0)];
    rig.joints = [0, 1].map(|bone| Joint { bone, bone_from_mesh: Mat4::IDENTITY.to_cols_array() }).into();
    rig.skins = vec![Skin { part: 0, first: 0, count: 2, reach: 3.0 }];
    rig.clips = vec![Clip { name: [0; 96], seconds: 2.0, first: 0, count: 1 }];
    rig.tracks = vec![Track { bone: 1, count: 2, ..Track::default() }];
    rig.keyframes = [0.0, 2.0].map(|time| Keyframe { time, value: [time, 0.0, 0.0, 0.0] }).into();
    store.rigged(&[(&shape, material, Mat4::IDENTITY)], &rig)
}

pub fn playing(id: u64, time: f32, weight: f32) -> Playing {
    Playing { id: EntityId(id), time, speed: 1.0, weight, ..Playing::default() }
}
