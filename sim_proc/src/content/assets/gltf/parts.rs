//! Storing the mesh and the material of each primitive that a document's nodes place.

use std::collections::BTreeSet;
use std::collections::hash_map::{Entry, HashMap};
use std::rc::Rc;

use farfield_shm::wire::{BlobId, Part, Rig};
use glam::{DAffine3, DMat4, DVec3};
use gltf::json::mesh::Primitive;

use super::document::item;
use super::images::{check_headers, check_texels};
use super::instancing::copies_of;
use super::material::MaterialImporter;
use super::morph::rest_weights;
use super::primitive::PrimitiveLayout;
use super::resources::GltfResources;
use super::rig::{Binding, RigBuilder};
use crate::content::assets::blob_library::Library;
use crate::content::assets::mesh::MeshData;
use crate::content::error::{all_within, at_most};
use crate::content::{Extent, Invalid};
use crate::limits::{MAX_IMPLIED_ELEMENTS, MAX_MODEL_PARTS, MAX_MODEL_PRIMITIVES, MAX_SIZE};

/// The memory that listing a morph target and its weight takes.
const BYTES_PER_TARGET: u64 = 64;

/// What a document is imported as.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Model,
    /// A tile doesn't move, and may be far from its file's origin. So it has no clips, and it is centred.
    Tile {
        with_materials: bool,
    },
}

/// What a model's blob is made of.
pub(super) struct StoredParts {
    pub parts: Vec<Part>,
    pub rig: Rig,
    pub extent: Extent,
    /// The point of the document that the parts and the extent are relative to.
    pub origin: DVec3,
}

/// One primitive, as one node places it.
struct PlacedPrimitive<'a> {
    node: Option<usize>,
    /// The indices of the mesh, and of the primitive in it.
    path: (usize, usize),
    primitive: &'a Primitive,
    layout: PrimitiveLayout,
    rest_weights: Rc<[f32]>,
    transform: DAffine3,
    /// The transform within the node of each copy, if there are copies.
    copies: Option<Rc<[DAffine3]>>,
}

/// All that a mesh's blob depends on.
#[derive(PartialEq, Eq, Hash)]
struct MeshKey {
    layout: PrimitiveLayout,
    rest_weights: Vec<u32>,
    skin: Option<usize>,
    morphed_node: Option<usize>,
}

/// A mesh's blob, with the positions from which each part's exact bounds are computed.
struct StoredMesh {
    blob: BlobId,
    positions: MeshData,
    binding: Binding,
    /// The point that the blob's positions are relative to.
    centre: Option<DVec3>,
}

/// Stores the meshes of these nodes, unless they draw nothing. `root` transforms the file's axes to the model's.
pub(super) fn store_parts(
    resources: &GltfResources<'_>,
    (root, nodes): (DAffine3, &[(usize, DAffine3)]),
    purpose: Purpose,
    library: &Library,
    warnings: &mut BTreeSet<String>,
) -> Result<Option<StoredParts>, Invalid> {
    let primitives = list_primitives(resources, root, nodes, warnings)?;
    if primitives.is_empty() {
        return Ok(None);
    }
    let with_materials = purpose != Purpose::Tile { with_materials: false };
    if !with_materials {
        check_headers(resources)?;
    }
    check_texels(resources)?;
    let mut materials = MaterialImporter::new(resources, library);
    let mut rig = RigBuilder::new(resources, root, purpose == Purpose::Model)?;
    let (mut meshes, mut parts, mut extent) = (HashMap::new(), Vec::new(), Extent::EMPTY);
    for placed in primitives {
        let key = MeshKey {
            layout: placed.layout.clone(),
            rest_weights: placed.rest_weights.iter().map(|weight| weight.to_bits()).collect(),
            skin: placed.node.and_then(|node| resources.document.nodes[node].skin),
            morphed_node: placed.node.filter(|&node| rig.is_morphed(node)),
        };
        let mesh = match meshes.entry(key) {
            Entry::Occupied(stored) => stored.into_mut(),
            Entry::Vacant(slot) => slot.insert(placed.store_mesh(resources, &mut rig, purpose, library, warnings)?),
        };
        let material = materials.store(placed.primitive.material.filter(|_| with_materials), warnings)?;
        let copies = placed.copies.as_deref().filter(|_| !mesh.binding.is_skinned());
        for &copy in copies.unwrap_or(&[DAffine3::IDENTITY]) {
            let part = parts.len() as u32;
            let skinned = placed.node.map(|node| rig.add_part(part, (node, copy), &mesh.positions, &mesh.binding));
            let own = if copies.is_some() { placed.transform * copy } else { placed.transform };
            let transform = skinned.transpose()?.flatten().unwrap_or(own);
            let transform = mesh.centre.map_or(transform, |centre| transform * DAffine3::from_translation(centre));
            let points =
                mesh.positions.positions.iter().map(|position| transform.transform_point3(position.as_dvec3()));
            extent = extent.union(Extent::of(points));
            parts.push((mesh.blob, material, transform));
        }
    }
    all_within::<f64>("nodes", extent.min.abs().max(extent.max.abs()), 0.0..=MAX_SIZE)
        .map_err(|error| Invalid::new("", "reaches too far from its origin", format!("in metres, {}", error.cure)))?;
    let origin = if purpose == Purpose::Model { DVec3::ZERO } else { extent.min.midpoint(extent.max) };
    let parts = parts.into_iter().map(|(mesh, material, transform)| {
        let centred = DAffine3 { translation: transform.translation - origin, ..transform };
        Part { mesh, material, model_from_mesh: DMat4::from(centred).as_mat4().to_cols_array() }
    });
    let extent = Extent { min: extent.min - origin, max: extent.max - origin };
    Ok(Some(StoredParts { parts: parts.collect(), rig: rig.finish(), extent, origin }))
}

