//! Converts between the running world's types and their saved forms.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use farfield_shm::{coords, wire};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{content, physics, state};

/// A type that has a saved form.
pub(crate) trait Save: Sized {
    type Saved: Serialize + DeserializeOwned;

    fn save(&self) -> Self::Saved;

    /// The error says how the saved value is damaged.
    fn load(saved: Self::Saved) -> Result<Self, String>;
}

/// Defines a saved struct, and implements [`Save`] for the running type that it stands for. Each field is written as
/// `name_in_the_save: SavedType = field_of_the_running_type`.
macro_rules! saved_struct {
    ($($(#[$attribute:meta])* struct $saved:ident for $running:ident {
        $($(#[$field_attribute:meta])* $name:ident: $type:ty = $field:ident,)*
    })*) => {$(
        #[derive(serde::Serialize, serde::Deserialize)]
        $(#[$attribute])*
        pub(crate) struct $saved {
            $($(#[$field_attribute])* $name: $type,)*
        }

        impl Save for $running {
            type Saved = $saved;

            fn save(&self) -> $saved {
                $saved { $($name: self.$field.save(),)* }
            }

            fn load(saved: $saved) -> Result<Self, String> {
                Ok(Self { $($field: Save::load(saved.$name)?,)* })
            }
        }
    )*};
}

/// Gives public types their saved form as their serde form, so that a game can keep them in its own state.
macro_rules! serde_as_saved {
    ($($running:ty),*) => {$(
        impl serde::Serialize for $running {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                self.save().serialize(serializer)
            }
        }

        impl<'de> serde::Deserialize<'de> for $running {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Self::load(serde::Deserialize::deserialize(deserializer)?).map_err(serde::de::Error::custom)
            }
        }
    )*};
}

/// Lists the types that are their own saved form. Their serde form is public API, or is pinned where they are defined.
macro_rules! saved_as_they_are {
    ($($type:ty,)*) => {$(
        impl Save for $type {
            type Saved = Self;

            fn save(&self) -> Self {
                self.clone()
            }

            fn load(saved: Self) -> Result<Self, String> {
                Ok(saved)
            }
        }
    )*};
}

saved_as_they_are! {
    bool, u8, u16, u32, u64, f64, String, Arc<str>, glam::DQuat, glam::DVec2, glam::DVec3, glam::Vec3,
    coords::Cell, coords::CellSize, coords::GridPosition, coords::Placement, coords::SpaceId,
    wire::BlobId, wire::Datum, wire::EntityId, wire::PlayerId, wire::RoomId,
    content::AirModel, content::VehicleControls, content::Extent, content::Flips, content::Joint, content::LayerMask, content::Level, content::MassProperties, content::Motor,
    content::EntityPlacement, content::Planet, content::random::Random, content::RoomLayers, content::Scatter,
    content::SceneCamera, content::Settings, content::Spawn, content::Terrain,
    content::Oblateness, content::Tileset, content::TwoLineElements, physics::JointId,
    state::Behaviour, state::Camera, state::FlightPlan, state::Event, state::GameData, state::Shortfall, state::Steering,
}

/// Implements [`Save`] for pointers, which are saved as what they point to.
macro_rules! saved_pointers {
    ($($pointer:ident),*) => {$(
        impl<T: Save> Save for $pointer<T> {
            type Saved = T::Saved;

            fn save(&self) -> T::Saved {
                T::save(self)
            }

            fn load(saved: T::Saved) -> Result<Self, String> {
                T::load(saved).map(Self::new)
            }
        }
    )*};
}
saved_pointers!(Arc, Box);

/// Implements [`Save`] for collections, which are saved as lists.
macro_rules! saved_lists {
    ($($list:ident $(: $bound:ident)?),*) => {$(
        impl<T: Save $(+ $bound)?> Save for $list<T> {
            type Saved = Vec<T::Saved>;

            fn save(&self) -> Self::Saved {
                self.iter().map(T::save).collect()
            }

            fn load(saved: Self::Saved) -> Result<Self, String> {
                saved.into_iter().map(T::load).collect()
            }
        }
    )*};
}
saved_lists!(Vec, VecDeque, BTreeSet: Ord);

impl<T: Save> Save for Option<T> {
    type Saved = Option<T::Saved>;

    fn save(&self) -> Self::Saved {
        self.as_ref().map(T::save)
    }

    fn load(saved: Self::Saved) -> Result<Self, String> {
        saved.map(T::load).transpose()
    }
}

impl<A: Save, B: Save> Save for (A, B) {
    type Saved = (A::Saved, B::Saved);

    fn save(&self) -> Self::Saved {
        (self.0.save(), self.1.save())
    }

    fn load((a, b): Self::Saved) -> Result<Self, String> {
        Ok((A::load(a)?, B::load(b)?))
    }
}

impl<T: Save, const N: usize> Save for [T; N]
where
    [T::Saved; N]: Serialize + DeserializeOwned,
{
    type Saved = [T::Saved; N];

    fn save(&self) -> Self::Saved {
        self.each_ref().map(T::save)
    }

    fn load(saved: Self::Saved) -> Result<Self, String> {
        let loaded = saved.map(T::load);
        match loaded.iter().find_map(|item| item.as_ref().err()) {
            Some(error) => Err(error.clone()),
            None => Ok(loaded.map(|item| item.expect("none is an error"))),
        }
    }
}

impl<K: Save<Saved: Ord> + Ord, V: Save> Save for BTreeMap<K, V> {
    type Saved = BTreeMap<K::Saved, V::Saved>;

    fn save(&self) -> Self::Saved {
        self.iter().map(|(key, value)| (key.save(), value.save())).collect()
    }

    fn load(saved: Self::Saved) -> Result<Self, String> {
        saved.into_iter().map(<(K, V)>::load).collect()
    }
}
