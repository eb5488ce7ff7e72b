//! The animation clips of a model.

use farfield_shm::wire::{self, BlobId, Model};

use super::blob_library::Library;
use super::mesh::invalid_model;
use crate::content::{Clip, Invalid};

/// A model's animation clips, and how far they can move its vertices.
#[derive(Clone, Debug, Default)]
pub(crate) struct ClipSet {
    pub clips: Vec<wire::Clip>,
    /// An upper bound on any vertex's distance from the model's origin in any pose, before scaling.
    pub reach: f32,
}

impl ClipSet {
    pub fn of(model: Option<BlobId>, library: &Library) -> Result<Self, Invalid> {
        let Some(model) = model else { return Ok(Self::default()) };
        let bytes = library.require(model, "model")?;
        let container = Model::parse(&bytes).map_err(invalid_model)?.container;
        let skins = container.records::<wire::Skin>().map_err(invalid_model)?;
        let reach = skins.iter().map(|skin| skin.reach).fold(0.0, f32::max);
        Ok(Self { clips: container.records().map_err(invalid_model)?.iter().collect(), reach })
    }

    /// Returns the clips that play by default: the model's first, if it has any.
    pub fn default_clips(&self) -> Vec<Clip> {
        self.clips.iter().take(1).map(|clip| Clip::named(clip.name())).collect()
    }
}
