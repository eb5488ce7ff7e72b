//! From a latitude and longitude to a map's pixel, by interpolating in a table.
//!
//! A projection is evaluated only when its map is imported. So a tick needs no projection, and every platform finds the
//! same pixel.

use std::ops::Range;

use farfield_shm::coords::Geodetic;
use glam::{DVec2, I64Vec2, UVec2};
use serde::{Deserialize, Serialize};

use super::projection::{MapPlacement, off_the_map};
use crate::content::Invalid;
use crate::content::math::grid_points;

/// The sides of the tables that are tried, until one is within the first of these errors in pixels. Past the second, the
/// map is refused.
const TABLE_SIDES: [usize; 6] = [2, 5, 17, 33, 65, 257];
const ERRORS: [f64; 2] = [0.01, 0.5];
/// The table reaches beyond the map by this many times its shorter side, up to this many degrees.
const MARGIN: [f64; 2] = [2.5, 0.5];
/// The points along each side at which a map's outline is found, and its table is checked.
const PROBES: i64 = 24;
/// Entries are rounded to one over this many pixels, and bounds to one over this many degrees.
const QUANTA: [f64; 2] = [65_536.0, 1_048_576.0];

/// A *place* is a longitude and a latitude in degrees.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Georeference {
    /// The place in the middle of the table, and the degrees from there to its edges.
    pub centre: DVec2,
    pub half: DVec2,
    /// The degrees of a great circle by which the table reaches beyond the map.
    pub margin: f64,
    /// The degrees of a great circle that a pixel spans, along its longer side.
    pub pixel_degrees: f64,
    side: usize,
    /// The pixel at each point of a regular grid of places, from the south-west.
    pixels: Vec<DVec2>,
}

impl Georeference {
    pub fn new(placement: &MapPlacement, size: UVec2) -> Result<Self, Invalid> {
        let probe = |at: I64Vec2| (at.as_dvec2() / PROBES as f64) * size.as_dvec2() - 0.5;
        let probes = grid_points(PROBES + 1, PROBES + 1).map(|at| Some((probe(at), placement.place_of(probe(at))?)));
        let probes = probes.collect::<Option<Vec<_>>>().ok_or_else(off_the_map)?;
        let [mut min, mut max] = outline(placement, &probes, size);
        // A grid of samples from pole to pole has half a pixel beyond each.
        let overhang = (max.y - min.y) / f64::from(size.y);
        if min.y < -90.0 - overhang || max.y > 90.0 + overhang || min.x < -720.0 || max.x > 720.0 {
            return Err(off_the_map());
        }
        let middle = (size - 1).as_dvec2() / 2.0;
        let centre = placement.place_of(middle).ok_or_else(off_the_map)?;
        let span = |step: DVec2| Some(degrees_between(centre, placement.place_of(middle + step)?));
        let pixel = span(DVec2::X).zip(span(DVec2::Y)).map(DVec2::from).ok_or_else(off_the_map)?;
        let margin = (MARGIN[0] * (pixel * size.as_dvec2()).min_element()).min(MARGIN[1]);
        let narrowest = libm::cos(min.y.abs().max(max.y.abs()).min(89.9).to_radians());
        let grown = DVec2::new(margin / narrowest, margin);
        (min, max) = (min - grown, max + grown);
        (min.y, max.y) = (min.y.max(-90.0), max.y.min(90.0));
        let rounded = |degrees: f64| (degrees * QUANTA[1]).ceil() / QUANTA[1];
        let mut table = Self {
            centre: min.midpoint(max).map(rounded),
            half: ((max - min) / 2.0).min(DVec2::splat(180.0)).map(rounded),
            margin: rounded(margin),
            pixel_degrees: f64::from(pixel.max_element() as f32),
            side: 0,
            pixels: Vec::new(),
        };
        let mut error = f64::INFINITY;
        for side in TABLE_SIDES {
            table.fill(placement, side).ok_or_else(off_the_map)?;
            let miss = |&(pixel, place): &(DVec2, DVec2)| table.pixel_at(table.offset_of(place)).distance(pixel);
            error = if placement.is_in_degrees() { 0.0 } else { probes.iter().map(miss).fold(0.0, f64::max) };
            if error <= ERRORS[0] {
                break;
            }
        }
        if error <= ERRORS[1] && table.is_sound() { Ok(table) } else { Err(off_the_map()) }
    }

