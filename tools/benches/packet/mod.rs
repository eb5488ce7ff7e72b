//! A packet of moving instances, to hand from one end to another.

use farfield_shm::coords::Cell;
use farfield_shm::wire::{ContainerKind, Encoder, EntityId, Group, Instance, PacketInfo};

const INSTANCES_PER_CELL: u32 = 500;

pub fn packet(instances: u32) -> Vec<u8> {
    let info = PacketInfo { tick_seconds: 1.0 / 60.0, cell_size_log2: 8, ..PacketInfo::default() };
    let group = |cell: u32| Group {
        cell: Cell([cell.into(), 0, 0]),
        first: cell * INSTANCES_PER_CELL,
        count: INSTANCES_PER_CELL,
        ..Group::default()
    };
    let groups: Vec<_> = (0..instances / INSTANCES_PER_CELL).map(group).collect();
    let instances: Vec<_> =
        (1..=instances).map(|id| Instance { id: EntityId(id.into()), ..Instance::default() }).collect();
    Encoder::new(ContainerKind::PACKET, 3).section(&[info]).section(&groups).section(&instances).finish().to_vec()
}
