//! Queries on the hierarchy of spaces: ancestors, siblings and neighbours.

use farfield_shm::coords::{Placement, SpaceId};
use glam::DVec3;

use super::Spaces;

impl Spaces {
    /// A space, and then each of its ancestors.
    pub fn lineage(&self, id: SpaceId) -> impl Iterator<Item = SpaceId> {
        std::iter::successors(Some(id), |&id| self.tree().parent(id))
    }

    /// The space itself, or for an automatic space, its parent.
    pub fn declared(&self, id: SpaceId) -> SpaceId {
        if self[id].is_automatic() { self[id].parent } else { id }
    }

    /// A placement in a space, as it reads in the nearest [declared](Self::declared) one.
    pub fn placed_in_declared(&self, space: SpaceId, placement: Placement) -> Placement {
        if self[space].is_automatic() {
            self[space].placement.carrying(&placement, self.tree().cell_size())
        } else {
            placement
        }
    }

    /// The spaces whose bounds something may enter from this one: its children, and if it has a mass, its
    /// narrower siblings, which may orbit within its bounds. An automatic space has its parent's too.
    pub fn neighbours(&self, id: SpaceId) -> impl Iterator<Item = SpaceId> {
        let host = self.declared(id);
        let node = &self[host];
        let siblings = (node.config.gm > 0.0 && host != SpaceId::ROOT).then(|| self.children(node.parent));
        let is_satellite =
            |&other: &SpaceId| self[other].config.radius < node.config.radius && !self[other].is_automatic();
        let hosts = (host != id).then(|| self.children(host)).into_iter().flatten().filter(move |&other| other != id);
        self.children(id).chain(hosts).chain(siblings.into_iter().flatten().filter(is_satellite))
    }

    /// The position and velocity of one space's origin in another. It is asked of every child and sibling
    /// in every tick, so those are spared the walk up the tree.
    pub fn origin_in(&self, space: SpaceId, other: SpaceId) -> (DVec3, DVec3) {
        let (own, theirs, size) = (&self[space], &self[other], self.tree().cell_size());
        if own.parent == other && space != other {
            return (own.placement.origin.metres(size), own.placement.velocity);
        }
        if own.parent != theirs.parent || space == SpaceId::ROOT || other == SpaceId::ROOT {
            let relation = self.relate(space, other);
            return (relation.translation, relation.velocity);
        }
        let (own, theirs) = (&own.placement, &theirs.placement);
        let (apart, back) = (theirs.origin.to(own.origin, size), theirs.rotation.inverse());
        (back * apart, back * (own.velocity - theirs.velocity - theirs.spin.cross(apart)))
    }
}
