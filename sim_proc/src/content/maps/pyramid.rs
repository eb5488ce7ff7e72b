//! A raster and its overviews, each half as wide as the one before, cut into square pages that are streamed blobs.

use farfield_shm::wire::BlobId;
use glam::{DVec2, DVec4, I64Vec2, UVec2, Vec4};
use serde::{Deserialize, Serialize};

use super::raster::{Raster, height_pixel};
use crate::content::assets::StreamedBlob;
use crate::content::math::grid_points;
use crate::content::{Invalid, Library};

/// The pixels along a page's side. Pages at the right and at the bottom are cut short.
const PAGE: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::content) enum MapKind {
    /// A pixel is stored as one f32, which is NaN for no data. In an overview it is four.
    Elevation,
    /// A pixel is stored as four bytes.
    Imagery,
}

#[derive(Debug)]
pub(super) struct Pyramid {
    kind: MapKind,
    library: Library,
    /// Each level's size, and its pages in row-major order.
    levels: Vec<(UVec2, Vec<BlobId>)>,
}

/// One level while it is being written.
#[derive(Default)]
struct LevelWriter {
    rows_left: u32,
    /// The pages of the current row of them.
    open: Vec<Vec<u8>>,
    open_rows: usize,
    pages: Vec<BlobId>,
    /// A row that waits for the next, to make one of the overview.
    odd_row: Option<Vec<Vec4>>,
}

/// Reads the pixels of one level. It keeps the page that it read last.
pub(super) struct LevelReader<'a> {
    pyramid: &'a Pyramid,
    level: usize,
    page: Option<(usize, Option<StreamedBlob>)>,
}

impl MapKind {
    fn pixel_bytes(self, level: usize) -> usize {
        if self == Self::Elevation && level > 0 { 16 } else { 4 }
    }

    fn encode(self, level: usize, pixel: Vec4, out: &mut Vec<u8>) {
        match self {
            Self::Imagery => out.extend(pixel.with_w(pixel.w * 255.0).to_array().map(|it| (it + 0.5) as u8)),
            Self::Elevation if level == 0 => out.extend(if pixel.w > 0.0 { pixel.x } else { f32::NAN }.to_le_bytes()),
            Self::Elevation => out.extend(pixel.to_array().map(f32::to_le_bytes).as_flattened()),
        }
    }

    fn decode(self, bytes: &[u8]) -> Vec4 {
        match (self, bytes.as_chunks().0) {
            (Self::Imagery, [rgba]) => Vec4::from(rgba.map(f32::from)) / Vec4::new(1.0, 1.0, 1.0, 255.0),
            (Self::Elevation, &[height]) => height_pixel(f32::from_le_bytes(height)),
            (_, &[a, b, c, d]) => Vec4::from([a, b, c, d].map(f32::from_le_bytes)),
            _ => Vec4::ZERO,
        }
    }

    /// Returns the pixel that stands for up to four. Those that are missing have no coverage.
    fn merged<'a>(self, pixels: impl Iterator<Item = &'a Vec4>) -> Vec4 {
        let (mut sum, mut least, mut most) = (Vec4::ZERO, f32::MAX, f32::MIN);
        for pixel in pixels.filter(|pixel| pixel.w > 0.0) {
            (sum, least, most) = (sum + pixel.with_w(1.0) * pixel.w, least.min(pixel.y), most.max(pixel.z));
        }
        match self {
            _ if sum.w == 0.0 => Vec4::ZERO,
            Self::Elevation => Vec4::new(sum.x / sum.w, least, most, sum.w / 4.0),
            Self::Imagery => (sum / sum.w).with_w(sum.w / 4.0),
        }
    }
}

/// Returns the size of each level, down to one pixel.
fn level_sizes(size: UVec2) -> impl Iterator<Item = UVec2> {
    std::iter::successors(Some(size), |size| (size.max_element() > 1).then(|| size.map(|side| side.div_ceil(2))))
}

/// Stores a raster, and returns the pages of all its levels. It holds one row of pages at a time.
pub(super) fn store_pyramid(raster: &mut Raster, kind: MapKind, library: &Library) -> Result<Vec<BlobId>, Invalid> {
    let writer = |size: UVec2| LevelWriter { rows_left: size.y, ..LevelWriter::default() };
    let mut writers = Vec::from_iter(level_sizes(raster.size).map(writer));
    for _ in 0..raster.size.y {
        let mut row = vec![Vec4::ZERO; raster.size.x as usize];
        (raster.next_row)(&mut row)?;
        writers.iter_mut().enumerate().try_fold(row, |row, (level, writer)| writer.push(row, (kind, level), library));
    }
    Ok(writers.into_iter().flat_map(|writer| writer.pages).collect())
}

