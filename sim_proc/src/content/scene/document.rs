//! The top level of a scene file.

use std::path::Path;

use farfield_shm::coords::{Convention, SpaceId};
use glam::DVec3;
use toml::de::{DeTable, DeValue};

use super::camera::CameraKeys;
use super::checks::check_names;
use super::entity::{EntityReader, Templates};
use super::joints::read_joint;
use super::spaces::Grounds;
use super::spread::{check_copied_points, check_scatters};
use super::syntax::syntax_error;
use super::{Placement, Repeat, Scene, lint};
use crate::content::invalid::require;
use crate::content::rules::validate_name;
use crate::content::scatter::read_scatter;
use crate::content::source::{Value, locate, read_keys};
use crate::content::space::read_space;
use crate::content::terrain::read_terrain;
use crate::content::{Extent, Invalid, Library, SceneError, SpaceRef, SpaceSpec, Spawn};
use crate::limits::MAX_WARNINGS;

/// Reads the `text` of a scene file. Errors call it `name`, and its paths are relative to `folder`.
pub(super) fn parse(text: &str, name: &Path, folder: &Path) -> Result<Scene, SceneError> {
    let root = DeValue::Table(DeTable::parse(text).map_err(|error| syntax_error(&error, text, name))?.into_inner());
    let placed = |mut invalid: Invalid| {
        let span = locate(&root, &invalid.key);
        // The line says which entity it is better than a count of tables does.
        if let Some((_, key)) = invalid.key.strip_prefix("entity[").and_then(|key| key.split_once(']')) {
            invalid.key = key.strip_prefix('.').unwrap_or("[[entity]]").to_owned();
        }
        let error = SceneError::invalid(name, &invalid);
        span.into_iter().fold(error, |error, span| error.at(text, span))
    };
    let library = Library::default();
    let mut reader = EntityReader::new(&library, folder);
    let mut scene = read_scene(Value::Toml(&root), &mut reader).map_err(placed)?;

    let oddities = lint::oddities(&scene);
    let count = reader.warnings.len() + oddities.len();
    let oddities = oddities.into_iter().map(|oddity| placed(oddity).summary());
    scene.warnings = reader.warnings.into_iter().chain(oddities).take(MAX_WARNINGS).collect();
    scene.warnings.extend((count > MAX_WARNINGS).then(|| format!("and {} more warnings", count - MAX_WARNINGS)));
    scene.sources = reader.sources;
    Ok(scene)
}

