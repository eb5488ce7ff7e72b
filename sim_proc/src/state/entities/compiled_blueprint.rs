//! Compiles a blueprint into its collision shape, appearance and bounds, once for all the entities that share it.

use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use farfield_shm::wire::Look;
use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

use crate::content::{
    Appearance, Blueprint, ClipSet, Extent, Invalid, Library, Light, MassProperties, Wheel, appearance, model_lights,
};
use crate::physics::loads::{Displacement, DragModel};
use crate::physics::{CollisionShape, Pose};
use crate::state::components::Animation;
use crate::state::error::WorldError;

/// What all entities of one blueprint share.
#[derive(Debug)]
pub(crate) struct EntityKind {
    pub blueprint: Blueprint,
    pub digest: u64,
    pub solid: Option<CollisionShape>,
    /// In its own axes. Without a solid they are those of a 1 m cube of 1 kg, but for what the blueprint gives.
    pub mass: MassProperties,
    /// Absent if it isn't drawn.
    pub art: Option<(Look, Appearance)>,
    /// The bounding box of the collision shape and the model, in the entity's own axes.
    pub bounds: Extent,
    pub clip_set: ClipSet,
    /// The position, direction and description of each light in the model that is drawn, before any scale.
    pub model_lights: Vec<(Vec3, Vec3, Light)>,
    /// What its entities play until they are told otherwise.
    pub animation: Option<Arc<Animation>>,
    /// What is drawn for its wheels, and for its parachute.
    pub wheel: Option<Arc<EntityKind>>,
    pub parachute: Option<Arc<EntityKind>>,
    drag: OnceLock<DragModel>,
    displacement: OnceLock<Displacement>,
}

impl EntityKind {
    /// Returns whether it or its model has a light that reaches everywhere.
    pub fn has_sun(&self) -> bool {
        self.blueprint.is_sun() || self.model_lights.iter().any(|(.., light)| light.is_sun())
    }

    /// The drag of its collider.
    pub fn drag(&self) -> &DragModel {
        let solid = self.solid.as_ref().map(|solid| (solid, Pose::default()));
        self.drag.get_or_init(|| DragModel::of(solid.as_slice(), solid.map_or(self.bounds, |it| it.0.bounds)))
    }

    /// The volume of its collider.
    pub fn displacement(&self) -> &Displacement {
        self.displacement.get_or_init(|| self.solid.as_ref().map(Displacement::of).unwrap_or_default())
    }
}

/// Gives equal blueprints one [`EntityKind`], for as long as any entity has it. Clones share one table.
#[derive(Clone, Debug)]
pub(crate) struct EntityKinds {
    pub library: Library,
    known: Arc<Mutex<FxHashMap<u128, Weak<EntityKind>>>>,
}

impl EntityKinds {
    pub fn new(library: Library) -> Self {
        Self { library, known: Arc::default() }
    }

    pub fn of(&self, blueprint: &Blueprint) -> Result<Arc<EntityKind>, WorldError> {
        let known = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let key = xxh3_128(&blueprint.key());
        if let Some(kind) = known().get(&key).and_then(Weak::upgrade) {
            return Ok(kind);
        }
        let kind = Arc::new(self.make(blueprint, key as u64)?);
        let mut known = known();
        if known.len() == known.capacity() {
            known.retain(|_, kind| kind.strong_count() > 0);
        }
        known.insert(key, Arc::downgrade(&kind));
        Ok(kind)
    }

    fn make(&self, blueprint: &Blueprint, digest: u64) -> Result<EntityKind, WorldError> {
        blueprint.validate()?;
        let (solid, mass) = CollisionShape::of(blueprint, &self.library).map_err(WorldError::Invalid)?;
        let art = appearance(blueprint, &self.library)?.filter(|_| blueprint.visible);
        let art = art.and_then(|art| Some((Look::new(art.model, &blueprint.asset)?, art)));
        let parts = solid.iter().map(|solid| solid.bounds).chain(art.map(|(_, art)| art.bounds.into()));
        let parts = parts.chain(blueprint.wheels().iter().map(Wheel::extent));
        let bounds = parts.fold(Extent::around(DVec3::ZERO, 0.0), Extent::union);
        let clip_set = ClipSet::of(blueprint.model, &self.library)?;
        let animation = Animation::default().toward(&blueprint.animation, &clip_set.clips, 0.0, (0, 0.0))?;
        let animation = (!blueprint.animation.is_empty()).then(|| Arc::new(animation));
        let fitting = |is_fitted: bool, of: fn(&Library) -> Result<Blueprint, Invalid>| {
            (is_fitted && blueprint.visible).then(|| self.of(&of(&self.library)?)).transpose()
        };
        let wheel = fitting(blueprint.wheels().iter().any(|wheel| wheel.visible), Blueprint::of_wheel)?;
        let parachute =
            fitting(blueprint.equipment.as_ref().is_some_and(|it| it.parachute.is_some()), Blueprint::of_parachute)?;
        let drawn = blueprint.model.filter(|_| art.is_some());
        let model_lights = drawn.map(|model| model_lights(model, &self.library)).unwrap_or_default();
        let (blueprint, (drag, displacement)) = (blueprint.clone(), Default::default());
        Ok(EntityKind {
            blueprint,
            digest,
            solid,
            mass,
            art,
            bounds,
            clip_set,
            model_lights,
            animation,
            wheel,
            parachute,
            drag,
            displacement,
        })
    }
}
