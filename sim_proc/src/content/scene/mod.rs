//! A scene: the state that a world starts in.

mod camera;
mod document;
mod entity;
mod lint;
mod load;
mod placement;
mod report;
mod settings;
mod shape_keys;
mod unsupported;

use std::collections::BTreeMap;
use std::path::PathBuf;

use farfield_shm::wire::BlobId;

pub use self::camera::SceneCamera;
pub use self::placement::{Placement, Repeat};
pub use self::report::{Report, check};
pub use self::settings::{Settings, Sun};
use super::{Extent, Invalid, Library, Spawn};

/// How many times wider than all else an entity must be to count as the ground, and not be framed.
const GROUND_RATIO: f64 = 8.0;

/// A validated scene, in native axes and metres, with its models imported.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Scene {
    /// The `[world]` table.
    pub settings: Settings,
    /// The `[camera]` table, with what it leaves out chosen to frame the entities.
    pub camera: SceneCamera,
    /// The entities, in the file's order.
    pub placements: Vec<Placement>,
    /// Entities that games and commands may spawn by name.
    pub templates: BTreeMap<String, Spawn>,
    /// The `[player]` table: the entity that each player gets on joining.
    pub player: Option<Spawn>,
    /// The blobs of its models.
    #[serde(skip)]
    pub library: Library,
    /// The files that it was read from.
    #[serde(skip)]
    pub sources: Vec<PathBuf>,
    /// What is odd about it, but not wrong.
    #[serde(skip)]
    pub warnings: Vec<String>,
}

impl Scene {
    /// A hash of the world that it starts, which tells a save of this scene from a save of another.
    /// Its path, comments, layout, line endings and camera make no difference.
    pub fn identity(&self) -> BlobId {
        let world = (&self.settings, &self.placements, &self.templates, &self.player);
        BlobId::of(&postcard::to_stdvec(&world).expect("a scene is plain data"))
    }

    /// The box around each placement's copies.
    fn extents(&self) -> Result<Vec<Extent>, Invalid> {
        let extent_of = |placement: &Placement| {
            let (first, about) = (placement.spawn.position, placement.spawn.extent(&self.library)?);
            let last = placement.repeat.map_or(first, |repeat| repeat.position(first, repeat.copies() - 1));
            Ok(Extent { min: first.min(last) + about.min, max: first.max(last) + about.max })
        };
        self.placements.iter().map(extent_of).collect()
    }

    /// What a camera should show: the entity that it follows, or all but a ground that dwarfs the rest.
    fn subject(&self, followed: Option<&str>) -> Result<Extent, Invalid> {
        let mut extents = self.extents()?;
        let is_followed =
            |placement: &Placement| placement.repeat.is_none() && placement.spawn.name.as_deref() == followed;
        if let Some(index) = followed.and_then(|_| self.placements.iter().position(is_followed)) {
            let (position, margin) = (self.placements[index].spawn.position, extents[index].size().max_element());
            let margin = if margin > 0.0 { 2.0 * margin } else { 1.0 };
            return Ok(extents[index].union(Extent { min: position - margin, max: position + margin }));
        }
        extents.retain(|extent| !extent.is_empty());
        let width = |extent: &Extent| extent.size().max_element();
        let widest = (0..extents.len()).max_by(|&a, &b| width(&extents[a]).total_cmp(&width(&extents[b])));
        let widest = widest.map_or(Extent::EMPTY, |index| extents.swap_remove(index));
        let rest = extents.into_iter().fold(Extent::EMPTY, Extent::union);
        let is_ground = !rest.is_empty() && width(&widest) > GROUND_RATIO * width(&rest);
        Ok(if is_ground { rest } else { rest.union(widest) })
    }
}
