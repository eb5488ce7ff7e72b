//! Sets a vehicle's controls and its fuel.

use farfield_shm::wire::EntityId;

use super::layout::layout_of;
use crate::content::{MassProperties, VehicleControls};
use crate::state::{Entities, Entity, EquipmentState, Joints, MotionSource, VehicleLayout, WorldError};

/// The part of a vehicle that has its controls, with them.
pub(crate) fn controls_of(entities: &Entities, layout: &VehicleLayout) -> Option<(EntityId, VehicleControls)> {
    layout.fitted.iter().find_map(|part| Some((part.id, entities.get(part.id)?.controls()?)))
}

/// Changes the state of a live entity's equipment.
pub(super) fn edit<T>(
    entities: &mut Entities,
    id: EntityId,
    change: impl FnOnce(&mut EquipmentState) -> T,
) -> Option<T> {
    entities.edit(id, |entity| change(entity.components.equipment.get_or_insert_default()))
}

/// Checks some controls, and gives them to the vehicle that an entity is a part of.
pub(crate) fn set_controls(
    entities: &mut Entities,
    joints: &Joints,
    id: EntityId,
    controls: VehicleControls,
) -> Result<(), WorldError> {
    controls.validate()?;
    entities.require(id)?;
    let layout = layout_of(entities, joints, id);
    let help = "give it `wheels`, `wings`, `thrusters` or a `reaction_wheel`, or weld it to a part that has some";
    WorldError::unless(!layout.fitted.is_empty(), format!("entity {id} has no equipment to control; {help}"))?;
    let equipment = || layout.fitted.iter().filter_map(|part| Some((part, entities.get(part.id)?.equipment()?)));
    let has_tank = |feed| equipment().any(|(part, it)| part.feed == feed && it.tank.is_some());
    let mut engines = equipment().filter(|(_, it)| controls.throttle != 0.0 && it.burns_fuel() && it.tank.is_none());
    if let Some((part, equipment)) = engines.find(|(part, _)| !has_tank(part.feed)) {
        return Err(WorldError::Invalid(format!("on entity {}, {}", part.id, equipment.missing_tank())));
    }
    store_controls(entities, &layout, id, controls);
    Ok(())
}

/// Gives a vehicle valid controls, in the axes of its part `id` if that has equipment.
pub(crate) fn store_controls(entities: &mut Entities, layout: &VehicleLayout, id: EntityId, controls: VehicleControls) {
    let before = controls_of(entities, layout);
    let is_fitted = entities.get(id).is_some_and(Entity::is_fitted);
    let holder = is_fitted.then_some(id).or(before.map(|it| it.0)).or(layout.fitted.first().map(|part| part.id));
    let Some(holder) = holder.filter(|&holder| before != Some((holder, controls))) else { return };
    for part in layout.fitted.iter().filter(|part| part.id != holder) {
        if entities.get(part.id).and_then(Entity::controls).is_some() {
            edit(entities, part.id, |state| state.controls = None);
        }
    }
    edit(entities, holder, |state| (state.controls, state.is_idle) = (Some(controls), false));
    entities.activate(holder);
}

/// Has a vehicle's controls tried again, once they may have a new effect.
pub(super) fn restart(entities: &mut Entities, joints: &Joints, id: EntityId) {
    if let Some((holder, _)) = controls_of(entities, &layout_of(entities, joints, id)) {
        edit(entities, holder, |state| state.is_idle = false);
    }
    entities.activate(id);
}

/// Fills or drains an entity's tank.
pub(crate) fn set_fuel(entities: &mut Entities, joints: &Joints, id: EntityId, fuel: f64) -> Result<(), WorldError> {
    let tank = entities.require(id)?.equipment().and_then(|equipment| equipment.tank);
    let capacity =
        tank.ok_or_else(|| WorldError::Invalid(format!("entity {id} has no `tank` to hold fuel")))?.capacity();
    WorldError::unless(
        (0.0..=capacity).contains(&fuel),
        format!("the tank of entity {id} holds from 0 to {capacity} kg"),
    )?;
    edit(entities, id, |state| state.fuel = fuel);
    weigh(entities, id);
    restart(entities, joints, id);
    Ok(())
}

/// Sets an entity's mass properties, to which any fuel adds. Every point of it keeps its velocity.
pub(crate) fn set_dry_mass(entities: &mut Entities, id: EntityId, mass: MassProperties) {
    if entities.get(id).and_then(Entity::equipment).is_some_and(|equipment| equipment.tank.is_some()) {
        edit(entities, id, |state| state.dry = Some(mass));
        return weigh(entities, id);
    }
    set_mass(entities, id, mass);
}

/// Brings the mass of an entity that has a tank up to date with its fuel.
pub(super) fn weigh(entities: &mut Entities, id: EntityId) {
    let loaded = |entity: &Entity| entity.components.equipment.as_ref()?.loaded_mass(entity.equipment()?.tank?);
    entities.get(id).and_then(loaded).into_iter().for_each(|mass| set_mass(entities, id, mass));
}

fn set_mass(entities: &mut Entities, id: EntityId, mass: MassProperties) {
    let Some(live) = entities.live_entity(id) else { return };
    let mut motion = live.entity.motion;
    motion.velocity +=
        motion.spin.cross(motion.pose.rotation * (mass.centre_of_mass - live.mass_properties().centre_of_mass));
    entities.set_mass_properties(id, mass);
    entities.activate(id);
    entities.set_motion(id, &motion, false, MotionSource::Other);
}
