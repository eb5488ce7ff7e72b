//! Finding one entity, for a camera to follow.

use super::{Backend, Moment, Place};
use crate::wire::EntityId;

impl<B: Backend> Moment<'_, B> {
    /// Where an entity is drawn, and the metres from there to its farthest part. One that is among the
    /// still content isn't found.
    pub fn whereabouts(&self, id: EntityId) -> Option<(Place, f32)> {
        let tick = &self.snapshot.tick;
        let index = tick.instances.iter().position(|instance| instance.id == id)?;
        let group =
            tick.groups.iter().find(|group| (group.first..group.first + group.count).contains(&(index as u32)))?;
        let instance = &tick.instances[index];
        let back = self.motion.instances[index].map(|earlier| earlier.back * self.rewind).unwrap_or_default();
        let offset = Some(instance.offset.as_dvec3() + back).filter(|offset| offset.is_finite())?;
        let bounds = self.snapshot.models.get(instance.look as usize)?.as_ref()?.bounds;
        let reach = (bounds.min.abs().max(bounds.max.abs()) * instance.scale).length();
        Some((Place { space: group.space, cell: group.cell, offset }, reach))
    }
}
