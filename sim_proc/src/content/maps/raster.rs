//! A grid of heights or colours that is read a row at a time, whatever file it comes from.

use glam::{UVec2, Vec4};

use super::projection::MapPlacement;
use crate::content::Invalid;

/// Fills in the next row.
type RowReader = Box<dyn FnMut(&mut [Vec4]) -> Result<(), Invalid>>;

/// A pixel's `w` is its coverage, which is 0 where the file has no data. Before that it has an sRGB colour from 0 to 255,
/// or a height in metres with the least and the greatest height that it stands for.
pub(in crate::content) struct Raster {
    /// The number of columns and of rows.
    pub size: UVec2,
    /// Where it lies, if its file says. An error matters only to a caller who needs to know.
    pub placement: Result<Option<MapPlacement>, Invalid>,
    pub next_row: RowReader,
}

impl Raster {
    /// Returns a raster with no placement, whose pixels `pixel` gives by their index in row-major order.
    pub(super) fn from_fn(size: UVec2, pixel: impl Fn(usize) -> Vec4 + 'static) -> Self {
        let mut indices = 0..;
        let next_row = move |row: &mut [Vec4]| {
            row.iter_mut().zip(&mut indices).for_each(|(out, index)| *out = pixel(index));
            Ok(())
        };
        Self { size, placement: Ok(None), next_row: Box::new(next_row) }
    }

    /// Multiplies its heights by a positive factor.
    pub fn scaled(mut self, factor: f64) -> Self {
        let next_row = move |row: &mut [Vec4]| {
            (self.next_row)(row)?;
            row.iter_mut().for_each(|pixel| *pixel = (pixel.truncate().as_dvec3() * factor).as_vec3().extend(pixel.w));
            Ok(())
        };
        Self { next_row: Box::new(next_row), ..self }
    }
}

pub(super) fn height_pixel(metres: f32) -> Vec4 {
    if metres.is_finite() { Vec4::new(metres, metres, metres, 1.0) } else { Vec4::ZERO }
}

pub(super) fn damaged(why: impl std::fmt::Display) -> Invalid {
    Invalid::new("", format!("is truncated or damaged ({why})"), "download or export it again")
}
