//! Fits the sun's cascaded shadow maps around the camera.
//!
//! Each cascade is centred on the eye, so turning the camera changes nothing. It follows the eye in whole texels
//! from its last position. So shadows don't shimmer at any distance from the origin, and a scene casts the same
//! shadows wherever it is.

use farfield_shm::kit::scene::{Frustum, Location, Viewpoint};
use glam::{DMat3, DVec3, Mat4, Vec2, Vec3, Vec4};

pub const CASCADES: usize = 4;
/// The half-width of each cascade, in multiples of the camera's focus distance.
const HALF_WIDTHS: [f64; CASCADES] = [0.5, 1.4, 4.5, 18.0];
/// The depth range toward the sun and away from it, in half-widths of the last cascade.
const DEPTH_RANGE: [f64; 2] = [6.0, 2.0];
/// The cascades keep their size until the focus distance has changed by this factor.
const RESIZE_FACTOR: f64 = 1.5;

/// The placement of the cascades for one frame.
#[derive(Clone, Debug)]
pub struct CascadeViews {
    /// Maps eye-relative positions to light space: X and Y in metres, and depth from 0 to 1 at the sun's end.
    pub(super) sun_from_eye: Mat4,
    /// For each cascade: its centre in light space, its half-width, and its texel size.
    pub(super) cascades: [Vec4; CASCADES],
    direction: Vec3,
}

impl CascadeViews {
    /// Returns each cascade's `clip_from_eye`, and the frustum that holds its shadow casters.
    pub fn frustums(&self, camera: &Frustum) -> [(Mat4, Frustum); CASCADES] {
        self.cascades.map(|cascade| {
            let centre = Mat4::from_translation(-Vec2::new(cascade.x, cascade.y).extend(0.0));
            let clip_from_eye =
                Mat4::from_scale(Vec2::splat(cascade.z.recip()).extend(1.0)) * centre * self.sun_from_eye;
            (
                clip_from_eye,
                Frustum::from_matrix(clip_from_eye).restricted_to_casters(camera, self.direction, 4.0 * cascade.w),
            )
        })
    }
}

/// The state that keeps the cascades stable from frame to frame.
pub struct ShadowCascades {
    /// Texels along a map's side.
    map_size: u32,
    focus: f64,
    /// For each cascade, a texel corner near the eye.
    anchors: Option<[Location; CASCADES]>,
}

impl ShadowCascades {
    pub fn new(map_size: u32) -> Self {
        Self { map_size, focus: 0.0, anchors: None }
    }

    /// Centres the cascades on the eye, for light that travels along the unit vector `direction`.
    pub fn update(&mut self, viewpoint: &Viewpoint, direction: Vec3) -> CascadeViews {
        let (eye, focus) = (viewpoint.location, f64::from(viewpoint.focus));
        if !(self.focus / RESIZE_FACTOR..self.focus * RESIZE_FACTOR).contains(&focus) {
            self.focus = focus;
        }
        let toward = -direction.as_dvec3().normalize();
        let across = DVec3::Y.cross(toward).try_normalize().unwrap_or(DVec3::X);
        let eye_from_sun = DMat3::from_cols(across, toward.cross(across), toward);
        let anchors = self.anchors.get_or_insert([eye; CASCADES]);

        let cascades = std::array::from_fn(|index| {
            let half_width = self.focus * HALF_WIDTHS[index];
            let texel = 2.0 * half_width / f64::from(self.map_size);
            let to_anchor = eye
                .offset_to(&anchors[index], viewpoint.cell_size)
                .filter(|to_anchor| to_anchor.length() < 1e3 * half_width);
            let to_anchor = (eye_from_sun.transpose() * to_anchor.unwrap_or_default()).truncate();
            let centre = to_anchor - (to_anchor / texel).round() * texel;
            anchors[index] = eye.translated(eye_from_sun * centre.extend(0.0), viewpoint.cell_size);
            centre.extend(half_width).extend(texel).as_vec4()
        });

        let [toward_sun, away_from_sun] = DEPTH_RANGE.map(|widths| widths * self.focus * HALF_WIDTHS[CASCADES - 1]);
        let scaled =
            DMat3::from_diagonal(DVec3::new(1.0, 1.0, (toward_sun + away_from_sun).recip())) * eye_from_sun.transpose();
        let sun_from_eye = Mat4::from_translation(Vec3::Z * (away_from_sun / (toward_sun + away_from_sun)) as f32)
            * Mat4::from_mat3(scaled.as_mat3());
        CascadeViews { sun_from_eye, cascades, direction }
    }
}
