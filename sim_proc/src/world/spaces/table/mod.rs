//! The table of spaces. Every change goes through it, so it keeps the tree and its digest up to date.

mod advance;
mod derived;

use std::collections::BTreeMap;
use std::ops::Index;

use farfield_shm::coords::{CellSize, Placement, Relation, SpaceId, SpaceTree, TreeError};
use farfield_shm::wire::{EntityId, Space};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use self::derived::{Derived, children_in};
use super::clock::Clock;
use super::node::{Course, Fall, Node, Rules};
use super::swarm::Swarm;
use crate::content::{ROOT_SPACE, Scene, Settings};
use crate::world::WorldError;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub(crate) struct Spaces {
    stored: Stored,
    derived: Derived,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Stored {
    cell_size: CellSize,
    clock: Clock,
    last_id: u32,
    nodes: BTreeMap<SpaceId, Node>,
    /// By parent. One is dropped when a mass joins or leaves it, and begins again from where things are.
    swarms: BTreeMap<SpaceId, Swarm>,
}

impl Spaces {
    /// The root alone, with ids set aside for the scene's spaces.
    pub fn new(scene: &Scene) -> Self {
        let (settings, reserved) = (&scene.settings, scene.spaces.len() as u32);
        let planet_radius = scene.planet.as_ref().map_or(0.0, |planet| planet.radius);
        let Settings { gm, gravity, cell_size, warp, .. } = *settings;
        let rules = Rules {
            name: Some(ROOT_SPACE.into()),
            radius: f64::INFINITY,
            gm,
            gravity,
            feels_acceleration: true,
            planet_radius,
        };
        let start = Placement::default();
        let nodes = [(SpaceId::ROOT, Node::new(rules, SpaceId::ROOT, Course::Drift { start, since: 0.0 }, start))];
        let (clock, swarms) = (Clock::new(0.0, warp), BTreeMap::new());
        Self::try_from(Stored { cell_size, clock, last_id: reserved, nodes: nodes.into(), swarms })
            .expect("it is a tree")
    }

    /// Checks one that comes from a save.
    pub(in crate::world) fn audit(&self, size: CellSize) -> Result<(), WorldError> {
        let Stored { cell_size, clock, last_id, nodes, swarms } = &self.stored;
        let root = &self[SpaceId::ROOT];
        let is_rooted = root.parent == SpaceId::ROOT && !root.is_made() && root.ride().is_none();
        let is_sound = is_rooted
            && *cell_size == size
            && clock.is_sound()
            && nodes.keys().all(|id| id.0 <= *last_id)
            && swarms.values().all(Swarm::is_sound);
        WorldError::unless(is_sound, "its table of spaces is at odds with itself")?;
        let is_lawful = nodes.values().all(|node| node.rules.is_sound());
        WorldError::unless(is_lawful, "a space's `gravity` or `gm` is past its limit")
    }

    pub fn clock(&self) -> Clock {
        self.stored.clock
    }

    pub fn set_warp(&mut self, warp: f64) {
        self.stored.clock = Clock::new(self.clock().now, warp);
    }

    pub fn tree(&self) -> &SpaceTree {
        &self.derived.tree
    }

    /// How coordinates in one space of the table read in another.
    pub fn relate(&self, from: SpaceId, to: SpaceId) -> Relation {
        self.tree().relate(from, to).expect("both spaces are in the table")
    }

    pub fn get(&self, id: SpaceId) -> Option<&Node> {
        self.stored.nodes.get(&id)
    }

    /// Parents first. The order among the rest depends on history.
    pub fn records(&self) -> impl ExactSizeIterator<Item = Space> {
        self.derived.order.iter().map(|&id| {
            let node = &self[id];
            let Rules { ref name, radius, gm, gravity, planet_radius, .. } = *node.rules;
            let (parent, discontinuity, (primary, orbit_gm)) = (node.parent, node.discontinuity, node.primary);
            let (Clock { now: clock, warp, .. }, motion) = (self.clock(), node.motion());
            let rides = node.ride().map_or(EntityId::NONE, |ride| ride.hull);
            let blank = Space::default().named(name.as_deref().unwrap_or_default()).placed(&node.placement);
            Space {
                id,
                parent,
                clock,
                radius,
                gm,
                gravity,
                orbit_gm,
                rides,
                primary,
                motion,
                discontinuity,
                planet_radius,
                warp,
                ..blank
            }
        })
    }

    /// In order of id.
    pub fn iter(&self) -> impl Iterator<Item = (SpaceId, &Node)> {
        self.stored.nodes.iter().map(|(&id, node)| (id, node))
    }

    /// In order of id.
    pub fn children(&self, parent: SpaceId) -> impl Iterator<Item = SpaceId> + Clone {
        children_in(&self.derived.family, parent)
    }

    pub fn named(&self, name: &str) -> Option<SpaceId> {
        self.derived.names.get(name).copied()
    }

    /// The space that rides an entity.
    pub fn riding(&self, hull: EntityId) -> Option<SpaceId> {
        self.derived.by_hull.get(&hull).copied()
    }

    /// The entities that spaces ride, in order of id.
    pub fn hulls(&self) -> impl Iterator<Item = EntityId> {
        self.derived.by_hull.keys().copied()
    }

    /// Those that the engine made, oldest first.
    pub fn made(&self) -> impl ExactSizeIterator<Item = SpaceId> {
        self.derived.made.iter().copied()
    }

    /// A free fall in `space` that starts now.
    pub fn fall(&self, space: SpaceId, start: Placement) -> Fall {
        Fall { start, since: self.clock().now, gm: self[space].rules.gm, parent_spin: self.tree().absolute_spin(space) }
    }

    /// Adds a space, under an id that was reserved or else under a new one.
    pub fn insert(&mut self, id: Option<SpaceId>, node: Node) -> Result<SpaceId, TreeError> {
        let id = id.or(self.stored.last_id.checked_add(1).map(SpaceId)).ok_or(TreeError::TooMany)?;
        self.derived.add(id, &node)?;
        self.disband(&node);
        self.stored.nodes.insert(id, node);
        self.stored.last_id = self.stored.last_id.max(id.0);
        Ok(id)
    }

    /// Removes a space that has no children.
    pub fn remove(&mut self, id: SpaceId) {
        let Some(node) = self.stored.nodes.remove(&id) else { return };
        self.disband(&node);
        self.derived = Derived::of(&self.stored).expect("a tree without one of its leaves is a tree");
    }

    fn disband(&mut self, node: &Node) {
        if node.rules.gm > 0.0 || matches!(node.course, Course::Swarm(_)) {
            self.stored.swarms.remove(&node.parent);
        }
    }

    /// Changes a space. Its parent must stay as it is.
    pub fn edit(&mut self, id: SpaceId, change: impl FnOnce(&mut Node)) {
        let (Some(node), derived) = (self.stored.nodes.get_mut(&id), &mut self.derived) else { return };
        derived.digest = derived.digest.wrapping_sub(node.digest(id));
        node.ride().map(|ride| derived.by_hull.remove(&ride.hull));
        change(node);
        derived.digest = derived.digest.wrapping_add(node.digest(id));
        derived.by_hull.extend(node.ride().map(|ride| (ride.hull, id)));
        _ = if node.course.is_timed() { derived.timed.insert(id) } else { derived.timed.remove(&id) };
        derived.tree.place(id, node.placement);
    }

    /// Gives a space another parent, unless that would make a cycle or nest too deep.
    pub fn reparent(&mut self, id: SpaceId, parent: SpaceId) -> Result<(), TreeError> {
        let set = |stored: &mut Stored, parent| {
            stored.nodes.entry(id).and_modify(|node| (node.parent, node.primary) = (parent, (parent, 0.0)));
        };
        let before = self[id].parent;
        set(&mut self.stored, parent);
        self.derived = Derived::of(&self.stored).inspect_err(|_| set(&mut self.stored, before))?;
        Ok(())
    }

    pub fn digest(&self) -> u64 {
        let Stored { clock, last_id, swarms, .. } = &self.stored;
        xxh3_64(&postcard::to_stdvec(&(self.derived.digest, clock, last_id, swarms)).expect("these are plain data"))
    }
}

impl Index<SpaceId> for Spaces {
    type Output = Node;

    fn index(&self, id: SpaceId) -> &Node {
        self.get(id).expect("a space outlives all that is in it")
    }
}

impl TryFrom<Stored> for Spaces {
    type Error = TreeError;

    fn try_from(stored: Stored) -> Result<Self, TreeError> {
        Ok(Self { derived: Derived::of(&stored)?, stored })
    }
}

impl From<Spaces> for Stored {
    fn from(spaces: Spaces) -> Self {
        spaces.stored
    }
}
