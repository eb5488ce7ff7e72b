//! A game's own data, held as CBOR so that it describes itself.

use std::sync::Arc;

use ciborium::Value;
use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use xxhash_rust::xxh3::xxh3_64;

use super::GameResult;

/// One encoded value. Clones share the bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct GameData {
    bytes: Arc<[u8]>,
    pub digest: u64,
}

impl GameData {
    pub fn of(value: &impl Serialize) -> Result<Self, String> {
        let mut bytes = Vec::new();
        ciborium::into_writer(value, &mut bytes).map_err(|error| error.to_string())?;
        Ok(Self::from_bytes(&bytes))
    }

    fn from_bytes(bytes: &[u8]) -> Self {
        Self { bytes: bytes.into(), digest: xxh3_64(bytes) }
    }

    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    /// Decodes it. Fields that the type has gained since it was written take their default values.
    pub fn read<T: DeserializeOwned + Serialize + Default>(&self) -> Result<T, String> {
        ciborium::from_reader(&*self.bytes).or_else(|error| {
            let filled = || {
                let mut stored: Value = ciborium::from_reader(&*self.bytes).ok()?;
                fill(&mut stored, Value::serialized(&T::default()).ok()?);
                stored.deserialized().ok()
            };
            filled().ok_or_else(|| describe_cbor_error(error))
        })
    }
}

/// Gives `stored` each field that it lacks and `defaults` has, at every depth.
fn fill(stored: &mut Value, defaults: Value) {
    let (Value::Map(fields), Value::Map(defaults)) = (stored, defaults) else { return };
    // An enum is a map of one entry, and must not gain its default's variant beside its own.
    let is_variant = fields.len() == 1 && defaults.len() == 1;
    for (key, default) in defaults {
        match fields.iter_mut().find(|(name, _)| *name == key) {
            Some((_, field)) => fill(field, default),
            None if !is_variant => fields.push((key, default)),
            None => {}
        }
    }
}

/// A decoding error without ciborium's debug formatting.
pub(crate) fn describe_cbor_error(error: ciborium::de::Error<std::io::Error>) -> String {
    match error {
        ciborium::de::Error::Semantic(_, message) => message,
        ciborium::de::Error::Syntax(offset) => format!("it is not CBOR at byte {offset}"),
        ciborium::de::Error::Io(_) => "it is cut short".into(),
        ciborium::de::Error::RecursionLimitExceeded => "it is nested too deeply".into(),
    }
}

impl Serialize for GameData {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.bytes)
    }
}

impl<'de> Deserialize<'de> for GameData {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = Value::deserialize(deserializer)?.into_bytes();
        bytes
            .map(|bytes| Self::from_bytes(&bytes))
            .map_err(|_| de::Error::custom("a game's data must be a byte string"))
    }
}

/// The state that an earlier version of a game saved. See [`Game::migrate`](crate::world::Game::migrate).
#[derive(Clone, Debug)]
pub struct Stored {
    pub(crate) version: u32,
    pub(crate) data: GameData,
}

impl Stored {
    /// The [`Game::VERSION`](crate::world::Game::VERSION) that wrote it.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// Reads it as `T`, which is usually a copy of the game's type as it was then. Fields that it
    /// lacks take their values from `T::default()`.
    pub fn read<T: DeserializeOwned + Serialize + Default>(&self) -> GameResult<T> {
        Ok(self.data.read()?)
    }
}
