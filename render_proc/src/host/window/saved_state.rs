//! Saves the camera and the menu settings, so that a window which the launcher restarts can restore them.

use std::path::PathBuf;

use bytemuck::{Pod, Zeroable};
use farfield_shm::coords::CellSize;
use farfield_shm::kit::scene::{Location, Viewpoint};
use farfield_shm::process::{NOTES_VARIABLE, RESUME_VARIABLE};
use farfield_shm::wire::Camera;

use crate::camera::{CameraController, CameraRequest, FlyCamera, FollowTarget};
use crate::quality::Quality;
use crate::ui::{HudOptions, Menu};

/// The binary part of the state file.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct StateHeader {
    /// The free camera, and the entity that it follows.
    camera: Camera,
    /// The free camera's speed in metres a second, or 0 if the simulation drives the camera.
    speed: f64,
    cell_size_log2: u32,
    is_free: u16,
    /// An index into [`Menu::ALL`], or a larger value if no menu is open.
    menu: u16,
}

/// The window's state file: a [`StateHeader`], then a line with the command line's quality and a line with the
/// quality chosen in the menus.
pub struct WindowState {
    /// `None` without a launcher.
    path: Option<PathBuf>,
    /// The saved quality is restored only if this matches the one that it was saved under.
    command_line_quality: Quality,
    written: Vec<u8>,
}

impl WindowState {
    /// Finds the state file. If this window replaces another, it also restores the camera and the menus.
    pub fn open(controller: &mut CameraController, options: &mut HudOptions) -> Self {
        let (path, command_line_quality) = (std::env::var_os(NOTES_VARIABLE).map(PathBuf::from), options.quality);
        let resume_path = path.as_ref().filter(|_| std::env::var_os(RESUME_VARIABLE).is_some());
        let bytes = resume_path.and_then(|path| std::fs::read(path).ok()).unwrap_or_default();
        if let Some((header, text)) = bytes.split_at_checked(size_of::<StateHeader>()) {
            let header: StateHeader = bytemuck::pod_read_unaligned(header);
            (*controller, options.menu) =
                (header.to_controller().unwrap_or_default(), Menu::ALL.get(usize::from(header.menu)).copied());
            let chosen = String::from_utf8_lossy(text)
                .strip_prefix(&format!("{command_line_quality}\n"))
                .map(str::parse::<Quality>);
            options.quality = chosen.and_then(Result::ok).unwrap_or(command_line_quality);
        }
        Self { path, command_line_quality, written: Vec::new() }
    }

    pub fn save(&mut self, controller: &CameraController, options: &HudOptions) {
        let Some(path) = &self.path else { return };
        let text = format!("{}\n{}\n", self.command_line_quality, options.quality);
        let bytes = [bytemuck::bytes_of(&StateHeader::new(controller, options.menu)), text.as_bytes()].concat();
        if bytes == self.written {
            return;
        }
        // The world's own folder may have been removed, and must not be recreated. Without the file, the camera
        // resets.
        let (_, temporary) = (path.parent().map(std::fs::create_dir), path.with_extension("draft"));
        if std::fs::write(&temporary, &bytes).and_then(|()| std::fs::rename(temporary, path)).is_ok() {
            self.written = bytes;
        }
    }
}

impl StateHeader {
    fn new(controller: &CameraController, menu: Option<Menu>) -> Self {
        let mut header = Self { menu: menu.map_or(u16::MAX, |menu| menu as u16), ..Self::zeroed() };
        if let Some(FlyCamera { viewpoint, speed, .. }) = controller.fly_camera {
            let Viewpoint { location: Location { space, cell, offset }, room, fov, focus, .. } = viewpoint;
            header.camera = Camera {
                space,
                room,
                cell,
                offset,
                rotation: viewpoint.rotation.to_array(),
                fov,
                focus,
                ..header.camera
            };
            if let Some(FollowTarget::Entity(id)) = controller.target() {
                header.camera.follows = id;
            }
            (header.speed, header.cell_size_log2, header.is_free) =
                (speed, viewpoint.cell_size.log2(), controller.is_free.into());
        }
        header
    }

    fn to_controller(self) -> Option<CameraController> {
        let cell_size = CellSize::from_log2(self.cell_size_log2).filter(|_| self.speed.is_normal())?;
        let (mut controller, mut camera) =
            (CameraController::default(), FlyCamera::new(Viewpoint::from_camera(&self.camera, cell_size)));
        camera.speed = self.speed;
        (controller.viewpoint, controller.fly_camera, controller.is_free) =
            (camera.viewpoint, Some(camera), self.is_free != 0);
        if self.camera.follows != Default::default() {
            controller.request(CameraRequest::Follow(FollowTarget::Entity(self.camera.follows)));
        }
        Some(controller)
    }
}
