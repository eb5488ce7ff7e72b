//! Finding a scene: in a file, in a bare model or level, or built in.

use std::path::Path;

use farfield_shm::coords::Convention;

use super::camera::CameraKeys;
use super::entity::EntityReader;
use super::{Placement, Scene, Settings, document};
use crate::content::invalid::nearest;
use crate::content::source::{decode_text, read_file};
use crate::content::{Library, Repertoire, SceneError, Spawn};
use crate::limits::MAX_SCENE_BYTES;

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

    /// The JSON Schema of scene files, with which editors complete them.
    pub const SCHEMA: &str = include_str!("../../../scenes/scene.schema.json");

    /// The names of the built-in scenes.
    pub fn built_in() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|scene| scene.0)
    }

    /// Loads a scene file, a `.gltf` or `.glb` model, a `.phd` level, or the built-in scene of that name.
    pub fn load(source: impl AsRef<Path>) -> Result<Self, SceneError> {
        let path = source.as_ref();
        if let Some(&(name, text)) = BUILT_IN.iter().find(|scene| path.as_os_str() == scene.0) {
            return Ok(Self { is_conformance: name == CONFORMANCE, ..document::parse(text, path, Path::new(""))? });
        }
        match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            Some("gltf" | "glb") => Self::of_model(path),
            Some("phd") => Self::of_level(path),
            Some(format @ ("obj" | "fbx" | "stl" | "ply" | "dae" | "blend" | "usd" | "usdz")) => {
                Err(SceneError::new(path, &format!(".{format} models are not read"), "export it as .glb or .gltf"))
            }
            None if !path.exists() => Err(no_such_scene(path)),
            _ => Self::of_file(path),
        }
    }

    /// Reads the text of a scene file. Its paths are relative to the current folder.
    pub fn parse(text: &str) -> Result<Self, SceneError> {
        document::parse(text.trim_start_matches('\u{feff}'), Path::new("<scene>"), Path::new(""))
    }

    fn of_file(path: &Path) -> Result<Self, SceneError> {
        let bytes = read_file(path, MAX_SCENE_BYTES)?;
        let is_toml = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
        if !is_toml && (bytes.starts_with(b"glTF") || bytes.trim_ascii_start().starts_with(b"{")) {
            return Self::of_model(path);
        }
        let mut scene = document::parse(&decode_text(path, &bytes)?, path, path.parent().unwrap_or(path))?;
        scene.sources.insert(0, path.to_owned());
        Ok(scene)
    }

    /// The model alone, fixed at the origin and framed.
    fn of_model(path: &Path) -> Result<Self, SceneError> {
        let (library, invalid) = (Library::default(), |error| SceneError::invalid(path, &error));
        let mut reader = EntityReader::new(&library, path);
        let mut spawn = Spawn::model(reader.import(path.to_owned(), Convention::Native)?).named("model");
        spawn.blueprint.animation = Repertoire::of(spawn.blueprint.model, &library).map_err(invalid)?.opening();
        reader.complete(&mut spawn.blueprint).map_err(invalid)?;
        Ok(Self {
            camera: CameraKeys::default().framing(spawn.extent(&library).map_err(invalid)?, None),
            // Even light and a plain backdrop show a model as its author saw it.
            settings: Settings { atmosphere: None, stars: 0.0, ..Settings::default() },
            placements: vec![Placement::new(spawn, None)],
            sources: reader.sources,
            warnings: reader.warnings,
            library,
            ..Self::default()
        })
    }
}

fn no_such_scene(path: &Path) -> SceneError {
    let files = ["toml", "glb", "gltf", "phd"].map(|extension| path.with_extension(extension));
    let file = files.iter().find(|file| file.exists()).map(|file| file.to_string_lossy());
    let cure = match file.as_deref().or_else(|| nearest(&path.to_string_lossy(), Scene::built_in())) {
        Some(scene) => format!("did you mean `{scene}`?"),
        None => {
            format!(
                "name a .toml, .gltf, .glb or .phd file, or one of: {}",
                Vec::from_iter(Scene::built_in()).join(", ")
            )
        }
    };
    SceneError::new(path, "there is no such file or built-in scene", &cure)
}
