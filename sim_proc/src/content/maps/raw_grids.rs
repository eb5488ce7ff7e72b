//! Files of bare 16-bit heights: SRTM's `.hgt`, and the `.r16` of terrain editors.

use glam::{DAffine2, DVec2, UVec2, Vec4};

use super::projection::MapPlacement;
use super::raster::{Raster, damaged, height_pixel};
use crate::content::Invalid;

const ARC_SECONDS: usize = 3_600;

/// Reads a tile of one degree: big-endian metres from the north-west corner, with a sample on each of its edges.
pub(super) fn hgt(bytes: Vec<u8>, name: &str) -> Result<Raster, Invalid> {
    let (samples, side) = (bytes.len() / 2, (bytes.len() / 2).isqrt());
    let is_usual =
        |side: usize| side > 1 && (ARC_SECONDS.is_multiple_of(side - 1) || (side - 1).is_multiple_of(ARC_SECONDS));
    // Tiles far from the equator may have every second column.
    let sizes = [[side, side], [ARC_SECONDS / 2 + 1, ARC_SECONDS + 1]];
    let size = sizes.into_iter().find(|[columns, rows]| 2 * columns * rows == bytes.len() && is_usual(*rows));
    let size = size.ok_or_else(|| damaged(format!("it has {samples} heights, where a tile has 1201² or 3601²")))?;
    let size = UVec2::from(size.map(|count| count as u32));
    let placement = south_west_corner(name).map(|corner| {
        let step = DVec2::new(1.0, -1.0) / (size - 1).as_dvec2();
        Some(MapPlacement::in_degrees(DAffine2::from_translation(corner + DVec2::Y) * DAffine2::from_scale(step)))
    });
    let unnamed = || Invalid::new("", "doesn't say where it lies", "give it back its name, such as N44W072.hgt");
    let pixel = move |index: usize| match i16::from_be_bytes([bytes[2 * index], bytes[2 * index + 1]]) {
        i16::MIN => Vec4::ZERO,
        metres => height_pixel(metres.into()),
    };
    Ok(Raster { placement: placement.ok_or_else(unnamed), ..Raster::from_fn(size, pixel) })
}

/// Finds the longitude and latitude in a name such as `N44W072.SRTMGL1.hgt`.
fn south_west_corner(name: &str) -> Option<DVec2> {
    let degrees = |part: &[u8], [positive, negative]: [u8; 2]| {
        let digits = str::from_utf8(&part[1..]).ok().filter(|it| it.bytes().all(|digit| digit.is_ascii_digit()))?;
        let sign = [(positive, 1.0), (negative, -1.0)].into_iter().find(|it| it.0.eq_ignore_ascii_case(&part[0]))?.1;
        Some(sign * digits.parse::<f64>().ok()?)
    };
    let corner = |code: &[u8]| Some(DVec2::new(degrees(&code[3..], *b"EW")?, degrees(&code[..3], *b"NS")?));
    name.as_bytes().windows(7).find_map(corner).filter(|it| it.x.abs() <= 180.0 && (-90.0..90.0).contains(&it.y))
}

/// Reads unsigned little-endian values, which make a square unless a `size` is given.
pub(super) fn r16(bytes: Vec<u8>, size: Option<UVec2>) -> Result<Raster, Invalid> {
    let size = size.unwrap_or(UVec2::splat((bytes.len() / 2).isqrt() as u32));
    if size.as_u64vec2().element_product().checked_mul(2) != Some(bytes.len() as u64) {
        let problem = format!("has {} bytes, which are not {} by {} heights of 16 bits", bytes.len(), size.x, size.y);
        return Err(Invalid::new(
            "",
            problem,
            "give its `size = [columns, rows]`, or export it again if it is truncated",
        ));
    }
    Ok(Raster::from_fn(size, move |at| height_pixel(u16::from_le_bytes([bytes[2 * at], bytes[2 * at + 1]]).into())))
}
