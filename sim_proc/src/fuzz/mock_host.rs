//! A stand-in for the host, which serves requests to a world with no threads, clock or socket.

use std::time::Duration;

use farfield_shm::BlobStore;
use farfield_shm::wire::control::{Command, Query, View};
use serde_json::json;
use tempfile::TempDir;

use super::helpers::error_text;
use crate::history::{JournalEntry, JournalInput, Run, RunConfig};
use crate::host::{ResolvedCommand, parse_request};
use crate::publish::{self, PendingPacket, Publisher, Status};
use crate::stream::{MemoryBudget, Streamer};

/// The most ticks of one `step` that are run.
const STEP_TICKS: u64 = 3;

/// A run, with the entries that its journal would hold.
pub struct Session {
    pub run: Run,
    pub entries: Vec<JournalEntry>,
    /// The inputs since the last entry.
    pub inputs: Vec<JournalInput>,
    /// The player that the connection has joined as.
    player: Option<String>,
    publisher: Publisher,
    packet: PendingPacket,
}

impl Session {
    pub fn begin(config: RunConfig) -> Result<Self, String> {
        Run::new(config, 0).map(Self::of).map_err(error_text)
    }

    pub fn of(run: Run) -> Self {
        let (entries, inputs, publisher, packet) = Default::default();
        Self { run, entries, inputs, player: None, publisher, packet }
    }

    /// Carries out one line of the control socket.
    pub fn serve(&mut self, line: &[u8]) -> Result<(), String> {
        let command = parse_request(line).map_err(|(_, refusal)| error_text(refusal))?.command;
        match ResolvedCommand::resolve(command, &self.run.config().scene).map_err(error_text)? {
            ResolvedCommand::Action(action) => self.apply(JournalInput::Action(action)),
            ResolvedCommand::Step(step) => {
                self.check_atomic(|run| run.apply_all(&step.actions).map_err(error_text))?;
                self.inputs.extend(step.actions.into_iter().map(JournalInput::Action));
                (0..step.ticks.min(STEP_TICKS)).try_for_each(|_| self.tick())?;
                step.queries.iter().try_for_each(|query| self.query(query))
            }
            ResolvedCommand::Other(Command::Ask(query)) => self.query(&query),
            ResolvedCommand::Other(Command::Join { player, stay }) => {
                self.player = Some(player.clone());
                self.apply(JournalInput::Join { player, stay })
            }
            ResolvedCommand::Other(Command::Leave { player }) => {
                self.apply(JournalInput::Leave { player: player.unwrap_or_default() })
            }
            ResolvedCommand::Other(Command::Reset { seed }) => {
                self.apply(JournalInput::Reset { seed: seed.unwrap_or_default() })
            }
            ResolvedCommand::Other(Command::View(view)) => self.set_view(view),
            // The rest concern the clock or the connection, and have been checked.
            ResolvedCommand::Other(_) | ResolvedCommand::Subscribe(_) => Ok(()),
        }
    }

    pub fn apply(&mut self, input: JournalInput) -> Result<(), String> {
        self.check_atomic(|run| run.apply(&input).map_err(error_text))?;
        self.inputs.push(input);
        Ok(())
    }

    /// Runs a tick, and encodes its packet.
    pub fn tick(&mut self) -> Result<(), String> {
        self.run.tick().map_err(error_text)?;
        let (number, inputs) = (self.entries.len() as u64 + 1, std::mem::take(&mut self.inputs));
        self.entries.push(JournalEntry { number, tick_id: self.run.tick_id(), inputs, hash: Some(self.run.hash()) });
        self.publisher.encode(self.run.world_for_caches(), &Status::default(), &mut self.packet);
        Ok(())
    }

    /// Ticks twice, and lists all that the world holds.
    pub fn carry_on(&mut self) -> Result<(), String> {
        self.tick().and_then(|()| self.tick())?;
        std::hint::black_box(json!(self.run.world().counts()));
        let entities = Query::Entities { after: None, limit: None };
        [entities, Query::Spaces, Query::Rooms, Query::Players, Query::Joints].iter().try_for_each(|it| self.query(it))
    }

    fn query(&mut self, query: &Query) -> Result<(), String> {
        let before = self.run.hash();
        let outcome = self.run.query(query).map(drop).map_err(error_text);
        assert_eq!(self.run.hash(), before, "a query has changed the world");
        outcome
    }

    /// Makes a change, and asserts that the world is unchanged if it is refused.
    fn check_atomic<T>(&mut self, change: impl FnOnce(&mut Run) -> Result<T, String>) -> Result<T, String> {
        let before = self.run.hash();
        change(&mut self.run).inspect_err(|why| assert_eq!(self.run.hash(), before, "changed, though refused: {why}"))
    }

    /// Sets a view, and runs the streamer and the LOD builder on it for a few packets.
    fn set_view(&mut self, view: View) -> Result<(), String> {
        let mut streamer = Streamer::start(MemoryBudget::default(), Duration::ZERO, None).expect("a thread starts");
        streamer.follow(self.run.world(), [view].into_iter());
        let mut packets = 0..4;
        show(&mut self.run, Status { views: &[view], ..Status::default() }, |_, _, _| packets.next().is_some());
        // The world's change log went to the other publisher, so this one must start again.
        (self.publisher, self.packet) = Default::default();

        let world = self.run.world();
        let has_moved = |name: &&String| {
            world.find_player(name).is_some_and(|id| world.wants_look_from(id, view.space, view.position))
        };
        let Some(player) = self.player.as_ref().filter(has_moved).cloned() else { return Ok(()) };
        self.apply(JournalInput::LookFrom { player, space: view.space, position: view.position })
    }
}

/// Publishes packets of a world until `should_continue`, which gets each packet and the blobs, returns false.
pub fn show(run: &mut Run, status: Status<'_>, mut should_continue: impl FnMut(&mut Run, &[u8], &BlobStore) -> bool) {
    let folder = TempDir::new().expect("there is a temporary folder");
    let blobs = BlobStore::create(&folder).expect("it is there");
    let ((mut publisher, mut static_publisher), mut packet) =
        (publish::open(blobs.clone(), 1 << 20), PendingPacket::default());
    loop {
        publisher.encode(run.world_for_caches(), &status, &mut packet);
        if !should_continue(run, static_publisher.finish(&mut packet).expect("its blobs can be written"), &blobs) {
            return;
        }
        std::thread::sleep(Duration::from_micros(200));
    }
}
