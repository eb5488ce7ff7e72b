//! Rigid assemblies: dynamic entities that are welded together, and so move as one rigid body.

use std::sync::Arc;

use farfield_shm::wire::EntityId;
use glam::DVec3;
use rustc_hash::FxHashSet;

use crate::content::{Body, Joint, MassProperties};
use crate::physics::{Motion, Pose};
use crate::state::{Entities, Joints, LiveEntity, MotionSource, WeldGroup};

/// A rigid body of one or more entities.
#[derive(Clone, Debug)]
pub(crate) struct Assembly {
    /// In order of id.
    pub parts: Vec<EntityId>,
    /// In the space's axes, with the centre of mass as a point of the space.
    pub mass: MassProperties,
    /// Whether it is welded to the space, or to anything that isn't dynamic.
    pub is_anchored: bool,
}

/// Follows the welds from an entity of any kind.
pub(crate) fn weld_group(entities: &Entities, joints: &Joints, first: EntityId) -> WeldGroup {
    let is_dynamic = |id| entities.get(id).is_some_and(|entity| entity.kind.blueprint.body == Body::Dynamic);
    let (mut parts, mut anchors, mut next) = (vec![(first, Pose::default())], Vec::new(), 0);
    let mut seen = FxHashSet::from_iter([first]);
    while let Some(&(id, pose)) = parts.get(next) {
        next += 1;
        for (weld_id, weld) in joints.of(id).filter(|(_, instance)| instance.joint == Joint::Fixed) {
            let (other, near, far) = if weld.body == id {
                (weld.base, weld.in_body, weld.in_base)
            } else {
                (Some(weld.body), weld.in_base, weld.in_body)
            };
            match other {
                Some(other) if seen.contains(&other) => {}
                Some(other) if is_dynamic(other) => {
                    seen.insert(other);
                    parts.push((other, pose.then(near).then(far.inverse())));
                }
                _ => anchors.push(weld_id),
            }
        }
    }
    parts.sort_unstable_by_key(|&(id, _)| id);
    WeldGroup { parts, anchors, joints_digest: joints.digest() }
}

pub(crate) fn has_weld(joints: &Joints, id: EntityId) -> bool {
    joints.of(id).any(|(_, instance)| instance.joint == Joint::Fixed)
}

impl Assembly {
    /// The assembly of a live, dynamic entity. Parts that have been set aside are left out.
    pub fn of(entities: &mut Entities, joints: &Joints, id: EntityId) -> Option<Self> {
        let entity = entities.get(id).filter(|entity| entity.kind.blueprint.body == Body::Dynamic && !entity.set_aside);
        let (origin, group) = (entity?.position(), cached_weld_group(entities, joints, id));
        let members = group.parts.iter().filter_map(|&(part, _)| entities.live_entity(part));
        let placed = |live: &LiveEntity| {
            let Pose { position, rotation } = live.entity.pose();
            (live.entity.id, live.mass_properties().placed(position - origin, rotation))
        };
        let (parts, masses): (Vec<_>, Vec<_>) = members.filter(|live| !live.entity.set_aside).map(placed).unzip();
        let mut mass = MassProperties::combined(masses.iter().copied());
        mass.centre_of_mass += origin;
        Some(Self { parts, mass, is_anchored: !group.anchors.is_empty() })
    }

    /// As [`of`](Self::of), but only if the entity has a weld.
    pub fn of_welded(entities: &mut Entities, joints: &Joints, id: EntityId) -> Option<Self> {
        has_weld(joints, id).then(|| Self::of(entities, joints, id))?
    }

    /// Changes the motion of every part and wakes it, unless the assembly is anchored. `change` is also given the
    /// part's centre of mass.
    pub fn change_motion(&self, entities: &mut Entities, change: impl Fn(&mut Motion, DVec3)) {
        for &id in self.parts.iter().filter(|_| !self.is_anchored) {
            let Some(live) = entities.live_entity(id) else { continue };
            let mut motion = live.entity.motion;
            change(&mut motion, live.centre());
            entities.activate(id);
            entities.set_motion(id, &motion, false, MotionSource::Other);
        }
    }

    /// Gives the whole an angular velocity, and the point `origin` of it a linear velocity.
    pub fn set_velocity(&self, entities: &mut Entities, origin: DVec3, velocity: DVec3, spin: DVec3) {
        self.change_motion(entities, |motion, centre| {
            (motion.velocity, motion.spin) = (velocity + spin.cross(centre - origin), spin);
        });
    }
}

/// The weld group of a dynamic entity. Its poses may be in the axes of any of its parts.
fn cached_weld_group(entities: &mut Entities, joints: &Joints, id: EntityId) -> Arc<WeldGroup> {
    let cached = entities.last_weld_group.take().filter(|it| it.joints_digest == joints.digest() && it.contains(id));
    let group = cached.unwrap_or_else(|| weld_group(entities, joints, id).into());
    entities.last_weld_group.insert(group).clone()
}
