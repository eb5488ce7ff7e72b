//! The table of spaces. Every change goes through it, so it keeps the tree and its digest up to date.

use std::collections::BTreeMap;
use std::ops::Index;

use super::indexes::{SpaceIndexes, children_in};
use farfield_shm::coords::{CellSize, Ellipsoid, Placement, Relation, SpaceId, SpaceTree, TreeError, turn};
use farfield_shm::limits::MAX_SPACE_DEPTH;
use farfield_shm::wire::{EntityId, Space};
use xxhash_rust::xxh3::xxh3_64;

use super::{KeplerTrajectory, NBodySystem, SpaceClock, SpaceConfig, SpaceNode, Trajectory};
use crate::content::{EARTH_SPIN, Oblateness, ROOT_SPACE, Scene, Settings, SpaceRef, sidereal_turn};
use crate::state::error::WorldError;
use glam::{DQuat, DVec3};

#[derive(Clone)]
pub(crate) struct Spaces {
    pub(super) data: SpaceData,
    pub(super) indexes: SpaceIndexes,
}

#[derive(Clone, Debug)]
pub(crate) struct SpaceData {
    pub cell_size: CellSize,
    pub clock: SpaceClock,
    pub last_id: u32,
    pub nodes: BTreeMap<SpaceId, SpaceNode>,
    /// By parent. One is dropped when a mass joins or leaves it, and begins again from where things are.
    pub n_body_systems: BTreeMap<SpaceId, NBodySystem>,
}

impl Spaces {
    /// The root alone, with ids set aside for the scene's spaces.
    pub fn new(scene: &Scene) -> Self {
        let (settings, reserved) = (&scene.settings, scene.spaces.len() as u32);
        let planet_radius = scene.planet.as_ref().map_or(0.0, |planet| planet.radius);
        let Settings { gm, gravity, cell_size, warp, .. } = *settings;
        let config = SpaceConfig {
            name: Some(ROOT_SPACE.into()),
            radius: f64::INFINITY,
            gm,
            gravity,
            feels_acceleration: true,
            planet_radius,
            air: settings.air.clone().map(Into::into),
            flattening: scene.planet.as_ref().map_or(0.0, |planet| planet.flattening),
            oblateness: scene.root_oblateness().unwrap_or_default(),
            root_spin: scene.planet.as_ref().filter(|it| it.is_earth()).map_or(DVec3::ZERO, |_| EARTH_SPIN),
        };
        let start = Placement::default();
        let nodes =
            [(SpaceId::ROOT, SpaceNode::new(config, SpaceId::ROOT, Trajectory::Linear { start, since: 0.0 }, start))];
        let (clock, n_body_systems) = (SpaceClock::new(0.0, warp), BTreeMap::new());
        Self::try_from(SpaceData { cell_size, clock, last_id: reserved, nodes: nodes.into(), n_body_systems })
            .expect("it is a tree")
    }

    /// Checks one that comes from a save.
    pub fn validate(&self, size: CellSize) -> Result<(), WorldError> {
        let SpaceData { cell_size, clock, last_id, nodes, n_body_systems } = &self.data;
        let root = &self[SpaceId::ROOT];
        let is_rooted = root.parent == SpaceId::ROOT && !root.is_automatic() && root.attachment().is_none();
        let is_sound = is_rooted
            && *cell_size == size
            && clock.is_sound()
            && nodes.keys().all(|id| id.0 <= *last_id)
            && n_body_systems.values().all(NBodySystem::is_sound);
        WorldError::unless(is_sound, "its table of spaces is at odds with itself")?;
        let is_lawful = nodes.values().all(|node| {
            node.config.is_sound()
                && node.trajectory.fall().and_then(|it| it.oblateness).is_none_or(Oblateness::is_sound)
        });
        WorldError::unless(is_lawful, "a space's `gravity`, `gm` or `air` is past its limit")
    }

    /// All that a save holds of it.
    pub fn data(&self) -> &SpaceData {
        &self.data
    }

    pub fn cell_size(&self) -> CellSize {
        self.data.cell_size
    }

