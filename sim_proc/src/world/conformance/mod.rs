//! The `conformance` scene, which tests renderers against answers that are known in advance.

mod cases;
mod game;
mod packet_mutation;

pub(super) use game::game_for;
pub use packet_mutation::PacketMutation;
pub(super) use packet_mutation::packet_mutation;
