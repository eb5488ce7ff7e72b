//! A world with its game.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};

use farfield_shm::wire::PlayerId;
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::game::AnyGame;
use super::{Game, GameKind, PacketMutation, World, conformance, scene_setup, schedule, state_hash};
use crate::content::Scene;
use crate::state::{GameError, GameResult, Halt, WorldError};

/// A world and its game, with no clock, files or sockets: what a host runs, and what a test drives.
///
/// ```
/// use farfield_sim::content::{Scene, Spawn};
/// use farfield_sim::glam::DVec3;
/// use farfield_sim::world::{GameKind, Simulation};
///
/// let mut simulation = Simulation::new(&Scene::default(), GameKind::of::<()>(), 0)?;
/// let ball = simulation.world_mut().spawn(Spawn::sphere(0.5).dynamic().at(DVec3::new(4e7, 10.0, 0.0)))?;
/// simulation.tick()?;
/// assert!(simulation.world().entity(ball).is_some_and(|ball| ball.velocity().y < 0.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Simulation {
    pub(super) world: World,
    /// The rules that come with a built-in scene. They have no state, and run before the game's.
    scene_game: Option<Box<dyn AnyGame>>,
    pub(super) game: Box<dyn AnyGame>,
    pub(super) kind: GameKind,
}

impl Simulation {
    /// Places the scene's entities and sets the game up. It fails if the scene breaks a rule or passes a
    /// limit, or if the set-up fails.
    pub fn new(scene: &Scene, kind: GameKind, seed: u64) -> Result<Self, WorldError> {
        let (mut world, mut game) = (scene_setup::build(scene, seed, kind)?, (kind.new)());
        let mut scene_game = conformance::game_for(&world);
        let failed = |error: GameError| WorldError::Setup(error.report("its set-up"));
        // Nothing has been stored yet, so no thaw can fail.
        let halted = |halt: Halt| WorldError::Invalid(halt.to_string());
        scene_game.iter_mut().try_for_each(|game| game.setup(&mut world)).map_err(failed)?;
        world.activator().follow_observers().map_err(halted)?;
        game.setup(&mut world).map_err(failed)?;
        schedule::start(&mut world, scene_setup::waiting_copies(scene)).map_err(halted)?;
        Ok(Self { world, scene_game, game, kind })
    }

    /// Joins a restored world to its game.
    pub(super) fn from_parts(world: World, game: Box<dyn AnyGame>, kind: GameKind) -> Self {
        Self { scene_game: conformance::game_for(&world), world, game, kind }
    }

    /// How the packet of this tick must be altered, in the `conformance` scene.
    #[doc(hidden)]
    pub fn packet_mutation(&self) -> Option<PacketMutation> {
        conformance::packet_mutation(&self.world)
    }

    /// The world.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world, to change between ticks.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// The game's state, if the game is a `G`.
    pub fn game<G: Game>(&self) -> Option<&G> {
        (&*self.game as &dyn Any).downcast_ref()
    }

    /// Runs one tick. It may use several threads, and comes out the same for any number.
    pub fn tick(&mut self) -> Result<(), Halt> {
        schedule::tick(&mut self.world, |world| {
            if let Err(error) = self.scene_game.iter_mut().chain([&mut self.game]).try_for_each(|game| game.tick(world))
            {
                // A cell that couldn't be read is the likelier cause.
                let failure = Halt::Game(error.report(format_args!("tick {}", world.tick_count())));
                world.halt.get_or_init(|| failure);
            }
        })
    }

    /// Passes a command to [`Game::command`].
    pub fn command(&mut self, sender: Option<PlayerId>, name: &str, args: Value) -> GameResult<Value> {
        self.atomically(|simulation| {
            simulation.world.halt.take();
            let answer = simulation.game.command(&mut simulation.world, sender, name, args);
            simulation.world.end_request()?;
            answer
        })
    }

    /// Makes several changes between ticks, and takes them all back if `changes` fails. A call within
    /// another stands or falls with the outer one.
    ///
    /// # Panics
    /// If a game's state can't be read back from what it serialises to.
    #[doc(hidden)]
    pub fn atomically<T, E>(&mut self, changes: impl FnOnce(&mut Self) -> Result<T, E>) -> Result<T, E> {
        let Some(point) = self.world.begin_undo() else { return changes(self) };
        let game = self.game.save();
        let result = changes(self);
        self.world.end_undo(Some(point), result.is_ok());
        if result.is_err() && self.game.save().data != game.data {
            let restored = (self.kind.load)(game, &mut self.world);
            self.game = restored.unwrap_or_else(|error| panic!("the game can't read its own state: {error}"));
        }
        result
    }

    /// A hash of all that affects the future, but for the solver's caches. Its cost follows the
    /// game's own state and the number of players, and not the size of the world.
    pub fn hash(&self) -> u64 {
        let has_game = self.game::<()>().is_none();
        xxh3_64_with_seed(&state_hash::of(&self.world, has_game).to_le_bytes(), self.game.save().data.digest)
    }

    /// Names what differs from `other`: entities, frozen cells and the game's state.
    pub fn differences(&self, other: &Self) -> Vec<String> {
        let (own, other) = (self.digests(), other.digests());
        let names: BTreeSet<_> = own.keys().chain(other.keys()).collect();
        names.into_iter().filter(|&name| own.get(name) != other.get(name)).cloned().collect()
    }

    fn digests(&self) -> BTreeMap<String, u64> {
        let mut digests = state_hash::by_part(&self.world);
        digests.insert("the game's state".into(), self.game.save().data.digest);
        digests
    }
}
