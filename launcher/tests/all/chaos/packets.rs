//! Readers that look at every packet they get, by other means than the ring's own checks.

use std::collections::BTreeSet;
use std::time::Duration;

use farfield_shm::wire::{BlobId, Container, Instance, Packet, Record};
use farfield_shm::{BlobStore, Reader, WorldName};

use super::worker::Worker;
use crate::harness::DEADLINE;

/// The scene's hands.
const HANDS: usize = 4;
const METRES_A_TICK: f64 = 0.125 / 32.0;

/// What one reader has seen.
#[derive(Default)]
pub struct Sightings {
    packets: u64,
    epochs: BTreeSet<u64>,
    tick: u64,
    root: BlobId,
}

impl Sightings {
    fn look(&mut self, packet: &Packet<'_>, blobs: &BlobStore) -> Result<(), String> {
        let (info, moving) = (packet.info, packet.moving);
        if info.timeline != 0 || info.tick < self.tick {
            return Err(format!("after tick {} came tick {} of timeline {}", self.tick, info.tick, info.timeline));
        }
        let mut hands = Vec::new();
        for group in moving.groups.iter() {
            let corner = packet.cell_size.metres() * group.cell.0[0] as f64;
            let is_hand = |it: &Instance| moving.looks.get(it.look as usize).is_some_and(|it| it.asset_key() == "hand");
            let shown = |hand: Instance| ((corner + f64::from(hand.offset.x)) / METRES_A_TICK).round() as u64;
            hands.extend(moving.instances_of(&group).iter().filter(is_hand).map(shown));
        }
        if hands != [info.tick; HANDS] {
            return Err(format!("the packet of tick {} is torn: its hands show {hands:?}", info.tick));
        }
        if info.root != self.root {
            let named = packet.container.references().unwrap();
            named.into_iter().chain(info.root.some()).try_for_each(|id| follow(id, blobs))?;
        }
        (self.packets, self.tick, self.root) = (self.packets + 1, info.tick, info.root);
        Ok(())
    }
}

/// Reads a blob and all that it leads to.
fn follow(id: BlobId, blobs: &BlobStore) -> Result<(), String> {
    let bytes = blobs.get(id).map_err(|error| error.to_string())?;
    let named = Container::parse(&bytes).and_then(|blob| blob.references()).map_err(|error| error.to_string())?;
    named.into_iter().try_for_each(|id| follow(id, blobs))
}

/// It fails at the first packet that isn't whole.
pub fn watcher(world: WorldName) -> Worker<Sightings> {
    let mut reader = Reader::new(&world);
    Worker::start(Sightings::default(), move |seen| {
        let is_new = reader.wait(Duration::from_millis(100)).is_some();
        assert_eq!(reader.stats().rejected, 0, "a packet of \"{world}\" was refused as damaged");
        if is_new {
            seen.look(&reader.packet().unwrap(), &reader.blobs()).unwrap_or_else(|fault| panic!("{world}: {fault}"));
            seen.epochs.extend(reader.manifest().map(|manifest| manifest.epoch));
        }
        is_new
    })
}

pub fn summary(sightings: &[Sightings; 2]) -> String {
    let [own, copy] = sightings.each_ref().map(|seen| format!("{} in {} epochs", seen.packets, seen.epochs.len()));
    format!("{own} from the simulation, {copy} from the mirror; none torn, out of order or short of a blob")
}

#[test]
fn a_packet_spliced_from_two_ticks_or_out_of_order_or_short_of_a_blob_is_noticed() {
    let sandbox = super::sandbox();
    let _sim = sandbox.start(&["sim", "chaos.toml"]);
    let mut reader = Reader::new(&sandbox.world());
    let mut next = |after: u64| loop {
        let packet = reader.wait(DEADLINE).unwrap();
        if packet.info.tick > after && packet.info.root != BlobId::NONE {
            break (packet.info.tick, reader.packet_bytes().unwrap().to_vec());
        }
    };
    let (tick, earlier) = next(0);
    let (later, blobs) = (next(tick).1, reader.blobs());
    let look = |seen: &mut Sightings, bytes: &[u8]| seen.look(&Packet::parse(bytes).unwrap(), &blobs);

    let mut seen = Sightings::default();
    assert_eq!([look(&mut seen, &earlier), look(&mut seen, &later)], [Ok(()), Ok(())]);
    assert!(look(&mut seen, &earlier).unwrap_err().contains("came tick"));

    // One hand of the earlier packet, in the later one.
    let hand_in = |bytes: &[u8]| {
        let (packet, size) = (Packet::parse(bytes).unwrap(), size_of::<Instance>());
        let section = packet.container.sections().find(|section| section.kind == Instance::KIND).unwrap();
        let is_hand = |it: Instance| packet.moving.looks.get(it.look as usize).unwrap().asset_key() == "hand";
        let start = section.offset as usize + size * packet.moving.instances.iter().position(is_hand).unwrap();
        start..start + size
    };
    let mut torn = later.clone();
    torn[hand_in(&later)].copy_from_slice(&earlier[hand_in(&earlier)]);
    assert!(look(&mut seen, &torn).unwrap_err().contains("is torn"));

    let model = Packet::parse(&later).unwrap().moving.looks.get(0).unwrap().model;
    std::fs::remove_file(blobs.folder().join(model.to_string())).unwrap();
    assert!(look(&mut Sightings::default(), &later).unwrap_err().contains("not in the store"));
}
