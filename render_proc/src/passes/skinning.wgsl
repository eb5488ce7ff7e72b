// Linear blend skinning. Joint matrices are in model space, so a pose loses no precision with distance.

// The rows of each joint's `model_from_mesh`.
@group(0) @binding(1) var<storage, read> joints: array<mat3x4f>;

struct Influence {
    @location(10) joints: vec4u,
    @location(11) weights: vec4f,
}

@vertex
fn vertex_skinned(
    vertex: Vertex,
    instance: Instance,
    influence: Influence,
    @builtin(instance_index) index: u32,
) -> VertexOutput {
    return skin_vertex(vertex, instance, influence, index);
}

fn skin_vertex(vertex: Vertex, instance: Instance, influence: Influence, index: u32) -> VertexOutput {
    let at = draw.first_joint + index * draw.joints_per_instance + min(influence.joints, vec4u(draw.last_joint));
    let blend = influence.weights / max(dot(influence.weights, vec4f(1.0)), 1e-6);
    let rows = joints[at.x] * blend.x + joints[at.y] * blend.y + joints[at.z] * blend.z + joints[at.w] * blend.w;
    // The cofactor matrix transforms normals under any scale.
    let cofactors =
        mat3x3f(cross(rows[1].xyz, rows[2].xyz), cross(rows[2].xyz, rows[0].xyz), cross(rows[0].xyz, rows[1].xyz));
    let normal = normalize(vertex.normal * cofactors) * sign(dot(rows[0].xyz, cofactors[0]));
    return transform_vertex(vec4f(vertex.position, 1.0) * rows, normal, vertex, instance);
}
