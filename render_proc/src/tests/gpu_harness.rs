//! A harness that draws in-memory packets with the real renderer, and assertions on its pictures.

use std::io::Write;
use std::sync::OnceLock;

use farfield_shm::kit::scene::{LoadMode, SnapshotLoader, SnapshotPlayback, Viewpoint};
use farfield_shm::wire::Packet;

use super::fixtures::{MemoryBlobs, TestPacket};
use crate::gpu::{Gpu, Readback};
use crate::passes::{PickHit, Shaders};
use crate::renderer::Renderer;
use crate::resources::Uploader;
use crate::{Picture, QualitySetting, Size};

/// Levels of 255 by which two pixels may differ and still count as the same.
const TOLERANCE: u8 = 2;

pub struct GpuHarness {
    pub store: MemoryBlobs,
    pub size: Size,
    pub scale: f32,
    pub now: f64,
    pub gpu: &'static Gpu,
    uploader: Uploader,
    loader: SnapshotLoader<Uploader>,
    pub renderer: Renderer,
}

impl GpuHarness {
    /// Opens a renderer with one sample a pixel and linear output, unless `settings` say otherwise. Without a GPU
    /// adapter, it reports the test as skipped and returns `None`.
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
        let (store, loader) = (MemoryBlobs::default(), SnapshotLoader::new(uploader.clone(), LoadMode::Complete));
        Some(Self { store, size: Size([128, 128]), scale: 1.0, now: 0.0, gpu, uploader, loader, renderer })
    }

    /// Empties the store, and drops everything that was loaded from it.
    pub fn reset(&mut self) {
        (self.store, self.loader) =
            (MemoryBlobs::default(), SnapshotLoader::new(self.uploader.clone(), LoadMode::Complete));
    }

    pub fn shoot(&mut self, packet: &TestPacket, viewpoint: Viewpoint) -> Picture {
        self.shoot_bytes(&packet.encode(), viewpoint).unwrap()
    }

    /// Picks at a fraction of the width from the left, and of the height from the top.
    pub fn pick(&mut self, packet: &TestPacket, viewpoint: Viewpoint, x: f32, y: f32) -> Option<PickHit> {
        let (lod_view, [width, height]) =
            (self.renderer.lod_view(viewpoint, self.size.0), self.size.0.map(|side| side as f32));
        let snapshot =
            self.loader.load(&Packet::parse(&packet.encode()).unwrap(), &self.store, &lod_view, 0.0).unwrap();
        let at = glam::Vec2::new(x * width, y * height);
        self.renderer.pick(&SnapshotPlayback::new(snapshot, 0.0).scene_at(0.0), viewpoint, self.size.0, at)
    }

    /// Applies these settings, and the defaults for the rest.
    pub fn reconfigure(&mut self, settings: &[&str]) {
        let quality = settings.iter().map(|text| text.parse::<QualitySetting>().unwrap()).collect();
        self.renderer.reconfigure(quality, &Shaders::default());
    }

    /// Returns `None` if the packet is invalid, or refers to a missing blob.
    pub fn shoot_bytes(&mut self, packet: &[u8], viewpoint: Viewpoint) -> Option<Picture> {
        let lod_view = self.renderer.lod_view(viewpoint, self.size.0);
        let snapshot = self.loader.load(&Packet::parse(packet).ok()?, &self.store, &lod_view, self.now).ok()?;
        let stats = self.renderer.draw(
            &SnapshotPlayback::new(snapshot, self.now).scene_at(self.now),
            viewpoint,
            self.size.0,
            self.scale,
            self.now,
        );
        Some(Picture::read_back(self.gpu, &mut self.renderer, self.size, stats).unwrap())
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

    /// Returns the pixel at a fraction of the width from the left, and of the height from the top.
    pub(super) fn at(&self, x: f32, y: f32) -> [u8; 3] {
        let [width, height] = self.size.0.map(|side| side as f32);
        self.pixels()[(y * height) as usize * width as usize + (x * width) as usize]
    }

    pub(super) fn count(&self, color: [u8; 3]) -> usize {
        self.pixels().iter().filter(|pixel| !differ(pixel, &color)).count()
    }

    /// Returns the fraction of pixels that differ.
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
            self.save_for_inspection("picture")
        );
    }

    /// Asserts that under 0.1% of the pixels differ.
    #[track_caller]
    pub(super) fn assert_matches(&self, other: &Self) {
        let fraction = self.difference(other);
        if fraction >= 0.001 {
            let marked = self
                .pixels()
                .iter()
                .zip(other.pixels())
                .flat_map(|(a, b)| if differ(a, b) { [255, 0, 255] } else { *a });
            panic!(
                "{fraction} of the pixels differ; see {}",
                Self { rgb: marked.collect(), ..*self }.save_for_inspection("difference")
            );
        }
    }

    /// Saves the picture in the temporary folder, where it outlasts the test, and returns its path.
    pub(super) fn save_for_inspection(&self, what: &str) -> String {
        let path = std::env::temp_dir().join(format!("farfield-{}-{what}.png", test_name()));
        self.save(&path).unwrap();
        path.display().to_string()
    }
}
