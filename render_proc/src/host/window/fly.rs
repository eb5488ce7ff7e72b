//! The free camera.

use std::f64::consts::FRAC_PI_2;

use farfield_shm::kit::scene::{Input, Viewpoint};
use farfield_shm::wire::control::Source;
use farfield_shm::wire::{EntityId, Spaces};
use glam::{DMat3, DQuat, DVec2, DVec3};

/// Metres a second.
const SPEEDS: std::ops::RangeInclusive<f64> = 1e-3..=1e12;
/// What one notch of the wheel multiplies the speed by.
const NOTCH: f64 = 1.3;
/// What Shift multiplies it by.
const HURRY: f64 = 5.0;
/// The seconds in which it starts out covering its focus.
const SECONDS_TO_FOCUS: f64 = 2.0;
const RADIANS_PER_SECOND: f64 = 1.5;
const RADIANS_PER_PIXEL: f64 = 0.0025;
/// The seconds in which it rolls most of the way back to level.
const LEVELLING_SECONDS: f64 = 0.3;
/// Radii from a planet's middle within which up is away from it. Farther out, up is its north.
const NEAR_PLANET: f64 = 2.0;
/// Over a planet it covers no more than its height in a second, plus these metres.
const GROUND_SPEED: f64 = 60.0;

#[derive(Clone, Copy, Debug)]
pub struct FlyCamera {
    pub viewpoint: Viewpoint,
    /// Metres a second.
    pub speed: f64,
    /// The focus that it started with.
    widest_focus: f32,
    /// Along the axes of its space.
    up: DVec3,
    /// Metres above the planet of its space, or infinite.
    height: f64,
}

impl FlyCamera {
    /// Takes over from another camera, at a speed that suits what that was looking at.
    pub fn from(viewpoint: Viewpoint) -> Self {
        let speed = (f64::from(viewpoint.focus) / SECONDS_TO_FOCUS).clamp(*SPEEDS.start(), *SPEEDS.end());
        let (viewpoint, widest_focus) = (Viewpoint { hides: EntityId::NONE, ..viewpoint }, viewpoint.focus);
        Self { viewpoint, speed, widest_focus, up: DVec3::Y, height: f64::INFINITY }
    }

    /// Finds which way is up where it is, and rolls toward level.
    pub fn orient(&mut self, spaces: &Spaces, seconds: f64) {
        let view = &mut self.viewpoint;
        let (space, position) = (spaces.get(view.place.space), view.place.position(view.cell_size));
        let planet = space.map(|space| space.planet_radius).filter(|&radius| radius > 0.0);
        self.height = planet.map_or(f64::INFINITY, |radius| (position.length() - radius).abs());
        let up = match planet {
            Some(radius) => position.try_normalize().filter(|_| position.length() < NEAR_PLANET * radius),
            // A mass with no ground is the middle of a system, which is seen with its orbits level.
            None => space.filter(|space| space.gm == 0.0).and_then(|space| space.up(position)),
        };
        let before = std::mem::replace(&mut self.up, up.unwrap_or(DVec3::Y));
        // Flying level follows the curve of the ground. A sudden change leaves the view where it points.
        if before != self.up && before.dot(self.up) > 0.99 {
            view.rotation = (DQuat::from_rotation_arc(before, self.up) * view.rotation).normalize();
        }
        let (ahead, right) = (view.rotation * DVec3::NEG_Z, view.rotation * DVec3::X);
        let level = ahead.cross(self.up);
        if level.length() > 0.05 && level.normalize().distance(right) > 1e-5 {
            let share = 1.0 - (-seconds / LEVELLING_SECONDS).exp();
            view.rotation = view.rotation.slerp(looking(ahead, self.up), share).normalize();
        }
    }

