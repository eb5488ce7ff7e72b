//! The indexes of the table, which follow from what is stored.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use farfield_shm::coords::{SpaceId, SpaceTree, TreeError};
use farfield_shm::wire::EntityId;

use super::{SpaceData, SpaceNode, SpaceProximity};

#[derive(Clone, Default)]
pub(super) struct SpaceIndexes {
    pub tree: SpaceTree,
    /// Parents first.
    pub order: Vec<SpaceId>,
    /// Each parent with each of its children.
    pub family: BTreeSet<(SpaceId, SpaceId)>,
    pub names: BTreeMap<String, SpaceId>,
    pub by_hull: BTreeMap<EntityId, SpaceId>,
    /// Those that the clock moves.
    pub timed: BTreeSet<SpaceId>,
    pub automatic: BTreeSet<SpaceId>,
    pub digest: u64,
    /// Made when it is first needed after a change.
    pub proximity: OnceLock<Arc<SpaceProximity>>,
}

impl SpaceIndexes {
    pub fn add(&mut self, id: SpaceId, node: &SpaceNode) -> Result<(), TreeError> {
        if id != SpaceId::ROOT {
            self.tree.insert(id, node.parent, node.placement)?;
            self.family.insert((node.parent, id));
        } else {
            self.tree.set_root_spin(node.config.root_spin);
        }
        self.proximity.take();
        self.order.push(id);
        self.automatic.extend(node.is_automatic().then_some(id));
        self.names.extend(node.config.name.clone().map(|name| (name, id)));
        self.by_hull.extend(node.attachment().map(|attachment| (attachment.hull, id)));
        self.timed.extend(node.trajectory.is_timed().then_some(id));
        self.digest = self.digest.wrapping_add(node.digest(id));
        Ok(())
    }

    /// Undoes [`add`](Self::add).
    pub fn remove(&mut self, id: SpaceId, node: &SpaceNode) {
        self.proximity.take();
        self.tree.remove(id);
        self.family.remove(&(node.parent, id));
        self.order.retain(|&other| other != id);
        self.automatic.remove(&id);
        node.config.name.iter().for_each(|name| _ = self.names.remove(name));
        node.attachment().map(|attachment| self.by_hull.remove(&attachment.hull));
        self.timed.remove(&id);
        self.digest = self.digest.wrapping_sub(node.digest(id));
    }

    pub(super) fn of(data: &SpaceData) -> Result<Self, TreeError> {
        let mut indexes = Self { tree: SpaceTree::new(data.cell_size), ..Self::default() };
        let family: BTreeSet<_> = data.nodes.iter().map(|(&id, node)| (node.parent, id)).collect();
        let mut waiting = vec![SpaceId::ROOT];
        while let Some(id) = waiting.pop() {
            indexes.add(id, data.nodes.get(&id).ok_or(TreeError::UnknownParent)?)?;
            waiting.extend(children_in(&family, id).filter(|&child| child != SpaceId::ROOT));
        }
        if indexes.order.len() == data.nodes.len() { Ok(indexes) } else { Err(TreeError::UnknownParent) }
    }
}

pub(super) fn children_in(
    family: &BTreeSet<(SpaceId, SpaceId)>,
    parent: SpaceId,
) -> impl Iterator<Item = SpaceId> + Clone {
    family.range((parent, SpaceId(0))..=(parent, SpaceId(u32::MAX))).map(|&(_, child)| child)
}
