//! Where a frame is seen from.

use glam::{DQuat, DVec3, Mat4, Vec2, Vec4};

use crate::coords::{Cell, CellSize, GridPosition, RenderOrigin, SpaceId, SpaceTree, WorldPosition};
use crate::wire::{Camera, EntityId, RoomId};

/// A cell and an f64 offset: as exact at the edge of the grid as at its middle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Place {
    pub space: SpaceId,
    pub cell: Cell,
    /// Metres from the cell's corner.
    pub offset: DVec3,
}

impl Place {
    /// The metres from here to `other`, if they are in one space.
    #[inline]
    pub fn to(&self, other: &Self, cell_size: CellSize) -> Option<DVec3> {
        (self.space == other.space).then(|| cell_size.between(self.cell, other.cell) + (other.offset - self.offset))
    }

    /// The place `by` metres away, measured from the cell that holds it.
    #[must_use]
    pub fn moved(self, by: DVec3, cell_size: CellSize) -> Self {
        let offset = self.offset + by;
        let cells = cell_size.cell_of(WorldPosition(offset));
        let cell = Cell(std::array::from_fn(|axis| self.cell.0[axis].saturating_add(cells.0[axis])));
        Self { cell, offset: offset - cell_size.corner(cells).0, ..self }
    }

    /// The same place in another space, and the rotation that takes its old axes to the new.
    pub fn carried(self, spaces: &SpaceTree, space: SpaceId) -> Option<(Self, DQuat)> {
        if space == self.space {
            return Some((self, DQuat::IDENTITY));
        }
        let GridPosition { cell, offset } =
            spaces.locate(GridPosition { cell: self.cell, offset: self.offset }, self.space, space)?;
        let rotation = spaces.relate(self.space, space)?.rotation;
        ((rotation.length_squared() - 1.0).abs() < 1e-3).then_some((Self { space, cell, offset }, rotation))
    }

    /// The absolute position.
    pub fn position(&self, cell_size: CellSize) -> DVec3 {
        cell_size.corner(self.cell).0 + self.offset
    }
}

/// A camera. The corner of its cell is the origin of everything in its frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    pub place: Place,
    pub cell_size: CellSize,
    pub rotation: DQuat,
    /// Vertical, in radians.
    pub fov: f32,
    /// Metres to what it is meant to show.
    pub focus: f32,
    /// The entity that it is inside of.
    pub hides: EntityId,
    /// The room that it is in, or started in. It matters only where rooms overlap.
    pub room: RoomId,
}

impl Default for Viewpoint {
    fn default() -> Self {
        Self {
            place: Place::default(),
            cell_size: CellSize::default(),
            rotation: DQuat::IDENTITY,
            fov: 60_f32.to_radians(),
            focus: 10.0,
            hides: EntityId::NONE,
            room: RoomId::OUTDOORS,
        }
    }
}

impl Viewpoint {
    /// A packet's camera, with defaults in place of any numbers that make no sense.
    pub fn of(camera: &Camera, cell_size: CellSize) -> Self {
        let default = Self::default();
        let offset = if camera.offset.is_finite() { camera.offset } else { DVec3::ZERO };
        let rotation = glam::DVec4::from_array(camera.rotation).try_normalize();
        Self {
            place: Place { space: camera.space, cell: camera.cell, offset: DVec3::ZERO }.moved(offset, cell_size),
            cell_size,
            rotation: rotation.map_or(default.rotation, DQuat::from_vec4),
            fov: if (1e-6..3.1).contains(&camera.fov) { camera.fov } else { default.fov },
            focus: if camera.focus > 0.0 { camera.focus.clamp(1e-4, 1e12) } else { default.focus },
            hides: camera.hides,
            room: camera.room,
        }
    }

    /// Where a packet says to look from, if it says at all.
    pub fn suggested(camera: Option<&Camera>, cell_size: CellSize) -> Self {
        camera.map_or(Self { cell_size, ..Self::default() }, |camera| Self::of(camera, cell_size))
    }

    /// The same camera in a world whose cells may be of another size.
    #[must_use]
    pub fn on_grid(self, cell_size: CellSize) -> Self {
        if cell_size == self.cell_size {
            return self;
        }
        let origin = Place { space: self.place.space, ..Place::default() };
        Self { place: origin.moved(self.place.position(self.cell_size), cell_size), cell_size, ..self }
    }

    /// The origin of render space.
    pub fn origin(&self) -> RenderOrigin {
        RenderOrigin { cell: self.place.cell, cell_size: self.cell_size }
    }

    /// The same camera, looking at the same things, as it stands in another space.
    pub fn carried(self, spaces: &SpaceTree, space: SpaceId) -> Option<Self> {
        let (place, turn) = self.place.carried(spaces, space)?;
        Some(Self { place, rotation: turn * self.rotation, ..self })
    }

    /// Metres to the near plane. Reversed float depth loses nothing by a close one, but clipping does.
    pub fn near(&self) -> f32 {
        (self.focus / 200.0).min(0.025)
    }

    /// Half the picture's width and height, one metre in front of the eye.
    pub fn spread(&self, size: [u32; 2]) -> Vec2 {
        Vec2::new(size[0] as f32 / size[1] as f32, 1.0) * (self.fov / 2.0).tan()
    }

    /// Pixels per radian at the middle of the picture.
    pub fn pixels_per_radian(&self, size: [u32; 2]) -> f32 {
        size[1] as f32 / (2.0 * self.spread(size).y)
    }

    /// Takes metres from the eye, along the world's axes, to clip space. Depth is 1 at the near plane
    /// and 0 at infinity.
    pub fn clip_from_eye(&self, size: [u32; 2]) -> Mat4 {
        let scale = self.spread(size).recip();
        let clip_from_view = Mat4::from_cols(Vec4::X * scale.x, Vec4::Y * scale.y, -Vec4::W, Vec4::Z * self.near());
        clip_from_view * Mat4::from_quat(self.rotation.inverse().as_quat())
    }
}
