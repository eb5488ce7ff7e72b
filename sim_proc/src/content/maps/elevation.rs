//! The heights of a planet's elevation files, blended with each other and with the land around them.

use farfield_shm::coords::Geodetic;
use farfield_shm::wire::BlobId;
use glam::{DVec2, DVec3, I64Vec2};

use super::layer::MapLayer;
use super::pyramid::MapKind;
use crate::content::math::{grid_points, smoothstep};
use crate::content::{Invalid, Library};

/// A file fades into the land around it over about this many times its greatest height.
const FADE_IN_HEIGHTS: f64 = 8.0;
/// Over a coarser file, it fades in over half this many of its own pixels.
const FEATHER_PIXELS: f64 = 16.0;
/// The spline between pixels may pass their range by this share of it.
const OVERSHOOT: f64 = 0.29;

#[derive(Debug, Default)]
pub(in crate::content) struct Elevation {
    /// Each with the coarsest level that extends it. Finer ones come later, and win.
    layers: Vec<(MapLayer, usize)>,
}

/// What the files say of one place.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::content) struct ElevationSample {
    pub height: f64,
    /// The share of the land's height that `height` replaces: 1 on the files, and 0 far from them.
    pub weight: f64,
    /// How far the detail that was left out may differ from `height`, in metres.
    pub error: f64,
}

impl Elevation {
    pub fn open(ids: &[BlobId], radius: f64, library: &Library) -> Result<Self, Invalid> {
        let with_fade = |layer: MapLayer| {
            let highest = layer.heights().map_or(0.0, |[low, high]| high.max(-low));
            // A level reaches from half a pixel to a pixel and a half beyond the edge, and is rounded down.
            let angle =
                (4.0 * FADE_IN_HEIGHTS * highest / radius).max(8.0 * layer.pixel_angle()).min(layer.margin() / 1.5);
            let level = layer.level_for(angle);
            (layer, level)
        };
        Ok(Self { layers: MapLayer::open_all(ids, MapKind::Elevation, library)?.into_iter().map(with_fade).collect() })
    }

    pub fn layers(&self) -> impl DoubleEndedIterator<Item = &MapLayer> {
        self.layers.iter().map(|(layer, _)| layer)
    }

    /// Returns bounds on all of its heights, if it has any.
    pub fn range(&self) -> Option<[f64; 2]> {
        self.layers().filter_map(MapLayer::heights).reduce(union).map(with_overshoot)
    }

    /// Samples at a unit `direction`, leaving out detail that is too fine for samples `step` radians apart.
    pub fn sample(&self, direction: DVec3, step: f64) -> ElevationSample {
        let mut near = self.layers.iter().filter(|(layer, _)| layer.is_near(direction, 0.0)).peekable();
        if near.peek().is_none() {
            return ElevationSample::default();
        }
        let place = Geodetic::facing(direction, 0.0);
        let located = near.filter_map(|(layer, fade_level)| Some((layer, *fade_level, layer.pixel_of(place)?)));
        let own = located.clone().fold(ElevationSample::default(), |below, (layer, _, pixel)| {
            let mut sample = measured(layer, pixel, step);
            if below.weight > 0.0 && sample.weight > 0.0 {
                let width = (layer.pixel_angle() * FEATHER_PIXELS).max(step);
                let share = |other: &MapLayer, pixel| other.share_around(pixel, width);
                // Where other files carry on from its edge, it has no edge to soften.
                let others = located.clone().filter(|other| !std::ptr::eq(other.0, layer));
                let beside: f64 = others.map(|(other, _, pixel)| share(other, pixel)).filter(|&it| it < 0.999).sum();
                sample.weight *= 1.0 - below.weight * smoothstep(0.98, 0.5, share(layer, pixel) + beside);
            }
            below.under(sample)
        });
        if own.weight >= 1.0 {
            return own;
        }
        // Beside and between the files, the one that is nearest counts the most.
        let (mut sum, mut total, mut weight) = (0.0, 0.0, 0.0_f64);
        for beyond in located.map(|(layer, last, pixel)| extended(layer, pixel, layer.level_for(step), last)) {
            let nearness = beyond.weight / (1.001 - beyond.weight);
            (sum, total, weight) = (sum + beyond.height * nearness, total + nearness, weight.max(beyond.weight));
        }
        if total > 0.0 { ElevationSample { height: sum / total, weight, error: 0.0 }.under(own) } else { own }
    }

