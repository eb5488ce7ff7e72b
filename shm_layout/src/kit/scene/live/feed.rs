//! The thread that reads the ring and loads blobs, so that no frame waits for either.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use crossbeam::channel::{Receiver, Sender, bounded};
use crossbeam::queue::ArrayQueue;
use glam::DVec3;

use crate::kit::scene::{Backend, Blobs, Fault, Focus, Loader, Pace, Playback, Snapshot, Viewpoint};
use crate::limits::MAX_QUEUED_PACKETS;
use crate::wire::control::{Progress, View};
use crate::wire::{BlobId, Packet, PacketInfo, PlayerId};
use crate::{BlobError, BlobStore, Link, Reader, ReaderStats, WorldName};

/// How long each snapshot may spend on detail that the picture can do without.
const DETAIL_BUDGET: Duration = Duration::from_millis(6);
/// The least time from one packet to the next. An unpaced world publishes far more than can be shown.
const TURN: Duration = Duration::from_millis(4);
/// How long to wait for a packet before seeing whether the view has moved.
const IDLE_WAIT: Duration = Duration::from_millis(25);

impl Blobs for BlobStore {
    fn read(&self, id: BlobId) -> Result<Vec<u8>, Fault> {
        self.get(id).map_err(|error| match error {
            BlobError::Missing(_) | BlobError::Io { .. } => Fault::Missing(id),
            other => Fault::Unusable(other.to_string()),
        })
    }
}

/// What to load for.
#[derive(Clone, Copy, Debug)]
pub struct Demand {
    /// The renderer's own camera, if it has taken over from the world's.
    pub viewpoint: Option<Viewpoint>,
    pub player: PlayerId,
    pub size: [u32; 2],
    pub tolerance: Option<f32>,
}

impl Demand {
    pub fn focus(&self, packet: &Packet) -> Focus {
        let suggested = || Viewpoint::suggested(packet.camera_for(self.player).as_ref(), packet.cell_size);
        let viewpoint = self.viewpoint.map_or_else(suggested, |own| own.on_grid(packet.cell_size));
        Focus::new(viewpoint, self.size, self.tolerance)
    }
}

/// A focus as the simulation is told of it: with the origin added back in f64.
pub fn view(Focus { viewpoint, sharpness }: &Focus, velocity: DVec3) -> View {
    // JSON has no infinity.
    let detail = f64::from(*sharpness).min(1e30);
    View {
        space: viewpoint.place.space,
        position: viewpoint.place.position(viewpoint.cell_size),
        velocity,
        detail,
        ..View::default()
    }
}

/// A packet as it was read, and where its blobs are.
pub struct Raw {
    pub words: Vec<u64>,
    pub blobs: BlobStore,
}

/// A snapshot, on its way to the frame thread.
struct Arrival<B: Backend> {
    snapshot: Arc<Snapshot<B>>,
    raw: Option<Arc<Raw>>,
    /// On the [feed's clock](Feed::now).
    at: f64,
    /// The process that published it.
    publisher: Option<u32>,
}

/// How the feed stands with its world.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Standing {
    pub link: Link,
    /// Whether the newest packet is held back for want of a blob.
    pub starved: bool,
    /// How far its reading has come, for [`Seat::report`](super::Seat::report).
    pub progress: Progress,
    /// How many times it has looked for a packet and loaded for the demand.
    pub turns: u64,
    /// Whether the last of those left nothing to load.
    pub settled: bool,
}

struct Shared<B: Backend> {
    started: Instant,
    arrivals: ArrayQueue<Arrival<B>>,
    /// Rung after each arrival.
    bell: Sender<()>,
    demand: Mutex<Demand>,
    standing: Mutex<Standing>,
}

/// The frame thread's end. Dropping it ends the thread.
pub struct Feed<B: Backend> {
    /// Absent until the first snapshot. After that it outlasts every simulation.
    pub playback: Option<Playback<B>>,
    /// The newest packet, if the backend [keeps them](Backend::KEEPS_PACKETS).
    pub raw: Option<Arc<Raw>>,
    publisher: Option<u32>,
    shared: Arc<Shared<B>>,
    bell: Receiver<()>,
    thread: Option<std::thread::JoinHandle<()>>,
}

