//! Where the sun's shadow maps lie.
//!
//! Each is centred on the eye, so turning changes nothing. Each follows the eye by whole texels from
//! where it last was, so its texels stay put in the world at any distance from the origin, and a
//! scene casts the same shadows wherever it stands.

use farfield_shm::kit::scene::{Place, Viewpoint, Volume};
use glam::{DMat3, DVec3, Mat4, Vec2, Vec3, Vec4};

pub const CASCADES: usize = 4;
/// The half-width of each, in multiples of the camera's focus.
const HALF_WIDTHS: [f64; CASCADES] = [0.5, 1.4, 4.5, 18.0];
/// How far shadows reach toward the sun and away from it, in half-widths of the last.
const DEPTH: [f64; 2] = [6.0, 2.0];
/// The maps keep their size until the focus has changed by this factor.
const REFOCUS: f64 = 1.5;

/// One frame's cascades.
#[derive(Clone, Debug)]
pub struct SunView {
    /// To metres across the rays, and depth from 0 to 1 at the sun's end.
    pub(super) sun_from_eye: Mat4,
    /// The middle of each across the rays, its half-width, and the width of its texels.
    pub(super) cascades: [Vec4; CASCADES],
    direction: Vec3,
}

impl SunView {
    /// The `clip_from_eye` of each cascade, and the volume that its casters lie in.
    pub fn passes(&self, camera: &Volume) -> [(Mat4, Volume); CASCADES] {
        self.cascades.map(|cascade| {
            let middle = Mat4::from_translation(-Vec2::new(cascade.x, cascade.y).extend(0.0));
            let clip_from_eye =
                Mat4::from_scale(Vec2::splat(cascade.z.recip()).extend(1.0)) * middle * self.sun_from_eye;
            (clip_from_eye, Volume::of(clip_from_eye).shading(camera, self.direction, 4.0 * cascade.w))
        })
    }
}

/// What the cascades keep from frame to frame.
pub struct Cascades {
    /// Texels along a map's side.
    side: u32,
    focus: f64,
    /// A corner of some texel of each, near the eye.
    anchors: Option<[Place; CASCADES]>,
}

impl Cascades {
    pub fn new(side: u32) -> Self {
        Self { side, focus: 0.0, anchors: None }
    }

    /// Brings the maps to the eye, for light that travels along the unit `direction`.
    pub fn follow(&mut self, viewpoint: &Viewpoint, direction: Vec3) -> SunView {
        let (eye, focus) = (viewpoint.place, f64::from(viewpoint.focus));
        if !(self.focus / REFOCUS..self.focus * REFOCUS).contains(&focus) {
            self.focus = focus;
        }
        let toward = -direction.as_dvec3().normalize();
        let across = DVec3::Y.cross(toward).try_normalize().unwrap_or(DVec3::X);
        let eye_from_sun = DMat3::from_cols(across, toward.cross(across), toward);
        let anchors = self.anchors.get_or_insert([eye; CASCADES]);

        let cascades = std::array::from_fn(|index| {
            let half_width = self.focus * HALF_WIDTHS[index];
            let texel = 2.0 * half_width / f64::from(self.side);
            let behind =
                eye.to(&anchors[index], viewpoint.cell_size).filter(|behind| behind.length() < 1e3 * half_width);
            let behind = (eye_from_sun.transpose() * behind.unwrap_or_default()).truncate();
            let middle = behind - (behind / texel).round() * texel;
            anchors[index] = eye.moved(eye_from_sun * middle.extend(0.0), viewpoint.cell_size);
            middle.extend(half_width).extend(texel).as_vec4()
        });

        let [sunward, leeward] = DEPTH.map(|widths| widths * self.focus * HALF_WIDTHS[CASCADES - 1]);
        let scaled = DMat3::from_diagonal(DVec3::new(1.0, 1.0, (sunward + leeward).recip())) * eye_from_sun.transpose();
        let sun_from_eye = Mat4::from_translation(Vec3::Z * (leeward / (sunward + leeward)) as f32)
            * Mat4::from_mat3(scaled.as_mat3());
        SunView { sun_from_eye, cascades, direction }
    }
}
