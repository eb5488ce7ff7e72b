//! A simulation's state, to store and to carry on from.
//!
//! It has two layers. The portable one is CBOR in Farfield's own terms, and every later release
//! opens it. The exact one is the solver's own state, without which a world goes on from the same
//! entities but not bit for bit.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use farfield_shm::wire::BlobId;
use glam::DVec3;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::entities::Batch;
use super::freezing::{Index, Page};
use super::regions::Regions;
use super::state::{Stage, State};
use super::touching::Touching;
use super::{Entity, GameKind, Simulation, Stored, Vault, World, WorldError, data};
use crate::content::Library;
use crate::physics::{JointId, SOLVER_VERSION};

/// The version of the portable layer.
const FORMAT: u32 = 1;
/// Raised when the exact layer changes for any reason but a new version of the solver.
const EXACT_FORMAT: u32 = 1;

/// A copy of a simulation that is quick to take, and can be encoded on another thread.
pub struct Snapshot {
    game_name: &'static str,
    game: Stored,
    stage: Arc<Stage>,
    state: State,
    live: Vec<Entity>,
    frozen: Index,
    tracked: Vec<Entity>,
    touching: Touching,
    regions: Regions,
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
    /// The pages of its index of frozen cells. They and [their cells](Self::cells_on) are now in the vault.
    pub pages: Vec<BlobId>,
}

