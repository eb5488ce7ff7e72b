//! Real places: ellipsoids, elevation files and tilesets.

mod elevation;
mod geodesy;
mod on_the_curve;
mod tilesets;

use farfield_sim::shm::coords::{Ellipsoid, Geodetic, SpaceId};
use farfield_sim::world::Ray;
use tempfile::TempDir;

use super::*;
use crate::content::geotiff_file::*;
use crate::content::samples;
use crate::content::tile_files::*;

const EARTH: &str = "[planet]\nellipsoid = 'wgs84'\n";

/// A folder of files, and of a scene that names them.
struct Files(TempDir);

impl Files {
    fn of(files: &[(&str, Vec<u8>)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, bytes)| folder.write(name, bytes));
        folder
    }

    fn write(&self, name: &str, bytes: &[u8]) {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(path, bytes)).unwrap();
    }

    fn load(&self, scene: &str) -> Result<Scene, String> {
        self.write("scene.toml", scene.as_bytes());
        Scene::load(self.0.path().join("scene.toml")).map_err(|error| error.to_string())
    }

    fn start(&self, scene: &str) -> Simulation {
        Simulation::new(&self.load(scene).unwrap(), GameKind::of::<()>(), 7).unwrap()
    }

    #[track_caller]
    fn assert_refused(&self, scene: &str, words: &[&str]) {
        let refusal = self.load(scene).expect_err("it is refused");
        assert!(words.iter().all(|word| refusal.contains(word)), "{refusal} lacks one of {words:?}");
    }
}

/// The height over WGS 84 at which a ray hits that is dropped on a place.
fn dropped(simulation: &mut Simulation, latitude: f64, longitude: f64) -> f64 {
    let place = Geodetic::new(latitude, longitude, 9_000.0);
    let hit = simulation.world_mut().cast_ray(Ray::new(Ellipsoid::WGS84.position(place), -place.up(), 2e4)).unwrap();
    Ellipsoid::WGS84.geodetic(hit.unwrap().point).height
}

/// The Y at which a ray hits that is dropped on an X and a Z.
fn dropped_at(simulation: &mut Simulation, x: f64, z: f64) -> Option<f64> {
    let ray = Ray::new(DVec3::new(x, 5_000.0, z), DVec3::NEG_Y, 1e4);
    simulation.world_mut().cast_ray(ray).unwrap().map(|hit| hit.point.y)
}

/// A vector in the axes that Earth-centred coordinates are published in, which have Z through the north pole.
fn from_ecef([x, y, z]: [f64; 3]) -> DVec3 {
    DVec3::new(x, z, -y)
}

fn facts() -> Option<(std::path::PathBuf, serde_json::Value)> {
    let folder = samples("elevation")?;
    let facts = serde_json::from_slice(&std::fs::read(folder.join("facts.json")).unwrap()).unwrap();
    Some((folder, facts))
}
