//! Where a map's pixels lie, in any coordinate system that has an EPSG code.

use std::f64::consts::PI;

use farfield_shm::coords::{Ellipsoid, Geodetic};
use glam::{DAffine2, DVec2, UVec2};
use proj4rs::Proj;
use proj4rs::transform::transform;

use crate::content::Invalid;

const WGS84: u16 = 4_326;
const WEB_MERCATOR: u16 = 3_857;
/// Degrees by which a datum may differ from WGS 84 and be taken for it: about a centimetre.
const SAME_DATUM: f64 = 1e-7;

/// A *place* here is a longitude and a latitude in degrees. The centre of the first pixel is at (0, 0).
pub(in crate::content) struct MapPlacement {
    map_from_pixel: DAffine2,
    /// The map's system and WGS 84, unless the map's coordinates are places.
    systems: Option<Box<[Proj; 2]>>,
}

impl MapPlacement {
    pub(super) fn in_degrees(map_from_pixel: DAffine2) -> Self {
        Self { map_from_pixel, systems: None }
    }

    /// The map's coordinates are in the system's own unit, unless another is given in metres.
    pub(super) fn in_system(epsg: u16, map_from_pixel: DAffine2, unit: Option<f64>) -> Result<Self, Invalid> {
        let system =
            |code| Proj::from_epsg_code(code).map_err(|error| unknown_projection(&format!("EPSG:{code}: {error}")));
        let own = system(epsg)?;
        let (is_geographic, scale) = (own.is_latlong(), unit.map_or(1.0, |unit| unit / own.to_meter()));
        let map_from_pixel = DAffine2::from_scale(DVec2::splat(scale)) * map_from_pixel;
        let placement = Self { map_from_pixel, systems: Some([own, system(WGS84)?].into()) };
        let corner = map_from_pixel.translation.clamp(DVec2::new(-179.0, -89.0), DVec2::new(179.0, 89.0));
        let shifted = placement.place_of(map_from_pixel.inverse().transform_point2(corner));
        let is_plain = is_geographic && shifted.is_some_and(|place| place.abs_diff_eq(corner, SAME_DATUM));
        Ok(if is_plain { Self::in_degrees(map_from_pixel) } else { placement })
    }

    /// Stretches a map of this `size` between its outer edges: west, south, east and north.
    pub fn within([west, south, east, north]: [f64; 4], size: UVec2) -> Self {
        let east = if east <= west { east + 360.0 } else { east };
        Self::in_degrees(stretched(DVec2::new(west, north), DVec2::new(east - west, south - north), size))
    }

    /// Places a tile of a web map, by its zoom level, column and row.
    pub fn of_web_tile([zoom, x, y]: [u32; 3], size: UVec2) -> Result<Self, Invalid> {
        let half = PI * Ellipsoid::WGS84.radius;
        let tile = DVec2::new(2.0, -2.0) * half / (1_u64 << zoom) as f64;
        let corner = DVec2::new(-half, half) + tile * UVec2::new(x, y).as_dvec2();
        Self::in_system(WEB_MERCATOR, stretched(corner, tile, size), None)
    }

    pub(super) fn is_in_degrees(&self) -> bool {
        self.systems.is_none()
    }

    /// Returns whether the columns run westward, and whether the rows run northward.
    pub fn is_reversed(&self) -> [bool; 2] {
        [self.map_from_pixel.x_axis.x < 0.0, self.map_from_pixel.y_axis.y > 0.0]
    }

    pub(super) fn place_of(&self, pixel: DVec2) -> Option<DVec2> {
        let point = self.map_from_pixel.transform_point2(pixel);
        self.systems.as_deref().map_or(Some(point), |[own, wgs84]| converted(point, own, wgs84))
    }

    pub(super) fn pixel_of(&self, place: DVec2) -> Option<DVec2> {
        let point = self.systems.as_deref().map_or(Some(place), |[own, wgs84]| converted(place, wgs84, own))?;
        Some(self.map_from_pixel.inverse().transform_point2(point))
    }

    /// Returns the metres between columns and between rows, in the middle of a map of this `size` on the Earth.
    pub fn spacing(&self, size: UVec2) -> Result<DVec2, Invalid> {
        let DAffine2 { matrix2: steps, .. } = self.map_from_pixel;
        // Surveyors' projections are true to scale, but Mercator's is so only at the equator.
        let is_true_to_scale = |own: &&Proj| !own.is_latlong() && !matches!(own.projname(), "merc" | "webmerc" | "eqc");
        if let Some(own) = self.systems.as_deref().map(|[own, _]| own).filter(is_true_to_scale) {
            return Ok(DVec2::new(steps.x_axis.length(), steps.y_axis.length()) * own.to_meter());
        }
        let position = |step: DVec2| {
            let place = self.place_of((size - 1).as_dvec2() / 2.0 + step).ok_or_else(off_the_map)?;
            Ok::<_, Invalid>(Ellipsoid::WGS84.position(Geodetic::new(place.y, place.x, 0.0)))
        };
        // It is rounded to a micrometre, so that it doesn't depend on a platform's trigonometry.
        let metres = |step: DVec2| {
            Ok::<_, Invalid>((position(step / 2.0)?.distance(position(step / -2.0)?) * 1e6).round() / 1e6)
        };
        Ok(DVec2::new(metres(DVec2::X)?, metres(DVec2::Y)?))
    }
}

fn stretched(corner: DVec2, extent: DVec2, size: UVec2) -> DAffine2 {
    let step = extent / size.as_dvec2();
    DAffine2::from_translation(corner + step / 2.0) * DAffine2::from_scale(step)
}

fn converted(point: DVec2, from: &Proj, to: &Proj) -> Option<DVec2> {
    let point = if from.is_latlong() { point.map(f64::to_radians) } else { point };
    let mut coordinates = (point.x, point.y, 0.0);
    transform(from, to, &mut coordinates).ok()?;
    let point = DVec2::new(coordinates.0, coordinates.1);
    Some(if to.is_latlong() { point.map(f64::to_degrees) } else { point }).filter(|point| point.is_finite())
}

pub(super) fn unknown_projection(why: &str) -> Invalid {
    Invalid::new("", format!("is in an unknown projection ({why})"), "reproject it with `gdalwarp -t_srs EPSG:4326`")
}

pub(super) fn off_the_map() -> Invalid {
    let help = "check its georeferencing with `gdalinfo`, or reproject it with `gdalwarp -t_srs EPSG:4326`";
    Invalid::new("", "lies where its projection gives no latitude and longitude", help)
}
