//! [`Frame`], and the objects, draws, lights, lines and events that it lists.

use std::ops::Range;
use std::sync::Arc;

use glam::{Mat4, Vec3, Vec4};

use super::eye::Eye;
use super::mesh::Mesh;
use crate::coords::CellSize;
use crate::wire::{Attribute, BlobId, Datum, EntityId, Environment, LightKind, Material, PacketInfo, Spaces};

/// Everything needed to draw one instant of a world from one camera.
///
/// Positions and matrices are in render space, whose origin is the corner of the [eye's](Self::eye)
/// cell, and in the viewer's convention.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Frame<'a> {
    /// The tick that the frame shows, or is being interpolated toward.
    pub info: PacketInfo,
    /// The camera. Its `position` lies within its cell, and so is in render space.
    pub eye: Eye,
    /// The width of a cell. The corner of the camera's cell is the origin of render space (the floating origin).
    pub cell_size: CellSize,
    /// Whether the simulation moves the world's camera, or only gives its starting pose. Passing your own [`Eye`]
    /// doesn't change this.
    pub driven: bool,
    /// The view matrix, from render space to view space, which has the convention's own axes.
    pub view: Mat4,
    /// The projection matrix, from view space to clip space, where X is right, Y is up and depth runs from 0 to 1.
    /// The far plane is at infinity.
    pub projection: Mat4,
    /// The distance to the near plane.
    pub near: f32,
    /// Each visible entity or piece of scenery, once. Draw these if you bring your own models.
    pub objects: Vec<Object<'a>>,
    /// Each mesh of each object. Draw these if you use the world's models.
    pub draws: Vec<Draw<'a>>,
    /// The skinning matrices of all the draws.
    pub joints: Vec<Mat4>,
    /// The directional lights, brightest first, and then the others, nearest first.
    #[doc(alias = "lights")]
    pub lamps: Vec<Lamp>,
    /// Debug lines and orbit lines.
    pub lines: Vec<Line>,
    /// The ambient light.
    #[doc(alias = "ambient")]
    pub environment: Environment,
    /// The one-shot events that no earlier frame had.
    pub events: Vec<Event<'a>>,
    /// Every attribute of every entity, whether or not it is in view.
    pub attributes: &'a [Attribute],
    /// Every space at this instant, in native axes and metres.
    pub spaces: &'a Spaces,
    /// The game's HUD text for this viewer.
    pub hud: String,
    /// The engine's notice for this viewer. It is empty if there is none.
    pub notice: String,
    /// Whether all the detail that was last requested has been loaded.
    pub settled: bool,
    /// The number of items left out because they are damaged or past a [limit](crate::limits).
    pub omitted: u64,
}

/// An entity, or a piece of scenery.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Object<'a> {
    /// The entity, or [`EntityId::NONE`] for terrain and for a proxy (HLOD) that replaces many objects.
    pub entity: EntityId,
    /// The asset key that the scene's author gave, or an empty string.
    pub asset: &'a str,
    /// The transform from model space to render space.
    pub matrix: Mat4,
    /// Linear RGBA, which multiplies its materials' base colours.
    pub color: Vec4,
    /// Whether `matrix` reverses the winding of triangles.
    pub mirrored: bool,
    /// The scissor rectangle in pixels: left, top, width and height. It is smaller than the picture only for an
    /// object that is seen through a portal, in a room that overlaps another.
    pub scissor: [u32; 4],
}

/// One mesh of an object, at the chosen level of detail (LOD).
#[derive(Clone, Debug)]
#[non_exhaustive]
#[doc(alias = "DrawCall")]
pub struct Draw<'a> {
    /// An index into [`Frame::objects`].
    pub object: usize,
    /// The transform from mesh space to render space.
    pub matrix: Mat4,
    /// Whether `matrix` reverses the winding of triangles.
    pub mirrored: bool,
    /// The range of [`Frame::joints`] that skins the mesh while a clip plays. Each goes from mesh space to render
    /// space, so blend them by the mesh's [`influences`](Mesh::influences) and use the result in place of `matrix`,
    /// which gives the rest pose.
    pub joints: Range<usize>,
    /// The mesh's content hash. It never changes, so upload each mesh once.
    pub mesh_id: BlobId,
    /// The mesh.
    pub mesh: &'a Arc<Mesh>,
    /// The range of the mesh's indices to draw.
    pub indices: Range<usize>,
    /// The material's content hash, which never changes.
    pub material_id: BlobId,
    /// The material. Read its textures with [`Viewer::blob`](super::Viewer::blob).
    pub material: &'a Material,
}

/// A light: directional, point or spot.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[doc(alias = "Light")]
pub struct Lamp {
    /// The light's entity, if it has one.
    pub entity: EntityId,
    /// Whether it is a directional, point or spot light.
    pub kind: LightKind,
    /// The position. A directional light has none.
    pub position: Vec3,
    /// The unit direction in which the light travels.
    pub direction: Vec3,
    /// Linear RGB: the colour of a matt white surface that faces the light. For a point or spot light, that surface
    /// is one metre away.
    pub color: Vec3,
    /// The distance at which a point or spot light has faded to nothing.
    pub range: f32,
    /// The cosines of a spot light's inner and outer cone angles.
    pub cone: [f32; 2],
}

/// A line segment.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Line {
    /// The two end points.
    pub ends: [Vec3; 2],
    /// Linear RGB.
    pub color: Vec3,
}

/// A one-shot event, such as an explosion.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event<'a> {
    /// The event's sequence number in its world, so a gap tells how many were missed.
    pub number: u64,
    /// The name that the game gave it.
    pub name: &'a str,
    /// The entity that it concerns, if any.
    pub entity: EntityId,
    /// Where it happened, if it has a position.
    pub position: Option<Vec3>,
    /// The value that the game attached, if any.
    pub value: Option<Datum>,
    /// Simulated seconds since the first tick that showed it.
    pub age: f64,
}

impl Frame<'_> {
    /// Returns the value of one attribute of an entity.
    pub fn attribute(&self, entity: EntityId, name: &str) -> Option<Datum> {
        let at = self.attributes.binary_search_by_key(&(entity, name), |attribute| (attribute.id, attribute.name()));
        self.attributes[at.ok()?].value()
    }
}
