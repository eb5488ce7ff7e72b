//! The structs that describe what to draw.

use std::ffi::c_char;

/// A mesh, in the viewer's convention. A missing vertex attribute is NULL.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FarfieldMesh {
    /// The size of this struct.
    pub size: usize,
    /// A content hash. The mesh with this id never changes, so upload it once.
    pub id: [u8; 32],
    /// The number of indices in one primitive: 1 for points, 2 for lines and 3 for triangles.
    pub topology: u32,
    /// The indices of every level of detail. Front faces wind counter-clockwise, or clockwise in a left-handed
    /// convention.
    pub indices: *const u32,
    /// The number of indices.
    pub index_count: usize,
    /// The number of vertices.
    pub vertex_count: usize,
    /// Three floats for each vertex.
    pub positions: *const f32,
    /// Three floats for each vertex. Triangles always have normals.
    pub normals: *const f32,
    /// Two sets of texture coordinates, each with two floats for each vertex. (0, 0) is an image's top left corner.
    pub uv: [*const f32; 2],
    /// Four values for each vertex: linear RGBA from 0 to 65,535, which multiplies the base colour.
    pub colors: *const u16,
    /// Eight values for each vertex: four indices into the draw's joints, and then their weights, from 0 to 65,535.
    pub influences: *const u16,
}

/// A material, in glTF's metallic-roughness model. Its blob has the samplers and the remaining parameters.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FarfieldMaterial {
    /// The size of this struct.
    pub size: usize,
    /// The id of the material's blob, which never changes.
    pub id: [u8; 32],
    /// Linear RGBA.
    pub base_color: [f32; 4],
    /// Linear RGB, which may exceed 1.
    pub emissive: [f32; 3],
    /// From 0 to 1.
    pub metallic: f32,
    /// From 0 to 1.
    pub roughness: f32,
    /// The alpha threshold for `FARFIELD_ALPHA_MASK`.
    pub alpha_cutoff: f32,
    /// A `FARFIELD_ALPHA_` value.
    pub alpha_mode: u32,
    /// Whether the surface shows its base colour regardless of lighting.
    pub unlit: bool,
    /// Whether back faces are drawn too.
    pub double_sided: bool,
    /// Ids for `farfield_texture`, or all zeroes for none: base colour, metallic-roughness, normal, occlusion,
    /// emissive.
    pub maps: [[u8; 32]; 5],
}

/// An image with its mipmaps.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FarfieldTexture {
    /// The size of this struct.
    pub size: usize,
    /// The width of the largest mipmap, in texels.
    pub width: u32,
    /// The height of the largest mipmap, in texels.
    pub height: u32,
    /// The number of mipmaps. Each is half the size of the one before, rounded down but never to 0.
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
    /// The entity, or 0 for terrain and for a proxy that represents several.
    pub entity: u64,
    /// The asset key, which is empty if the scene's author gave none.
    pub asset: *const c_char,
    /// The transform from model space to render space.
    pub matrix: [f32; 16],
    /// Linear RGBA, which multiplies its materials' base colours.
    pub color: [f32; 4],
    /// Whether `matrix` reverses the winding of triangles.
    pub mirrored: bool,
    /// The scissor rectangle in pixels: left, top, width and height. It is smaller than the image only for an object
    /// seen through a portal, in a room that overlaps another.
    pub scissor: [u32; 4],
}

/// A draw call: one mesh of an object, at the selected level of detail.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FarfieldDraw {
    /// The size of this struct.
    pub size: usize,
    /// The object that the mesh belongs to.
    pub object: *const FarfieldObject,
    /// The mesh.
    pub mesh: *const FarfieldMesh,
    /// The material.
    pub material: *const FarfieldMaterial,
    /// The first of the mesh's indices to draw.
    pub first_index: usize,
    /// The number of indices to draw.
    pub index_count: usize,
    /// The transform from mesh space to render space.
    pub matrix: [f32; 16],
    /// Whether `matrix` reverses the winding of triangles.
    pub mirrored: bool,
    /// The skinning matrices while a clip plays: 16 floats for each joint, from mesh space to render space. Blend them
    /// by the mesh's `influences` and use the result instead of `matrix`, which gives the rest pose.
    pub joints: *const f32,
    /// The number of joints.
    pub joint_count: usize,
}

/// A light source.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FarfieldLamp {
    /// The size of this struct.
    pub size: usize,
    /// The entity that emits the light, or 0.
    pub entity: u64,
    /// A `FARFIELD_LAMP_` value.
    pub kind: u32,
    /// The position, unless the light is directional.
    pub position: [f32; 3],
    /// The unit direction in which the light travels.
    pub direction: [f32; 3],
    /// The intensity as linear RGB: the colour of a matt white surface that faces the light. For a point or spot light
    /// it is measured at one metre.
    pub color: [f32; 3],
    /// The distance at which the light has faded to zero, unless it is directional.
    pub range: f32,
    /// The cosines of a spot light's inner and outer cone angles.
    pub cone: [f32; 2],
}

/// A debug line.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FarfieldLine {
    /// The size of this struct.
    pub size: usize,
    /// The two end points.
    pub ends: [[f32; 3]; 2],
    /// Linear RGB.
    pub color: [f32; 3],
}

/// A named value: an entity's attribute, or an event's payload.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FarfieldDatum {
    /// The size of this struct.
    pub size: usize,
    /// The entity, or 0.
    pub entity: u64,
    /// The name that the game gave it.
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

/// A one-shot event.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FarfieldEvent {
    /// The size of this struct.
    pub size: usize,
    /// The sequence number. A gap shows how many events were missed.
    pub number: u64,
    /// The event's name, entity and value.
    pub datum: *const FarfieldDatum,
    /// Simulated seconds since the first tick that showed it.
    pub age: f64,
    /// The position, if `placed` is true.
    pub position: [f32; 3],
    /// Whether the event has a position.
    pub placed: bool,
}
