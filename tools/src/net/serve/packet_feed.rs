//! Reads the ring once for all clients, and broadcasts the newest packet to their sessions.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use farfield_shm::wire::{BlobId, Model};
use farfield_shm::{BlobStore, Link, Reader, WorldName};
use tokio::sync::watch;

use super::metrics::Metrics;
use super::snapshot::PacketSnapshot;

/// The longest that one poll waits for a packet.
const POLL_TIMEOUT: Duration = Duration::from_millis(20);

/// The newest state of the world. A session that hasn't read one value before the next arrives skips it.
#[derive(Clone, Default)]
pub struct LatestPacket {
    /// Identifies the running simulation, if there is one. Each start has a new number.
    pub simulation: Option<u64>,
    pub snapshot: Option<Arc<PacketSnapshot>>,
}

pub struct PacketFeed {
    reader: Reader,
    latest: watch::Sender<LatestPacket>,
    metrics: Arc<Metrics>,
    /// The process id of the running simulation.
    sim_pid: Option<u32>,
    simulation_changes: u64,
    /// Whether the reader holds a packet from which no snapshot has been made.
    needs_snapshot: bool,
    /// The bounding radius of each model in the last packet.
    radii: HashMap<BlobId, f32>,
    last_warning: String,
}

impl PacketFeed {
    pub fn new(name: &WorldName, metrics: Arc<Metrics>) -> (Self, watch::Receiver<LatestPacket>) {
        let (latest, receiver) = watch::channel(LatestPacket::default());
        let (reader, radii, last_warning) = (Reader::new(name), HashMap::new(), String::new());
        let mut feed = Self {
            reader,
            latest,
            metrics,
            sim_pid: None,
            simulation_changes: 0,
            needs_snapshot: false,
            radii,
            last_warning,
        };
        feed.update_connection();
        if feed.sim_pid.is_none() {
            tracing::info!("waiting for the world \"{name}\"");
        }
        (feed, receiver)
    }

    /// Waits briefly for a packet, and broadcasts it.
    pub fn poll(&mut self) {
        let summary = self.reader.wait(POLL_TIMEOUT).map(|packet| (packet.info.tick, packet.moving.instances.len()));
        self.update_connection();
        if let Some((tick, instances)) = summary {
            self.metrics.packets_read_total.add(1);
            self.metrics.tick.set(tick);
            self.metrics.moving_instances.set(instances as u64);
            self.needs_snapshot = self.sim_pid.is_some();
        }
        if self.needs_snapshot {
            // While there are no clients, no snapshot is made and the packet stays in the reader.
            let snapshot = (self.metrics.clients.get() > 0).then(|| self.snapshot()).flatten().map(Arc::new);
            self.needs_snapshot = snapshot.is_none();
            self.latest.send_modify(|latest| latest.snapshot = snapshot);
        }
    }

    /// Notices when a simulation starts or ends, and warns once about one of an incompatible version.
    fn update_connection(&mut self) {
        if let Link::Incompatible { message } = self.reader.link()
            && *message != self.last_warning
        {
            tracing::warn!("{message}");
            self.last_warning.clone_from(message);
        }
        let sim_pid = self.reader.manifest().map(|manifest| manifest.sim_pid);
        if std::mem::replace(&mut self.sim_pid, sim_pid) != sim_pid {
            (self.simulation_changes, self.needs_snapshot) = (self.simulation_changes + 1, false);
            self.metrics.world_up.set(sim_pid.is_some().into());
            self.latest
                .send_replace(LatestPacket { simulation: sim_pid.map(|_| self.simulation_changes), snapshot: None });
        }
    }

    fn snapshot(&mut self) -> Option<PacketSnapshot> {
        let (packet, blobs) = (self.reader.packet()?, self.reader.blobs());
        let known = std::mem::take(&mut self.radii);
        let radius = |model: BlobId| {
            let radius = known.get(&model).copied().or_else(|| bounding_radius(model, &blobs));
            self.radii.extend(radius.map(|radius| (model, radius)));
            radius.unwrap_or(f32::INFINITY)
        };
        let radii: Vec<f32> = packet.moving.looks.iter().map(|look| look.model).map(radius).collect();
        let serial = self.metrics.packets_read_total.get();
        Some(PacketSnapshot::new(serial, &packet, self.reader.packet_bytes()?, &radii, blobs))
    }
}

fn bounding_radius(model: BlobId, blobs: &BlobStore) -> Option<f32> {
    let bounds = Model::parse(&blobs.get(model).ok()?).ok()?.info.bounds;
    Some(bounds.min.abs().max(bounds.max.abs()).length())
}
