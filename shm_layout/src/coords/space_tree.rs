//! The tree of spaces. Two spaces are related through their nearest common ancestor, never through
//! the root, so neighbours are as exact at 1e20 m as at the origin.

use glam::{DQuat, DVec3};

use super::{Cell, CellSize, GridPosition, Placement, SpaceId};
use crate::limits::{MAX_SPACE_DEPTH, MAX_SPACES};

/// How one space's coordinates read in another's, at one moment. [`SpaceTree::relate`] gives it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Relation {
    /// Takes the first space's axes to the second's.
    pub rotation: DQuat,
    /// The metres from the second point of reference to the first, along the second space's axes.
    pub translation: DVec3,
    /// How fast the first point of reference moves, as the second space sees it.
    pub velocity: DVec3,
    /// How the first space turns, as the second sees it, in radians a second.
    pub spin: DVec3,
}

impl Relation {
    /// Where a point lies. Each side measures from its own point of reference.
    #[inline]
    pub fn position(&self, position: DVec3) -> DVec3 {
        self.rotation * position + self.translation
    }

    /// Which way a direction points.
    #[inline]
    pub fn direction(&self, direction: DVec3) -> DVec3 {
        self.rotation * direction
    }

    /// The velocity of something that passes `position` at `velocity`.
    #[inline]
    pub fn velocity_at(&self, position: DVec3, velocity: DVec3) -> DVec3 {
        self.velocity + (self.rotation * velocity + self.spin.cross(self.rotation * position))
    }

    /// The spin of something that has `spin`.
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
    /// It would pass [`MAX_SPACE_DEPTH`].
    #[error("spaces nest more than {MAX_SPACE_DEPTH} deep")]
    TooDeep,
    /// It would pass [`MAX_SPACES`].
    #[error("there are more than {MAX_SPACES} spaces")]
    TooMany,
}

#[derive(Clone, Copy, Debug)]
struct Branch {
    id: SpaceId,
    parent: SpaceId,
    /// 1 for a child of the root.
    depth: usize,
    placement: Placement,
}

/// Where every space lies at one moment. It always has the root.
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
#[derive(Clone, Debug, Default)]
pub struct SpaceTree {
    cell_size: CellSize,
    /// By id.
    branches: Vec<Branch>,
}

impl SpaceTree {
    /// The root alone.
    pub fn new(cell_size: CellSize) -> Self {
        Self { cell_size, branches: Vec::new() }
    }

    /// Back to the root alone, keeping the memory.
    pub fn clear(&mut self, cell_size: CellSize) {
        self.cell_size = cell_size;
        self.branches.clear();
    }

    /// The width of every space's cells.
    pub fn cell_size(&self) -> CellSize {
        self.cell_size
    }

    /// Adds a space. Its parent must be there already, so there can be no cycle.
    pub fn insert(&mut self, id: SpaceId, parent: SpaceId, placement: Placement) -> Result<(), TreeError> {
        let at = self.find(id).err().filter(|_| id != SpaceId::ROOT).ok_or(TreeError::Duplicate)?;
        let depth = self.depth(parent).ok_or(TreeError::UnknownParent)? + 1;
        if depth > MAX_SPACE_DEPTH {
            return Err(TreeError::TooDeep);
        }
        if self.branches.len() + 1 >= MAX_SPACES {
            return Err(TreeError::TooMany);
        }
        self.branches.insert(at, Branch { id, parent, depth, placement });
        Ok(())
    }

    /// Moves a space within its parent. The root stays where it is.
    pub fn place(&mut self, id: SpaceId, placement: Placement) {
        if let Ok(at) = self.find(id) {
            self.branches[at].placement = placement;
        }
    }

    /// The space that `id` is placed in. The root has none.
    pub fn parent(&self, id: SpaceId) -> Option<SpaceId> {
        self.branch(id).map(|branch| branch.parent)
    }

    /// Where `id` lies in its parent.
    pub fn placement(&self, id: SpaceId) -> Option<&Placement> {
        self.branch(id).map(|branch| &branch.placement)
    }

    /// How many ancestors `id` has, if it is in the tree.
    pub fn depth(&self, id: SpaceId) -> Option<usize> {
        if id == SpaceId::ROOT { Some(0) } else { self.branch(id).map(|branch| branch.depth) }
    }

    /// How a space turns against the root, in radians a second about its own axes.
    pub fn absolute_spin(&self, id: SpaceId) -> DVec3 {
        self.branch(id).map_or(DVec3::ZERO, |Branch { parent, placement, .. }| {
            placement.rotation.inverse() * (placement.spin + self.absolute_spin(*parent))
        })
    }

    /// How coordinates in `from` read in `to`, with each space's origin as its point of reference.
    pub fn relate(&self, from: SpaceId, to: SpaceId) -> Option<Relation> {
        self.relate_cells((from, Cell::default()), (to, Cell::default()))
    }

    /// The same, with a cell's corner as each side's point of reference. To draw, relate a group's
    /// cell to the camera's. Within one space the result is exact, wherever that space is.
    pub fn relate_cells(&self, from: (SpaceId, Cell), to: (SpaceId, Cell)) -> Option<Relation> {
        let (from, to) = self.meet(from, to)?;
        let back = to.rotation.inverse();
        let apart = to.origin.to(from.origin, self.cell_size);
        Some(Relation {
            rotation: back * from.rotation,
            translation: back * apart,
            velocity: back * (from.velocity - to.velocity - to.spin.cross(apart)),
            spin: back * (from.spin - to.spin),
        })
    }

    /// Where a position in `from` lies on the grid of `to`, unless it is beyond that grid. In the
    /// root, this is a universal position.
    pub fn locate(&self, position: GridPosition, from: SpaceId, to: SpaceId) -> Option<GridPosition> {
        let (ours, theirs) = self.meet((from, position.cell), (to, Cell::default()))?;
        let position = ours.origin.moved(ours.rotation * position.offset, self.cell_size)?;
        if theirs.rotation == DQuat::IDENTITY {
            let cell = position.cell.checked_sub(theirs.origin.cell)?;
            return GridPosition { cell, offset: position.offset }.moved(-theirs.origin.offset, self.cell_size);
        }
        let metres = theirs.rotation.inverse() * theirs.origin.to(position, self.cell_size);
        GridPosition::default().moved(metres, self.cell_size)
    }

    /// Two cells' corners with their spaces' axes, as placed in the spaces' nearest common ancestor.
    fn meet(&self, a: (SpaceId, Cell), b: (SpaceId, Cell)) -> Option<(Placement, Placement)> {
        let start = |(space, cell): (SpaceId, Cell)| {
            let origin = GridPosition { cell, offset: DVec3::ZERO };
            Some((space, self.depth(space)?, Placement { origin, ..Placement::default() }))
        };
        let (mut a, mut b) = (start(a)?, start(b)?);
        while a.0 != b.0 {
            let deeper = if a.1 >= b.1 { &mut a } else { &mut b };
            let branch = self.branch(deeper.0)?;
            *deeper = (branch.parent, branch.depth - 1, branch.placement.carrying(&deeper.2, self.cell_size));
        }
        Some((a.2, b.2))
    }

    fn find(&self, id: SpaceId) -> Result<usize, usize> {
        self.branches.binary_search_by_key(&id, |branch| branch.id)
    }

    fn branch(&self, id: SpaceId) -> Option<&Branch> {
        self.find(id).ok().map(|at| &self.branches[at])
    }
}
