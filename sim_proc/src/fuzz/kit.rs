//! An input is a packet or a blob. It is drawn among those that the samples publish.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::mem::offset_of;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use farfield_shm::kit::scene::{
    Backend, Blobs, Fault, Focus, Gatherer, Loader, Pace, Playback, Sight, Viewpoint, Visibility, Volume,
};
use farfield_shm::wire::control::View;
use farfield_shm::wire::{self, BlobId, Container, ContainerKind, Header, HudText, Instance, Packet, PacketInfo};
use glam::DVec3;

use super::said;
use super::sample::SAMPLES;
use super::session::show;
use crate::publish::Status;

const SIZE: [u32; 2] = [320, 200];

/// What the samples publish.
#[derive(Default)]
struct Stock {
    /// Two ticks in a row of each, on the timeline of its index.
    packets: Vec<Vec<Vec<u8>>>,
    blobs: BTreeMap<BlobId, Vec<u8>>,
}

static STOCK: LazyLock<Stock> = LazyLock::new(|| {
    let (mut stock, views) = (Stock::default(), [View { position: DVec3::splat(3.0), detail: 1.0, ..View::default() }]);
    for (timeline, sample) in (0..).zip(&SAMPLES) {
        let (status, mut packets) = (Status { timeline, views: &views, speed: 1.0, ..Status::default() }, Vec::new());
        show(&mut sample.played().run, status, |run, bytes, blobs| {
            let packet = Packet::parse(bytes).expect("the encoder made it");
            if packets.is_empty() && packet.info.flags & PacketInfo::LOADING != 0 {
                return true;
            }
            let mut named = Vec::from_iter(packet.info.root.some());
            named.extend(packet.container.references().expect("it is sound"));
            while let Some(id) = named.pop() {
                let bytes = stock.blobs.entry(id).or_insert_with(|| blobs.get(id).expect("it is stored first"));
                named.extend(Container::parse(bytes).and_then(|blob| blob.references()).expect("and is sound"));
            }
            packets.push(bytes.to_vec());
            run.tick().expect("a sample ticks");
            packets.len() < 2
        });
        stock.packets.push(packets);
    }
    stock
});

pub fn packets() -> Vec<Vec<u8>> {
    STOCK.packets.concat()
}

/// The least blob for each set of sections.
pub fn blobs() -> Vec<Vec<u8>> {
    let mut blobs = Vec::from_iter(STOCK.blobs.values().cloned());
    let sections = |bytes: &Vec<u8>| {
        Vec::from_iter(Container::parse(bytes).expect("it is sound").sections().map(|entry| entry.kind.0))
    };
    blobs.sort_by_key(|bytes| (sections(bytes), bytes.len()));
    blobs.dedup_by_key(|bytes| sections(bytes));
    blobs
}

/// Draws it after, and then before, the packets of the sample whose timeline it has.
pub fn draw_packet(input: &[u8]) -> Result<(), String> {
    let bytes = sized(input);
    let timeline = Packet::parse(&bytes).map_err(said)?.info.timeline;
    let own = &STOCK.packets[timeline as usize % STOCK.packets.len()];
    draw(&[&own[0], &bytes, &own[1]], &Shelf(None))
}

/// Draws the first two samples, with it in place of their blobs of its kind, or of their roots.
pub fn draw_blob(input: &[u8]) -> Result<(), String> {
    let bytes = sized(input);
    Container::parse(&bytes).map_err(said)?;
    STOCK.packets[..2].iter().try_for_each(|own| draw(&[&own[0], &own[1]], &Shelf(Some(&bytes))))
}

/// A container whose header has its true size.
fn sized(input: &[u8]) -> Vec<u8> {
    let mut bytes = input.to_vec();
    bytes.resize(input.len().max(size_of::<Header>()).next_multiple_of(8), 0);
    let size = (bytes.len() as u64).to_le_bytes();
    bytes[offset_of!(Header, size)..][..8].copy_from_slice(&size);
    bytes
}

