//! Docking ports. Two that come near are drawn together by equal and opposite impulses, and welded once they meet.

use std::collections::BTreeMap;

use farfield_shm::wire::EntityId;
use glam::{DMat3, DVec3};

use super::controls::{self, controls_of};
use super::layout::layout_of;
use super::staging;
use crate::content::{DockingPort, Extent, Joint, JointSpec, MassProperties};
use crate::physics::{JointId, KineticBvh, MovingBox};
use crate::state::{ComponentType, Docking, Entities, Entity, Event, Globals, Joints, WorldError};
use crate::systems::assemblies::Assembly;
use crate::systems::{forces, joints};

/// The seconds in which a capture closes most of what is left.
const CAPTURE_SECONDS: f64 = 0.3;
/// The fraction of their range, and the radians, within which two ports are welded.
const LATCH: [f64; 2] = [0.02, 0.005];
/// The seconds after which two that can't come so near, because their hulls are in the way, are welded as they are.
const PATIENCE: f64 = 5.0;

/// A port in its space's coordinates.
#[derive(Clone, Copy)]
struct Port {
    id: EntityId,
    spec: DockingPort,
    state: Docking,
    position: DVec3,
    direction: DVec3,
    velocity: DVec3,
    spin: DVec3,
}

impl Port {
    fn of(entities: &Entities, id: EntityId) -> Option<Self> {
        let live = entities.live_entity(id).filter(|live| !live.entity.set_aside)?;
        let (entity, spec) = (&live.entity, live.entity.equipment()?.docking_port?);
        let (position, direction) = (entity.pose().to_space(spec.position), entity.pose().rotation * spec.direction);
        let (state, velocity) =
            (entity.components.equipment.as_ref()?.docking, entity.motion.velocity_at(position, live.centre()));
        Some(Self { id, spec, state, position, direction, velocity, spin: entity.motion.spin })
    }

    fn range_with(&self, other: &Self) -> f64 {
        self.spec.range.min(other.spec.range)
    }

    fn captures(&self, other: &Self) -> bool {
        self.position.distance(other.position) <= self.range_with(other)
            && self.velocity.distance(other.velocity) <= self.spec.speed.min(other.spec.speed)
            && -self.direction.dot(other.direction) >= libm::cos(self.spec.angle.min(other.spec.angle).to_radians())
    }
}

fn set_state(entities: &mut Entities, id: EntityId, docking: Docking) {
    controls::edit(entities, id, |state| state.docking = docking);
}

fn welds_between(joints: &Joints, a: EntityId, b: EntityId) -> impl Iterator<Item = JointId> {
    joints.of(a).filter(move |(_, it)| it.joint == Joint::Fixed && it.ends().any(|end| end == b)).map(|(weld, _)| weld)
}

/// Takes every port through one tick.
pub(crate) fn dock(globals: &mut Globals, entities: &mut Entities, seconds: f64) {
    let ports = Vec::from_iter(entities.with(ComponentType::Equipment).filter_map(|id| Port::of(entities, id)));
    let mut free = BTreeMap::<_, Vec<_>>::new();
    for id in ports.into_iter().map(|port| port.id) {
        let Some((port, space)) = Port::of(entities, id).zip(entities.get(id).map(|entity| entity.space)) else {
            continue;
        };
        let near = |other| {
            let other =
                Port::of(entities, other).filter(|_| entities.get(other).is_some_and(|it| it.space == space))?;
            (port.position.distance(other.position) <= 1.5 * port.range_with(&other)).then_some(other)
        };
        match port.state {
            Docking::Free => free.entry(space).or_default().push(port),
            Docking::Docked(other) if welds_between(&globals.joints, id, other).next().is_none() => {
                set_state(entities, id, Docking::Leaving(other));
                let is_first = id < other || entities.get(other).is_none();
                globals.events.extend(is_first.then_some(Event::Undocked { a: id.min(other), b: id.max(other) }));
            }
            Docking::Capturing(other, _) | Docking::Leaving(other) if near(other).is_none() => {
                set_state(entities, id, Docking::Free)
            }
            Docking::Capturing(other, since) if id < other => {
                near(other)
                    .into_iter()
                    .for_each(|other| draw_together(globals, entities, [port, other], since, seconds));
            }
            _ => {}
        }
    }
    free.values().filter(|ports| ports.len() > 1).for_each(|ports| capture(globals, entities, ports));
}

