//! The mirror's cache of blobs, and the pruned tree that it builds from them.
//!
//! A renderer must be able to find every blob that a packet leads to. So the mirror publishes its own copy of the tree,
//! without the branches that its views don't need or that haven't arrived yet.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use farfield_shm::BlobStore;
use farfield_shm::coords::{Cell, SpaceId};
use farfield_shm::limits::{MAX_BLOB_BYTES, MAX_TREE_DEPTH};
use farfield_shm::wire::{
    BlobId, Child, Container, ContainerKind, Material, Mesh, Model, Node, Record, RoomId, Texture,
};

use super::disconnect::Disconnect;
use crate::failure::Failure;
use crate::net::interest::InterestFilter;
use crate::net::limits::{MAX_MIRROR_BLOBS, MAX_MIRROR_BYTES, MIRROR_WANTS};
use crate::net::protocol_violation::ProtocolViolation;

/// How long to wait before again requesting a blob that the gateway didn't have.
const RETRY_DELAY: Duration = Duration::from_secs(1);
/// The deepest chain of references: the levels of nodes, then a model, a material and a texture, with some to spare.
const MAX_DEPTH: usize = MAX_TREE_DEPTH + 8;

/// Identifies a branch from one version of the tree to the next.
type BranchAddress = (SpaceId, RoomId, Cell, u32, u64);

struct CachedBlob {
    bytes: u64,
    /// The blobs that it names, apart from its children's.
    dependencies: Vec<BlobId>,
    children: Vec<Child>,
}

#[derive(Default)]
pub struct MirrorBlobCache {
    blobs: Option<BlobStore>,
    cached: HashMap<BlobId, CachedBlob>,
    bytes: u64,
    /// The blob whose pieces are arriving.
    partial: (BlobId, Vec<u8>),
    requested: HashSet<BlobId>,
    /// When the gateway reported each blob as missing.
    missing: HashMap<BlobId, Instant>,
    /// The branches whose nodes are in the last complete tree.
    open: HashSet<BranchAddress>,
    /// The blobs reachable from the last complete tree, and those that the last check reached.
    in_use: [HashSet<BlobId>; 2],
}

/// Which of the blobs that a packet leads to are in the cache.
#[derive(Clone, Debug, Default)]
pub struct BlobAvailability {
    /// Whether the blobs that the packet names directly are complete, apart from its root.
    pub has_direct_blobs: bool,
    /// The root of the mirror's pruned tree, once that has no holes.
    pub root: Option<BlobId>,
    /// Whether any wanted blob has yet to arrive.
    pub is_loading: bool,
    /// The blobs to request now.
    pub to_request: Vec<BlobId>,
}

/// One traversal of the tree. Each blob is visited once, however many others name it.
struct TreeWalk<'a> {
    cache: &'a mut MirrorBlobCache,
    interest: InterestFilter<'a>,
    /// The local blob that replaces each visited one, or `None` if it is incomplete.
    resolved: HashMap<BlobId, Option<BlobId>>,
    open: HashSet<BranchAddress>,
    absent: Vec<BlobId>,
}

impl MirrorBlobCache {
    /// Sets the store that holds the blobs. Every connection and world uses the same folder, so the first store is
    /// kept.
    pub fn open(&mut self, blobs: BlobStore) {
        self.blobs.get_or_insert(blobs);
    }

    /// Forgets the requests and the partial blob of a connection that has ended.
    pub fn cancel_transfers(&mut self) {
        self.requested.clear();
        self.partial = Default::default();
    }

    /// Adds a piece of a blob, and returns whether it completed the blob.
    pub fn receive_piece(&mut self, id: BlobId, size: u32, offset: u32, piece: &[u8]) -> Result<bool, Disconnect> {
        let (size, offset) = (size as usize, offset as usize);
        ProtocolViolation::unless(
            size <= MAX_BLOB_BYTES && offset + piece.len() <= size,
            "a blob is over its size or the limit",
        )?;
        let joined;
        let mut bytes = piece;
        if piece.len() < size {
            if offset == 0 {
                self.partial = (id, Vec::new());
            }
            ProtocolViolation::unless(
                (self.partial.0, self.partial.1.len()) == (id, offset),
                "a blob's pieces are out of order",
            )?;
            self.partial.1.extend_from_slice(piece);
            if self.partial.1.len() < size {
                return Ok(false);
            }
            joined = std::mem::take(&mut self.partial).1;
            bytes = &joined;
        }
        ProtocolViolation::unless(BlobId::of(bytes) == id, "a blob's bytes don't match its name")?;
        self.requested.remove(&id);
        self.insert(bytes).map(|_| true)
    }

