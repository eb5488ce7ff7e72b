//! Describing a scene without running it.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;

use glam::DVec3;
use serde::Serialize;

use super::Scene;
use crate::content::geometry::count_triangles;
use crate::content::{Extent, Invalid, SceneError, appearance};

/// What a sound scene or model holds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Entities, with all their copies.
    pub entities: u64,
    /// The triangles that they draw at their finest.
    pub triangles: u64,
    /// Holds them all, in metres. It is all zeroes if they have no extent.
    pub bounds: Extent,
    /// What is odd or left out.
    pub warnings: Vec<String>,
}

/// Validates and describes whatever [`Scene::load`] takes.
pub fn check(source: impl AsRef<Path>) -> Result<Report, SceneError> {
    Scene::load(&source)?.report().map_err(|error| SceneError::invalid(source.as_ref(), &error))
}

impl Scene {
    fn report(self) -> Result<Report, Invalid> {
        let (mut entities, mut triangles, mut counted) = (0, 0_u64, HashMap::new());
        for placement in &self.placements {
            entities += placement.copies();
            let Some(drawn) = appearance(&placement.spawn.blueprint, &self.library)? else { continue };
            let each = match counted.get(&drawn.model) {
                Some(&each) => each,
                None => *counted.entry(drawn.model).or_insert(count_triangles(drawn.model, &self.library)?),
            };
            triangles += each * placement.copies();
        }
        let bounds = self.extents()?.into_iter().fold(Extent::EMPTY, Extent::union);
        let bounds = if bounds.is_empty() { Extent::of([DVec3::ZERO]) } else { bounds };
        Ok(Report { entities, triangles, bounds, warnings: self.warnings })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let metres = |vector: DVec3| vector.to_array().map(rounded);
        writeln!(f, "entities   {}", self.entities)?;
        writeln!(f, "triangles  {}", self.triangles)?;
        writeln!(f, "size       {} m", metres(self.bounds.size()).join(" x "))?;
        write!(f, "bounds     [{}] to [{}]", metres(self.bounds.min).join(", "), metres(self.bounds.max).join(", "))?;
        self.warnings.iter().try_for_each(|warning| write!(f, "\nwarning    {warning}"))
    }
}

/// To a hundredth of a millimetre, without trailing zeroes.
fn rounded(metres: f64) -> String {
    format!("{:.5}", metres + 0.0).trim_end_matches('0').trim_end_matches('.').to_owned()
}
