//! Blueprints, with all that follows from them worked out once.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use farfield_shm::wire::Look;
use glam::DVec3;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

use crate::content::{Appearance, Blueprint, Extent, Library, MassProperties, Repertoire, appearance};
use crate::physics::Solid;
use crate::world::{Animation, WorldError};

/// What all entities of one blueprint share.
#[derive(Debug)]
pub(crate) struct Kind {
    pub blueprint: Blueprint,
    pub digest: u64,
    pub solid: Option<Solid>,
    /// In its own axes. Without a solid they are those of a 1 m cube of 1 kg, but for what the blueprint gives.
    pub mass: MassProperties,
    /// Absent if it isn't drawn.
    pub art: Option<(Look, Appearance)>,
    /// Holds the solid and the art, in the entity's own axes.
    pub bounds: Extent,
    pub repertoire: Repertoire,
    /// What its entities play until they are told otherwise.
    pub animation: Option<Arc<Animation>>,
}

/// Gives equal blueprints one [`Kind`], for as long as any entity has it. Clones share one table.
#[derive(Clone, Debug)]
pub(crate) struct Kinds {
    pub library: Library,
    known: Arc<Mutex<FxHashMap<u128, Weak<Kind>>>>,
}

impl Kinds {
    pub fn new(library: Library) -> Self {
        Self { library, known: Arc::default() }
    }

    pub fn of(&self, blueprint: &Blueprint) -> Result<Arc<Kind>, WorldError> {
        let known = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let key = xxh3_128(&blueprint.key());
        if let Some(kind) = known().get(&key).and_then(Weak::upgrade) {
            return Ok(kind);
        }
        let kind = Arc::new(self.make(blueprint, key as u64)?);
        let mut known = known();
        if known.len() == known.capacity() {
            known.retain(|_, kind| kind.strong_count() > 0);
        }
        known.insert(key, Arc::downgrade(&kind));
        Ok(kind)
    }

    fn make(&self, blueprint: &Blueprint, digest: u64) -> Result<Kind, WorldError> {
        blueprint.validate()?;
        let (solid, mass) = Solid::of(blueprint, &self.library).map_err(WorldError::Invalid)?;
        let art = appearance(blueprint, &self.library)?.filter(|_| blueprint.visible);
        let art = art.and_then(|art| Some((Look::new(art.model, &blueprint.asset)?, art)));
        let parts = solid.iter().map(|solid| solid.bounds).chain(art.map(|(_, art)| art.bounds.into()));
        let bounds = parts.fold(Extent::around(DVec3::ZERO, 0.0), Extent::union);
        let repertoire = Repertoire::of(blueprint.model, &self.library)?;
        let animation = Animation::default().toward(&blueprint.animation, &repertoire.clips, 0.0, (0, 0.0))?;
        let animation = (!blueprint.animation.is_empty()).then(|| Arc::new(animation));
        Ok(Kind { blueprint: blueprint.clone(), digest, solid, mass, art, bounds, repertoire, animation })
    }
}
