// Debug lines and orbit lines.

@group(0) @binding(0) var<uniform> clip_from_eye: mat4x4f;

struct VertexOutput {
    @builtin(position) clip: vec4f,
    @location(0) color: vec3f,
}

@vertex
fn vertex_main(@location(0) position: vec3f, @location(1) color: vec3f) -> VertexOutput {
    let clip = clip_from_eye * vec4f(position, 1.0);
    // A small depth bias keeps a line that lies on a surface visible.
    return VertexOutput(clip * vec4f(1.0, 1.0, 1.002, 1.0), color);
}

@fragment
fn fragment_main(fragment: VertexOutput) -> @location(0) vec4f {
    return vec4f(fragment.color, 1.0);
}
