//! A scene as both engines are given it.

use glam::{DQuat, DVec3};

pub const TICK_RATE: u32 = 60;
pub const GRAVITY: f64 = 9.81;
/// Of every surface. The engines mix two coefficients differently, but alike when they are equal.
pub const FRICTION: f64 = 0.6;
/// Of every body, in kilograms a cubic metre.
pub const DENSITY: f64 = 1000.0;

#[derive(Default)]
pub struct Scene {
    pub bodies: Vec<Body>,
    pub joints: Vec<Joint>,
    /// Whether each body is a [car](crate::car), on wheels.
    pub has_wheels: bool,
    pub terrain: Option<Terrain>,
}

#[derive(Clone, Copy)]
pub struct Body {
    pub shape: Shape,
    pub pose: Pose,
    pub is_dynamic: bool,
}

#[derive(Clone, Copy)]
pub enum Shape {
    /// Its half extents.
    Box(DVec3),
    /// Along Y, with its ends' centres `half_length` from its middle.
    Capsule { radius: f64, half_length: f64 },
}

#[derive(Clone, Copy)]
pub struct Pose {
    pub position: DVec3,
    pub rotation: DQuat,
}

/// Holds one body to another, with which it then doesn't collide. Angles are in radians from how they start.
#[derive(Clone, Copy)]
pub struct Joint {
    pub body: usize,
    pub base: usize,
    pub anchor: DVec3,
    /// Of a hinge, or of a ball joint's cone and twist.
    pub axis: DVec3,
    /// The half angle of a ball joint's cone. A hinge has none.
    pub cone: Option<f64>,
    /// On turning about the axis.
    pub limits: [f64; 2],
}

/// A square height map with a corner at the origin. Each quad is cut from its corner at +X to its corner at +Z.
pub struct Terrain {
    /// Vertices along each side.
    pub side: usize,
    /// Metres from one vertex to the next.
    pub spacing: f64,
    /// Metres for each unit of `heights`.
    pub scale: f64,
    /// Row after row. Both engines keep 16 bits, so they have the same surface.
    pub heights: Vec<u16>,
}

impl Shape {
    pub fn mass(self) -> f64 {
        DENSITY
            * match self {
                Self::Box(half) => 8.0 * half.element_product(),
                Self::Capsule { radius, half_length } => {
                    std::f64::consts::PI * radius * radius * (2.0 * half_length + radius * 4.0 / 3.0)
                }
            }
    }
}

impl Pose {
    pub fn at(position: DVec3) -> Self {
        Self { position, rotation: DQuat::IDENTITY }
    }

    pub fn to_world(self, point: DVec3) -> DVec3 {
        self.position + self.rotation * point
    }

    pub fn to_local(self, point: DVec3) -> DVec3 {
        self.rotation.inverse() * (point - self.position)
    }
}

impl Terrain {
    /// How far a point is above the plane of the triangle over or under it.
    pub fn clearance(&self, point: DVec3) -> f64 {
        let [x, z] = [point.x, point.z].map(|metres| metres / self.spacing);
        let [column, row] = [x, z].map(|steps| (steps as usize).min(self.side - 2));
        let vertex = |right: usize, down: usize| {
            let (column, row) = (column + right, row + down);
            let height = f64::from(self.heights[row * self.side + column]) * self.scale;
            DVec3::new(column as f64 * self.spacing, height, row as f64 * self.spacing)
        };
        let apex = if x + z - (column + row) as f64 <= 1.0 { vertex(0, 0) } else { vertex(1, 1) };
        let normal = (vertex(0, 1) - apex).cross(vertex(1, 0) - apex).normalize();
        (point - apex).dot(normal) * normal.y.signum()
    }
}
