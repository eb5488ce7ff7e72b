//! Reading the entity keys that `[[entity]]`, `[template.NAME]`, `[player]` and commands share.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use farfield_shm::coords::{Convention, rotation_from_ypr};
use farfield_shm::wire::BlobId;
use glam::{DQuat, DVec3};

use super::equipment::{read_equipment, read_optional};
use super::fluid::read_water;
use super::light_gait_craft::{read_craft, read_gait, read_light};
use super::model::read_model_keys;
use super::shape::read_shape;
use super::value::{Value, read_keys};
use crate::content::assets::{ImportedModel, count_triangles, resolve};
use crate::content::error::{require, suggest, within};
use crate::content::keys::{BODIES, COLLIDERS, EntityKey, Key, TableSpec};
use crate::content::spec::shape_extent;
use crate::content::{Blueprint, Body, Invalid, Library, SceneError, Shape, Spawn, appearance};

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
        let spawn = reader.read(Value::Json(json), templates, EntityKey::TABLE)?;
        reader.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        Ok(spawn)
    }
}

/// Reads entities, and imports each of their models once.
pub(super) struct EntityReader<'a> {
    pub library: &'a Library,
    pub folder: &'a Path,
    /// The convention of tables that don't give their own.
    pub convention: Convention,
    /// The files that were read.
    pub sources: Vec<PathBuf>,
    /// The warnings from importing models.
    pub warnings: Vec<String>,
    models: HashMap<(String, Convention, u32), BlobId>,
    has_triangles: HashMap<BlobId, bool>,
}

impl<'a> EntityReader<'a> {
    pub fn new(library: &'a Library, folder: &'a Path) -> Self {
        let (convention, models, has_triangles) = Default::default();
        Self { library, folder, convention, sources: Vec::new(), warnings: Vec::new(), models, has_triangles }
    }

    /// Reads and validates an entity. `spec` is the kind of table, which may have more keys for the caller to read.
    pub fn read(&mut self, table: Value<'_>, templates: &Templates, spec: &TableSpec) -> Result<Spawn, Invalid> {
        let mut spawn = self.read_template(table, templates, spec)?;
        if spawn.blueprint.body != Body::Dynamic {
            spawn.blueprint.parts = Default::default();
        }
        Ok(spawn)
    }

    /// Like [`read`](Self::read), but keeps the parts whatever the body, because a copy may be made dynamic.
    pub fn read_template(
        &mut self,
        table: Value<'_>,
        templates: &Templates,
        spec: &TableSpec,
    ) -> Result<Spawn, Invalid> {
        // The entity's parts inherit its convention.
        let own = table.convention(EntityKey::Convention, self.convention)?;
        let inherited = std::mem::replace(&mut self.convention, own);
        let spawn = self.read_table(table, templates, spec);
        self.convention = inherited;
        spawn
    }

