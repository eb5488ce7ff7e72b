//! Where parcels go when they leave memory.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use farfield_shm::wire::BlobId;
use rustc_hash::FxHashMap;

/// Where frozen cells are kept, by the hash of their bytes.
pub trait Vault: Send + Sync {
    /// Keeps the bytes, and returns their name. The error says what went wrong, and where.
    fn store(&self, bytes: &[u8]) -> Result<BlobId, String>;

    /// The bytes of that name, checked against it.
    fn fetch(&self, id: BlobId) -> Result<Vec<u8>, String>;

    /// Keeps `id` from being collected for as long as the result lives. It is called before `id` is
    /// stored. A vault that never collects can leave it as it is.
    fn hold(&self, _id: BlobId) -> Arc<()> {
        Arc::default()
    }
}

/// Bytes in a vault, which stay there while any clone of this lives. Dropping it takes no lock and
/// touches no disk, so a tick may.
#[derive(Clone)]
pub(super) struct Deposit {
    pub id: BlobId,
    vault: Arc<dyn Vault>,
    _hold: Arc<()>,
}

impl Deposit {
    pub fn make(bytes: &[u8], vault: &Arc<dyn Vault>) -> Result<Self, String> {
        let deposit = Self::existing(BlobId::of(bytes), vault);
        vault.store(bytes).map(|_| deposit)
    }

    pub fn existing(id: BlobId, vault: &Arc<dyn Vault>) -> Self {
        Self { id, vault: vault.clone(), _hold: vault.hold(id) }
    }

    pub fn is_in(&self, vault: &Arc<dyn Vault>) -> bool {
        Arc::ptr_eq(&self.vault, vault)
    }

    pub fn fetch(&self) -> Result<Vec<u8>, String> {
        self.vault.fetch(self.id)
    }
}

/// A vault's account of what is [held](Vault::hold).
#[derive(Debug, Default)]
pub(crate) struct Holds(Mutex<FxHashMap<BlobId, Weak<()>>>);

impl Holds {
    pub fn hold(&self, id: BlobId) -> Arc<()> {
        let mut holds = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if holds.len() == holds.capacity() {
            holds.retain(|_, hold| hold.strong_count() > 0);
            // The room pays for the next search.
            let room = holds.len() / 2;
            holds.reserve(room);
        }
        let known = holds.entry(id).or_default();
        let hold = known.upgrade().unwrap_or_default();
        *known = Arc::downgrade(&hold);
        hold
    }

    pub fn is_held(&self, id: BlobId) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get(&id).is_some_and(|hold| hold.strong_count() > 0)
    }
}
