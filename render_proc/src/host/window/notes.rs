//! What a window leaves for the one that the launcher starts in its place: where its camera was, and what
//! was chosen in its menus.

use std::path::PathBuf;

use bytemuck::{Pod, Zeroable};
use farfield_shm::coords::CellSize;
use farfield_shm::kit::scene::{Place, Viewpoint};
use farfield_shm::process::{NOTES_VARIABLE, RESUME_VARIABLE};
use farfield_shm::wire::Camera;

use super::fly::FlyCamera;
use super::hud::{Menu, Options};
use super::pilot::{Pilot, Visit};
use super::visit::Target;
use crate::Quality;

#[derive(Clone, Copy, Pod, Zeroable)]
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

/// The file is a [`Note`] and then two lines of text: the quality that the window was given, and the one chosen.
pub struct Notes {
    /// Absent without a launcher.
    path: Option<PathBuf>,
    /// The quality on the command line. What was chosen under another one is not taken over.
    given: Quality,
    written: Vec<u8>,
}

impl Notes {
    /// If this window takes over from another, it also puts the camera and the menus back as they were.
    pub fn open(pilot: &mut Pilot, options: &mut Options) -> Self {
        let (path, given) = (std::env::var_os(NOTES_VARIABLE).map(PathBuf::from), options.quality);
        let left = path.as_ref().filter(|_| std::env::var_os(RESUME_VARIABLE).is_some());
        let bytes = left.and_then(|path| std::fs::read(path).ok()).unwrap_or_default();
        if let Some((note, text)) = bytes.split_at_checked(size_of::<Note>()) {
            let note: Note = bytemuck::pod_read_unaligned(note);
            (*pilot, options.menu) = (note.pilot().unwrap_or_default(), Menu::ALL.get(usize::from(note.menu)).copied());
            let chosen = String::from_utf8_lossy(text).strip_prefix(&format!("{given}\n")).map(str::parse::<Quality>);
            options.quality = chosen.and_then(Result::ok).unwrap_or(given);
        }
        Self { path, given, written: Vec::new() }
    }

    pub fn keep(&mut self, pilot: &Pilot, options: &Options) {
        let Some(path) = &self.path else { return };
        let text = format!("{}\n{}\n", self.given, options.quality);
        let bytes = [bytemuck::bytes_of(&Note::of(pilot, options.menu)), text.as_bytes()].concat();
        if bytes == self.written {
            return;
        }
        // The world's own folder may be gone, and is not to be made again. Without notes, a camera goes home.
        let (_, draft) = (path.parent().map(std::fs::create_dir), path.with_extension("draft"));
        if std::fs::write(&draft, &bytes).and_then(|()| std::fs::rename(draft, path)).is_ok() {
            self.written = bytes;
        }
    }
}

impl Note {
    fn of(pilot: &Pilot, menu: Option<Menu>) -> Self {
        let mut note = Self { menu: menu.map_or(u16::MAX, |menu| menu as u16), ..Self::zeroed() };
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
        note
    }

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
