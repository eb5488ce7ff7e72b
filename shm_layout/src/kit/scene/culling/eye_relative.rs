//! Lights and lines, positioned relative to the eye.

use glam::Vec3;

use crate::wire::Light;

/// A light, with its position relative to the eye and its direction in the axes of the eye's space.
#[derive(Clone, Copy, Debug)]
pub struct EyeRelativeLight {
    pub position: Vec3,
    pub light: Light,
}

/// A debug line, with its ends in metres from the eye.
#[derive(Clone, Copy, Debug)]
pub struct EyeRelativeLine {
    pub ends: [Vec3; 2],
    pub color: Vec3,
}
