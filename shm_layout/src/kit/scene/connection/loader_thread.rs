//! The thread that reads the ring and loads blobs, so that frames wait for neither.

use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::time::{Duration, Instant};

use crossbeam::channel::{Receiver, Sender, bounded};
use crossbeam::queue::ArrayQueue;
use glam::DVec3;

use super::sync::lock;
use crate::kit::scene::assets::{Backend, BlobSource, LoadError};
use crate::kit::scene::loading::{LoadMode, RenderSnapshot, SnapshotLoader};
use crate::kit::scene::playback::SnapshotPlayback;
use crate::kit::scene::view::{LodView, Viewpoint};
use crate::limits::MAX_QUEUED_PACKETS;
use crate::wire::control::{Progress, View};
use crate::wire::{BlobId, Packet, PacketInfo, PlayerId};
use crate::{BlobError, BlobStore, Link, Reader, ReaderStats, WorldName};

/// The time that each snapshot may spend on loading optional detail.
const DETAIL_BUDGET: Duration = Duration::from_millis(6);
/// The least time between two reads. An unpaced world publishes far more packets than can be shown.
const MIN_ITERATION_TIME: Duration = Duration::from_millis(4);
/// How long to wait for a packet before checking whether the view has moved.
const IDLE_WAIT: Duration = Duration::from_millis(25);

impl BlobSource for BlobStore {
    fn read(&self, id: BlobId) -> Result<Vec<u8>, LoadError> {
        self.get(id).map_err(|error| match error {
            BlobError::Missing(_) | BlobError::Io { .. } => LoadError::Missing(id),
            other => LoadError::Unusable(other.to_string()),
        })
    }
}

/// The view for which the loader thread loads detail.
#[derive(Clone, Copy, Debug)]
pub struct LoadParams {
    /// The renderer's own camera, if it has taken over from the world's.
    pub viewpoint: Option<Viewpoint>,
    pub player: PlayerId,
    pub size: [u32; 2],
    pub tolerance: Option<f32>,
}

impl LoadParams {
    pub fn lod_view(&self, packet: &Packet) -> LodView {
        let world_camera =
            || Viewpoint::from_camera_or_default(packet.camera_for(self.player).as_ref(), packet.cell_size);
        let viewpoint = self.viewpoint.map_or_else(world_camera, |own| own.with_cell_size(packet.cell_size));
        LodView::new(viewpoint, self.size, self.tolerance)
    }
}

/// Converts a LOD view to the control protocol's, whose position is absolute and in f64.
pub fn control_view(LodView { viewpoint, lod_scale }: &LodView, velocity: DVec3) -> View {
    // JSON has no infinity.
    let detail = f64::from(*lod_scale).min(1e30);
    View {
        space: viewpoint.location.space,
        position: viewpoint.location.position(viewpoint.cell_size),
        velocity,
        detail,
        ..View::default()
    }
}

/// A packet's bytes, and the store that holds its blobs.
pub struct RawPacket {
    pub words: Vec<u64>,
    pub blobs: BlobStore,
}

/// A snapshot that is queued for the frame thread.
struct QueuedSnapshot<B: Backend> {
    snapshot: Arc<RenderSnapshot<B>>,
    raw: Option<Arc<RawPacket>>,
    /// The time of arrival, on the [loader's clock](LoaderThread::now).
    at: f64,
    /// The process that published it.
    publisher: Option<u32>,
}

/// The loader thread's connection and progress.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoaderStatus {
    pub link: Link,
    /// Whether the newest packet is held back because a blob is missing.
    pub waiting_for_blob: bool,
    /// The read progress, which is reported to the simulation.
    pub progress: Progress,
    /// The number of times that the thread has polled for a packet and loaded for the view.
    pub iterations: u64,
    /// Whether the last iteration left nothing to load.
    pub settled: bool,
}

struct LoaderThreadShared<B: Backend> {
    started: Instant,
    queue: ArrayQueue<QueuedSnapshot<B>>,
    /// Signalled after each snapshot is queued.
    wake: Sender<()>,
    load_params: Mutex<LoadParams>,
    status: Mutex<LoaderStatus>,
}

/// The frame thread's handle to the loader thread. Dropping it ends that thread.
pub struct LoaderThread<B: Backend> {
    /// `None` until the first snapshot. After that it persists across restarts of the simulation.
    pub playback: Option<SnapshotPlayback<B>>,
    /// The newest packet, if the backend [keeps them](Backend::KEEPS_PACKETS).
    pub raw: Option<Arc<RawPacket>>,
    publisher: Option<u32>,
    shared: Arc<LoaderThreadShared<B>>,
    woken: Receiver<()>,
    thread: Option<std::thread::JoinHandle<()>>,
}

