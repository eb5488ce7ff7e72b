//! Makes a space from its description.

use std::sync::Arc;

use farfield_shm::coords::{Placement, SpaceId};
use farfield_shm::wire::EntityId;

use crate::content::{Extent, Movement, SpaceSpec};
use crate::limits::DEFAULT_SPACE_RADIUS;
use crate::state::{
    Attachment, Globals, KeplerTrajectory, ProcGen, SpaceConfig, SpaceNode, Spaces, TleTrajectory, Trajectory,
    WorldError,
};

/// Makes a space in `parent`, under a reserved `id` or else a new one. `hull` is the entity that it is attached to, if
/// any, and `date` is that of the world's start.
pub(crate) fn create(
    table: &mut Arc<Spaces>,
    id: Option<SpaceId>,
    parent: SpaceId,
    spec: &SpaceSpec,
    (hull, hull_radius): (EntityId, Option<f64>),
    date: Option<f64>,
) -> Result<SpaceId, WorldError> {
    spec.validate()?;
    let (spaces, size) = (&**table, table.cell_size());
    let taken = format!("a space is already named `{}`; choose another name", spec.name);
    WorldError::unless(spaces.named(&spec.name).is_none(), taken)?;
    let (origin, velocity) = spec.start(spaces[parent].config.gm, date.map(|date| date + spaces.clock().now), size)?;
    let given = Placement { origin, rotation: spec.rotation, velocity, spin: spec.rotation * spec.spin };

    let (mut fall, arm) = (spaces.fall(parent, given), origin.metres(size));
    (fall.start.velocity, fall.start.spin) = (velocity - fall.parent_spin.cross(arm), given.spin - fall.parent_spin);
    let (trajectory, placement) = match spec.motion {
        _ if let Some((elements, date)) = spec.tle.zip(date) => {
            let (age, axes) = (date - elements.epoch() + fall.since, spaces.equatorial_axes(parent, date));
            let satellite = TleTrajectory { fall, elements, age, axes };
            (Trajectory::Tle(satellite), satellite.at(fall.since, size).unwrap_or(fall.start))
        }
        Movement::Fixed => (Trajectory::Linear { start: given, since: fall.since }, given),
        Movement::Orbit => (Trajectory::Kepler(fall), fall.start),
        Movement::Gravity => (Trajectory::NBody(KeplerTrajectory { gm: 0.0, oblateness: None, ..fall }), fall.start),
        Movement::Ride(_) => (Trajectory::Attached(Attachment { hull, ..Attachment::default() }), Placement::default()),
    };
    let planet_radius = spec.planet.as_ref().map_or(0.0, |planet| planet.radius);
    let fitting = match hull_radius {
        Some(radius) => radius,
        None if spec.gm > 0.0 => {
            spec.influence((fall.gm > spec.gm).then_some((fall.gm, arm.length()))).max(2.5 * planet_radius)
        }
        None => DEFAULT_SPACE_RADIUS.max(8.0 * planet_radius),
    };
    let SpaceSpec { ref name, radius, gm, gravity, feels_acceleration, .. } = *spec;
    let config = SpaceConfig {
        name: Some(name.clone()),
        radius: radius.unwrap_or(fitting),
        gm,
        gravity,
        feels_acceleration,
        planet_radius,
        air: spec.air.clone().map(Into::into),
        flattening: spec.planet.as_ref().map_or(0.0, |planet| planet.flattening),
        oblateness: spec.oblateness()?,
        ..SpaceConfig::default()
    };
    Ok(Arc::make_mut(table).insert(id, SpaceNode::new(config, parent, trajectory, placement))?)
}

/// Land and generated content are there from the start, however late a body first meets them.
pub(crate) fn allow_for_procgen(globals: &mut Globals, procgen: &ProcGen) {
    procgen.extents().flat_map(Extent::corners).for_each(|corner| globals.lower_kill_plane(procgen.space, corner));
    procgen.content_bounds().into_iter().for_each(|bounds| globals.grow_contents(procgen.space, bounds));
}
