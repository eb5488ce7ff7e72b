//! Reading the top level of a scene file.

use std::path::Path;

use farfield_shm::coords::{Convention, SpaceId};
use glam::DVec3;
use toml::de::{DeTable, DeValue};

use super::entity::EntityReader;
use super::entity_placement::{place_on_surface, read_placement, read_templates, read_unnamed};
use super::joint::read_joint;
use super::scatter::read_scatter;
use super::space::read_space;
use super::syntax_error::syntax_error;
use super::template_copy_limit::check_copied_points;
use super::terrain::read_terrain;
use super::value::{Value, locate, read_keys};
use crate::content::error::require;
use crate::content::keys::{
    Key, PlacementKey, PlayerKey, ScatterEntityKey, ScatterKey, SceneKey, SceneSpaceKey, SpaceKey, WorldKey,
};
use crate::content::scene::{CameraOptions, TerrainsBySpace, camera_space, check_names, check_scatters, lint_scene};
use crate::content::{EntityPlacement, Invalid, Library, Scene, SceneError, SpaceSpec};
use crate::limits::MAX_WARNINGS;

/// Parses the `text` of a scene file. Errors call the file `name`, and paths in it are relative to `folder`.
pub(super) fn parse_document(text: &str, name: &Path, folder: &Path) -> Result<Scene, SceneError> {
    let root = DeValue::Table(DeTable::parse(text).map_err(|error| syntax_error(&error, text, name))?.into_inner());
    let placed = |mut invalid: Invalid| {
        let span = locate(&root, &invalid.key);
        // The line number identifies an entity better than its index does.
        if let Some((_, key)) = invalid.key.strip_prefix("entity[").and_then(|key| key.split_once(']')) {
            invalid.key = key.strip_prefix('.').unwrap_or("[[entity]]").to_owned();
        }
        let error = SceneError::invalid(name, &invalid);
        span.into_iter().fold(error, |error, span| error.at(text, span))
    };
    let library = Library::default();
    let mut reader = EntityReader::new(&library, folder);
    let mut scene = read_scene(Value::Toml(&root), &mut reader).map_err(placed)?;

    let lints = lint_scene(&scene);
    let count = reader.warnings.len() + lints.len();
    let lints = lints.into_iter().map(|lint| placed(lint).summary());
    scene.warnings = reader.warnings.into_iter().chain(lints).take(MAX_WARNINGS).collect();
    scene.warnings.extend((count > MAX_WARNINGS).then(|| format!("and {} more warnings", count - MAX_WARNINGS)));
    scene.sources = reader.sources;
    Ok(scene)
}

