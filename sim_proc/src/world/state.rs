//! What a world consists of.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::control::Controls;
use farfield_shm::wire::{BlobId, EntityId, PlayerId};
use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::assembly::Welds;
use super::entities::{Kinds, Live};
use super::freezing::{Area, Depot, Frozen};
use super::joints::Joints;
use super::navigation::Tiles;
use super::regions::Regions;
use super::signals::Signals;
use super::sources::{Recipe, Sources};
use super::touching::Touching;
use super::{Entity, Event, Halt, Player, Random, Spaces};
use super::{GameKind, WorldError};
use crate::content::{Flips, Level, Levels, Library, SceneCamera, Settings, Spawn};
use crate::physics::{JointId, Link};

/// The entities, joints and players of a simulation, and all that a [`Game`](super::Game) can do
/// with them.
///
/// Every call takes effect at once: an entity that has just been spawned can be read, pushed,
/// jointed and hit by a ray. A call that fails changes nothing.
pub struct World {
    pub(crate) stage: Arc<Stage>,
    pub(crate) state: State,
    pub(crate) live: Live,
    pub(crate) frozen: Frozen,
    pub(super) touching: Touching,
    pub(super) regions: Regions,
    pub(crate) kinds: Kinds,
    pub(super) tiles: Tiles,
    pub(crate) levels: Levels,
    /// A stored cell that a call by the game needed and couldn't read. The tick ends with it.
    pub(super) halt: Option<Halt>,
    pub(super) controls: Controls,
    /// False only when no live entity is outside the live area. It saves a search, and decides nothing.
    pub(super) may_have_strays: bool,
    /// The welds that were last followed. They save a search, and decide nothing.
    pub(super) last_welds: Option<Arc<Welds>>,
    /// Shared with no other world, so that whoever follows its changes can tell when it is replaced.
    pub(crate) identity: Arc<()>,
}

/// What the scene fixed for the world's whole life.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Stage {
    pub seed: u64,
    pub settings: Settings,
    pub camera: SceneCamera,
    /// The entity that the camera follows, and the camera's offset from it.
    pub camera_mount: Option<(EntityId, DVec3)>,
    pub templates: BTreeMap<String, Spawn>,
    pub player: Option<Spawn>,
    pub levels: Vec<Level>,
    /// Whether it is the `conformance` scene, which the engine conducts.
    pub is_conformance: bool,
    /// Whether players get the controls of flight.
    #[serde(default)]
    pub has_craft: bool,
    /// The last of the scene's own spaces.
    pub last_space: SpaceId,
    /// For the root, and each other space that has generated content or land.
    pub recipes: BTreeMap<SpaceId, Arc<Recipe>>,
}

/// The part of the world that is small enough to copy and to hash whole.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct State {
    pub tick: u64,
    pub random: Random,
    /// The last id given to an entity or a joint.
    pub last_id: u64,
    /// Copied when it is changed while shared.
    pub spaces: Arc<Spaces>,
    pub area: Area,
    pub flips: Flips,
    pub players: BTreeMap<PlayerId, Player>,
    /// What the game has yet to be told.
    pub events: Vec<Event>,
    /// Copied when it is changed while shared.
    pub joints: Arc<Joints>,
    /// The text of each player, and everyone's.
    pub hud: BTreeMap<PlayerId, String>,
    pub lines: Vec<DebugLine>,
    pub signals: Signals,
    /// The models that the game has added, which a save keeps even while no entity has them.
    pub models: BTreeSet<BlobId>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct DebugLine {
    pub space: SpaceId,
    pub from: DVec3,
    pub to: DVec3,
    pub color: Vec3,
    /// The tick count when it was drawn. It shows until the count is two more.
    pub drawn: u64,
}

impl State {
    /// Takes `count` ids in a row, and returns the first.
    pub fn take_ids(&mut self, count: u64) -> u64 {
        self.last_id += count;
        self.last_id - count + 1
    }

