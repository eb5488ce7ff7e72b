//! Which cubes have anything in them.

use std::cell::RefCell;
use std::collections::BTreeSet;

use farfield_shm::coords::Cell;
use rustc_hash::{FxHashMap, FxHashSet};

use super::sight::Eye;
use crate::content::Extent;
use crate::limits::ENDLESS_HORIZON_CELLS;
use crate::publish::figure::Figure;
use crate::publish::still::{Bundle, Cube, Setting, Stock};
use crate::world::Span;

/// Endless content comes over the horizon in whole cubes of this level, called tracts.
const TRACT: u32 = 2;

/// What the stocks in a cube add up to.
#[derive(Clone, Copy, Debug)]
struct Tally {
    live: u64,
    has_parcels: bool,
    extent: Extent,
}

/// What is known of a cube without reading or generating anything.
#[derive(Clone, Copy, Debug)]
pub(super) struct Holding {
    /// How many live figures it has.
    pub live: u64,
    /// Whether it may have anything else.
    pub has_bundles: bool,
    /// Holds them all.
    pub extent: Extent,
}

pub(super) struct Census {
    pub setting: Setting,
    stocks: FxHashMap<Cell, Stock>,
    tallies: FxHashMap<Cube, Tally>,
    /// The tracts that are within a view's horizon and may hold something, and the cubes above them.
    in_range: FxHashSet<Cube>,
    /// The sources' answers, by cube and by whether the endless ones count. On terrain they are slow to give.
    answers: RefCell<FxHashMap<(Cube, bool), bool>>,
}

impl Tally {
    const NOTHING: Self = Self { live: 0, has_parcels: false, extent: Extent::EMPTY };

    fn of(stock: &Stock) -> Self {
        let parcels = stock.parcels.iter().map(|parcel| parcel.label.extent);
        Self {
            live: stock.runs.iter().map(|(run, _)| run.len() as u64).sum(),
            has_parcels: !stock.parcels.is_empty(),
            extent: stock.runs.iter().map(|&(_, extent)| extent).chain(parcels).fold(Extent::EMPTY, Extent::union),
        }
    }

    fn plus(self, other: Self) -> Self {
        let (live, has_parcels) = (self.live + other.live, self.has_parcels || other.has_parcels);
        Self { live, has_parcels, extent: self.extent.union(other.extent) }
    }
}

impl Census {
    pub fn new(setting: Setting) -> Self {
        let (stocks, tallies, in_range, answers) = Default::default();
        Self { setting, stocks, tallies, in_range, answers }
    }

    /// Takes in the new stocks of some cells, and calls `changed` for them and each cube above them.
    pub fn restock(&mut self, stocks: impl Iterator<Item = (Cell, Stock)>, mut changed: impl FnMut(Cube)) {
        let mut cubes = BTreeSet::new();
        for (cell, stock) in stocks {
            cubes.insert(Cube::from(cell));
            if stock.is_blank() {
                self.stocks.remove(&cell)
            } else {
                self.stocks.insert(cell, stock)
            };
        }
        while let Some(cube) = cubes.pop_first() {
            let tally = match cube.level {
                0 => self.stocks.get(&cube.cell()).map(Tally::of),
                _ => cube.children().filter_map(|child| self.tallies.get(&child).copied()).reduce(Tally::plus),
            };
            match tally {
                Some(tally) => self.tallies.insert(cube, tally),
                None => self.tallies.remove(&cube),
            };
            changed(cube);
            cubes.extend(cube.parent());
        }
    }

