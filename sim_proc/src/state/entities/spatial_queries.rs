//! Finds live entities by where they are. The queries take `&mut` because each index is updated only when it is read.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;

use super::{BodyClass, Entities, LiveEntity};
use crate::content::Extent;
use crate::physics::Probe;

impl Entities {
    /// The solid entities of one class whose bounding boxes overlap `area`, in no fixed order.
    pub fn solids_of_class(
        &mut self,
        space: SpaceId,
        area: Extent,
        class: BodyClass,
    ) -> impl Iterator<Item = &LiveEntity> {
        self.spatial.entry(space).and_modify(|index| index.update(class, &self.slots));
        let slots = self.spatial.get(&space).into_iter().flat_map(move |index| index.near(class, area));
        slots.filter_map(|slot| self.slots[slot as usize].as_ref())
    }

    /// A box around the solid entities of some classes. It may be too large by an amount that depends on history, so it
    /// can only rule things out.
    pub fn bounds_of(&mut self, space: SpaceId, classes: &[BodyClass]) -> Extent {
        let Some(index) = self.spatial.get_mut(&space) else { return Extent::EMPTY };
        classes.iter().for_each(|&class| index.update(class, &self.slots));
        classes.iter().map(|&class| index.bounds(class)).fold(Extent::EMPTY, Extent::union)
    }

    /// The solid entities whose bounding boxes overlap `area`, in order of id.
    pub fn solids_in(&mut self, space: SpaceId, area: Extent) -> Vec<EntityId> {
        self.solids_of_classes(space, area, &BodyClass::ALL)
    }

    /// Those of them that are of some classes.
    pub fn solids_of_classes(&mut self, space: SpaceId, area: Extent, classes: &[BodyClass]) -> Vec<EntityId> {
        let mut found = Vec::new();
        for &class in classes {
            found.extend(self.solids_of_class(space, area, class).map(|live| live.entity.id));
        }
        found.sort_unstable();
        found
    }

    /// The solid entities that can't move and overlap `area`, in order of id.
    pub fn fixed_solids_in(&mut self, space: SpaceId, area: Extent) -> Vec<&LiveEntity> {
        let mut found: Vec<_> = self.solids_of_class(space, area, BodyClass::Fixed).collect();
        found.sort_unstable_by_key(|live| live.entity.id);
        found
    }

    /// Wakes the bodies that sleep in an area, and logs that those which are frozen or in other spaces are disturbed.
    pub fn wake_all_in(&mut self, space: SpaceId, area: Extent) {
        self.solids_of_classes(space, area, &[BodyClass::Asleep]).into_iter().for_each(|id| self.wake(id));
        self.changes.physics.disturbed_areas.push((space, area));
    }

    /// The solid entities that `probe` may hit, in no fixed order.
    pub fn solids_along(&mut self, space: SpaceId, probe: &Probe<'_>) -> impl Iterator<Item = &LiveEntity> {
        self.spatial
            .entry(space)
            .and_modify(|index| BodyClass::ALL.into_iter().for_each(|class| index.update(class, &self.slots)));
        let slots = self.spatial.get(&space).into_iter().flat_map(|index| index.along(probe));
        slots.filter_map(|slot| self.slots[slot as usize].as_ref())
    }
}
