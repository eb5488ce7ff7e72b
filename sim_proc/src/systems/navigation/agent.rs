//! The navmesh agent: the size and abilities that a path must suit.

use crate::content::{Blueprint, Gait, Shape};
use crate::limits::{AGENT_RADIUS_RANGE, MAX_AGENT_SLENDERNESS};
use crate::state::{Entity, WorldError};

/// The size and abilities that a path must suit. The default is the stock character's.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Agent {
    /// Metres that it keeps from walls and drops.
    pub radius: f64,
    /// Metres of headroom that it needs.
    pub height: f64,
    /// The highest step that it takes, up or down, in metres.
    pub step_height: f64,
    /// The steepest slope that it walks on, in degrees.
    pub max_slope: f64,
}

impl Default for Agent {
    fn default() -> Self {
        Self::of_blueprint(&crate::content::Spawn::character().blueprint).expect("the stock character is a capsule")
    }
}

impl Agent {
    /// An agent of this size in metres, with the stock gait.
    pub fn new(radius: f64, height: f64) -> Self {
        let Gait { step_height, max_slope, .. } = Gait::default();
        Self { radius, height, step_height, max_slope }
    }

    fn of_blueprint(blueprint: &Blueprint) -> Option<Self> {
        let Some(Shape::Capsule { radius, height }) = blueprint.shape else { return None };
        Some(Self { radius, height, step_height: blueprint.gait.step_height, max_slope: blueprint.gait.max_slope })
    }

    /// The agent that a character is.
    pub(crate) fn of(entity: &Entity) -> Option<Self> {
        let agent = entity.components.character.as_ref().and(Self::of_blueprint(&entity.kind.blueprint))?;
        let scale = entity.scale;
        Some(Self { radius: agent.radius * scale.x.max(scale.z), height: agent.height * scale.y, ..agent })
    }

    pub(crate) fn validate(&self) -> Result<(), WorldError> {
        let rules = [
            ("radius", self.radius, AGENT_RADIUS_RANGE),
            ("height", self.height, self.radius..=self.radius * MAX_AGENT_SLENDERNESS),
            ("step_height", self.step_height, 0.0..=1e3),
            ("max_slope", self.max_slope, 0.0..=89.0),
        ];
        let Some((key, value, range)) = rules.into_iter().find(|(_, value, range)| !range.contains(value)) else {
            return Ok(());
        };
        let (least, most) = range.into_inner();
        Err(WorldError::Invalid(format!(
            "the agent's {key} is {value}; to find a path it must be from {least} to {most}"
        )))
    }
}
