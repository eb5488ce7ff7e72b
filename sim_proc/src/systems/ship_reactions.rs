//! Gives a ship the reactions to what happens aboard, where the solver's contacts and joints don't.

use std::collections::{BTreeMap, BTreeSet};

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::assemblies::{self, Assembly};
use super::{attached_spaces, forces, frames};
use crate::state::{ContactSet, Entities, Entity, Globals, LiveEntity, Regions, Spaces};

/// The impulse, in newton-seconds for each kilogram of a ship, below which it is taken to be rounding error.
const NOISE: f64 = 1e-9;

/// The coupled hulls around a space, innermost first, each with the space that rides it.
fn ships_around<'a>(
    spaces: &'a Spaces,
    entities: &'a Entities,
    space: SpaceId,
) -> impl Iterator<Item = (SpaceId, &'a LiveEntity)> {
    spaces.lineage(space).map_while(|space| Some((space, frames::coupled_hull(spaces, entities, space)?)))
}

/// The acceleration that the artificial gravity of the ships around it gives a body, along its own space's axes.
pub(crate) fn artificial_gravity(spaces: &Spaces, entities: &Entities, space: SpaceId) -> DVec3 {
    let pulling =
        ships_around(spaces, entities, space).map(|it| it.0).filter(|&it| spaces[it].config.gravity != DVec3::ZERO);
    pulling.map(|ship| spaces.relate(ship, space).direction(spaces[ship].config.gravity)).sum()
}

/// The force and the torque that each hull takes in return for its artificial gravity and for the drag aboard, along
/// its own space's axes. Without them, a crate that rests on its deck would drive it along. It wakes those that need it.
pub(crate) fn of_fields(
    spaces: &Spaces,
    entities: &Entities,
    contacts: &ContactSet,
    regions: &mut Regions,
) -> BTreeMap<EntityId, [DVec3; 2]> {
    let (mut reactions, mut woken) = (BTreeMap::<_, [DVec3; 2]>::new(), BTreeSet::new());
    let on_lifts = supported_by_immovable(entities, contacts, regions);
    let guests = regions.guests.iter().filter(|id| !on_lifts.contains(id)).filter_map(|&id| entities.live_entity(id));
    for live in guests.filter(|live| live.entity.is_dynamic()) {
        let entity = &live.entity;
        for (space, hull) in ships_around(spaces, entities, entity.space) {
            let drag =
                if space == entity.space { entity.motion.velocity * -entity.kind.blueprint.drag } else { DVec3::ZERO };
            let force = hull.entity.pose().rotation * (spaces[space].config.gravity + drag) * -live.kilograms();
            if force != DVec3::ZERO {
                let arm = spaces.relate(entity.space, hull.entity.space).position(live.centre()) - hull.centre();
                let sum = reactions.entry(hull.entity.id).or_default();
                *sum = [sum[0] + force, sum[1] + arm.cross(force)];
                woken.extend((!entity.asleep).then_some(hull.entity.id));
            }
        }
    }
    for hull in woken {
        regions.region_of(hull).into_iter().for_each(|region| regions.entry(region).region.wake(hull));
    }
    reactions
}

/// The guests whose weight is borne by a kinematic body or a character, and so never reaches their ship.
fn supported_by_immovable(entities: &Entities, contacts: &ContactSet, regions: &Regions) -> BTreeSet<EntityId> {
    let is_dynamic = |id: &EntityId| entities.get(*id).is_some_and(|entity| entity.is_dynamic());
    let (mut supported, mut frontier) =
        (BTreeSet::new(), Vec::from_iter(regions.guests.iter().copied().filter(|id| !is_dynamic(id))));
    while let Some(id) = frontier.pop() {
        let Some(below) = entities.get(id) else { continue };
        let floor = below.extent().max.y - 0.1 * below.extent().size().y;
        let lies_on =
            |other: &EntityId| entities.get(*other).is_some_and(|it| it.space == below.space && it.centre().y > floor);
        let touched = contacts.of(id).filter(|(_, sensor)| sensor.is_none()).map(|(other, _)| other);
        frontier.extend(touched.filter(is_dynamic).filter(lies_on).filter(|&other| supported.insert(other)));
    }
    supported
}

/// The body that takes an impulse and an angular impulse which are given to `id`, with those as that body takes them. It
/// is the ship, for cargo that is welded in place.
pub(crate) fn bearer_of(
    globals: &Globals,
    entities: &Entities,
    id: EntityId,
    impulses: [DVec3; 2],
) -> (EntityId, [DVec3; 2]) {
    let cargo =
        entities.live_entity(id).filter(|live| live.entity.is_dynamic() && assemblies::has_weld(&globals.joints, id));
    let on_ship =
        cargo.and_then(|cargo| Some((cargo, frames::coupled_hull(&globals.spaces, entities, cargo.entity.space)?)));
    match on_ship.filter(|_| !assemblies::weld_group(entities, &globals.joints, id).anchors.is_empty()) {
        Some((cargo, hull)) => {
            let pose = hull.entity.pose();
            let [impulse, angular] = impulses.map(|it| pose.rotation * it);
            let turning = (pose.to_space(cargo.centre()) - hull.centre()).cross(impulse);
            bearer_of(globals, entities, hull.entity.id, [impulse, angular + turning])
        }
        None => (id, impulses),
    }
}

/// Gives the coupled hull of `space`, if it has one, the opposite of an `impulse` that a character took or gave at
/// `point`. Some `kilograms` that move with the ship share it. The ground takes it from a landed ship.
pub(crate) fn recoil(
    globals: &mut Globals,
    entities: &mut Entities,
    contacts: &ContactSet,
    space: SpaceId,
    kilograms: f64,
    impulse: DVec3,
    point: DVec3,
) {
    let Some(hull) =
        frames::coupled_hull(&globals.spaces, entities, space).map(|hull| (hull.entity.id, hull.entity.pose()))
    else {
        return;
    };
    let Some(ship) = Assembly::of(entities, &globals.joints, hull.0).map(|assembly| assembly.mass.mass) else { return };
    if impulse.length() > NOISE * ship && !is_landed(globals, entities, contacts, hull.0) {
        let impulse = hull.1.rotation * impulse * (-ship / (ship + kilograms));
        // It fails only for numbers that aren't finite, and the character is then set aside.
        let _ = forces::apply_impulse_at(entities, &globals.joints, hull.0, impulse, hull.1.to_space(point));
        attached_spaces::take_hull_velocity(&mut globals.spaces, entities, space);
    }
}

/// Whether a hull, or anything that is jointed to it, is held by something outside that it can't move.
fn is_landed(globals: &Globals, entities: &Entities, contacts: &ContactSet, hull: EntityId) -> bool {
    let is_aboard = |entity: &Entity| globals.spaces.hulls_around(entity.space).any(|it| it == hull);
    let is_ground = |id| entities.get(id).is_none_or(|entity| !entity.falls() && !is_aboard(entity));
    let (mut seen, mut frontier) = (BTreeSet::from([hull]), vec![hull]);
    while let Some(id) = frontier.pop() {
        if is_ground(id) || contacts.of(id).any(|(other, sensor)| sensor.is_none() && is_ground(other)) {
            return true;
        }
        frontier.extend(globals.joints.of(id).flat_map(|(_, joint)| joint.ends()).filter(|&end| seen.insert(end)));
    }
    false
}
