//! The tags with which GeoTIFF and GDAL say where a file lies, and what its values mean.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::BufReader;

use glam::{DAffine2, DVec2};
use tiff::TiffError;
use tiff::decoder::Decoder;
use tiff::decoder::ifd::Value;
use tiff::tags::Tag;

use super::projection::{MapPlacement, unknown_projection};
use super::raster::damaged;
use crate::content::Invalid;

pub(super) type Tiff = Decoder<BufReader<File>>;

const GDAL_METADATA: Tag = Tag::Unknown(42_112);

const MODEL_TYPE: u16 = 1_024;
const RASTER_TYPE: u16 = 1_025;
const GEOGRAPHIC_CRS: u16 = 2_048;
const ANGULAR_UNITS: u16 = 2_054;
const PROJECTED_CRS: u16 = 3_072;
const PROJECTION: u16 = 3_074;
const LINEAR_UNITS: u16 = 3_076;
const VERTICAL_CRS: u16 = 4_096;
const VERTICAL_UNITS: u16 = 4_099;

const MODEL_IS_GEOGRAPHIC: u16 = 2;
const PIXEL_IS_POINT: u16 = 2;
const USER_DEFINED: u16 = 32_767;
const DEGREES: [u16; 2] = [9_102, 9_122];
/// The codes and metres of the metre, the foot and the US survey foot.
const LENGTHS: [(u16, f64); 3] = [(9_001, 1.0), (9_002, 0.304_8), (9_003, 1_200.0 / 3_937.0)];
/// The vertical systems that are in feet, which a file may name in place of a unit: NGVD 29, and NAVD 88 twice.
const IN_FEET: [(u16, u16); 3] = [(5_702, 9_003), (6_360, 9_003), (8_228, 9_002)];

pub(super) struct GeoKeys {
    /// The keys whose values are codes.
    codes: BTreeMap<u16, u16>,
    /// From a position in the picture to the map's coordinates.
    transform: Option<DAffine2>,
    pub no_data: Option<f64>,
    /// The scale and the offset that make a height of a pixel's value.
    pub metres_from_value: [f64; 2],
}

impl GeoKeys {
    pub fn read(tiff: &mut Tiff) -> Result<Self, Invalid> {
        let directory: Vec<u16> =
            tiff.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag).map_err(tiff_error)?.unwrap_or_default();
        let entries = directory.as_chunks().0.iter().skip(1);
        let codes =
            BTreeMap::from_iter(entries.filter_map(|&[key, place, _, code]| (place == 0).then_some((key, code))));
        let [scale, tie, matrix] = [Tag::ModelPixelScaleTag, Tag::ModelTiepointTag, Tag::ModelTransformationTag]
            .map(|tag| read_tag(tiff, tag, Value::into_f64_vec));
        let transform = match (&scale?[..], &tie?[..], &matrix?[..]) {
            (&[x, y, ..], &[column, row, _, east, north, ..], _) => Some(
                DAffine2::from_translation(DVec2::new(east, north))
                    * DAffine2::from_scale(DVec2::new(x, -y))
                    * DAffine2::from_translation(-DVec2::new(column, row)),
            ),
            (.., &[xx, xy, _, x, yx, yy, _, y, ..]) => Some(DAffine2::from_cols_array(&[xx, yx, xy, yy, x, y])),
            _ => None,
        };
        let no_data = read_tag(tiff, Tag::GdalNodata, Value::into_string)?.trim().parse().ok();
        let metadata = read_tag(tiff, GDAL_METADATA, Value::into_string)?;
        let item = |role: &str| Some(metadata.split_once(&format!("role=\"{role}\">"))?.1.split_once('<')?.0.trim());
        let [scale, offset] = [("scale", 1.0), ("offset", 0.0)]
            .map(|(role, default)| item(role).and_then(|text| text.parse().ok()).unwrap_or(default));
        let by_system = IN_FEET.iter().find(|it| codes.get(&VERTICAL_CRS) == Some(&it.0)).map(|it| it.1);
        let by_name = item("unittype").and_then(|name| match name {
            "ft" | "foot" | "feet" => Some(9_002),
            "US survey foot" => Some(9_003),
            _ => None,
        });
        let unit = codes.get(&VERTICAL_UNITS).copied().or(by_system).or(by_name).and_then(metres_of).unwrap_or(1.0);
        Ok(Self { codes, transform, no_data, metres_from_value: [scale * unit, offset * unit] })
    }

    /// Returns where the file lies, unless it is a plain TIFF.
    pub fn placement(&self) -> Result<Option<MapPlacement>, Invalid> {
        let Some(transform) = self.transform else { return Ok(None) };
        let code = |key| self.codes.get(&key).copied().filter(|&code| code != USER_DEFINED);
        let centre = if code(RASTER_TYPE) == Some(PIXEL_IS_POINT) { 0.0 } else { 0.5 };
        let map_from_pixel = transform * DAffine2::from_translation(DVec2::splat(centre));
        if !(map_from_pixel.is_finite() && map_from_pixel.matrix2.determinant().is_normal()) {
            return Err(damaged("its pixels have no size"));
        }
        let unit = code(LINEAR_UNITS).and_then(metres_of);
        let placement = match (code(PROJECTED_CRS), code(PROJECTION), code(GEOGRAPHIC_CRS)) {
            (Some(epsg), ..) => MapPlacement::in_system(epsg, map_from_pixel, unit)?,
            // The UTM zones of WGS 84 and of NAD 83, which is within two metres of it.
            (_, Some(zone @ (16_001..=16_060 | 16_101..=16_160)), Some(4_326 | 4_269)) => {
                MapPlacement::in_system(zone - 16_000 + 32_600, map_from_pixel, unit)?
            }
            _ if code(MODEL_TYPE) != Some(MODEL_IS_GEOGRAPHIC) => {
                return Err(unknown_projection("it has no EPSG code"));
            }
            _ if code(ANGULAR_UNITS).is_some_and(|it| !DEGREES.contains(&it)) => {
                return Err(unknown_projection("its angles are not degrees"));
            }
            (.., Some(epsg)) => MapPlacement::in_system(epsg, map_from_pixel, None)?,
            (.., None) => MapPlacement::in_degrees(map_from_pixel),
        };
        Ok(Some(placement))
    }
}

fn metres_of(unit: u16) -> Option<f64> {
    LENGTHS.iter().find(|length| length.0 == unit).map(|length| length.1)
}

fn read_tag<T: Default>(tiff: &mut Tiff, tag: Tag, convert: fn(Value) -> Result<T, TiffError>) -> Result<T, Invalid> {
    tiff.find_tag(tag)
        .and_then(|value| value.map(convert).transpose())
        .map(Option::unwrap_or_default)
        .map_err(tiff_error)
}

pub(super) fn tiff_error(error: TiffError) -> Invalid {
    match error {
        TiffError::UnsupportedError(feature) => {
            let help = "convert it with `gdal_translate -co COMPRESS=DEFLATE`, and `-expand rgb` if it has a palette";
            Invalid::new("", format!("uses a part of TIFF that is not read ({feature})"), help)
        }
        other => damaged(other),
    }
}
