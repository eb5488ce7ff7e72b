//! Fuzz targets for the reader kit. Each input is a packet or a blob, and is drawn among those that the sample
//! worlds publish.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::mem::offset_of;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use farfield_shm::kit::scene::{
    Backend, BlobSource, CullParams, Culler, Frustum, LoadError, LoadMode, LodView, SnapshotLoader, SnapshotPlayback,
    Viewpoint, VisibilityMask,
};
use farfield_shm::wire::control::View;
use farfield_shm::wire::{self, BlobId, Container, ContainerKind, Header, HudText, Instance, Packet, PacketInfo};
use glam::DVec3;

use super::helpers::error_text;
use super::mock_host::show;
use super::sample_worlds::SAMPLES;
use crate::publish::Status;

const SIZE: [u32; 2] = [320, 200];

/// The packets and blobs that the sample worlds publish.
#[derive(Default)]
struct Corpus {
    /// Two consecutive ticks of each sample. A sample's timeline is its index.
    packets: Vec<Vec<Vec<u8>>>,
    blobs: BTreeMap<BlobId, Vec<u8>>,
}

static CORPUS: LazyLock<Corpus> = LazyLock::new(|| {
    let (mut corpus, views) =
        (Corpus::default(), [View { position: DVec3::splat(3.0), detail: 1.0, ..View::default() }]);
    for (timeline, sample) in (0..).zip(&SAMPLES) {
        let (status, mut packets) = (Status { timeline, views: &views, speed: 1.0, ..Status::default() }, Vec::new());
        show(&mut sample.current_animation().run, status, |run, bytes, blobs| {
            let packet = Packet::parse(bytes).expect("the encoder made it");
            if packets.is_empty() && packet.info.flags & PacketInfo::LOADING != 0 {
                return true;
            }
            let mut named = Vec::from_iter(packet.info.root.some());
            named.extend(packet.container.references().expect("it is sound"));
            while let Some(id) = named.pop() {
                let bytes = corpus.blobs.entry(id).or_insert_with(|| blobs.get(id).expect("it is stored first"));
                named.extend(Container::parse(bytes).and_then(|blob| blob.references()).expect("and is sound"));
            }
            packets.push(bytes.to_vec());
            run.tick().expect("a sample ticks");
            packets.len() < 2
        });
        corpus.packets.push(packets);
    }
    corpus
});

pub fn packets() -> Vec<Vec<u8>> {
    CORPUS.packets.concat()
}

/// Returns the smallest blob for each distinct set of sections.
pub fn blobs() -> Vec<Vec<u8>> {
    let mut blobs = Vec::from_iter(CORPUS.blobs.values().cloned());
    let sections = |bytes: &Vec<u8>| {
        Vec::from_iter(Container::parse(bytes).expect("it is sound").sections().map(|entry| entry.kind.0))
    };
    blobs.sort_by_key(|bytes| (sections(bytes), bytes.len()));
    blobs.dedup_by_key(|bytes| sections(bytes));
    blobs
}

/// Draws the input between the two packets of the sample that its timeline selects.
pub fn draw_packet(input: &[u8]) -> Result<(), String> {
    let bytes = with_valid_size(input);
    let timeline = Packet::parse(&bytes).map_err(error_text)?.info.timeline;
    let own = &CORPUS.packets[timeline as usize % CORPUS.packets.len()];
    draw(&[&own[0], &bytes, &own[1]], &SubstitutingBlobs(None))
}

/// Draws the first two samples, with the input in place of their blobs of its kind. A node replaces only their
/// roots.
pub fn draw_blob(input: &[u8]) -> Result<(), String> {
    let bytes = with_valid_size(input);
    Container::parse(&bytes).map_err(error_text)?;
    CORPUS.packets[..2].iter().try_for_each(|own| draw(&[&own[0], &own[1]], &SubstitutingBlobs(Some(&bytes))))
}

/// Pads the input to a whole container, and writes its true size into the header.
fn with_valid_size(input: &[u8]) -> Vec<u8> {
    let mut bytes = input.to_vec();
    bytes.resize(input.len().max(size_of::<Header>()).next_multiple_of(8), 0);
    let size = (bytes.len() as u64).to_le_bytes();
    bytes[offset_of!(Header, size)..][..8].copy_from_slice(&size);
    bytes
}

