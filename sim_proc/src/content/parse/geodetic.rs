//! Reading places on a planet. They are in degrees and metres, whatever a table's convention.

use farfield_shm::coords::Geodetic;

use super::value::{FromValue, Value};
use crate::content::Invalid;
use crate::content::error::{require, validate_geodetic, within};
use crate::content::keys::Key;

impl FromValue for Geodetic {
    fn from_value(value: Value<'_>) -> Result<Self, Invalid> {
        let place = match value.read::<Vec<f64>>()?[..] {
            [latitude, longitude] => Self::new(latitude, longitude, 0.0),
            [latitude, longitude, height] => Self::new(latitude, longitude, height),
            _ => return Err(Invalid::new("", "must have 2 or 3 numbers", "write [latitude, longitude, height]")),
        };
        validate_geodetic(place).map(|()| place).map_err(|error| Invalid { key: String::new(), ..error })
    }
}

impl Value<'_> {
    /// Reads a table's `geodetic` and `heading`, and refuses a `position` beside them.
    pub fn geodetic_and_heading<K: Key>(
        self,
        [geodetic, heading, position]: [K; 3],
    ) -> Result<Option<(Geodetic, f64)>, Invalid> {
        let (place, degrees) = (self.key(geodetic, Value::read)?, self.key(heading, Value::read::<f64>)?);
        within("heading", degrees.unwrap_or_default(), -360.0..=360.0)?;
        require(place.is_some() || degrees.is_none(), "heading", "has no `geodetic` beside it", "give one")?;
        let is_alone = place.is_none() || self.get(position).is_none();
        require(is_alone, "geodetic", "can't be given with `position`", "keep one or the other")?;
        Ok(place.map(|place| (place, degrees.unwrap_or_default())))
    }
}
