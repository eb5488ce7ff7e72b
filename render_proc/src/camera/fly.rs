//! The free-flying camera.

use std::f64::consts::FRAC_PI_2;

use farfield_shm::kit::scene::{InputState, Viewpoint};
use farfield_shm::wire::control::Source;
use farfield_shm::wire::{EntityId, Spaces};
use glam::{DMat3, DQuat, DVec2, DVec3};

/// The range of speeds, in metres a second.
const SPEED_RANGE: std::ops::RangeInclusive<f64> = 1e-3..=1e12;
/// The factor by which one notch of the wheel changes the speed.
const WHEEL_FACTOR: f64 = 1.3;
/// The factor by which Shift raises the speed.
const BOOST_FACTOR: f64 = 5.0;
/// The initial speed covers the focus distance in this time.
const SECONDS_TO_FOCUS: f64 = 2.0;
const RADIANS_PER_SECOND: f64 = 1.5;
const RADIANS_PER_PIXEL: f64 = 0.0025;
/// The time constant with which the camera rolls back to level.
const LEVELLING_SECONDS: f64 = 0.3;
/// Within this many radii of a planet's centre, up is the ground's. Farther out, up is the planet's north.
const NEAR_PLANET_RADII: f64 = 2.0;
/// Over a planet, the speed in metres a second is limited to the altitude plus this.
const GROUND_SPEED: f64 = 60.0;

/// A camera that the user flies with the keys and the mouse.
#[derive(Clone, Copy, Debug)]
pub struct FlyCamera {
    pub viewpoint: Viewpoint,
    /// The speed in metres a second.
    pub speed: f64,
    /// The focus distance that the camera started with.
    max_focus: f32,
    /// The up direction, in the axes of the camera's space.
    up: DVec3,
    /// Metres above the planet of the camera's space, or infinity if it has none.
    height: f64,
}

impl FlyCamera {
    /// Takes over from another camera, at a speed that suits its focus distance.
    pub fn new(viewpoint: Viewpoint) -> Self {
        let speed = (f64::from(viewpoint.focus) / SECONDS_TO_FOCUS).clamp(*SPEED_RANGE.start(), *SPEED_RANGE.end());
        let (viewpoint, max_focus) = (Viewpoint { hides: EntityId::NONE, ..viewpoint }, viewpoint.focus);
        Self { viewpoint, speed, max_focus, up: DVec3::Y, height: f64::INFINITY }
    }

    /// Updates the up direction for the camera's position, and rolls the camera toward level.
    pub fn orient(&mut self, spaces: &Spaces, seconds: f64) {
        let view = &mut self.viewpoint;
        let (space, position) = (spaces.get(view.location.space), view.location.position(view.cell_size));
        let planet =
            spaces.ellipsoid(view.location.space).map(|planet| (planet.radius, planet.height_and_up(position)));
        self.height = planet.map_or(f64::INFINITY, |(_, (height, _))| height.abs());
        let up = match planet {
            Some((radius, (_, up))) => Some(up).filter(|_| position.length() < NEAR_PLANET_RADII * radius),
            // A mass with no surface is the centre of a system, which is viewed with its orbits level.
            None => space.filter(|space| space.gm == 0.0).and_then(|space| space.up(position)),
        };
        let before = std::mem::replace(&mut self.up, up.unwrap_or(DVec3::Y));
        // Level flight follows the curve of the ground. After a sudden change of up, the view keeps its direction.
        if before != self.up && before.dot(self.up) > 0.99 {
            view.rotation = (DQuat::from_rotation_arc(before, self.up) * view.rotation).normalize();
        }
        let (forward, right) = (view.rotation * DVec3::NEG_Z, view.rotation * DVec3::X);
        let level = forward.cross(self.up);
        if level.length() > 0.05 && level.normalize().distance(right) > 1e-5 {
            let blend = 1.0 - (-seconds / LEVELLING_SECONDS).exp();
            view.rotation = view.rotation.slerp(look_rotation(forward, self.up), blend).normalize();
        }
    }

    pub fn fly(&mut self, input: &InputState, seconds: f64) {
        let down = |codes: &[&str]| f64::from(u8::from(codes.iter().any(|code| input.is_down(&Source::key(code)))));
        let axis = |less, more| down(&[more]) - down(&[less]);
        let view = &mut self.viewpoint;
        if input.wheel != 0.0 {
            self.speed = (self.speed * WHEEL_FACTOR.powf(input.wheel)).clamp(*SPEED_RANGE.start(), *SPEED_RANGE.end());
        }
        // A slow or low camera is for looking closely, so the near plane and the shadow cascades shrink too.
        let closest = (self.speed * SECONDS_TO_FOCUS * 4.0).min(self.height + GROUND_SPEED);
        view.focus = self.max_focus.min(closest as f32);

        let keys = DVec2::new(axis("ArrowLeft", "ArrowRight"), axis("ArrowUp", "ArrowDown"));
        // A narrow field of view turns more slowly, so that the picture moves at the same rate.
        let turn =
            (keys * RADIANS_PER_SECOND * seconds + input.motion * RADIANS_PER_PIXEL) * f64::from(view.fov.min(1.0));
        if turn != DVec2::ZERO {
            let pitch = (view.rotation * DVec3::NEG_Z).dot(self.up).clamp(-1.0, 1.0).asin();
            let pitch_rotation = DQuat::from_rotation_x((pitch - turn.y).clamp(-FRAC_PI_2, FRAC_PI_2) - pitch);
            view.rotation = (DQuat::from_axis_angle(self.up, -turn.x) * view.rotation * pitch_rotation).normalize();
        }

        let rise = down(&["KeyE", "Space"]) - down(&["KeyQ"]);
        let movement = view.rotation * DVec3::new(axis("KeyA", "KeyD"), 0.0, axis("KeyW", "KeyS")) + self.up * rise;
        if let Some(direction) = movement.try_normalize() {
            let speed =
                self.speed.min(self.height + GROUND_SPEED) * BOOST_FACTOR.powf(down(&["ShiftLeft", "ShiftRight"]));
            view.location = view.location.translated(direction * speed * seconds, view.cell_size);
        }
    }
}

