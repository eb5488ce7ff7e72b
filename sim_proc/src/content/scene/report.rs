//! The summary of a scene that `farfield check` prints.

use std::collections::{BTreeSet, HashMap};
use std::fmt;

use farfield_shm::coords::SpaceId;
use glam::DVec3;
use serde::Serialize;

use super::description::Scene;
use super::repeated_entities::EntityPlacement;
use crate::content::assets::count_triangles;
use crate::content::level::LevelReport;
use crate::content::spec::HeightSource;
use crate::content::{ClipSet, Extent, Invalid, Landscape, Levels, Scatter, appearance};

/// A summary of a valid scene, model or level.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SceneReport {
    /// The number of entities, including all copies.
    #[serde(rename = "entities")]
    pub entities: u64,
    /// The number of triangles in the finest LODs of the entities, the tilesets and any height map. A scatter of several kinds
    /// counts its expected number.
    #[serde(rename = "triangles")]
    pub triangles: u64,
    /// The bounds of everything in the camera's space, in metres. They are all zero if there is nothing to bound.
    #[serde(rename = "bounds")]
    pub bounds: Extent,
    /// The number of spaces besides the root.
    #[serde(rename = "spaces")]
    pub spaces: usize,
    /// Whether the scene also has terrain or a scatter without bounds, which the other fields leave out.
    #[serde(rename = "endless")]
    pub endless: bool,
    /// The rooms, if the scene has any levels.
    #[serde(flatten)]
    pub levels: Option<LevelReport>,
    /// The names of the clips in the entities' models.
    #[serde(rename = "clips")]
    pub clips: BTreeSet<String>,
    /// For each elevation file of the planet in the camera's space, a line that says where it lies and what it holds.
    #[serde(rename = "elevation", skip_serializing_if = "Vec::is_empty")]
    pub elevation: Vec<String>,
    /// The scene's warnings.
    #[serde(rename = "warnings")]
    pub warnings: Vec<String>,
}

impl Scene {
    pub(in crate::content) fn report(self) -> Result<SceneReport, Invalid> {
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
        let (terrains, mut triangles) = (self.terrains()?, triangles.round() as u64);
        let mut extents = self.extents(&terrains)?;
        for (&space, ground) in terrains.iter().filter_map(|(space, land)| Some((space, land.ground()?))) {
            if let HeightSource::Map(map) = ground.terrain().heights {
                triangles += 2 * u64::from(map.columns - 1) * u64::from(map.rows - 1);
                extents.push((space, ground.extent()));
            }
        }
        triangles += self.tilesets.iter().map(|tileset| tileset.triangles).sum::<u64>();
        let shown = self.space_id(&self.camera.space).unwrap_or(SpaceId::ROOT);
        let extents = extents.into_iter().filter(|&(space, _)| space == shown).map(|(_, extent)| extent);
        let planet = terrains.get(&shown).and_then(Landscape::planet).map(|planet| planet.extent());
        let bounds = extents.chain(planet).fold(Extent::EMPTY, Extent::union);
        let scattered = self.scatters.iter().map(Scatter::total);
        let mut clips = BTreeSet::new();
        for &model in counted.keys() {
            clips.extend(ClipSet::of(Some(model), &self.library)?.clips.iter().map(|clip| clip.name().to_owned()));
        }
        Ok(SceneReport {
            clips,
            elevation: terrains
                .get(&shown)
                .and_then(Landscape::planet)
                .map(|it| it.describe_elevation())
                .unwrap_or_default(),
            entities: self.placements.iter().map(EntityPlacement::copies).chain(scattered.clone().flatten()).sum(),
            triangles,
            bounds: if bounds.is_empty() { Extent::of([DVec3::ZERO]) } else { bounds },
            endless: terrains.values().filter_map(Landscape::ground).any(|ground| !ground.is_bounded())
                || scattered.clone().any(|total| total.is_none()),
            spaces: self.spaces.len(),
            levels: Levels::open(&self.levels, &self.library)?.report(),
            warnings: self.warnings,
        })
    }
}

impl fmt::Display for SceneReport {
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
        self.elevation.iter().try_for_each(|file| write!(f, "\nelevation  {file}"))?;
        if self.endless {
            write!(f, "\nbesides    terrain or scatter without bounds")?;
        }
        self.warnings.iter().try_for_each(|warning| write!(f, "\nwarning    {warning}"))
    }
}

/// Formats metres to a hundredth of a millimetre, without trailing zeroes.
fn rounded(metres: f64) -> String {
    format!("{:.5}", metres + 0.0).trim_end_matches('0').trim_end_matches('.').to_owned()
}
