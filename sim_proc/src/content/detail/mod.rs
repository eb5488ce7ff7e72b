//! Proxies: one vertex-coloured mesh that stands in for many instances, or for other proxies.
//!
//! What is large enough to make out is kept, simplified. What is not is pooled with its
//! neighbours, so the number of triangles follows the area covered and not the number of things.

mod clump;
mod paint;
mod speck;

use std::collections::hash_map::{Entry, HashMap};

use farfield_shm::wire::{BlobId, Bounds, Material};
use glam::{Affine3A, Quat, Vec3};

use self::clump::Clump;
use self::paint::{Facet, facets_of};
use self::speck::{Speck, pool};
use super::color::vertex_color;
use super::geometry::{MeshData, store_plain_model};
use super::invalid::{require, within};
use super::rules::SIZES;
use super::{Invalid, Library};

/// How many vertices back a corner looks for one to share.
const SHARED_VERTICES: usize = 16;

/// One thing for a proxy to stand in for: an instance, or a finer proxy.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Piece {
    model: BlobId,
    transform: Affine3A,
    tint: Vec3,
    /// A finer proxy's error.
    error: Option<f32>,
}

impl Piece {
    /// An instance, `offset` metres from the origin of the proxy, tinted by a linear RGB `color`.
    pub fn instance(model: BlobId, offset: Vec3, rotation: Quat, scale: Vec3, color: Vec3) -> Self {
        Self {
            model,
            transform: Affine3A::from_scale_rotation_translation(scale, rotation, offset),
            tint: color,
            error: None,
        }
    }

    /// A finer proxy with this model and error, whose origin is `offset` metres from the new one's.
    pub fn proxy(model: BlobId, error: f32, offset: Vec3) -> Self {
        Self { model, transform: Affine3A::from_translation(offset), tint: Vec3::ONE, error: Some(error) }
    }
}

/// A stand-in, to draw unturned, unscaled and white.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Proxy {
    /// A model blob in the library, unless all was too small to show.
    pub model: Option<BlobId>,
    /// In metres: how far a surface has moved, or the radius of a disc that covers about as much
    /// as anything that was pooled or dropped. It is never less than that of a finer proxy in it.
    pub error: f32,
    /// Holds the model, from its origin.
    pub bounds: Bounds,
    /// How many triangles the model has.
    pub triangles: usize,
}

/// Makes proxies. It remembers what it has worked out about each instance's model, so keep one for
/// each thread that builds them. Its results don't depend on what it has made before.
#[derive(Default)]
pub struct ProxyMerger {
    models: HashMap<BlobId, Anatomy>,
}

/// A model as a whole, and in parts.
struct Anatomy {
    whole: Speck,
    clumps: Vec<Clump>,
}

impl Anatomy {
    fn of(model: BlobId, library: &Library) -> Result<Self, Invalid> {
        let facets = facets_of(model, library)?;
        Ok(Self { whole: Speck::of(&facets), clumps: Clump::split(&facets) })
    }
}

impl ProxyMerger {
    /// Merges pieces into one mesh whose error is about `error` metres, and adds it to the library.
    /// Doubling the error from one level of a tree to the next keeps their proxies alike in size.
    ///
    /// Pass an [overlay](Library::overlay) to let the blobs go once they are published.
    pub fn merge_proxy(
        &mut self,
        pieces: impl IntoIterator<Item = Piece>,
        error: f32,
        library: &Library,
    ) -> Result<Proxy, Invalid> {
        within("error", error, SIZES)?;
        let mut merged = Merged { target: error, error: 0.0, facets: Vec::new(), specks: Vec::new() };
        for piece in pieces {
            require(piece.transform.is_finite(), "piece", "is not at a finite place", "leave it out")?;
            match self.models.entry(piece.model) {
                Entry::Occupied(known) => merged.add(&piece, known.into_mut()),
                // A proxy is merged once, so it is not worth remembering.
                Entry::Vacant(_) if piece.error.is_some() => {
                    merged.add(&piece, &mut Anatomy::of(piece.model, library)?)
                }
                Entry::Vacant(slot) => merged.add(&piece, slot.insert(Anatomy::of(piece.model, library)?)),
            }
        }
        pool(&mut merged.specks, error, &mut merged.facets);
        let mesh = mesh_of(&merged.facets);
        Ok(Proxy {
            model: (!mesh.indices.is_empty()).then(|| store_plain_model(&mesh, Material::default(), library)),
            error: merged.error,
            bounds: mesh.extent().narrowed(),
            triangles: mesh.indices.len() / 3,
        })
    }
}

/// A proxy while it is being made.
struct Merged {
    target: f32,
    error: f32,
    facets: Vec<Facet>,
    specks: Vec<Speck>,
}

impl Merged {
    fn add(&mut self, piece: &Piece, anatomy: &mut Anatomy) {
        let inherited = piece.error.unwrap_or(0.0);
        self.error = self.error.max(inherited);
        if anatomy.clumps.is_empty() || self.pools(&anatomy.whole, piece) {
            return;
        }
        let axes = piece.transform.matrix3;
        let stretch = axes.x_axis.length().max(axes.y_axis.length()).max(axes.z_axis.length());
        let allowed = (self.target - inherited).max(self.target / 2.0) / stretch;
        let order = if axes.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
        for clump in &mut anatomy.clumps {
            if self.pools(&clump.speck, piece) {
                continue;
            }
            let (facets, error) = clump.within(allowed);
            self.error = self.error.max(inherited + error * stretch);
            self.facets.extend(facets.iter().map(|facet| Facet {
                corners: order.map(|corner| piece.transform.transform_point3(facet.corners[corner])),
                color: facet.color * piece.tint,
            }));
        }
    }

    /// Takes a part of a piece for pooling, if it is small enough.
    fn pools(&mut self, speck: &Speck, piece: &Piece) -> bool {
        let speck = speck.placed(&piece.transform, piece.tint);
        let is_small = speck.is_below(self.target);
        if is_small {
            self.specks.push(speck);
            self.error = self.error.max(self.target);
        }
        is_small
    }
}

/// Flat-shaded triangles. The triangles of a face come one after another, and share their vertices.
fn mesh_of(facets: &[Facet]) -> MeshData {
    // The first vertex of the face in hand.
    let (mut mesh, mut face) = (MeshData::default(), 0);
    for facet in facets {
        let Some(normal) = facet.area().try_normalize() else { continue };
        // Snapped, so that both halves of a quad have the very same normal. Adding zero clears −0.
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
