//! The table of joints between live entities.

use std::collections::{BTreeMap, BTreeSet};

use farfield_shm::wire::EntityId;
use xxhash_rust::xxh3::xxh3_64;

use crate::physics::{Joint, JointId, JointInstance};

#[derive(Clone, Debug, Default)]
pub(crate) struct Joints {
    joints: BTreeMap<JointId, JointInstance>,
    by_end: BTreeSet<(EntityId, JointId)>,
    digest: u64,
    weld_digest: u64,
}

impl Joints {
    pub fn len(&self) -> usize {
        self.joints.len()
    }

    /// The sum of the joints' digests.
    pub fn digest(&self) -> u64 {
        self.digest
    }

    /// The same for the welds alone.
    pub fn weld_digest(&self) -> u64 {
        self.weld_digest
    }

    pub fn get(&self, id: JointId) -> Option<&JointInstance> {
        self.joints.get(&id)
    }

    pub fn iter(&self) -> impl Iterator<Item = (JointId, &JointInstance)> {
        self.joints.iter().map(|(&id, joint)| (id, joint))
    }

    /// The joints with an end on `entity`.
    pub fn of(&self, entity: EntityId) -> impl Iterator<Item = (JointId, &JointInstance)> {
        self.by_end.range((entity, JointId(0))..=(entity, JointId(u64::MAX))).map(|&(_, id)| (id, &self.joints[&id]))
    }

    pub fn has_any(&self, entity: EntityId) -> bool {
        self.of(entity).next().is_some()
    }

    pub fn insert(&mut self, id: JointId, joint: JointInstance) {
        self.remove(id);
        self.by_end.extend(joint.ends().map(|end| (end, id)));
        let own = digest(id, &joint);
        self.digest = self.digest.wrapping_add(own);
        self.weld_digest = self.weld_digest.wrapping_add(if joint.joint == Joint::Fixed { own } else { 0 });
        self.joints.insert(id, joint);
    }

    pub fn remove(&mut self, id: JointId) -> Option<JointInstance> {
        let joint = self.joints.remove(&id)?;
        for end in joint.ends() {
            self.by_end.remove(&(end, id));
        }
        let own = digest(id, &joint);
        self.digest = self.digest.wrapping_sub(own);
        self.weld_digest = self.weld_digest.wrapping_sub(if joint.joint == Joint::Fixed { own } else { 0 });
        Some(joint)
    }
}

pub(super) fn digest(id: JointId, joint: &JointInstance) -> u64 {
    xxh3_64(&postcard::to_stdvec(&(id, joint)).expect("a joint is plain data"))
}
