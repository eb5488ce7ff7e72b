//! The real renderer, drawing packets from memory.

use std::io::Write;
use std::sync::OnceLock;

use farfield_shm::kit::scene::{Loader, Pace, Playback, Viewpoint};
use farfield_shm::wire::Packet;

use super::fixtures::{Store, World};
use crate::gpu::{Gpu, Readback};
use crate::passes::{Picked, Shaders, Uploader};
use crate::renderer::Renderer;
use crate::{Picture, QualitySetting, Size};

/// Levels of 255 by which two pixels may differ and still count as the same.
const TOLERANCE: u8 = 2;

pub struct Studio {
    pub store: Store,
    pub size: Size,
    pub scale: f32,
    pub now: f64,
    pub gpu: &'static Gpu,
    uploader: Uploader,
    loader: Loader<Uploader>,
    pub renderer: Renderer,
}

impl Studio {
    /// With one sample a pixel and linear output, unless `settings` say otherwise. `None` after saying
    /// that the test is skipped.
    pub fn open(settings: &[&str]) -> Option<Self> {
        static GPU: OnceLock<Option<Gpu>> = OnceLock::new();
        let Some(gpu) = GPU.get_or_init(|| Gpu::open(&Gpu::instance(), None).ok()) else {
            assert!(
                std::env::var_os("FARFIELD_REQUIRE_ALL").is_none_or(|value| value != "1"),
                "this test needs a GPU adapter"
            );
            // Unlike `eprintln!`, this isn't captured.
            writeln!(std::io::stderr(), "SKIPPED {}: it needs a GPU adapter", test_name()).unwrap();
            return None;
        };
        let settings = ["msaa=1", "output_transform=none"].iter().chain(settings);
        let quality = settings.map(|text| text.parse::<QualitySetting>().unwrap()).collect();
        let uploader = Uploader::new(gpu);
        let renderer = Renderer::new(gpu, &uploader, &Shaders::default(), Readback::FORMAT, quality);
        let (store, loader) = (Store::default(), Loader::new(uploader.clone(), Pace::Thorough));
        Some(Self { store, size: Size([128, 128]), scale: 1.0, now: 0.0, gpu, uploader, loader, renderer })
    }

    /// Empties the store, and drops all that was loaded from it.
    pub fn forget(&mut self) {
        (self.store, self.loader) = (Store::default(), Loader::new(self.uploader.clone(), Pace::Thorough));
    }

    pub fn shoot(&mut self, world: &World, viewpoint: Viewpoint) -> Picture {
        self.shoot_bytes(&world.encode(), viewpoint).unwrap()
    }

    /// What is at a share of the width from the left, and of the height from the top.
    pub fn pick(&mut self, world: &World, viewpoint: Viewpoint, x: f32, y: f32) -> Option<Picked> {
        let (focus, [width, height]) =
            (self.renderer.focus(viewpoint, self.size.0), self.size.0.map(|side| side as f32));
        let snapshot = self.loader.load(&Packet::parse(&world.encode()).unwrap(), &self.store, &focus, 0.0).unwrap();
        let at = glam::Vec2::new(x * width, y * height);
        self.renderer.pick(&Playback::new(snapshot, 0.0).moment(0.0), viewpoint, self.size.0, at)
    }

    /// Goes on with these settings, and the defaults for the rest.
    pub fn change(&mut self, settings: &[&str]) {
        let quality = settings.iter().map(|text| text.parse::<QualitySetting>().unwrap()).collect();
        self.renderer.change(quality, &Shaders::default());
    }

    /// `None` if the packet is refused, or leads to a blob that isn't there.
    pub fn shoot_bytes(&mut self, packet: &[u8], viewpoint: Viewpoint) -> Option<Picture> {
        let focus = self.renderer.focus(viewpoint, self.size.0);
        let snapshot = self.loader.load(&Packet::parse(packet).ok()?, &self.store, &focus, self.now).ok()?;
        let stats = self.renderer.draw(
            &Playback::new(snapshot, self.now).moment(self.now),
            viewpoint,
            self.size.0,
            self.scale,
            self.now,
        );
        Some(Picture::take(self.gpu, &mut self.renderer, self.size, stats).unwrap())
    }
}

fn test_name() -> String {
    std::thread::current().name().unwrap_or("test").replace("::", "-")
}

fn differ(a: &[u8; 3], b: &[u8; 3]) -> bool {
    a.iter().zip(b).any(|(a, b)| a.abs_diff(*b) > TOLERANCE)
}

impl Picture {
    pub(super) fn pixels(&self) -> &[[u8; 3]] {
        self.rgb.as_chunks().0
    }

    /// The pixel at a share of the width from the left, and of the height from the top.
    pub(super) fn at(&self, x: f32, y: f32) -> [u8; 3] {
        let [width, height] = self.size.0.map(|side| side as f32);
        self.pixels()[(y * height) as usize * width as usize + (x * width) as usize]
    }

    pub(super) fn count(&self, color: [u8; 3]) -> usize {
        self.pixels().iter().filter(|pixel| !differ(pixel, &color)).count()
    }

    /// The share of pixels that differ.
    pub(super) fn difference(&self, other: &Self) -> f64 {
        let differing = self.pixels().iter().zip(other.pixels()).filter(|(a, b)| differ(a, b));
        differing.count() as f64 / self.pixels().len() as f64
    }

    #[track_caller]
    pub(super) fn assert_shows(&self, x: f32, y: f32, color: [u8; 3]) {
        let found = self.at(x, y);
        assert!(
            !differ(&found, &color),
            "expected {color:?} at ({x}, {y}), found {found:?}; see {}",
            self.keep("picture")
        );
    }

    /// Under 0.1% of the pixels may differ.
    #[track_caller]
    pub(super) fn assert_matches(&self, other: &Self) {
        let share = self.difference(other);
        if share >= 0.001 {
            let marked = self
                .pixels()
                .iter()
                .zip(other.pixels())
                .flat_map(|(a, b)| if differ(a, b) { [255, 0, 255] } else { *a });
            panic!("{share} of the pixels differ; see {}", Self { rgb: marked.collect(), ..*self }.keep("difference"));
        }
    }

    /// Saves it where it outlasts the test, and says where.
    pub(super) fn keep(&self, what: &str) -> String {
        let path = std::env::temp_dir().join(format!("farfield-{}-{what}.png", test_name()));
        self.save(&path).unwrap();
        path.display().to_string()
    }
}
