//! A scene's entities, each of which may be repeated in a grid.

use glam::{DQuat, DVec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::repeats_on_planet::PlanetGrid;
use crate::content::error::{COORDINATE_RANGE, all_within, require};
use crate::content::{Invalid, Spawn};
use crate::limits::MAX_SCENE_ENTITIES;

/// One `[[entity]]` table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct EntityPlacement {
    /// The first copy.
    #[serde(rename = "spawn")]
    pub spawn: Spawn,
    /// A grid of copies, none of which takes the entity's name.
    #[serde(rename = "repeat")]
    pub repeat: Option<Repeat>,
    /// Whether each copy is raised by the height of the terrain under it. It is set only with a `repeat`, because a
    /// single entity's position already includes that height.
    #[serde(rename = "on_terrain", default)]
    pub on_terrain: bool,
    /// How the copies follow the curve of a planet, if they do.
    #[serde(rename = "on_planet", default, skip_serializing_if = "Option::is_none")]
    pub(in crate::content) on_planet: Option<PlanetGrid>,
}

impl EntityPlacement {
    /// Describes one entity, or a grid of copies of it.
    pub fn new(spawn: Spawn, repeat: Option<Repeat>) -> Self {
        Self { spawn, repeat, on_terrain: false, on_planet: None }
    }

    /// Returns the rotation from the first copy to copy `index`, if they follow the curve of a planet.
    pub(crate) fn turn(&self, index: u64) -> Option<DQuat> {
        Some(self.on_planet?.chart.turn_to(self.repeat?.position(DVec3::ZERO, index).xz()))
    }

    /// Returns the number of entities that the placement makes.
    pub fn copies(&self) -> u64 {
        self.repeat.map_or(1, |repeat| repeat.copies())
    }
}

/// A grid of copies. They are numbered from 0, along X first, then Y, then Z.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Repeat {
    /// The number of copies along each axis, which is at least one.
    #[serde(rename = "count")]
    pub count: [u32; 3],
    /// The offset from one copy to the next, in metres.
    #[serde(rename = "step")]
    pub step: DVec3,
}

impl Repeat {
    /// Returns the total number of copies.
    pub fn copies(&self) -> u64 {
        self.count.iter().fold(1, |copies, &count| copies.saturating_mul(count.into()))
    }

    /// Returns the most copies that lie in a cube `width` metres wide.
    pub(super) fn copies_within(&self, width: f64) -> u64 {
        let along = |axis: usize| ((width / self.step[axis].abs()).ceil() as u64).min(self.count[axis].into());
        (0..3).map(along).fold(1, u64::saturating_mul)
    }

    /// Returns the position of copy `index`, when the first is at `first`. [`EntityPlacement::position`] allows for
    /// terrain too.
    pub fn position(&self, first: DVec3, index: u64) -> DVec3 {
        let [across, up, _] = self.count.map(u64::from);
        let place = [index % across, index / across % up, index / across / up];
        first + self.step * DVec3::from_array(place.map(|steps| steps as f64))
    }

    /// Checks the counts, and that the last copy is in range when the first is at `first`.
    pub fn validate(&self, first: DVec3) -> Result<(), Invalid> {
        require(!self.count.contains(&0), "repeat.count", "has a zero", "use at least 1 along each axis")?;
        if self.copies() > MAX_SCENE_ENTITIES {
            let copies: u128 = self.count.into_iter().map(u128::from).product();
            let help = format!("use at most {MAX_SCENE_ENTITIES} in all");
            return Err(Invalid::new("repeat.count", format!("makes {copies} copies"), help));
        }
        all_within::<f64>("repeat.step", self.step, COORDINATE_RANGE)?;
        all_within::<f64>("repeat.step", self.position(first, self.copies() - 1), COORDINATE_RANGE)
            .map_err(|error| Invalid::new(error.key, "takes the last copy out of range", "shorten it, or use fewer"))
    }
}
