//! Reading the top level of a scene file.

use std::path::Path;

use farfield_shm::coords::Convention;
use glam::DVec3;
use toml::de::{DeTable, DeValue};

use super::entity::EntityReader;
use super::entity_placement::{place_on_surface, read_placement, read_templates, read_unnamed};
use super::joint::read_joint;
use super::planet_maps::read_planet;
use super::scatter::read_scatter;
use super::space::read_space;
use super::syntax_error::syntax_error;
use super::template_copy_limit::check_copied_points;
use super::terrain::read_terrain;
use super::tileset::read_tileset;
use super::value::{Value, locate, read_keys};
use crate::content::error::{at_most, require};
use crate::content::keys::{
    Key, PlacementKey, PlayerKey, ScatterEntityKey, ScatterKey, SceneKey, SceneSpaceKey, SpaceKey, WorldKey,
};
use crate::content::scene::{CameraOptions, camera_space, check_names, check_scatters, lint_scene};
use crate::content::spec::{EARTH_GM, EARTH_J2};
use crate::content::{
    EntityPlacement, Invalid, Landscape, Library, LightKind, Planet, Scene, SceneError, SpaceSpec, model_lights,
};
use crate::limits::{MAX_TILESETS, MAX_WARNINGS};
use std::collections::BTreeSet;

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
        SceneKey::Planet => scene.planet = Some(read_planet(value, reader)?),
        SceneKey::Camera => camera = CameraOptions::read(value, convention)?,
        SceneKey::Template => scene.templates = read_templates(value, reader)?,
        SceneKey::Terrain => {
            ground = Some(read_terrain(value, convention, reader.folder, reader.library, &mut reader.sources)?);
        },
        // Read separately.
        SceneKey::Format | SceneKey::Convention | SceneKey::Space | SceneKey::Level => (),
        SceneKey::Entity | SceneKey::Joint | SceneKey::Player | SceneKey::Scatter | SceneKey::Tileset => (),
    })?;
    scene.terrain = ground.map(|ground| ground.terrain().clone());
    let world = root.get(SceneKey::World);
    let is_weightless = [WorldKey::Gm, WorldKey::Gravity].iter().all(|&key| world.and_then(|it| it.get(key)).is_none());
    if is_weightless && scene.planet.as_ref().is_some_and(Planet::is_earth) {
        let has_j2 = world.and_then(|world| world.get(WorldKey::J2)).is_some();
        let settings = &mut scene.settings;
        (settings.gm, settings.j2, settings.gravity) =
            (EARTH_GM, if has_j2 { settings.j2 } else { EARTH_J2 }, DVec3::ZERO);
    }
    scene.root_oblateness()?;
    let gravity = scene.settings.gravity;
    scene.spaces = root.key(SceneKey::Space, |tables| read_spaces(tables, gravity, reader))?.unwrap_or_default();
    scene.apply_date();
    let terrains = scene.terrains()?;
    let read_one = |table| read_tileset(table, &scene, &terrains, reader);
    scene.tilesets = root.key(SceneKey::Tileset, |tables| tables.one_or_many(read_one))?.unwrap_or_default();
    at_most("tileset", scene.tilesets.len(), MAX_TILESETS, "tables")?;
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

    let has_sun =
        |model| model_lights(model, &scene.library).iter().any(|(.., light)| light.kind == LightKind::Directional);
    let models = BTreeSet::from_iter(scene.placements.iter().filter_map(|placement| placement.spawn.blueprint.model));
    let has_lights =
        scene.placements.iter().any(|it| it.spawn.blueprint.light.is_some()) || models.into_iter().any(has_sun);
    if has_lights && root.get(SceneKey::World).and_then(|world| world.get(WorldKey::Sun)).is_none() {
        scene.settings.sun = None;
    }
    scene.choose_sky(root.get(SceneKey::World));
    let space = camera_space(&scene, &camera)?;
    let framed_bounds = scene.framed_bounds(space, camera.follow.as_deref(), &terrains)?;
    camera.space = Some(space.into());
    let (land, camera) = (terrains.get(&space), camera.mounted_on(&scene.placements));
    let planet = land.and_then(Landscape::planet);
    let camera = camera.on_planet(planet, planet.and_then(|planet| scene.place_of_interest(space, planet)))?;
    scene.camera = camera.framing(framed_bounds, land.and_then(Landscape::ground));
    Ok(scene)
}

fn require_format(value: Value<'_>) -> Result<(), Invalid> {
    let format: u32 = value.read()?;
    let problem = format!("is {format}, which is not supported by this version of Farfield");
    require(format == 1, "", &problem, "use `format = 1`, or a newer Farfield")
}

fn read_spaces(tables: Value<'_>, gravity: DVec3, reader: &mut EntityReader<'_>) -> Result<Vec<SpaceSpec>, Invalid> {
    tables.items(|table| {
        let name = table.key(SpaceKey::Name, Value::text)?.unwrap_or_default();
        let space = read_space(table, reader.convention, gravity, SceneSpaceKey::TABLE, Some(reader))
            .map_err(|error| error.of_space(name))?;
        let (convention, folder, library) =
            (table.convention(SpaceKey::Convention, reader.convention)?, reader.folder, reader.library);
        let ground = table.key(SceneSpaceKey::Terrain, |table| {
            read_terrain(table, convention, folder, library, &mut reader.sources)
        })?;
        let terrain = ground.as_ref().map(|ground| ground.terrain().clone());
        let space = SpaceSpec { terrain, ..space };
        space.validate().map(|()| space)
    })
}
