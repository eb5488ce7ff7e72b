//! Converting a glTF primitive to an indexed list of triangles, lines or points.

use std::collections::HashMap;

use farfield_shm::wire::{Influence, Topology};
use glam::{Vec2, Vec3};
use gltf::json::accessor::ComponentType;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;

use super::accessor::Accessor;
use super::document::{GltfDocument, item, malformed};
use super::draco::DracoPrimitive;
use super::morph::{self, MorphTarget};
use super::resources::GltfResources;
use crate::content::Invalid;
use crate::content::assets::mesh::{MeshData, face_normal};
use crate::content::error::at_most;
use crate::content::math::quantize;
use crate::limits::{MAX_MESH_PRIMITIVES, MAX_MORPH_DELTAS};

/// How a sequence of vertices is assembled into primitives.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum VertexOrder {
    Separate,
    Strip,
    Loop,
    Fan,
}

/// The accessors that a primitive reads. Primitives with equal layouts share one mesh.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct PrimitiveLayout {
    /// The number of triangles, lines or points that the primitive declares.
    pub primitives: u64,
    /// The declared vertex count if no buffer limits it, and otherwise 0.
    pub implied_elements: u64,
    topology: Topology,
    order: VertexOrder,
    indices: Option<usize>,
    positions: usize,
    normals: Option<usize>,
    uvs: [Option<usize>; 2],
    colors: Option<usize>,
    /// The accessors of the joints and of their weights.
    influences: Option<(usize, usize)>,
    targets: Vec<MorphTarget>,
    draco: Option<DracoPrimitive>,
}

impl PrimitiveLayout {
    /// Returns the layout of a primitive, unless it draws nothing.
    pub fn of(primitive: &Primitive, document: &GltfDocument) -> Result<Option<Self>, Invalid> {
        let attribute = |semantic| primitive.attributes.get(&Checked::Valid(semantic)).map(|index| index.value());
        let Some(positions) = attribute(Semantic::Positions) else { return Ok(None) };
        let (topology, order) = match primitive.mode {
            Checked::Valid(Mode::Points) => (Topology::POINTS, VertexOrder::Separate),
            Checked::Valid(Mode::Lines) => (Topology::LINES, VertexOrder::Separate),
            Checked::Valid(Mode::LineStrip) => (Topology::LINES, VertexOrder::Strip),
            Checked::Valid(Mode::LineLoop) => (Topology::LINES, VertexOrder::Loop),
            Checked::Valid(Mode::Triangles) => (Topology::TRIANGLES, VertexOrder::Separate),
            Checked::Valid(Mode::TriangleStrip) => (Topology::TRIANGLES, VertexOrder::Strip),
            Checked::Valid(Mode::TriangleFan) => (Topology::TRIANGLES, VertexOrder::Fan),
            Checked::Invalid => return Err(malformed("is unknown").under("mode")),
        };
        let indices = primitive.indices.map(|index| index.value());
        let run = item(&document.accessors, indices.unwrap_or(positions), "accessors")?;
        let (length, corners) = (run.count.0, u64::from(topology.0));
        let primitives = match order {
            _ if length < corners => return Ok(None),
            VertexOrder::Separate => length / corners,
            VertexOrder::Strip | VertexOrder::Fan => length - corners + 1,
            VertexOrder::Loop => length,
        };
        at_most("", primitives, MAX_MESH_PRIMITIVES as u64, "triangles, lines or points")?;
        // A file may hold a plain copy beside the compressed one.
        let draco =
            DracoPrimitive::of(primitive)?.filter(|_| run.buffer_view.is_none() && topology == Topology::TRIANGLES);
        Ok(Some(Self {
            primitives,
            implied_elements: if run.buffer_view.is_none() && draco.is_none() { length } else { 0 },
            topology,
            order,
            indices,
            positions,
            normals: attribute(Semantic::Normals),
            uvs: [0, 1].map(|set| attribute(Semantic::TexCoords(set))),
            colors: attribute(Semantic::Colors(0)),
            influences: attribute(Semantic::Joints(0)).zip(attribute(Semantic::Weights(0))),
            targets: MorphTarget::all_of(primitive),
            draco,
        }))
    }

