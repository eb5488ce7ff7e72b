//! The hierarchy of spaces (reference frames). Two spaces are related through their nearest common ancestor and not
//! through the root, so neighbours are as precise at 1e20 m as at the origin.

use glam::{DQuat, DVec3};

use super::{Cell, CellSize, GridPosition, Placement, SpaceId};
use crate::limits::{MAX_SPACE_DEPTH, MAX_SPACES};

/// The relative transform and velocity from a source space to a target space, at one moment. [`SpaceTree::relate`]
/// returns it.
#[doc(alias = "relative transform")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Relation {
    /// The rotation from the source's axes to the target's.
    pub rotation: DQuat,
    /// The displacement in metres from the target's reference point to the source's, along the target's axes.
    pub translation: DVec3,
    /// The linear velocity of the source's reference point, relative to the target.
    pub velocity: DVec3,
    /// The angular velocity of the source relative to the target, in radians a second.
    #[doc(alias = "angular_velocity")]
    pub spin: DVec3,
}

impl Relation {
    /// Transforms a point to the target space. Each space measures from its own reference point.
    #[doc(alias = "transform_point")]
    #[inline]
    pub fn position(&self, position: DVec3) -> DVec3 {
        self.rotation * position + self.translation
    }

    /// Transforms a direction to the target space.
    #[doc(alias = "transform_vector")]
    #[inline]
    pub fn direction(&self, direction: DVec3) -> DVec3 {
        self.rotation * direction
    }

    /// Transforms the velocity of a body at `position` to the target space.
    #[inline]
    pub fn velocity_at(&self, position: DVec3, velocity: DVec3) -> DVec3 {
        self.velocity + (self.rotation * velocity + self.spin.cross(self.rotation * position))
    }

    /// Transforms an angular velocity to the target space.
    #[doc(alias = "angular_velocity")]
    #[inline]
    pub fn spin_of(&self, spin: DVec3) -> DVec3 {
        self.spin + self.rotation * spin
    }
}

/// Why a space can't be added to a [`SpaceTree`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TreeError {
    /// The id is in use.
    #[error("two spaces have one id")]
    Duplicate,
    /// The parent has not been added.
    #[error("a space comes before its parent")]
    UnknownParent,
    /// The depth would exceed [`MAX_SPACE_DEPTH`].
    #[error("spaces nest more than {MAX_SPACE_DEPTH} deep")]
    TooDeep,
    /// The number of spaces would exceed [`MAX_SPACES`].
    #[error("there are more than {MAX_SPACES} spaces")]
    TooMany,
}

#[derive(Clone, Copy, Debug)]
struct TreeEntry {
    id: SpaceId,
    parent: SpaceId,
    /// The number of ancestors, which is 1 for a child of the root.
    depth: usize,
    placement: Placement,
}

/// The transform hierarchy of all spaces at one moment. It always contains the root.
///
/// ```
/// use farfield_shm::coords::{Cell, CellSize, GridPosition, Placement, SpaceId, SpaceTree};
/// use glam::DVec3;
///
/// let mut tree = SpaceTree::new(CellSize::default());
/// for (id, x) in [(1, 0.25), (2, 0.251)] {
///     let origin = GridPosition { cell: Cell([1 << 58, 0, 0]), offset: DVec3::X * x };
///     tree.insert(SpaceId(id), SpaceId::ROOT, Placement { origin, ..Placement::default() })?;
/// }
/// let apart = tree.relate(SpaceId(2), SpaceId(1)).unwrap().translation;
/// assert!((apart.x - 0.001).abs() < 1e-15); // a millimetre, at 7e19 m
/// # Ok::<(), farfield_shm::coords::TreeError>(())
/// ```
#[doc(alias("transform hierarchy", "reference frames"))]
#[derive(Clone, Debug, Default)]
pub struct SpaceTree {
    cell_size: CellSize,
    /// Every space but the root, sorted by id.
    entries: Vec<TreeEntry>,
    root_spin: DVec3,
}

impl SpaceTree {
    /// Creates a tree that holds only the root.
    pub fn new(cell_size: CellSize) -> Self {
        Self { cell_size, ..Self::default() }
    }

    /// Removes every space but the root, and keeps the allocation.
    pub fn clear(&mut self, cell_size: CellSize) {
        self.cell_size = cell_size;
        self.entries.clear();
        self.root_spin = DVec3::ZERO;
    }

    /// Sets the root's angular velocity against the stars, which it has if it is the Earth on a given date.
    #[doc(hidden)]
    pub fn set_root_spin(&mut self, spin: DVec3) {
        self.root_spin = spin;
    }

    /// Returns the cell size, which all spaces share.
    pub fn cell_size(&self) -> CellSize {
        self.cell_size
    }

    /// Adds a space. Its parent must be there already, so there can be no cycle.
    pub fn insert(&mut self, id: SpaceId, parent: SpaceId, placement: Placement) -> Result<(), TreeError> {
        let index = self.find(id).err().filter(|_| id != SpaceId::ROOT).ok_or(TreeError::Duplicate)?;
        let depth = self.depth(parent).ok_or(TreeError::UnknownParent)? + 1;
        if depth > MAX_SPACE_DEPTH {
            return Err(TreeError::TooDeep);
        }
        if self.entries.len() + 1 >= MAX_SPACES {
            return Err(TreeError::TooMany);
        }
        self.entries.insert(index, TreeEntry { id, parent, depth, placement });
        Ok(())
    }

