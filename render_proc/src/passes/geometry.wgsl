// From a mesh's vertex to metres from the eye.

struct Pass {
    clip_from_eye: mat4x4f,
    // The entity to leave out, or zeroes.
    hidden: vec2u,
}

struct Draw {
    model_from_mesh: mat4x3f,
    model_from_mesh_normal: mat3x3f,
    // The corner that instances' offsets are from. Its f64 metres from the eye are the sum of the two.
    corner: vec3f,
    dither_from: u32,
    corner_remainder: vec3f,
    dither_to: u32,
    // Where the eye is in the checker pattern, in squares.
    checker_phase: vec3f,
    // Takes the axes of the instances' space, which all of the above are in, to those of the eye's.
    turn: vec4f,
}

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

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(perspective, centroid) color: vec4f,
    @location(1) position: vec3f,
    @location(2) @interpolate(perspective, centroid) normal: vec3f,
    @location(3) uv: vec4f,
}

fn rotate(rotation: vec4f, v: vec3f) -> vec3f {
    return v + 2.0 * cross(rotation.xyz, cross(rotation.xyz, v) + rotation.w * v);
}

fn from_eye(position: vec3f, instance: Instance) -> vec3f {
    let in_model = draw.model_from_mesh * vec4f(position, 1.0);
    // The two large terms cancel first, so an 8 mm model is as crisp at a cell's far side as at its corner.
    let centre = instance.offset + draw.corner;
    return rotate(draw.turn, centre + (draw.corner_remainder + rotate(instance.rotation, in_model * instance.scale)));
}

@vertex
fn place(vertex: Vertex, instance: Instance) -> Fragment {
    let position = from_eye(vertex.position, instance);
    // Dividing by the scale, without dividing by zero when a model is flattened.
    let scale = instance.scale / max(max(abs(instance.scale.x), abs(instance.scale.y)), abs(instance.scale.z));
    let handed = select(1.0, -1.0, scale.x * scale.y * scale.z < 0.0);
    let normal = (draw.model_from_mesh_normal * vertex.normal) * scale.yzx * scale.zxy * handed;

    let hidden = all(instance.id == this_pass.hidden) && any(instance.id != vec2u());
    let clip = select(this_pass.clip_from_eye * vec4f(position, 1.0), vec4f(2.0, 2.0, 2.0, 1.0), hidden);
    let uv = vec4f(vertex.uv0, vertex.uv1);
    let facing = normalize(rotate(draw.turn, rotate(instance.rotation, normal)));
    return Fragment(clip, vertex.color * instance.color, position, facing, uv);
}

// Whether a pixel belongs to the other side of a fade, by its rank in a 4×4 Bayer pattern.
fn dithered_out(pixel: vec2f) -> bool {
    let y = u32(pixel.y);
    let mixed = u32(pixel.x) ^ y;
    let rank = (mixed & 1u) << 3u | (y & 1u) << 2u | (mixed & 2u) | (y & 2u) >> 1u;
    return rank < draw.dither_from || rank >= draw.dither_to;
}