    /// Reads the mesh with its morph targets at `rest_weights`, leaving out vertices that no primitive uses. If it
    /// `is_morphed` by a clip it keeps the targets' offsets, unless there are too many.
    pub fn read(
        &self,
        resources: &GltfResources<'_>,
        rest_weights: &[f32],
        is_morphed: bool,
    ) -> Result<MeshData, Invalid> {
        let draco = self.draco.as_ref().map(|draco| draco.decode(resources, self.primitives)).transpose()?;
        let attribute = |index: usize, key: &str, widths: &[usize]| {
            let normalized = item(&resources.document.accessors, index, "accessors")?.normalized;
            let compressed = draco.as_ref().and_then(|draco| draco.open(key, widths, normalized));
            compressed.unwrap_or_else(|| Accessor::open(resources, index, widths))
        };
        let positions = attribute(self.positions, "POSITION", &[3]).map_err(|error| error.under("POSITION"))?;
        let open = |index: Option<usize>, key: &str, widths| {
            let opened = index.map(|index| match attribute(index, key, widths)? {
                short if short.count < positions.count => Err(malformed("has fewer elements than `POSITION`")),
                accessor => Ok(accessor),
            });
            opened.transpose().map_err(|error| error.under(key))
        };
        let corners = match &draco {
            Some(draco) if draco.corners.is_empty() => Err(malformed("are missing from the Draco data")),
            Some(draco) => check_range(&draco.corners, positions.count).map(|()| draco.corners.clone()),
            None => self.corners(resources, positions.count),
        };
        let corners = corners.map_err(|error| error.under("indices"))?;
        let normals = open(self.normals, "NORMAL", &[3])?;
        let is_faceted = self.topology == Topology::TRIANGLES && normals.is_none();
        let (vertices, indices) =
            if is_faceted { (corners.clone(), (0..corners.len() as u32).collect()) } else { compact(&corners) };

        let uv = |uv: [f32; 2]| Some(Vec2::from(uv)).filter(|uv| uv.is_finite()).unwrap_or_default();
        let colors = open(self.colors, "COLOR_0", &[3, 4])?.map(Accessor::normalized);
        let joints = open(self.influences.map(|both| both.0), "JOINTS_0", &[4])?;
        let weights = open(self.influences.map(|both| both.1), "WEIGHTS_0", &[4])?;
        let weights = gather(weights.as_ref(), &vertices, normalized_weights);
        let joints = gather(joints.as_ref(), &vertices, |joints: [f32; 4]| joints.map(|joint| joint as u16));
        let mut mesh = MeshData {
            topology: self.topology,
            normals: gather(normals.as_ref(), &vertices, |normal| Vec3::from(normal).normalize_or_zero()),
            uv0: gather(open(self.uvs[0], "TEXCOORD_0", &[2])?.as_ref(), &vertices, uv),
            uv1: gather(open(self.uvs[1], "TEXCOORD_1", &[2])?.as_ref(), &vertices, uv),
            colors: gather(colors.as_ref(), &vertices, |color: [f32; 4]| color.map(quantize)),
            influences: joints
                .into_iter()
                .zip(weights)
                .map(|(joints, weights)| Influence { joints, weights })
                .collect(),
            positions: gather(Some(&positions), &vertices, Vec3::from_array),
            indices,
            ..MeshData::default()
        };
        let keeps_deltas = is_morphed && vertices.len().saturating_mul(rest_weights.len()) <= MAX_MORPH_DELTAS;
        self.add_targets(&mut mesh, resources, &vertices, rest_weights, keeps_deltas)?;
        if let Some(at) = mesh.positions.iter().position(|position| !position.is_finite()) {
            return Err(malformed(format!("is NaN or infinite at vertex {}", vertices[at])).under("POSITION"));
        }
        fill_missing_normals(&mut mesh);
        if is_faceted {
            morph::turn_face_normals(&mut mesh);
        }
        Ok(mesh)
    }

