//! Reloads a window's shaders when their files are edited.

use crate::error::RenderError;
use crate::passes::{ShaderFolder, Shaders};

pub struct ShaderHotReload {
    /// The last shaders that were valid.
    pub shaders: Shaders,
    /// The error in the newest edit, if any.
    pub problem: Option<String>,
    folder: Option<ShaderFolder>,
}

impl ShaderHotReload {
    pub fn open() -> Self {
        let mut hot_reload = Self { shaders: Shaders::default(), problem: None, folder: ShaderFolder::from_env() };
        hot_reload.poll();
        hot_reload
    }

    /// Checks for edits, and returns whether there are new valid shaders.
    pub fn poll(&mut self) -> bool {
        let Some(edit) = self.folder.as_mut().and_then(ShaderFolder::poll) else { return false };
        self.problem = edit.map(|shaders| self.shaders = shaders).err();
        self.problem.iter().for_each(|problem| tracing::warn!("{problem}"));
        self.problem.is_none()
    }

    /// Reverts to the built-in shaders after a device failure. A shader that passes validation may still not match
    /// its bindings, and that shows only as such a failure.
    pub fn fall_back_to_built_in(&mut self, error: &RenderError) {
        if std::mem::take(&mut self.shaders) != Shaders::default() {
            self.problem = Some(format!("The built-in shaders stand in until the next edit, since {error}"));
        }
    }
}
