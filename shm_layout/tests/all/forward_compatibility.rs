//! What a later minor version may add, this one skips.

use bytemuck::{Pod, Zeroable, cast_slice};
use farfield_shm::wire::*;

use crate::support::info;

/// An instance as some later version might write it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
struct Later<const KIND: u32>(Instance, [u64; 3]);

impl<const KIND: u32> Record for Later<KIND> {
    const KIND: SectionKind = SectionKind(KIND);
    const SCOPE: Scope = Scope::ENTITY;
    const NAME: &str = "Later";
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Narrow([u64; 7]);

impl Record for Narrow {
    const KIND: SectionKind = Instance::KIND;
    const SCOPE: Scope = Scope::ENTITY;
    const NAME: &str = "Narrow";
}

#[test]
fn unknown_sections_and_the_tails_of_wider_records_are_skipped() {
    let instances = [7, 8, 9].map(|id| Instance { id: EntityId(id), look: id as u32, ..Instance::default() });
    let mut bytes = Encoder::new(ContainerKind::PACKET, 4)
        .section(&[Later::<4000>::zeroed(); 5])
        .section(&[info(42)])
        .section(&[Group { first: 1, count: 2, ..Group::default() }])
        .section(&instances.map(|instance| Later::<{ Instance::KIND.0 }>(instance, [u64::MAX; 3])))
        .finish()
        .to_vec();
    bytes[6] = 200;

    let packet = Packet::parse(&bytes).unwrap();
    assert_eq!((packet.container.header().minor, packet.info.tick), (200, 42));
    assert_eq!(packet.moving.instances.packed(), cast_slice::<_, u8>(&instances));
    let group = packet.moving.groups.get(0).unwrap();
    assert_eq!(packet.moving.instances_of(&group).iter().collect::<Vec<_>>(), instances[1..]);

    let unknown = packet.container.sections().next().unwrap();
    assert_eq!((unknown.kind.0, unknown.scope, unknown.count, unknown.stride), (4000, Scope::ENTITY, 5, 88));
}

#[test]
fn a_narrower_record_is_refused() {
    let mut encoder = Encoder::new(ContainerKind::PACKET, 2);
    encoder.section(&[info(1)]).section(&[Narrow::zeroed(); 8]);
    assert!(matches!(Packet::parse(encoder.finish()), Err(FormatError::Damaged { place: "Instance", .. })));
}
