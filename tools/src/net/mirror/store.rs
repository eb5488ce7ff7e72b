//! The mirror's blobs, and the tree that it makes of them.
//!
//! A renderer must find every blob that a packet leads to. So the mirror publishes a tree of its own, from
//! which it has cut the branches that its views don't need and those that haven't come yet.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use farfield_shm::BlobStore;
use farfield_shm::coords::{Cell, SpaceId};
use farfield_shm::limits::{MAX_BLOB_BYTES, MAX_TREE_DEPTH};
use farfield_shm::wire::{
    BlobId, Child, Container, ContainerKind, Material, Mesh, Model, Node, Record, RoomId, Texture,
};

use super::Ending;
use crate::net::limits::{MAX_MIRROR_BLOBS, MAX_MIRROR_BYTES, MIRROR_WANTS};
use crate::net::sight::Sight;
use crate::net::{Breach, Failure};

/// How long to wait before asking again for a blob that the gateway lacked.
const RETRY: Duration = Duration::from_secs(1);
/// Levels of nodes, and then a model, a material and a texture, with room for more.
const MAX_DEPTH: usize = MAX_TREE_DEPTH + 8;

/// Names a branch from one version of the tree to the next.
type Branch = (SpaceId, RoomId, Cell, u32, u64);

struct Held {
    bytes: u64,
    /// What it names, but for its children.
    needs: Vec<BlobId>,
    children: Vec<Child>,
}

#[derive(Default)]
pub struct Store {
    blobs: Option<BlobStore>,
    held: HashMap<BlobId, Held>,
    bytes: u64,
    /// The blob whose pieces are coming in.
    partial: (BlobId, Vec<u8>),
    asked: HashSet<BlobId>,
    /// When the gateway said that it lacked each.
    missing: HashMap<BlobId, Instant>,
    /// The branches that have their nodes in the last whole tree.
    open: HashSet<Branch>,
    /// What that tree, and the last survey, led to.
    in_use: [HashSet<BlobId>; 2],
}

/// What there is of all that a packet leads to.
#[derive(Clone, Debug, Default)]
pub struct Survey {
    /// Whether all that it names itself is here.
    pub has_looks: bool,
    /// The mirror's own root, once the tree has no holes.
    pub root: Option<BlobId>,
    /// Whether more is to come.
    pub is_loading: bool,
    /// What to ask for now.
    pub wants: Vec<BlobId>,
}

/// One walk down the tree. Each blob is visited once, however many name it.
struct Walk<'a> {
    store: &'a mut Store,
    sight: Sight<'a>,
    /// What stands for each blob here, if it is whole.
    found: HashMap<BlobId, Option<BlobId>>,
    open: HashSet<Branch>,
    absent: Vec<BlobId>,
}

impl Store {
    /// Begins a connection, or a world, whose blobs go in `blobs`. It is always the same folder.
    pub fn open(&mut self, blobs: BlobStore) {
        self.blobs.get_or_insert(blobs);
    }

    /// Forgets what was on its way over a connection that has ended.
    pub fn hang_up(&mut self) {
        self.asked.clear();
        self.partial = Default::default();
    }

    /// Takes a piece of a blob, and says whether that made one whole.
    pub fn take(&mut self, id: BlobId, size: u32, offset: u32, piece: &[u8]) -> Result<bool, Ending> {
        let (size, offset) = (size as usize, offset as usize);
        Breach::unless(size <= MAX_BLOB_BYTES && offset + piece.len() <= size, "a blob is over its size or the limit")?;
        let joined;
        let mut bytes = piece;
        if piece.len() < size {
            if offset == 0 {
                self.partial = (id, Vec::new());
            }
            Breach::unless((self.partial.0, self.partial.1.len()) == (id, offset), "a blob's pieces are out of order")?;
            self.partial.1.extend_from_slice(piece);
            if self.partial.1.len() < size {
                return Ok(false);
            }
            joined = std::mem::take(&mut self.partial).1;
            bytes = &joined;
        }
        Breach::unless(BlobId::of(bytes) == id, "a blob's bytes don't match its name")?;
        self.asked.remove(&id);
        self.keep(bytes).map(|_| true)
    }

    pub fn note_missing(&mut self, id: BlobId) {
        if self.asked.remove(&id) {
            self.missing.insert(id, Instant::now());
        }
    }

    /// Whether a blob that was missing may be asked for again.
    pub fn has_retry(&mut self) -> bool {
        let before = self.missing.len();
        self.missing.retain(|_, since| since.elapsed() < RETRY);
        self.missing.len() < before
    }

    /// Surveys the blobs that a packet names, and its tree. The caller is to ask for the survey's `wants`.
    pub fn survey(&mut self, named: &[BlobId], root: BlobId, sight: Sight<'_>) -> Result<Survey, Ending> {
        let mut walk = Walk { store: self, sight, found: HashMap::new(), open: HashSet::new(), absent: Vec::new() };
        let has_looks = walk.all(named, 0)?;
        let root = walk.visit(root, 0)?;
        let Walk { found, open, absent, .. } = walk;
        self.in_use[1] = found.into_iter().flat_map(|(id, own)| [id].into_iter().chain(own)).collect();
        if root.is_some() {
            (self.open, self.in_use[0]) = (open, self.in_use[1].clone());
        }
        let unasked = absent.iter().filter(|id| !self.asked.contains(id) && !self.missing.contains_key(id));
        let wants: Vec<BlobId> = unasked.take(MIRROR_WANTS - self.asked.len()).copied().collect();
        self.asked.extend(&wants);
        Ok(Survey { has_looks, root, is_loading: !absent.is_empty(), wants })
    }

