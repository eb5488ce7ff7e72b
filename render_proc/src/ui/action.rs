//! The requests that the HUD makes of its window.

use farfield_shm::wire::EntityId;
use farfield_shm::wire::control::Command;

/// A request from the HUD, which the window carries out after the frame.
#[derive(Clone, Debug, PartialEq)]
pub enum UiAction {
    Send(Box<Command>),
    Follow(EntityId),
    StopFollowing,
    Deselect,
    /// Moves the camera to the space of this name.
    GoToSpace(String),
    Screenshot,
    KillSimulation,
    KillRenderer,
    LoseDevice,
}

impl UiAction {
    pub(super) fn send(command: Command) -> Self {
        Self::Send(command.into())
    }
}