impl Encoded {
    /// The frozen cells that one of the [`pages`](Self::pages) names, given its bytes.
    pub fn cells_on(page: &[u8]) -> Result<Vec<BlobId>, String> {
        Page::listed_in(page)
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

/// What is read first, since the rest may be in a form that this release doesn't know.
#[derive(Deserialize)]
struct Preamble {
    format: u32,
}

#[derive(Serialize, Deserialize)]
struct Portable {
    format: u32,
    game_name: String,
    game: Stored,
    stage: Arc<Stage>,
    state: State,
    live: Batch,
    /// The pages of the index of frozen cells.
    frozen: Vec<BlobId>,
    tracked: Batch,
    touching: Touching,
    /// What each joint last bore, so that it reads the same without the solver's state.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    joint_loads: BTreeMap<JointId, [DVec3; 2]>,
}

impl Snapshot {
    /// Encodes it, and puts the frozen cells that `vault` lacks there. The error is the vault's.
    pub fn encode(self, vault: &Arc<dyn Vault>) -> Result<Encoded, String> {
        let Self { mut live, stage, .. } = self;
        live.sort_unstable_by_key(|entity| entity.id);
        let mut models = BTreeSet::new();
        let joint_loads = self.state.joints.iter().map(|(id, _)| (id, self.regions.joint_load(id))).collect();
        let portable = Portable {
            joint_loads,
            format: FORMAT,
            game_name: self.game_name.into(),
            game: self.game,
            stage,
            state: self.state,
            live: Batch::of(live),
            frozen: self.frozen.store(vault, &mut models)?,
            tracked: Batch::of(self.tracked),
            touching: self.touching,
        };
        models.extend(portable.models());
        let mut encoded = Encoded {
            portable: Vec::new(),
            exact: Vec::new(),
            blobs: self.library.closure(models).into_iter().map(|(id, _)| id).collect(),
            pages: portable.frozen.clone(),
        };
        ciborium::into_writer(&portable, &mut encoded.portable).map_err(|error| error.to_string())?;
        let exact = postcard::to_stdvec(&(tag_beside(&encoded.portable), &self.regions));
        encoded.exact = exact.map_err(|error| error.to_string())?;
        Ok(encoded)
    }
}

impl Portable {
    /// The models of all but the frozen cells.
    fn models(&self) -> impl Iterator<Item = BlobId> {
        let spawns = self.stage.templates.values().chain(&self.stage.player).filter_map(|spawn| spawn.blueprint.model);
        self.live
            .models()
            .chain(spawns)
            .chain(self.stage.levels.iter().map(|level| level.layout))
            .chain(self.state.models.iter().copied())
            .chain(self.stage.recipes.values().flat_map(|recipe| recipe.blobs()))
    }

    fn decode(bytes: &[u8], kind: GameKind) -> Result<Self, RestoreError> {
        let damaged = |error| RestoreError::Damaged(data::describe(error));
        let refuse = |reason: String| Err(RestoreError::Incompatible(reason));
        let Preamble { format } = ciborium::from_reader(bytes).map_err(damaged)?;
        if format > FORMAT {
            return refuse(format!(
                "its state is in format {format}, and this release reads up to {FORMAT}; use a newer Farfield"
            ));
        }
        let portable: Self = ciborium::from_reader(bytes).map_err(damaged)?;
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
}

impl Simulation {
    /// Copies the state. The cost follows what is live.
    #[doc(hidden)]
    pub fn snapshot(&self) -> Snapshot {
        let world = &self.world;
        Snapshot {
            game_name: self.kind.name,
            game: self.game.save(),
            stage: world.stage.clone(),
            state: world.state.clone(),
            live: world.live.iter().map(|resident| resident.entity.clone()).collect(),
            frozen: world.frozen.index().clone(),
            tracked: world.frozen.all_tracked().cloned().collect(),
            touching: world.touching.clone(),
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
        vault: &Arc<dyn Vault>,
        kind: GameKind,
    ) -> Result<(Self, bool), RestoreError> {
        let Portable { game, stage, state, live, frozen, tracked, touching, joint_loads, .. } =
            Portable::decode(portable, kind)?;
        let damaged = |error: WorldError| RestoreError::Damaged(error.to_string());
        stage.audit(&state).and_then(|()| state.audit(&stage)).map_err(damaged)?;
        let mut world = World::empty(stage, state, library, kind).map_err(damaged)?;
        world.touching = touching;
        for entity in live.open(&world.kinds).map_err(RestoreError::Damaged)? {
            world.audit_entity(&entity).map_err(damaged)?;
            if world.live.get(entity.id).is_some() {
                return Err(RestoreError::Damaged(format!("it has entity {} twice", entity.id)));
            }
            world.enter(entity);
        }
        for joint in world.state.joints.iter() {
            world.audit_joint(joint, |end| world.live.get(end).is_some()).map_err(damaged)?;
        }
        for entity in tracked.open(&world.kinds).map_err(RestoreError::Damaged)? {
            world.audit_entity(&entity).map_err(damaged)?;
            world.frozen.track(entity);
        }
        let index = Index::fetch(&frozen, vault, &world.frozen.depot).map_err(RestoreError::Damaged)?;
        world.audit_frozen(&index).map_err(damaged)?;
        world.frozen.restore(index);
        // Entering has queued every entity for the solver, which is all that an inexact start needs.
        let regions = exact.and_then(|exact| decode_exact(exact, portable));
        let is_exact = regions.map(|regions| world.regions = regions).is_some();

        world.regions.saved_loads = joint_loads;

        let version = game.version;
        let game = (kind.load)(game, &mut world).map_err(|error| {
            let name = kind.name;
            RestoreError::Incompatible(format!(
                "`{name}` can't read the state that its version {version} saved: {error}; raise Game::VERSION and implement Game::migrate"
            ))
        })?;
        Ok((Self { world, game, kind, is_provisional: false }, is_exact))
    }
}

/// What an exact layer starts with. It can't be checked against the entities, so it is used only beside the
/// very layer that it was written with.
fn tag_beside(portable: &[u8]) -> (&'static str, u32, u64) {
    (SOLVER_VERSION, EXACT_FORMAT, xxh3_64(portable))
}

fn decode_exact(bytes: &[u8], portable: &[u8]) -> Option<Regions> {
    let (tag, rest) = postcard::take_from_bytes::<(&str, u32, u64)>(bytes).ok()?;
    (tag == tag_beside(portable)).then(|| postcard::from_bytes(rest).ok())?
}
