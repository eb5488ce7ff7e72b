//! The [`World`] type, which owns the stores and lends them to the systems.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use farfield_shm::wire::control::Controls;

use crate::content::{Craft, Levels, Library};
use crate::state::{
    ContactSet, Entities, EntityKinds, FrozenEntities, Generator, Globals, Halt, ProcGen, Regions, ResidencyTracker,
    WorldConfig, WorldError,
};
use crate::systems::activation::Activator;
use crate::systems::casts::Caster;
use crate::systems::navigation::{Navigator, TileCache};
use crate::systems::players::CameraRig;
use crate::systems::spaces::SpaceUpdate;
use crate::systems::spawning::Spawner;

/// The entities, joints and players of a simulation, and all that a [`Game`](crate::world::Game) can do with them.
///
/// Every call takes effect at once: an entity that has just been spawned can be read, pushed, jointed and hit by a ray.
/// A call that fails changes nothing. An entity can be read and changed by its id whether it is live or frozen.
///
/// Positions and vectors are in the [space](crate::world::EntityView::space) of the entity that they concern.
/// [`in_space`](Self::in_space) has the same calls for any other.
pub struct World {
    pub(crate) config: Arc<WorldConfig>,
    pub(crate) globals: Globals,
    pub(crate) entities: Entities,
    pub(crate) frozen: FrozenEntities,
    pub(crate) kinds: EntityKinds,
    pub(crate) levels: Levels,
    pub(in crate::world) contacts: ContactSet,
    pub(crate) regions: Regions,
    pub(in crate::world) navmesh: TileCache,
    pub(in crate::world) controls: Controls,
    /// Set when a call needed a stored cell that can't be read. If the game made it, the tick ends with this error.
    pub(in crate::world) halt: OnceLock<Halt>,
    /// Whether a call that fails may leave entities thawed: the tick's own, or one whose caller will undo it.
    pub(in crate::world) may_keep_thawed: bool,
    pub(in crate::world) makes_spaces: bool,
    /// The name and the duration of each stage of the last tick. They affect nothing.
    pub(in crate::world) stage_times: Vec<(&'static str, Duration)>,
    /// No other world shares this, so a reader of the change log can tell when the world has been replaced.
    pub(crate) identity: Arc<()>,
}

impl World {
    /// A world without entities. `generator` and `controls` are the game's.
    pub(in crate::world) fn empty(
        config: Arc<WorldConfig>,
        globals: Globals,
        library: Library,
        generator: Option<Generator>,
        controls: Controls,
    ) -> Result<Self, WorldError> {
        let (kinds, cell_size) = (EntityKinds::new(library), config.settings.cell_size);
        let residency = ResidencyTracker::new(kinds.clone(), cell_size);
        let generated_in = generator.map(|generator| {
            let missing = || WorldError::NoSuchSpace(generator.space.into());
            globals.spaces.named(generator.space).filter(|&space| space <= config.last_space).ok_or_else(missing)
        });
        let generated_in = generated_in.transpose()?;
        let open = |space| {
            let generator = generator.filter(|_| generated_in == Some(space));
            Ok::<_, WorldError>((space, Arc::new(ProcGen::new(space, &config, generator, &kinds, &residency)?)))
        };
        let procgen = config.procgen.keys().copied().chain(generated_in).map(open).collect::<Result<_, _>>()?;
        let no_procgen = ProcGen::empty(&config, &kinds, &residency);
        Ok(Self {
            entities: Entities::new(cell_size),
            frozen: FrozenEntities::new(cell_size, residency, procgen, no_procgen.into()),
            levels: Levels::open(&config.levels, &kinds.library)?,
            controls: if config.has_craft { Craft::controls(controls) } else { controls },
            config,
            globals,
            kinds,
            contacts: ContactSet::default(),
            regions: Regions::default(),
            navmesh: TileCache::default(),
            halt: OnceLock::new(),
            may_keep_thawed: false,
            makes_spaces: true,
            stage_times: Vec::new(),
            identity: Arc::default(),
        })
    }

    pub(in crate::world) fn spawner(&mut self) -> Spawner<'_> {
        let Self { globals, entities, frozen, kinds, levels, .. } = self;
        Spawner { globals, entities, frozen, kinds, levels }
    }

    pub(in crate::world) fn caster(&mut self) -> Caster<'_> {
        let Self { globals, entities, frozen, levels, .. } = self;
        Caster { globals, entities, frozen, levels }
    }

    pub(in crate::world) fn activator(&mut self) -> Activator<'_> {
        let Self { config, levels, globals, entities, contacts, frozen, .. } = self;
        Activator { config, levels, globals, entities, contacts, frozen }
    }

    pub(in crate::world) fn space_update(&mut self) -> SpaceUpdate<'_> {
        let Self { config, contacts, frozen, levels, regions, globals, entities, makes_spaces, .. } = self;
        SpaceUpdate { config, contacts, frozen, levels, regions, globals, entities, makes_spaces: *makes_spaces }
    }

    pub(in crate::world) fn navigator(&mut self) -> Navigator<'_> {
        Navigator {
            spaces: &self.globals.spaces,
            entities: &mut self.entities,
            frozen: &self.frozen,
            cache: &mut self.navmesh,
        }
    }

    /// Works out where the scene's and the players' cameras are.
    pub(crate) fn cameras(&mut self) -> CameraRig<'_> {
        let Self { config, globals, entities, frozen, levels, .. } = self;
        CameraRig { config, scene: Caster { globals, entities, frozen, levels } }
    }
}
