//! What the loader is told of the world. It shares the world's pages, so making one costs what is near
//! the observers and views, and reading one takes no lock that a tick wants.

use std::collections::BTreeMap;
use std::sync::Arc;

use farfield_shm::coords::CellSize;

use super::prediction::Path;
use super::survey::Survey;
use crate::world::{Depot, Halt, Need, Page, Parcel, World};

pub(super) struct Outlook {
    pub depot: Arc<Depot>,
    pub tick: u64,
    /// The bytes that frozen cells may take.
    pub allowance: u64,
    pub paths: Vec<Path>,
    pub survey: Survey,
    cell_size: CellSize,
    /// The pages along each path.
    pages: Vec<Vec<Arc<Page>>>,
}

/// Something that is not in memory, and will soon be needed.
pub(super) struct Want {
    pub seconds: f64,
    /// About what it will take.
    pub bytes: u64,
    thing: Thing,
}

enum Thing {
    Parcel(Arc<Parcel>),
}

impl Outlook {
    pub fn of(world: &World, paths: Vec<Path>, survey: Survey, allowance: u64) -> Self {
        Self {
            depot: world.frozen.depot.clone(),
            tick: world.tick_count(),
            allowance,
            survey,
            cell_size: world.settings().cell_size,
            pages: paths.iter().map(|path| world.frozen.pages_in(path.extent()).cloned().collect()).collect(),
            paths,
        }
    }

    /// Soonest needed first.
    pub fn wants(&self) -> Vec<Want> {
        let mut wants = BTreeMap::new();
        for (path, pages) in self.paths.iter().zip(&self.pages) {
            for parcel in pages.iter().flat_map(|page| page.parcels()) {
                let seconds = path.seconds_until(parcel.label.span.extent(self.cell_size));
                let Some(seconds) = seconds.filter(|_| !parcel.is_resident()) else { continue };
                let want = || Want { seconds, bytes: parcel.label.bytes, thing: Thing::Parcel(parcel.clone()) };
                let want = wants.entry(Arc::as_ptr(parcel)).or_insert_with(want);
                want.seconds = want.seconds.min(seconds);
            }
        }
        let mut wants: Vec<_> = wants.into_values().collect();
        wants.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        wants
    }

    pub fn load(&self, want: &Want) -> Result<(), Halt> {
        match &want.thing {
            Thing::Parcel(parcel) => parcel.get(Need::Ahead).map(drop),
        }
    }
}
