//! Parts: the shapes and masses that the caller adds to a scene. Each has at most one shape.

use glam::{DMat3, DVec3};
use parry3d_f64::bounding_volume::Aabb;
use parry3d_f64::mass_properties::MassProperties;
use parry3d_f64::math::Pose;
use parry3d_f64::shape::{ShapeType, SharedShape, TriMesh, TypedShape};
use serde::{Deserialize, Serialize};

/// Names a part of a scene. The index of a removed one is reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PartId(pub(crate) u32);

/// What moves a part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PartRole {
    /// Nothing.
    Fixed,
    /// Its own velocity, which nothing changes.
    Kinematic,
    /// The caller, who gives the pose that it must reach by the end of each tick.
    Character,
    /// Forces, contacts and joints.
    Dynamic,
}

/// A pose and its rates of change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Motion {
    /// Of the part's own origin.
    pub pose: Pose,
    /// Of its centre of mass, in metres a second.
    pub velocity: DVec3,
    /// In radians a second.
    pub spin: DVec3,
}

/// Which shapes collide. Each half of the bits is a test of its own, and both must pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CollisionLayers {
    /// The layers that it is in.
    pub own: u64,
    /// The layers that it collides with.
    pub meets: u64,
}

impl CollisionLayers {
    /// Whether each is in a layer that the other collides with.
    pub fn meet(self, other: Self) -> bool {
        [self.own & other.meets, other.own & self.meets].iter().all(|&shared| shared as u32 != 0 && shared >> 32 != 0)
    }
}

/// Makes a mesh or a height field solid beneath its surface.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct TerrainSolid {
    /// Of unit length.
    pub up: DVec3,
    /// Metres down to which it is solid.
    pub depth: f64,
}

/// The parts that a shape doesn't collide with, whatever its layers. They are given by their tags.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exclusions {
    /// It passes through these parts.
    pub ignores: Vec<u64>,
    /// It pushes none of the bodies that have these parts. A character's touching them is still reported.
    pub rides: Vec<u64>,
}

/// A shape, and what it is made of.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Collider {
    /// A ball, cuboid, capsule, cylinder or hull, a compound of those, a triangle mesh or a height field.
    pub shape: SharedShape,
    /// A contact has the mean of its two colliders'.
    pub friction: f64,
    /// A contact has the mean of its two colliders'.
    pub restitution: f64,
    /// Whether it only reports what overlaps it.
    pub sensor: bool,
    /// What it collides with.
    pub layers: CollisionLayers,
    /// Exceptions to its layers.
    pub exclusions: Option<Box<Exclusions>>,
    /// Set for terrain.
    pub ground: Option<TerrainSolid>,
}

/// Everything that the caller specifies about a part.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PartState {
    /// The caller's tag for it, which reports and joints use.
    pub tag: u64,
    /// What moves it.
    pub role: PartRole,
    /// Where it is, and how it moves.
    pub motion: Motion,
    /// In its own axes. With no inertia, it turns as a ball 1 m across does. A dynamic part with no mass must be welded
    /// to one that has some.
    pub mass: MassProperties,
    /// Through its centre of mass, in newtons.
    pub force: DVec3,
    /// In newton-metres.
    pub torque: DVec3,
    /// The rates at which its velocity and its angular velocity decay, per second.
    pub damping: [f64; 2],
    /// Whether it stops being simulated once it rests.
    pub can_sleep: bool,
    /// Without one, it touches nothing.
    pub collider: Option<Collider>,
}

/// The sizes of a shape, in metres.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct ShapeSize {
    /// The middle of its bounding box, in its own axes.
    pub centre: DVec3,
    pub half: DVec3,
    /// The length that its tolerances are fractions of.
    pub scale: f64,
    /// For a closed mesh, 1 if its triangles' normals point outward and −1 if inward. Otherwise 0.
    pub winding: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Part {
    pub body: u32,
    /// In its body's principal axes, from the centre of mass.
    pub local: Pose,
    /// The most metres that its surface moves when its body turns by a radian.
    pub reach: f64,
    pub size: ShapeSize,
    /// Its motion is as it was last given or reported.
    pub state: PartState,
    /// An acceleration besides gravity.
    pub pull: DVec3,
    /// A torque that goes with `pull`, and likewise doesn't keep it awake.
    pub pull_torque: DVec3,
    pub joints: Vec<u32>,
}