    fn read_table(&mut self, table: Value<'_>, templates: &Templates, spec: &TableSpec) -> Result<Spawn, Invalid> {
        let template = table.key(EntityKey::Template, |name| find_template(name.text()?, templates))?;
        let mut spawn = template.cloned().unwrap_or_default();
        let convention = self.convention;
        let model_convention = table.key(EntityKey::ModelConvention, Value::read::<Convention>)?;
        let lights = table
            .key(EntityKey::ModelLights, |it| it.read().map(|on: bool| u8::from(on).into()).or_else(|_| it.read()))?;
        within("model_lights", lights.unwrap_or(1.0_f32), 0.0..=1e9)?;
        for key in [EntityKey::ModelConvention, EntityKey::ModelLights] {
            let has_model = table.get(key).is_none() || table.get(EntityKey::Model).is_some();
            require(has_model, key.name(), "has no `model` beside it", "move it to the table that names the model")?;
        }
        let (blueprint, mut ypr, mut aim) = (&mut spawn.blueprint, None::<DVec3>, None);
        read_keys!(table, in spec, |value| {
            EntityKey::Name => spawn.name = Some(value.text()?.to_owned()),
            EntityKey::Position => (spawn.position, spawn.geodetic) = (value.point(convention)?, None),
            EntityKey::EnuVelocity => spawn.enu_velocity = value.read()?,
            EntityKey::Rotation => spawn.rotation = value.rotation(convention)?,
            EntityKey::Ypr => ypr = Some(value.ypr(convention)?),
            EntityKey::Velocity => (spawn.velocity, spawn.enu_velocity) = (value.vector(convention)?, None),
            EntityKey::Spin => spawn.spin = value.spin(convention)?,
            EntityKey::Acceleration => spawn.acceleration = value.vector(convention)?,
            EntityKey::Color => spawn.color = value.color()?,
            EntityKey::Shape => blueprint.shape = Some(read_shape(value, convention)?),
            EntityKey::Model => {
                let model = self.model(value.text()?, model_convention.unwrap_or_default(), lights.unwrap_or(1.0))?;
                (blueprint.model, blueprint.parts) = (Some(model), Default::default());
            },
            EntityKey::Collider => blueprint.collider = value.choice(&COLLIDERS)?,
            EntityKey::Scale => blueprint.scale = convention.to_native().per_axis(value.one_or_three()?.into()).into(),
            EntityKey::Roughness => blueprint.surface.roughness = value.read()?,
            EntityKey::Metallic => blueprint.surface.metallic = value.read()?,
            EntityKey::Emissive => blueprint.surface.emissive = value.color()?,
            EntityKey::Checker => blueprint.surface.checker = value.length(convention)? as f32,
            EntityKey::Visible => blueprint.visible = value.read()?,
            EntityKey::Asset => blueprint.asset = value.text()?.to_owned(),
            EntityKey::Parts => self.parts(value, templates, blueprint)?,
            EntityKey::Craft => blueprint.craft = read_craft(value)?,
            EntityKey::Body => blueprint.body = value.choice(&BODIES)?,
            EntityKey::Mass => blueprint.mass = value.read()?,
            EntityKey::CentreOfMass => blueprint.centre_of_mass = Some(value.vector(convention)?),
            EntityKey::Inertia => blueprint.inertia = Some(value.inertia(convention)?),
            EntityKey::Layers => blueprint.layers = value.read()?,
            EntityKey::CollidesWith => blueprint.collides_with = value.read()?,
            EntityKey::Friction => blueprint.friction = value.read()?,
            EntityKey::Restitution => blueprint.restitution = value.read()?,
            EntityKey::Drag => blueprint.drag = value.read()?,
            EntityKey::SpinDrag => blueprint.spin_drag = value.read()?,
            EntityKey::CanSleep => blueprint.can_sleep = value.read()?,
            EntityKey::Sensor => blueprint.sensor = value.read()?,
            EntityKey::Observer => blueprint.observer = value.read()?,
            EntityKey::Light => aim = read_light(value, convention, blueprint.light.get_or_insert_default())?,
            EntityKey::Gait => read_gait(value, convention, &mut blueprint.gait)?,
            EntityKey::Wander => blueprint.wander = value.length(convention)?,
            EntityKey::DragArea => blueprint.drag_area = value.read()?,
            EntityKey::Water => read_optional(value, convention, &mut blueprint.water, |it, axes, water| read_water(it, axes, water))?,
            EntityKey::Space => spawn.space = value.text()?.into(),
            EntityKey::Room => spawn.room = Some(value.text()?.to_owned()),
            // Read separately.
            EntityKey::Template | EntityKey::Convention | EntityKey::ModelConvention => (),
            EntityKey::Animation | EntityKey::Fit | EntityKey::ModelLights | EntityKey::Geodetic | EntityKey::Heading => (),
            EntityKey::Wheels | EntityKey::Wings | EntityKey::Thrusters | EntityKey::Tank | EntityKey::Parachute => (),
            EntityKey::ReactionWheel | EntityKey::Decoupler | EntityKey::DockingPort | EntityKey::Seat => (),
            EntityKey::Controls => (),
        })?;
        read_equipment(table, convention, blueprint)?;
        if blueprint.water.is_some() && table.get(EntityKey::Body).is_none() {
            blueprint.body = Body::None;
        }
        read_model_keys(table, convention, &mut spawn.blueprint, self.library)?;
        let mut spawn = oriented(spawn, table.get(EntityKey::Rotation).is_some(), ypr, aim)?;
        if let Some((place, heading)) =
            table.geodetic_and_heading([EntityKey::Geodetic, EntityKey::Heading, EntityKey::Position])?
        {
            (spawn.geodetic, spawn.rotation) =
                (Some(place), rotation_from_ypr(heading.to_radians(), 0.0, 0.0) * spawn.rotation);
        }
        let has_both = table.get(EntityKey::EnuVelocity).and(table.get(EntityKey::Velocity)).is_some();
        require(!has_both, "enu_velocity", "can't be given with `velocity`", "keep one or the other")?;
        let valid = self.complete(&mut spawn.blueprint).and_then(|()| spawn.validate());
        valid.map(|()| spawn).map_err(|error| error.converted_from(convention))
    }

