//! The table of joints between live entities.

use std::collections::{BTreeMap, BTreeSet};

use farfield_shm::wire::EntityId;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::physics::{JointId, Link};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Vec<(JointId, Link)>", into = "Vec<(JointId, Link)>")]
pub(crate) struct Joints {
    links: BTreeMap<JointId, Link>,
    by_end: BTreeSet<(EntityId, JointId)>,
    digest: u64,
}

impl Joints {
    pub fn len(&self) -> usize {
        self.links.len()
    }

    /// The sum of the joints' digests.
    pub fn digest(&self) -> u64 {
        self.digest
    }

    pub fn get(&self, id: JointId) -> Option<&Link> {
        self.links.get(&id)
    }

    pub fn iter(&self) -> impl Iterator<Item = (JointId, &Link)> {
        self.links.iter().map(|(&id, link)| (id, link))
    }

    /// The joints with an end on `entity`.
    pub fn of(&self, entity: EntityId) -> impl Iterator<Item = (JointId, &Link)> {
        self.by_end.range((entity, JointId(0))..=(entity, JointId(u64::MAX))).map(|&(_, id)| (id, &self.links[&id]))
    }

    pub fn insert(&mut self, id: JointId, link: Link) {
        self.remove(id);
        self.by_end.extend(link.ends().map(|end| (end, id)));
        self.digest = self.digest.wrapping_add(digest(id, &link));
        self.links.insert(id, link);
    }

    pub fn remove(&mut self, id: JointId) -> Option<Link> {
        let link = self.links.remove(&id)?;
        for end in link.ends() {
            self.by_end.remove(&(end, id));
        }
        self.digest = self.digest.wrapping_sub(digest(id, &link));
        Some(link)
    }
}

pub(super) fn digest(id: JointId, link: &Link) -> u64 {
    xxh3_64(&postcard::to_stdvec(&(id, link)).expect("a joint is plain data"))
}

impl From<Vec<(JointId, Link)>> for Joints {
    fn from(links: Vec<(JointId, Link)>) -> Self {
        let mut joints = Self::default();
        links.into_iter().for_each(|(id, link)| joints.insert(id, link));
        joints
    }
}

impl From<Joints> for Vec<(JointId, Link)> {
    fn from(joints: Joints) -> Self {
        joints.links.into_iter().collect()
    }
}