    /// The id of a space that a caller has named.
    pub fn resolve(&self, space: &SpaceRef) -> Result<SpaceId, WorldError> {
        let id = match space {
            SpaceRef::Id(id) => self.get(*id).map(|_| *id),
            SpaceRef::Name(name) => self.named(name),
        };
        id.ok_or_else(|| WorldError::NoSuchSpace(space.to_string()))
    }

    /// Refuses a saved id that names no space.
    pub fn check_exists(&self, id: SpaceId) -> Result<(), WorldError> {
        self.get(id).map(drop).ok_or_else(|| WorldError::Invalid(format!("there is no space #{}", id.0)))
    }

    pub fn clock(&self) -> SpaceClock {
        self.data.clock
    }

    pub fn set_warp(&mut self, warp: f64) {
        self.data.clock = SpaceClock { held: self.clock().held, ..SpaceClock::new(self.clock().now, warp) };
    }

    /// Changes the clock's counts. Its time must stay as it is.
    pub fn edit_clock(&mut self, change: impl FnOnce(&mut SpaceClock)) {
        change(&mut self.data.clock);
    }

    /// Whether there is any space but the root.
    pub fn is_divided(&self) -> bool {
        self.data.nodes.len() > 1
    }

    pub fn tree(&self) -> &SpaceTree {
        &self.indexes.tree
    }

    /// How coordinates in one space of the table read in another.
    pub fn relate(&self, from: SpaceId, to: SpaceId) -> Relation {
        self.tree().relate(from, to).expect("both spaces are in the table")
    }

    pub fn get(&self, id: SpaceId) -> Option<&SpaceNode> {
        self.data.nodes.get(&id)
    }

