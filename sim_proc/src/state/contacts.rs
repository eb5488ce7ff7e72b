//! Which entities touch.
//!
//! The world keeps this itself, since a body that passes from one region to another starts afresh
//! in the solver. Events come from changes here, so a game sees none for that.

use std::collections::BTreeMap;

use farfield_shm::wire::EntityId;
use xxhash_rust::xxh3::xxh3_64;

/// Two entities, the lesser id first.
pub(crate) type Pair = (EntityId, EntityId);

/// Which of a pair is a sensor, if either is.
pub(crate) type Sensor = Option<EntityId>;

#[derive(Clone, Debug, Default)]
pub(crate) struct ContactSet {
    /// Each pair is here both ways round.
    pairs: BTreeMap<(EntityId, EntityId), Sensor>,
    digest: u64,
    /// While changes may be taken back, the pairs that have been added. Only ticks remove any.
    undo: Option<Vec<Pair>>,
}

pub(crate) fn pair(a: EntityId, b: EntityId) -> Pair {
    (a.min(b), a.max(b))
}

impl ContactSet {
    /// The sum of the pairs' digests.
    pub fn digest(&self) -> u64 {
        self.digest
    }

    /// What touches `id`, in order of id.
    pub fn of(&self, id: EntityId) -> impl Iterator<Item = (EntityId, Sensor)> {
        self.pairs.range((id, EntityId(0))..=(id, EntityId(u64::MAX))).map(|(&(_, other), &sensor)| (other, sensor))
    }

    pub fn contains(&self, a: EntityId, b: EntityId) -> bool {
        self.pairs.contains_key(&(a, b))
    }

    /// Whether an entity touches anything solid. Sensors don't count.
    pub fn is_supported(&self, id: EntityId) -> bool {
        self.of(id).any(|(_, sensor)| sensor.is_none())
    }

    /// Each pair once, in order.
    pub fn iter(&self) -> impl Iterator<Item = (Pair, Sensor)> {
        self.pairs.iter().filter(|((a, b), _)| a < b).map(|(&pair, &sensor)| (pair, sensor))
    }

    /// Says whether the pair is new.
    pub fn insert(&mut self, (a, b): Pair, sensor: Sensor) -> bool {
        let is_new = self.pairs.insert((a, b), sensor).is_none();
        if is_new {
            self.pairs.insert((b, a), sensor);
            self.undo.iter_mut().for_each(|added| added.push((a, b)));
            self.digest = self.digest.wrapping_add(digest((a, b)));
        }
        is_new
    }

    /// Starts to remember changes, until [`end_undo`](Self::end_undo).
    pub fn begin_undo(&mut self) {
        self.undo = Some(Vec::new());
    }

    /// Keeps the changes since [`begin_undo`](Self::begin_undo), or takes them all back.
    pub fn end_undo(&mut self, keep: bool) {
        self.undo.take().filter(|_| !keep).into_iter().flatten().for_each(|pair| _ = self.remove(pair));
    }

    pub fn remove(&mut self, (a, b): Pair) -> Option<Sensor> {
        let sensor = self.pairs.remove(&(a, b))?;
        self.pairs.remove(&(b, a));
        self.digest = self.digest.wrapping_sub(digest((a, b)));
        Some(sensor)
    }
}

pub(super) fn digest((a, b): Pair) -> u64 {
    xxh3_64(bytemuck::bytes_of(&[a, b]))
}
