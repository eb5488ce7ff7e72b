//! An entity's table, as `[[entity]]`, `[template.NAME]`, `[player]` and commands all spell it.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use farfield_shm::coords::Convention;
use farfield_shm::wire::BlobId;
use glam::{DQuat, DVec3};

use super::shape_keys::{read_gait, read_light, read_shape};
use crate::content::craft::read_craft;
use crate::content::geometry::{count_triangles, shape_extent};
use crate::content::gltf::Imported;
use crate::content::invalid::{require, suggest};
use crate::content::source::{Value, read_keys, resolve};
use crate::content::{Blueprint, Body, Collider, Invalid, Library, SceneError, Shape, Spawn, appearance};

const BODIES: [(&str, Body); 5] = [
    ("fixed", Body::Fixed),
    ("dynamic", Body::Dynamic),
    ("kinematic", Body::Kinematic),
    ("character", Body::Character),
    ("none", Body::None),
];
const COLLIDERS: [(&str, Collider); 4] =
    [("auto", Collider::Auto), ("mesh", Collider::Mesh), ("hull", Collider::Hull), ("box", Collider::Box)];

pub(super) type Templates = BTreeMap<String, Spawn>;

impl Spawn {
    /// Reads and validates a JSON object with the keys of a scene file's `[[entity]]` table, except
    /// `repeat` and `on_terrain`. Its `model` is the name of a model in the library, or a path
    /// relative to `folder`, which is imported.
    #[doc(hidden)]
    pub fn from_json(
        json: &serde_json::Value,
        templates: &BTreeMap<String, Spawn>,
        library: &Library,
        folder: &Path,
    ) -> Result<Self, Invalid> {
        let mut reader = EntityReader::new(library, folder);
        let spawn = reader.read(Value::Json(json), templates, &[])?;
        reader.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        Ok(spawn)
    }
}

/// Reads entities, and imports each of their models once.
pub(super) struct EntityReader<'a> {
    pub library: &'a Library,
    pub folder: &'a Path,
    /// That of the tables that name none.
    pub convention: Convention,
    /// The files that were read.
    pub sources: Vec<PathBuf>,
    /// What importing left out.
    pub warnings: Vec<String>,
    models: HashMap<(String, Convention), BlobId>,
    has_triangles: HashMap<BlobId, bool>,
}

impl<'a> EntityReader<'a> {
    pub fn new(library: &'a Library, folder: &'a Path) -> Self {
        let (convention, models, has_triangles) = Default::default();
        Self { library, folder, convention, sources: Vec::new(), warnings: Vec::new(), models, has_triangles }
    }

    /// A valid entity. The table may have `other_keys` too, which are the caller's to read.
    pub fn read(&mut self, table: Value<'_>, templates: &Templates, other_keys: &[&str]) -> Result<Spawn, Invalid> {
        let mut spawn = self.read_template(table, templates, other_keys)?;
        if spawn.blueprint.body != Body::Dynamic {
            spawn.blueprint.parts = Default::default();
        }
        Ok(spawn)
    }

    /// The same, keeping its parts whatever its body, since a copy may be made dynamic.
    pub fn read_template(
        &mut self,
        table: Value<'_>,
        templates: &Templates,
        other_keys: &[&str],
    ) -> Result<Spawn, Invalid> {
        // Its parts are in its own convention.
        let own = table.convention(self.convention)?;
        let inherited = std::mem::replace(&mut self.convention, own);
        let spawn = self.read_table(table, templates, other_keys);
        self.convention = inherited;
        spawn
    }

    fn read_table(&mut self, table: Value<'_>, templates: &Templates, other_keys: &[&str]) -> Result<Spawn, Invalid> {
        let template = table.key("template", |name| find_template(name.text()?, templates))?;
        let mut spawn = template.cloned().unwrap_or_default();
        let convention = self.convention;
        let model_convention = table.key("model_convention", Value::read::<Convention>)?;
        let has_model = model_convention.is_none() || table.get("model").is_some();
        require(
            has_model,
            "model_convention",
            "has no `model` beside it",
            "move it to the table that names the model",
        )?;
        let (blueprint, mut ypr, mut aim) = (&mut spawn.blueprint, None::<DVec3>, None);
        read_keys!(table, besides other_keys, |value| {
            "template" => (),
            "convention" => (),
            "model_convention" => (),
            "animation" => (),
            "fit" => (),
            "name" => spawn.name = Some(value.text()?.to_owned()),
            "position" => spawn.position = value.point(convention)?,
            "rotation" => spawn.rotation = value.rotation(convention)?,
            "ypr" => ypr = Some(value.ypr(convention)?),
            "velocity" => spawn.velocity = value.vector(convention)?,
            "spin" => spawn.spin = value.spin(convention)?,
            "acceleration" => spawn.acceleration = value.vector(convention)?,
            "color" => spawn.color = value.color()?,
            "shape" => blueprint.shape = Some(read_shape(value, convention)?),
            "model" => {
                let model = self.model(value.text()?, model_convention.unwrap_or_default())?;
                (blueprint.model, blueprint.parts) = (Some(model), Default::default());
            },
            "collider" => blueprint.collider = value.choice(&COLLIDERS)?,
            "scale" => blueprint.scale = convention.to_native().per_axis(value.one_or_three()?.into()).into(),
            "roughness" => blueprint.surface.roughness = value.read()?,
            "metallic" => blueprint.surface.metallic = value.read()?,
            "emissive" => blueprint.surface.emissive = value.color()?,
            "checker" => blueprint.surface.checker = value.length(convention)? as f32,
            "visible" => blueprint.visible = value.read()?,
            "asset" => blueprint.asset = value.text()?.to_owned(),
            "parts" => self.parts(value, templates, blueprint)?,
            "craft" => blueprint.craft = read_craft(value)?,
            "body" => blueprint.body = value.choice(&BODIES)?,
            "mass" => blueprint.mass = value.read()?,
            "centre_of_mass" => blueprint.centre_of_mass = Some(value.vector(convention)?),
            "inertia" => blueprint.inertia = Some(value.inertia(convention)?),
            "layers" => blueprint.layers = value.read()?,
            "collides_with" => blueprint.collides_with = value.read()?,
            "friction" => blueprint.friction = value.read()?,
            "restitution" => blueprint.restitution = value.read()?,
            "drag" => blueprint.drag = value.read()?,
            "spin_drag" => blueprint.spin_drag = value.read()?,
            "can_sleep" => blueprint.can_sleep = value.read()?,
            "sensor" => blueprint.sensor = value.read()?,
            "observer" => blueprint.observer = value.read()?,
            "light" => aim = read_light(value, convention, blueprint.light.get_or_insert_default())?,
            "gait" => read_gait(value, convention, &mut blueprint.gait)?,
            "wander" => blueprint.wander = value.length(convention)?,
            "space" => spawn.space = value.text()?.into(),
            "room" => spawn.room = Some(value.text()?.to_owned()),
        })?;
        super::model_keys::read_model_keys(table, convention, &mut spawn.blueprint, self.library)?;
        let mut spawn = oriented(spawn, table.get("rotation").is_some(), ypr, aim)?;
        let valid = self.complete(&mut spawn.blueprint).and_then(|()| spawn.validate());
        valid.map(|()| spawn).map_err(|error| error.converted_from(convention))
    }

