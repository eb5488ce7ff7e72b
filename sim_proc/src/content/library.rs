//! The blobs that a world's entities are made of.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use farfield_shm::wire::{BlobId, Container};

use super::Invalid;

/// Models, meshes, materials and textures, by hash. Clones share one store.
#[derive(Clone, Debug, Default)]
pub struct Library {
    store: Arc<RwLock<Store>>,
    /// Where an overlay looks for what it lacks.
    beneath: Option<Arc<Library>>,
}

#[derive(Debug, Default)]
struct Store {
    blobs: HashMap<BlobId, Arc<[u8]>>,
    /// What each recipe made, by the hash of the recipe.
    made: HashMap<BlobId, BlobId>,
}

impl Library {
    /// Keeps a blob, and returns its name.
    pub fn add(&self, bytes: &[u8]) -> BlobId {
        let id = BlobId::of(bytes);
        self.write().blobs.entry(id).or_insert_with(|| bytes.into());
        id
    }

    /// The blob of that name.
    pub fn get(&self, id: BlobId) -> Option<Arc<[u8]>> {
        let own = self.read().blobs.get(&id).cloned();
        own.or_else(|| self.beneath.as_ref()?.get(id))
    }

    /// Whether it holds the blob of that name.
    pub fn contains(&self, id: BlobId) -> bool {
        self.get(id).is_some()
    }

    /// A library that shows all that this one holds, but keeps what is added to it to itself, and
    /// forgets that when it is dropped. It suits work whose blobs are soon stored elsewhere.
    pub fn overlay(&self) -> Self {
        Self { store: Arc::default(), beneath: Some(Arc::new(self.clone())) }
    }

    /// The `roots` and all that they name, directly or not. Each comes once, and after all that it
    /// names, so whoever stores them in this order never holds a dangling name. Blobs that the
    /// library lacks are left out.
    pub fn closure(&self, roots: impl IntoIterator<Item = BlobId>) -> Vec<(BlobId, Arc<[u8]>)> {
        let (mut seen, mut ordered) = (HashSet::new(), Vec::new());
        // A blob is on the stack twice: bare, to be opened, and then with its bytes, to be listed.
        let mut stack: Vec<(BlobId, Option<Arc<[u8]>>)> = Vec::new();
        for root in roots {
            stack.push((root, None));
            while let Some((id, opened)) = stack.pop() {
                if let Some(bytes) = opened {
                    ordered.push((id, bytes));
                } else if seen.insert(id)
                    && let Some(bytes) = self.get(id)
                {
                    let named = Container::parse(&bytes).and_then(|container| container.references());
                    stack.push((id, Some(bytes)));
                    stack.extend(named.unwrap_or_default().into_iter().map(|id| (id, None)));
                }
            }
        }
        ordered
    }

    /// The blob of that name, or an error for the `key` that named it.
    pub(super) fn require(&self, id: BlobId, key: &str) -> Result<Arc<[u8]>, Invalid> {
        let cure = "import it into this world first";
        self.get(id).ok_or_else(|| Invalid::new(key, format!("names blob {id:.12}, which this world lacks"), cure))
    }

    /// What `make` returns, which must follow from `recipe` alone. It runs once for each recipe.
    pub(super) fn made_from(
        &self,
        recipe: &[u8],
        make: impl FnOnce() -> Result<BlobId, Invalid>,
    ) -> Result<BlobId, Invalid> {
        let recipe = BlobId::of(recipe);
        if let Some(&made) = self.read().made.get(&recipe) {
            return Ok(made);
        }
        let made = make()?;
        self.write().made.insert(recipe, made);
        Ok(made)
    }

    fn read(&self) -> RwLockReadGuard<'_, Store> {
        self.store.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, Store> {
        self.store.write().unwrap_or_else(PoisonError::into_inner)
    }
}