fn read_scene(root: Value<'_>, reader: &mut EntityReader<'_>) -> Result<Scene, Invalid> {
    // The format is checked first, so that a newer file isn't refused for a key that its format added.
    root.key(SceneKey::Format, require_format)?;
    let convention = root.convention(SceneKey::Convention, Convention::Native)?;
    reader.convention = convention;
    let mut scene = Scene { library: reader.library.clone(), ..Scene::default() };
    let (mut camera, mut ground) = (CameraOptions::default(), None);
    read_keys!(root, |value| {
        SceneKey::World => scene.settings = value.read()?,
        SceneKey::Planet => scene.planet = value.read()?,
        SceneKey::Camera => camera = CameraOptions::read(value, convention)?,
        SceneKey::Template => scene.templates = read_templates(value, reader)?,
        SceneKey::Terrain => {
            ground = Some(read_terrain(value, convention, reader.folder, reader.library, &mut reader.sources)?);
        },
        // Read separately.
        SceneKey::Format | SceneKey::Convention | SceneKey::Space | SceneKey::Level => (),
        SceneKey::Entity | SceneKey::Joint | SceneKey::Player | SceneKey::Scatter => (),
    })?;
    scene.terrain = ground.as_ref().map(|ground| ground.terrain().clone());
    let mut terrains = TerrainsBySpace::from_iter(ground.map(|ground| (SpaceId::ROOT, ground)));
    let gravity = scene.settings.gravity;
    scene.spaces =
        root.key(SceneKey::Space, |tables| read_spaces(tables, gravity, &mut terrains, reader))?.unwrap_or_default();
    for (name, template) in &scene.templates {
        scene.find_space(&format!("template.{name}.space"), &template.space)?;
    }
    let templates = &scene.templates;
    check_copied_points(root, templates)?;
    scene.player = root.key(SceneKey::Player, |table| {
        let placement = EntityPlacement::new(read_unnamed(table, templates, PlayerKey::TABLE, reader)?, None);
        Ok(place_on_surface(placement, table, PlayerKey::OnTerrain, &scene, &terrains)?.spawn)
    })?;
    let read_entity = |table| {
        place_on_surface(read_placement(table, templates, reader)?, table, PlacementKey::OnTerrain, &scene, &terrains)
    };
    scene.placements = root.key(SceneKey::Entity, |tables| tables.items(read_entity))?.unwrap_or_default();
    let read_joint = |table| read_joint(table, convention);
    scene.joints = root.key(SceneKey::Joint, |tables| tables.items(read_joint))?.unwrap_or_default();
    let mut indices = 0..;
    let read_one = |table: Value<'_>| {
        let space = scene
            .find_space("space", &table.key(ScatterKey::Space, Value::text)?.map(Into::into).unwrap_or_default())?;
        let surroundings = (scene.settings.cell_size, terrains.get(&space), reader.library);
        let index = indices.next().unwrap_or_default();
        read_scatter(table, convention, index, surroundings, |table| {
            let spawn = read_unnamed(table, templates, ScatterEntityKey::TABLE, reader)?;
            let help = "leave it out, or use `repeat` or a map's `put` indoors";
            require(spawn.room.is_none(), "room", "can't be used in a scatter, which is outdoors", help).map(|()| spawn)
        })
    };
    scene.scatters = root.key(SceneKey::Scatter, |tables| tables.items(read_one))?.unwrap_or_default();
    let mut camera = scene.read_levels(root, reader, camera)?;
    check_names(&scene.placements, camera.follow.as_deref())?;
    scene.validate()?;
    check_scatters(&scene)?;
    scene.bound_spaces(&terrains)?;

    let has_lights = scene.placements.iter().any(|placement| placement.spawn.blueprint.light.is_some());
    if has_lights && root.get(SceneKey::World).and_then(|world| world.get(WorldKey::Sun)).is_none() {
        scene.settings.sun = None;
    }
    scene.choose_sky(root.get(SceneKey::World));
    let space = camera_space(&scene, &camera)?;
    let framed_bounds = scene.framed_bounds(space, camera.follow.as_deref(), &terrains)?;
    camera.space = Some(space.into());
    scene.camera = camera.mounted_on(&scene.placements).framing(framed_bounds, terrains.get(&space));
    Ok(scene)
}

fn require_format(value: Value<'_>) -> Result<(), Invalid> {
    let format: u32 = value.read()?;
    let problem = format!("is {format}, which is not supported by this version of Farfield");
    require(format == 1, "", &problem, "use `format = 1`, or a newer Farfield")
}

/// Reads the spaces, and adds their terrains to `terrains`.
fn read_spaces(
    tables: Value<'_>,
    gravity: DVec3,
    terrains: &mut TerrainsBySpace,
    reader: &mut EntityReader<'_>,
) -> Result<Vec<SpaceSpec>, Invalid> {
    let mut id = SpaceId::ROOT;
    tables.items(|table| {
        id.0 += 1;
        let name = table.key(SpaceKey::Name, Value::text)?.unwrap_or_default();
        let space = read_space(table, reader.convention, gravity, SceneSpaceKey::TABLE)
            .map_err(|error| error.of_space(name))?;
        let (convention, folder, library) =
            (table.convention(SpaceKey::Convention, reader.convention)?, reader.folder, reader.library);
        let ground = table.key(SceneSpaceKey::Terrain, |table| {
            read_terrain(table, convention, folder, library, &mut reader.sources)
        })?;
        let terrain = ground.as_ref().map(|ground| ground.terrain().clone());
        terrains.extend(ground.map(|ground| (id, ground)));
        let space = SpaceSpec { terrain, ..space };
        space.validate().map(|()| space)
    })
}
