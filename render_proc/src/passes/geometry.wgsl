// Transforms a mesh's vertices to eye-relative positions.

struct Pass {
    clip_from_eye: mat4x4f,
    // The entity to leave out, or zeroes.
    hidden: vec2u,
    // These are zero unless the plain f32 overlay is on, which rounds positions as if they were f32 metres from the
    // world's origin. Then they are the eye's position, its rounding error, and its negative, which is a separate
    // uniform so that no compiler can cancel it.
    eye: vec3f,
    eye_remainder: vec3f,
    from_eye: vec3f,
}

struct Draw {
    model_from_mesh: mat4x3f,
    model_from_mesh_normal: mat3x3f,
    // The corner that instances' offsets are measured from. Its f64 position is `corner + corner_remainder`.
    corner: vec3f,
    dither_from: u32,
    corner_remainder: vec3f,
    dither_to: u32,
    // The eye's position in the checker pattern, in squares.
    checker_phase: vec3f,
    // The rotation from the instances' space, which all of the above are in, to the eye's space.
    space_rotation: vec4f,
    // The index of the part's first joint for instance 0, and the number of joints after that one.
    first_joint: u32,
    last_joint: u32,
    joints_per_instance: u32,
    // The index of the joint that holds instance 0's first morph weight.
    first_weight: u32,
    morph_targets: u32,
    vertex_count: u32,
}

// Whether `uv` carries the entity's id, as four 16-bit values, in place of texture coordinates.
override PICKING: bool;

@group(0) @binding(0) var<uniform> this_pass: Pass;
@group(1) @binding(0) var<uniform> draw: Draw;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv0: vec2f,
    @location(3) uv1: vec2f,
    @location(4) color: vec4f,
}

struct Instance {
    @location(5) id: vec2u,
    @location(6) offset: vec3f,
    @location(7) rotation: vec4f,
    @location(8) scale: vec3f,
    @location(9) color: vec4f,
}

struct VertexOutput {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(perspective, centroid) color: vec4f,
    @location(1) position: vec3f,
    @location(2) @interpolate(perspective, centroid) normal: vec3f,
    @location(3) uv: vec4f,
}

fn eye_relative_position(in_model: vec3f, instance: Instance) -> vec3f {
    // The two large terms cancel first, so an 8 mm model is as precise at a cell's far side as at its corner.
    let centre = instance.offset + draw.corner;
    let exact = rotate(draw.space_rotation, centre
        + (draw.corner_remainder + rotate(instance.rotation, in_model * instance.scale)));
    return ((exact + this_pass.eye_remainder) + this_pass.eye) + this_pass.from_eye;
}

@vertex
fn vertex_main(vertex: Vertex, instance: Instance) -> VertexOutput {
    let in_model = draw.model_from_mesh * vec4f(vertex.position, 1.0);
    return transform_vertex(in_model, draw.model_from_mesh_normal * vertex.normal, vertex, instance);
}

fn transform_vertex(in_model: vec3f, normal_in_model: vec3f, vertex: Vertex, instance: Instance) -> VertexOutput {
    let position = eye_relative_position(in_model, instance);
    // This divides the normal by the scale, but stays finite when one component of the scale is zero.
    let scale = instance.scale / max(max(abs(instance.scale.x), abs(instance.scale.y)), abs(instance.scale.z));
    let handedness = select(1.0, -1.0, scale.x * scale.y * scale.z < 0.0);
    let normal = normal_in_model * scale.yzx * scale.zxy * handedness;

    let hidden = all(instance.id == this_pass.hidden) && any(instance.id != vec2u());
    let clip = select(this_pass.clip_from_eye * vec4f(position, 1.0), vec4f(2.0, 2.0, 2.0, 1.0), hidden);
    let id = vec4f(vec4u(instance.id & vec2u(0xffffu), instance.id >> vec2u(16u)));
    let uv = select(vec4f(vertex.uv0, vertex.uv1), id, PICKING);
    let facing = normalize(rotate(draw.space_rotation, rotate(instance.rotation, normal)));
    return VertexOutput(clip, vertex.color * instance.color, position, facing, uv);
}

// Returns whether a pixel belongs to the other side of a LOD cross-fade, by its rank in a 4×4 Bayer pattern.
fn dithered_out(pixel: vec2f) -> bool {
    let y = u32(pixel.y);
    let mixed = u32(pixel.x) ^ y;
    let rank = (mixed & 1u) << 3u | (y & 1u) << 2u | (mixed & 2u) | (y & 2u) >> 1u;
    return rank < draw.dither_from || rank >= draw.dither_to;
}
