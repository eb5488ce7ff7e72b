//! The state hash, which two runs compare to find where they diverge.

use std::collections::BTreeMap;

use xxhash_rust::xxh3::xxh3_64;

use super::World;
use crate::state::{Event, Globals};

/// A hash of all that affects the future, except the solver's caches and the game's own state. The large stores keep
/// running digests, so the cost follows what has changed.
///
/// Without a game, nothing notices an idle player with no entity come or go. So a window that only looks changes no
/// hash.
pub(super) fn of(World { config, globals, entities, frozen, contacts, .. }: &World, has_game: bool) -> u64 {
    let Globals {
        tick,
        random,
        last_id,
        spaces,
        live_area,
        flips,
        players,
        events,
        joints,
        hud: _,
        lines: _,
        signals: _,
        models: _,
        frozen_in_motion,
    } = globals;
    let digests = [entities.digest(), frozen.digest(), contacts.digest(), joints.digest(), spaces.digest()];
    let players: Vec<_> = players.values().filter(|player| has_game || !player.is_bystander()).collect();
    let is_hashed = |event: &&Event| has_game || !matches!(event, Event::Joined { .. } | Event::Left { .. });
    let events: Vec<_> = events.iter().filter(is_hashed).collect();
    let whole = (
        tick,
        random,
        last_id,
        live_area,
        flips,
        players,
        events,
        digests,
        config.seed,
        &config.settings,
        frozen_in_motion,
    );
    xxh3_64(&postcard::to_stdvec(&whole).expect("the state is plain data"))
}

/// The digest of each part of the world, by a name that a user can read.
pub(super) fn by_part(world: &World) -> BTreeMap<String, u64> {
    let mut digests = BTreeMap::from([
        ("the spaces".into(), world.globals.spaces.digest()),
        ("the joints".into(), world.globals.joints.digest()),
    ]);
    digests.extend(world.entities.unordered().map(|live| match &live.entity.name {
        Some(name) => (format!("{name} ({})", live.entity.id), live.digest),
        None => (live.entity.id.to_string(), live.digest),
    }));
    for summary in world.frozen.entries().map(|entry| &entry.chunk.summary) {
        let digest = digests.entry(format!("frozen {}", summary.cells)).or_default();
        *digest = digest.wrapping_add(summary.digest);
    }
    digests
}
