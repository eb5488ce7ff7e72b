//! The free camera.

use std::f64::consts::FRAC_PI_2;

use farfield_shm::coords::{forward, rotation_from_ypr, yaw_pitch_of};
use farfield_shm::kit::scene::{Input, Viewpoint};
use farfield_shm::wire::EntityId;
use farfield_shm::wire::control::Source;
use glam::{DVec2, DVec3};

/// Metres a second.
const SPEEDS: std::ops::RangeInclusive<f64> = 1e-3..=1e7;
/// What one notch of the wheel multiplies the speed by.
const NOTCH: f64 = 1.3;
/// What Shift multiplies it by.
const HURRY: f64 = 5.0;
/// The seconds in which it starts out covering its focus.
const SECONDS_TO_FOCUS: f64 = 2.0;
const RADIANS_PER_SECOND: f64 = 1.5;
const RADIANS_PER_PIXEL: f64 = 0.0025;

#[derive(Clone, Copy, Debug)]
pub struct FlyCamera {
    pub viewpoint: Viewpoint,
    /// Metres a second.
    pub speed: f64,
    /// The focus that it started with.
    widest_focus: f32,
}

impl FlyCamera {
    /// Takes over from another camera, at a speed that suits what that was looking at.
    pub fn from(viewpoint: Viewpoint) -> Self {
        let speed = (f64::from(viewpoint.focus) / SECONDS_TO_FOCUS).clamp(*SPEEDS.start(), *SPEEDS.end());
        Self { viewpoint: Viewpoint { hides: EntityId::NONE, ..viewpoint }, speed, widest_focus: viewpoint.focus }
    }

    pub fn fly(&mut self, input: &Input, seconds: f64) {
        let down = |codes: &[&str]| f64::from(u8::from(codes.iter().any(|code| input.is_down(&Source::key(code)))));
        let axis = |less, more| down(&[more]) - down(&[less]);
        let view = &mut self.viewpoint;
        if input.wheel != 0.0 {
            self.speed = (self.speed * NOTCH.powf(input.wheel)).clamp(*SPEEDS.start(), *SPEEDS.end());
            // Slowing down is for looking closely, so the near plane and the shadows draw in too.
            view.focus = self.widest_focus.min((self.speed * SECONDS_TO_FOCUS * 4.0) as f32);
        }

        let keys = DVec2::new(axis("ArrowLeft", "ArrowRight"), axis("ArrowUp", "ArrowDown"));
        // A narrow lens turns more slowly, so the picture moves at the same rate.
        let turn =
            (keys * RADIANS_PER_SECOND * seconds + input.motion * RADIANS_PER_PIXEL) * f64::from(view.fov.min(1.0));
        if turn != DVec2::ZERO {
            // The heading is read from the right hand, which stays level even when looking straight down.
            let yaw = yaw_pitch_of(view.rotation * DVec3::X).0 - FRAC_PI_2;
            let pitch = yaw_pitch_of(view.rotation * forward(0.0, 0.0)).1;
            view.rotation = rotation_from_ypr(yaw + turn.x, (pitch - turn.y).clamp(-FRAC_PI_2, FRAC_PI_2), 0.0);
        }

        let rise = down(&["KeyE", "Space"]) - down(&["KeyQ"]);
        let wish = view.rotation * DVec3::new(axis("KeyA", "KeyD"), 0.0, axis("KeyW", "KeyS")) + DVec3::Y * rise;
        if let Some(direction) = wish.try_normalize() {
            let speed = self.speed * HURRY.powf(down(&["ShiftLeft", "ShiftRight"]));
            view.place = view.place.moved(direction * speed * seconds, view.cell_size);
        }
    }
}

#[cfg(test)]
mod tests {
    use farfield_shm::coords::Cell;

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
        for (wheel, metres) in [(-100.0, 1e-3), (0.0, 5.0), (100.0, 1e7)] {
            let mut camera = FlyCamera::from(start);
            camera.fly(&holding("KeyW", wheel), 1.0);
            let went = start.place.to(&camera.viewpoint.place, start.cell_size).unwrap();
            assert!(went.abs_diff_eq(DVec3::NEG_Z * metres, 1e-9), "{went} at {wheel} notches");
            assert!((0.0..256.0).contains(&camera.viewpoint.place.offset.z), "the origin follows the eye");
        }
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
