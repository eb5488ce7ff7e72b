// Helpers for full-screen passes.
//
// Returns a vertex of one triangle that covers the whole target.

fn fullscreen_vertex(corner: u32) -> vec4f {
    return vec4f(vec2f(vec2u(corner & 1u, corner >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

// Hashes three integers to three numbers from 0 to 1.
fn hash3(seed: vec3u) -> vec3f {
    var mixed = seed * 1664525u + 1013904223u;
    mixed += mixed.yzx * mixed.zxy;
    mixed ^= mixed >> vec3u(16u);
    mixed += mixed.yzx * mixed.zxy + mixed.zxy;
    mixed ^= mixed >> vec3u(15u);
    mixed *= 2246822519u;
    return vec3f(mixed >> vec3u(8u)) / 16777216.0;
}