    pub fn new(seed: u64, spaces: Spaces) -> Self {
        Self {
            tick: 0,
            random: Random::new(seed),
            last_id: 0,
            spaces: spaces.into(),
            area: Area::default(),
            flips: Flips::default(),
            players: BTreeMap::new(),
            events: Vec::new(),
            joints: Arc::default(),
            hud: BTreeMap::new(),
            lines: Vec::new(),
            signals: Signals::default(),
            models: BTreeSet::new(),
        }
    }
}

impl World {
    pub(super) fn empty(stage: Arc<Stage>, state: State, library: Library, game: GameKind) -> Result<Self, WorldError> {
        let kinds = Kinds::new(library);
        let depot = Depot::new(kinds.clone(), stage.settings.cell_size);
        let generator = (game.generator)();
        let generated_in = generator.map(|generator| {
            let missing = || WorldError::NoSuchSpace(generator.space.into());
            state.spaces.named(generator.space).filter(|&space| space <= stage.last_space).ok_or_else(missing)
        });
        let generated_in = generated_in.transpose()?;
        let open = |space| {
            let generator = generator.filter(|_| generated_in == Some(space));
            Ok::<_, WorldError>((space, Arc::new(Sources::new(space, &stage, generator, &kinds, &depot)?)))
        };
        let sources = stage.recipes.keys().copied().chain(generated_in).map(open).collect::<Result<_, _>>()?;
        let barren = Sources::barren(&stage, &kinds, &depot);
        let controls =
            if stage.has_craft { crate::content::Craft::controls((game.controls)()) } else { (game.controls)() };
        Ok(Self {
            live: Live::new(stage.settings.cell_size),
            frozen: Frozen::new(stage.settings.cell_size, depot, sources, barren.into()),
            levels: Levels::open(&stage.levels, &kinds.library)?,
            stage,
            state,
            touching: Touching::default(),
            regions: Regions::default(),
            kinds,
            tiles: Tiles::default(),
            halt: None,
            controls,
            may_have_strays: true,
            last_welds: None,
            identity: Arc::default(),
        })
    }

    /// About what the live entities take in memory, with the solver's share.
    pub(crate) fn live_bytes(&self) -> u64 {
        const ENTITY_BYTES: u64 = 700;
        const BODY_BYTES: u64 = 3_000;
        self.live.len() as u64 * ENTITY_BYTES + self.regions.bodies() as u64 * BODY_BYTES
    }

    /// Makes an entity live.
    pub(super) fn enter(&mut self, mut entity: Entity) {
        self.rehouse(&mut entity);
        if entity.is_movable() {
            self.regions.pending.entities.insert(entity.id);
        } else {
            self.disturb_place_of(&entity);
            self.note_core(&entity);
        }
        self.live.insert(entity);
    }

    /// Takes an entity out of the live table, and leaves its joints and obstacles to the caller.
    pub(super) fn leave(&mut self, id: EntityId) -> Option<Entity> {
        let entity = self.live.remove(id)?;
        if entity.is_movable() || self.touching.of(id).next().is_some() {
            self.regions.pending.entities.insert(id);
        }
        Some(entity)
    }

    pub(super) fn take_joints_of(&mut self, id: EntityId) -> Vec<(JointId, Link)> {
        let joints: Vec<_> = self.state.joints.of(id).map(|(joint, link)| (joint, *link)).collect();
        for &(joint, _) in &joints {
            Arc::make_mut(&mut self.state.joints).remove(joint);
            self.regions.pending.joints.insert(joint);
        }
        joints
    }

    /// Notes that something was put at `position`, so that it isn't taken to have fallen there.
    pub(super) fn deepen(&mut self, space: SpaceId, position: DVec3) {
        let depth = self.state.spaces[space].depth_of(position);
        if depth > self.state.spaces[space].deepest {
            self.spaces_mut().edit(space, |node| node.deepest = depth);
        }
    }
}