/// Locks a mutex whose value is whole at every instant, so that a panic elsewhere can't spoil it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<B: Backend> Feed<B> {
    pub fn start(name: &WorldName, backend: B, demand: Demand) -> Self {
        let (ring, bell) = bounded(1);
        let shared = Arc::new(Shared {
            started: Instant::now(),
            arrivals: ArrayQueue::new(MAX_QUEUED_PACKETS),
            bell: ring,
            demand: Mutex::new(demand),
            standing: Mutex::new(Standing {
                link: Link::Waiting,
                starved: false,
                progress: Progress::default(),
                turns: 0,
                settled: false,
            }),
        });
        let (name, weak) = (name.clone(), Arc::downgrade(&shared));
        let work = move || run(&name, Loader::new(backend, Pace::Gradual(DETAIL_BUDGET)), &weak);
        let thread = std::thread::Builder::new().name("loader".into()).spawn(work).expect("a thread can be started");
        Self { playback: None, raw: None, publisher: None, shared, bell, thread: Some(thread) }
    }

    /// Seconds since it started: the clock of arrivals, fades and frames.
    pub fn now(&self) -> f64 {
        self.shared.started.elapsed().as_secs_f64()
    }

    /// Adds what has arrived to the playback, and says whether anything had.
    pub fn catch_up(&mut self) -> bool {
        // Without its thread the picture would freeze unexplained, where a crash gets it restarted.
        if let Some(Err(panic)) = self.thread.take_if(|thread| thread.is_finished()).map(|thread| thread.join()) {
            std::panic::resume_unwind(panic);
        }
        let mut any = false;
        while let Some(arrival) = self.shared.arrivals.pop() {
            // A ring that grows is the same world going on. A new process may be another world.
            let same = arrival.publisher.is_none() || arrival.publisher == self.publisher;
            self.publisher = arrival.publisher.or(self.publisher);
            match &mut self.playback {
                Some(playback) if same => playback.push(arrival.snapshot, arrival.at),
                _ => self.playback = Some(Playback::new(arrival.snapshot, arrival.at)),
            }
            (self.raw, any) = (arrival.raw, true);
        }
        any
    }

    /// As [`catch_up`](Self::catch_up), but sleeps for up to `timeout` until something arrives.
    pub fn wait(&mut self, timeout: Duration) -> bool {
        let started = Instant::now();
        while !self.catch_up() {
            let Some(left) = timeout.checked_sub(started.elapsed()) else { return false };
            // Waking now and then notices a thread that has died.
            let _ = self.bell.recv_timeout(left.min(IDLE_WAIT));
        }
        true
    }

    pub fn demand(&self) -> MutexGuard<'_, Demand> {
        lock(&self.shared.demand)
    }

    pub fn standing(&self) -> Standing {
        lock(&self.shared.standing).clone()
    }
}

fn run<B: Backend>(name: &WorldName, mut loader: Loader<B>, shared: &Weak<Shared<B>>) {
    let mut reader = Reader::new(name);
    let (mut starved, mut wait, mut raw, mut turns) = (false, Duration::ZERO, None, 0);
    while let Some(shared) = shared.upgrade() {
        let fresh = reader.wait(wait).is_some();
        let (began, demand, blobs) = (Instant::now(), *lock(&shared.demand), reader.blobs());
        let now = (began - shared.started).as_secs_f64();
        let snapshot = reader.packet().and_then(|packet| {
            let focus = demand.focus(&packet);
            if !(fresh || starved) {
                return loader.refine(&blobs, &focus, now);
            }
            let loaded = loader.load(&packet, &blobs, &focus, now);
            starved = loaded.is_err();
            if let Some(bytes) = reader.packet_bytes().filter(|_| B::KEEPS_PACKETS && !starved) {
                raw = Some(Arc::new(Raw { words: bytemuck::cast_slice(bytes).into(), blobs: blobs.clone() }));
            }
            loaded.ok()
        });
        wait = if snapshot.as_ref().is_some_and(|snapshot| !snapshot.settled) { Duration::ZERO } else { IDLE_WAIT };
        if let Some(snapshot) = snapshot {
            let (at, publisher) =
                (shared.started.elapsed().as_secs_f64(), reader.manifest().map(|manifest| manifest.sim_pid));
            shared.arrivals.force_push(Arrival { snapshot, raw: raw.clone(), at, publisher });
            let _ = shared.bell.try_send(());
        }
        let (packet, ReaderStats { read, skipped, .. }) = (reader.packet(), reader.stats());
        let PacketInfo { timeline, tick, .. } = packet.as_ref().map(|packet| packet.info).unwrap_or_default();
        let settled = !starved && packet.is_some_and(|packet| loader.is_settled(&demand.focus(&packet)));
        let progress = Progress { timeline, tick, read, skipped, ..Progress::default() };
        turns += 1;
        *lock(&shared.standing) = Standing { link: reader.link().clone(), starved, progress, turns, settled };
        std::thread::sleep(TURN.saturating_sub(began.elapsed()));
    }
}