    /// Parents first. The order among the rest depends on history.
    pub fn records(&self) -> impl ExactSizeIterator<Item = Space> {
        self.indexes.order.iter().map(|&id| {
            let node = &self[id];
            let SpaceConfig { ref name, radius, gm, gravity, planet_radius, .. } = *node.config;
            let (parent, discontinuity, (primary, orbit_gm)) = (node.parent, node.discontinuity, node.primary);
            let (SpaceClock { now: clock, warp, .. }, motion) = (self.clock(), node.motion());
            let rides = node.attachment().map_or(EntityId::NONE, |attachment| attachment.hull);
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
                spin: blank.spin + node.config.root_spin,
                ..blank
            }
        })
    }

    /// In order of id.
    pub fn iter(&self) -> impl Iterator<Item = (SpaceId, &SpaceNode)> {
        self.data.nodes.iter().map(|(&id, node)| (id, node))
    }

    /// In order of id.
    pub fn children(&self, parent: SpaceId) -> impl Iterator<Item = SpaceId> + Clone {
        children_in(&self.indexes.family, parent)
    }

    pub fn named(&self, name: &str) -> Option<SpaceId> {
        self.indexes.names.get(name).copied()
    }

    /// The space that rides an entity.
    pub fn attached_to(&self, hull: EntityId) -> Option<SpaceId> {
        self.indexes.by_hull.get(&hull).copied()
    }

    /// The entities that spaces ride, in order of id.
    pub fn hulls(&self) -> impl Iterator<Item = EntityId> {
        self.indexes.by_hull.keys().copied()
    }

    /// The automatic spaces, oldest first.
    pub fn automatic(&self) -> impl ExactSizeIterator<Item = SpaceId> {
        self.indexes.automatic.iter().copied()
    }

    /// The rotation from equatorial axes to those of a space, in a world that began at `date`. Only the Earth was
    /// turned against them then.
    pub fn equatorial_axes(&self, space: SpaceId, date: f64) -> DQuat {
        let is_earth = self[space].config.ellipsoid() == Some(Ellipsoid::WGS84);
        let start = if is_earth { sidereal_turn(date).inverse() } else { DQuat::IDENTITY };
        turn(self.tree().absolute_spin(space) * -self.clock().now) * start
    }

    /// A free fall in `space` that starts now.
    pub fn fall(&self, space: SpaceId, start: Placement) -> KeplerTrajectory {
        KeplerTrajectory {
            start,
            since: self.clock().now,
            gm: self[space].config.gm,
            parent_spin: self.tree().absolute_spin(space),
            oblateness: self[space].config.oblateness,
        }
    }

    /// The same for a body, which feels the space's rotation only if the space lets it.
    pub fn fall_of_body(&self, space: SpaceId, start: Placement) -> KeplerTrajectory {
        KeplerTrajectory { parent_spin: self.field(space).spin, ..self.fall(space, start) }
    }

    /// Adds a space, under an id that was reserved or else under a new one.
    pub fn insert(&mut self, id: Option<SpaceId>, node: SpaceNode) -> Result<SpaceId, TreeError> {
        let id = id.or(self.data.last_id.checked_add(1).map(SpaceId)).ok_or(TreeError::TooMany)?;
        self.indexes.add(id, &node)?;
        self.reset_n_body_system(&node);
        self.data.nodes.insert(id, node);
        self.data.last_id = self.data.last_id.max(id.0);
        Ok(id)
    }

    /// Removes a space that has no children.
    pub fn remove(&mut self, id: SpaceId) {
        let Some(node) = self.data.nodes.remove(&id) else { return };
        self.reset_n_body_system(&node);
        self.indexes.remove(id, &node);
    }

    pub(super) fn reset_n_body_system(&mut self, node: &SpaceNode) {
        if node.config.gm > 0.0 || matches!(node.trajectory, Trajectory::NBody(_)) {
            self.data.n_body_systems.remove(&node.parent);
        }
    }

    /// Changes a space. Its parent must stay as it is.
    pub fn edit(&mut self, id: SpaceId, change: impl FnOnce(&mut SpaceNode)) {
        let (Some(node), indexes) = (self.data.nodes.get_mut(&id), &mut self.indexes) else { return };
        indexes.digest = indexes.digest.wrapping_sub(node.digest(id));
        node.attachment().map(|attachment| indexes.by_hull.remove(&attachment.hull));
        change(node);
        indexes.digest = indexes.digest.wrapping_add(node.digest(id));
        indexes.by_hull.extend(node.attachment().map(|attachment| (attachment.hull, id)));
        _ = if node.trajectory.is_timed() { indexes.timed.insert(id) } else { indexes.timed.remove(&id) };
        indexes.tree.place(id, node.placement);
        indexes.proximity.take();
    }

    /// Gives a space another parent, unless that would make a cycle or nest too deep.
    pub fn reparent(&mut self, id: SpaceId, parent: SpaceId) -> Result<(), TreeError> {
        let mut subtree = vec![id];
        let mut next = 0;
        while let Some(&space) = subtree.get(next) {
            subtree.extend(self.children(space));
            next += 1;
        }
        let depth = |space| self.tree().depth(space).unwrap_or_default();
        if subtree.contains(&parent) {
            return Err(TreeError::UnknownParent);
        } else if depth(parent) + 1 + depth(subtree[next - 1]) - depth(id) > MAX_SPACE_DEPTH {
            return Err(TreeError::TooDeep);
        }
        subtree.iter().for_each(|&space| self.indexes.remove(space, &self.data.nodes[&space]));
        self.data.nodes.entry(id).and_modify(|node| (node.parent, node.primary) = (parent, (parent, 0.0)));
        subtree.into_iter().try_for_each(|space| self.indexes.add(space, &self.data.nodes[&space]))
    }

    pub fn digest(&self) -> u64 {
        let SpaceData { clock, last_id, n_body_systems, .. } = &self.data;
        xxh3_64(
            &postcard::to_stdvec(&(self.indexes.digest, clock, last_id, n_body_systems)).expect("these are plain data"),
        )
    }
}

impl std::fmt::Debug for Spaces {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.data.fmt(f)
    }
}

impl Index<SpaceId> for Spaces {
    type Output = SpaceNode;

    fn index(&self, id: SpaceId) -> &SpaceNode {
        self.get(id).expect("a space outlives all that is in it")
    }
}

impl TryFrom<SpaceData> for Spaces {
    type Error = TreeError;

    fn try_from(data: SpaceData) -> Result<Self, TreeError> {
        Ok(Self { indexes: SpaceIndexes::of(&data)?, data })
    }
}