    /// Fills in a character's capsule, and checks that the entity has something to draw or to collide with.
    pub fn complete(&mut self, blueprint: &mut Blueprint) -> Result<(), Invalid> {
        if blueprint.body == Body::Character {
            blueprint.shape = Some(capsule_for(blueprint.shape.as_ref())?);
        }
        match (&blueprint.shape, blueprint.model) {
            (None, None) => {
                let has_purpose = blueprint.light.is_some() || blueprint.observer;
                let help = "give it one, such as `shape = { box = [1, 1, 1] }`, or else a `light`";
                require(has_purpose, "", "has neither a `shape` nor a `model`", help)
            }
            (None, Some(model)) if !self.has_triangles(model)? => {
                let is_scenery = matches!(blueprint.body, Body::Fixed | Body::None);
                blueprint.body = Body::None;
                require(is_scenery, "model", "has no triangles to collide with", "give the entity a `shape` too")
            }
            _ => Ok(()),
        }
    }

    /// Imports a model, and records the files that it names and its warnings.
    pub fn import(&mut self, path: PathBuf, convention: Convention, lights: f32) -> Result<BlobId, SceneError> {
        let imported = ImportedModel::from_file(&path, convention, lights, self.library)?;
        self.sources.push(path);
        self.sources.extend(imported.sources);
        self.warnings.extend(imported.warnings);
        Ok(imported.model)
    }

    fn model(&mut self, name: &str, convention: Convention, lights: f32) -> Result<BlobId, Invalid> {
        let key = (name.to_owned(), convention, lights.to_bits());
        if let Some(&model) = self.models.get(&key) {
            return Ok(model);
        }
        let model = match name.parse() {
            Ok(blob) if convention == Convention::Native && lights == 1.0 => blob,
            Ok(_) => {
                return Err(Invalid::new("", "is imported already", "leave out `model_convention` and `model_lights`"));
            }
            Err(_) => {
                self.import(resolve(self.folder, name), convention, lights).map_err(|error| error.named_by(""))?
            }
        };
        // This also generates the LODs, which is slow for a large model, before any tick needs them.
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

/// Applies whichever one of `rotation`, `ypr` and `light.direction` is given.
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

/// Returns a character's capsule: the default one, or the widest that is as tall as its shape and fits inside it.
fn capsule_for(shape: Option<&Shape>) -> Result<Shape, Invalid> {
    let Some(shape) = shape else { return Ok(Shape::DEFAULT_CHARACTER) };
    shape.validate()?;
    let size = shape_extent(shape, DQuat::IDENTITY).size();
    Ok(Shape::Capsule { radius: size.min_element() / 2.0, height: size.y })
}
