//! Writes small GeoTIFFs.

use std::io::Cursor;

use tiff::encoder::{Compression, TiffEncoder, colortype};
use tiff::tags::Tag;

/// The value that [`geotiff`] declares to mean no data.
pub const NO_DATA: f32 = -9999.0;

/// Returns a file of `side` by `side` heights, whose north-west corner is at `[x, y]` in a system with an EPSG code.
pub fn geotiff(
    (epsg, [x, y], pixel): (u16, [f64; 2], f64),
    side: u32,
    compression: Compression,
    height: impl Fn(u32, u32) -> f32,
) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    let mut tiff = TiffEncoder::new(&mut file).unwrap().with_compression(compression);
    let mut image = tiff.new_image::<colortype::Gray32Float>(side, side).unwrap();
    let (model, system) = if epsg == 4326 { (2, 2048) } else { (1, 3072) };
    let tags = image.encoder();
    tags.write_tag(Tag::GeoKeyDirectoryTag, &[1, 1, 0, 2, 1024, 0, 1, model, system, 0, 1, epsg][..]).unwrap();
    tags.write_tag(Tag::ModelPixelScaleTag, &[pixel, pixel, 0.0][..]).unwrap();
    tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, x, y, 0.0][..]).unwrap();
    tags.write_tag(Tag::GdalNodata, &*NO_DATA.to_string()).unwrap();
    image.write_data(&Vec::from_iter((0..side * side).map(|index| height(index % side, index / side)))).unwrap();
    file.into_inner()
}
