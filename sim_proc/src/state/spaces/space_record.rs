//! The record of one space.

use std::sync::Arc;

use farfield_shm::coords::{CellSize, Ellipsoid, Placement, SpaceId};
use farfield_shm::wire::{EntityId, SpaceMotion};
use glam::DVec3;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::free_fall::{KeplerTrajectory, TleTrajectory};
use crate::content::{AirModel, Extent, Oblateness, is_default};
use crate::limits::{MAX_GM, MAX_SPEED};

/// What is fixed for a space's whole life.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct SpaceConfig {
    /// One that the engine made has none.
    pub name: Option<String>,
    pub radius: f64,
    pub gm: f64,
    pub gravity: DVec3,
    pub feels_acceleration: bool,
    /// Of its planet, or 0.
    pub planet_radius: f64,
    /// Its own air. Only the wind ever changes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub air: Option<Arc<AirModel>>,
    /// Of its planet.
    #[serde(skip_serializing_if = "is_default")]
    pub flattening: f64,
    #[serde(skip_serializing_if = "is_default")]
    pub oblateness: Option<Oblateness>,
    /// The root's angular velocity against the stars, if it is the Earth. Other spaces have theirs in their placements.
    #[serde(skip_serializing_if = "is_default")]
    pub root_spin: DVec3,
}

impl SpaceConfig {
    pub fn is_sound(&self) -> bool {
        // The limit is for each axis, and a space that the engine makes may be turned.
        self.gravity.length() <= 2.0 * MAX_SPEED
            && (0.0..=MAX_GM).contains(&self.gm)
            && self.air.as_ref().is_none_or(|air| air.validate().is_ok())
            && (0.0..=Ellipsoid::MAX_FLATTENING).contains(&self.flattening)
            && self.oblateness.is_none_or(Oblateness::is_sound)
            && self.root_spin.length() <= 1.0
    }

    /// The figure of its planet, if it has one.
    pub fn ellipsoid(&self) -> Option<Ellipsoid> {
        (self.planet_radius > 0.0).then_some(Ellipsoid { radius: self.planet_radius, flattening: self.flattening })
    }

    /// The distance from its origin to its planet's figure along a direction, or 0.
    pub fn planet_radius_toward(&self, direction: DVec3) -> f64 {
        if self.flattening == 0.0 {
            return self.planet_radius;
        }
        let stretched = direction.normalize_or(DVec3::X) / DVec3::new(1.0, 1.0 - self.flattening, 1.0);
        self.planet_radius / stretched.length()
    }

    /// That distance beneath either apsis of an orbit, which is along its own axes.
    pub fn planet_radius_at_apsides(&self, orbit: &farfield_shm::coords::Orbit) -> f64 {
        let momentum = orbit.position.cross(orbit.velocity);
        self.planet_radius_toward(orbit.velocity.cross(momentum) - orbit.gm * orbit.position.normalize_or_zero())
    }
}

#[derive(Clone, Debug)]
pub(crate) struct SpaceNode {
    pub config: Arc<SpaceConfig>,
    /// The root is its own.
    pub parent: SpaceId,
    pub trajectory: Trajectory,
    /// Where its trajectory has brought it.
    pub placement: Placement,
    /// What it orbits and the gm of that orbit, or else its parent and 0.
    pub primary: (SpaceId, f64),
    /// The greatest [depth](Self::depth_of) at which anything was ever put in it.
    pub max_spawn_depth: f64,
    /// Metres from its origin to the top of the fixed solids that were put around it, as a planet is.
    pub core_radius: f64,
    /// Bounds on its land and on all that has ever been fixed, frozen or generated in it.
    pub contents: Option<ContentBounds>,
    /// Counts its jumps, and wraps.
    pub discontinuity: u16,
}

/// A box, and a sphere about the origin, that each enclose the same things.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct ContentBounds {
    pub extent: Extent,
    pub radius: f64,
}

impl ContentBounds {
    pub fn of_box(extent: Extent) -> Self {
        Self { extent, radius: extent.farthest() }
    }

    pub fn union(self, other: Self) -> Self {
        Self { extent: self.extent.union(other.extent), radius: self.radius.max(other.radius) }
    }

    /// Whether anything may be in `area`.
    pub fn overlaps(self, area: Extent) -> bool {
        self.extent.overlaps(area) && area.distance(DVec3::ZERO) <= self.radius
    }
}

