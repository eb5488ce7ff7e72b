// Places a vertex by its joints. They are in the model's own axes, so distance costs a pose nothing.

// The rows of each joint's `model_from_mesh`.
@group(0) @binding(1) var<storage, read> joints: array<mat3x4f>;

@vertex
fn place_posed(
    vertex: Vertex,
    instance: Instance,
    @location(10) which: vec4u,
    @location(11) weights: vec4f,
    @builtin(instance_index) index: u32,
) -> Fragment {
    let at = draw.first_joint + index * draw.joints_per_instance + min(which, vec4u(draw.last_joint));
    let share = weights / max(dot(weights, vec4f(1.0)), 1e-6);
    let rows = joints[at.x] * share.x + joints[at.y] * share.y + joints[at.z] * share.z + joints[at.w] * share.w;
    // The cofactors take normals along, whatever the scale.
    let cofactors = mat3x3f(cross(rows[1].xyz, rows[2].xyz), cross(rows[2].xyz, rows[0].xyz), cross(rows[0].xyz, rows[1].xyz));
    let normal = normalize(vertex.normal * cofactors) * sign(dot(rows[0].xyz, cofactors[0]));
    return placed(vec4f(vertex.position, 1.0) * rows, normal, vertex, instance);
}
