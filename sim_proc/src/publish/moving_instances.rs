//! The moving instances that packets carry inline, grouped by cell and laid out for fast encoding.

use std::collections::BTreeMap;

use farfield_shm::cache::prefetch;
use farfield_shm::coords::{Cell, CellSize, SpaceId, WorldPosition};
use farfield_shm::wire::{BlobId, Bounds, Encoder, EntityId, Group, Instance, Look, RoomId};
use glam::Vec3;
use rustc_hash::FxHashMap;

use super::renderable::Renderable;
use crate::physics::Pose;

/// How many instances ahead the encoder prefetches.
const PREFETCH_DISTANCE: usize = 32;

/// The batch that holds an instance, and its index there.
#[derive(Clone, Copy, Debug)]
pub(super) struct InstanceLocation {
    batch: u32,
    index: u32,
}

/// An instance without its pose. It is kept small because encoding is limited by memory bandwidth.
#[derive(Clone, Copy, Debug)]
struct BatchEntry {
    id: EntityId,
    scale: Vec3,
    color: [u16; 4],
    look: u32,
    discontinuity: u16,
    /// The entity's slot in the world's table.
    slot: u32,
}

/// The instances of one cell and room.
#[derive(Debug, Default)]
struct InstanceBatch {
    space: SpaceId,
    room: RoomId,
    cell: Cell,
    entries: Vec<BatchEntry>,
    /// The largest bounding radius of any instance since the batch was last empty.
    radius: f32,
}

/// Reference-counted looks, which instances share by index. Unused indices are recycled.
#[derive(Debug, Default)]
struct LookTable {
    table: Vec<Look>,
    ref_counts: Vec<u32>,
    indices: FxHashMap<Look, u32>,
    free: Vec<u32>,
}

/// All inline instances. Poses aren't copied here: the encoder reads them from the world's array.
#[derive(Debug, Default)]
pub(super) struct MovingInstances {
    cell_size: CellSize,
    /// An empty batch is kept for the next new cell, with its buffers.
    batches: Vec<InstanceBatch>,
    by_cell: FxHashMap<(SpaceId, Cell, RoomId), u32>,
    free: Vec<u32>,
    /// Indexed by entity slot.
    locations: Vec<Option<InstanceLocation>>,
    /// The fittings of the entities that have any, by slot. Each has a group that holds it alone.
    fittings: BTreeMap<u32, Vec<(Group, Instance)>>,
    looks: LookTable,
}

impl LookTable {
    fn acquire(&mut self, look: &Look) -> u32 {
        let index = *self.indices.entry(*look).or_insert_with(|| {
            let index = self.free.pop().unwrap_or_else(|| {
                self.table.push(*look);
                self.ref_counts.push(0);
                self.table.len() as u32 - 1
            });
            self.table[index as usize] = *look;
            index
        });
        self.ref_counts[index as usize] += 1;
        index
    }

    fn release(&mut self, index: u32) {
        self.ref_counts[index as usize] -= 1;
        if self.ref_counts[index as usize] == 0 {
            self.indices.remove(&self.table[index as usize]);
            self.free.push(index);
        }
    }

    /// Returns the table without the unused looks at its end.
    fn in_use(&self) -> &[Look] {
        &self.table[..self.ref_counts.iter().rposition(|&count| count > 0).map_or(0, |last| last + 1)]
    }
}

impl MovingInstances {
    pub fn new(cell_size: CellSize) -> Self {
        Self { cell_size, ..Self::default() }
    }

    /// Adds or updates the instance for `slot`, which must be empty or hold the same entity.
    pub fn upsert(&mut self, slot: u32, renderable: &Renderable) {
        self.upsert_instance(slot, renderable);
        let size = self.cell_size;
        let fittings = Vec::from_iter(renderable.fittings.iter().filter_map(|fitting| {
            let (look, place) = (self.looks.acquire(fitting.look()?), size.split(WorldPosition(fitting.pose.position)));
            let (space, room, bounds) = (fitting.space, fitting.room, Bounds::around(place.offset, fitting.radius()));
            let group = Group { cell: place.cell, space, room, first: 0, count: 1, bounds };
            Some((group, Instance { look, offset: place.offset, ..fitting.instance() }))
        }));
        self.remove_fittings(slot);
        self.fittings.extend((!fittings.is_empty()).then_some((slot, fittings)));
    }

