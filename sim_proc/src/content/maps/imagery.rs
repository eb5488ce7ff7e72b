//! The colours of a planet's imagery files.

use farfield_shm::coords::Geodetic;
use farfield_shm::wire::BlobId;
use glam::{DVec3, DVec4};

use super::layer::MapLayer;
use super::pyramid::MapKind;
use crate::content::math::smoothstep;
use crate::content::{Invalid, Library};

/// A file fades in over this share of its shorter side, unless another file carries on from its edge.
const FEATHER: f64 = 0.03;

#[derive(Debug, Default)]
pub(in crate::content) struct Imagery {
    /// Finer ones come later, and win.
    layers: Vec<MapLayer>,
}

impl Imagery {
    pub fn open(ids: &[BlobId], library: &Library) -> Result<Self, Invalid> {
        Ok(Self { layers: MapLayer::open_all(ids, MapKind::Imagery, library)? })
    }

    pub fn layers(&self) -> impl DoubleEndedIterator<Item = &MapLayer> {
        self.layers.iter()
    }

    /// Returns a function that samples directions `step` radians apart, within `angle` radians of `middle`, unless no
    /// file is near. It gives an sRGB colour from 0 to 255, and the share of the land's own colour that this replaces.
    pub fn sampler(&self, middle: DVec3, angle: f64, step: f64) -> Option<impl FnMut(DVec3) -> DVec4> {
        let place = Geodetic::facing(middle, 0.0);
        let near = self.layers.iter().filter(|it| it.is_near(middle, 2.0 * angle + it.footprint().1 * FEATHER));
        let mut readers = Vec::from_iter(near.filter(|it| it.pixels_around(place, angle).is_some()).map(|layer| {
            let feather = FEATHER * layer.pixel_angle() * f64::from(layer.pyramid.size().min_element());
            // A map of the whole globe has no edge.
            let has_edge = layer.footprint().1 < 6.0;
            (
                layer,
                layer.reader(step),
                has_edge.then(|| layer.reader(step.max(2.0 * feather.min(layer.margin() / 3.0)))),
            )
        }));
        (!readers.is_empty()).then_some(move |direction: DVec3| {
            let (place, mut color, mut surrounded) = (Geodetic::facing(direction, 0.0), DVec4::ZERO, 0.0);
            for (layer, fine, coarse) in &mut readers {
                let Some(pixel) = layer.pixel_of(place) else { continue };
                let own = fine.bilinear(pixel);
                color = color.lerp(own.with_w(1.0), (2.0 * own.w).min(1.0));
                surrounded += coarse.as_mut().map_or(1.0, |coarse| coarse.bilinear(pixel).w);
            }
            if color.w > 0.0 { (color / color.w).with_w(color.w * smoothstep(0.45, 0.85, surrounded)) } else { color }
        })
    }
}
