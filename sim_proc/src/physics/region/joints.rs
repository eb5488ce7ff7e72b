//! The joints of a region.
//!
//! An end that can't move is no member of any region. It gets a stand-in body for each joint, so
//! that a floor with many things hinged to it doesn't tie them all into one region.

use std::collections::BTreeMap;

use farfield_shm::wire::EntityId;
use rapier3d_f64::dynamics::{ImpulseJointHandle, RigidBodyBuilder, RigidBodyHandle};
use rapier3d_f64::geometry::SolverFlags;
use rapier3d_f64::pipeline::{ActiveHooks, PairFilterContext, PhysicsHooks};
use serde::{Deserialize, Serialize};

use super::{Region, entity_of};
use crate::physics::{JointId, Link, Pose};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Joints {
    made: BTreeMap<JointId, Made>,
    /// Members and the obstacles that they don't collide with, and how many joints say so.
    muted: BTreeMap<(EntityId, EntityId), u32>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Made {
    handle: ImpulseJointHandle,
    stand_in: Option<RigidBodyHandle>,
    muted: Option<(EntityId, EntityId)>,
}

impl PhysicsHooks for Joints {
    fn filter_contact_pair(&self, pair: &PairFilterContext<'_>) -> Option<SolverFlags> {
        let [a, b] = [pair.collider1, pair.collider2].map(|handle| entity_of(&pair.colliders[handle]));
        (!self.muted.contains_key(&(a.min(b), a.max(b)))).then(SolverFlags::default)
    }
}

impl Region {
    /// Makes a joint afresh. One end must be a member; `pose_of` places an end that isn't.
    pub fn put_joint(&mut self, id: JointId, link: &Link, pose_of: impl Fn(EntityId) -> Pose) {
        self.remove_joint(id);
        let mut stand_in = None;
        let [base, body] = [link.base, Some(link.body)].map(|end| {
            end.and_then(|id| self.bodies.get(&id).copied()).unwrap_or_else(|| {
                let pose = end.map_or_else(Pose::default, &pose_of);
                *stand_in.insert(self.rapier.insert_body(RigidBodyBuilder::fixed().pose(pose.rapier())))
            })
        });
        let muted = link.base.filter(|_| stand_in.is_some() && !link.ends_collide());
        let muted = muted.map(|base| (base.min(link.body), base.max(link.body)));
        if let Some(pair) = muted {
            *self.joints.muted.entry(pair).or_default() += 1;
            for &collider in [base, body].iter().flat_map(|&end| self.rapier.bodies[end].colliders()) {
                self.rapier.colliders[collider].set_active_hooks(ActiveHooks::FILTER_CONTACT_PAIRS);
            }
        }
        let handle = self.rapier.insert_impulse_joint(base, body, link.rapier());
        self.joints.made.insert(id, Made { handle, stand_in, muted });
        self.disturbed = true;
    }

    pub fn remove_joint(&mut self, id: JointId) {
        let Some(Made { handle, stand_in, muted }) = self.joints.made.remove(&id) else { return };
        self.rapier.remove_impulse_joint(handle);
        if let Some(stand_in) = stand_in {
            self.rapier.remove_body(stand_in);
        }
        if let Some(pair) = muted
            && let Some(others) = self.joints.muted.remove(&pair).map(|count| count - 1).filter(|&count| count > 0)
        {
            self.joints.muted.insert(pair, others);
        }
        self.disturbed = true;
    }

    pub(super) fn remove_joints_of(&mut self, body: RigidBodyHandle) {
        let attached: Vec<_> = self.rapier.impulse_joints_with(body).map(|(_, _, handle, _)| handle).collect();
        if !attached.is_empty() {
            let made = self.joints.made.iter().filter(|(_, made)| attached.contains(&made.handle));
            made.map(|(&id, _)| id).collect::<Vec<_>>().into_iter().for_each(|id| self.remove_joint(id));
        }
    }
}
