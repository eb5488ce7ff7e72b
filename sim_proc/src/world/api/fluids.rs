//! Reading the air and the water, and setting the wind.

use std::sync::Arc;

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::DVec3;
use serde::Serialize;

use super::World;
use crate::content::{AirSample, Extent, SpaceRef};
use crate::limits::MAX_SPEED;
use crate::physics::MovingBox;
use crate::state::{BodyClass, WorldError, check_point, check_vector};
use crate::systems::fluids::{Fluids, LocalWater, Surroundings};

/// How an entity meets the air. Vectors are along the axes of its named space.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AirData {
    /// The air at its centre of mass.
    #[serde(flatten)]
    pub air: AirSample,
    /// Its height in that air, in metres.
    pub height: f64,
    /// Its speed through the air, in metres a second.
    pub airspeed: f64,
    /// In pascals.
    pub dynamic_pressure: f64,
    /// Its airspeed over the speed of sound.
    pub mach: f64,
    /// Radians by which its −Z is above its path through the air.
    pub angle_of_attack: f64,
    /// Radians by which that path is to the right of its −Z.
    pub sideslip: f64,
}

/// The water at one place.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct WaterSample {
    /// Metres below its surface.
    pub depth: f64,
    /// In kg/m³.
    pub density: f64,
    /// In metres a second.
    pub velocity: DVec3,
}

impl WaterSample {
    fn of(water: LocalWater) -> Self {
        Self { depth: water.depth, density: water.flow.density, velocity: water.flow.velocity }
    }
}

impl World {
    fn fluids(&self) -> Fluids<'_> {
        Fluids::new(&self.globals, &self.entities, &self.frozen, &self.levels)
    }

    fn surroundings_at(&self, space: SpaceId, position: DVec3) -> Result<Surroundings<'_>, WorldError> {
        check_point("the position", position)?;
        Ok(self.fluids().along(
            (space, self.room_at(space, position)),
            MovingBox::still(Extent::around(position, 0.0)),
            space,
            0.0,
        ))
    }

    /// The air at a position in a space, if there is any. Its wind is along that space's axes.
    pub fn air_at(&self, space: impl Into<SpaceRef>, position: DVec3) -> Result<Option<AirSample>, WorldError> {
        Ok(self.surroundings_at(self.resolve(&space.into())?, position)?.air_at(position, 0.0).map(|air| air.sample))
    }

    /// The water that a position in a space is in: a sea, a box or a flooded room.
    pub fn water_at(&self, space: impl Into<SpaceRef>, position: DVec3) -> Result<Option<WaterSample>, WorldError> {
        Ok(self.surroundings_at(self.resolve(&space.into())?, position)?.water_at(position, 0.0).map(WaterSample::of))
    }

    /// How an entity meets the air, if it is in any.
    pub fn air_data(&self, id: EntityId) -> Result<Option<AirData>, WorldError> {
        let view = self.require(id)?.in_declared_space();
        let fluids = Fluids::without_boxes(&self.globals, &self.entities, &self.frozen, &self.levels);
        let air = fluids.around(view.entity, 0.0, view.space(), 0.0).air_at(view.point(view.entity.centre()), 0.0);
        Ok(air.map(|air| {
            let velocity = view.rotation().inverse() * (view.velocity() - air.sample.wind);
            let airspeed = velocity.length();
            AirData {
                air: air.sample,
                height: air.height,
                airspeed,
                dynamic_pressure: air.sample.density * airspeed * airspeed / 2.0,
                mach: airspeed / air.sample.speed_of_sound,
                angle_of_attack: libm::atan2(0.0 - velocity.y, 0.0 - velocity.z),
                sideslip: libm::atan2(velocity.x, velocity.with_x(0.0).length()),
            }
        }))
    }

    /// The water that an entity's position is in. Its velocity is along the axes of the entity's named space.
    pub fn water_around(&self, id: EntityId) -> Result<Option<WaterSample>, WorldError> {
        let view = self.require(id)?.in_declared_space();
        Ok(self
            .fluids()
            .around(view.entity, 0.0, view.space(), 0.0)
            .water_at(view.position(), 0.0)
            .map(WaterSample::of))
    }

    /// Sets the wind of a space that has `air` of its own. What is live and asleep in that air wakes.
    pub fn set_wind(&mut self, space: impl Into<SpaceRef>, wind: DVec3) -> Result<(), WorldError> {
        let space = self.resolve(&space.into())?;
        check_vector("the wind", wind, MAX_SPEED)?;
        let before = self.globals.spaces[space].config.air.as_ref().map(|air| air.wind);
        WorldError::unless(before.is_some(), "that space has no `air` of its own; name the one that has")?;
        if before == Some(wind) {
            return Ok(());
        }
        self.globals.spaces_mut().edit(space, |node| {
            Arc::make_mut(&mut node.config).air.iter_mut().for_each(|air| Arc::make_mut(air).wind = wind);
        });
        let spaces = &self.globals.spaces;
        for (inner, _) in spaces.iter().filter(|&(inner, _)| spaces.air_around(inner).is_some_and(|it| it.0 == space)) {
            let sleepers = self.entities.bounds_of(inner, &[BodyClass::Asleep]);
            self.entities
                .solids_of_classes(inner, sleepers, &[BodyClass::Asleep])
                .into_iter()
                .for_each(|id| self.entities.wake(id));
        }
        Ok(())
    }
}
