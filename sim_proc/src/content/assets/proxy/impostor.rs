//! Box impostors for objects that are too small to make out.
//!
//! Only the screen coverage and colour of such objects matter. Dropping them would change the colour of a forest, so
//! neighbours are clustered into boxes with the same coverage.

use farfield_shm::wire::Bounds;
use glam::{Affine3A, DVec3, Mat3, Vec3};

use super::flat_colour_triangles::Facet;
use crate::content::Extent;
use crate::content::assets::mesh::BOX_FACES;

/// The bounds, coverage and mean colours of an object, as seen from far away.
#[derive(Clone, Copy)]
pub(super) struct Impostor {
    pub bounds: Bounds,
    /// The projected area along X, Y and Z.
    pub coverage: Vec3,
    /// The mean colour from above.
    top: Vec3,
    /// The mean colour from the sides.
    side: Vec3,
}

impl Impostor {
    pub fn of(facets: &[Facet]) -> Self {
        let (mut bounds, mut toward, mut away) = (Bounds::EMPTY, Vec3::ZERO, Vec3::ZERO);
        let (mut top, mut side) = (MeanColor::default(), MeanColor::default());
        for facet in facets {
            let (area, [a, b, c]) = (facet.area(), facet.corners);
            bounds = bounds.union(Bounds { min: a.min(b).min(c), max: a.max(b).max(c) });
            (toward, away) = (toward + area.max(Vec3::ZERO), away - area.min(Vec3::ZERO));
            // A slope gets less light from the sky than the flat top of the box that replaces it.
            top.add(facet.color * (0.4 + 0.6 * area.normalize_or_zero().y), area.y.max(0.0));
            side.add(facet.color, area.x.abs() + area.z.abs());
        }
        let either = top.get().or(side.get()).or(facets.first().map(|facet| facet.color)).unwrap_or_default();
        Self {
            bounds,
            coverage: toward.max(away).min(face_areas(bounds)),
            top: either,
            side: side.get().unwrap_or(either),
        }
    }

    pub fn size(&self) -> Vec3 {
        self.bounds.max - self.bounds.min
    }

    /// Returns whether the object can be clustered in a proxy with this error: it covers no more than a square of that
    /// half-width, and is not long and thin.
    pub fn is_small_for(&self, error: f32) -> bool {
        self.coverage.max_element() <= 4.0 * error * error && self.size().max_element() <= 8.0 * error
    }

    pub fn placed(&self, transform: &Affine3A, tint: Vec3) -> Self {
        let linear = Mat3::from(transform.matrix3);
        let centre = transform.transform_point3(self.bounds.min.midpoint(self.bounds.max));
        let reach = linear.abs() * self.size() / 2.0;
        let Mat3 { x_axis: x, y_axis: y, z_axis: z } = linear;
        // Areas transform by the matrix's cofactors, and are combined as an ellipsoid's would be.
        let seen = [y.cross(z) * self.coverage.x, z.cross(x) * self.coverage.y, x.cross(y) * self.coverage.z];
        let coverage = (seen[0] * seen[0] + seen[1] * seen[1] + seen[2] * seen[2]).map(f32::sqrt);
        let top = if y.y > 0.7 * y.length() { self.top } else { self.side };
        Self {
            bounds: Bounds { min: centre - reach, max: centre + reach },
            coverage,
            top: top * tint,
            side: self.side * tint,
        }
    }

    /// Returns a box with the same coverage, which stands on the bottom of the bounds.
    pub fn as_box(&self) -> impl Iterator<Item = Facet> + use<> {
        self.box_at(self.bounds.min.midpoint(self.bounds.max).with_y(self.bounds.min.y), self.size())
    }