fn read_scene(root: Value<'_>, reader: &mut EntityReader<'_>) -> Result<Scene, Invalid> {
    // A newer format is named as such, before any key that it added.
    root.key("format", require_format)?;
    let convention = root.convention(Convention::Native)?;
    reader.convention = convention;
    let mut scene = Scene { library: reader.library.clone(), ..Scene::default() };
    let (mut camera, mut ground) = (CameraKeys::default(), None);
    read_keys!(root, besides &["format", "convention", "space", "level", "entity", "joint", "player", "scatter"], |value| {
        "world" => scene.settings = value.read()?,
        "planet" => scene.planet = value.read()?,
        "camera" => camera = CameraKeys::read(value, convention)?,
        "template" => scene.templates = read_templates(value, reader)?,
        "terrain" => ground = Some(read_terrain(value, convention, reader.folder, reader.library, &mut reader.sources)?),
    })?;
    scene.terrain = ground.as_ref().map(|ground| ground.terrain().clone());
    let mut grounds = Grounds::from_iter(ground.map(|ground| (SpaceId::ROOT, ground)));
    let gravity = scene.settings.gravity;
    scene.spaces = root.key("space", |tables| read_spaces(tables, gravity, &mut grounds, reader))?.unwrap_or_default();
    for (name, template) in &scene.templates {
        scene.find_space(&format!("template.{name}.space"), &template.space)?;
    }
    let templates = &scene.templates;
    check_copied_points(root, templates)?;
    scene.player = root.key("player", |table| {
        let placement = Placement::new(read_unnamed(table, templates, &["on_terrain"], reader)?, None);
        Ok(stood(placement, table, &scene, &grounds)?.spawn)
    })?;
    let read_entity = |table| stood(read_placement(table, templates, reader)?, table, &scene, &grounds);
    scene.placements = root.key("entity", |tables| tables.items(read_entity))?.unwrap_or_default();
    let read_joint = |table| read_joint(table, convention);
    scene.joints = root.key("joint", |tables| tables.items(read_joint))?.unwrap_or_default();
    let mut indices = 0..;
    let read_one = |table: Value<'_>| {
        let space = scene.find_space("space", &table.key("space", Value::text)?.map(Into::into).unwrap_or_default())?;
        let surroundings = (scene.settings.cell_size, grounds.get(&space), reader.library);
        let index = indices.next().unwrap_or_default();
        read_scatter(table, convention, index, surroundings, |table, other_keys| {
            let spawn = read_unnamed(table, templates, other_keys, reader)?;
            let cure = "leave it out, or use `repeat` or a map's `put` indoors";
            require(spawn.room.is_none(), "room", "can't be used in a scatter, which is outdoors", cure).map(|()| spawn)
        })
    };
    scene.scatters = root.key("scatter", |tables| tables.items(read_one))?.unwrap_or_default();
    let mut camera = scene.read_levels(root, reader, camera)?;
    check_names(&scene.placements, camera.follow.as_deref())?;
    scene.validate()?;
    check_scatters(&scene)?;
    scene.bound_spaces(&grounds)?;

    let has_lights = scene.placements.iter().any(|placement| placement.spawn.blueprint.light.is_some());
    if has_lights && root.get("world").and_then(|world| world.get("sun")).is_none() {
        scene.settings.sun = None;
    }
    scene.choose_sky(root.get("world"));
    let space = camera_space(&scene, &camera)?;
    let subject = scene.subject(space, camera.follow.as_deref(), &grounds)?;
    camera.space = Some(space.into());
    scene.camera = camera.mounted_on(&scene.placements).framing(subject, grounds.get(&space));
    Ok(scene)
}

fn require_format(value: Value<'_>) -> Result<(), Invalid> {
    let format: u32 = value.read()?;
    let problem = format!("is {format}, which is not supported by this version of Farfield");
    require(format == 1, "", &problem, "use `format = 1`, or a newer Farfield")
}

/// Reads the spaces, and adds their terrains to `grounds`.
fn read_spaces(
    tables: Value<'_>,
    gravity: DVec3,
    grounds: &mut Grounds,
    reader: &mut EntityReader<'_>,
) -> Result<Vec<SpaceSpec>, Invalid> {
    let mut id = SpaceId::ROOT;
    tables.items(|table| {
        id.0 += 1;
        let name = table.key("name", Value::text)?.unwrap_or_default();
        let space =
            read_space(table, reader.convention, gravity, &["terrain"]).map_err(|error| error.of_space(name))?;
        let (convention, folder, library) = (table.convention(reader.convention)?, reader.folder, reader.library);
        let ground =
            table.key("terrain", |table| read_terrain(table, convention, folder, library, &mut reader.sources))?;
        let terrain = ground.as_ref().map(|ground| ground.terrain().clone());
        grounds.extend(ground.map(|ground| (id, ground)));
        let space = SpaceSpec { terrain, ..space };
        space.validate().map(|()| space)
    })
}

/// The space that the camera names, or that of what it follows. One that is left to frame the scene
/// goes where the entities are.
fn camera_space(scene: &Scene, camera: &CameraKeys) -> Result<SpaceId, Invalid> {
    let singles = scene.placements.iter().filter(|placement| placement.repeat.is_none()).map(|it| &it.spawn);
    let followed = singles.filter(|spawn| spawn.name.is_some()).find(|spawn| spawn.name == camera.follow);
    if let Some(followed) = followed {
        let agrees = camera.space.as_ref().is_none_or(|space| *space == followed.space);
        let cure = format!("leave it out, or make it \"{}\"", followed.space);
        require(agrees, "camera.space", "is not the space of the entity that it follows", &cure)?;
        return scene.find_space("camera.follow", &followed.space);
    }
    let (root, mut peopled) = (SpaceRef::default(), scene.placements.iter().map(|placement| &placement.spawn.space));
    let stays = camera.is_placed()
        || scene.terrain.is_some()
        || scene.planet.is_some()
        || peopled.clone().any(|space| *space == root);
    scene.find_space("camera.space", camera.space.as_ref().or(peopled.next().filter(|_| !stays)).unwrap_or(&root))
}