    /// Removes a space. The caller must remove its children first, or add it again.
    #[doc(hidden)]
    pub fn remove(&mut self, id: SpaceId) {
        if let Ok(index) = self.find(id) {
            self.entries.remove(index);
        }
    }

    /// Moves a space within its parent. The root stays where it is.
    pub fn place(&mut self, id: SpaceId, placement: Placement) {
        if let Ok(index) = self.find(id) {
            self.entries[index].placement = placement;
        }
    }

    /// Returns the parent of `id`. The root has none.
    pub fn parent(&self, id: SpaceId) -> Option<SpaceId> {
        self.entry(id).map(|entry| entry.parent)
    }

    /// Returns the placement of `id` in its parent.
    pub fn placement(&self, id: SpaceId) -> Option<&Placement> {
        self.entry(id).map(|entry| &entry.placement)
    }

    /// Returns how many ancestors `id` has, if it is in the tree.
    pub fn depth(&self, id: SpaceId) -> Option<usize> {
        if id == SpaceId::ROOT { Some(0) } else { self.entry(id).map(|entry| entry.depth) }
    }

    /// Returns a space's angular velocity relative to the stars, in radians a second about its own axes.
    #[doc(alias = "angular_velocity")]
    pub fn absolute_spin(&self, id: SpaceId) -> DVec3 {
        self.entry(id).map_or(self.root_spin, |TreeEntry { parent, placement, .. }| {
            placement.rotation.inverse() * (placement.spin + self.absolute_spin(*parent))
        })
    }

    /// Returns the transform from `from` to `to`, with each space's origin as its reference point.
    pub fn relate(&self, from: SpaceId, to: SpaceId) -> Option<Relation> {
        self.relate_cells((from, Cell::default()), (to, Cell::default()))
    }

    /// Returns the transform between two spaces, with a cell's corner as each one's reference point. To draw, relate a
    /// group's cell to the camera's. Within one space the result is exact, wherever that space is.
    pub fn relate_cells(&self, from: (SpaceId, Cell), to: (SpaceId, Cell)) -> Option<Relation> {
        let (from, to) = self.in_common_ancestor(from, to)?;
        let inverse = to.rotation.inverse();
        let separation = to.origin.to(from.origin, self.cell_size);
        Some(Relation {
            rotation: inverse * from.rotation,
            translation: inverse * separation,
            velocity: inverse * (from.velocity - to.velocity - to.spin.cross(separation)),
            spin: inverse * (from.spin - to.spin),
        })
    }

    /// Converts a position in `from` to the grid of `to`, unless it is beyond that grid. When `to` is the root, the
    /// result is a universal position.
    pub fn locate(&self, position: GridPosition, from: SpaceId, to: SpaceId) -> Option<GridPosition> {
        let (source, target) = self.in_common_ancestor((from, position.cell), (to, Cell::default()))?;
        let position = source.origin.moved(source.rotation * position.offset, self.cell_size)?;
        if target.rotation == DQuat::IDENTITY {
            let cell = position.cell.checked_sub(target.origin.cell)?;
            return GridPosition { cell, offset: position.offset }.moved(-target.origin.offset, self.cell_size);
        }
        let metres = target.rotation.inverse() * target.origin.to(position, self.cell_size);
        GridPosition::default().moved(metres, self.cell_size)
    }

    /// Returns the placements of two cells' corners, each with its space's axes, in the spaces' nearest common
    /// ancestor.
    fn in_common_ancestor(&self, a: (SpaceId, Cell), b: (SpaceId, Cell)) -> Option<(Placement, Placement)> {
        let start = |(space, cell): (SpaceId, Cell)| {
            let origin = GridPosition { cell, offset: DVec3::ZERO };
            Some((space, self.depth(space)?, Placement { origin, ..Placement::default() }))
        };
        let (mut a, mut b) = (start(a)?, start(b)?);
        while a.0 != b.0 {
            let deeper = if a.1 >= b.1 { &mut a } else { &mut b };
            let entry = self.entry(deeper.0)?;
            *deeper = (entry.parent, entry.depth - 1, entry.placement.carrying(&deeper.2, self.cell_size));
        }
        Some((a.2, b.2))
    }

    fn find(&self, id: SpaceId) -> Result<usize, usize> {
        // Ids mostly run on without a gap from the first.
        let Some(guess) = self.entries.first().and_then(|first| id.0.checked_sub(first.id.0)) else { return Err(0) };
        if self.entries.get(guess as usize).is_some_and(|entry| entry.id == id) {
            return Ok(guess as usize);
        }
        self.entries.binary_search_by_key(&id, |entry| entry.id)
    }

    fn entry(&self, id: SpaceId) -> Option<&TreeEntry> {
        self.find(id).ok().map(|index| &self.entries[index])
    }
}
