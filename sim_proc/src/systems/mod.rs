//! Systems: the functions that make a tick happen, and that carry out what games ask of the world.
//!
//! A system owns no state, and borrows only the stores that it uses. One that needs many has a struct of those borrows,
//! which its helpers share. `world/schedule.rs` calls the systems in order.

pub(crate) mod activation;
pub(crate) mod assemblies;
pub(crate) mod attached_spaces;
pub(crate) mod attachments;
pub(crate) mod casts;
pub(crate) mod ccd;
pub(crate) mod characters;
pub(crate) mod coasting;
pub(crate) mod contact_events;
pub(crate) mod entity_lookup;
pub(crate) mod fluids;
pub(crate) mod force_fields;
pub(crate) mod forces;
pub(crate) mod frames;
pub(crate) mod joints;
pub(crate) mod movement;
pub(crate) mod mover_clusters;
pub(crate) mod navigation;
pub(crate) mod players;
pub(crate) mod regions;
pub(crate) mod rooms;
pub(crate) mod sector_effects;
pub(crate) mod ship_reactions;
pub(crate) mod spaces;
pub(crate) mod spawning;
pub(crate) mod teleport;
pub(crate) mod vehicles;
