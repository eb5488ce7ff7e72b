//! Stages, decouplers and parachutes.

use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::controls::{self, controls_of, store_controls};
use super::layout::layout_of;
use crate::content::{Joint, VehicleControls};
use crate::physics::JointId;
use crate::state::{Canopy, Entities, Entity, Event, Globals, WorldError};
use crate::systems::{forces, joints};

/// Fires the next stage of the vehicle that an entity is a part of.
pub(crate) fn stage(globals: &mut Globals, entities: &mut Entities, id: EntityId) -> Result<(), WorldError> {
    entities.require(id)?;
    let layout = layout_of(entities, &globals.joints, id);
    WorldError::unless(!layout.fitted.is_empty(), format!("entity {id} has no equipment, so it has no stages"))?;
    controls::restart(entities, &globals.joints, id);
    for part in &layout.fitted {
        let stage = controls::edit(entities, part.id, |state| {
            state.stage = state.stage.saturating_add(1);
            state.stage
        });
        let Some(equipment) = entities.get(part.id).and_then(|entity| entity.kind.blueprint.equipment.clone()) else {
            continue;
        };
        // Either may have been fired by itself already, which does no harm.
        if equipment.decoupler.map(|decoupler| decoupler.stage) == stage {
            let _ = decouple(globals, entities, part.id);
        }
        if equipment.parachute.and_then(|parachute| parachute.stage) == stage {
            let _ = open_parachute(globals, entities, part.id);
        }
    }
    Ok(())
}

/// Fires an entity's decoupler. The vehicle's controls stay with that entity.
pub(crate) fn decouple(globals: &mut Globals, entities: &mut Entities, id: EntityId) -> Result<(), WorldError> {
    let entity = entities.require(id)?;
    let decoupler = entity.equipment().and_then(|equipment| equipment.decoupler);
    let decoupler = decoupler.ok_or_else(|| WorldError::Invalid(format!("entity {id} has no `decoupler`")))?;
    let pose = entity.pose();
    let welds = globals.joints.of(id).filter(|(_, it)| it.joint == Joint::Fixed);
    let cut = Vec::from_iter(welds.filter_map(|(weld, it)| {
        let other = it.ends().find(|&end| end != id).and_then(|other| entities.get(other));
        // A weld to the space holds it as a launch clamp does.
        other
            .is_none_or(|other| decoupler.lets_go(pose.to_local(other.position())))
            .then_some((weld, other.map(|it| it.id)))
    }));
    WorldError::unless(
        !cut.is_empty(),
        format!("nothing is welded to entity {id} on the side that its decoupler faces"),
    )?;
    let push = pose.rotation * decoupler.direction * decoupler.impulse;
    separate(globals, entities, id, &cut, (push, pose.position));
    globals.events.push(Event::Decoupled { entity: id });
    Ok(())
}

/// Removes some welds of an entity, and shares an impulse at a point among their other ends. The entity takes the
/// opposite, and keeps the vehicle's controls.
pub(super) fn separate(
    globals: &mut Globals,
    entities: &mut Entities,
    id: EntityId,
    welds: &[(JointId, Option<EntityId>)],
    (impulse, point): (DVec3, DVec3),
) {
    let held = controls_of(entities, &layout_of(entities, &globals.joints, id));
    welds.iter().for_each(|&(weld, _)| joints::set(&mut globals.joints, entities, weld, None));
    let shares = welds.iter().filter_map(|&(_, other)| Some((other?, impulse / welds.len() as f64)));
    for (end, impulse) in shares.chain([(id, -impulse)]).filter(|(_, impulse)| *impulse != DVec3::ZERO) {
        // What isn't dynamic refuses, and takes the impulse as the ground would.
        let _ = forces::apply_impulse_at(entities, &globals.joints, end, impulse, point);
    }
    let kept = layout_of(entities, &globals.joints, id);
    if let Some((holder, controls)) = held.filter(|&(holder, _)| kept.fitted.iter().all(|part| part.id != holder)) {
        controls::edit(entities, holder, |state| state.controls = Some(VehicleControls::default()));
        store_controls(entities, &kept, id, controls);
    }
}

fn canopy_of(entities: &Entities, id: EntityId) -> Result<Canopy, WorldError> {
    let has_one = |entity: &&Entity| entity.equipment().is_some_and(|equipment| equipment.parachute.is_some());
    let state = Some(entities.require(id)?).filter(has_one).and_then(|entity| entity.components.equipment.as_ref());
    state.map(|state| state.canopy).ok_or_else(|| WorldError::Invalid(format!("entity {id} has no `parachute`")))
}

pub(crate) fn open_parachute(globals: &mut Globals, entities: &mut Entities, id: EntityId) -> Result<(), WorldError> {
    let canopy = canopy_of(entities, id)?;
    WorldError::unless(canopy != Canopy::Cut, format!("the parachute of entity {id} has been cut away"))?;
    if canopy == Canopy::Packed {
        controls::edit(entities, id, |state| state.canopy = Canopy::Out(0.0, DVec3::ZERO));
        entities.activate(id);
        globals.events.push(Event::ParachuteOpened { entity: id });
    }
    Ok(())
}

pub(crate) fn cut_parachute(entities: &mut Entities, id: EntityId) -> Result<(), WorldError> {
    canopy_of(entities, id)?;
    controls::edit(entities, id, |state| state.canopy = Canopy::Cut);
    entities.activate(id);
    Ok(())
}
