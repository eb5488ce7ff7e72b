//! Who moves the camera: the simulation, or the user.

use farfield_shm::kit::scene::{Input, Moment, Viewpoint};
use farfield_shm::wire::PlayerId;
use glam::DVec3;

use super::fly::FlyCamera;
use crate::passes::Uploader;

/// The seconds over which velocity is averaged.
const VELOCITY_SECONDS: f64 = 0.2;

/// It belongs to the window, so it stays through every restart of the world.
#[derive(Debug, Default)]
pub struct Pilot {
    pub viewpoint: Viewpoint,
    /// In metres a second.
    pub velocity: DVec3,
    /// Absent while the simulation drives.
    pub flying: Option<FlyCamera>,
    /// Whether the user has left the game to fly.
    pub free: bool,
    /// Whether the simulation has been driving.
    driven: bool,
}

impl Pilot {
    pub fn toggle_free(&mut self) {
        self.free = !self.free;
    }

    /// Goes back to the camera that the world suggests.
    pub fn go_home(&mut self) {
        *self = Self { viewpoint: self.viewpoint, ..Self::default() };
    }

    pub fn steer(&mut self, moment: &Moment<Uploader>, player: PlayerId, input: &Input, seconds: f64) {
        let (tick, before) = (&moment.snapshot.tick, self.viewpoint);
        let had_camera = self.driven || self.flying.is_some();
        if let Some(viewpoint) = moment.driven(player).filter(|_| !self.free) {
            (self.viewpoint, self.flying, self.driven) = (viewpoint, None, true);
        } else {
            let start = if self.driven { before } else { tick.viewpoint_for(player) };
            let camera = self.flying.get_or_insert_with(|| FlyCamera::from(start));
            camera.viewpoint = camera.viewpoint.on_grid(tick.cell_size);
            camera.fly(input, seconds);
            self.viewpoint = camera.viewpoint;
        }

        let went =
            before.place.to(&self.viewpoint.place, tick.cell_size).filter(|_| had_camera && !moment.is_cut(player));
        let share = (seconds / VELOCITY_SECONDS).min(1.0);
        self.velocity = self.velocity * (1.0 - share) + went.unwrap_or_default() / seconds.max(VELOCITY_SECONDS);
        if self.velocity.length() < 1e-4 {
            self.velocity = DVec3::ZERO;
        }
    }
}
