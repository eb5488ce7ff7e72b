//! Characters in any water: a sea, a box or a flooded room.

use glam::DVec3;

use super::{Fluids, LocalWater};
use crate::content::Levels;
use crate::state::{ComponentType, Entities, FrozenEntities, Globals};

/// The speed at which a character sinks, in metres a second.
const SINKING_SPEED: f64 = 1.5;
/// The rate at which water takes away the speed of one who doesn't swim, per second.
const DRAG: f64 = 2.5;

/// Has the characters who are under water sink slowly, or rise for as long as they jump, and drift with the current.
pub(crate) fn swim(globals: &Globals, entities: &mut Entities, frozen: &FrozenEntities, levels: &Levels, seconds: f64) {
    let fluids = Fluids::new(globals, entities, frozen, levels);
    let characters = entities.with(ComponentType::Character).filter_map(|id| entities.get(id));
    let afloat = characters.filter(|it| it.is_driven() && it.ground_contact().is_none() && fluids.may_reach(it.space));
    let velocities = Vec::from_iter(afloat.filter_map(|entity| {
        let LocalWater { flow, up, gravity, .. } =
            fluids.around(entity, 0.0, entity.space, 0.0).water_at(entity.position(), 0.0)?;
        let (steering, velocity) =
            (entity.components.character.as_ref()?.steering, entity.motion.velocity - flow.velocity);
        // The controller adds a tick of gravity afterwards.
        let least = if steering.jump { entity.kind.blueprint.gait.jump_speed } else { -SINKING_SPEED };
        let rise = velocity.dot(up).max(least - gravity.dot(up) * seconds);
        let kept = if steering.velocity == DVec3::ZERO { libm::exp(-DRAG * seconds) } else { 1.0 };
        Some((entity.id, flow.velocity + velocity.reject_from_normalized(up) * kept + up * rise))
    }));
    velocities.into_iter().for_each(|(id, velocity)| _ = entities.edit(id, |entity| entity.motion.velocity = velocity));
}
