//! Text and lines for the screen. They are saved, but affect nothing and are not hashed.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::PlayerId;
use glam::{DVec3, Vec3};

use super::World;
use crate::limits::MAX_HUD_BYTES;
use crate::limits::MAX_LINES;
use crate::state::{DebugLine, WorldError, check_point};

impl World {
    /// Sets the text on one player's screen, or with [`PlayerId::EVERYONE`] on all screens. It stays
    /// until it is set again.
    pub fn set_hud(&mut self, player: PlayerId, text: impl Into<String>) -> Result<(), WorldError> {
        let text = text.into();
        WorldError::at_most(text.len(), MAX_HUD_BYTES, "bytes of HUD text")?;
        WorldError::unless(!text.contains('\0'), "HUD text can't hold a NUL character")?;
        if player != PlayerId::EVERYONE {
            self.player(player).ok_or(WorldError::NoSuchPlayer(player))?;
        }
        self.globals.hud.insert(player, text);
        Ok(())
    }

    /// Draws a line for one tick.
    pub fn draw_line(&mut self, space: SpaceId, from: DVec3, to: DVec3, color: Vec3) -> Result<(), WorldError> {
        self.resolve(&space.into())?;
        check_point("the line's start", from)?;
        check_point("the line's end", to)?;
        WorldError::unless(color.is_finite(), "a line's colour must be finite")?;
        let drawn = self.globals.tick;
        let earlier = self.globals.lines.partition_point(|line| line.drawn < drawn);
        WorldError::at_most(self.globals.lines.len() - earlier + 1, MAX_LINES, "lines in a tick")?;
        self.globals.lines.push(DebugLine { space, from, to, color, drawn });
        Ok(())
    }
}
