//! A mock renderer with no GPU and no clock, which lists what would be drawn.

use std::sync::Arc;
use std::time::Duration;

use farfield_shm::kit::scene::*;
use farfield_shm::wire::{self, BlobId, Instance, Packet};
use glam::DVec3;

use super::fixtures::{MemoryBlobs, TestPacket};

pub const SIZE: [u32; 2] = [1280, 720];
/// Pixels per radian for a 60° field of view on [`SIZE`], divided by the default 1.5 pixels of error.
pub const LOD_SCALE: f64 = 360.0 * 1.732_050_8 / 1.5;
/// Loads as little detail as possible in each snapshot.
pub const SLOWEST: LoadMode = LoadMode::Incremental(Duration::ZERO);

/// A backend that keeps instances unchanged. Each resource holds a clone of the token, so that live ones can be
/// counted.
pub struct MockBackend(Arc<()>);

impl Backend for MockBackend {
    type Mesh = Arc<()>;
    type Texture = Arc<()>;
    type Material = ();
    type Instances = (Vec<Instance>, Arc<()>);

    fn mesh(&self, _: &wire::Mesh) -> Result<Arc<()>, LoadError> {
        Ok(self.0.clone())
    }

    fn texture(&self, _: &wire::Texture) -> Result<Arc<()>, LoadError> {
        Ok(self.0.clone())
    }

    fn material(&self, _: &wire::Material, _: [Option<Arc<Arc<()>>>; 5]) {}

    fn instances(&self, instances: &[Instance]) -> Result<Self::Instances, LoadError> {
        Ok((instances.into(), self.0.clone()))
    }
}

/// One part of one instance, as the camera sees it.
#[derive(Clone, Copy, Debug)]
pub struct MockDraw {
    pub id: u64,
    pub from_eye: DVec3,
    pub instance: Instance,
    pub indices: u32,
    /// The dither coverage, in sixteenths.
    pub dither_steps: u8,
}

#[derive(Debug, Default)]
pub struct MockFrame {
    pub items: Vec<MockDraw>,
    pub lights: Vec<EyeRelativeLight>,
    pub draws: usize,
}

impl MockFrame {
    /// Returns the entity ids, sorted and with any repeats.
    pub fn ids(&self) -> Vec<u64> {
        let mut ids: Vec<_> = self.items.iter().map(|item| item.id).collect();
        ids.sort_unstable();
        ids
    }
}

pub struct MockRenderer {
    pub store: MemoryBlobs,
    pub loader: SnapshotLoader<MockBackend>,
    pub playback: Option<SnapshotPlayback<MockBackend>>,
    pub tolerance: Option<f32>,
    culler: Culler,
    token: Arc<()>,
}

impl MockRenderer {
    pub fn new(pace: LoadMode) -> Self {
        let (store, culler, token): (_, _, Arc<()>) = Default::default();
        Self {
            store,
            loader: SnapshotLoader::new(MockBackend(token.clone()), pace),
            playback: None,
            tolerance: Some(1.5),
            culler,
            token,
        }
    }

    /// Returns the number of meshes, textures and instance buffers that are uploaded and not yet freed.
    pub fn uploads(&self) -> usize {
        Arc::strong_count(&self.token) - 2
    }

    /// Loads a packet. An error is the id of a missing blob.
    pub fn receive(&mut self, packet: &TestPacket, viewpoint: Viewpoint, now: f64) -> Result<(), BlobId> {
        self.receive_packet(&Packet::parse(&packet.encode()).unwrap(), viewpoint, now)
    }

    pub fn receive_packet(&mut self, packet: &Packet, viewpoint: Viewpoint, now: f64) -> Result<(), BlobId> {
        let snapshot = self.loader.load(packet, &self.store, &LodView::new(viewpoint, SIZE, self.tolerance), now)?;
        match &mut self.playback {
            Some(playback) => playback.push(snapshot, now),
            None => self.playback = Some(SnapshotPlayback::new(snapshot, now)),
        }
        Ok(())
    }

    /// Runs the loader once with no new packet.
    pub fn refine(&mut self, viewpoint: Viewpoint, now: f64) {
        if let Some(snapshot) = self.loader.refine(&self.store, &LodView::new(viewpoint, SIZE, self.tolerance), now) {
            self.playback.as_mut().unwrap().push(snapshot, now);
        }
    }

    pub fn newest(&self) -> &RenderSnapshot<MockBackend> {
        self.playback.as_ref().unwrap().newest()
    }

    /// Builds a frame from `viewpoint`, or else from the world's driven camera.
    pub fn frame(&mut self, viewpoint: impl Into<Option<Viewpoint>>, now: f64) -> MockFrame {
        let scene = self.playback.as_mut().unwrap().scene_at(now);
        let viewpoint = viewpoint.into().or(scene.driven_viewpoint(wire::PlayerId::EVERYONE)).unwrap();
        let frustums = &[Frustum::from_matrix(viewpoint.clip_from_eye(SIZE))];
        let list = self
            .culler
            .cull(&scene, &CullParams { lod_view: LodView::new(viewpoint, SIZE, self.tolerance), frustums, now });

        let mut drawn = MockFrame { lights: list.lights.clone(), ..MockFrame::default() };
        for batch in &list.batches {
            let instances = batch.static_instances.map_or(list.moving, |(instances, _)| instances);
            for (level, dither) in batch.model.parts.iter().flat_map(|part| batch.levels(part)) {
                for range in list.ranges(batch, VisibilityMask::CAMERA) {
                    drawn.draws += 1;
                    drawn.items.extend(instances[range.start as usize..range.end as usize].iter().map(|&instance| {
                        MockDraw {
                            id: instance.id.0,
                            from_eye: batch.corner.point(instance.offset.as_dvec3()),
                            instance,
                            indices: level.count,
                            dither_steps: dither.to - dither.from,
                        }
                    }));
                }
            }
        }
        drawn
    }
}
