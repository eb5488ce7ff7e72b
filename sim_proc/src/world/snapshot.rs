//! Takes a snapshot of a simulation, encodes it for a checkpoint, and restores it.
//!
//! A checkpoint has two layers. The portable one is CBOR in Farfield's own terms, and every later release
//! opens it. The exact one is the solver's own state, without which a world goes on from the same
//! entities but not bit for bit.

use std::sync::Arc;

use farfield_shm::wire::BlobId;
use xxhash_rust::xxh3::xxh3_64;

use super::save_validation::{validate_config, validate_frozen, validate_globals};
use super::{GameKind, Simulation, World};
use crate::content::Library;
use crate::physics::{JointId, JointInstance, SOLVER_VERSION};
use crate::state::save_format::{FORMAT, Preamble, Save, SavedEntities, SavedWorld};
use crate::state::{
    ChunkStore, ContactSet, ContentBounds, Entity, FrozenIndex, Globals, IndexPage, Insertion, PhysicsChanges, Regions,
    Stored, WorldConfig, WorldError, describe_cbor_error,
};
use crate::systems::{activation, spaces, spawning};

/// Raised when the exact layer changes for any reason but a new version of the solver.
const EXACT_FORMAT: u32 = 2;

/// A copy of a simulation that is quick to take, and can be encoded on another thread.
pub struct Snapshot {
    game_name: &'static str,
    game: Stored,
    config: Arc<WorldConfig>,
    globals: Globals,
    live: Vec<Entity>,
    frozen: FrozenIndex,
    tracked: Vec<Entity>,
    contacts: ContactSet,
    regions: Regions,
    physics_changes: PhysicsChanges,
    library: Library,
}

/// A [`Snapshot`] as bytes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Encoded {
    /// The layer that every later release opens.
    pub portable: Vec<u8>,
    /// The solver's state, tagged with its version.
    pub exact: Vec<u8>,
    /// The blobs of the library that it needs, each after all that it names.
    pub blobs: Vec<BlobId>,
    /// The pages of its index of frozen cells. They and [their cells](Self::cells_on) are now in the chunk store.
    pub pages: Vec<BlobId>,
}

impl Encoded {
    /// The frozen cells that one of the [`pages`](Self::pages) names, given its bytes.
    pub fn cells_on(page: &[u8]) -> Result<Vec<BlobId>, String> {
        IndexPage::listed_in(page)
    }
}

/// Why a simulation can't be restored.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RestoreError {
    /// The bytes are damaged, so an earlier checkpoint may do better.
    #[error("its state is damaged: {0}")]
    Damaged(String),
    /// The bytes are sound, but this program can't carry on from them.
    #[error("{0}")]
    Incompatible(String),
}

impl Snapshot {
    /// Encodes it, and puts the frozen cells that `chunk_store` lacks there. The error is that store's.
    pub fn encode(self, chunk_store: &Arc<dyn ChunkStore>) -> Result<Encoded, String> {
        let Self {
            game_name,
            game,
            config,
            globals,
            mut live,
            frozen,
            tracked,
            contacts,
            regions,
            physics_changes,
            library,
        } = self;
        live.sort_unstable_by_key(|entity| entity.id);
        let mut models = globals.models.clone();
        let load = |(id, joint): (JointId, &JointInstance)| {
            let body = &live[live.binary_search_by_key(&joint.body, |entity| entity.id).ok()?];
            Some((id, regions.joint_load(id, &globals.spaces, body.space)))
        };
        let mut saved = SavedWorld {
            format: FORMAT,
            game_name: game_name.into(),
            game,
            stage: config.save(),
            state: globals.save(),
            live: SavedEntities::of(&live),
            frozen: frozen.store(chunk_store, &mut models)?,
            tracked: SavedEntities::of(&tracked),
            touching: contacts.save(),
            joint_loads: globals.joints.iter().filter_map(load).collect(),
        };
        models.extend(saved.live.models().chain(config.blobs()));
        let mut portable = Vec::new();
        ciborium::into_writer(&saved, &mut portable).map_err(|error| error.to_string())?;
        // What the first layer was made from is freed before the second is made, which lowers the peak of memory.
        let pages = std::mem::take(&mut saved.frozen);
        drop((saved, live, frozen));
        let exact = postcard::to_stdvec(&(tag_beside(&portable), regions, physics_changes));
        Ok(Encoded {
            portable,
            exact: exact.map_err(|error| error.to_string())?,
            blobs: library.closure(models),
            pages,
        })
    }
}

impl Simulation {
    /// Copies the state. The cost follows what is live.
    #[doc(hidden)]
    pub fn snapshot(&self) -> Snapshot {
        let world = &self.world;
        Snapshot {
            game_name: self.kind.name,
            game: self.game.save(),
            config: world.config.clone(),
            globals: world.globals.clone(),
            live: world.entities.unordered().map(|live| live.entity.clone()).collect(),
            frozen: world.frozen.index().clone(),
            tracked: world.frozen.all_tracked().cloned().collect(),
            contacts: world.contacts.clone(),
            physics_changes: world.entities.changes.physics.clone(),
            regions: world.regions.clone(),
            library: world.kinds.library.clone(),
        }
    }

