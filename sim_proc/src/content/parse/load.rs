//! Loading a scene from a scene file, a model, a level file or a built-in scene.

use std::path::Path;

use farfield_shm::coords::{Convention, Ellipsoid};
use farfield_shm::wire::Environment;
use glam::{DVec3, Vec3};

use super::document::parse_document;
use super::entity::EntityReader;
use super::tileset::GEOREFERENCED;
use crate::content::assets::{decode_text, read_file};
use crate::content::error::closest_match;
use crate::content::level::LevelLoader;
use crate::content::scene::{CameraOptions, SceneReport};
use crate::content::{ClipSet, EntityPlacement, Extent, Library, Scene, SceneError, Settings, Spawn};
use crate::limits::MAX_SCENE_BYTES;

/// The least ambient light in a level file's scene. With less, the player can't be seen.
const MIN_AMBIENT: f32 = 0.2;

const EARTH: &str = "[planet]\nellipsoid = \"wgs84\"\natmosphere = true\n";
const CONFORMANCE: &str = "conformance";
const BUILT_IN: [(&str, &str); 6] = [
    ("vale", include_str!("../../../scenes/vale.toml")),
    ("tumble", include_str!("../../../scenes/tumble.toml")),
    ("city", include_str!("../../../scenes/city.toml")),
    ("rooms", include_str!("../../../scenes/rooms.toml")),
    ("orbit", include_str!("../../../scenes/orbit.toml")),
    (CONFORMANCE, include_str!("../../../scenes/conformance.toml")),
];

impl Scene {
    /// The built-in scene that runs when none is named.
    pub const DEFAULT: &str = BUILT_IN[0].0;

    /// The JSON Schema of scene files, which editors use for completion and validation.
    pub const SCHEMA: &str = crate::content::keys::SCHEMA;

