//! Describing a scene without running it.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::path::Path;

use farfield_shm::coords::SpaceId;
use glam::DVec3;
use serde::Serialize;

use super::{Placement, Scene};
use crate::content::geometry::count_triangles;
use crate::content::{Extent, Heights, Invalid, LevelReport, Levels, Repertoire, Scatter, SceneError, appearance};

/// What a sound scene, model or level holds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Entities, with all their copies.
    pub entities: u64,
    /// The triangles that they and a height map draw at their finest. A scatter of several kinds
    /// counts what it has on average.
    pub triangles: u64,
    /// Holds those in the camera's space, in metres. It is all zeroes if they have no extent.
    pub bounds: Extent,
    /// Its spaces, besides the root.
    pub spaces: usize,
    /// Whether it also has terrain or a scatter without bounds, which the other fields leave out.
    pub endless: bool,
    /// Its rooms, if it has any levels.
    #[serde(flatten)]
    pub levels: Option<LevelReport>,
    /// The names of the clips that its entities' models have.
    pub clips: BTreeSet<String>,
    /// What is odd or left out.
    pub warnings: Vec<String>,
}

/// Validates and describes whatever [`Scene::load`] takes.
pub fn check(source: impl AsRef<Path>) -> Result<Report, SceneError> {
    Scene::load(&source)?.report().map_err(|error| SceneError::invalid(source.as_ref(), &error))
}

impl Scene {
    fn report(self) -> Result<Report, Invalid> {
        let placed = self.placements.iter().map(|placement| (&placement.spawn, placement.copies() as f64));
        let (mut triangles, mut counted) = (0.0, HashMap::new());
        for (spawn, copies) in placed.chain(self.scatters.iter().flat_map(Scatter::expected_counts)) {
            let Some(drawn) = appearance(&spawn.blueprint, &self.library)? else { continue };
            let each = match counted.get(&drawn.model) {
                Some(&each) => each,
                None => *counted.entry(drawn.model).or_insert(count_triangles(drawn.model, &self.library)?),
            };
            triangles += each as f64 * copies;
        }
        let (grounds, mut triangles) = (self.grounds()?, triangles.round() as u64);
        let mut extents = self.extents(&grounds)?;
        for (&space, ground) in &grounds {
            if let Heights::Map(map) = ground.terrain().heights {
                triangles += 2 * u64::from(map.columns - 1) * u64::from(map.rows - 1);
                extents.push((space, ground.extent()));
            }
        }
        let shown = self.space_id(&self.camera.space).unwrap_or(SpaceId::ROOT);
        let extents = extents.into_iter().filter(|&(space, _)| space == shown).map(|(_, extent)| extent);
        let planet = self.globe(shown)?.map(|globe| globe.extent());
        let bounds = extents.chain(planet).fold(Extent::EMPTY, Extent::union);
        let scattered = self.scatters.iter().map(Scatter::total);
        let mut clips = BTreeSet::new();
        for &model in counted.keys() {
            clips.extend(Repertoire::of(Some(model), &self.library)?.clips.iter().map(|clip| clip.name().to_owned()));
        }
        Ok(Report {
            clips,
            entities: self.placements.iter().map(Placement::copies).chain(scattered.clone().flatten()).sum(),
            triangles,
            bounds: if bounds.is_empty() { Extent::of([DVec3::ZERO]) } else { bounds },
            endless: grounds.values().any(|ground| !ground.is_bounded())
                || scattered.clone().any(|total| total.is_none()),
            spaces: self.spaces.len(),
            levels: Levels::open(&self.levels, &self.library)?.report(),
            warnings: self.warnings,
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let metres = |vector: DVec3| vector.to_array().map(rounded);
        writeln!(f, "entities   {}", self.entities)?;
        writeln!(f, "triangles  {}", self.triangles)?;
        writeln!(f, "size       {} m", metres(self.bounds.size()).join(" x "))?;
        write!(f, "bounds     [{}] to [{}]", metres(self.bounds.min).join(", "), metres(self.bounds.max).join(", "))?;
        if self.spaces > 0 {
            write!(f, "\nspaces     {}, and the root", self.spaces)?;
        }
        if let Some(LevelReport { rooms, portals, start }) = &self.levels {
            write!(f, "\nrooms      {rooms}\nportals    {portals}")?;
            if let Some(start) = start {
                write!(f, "\nstart      [{}] in room {}", metres(start.position).join(", "), start.name)?;
            }
        }
        if !self.clips.is_empty() {
            write!(f, "\nclips      {}", Vec::from_iter(self.clips.iter().map(String::as_str)).join(", "))?;
        }
        if self.endless {
            write!(f, "\nbesides    terrain or scatter without bounds")?;
        }
        self.warnings.iter().try_for_each(|warning| write!(f, "\nwarning    {warning}"))
    }
}

/// To a hundredth of a millimetre, without trailing zeroes.
fn rounded(metres: f64) -> String {
    format!("{:.5}", metres + 0.0).trim_end_matches('0').trim_end_matches('.').to_owned()
}
