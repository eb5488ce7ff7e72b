//! What a window leaves for the one that the launcher starts in its place: where its camera was.

use std::path::PathBuf;

use bytemuck::{Pod, Zeroable};
use farfield_shm::coords::CellSize;
use farfield_shm::kit::scene::{Place, Viewpoint};
use farfield_shm::process::{NOTES_VARIABLE, RESUME_VARIABLE};
use farfield_shm::wire::Camera;

use super::fly::FlyCamera;
use super::hud::Menu;
use super::pilot::{Pilot, Visit};
use super::visit::Target;

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Note {
    /// The free camera, and the entity that it follows.
    camera: Camera,
    /// Its metres a second, or 0 if the simulation drives.
    speed: f64,
    cell_size_log2: u32,
    is_free: u16,
    /// An index into [`Menu::ALL`], or past it.
    menu: u16,
}

pub struct Notes {
    /// Absent without a launcher.
    path: Option<PathBuf>,
    written: Note,
}

impl Notes {
    /// If this window takes over from another, it also puts the camera and the menu back as they were.
    pub fn open(pilot: &mut Pilot, menu: &mut Option<Menu>) -> Self {
        let path = std::env::var_os(NOTES_VARIABLE).map(PathBuf::from);
        let bytes = path
            .iter()
            .filter(|_| std::env::var_os(RESUME_VARIABLE).is_some())
            .find_map(|path| std::fs::read(path).ok());
        if let Some(note) = bytes.and_then(|bytes| bytemuck::try_pod_read_unaligned::<Note>(&bytes).ok()) {
            (*pilot, *menu) = (note.pilot().unwrap_or_default(), Menu::ALL.get(usize::from(note.menu)).copied());
        }
        Self { path, written: Note::zeroed() }
    }

    pub fn keep(&mut self, pilot: &Pilot, menu: Option<Menu>) {
        let mut note = Note { menu: menu.map_or(u16::MAX, |menu| menu as u16), ..Note::zeroed() };
        if let Some(FlyCamera { viewpoint, speed, .. }) = pilot.flying {
            let Viewpoint { place: Place { space, cell, offset }, room, fov, focus, .. } = viewpoint;
            note.camera = Camera {
                space,
                room,
                cell,
                offset,
                rotation: viewpoint.rotation.to_array(),
                fov,
                focus,
                ..note.camera
            };
            if let Some(Target::Entity(id)) = pilot.target() {
                note.camera.follows = id;
            }
            (note.speed, note.cell_size_log2, note.is_free) = (speed, viewpoint.cell_size.log2(), pilot.free.into());
        }
        let Some(path) = self.path.as_ref().filter(|_| note != self.written) else { return };
        // The world's own folder may be gone, and is not to be made again. Without notes, a camera goes home.
        let (_, draft) = (path.parent().map(std::fs::create_dir), path.with_extension("draft"));
        if std::fs::write(&draft, bytemuck::bytes_of(&note)).and_then(|()| std::fs::rename(draft, path)).is_ok() {
            self.written = note;
        }
    }
}

impl Note {
    fn pilot(&self) -> Option<Pilot> {
        let cell_size = CellSize::from_log2(self.cell_size_log2).filter(|_| self.speed.is_normal())?;
        let (mut pilot, mut camera) = (Pilot::default(), FlyCamera::from(Viewpoint::of(&self.camera, cell_size)));
        camera.speed = self.speed;
        (pilot.viewpoint, pilot.flying, pilot.free) = (camera.viewpoint, Some(camera), self.is_free != 0);
        if self.camera.follows != Default::default() {
            pilot.visit(Visit::Follow(Target::Entity(self.camera.follows)));
        }
        Some(pilot)
    }
}