/// How a space's placement follows from the time.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) enum Trajectory {
    /// It keeps its velocity and spin in its parent.
    Linear {
        start: Placement,
        since: f64,
    },
    Kepler(KeplerTrajectory),
    /// It rotates as on this trajectory, and its parent's [N-body system](super::n_body) says where it is.
    NBody(KeplerTrajectory),
    Attached(Attachment),
    Tle(TleTrajectory),
}

/// The attachment of a space to an entity, its hull. The vectors are along the space's own axes.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(crate) struct Attachment {
    pub hull: EntityId,
    /// The hull's acceleration in this tick, but for what gravity gives it, and its angular acceleration.
    pub felt: [DVec3; 2],
    /// What it had of each in the last tick, beyond what was felt then.
    pub unpredicted: [DVec3; 2],
    /// What was felt at three places on the bounds, when what sleeps inside was last woken.
    pub at_last_wake: [DVec3; 3],
}

impl Trajectory {
    /// Where it leads at that time, if it has a closed form and that is on the grid.
    pub fn at(&self, clock: f64, cell_size: CellSize) -> Option<Placement> {
        match self {
            Self::Linear { start, since } => start.drifted(clock - since, cell_size),
            Self::Kepler(fall) | Self::NBody(fall) => fall.at(clock, cell_size),
            Self::Attached(_) => None,
            Self::Tle(satellite) => satellite.at(clock, cell_size),
        }
    }

    /// The free fall that it is, or that it stays close to for a revolution.
    pub fn fall(&self) -> Option<KeplerTrajectory> {
        match *self {
            Self::Kepler(fall) | Self::Tle(TleTrajectory { fall, .. }) => Some(fall),
            _ => None,
        }
    }

    /// Whether it is an exact conic.
    pub fn is_conic(&self) -> bool {
        matches!(self, Self::Kepler(fall) if fall.oblateness.is_none())
    }

    /// Whether the clock moves it.
    pub fn is_timed(&self) -> bool {
        match self {
            Self::Linear { start, .. } => start.velocity != DVec3::ZERO || start.spin != DVec3::ZERO,
            Self::Kepler(_) | Self::NBody(_) | Self::Tle(_) => true,
            Self::Attached(_) => false,
        }
    }
}

impl SpaceNode {
    pub fn new(config: SpaceConfig, parent: SpaceId, trajectory: Trajectory, placement: Placement) -> Self {
        let primary = (parent, trajectory.fall().map_or(0.0, |fall| fall.gm));
        Self {
            config: config.into(),
            parent,
            trajectory,
            placement,
            primary,
            max_spawn_depth: f64::MIN,
            core_radius: 0.0,
            contents: None,
            discontinuity: 0,
        }
    }

    /// Whether it is an automatic space: one that the engine made for a ship in deep space.
    pub fn is_automatic(&self) -> bool {
        self.config.name.is_none()
    }

    pub fn attachment(&self) -> Option<&Attachment> {
        if let Trajectory::Attached(attachment) = &self.trajectory { Some(attachment) } else { None }
    }

    pub fn motion(&self) -> SpaceMotion {
        match self.trajectory {
            Trajectory::Linear { .. } => SpaceMotion::FIXED,
            Trajectory::Kepler(_) if self.is_automatic() => SpaceMotion::FREE,
            Trajectory::Kepler(_) | Trajectory::Tle(_) => SpaceMotion::ORBIT,
            Trajectory::NBody(_) => SpaceMotion::GRAVITY,
            Trajectory::Attached(_) => SpaceMotion::RIDE,
        }
    }

    /// Metres along its uniform gravity from its origin. Without any, nothing is deep.
    pub fn depth_of(&self, position: DVec3) -> f64 {
        position.dot(self.config.gravity.normalize_or_zero())
    }

    /// A hash of all that doesn't follow from the clock or from an entity.
    pub fn digest(&self, id: SpaceId) -> u64 {
        let Self {
            config,
            parent,
            trajectory,
            max_spawn_depth,
            core_radius,
            contents,
            discontinuity,
            placement: _,
            primary: _,
        } = self;
        xxh3_64(
            &postcard::to_stdvec(&(
                id,
                config,
                parent,
                trajectory,
                max_spawn_depth,
                core_radius,
                contents,
                discontinuity,
            ))
            .expect("plain data"),
        )
    }
}
