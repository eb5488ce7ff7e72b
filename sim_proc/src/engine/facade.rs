//! The [`Engine`] type, which joins a run, its streamer and its publisher.

use std::io;
use std::time::Duration;

use farfield_shm::BlobStore;
use farfield_shm::wire::PlayerId;
use farfield_shm::wire::control::{Action, Notification, Query, Refusal, Streaming, View};
use serde_json::Value;

use super::{EngineError, EngineOptions, PacketAssembler};
use crate::commands::{EventFilter, find_player};
use crate::content::Scene;
use crate::history::{JournalInput, ResolvedAction, Run, RunConfig, TickId};
use crate::publish::{self, PendingPacket, Publisher, StaticPublisher, Status};
use crate::stream::{MemoryBudget, Streamer};
use crate::world::{Halt, World};

/// A world that takes the control socket's actions and queries, and makes the packets that renderers draw.
///
/// Actions and queries give the results that the socket's replies carry. A request that is refused changes nothing.
pub struct Engine {
    run: Run,
    streamer: Streamer,
    publisher: Publisher,
    views: Vec<View>,
}

impl Engine {
    /// Builds the world of `scene` at tick 0. The blobs that its packets refer to will be written to `blobs`.
    pub fn new(scene: Scene, options: EngineOptions, blobs: BlobStore) -> Result<(Self, PacketAssembler), EngineError> {
        let run = Run::new(RunConfig::new(scene, String::new(), options.game), options.seed)?;
        let streamer = Streamer::start(options.memory_budget, Duration::ZERO, None)?;
        let (engine, static_publisher) = Self::from_run(run, streamer, blobs, options.memory_budget);
        Ok((engine, PacketAssembler::new(static_publisher)))
    }

    /// Returns the world, to read.
    pub fn world(&self) -> &World {
        self.run.world()
    }

    /// Returns the current timeline, which each [reset](Self::reset) raises.
    pub fn timeline(&self) -> u64 {
        self.run.tick_id().timeline
    }

    /// Returns the state hash.
    pub fn hash(&self) -> u64 {
        self.run.hash()
    }

    /// Applies an action, and returns its result. There is no connection, so an `input` must name its player.
    pub fn apply(&mut self, action: Action) -> Result<Value, Refusal> {
        let action = ResolvedAction::resolve(action, &self.run.config().scene)?;
        self.apply_input(&JournalInput::Action(action))
    }

    /// Applies `actions` in order, and returns their results. If one is refused, none is applied.
    pub fn apply_all(&mut self, actions: Vec<Action>) -> Result<Vec<Value>, Refusal> {
        let actions = ResolvedAction::resolve_all(actions, &self.run.config().scene)?;
        self.apply_resolved(&actions)
    }

    /// Brings in the player of this name, creating them if necessary. They stay until they [leave](Self::leave).
    pub fn join(&mut self, player: &str) -> Result<PlayerId, Refusal> {
        self.apply_input(&JournalInput::Join { player: player.into(), stay: true })?;
        find_player(self.world(), player)
    }

    /// Takes a player out of the world.
    pub fn leave(&mut self, player: &str) -> Result<(), Refusal> {
        self.apply_input(&JournalInput::Leave { player: player.into() }).map(drop)
    }

    /// Starts the scene again at tick 0, on a new timeline and with the same players.
    pub fn reset(&mut self, seed: u64) -> Result<(), Refusal> {
        self.apply_input(&JournalInput::Reset { seed }).map(drop)
    }

    /// Answers a query. This never affects the simulation.
    pub fn query(&mut self, query: &Query) -> Result<Value, Refusal> {
        self.run.query(query)
    }

    /// Streams cells in and out, and runs one tick.
    pub fn step(&mut self) -> Result<(), Halt> {
        self.stream();
        self.run.tick()
    }

    /// Returns the events of the last tick and of the actions since, if they are of these `kinds`. `"*"` means all.
    pub fn events(&self, kinds: &[String]) -> Result<Vec<Notification>, Refusal> {
        let TickId { timeline, tick } = self.run.tick_id();
        let events = EventFilter::new(kinds)?.select(self.world().events(), self.world());
        Ok(events.map(|event| event.into_notification(timeline, tick)).collect())
    }

    /// Replaces the views, which decide what is loaded and published and never affect the simulation.
    pub fn set_views(&mut self, views: impl IntoIterator<Item = View>) {
        self.views.clear();
        self.views.extend(views);
    }

    /// Streams cells in and out for the observers and views. [`step`](Self::step) does this, so call it only while the
    /// world isn't stepping. Returns whether a new packet would show a change in the cells' status.
    pub fn stream(&mut self) -> bool {
        self.streamer.follow(self.run.world(), self.views.iter().copied())
    }

    /// Makes a packet of the world as it stands, and writes the blobs that it refers to. The packet says that the world
    /// is paused, since no clock runs it.
    pub fn packet<'a>(&mut self, assembler: &'a mut PacketAssembler) -> io::Result<&'a [u8]> {
        let status = Status { timeline: self.timeline(), paused: true, ..Status::default() };
        self.encode(status, &mut assembler.packet);
        assembler.finish()
    }

    /// Returns whether detail is still being built for the views, so that another packet of this tick would show more.
    pub fn is_loading(&self) -> bool {
        self.publisher.wants_packet()
    }
}

/// The host's side. It restores and journals the run itself, and completes packets on its I/O thread.
impl Engine {
    /// Wraps an existing run. Pass every packet that it [encodes](Self::encode) to the [`StaticPublisher`], in order.
    pub(crate) fn from_run(
        run: Run,
        streamer: Streamer,
        blobs: BlobStore,
        budget: MemoryBudget,
    ) -> (Self, StaticPublisher) {
        run.config().scene.library.set_cache_limit(budget.for_maps());
        let (publisher, static_publisher) = publish::open(blobs, budget.for_proxies());
        (Self { run, streamer, publisher, views: Vec::new() }, static_publisher)
    }

    pub(crate) fn run(&self) -> &Run {
        &self.run
    }

    /// Applies an input in the form that the journal records. Every change but a tick comes through here or through
    /// [`apply_resolved`](Self::apply_resolved).
    pub(crate) fn apply_input(&mut self, input: &JournalInput) -> Result<Value, Refusal> {
        self.run.apply(input)
    }

    /// Applies actions whose files have already been read. If one is refused, none is applied.
    pub(crate) fn apply_resolved(&mut self, actions: &[ResolvedAction]) -> Result<Vec<Value>, Refusal> {
        self.run.apply_all(actions)
    }

    /// Returns the run, for a replay to advance or for a new scene to replace. The streamer and the publisher notice a
    /// new world by themselves.
    pub(crate) fn run_mut(&mut self) -> &mut Run {
        &mut self.run
    }

    /// Stops streaming, and returns the run.
    pub(crate) fn into_run(self) -> Run {
        self.run
    }

    /// Does the first half of making a packet, which needs no I/O. The engine fills in the status's views, cells and
    /// mutation.
    pub(crate) fn encode(&mut self, status: Status<'_>, packet: &mut PendingPacket) {
        let (cells, mutation) = (self.streamer.cells(), self.run.packet_mutation());
        let status = Status { views: &self.views, cells, mutation, ..status };
        self.publisher.encode(self.run.world_for_caches(), &status, packet);
    }

    pub(crate) fn streaming_stats(&self) -> Streaming {
        self.streamer.describe(self.world())
    }
}
