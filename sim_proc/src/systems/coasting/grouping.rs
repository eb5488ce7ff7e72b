//! Decides which bodies may coast, and which of them as one.

use std::collections::{BTreeMap, BTreeSet};

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::group::{CLEARANCE, CoastingGroup};
use crate::content::{Body, Extent, Hold, Joint};
use crate::physics::entity_of_tag;
use crate::state::{BodyClass, ComponentType, Entity, LiveEntity};
use crate::systems::spaces::SpaceUpdate;

/// Metres a second up to which parts that aren't welded are at rest against each other.
const RIGID_SPEED: f64 = 1e-4;
/// Metres from the fixed solids of a space that has no mass, within which a body is taken to be indoors.
const INDOOR_RANGE: f64 = 32.0;

/// The same for bodies that have gone on touching for [`PATIENCE`] ticks, and only creep.
const SETTLED_SPEED: f64 = 1e-3;

/// The ticks for which the clock waits for a jointed group to stop hitting itself, and for what can't coast to leave.
pub(super) const PATIENCE: u32 = 120;

/// The groups that would coast if they were sure to meet nothing.
#[derive(Default)]
pub(super) struct Candidates {
    pub groups: Vec<CoastingGroup>,
    /// Whether some bodies in flight touch and still move against each other, or have their engines running.
    pub is_unsettled: bool,
    /// Whether some loose body is moving where the warp doesn't reach, as it does after bouncing off a station.
    pub has_stragglers: bool,
}

pub(super) fn candidates(update: &mut SpaceUpdate<'_>) -> Candidates {
    let mut found = Candidates { groups: resume_groups(update), ..Candidates::default() };
    let (spaces, entities, is_warping) = (&update.globals.spaces, &*update.entities, update.is_warping());
    let has_orbits = || spaces.iter().any(|(_, node)| node.config.gm > 0.0 || node.is_automatic());
    if !(is_warping || (update.config.settings.live_radius.is_some() && has_orbits())) {
        return found;
    }
    let in_automatic = spaces.automatic().flat_map(|space| entities.in_space(space));
    let mut seen = BTreeSet::new();
    for id in Vec::from_iter(update.regions.moving_entities(entities).into_iter().chain(in_automatic)) {
        let is_new = |live: &&LiveEntity| live.entity.components.orbit.is_none() && !seen.contains(&id);
        let Some(live) = update.entities.live_entity(id).filter(is_new) else { continue };
        let members = may_coast(update, live).then(|| connected(update, &live.entity, &mut seen)).flatten();
        let group = members.and_then(|(ids, touches)| Some((CoastingGroup::of(update, &ids)?, touches)));
        let Some((group, touches)) = group.filter(|(group, _)| !is_indoors(update, group)) else {
            found.has_stragglers = found.has_stragglers || (is_warping && is_straggler(update, id));
            continue;
        };
        if !is_warping {
            found.groups.extend((!touches && is_exact_on_rails(update, &group)).then_some(group));
        } else if (touches && !is_settled(update, &group)) || (group.is_under_power && !group.is_observed) {
            found.is_unsettled = true;
        } else {
            found.groups.push(group);
        }
    }
    found
}

/// Whether the bodies of a group, some of which touch, will stay as they are against each other.
fn is_settled(update: &SpaceUpdate<'_>, group: &CoastingGroup) -> bool {
    let (speed, has_waited) = (group.internal_speed(), update.globals.spaces.clock().behind >= PATIENCE);
    let is_jointed = || update.transfer_group(group.members[0].id, |_| false).members.len() == group.members.len();
    (group.is_passive() && speed < RIGID_SPEED) || (has_waited && (speed < SETTLED_SPEED || is_jointed()))
}

/// Whether a group is among the fixed solids of a space that has no mass, such as a station. The warp leaves it to the
/// solver, or whatever floats there would hold up the clock each time that it came to a wall.
fn is_indoors(update: &mut SpaceUpdate<'_>, group: &CoastingGroup) -> bool {
    let (spaces, host) = (&update.globals.spaces, group.host);
    let area = Extent::around(group.state.origin.metres(spaces.cell_size()), group.radius + INDOOR_RANGE);
    let is_in_host = group.ids().all(|id| update.entities.get(id).is_some_and(|entity| entity.space == host));
    (host != SpaceId::ROOT && is_in_host && spaces[host].config.gm == 0.0)
        && (update.frozen.may_have_in(host, area)
            || update.entities.solids_of_class(host, area, BodyClass::Fixed).next().is_some())
}

/// Whether a body that can't coast is loose and moving, where nothing but a hit would stop it.
fn is_straggler(update: &SpaceUpdate<'_>, id: EntityId) -> bool {
    let is_adrift = |entity: &Entity| {
        let node = &update.globals.spaces[entity.space];
        let is_weightless = node.config.gravity == DVec3::ZERO && node.config.gm == 0.0 && node.attachment().is_none();
        entity.is_dynamic() && is_weightless && !entity.motion.is_at_rest()
    };
    update.entities.get(id).is_some_and(is_adrift) && !update.transfer_group(id, |_| false).is_anchored
}

/// The groups that go on coasting. The members of the others are given back to the solver.
fn resume_groups(update: &mut SpaceUpdate<'_>) -> Vec<CoastingGroup> {
    let mut by_leader = BTreeMap::<_, Vec<_>>::new();
    for entity in update.entities.with(ComponentType::Orbit).filter_map(|id| update.entities.get(id)) {
        let leader = entity.components.orbit.as_ref().and_then(|orbit| orbit.place).map_or(entity.id, |it| it.leader);
        by_leader.entry(leader).or_default().push(entity.id);
    }
    let mut groups = Vec::with_capacity(by_leader.len());
    for ids in by_leader.into_values() {
        let group = CoastingGroup::resume(update, &ids).filter(|group| may_go_on(update, group));
        match group {
            Some(group) => groups.push(group),
            None => ids.into_iter().for_each(|id| update.entities.stop_coasting(id)),
        }
    }
    groups
}