fn read_templates(tables: Value<'_>, reader: &mut EntityReader<'_>) -> Result<Templates, Invalid> {
    let mut templates = Templates::new();
    tables.each_key(|name, table| {
        validate_name(name).map_err(|error| Invalid { key: String::new(), ..error })?;
        let is_own = table.get("template").is_none();
        require(is_own, "template", "can't be used in a template", "write out the keys that it would bring")?;
        require_unnamed(table)?;
        templates.insert(name.to_owned(), reader.read_template(table, &Templates::new(), &[])?);
        Ok(())
    })?;
    Ok(templates)
}

/// An entity of which there may be many.
fn read_unnamed(
    table: Value<'_>,
    templates: &Templates,
    other_keys: &[&str],
    reader: &mut EntityReader<'_>,
) -> Result<Spawn, Invalid> {
    require_unnamed(table)?;
    reader.read(table, templates, other_keys)
}

fn require_unnamed(table: Value<'_>) -> Result<(), Invalid> {
    require(table.get("name").is_none(), "name", "would be shared by many entities", "leave it out")
}

fn read_placement(
    table: Value<'_>,
    templates: &Templates,
    reader: &mut EntityReader<'_>,
) -> Result<Placement, Invalid> {
    let spawn = reader.read(table, templates, &["repeat", "on_terrain"])?;
    let convention = table.convention(reader.convention)?;
    let repeat = table.key("repeat", |table| {
        let size = spawn.extent(reader.library)?.size().max(DVec3::ZERO);
        let to_native = convention.to_native();
        // Unless told otherwise, copies run the way that the table's own axes do.
        let mut repeat = Repeat { count: [1; 3], step: size * to_native.direction(DVec3::ONE) };
        read_keys!(table, |value| {
            "count" => repeat.count = to_native.per_axis(value.read()?),
            "step" => repeat.step = to_native.vector(value.one_or_three()?),
        })?;
        Ok(repeat)
    })?;
    repeat.map_or(Ok(()), |repeat| repeat.validate(spawn.position))?;
    Ok(Placement::new(spawn, repeat))
}

/// Stands a placement's lowest point on the terrain, plus its own height, if its table says so.
fn stood(mut placement: Placement, table: Value<'_>, scene: &Scene, grounds: &Grounds) -> Result<Placement, Invalid> {
    let space = scene.find_space("space", &placement.spawn.space)?;
    if table.key("on_terrain", Value::read)? != Some(true) {
        return Ok(placement);
    }
    if let Some(globe) = scene.globe(space)? {
        require(placement.repeat.is_none(), "repeat", "can't follow the curve of a planet", "place each by itself")?;
        return Ok(Placement::new(globe.stood(placement.spawn, &scene.library)?, None));
    }
    let missing = || Invalid::new("on_terrain", "has no terrain to stand on", "add a [terrain] or [planet] table");
    let ground = grounds.get(&space).ok_or_else(missing)?;
    let Extent { min, max } = placement.span(None);
    let is_over_land = [min, max].iter().all(|end| ground.height_at(end.x, end.z).is_some());
    require(is_over_land, "on_terrain", "is set for a place beyond the terrain's edge", "move it onto the terrain")?;
    let extent = placement.spawn.extent(&scene.library)?;
    placement.spawn.position.y -= if extent.is_empty() { 0.0 } else { extent.min.y };
    placement.on_terrain = true;
    if placement.repeat.is_none() {
        placement = Placement::new(Spawn { position: placement.position(0, Some(ground)), ..placement.spawn }, None);
    }
    placement.spawn.validate().map(|()| placement)
}
