// Debug lines.

@group(0) @binding(0) var<uniform> clip_from_eye: mat4x4f;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) color: vec3f,
}

@vertex
fn place(@location(0) position: vec3f, @location(1) color: vec3f) -> Fragment {
    let clip = clip_from_eye * vec4f(position, 1.0);
    // A little nearer, so that a line which lies on a surface shows.
    return Fragment(clip * vec4f(1.0, 1.0, 1.002, 1.0), color);
}

@fragment
fn shade(fragment: Fragment) -> @location(0) vec4f {
    return vec4f(fragment.color, 1.0);
}
