//! The cases that alter packets, in ways that readers must accept but that are otherwise rare.

use super::cases::{CASE_TICKS, CASES, NEW_EPOCH, WIDENED, case_at};
use crate::world::api::World;

/// A change to make to a packet as it is published.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PacketMutation {
    /// Add an unknown section, and lengthen every record.
    Widen,
    /// Begin an epoch, once in each lap of the cases.
    NewEpoch {
        /// How many times all the cases have run.
        lap: u64,
    },
}

pub fn packet_mutation(world: &World) -> Option<PacketMutation> {
    let tick = world.tick_count();
    match case_at(tick) {
        _ if !world.config.is_conformance => None,
        WIDENED => Some(PacketMutation::Widen),
        NEW_EPOCH => Some(PacketMutation::NewEpoch { lap: tick / CASE_TICKS / CASES.len() as u64 }),
        _ => None,
    }
}
