//! Queries on the hierarchy of spaces: ancestors, siblings and neighbours.

use std::sync::Arc;

use farfield_shm::coords::{Placement, SpaceId};
use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::{SpaceNode, Spaces, Trajectory};
use crate::content::AirModel;
use crate::limits::SHOWN_DISTANCE;

impl Spaces {
    /// A space, and then each of its ancestors.
    pub fn lineage(&self, id: SpaceId) -> impl Iterator<Item = SpaceId> {
        std::iter::successors(Some(id), |&id| self.tree().parent(id))
    }

    /// The spaces whose air and water reach into `id`: itself, and its parent if it is only a set of axes there.
    pub fn fluid_lineage(&self, id: SpaceId) -> impl Iterator<Item = SpaceId> {
        let is_open = |node: &SpaceNode| {
            let is_plain = node.config.air.is_none() && node.config.gm == 0.0 && node.config.planet_radius == 0.0;
            node.is_automatic() || (is_plain && matches!(node.trajectory, Trajectory::Linear { .. }))
        };
        std::iter::successors(Some(id), move |&id| self.tree().parent(id).filter(|_| is_open(&self[id])))
    }

    /// The air that the bodies of a space are in, with the space that it belongs to.
    pub fn air_around(&self, id: SpaceId) -> Option<(SpaceId, &Arc<AirModel>)> {
        self.fluid_lineage(id).find_map(|space| Some((space, self[space].config.air.as_ref()?)))
    }

    /// Whether `id` is `ancestor`, or lies in it at any depth.
    pub fn is_within(&self, id: SpaceId, ancestor: SpaceId) -> bool {
        self.lineage(id).any(|space| space == ancestor)
    }

    pub fn common_ancestor(&self, a: SpaceId, b: SpaceId) -> SpaceId {
        self.lineage(a).find(|&space| self.is_within(b, space)).unwrap_or(SpaceId::ROOT)
    }

    /// The spaces from each of two up to their common ancestor, without it. Their motions make up that between the two.
    pub fn between(&self, a: SpaceId, b: SpaceId) -> impl Iterator<Item = SpaceId> {
        let ancestor = self.common_ancestor(a, b);
        [a, b].into_iter().flat_map(move |end| self.lineage(end).take_while(move |&space| space != ancestor))
    }

    /// The hulls that a space lies in, innermost first.
    pub fn hulls_around(&self, id: SpaceId) -> impl Iterator<Item = EntityId> {
        self.lineage(id).filter_map(|space| Some(self[space].attachment()?.hull))
    }

    /// The space that games are shown in place of `id`. An automatic space is hidden from them, unless it is so far out
    /// that its parent's coordinates would be too coarse.
    pub fn shown(&self, id: SpaceId) -> SpaceId {
        let node = &self[id];
        let is_hidden = node.is_automatic()
            && matches!(node.trajectory, Trajectory::Kepler(fall) if self.is_near_origin(fall.start));
        if is_hidden { node.parent } else { id }
    }

    /// Whether a space's coordinates are fine enough at a placement in it to be shown to games.
    pub fn is_near_origin(&self, placement: Placement) -> bool {
        placement.origin.metres(self.cell_size()).length() < SHOWN_DISTANCE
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

    /// Whether something in `from` may enter the bounds of `to`: a child or, if `from` has a mass, a narrower sibling,
    /// which may orbit within its bounds. An automatic space has its parent's neighbours too.
    pub fn is_neighbour(&self, from: SpaceId, to: SpaceId) -> bool {
        let (host, other) = (self.declared(from), &self[to]);
        let node = &self[host];
        let is_satellite = node.config.gm > 0.0
            && host != SpaceId::ROOT
            && other.parent == node.parent
            && other.config.radius < node.config.radius
            && !other.is_automatic();
        to != SpaceId::ROOT && to != from && (other.parent == from || other.parent == host || is_satellite)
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
