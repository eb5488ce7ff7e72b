//! A world with its game.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};

use farfield_shm::wire::PlayerId;
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::game::AnyGame;
use super::{Game, GameKind, GameResult, Halt, World, WorldError};
use crate::content::Scene;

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
    pub(super) game: Box<dyn AnyGame>,
    pub(super) kind: GameKind,
    /// Whether [`atomically`](Self::atomically) is at work.
    pub(super) is_provisional: bool,
}

impl Simulation {
    /// Places the scene's entities and sets the game up. It fails if the scene breaks a rule or passes a
    /// limit, or if the set-up fails.
    pub fn new(scene: &Scene, kind: GameKind, seed: u64) -> Result<Self, WorldError> {
        let (mut world, mut game) = (World::new(scene, seed, kind)?, (kind.new)());
        // Nothing has been stored yet, so no thaw can fail.
        let thaw = |world: &mut World| world.thaw().map_err(|halt| WorldError::Invalid(halt.to_string()));
        thaw(&mut world)?;
        game.setup(&mut world).map_err(|error| WorldError::Setup(error.report("its set-up")))?;
        thaw(&mut world)?;
        world.choose_coasters();
        world.freeze();
        Ok(Self { world, game, kind, is_provisional: false })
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
        self.world.advance(|world| {
            if let Err(error) = self.game.tick(world) {
                // A cell that couldn't be read is the likelier cause.
                let failure = Halt::Game(error.report(format_args!("tick {}", world.tick_count())));
                world.halt.get_or_insert(failure);
            }
        })
    }

    /// Passes a command to [`Game::command`].
    pub fn command(&mut self, sender: Option<PlayerId>, name: &str, args: Value) -> GameResult<Value> {
        self.atomically(|simulation| simulation.game.command(&mut simulation.world, sender, name, args))
    }

    /// Makes several changes between ticks, and takes them all back if `changes` fails. A call within
    /// another stands or falls with the outer one.
    ///
    /// # Panics
    /// If a game's state can't be read back from what it serialises to.
    #[doc(hidden)]
    pub fn atomically<T, E>(&mut self, changes: impl FnOnce(&mut Self) -> Result<T, E>) -> Result<T, E> {
        if std::mem::replace(&mut self.is_provisional, true) {
            return changes(self);
        }
        let (state, pending, game) = (self.world.state.clone(), self.world.regions.pending.clone(), self.game.save());
        self.world.live.begin_undo();
        let result = changes(self);
        self.world.live.end_undo(result.is_ok());
        self.is_provisional = false;
        if result.is_err() {
            (self.world.state, self.world.regions.pending) = (state, pending);
            // Ids will be given out again, perhaps to bodies of other kinds.
            self.world.last_welds = None;
            if self.game.save().data != game.data {
                let restored = (self.kind.load)(game, &mut self.world);
                self.game = restored.unwrap_or_else(|error| panic!("the game can't read its own state: {error}"));
            }
        }
        result
    }

    /// A hash of all that affects the future, but for the solver's caches. Its cost follows the
    /// game's own state and the number of players, and not the size of the world.
    pub fn hash(&self) -> u64 {
        let has_game = self.game::<()>().is_none();
        xxh3_64_with_seed(&self.world.digest(has_game).to_le_bytes(), self.game.save().data.digest)
    }

    /// Names what differs from `other`: entities, frozen cells and the game's state.
    pub fn differences(&self, other: &Self) -> Vec<String> {
        let (own, other) = (self.digests(), other.digests());
        let names: BTreeSet<_> = own.keys().chain(other.keys()).collect();
        names.into_iter().filter(|&name| own.get(name) != other.get(name)).cloned().collect()
    }

    fn digests(&self) -> BTreeMap<String, u64> {
        let world = &self.world;
        let mut digests = BTreeMap::from([
            ("the game's state".into(), self.game.save().data.digest),
            ("the spaces".into(), world.state.spaces.digest()),
            ("the joints".into(), world.state.joints.digest()),
        ]);
        digests.extend(world.live.iter().map(|resident| match &resident.entity.name {
            Some(name) => (format!("{name} ({})", resident.entity.id), resident.digest),
            None => (resident.entity.id.to_string(), resident.digest),
        }));
        for label in world.frozen.sleepers().map(|sleeper| &sleeper.parcel.label) {
            let digest = digests.entry(format!("frozen {}", label.span)).or_default();
            *digest = digest.wrapping_add(label.digest);
        }
        digests
    }
}
