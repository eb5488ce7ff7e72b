//! Merging instances and finer proxies into one proxy mesh.

use std::collections::hash_map::{Entry, HashMap};

use farfield_shm::wire::{BlobId, Bounds, Material};
use glam::{Affine3A, Quat, Vec3};

use super::flat_colour_triangles::{Facet, facets_of};
use super::impostor::{Impostor, add_clustered_boxes};
use super::mesh_island::MeshIsland;
use crate::content::Invalid;
use crate::content::assets::blob_library::Library;
use crate::content::assets::mesh::{MeshData, store_plain_model};
use crate::content::error::{SIZE_RANGE, require, within};
use crate::content::math::vertex_color;

/// The number of recent vertices that are searched for one to share.
const SHARED_VERTICES: usize = 16;

/// One input to a proxy: an instance, or a finer proxy.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ProxyPiece {
    model: BlobId,
    transform: Affine3A,
    tint: Vec3,
    /// The error of a finer proxy, or `None` for an instance.
    error: Option<f32>,
}

impl ProxyPiece {
    /// Describes an instance that is `offset` metres from the proxy's origin, and tinted by a linear RGB `color`.
    pub fn instance(model: BlobId, offset: Vec3, rotation: Quat, scale: Vec3, color: Vec3) -> Self {
        Self {
            model,
            transform: Affine3A::from_scale_rotation_translation(scale, rotation, offset),
            tint: color,
            error: None,
        }
    }

    /// Describes a finer proxy whose origin is `offset` metres from the new one's.
    pub fn proxy(model: BlobId, error: f32, offset: Vec3) -> Self {
        Self { model, transform: Affine3A::from_translation(offset), tint: Vec3::ONE, error: Some(error) }
    }
}

/// A merged mesh, to be drawn with no rotation, scale or tint.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Proxy {
    /// A model blob in the library, or `None` if everything was too small to show.
    pub model: Option<BlobId>,
    /// The geometric error in metres: how far a surface has moved, or the radius of a disc with about the coverage of
    /// anything that was clustered or dropped. It is at least the error of any finer proxy that went in.
    pub error: f32,
    /// The model's bounds, relative to its origin.
    pub bounds: Bounds,
    /// The number of triangles in the model.
    pub triangles: usize,
}

/// Builds proxies. It caches its analysis of each instance's model, so keep one for each thread. The cache doesn't
/// affect the results.
#[derive(Default)]
pub struct ProxyMerger {
    models: HashMap<BlobId, ModelParts>,
}

/// A model's impostor, and its mesh islands.
struct ModelParts {
    whole: Impostor,
    islands: Vec<MeshIsland>,
}

impl ModelParts {
    fn of(model: BlobId, library: &Library) -> Result<Self, Invalid> {
        let facets = facets_of(model, library)?;
        Ok(Self { whole: Impostor::of(&facets), islands: MeshIsland::split(&facets) })
    }
}

impl ProxyMerger {
    /// Merges pieces into one mesh whose error is about `error` metres, and adds it to the library. Doubling the error
    /// from one level of a tree to the next keeps the proxies similar in size.
    ///
    /// Pass an [overlay](Library::overlay) so that the blobs can be freed once they are published.
    pub fn merge_proxy(
        &mut self,
        pieces: impl IntoIterator<Item = ProxyPiece>,
        error: f32,
        library: &Library,
    ) -> Result<Proxy, Invalid> {
        within("error", error, SIZE_RANGE)?;
        let mut builder = ProxyBuilder { target: error, error: 0.0, facets: Vec::new(), impostors: Vec::new() };
        for piece in pieces {
            require(piece.transform.is_finite(), "piece", "is not at a finite place", "leave it out")?;
            match self.models.entry(piece.model) {
                Entry::Occupied(known) => builder.add(&piece, known.into_mut()),
                // A proxy is merged only once, so it is not worth caching.
                Entry::Vacant(_) if piece.error.is_some() => {
                    builder.add(&piece, &mut ModelParts::of(piece.model, library)?)
                }
                Entry::Vacant(slot) => builder.add(&piece, slot.insert(ModelParts::of(piece.model, library)?)),
            }
        }
        add_clustered_boxes(&mut builder.impostors, error, &mut builder.facets);
        let mesh = mesh_of(&builder.facets);
        Ok(Proxy {
            model: (!mesh.indices.is_empty()).then(|| store_plain_model(&mesh, Material::default(), library)),
            error: builder.error,
            bounds: mesh.extent().to_bounds(),
            triangles: mesh.indices.len() / 3,
        })
    }
}

/// The triangles and impostors that have been gathered for a proxy.
struct ProxyBuilder {
    target: f32,
    error: f32,
    facets: Vec<Facet>,
    impostors: Vec<Impostor>,
}

impl ProxyBuilder {
    fn add(&mut self, piece: &ProxyPiece, parts: &mut ModelParts) {
        let inherited = piece.error.unwrap_or(0.0);
        self.error = self.error.max(inherited);
        if parts.islands.is_empty() || self.try_cluster(&parts.whole, piece) {
            return;
        }
        let axes = piece.transform.matrix3;
        let stretch = axes.x_axis.length().max(axes.y_axis.length()).max(axes.z_axis.length());
        let allowed = (self.target - inherited).max(self.target / 2.0) / stretch;
        let order = if axes.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
        for island in &mut parts.islands {
            if self.try_cluster(&island.impostor, piece) {
                continue;
            }
            let (facets, error) = island.simplified_to(allowed);
            self.error = self.error.max(inherited + error * stretch);
            self.facets.extend(facets.iter().map(|facet| Facet {
                corners: order.map(|corner| piece.transform.transform_point3(facet.corners[corner])),
                color: facet.color * piece.tint,
            }));
        }
    }

    /// Queues a piece, or an island of it, for clustering if it is small enough, and returns whether it was.
    fn try_cluster(&mut self, impostor: &Impostor, piece: &ProxyPiece) -> bool {
        let impostor = impostor.placed(&piece.transform, piece.tint);
        let is_small = impostor.is_small_for(self.target);
        if is_small {
            self.impostors.push(impostor);
            self.error = self.error.max(self.target);
        }
        is_small
    }
}

/// Builds a flat-shaded mesh. Consecutive triangles of the same face share their vertices.
fn mesh_of(facets: &[Facet]) -> MeshData {
    // `face` is the index of the current face's first vertex.
    let (mut mesh, mut face) = (MeshData::default(), 0);
    for facet in facets {
        let Some(normal) = facet.area().try_normalize() else { continue };
        // The normal is snapped, so that both halves of a quad get exactly the same one. Adding zero clears −0.
        let (normal, color) = (((normal * 256.0).round() + 0.0).normalize(), vertex_color(facet.color));
        if (mesh.normals.last(), mesh.colors.last()) != (Some(&normal), Some(&color)) {
            face = mesh.positions.len();
        }
        for position in facet.corners {
            let mut recent = (face..mesh.positions.len()).rev().take(SHARED_VERTICES);
            let index = recent.find(|&index| mesh.positions[index] == position).unwrap_or(mesh.positions.len());
            if index == mesh.positions.len() {
                mesh.positions.push(position);
                mesh.normals.push(normal);
                mesh.colors.push(color);
            }
            mesh.indices.push(index as u32);
        }
    }
    mesh
}
