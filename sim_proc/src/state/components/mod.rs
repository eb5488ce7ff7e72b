//! Components: the optional parts of an entity's state.
//!
//! [`component_list`] is the only place that names them all. The entity's record, its digest, its saved form, its
//! transfer between spaces and the table's index of each component are generated from it. Undo and freezing copy the
//! record whole. A component that lacks a [`Component`] or a [`Save`](crate::state::save_format::Save)
//! implementation doesn't compile.

mod animation;
mod attached;
mod character;
mod component;
mod equipment;
mod external_force;
mod flight_plan;
mod orbit;
mod overrides;
mod room;

pub(crate) use animation::{Animation, AnimationLayer};
pub(crate) use attached::Attached;
pub use character::Steering;
pub(crate) use character::{CharacterState, Route, WanderState};
pub(crate) use component::{Component, ComponentContext, SpaceChange};
pub(crate) use equipment::{Canopy, Docking, EquipmentState, WaterBox};
pub(crate) use external_force::ExternalForce;
pub use flight_plan::{Burn, FlightPlan, Target};
pub(crate) use orbit::{KeplerOrbit, PlaceInGroup};
pub(crate) use overrides::Values;
pub(crate) use room::RoomState;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::error::WorldError;

/// Calls a macro with every component: its field, its [`ComponentType`], its type, and its key in a save.
///
/// A key is part of the save format, so it never changes. Types are given by their full paths, and large ones are
/// boxed.
macro_rules! component_list {
    ($callback:ident) => {
        $callback! {
            external_force, ExternalForce: Box<crate::state::components::ExternalForce> = "load",
            character, Character: Box<crate::state::components::CharacterState> = "walker",
            orbit, Orbit: Box<crate::state::components::KeplerOrbit> = "coast",
            room, Room: Box<crate::state::components::RoomState> = "indoors",
            game_data, GameData: crate::state::GameData = "data",
            animation, Animation: std::sync::Arc<crate::state::components::Animation> = "animation",
            mass, Mass: Box<crate::content::MassProperties> = "mass",
            collision_filter, CollisionFilter: [crate::content::LayerMask; 2] = "filter",
            observer, Observer: bool = "observer",
            attached, Attached: Box<crate::state::components::Attached> = "attached",
            values, Values: crate::state::components::Values = "values",
            equipment, Equipment: Box<crate::state::components::EquipmentState> = "equipment",
            water, Water: crate::state::components::WaterBox = "water",
            flight_plan, FlightPlan: Box<crate::state::components::FlightPlan> = "flight_plan",
        }
    };
}
pub(in crate::state) use component_list;

macro_rules! define_components {
    ($($field:ident, $variant:ident: $type:ty = $key:literal,)*) => {
        /// The components of one entity.
        #[derive(Clone, Debug, Default)]
        pub(crate) struct Components {
            $(pub $field: Option<$type>,)*
        }

        /// Names a component, to ask the table which entities have it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum ComponentType {
            $($variant,)*
        }

        impl ComponentType {
            pub const COUNT: usize = [$($key),*].len();
        }

        impl Components {
            /// Which components are present, indexed by [`ComponentType`].
            pub fn presence(&self) -> [bool; ComponentType::COUNT] {
                let mut present = [false; ComponentType::COUNT];
                $(present[ComponentType::$variant as usize] = self.$field.is_some();)*
                present
            }

            /// A hash of the components that are present. Adding a row to the list changes no existing entity's.
            pub fn digest(&self) -> u64 {
                let digests = [$(self.$field.as_ref().map(|it| xxh3_64_with_seed($key.as_bytes(), it.digest())),)*];
                digests.into_iter().flatten().fold(0, u64::wrapping_add)
            }

            /// Converts each component for an entity that has been transferred to another space.
            pub fn change_space(&mut self, change: &SpaceChange) {
                $(self.$field = self.$field.take().and_then(|component| component.change_space(change));)*
            }

            /// Checks the components of an entity that comes from a save.
            pub fn validate(&self, context: &ComponentContext<'_>) -> Result<(), WorldError> {
                $(self.$field.iter().try_for_each(|component| component.validate(context))?;)*
                Ok(())
            }
        }
    };
}
component_list!(define_components);
