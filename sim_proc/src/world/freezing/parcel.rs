//! Entities that were frozen together. A parcel never changes, so the world, its snapshots and the
//! threads that store and draw it all share one.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use farfield_shm::wire::BlobId;
use serde::{Deserialize, Serialize};

use crate::content::Extent;
use crate::physics::{JointId, Link};
use crate::world::entities::{Batch, Kinds};
use crate::world::{Entity, Halt, Span, data, joints};

/// Where frozen cells are kept, by the hash of their bytes.
pub trait Vault: Send + Sync {
    /// Keeps the bytes, and returns their name. The error says what went wrong, and where.
    fn store(&self, bytes: &[u8]) -> Result<BlobId, String>;

    /// The bytes of that name, checked against it.
    fn fetch(&self, id: BlobId) -> Result<Vec<u8>, String>;
}

/// What a parcel holds.
#[derive(Debug, Default)]
pub(crate) struct Contents {
    /// In order of id.
    pub entities: Vec<Entity>,
    pub joints: Vec<(JointId, Link)>,
}

/// [`Contents`] as a vault holds them.
#[derive(Serialize, Deserialize)]
struct Record {
    entities: Batch,
    joints: Vec<(JointId, Link)>,
}

/// What is known of a parcel without opening it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Label {
    /// It thaws when any of these cells is live.
    pub span: Span,
    /// Holds all its entities.
    pub extent: Extent,
    pub entities: u64,
    pub set_aside: u64,
    /// The sum of the digests of its entities and joints.
    pub digest: u64,
    pub models: BTreeSet<BlobId>,
}

/// A parcel as a checkpoint names it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct StoredParcel {
    pub label: Label,
    pub blob: BlobId,
}

pub(crate) struct Parcel {
    pub label: Label,
    kinds: Kinds,
    /// Held while it is read or written, so that a thread that needs it waits for one that is at it.
    holding: Mutex<Holding>,
}

/// At least one of the two is always there.
struct Holding {
    resident: Option<Arc<Contents>>,
    stored: Option<(BlobId, Arc<dyn Vault>)>,
}

impl Contents {
    pub fn digest(&self) -> u64 {
        let joints = self.joints.iter().map(|(id, link)| joints::digest(*id, link));
        self.entities.iter().map(Entity::digest).chain(joints).fold(0, u64::wrapping_add)
    }
}

impl Parcel {
    pub fn new(span: Span, mut contents: Contents, kinds: &Kinds) -> Self {
        contents.entities.sort_unstable_by_key(|entity| entity.id);
        contents.entities.shrink_to_fit();
        let entities = contents.entities.iter();
        let label = Label {
            span,
            extent: entities.clone().map(Entity::extent).fold(Extent::EMPTY, Extent::union),
            entities: entities.len() as u64,
            set_aside: entities.clone().filter(|entity| entity.set_aside).count() as u64,
            digest: contents.digest(),
            models: entities.filter_map(|entity| entity.kind.blueprint.model).collect(),
        };
        Self {
            label,
            kinds: kinds.clone(),
            holding: Mutex::new(Holding { resident: Some(contents.into()), stored: None }),
        }
    }

    pub fn from_stored(StoredParcel { label, blob }: StoredParcel, vault: &Arc<dyn Vault>, kinds: &Kinds) -> Self {
        Self {
            label,
            kinds: kinds.clone(),
            holding: Mutex::new(Holding { resident: None, stored: Some((blob, vault.clone())) }),
        }
    }

    fn holding(&self) -> MutexGuard<'_, Holding> {
        self.holding.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What it holds, read from its vault first if need be.
    pub fn open(&self) -> Result<Arc<Contents>, Halt> {
        let mut holding = self.holding();
        let contents = self.read(&holding)?;
        holding.resident = Some(contents.clone());
        Ok(contents)
    }

    /// What it holds, without keeping that in memory.
    pub fn peek(&self) -> Result<Arc<Contents>, Halt> {
        self.read(&self.holding())
    }

    fn read(&self, holding: &Holding) -> Result<Arc<Contents>, Halt> {
        let (blob, vault) = match holding {
            Holding { resident: Some(contents), .. } => return Ok(contents.clone()),
            Holding { stored, .. } => stored.as_ref().expect("a parcel is unloaded only once it is stored"),
        };
        let decoded = vault.fetch(*blob).and_then(|bytes| {
            let Record { entities, joints } = ciborium::from_reader(&*bytes).map_err(data::describe)?;
            Ok(Arc::new(Contents { entities: entities.open(&self.kinds)?, joints }))
        });
        decoded.map_err(|problem| {
            let span = self.label.span;
            Halt(format!(
                "the stored {span} can't be read: {problem}. Nothing was overwritten; restore that file from a backup"
            ))
        })
    }

    /// Puts it in `vault`, unless it is there already.
    pub fn store(&self, vault: &Arc<dyn Vault>) -> Result<StoredParcel, String> {
        let mut holding = self.holding();
        let blob = match &holding.stored {
            Some((blob, home)) if Arc::ptr_eq(home, vault) => *blob,
            _ => {
                let contents = self.read(&holding).map_err(|halt| halt.0)?;
                let record =
                    Record { entities: Batch::of(contents.entities.iter().cloned()), joints: contents.joints.clone() };
                let mut bytes = Vec::new();
                ciborium::into_writer(&record, &mut bytes).map_err(|error| error.to_string())?;
                vault.store(&bytes)?
            }
        };
        holding.stored = Some((blob, vault.clone()));
        Ok(StoredParcel { label: self.label.clone(), blob })
    }
}

impl fmt::Debug for Parcel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.label.fmt(f)
    }
}