    /// Returns the names of the built-in scenes.
    pub fn built_in() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|scene| scene.0)
    }

    /// Loads a scene file, a `.gltf` or `.glb` model, a `.phd` level, an elevation file, a tileset, or the built-in scene of
    /// that name.
    pub fn load(source: impl AsRef<Path>) -> Result<Self, SceneError> {
        let path = source.as_ref();
        if let Some(&(name, text)) = BUILT_IN.iter().find(|scene| path.as_os_str() == scene.0) {
            return Ok(Self { is_conformance: name == CONFORMANCE, ..parse_document(text, path, Path::new(""))? });
        }
        match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            Some("gltf" | "glb") => Self::of_model(path),
            Some("tif" | "tiff" | "hgt") => Self::of_table(path, &|file| format!("{EARTH}elevation = {file}")),
            Some("json") if is_tileset(path) => Self::of_tileset(path),
            Some("phd") => Self::of_level(path),
            Some(format @ ("obj" | "fbx" | "stl" | "ply" | "dae" | "blend" | "usd" | "usdz")) => {
                Err(SceneError::new(path, &format!(".{format} models are not read"), "export it as .glb or .gltf"))
            }
            Some("png" | "r16") => Err(SceneError::new(
                path,
                "it doesn't say where it lies or how large it is",
                "name it as the `heightmap` of a scene's [terrain]",
            )),
            None if !path.exists() => Err(no_such_scene(path)),
            _ => Self::of_file(path),
        }
    }

    /// Parses the text of a scene file. Its paths are relative to the current folder.
    pub fn parse(text: &str) -> Result<Self, SceneError> {
        let name = Path::new("<scene>");
        parse_document(&decode_text(name, text.as_bytes())?, name, Path::new(""))
    }

    fn of_file(path: &Path) -> Result<Self, SceneError> {
        let bytes = read_file(path, MAX_SCENE_BYTES)?;
        let is_toml = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
        if !is_toml && (bytes.starts_with(b"glTF") || bytes.trim_ascii_start().starts_with(b"{")) {
            return Self::of_model(path);
        }
        let mut scene = parse_document(&decode_text(path, &bytes)?, path, path.parent().unwrap_or(path))?;
        scene.sources.insert(0, path.to_owned());
        Ok(scene)
    }

    /// Builds a scene of one file. `text` writes the scene, given the file's name as a TOML string.
    fn of_table(path: &Path, text: &dyn Fn(&str) -> String) -> Result<Self, SceneError> {
        let name = toml::Value::from(path.file_name().unwrap_or_default().to_string_lossy().as_ref()).to_string();
        let parsed = parse_document(&text(&name), path, path.parent().unwrap_or(path));
        let mut scene = parsed.map_err(|error| SceneError::new(path, error.problem(), error.cure()))?;
        // It is afternoon wherever on the globe the file lies.
        if let Some(sun) = scene.settings.sun.as_mut().filter(|_| scene.planet.is_some()) {
            sun.direction =
                (Ellipsoid::WGS84.geodetic(scene.camera.position).level().as_quat() * sun.direction).normalize();
        }
        Ok(scene)
    }

    /// Builds a scene of a tileset, which is on the Earth if it has a place there.
    fn of_tileset(path: &Path) -> Result<Self, SceneError> {
        let mut scene = Self::of_table(path, &|file| format!("[[tileset]]\nfile = {file}"))?;
        let bounds = scene.tilesets[0].bounds;
        if bounds.distance(DVec3::ZERO) > GEOREFERENCED {
            // The ground is put beneath the tileset, which may have ground of its own.
            let tree = scene.tilesets[0].open(&scene.library).map_err(|error| SceneError::invalid(path, &error))?;
            let lowest = tree.least(|vertex| Ellipsoid::WGS84.height_and_up(vertex).0).unwrap_or_default();
            let geoid = (lowest - 0.1).clamp(-1e5, 1e5);
            scene = Self::of_table(path, &|file| format!("{EARTH}geoid = {geoid:.1}\n[[tileset]]\nfile = {file}"))?;
        }
        Ok(scene)
    }

    /// Builds a scene from a level file, with a player at its start.
    fn of_level(path: &Path) -> Result<Self, SceneError> {
        let (mut scene, invalid) = (Self::default(), |error| SceneError::invalid(path, &error));
        let mut reader = LevelLoader::new(1, &scene.library).map_err(invalid)?;
        reader.read_alone(path)?;
        let ambient = Vec3::splat(reader.ambient.unwrap_or_default().max(MIN_AMBIENT));
        scene.settings.environment = Environment { sky: ambient, horizon: 0.7 * ambient, ground: 0.4 * ambient };
        (scene.settings.sun, scene.sources, scene.warnings) = (None, reader.sources, reader.warnings);
        let camera =
            scene.add_levels(&reader.levels, reader.fixtures, true, CameraOptions::default()).map_err(invalid)?;
        let extents = scene.extents(&Default::default()).map_err(invalid)?;
        scene.camera = camera.framing(extents.into_iter().map(|it| it.1).fold(Extent::EMPTY, Extent::union), None);
        Ok(scene)
    }

    /// Builds a scene from a model, which is fixed at the origin and framed by the camera.
    fn of_model(path: &Path) -> Result<Self, SceneError> {
        let (library, invalid) = (Library::default(), |error| SceneError::invalid(path, &error));
        let mut reader = EntityReader::new(&library, path);
        let mut spawn = Spawn::model(reader.import(path.to_owned(), Convention::Native, 1.0)?).named("model");
        spawn.blueprint.animation = ClipSet::of(spawn.blueprint.model, &library).map_err(invalid)?.default_clips();
        reader.complete(&mut spawn.blueprint).map_err(invalid)?;
        Ok(Self {
            camera: CameraOptions::default().framing(spawn.extent(&library).map_err(invalid)?, None),
            // Even light and a plain backdrop show a model as its author saw it.
            settings: Settings { atmosphere: None, stars: 0.0, ..Settings::default() },
            placements: vec![EntityPlacement::new(spawn, None)],
            sources: reader.sources,
            warnings: reader.warnings,
            library,
            ..Self::default()
        })
    }
}

/// Tells a tileset from a glTF model that is also named `.json`.
fn is_tileset(path: &Path) -> bool {
    read_file(path, MAX_SCENE_BYTES).is_ok_and(|bytes| bytes.windows(14).any(|word| word == b"geometricError"))
}

fn no_such_scene(path: &Path) -> SceneError {
    let files = ["toml", "glb", "gltf", "phd"].map(|extension| path.with_extension(extension));
    let file = files.iter().find(|file| file.exists()).map(|file| file.to_string_lossy());
    let help = match file.as_deref().or_else(|| closest_match(&path.to_string_lossy(), Scene::built_in())) {
        Some(scene) => format!("did you mean `{scene}`?"),
        None => {
            format!(
                "name a .toml, .gltf, .glb or .phd file, or one of: {}",
                Vec::from_iter(Scene::built_in()).join(", ")
            )
        }
    };
    SceneError::new(path, "there is no such file or built-in scene", &help)
}

/// Loads anything that [`Scene::load`] takes, and returns a summary of it.
pub fn check(source: impl AsRef<Path>) -> Result<SceneReport, SceneError> {
    Scene::load(&source)?.report().map_err(|error| SceneError::invalid(source.as_ref(), &error))
}
