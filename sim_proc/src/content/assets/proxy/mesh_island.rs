//! Mesh islands: the connected parts of a model, each of which is kept, simplified or clustered separately.

use std::collections::BTreeMap;

use glam::Vec3;
use meshopt::{SimplifyOptions, generate_position_remap, simplify, simplify_sloppy};

use super::flat_colour_triangles::Facet;
use super::impostor::{Impostor, MeanColor};
use crate::content::assets::mesh::position_adapter;

/// An island with no more triangles than a box is never simplified.
const BOX_TRIANGLES: usize = 12;

pub(super) struct MeshIsland {
    pub impostor: Impostor,
    facets: Vec<Facet>,
    /// A cache of simplified meshes and their errors, by the base-2 logarithm of the error that was allowed.
    simplified: BTreeMap<i32, (Vec<Facet>, f32)>,
}

impl MeshIsland {
    /// Splits triangles into islands that are connected by shared vertices.
    pub fn split(facets: &[Facet]) -> Vec<Self> {
        let (_, mut parents) = weld(facets);
        // This is union-find, in which each corner starts as a child of the first corner at its position.
        let root = |parents: &mut [u32], mut corner: u32| {
            while parents[corner as usize] != corner {
                parents[corner as usize] = parents[parents[corner as usize] as usize];
                corner = parents[corner as usize];
            }
            corner
        };
        for corner in (0..parents.len() as u32).filter(|corner| corner % 3 != 0) {
            let (a, b) = (root(&mut parents, corner - 1), root(&mut parents, corner));
            parents[a.max(b) as usize] = a.min(b);
        }
        let mut islands: BTreeMap<u32, Vec<Facet>> = BTreeMap::new();
        for (index, facet) in facets.iter().enumerate() {
            islands.entry(root(&mut parents, 3 * index as u32)).or_default().push(*facet);
        }
        islands
            .into_values()
            .map(|facets| Self { impostor: Impostor::of(&facets), facets, simplified: BTreeMap::new() })
            .collect()
    }

    /// Returns a simplified mesh that is within `error` of the island, and its actual error, in the island's units.
    pub fn simplified_to(&mut self, error: f32) -> (&[Facet], f32) {
        if self.facets.len() <= BOX_TRIANGLES {
            return (&self.facets, 0.0);
        }
        let power = libm::ilogbf(error);
        let (facets, error) = self.simplified.entry(power).or_insert_with(|| {
            let (error, size) = (libm::scalbnf(1.0, power), self.impostor.size());
            let middle_side = size.element_sum() - size.max_element() - size.min_element();
            // A box is good enough for something only a few errors across. The simplifier would shrink it, or collapse
            // a tower into a line.
            if size.max_element() <= 4.0 * error {
                (self.impostor.as_box().collect(), size.max_element() / 4.0)
            } else {
                simplify_facets(&self.facets, error.min(middle_side / 6.0))
            }
        });
        (facets, *error)
    }
}

/// Returns every corner's position, and the index of the first corner at that position.
fn weld(facets: &[Facet]) -> (Vec<Vec3>, Vec<u32>) {
    let corners: Vec<Vec3> = facets.iter().flat_map(|facet| facet.corners).collect();
    let firsts = generate_position_remap(&position_adapter(&corners));
    (corners, firsts)
}

fn simplify_facets(facets: &[Facet], limit: f32) -> (Vec<Facet>, f32) {
    let (corners, indices) = weld(facets);
    let (positions, mut error) = (position_adapter(&corners), 0.0);
    // Without `Sparse`, the corners that were welded away would count as seams.
    let options = SimplifyOptions::ErrorAbsolute | SimplifyOptions::Sparse;
    let mut kept = simplify(&indices, &positions, 3 * BOX_TRIANGLES, limit, options, Some(&mut error));
    // Edge collapse can't simplify objects that merely touch, such as a stack of crates.
    if kept.len() > indices.len() / 4 {
        let (width, mut share) = (meshopt::simplify_scale(&positions), 0.0);
        let clustered = simplify_sloppy(&indices, &positions, 0, (limit / width).min(1.0), Some(&mut share));
        if !clustered.is_empty() && clustered.len() < kept.len() / 2 {
            (kept, error) = (clustered, share * width);
        }
    }
    if kept.is_empty() || kept.len() == indices.len() {
        return (facets.to_vec(), 0.0);
    }
    let mut colors = vec![MeanColor::default(); corners.len()];
    for (facet, triangle) in facets.iter().zip(indices.as_chunks::<3>().0) {
        triangle.iter().for_each(|&corner| colors[corner as usize].add(facet.color, facet.area().length()));
    }
    let facet = |triangle: &[u32; 3]| Facet {
        corners: triangle.map(|corner| corners[corner as usize]),
        color: triangle.iter().filter_map(|&corner| colors[corner as usize].get()).sum::<Vec3>() / 3.0,
    };
    (kept.as_chunks().0.iter().map(facet).collect(), error)
}
