//! One file of elevation or imagery, as a planet has it.

use farfield_shm::coords::Geodetic;
use farfield_shm::wire::BlobId;
use glam::{DVec2, DVec3, I64Vec2, UVec2, Vec4};
use serde::{Deserialize, Serialize};

use super::georeference::Georeference;
use super::projection::MapPlacement;
use super::pyramid::{LevelReader, MapKind, Pyramid, store_pyramid};
use super::raster::Raster;
use crate::content::error::require;
use crate::content::math::grid_points;
use crate::content::{Invalid, Library};

/// The payload of a layer's blob, which refers to its pages. It is in saves, as postcard.
#[derive(Serialize, Deserialize)]
enum SavedLayer {
    First { kind: MapKind, size: UVec2, georeference: Georeference },
}

#[derive(Debug)]
pub(in crate::content) struct MapLayer {
    georeference: Georeference,
    pub(super) pyramid: Pyramid,
    /// The one pixel that stands for all of it.
    pub(super) summary: Vec4,
    /// The unit direction of its middle, and the radians from there within which all that it affects lies.
    cap: (DVec3, f64),
}

impl MapLayer {
    /// Stores a raster that lies at `placement`, and returns the layer's blob.
    pub fn store(
        mut raster: Raster,
        placement: &MapPlacement,
        kind: MapKind,
        library: &Library,
    ) -> Result<BlobId, Invalid> {
        require(raster.size.min_element() >= 2, "", "is less than 2 pixels across", "use a larger one")?;
        let georeference = Georeference::new(placement, raster.size)?;
        let pages = store_pyramid(&mut raster, kind, library)?;
        let saved =
            postcard::to_stdvec(&SavedLayer::First { kind, size: raster.size, georeference }).expect("plain data");
        Ok(library.add_streamed(&pages, &saved))
    }

    pub fn open(id: BlobId, wanted: MapKind, library: &Library) -> Result<Self, Invalid> {
        let blob = library.streamed(id, "")?;
        let open = || {
            let SavedLayer::First { kind, size, georeference } = postcard::from_bytes(blob.payload()).ok()?;
            let pyramid = Pyramid::new(kind, size, blob.references(), library)?;
            let Georeference { centre, half, .. } = georeference;
            let summary = pyramid.level(pyramid.top_level()).pixel(I64Vec2::ZERO);
            let cap = (Geodetic::new(centre.y, centre.x, 0.0).up(), half.element_sum().to_radians());
            let is_sound = kind == wanted && georeference.is_sound() && summary.is_finite();
            is_sound.then_some(Self { georeference, pyramid, summary, cap })
        };
        open().ok_or_else(|| Invalid::new("", "names a blob that is not a sound map", "load its scene again"))
    }

    /// Opens some layers, and sorts them so that finer ones come later.
    pub(super) fn open_all(ids: &[BlobId], kind: MapKind, library: &Library) -> Result<Vec<Self>, Invalid> {
        let mut layers = ids.iter().map(|&id| Self::open(id, kind, library)).collect::<Result<Vec<_>, _>>()?;
        layers.sort_by(|a, b| b.pixel_angle().total_cmp(&a.pixel_angle()));
        Ok(layers)
    }

    /// Returns the radians that a pixel spans.
    pub fn pixel_angle(&self) -> f64 {
        self.georeference.pixel_degrees.to_radians()
    }

    /// Returns the unit direction of its middle, and about the radians across it.
    pub fn footprint(&self) -> (DVec3, f64) {
        (self.cap.0, self.pixel_angle() * f64::from(self.pyramid.size().max_element()))
    }

    /// Returns its least and greatest height, unless it has no data at all.
    pub fn heights(&self) -> Option<[f64; 2]> {
        (self.summary.w > 0.0).then(|| [self.summary.y, self.summary.z].map(f64::from))
    }

    /// Returns the radians beyond its edges to which it may be extended.
    pub(super) fn margin(&self) -> f64 {
        self.georeference.margin.to_radians()
    }

    /// Returns whether it may affect anything within `angle` radians of a unit direction.
    pub(super) fn is_near(&self, direction: DVec3, angle: f64) -> bool {
        direction.distance(self.cap.0) <= self.cap.1 + angle
    }

    pub(super) fn pixel_of(&self, place: Geodetic) -> Option<DVec2> {
        self.georeference.pixel_of(DVec2::new(place.longitude, place.latitude))
    }

    /// Returns the share of a square around a pixel, `width` radians across, that has data. The shares of files that lie
    /// edge to edge add up to 1.
    pub(super) fn share_around(&self, pixel: DVec2, width: f64) -> f64 {
        let (size, side, level) = (self.pyramid.size().as_dvec2(), width / self.pixel_angle(), self.level_for(width));
        let overlap =
            ((pixel + 0.5 + side / 2.0).min(size) - (pixel + 0.5 - side / 2.0).max(DVec2::ZERO)).max(DVec2::ZERO);
        // The level's coverage also falls off at the file's edges, which the overlap has counted already.
        let (inside, scale) = (pixel.clamp(DVec2::ZERO, size - 1.0), (1_u64 << level) as f64);
        let own = (inside + 0.5) / scale - 0.5;
        let whole = |index: DVec2| (size / scale - index).min(index + 1.0).clamp(DVec2::ZERO, DVec2::ONE);
        let (first, second) = (whole(own.floor()), whole(own.floor() + 1.0));
        let most = (first + (second - first) * (own - own.floor())).element_product();
        (overlap / side).element_product() * (self.pyramid.level(level).bilinear(inside).w / most).min(1.0)
    }

    /// Returns the level that suits samples `step` radians apart.
    pub(super) fn level_for(&self, step: f64) -> usize {
        (((step / self.pixel_angle()) as u64).checked_ilog2().unwrap_or(0) as usize).min(self.pyramid.top_level())
    }

    pub(super) fn reader(&self, step: f64) -> LevelReader<'_> {
        self.pyramid.level(self.level_for(step))
    }

    /// Returns bounds on the pixels within `angle` radians of a place, and whether the layer may affect all of those
    /// places. It is `None` if it affects none.
    pub(super) fn pixels_around(&self, place: Geodetic, angle: f64) -> Option<([DVec2; 2], bool)> {
        let (table, degrees) = (&self.georeference, angle.to_degrees());
        let offset = table.offset_of(DVec2::new(place.longitude, place.latitude));
        let across = degrees / libm::cos((place.latitude.abs() + degrees).min(90.0).to_radians()).max(1e-9);
        let reach = DVec2::new(across, degrees);
        let [mut min, mut max] = [offset - reach, offset + reach];
        if offset.x.abs() + across > 180.0 {
            (min.x, max.x) = (-180.0, 180.0);
        }
        let is_inside = (min.cmpge(-table.half) & max.cmple(table.half)).all();
        let (min, max) = (min.max(-table.half), max.min(table.half));
        if min.cmpgt(max).any() {
            return None;
        }
        // The outline is curved, and the more so the more longitudes it spans.
        let steps = 2 + ((max.x - min.x) / 20.0) as i64;
        let pixel = |at: I64Vec2| table.pixel_at(min + (max - min) * at.as_dvec2() / DVec2::new(steps as f64, 2.0));
        let [low, high] = grid_points(steps + 1, 3)
            .map(pixel)
            .fold([DVec2::INFINITY, DVec2::NEG_INFINITY], |[low, high], it| [low.min(it), high.max(it)]);
        let bulge = 0.03 * (high - low).max_element();
        Some(([low - bulge, high + bulge], is_inside))
    }
}
