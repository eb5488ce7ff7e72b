//! What the host does with a world, less its threads, its clock and its socket.

use std::time::Duration;

use farfield_shm::BlobStore;
use farfield_shm::wire::control::{Command, Query, View};
use serde_json::json;
use tempfile::TempDir;

use super::said;
use crate::history::{Entry, Input, Run, Stage};
use crate::host::{Order, answer, parse_request};
use crate::publish::{self, Outgoing, Publisher, Status};
use crate::stream::{MemoryBudget, Streamer};

/// The most ticks of one `step` that are run.
const STEP_TICKS: u64 = 3;

/// A world, with what its journal would hold.
pub struct Session {
    pub run: Run,
    pub entries: Vec<Entry>,
    /// Those since the last entry.
    pub inputs: Vec<Input>,
    /// Whom the connection has joined as.
    player: Option<String>,
    publisher: (Publisher, Outgoing),
}

impl Session {
    pub fn begin(stage: Stage) -> Result<Self, String> {
        Run::begin(stage, 0).map(Self::of).map_err(said)
    }

    pub fn of(run: Run) -> Self {
        Self { run, entries: Vec::new(), inputs: Vec::new(), player: None, publisher: Default::default() }
    }

    /// Carries out one line of the control socket.
    pub fn serve(&mut self, line: &[u8]) -> Result<(), String> {
        let command = parse_request(line).map_err(|(_, refusal)| said(refusal))?.command;
        match Order::resolve(command, &self.run.stage().scene).map_err(said)? {
            Order::Apply(change) => self.apply(Input::Change(change)),
            Order::Step(step) => {
                self.refusing_cleanly(|run| run.apply_all(&step.changes).map_err(said))?;
                self.inputs.extend(step.changes.into_iter().map(Input::Change));
                (0..step.ticks.min(STEP_TICKS)).try_for_each(|_| self.tick())?;
                step.queries.iter().try_for_each(|query| self.ask(query))
            }
            Order::Plain(Command::Ask(query)) => self.ask(&query),
            Order::Plain(Command::Join { player, stay }) => {
                self.player = Some(player.clone());
                self.apply(Input::Join { player, stay })
            }
            Order::Plain(Command::Leave { player }) => self.apply(Input::Leave { player: player.unwrap_or_default() }),
            Order::Plain(Command::Reset { seed }) => self.apply(Input::Reset { seed: seed.unwrap_or_default() }),
            Order::Plain(Command::View(view)) => self.look(view),
            // The rest concern the clock or the connection, and have been checked.
            Order::Plain(_) | Order::Subscribe(_) => Ok(()),
        }
    }

    pub fn apply(&mut self, input: Input) -> Result<(), String> {
        self.refusing_cleanly(|run| run.apply(&input).map_err(said))?;
        self.inputs.push(input);
        Ok(())
    }

    /// Runs a tick, and encodes its packet.
    pub fn tick(&mut self) -> Result<(), String> {
        self.run.tick().map_err(said)?;
        let (number, inputs) = (self.entries.len() as u64 + 1, std::mem::take(&mut self.inputs));
        self.entries.push(Entry { number, moment: self.run.moment(), inputs, hash: Some(self.run.hash()) });
        self.publisher.0.encode(self.run.world_to_read(), &Status::default(), &mut self.publisher.1);
        Ok(())
    }

    /// Ticks twice, and lists all that the world holds.
    pub fn carry_on(&mut self) -> Result<(), String> {
        self.tick().and_then(|()| self.tick())?;
        std::hint::black_box(json!(self.run.world().counts()));
        let entities = Query::Entities { after: None, limit: None };
        [entities, Query::Spaces, Query::Rooms, Query::Players, Query::Joints].iter().try_for_each(|it| self.ask(it))
    }

    fn ask(&mut self, query: &Query) -> Result<(), String> {
        let before = self.run.hash();
        let outcome = answer(&mut self.run, query).map(drop).map_err(said);
        assert_eq!(self.run.hash(), before, "a query has changed the world");
        outcome
    }

    fn refusing_cleanly<T>(&mut self, change: impl FnOnce(&mut Run) -> Result<T, String>) -> Result<T, String> {
        let before = self.run.hash();
        change(&mut self.run).inspect_err(|why| assert_eq!(self.run.hash(), before, "changed, though refused: {why}"))
    }

    /// Has the loader and the builder of scenery begin to serve a view.
    fn look(&mut self, view: View) -> Result<(), String> {
        let mut streamer = Streamer::start(MemoryBudget::default(), Duration::ZERO, None).expect("a thread starts");
        streamer.follow(self.run.world(), [view].into_iter());
        let mut packets = 0..4;
        show(&mut self.run, Status { views: &[view], ..Status::default() }, |_, _, _| packets.next().is_some());
        // Its account of what has changed went to the other.
        self.publisher = Default::default();

        let world = self.run.world();
        let has_strayed = |name: &&String| {
            world.find_player(name).is_some_and(|id| world.wants_look_from(id, view.space, view.position))
        };
        let Some(player) = self.player.as_ref().filter(has_strayed).cloned() else { return Ok(()) };
        self.apply(Input::LookFrom { player, space: view.space, position: view.position })
    }
}

/// Publishes a world for as long as `go_on` says, which is given each packet and the blobs.
pub fn show(run: &mut Run, status: Status<'_>, mut go_on: impl FnMut(&mut Run, &[u8], &BlobStore) -> bool) {
    let folder = TempDir::new().expect("there is a temporary folder");
    let blobs = BlobStore::create(&folder).expect("it is there");
    let ((mut publisher, mut scenery), mut outgoing) = (publish::open(blobs.clone(), 1 << 20), Outgoing::default());
    loop {
        publisher.encode(run.world_to_read(), &status, &mut outgoing);
        if !go_on(run, scenery.finish(&mut outgoing).expect("its blobs can be written"), &blobs) {
            return;
        }
        std::thread::sleep(Duration::from_micros(200));
    }
}
