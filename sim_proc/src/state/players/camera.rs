//! The camera modes that a player can have.

use farfield_shm::coords::LookAt;
use farfield_shm::wire::EntityId;
use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::limits::MAX_REACH;
use crate::state::error::WorldError;
use crate::state::range_checks::check_point;

/// How a player sees the world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Camera {
    /// As the scene's `[camera]` table says.
    #[default]
    Scene,
    /// From the eyes of their entity, along their gaze.
    FirstPerson,
    /// From behind their entity, along their gaze. It comes closer when a wall is in the way.
    Chase {
        /// In metres.
        distance: f64,
    },
    /// From where the game says, in the space of their entity or else of the scene's camera.
    Placed {
        /// Where it is.
        eye: DVec3,
        /// What it looks at.
        target: DVec3,
    },
    /// From a place on an entity, turning and rolling with it: a cockpit, or a rigid chase camera.
    /// While that entity is not live, the scene's camera stands in.
    Mounted {
        /// What carries it.
        entity: EntityId,
        /// In the entity's model space.
        view: LookAt,
    },
}

impl Camera {
    /// A chase camera that suits a person.
    pub const CHASE: Self = Self::Chase { distance: 5.0 };

    pub(crate) fn check(self) -> Result<(), WorldError> {
        match self {
            Self::Scene | Self::FirstPerson => Ok(()),
            Self::Chase { distance } => WorldError::unless(
                distance > 0.0 && distance <= MAX_REACH,
                format!("a chase camera's distance must be positive, and at most {MAX_REACH:e} m"),
            ),
            Self::Placed { eye, target } => check_point("the camera's eye", eye).and(check_point("its target", target)),
            Self::Mounted { view, .. } => {
                Self::Placed { eye: view.eye, target: view.target }.check()?;
                let rule =
                    "a mounted camera's target must be away from its eye, and its up across the line between them";
                WorldError::unless(view.rotation().is_some(), rule)
            }
        }
    }
}