    /// Returns bounds on the heights that the files give within `angle` radians of a unit direction, and whether they
    /// replace all of the land there. It is `None` if they affect none of it.
    pub fn range_around(&self, direction: DVec3, angle: f64) -> Option<([f64; 2], bool)> {
        let mut near = self.layers().filter(|layer| layer.is_near(direction, angle)).peekable();
        near.peek()?;
        let (place, mut covered, mut all) = (Geodetic::facing(direction, 0.0), None, None);
        let mut is_whole = false;
        for layer in near {
            let Some((pixels, is_inside)) = layer.pixels_around(place, angle) else { continue };
            let (range, is_full) = range_of(layer, pixels);
            is_whole |= is_inside && is_full;
            covered = covered.into_iter().chain(range).reduce(union);
            all = all.into_iter().chain(layer.heights()).reduce(union);
        }
        Some((with_overshoot(if is_whole { covered } else { all }?), is_whole))
    }
}

impl ElevationSample {
    /// Lays another sample over this one.
    fn under(self, top: Self) -> Self {
        let left = self.weight * (1.0 - top.weight);
        if left + top.weight <= 0.0 {
            return self;
        }
        let mix = |below: f64, above: f64| above + (below - above) * left / (left + top.weight);
        let weight = if self.weight >= 1.0 { 1.0 } else { left + top.weight };
        Self { height: mix(self.height, top.height), weight, error: mix(self.error, top.error) }
    }
}

/// Returns a file's own height at a pixel. It counts fully out to the edges of its pixels.
fn measured(layer: &MapLayer, pixel: DVec2, step: f64) -> ElevationSample {
    let (level, mut reader) = (layer.level_for(step), layer.reader(step));
    let smooth = (level == 0).then(|| reader.bicubic(pixel)).flatten();
    smooth.map(|height| ElevationSample { height, weight: 1.0, error: 0.0 }).unwrap_or_else(|| {
        let mean = reader.bilinear(pixel);
        ElevationSample { height: mean.x, weight: (2.0 * mean.w).min(1.0), error: (mean.z - mean.y) / 2.0 }
    })
}

/// Fills a void, or extends a file beyond its edge, from ever coarser levels: the farther from the data, the smoother.
fn extended(layer: &MapLayer, pixel: DVec2, first: usize, last: usize) -> ElevationSample {
    let levels = (first.min(last)..=last).rev().map(|level| layer.pyramid.level(level).bilinear(pixel));
    let filled = levels.fold(ElevationSample::default(), |coarser, mean| {
        coarser.under(ElevationSample { height: mean.x, weight: (2.0 * mean.w).min(1.0), error: 0.0 })
    });
    ElevationSample { weight: smoothstep(0.0, 1.0, filled.weight), ..filled }
}

/// Returns bounds on the heights between two pixels, and whether all of those have data.
fn range_of(layer: &MapLayer, [min, max]: [DVec2; 2]) -> (Option<[f64; 2]>, bool) {
    // The spline reads two pixels to each side.
    let ends = [min - 1.0, max + 2.0].map(|end| end.floor().as_i64vec2());
    let [first, last] = ends.map(|end| end.clamp(I64Vec2::NEG_ONE, layer.pyramid.size().as_i64vec2()));
    let level = ((last - first).max_element() / 2).max(1).ilog2().min(layer.pyramid.top_level() as u32);
    let (mut reader, first, count) =
        (layer.pyramid.level(level as usize), first >> level, (last >> level) - (first >> level) + 1);
    let (mut range, mut is_full) = (None, true);
    for pixel in grid_points(count.x, count.y).map(|at| reader.pixel(first + at)) {
        is_full &= pixel.w == 1.0;
        range = range.into_iter().chain((pixel.w > 0.0).then(|| [pixel.y, pixel.z].map(f64::from))).reduce(union);
    }
    (range, is_full)
}

fn union([low, high]: [f64; 2], [other_low, other_high]: [f64; 2]) -> [f64; 2] {
    [low.min(other_low), high.max(other_high)]
}

fn with_overshoot([low, high]: [f64; 2]) -> [f64; 2] {
    [low - OVERSHOOT * (high - low), high + OVERSHOOT * (high - low)]
}