impl<B: Backend> LoaderThread<B> {
    pub fn start(name: &WorldName, backend: B, load_params: LoadParams) -> Self {
        let (wake, woken) = bounded(1);
        let shared = Arc::new(LoaderThreadShared {
            started: Instant::now(),
            queue: ArrayQueue::new(MAX_QUEUED_PACKETS),
            wake,
            load_params: Mutex::new(load_params),
            status: Mutex::new(LoaderStatus {
                link: Link::Waiting,
                waiting_for_blob: false,
                progress: Progress::default(),
                iterations: 0,
                settled: false,
            }),
        });
        let (name, weak) = (name.clone(), Arc::downgrade(&shared));
        let work = move || run(&name, SnapshotLoader::new(backend, LoadMode::Incremental(DETAIL_BUDGET)), &weak);
        let thread = std::thread::Builder::new().name("loader".into()).spawn(work).expect("a thread can be started");
        Self { playback: None, raw: None, publisher: None, shared, woken, thread: Some(thread) }
    }

    /// Returns the seconds since the thread started, which is the clock for arrivals, fades and frames.
    pub fn now(&self) -> f64 {
        self.shared.started.elapsed().as_secs_f64()
    }

    /// Moves queued snapshots into the playback, and returns whether there were any.
    pub fn poll(&mut self) -> bool {
        // Without the loader the picture would silently freeze. A crash gets the renderer restarted.
        if let Some(Err(panic)) = self.thread.take_if(|thread| thread.is_finished()).map(|thread| thread.join()) {
            std::panic::resume_unwind(panic);
        }
        let mut any = false;
        while let Some(queued) = self.shared.queue.pop() {
            // A new ring from the same process continues the same world. A new process may have another world.
            let is_same_process = queued.publisher.is_none() || queued.publisher == self.publisher;
            self.publisher = queued.publisher.or(self.publisher);
            match &mut self.playback {
                Some(playback) if is_same_process => playback.push(queued.snapshot, queued.at),
                _ => self.playback = Some(SnapshotPlayback::new(queued.snapshot, queued.at)),
            }
            (self.raw, any) = (queued.raw, true);
        }
        any
    }

    /// Like [`poll`](Self::poll), but waits up to `timeout` for a snapshot.
    pub fn wait(&mut self, timeout: Duration) -> bool {
        let started = Instant::now();
        while !self.poll() {
            let Some(left) = timeout.checked_sub(started.elapsed()) else { return false };
            // Wake periodically, to notice if the thread has died.
            let _ = self.woken.recv_timeout(left.min(IDLE_WAIT));
        }
        true
    }

    pub fn load_params(&self) -> MutexGuard<'_, LoadParams> {
        lock(&self.shared.load_params)
    }

    pub fn status(&self) -> LoaderStatus {
        lock(&self.shared.status).clone()
    }
}

fn run<B: Backend>(name: &WorldName, mut loader: SnapshotLoader<B>, shared: &Weak<LoaderThreadShared<B>>) {
    let mut reader = Reader::new(name);
    let (mut waiting_for_blob, mut wait, mut raw, mut iterations) = (false, Duration::ZERO, None, 0);
    while let Some(shared) = shared.upgrade() {
        let has_new_packet = reader.wait(wait).is_some();
        // This comes before the snapshot, so that whoever has a frame never finds that the viewer is still waiting.
        lock(&shared.status).link = reader.link().clone();
        let (began, load_params, blobs) = (Instant::now(), *lock(&shared.load_params), reader.blobs());
        let now = (began - shared.started).as_secs_f64();
        let snapshot = reader.packet().and_then(|packet| {
            let lod_view = load_params.lod_view(&packet);
            if !(has_new_packet || waiting_for_blob) {
                return loader.refine(&blobs, &lod_view, now);
            }
            let loaded = loader.load(&packet, &blobs, &lod_view, now);
            waiting_for_blob = loaded.is_err();
            if let Some(bytes) = reader.packet_bytes().filter(|_| B::KEEPS_PACKETS && !waiting_for_blob) {
                raw = Some(Arc::new(RawPacket { words: bytemuck::cast_slice(bytes).into(), blobs: blobs.clone() }));
            }
            loaded.ok()
        });
        wait = if snapshot.as_ref().is_some_and(|snapshot| !snapshot.settled) { Duration::ZERO } else { IDLE_WAIT };
        if let Some(snapshot) = snapshot {
            let (at, publisher) =
                (shared.started.elapsed().as_secs_f64(), reader.manifest().map(|manifest| manifest.sim_pid));
            shared.queue.force_push(QueuedSnapshot { snapshot, raw: raw.clone(), at, publisher });
            let _ = shared.wake.try_send(());
        }
        let (packet, ReaderStats { read, skipped, .. }) = (reader.packet(), reader.stats());
        let PacketInfo { timeline, tick, .. } = packet.as_ref().map(|packet| packet.info).unwrap_or_default();
        let settled =
            !waiting_for_blob && packet.is_some_and(|packet| loader.is_settled(&load_params.lod_view(&packet)));
        let progress = Progress { timeline, tick, read, skipped, ..Progress::default() };
        iterations += 1;
        *lock(&shared.status) =
            LoaderStatus { link: reader.link().clone(), waiting_for_blob, progress, iterations, settled };
        std::thread::sleep(MIN_ITERATION_TIME.saturating_sub(began.elapsed()));
    }
}