    pub fn mark_missing(&mut self, id: BlobId) {
        if self.requested.remove(&id) {
            self.missing.insert(id, Instant::now());
        }
    }

    /// Forgets the missing blobs that may now be requested again, and returns whether there were any.
    pub fn expire_missing(&mut self) -> bool {
        let before = self.missing.len();
        self.missing.retain(|_, since| since.elapsed() < RETRY_DELAY);
        self.missing.len() < before
    }

    /// Checks the blobs that a packet names, and its tree. The caller must request those in `to_request`.
    pub fn check_availability(
        &mut self,
        references: &[BlobId],
        root: BlobId,
        interest: InterestFilter<'_>,
    ) -> Result<BlobAvailability, Disconnect> {
        let mut walk =
            TreeWalk { cache: self, interest, resolved: HashMap::new(), open: HashSet::new(), absent: Vec::new() };
        let has_direct_blobs = walk.visit_all(references, 0)?;
        let root = walk.visit(root, 0)?;
        let TreeWalk { resolved, open, absent, .. } = walk;
        self.in_use[1] = resolved.into_iter().flat_map(|(id, local)| [id].into_iter().chain(local)).collect();
        if root.is_some() {
            (self.open, self.in_use[0]) = (open, self.in_use[1].clone());
        }
        let unrequested = absent.iter().filter(|id| !self.requested.contains(id) && !self.missing.contains_key(id));
        let to_request: Vec<BlobId> = unrequested.take(MIRROR_WANTS - self.requested.len()).copied().collect();
        self.requested.extend(&to_request);
        Ok(BlobAvailability { has_direct_blobs, root, is_loading: !absent.is_empty(), to_request })
    }

    /// Deletes the blobs that have been unreachable for a while.
    pub fn collect_garbage(&mut self) {
        let Some(blobs) = &self.blobs else { return };
        let in_use = &self.in_use[0] | &self.in_use[1];
        if blobs.collect(&in_use) > 0 {
            self.cached.retain(|id, _| in_use.contains(id) || blobs.contains(*id));
            self.bytes = self.cached.values().map(|cached| cached.bytes).sum();
        }
    }

    /// Validates a blob, and stores it.
    fn insert(&mut self, bytes: &[u8]) -> Result<BlobId, Disconnect> {
        let cached = validate(bytes)?;
        let blobs = self.blobs.as_ref().ok_or(ProtocolViolation::from("a blob came before any world"))?;
        if self.bytes + cached.bytes > MAX_MIRROR_BYTES || self.cached.len() >= MAX_MIRROR_BLOBS {
            let limits = format!("{} GiB, or {MAX_MIRROR_BLOBS} blobs", MAX_MIRROR_BYTES >> 30);
            return Err(Failure::Other(format!("the gateway has sent more than a mirror keeps: {limits}")).into());
        }
        let id = blobs.put(bytes).map_err(|error| Failure::Other(error.to_string()))?;
        self.bytes += cached.bytes;
        self.bytes -= self.cached.insert(id, cached).map_or(0, |same| same.bytes);
        Ok(id)
    }

    /// Stores a copy of a node that has other children.
    fn rewrite(&mut self, id: BlobId, children: &[Child]) -> Result<Option<BlobId>, Disconnect> {
        let Some(mut bytes) = self.blobs.as_ref().and_then(|blobs| blobs.get(id).ok()) else { return Ok(None) };
        let entry = Container::parse(&bytes)
            .map_err(ProtocolViolation::from)?
            .sections()
            .find(|entry| entry.kind == Child::KIND);
        let Some(entry) = entry else { return Ok(None) };
        for (record, child) in bytes[entry.offset as usize..].chunks_mut(entry.stride as usize).zip(children) {
            record[..size_of::<Child>()].copy_from_slice(bytemuck::bytes_of(child));
        }
        self.insert(&bytes).map(Some)
    }
}