    /// Carries on from an [`Encoded`] snapshot, whose blobs must be in `library`. Also says whether
    /// it will do so bit for bit, which needs an `exact` layer from this version of the solver.
    #[doc(hidden)]
    pub fn restore(
        portable: &[u8],
        exact: Option<&[u8]>,
        library: Library,
        chunk_store: &Arc<dyn ChunkStore>,
        kind: GameKind,
    ) -> Result<(Self, bool), RestoreError> {
        let SavedWorld { format: _, game_name: _, game, stage, state, live, frozen, tracked, touching, joint_loads } =
            decode_portable(portable, kind)?;
        let damaged = |error: WorldError| RestoreError::Damaged(error.to_string());
        let (config, globals) = <(WorldConfig, Globals)>::load((stage, state)).map_err(RestoreError::Damaged)?;
        validate_config(&config, &globals).and_then(|()| validate_globals(&config, &globals)).map_err(damaged)?;
        let (generator, controls) = ((kind.generator)(), (kind.controls)());
        let mut world = World::empty(config.into(), globals, library, generator, controls).map_err(damaged)?;
        world.contacts = Save::load(touching).map_err(RestoreError::Damaged)?;
        let [live, tracked] = [live, tracked].map(|saved| saved.load(&world.kinds).map_err(RestoreError::Damaged));
        let index = FrozenIndex::fetch(&frozen, chunk_store, &world.frozen.residency).map_err(RestoreError::Damaged);
        restore_entities(&mut world, live?, tracked?, index?).map_err(damaged)?;

        // Inserting the entities has logged them all for the solver, which is all that an inexact start needs.
        let exact = exact.and_then(|exact| decode_exact(exact, portable));
        let is_exact = exact.map(|exact| (world.regions, world.entities.changes.physics) = exact).is_some();
        world.regions.saved_loads = joint_loads;

        let version = game.version;
        let game = (kind.load)(game, &mut world).map_err(|error| {
            let name = kind.name;
            RestoreError::Incompatible(format!(
                "`{name}` can't read the state that its version {version} saved: {error}; raise Game::VERSION and implement Game::migrate"
            ))
        })?;
        Ok((Self::from_parts(world, game, kind), is_exact))
    }
}

/// Checks a checkpoint's entities and joints, and puts them into an empty world.
fn restore_entities(
    world: &mut World,
    live: Vec<Entity>,
    tracked: Vec<Entity>,
    index: FrozenIndex,
) -> Result<(), WorldError> {
    let World { globals, entities, frozen, levels, .. } = world;
    validate_frozen(globals, &index)?;
    // A save of 0.1.0 has no bounds on what its spaces hold.
    let unbounded = Vec::from_iter(
        index.entries().map(|it| &it.chunk.summary).filter(|it| globals.spaces[it.cells.space].contents.is_none()),
    );
    unbounded
        .into_iter()
        .for_each(|chunk| globals.grow_contents(chunk.cells.space, ContentBounds::of_box(chunk.extent)));
    frozen.all_procgen().for_each(|procgen| spaces::allow_for_procgen(globals, procgen));
    for entity in live {
        activation::validate_entity(globals, levels, &entity)?;
        if entities.get(entity.id).is_some() {
            return Err(WorldError::Invalid(format!("it has entity {} twice", entity.id)));
        }
        spawning::insert(globals, entities, levels, entity, Insertion::Placed);
    }
    globals.joints.iter().try_for_each(|(id, joint)| activation::validate_joint(globals, entities, id, joint))?;
    for entity in tracked {
        activation::validate_entity(globals, levels, &entity)?;
        frozen.track(entity);
    }
    frozen.restore(index);
    Ok(())
}

/// What an exact layer starts with. It can't be checked against the entities, so it is used only beside the
/// very layer that it was written with.
fn tag_beside(portable: &[u8]) -> (&'static str, u32, u64) {
    (SOLVER_VERSION, EXACT_FORMAT, xxh3_64(portable))
}

fn decode_exact(bytes: &[u8], portable: &[u8]) -> Option<(Regions, PhysicsChanges)> {
    let (tag, rest) = postcard::take_from_bytes::<(&str, u32, u64)>(bytes).ok()?;
    (tag == tag_beside(portable)).then(|| postcard::from_bytes(rest).ok())?
}

fn decode_portable(bytes: &[u8], kind: GameKind) -> Result<SavedWorld, RestoreError> {
    let damaged = |error| RestoreError::Damaged(describe_cbor_error(error));
    let refuse = |reason: String| Err(RestoreError::Incompatible(reason));
    let Preamble { format } = ciborium::from_reader(bytes).map_err(damaged)?;
    if format > FORMAT {
        return refuse(format!(
            "its state is in format {format}, and this release reads up to {FORMAT}; use a newer Farfield"
        ));
    }
    let portable: SavedWorld = ciborium::from_reader(bytes).map_err(damaged)?;
    let (name, version) = (&portable.game_name, portable.game.version);
    if name != kind.name {
        return refuse(format!(
            "it was saved by the game `{name}`, not by `{}`; open it with that game's program",
            kind.name
        ));
    }
    if version > kind.version {
        return refuse(format!(
            "it was saved by version {version} of `{name}`, and this is version {}; use the newer game",
            kind.version
        ));
    }
    Ok(portable)
}