/// Loads each packet, and gathers two frames after each.
fn draw(packets: &[&[u8]], blobs: &Shelf<'_>) -> Result<(), String> {
    let (mut loader, mut gatherer) = (Loader::new(Plain, Pace::Gradual(Duration::from_secs(60))), Gatherer::default());
    let (mut playback, mut now, mut unusable) = (None::<Playback<Plain>>, 0.0, None);
    gatherer.rooms.overlay = true;
    for bytes in packets {
        let packet = Packet::parse(bytes).map_err(said)?;
        let camera = packet.cameras.iter().last();
        let player = camera.map(|camera| camera.player).unwrap_or_default();
        let viewpoint = Viewpoint::suggested(camera.as_ref(), packet.cell_size);
        let loaded = loader.load(&packet, blobs, &Focus::new(viewpoint, SIZE, Some(1.5)), now);
        let snapshot = loaded.map_err(|id| format!("blob {id} is missing"))?;
        unusable = snapshot.unusable.clone();
        playback.iter_mut().for_each(|playback| playback.push(Arc::clone(&snapshot), now));
        let playback = playback.get_or_insert_with(|| Playback::new(snapshot, now));
        for culls in [true, false] {
            now += 1.0 / 120.0;
            let moment = playback.moment(now);
            let viewpoint = moment.driven(player).unwrap_or(viewpoint);
            let volumes = &[if culls { Volume::of(viewpoint.clip_from_eye(SIZE)) } else { Volume::EVERYWHERE }];
            let list = gatherer.gather(&moment, &Sight { focus: Focus::new(viewpoint, SIZE, Some(1.5)), volumes, now });
            black_box((moment.suns(viewpoint), moment.snapshot.tick.text_for(player, HudText::GAME)));
            for run in &list.runs {
                for part in &run.model.parts {
                    let fits =
                        |level: wire::DetailLevel| level.first as usize + level.count as usize <= part.mesh.drawable;
                    assert!(run.levels(part).all(|(level, _)| fits(level)), "a draw runs past its mesh");
                }
                let (instances, mut joints) = (run.still.map_or(list.moving, Vec::as_slice), Vec::new());
                for index in list.ranges(run, Visibility::CAMERA).flatten() {
                    run.model.rig.pose(moment.playing(instances[index as usize].id), &mut joints);
                }
                black_box((joints, run.window.pixels(SIZE)));
            }
        }
    }
    unusable.map_or(Ok(()), |(_, why)| Err(said(why)))
}

/// The stock of blobs, and perhaps one that stands in for some of them.
struct Shelf<'a>(Option<&'a [u8]>);

impl Blobs for Shelf<'_> {
    fn read(&self, id: BlobId) -> Result<Vec<u8>, Fault> {
        let own = STOCK.blobs.get(&id).ok_or(Fault::Missing(id))?;
        let kind = |bytes: &[u8]| Container::parse(bytes).ok().map(|container| container.header().kind);
        let is_root = |bytes: &Vec<u8>| Packet::parse(bytes).is_ok_and(|packet| packet.info.root == id);
        let is_open = kind(own) != Some(ContainerKind::NODE) || STOCK.packets[..2].iter().flatten().any(is_root);
        Ok(self.0.filter(|bytes| is_open && kind(bytes) == kind(own)).unwrap_or(own).to_vec())
    }
}

/// Holds each blob to what a renderer takes for granted.
struct Plain;

impl Backend for Plain {
    /// How many indices it has.
    type Mesh = usize;
    type Texture = ();
    type Material = ();
    type Instances = Vec<Instance>;

    fn mesh(&self, mesh: &wire::Mesh) -> Result<usize, Fault> {
        assert!(mesh.indices.iter().all(|index| (index.0 as usize) < mesh.positions.len()), "an index names no vertex");
        Ok(mesh.indices.len())
    }

    fn texture(&self, texture: &wire::Texture) -> Result<(), Fault> {
        assert!(
            texture.mips().all(|(width, height, texels)| texels.len() as u32 == width * height),
            "a mipmap is short"
        );
        Ok(())
    }

    fn material(&self, _: &wire::Material, _: [Option<Arc<()>>; 5]) {}

    fn instances(&self, instances: &[Instance]) -> Result<Vec<Instance>, Fault> {
        Ok(instances.into())
    }
}
