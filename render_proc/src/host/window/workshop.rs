//! The shaders that a window draws with, as they are edited.

use crate::RenderError;
use crate::passes::{ShaderFolder, Shaders};

pub struct Workshop {
    /// The last that were valid.
    pub shaders: Shaders,
    /// What is wrong with the newest.
    pub problem: Option<String>,
    folder: Option<ShaderFolder>,
}

impl Workshop {
    pub fn open() -> Self {
        let mut workshop = Self { shaders: Shaders::default(), problem: None, folder: ShaderFolder::usual() };
        workshop.poll();
        workshop
    }

    /// Says whether there are new shaders to draw with.
    pub fn poll(&mut self) -> bool {
        let Some(edit) = self.folder.as_mut().and_then(ShaderFolder::poll) else { return false };
        self.problem = edit.map(|shaders| self.shaders = shaders).err();
        self.problem.iter().for_each(|problem| tracing::warn!("{problem}"));
        self.problem.is_none()
    }

    /// A valid shader may still not fit its bindings, and that shows only as a failure of the device.
    pub fn suspect(&mut self, error: &RenderError) {
        if std::mem::take(&mut self.shaders) != Shaders::default() {
            self.problem = Some(format!("The built-in shaders stand in until the next edit, since {error}"));
        }
    }
}