    fn fill(&mut self, placement: &MapPlacement, side: usize) -> Option<()> {
        let entry = |at: I64Vec2| {
            let place = self.centre + self.half * (at.as_dvec2() * 2.0 / (side - 1) as f64 - 1.0);
            let place = if placement.is_in_degrees() { place } else { place.with_y(place.y.clamp(-90.0, 90.0)) };
            Some((placement.pixel_of(place)? * QUANTA[0]).round() / QUANTA[0])
        };
        (self.side, self.pixels) = (side, grid_points(side as i64, side as i64).map(entry).collect::<Option<_>>()?);
        Some(())
    }

    pub fn is_sound(&self) -> bool {
        (TABLE_SIDES.contains(&self.side) && self.pixels.len() == self.side * self.side)
            && self.pixels.iter().all(|pixel| pixel.abs().cmplt(DVec2::splat(1e12)).all())
            && (self.centre.is_finite() && self.half.is_finite() && self.half.min_element() > 0.0)
            && [self.margin, self.pixel_degrees].iter().all(|degrees| (1e-12..=360.0).contains(degrees))
    }

    /// Returns the degrees from the table's centre to a place, the shorter way round.
    pub fn offset_of(&self, place: DVec2) -> DVec2 {
        DVec2::new(wrapped(place.x - self.centre.x), place.y - self.centre.y)
    }

    /// Returns the pixel at a place, if the table covers it.
    pub fn pixel_of(&self, place: DVec2) -> Option<DVec2> {
        let offset = self.offset_of(place);
        offset.abs().cmple(self.half + 1.0 / QUANTA[1]).all().then(|| self.pixel_at(offset))
    }

    /// Returns the pixel at an offset from the table's centre.
    pub fn pixel_at(&self, offset: DVec2) -> DVec2 {
        let along = (offset / self.half + 1.0) / 2.0 * (self.side - 1) as f64;
        let [(columns, across), (rows, down)] = along.to_array().map(|along| self.lagrange_weights(along));
        let row = |row: usize| -> DVec2 {
            self.pixels[row * self.side..][columns.clone()]
                .iter()
                .zip(across)
                .map(|(pixel, weight)| pixel * weight)
                .sum()
        };
        rows.zip(down).map(|(index, weight)| row(index) * weight).sum()
    }

    /// Returns the entries around a position along one axis, and their weights in the polynomial through them.
    fn lagrange_weights(&self, along: f64) -> (Range<usize>, [f64; 4]) {
        if self.side < 4 {
            return (0..2, [1.0 - along, along, 0.0, 0.0]);
        }
        let first = ((along - 1.0) as usize).min(self.side - 4);
        let [a, b, c, d] = [0.0, 1.0, 2.0, 3.0].map(|node| along - first as f64 - node);
        (first..first + 4, [b * c * d / -6.0, a * c * d / 2.0, a * b * d / -2.0, a * b * c / 6.0])
    }
}

/// Returns the south-west and north-east corners of a map.
fn outline(placement: &MapPlacement, probes: &[(DVec2, DVec2)], size: UVec2) -> [DVec2; 2] {
    let middle = probes[probes.len() / 2].1.x;
    let unwrapped =
        |place: DVec2| if placement.is_in_degrees() { place } else { place.with_x(middle + wrapped(place.x - middle)) };
    let places = probes.iter().map(|&(_, place)| unwrapped(place));
    let mut corners = places.fold([DVec2::INFINITY, DVec2::NEG_INFINITY], |[min, max], it| [min.min(it), max.max(it)]);
    for pole in [-90.0, 90.0].into_iter().filter(|_| !placement.is_in_degrees()) {
        let is_inside = |pixel: DVec2| (pixel.cmpge(DVec2::splat(-0.5)) & pixel.cmple(size.as_dvec2())).all();
        if placement.pixel_of(DVec2::new(0.0, pole)).is_some_and(is_inside) {
            corners = [DVec2::new(-180.0, corners[0].y.min(pole)), DVec2::new(180.0, corners[1].y.max(pole))];
        }
    }
    corners
}

fn wrapped(degrees: f64) -> f64 {
    degrees - 360.0 * (degrees / 360.0).round()
}

fn degrees_between(from: DVec2, to: DVec2) -> f64 {
    let [from, to] = [from, to].map(|place| Geodetic::new(place.y, place.x, 0.0).up());
    from.distance(to).to_degrees()
}
