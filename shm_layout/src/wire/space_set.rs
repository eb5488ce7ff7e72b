//! The set of all spaces at one instant, and its interpolation between two packets.

use glam::DVec3;

use super::{Packet, Space, SpaceMotion, Spheroid};
use crate::coords::{CellSize, Ellipsoid, GridPosition, Orbit, Placement, SpaceId, SpaceTree};
use crate::limits::{MAX_SPACE_DEPTH, MAX_SPACES};

/// The records of all spaces, and the tree that relates them. Refilling the set reuses its memory.
///
/// A record that doesn't fit the tree is omitted, so no transform to or from its space is available.
#[doc(alias = "ReferenceFrames")]
#[derive(Clone, Debug, Default)]
pub struct Spaces {
    /// The records, parents first.
    records: Vec<Space>,
    /// The index in `records` of each space, sorted by id.
    indices: Vec<(SpaceId, usize)>,
    tree: SpaceTree,
    spheroids: Vec<Spheroid>,
}

impl Spaces {
    /// Replaces the contents with the spaces of `packet`.
    pub fn read(&mut self, packet: &Packet<'_>) {
        self.fill(packet.cell_size, packet.spaces.iter());
        self.spheroids
            .extend(packet.container.records::<Spheroid>().iter().flat_map(|all| all.iter().take(MAX_SPACES)));
    }

    /// Replaces the contents with `records`, in which parents must come first.
    #[doc(hidden)]
    pub fn fill(&mut self, cell_size: CellSize, records: impl IntoIterator<Item = Space>) {
        self.records.clear();
        self.indices.clear();
        self.spheroids.clear();
        self.tree.clear(cell_size);
        records.into_iter().for_each(|record| self.add(record));
    }

    /// Replaces the contents with the spaces at `fraction` of the way from `earlier` to `later`. Spaces follow
    /// their orbits and rotations, even if time warp has put whole revolutions between the two.
    ///
    /// A space that exists on only one side is extrapolated from that side. An entity that changes space can
    /// therefore be related to both spaces at any fraction.
    pub fn interpolate(&mut self, earlier: &Self, later: &Self, fraction: f64) {
        let cell_size = later.tree.cell_size();
        let clock = |spaces: &Self| spaces.records.first().map_or(0.0, |space| space.clock);
        let seconds = clock(later) - clock(earlier);
        let (since, until) = (seconds * fraction, seconds * (fraction - 1.0));
        let removed = earlier.iter().filter(|space| later.get(space.id).is_none());
        let removed = removed.map(|space| space.placed(&earlier.extrapolate(space, since, MAX_SPACE_DEPTH)));
        let kept = later.iter().map(|space| {
            let to = later.extrapolate(space, until, MAX_SPACE_DEPTH);
            let from = match earlier.get(space.id) {
                Some(previous) if previous.discontinuity != space.discontinuity => return *space,
                Some(previous) if previous.parent == space.parent => {
                    earlier.extrapolate(previous, since, MAX_SPACE_DEPTH)
                }
                // The entity that the space is attached to has changed space.
                Some(previous) => match earlier.reparented(previous, later, space.parent, seconds) {
                    Some(placement) => placement,
                    None => return *space,
                },
                None => to,
            };
            space.placed(&interpolate_placement(&from, &to, fraction, cell_size))
        });
        self.fill(cell_size, kept.chain(removed).map(|space| Space { clock: clock(earlier) + since, ..space }));
        self.spheroids.clone_from(&later.spheroids);
    }

    /// Returns the tree, which gives the transform between any two spaces.
    pub fn tree(&self) -> &SpaceTree {
        &self.tree
    }

    /// Returns the record of one space.
    pub fn get(&self, id: SpaceId) -> Option<&Space> {
        let at = self.indices.binary_search_by_key(&id, |entry| entry.0).ok()?;
        Some(&self.records[self.indices[at].1])
    }

    /// Returns the figure of a space's planet, if it has one.
    pub fn ellipsoid(&self, id: SpaceId) -> Option<Ellipsoid> {
        let radius = Some(self.get(id)?.planet_radius).filter(|&radius| radius > 0.0)?;
        let flattening = self.spheroids.iter().find(|it| it.space == id).map(|it| it.flattening);
        let flattening = flattening.filter(|it| (0.0..=Ellipsoid::MAX_FLATTENING).contains(it));
        Some(Ellipsoid { radius, flattening: flattening.unwrap_or_default() })
    }

