//! Proxies: a region's copies of the colliders that belong to other spaces than its own.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use farfield_solver::{Collider, Exclusions, JointEnd, JointKind, PartId, PartRole, PartState};
use glam::DVec3;
use parry3d_f64::mass_properties::MassProperties;
use serde::{Deserialize, Serialize};

use super::members::{collider, ground_under};
use super::{Region, StaticCollider, StaticColliderKey};
use crate::physics::{JointId, Motion, Pose};

/// No entity's id has these two highest bits, so they mark the tags that stand for another space's land or axes.
const SPACE_TAG: u64 = 0b01 << 62;
/// The tag of the welds that hold proxies to their carriers. No joint has this id.
const CARRIER_WELD: u64 = 0;
/// The rounding, in metres and in radians, by which a proxy may stray and still count as being where it was.
const UNMOVED: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum ProxyKey {
    Collider(SpaceId, StaticColliderKey),
    /// A space's axes, for a joint to be anchored to. The joint's base is this fixed entity, if it has one.
    Anchor(SpaceId, Option<EntityId>),
}

/// How a proxy moves.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Mounting {
    /// By itself. The velocity is that of its origin.
    Free(Motion),
    /// As a massless part of a dynamic member, at a pose in that member's axes.
    Carried(EntityId, Pose),
}

/// What a proxy is made from. The pose of its collider is that in its own space.
pub(crate) struct Proxy<'a> {
    pub collider: Option<StaticCollider<'a>>,
    pub exclusions: Option<Box<Exclusions>>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct ProxyPart {
    pub part: PartId,
    role: PartRole,
    mounting: Mounting,
    /// Where it is in its own space.
    pub own_pose: Pose,
    digest: u64,
}

/// The entity that a part's tag stands for. The land of any space is [`EntityId::NONE`].
pub(crate) fn entity_of_tag(tag: u64) -> EntityId {
    if tag >> 62 == SPACE_TAG >> 62 { EntityId::NONE } else { EntityId(tag) }
}

impl ProxyKey {
    pub fn space(self) -> SpaceId {
        let (Self::Collider(space, _) | Self::Anchor(space, _)) = self;
        space
    }

    pub(super) fn tag(self) -> u64 {
        match self {
            Self::Collider(_, StaticColliderKey::Entity(id)) | Self::Anchor(_, Some(id)) => id.0,
            _ => SPACE_TAG | u64::from(self.space().0),
        }
    }
}

fn is_unmoved(a: Pose, b: Pose) -> bool {
    a.position.abs_diff_eq(b.position, UNMOVED) && a.rotation.abs_diff_eq(b.rotation, UNMOVED / 1e3)
}

impl Region {
    pub fn proxies(&self) -> impl ExactSizeIterator<Item = ProxyKey> {
        self.proxies.keys().copied()
    }

    /// The entities whose colliders are carried by members, each with its carrier.
    pub fn carried(&self) -> impl Iterator<Item = (EntityId, EntityId)> {
        self.proxies.iter().filter_map(|(key, proxy)| match (key, proxy.mounting) {
            (&ProxyKey::Collider(_, StaticColliderKey::Entity(id)), Mounting::Carried(hull, _)) => Some((id, hull)),
            _ => None,
        })
    }

