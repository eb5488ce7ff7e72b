//! The record of one space.

use std::sync::Arc;

use farfield_shm::coords::{CellSize, Placement, SpaceId};
use farfield_shm::wire::{EntityId, SpaceMotion};
use glam::DVec3;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::limits::{MAX_GM, MAX_SPEED};

/// What is fixed for a space's whole life.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Rules {
    /// One that the engine made has none.
    pub name: Option<String>,
    pub radius: f64,
    pub gm: f64,
    pub gravity: DVec3,
    pub feels_acceleration: bool,
    /// Of its planet, or 0.
    pub planet_radius: f64,
}

impl Rules {
    pub fn is_sound(&self) -> bool {
        // The limit is for each axis, and a space that the engine makes may be turned.
        self.gravity.length() <= 2.0 * MAX_SPEED && (0.0..=MAX_GM).contains(&self.gm)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Node {
    pub rules: Arc<Rules>,
    /// The root is its own.
    pub parent: SpaceId,
    pub course: Course,
    /// Where its course has brought it.
    pub placement: Placement,
    /// What it orbits and the gm of that orbit, or else its parent and 0.
    pub primary: (SpaceId, f64),
    /// The greatest [depth](Self::depth_of) at which anything was ever put in it.
    pub deepest: f64,
    /// Metres from its origin to the top of the fixed solids that were put around it, as a planet is.
    pub core: f64,
    /// Counts its jumps, and wraps.
    pub discontinuity: u16,
}

/// How a space's placement follows from the time.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Course {
    /// It keeps its velocity and spin in its parent.
    Drift {
        start: Placement,
        since: f64,
    },
    Fall(Fall),
    /// It turns as in this fall, and its parent's [swarm](super::swarm) says where it is.
    Swarm(Fall),
    Ride(Ride),
}

/// A free fall about the mass at a space's origin. It is worked out from its start, so no error grows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Fall {
    pub start: Placement,
    /// The clock at the start.
    pub since: f64,
    pub gm: f64,
    /// How the space turns under it.
    pub parent_spin: DVec3,
}

/// How an entity carries a space. The vectors are along the space's own axes.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Ride {
    pub hull: EntityId,
    /// The hull's acceleration in this tick, but for what gravity gives it, and its angular acceleration.
    pub felt: [DVec3; 2],
    /// What it had of each in the last tick, beyond what was felt then.
    pub owed: [DVec3; 2],
    /// What was felt at three places on the bounds, when what sleeps inside was last woken.
    pub at_rest: [DVec3; 3],
}

impl Fall {
    /// Where it is at that time, unless that is beyond the grid.
    pub fn at(&self, clock: f64, cell_size: CellSize) -> Option<Placement> {
        self.start.coasted(self.gm, self.parent_spin, clock - self.since, cell_size)
    }
}

impl Course {
    /// Where it leads at that time, if it has a closed form and that is on the grid.
    pub fn at(&self, clock: f64, cell_size: CellSize) -> Option<Placement> {
        match self {
            Self::Drift { start, since } => start.drifted(clock - since, cell_size),
            Self::Fall(fall) | Self::Swarm(fall) => fall.at(clock, cell_size),
            Self::Ride(_) => None,
        }
    }

    /// Whether the clock moves it.
    pub fn is_timed(&self) -> bool {
        match self {
            Self::Drift { start, .. } => start.velocity != DVec3::ZERO || start.spin != DVec3::ZERO,
            Self::Fall(_) | Self::Swarm(_) => true,
            Self::Ride(_) => false,
        }
    }
}

impl Node {
    pub fn new(rules: Rules, parent: SpaceId, course: Course, placement: Placement) -> Self {
        let primary = (parent, if let Course::Fall(fall) = course { fall.gm } else { 0.0 });
        Self { rules: rules.into(), parent, course, placement, primary, deepest: f64::MIN, core: 0.0, discontinuity: 0 }
    }

    /// Whether the engine made it, for what is in deep space.
    pub fn is_made(&self) -> bool {
        self.rules.name.is_none()
    }

    pub fn ride(&self) -> Option<&Ride> {
        if let Course::Ride(ride) = &self.course { Some(ride) } else { None }
    }

    pub fn motion(&self) -> SpaceMotion {
        match self.course {
            Course::Drift { .. } => SpaceMotion::FIXED,
            Course::Fall(_) if self.is_made() => SpaceMotion::FREE,
            Course::Fall(_) => SpaceMotion::ORBIT,
            Course::Swarm(_) => SpaceMotion::GRAVITY,
            Course::Ride(_) => SpaceMotion::RIDE,
        }
    }

    /// Metres along its uniform gravity from its origin. Without any, nothing is deep.
    pub fn depth_of(&self, position: DVec3) -> f64 {
        position.dot(self.rules.gravity.normalize_or_zero())
    }

    /// A hash of all that doesn't follow from the clock or from an entity.
    pub fn digest(&self, id: SpaceId) -> u64 {
        let Self { rules, parent, course, deepest, core, discontinuity, placement: _, primary: _ } = self;
        xxh3_64(&postcard::to_stdvec(&(id, rules, parent, course, deepest, core, discontinuity)).expect("plain data"))
    }
}
