//! The indexes of the table, which follow from what is stored.

use std::collections::{BTreeMap, BTreeSet};

use farfield_shm::coords::{SpaceId, SpaceTree, TreeError};
use farfield_shm::wire::EntityId;

use super::Stored;
use crate::world::spaces::node::Node;

#[derive(Clone, Debug, Default)]
pub(super) struct Derived {
    pub tree: SpaceTree,
    /// Parents first.
    pub order: Vec<SpaceId>,
    /// Each parent with each of its children.
    pub family: BTreeSet<(SpaceId, SpaceId)>,
    pub names: BTreeMap<String, SpaceId>,
    pub by_hull: BTreeMap<EntityId, SpaceId>,
    /// Those that the clock moves.
    pub timed: BTreeSet<SpaceId>,
    pub made: BTreeSet<SpaceId>,
    pub digest: u64,
}

impl Derived {
    pub fn add(&mut self, id: SpaceId, node: &Node) -> Result<(), TreeError> {
        if id != SpaceId::ROOT {
            self.tree.insert(id, node.parent, node.placement)?;
            self.family.insert((node.parent, id));
        }
        self.order.push(id);
        self.made.extend(node.is_made().then_some(id));
        self.names.extend(node.rules.name.clone().map(|name| (name, id)));
        self.by_hull.extend(node.ride().map(|ride| (ride.hull, id)));
        self.timed.extend(node.course.is_timed().then_some(id));
        self.digest = self.digest.wrapping_add(node.digest(id));
        Ok(())
    }

    pub(super) fn of(stored: &Stored) -> Result<Self, TreeError> {
        let mut derived = Self { tree: SpaceTree::new(stored.cell_size), ..Self::default() };
        let family: BTreeSet<_> = stored.nodes.iter().map(|(&id, node)| (node.parent, id)).collect();
        let mut waiting = vec![SpaceId::ROOT];
        while let Some(id) = waiting.pop() {
            derived.add(id, stored.nodes.get(&id).ok_or(TreeError::UnknownParent)?)?;
            waiting.extend(children_in(&family, id).filter(|&child| child != SpaceId::ROOT));
        }
        if derived.order.len() == stored.nodes.len() { Ok(derived) } else { Err(TreeError::UnknownParent) }
    }
}

pub(super) fn children_in(
    family: &BTreeSet<(SpaceId, SpaceId)>,
    parent: SpaceId,
) -> impl Iterator<Item = SpaceId> + Clone {
    family.range((parent, SpaceId(0))..=(parent, SpaceId(u32::MAX))).map(|&(_, child)| child)
}