    /// Fills in what follows from the rest.
    pub fn complete(&mut self, blueprint: &mut Blueprint) -> Result<(), Invalid> {
        if blueprint.body == Body::Character {
            blueprint.shape = Some(capsule_for(blueprint.shape.as_ref())?);
        }
        match (&blueprint.shape, blueprint.model) {
            (None, None) => {
                let has_purpose = blueprint.light.is_some() || blueprint.observer;
                let cure = "give it one, such as `shape = { box = [1, 1, 1] }`, or else a `light`";
                require(has_purpose, "", "has neither a `shape` nor a `model`", cure)
            }
            (None, Some(model)) if !self.has_triangles(model)? => {
                let is_scenery = matches!(blueprint.body, Body::Fixed | Body::None);
                blueprint.body = Body::None;
                require(is_scenery, "model", "has no triangles to collide with", "give the entity a `shape` too")
            }
            _ => Ok(()),
        }
    }

    /// Imports a file, and notes what it names and what it leaves out.
    pub fn import(&mut self, path: PathBuf, convention: Convention) -> Result<BlobId, SceneError> {
        let imported = Imported::from_file(&path, convention, self.library)?;
        self.sources.push(path);
        self.sources.extend(imported.sources);
        self.warnings.extend(imported.warnings);
        Ok(imported.model)
    }

    fn model(&mut self, name: &str, convention: Convention) -> Result<BlobId, Invalid> {
        let key = (name.to_owned(), convention);
        if let Some(&model) = self.models.get(&key) {
            return Ok(model);
        }
        let model = match name.parse() {
            Ok(blob) if convention == Convention::Native => blob,
            Ok(_) => return Err(Invalid::new("", "is imported already", "leave out `model_convention`")),
            Err(_) => self.import(resolve(self.folder, name), convention).map_err(|error| error.named_by(""))?,
        };
        // Also readies what is drawn, which is slow for a large model, before any tick needs it.
        appearance(&Spawn::model(model).blueprint, self.library)
            .map_err(|error| Invalid { key: String::new(), ..error })?;
        Ok(*self.models.entry(key).or_insert(model))
    }

    fn has_triangles(&mut self, model: BlobId) -> Result<bool, Invalid> {
        if let Some(&known) = self.has_triangles.get(&model) {
            return Ok(known);
        }
        Ok(*self.has_triangles.entry(model).or_insert(count_triangles(model, self.library)? > 0))
    }
}

fn find_template<'a>(name: &str, templates: &'a Templates) -> Result<&'a Spawn, Invalid> {
    templates.get(name).ok_or_else(|| {
        let names: Vec<&str> = templates.keys().map(String::as_str).collect();
        Invalid::new("", format!("is \"{name:.60}\", and there is no such template"), suggest(name, &names))
    })
}

/// Applies whichever one of the three ways to turn an entity is given.
fn oriented(spawn: Spawn, has_rotation: bool, ypr: Option<DVec3>, aim: Option<DVec3>) -> Result<Spawn, Invalid> {
    let twice = |key| Err(Invalid::new(key, "turns an entity that another key turns too", "keep one of them"));
    match (has_rotation, ypr, aim) {
        (_, None, None) => Ok(spawn),
        (false, Some(ypr), None) => Ok(spawn.turned(ypr.x, ypr.y, ypr.z)),
        (false, None, Some(aim)) => Ok(spawn.facing(aim)),
        (.., Some(_)) => twice("light.direction"),
        (true, Some(_), None) => twice("ypr"),
    }
}

/// A character's capsule: the stock one, or the widest that is as tall as its shape and fits inside.
fn capsule_for(shape: Option<&Shape>) -> Result<Shape, Invalid> {
    let Some(shape) = shape else { return Ok(Shape::STOCK_CHARACTER) };
    shape.validate()?;
    let size = shape_extent(shape, DQuat::IDENTITY).size();
    Ok(Shape::Capsule { radius: size.min_element() / 2.0, height: size.y })
}
