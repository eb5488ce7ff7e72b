//! The feature table of a b3dm or i3dm file: where its model is, or its instances are.

use farfield_shm::coords::Ellipsoid;
use glam::{DAffine3, DMat3, DVec2, DVec3};
use serde_json::{Map, Value};

use super::folder::{malformed, take};
use crate::content::Invalid;
use crate::content::error::at_most;
use crate::limits::MAX_TILE_INSTANCES;

/// The transform from the axes of 3D Tiles, where Z is up or north, to Farfield's.
pub(super) const FROM_Z_UP: DMat3 = DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y);

pub(super) struct FeatureTable<'a> {
    json: Map<String, Value>,
    binary: &'a [u8],
}

/// The type of the numbers in the table's binary part.
#[derive(Clone, Copy)]
enum Number {
    Float,
    /// Of 16 bits, read as a fraction from 0 to 1.
    Quantized,
    Count,
}

impl<'a> FeatureTable<'a> {
    pub fn parse(json: &[u8], binary: &'a [u8]) -> Result<Self, Invalid> {
        let text = &json[..json.iter().rposition(|byte| !b" \0".contains(byte)).map_or(0, |last| last + 1)];
        let json = if text.is_empty() { Ok(Map::new()) } else { serde_json::from_slice(text) };
        Ok(Self {
            json: json.map_err(|error| malformed(format!("has a feature table that is not valid ({error})")))?,
            binary,
        })
    }

    /// Returns `count` numbers of a property, if the table has it.
    fn numbers(&self, name: &str, kind: Number, count: usize) -> Result<Option<Vec<f64>>, Invalid> {
        let Some(value) = self.json.get(name) else { return Ok(None) };
        let wrong = || malformed(format!("has a {name} that is not {count} finite numbers"));
        let numbers = if let Some(offset) = value.get("byteOffset") {
            let (mut rest, size) = (self.binary, if matches!(kind, Number::Quantized) { 2 } else { 4 });
            take(&mut rest, offset.as_f64().ok_or_else(wrong)? as u64, name)?;
            let bytes = take(&mut rest, size * count as u64, name)?;
            match kind {
                Number::Float => bytes.as_chunks().0.iter().map(|&it| f32::from_le_bytes(it).into()).collect(),
                Number::Count => bytes.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it).into()).collect(),
                Number::Quantized => {
                    bytes.as_chunks().0.iter().map(|&it| f64::from(u16::from_le_bytes(it)) / 65_535.0).collect()
                }
            }
        } else {
            let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            items.iter().map(Value::as_f64).collect::<Option<Vec<_>>>().ok_or_else(wrong)?
        };
        if numbers.len() == count && numbers.iter().all(|it| it.is_finite()) { Ok(Some(numbers)) } else { Err(wrong()) }
    }

    fn vectors(&self, name: &str, kind: Number, count: usize) -> Result<Option<Vec<DVec3>>, Invalid> {
        Ok(self.numbers(name, kind, 3 * count)?.map(|all| all.chunks(3).map(DVec3::from_slice).collect()))
    }

    fn vector(&self, name: &str) -> Result<Option<DVec3>, Invalid> {
        Ok(self.vectors(name, Number::Float, 1)?.map(|only| only[0]))
    }

    /// Returns the point that its positions are measured from.
    pub fn centre(&self) -> Result<DVec3, Invalid> {
        Ok(self.vector("RTC_CENTER")?.unwrap_or_default())
    }

    fn directions(&self, name: &str, count: usize) -> Result<Option<Vec<DVec3>>, Invalid> {
        let packed = self.numbers(&format!("{name}_OCT32P"), Number::Quantized, 2 * count)?;
        let unpacked =
            packed.map(|all| all.chunks(2).map(|pair| from_octahedron(DVec2::from_slice(pair) * 2.0 - 1.0)).collect());
        Ok(self.vectors(name, Number::Float, count)?.or(unpacked))
    }

    /// Returns the transform of each instance, in the tile's coordinates.
    pub fn instances(&self) -> Result<Vec<DAffine3>, Invalid> {
        let missing = |name: &str| malformed(format!("has no {name}"));
        let count =
            self.numbers("INSTANCES_LENGTH", Number::Count, 1)?.ok_or_else(|| missing("INSTANCES_LENGTH"))?[0] as usize;
        at_most("", count, MAX_TILE_INSTANCES, "instances")?;
        let positions = match self.vectors("POSITION", Number::Float, count)? {
            Some(positions) => positions,
            None => {
                let fractions =
                    self.vectors("POSITION_QUANTIZED", Number::Quantized, count)?.ok_or_else(|| missing("POSITION"))?;
                let [offset, scale] = ["QUANTIZED_VOLUME_OFFSET", "QUANTIZED_VOLUME_SCALE"]
                    .map(|name| self.vector(name)?.ok_or_else(|| missing(name)));
                let (offset, scale) = (offset?, scale?);
                fractions.into_iter().map(|fraction| offset + fraction * scale).collect()
            }
        };
        let (centre, axes) =
            (self.centre()?, self.directions("NORMAL_RIGHT", count)?.zip(self.directions("NORMAL_UP", count)?));
        let (scales, stretches) =
            (self.numbers("SCALE", Number::Float, count)?, self.vectors("SCALE_NON_UNIFORM", Number::Float, count)?);
        let is_level = self.json.get("EAST_NORTH_UP") == Some(&Value::Bool(true));
        let instance = |(index, position): (usize, DVec3)| {
            let rotation = match &axes {
                Some((rights, ups)) => {
                    let [right, up] = [rights[index], ups[index]].map(DVec3::normalize_or_zero);
                    DMat3::from_cols(right, up, right.cross(up))
                }
                None if is_level => {
                    FROM_Z_UP.transpose() * Ellipsoid::WGS84.geodetic(FROM_Z_UP * (centre + position)).east_north_up()
                }
                None => DMat3::IDENTITY,
            };
            let scale =
                scales.as_ref().map_or(1.0, |all| all[index]) * stretches.as_ref().map_or(DVec3::ONE, |all| all[index]);
            DAffine3::from_mat3_translation(rotation * DMat3::from_diagonal(scale), centre + position)
        };
        Ok(positions.into_iter().enumerate().map(instance).collect())
    }
}

/// Decodes an octahedral unit vector.
fn from_octahedron(point: DVec2) -> DVec3 {
    let z = 1.0 - point.abs().element_sum();
    let folded = (1.0 - DVec2::new(point.y, point.x).abs()).copysign(point);
    (if z < 0.0 { folded } else { point }).extend(z)
}