/// Loads each packet, and builds two draw lists after each: one with culling and one without.
fn draw(packets: &[&[u8]], blobs: &SubstitutingBlobs<'_>) -> Result<(), String> {
    let (mut loader, mut culler) =
        (SnapshotLoader::new(CheckingBackend, LoadMode::Incremental(Duration::from_secs(60))), Culler::default());
    let (mut playback, mut now, mut unusable) = (None::<SnapshotPlayback<CheckingBackend>>, 0.0, None);
    culler.portals.overlay = true;
    for bytes in packets {
        let packet = Packet::parse(bytes).map_err(error_text)?;
        let camera = packet.cameras.iter().last();
        let player = camera.map(|camera| camera.player).unwrap_or_default();
        let viewpoint = Viewpoint::from_camera_or_default(camera.as_ref(), packet.cell_size);
        let loaded = loader.load(&packet, blobs, &LodView::new(viewpoint, SIZE, Some(1.5)), now);
        let snapshot = loaded.map_err(|id| format!("blob {id} is missing"))?;
        unusable = snapshot.unusable.clone();
        playback.iter_mut().for_each(|playback| playback.push(Arc::clone(&snapshot), now));
        let playback = playback.get_or_insert_with(|| SnapshotPlayback::new(snapshot, now));
        for culls in [true, false] {
            now += 1.0 / 120.0;
            let scene = playback.scene_at(now);
            let viewpoint = scene.driven_viewpoint(player).unwrap_or(viewpoint);
            let frustums =
                &[if culls { Frustum::from_matrix(viewpoint.clip_from_eye(SIZE)) } else { Frustum::UNBOUNDED }];
            let list =
                culler.cull(&scene, &CullParams { lod_view: LodView::new(viewpoint, SIZE, Some(1.5)), frustums, now });
            black_box((scene.suns(viewpoint), scene.snapshot.tick.text_for(player, HudText::GAME)));
            for batch in &list.batches {
                for part in &batch.model.parts {
                    let fits =
                        |level: wire::DetailLevel| level.first as usize + level.count as usize <= part.mesh.resource;
                    assert!(batch.levels(part).all(|(level, _)| fits(level)), "a draw runs past its mesh");
                }
                let (instances, mut joints) = (batch.static_instances.map_or(list.moving, Vec::as_slice), Vec::new());
                for index in list.ranges(batch, VisibilityMask::CAMERA).flatten() {
                    batch.model.rig.pose(scene.playing(instances[index as usize].id), &mut joints);
                }
                black_box((joints, batch.scissor.pixels(SIZE)));
            }
        }
    }
    unusable.map_or(Ok(()), |(_, why)| Err(error_text(why)))
}

/// The corpus's blobs, and optionally one that replaces some of them.
struct SubstitutingBlobs<'a>(Option<&'a [u8]>);

impl BlobSource for SubstitutingBlobs<'_> {
    fn read(&self, id: BlobId) -> Result<Vec<u8>, LoadError> {
        let own = CORPUS.blobs.get(&id).ok_or(LoadError::Missing(id))?;
        let kind = |bytes: &[u8]| Container::parse(bytes).ok().map(|container| container.header().kind);
        let is_root = |bytes: &Vec<u8>| Packet::parse(bytes).is_ok_and(|packet| packet.info.root == id);
        let is_replaceable =
            kind(own) != Some(ContainerKind::NODE) || CORPUS.packets[..2].iter().flatten().any(is_root);
        Ok(self.0.filter(|bytes| is_replaceable && kind(bytes) == kind(own)).unwrap_or(own).to_vec())
    }
}

/// A backend that asserts what a real renderer assumes about each blob.
struct CheckingBackend;

impl Backend for CheckingBackend {
    /// The mesh's index count.
    type Mesh = usize;
    type Texture = ();
    type Material = ();
    type Instances = Vec<Instance>;

    fn mesh(&self, mesh: &wire::Mesh) -> Result<usize, LoadError> {
        assert!(mesh.indices.iter().all(|index| (index.0 as usize) < mesh.positions.len()), "an index names no vertex");
        Ok(mesh.indices.len())
    }

    fn texture(&self, texture: &wire::Texture) -> Result<(), LoadError> {
        assert!(
            texture.mips().all(|(width, height, texels)| texels.len() as u32 == width * height),
            "a mipmap is short"
        );
        Ok(())
    }

    fn material(&self, _: &wire::Material, _: [Option<Arc<()>>; 5]) {}

    fn instances(&self, instances: &[Instance]) -> Result<Vec<Instance>, LoadError> {
        Ok(instances.into())
    }
}
