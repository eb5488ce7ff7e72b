//! All that one frame shows, ready to draw.

use std::ops::Range;
use std::sync::Arc;

use glam::{Mat4, Vec3, Vec4};

use super::{Eye, Mesh};
use crate::coords::CellSize;
use crate::wire::{Attribute, BlobId, Datum, EntityId, Environment, LightKind, Material, PacketInfo, Spaces};

/// One instant of a world, from one eye.
///
/// Positions and matrices are in render space, whose origin is the corner of the [eye's](Self::eye)
/// cell, and in the viewer's convention.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Frame<'a> {
    /// The tick that it shows, or is on its way to.
    pub info: PacketInfo,
    /// Where it is seen from. Its `position` lies in its cell, and so is in render space.
    pub eye: Eye,
    /// The width of a cell. The corner of the eye's is the origin of render space.
    pub cell_size: CellSize,
    /// Whether the simulation moves the world's camera, or only says where to start. An eye of your own doesn't change it.
    pub driven: bool,
    /// From render space to the eye's, which has the convention's own axes.
    pub view: Mat4,
    /// From the eye's space to clip space, where X is right, Y is up and depth runs from 0 to 1.
    /// The far plane is at infinity.
    pub projection: Mat4,
    /// The distance to the near plane.
    pub near: f32,
    /// Each entity or piece of scenery, once. With your own art, draw these.
    pub objects: Vec<Object<'a>>,
    /// Each mesh of each object. With the stock art, draw these.
    pub draws: Vec<Draw<'a>>,
    /// The joints of all the draws.
    pub joints: Vec<Mat4>,
    /// The directional lights, brightest first, and then the others, nearest first.
    pub lamps: Vec<Lamp>,
    /// Lines.
    pub lines: Vec<Line>,
    /// The light from all around.
    pub environment: Environment,
    /// The one-shot events that no earlier frame had.
    pub events: Vec<Event<'a>>,
    /// Every attribute of every entity, in view or not.
    pub attributes: &'a [Attribute],
    /// Every space at this instant, in native axes and metres.
    pub spaces: &'a Spaces,
    /// The game's text for this viewer.
    pub hud: String,
    /// The engine's message for it, or nothing.
    pub notice: String,
    /// Whether all the detail that was last asked for has come.
    pub settled: bool,
    /// How many things are left out, for being damaged or past a [limit](crate::limits).
    pub omitted: u64,
}

/// An entity, or a piece of scenery.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Object<'a> {
    /// The entity, or [`EntityId::NONE`] for terrain and for a proxy that stands for many.
    pub entity: EntityId,
    /// The author's key, which is empty if they gave none.
    pub asset: &'a str,
    /// From its model to render space.
    pub matrix: Mat4,
    /// Linear RGBA, which multiplies its materials' base colours.
    pub color: Vec4,
    /// Whether `matrix` reverses the winding of triangles.
    pub mirrored: bool,
    /// The pixels that it may show in: left, top, width and height. It is less than the picture only for
    /// what is seen through a portal, in a room that overlaps another.
    pub scissor: [u32; 4],
}

/// One mesh of an object, at the right level of detail.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Draw<'a> {
    /// An index into [`Frame::objects`].
    pub object: usize,
    /// From the mesh to render space.
    pub matrix: Mat4,
    /// Whether `matrix` reverses the winding of triangles.
    pub mirrored: bool,
    /// Which of [`Frame::joints`] bend it, while a clip plays. Each goes from the mesh to render space, so
    /// blend them by the mesh's [`influences`](Mesh::influences) in place of `matrix`, which leaves it at rest.
    pub joints: Range<usize>,
    /// Names the mesh for good, so upload it once.
    pub mesh_id: BlobId,
    /// The mesh.
    pub mesh: &'a Arc<Mesh>,
    /// Which of its indices to draw.
    pub indices: Range<usize>,
    /// Names the material for good.
    pub material_id: BlobId,
    /// The material. Its textures are in [`Viewer::blob`](super::Viewer::blob).
    pub material: &'a Material,
}

/// A light.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Lamp {
    /// Its entity, if it has one.
    pub entity: EntityId,
    /// How it spreads.
    pub kind: LightKind,
    /// Where it is, unless it is directional.
    pub position: Vec3,
    /// The unit direction in which the light travels.
    pub direction: Vec3,
    /// Linear RGB: the colour of a matt white surface that faces it, from one metre away if it has a place.
    pub color: Vec3,
    /// The distance at which it has faded to nothing, unless it is directional.
    pub range: f32,
    /// For a spot light, the cosines of the angles within which it is full, and beyond which it is out.
    pub cone: [f32; 2],
}

/// A line.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Line {
    /// Its ends.
    pub ends: [Vec3; 2],
    /// Linear RGB.
    pub color: Vec3,
}

/// Something that has happened once.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event<'a> {
    /// Counts the world's events, so a gap tells how many were missed.
    pub number: u64,
    /// What the game calls it.
    pub name: &'a str,
    /// The entity that it concerns, if any.
    pub entity: EntityId,
    /// Where it happened, if anywhere.
    pub position: Option<Vec3>,
    /// Whatever the game added.
    pub value: Option<Datum>,
    /// Simulated seconds since the first tick that showed it.
    pub age: f64,
}

impl Frame<'_> {
    /// The value of one attribute of an entity.
    pub fn attribute(&self, entity: EntityId, name: &str) -> Option<Datum> {
        let at = self.attributes.binary_search_by_key(&(entity, name), |attribute| (attribute.id, attribute.name()));
        self.attributes[at.ok()?].value()
    }
}
