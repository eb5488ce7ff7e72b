//! Opening a file of elevation or imagery, by its extension or its first bytes.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;

use glam::UVec2;

use super::geotiff::GeoTiff;
use super::pictures::{self, HeightEncoding};
use super::raster::{Raster, damaged};
use super::raw_grids;
use crate::content::Invalid;
use crate::content::assets::open_file;
use crate::content::error::require;
use crate::limits::{MAX_HEIGHT_MAP_BYTES, MAX_MAP_BYTES};

/// What a scene says of a file of heights that doesn't say so itself.
#[derive(Clone, Copy, Default)]
pub(in crate::content) struct MapOptions {
    pub encoding: Option<HeightEncoding>,
    /// The columns and rows of a raw file.
    pub size: Option<UVec2>,
}

/// An open file, at its start.
struct MapFile {
    file: File,
    length: u64,
    start: Vec<u8>,
}

/// Opens a file of heights. An error's problem continues "names FILE, which".
pub(in crate::content) fn open_heights(path: &Path, options: MapOptions) -> Result<Raster, Invalid> {
    let (file, extension) = (MapFile::open(path)?, path.extension().unwrap_or_default().to_ascii_lowercase());
    let is_raw = extension == "r16" || extension == "raw";
    require(is_raw || options.size.is_none(), "", "has a size of its own", "leave out `size`")?;
    let is_picture = !is_raw && extension != "hgt" && !file.is_tiff();
    require(is_picture || options.encoding.is_none(), "", "has plain heights", "leave out `encoding`")?;
    if is_raw {
        raw_grids::r16(file.bytes()?, options.size)
    } else if extension == "hgt" {
        raw_grids::hgt(file.bytes()?, &path.file_name().unwrap_or_default().to_string_lossy())
    } else if file.is_tiff() {
        GeoTiff::open(file.file, file.length)?.heights()
    } else {
        pictures::heights(&file.bytes()?, options.encoding)
    }
}

/// Opens a file of colours. Errors are as for [`open_heights`].
pub(in crate::content) fn open_imagery(path: &Path) -> Result<Raster, Invalid> {
    let file = MapFile::open(path)?;
    if file.is_tiff() { GeoTiff::open(file.file, file.length)?.colors() } else { pictures::colors(&file.bytes()?) }
}

impl MapFile {
    fn open(path: &Path) -> Result<Self, Invalid> {
        let (mut file, length) = open_file(path, MAX_MAP_BYTES)
            .map_err(|error| Invalid::new("", format!("can't be used: {}", error.problem()), error.cure()))?;
        let mut start = Vec::new();
        file.by_ref().take(32).read_to_end(&mut start).and_then(|_| file.rewind()).map_err(damaged)?;
        let is_archive = start.starts_with(b"PK\x03\x04") || start.starts_with(b"\x1f\x8b\x08");
        require(!is_archive, "", "is a zip or gzip archive", "unpack it")?;
        require(!start.starts_with(b"version https://git-lfs"), "", "is a Git LFS pointer", "run `git lfs pull`")?;
        Ok(Self { file, length, start })
    }

    fn is_tiff(&self) -> bool {
        [b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"].iter().any(|magic| self.start.starts_with(*magic))
    }

    fn bytes(self) -> Result<Vec<u8>, Invalid> {
        let problem = format!("has {} bytes, and the limit is {MAX_HEIGHT_MAP_BYTES}", self.length);
        require(self.length <= MAX_HEIGHT_MAP_BYTES, "", &problem, "split it up, or convert it to GeoTIFF")?;
        let mut bytes = Vec::with_capacity(self.length as usize);
        self.file.take(self.length).read_to_end(&mut bytes).map_err(damaged)?;
        Ok(bytes)
    }
}
