//! Checks what a checkpoint says. Its hashes show that it is as it was written, but not that Farfield wrote it.
//!
//! The checks cover what the systems take for granted, and must never refuse a state that a world can reach.

use crate::content::Scene;
use crate::state::{Camera, FrozenIndex, Globals, Player, ProcGenConfig, WorldConfig, WorldError, check_count};

pub(super) fn validate_config(config: &WorldConfig, globals: &Globals) -> Result<(), WorldError> {
    config.settings.validate()?;
    for ProcGenConfig { scatters, repeats, .. } in config.procgen.values().map(|procgen| &**procgen) {
        let placements = repeats.iter().map(|(_, placement)| placement.clone()).collect();
        Scene { settings: config.settings.clone(), scatters: scatters.clone(), placements, ..Scene::default() }
            .validate()?;
        repeats.iter().try_for_each(|(first, _)| globals.check_id(first.0))?;
    }
    let mut spaces = config.procgen.keys().copied().chain(config.levels.iter().map(|level| level.space));
    spaces.try_for_each(|space| globals.spaces.check_exists(space))
}

pub(super) fn validate_globals(config: &WorldConfig, globals: &Globals) -> Result<(), WorldError> {
    check_count(globals.tick, "ticks")?;
    check_count(globals.last_id, "entities")?;
    globals.spaces.validate(config.settings.cell_size)?;
    globals.signals.validate()?;
    let cameras = globals.players.values().map(Player::camera);
    cameras.filter(|camera| matches!(camera, Camera::Mounted { .. })).try_for_each(Camera::check)
}

pub(super) fn validate_frozen(globals: &Globals, index: &FrozenIndex) -> Result<(), WorldError> {
    let mut total = 0_u64;
    for entry in index.entries() {
        let summary = &entry.chunk.summary;
        globals.spaces.check_exists(summary.cells.space)?;
        WorldError::unless(entry.since <= globals.tick, "a cell froze in a tick that is yet to come")?;
        total = [summary.entities, summary.set_aside, summary.bytes].into_iter().fold(total, u64::saturating_add);
    }
    let counted = index.records().map(|(_, record)| record.counted);
    check_count(counted.fold(total, u64::saturating_add), "frozen entities and bytes")
}