    /// Moves the horizon of endless content, and calls `changed` for each cube that gains or loses by it.
    pub fn look_from(&mut self, eyes: &[Eye], mut changed: impl FnMut(Cube)) {
        if !self.setting.is_endless() {
            return;
        }
        let size = self.setting.cell_size;
        let (horizon, mut in_range) = (ENDLESS_HORIZON_CELLS * size.metres(), FxHashSet::default());
        let mut frontier: Vec<_> = Cube::octants().collect();
        while let Some(cube) = frontier.pop() {
            if !eyes.iter().any(|eye| cube.extent(size).distance(eye.position) <= horizon) {
                continue;
            } else if cube.level > TRACT {
                frontier.extend(cube.children());
            } else if self.generates(cube, true) {
                let _ = cube.lineage().all(|cube| in_range.insert(cube));
            }
        }
        let tracts = in_range.symmetric_difference(&self.in_range).filter(|cube| cube.level == TRACT);
        tracts.flat_map(|tract| tract.lineage()).for_each(&mut changed);
        self.in_range = in_range;
    }

    fn generates(&self, cube: Cube, endless_too: bool) -> bool {
        let ask = || self.setting.may_generate(cube.span(self.setting.space), endless_too);
        *self.answers.borrow_mut().entry((cube, endless_too)).or_insert_with(ask)
    }

    /// Forgets the answers about the cubes that `keep` refuses.
    pub fn retain_answers(&mut self, keep: impl Fn(Cube) -> bool) {
        self.answers.get_mut().retain(|&(cube, _), _| keep(cube));
    }

    /// What a cube holds, if it may hold anything.
    pub fn holding(&self, cube: Cube) -> Option<Holding> {
        let tally = self.tallies.get(&cube);
        let is_generated = match cube.level {
            0 if self.stocks.get(&cube.cell()).is_some_and(|stock| stock.is_taken) => false,
            // A tract that is there at all is there in full.
            level if level < TRACT || (level == TRACT && tally.is_some()) => self.generates(cube, true),
            _ => self.in_range.contains(&cube) || self.generates(cube, false) || self.has_tract_with_stock(cube),
        };
        let Tally { live, has_parcels, extent } = *tally.unwrap_or(&Tally::NOTHING);
        let generated = if is_generated { self.reach_of(cube.span(self.setting.space)) } else { Extent::EMPTY };
        let has_bundles = has_parcels || is_generated;
        (live > 0 || has_bundles).then(|| Holding { live, has_bundles, extent: extent.union(generated) })
    }

    /// Those of a cube's eight parts that may hold anything.
    pub fn parts(&self, cube: Cube) -> impl Iterator<Item = Cube> {
        cube.children().filter(|&child| self.holding(child).is_some())
    }

    fn has_tract_with_stock(&self, cube: Cube) -> bool {
        self.setting.is_endless() && self.tallies.contains_key(&cube)
    }

    fn reach_of(&self, span: Span) -> Extent {
        span.extent(self.setting.cell_size).grown(self.setting.sources.reach())
    }

    /// Holds a cube's live figures and parcels.
    pub fn stocked_extent(&self, cube: Cube) -> Extent {
        self.tallies.get(&cube).map_or(Extent::EMPTY, |tally| tally.extent)
    }

    /// How many live figures a cube has.
    pub fn live(&self, cube: Cube) -> u64 {
        self.tallies.get(&cube).map_or(0, |tally| tally.live)
    }

    pub fn bundles(&self, cell: Cell) -> Vec<Bundle> {
        let bundles: Vec<_> = self.stocks.get(&cell).unwrap_or(&Stock::default()).bundles(cell).collect();
        bundles
            .into_iter()
            .filter(|bundle| matches!(bundle, Bundle::Frozen(_)) || self.generates(cell.into(), true))
            .collect()
    }

    /// Every figure in a cell, in order of id whatever list it is in. It may read from disk.
    pub fn figures(&self, cell: Cell) -> Vec<Figure> {
        let runs = self.stocks.get(&cell).into_iter().flat_map(|stock| &stock.runs);
        let mut figures: Vec<_> = runs.flat_map(|(run, _)| run.iter().cloned()).collect();
        self.bundles(cell).iter().for_each(|bundle| figures.append(&mut bundle.figures(&self.setting)));
        figures.sort_by_key(|figure| figure.id);
        figures
    }
}
