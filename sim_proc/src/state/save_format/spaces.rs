//! The saved form of the tree of spaces.

use std::collections::BTreeMap;

use farfield_shm::coords::{CellSize, GridPosition, Placement, SpaceId};
use farfield_shm::wire::EntityId;
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::Save;
use crate::content::{AirModel, Extent, Oblateness, TwoLineElements, is_default};
use crate::state::spaces::{
    Attachment, ContentBounds, KeplerTrajectory, NBodyMember, NBodySample, NBodySystem, SpaceClock, SpaceConfig,
    SpaceData, SpaceNode, Spaces, TleTrajectory, Trajectory,
};

saved_struct! {
    struct SavedSpaces for SpaceData {
        cell_size: CellSize = cell_size,
        clock: SavedClock = clock,
        last_id: u32 = last_id,
        nodes: BTreeMap<SpaceId, SavedSpace> = nodes,
        swarms: BTreeMap<SpaceId, SavedNBodySystem> = n_body_systems,
    }

    struct SavedClock for SpaceClock {
        now: f64 = now,
        warp: f64 = warp,
        set_at: f64 = set_at,
        ticks: u64 = ticks,
        #[serde(default)]
        held: u32 = held,
        #[serde(default)]
        behind: u32 = behind,
    }

    struct SavedSpace for SpaceNode {
        rules: SavedSpaceConfig = config,
        parent: SpaceId = parent,
        course: SavedTrajectory = trajectory,
        placement: Placement = placement,
        primary: (SpaceId, f64) = primary,
        deepest: f64 = max_spawn_depth,
        core: f64 = core_radius,
        #[serde(default)]
        contents: Option<SavedContentBounds> = contents,
        discontinuity: u16 = discontinuity,
    }

    struct SavedContentBounds for ContentBounds {
        extent: Extent = extent,
        radius: f64 = radius,
    }

    struct SavedSpaceConfig for SpaceConfig {
        name: Option<String> = name,
        radius: f64 = radius,
        gm: f64 = gm,
        gravity: DVec3 = gravity,
        feels_acceleration: bool = feels_acceleration,
        planet_radius: f64 = planet_radius,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        air: Option<AirModel> = air,
        #[serde(default, skip_serializing_if = "is_default")]
        flattening: f64 = flattening,
        #[serde(default, skip_serializing_if = "is_default")]
        oblateness: Option<Oblateness> = oblateness,
        #[serde(default, skip_serializing_if = "is_default")]
        root_spin: DVec3 = root_spin,
    }

    struct SavedKeplerTrajectory for KeplerTrajectory {
        start: Placement = start,
        since: f64 = since,
        gm: f64 = gm,
        parent_spin: DVec3 = parent_spin,
        #[serde(default, skip_serializing_if = "is_default")]
        oblateness: Option<Oblateness> = oblateness,
    }

    struct SavedTleTrajectory for TleTrajectory {
        fall: SavedKeplerTrajectory = fall,
        elements: TwoLineElements = elements,
        age: f64 = age,
        axes: DQuat = axes,
    }

    struct SavedAttachment for Attachment {
        hull: EntityId = hull,
        felt: [DVec3; 2] = felt,
        owed: [DVec3; 2] = unpredicted,
        at_rest: [DVec3; 3] = at_last_wake,
    }

    struct SavedNBodySystem for NBodySystem {
        parent: SpaceId = parent,
        around: SavedKeplerTrajectory = around,
        cell_size: CellSize = cell_size,
        anchor: GridPosition = anchor,
        masses: Vec<SavedNBodyMember> = masses,
        knots: [SavedNBodySample; 2] = samples,
        primaries: Vec<(SpaceId, f64)> = primaries,
    }

    struct SavedNBodyMember for NBodyMember {
        id: SpaceId = id,
        gm: f64 = gm,
        rail: Option<SavedTrajectory> = rail,
        start: Placement = start,
        #[serde(default, skip_serializing_if = "is_default")]
        oblateness: Option<Oblateness> = oblateness,
    }

    struct SavedNBodySample for NBodySample {
        clock: f64 = clock,
        positions: Vec<DVec3> = positions,
        velocities: Vec<DVec3> = velocities,
        pulls: Vec<DVec3> = pulls,
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) enum SavedTrajectory {
    Drift { start: Placement, since: f64 },
    Fall(SavedKeplerTrajectory),
    Swarm(SavedKeplerTrajectory),
    Ride(SavedAttachment),
    Tle(SavedTleTrajectory),
}

impl Save for Trajectory {
    type Saved = SavedTrajectory;

    fn save(&self) -> SavedTrajectory {
        match *self {
            Self::Linear { start, since } => SavedTrajectory::Drift { start, since },
            Self::Kepler(trajectory) => SavedTrajectory::Fall(trajectory.save()),
            Self::NBody(trajectory) => SavedTrajectory::Swarm(trajectory.save()),
            Self::Attached(attachment) => SavedTrajectory::Ride(attachment.save()),
            Self::Tle(satellite) => SavedTrajectory::Tle(satellite.save()),
        }
    }

    fn load(saved: SavedTrajectory) -> Result<Self, String> {
        Ok(match saved {
            SavedTrajectory::Drift { start, since } => Self::Linear { start, since },
            SavedTrajectory::Fall(trajectory) => Self::Kepler(Save::load(trajectory)?),
            SavedTrajectory::Swarm(trajectory) => Self::NBody(Save::load(trajectory)?),
            SavedTrajectory::Ride(attachment) => Self::Attached(Save::load(attachment)?),
            SavedTrajectory::Tle(satellite) => Self::Tle(Save::load(satellite)?),
        })
    }
}

impl Save for Spaces {
    type Saved = SavedSpaces;

    fn save(&self) -> SavedSpaces {
        self.data().save()
    }

    fn load(saved: SavedSpaces) -> Result<Self, String> {
        Self::try_from(SpaceData::load(saved)?).map_err(|error| error.to_string())
    }
}