impl PlacedPrimitive<'_> {
    fn store_mesh(
        &self,
        resources: &GltfResources<'_>,
        rig: &mut RigBuilder<'_>,
        purpose: Purpose,
        library: &Library,
        warnings: &mut BTreeSet<String>,
    ) -> Result<StoredMesh, Invalid> {
        let is_morphed = self.node.is_some_and(|node| rig.is_morphed(node));
        let mut mesh =
            self.layout.read(resources, &self.rest_weights, is_morphed).map_err(|error| under(error, self.path))?;
        let binding = self.node.map(|node| rig.bind(node, &mut mesh)).transpose()?.unwrap_or_default();
        if is_morphed && mesh.morph_deltas.is_empty() && self.primitive.targets.is_some() {
            warnings.insert("morph targets with too many vertices are left at rest".to_owned());
        }
        let centre = (purpose != Purpose::Model).then(|| mesh.extent()).map(|extent| extent.min.midpoint(extent.max));
        if let Some(centre) = centre {
            mesh.positions.iter_mut().for_each(|position| *position = (position.as_dvec3() - centre).as_vec3());
        }
        let blob = mesh.store(library);
        Ok(StoredMesh {
            blob,
            positions: MeshData { positions: mesh.positions, ..MeshData::default() },
            binding,
            centre,
        })
    }
}

/// Lists the primitives to draw, and checks their declared sizes against the limits before any mesh is read.
fn list_primitives<'a>(
    resources: &GltfResources<'a>,
    root: DAffine3,
    nodes: &[(usize, DAffine3)],
    warnings: &mut BTreeSet<String>,
) -> Result<Vec<PlacedPrimitive<'a>>, Invalid> {
    let document = resources.document;
    let is_bare = document.nodes.is_empty() && document.scenes.is_empty();
    let bare = (0..if is_bare { document.meshes.len() } else { 0 }).map(|mesh| (mesh, None, root));
    let held = nodes.iter().filter_map(|&(node, transform)| Some((document.nodes[node].mesh?, Some(node), transform)));
    let (mut placed, mut parts, mut primitives, mut implied) = (Vec::new(), 0, 0_u64, 0_u64);
    for (mesh, node, transform) in bare.chain(held) {
        let own = &item(&document.meshes, mesh, "meshes")?.primitives;
        let copies = node.filter(|_| !own.is_empty()).map(|node| {
            copies_of(&document.nodes[node], resources).map_err(|error| error.under(format_args!("nodes[{node}]")))
        });
        let copies: Option<Rc<[DAffine3]>> = copies.transpose()?.flatten().map(Rc::from);
        let count = copies.as_ref().map_or(1, |copies| copies.len());
        let rest_weights: Rc<[f32]> = rest_weights(document, mesh, node)?.into();
        for (index, primitive) in own.iter().enumerate().filter(|_| count > 0) {
            parts += count;
            at_most("", parts, MAX_MODEL_PARTS, "or more placed meshes")?;
            let path = (mesh, index);
            let Some(layout) = PrimitiveLayout::of(primitive, document).map_err(|error| under(error, path))? else {
                warnings.insert("a primitive with no positions, or too few, is left out".to_owned());
                continue;
            };
            primitives = primitives.saturating_add(layout.primitives * count as u64);
            at_most("", primitives, MAX_MODEL_PRIMITIVES, "or more triangles, lines and points")?;
            implied = implied.saturating_add(layout.implied_elements);
            at_most("accessors", implied, MAX_IMPLIED_ELEMENTS, "or more elements without a buffer view")?;
            // Each placement lists its morph targets anew.
            let targets = rest_weights.len() + primitive.targets.as_ref().map_or(0, Vec::len);
            resources.take_bytes(targets as u64 * BYTES_PER_TARGET).map_err(|error| under(error, path))?;
            let (rest_weights, copies) = (rest_weights.clone(), copies.clone());
            placed.push(PlacedPrimitive { node, path, primitive, layout, rest_weights, transform, copies });
        }
    }
    Ok(placed)
}

fn under(error: Invalid, (mesh, primitive): (usize, usize)) -> Invalid {
    error.under(format_args!("meshes[{mesh}].primitives[{primitive}]"))
}
