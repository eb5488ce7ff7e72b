//! Finds the bodies that another space's solids are about to pass, as the two spaces move against each other.
//!
//! Such a body may be at rest in its own space, and even asleep or frozen, and so would look for nothing by itself.

use std::collections::BTreeSet;

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::Activator;
use crate::content::Extent;
use crate::physics::MovingBox;
use crate::state::{BodyClass, Entity, Halt, Spaces};
use crate::systems::frames;

/// Metres that a body which is slow in its own space may go in a tick.
const MARGIN: f64 = 0.5;
const MOVABLE: &[BodyClass] = &[BodyClass::Asleep, BodyClass::Awake];

impl Activator<'_> {
    /// Thaws and wakes those bodies, and returns them.
    pub fn wake_passed_bodies(&mut self) -> Result<BTreeSet<EntityId>, Halt> {
        let (spaces, mut passed) = (self.globals.spaces.clone(), BTreeSet::new());
        for (space, other) in self.moving_pairs(&spaces) {
            let contents = spaces[other]
                .contents
                .map_or(Extent::EMPTY, |it| it.extent)
                .union(self.entities.bounds_of(other, MOVABLE));
            if contents.is_empty() {
                continue;
            }
            let area = self.swept(&spaces, other, contents, space);
            let bodies = self.entities.solids_of_classes(space, area, MOVABLE);
            let extents = bodies
                .iter()
                .filter_map(|&id| Some((id, frames::extent_with_interior(&spaces, self.entities.get(id)?))));
            let bodies = Vec::from_iter(extents.filter(|&(id, _)| spaces.hulls_around(other).all(|hull| hull != id)));
            passed.extend(self.select_passed(&spaces, [space, other], bodies));

            let frozen = spaces[space].contents.map(|it| it.extent.intersection(area)).filter(|it| !it.is_empty());
            if let Some(area) = frozen.filter(|&area| {
                self.config.settings.live_radius.is_some() && self.is_passed(&spaces, [space, other], area)
            }) {
                let bodies = self.frozen.bodies_in(space, area, true)?.iter().map(|it| (it.id, it.extent())).collect();
                let struck = BTreeSet::from_iter(self.select_passed(&spaces, [space, other], bodies));
                self.thaw_and_wake(&struck)?;
                passed.extend(struck);
            }
        }
        let asleep = passed.iter().filter(|&&id| self.entities.get(id).is_some_and(|entity| entity.asleep));
        Vec::from_iter(asleep.copied()).into_iter().for_each(|id| self.entities.wake(id));
        Ok(passed)
    }

    /// The spaces that hold anything, are near each other, move against each other and are simulated apart. Each pair is
    /// given both ways round.
    fn moving_pairs(&self, spaces: &Spaces) -> BTreeSet<(SpaceId, SpaceId)> {
        let mut pairs = BTreeSet::new();
        let is_used = |space| self.entities.has_any_in(space) || spaces[space].contents.is_some();
        let is_moving = |space: SpaceId| {
            spaces[space].placement.velocity != DVec3::ZERO || spaces[space].placement.spin != DVec3::ZERO
        };
        for (space, _) in spaces.iter().filter(|&(space, _)| spaces.lineage(space).any(is_moving) && is_used(space)) {
            let (proximity, frame) = (spaces.proximity(), frames::home_frame(spaces, self.entities, space));
            let bounds = MovingBox::still(Extent::around(DVec3::ZERO, proximity.radius(space)));
            for other in proximity.near(spaces, space, bounds, 2.0 * self.config.tick_seconds()) {
                let relation = spaces.relate(space, other);
                let is_still = relation.velocity == DVec3::ZERO && relation.spin == DVec3::ZERO;
                let may_meet =
                    is_used(other) && !frames::has_coasting_hull_between(spaces, self.entities, space, other);
                if may_meet && !is_still && frames::home_frame(spaces, self.entities, other) != frame {
                    pairs.extend([(space, other), (other, space)]);
                }
            }
        }
        pairs
    }

    /// All that a box which is at rest in `from` passes through in `to`, in two ticks.
    fn swept(&self, spaces: &Spaces, from: SpaceId, area: Extent, to: SpaceId) -> Extent {
        let seconds = 2.0 * self.config.tick_seconds();
        MovingBox::still(area.grown(MARGIN)).converted(&spaces.relate(from, to), seconds).swept(seconds)
    }

    /// Those of the first space's `bodies` that the second's solids may reach.
    fn select_passed(&mut self, spaces: &Spaces, pair: [SpaceId; 2], bodies: Vec<(EntityId, Extent)>) -> Vec<EntityId> {
        let all = bodies.iter().map(|it| it.1).reduce(Extent::union);
        if !all.is_some_and(|all| self.is_passed(spaces, pair, all)) {
            return Vec::new();
        }
        bodies.into_iter().filter(|it| self.is_passed(spaces, pair, it.1)).map(|it| it.0).collect()
    }

    fn is_passed(&mut self, spaces: &Spaces, [space, other]: [SpaceId; 2], area: Extent) -> bool {
        let area = self.swept(spaces, space, area, other);
        let passes = |entity: &Entity| spaces.hulls_around(space).all(|hull| hull != entity.id);
        let mut classes = [BodyClass::Fixed, BodyClass::Asleep, BodyClass::Awake].into_iter();
        self.frozen.may_have_in(other, area)
            || classes.any(|class| self.entities.solids_of_class(other, area, class).any(|it| passes(&it.entity)))
    }
}
