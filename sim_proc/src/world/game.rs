//! The trait that a game implements.

use std::any::Any;

use farfield_shm::wire::PlayerId;
use farfield_shm::wire::control::Controls;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::World;
use crate::state::{GameData, GameResult, Generator, Stored};

/// The rules of a game, and the state that they keep.
///
/// The state is hashed in every tick and saved with the world, so it should stay small: what
/// belongs to one entity goes in [`World::set_data`]. For a history to replay, a game must depend
/// on nothing but itself and the world. That rules out clocks, files, other sources of randomness
/// than [`World::random`], the standard library's trigonometry (use [`libm`](crate::libm)), and
/// `HashMap` and `HashSet` (use `BTreeMap` and `BTreeSet`).
pub trait Game: Default + Serialize + DeserializeOwned + Send + 'static {
    /// Tells this game's saves from those of others.
    const NAME: &'static str;

    /// Raise it when the state changes in a way that needs [`migrate`](Self::migrate).
    const VERSION: u32 = 1;

    /// The buttons and axes that players have.
    fn controls() -> Controls {
        Controls::default()
    }

    /// Content that is made cell by cell as observers and views come near. The scene needs a
    /// `live_radius` for it.
    fn generator() -> Option<Generator> {
        None
    }

    /// Runs once, on the default state, after the scene's entities have been placed. If it fails, no
    /// world is made.
    fn setup(&mut self, _world: &mut World) -> GameResult {
        Ok(())
    }

    /// Runs at the start of each tick, before the physics. If it fails, the simulation stops and says on
    /// which line, and its save stays as it was before the tick.
    fn tick(&mut self, world: &mut World) -> GameResult;

    /// Answers one of the game's own commands, or refuses it with a reason. The sender is absent if
    /// the client has not joined. All that a refused command did is undone.
    fn command(
        &mut self,
        _world: &mut World,
        _sender: Option<PlayerId>,
        name: &str,
        _args: Value,
    ) -> GameResult<Value> {
        Err(format!("this game has no command `{name}`").into())
    }

    /// Reads the state that an earlier [`VERSION`](Self::VERSION) saved. Adding or removing a field
    /// needs neither this nor a new version.
    fn migrate(stored: Stored, _world: &mut World) -> GameResult<Self> {
        stored.read()
    }
}

/// No rules but physics.
impl Game for () {
    const NAME: &'static str = "none";

    fn tick(&mut self, _: &mut World) -> GameResult {
        Ok(())
    }
}

/// A game of any type.
pub(super) trait AnyGame: Any + Send {
    fn setup(&mut self, world: &mut World) -> GameResult;
    fn tick(&mut self, world: &mut World) -> GameResult;
    fn command(&mut self, world: &mut World, sender: Option<PlayerId>, name: &str, args: Value) -> GameResult<Value>;
    fn save(&self) -> Stored;
}

impl<G: Game> AnyGame for G {
    fn setup(&mut self, world: &mut World) -> GameResult {
        Game::setup(self, world)
    }

    fn tick(&mut self, world: &mut World) -> GameResult {
        Game::tick(self, world)
    }

    fn command(&mut self, world: &mut World, sender: Option<PlayerId>, name: &str, args: Value) -> GameResult<Value> {
        Game::command(self, world, sender, name, args)
    }

    fn save(&self) -> Stored {
        let data = GameData::of(self)
            .unwrap_or_else(|error| panic!("the state of the game `{}` can't be saved: {error}", G::NAME));
        Stored { version: G::VERSION, data }
    }
}

type Load = fn(Stored, &mut World) -> GameResult<Box<dyn AnyGame>>;

/// A [`Game`]'s type, as a value.
#[derive(Clone, Copy, Debug)]
pub struct GameKind {
    pub(crate) name: &'static str,
    pub(crate) version: u32,
    pub(super) controls: fn() -> Controls,
    pub(super) generator: fn() -> Option<Generator>,
    pub(super) new: fn() -> Box<dyn AnyGame>,
    pub(super) load: Load,
}

impl GameKind {
    /// The kind of `G`. `()` is the game without rules.
    pub fn of<G: Game>() -> Self {
        Self {
            name: G::NAME,
            version: G::VERSION,
            controls: G::controls,
            generator: G::generator,
            new: || Box::<G>::default(),
            load: |stored, world| {
                let game = if stored.version == G::VERSION { stored.read::<G>() } else { G::migrate(stored, world) };
                Ok(Box::new(game?))
            },
        }
    }
}
