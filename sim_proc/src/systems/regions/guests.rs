//! Copies the solver's results back into the guests: the bodies that it has in another space than their own.
//!
//! This waits until the spaces have moved. A hull may be a guest itself, so it goes from the root inward.

use std::collections::BTreeMap;

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::DVec3;

use crate::content::{Body, Levels};
use crate::physics::Motion;
use crate::state::{Entities, Globals, MotionSource, Regions, Spaces};
use crate::systems::{attached_spaces, movement};

/// The motion that a body ends the tick with, in a frame that isn't its space.
#[derive(Clone, Copy)]
pub(crate) struct GuestMotion {
    pub id: EntityId,
    pub frame: SpaceId,
    pub motion: Motion,
}

/// Whether the warp would move any guest's space against its frame. Both must then keep to the solver's pace.
pub(crate) fn crosses_warped_spaces(
    spaces: &Spaces,
    entities: &Entities,
    regions: &Regions,
    deflected: &[GuestMotion],
) -> bool {
    let lent =
        regions.guests.iter().map(|id| (*id, regions.members[id])).filter(|(_, it)| it.home_frame != it.region.0);
    let mut all = lent.map(|(id, member)| (id, member.region.0)).chain(deflected.iter().map(|it| (it.id, it.frame)));
    all.any(|(id, frame)| {
        entities
            .get(id)
            .is_some_and(|it| spaces.between(it.space, frame).any(|space| spaces[space].trajectory.is_timed()))
    })
}

/// Moves each attached space to its hull, and then the guests in it. The swept pass has moved those that are
/// `deflected`.
pub(crate) fn read_back_guests(
    globals: &mut Globals,
    entities: &mut Entities,
    levels: &Levels,
    regions: &mut Regions,
    deflected: Vec<GuestMotion>,
    seconds: f64,
) {
    let spaces = &globals.spaces;
    let key = |space| (spaces.tree().depth(space), space);
    let mut by_space: BTreeMap<_, Vec<_>> =
        spaces.hulls().filter_map(|hull| Some((key(spaces.attached_to(hull)?), Vec::new()))).collect();
    let solved = regions.guests.iter().filter_map(|&id| {
        let region = regions.members[&id].region;
        let (motion, asleep) = regions.all[&region].region.state_of(id)?;
        Some((GuestMotion { id, frame: region.0, motion }, Some(asleep)))
    });
    for (guest, asleep) in solved.chain(deflected.into_iter().map(|guest| (guest, None))) {
        let space = entities.get(guest.id).filter(|entity| entity.is_movable()).map(|entity| entity.space);
        space.into_iter().for_each(|space| by_space.entry(key(space)).or_default().push((guest, asleep)));
    }
    for ((_, space), guests) in by_space {
        attached_spaces::follow_hull(&mut globals.spaces, entities, space, seconds);
        for (guest, asleep) in guests {
            if let Some((motion, state)) = own_motion(&globals.spaces, entities, guest, asleep, seconds) {
                movement::record(globals, entities, levels, guest.id, Some(motion), state);
                regions.stale_claims.insert(guest.id);
            }
        }
    }
}

/// A guest's motion in its own space and how to record that, unless there is nothing to record. `asleep` is what the
/// solver says, if it has moved the guest.
fn own_motion(
    spaces: &Spaces,
    entities: &Entities,
    guest: GuestMotion,
    asleep: Option<bool>,
    seconds: f64,
) -> Option<(Motion, (bool, MotionSource))> {
    let live = entities.live_entity(guest.id)?;
    let (entity, own_centre) = (&live.entity, live.mass_properties().centre_of_mass);
    let relation = spaces.relate(guest.frame, entity.space);
    let is_still = relation.velocity == DVec3::ZERO && relation.spin == DVec3::ZERO;
    let sleeps = is_still && asleep == Some(true);
    let source = if asleep.is_some() { MotionSource::Solver } else { MotionSource::Other };
    match entity.kind.blueprint.body {
        _ if sleeps && entity.asleep => None,
        Body::Dynamic => {
            Some((guest.motion.converted(&relation, guest.motion.pose.to_space(own_centre)), (sleeps, source)))
        }
        Body::Kinematic if is_still && entity.motion.is_at_rest() && guest.motion.is_at_rest() => {
            Some((entity.motion, (sleeps, source)))
        }
        // It keeps to its own space, and the solver's copy is put right before each step.
        Body::Kinematic => Some((entity.motion.extrapolated(own_centre, seconds), (false, MotionSource::Other))),
        _ => None,
    }
}
