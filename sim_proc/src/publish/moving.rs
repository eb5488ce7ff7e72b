//! The instances that travel inline, kept grouped by cell and laid out for the pass that encodes them.

use farfield_shm::cache::prefetch;
use farfield_shm::coords::{Cell, CellSize, SpaceId, WorldPosition};
use farfield_shm::wire::{BlobId, Bounds, Encoder, EntityId, Group, Instance, Look, RoomId};
use glam::Vec3;
use rustc_hash::FxHashMap;

use super::figure::Figure;
use crate::physics::Pose;

/// How many instances ahead of itself the encoder asks for memory.
const AHEAD: usize = 32;

/// Where an instance is kept.
#[derive(Clone, Copy, Debug)]
pub(super) struct Seat {
    batch: u32,
    index: u32,
}

/// An instance but for its pose. It is as small as can be, since encoding goes at the speed of memory.
#[derive(Clone, Copy, Debug)]
struct Member {
    id: EntityId,
    scale: Vec3,
    color: [u16; 4],
    look: u32,
    discontinuity: u16,
    /// In the world's table.
    slot: u32,
}

/// The instances of one cell and room.
#[derive(Debug, Default)]
struct Batch {
    space: SpaceId,
    room: RoomId,
    cell: Cell,
    members: Vec<Member>,
    /// No instance that has been here since it was empty reaches farther from its position.
    radius: f32,
}

/// Values that are shared by index. An index that falls out of use is given out again.
#[derive(Debug, Default)]
struct Looks {
    table: Vec<Look>,
    uses: Vec<u32>,
    indices: FxHashMap<Look, u32>,
    free: Vec<u32>,
}

#[derive(Debug, Default)]
pub(super) struct Moving {
    cell_size: CellSize,
    /// An empty batch is kept for the next new cell, with its buffers.
    batches: Vec<Batch>,
    by_cell: FxHashMap<(SpaceId, Cell, RoomId), u32>,
    free: Vec<u32>,
    /// By slot.
    seats: Vec<Option<Seat>>,
    looks: Looks,
}

impl Looks {
    fn acquire(&mut self, look: &Look) -> u32 {
        let index = *self.indices.entry(*look).or_insert_with(|| {
            let index = self.free.pop().unwrap_or_else(|| {
                self.table.push(*look);
                self.uses.push(0);
                self.table.len() as u32 - 1
            });
            self.table[index as usize] = *look;
            index
        });
        self.uses[index as usize] += 1;
        index
    }

    fn release(&mut self, index: u32) {
        self.uses[index as usize] -= 1;
        if self.uses[index as usize] == 0 {
            self.indices.remove(&self.table[index as usize]);
            self.free.push(index);
        }
    }

    /// The table, without the unused looks at its end.
    fn in_use(&self) -> &[Look] {
        &self.table[..self.uses.iter().rposition(|&uses| uses > 0).map_or(0, |last| last + 1)]
    }
}

impl Moving {
    pub fn new(cell_size: CellSize) -> Self {
        Self { cell_size, ..Self::default() }
    }

    /// Shows `figure` for `slot`, which must be empty or hold the same entity.
    pub fn put(&mut self, slot: u32, figure: &Figure) {
        let Some(look) = figure.look() else { return };
        let (space, cell) = (figure.space, figure.cell(self.cell_size));
        let Instance { id, scale, color, discontinuity, .. } = figure.instance();
        let member = |look| Member { id, scale, color, look, discontinuity, slot };
        if self.seats.len() <= slot as usize {
            self.seats.resize(slot as usize + 1, None);
        }
        if let Some(Seat { batch, index }) = self.seats[slot as usize] {
            let (batch, index) = (&mut self.batches[batch as usize], index as usize);
            if (batch.space, batch.cell, batch.room) == (space, cell, figure.room) {
                batch.members[index] = member(batch.members[index].look);
                return;
            }
        }
        let look = self.looks.acquire(look);
        self.remove(slot);
        let number = *self.by_cell.entry((space, cell, figure.room)).or_insert_with(|| {
            self.free.pop().unwrap_or_else(|| {
                self.batches.push(Batch::default());
                self.batches.len() as u32 - 1
            })
        });
        let batch = &mut self.batches[number as usize];
        self.seats[slot as usize] = Some(Seat { batch: number, index: batch.members.len() as u32 });
        (batch.space, batch.cell, batch.radius) = (space, cell, batch.radius.max(figure.radius()));
        batch.room = figure.room;
        batch.members.push(member(look));
    }

    pub fn remove(&mut self, slot: u32) {
        let Some(seat) = self.seats.get_mut(slot as usize).and_then(Option::take) else { return };
        let (batch, index) = (&mut self.batches[seat.batch as usize], seat.index as usize);
        self.looks.release(batch.members.swap_remove(index).look);
        if let Some(moved) = batch.members.get(index) {
            self.seats[moved.slot as usize] = Some(seat);
        } else if batch.members.is_empty() {
            batch.radius = 0.0;
            self.by_cell.remove(&(batch.space, batch.cell, batch.room));
            self.free.push(seat.batch);
        }
    }

    pub fn models(&self) -> impl Iterator<Item = BlobId> {
        self.looks.in_use().iter().map(|look| look.model)
    }

    /// Writes the looks, instances and groups. `poses` are by slot, and `groups` is scratch space.
    pub fn encode(&self, poses: &[Pose], encoder: &mut Encoder, groups: &mut Vec<Group>) {
        encoder.section(self.looks.in_use());
        let batches = self.batches.iter().filter(|batch| !batch.members.is_empty());
        let instances = encoder.reserve::<Instance>(batches.clone().map(|batch| batch.members.len()).sum());
        let mut first = 0;
        groups.clear();
        for batch in batches {
            let count = batch.members.len();
            let bounds = batch.narrow(poses, self.cell_size.corner(batch.cell), &mut instances[first..][..count]);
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
        encoder.section(groups);
    }
}

impl Batch {
    /// Writes the instances with their f64 poses narrowed, as offsets from `corner`, and returns their bounds.
    fn narrow(&self, poses: &[Pose], corner: WorldPosition, out: &mut [Instance]) -> Bounds {
        let (mut min, mut max) = (Vec3::INFINITY, Vec3::NEG_INFINITY);
        for (index, &Member { id, scale, color, look, discontinuity, slot }) in self.members.iter().enumerate() {
            prefetch(&self.members, index + 2 * AHEAD);
            prefetch(poses, self.members.get(index + AHEAD).map_or(0, |next| next.slot as usize));
            prefetch(out, index + AHEAD);
            let pose = &poses[slot as usize];
            let offset = WorldPosition(pose.position).offset_from(corner);
            let rotation = pose.rotation.as_quat().to_array();
            out[index] = Instance { id, offset, rotation, scale, color, look, discontinuity, reserved: 0 };
            (min, max) = (min.min(offset), max.max(offset));
        }
        Bounds { min: min - self.radius, max: max + self.radius }
    }
}
