//! Dynamic entities that are welded together, and so are one rigid body.

use std::sync::Arc;

use farfield_shm::wire::EntityId;
use glam::DVec3;
use rustc_hash::FxHashSet;

use super::entities::Resident;
use super::{Joint, JointId, World};
use crate::content::{Body, MassProperties};
use crate::physics::{Motion, Pose};

/// A rigid body of one or more entities.
#[derive(Clone, Debug)]
pub(super) struct Assembly {
    /// In order of id.
    pub parts: Vec<EntityId>,
    /// In the space's axes, with the centre of mass as a point of the space.
    pub mass: MassProperties,
    /// Whether it is welded to the space, or to anything that isn't dynamic.
    pub is_anchored: bool,
}

/// An entity, and the dynamic ones that welds join to it by way of no other kind of body.
#[derive(Debug)]
pub(super) struct Welds {
    /// In order of id, each with where the welds hold it in the axes of the entity that the search began at.
    pub parts: Vec<(EntityId, Pose)>,
    /// The welds that hold them to anything else.
    pub anchors: Vec<JointId>,
    /// The digest of the world's joints when they were followed.
    digest: u64,
}

impl World {
    /// Follows the welds from an entity of any kind.
    pub(super) fn welds_from(&self, first: EntityId) -> Welds {
        let (mut parts, mut anchors, mut next) = (vec![(first, Pose::default())], Vec::new(), 0);
        let mut seen = FxHashSet::from_iter([first]);
        while let Some(&(id, pose)) = parts.get(next) {
            next += 1;
            for (joint, link) in self.state.joints.of(id).filter(|(_, link)| link.joint == Joint::Fixed) {
                let (other, near, far) = if link.body == id {
                    (link.base, link.in_body, link.in_base)
                } else {
                    (Some(link.body), link.in_base, link.in_body)
                };
                match other {
                    Some(other) if seen.contains(&other) => {}
                    Some(other) if self.is_dynamic(other) => {
                        seen.insert(other);
                        parts.push((other, pose.then(near).then(far.inverse())));
                    }
                    _ => anchors.push(joint),
                }
            }
        }
        parts.sort_unstable_by_key(|&(id, _)| id);
        Welds { parts, anchors, digest: self.state.joints.digest() }
    }

    /// The assembly of a live, dynamic entity. Parts that have been set aside are left out.
    pub(super) fn assembly(&mut self, id: EntityId) -> Option<Assembly> {
        self.live.get(id).filter(|entity| entity.kind.blueprint.body == Body::Dynamic && !entity.set_aside)?;
        let (welds, origin) = (self.welds_of_dynamic(id), self.live.get(id)?.position());
        let residents = welds.parts.iter().filter_map(|&(part, _)| self.live.resident(part));
        let placed = |resident: &Resident| {
            let Pose { position, rotation } = resident.entity.pose();
            (resident.entity.id, resident.mass_properties().placed(position - origin, rotation))
        };
        let (parts, masses): (Vec<_>, Vec<_>) = residents.filter(|it| !it.entity.set_aside).map(placed).unzip();
        let mut mass = MassProperties::combined(masses.iter().copied());
        mass.centre_of_mass += origin;
        Some(Assembly { parts, mass, is_anchored: !welds.anchors.is_empty() })
    }

    /// The assembly of a dynamic entity that has a weld.
    pub(super) fn welded_assembly(&mut self, id: EntityId) -> Option<Assembly> {
        self.has_weld(id).then(|| self.assembly(id))?
    }

    pub(super) fn has_weld(&self, id: EntityId) -> bool {
        self.state.joints.of(id).any(|(_, link)| link.joint == Joint::Fixed)
    }

    /// Changes the velocity and spin of every part, unless the assembly is anchored. `change` is also given the
    /// part's centre of mass.
    pub(super) fn stir_assembly(&mut self, assembly: &Assembly, change: impl Fn(&mut Motion, DVec3)) {
        for &id in assembly.parts.iter().filter(|_| !assembly.is_anchored) {
            let Some(resident) = self.live.resident(id) else { continue };
            let mut motion = resident.entity.motion;
            change(&mut motion, resident.centre());
            self.stir(id, &motion);
        }
    }

    /// A call on each part of an assembly follows its welds only once. The poses are in the axes of any part.
    fn welds_of_dynamic(&mut self, id: EntityId) -> Arc<Welds> {
        let is_same = |welds: &Arc<Welds>| {
            welds.digest == self.state.joints.digest() && welds.parts.binary_search_by_key(&id, |part| part.0).is_ok()
        };
        let welds = self.last_welds.take().filter(is_same).unwrap_or_else(|| self.welds_from(id).into());
        self.last_welds.insert(welds).clone()
    }

    fn is_dynamic(&self, id: EntityId) -> bool {
        self.live.get(id).is_some_and(|entity| entity.kind.blueprint.body == Body::Dynamic)
    }
}