    fn add_targets(
        &self,
        mesh: &mut MeshData,
        resources: &GltfResources<'_>,
        vertices: &[u32],
        rest_weights: &[f32],
        keeps_deltas: bool,
    ) -> Result<(), Invalid> {
        let targets = self.targets.iter().zip(rest_weights).enumerate();
        for (index, (target, &weight)) in targets.filter(|(_, (_, weight))| keeps_deltas || **weight != 0.0) {
            let deltas =
                target.read(resources, vertices).map_err(|error| error.under(format_args!("targets[{index}]")))?;
            morph::apply(mesh, &deltas, weight);
            if keeps_deltas {
                mesh.morph_deltas.extend(deltas);
            }
        }
        if rest_weights.iter().any(|&weight| weight != 0.0) {
            mesh.normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
        }
        Ok(())
    }

    /// Returns the vertex at each corner of each primitive.
    fn corners(&self, resources: &GltfResources<'_>, vertices: usize) -> Result<Vec<u32>, Invalid> {
        let run: Vec<u32> = match self.indices {
            None => (0..vertices as u32).collect(),
            Some(index) => {
                let indices = Accessor::open(resources, index, &[1])?;
                if !matches!(indices.component, ComponentType::U8 | ComponentType::U16 | ComponentType::U32) {
                    return Err(malformed("are not unsigned whole numbers"));
                }
                (0..indices.count).map(|at| indices.raw(at, 0) as u32).collect()
            }
        };
        check_range(&run, vertices)?;
        let each = 0..self.primitives as usize;
        Ok(match (self.order, self.topology) {
            (VertexOrder::Separate, _) => run[..each.len() * self.topology.0 as usize].to_vec(),
            (_, Topology::LINES) => each.flat_map(|i| [run[i], run[(i + 1) % run.len()]]).collect(),
            (VertexOrder::Fan, _) => each.flat_map(|i| [run[i + 1], run[i + 2], run[0]]).collect(),
            _ => each.flat_map(|i| [run[i], run[i + 1 + i % 2], run[i + 2 - i % 2]]).collect(),
        })
    }
}

fn check_range(indices: &[u32], vertices: usize) -> Result<(), Invalid> {
    match indices.iter().find(|&&index| index as usize >= vertices) {
        Some(index) => Err(malformed(format!("has index {index}, which is out of range for {vertices} vertices"))),
        None => Ok(()),
    }
}

/// Returns the distinct vertices in order of first use, and the corners as indices into them.
fn compact(corners: &[u32]) -> (Vec<u32>, Vec<u32>) {
    let (mut vertices, mut seen) = (Vec::new(), HashMap::new());
    let renumber = |&corner: &u32| {
        *seen.entry(corner).or_insert_with(|| {
            vertices.push(corner);
            vertices.len() as u32 - 1
        })
    };
    let indices = corners.iter().map(renumber).collect();
    (vertices, indices)
}

fn gather<const N: usize, T>(from: Option<&Accessor<'_>>, vertices: &[u32], convert: impl Fn([f32; N]) -> T) -> Vec<T> {
    from.map_or_else(Vec::new, |from| vertices.iter().map(|&vertex| convert(from.get(vertex as usize))).collect())
}

/// Returns skin weights that add up to one. A vertex with no weight follows its first joint.
fn normalized_weights(weights: [f32; 4]) -> [u16; 4] {
    let weights = weights.map(|weight| weight.max(0.0));
    let sum: f32 = weights.iter().sum();
    if sum.is_normal() { weights.map(|weight| quantize(weight / sum)) } else { [u16::MAX, 0, 0, 0] }
}

/// Replaces each missing or zero normal with the normal of the vertex's first triangle.
fn fill_missing_normals(mesh: &mut MeshData) {
    if mesh.topology != Topology::TRIANGLES {
        if mesh.normals.contains(&Vec3::ZERO) {
            mesh.normals.clear();
        }
        return;
    }
    mesh.normals.resize(mesh.positions.len(), Vec3::ZERO);
    if !mesh.normals.contains(&Vec3::ZERO) {
        return;
    }
    for triangle in mesh.indices.as_chunks().0 {
        let normal = face_normal(triangle.map(|index| mesh.positions[index as usize].as_dvec3()));
        for &index in triangle {
            if mesh.normals[index as usize] == Vec3::ZERO {
                mesh.normals[index as usize] = normal;
            }
        }
    }
}
