//! What stands still in a cell.

use std::io;
use std::sync::Arc;

use farfield_shm::coords::Cell;

use super::{Branch, Setting, Sheet, Shelf};
use crate::content::Extent;
use crate::publish::figure::Figure;
use crate::world::{Entity, Parcel};

/// The still content of one cell, at one moment. It is cheap to clone.
#[derive(Clone, Debug, Default)]
pub(in crate::publish) struct Stock {
    /// The live figures, in runs, each with the box that holds it.
    pub runs: Vec<(Arc<[Figure]>, Extent)>,
    /// The parcels whose spans begin here.
    pub parcels: Vec<Arc<Parcel>>,
    /// Whether what is generated here has become part of the world, and so is live or in a parcel.
    pub is_taken: bool,
}

/// Entities that aren't live. They come and go together, and may be slow to get at.
#[derive(Clone, Debug)]
pub(in crate::publish) enum Bundle {
    Generated(Cell),
    Frozen(Arc<Parcel>),
}

/// Equal for bundles with equal entities.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::publish) struct BundleId {
    pub cell: Cell,
    digest: Option<u64>,
}

impl Stock {
    pub fn is_blank(&self) -> bool {
        self.runs.is_empty() && self.parcels.is_empty() && !self.is_taken
    }

    /// Its bundles, if it is the stock of `cell`. The generated one may be empty.
    pub fn bundles(&self, cell: Cell) -> impl Iterator<Item = Bundle> {
        let generated = (!self.is_taken).then_some(Bundle::Generated(cell));
        generated.into_iter().chain(self.parcels.iter().cloned().map(Bundle::Frozen))
    }
}

impl Bundle {
    pub fn id(&self) -> BundleId {
        match self {
            Self::Generated(cell) => BundleId { cell: *cell, digest: None },
            Self::Frozen(parcel) => BundleId { cell: parcel.label.span.min, digest: Some(parcel.label.digest) },
        }
    }

    /// Reads or generates its figures, in order of id, and leaves the world as it was. Looking must
    /// not stop a world, so a parcel that can't be read is reported and shows nothing.
    pub fn figures(&self, setting: &Setting) -> Vec<Figure> {
        let figures = |entities: &[Entity]| entities.iter().filter_map(Figure::of).collect::<Vec<_>>();
        let mut figures = match self {
            Self::Generated(cell) => figures(&setting.sources.generate(*cell)),
            Self::Frozen(parcel) => {
                let contents = parcel.peek().inspect_err(|halt| tracing::warn!("a cell is not drawn: {halt}"));
                contents.map(|contents| figures(&contents.entities)).unwrap_or_default()
            }
        };
        figures.sort_unstable_by_key(|figure| figure.id);
        figures
    }

    /// Writes its node, unless it shows nothing.
    pub fn write(&self, setting: &Setting, shelf: &Shelf) -> io::Result<Option<Branch>> {
        let (figures, cell) = (self.figures(setting), self.id().cell);
        (!figures.is_empty()).then(|| Sheet::of(&figures, cell, setting.cell_size, &setting.library, shelf)).transpose()
    }
}
