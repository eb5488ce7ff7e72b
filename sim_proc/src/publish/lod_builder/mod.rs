//! Prepares what only views need, on a thread of its own: HLOD proxies, cells that aren't live, and terrain.

mod detail_demand;
mod hlod;
mod occupancy;
mod plan;
mod space_cache;
mod terrain;
mod tileset;
mod traversal;
mod worker;

pub(super) use detail_demand::LodDemand;
pub(super) use plan::LodPlan;
pub(super) use space_cache::CellUpdate;
pub(super) use worker::LodBuilder;
