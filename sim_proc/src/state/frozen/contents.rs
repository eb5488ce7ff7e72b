//! What a frozen chunk holds, and how that divides into groups that can thaw apart.

use farfield_shm::wire::EntityId;

use crate::physics::{JointId, JointInstance};
use crate::state::contacts::{Pair, Sensor};
use crate::state::entities::{Entity, EntityBatch};
use crate::state::{contacts, joints};

/// The entities that a chunk is cut down to once a part of it has thawed, so that the next part costs little.
pub(crate) const SMALL_CHUNK: usize = 256;

#[derive(Debug, Default)]
pub(crate) struct ChunkContents {
    pub entities: EntityBatch,
    pub joints: Vec<(JointId, JointInstance)>,
    /// What its bodies touched when they froze.
    pub touching: Vec<(Pair, Sensor)>,
}

impl ChunkContents {
    pub fn digest(&self) -> u64 {
        let joints = self.joints.iter().map(|(id, joint)| joints::digest(*id, joint));
        self.entities
            .iter()
            .map(Entity::digest)
            .chain(joints)
            .chain(self.touching.iter().map(|&(pair, _)| contacts::digest(pair)))
            .fold(0, u64::wrapping_add)
    }

    /// About what it takes in memory.
    pub fn bytes(&self) -> u64 {
        let data = self.entities.iter().flat_map(|Entity { components, .. }| {
            components.game_data.iter().chain(components.values.iter().flat_map(|values| values.values()))
        });
        (size_of_val(&self.entities[..])
            + size_of_val(&self.joints[..])
            + size_of_val(&self.touching[..])
            + data.map(|data| data.len()).sum::<usize>()) as u64
    }

    /// The ids of its entities and joints, as runs.
    pub(super) fn id_runs(&self) -> Vec<(u64, u32)> {
        let mut ids = Vec::from_iter(self.entities.iter().map(|it| it.id.0).chain(self.joints.iter().map(|it| it.0.0)));
        ids.sort_unstable();
        let mut runs = Vec::from_iter(ids.chunk_by(|a, b| a + 1 == *b).map(|run| (run[0], run.len() as u32)));
        runs.shrink_to_fit();
        runs
    }

    /// Both together.
    pub fn joined(&self, other: &Self) -> Self {
        Self {
            entities: [&self.entities[..], &other.entities[..]].concat().into(),
            joints: [&self.joints[..], &other.joints[..]].concat(),
            touching: [&self.touching[..], &other.touching[..]].concat(),
        }
    }

    /// Takes out the `wanted` entities, with all that joints, contacts and attachments connect to them. Returns those,
    /// and the rest in [small](SMALL_CHUNK) parts.
    pub fn divide(&self, wanted: impl Fn(EntityId) -> bool) -> (Self, Vec<Self>) {
        let groups = self.groups();
        let mut sizes = vec![0; groups.len()];
        groups.iter().for_each(|&group| sizes[group] += 1);

        // Part 0 is the wanted one.
        let mut parts = vec![None; groups.len()];
        self.entities
            .iter()
            .zip(&groups)
            .filter(|(entity, _)| wanted(entity.id))
            .for_each(|(_, &group)| parts[group] = Some(0));
        let (mut last, mut filled) = (0, SMALL_CHUNK);
        for (part, size) in parts.iter_mut().zip(sizes).filter(|(part, size)| part.is_none() && *size > 0) {
            (last, filled) = if filled >= SMALL_CHUNK { (last + 1, size) } else { (last, filled + size) };
            *part = Some(last);
        }

        let mut lists: Vec<(Vec<_>, Vec<_>, Vec<_>)> = vec![Default::default(); last + 1];
        let part_of = |id| parts[groups[self.entities.index_of(id)?]];
        let is_movable = |id: &EntityId| self.entities.find(*id).is_some_and(Entity::is_movable);
        for (entity, &group) in self.entities.iter().zip(&groups) {
            lists[parts[group].unwrap_or(0)].0.push(entity.clone());
        }
        self.joints.iter().for_each(|&joint| lists[part_of(joint.1.body).unwrap_or(0)].1.push(joint));
        for &touch @ ((a, b), _) in &self.touching {
            lists[[a, b].into_iter().find(is_movable).and_then(part_of).unwrap_or(0)].2.push(touch);
        }
        let mut parts =
            lists.into_iter().map(|(entities, joints, touching)| Self { entities: entities.into(), joints, touching });
        (parts.next().unwrap_or_default(), parts.collect())
    }

    /// For each entity, the index of the first one that it is connected to.
    fn groups(&self) -> Vec<usize> {
        let is_movable = |id| self.entities.find(id).is_some_and(Entity::is_movable);
        let touching =
            self.touching.iter().filter(|&&((a, b), sensor)| sensor.is_none() && is_movable(a) && is_movable(b));
        let jointed = self.joints.iter().filter_map(|(_, joint)| Some((joint.body, joint.base?)));
        let attached = self.entities.iter().filter_map(|entity| Some((entity.id, entity.parent()?)));

        let mut groups = Vec::from_iter(0..self.entities.len());
        let first_of = |groups: &mut [usize], mut index: usize| {
            while groups[index] != index {
                (groups[index], index) = (groups[groups[index]], groups[index]);
            }
            index
        };
        for (a, b) in touching.map(|&(pair, _)| pair).chain(jointed).chain(attached) {
            if let Some((a, b)) = self.entities.index_of(a).zip(self.entities.index_of(b)) {
                let [a, b] = [a, b].map(|index| first_of(&mut groups, index));
                groups[a.max(b)] = a.min(b);
            }
        }
        (0..groups.len()).map(|index| first_of(&mut groups, index)).collect()
    }
}
