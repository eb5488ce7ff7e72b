//! Reading the ring, once for all clients.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use farfield_shm::wire::{BlobId, Model};
use farfield_shm::{BlobStore, Link, Reader, WorldName};
use tokio::sync::watch;

use super::metrics::Metrics;
use super::snapshot::Snapshot;

/// The longest that a turn waits for a packet.
const TURN: Duration = Duration::from_millis(20);

/// The newest word of the world. A client that hasn't looked at the last one simply never does.
#[derive(Clone, Default)]
pub struct Tidings {
    /// Numbers the simulation that is running, if any is.
    pub life: Option<u64>,
    pub snapshot: Option<Arc<Snapshot>>,
}

pub struct Feed {
    reader: Reader,
    tidings: watch::Sender<Tidings>,
    metrics: Arc<Metrics>,
    /// The process of the running simulation.
    sim_pid: Option<u32>,
    lives: u64,
    /// Whether the reader has a packet that no snapshot has been made of.
    is_fresh: bool,
    /// How far each model of the last packet reaches from its origin.
    radii: HashMap<BlobId, f32>,
    complaint: String,
}

impl Feed {
    pub fn new(name: &WorldName, metrics: Arc<Metrics>) -> (Self, watch::Receiver<Tidings>) {
        let (tidings, receiver) = watch::channel(Tidings::default());
        let (reader, radii, complaint) = (Reader::new(name), HashMap::new(), String::new());
        let mut feed = Self { reader, tidings, metrics, sim_pid: None, lives: 0, is_fresh: false, radii, complaint };
        feed.follow_link();
        if feed.sim_pid.is_none() {
            tracing::info!("waiting for the world \"{name}\"");
        }
        (feed, receiver)
    }

    /// Waits briefly for a packet, and passes it on.
    pub fn turn(&mut self) {
        let news = self.reader.wait(TURN).map(|packet| (packet.info.tick, packet.moving.instances.len()));
        self.follow_link();
        if let Some((tick, instances)) = news {
            self.metrics.packets_read_total.add(1);
            self.metrics.tick.set(tick);
            self.metrics.moving_instances.set(instances as u64);
            self.is_fresh = self.sim_pid.is_some();
        }
        if self.is_fresh {
            // With nobody to show it to, it waits in the reader.
            let snapshot = (self.metrics.clients.get() > 0).then(|| self.snapshot()).flatten().map(Arc::new);
            self.is_fresh = snapshot.is_none();
            self.tidings.send_modify(|tidings| tidings.snapshot = snapshot);
        }
    }

    fn follow_link(&mut self) {
        if let Link::Incompatible { message } = self.reader.link()
            && *message != self.complaint
        {
            tracing::warn!("{message}");
            self.complaint.clone_from(message);
        }
        let sim_pid = self.reader.manifest().map(|manifest| manifest.sim_pid);
        if std::mem::replace(&mut self.sim_pid, sim_pid) != sim_pid {
            (self.lives, self.is_fresh) = (self.lives + 1, false);
            self.metrics.world_up.set(sim_pid.is_some().into());
            self.tidings.send_replace(Tidings { life: sim_pid.map(|_| self.lives), snapshot: None });
        }
    }

    fn snapshot(&mut self) -> Option<Snapshot> {
        let (packet, blobs) = (self.reader.packet()?, self.reader.blobs());
        let known = std::mem::take(&mut self.radii);
        let radius = |model: BlobId| {
            let radius = known.get(&model).copied().or_else(|| radius_of(model, &blobs));
            self.radii.extend(radius.map(|radius| (model, radius)));
            radius.unwrap_or(f32::INFINITY)
        };
        let radii: Vec<f32> = packet.moving.looks.iter().map(|look| look.model).map(radius).collect();
        let serial = self.metrics.packets_read_total.get();
        Some(Snapshot::new(serial, &packet, self.reader.packet_bytes()?, &radii, blobs))
    }
}

fn radius_of(model: BlobId, blobs: &BlobStore) -> Option<f32> {
    let bounds = Model::parse(&blobs.get(model).ok()?).ok()?.info.bounds;
    Some(bounds.min.abs().max(bounds.max.abs()).length())
}
