use farfield_shm::wire::{ContainerKind, Encoder, HudText, Look, Record, SectionKind, Space};
use glam::DVec3;

use super::*;

/// A record of a section that the gateway doesn't know.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
struct Unknown<const SCOPE: u32>([u64; 4]);

impl<const SCOPE: u32> Record for Unknown<SCOPE> {
    const KIND: SectionKind = SectionKind(70_000 + SCOPE);
    const SCOPE: Scope = Scope(SCOPE);
    const NAME: &'static str = "Unknown";
}

/// A cell index that is 2.56e9 m from the origin.
const FAR: i64 = 10_000_000;

/// Entity 1 is at the origin and 2 is far out. Entity 3 is beside 2, at the origin of a space of its own,
/// and 4 is as far out but the size of a star.
fn snapshot() -> PacketSnapshot {
    let places = [(0, 0, 1.0), (0, FAR, 1.0), (1, 0, 1.0), (0, -FAR, 7e8)];
    let (mut groups, mut instances) = (Vec::new(), Vec::new());
    for (first, (space, x, scale)) in (0..).zip(places) {
        let (cell, bounds) = (Cell([x, 0, 0]), Bounds::around(Vec3::ZERO, scale));
        groups.push(Group { space: SpaceId(space), cell, first, count: 1, bounds, ..Group::default() });
        instances.push(Instance {
            id: EntityId(u64::from(first) + 1),
            scale: Vec3::splat(scale),
            ..Instance::default()
        });
    }
    let mut encoder = Encoder::new(ContainerKind::PACKET, 11);
    encoder
        .section(&[PacketInfo { tick_seconds: 1.0, cell_size_log2: 8, ..PacketInfo::default() }])
        .section(&[Space::default(), Space { id: SpaceId(1), cell: Cell([FAR, 0, 0]), ..Space::default() }])
        .section(&[Look::new(BlobId::NONE, "").unwrap()])
        .section(&groups)
        .section(&instances)
        .section(&[Light { id: EntityId(2), kind: LightKind::DIRECTIONAL, ..Light::default() }])
        .section(&[0, 7, 8].map(|player| HudText::pieces(PlayerId(player), 0, "text").next().unwrap()))
        .section(&[Camera { player: PlayerId(8), space: SpaceId(1), mode: CameraMode::DRIVEN, ..Camera::default() }])
        .section(&[Unknown::<0>([9; 4])])
        .section(&[0, FAR as u64].map(|x| Unknown::<1>([x, 0, 0, 0])))
        .section(&[1, 2, 99].map(|id| Unknown::<2>([id, 0, 0, 0])));
    let (bytes, folder) = (encoder.finish(), tempfile::tempdir().unwrap());
    PacketSnapshot::new(0, &Packet::parse(bytes).unwrap(), bytes, &[1.0], BlobStore::create(&folder).unwrap())
}

/// Returns the first word of each instance, HUD text and unknown record of each scope that the recipient is sent.
fn seen(views: &[(u32, f64)], players: &[PlayerId]) -> [Vec<u64>; 5] {
    let view = |&(space, x)| View { space: SpaceId(space), position: DVec3::X * x, detail: 1000.0, ..View::default() };
    let recipient = Recipient { views: views.iter().map(view).collect(), players: players.to_vec() };
    let bytes = snapshot().filter_for(&recipient).tables.to_bytes();
    let packet = Packet::parse(&bytes).unwrap();
    assert_eq!((packet.moving.lights.len(), packet.spaces.len()), (1, 2));
    fn firsts<const SCOPE: u32>(packet: &Packet<'_>) -> Vec<u64> {
        packet.container.records::<Unknown<SCOPE>>().unwrap().iter().map(|record| record.0[0]).collect()
    }
    let grouped = packet.moving.groups.iter().flat_map(|group| packet.moving.instances_of(&group).iter());
    let hud = packet.hud.iter().map(|text| text.player.0).collect();
    [grouped.map(|one| one.id.0).collect(), hud, firsts::<0>(&packet), firsts::<1>(&packet), firsts::<2>(&packet)]
}

#[test]
fn a_client_gets_what_its_views_can_show_in_any_space_and_only_its_own_players_records() {
    let far = FAR as u64;
    assert_eq!(seen(&[(0, 5.0)], &[PlayerId(7)]), [vec![1, 4], vec![0, 7], vec![9], vec![0], vec![1, 99]]);
    assert_eq!(seen(&[(1, 5.0)], &[]), [vec![2, 3, 4], vec![0], vec![9], vec![far], vec![2, 99]]);
    assert_eq!(
        seen(&[(0, 5.0)], &[PlayerId(8)])[0],
        [1, 2, 3, 4],
        "a player sees from where their camera has jumped to"
    );
    let all = [vec![1, 2, 3, 4], vec![0], vec![9], vec![0, far], vec![1, 2, 99]];
    assert_eq!([seen(&[(0, 5.0), (1, 5.0)], &[]), seen(&[], &[])], [all.clone(), all]);
}
