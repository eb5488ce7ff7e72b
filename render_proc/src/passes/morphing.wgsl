// Morph targets, which deform a mesh before its skin does.

// Six numbers for each vertex of each target: the offset of its position, and of its normal.
@group(1) @binding(1) var<storage, read> morph_deltas: array<f32>;

fn morph_delta(at: u32) -> vec3f {
    return vec3f(morph_deltas[at], morph_deltas[at + 1u], morph_deltas[at + 2u]);
}

@vertex
fn vertex_morphed(
    vertex: Vertex,
    instance: Instance,
    influence: Influence,
    @builtin(vertex_index) vertex_index: u32,
    @builtin(instance_index) instance_index: u32,
) -> VertexOutput {
    var morphed = vertex;
    let first_weight = draw.first_weight + instance_index * draw.joints_per_instance;
    for (var index = 0u; index < draw.morph_targets; index++) {
        // A weight is its joint's translation along X.
        let weight = joints[first_weight + index][0].w;
        if weight != 0.0 {
            let at = 6u * (index * draw.vertex_count + vertex_index);
            morphed.position += morph_delta(at) * weight;
            morphed.normal += morph_delta(at + 3u) * weight;
        }
    }
    return skin_vertex(morphed, instance, influence, instance_index);
}