/// Under warp a group goes on through spaces in which it couldn't have begun to coast.
pub(super) fn may_go_on(update: &SpaceUpdate<'_>, group: &CoastingGroup) -> bool {
    let (spaces, entities) = (&update.globals.spaces, &*update.entities);
    let mut members = group.ids().filter_map(|id| entities.live_entity(id));
    if !update.is_warping() {
        return members.all(|live| may_coast(update, live))
            && is_exact_on_rails(update, group)
            && !touch(update, group);
    }
    // Momentum that was given to its cargo from outside is the group's only once it has begun again.
    let is_pushed = |id| entities.get(id).is_some_and(Entity::is_dynamic) && entities.changes.physics.has_body(id);
    let mut interiors = group.ids().filter_map(|id| spaces.attached_to(id));
    members.all(|live| live.entity.falls() || spaces[live.entity.space].is_automatic())
        && !interiors.any(|space| entities.in_space(space).into_iter().any(is_pushed))
}

fn touch(update: &SpaceUpdate<'_>, group: &CoastingGroup) -> bool {
    group.ids().any(|id| update.entities.get(id).is_some_and(|entity| touched(update, entity).next().is_some()))
}

/// Whether a body is of a kind, and in a place, to coast.
fn may_coast(update: &SpaceUpdate<'_>, live: &LiveEntity) -> bool {
    let (entity, spaces) = (&live.entity, &update.globals.spaces);
    let (host, is_automatic) = (spaces.declared(entity.space), spaces[entity.space].is_automatic());
    let (node, is_warping) = (&spaces[host], update.is_warping());
    if entity.set_aside
        || entity.parent().is_some()
        || entity.kind.blueprint.body == Body::Fixed
        || node.attachment().is_some()
    {
        return false;
    } else if is_warping && is_automatic {
        // The warp moves its space, so it must be seen to meet nothing.
        return true;
    }
    let is_outside = |radius: f64| {
        radius == 0.0
            || spaces.relate(entity.space, host).position(live.centre()).length()
                > radius + live.radius + 2.0 * CLEARANCE
    };
    entity.falls()
        && node.config.gravity == DVec3::ZERO
        && (node.config.gm > 0.0 || is_automatic || (is_warping && entity.is_dynamic()))
        && (is_warping || !update.is_observed(live))
        && update.frozen.procgen(host).terrain().is_none()
        && !update.has_flat_fluid(host)
        && is_outside(update.surface_radius(host))
}

/// Whether coasting as a rigid body is what the solver would have a group do. Only then does it coast without warp.
fn is_exact_on_rails(update: &SpaceUpdate<'_>, group: &CoastingGroup) -> bool {
    let is_still = group.internal_speed() < RIGID_SPEED && group.state.spin.length() * group.radius < RIGID_SPEED;
    let mut joints = group.ids().flat_map(|id| update.globals.joints.of(id)).map(|(_, joint)| joint);
    let is_rigid = joints.all(|it| match it.joint {
        Joint::Fixed => is_still || (it.break_force, it.break_torque) == (None, None),
        Joint::Spring { .. } => false,
        _ => is_still && it.motor.is_none(),
    });
    let needs_no_hold = group.hold.is_none_or(|hold| hold == Hold::Still && is_still);
    is_rigid && needs_no_hold && group.is_passive() && group.cargo_speed < RIGID_SPEED
}

/// The solids that an entity touches or stands on, but for those aboard it.
fn touched<'a>(update: &'a SpaceUpdate<'_>, entity: &'a Entity) -> impl Iterator<Item = EntityId> {
    let (spaces, ground) = (&update.globals.spaces, entity.ground_contact().map(|it| entity_of_tag(it.ground.0)));
    let is_aboard = move |other| {
        update.entities.get(other).is_some_and(|it| spaces.hulls_around(it.space).any(|hull| hull == entity.id))
    };
    let touching = update.contacts.of(entity.id).filter(|(_, sensor)| sensor.is_none()).map(|(other, _)| other);
    touching.chain(ground).filter(move |&other| !is_aboard(other))
}

/// All that joints and contacts connect to `first`, in order of id, unless any of that can't coast. Also says whether
/// any two of them touch.
fn connected(update: &SpaceUpdate<'_>, first: &Entity, seen: &mut BTreeSet<EntityId>) -> Option<(Vec<EntityId>, bool)> {
    let (spaces, mut members, mut frontier) = (&update.globals.spaces, BTreeSet::from([first.id]), vec![first.id]);
    let (mut is_free, mut touches) = (true, false);
    while let Some(id) = frontier.pop() {
        let is_eligible = |live: &&LiveEntity| {
            let entity = &live.entity;
            entity.components.orbit.is_none()
                && spaces.declared(entity.space) == spaces.declared(first.space)
                && may_coast(update, live)
        };
        let Some(live) = update.entities.live_entity(id).filter(is_eligible) else {
            is_free = false;
            continue;
        };
        let joints = || update.globals.joints.of(id).map(|(_, joint)| joint);
        is_free &= joints().all(|joint| joint.base.is_some());
        let others =
            touched(update, &live.entity).inspect(|_| touches = true).chain(joints().flat_map(|joint| joint.ends()));
        frontier.extend(others.filter(|&other| members.insert(other)));
    }
    seen.extend(&members);
    is_free.then(|| (members.into_iter().collect(), touches))
}
