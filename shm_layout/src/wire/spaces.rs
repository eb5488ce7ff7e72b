//! The spaces of one moment: those of a packet, or those between two packets.

use glam::DVec3;

use super::{Packet, Space, SpaceMotion};
use crate::coords::{CellSize, GridPosition, Orbit, Placement, SpaceId, SpaceTree};
use crate::limits::MAX_SPACE_DEPTH;

/// Every space's record, and the tree that relates them. Filling it again reuses its memory.
///
/// A record that doesn't fit the tree is left out, so nothing relates to its space.
#[derive(Clone, Debug, Default)]
pub struct Spaces {
    /// Parents first.
    records: Vec<Space>,
    /// Each id with its place in `records`, by id.
    places: Vec<(SpaceId, usize)>,
    tree: SpaceTree,
}

impl Spaces {
    /// Becomes the spaces of `packet`.
    pub fn read(&mut self, packet: &Packet<'_>) {
        self.fill(packet.cell_size, packet.spaces.iter());
    }

    /// Becomes these spaces, which must come parents first.
    #[doc(hidden)]
    pub fn fill(&mut self, cell_size: CellSize, records: impl IntoIterator<Item = Space>) {
        self.records.clear();
        self.places.clear();
        self.tree.clear(cell_size);
        records.into_iter().for_each(|record| self.add(record));
    }

    /// Becomes the spaces at `fraction` of the way from `earlier` to `later`. They follow their orbits
    /// and spins, even if warp has put whole revolutions between the two.
    ///
    /// A space that only one side has is carried along from that side, so an entity that changes space
    /// can be related to both at any fraction.
    pub fn interpolate(&mut self, earlier: &Self, later: &Self, fraction: f64) {
        let cell_size = later.tree.cell_size();
        let clock = |spaces: &Self| spaces.records.first().map_or(0.0, |space| space.clock);
        let seconds = clock(later) - clock(earlier);
        let (since, until) = (seconds * fraction, seconds * (fraction - 1.0));
        let left = earlier.iter().filter(|space| later.get(space.id).is_none());
        let left = left.map(|space| space.placed(&earlier.ahead(space, since, MAX_SPACE_DEPTH)));
        let kept = later.iter().map(|space| {
            let to = later.ahead(space, until, MAX_SPACE_DEPTH);
            let from = match earlier.get(space.id) {
                Some(was) if was.discontinuity != space.discontinuity => return *space,
                Some(was) if was.parent == space.parent => earlier.ahead(was, since, MAX_SPACE_DEPTH),
                // The entity that it rides has changed space.
                Some(was) => match earlier.reparented(was, later, space.parent, seconds) {
                    Some(placement) => placement,
                    None => return *space,
                },
                None => to,
            };
            space.placed(&blend(&from, &to, fraction, cell_size))
        });
        self.fill(cell_size, kept.chain(left).map(|space| Space { clock: clock(earlier) + since, ..space }));
    }

    /// Relates any two of them.
    pub fn tree(&self) -> &SpaceTree {
        &self.tree
    }

    /// One space's record.
    pub fn get(&self, id: SpaceId) -> Option<&Space> {
        let at = self.places.binary_search_by_key(&id, |place| place.0).ok()?;
        Some(&self.records[self.places[at].1])
    }