    /// Adds a proxy or brings it up to date. It is made again when `digest` changes. A carrier must be a member.
    pub fn put_proxy<'a>(&mut self, key: ProxyKey, digest: u64, mounting: Mounting, make: impl FnOnce() -> Proxy<'a>) {
        let role = match mounting {
            Mounting::Carried(..) => PartRole::Dynamic,
            Mounting::Free(motion) if motion.is_at_rest() && matches!(key, ProxyKey::Collider(..)) => PartRole::Fixed,
            Mounting::Free(_) => PartRole::Kinematic,
        };
        match (self.proxies.get(&key).filter(|old| (old.role, old.digest) == (role, digest)), mounting) {
            (Some(old), Mounting::Free(motion)) => {
                let before = Motion::from(self.scene.motion(old.part));
                if is_unmoved(before.pose, motion.pose)
                    && (before.velocity, before.spin) == (motion.velocity, motion.spin)
                {
                    return;
                }
                if role == PartRole::Kinematic {
                    self.disturbed = true;
                    return self.scene.edit_part(old.part, true, |part| part.motion = motion.into());
                }
            }
            (Some(old), Mounting::Carried(..)) if old.mounting == mounting => return,
            _ => {}
        }
        self.remove_proxy(key);
        self.add_proxy(key, digest, role, mounting, make());
    }

    fn add_proxy(&mut self, key: ProxyKey, digest: u64, role: PartRole, mounting: Mounting, proxy: Proxy<'_>) {
        let (motion, mass) = match mounting {
            Mounting::Free(motion) => (motion, MassProperties::from_ball(1.0, 1.0)),
            Mounting::Carried(hull, local) => {
                let hull = Motion::from(self.scene.motion(self.bodies[&hull]));
                (Motion { pose: hull.pose.then(local), ..hull }, MassProperties::default())
            }
        };
        let own_pose = proxy.collider.as_ref().map(|it| it.pose).unwrap_or_default();
        let collider = proxy.collider.map(|StaticCollider { blueprint, solid, layers, pose }| {
            // The solver takes the depth of land along one direction, both in the tile's axes and in its own.
            let is_land = matches!(key, ProxyKey::Collider(_, StaticColliderKey::Tile(_)));
            let is_upright = role == PartRole::Fixed && motion.pose.rotation == pose.rotation;
            let ground = (is_land && is_upright).then(|| ground_under(&solid, pose));
            Collider { ground, exclusions: proxy.exclusions, ..collider(blueprint, &solid, layers) }
        });
        let (force, torque, damping) = (DVec3::ZERO, DVec3::ZERO, [0.0; 2]);
        let state = PartState {
            tag: key.tag(),
            role,
            motion: motion.into(),
            mass,
            force,
            torque,
            damping,
            can_sleep: true,
            collider,
        };
        let part = self.scene.add_part(state);
        if let Mounting::Carried(hull, local) = mounting {
            self.scene.add_joint(farfield_solver::Joint {
                tag: CARRIER_WELD,
                ends: [JointEnd::Part(self.bodies[&hull]), JointEnd::Part(part)],
                frames: [local.parry(), Pose::default().parry()],
                kind: JointKind::Weld,
                motor: None,
                strength: [f64::INFINITY; 2],
                angle: 0.0,
            });
        }
        self.proxies.insert(key, ProxyPart { part, role, mounting, own_pose, digest });
        self.disturbed = true;
    }

    /// Removes a proxy, with the joints that are anchored to it.
    pub fn remove_proxy(&mut self, key: ProxyKey) {
        let Some(ProxyPart { part, .. }) = self.proxies.remove(&key) else { return };
        let anchored = self.scene.joints_of(part).map(JointId).filter(|joint| self.joints.remove(joint).is_some());
        self.unanchored_joints.extend(anchored);
        self.scene.remove_part(part);
        self.disturbed = true;
    }

    /// Removes the proxies that a member carries.
    pub(super) fn remove_carried_by(&mut self, hull: EntityId) {
        if !self.bodies.get(&hull).is_some_and(|&part| self.scene.joints_of(part).any(|tag| tag == CARRIER_WELD)) {
            return;
        }
        let carried =
            self.proxies.iter().filter(|(_, it)| matches!(it.mounting, Mounting::Carried(by, _) if by == hull));
        Vec::from_iter(carried.map(|(&key, _)| key)).into_iter().for_each(|key| self.remove_proxy(key));
    }

    /// Whether any joint is anchored to a proxy.
    pub fn anchors_any(&self, key: ProxyKey) -> bool {
        self.proxies.get(&key).is_some_and(|proxy| self.scene.joints_of(proxy.part).any(|tag| tag != CARRIER_WELD))
    }

    /// Takes the joints that were removed along with their anchors, and must be made again.
    pub fn take_unanchored_joints(&mut self) -> Vec<JointId> {
        std::mem::take(&mut self.unanchored_joints)
    }

    /// The part of an entity's proxy, and the space that it belongs to. For a space's tag, it is any tile of its land.
    pub(super) fn proxy_of(&self, tag: u64) -> Option<(SpaceId, &ProxyPart)> {
        let first_in = |space: SpaceId| {
            let mut keys = self.proxies.range(ProxyKey::Collider(space, StaticColliderKey::Entity(EntityId(0)))..);
            keys.next().map(|(&key, _)| key).filter(|key| matches!(key, ProxyKey::Collider(..))).map(ProxyKey::space)
        };
        let mut spaces =
            std::iter::successors(first_in(SpaceId::ROOT), |space| first_in(SpaceId(space.0.checked_add(1)?)));
        spaces.find_map(|space| {
            let least = match entity_of_tag(tag) {
                EntityId::NONE => StaticColliderKey::Tile([i64::MIN; 2]),
                id => StaticColliderKey::Entity(id),
            };
            let (key, proxy) = self.proxies.range(ProxyKey::Collider(space, least)..).next()?;
            (key.tag() == tag && matches!(key, ProxyKey::Collider(..))).then_some((key.space(), proxy))
        })
    }
}
