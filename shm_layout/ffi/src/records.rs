//! The structs that describe what to draw.

use std::ffi::c_char;

/// A mesh, in the viewer's convention. An attribute that it lacks is NULL.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FarfieldMesh {
    /// The size of this struct.
    pub size: usize,
    /// Names it for good, so upload it once.
    pub id: [u8; 32],
    /// The indices in one primitive: 1 for points, 2 for lines and 3 for triangles.
    pub topology: u32,
    /// Of every level of detail. Fronts wind counter-clockwise, or clockwise in a left-handed convention.
    pub indices: *const u32,
    /// How many there are.
    pub index_count: usize,
    /// How many vertices each attribute has.
    pub vertex_count: usize,
    /// Three for each vertex.
    pub positions: *const f32,
    /// Three for each vertex. Triangles always have them.
    pub normals: *const f32,
    /// Two sets, each with two for each vertex. (0, 0) is an image's top left corner.
    pub uv: [*const f32; 2],
    /// Four for each vertex: linear RGBA to 65,535, which multiplies the base colour.
    pub colors: *const u16,
    /// Eight for each vertex: four of its draw's joints, and then the share of each, to 65,535.
    pub influences: *const u16,
}

/// A material, in glTF's metallic-roughness model. Its blob has the samplers, and all the rest.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FarfieldMaterial {
    /// The size of this struct.
    pub size: usize,
    /// Names it for good, and names its blob.
    pub id: [u8; 32],
    /// Linear RGBA.
    pub base_color: [f32; 4],
    /// Linear RGB, which may exceed 1.
    pub emissive: [f32; 3],
    /// From 0 to 1.
    pub metallic: f32,
    /// From 0 to 1.
    pub roughness: f32,
    /// For `FARFIELD_ALPHA_MASK`.
    pub alpha_cutoff: f32,
    /// A `FARFIELD_ALPHA_` value.
    pub alpha_mode: u32,
    /// Whether it shows its base colour whatever the light.
    pub unlit: bool,
    /// Whether back faces are drawn too.
    pub double_sided: bool,
    /// For `farfield_texture`, or all zeroes: base colour, metal and roughness, normal, occlusion, emissive.
    pub maps: [[u8; 32]; 5],
}

/// An image with its mipmaps.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FarfieldTexture {
    /// The size of this struct.
    pub size: usize,
    /// Texels across the largest mipmap.
    pub width: u32,
    /// Texels down it.
    pub height: u32,
    /// Each is half the one before, rounded down but never to 0.
    pub mip_count: u32,
    /// Whether R, G and B are on the sRGB curve.
    pub srgb: bool,
    /// RGBA: every mipmap from the largest down, each in rows from the top.
    pub texels: *const u8,
}

/// An entity, or a piece of scenery.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FarfieldObject {
    /// The size of this struct.
    pub size: usize,
    /// The entity, or 0 for terrain and for a proxy that stands for many.
    pub entity: u64,
    /// The author's key, which is empty if they gave none.
    pub asset: *const c_char,
    /// From its model to render space.
    pub matrix: [f32; 16],
    /// Linear RGBA, which multiplies its materials' base colours.
    pub color: [f32; 4],
    /// Whether `matrix` reverses the winding of triangles.
    pub mirrored: bool,
    /// The pixels that it may show in: left, top, width and height. It is less than the picture only for what is
    /// seen through a portal, in a room that overlaps another.
    pub scissor: [u32; 4],
}

/// One mesh of an object, at the right level of detail.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FarfieldDraw {
    /// The size of this struct.
    pub size: usize,
    /// What it is part of.
    pub object: *const FarfieldObject,
    /// The mesh.
    pub mesh: *const FarfieldMesh,
    /// Its material.
    pub material: *const FarfieldMaterial,
    /// The first of the mesh's indices to draw.
    pub first_index: usize,
    /// How many to draw.
    pub index_count: usize,
    /// From the mesh to render space.
    pub matrix: [f32; 16],
    /// Whether `matrix` reverses the winding of triangles.
    pub mirrored: bool,
    /// While a clip bends it, 16 for each joint: a matrix from the mesh to render space. Blend them by the mesh's
    /// `influences` in place of `matrix`, which leaves it at rest.
    pub joints: *const f32,
    /// How many joints there are.
    pub joint_count: usize,
}

/// A light.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FarfieldLamp {
    /// The size of this struct.
    pub size: usize,
    /// Its entity, or 0.
    pub entity: u64,
    /// A `FARFIELD_LAMP_` value.
    pub kind: u32,
    /// Where it is, unless it is directional.
    pub position: [f32; 3],
    /// The unit direction in which the light travels.
    pub direction: [f32; 3],
    /// Linear RGB: the colour of a matt white surface that faces it, from one metre away if it has a place.
    pub color: [f32; 3],
    /// The distance at which it has faded to nothing, unless it is directional.
    pub range: f32,
    /// For a spot light, the cosines of the angles within which it is full, and beyond which it is out.
    pub cone: [f32; 2],
}

/// A line.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FarfieldLine {
    /// The size of this struct.
    pub size: usize,
    /// Its ends.
    pub ends: [[f32; 3]; 2],
    /// Linear RGB.
    pub color: [f32; 3],
}

/// A named value: an attribute of an entity, or what an event says.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FarfieldDatum {
    /// The size of this struct.
    pub size: usize,
    /// The entity, or 0.
    pub entity: u64,
    /// What the game calls it.
    pub name: *const c_char,
    /// A `FARFIELD_DATUM_` value.
    pub kind: u32,
    /// A flag or an integer.
    pub integer: i64,
    /// A vector, as the game gave it. The first also holds a number or an integer.
    pub numbers: [f64; 3],
    /// Text.
    pub text: *const c_char,
}

/// Something that has happened once.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FarfieldEvent {
    /// The size of this struct.
    pub size: usize,
    /// Counts the world's events, so a gap tells how many were missed.
    pub number: u64,
    /// Its name, its entity and its value.
    pub datum: *const FarfieldDatum,
    /// Simulated seconds since the first tick that showed it.
    pub age: f64,
    /// Where it happened, if it is `placed`.
    pub position: [f32; 3],
    /// Whether it happened at a place.
    pub placed: bool,
}
