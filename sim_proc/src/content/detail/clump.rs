//! The connected parts of a model, each of which is kept, simplified or pooled by itself.

use std::collections::BTreeMap;

use glam::Vec3;
use meshopt::{SimplifyOptions, generate_position_remap, simplify, simplify_sloppy};

use super::paint::Facet;
use super::speck::{Mean, Speck};
use crate::content::geometry::adapter;

/// A clump of no more triangles than a box has is never simplified.
const BOX_TRIANGLES: usize = 12;

pub(super) struct Clump {
    pub speck: Speck,
    facets: Vec<Facet>,
    /// Its simplified forms and their errors, by the power of two that they had to stay within.
    simplified: BTreeMap<i32, (Vec<Facet>, f32)>,
}

impl Clump {
    /// Splits triangles into those that share corners.
    pub fn split(facets: &[Facet]) -> Vec<Self> {
        let (_, mut parents) = weld(facets);
        // Union-find, in which each corner starts as the child of the first at its position.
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
        let mut clumps: BTreeMap<u32, Vec<Facet>> = BTreeMap::new();
        for (index, facet) in facets.iter().enumerate() {
            clumps.entry(root(&mut parents, 3 * index as u32)).or_default().push(*facet);
        }
        clumps
            .into_values()
            .map(|facets| Self { speck: Speck::of(&facets), facets, simplified: BTreeMap::new() })
            .collect()
    }

    /// Few triangles that are within `error` of it, and how far they do stray, in its own units.
    pub fn within(&mut self, error: f32) -> (&[Facet], f32) {
        if self.facets.len() <= BOX_TRIANGLES {
            return (&self.facets, 0.0);
        }
        let power = libm::ilogbf(error);
        let (facets, error) = self.simplified.entry(power).or_insert_with(|| {
            let (error, size) = (libm::scalbnf(1.0, power), self.speck.size());
            let middle_side = size.element_sum() - size.max_element() - size.min_element();
            // A box is as good as anything for what is only a few errors across, and a simplifier
            // would shrink it, or make a line of a tower.
            if size.max_element() <= 4.0 * error {
                (self.speck.as_box().collect(), size.max_element() / 4.0)
            } else {
                reduce(&self.facets, error.min(middle_side / 6.0))
            }
        });
        (facets, *error)
    }
}

/// Every corner, and for each the first that has its position.
fn weld(facets: &[Facet]) -> (Vec<Vec3>, Vec<u32>) {
    let corners: Vec<Vec3> = facets.iter().flat_map(|facet| facet.corners).collect();
    let firsts = generate_position_remap(&adapter(&corners));
    (corners, firsts)
}

fn reduce(facets: &[Facet], limit: f32) -> (Vec<Facet>, f32) {
    let (corners, indices) = weld(facets);
    let (positions, mut error) = (adapter(&corners), 0.0);
    // Sparse, or the corners that were welded away would count as seams.
    let options = SimplifyOptions::ErrorAbsolute | SimplifyOptions::Sparse;
    let mut kept = simplify(&indices, &positions, 3 * BOX_TRIANGLES, limit, options, Some(&mut error));
    // Collapsing edges gets nowhere with things that merely touch, such as a stack of crates.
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
    let mut colors = vec![Mean::default(); corners.len()];
    for (facet, triangle) in facets.iter().zip(indices.as_chunks::<3>().0) {
        triangle.iter().for_each(|&corner| colors[corner as usize].add(facet.color, facet.area().length()));
    }
    let facet = |triangle: &[u32; 3]| Facet {
        corners: triangle.map(|corner| corners[corner as usize]),
        color: triangle.iter().filter_map(|&corner| colors[corner as usize].get()).sum::<Vec3>() / 3.0,
    };
    (kept.as_chunks().0.iter().map(facet).collect(), error)
}