    /// Iterates over the records, parents first.
    pub fn iter(&self) -> std::slice::Iter<'_, Space> {
        self.records.iter()
    }

    /// Returns a space's current (osculating) orbit, relative to the origin of its [`primary`](Space::primary) and
    /// along its parent's axes.
    pub fn orbit(&self, id: SpaceId) -> Option<Orbit> {
        let space = self.get(id).filter(|space| space.orbit_gm > 0.0)?;
        let relative = self.relative_to_primary(space);
        let position = relative.origin.metres(self.tree.cell_size());
        let velocity = relative.velocity + self.tree.absolute_spin(space.parent).cross(position);
        Some(Orbit { gm: space.orbit_gm, position, velocity })
    }

    /// Predicts a space's placement in its parent `seconds` from now, assuming that it stays on its current orbit.
    #[doc(hidden)]
    pub fn foresee(&self, id: SpaceId, seconds: f64) -> Option<Placement> {
        Some(self.extrapolate(self.get(id)?, seconds, MAX_SPACE_DEPTH))
    }

    fn add(&mut self, record: Space) {
        let Err(at) = self.indices.binary_search_by_key(&record.id, |entry| entry.0) else { return };
        if record.id == SpaceId::ROOT || self.tree.insert(record.id, record.parent, record.placement()).is_ok() {
            self.indices.insert(at, (record.id, self.records.len()));
            self.records.push(record);
            if record.id == SpaceId::ROOT {
                self.tree.set_root_spin(record.spin);
            }
        }
    }

    /// Returns the sibling that a space orbits, if it orbits one.
    fn orbited_sibling(&self, space: &Space) -> Option<&Space> {
        self.get(space.primary).filter(|primary| primary.id != space.parent && primary.parent == space.parent)
    }

    /// Returns a space's placement relative to its primary's origin.
    fn relative_to_primary(&self, space: &Space) -> Placement {
        let own = space.placement();
        let Some(primary) = self.orbited_sibling(space) else { return own };
        let offset = primary.placement().origin.to(own.origin, self.tree.cell_size());
        let origin = GridPosition { offset, ..GridPosition::default() };
        Placement { origin, velocity: own.velocity - primary.velocity, ..own }
    }

    /// Predicts a space's placement `seconds` from now, following a chain of at most `primaries` siblings.
    fn extrapolate(&self, space: &Space, seconds: f64, primaries: usize) -> Placement {
        let (now, cell_size) = (space.placement(), self.tree.cell_size());
        let then = match space.motion {
            _ if seconds == 0.0 || primaries == 0 || space.id == SpaceId::ROOT => None,
            SpaceMotion::FIXED => now.drifted(seconds, cell_size),
            SpaceMotion::ORBIT | SpaceMotion::GRAVITY | SpaceMotion::FREE => {
                let spin = self.tree.absolute_spin(space.parent);
                self.relative_to_primary(space).coasted(space.orbit_gm, spin, seconds, cell_size).map(|own| {
                    let Some(primary) = self.orbited_sibling(space) else { return own };
                    let primary = self.extrapolate(primary, seconds, primaries - 1);
                    let origin = primary.origin.shifted(own.origin.metres(cell_size), cell_size);
                    Placement { origin, velocity: primary.velocity + own.velocity, ..own }
                })
            }
            _ => None,
        };
        then.unwrap_or(now)
    }

    /// Returns the current placement of `space` in `parent`. That parent may exist only in `later`, which is
    /// `seconds` ahead.
    fn reparented(&self, space: &Space, later: &Self, parent: SpaceId, seconds: f64) -> Option<Placement> {
        let cell_size = self.tree.cell_size();
        let within = |parent: SpaceId| {
            let relation = self.tree.relate(space.id, parent)?;
            let origin = self.tree.locate(GridPosition::default(), space.id, parent)?;
            Some(Placement { origin, rotation: relation.rotation, velocity: relation.velocity, spin: relation.spin })
        };
        within(parent).or_else(|| {
            let created = later.get(parent)?;
            let (frame, own) = (later.extrapolate(created, -seconds, MAX_SPACE_DEPTH), within(created.parent)?);
            let (inverse, separation) = (frame.rotation.inverse(), frame.origin.to(own.origin, cell_size));
            Some(Placement {
                origin: GridPosition::default().moved(inverse * separation, cell_size)?,
                rotation: inverse * own.rotation,
                velocity: inverse * (own.velocity - frame.velocity - frame.spin.cross(separation)),
                spin: inverse * (own.spin - frame.spin),
            })
        })
    }
}

/// Interpolates between two placements. The result is exact if they are equal.
fn interpolate_placement(from: &Placement, to: &Placement, fraction: f64, cell_size: CellSize) -> Placement {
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
