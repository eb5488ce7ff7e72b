//! The saved form of entities.

use std::sync::Arc;

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::{BlobId, EntityId};
use glam::{DQuat, DVec3, Vec3};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Save;
use crate::content::Blueprint;
use crate::physics::{Motion, Pose};
use crate::state::components::{Components, component_list};
use crate::state::entities::{Entity, EntityKind, EntityKinds};

saved_struct! {
    struct SavedPose for Pose {
        position: DVec3 = position,
        rotation: DQuat = rotation,
    }

    struct SavedMotion for Motion {
        pose: SavedPose = pose,
        velocity: DVec3 = velocity,
        spin: DVec3 = spin,
    }
}

macro_rules! define_saved_entity {
    ($($field:ident, $variant:ident: $type:ty = $key:literal,)*) => {
        /// Fields that have their default values are left out.
        #[derive(Serialize, Deserialize)]
        struct SavedEntity {
            id: EntityId,
            /// An index into the batch's blueprints.
            kind: usize,
            #[serde(default, skip_serializing_if = "Option::is_none")]
            name: Option<Arc<str>>,
            #[serde(default, skip_serializing_if = "is_default")]
            space: SpaceId,
            motion: SavedMotion,
            #[serde(default = "unit_scale", skip_serializing_if = "is_unit_scale")]
            stretch: DVec3,
            color: Vec3,
            #[serde(default, skip_serializing_if = "is_default")]
            acceleration: DVec3,
            $(
                #[serde(rename = $key, default, skip_serializing_if = "Option::is_none")]
                $field: Option<Box<<$type as Save>::Saved>>,
            )*
            #[serde(default, skip_serializing_if = "is_default")]
            discontinuity: u16,
            #[serde(default, skip_serializing_if = "is_default")]
            asleep: bool,
            #[serde(default, skip_serializing_if = "is_default")]
            set_aside: bool,
        }

        impl SavedEntity {
            fn of(entity: &Entity, kind: usize) -> Self {
                Self {
                    id: entity.id,
                    kind,
                    name: entity.name.clone(),
                    space: entity.space,
                    motion: entity.motion.save(),
                    stretch: entity.scale,
                    color: entity.color,
                    acceleration: entity.acceleration,
                    $($field: entity.components.$field.save().map(Box::new),)*
                    discontinuity: entity.discontinuity,
                    asleep: entity.asleep,
                    set_aside: entity.set_aside,
                }
            }

            fn load(self, kind: Arc<EntityKind>) -> Result<Entity, String> {
                Ok(Entity {
                    id: self.id,
                    kind,
                    name: self.name,
                    space: self.space,
                    motion: Save::load(self.motion)?,
                    scale: self.stretch,
                    color: self.color,
                    acceleration: self.acceleration,
                    components: Components { $($field: Save::load(self.$field.map(|saved| *saved))?,)* },
                    discontinuity: self.discontinuity,
                    asleep: self.asleep,
                    set_aside: self.set_aside,
                })
            }
        }
    };
}
component_list!(define_saved_entity);

/// A batch of entities, with each of their blueprints written once. Loading it needs nothing else but their models.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedEntities {
    blueprints: Vec<Blueprint>,
    entities: Vec<SavedEntity>,
}

impl SavedEntities {
    pub fn of(entities: &[Entity]) -> Self {
        let (mut blueprints, mut indices) = (Vec::new(), FxHashMap::default());
        let save = |entity: &Entity| {
            let index = *indices.entry(entity.kind.digest).or_insert_with(|| {
                blueprints.push(entity.kind.blueprint.clone());
                blueprints.len() - 1
            });
            SavedEntity::of(entity, index)
        };
        let entities = entities.iter().map(save).collect();
        Self { blueprints, entities }
    }

    pub fn models(&self) -> impl Iterator<Item = BlobId> {
        self.blueprints.iter().filter_map(|blueprint| blueprint.model)
    }

    pub fn load(self, kinds: &EntityKinds) -> Result<Vec<Entity>, String> {
        let kinds: Result<Vec<_>, _> = self.blueprints.iter().map(|blueprint| kinds.of(blueprint)).collect();
        let kinds = kinds.map_err(|error| error.to_string())?;
        let is_sound = |entity: &Entity| {
            entity.components.mass.as_ref().is_none_or(|mass| mass.is_sound())
                && entity
                    .components
                    .equipment
                    .as_ref()
                    .is_none_or(|it| it.fits(entity.kind.blueprint.equipment.as_deref()))
                && entity.motion.is_finite()
                && entity.scale.is_finite()
        };
        let load = |saved: SavedEntity| {
            let (id, kind) = (saved.id, kinds.get(saved.kind).cloned());
            let entity = kind.map(|kind| saved.load(kind)).transpose()?;
            entity.filter(is_sound).ok_or_else(|| format!("the record of entity {id} is damaged"))
        };
        self.entities.into_iter().map(load).collect()
    }
}

/// Whether a field can be left out. It compares bytes, since −0 equals 0 but has another hash.
fn is_default<T: Default + Serialize>(value: &T) -> bool {
    let (mut own, mut default) = ([0; 32], [0; 32]);
    let own = postcard::to_slice(value, &mut own);
    own.is_ok() && own == postcard::to_slice(&T::default(), &mut default)
}

fn unit_scale() -> DVec3 {
    DVec3::ONE
}

fn is_unit_scale(scale: &DVec3) -> bool {
    *scale == DVec3::ONE
}
