//! Things too small to make out, which matter only for how much of the picture they cover, and in
//! what colour. Dropping them all would change the colour of a forest, so neighbours are pooled
//! into boxes that cover as much.

use farfield_shm::wire::Bounds;
use glam::{Affine3A, DVec3, Mat3, Vec3};

use super::paint::Facet;
use crate::content::Extent;
use crate::content::geometry::BOX_FACES;

/// How something looks from afar.
#[derive(Clone, Copy)]
pub(super) struct Speck {
    pub bounds: Bounds,
    /// The area that it covers as seen along X, Y and Z.
    pub cover: Vec3,
    /// Its mean colour from above.
    top: Vec3,
    /// Its mean colour from the sides.
    side: Vec3,
}

impl Speck {
    pub fn of(facets: &[Facet]) -> Self {
        let (mut bounds, mut toward, mut away) = (Bounds::EMPTY, Vec3::ZERO, Vec3::ZERO);
        let (mut top, mut side) = (Mean::default(), Mean::default());
        for facet in facets {
            let (area, [a, b, c]) = (facet.area(), facet.corners);
            bounds = bounds.union(Bounds { min: a.min(b).min(c), max: a.max(b).max(c) });
            (toward, away) = (toward + area.max(Vec3::ZERO), away - area.min(Vec3::ZERO));
            // A slope catches less of the sky than the level top that will stand for it.
            top.add(facet.color * (0.4 + 0.6 * area.normalize_or_zero().y), area.y.max(0.0));
            side.add(facet.color, area.x.abs() + area.z.abs());
        }
        let either = top.get().or(side.get()).or(facets.first().map(|facet| facet.color)).unwrap_or_default();
        Self { bounds, cover: toward.max(away).min(faces(bounds)), top: either, side: side.get().unwrap_or(either) }
    }

    pub fn size(&self) -> Vec3 {
        self.bounds.max - self.bounds.min
    }

    /// Whether it is small enough to pool for a proxy of this error: it covers no more than a
    /// square of that radius, and is not a long line either.
    pub fn is_below(&self, error: f32) -> bool {
        self.cover.max_element() <= 4.0 * error * error && self.size().max_element() <= 8.0 * error
    }

    pub fn placed(&self, transform: &Affine3A, tint: Vec3) -> Self {
        let linear = Mat3::from(transform.matrix3);
        let centre = transform.transform_point3(self.bounds.min.midpoint(self.bounds.max));
        let reach = linear.abs() * self.size() / 2.0;
        let Mat3 { x_axis: x, y_axis: y, z_axis: z } = linear;
        // Areas transform by the cofactors, and add up as an ellipsoid's would.
        let seen = [y.cross(z) * self.cover.x, z.cross(x) * self.cover.y, x.cross(y) * self.cover.z];
        let cover = (seen[0] * seen[0] + seen[1] * seen[1] + seen[2] * seen[2]).map(f32::sqrt);
        let top = if y.y > 0.7 * y.length() { self.top } else { self.side };
        Self {
            bounds: Bounds { min: centre - reach, max: centre + reach },
            cover,
            top: top * tint,
            side: self.side * tint,
        }
    }

    /// A box within its bounds that covers as much, standing on their floor.
    pub fn as_box(&self) -> impl Iterator<Item = Facet> + use<> {
        self.box_at(self.bounds.min.midpoint(self.bounds.max).with_y(self.bounds.min.y), self.size())
    }

    /// A box that covers as much, if it can while no larger than `largest`, and that stands as near
    /// to `foot` as the bounds allow. The view from above comes first.
    fn box_at(&self, foot: Vec3, largest: Vec3) -> impl Iterator<Item = Facet> + use<> {
        let cover = self.cover.max(Vec3::splat(1e-4 * self.cover.max_element() + f32::MIN_POSITIVE)).as_dvec3();
        let (largest, volume) = (largest.as_dvec3(), cover.element_product().sqrt());
        let depth = (cover.y / (volume / cover.x).min(largest.x)).min(largest.z);
        let size = DVec3::new(cover.y / depth, volume / cover.y, depth).min(largest);
        let room = Extent::from(self.bounds);
        let min = (foot.as_dvec3() - size.with_y(0.0) / 2.0).min(room.max - size).max(room.min);
        let corners = Extent { min, max: min + size }.corners().map(|corner| corner.as_vec3());
        let colors = [self.side, self.side, self.side, self.top, self.side, self.side];
        BOX_FACES.into_iter().zip(colors).flat_map(move |([a, b, c, d], color)| {
            [[a, b, c], [a, c, d]].map(|triangle| Facet { corners: triangle.map(|corner| corners[corner]), color })
        })
    }

    /// Many as one. They hide each other, so they cover no more than their bounds do.
    fn pooled(specks: &[Self]) -> Self {
        let (mut bounds, mut cover, mut top, mut side) = (Bounds::EMPTY, Vec3::ZERO, Mean::default(), Mean::default());
        for speck in specks {
            (bounds, cover) = (bounds.union(speck.bounds), cover + speck.cover);
            top.add(speck.top, speck.cover.y);
            side.add(speck.side, speck.cover.x + speck.cover.z);
        }
        let (top, side) = (top.get().unwrap_or(specks[0].top), side.get().unwrap_or(specks[0].side));
        Self { bounds, cover: cover.min(faces(bounds)), top, side }
    }
}

/// Adds boxes for specks that are all below `error`, halving the crowd until each part is about as
/// large as a box may be. A part that covers far less than that is dropped.
pub(super) fn pool(specks: &mut [Speck], error: f32, facets: &mut Vec<Facet>) {
    if specks.is_empty() {
        return;
    }
    let (all, quota) = (Speck::pooled(specks), 6.0 * error * error);
    if all.cover.max_element() > quota && specks.len() > 1 {
        let (axis, half) = (all.size().max_position(), specks.len() / 2);
        specks.select_nth_unstable_by(half, |a, b| a.bounds.min[axis].total_cmp(&b.bounds.min[axis]));
        let (near, far) = specks.split_at_mut(half);
        pool(near, error, facets);
        pool(far, error, facets);
    } else if all.cover.max_element() > quota / 16.0 {
        // Where a real one stands, so that it neither floats nor sinks on uneven ground.
        let middle = all.bounds.min + all.bounds.max;
        let distance = |speck: &&Speck| (speck.bounds.min + speck.bounds.max).distance_squared(middle);
        let host = specks.iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(&all).bounds;
        let largest = specks.iter().map(Speck::size).fold(Vec3::splat(3.0 * error), Vec3::max);
        facets.extend(all.box_at(host.min.midpoint(host.max).with_y(host.min.y), largest.min(all.size())));
    }
}

/// The areas of a box's faces, as seen along X, Y and Z.
fn faces(bounds: Bounds) -> Vec3 {
    let size = bounds.max - bounds.min;
    Vec3::new(size.y * size.z, size.z * size.x, size.x * size.y)
}

/// A weighted mean of colours.
#[derive(Clone, Copy, Default)]
pub(super) struct Mean {
    sum: Vec3,
    weight: f32,
}

impl Mean {
    pub fn add(&mut self, color: Vec3, weight: f32) {
        (self.sum, self.weight) = (self.sum + color * weight, self.weight + weight);
    }

    pub fn get(self) -> Option<Vec3> {
        (self.weight > 0.0).then(|| self.sum / self.weight)
    }
}