    /// Every record, parents first.
    pub fn iter(&self) -> std::slice::Iter<'_, Space> {
        self.records.iter()
    }

    /// The orbit that a space is on at this moment, from the origin of its [`primary`](Space::primary)
    /// and along its parent's axes.
    pub fn orbit(&self, id: SpaceId) -> Option<Orbit> {
        let space = self.get(id).filter(|space| space.orbit_gm > 0.0)?;
        let relative = self.about_primary(space);
        let position = relative.origin.metres(self.tree.cell_size());
        let velocity = relative.velocity + self.tree.absolute_spin(space.parent).cross(position);
        Some(Orbit { gm: space.orbit_gm, position, velocity })
    }

    /// Where a space will be in its parent `seconds` from now, if it keeps to the orbit that it is on.
    #[doc(hidden)]
    pub fn foresee(&self, id: SpaceId, seconds: f64) -> Option<Placement> {
        Some(self.ahead(self.get(id)?, seconds, MAX_SPACE_DEPTH))
    }

    fn add(&mut self, record: Space) {
        let Err(at) = self.places.binary_search_by_key(&record.id, |place| place.0) else { return };
        if record.id == SpaceId::ROOT || self.tree.insert(record.id, record.parent, record.placement()).is_ok() {
            self.places.insert(at, (record.id, self.records.len()));
            self.records.push(record);
        }
    }

    /// The sibling that a space orbits.
    fn sibling(&self, space: &Space) -> Option<&Space> {
        self.get(space.primary).filter(|primary| primary.id != space.parent && primary.parent == space.parent)
    }

    /// A space's placement, measured from its primary's origin.
    fn about_primary(&self, space: &Space) -> Placement {
        let own = space.placement();
        let Some(primary) = self.sibling(space) else { return own };
        let offset = primary.placement().origin.to(own.origin, self.tree.cell_size());
        let origin = GridPosition { offset, ..GridPosition::default() };
        Placement { origin, velocity: own.velocity - primary.velocity, ..own }
    }

    /// Where a space will be `seconds` from now, following at most `primaries` siblings.
    fn ahead(&self, space: &Space, seconds: f64, primaries: usize) -> Placement {
        let (now, cell_size) = (space.placement(), self.tree.cell_size());
        let then = match space.motion {
            _ if seconds == 0.0 || primaries == 0 => None,
            SpaceMotion::FIXED => now.drifted(seconds, cell_size),
            SpaceMotion::ORBIT | SpaceMotion::GRAVITY | SpaceMotion::FREE => {
                let spin = self.tree.absolute_spin(space.parent);
                self.about_primary(space).coasted(space.orbit_gm, spin, seconds, cell_size).map(|own| {
                    let Some(primary) = self.sibling(space) else { return own };
                    let primary = self.ahead(primary, seconds, primaries - 1);
                    let origin = primary.origin.shifted(own.origin.metres(cell_size), cell_size);
                    Placement { origin, velocity: primary.velocity + own.velocity, ..own }
                })
            }
            _ => None,
        };
        then.unwrap_or(now)
    }

    /// Where `space` lies now in `parent`, which may be one that only `later`, `seconds` on, has.
    fn reparented(&self, space: &Space, later: &Self, parent: SpaceId, seconds: f64) -> Option<Placement> {
        let cell_size = self.tree.cell_size();
        let within = |parent: SpaceId| {
            let relation = self.tree.relate(space.id, parent)?;
            let origin = self.tree.locate(GridPosition::default(), space.id, parent)?;
            Some(Placement { origin, rotation: relation.rotation, velocity: relation.velocity, spin: relation.spin })
        };
        within(parent).or_else(|| {
            let made = later.get(parent)?;
            let (frame, own) = (later.ahead(made, -seconds, MAX_SPACE_DEPTH), within(made.parent)?);
            let (back, apart) = (frame.rotation.inverse(), frame.origin.to(own.origin, cell_size));
            Some(Placement {
                origin: GridPosition::default().moved(back * apart, cell_size)?,
                rotation: back * own.rotation,
                velocity: back * (own.velocity - frame.velocity - frame.spin.cross(apart)),
                spin: back * (own.spin - frame.spin),
            })
        })
    }
}

/// `fraction` of the way from one placement to another. Equal ones give that very placement.
fn blend(from: &Placement, to: &Placement, fraction: f64, cell_size: CellSize) -> Placement {
    if from == to || fraction == 1.0 {
        return *to;
    }
    let mix = |from: DVec3, to: DVec3| from + (to - from) * fraction;
    Placement {
        origin: from.origin.shifted(from.origin.to(to.origin, cell_size) * fraction, cell_size),
        rotation: from.rotation.slerp(to.rotation, fraction),
        velocity: mix(from.velocity, to.velocity),
        spin: mix(from.spin, to.spin),
    }
}