/// Validates a blob according to its kind. A blob of an unknown kind only has to be a valid container.
fn validate(bytes: &[u8]) -> Result<CachedBlob, ProtocolViolation> {
    let container = Container::parse(bytes)?;
    let mut children = Vec::new();
    match container.header().kind {
        ContainerKind::NODE => children.extend(Node::parse(bytes)?.children.iter()),
        ContainerKind::MODEL => _ = Model::parse(bytes)?,
        ContainerKind::MESH => _ = Mesh::parse(bytes)?,
        ContainerKind::MATERIAL => _ = Material::parse(bytes)?,
        ContainerKind::TEXTURE => _ = Texture::parse(bytes)?,
        _ => {}
    }
    let branches: HashSet<BlobId> = children.iter().flat_map(|child| [child.node, child.proxy]).collect();
    let dependencies = container.references()?.into_iter().filter(|id| !branches.contains(id)).collect();
    Ok(CachedBlob { bytes: bytes.len() as u64, dependencies, children })
}

impl TreeWalk<'_> {
    /// Returns whether all of these blobs are complete. It visits every one, so that all are requested together.
    fn visit_all(&mut self, ids: &[BlobId], depth: usize) -> Result<bool, Disconnect> {
        ids.iter().try_fold(true, |is_complete, &id| Ok((self.visit(id, depth)? == Some(id)) & is_complete))
    }

    /// Returns the local blob that replaces `id`, once everything that it needs has arrived.
    fn visit(&mut self, id: BlobId, depth: usize) -> Result<Option<BlobId>, Disconnect> {
        if id == BlobId::NONE {
            return Ok(Some(id));
        } else if let Some(&resolved) = self.resolved.get(&id) {
            return Ok(resolved);
        }
        ProtocolViolation::unless(depth <= MAX_DEPTH, "its tree of blobs is too deep")?;
        let resolved =
            match self.cache.cached.get(&id).map(|cached| (cached.dependencies.clone(), cached.children.clone())) {
                Some((dependencies, children)) => {
                    let has_dependencies = self.visit_all(&dependencies, depth + 1)?;
                    let local: Vec<_> =
                        children.iter().map(|child| self.visit_branch(child, depth + 1)).collect::<Result<_, _>>()?;
                    let is_same = |local: &[Child]| {
                        bytemuck::cast_slice::<_, u8>(local) == bytemuck::cast_slice::<_, u8>(&children)
                    };
                    match local.into_iter().collect::<Option<Vec<Child>>>().filter(|_| has_dependencies) {
                        Some(local) if is_same(&local) => Some(id),
                        Some(local) => self.cache.rewrite(id, &local)?,
                        None => None,
                    }
                }
                None => {
                    self.absent.push(id);
                    None
                }
            };
        self.resolved.insert(id, resolved);
        Ok(resolved)
    }

    /// Returns a branch with whichever of its node and proxy are complete, unless that would leave a hole or lose
    /// detail.
    fn visit_branch(&mut self, child: &Child, depth: usize) -> Result<Option<Child>, Disconnect> {
        let key = (child.space, child.room, child.cell, child.level, child.part);
        let was_open = self.cache.open.contains(&key);
        let wanted = if self.interest.needs_node(child, was_open) { child.node } else { BlobId::NONE };
        let (node, proxy) = (self.visit(wanted, depth)?, self.visit(child.proxy, depth)?);
        let local = Child { node: node.unwrap_or_default(), proxy: proxy.unwrap_or_default(), ..*child };
        if local.node != BlobId::NONE {
            self.open.insert(key);
            return Ok(Some(local));
        }
        // The node is either not needed or still to arrive.
        let can_wait = node.is_some() || !(was_open || local.proxy == BlobId::NONE);
        Ok((can_wait && proxy.is_some()).then_some(local))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mirror_that_is_full_takes_no_more_blobs() {
        let folder = tempfile::tempdir().unwrap();
        let blob = farfield_shm::wire::Encoder::new(ContainerKind(99), 0).finish().to_vec();
        let with = |bytes| MirrorBlobCache {
            blobs: Some(BlobStore::create(folder.path()).unwrap()),
            bytes,
            ..MirrorBlobCache::default()
        };
        let room = MAX_MIRROR_BYTES - blob.len() as u64;
        assert!(with(room).insert(&blob).is_ok() && with(room + 1).insert(&blob).is_err());

        let mut cache = with(0);
        cache.cached.extend((1..MAX_MIRROR_BLOBS as u64).map(|number| {
            (
                BlobId(bytemuck::cast([number; 4])),
                CachedBlob { bytes: 0, dependencies: Vec::new(), children: Vec::new() },
            )
        }));
        assert!(cache.insert(&blob).is_ok() && cache.insert(&blob).is_err());
    }
}