/// Pairs off the free ports of one space that are near enough, or are welded together already.
fn capture(globals: &mut Globals, entities: &mut Entities, ports: &[Port]) {
    let reach = |port: &Port| MovingBox::still(Extent::around(port.position, port.spec.range / 2.0));
    let index = KineticBvh::new(ports.iter().map(reach).zip(0..).collect(), 0.0);
    let is_free = |entities: &Entities, id| Port::of(entities, id).is_some_and(|port| port.state == Docking::Free);
    for (own, port) in ports.iter().enumerate() {
        let mut near = Vec::new();
        index.meeting(reach(port), [0.0; 2], |other: usize| near.extend((other > own).then_some(other)));
        near.sort_unstable();
        for other in near.into_iter().map(|other| &ports[other]).filter(|other| port.captures(other)) {
            let is_welded = welds_between(&globals.joints, port.id, other.id).next().is_some();
            let is_apart = || !layout_of(entities, &globals.joints, port.id).has(other.id);
            let can_move = [port.id, other.id].iter().any(|&id| entities.get(id).is_some_and(Entity::is_dynamic));
            if is_free(entities, port.id) && is_free(entities, other.id) && can_move && (is_welded || is_apart()) {
                let state =
                    |other| if is_welded { Docking::Docked(other) } else { Docking::Capturing(other, globals.tick) };
                set_state(entities, port.id, state(other.id));
                set_state(entities, other.id, state(port.id));
            }
        }
    }
}

/// Welds two ports that have met, or else gives them the relative motion that brings them together.
fn draw_together(globals: &mut Globals, entities: &mut Entities, [a, b]: [Port; 2], since: u64, seconds: f64) {
    let (gap, twist) = (b.position - a.position, a.direction.cross(-b.direction));
    let has_met = gap.length() <= LATCH[0] * a.range_with(&b) && twist.length() <= LATCH[1];
    if has_met || globals.tick.saturating_sub(since) as f64 * seconds >= PATIENCE {
        return latch(globals, entities, a.id, b.id);
    }
    let (point, rate) = (a.position.midpoint(b.position), CAPTURE_SECONDS.max(2.0 * seconds).recip());
    let bodies = [a.id, b.id]
        .map(|id| Assembly::of(entities, &globals.joints, id).filter(|it| !it.is_anchored).map(|it| it.mass));
    // The blocks of the matrix that takes an impulse and an angular impulse at the point to the change in relative motion.
    let (mut linear, mut coupling, mut angular) = (DMat3::ZERO, DMat3::ZERO, DMat3::ZERO);
    for MassProperties { mass, centre_of_mass, inertia } in bodies.into_iter().flatten() {
        let [x, y, z] = DVec3::AXES.map(|axis| (point - centre_of_mass).cross(axis));
        let (lever, inverse) = (DMat3::from_cols(x, y, z), inertia.inverse());
        linear += DMat3::IDENTITY / mass + lever.transpose() * inverse * lever;
        (coupling, angular) = (coupling + inverse * lever, angular + inverse);
    }
    let (velocity, spin) = (b.velocity - a.velocity + gap * rate, b.spin - a.spin + twist * rate);
    let back = coupling.transpose() * angular.inverse();
    let impulse = (linear - back * coupling).inverse() * (velocity - back * spin);
    let turning = angular.inverse() * (spin - coupling * impulse);
    for (id, sign) in [(a.id, 1.0), (b.id, -1.0)].into_iter().filter(|_| impulse.is_finite() && turning.is_finite()) {
        let arm = point - entities.live_entity(id).map_or(point, |live| live.centre());
        // One that isn't dynamic refuses, and stays as it is.
        let _ =
            forces::apply_impulse(entities, &globals.joints, id, impulse * sign, (turning + arm.cross(impulse)) * sign);
    }
}

fn latch(globals: &mut Globals, entities: &mut Entities, a: EntityId, b: EntityId) {
    let Some(space) = entities.get(a).map(|entity| entity.space) else { return };
    let holders = [a, b].map(|id| controls_of(entities, &layout_of(entities, &globals.joints, id)));
    let weld = JointSpec { joint: Joint::Fixed, motor: None, break_force: None, break_torque: None };
    // It fails only past the limit on joints, and is tried again in the next tick.
    if joints::add(globals, entities, a, Some(b), (weld, space)).is_ok() {
        if let [Some(_), Some((second, _))] = holders {
            controls::edit(entities, second, |state| state.controls = None);
        }
        set_state(entities, a, Docking::Docked(b));
        set_state(entities, b, Docking::Docked(a));
        globals.events.push(Event::Docked { a, b });
    }
}

/// Has an entity's port let go of the one that it holds or is capturing.
pub(crate) fn undock(globals: &mut Globals, entities: &mut Entities, id: EntityId) -> Result<(), WorldError> {
    entities.require(id)?;
    let port =
        Port::of(entities, id).ok_or_else(|| WorldError::Invalid(format!("entity {id} has no `docking_port`")))?;
    let (Docking::Docked(other) | Docking::Capturing(other, _)) = port.state else {
        return Err(WorldError::Invalid(format!("the port of entity {id} holds nothing")));
    };
    set_state(entities, id, Docking::Leaving(other));
    set_state(entities, other, Docking::Leaving(id));
    let welds = Vec::from_iter(welds_between(&globals.joints, id, other).map(|weld| (weld, Some(other))));
    if !welds.is_empty() {
        staging::separate(globals, entities, id, &welds, (port.direction * port.spec.impulse, port.position));
        globals.events.push(Event::Undocked { a: id.min(other), b: id.max(other) });
    }
    Ok(())
}
