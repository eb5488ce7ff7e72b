//! A renderer with no GPU and no clock: it lists what would be drawn.

use std::sync::Arc;
use std::time::Duration;

use farfield_shm::kit::scene::*;
use farfield_shm::wire::{self, BlobId, Instance, Packet};
use glam::DVec3;

use super::fixtures::{Store, World};

pub const SIZE: [u32; 2] = [1280, 720];
/// Pixels per radian of a 60° lens on [`SIZE`], over the default 1.5 pixels of error.
pub const SHARPNESS: f64 = 360.0 * 1.732_050_8 / 1.5;
/// Adds the least detail that it may in each snapshot.
pub const SLOWEST: Pace = Pace::Gradual(Duration::ZERO);

/// Keeps instances as they are. Each upload holds a clone of the token for as long as it lives.
pub struct Plain(Arc<()>);

impl Backend for Plain {
    type Mesh = Arc<()>;
    type Texture = Arc<()>;
    type Material = ();
    type Instances = (Vec<Instance>, Arc<()>);

    fn mesh(&self, _: &wire::Mesh) -> Result<Arc<()>, Fault> {
        Ok(self.0.clone())
    }

    fn texture(&self, _: &wire::Texture) -> Result<Arc<()>, Fault> {
        Ok(self.0.clone())
    }

    fn material(&self, _: &wire::Material, _: [Option<Arc<Arc<()>>>; 5]) {}

    fn instances(&self, instances: &[Instance]) -> Result<Self::Instances, Fault> {
        Ok((instances.into(), self.0.clone()))
    }
}

/// One part of one instance, as the camera sees it.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub id: u64,
    pub from_eye: DVec3,
    pub instance: Instance,
    pub indices: u32,
    /// Its share of the pixels, in sixteenths.
    pub share: u8,
}

#[derive(Debug, Default)]
pub struct Page {
    pub entries: Vec<Entry>,
    pub lights: Vec<PlacedLight>,
    pub draws: usize,
}

impl Page {
    /// In order, with any repeats.
    pub fn ids(&self) -> Vec<u64> {
        let mut ids: Vec<_> = self.entries.iter().map(|entry| entry.id).collect();
        ids.sort_unstable();
        ids
    }
}

pub struct Ledger {
    pub store: Store,
    pub loader: Loader<Plain>,
    pub playback: Option<Playback<Plain>>,
    pub tolerance: Option<f32>,
    gatherer: Gatherer,
    token: Arc<()>,
}

impl Ledger {
    pub fn new(pace: Pace) -> Self {
        let (store, gatherer, token): (_, _, Arc<()>) = Default::default();
        Self {
            store,
            loader: Loader::new(Plain(token.clone()), pace),
            playback: None,
            tolerance: Some(1.5),
            gatherer,
            token,
        }
    }

    /// Meshes, textures and nodes' instances that are uploaded and not yet freed.
    pub fn uploads(&self) -> usize {
        Arc::strong_count(&self.token) - 2
    }

    /// A packet arrives. Fails with the blob that holds it back.
    pub fn receive(&mut self, world: &World, viewpoint: Viewpoint, now: f64) -> Result<(), BlobId> {
        self.receive_packet(&Packet::parse(&world.encode()).unwrap(), viewpoint, now)
    }

    pub fn receive_packet(&mut self, packet: &Packet, viewpoint: Viewpoint, now: f64) -> Result<(), BlobId> {
        let snapshot = self.loader.load(packet, &self.store, &Focus::new(viewpoint, SIZE, self.tolerance), now)?;
        match &mut self.playback {
            Some(playback) => playback.push(snapshot, now),
            None => self.playback = Some(Playback::new(snapshot, now)),
        }
        Ok(())
    }

    /// The loader takes a turn with no new packet.
    pub fn refine(&mut self, viewpoint: Viewpoint, now: f64) {
        if let Some(snapshot) = self.loader.refine(&self.store, &Focus::new(viewpoint, SIZE, self.tolerance), now) {
            self.playback.as_mut().unwrap().push(snapshot, now);
        }
    }

    pub fn newest(&self) -> &Snapshot<Plain> {
        self.playback.as_ref().unwrap().newest()
    }

    /// A frame from `viewpoint`, or else from the world's driven camera.
    pub fn frame(&mut self, viewpoint: impl Into<Option<Viewpoint>>, now: f64) -> Page {
        let moment = self.playback.as_mut().unwrap().moment(now);
        let viewpoint = viewpoint.into().or(moment.driven(wire::PlayerId::EVERYONE)).unwrap();
        let volumes = &[Volume::of(viewpoint.clip_from_eye(SIZE))];
        let list =
            self.gatherer.gather(&moment, &Sight { focus: Focus::new(viewpoint, SIZE, self.tolerance), volumes, now });

        let mut page = Page { lights: list.lights.clone(), ..Page::default() };
        for run in &list.runs {
            let instances = run.still.map_or(list.moving, |(instances, _)| instances);
            for (level, dither) in run.model.parts.iter().flat_map(|part| run.levels(part)) {
                for range in list.ranges(run, Visibility::CAMERA) {
                    page.draws += 1;
                    page.entries.extend(instances[range.start as usize..range.end as usize].iter().map(|&instance| {
                        Entry {
                            id: instance.id.0,
                            from_eye: run.corner.point(instance.offset.as_dvec3()),
                            instance,
                            indices: level.count,
                            share: dither.to - dither.from,
                        }
                    }));
                }
            }
        }
        page
    }
}