    pub fn fly(&mut self, input: &Input, seconds: f64) {
        let down = |codes: &[&str]| f64::from(u8::from(codes.iter().any(|code| input.is_down(&Source::key(code)))));
        let axis = |less, more| down(&[more]) - down(&[less]);
        let view = &mut self.viewpoint;
        if input.wheel != 0.0 {
            self.speed = (self.speed * NOTCH.powf(input.wheel)).clamp(*SPEEDS.start(), *SPEEDS.end());
        }
        // Slowing down or coming down is for looking closely, so the near plane and the shadows draw in too.
        let closest = (self.speed * SECONDS_TO_FOCUS * 4.0).min(self.height + GROUND_SPEED);
        view.focus = self.widest_focus.min(closest as f32);

        let keys = DVec2::new(axis("ArrowLeft", "ArrowRight"), axis("ArrowUp", "ArrowDown"));
        // A narrow lens turns more slowly, so the picture moves at the same rate.
        let turn =
            (keys * RADIANS_PER_SECOND * seconds + input.motion * RADIANS_PER_PIXEL) * f64::from(view.fov.min(1.0));
        if turn != DVec2::ZERO {
            let pitch = (view.rotation * DVec3::NEG_Z).dot(self.up).clamp(-1.0, 1.0).asin();
            let nod = DQuat::from_rotation_x((pitch - turn.y).clamp(-FRAC_PI_2, FRAC_PI_2) - pitch);
            view.rotation = (DQuat::from_axis_angle(self.up, -turn.x) * view.rotation * nod).normalize();
        }

        let rise = down(&["KeyE", "Space"]) - down(&["KeyQ"]);
        let wish = view.rotation * DVec3::new(axis("KeyA", "KeyD"), 0.0, axis("KeyW", "KeyS")) + self.up * rise;
        if let Some(direction) = wish.try_normalize() {
            let speed = self.speed.min(self.height + GROUND_SPEED) * HURRY.powf(down(&["ShiftLeft", "ShiftRight"]));
            view.place = view.place.moved(direction * speed * seconds, view.cell_size);
        }
    }
}

/// The rotation that looks along the unit vector `ahead`, with its right hand level.
pub fn looking(ahead: DVec3, up: DVec3) -> DQuat {
    let right = ahead.cross(up).normalize_or(ahead.any_orthonormal_vector());
    DQuat::from_mat3(&DMat3::from_cols(right, right.cross(ahead), -ahead))
}

#[cfg(test)]
mod tests {
    use farfield_shm::coords::Cell;
    use farfield_shm::wire::Space;

    use super::*;

    fn holding(code: &str, wheel: f64) -> Input {
        let mut input = Input::default();
        input.set(Source::key(code), true);
        input.wheel = wheel;
        input
    }

    #[test]
    fn it_creeps_by_millimetres_and_races_by_kilometres_at_the_edge_of_the_grid() {
        let mut start = Viewpoint::default();
        start.place.cell = Cell([1 << 60, 0, -(1 << 60)]);
        for (wheel, metres) in [(-100.0, 1e-3), (0.0, 5.0), (200.0, 1e12)] {
            let mut camera = FlyCamera::from(start);
            camera.fly(&holding("KeyW", wheel), 1.0);
            let went = start.place.to(&camera.viewpoint.place, start.cell_size).unwrap();
            assert!(went.abs_diff_eq(DVec3::NEG_Z * metres, 1e-9), "{went} at {wheel} notches");
            assert!((0.0..256.0).contains(&camera.viewpoint.place.offset.z), "the origin follows the eye");
        }
    }

    #[test]
    fn over_a_planet_it_rights_itself_and_flying_level_follows_the_ground() {
        let (mut spaces, mut start) = (Spaces::default(), Viewpoint { focus: 200.0, ..Viewpoint::default() });
        spaces.fill(start.cell_size, [Space { planet_radius: 1000.0, ..Space::default() }]);
        start.place = start.place.moved(DVec3::new(600.0, -880.0, 0.0), start.cell_size);
        let mut camera = FlyCamera::from(start);
        for _ in 0..2000 {
            camera.orient(&spaces, 0.01);
            camera.fly(&holding("KeyW", 0.0), 0.01);
        }
        let position = camera.viewpoint.place.position(start.cell_size);
        assert!(position.z < -900.0 && (position.length() - 1065.0).abs() < 5.0, "{position}");
        assert!((camera.viewpoint.rotation * DVec3::Y).distance(position.normalize()) < 0.01);
    }

    #[test]
    fn right_turns_toward_x_and_the_heading_outlasts_looking_straight_down() {
        let mut camera = FlyCamera::from(Viewpoint::default());
        camera.fly(&holding("ArrowRight", 0.0), FRAC_PI_2 / RADIANS_PER_SECOND);
        camera.fly(&holding("ArrowDown", 0.0), 10.0);
        assert!((camera.viewpoint.rotation * DVec3::NEG_Z).abs_diff_eq(DVec3::NEG_Y, 1e-6));
        camera.fly(&holding("ArrowUp", 0.0), FRAC_PI_2 / RADIANS_PER_SECOND);
        assert!((camera.viewpoint.rotation * DVec3::NEG_Z).abs_diff_eq(DVec3::X, 1e-6));
    }
}
