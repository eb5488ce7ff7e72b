//! Changing an entity's mass properties and its collision layers.

use farfield_shm::wire::EntityId;
use glam::{DMat3, DVec3};

use super::World;
use crate::content::{Body, LayerMask, MassProperties};
use crate::state::WorldError;
use crate::systems::{forces, vehicles};

impl World {
    /// Changes whichever are given of a dynamic body's mass, centre of mass and inertia, or a character's mass. They
    /// are in kilograms and metres, in its own axes, and the inertia is about the centre of mass.
    ///
    /// A mass without an inertia scales the inertia in proportion. Every point of the body keeps its velocity, so
    /// moving the centre of mass of one that spins changes the [velocity](crate::world::EntityView::velocity) that
    /// it reports. The fuel in a tank adds to what is given here.
    pub fn set_mass_properties(
        &mut self,
        id: EntityId,
        mass: Option<f64>,
        centre_of_mass: Option<DVec3>,
        inertia: Option<DMat3>,
    ) -> Result<(), WorldError> {
        MassProperties::validate(mass, centre_of_mass, inertia)?;
        self.with_live([id], |world| world.set_live_mass(id, mass, centre_of_mass, inertia))
    }

    fn set_live_mass(
        &mut self,
        id: EntityId,
        mass: Option<f64>,
        centre_of_mass: Option<DVec3>,
        inertia: Option<DMat3>,
    ) -> Result<(), WorldError> {
        let live = match (centre_of_mass, inertia) {
            (None, None) => {
                forces::require_body(&self.entities, id, &[Body::Dynamic, Body::Character], "be given a mass")?
            }
            _ => forces::require_body(&self.entities, id, &[Body::Dynamic], "be given a centre of mass or an inertia")?,
        };
        let before = live
            .entity
            .components
            .equipment
            .as_ref()
            .and_then(|state| state.dry)
            .unwrap_or_else(|| live.mass_properties());
        let after = before.with(mass, centre_of_mass, inertia);
        if after != before {
            vehicles::set_dry_mass(&mut self.entities, id, after);
        }
        Ok(())
    }

    /// Sets the collision layers that an entity is in. What rests on it wakes.
    pub fn set_layers(&mut self, id: EntityId, layers: LayerMask) -> Result<(), WorldError> {
        self.set_filter(id, |[_, collides_with]| [layers, collides_with])
    }

    /// Sets the layers that an entity collides with. What rests on it wakes.
    pub fn set_collides_with(&mut self, id: EntityId, collides_with: LayerMask) -> Result<(), WorldError> {
        self.set_filter(id, |[layers, _]| [layers, collides_with])
    }

    fn set_filter(
        &mut self,
        id: EntityId,
        change: impl FnOnce([LayerMask; 2]) -> [LayerMask; 2],
    ) -> Result<(), WorldError> {
        let before = self.require(id)?.entity.filter();
        let after = change(before);
        if after == before {
            return Ok(());
        }
        self.edit_entity(id, |entity| {
            let blueprint = &entity.kind.blueprint;
            entity.components.collision_filter =
                (after != [blueprint.layers, blueprint.collides_with]).then_some(after);
        })?;
        for id in Vec::from_iter(self.contacts.of(id).map(|(other, _)| other).chain([id])) {
            self.entities.wake(id);
        }
        Ok(())
    }
}