impl ShapeSize {
    pub fn of(shape: &SharedShape, moves: bool) -> Self {
        let bounds = shape.compute_local_aabb();
        let (least, most) = (bounds.extents().min_element(), bounds.extents().max_element());
        let (scale, winding) =
            ((4.0 * least).clamp(most / 50.0, most), shape.as_trimesh().filter(|_| moves).map_or(0.0, winding));
        Self { centre: bounds.center(), half: bounds.half_extents(), scale, winding }
    }

    pub fn thickness(&self) -> f64 {
        (2.0 * self.half.min_element()).max(self.scale / 4.0)
    }
}

fn winding(mesh: &TriMesh) -> f64 {
    let (bounds, mut gap, mut area, mut volume) = (mesh.local_aabb(), DVec3::ZERO, 0.0, 0.0);
    for triangle in mesh.triangles() {
        let normal = triangle.scaled_normal();
        (gap, area, volume) = (gap + normal, area + normal.length(), volume + normal.dot(triangle.a - bounds.center()));
    }
    let is_closed = gap.length() < 1e-6 * area && volume.abs() > 1e-6 * area * bounds.extents().max_element();
    if is_closed { volume.signum() } else { 0.0 }
}

impl PartState {
    pub(crate) fn moments(&self) -> DVec3 {
        let moments = self.mass.principal_inertia();
        if moments.min_element() > 0.0 { moments } else { DVec3::splat(self.mass.mass() / 10.0) }
    }

    /// Its centre of mass and principal axes, in its own axes.
    pub(crate) fn principal_frame(&self) -> Pose {
        Pose::from_parts(self.mass.local_com, self.mass.principal_inertia_local_frame)
    }
}

impl Part {
    pub fn collider(&self) -> &Collider {
        self.state.collider.as_ref().expect("only parts with shapes are paired")
    }

    /// Whether it is round, and rolls in a way that moves its point of contact about its body's centre of mass.
    pub fn can_wobble(&self) -> bool {
        let shape = self.collider().shape.shape_type();
        self.reach > 0.0 && matches!(shape, ShapeType::Ball | ShapeType::Capsule | ShapeType::Cylinder)
    }

    /// Sets where it is in its body.
    pub fn place_in_body(&mut self, body: u32, local: Pose) {
        let is_ball = self.state.collider.as_ref().is_some_and(|collider| collider.shape.as_ball().is_some());
        let context = if is_ball { 0.0 } else { self.size.half.length() };
        (self.body, self.local) = (body, local);
        self.reach =
            if self.state.role == PartRole::Fixed { 0.0 } else { (local * self.size.centre).length() + context };
    }

    /// Its bounding box when it is at `pose`.
    pub fn bounds(&self, pose: Pose) -> Aabb {
        let half = match self.collider().shape.as_ball() {
            Some(_) => self.size.half,
            None => DMat3::from_quat(pose.rotation).abs() * self.size.half,
        };
        Aabb::from_half_extents(pose * self.size.centre, half)
    }

    /// The component of `spin` that changes its bounding box, when it is at `pose`.
    pub fn bounds_spin(&self, pose: Pose, spin: DVec3) -> DVec3 {
        if self.reach == 0.0 || spin == DVec3::ZERO {
            return DVec3::ZERO;
        }
        let is_centred =
            || (self.local.rotation.inverse() * self.local.translation).with_y(0.0).length() < 1e-6 * self.reach;
        match self.collider().shape.as_typed_shape() {
            TypedShape::Cylinder(_) | TypedShape::Capsule(_) if is_centred() => {
                spin.reject_from_normalized(pose.rotation * DVec3::Y)
            }
            _ => spin,
        }
    }
}