    /// Deletes the blobs that nothing has led to for a while.
    pub fn collect(&mut self) {
        let Some(blobs) = &self.blobs else { return };
        let in_use = &self.in_use[0] | &self.in_use[1];
        if blobs.collect(&in_use) > 0 {
            self.held.retain(|id, _| in_use.contains(id) || blobs.contains(*id));
            self.bytes = self.held.values().map(|held| held.bytes).sum();
        }
    }

    /// Validates a blob, and stores it.
    fn keep(&mut self, bytes: &[u8]) -> Result<BlobId, Ending> {
        let held = read(bytes)?;
        let blobs = self.blobs.as_ref().ok_or(Breach::from("a blob came before any world"))?;
        if self.bytes + held.bytes > MAX_MIRROR_BYTES || self.held.len() >= MAX_MIRROR_BLOBS {
            let limits = format!("{} GiB, or {MAX_MIRROR_BLOBS} blobs", MAX_MIRROR_BYTES >> 30);
            return Err(Failure::Other(format!("the gateway has sent more than a mirror keeps: {limits}")).into());
        }
        let id = blobs.put(bytes).map_err(|error| Failure::Other(error.to_string()))?;
        self.bytes += held.bytes;
        self.bytes -= self.held.insert(id, held).map_or(0, |same| same.bytes);
        Ok(id)
    }

    /// Stores a copy of a node, with other children.
    fn rewrite(&mut self, id: BlobId, children: &[Child]) -> Result<Option<BlobId>, Ending> {
        let Some(mut bytes) = self.blobs.as_ref().and_then(|blobs| blobs.get(id).ok()) else { return Ok(None) };
        let entry = Container::parse(&bytes).map_err(Breach::from)?.sections().find(|entry| entry.kind == Child::KIND);
        let Some(entry) = entry else { return Ok(None) };
        for (record, child) in bytes[entry.offset as usize..].chunks_mut(entry.stride as usize).zip(children) {
            record[..size_of::<Child>()].copy_from_slice(bytemuck::bytes_of(child));
        }
        self.keep(&bytes).map(Some)
    }
}

/// Checks a blob as its kind demands. One of an unknown kind need only be a container.
fn read(bytes: &[u8]) -> Result<Held, Breach> {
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
    let needs = container.references()?.into_iter().filter(|id| !branches.contains(id)).collect();
    Ok(Held { bytes: bytes.len() as u64, needs, children })
}

impl Walk<'_> {
    /// Whether all of these are whole. It looks at every one, so that all are asked for at once.
    fn all(&mut self, ids: &[BlobId], depth: usize) -> Result<bool, Ending> {
        ids.iter().try_fold(true, |whole, &id| Ok((self.visit(id, depth)? == Some(id)) & whole))
    }

    /// The blob that stands for `id` here, once all that it needs has come.
    fn visit(&mut self, id: BlobId, depth: usize) -> Result<Option<BlobId>, Ending> {
        if id == BlobId::NONE {
            return Ok(Some(id));
        } else if let Some(&found) = self.found.get(&id) {
            return Ok(found);
        }
        Breach::unless(depth <= MAX_DEPTH, "its tree of blobs is too deep")?;
        let found = match self.store.held.get(&id).map(|held| (held.needs.clone(), held.children.clone())) {
            Some((needs, children)) => {
                let has_needs = self.all(&needs, depth + 1)?;
                let own: Vec<_> =
                    children.iter().map(|child| self.branch(child, depth + 1)).collect::<Result<_, _>>()?;
                let is_same =
                    |own: &[Child]| bytemuck::cast_slice::<_, u8>(own) == bytemuck::cast_slice::<_, u8>(&children);
                match own.into_iter().collect::<Option<Vec<Child>>>().filter(|_| has_needs) {
                    Some(own) if is_same(&own) => Some(id),
                    Some(own) => self.store.rewrite(id, &own)?,
                    None => None,
                }
            }
            None => {
                self.absent.push(id);
                None
            }
        };
        self.found.insert(id, found);
        Ok(found)
    }

    /// A branch with whichever of its sides are whole, unless that would leave a hole or lose detail.
    fn branch(&mut self, child: &Child, depth: usize) -> Result<Option<Child>, Ending> {
        let name = (child.space, child.room, child.cell, child.level, child.part);
        let was_open = self.store.open.contains(&name);
        let wanted = if self.sight.opens(child, was_open) { child.node } else { BlobId::NONE };
        let (node, proxy) = (self.visit(wanted, depth)?, self.visit(child.proxy, depth)?);
        let own = Child { node: node.unwrap_or_default(), proxy: proxy.unwrap_or_default(), ..*child };
        if own.node != BlobId::NONE {
            self.open.insert(name);
            return Ok(Some(own));
        }
        // Its node is unwanted or yet to come.
        let can_wait = node.is_some() || !(was_open || own.proxy == BlobId::NONE);
        Ok((can_wait && proxy.is_some()).then_some(own))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mirror_that_is_full_takes_no_more_blobs() {
        let folder = tempfile::tempdir().unwrap();
        let blob = farfield_shm::wire::Encoder::new(ContainerKind(99), 0).finish().to_vec();
        let with = |bytes| Store { blobs: Some(BlobStore::create(folder.path()).unwrap()), bytes, ..Store::default() };
        let room = MAX_MIRROR_BYTES - blob.len() as u64;
        assert!(with(room).keep(&blob).is_ok() && with(room + 1).keep(&blob).is_err());

        let mut store = with(0);
        store.held.extend((1..MAX_MIRROR_BLOBS as u64).map(|number| {
            (BlobId(bytemuck::cast([number; 4])), Held { bytes: 0, needs: Vec::new(), children: Vec::new() })
        }));
        assert!(store.keep(&blob).is_ok() && store.keep(&blob).is_err());
    }
}