    fn upsert_instance(&mut self, slot: u32, renderable: &Renderable) {
        let Some(look) = renderable.look() else { return };
        let (space, cell) = (renderable.space, renderable.cell(self.cell_size));
        let Instance { id, scale, color, discontinuity, .. } = renderable.instance();
        let entry = |look| BatchEntry { id, scale, color, look, discontinuity, slot };
        if self.locations.len() <= slot as usize {
            self.locations.resize(slot as usize + 1, None);
        }
        if let Some(InstanceLocation { batch, index }) = self.locations[slot as usize] {
            let (batch, index) = (&mut self.batches[batch as usize], index as usize);
            if (batch.space, batch.cell, batch.room) == (space, cell, renderable.room) {
                batch.entries[index] = entry(batch.entries[index].look);
                return;
            }
        }
        let look = self.looks.acquire(look);
        self.remove(slot);
        let batch_index = *self.by_cell.entry((space, cell, renderable.room)).or_insert_with(|| {
            self.free.pop().unwrap_or_else(|| {
                self.batches.push(InstanceBatch::default());
                self.batches.len() as u32 - 1
            })
        });
        let batch = &mut self.batches[batch_index as usize];
        self.locations[slot as usize] =
            Some(InstanceLocation { batch: batch_index, index: batch.entries.len() as u32 });
        (batch.space, batch.cell, batch.radius) = (space, cell, batch.radius.max(renderable.radius()));
        batch.room = renderable.room;
        batch.entries.push(entry(look));
    }

    fn remove_fittings(&mut self, slot: u32) {
        self.fittings.remove(&slot).into_iter().flatten().for_each(|(_, instance)| self.looks.release(instance.look));
    }

    pub fn remove(&mut self, slot: u32) {
        self.remove_fittings(slot);
        let Some(location) = self.locations.get_mut(slot as usize).and_then(Option::take) else { return };
        let (batch, index) = (&mut self.batches[location.batch as usize], location.index as usize);
        self.looks.release(batch.entries.swap_remove(index).look);
        if let Some(moved) = batch.entries.get(index) {
            self.locations[moved.slot as usize] = Some(location);
        } else if batch.entries.is_empty() {
            batch.radius = 0.0;
            self.by_cell.remove(&(batch.space, batch.cell, batch.room));
            self.free.push(location.batch);
        }
    }

    pub fn models(&self) -> impl Iterator<Item = BlobId> {
        self.looks.in_use().iter().map(|look| look.model)
    }

    /// Writes the looks, instances and groups. `poses` is indexed by entity slot, and `groups` is scratch space.
    pub fn encode(&self, poses: &[Pose], encoder: &mut Encoder, groups: &mut Vec<Group>) {
        encoder.section(self.looks.in_use());
        let batches = self.batches.iter().filter(|batch| !batch.entries.is_empty());
        let counts = batches.clone().map(|batch| batch.entries.len()).chain(self.fittings.values().map(Vec::len));
        let instances = encoder.reserve::<Instance>(counts.sum());
        let mut first = 0;
        groups.clear();
        for batch in batches {
            let count = batch.entries.len();
            let bounds =
                batch.write_instances(poses, self.cell_size.corner(batch.cell), &mut instances[first..][..count]);
            groups.push(Group {
                cell: batch.cell,
                space: batch.space,
                first: first as u32,
                count: count as u32,
                bounds,
                room: batch.room,
            });
            first += count;
        }
        for (index, &(group, instance)) in (first..).zip(self.fittings.values().flatten()) {
            instances[index] = instance;
            match groups.last_mut() {
                Some(last) if (last.space, last.cell, last.room) == (group.space, group.cell, group.room) => {
                    (last.count, last.bounds) = (last.count + 1, last.bounds.union(group.bounds));
                }
                _ => groups.push(Group { first: index as u32, ..group }),
            }
        }
        encoder.section(groups);
    }
}

impl InstanceBatch {
    /// Writes the instances with their f64 poses narrowed to f32 offsets from `corner`, and returns their bounds.
    fn write_instances(&self, poses: &[Pose], corner: WorldPosition, out: &mut [Instance]) -> Bounds {
        let (mut min, mut max) = (Vec3::INFINITY, Vec3::NEG_INFINITY);
        for (index, &BatchEntry { id, scale, color, look, discontinuity, slot }) in self.entries.iter().enumerate() {
            prefetch(&self.entries, index + 2 * PREFETCH_DISTANCE);
            prefetch(poses, self.entries.get(index + PREFETCH_DISTANCE).map_or(0, |next| next.slot as usize));
            prefetch(out, index + PREFETCH_DISTANCE);
            let pose = &poses[slot as usize];
            let offset = WorldPosition(pose.position).offset_from(corner);
            let rotation = pose.rotation.as_quat().to_array();
            out[index] = Instance { id, offset, rotation, scale, color, look, discontinuity, reserved: 0 };
            (min, max) = (min.min(offset), max.max(offset));
        }
        Bounds { min: min - self.radius, max: max + self.radius }
    }
}