/// Returns the rotation that looks along the unit vector `forward`, with no roll about it relative to `up`.
pub fn look_rotation(forward: DVec3, up: DVec3) -> DQuat {
    let right = forward.cross(up).normalize_or(forward.any_orthonormal_vector());
    DQuat::from_mat3(&DMat3::from_cols(right, right.cross(forward), -forward))
}

#[cfg(test)]
mod tests {
    use farfield_shm::coords::{Cell, Ellipsoid, Geodetic};
    use farfield_shm::wire::Space;

    use super::*;
    use crate::tests::fixtures::TestPacket;

    fn holding(code: &str, wheel: f64) -> InputState {
        let mut input = InputState::default();
        input.set(Source::key(code), true);
        input.wheel = wheel;
        input
    }

    #[test]
    fn it_creeps_by_millimetres_and_races_by_kilometres_at_the_edge_of_the_grid() {
        let mut start = Viewpoint::default();
        start.location.cell = Cell([1 << 60, 0, -(1 << 60)]);
        for (wheel, metres) in [(-100.0, 1e-3), (0.0, 5.0), (200.0, 1e12)] {
            let mut camera = FlyCamera::new(start);
            camera.fly(&holding("KeyW", wheel), 1.0);
            let went = start.location.offset_to(&camera.viewpoint.location, start.cell_size).unwrap();
            assert!(went.abs_diff_eq(DVec3::NEG_Z * metres, 1e-9), "{went} at {wheel} notches");
            assert!((0.0..256.0).contains(&camera.viewpoint.location.offset.z), "the origin follows the eye");
        }
    }

    #[test]
    fn over_a_planet_it_rights_itself_and_flying_level_follows_the_ground() {
        let (mut spaces, mut start) = (Spaces::default(), Viewpoint { focus: 200.0, ..Viewpoint::default() });
        spaces.fill(start.cell_size, [Space { planet_radius: 1000.0, ..Space::default() }]);
        start.location = start.location.translated(DVec3::new(600.0, -880.0, 0.0), start.cell_size);
        let mut camera = FlyCamera::new(start);
        for _ in 0..2000 {
            camera.orient(&spaces, 0.01);
            camera.fly(&holding("KeyW", 0.0), 0.01);
        }
        let position = camera.viewpoint.location.position(start.cell_size);
        assert!(position.z < -900.0 && (position.length() - 1065.0).abs() < 5.0, "{position}");
        assert!((camera.viewpoint.rotation * DVec3::Y).distance(position.normalize()) < 0.01);
    }

    #[test]
    fn over_an_ellipsoid_up_is_its_normal_and_the_speed_follows_the_height_above_it() {
        let (place, mut start) = (Geodetic::new(51.5, 0.0, 40.0), Viewpoint { focus: 1e5, ..Viewpoint::default() });
        start.location = start.location.translated(Ellipsoid::WGS84.position(place), start.cell_size);
        let mut camera = FlyCamera::new(start);
        camera.orient(&TestPacket::on_planet(Ellipsoid::WGS84).read_spaces(), 0.0);
        camera.fly(&holding("KeyE", 0.0), 1.0);
        let went = start.location.offset_to(&camera.viewpoint.location, start.cell_size).unwrap();
        let (sine, cosine) = 51.5_f64.to_radians().sin_cos();
        assert!(went.abs_diff_eq(DVec3::new(cosine, sine, 0.0) * (40.0 + GROUND_SPEED), 1e-5), "{went}");
    }

    #[test]
    fn right_turns_toward_x_and_the_heading_outlasts_looking_straight_down() {
        let mut camera = FlyCamera::new(Viewpoint::default());
        camera.fly(&holding("ArrowRight", 0.0), FRAC_PI_2 / RADIANS_PER_SECOND);
        camera.fly(&holding("ArrowDown", 0.0), 10.0);
        assert!((camera.viewpoint.rotation * DVec3::NEG_Z).abs_diff_eq(DVec3::NEG_Y, 1e-6));
        camera.fly(&holding("ArrowUp", 0.0), FRAC_PI_2 / RADIANS_PER_SECOND);
        assert!((camera.viewpoint.rotation * DVec3::NEG_Z).abs_diff_eq(DVec3::X, 1e-6));
    }
}