impl LevelWriter {
    /// Adds a row, and returns one for the next level if that completes it.
    fn push(&mut self, row: Vec<Vec4>, (kind, level): (MapKind, usize), library: &Library) -> Option<Vec<Vec4>> {
        self.open.resize(row.len().div_ceil(PAGE), Vec::new());
        for (page, pixels) in self.open.iter_mut().zip(row.chunks(PAGE)) {
            pixels.iter().for_each(|&pixel| kind.encode(level, pixel, page));
        }
        (self.open_rows, self.rows_left) = ((self.open_rows + 1) % PAGE, self.rows_left - 1);
        if self.open_rows == 0 || self.rows_left == 0 {
            self.pages.extend(self.open.drain(..).map(|page| library.add_streamed(&[], &page)));
        }
        let Some(above) = self.odd_row.take().or((self.rows_left == 0).then(Vec::new)) else {
            self.odd_row = Some(row);
            return None;
        };
        let mut above = above.chunks(2);
        Some(row.chunks(2).map(|pair| kind.merged(above.next().unwrap_or_default().iter().chain(pair))).collect())
    }
}

impl Pyramid {
    /// Returns `None` unless `pages` are as many as a raster of this `size` has.
    pub fn new(kind: MapKind, size: UVec2, mut pages: &[BlobId], library: &Library) -> Option<Self> {
        let level = |size: UVec2| {
            let count = (size.x as usize).div_ceil(PAGE) * (size.y as usize).div_ceil(PAGE);
            Some((size, pages.split_off(..count).filter(|own| !own.is_empty())?.to_vec()))
        };
        Some(Self { kind, library: library.clone(), levels: level_sizes(size).map(level).collect::<Option<_>>()? })
    }

    /// Returns the level that has one pixel.
    pub fn top_level(&self) -> usize {
        self.levels.len() - 1
    }

    pub fn size(&self) -> UVec2 {
        self.levels[0].0
    }

    pub fn level(&self, level: usize) -> LevelReader<'_> {
        LevelReader { pyramid: self, level: level.min(self.top_level()), page: None }
    }
}

impl LevelReader<'_> {
    /// Returns one of the level's pixels. Beyond its edges there is no coverage.
    pub fn pixel(&mut self, at: I64Vec2) -> Vec4 {
        let (Pyramid { kind, library, levels }, level) = (self.pyramid, self.level);
        let (size, pages) = &levels[level];
        if at.min_element() < 0 || at.cmpge(size.as_i64vec2()).any() {
            return Vec4::ZERO;
        }
        let (column, row, columns) = (at.x as usize, at.y as usize, size.x as usize);
        let index = row / PAGE * columns.div_ceil(PAGE) + column / PAGE;
        self.page.take_if(|page| page.0 != index);
        let (_, page) = self.page.get_or_insert_with(|| (index, library.cached(pages[index])));
        let (width, bytes) = (PAGE.min(columns - column / PAGE * PAGE), kind.pixel_bytes(level));
        let start = (row % PAGE * width + column % PAGE) * bytes;
        kind.decode(page.as_ref().and_then(|page| page.payload().get(start..start + bytes)).unwrap_or_default())
    }

    /// Interpolates at a position in the pixels of level 0. Each pixel counts by its coverage.
    pub fn bilinear(&mut self, position: DVec2) -> DVec4 {
        let own = (position + 0.5) / (1_u64 << self.level) as f64 - 0.5;
        let (first, fraction) = (own.floor().as_i64vec2(), own - own.floor());
        let weighted = |corner: I64Vec2| {
            let pixel = self.pixel(first + corner).as_dvec4();
            pixel.with_w(1.0) * pixel.w * (1.0 - corner.as_dvec2() - fraction).abs().element_product()
        };
        let sum: DVec4 = grid_points(2, 2).map(weighted).sum();
        if sum.w > 0.0 { (sum / sum.w).with_w(sum.w) } else { DVec4::ZERO }
    }

    /// Returns the Catmull-Rom spline of level 0, which passes through its pixels with no crease. It is `None` unless
    /// the sixteen pixels around `position` all have data.
    pub fn bicubic(&mut self, position: DVec2) -> Option<f64> {
        let first = position.floor().as_i64vec2() - 1;
        let [across, down] = (position - position.floor()).to_array().map(|t| {
            let u = 1.0 - t;
            [-t * u * u / 2.0, 1.0 + t * t * (1.5 * t - 2.5), 1.0 + u * u * (1.5 * u - 2.5), -t * t * u / 2.0]
        });
        grid_points(4, 4).try_fold(0.0, |sum, at| {
            let pixel = Some(self.pixel(first + at)).filter(|pixel| pixel.w > 0.0)?;
            Some(sum + f64::from(pixel.x) * across[at.x as usize] * down[at.y as usize])
        })
    }
}