    /// Returns a box with the same coverage, as far as `largest` allows, that stands as near to `base` as the bounds
    /// allow. Coverage from above has priority.
    fn box_at(&self, base: Vec3, largest: Vec3) -> impl Iterator<Item = Facet> + use<> {
        let coverage =
            self.coverage.max(Vec3::splat(1e-4 * self.coverage.max_element() + f32::MIN_POSITIVE)).as_dvec3();
        let (largest, volume) = (largest.as_dvec3(), coverage.element_product().sqrt());
        let depth = (coverage.y / (volume / coverage.x).min(largest.x)).min(largest.z);
        let size = DVec3::new(coverage.y / depth, volume / coverage.y, depth).min(largest);
        let limits = Extent::from(self.bounds);
        let min = (base.as_dvec3() - size.with_y(0.0) / 2.0).min(limits.max - size).max(limits.min);
        let corners = Extent { min, max: min + size }.corners().map(|corner| corner.as_vec3());
        let colors = [self.side, self.side, self.side, self.top, self.side, self.side];
        BOX_FACES.into_iter().zip(colors).flat_map(move |([a, b, c, d], color)| {
            [[a, b, c], [a, c, d]].map(|triangle| Facet { corners: triangle.map(|corner| corners[corner]), color })
        })
    }

    /// Merges several impostors. They occlude each other, so the coverage is limited to that of their bounds.
    fn combined(impostors: &[Self]) -> Self {
        let (mut bounds, mut coverage, mut top, mut side) =
            (Bounds::EMPTY, Vec3::ZERO, MeanColor::default(), MeanColor::default());
        for impostor in impostors {
            (bounds, coverage) = (bounds.union(impostor.bounds), coverage + impostor.coverage);
            top.add(impostor.top, impostor.coverage.y);
            side.add(impostor.side, impostor.coverage.x + impostor.coverage.z);
        }
        let (top, side) = (top.get().unwrap_or(impostors[0].top), side.get().unwrap_or(impostors[0].side));
        Self { bounds, coverage: coverage.min(face_areas(bounds)), top, side }
    }
}

/// Adds boxes for impostors that are all small for `error`. The set is split in half until each cluster fits one box,
/// and clusters with very little coverage are dropped.
pub(super) fn add_clustered_boxes(impostors: &mut [Impostor], error: f32, facets: &mut Vec<Facet>) {
    if impostors.is_empty() {
        return;
    }
    let (all, max_coverage) = (Impostor::combined(impostors), 6.0 * error * error);
    if all.coverage.max_element() > max_coverage && impostors.len() > 1 {
        let (axis, half) = (all.size().max_position(), impostors.len() / 2);
        impostors.select_nth_unstable_by(half, |a, b| a.bounds.min[axis].total_cmp(&b.bounds.min[axis]));
        let (near, far) = impostors.split_at_mut(half);
        add_clustered_boxes(near, error, facets);
        add_clustered_boxes(far, error, facets);
    } else if all.coverage.max_element() > max_coverage / 16.0 {
        // The box stands where a real object does, so that it neither floats nor sinks on uneven ground.
        let middle = all.bounds.min + all.bounds.max;
        let distance = |impostor: &&Impostor| (impostor.bounds.min + impostor.bounds.max).distance_squared(middle);
        let nearest_bounds = impostors.iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(&all).bounds;
        let largest = impostors.iter().map(Impostor::size).fold(Vec3::splat(3.0 * error), Vec3::max);
        facets.extend(all.box_at(
            nearest_bounds.min.midpoint(nearest_bounds.max).with_y(nearest_bounds.min.y),
            largest.min(all.size()),
        ));
    }
}

/// Returns the areas of a box's faces, as seen along X, Y and Z.
fn face_areas(bounds: Bounds) -> Vec3 {
    let size = bounds.max - bounds.min;
    Vec3::new(size.y * size.z, size.z * size.x, size.x * size.y)
}

/// A weighted mean of colours.
#[derive(Clone, Copy, Default)]
pub(super) struct MeanColor {
    sum: Vec3,
    weight: f32,
}

impl MeanColor {
    pub fn add(&mut self, color: Vec3, weight: f32) {
        (self.sum, self.weight) = (self.sum + color * weight, self.weight + weight);
    }

    pub fn get(self) -> Option<Vec3> {
        (self.weight > 0.0).then(|| self.sum / self.weight)
    }
}
