//! Which way is up for each player. Their yaw and pitch are measured from a horizon, which goes round a
//! planet with them and keeps its bearing when they pass from one space to another.

use farfield_shm::coords::{SpaceId, yaw_pitch_of};
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use crate::physics::arc;
use crate::world::{Entity, World};

/// Metres a second squared of weight below which nothing says which way is up.
const WEIGHTLESS: f64 = 0.01;
/// Radians a second at which a horizon swings to a new up, at most.
const SWING: f64 = 1.2;

/// A rotation that takes +Y to a player's up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Horizon {
    /// The declared space that the player is in. Unlike those that the engine makes, it lasts.
    space: SpaceId,
    /// Along the axes of that space.
    declared: DQuat,
    /// Along the axes of the space that their entity is in.
    pub rotation: DQuat,
}

/// Which way is up for whoever feels `gravity`, if they feel enough of it.
pub(in crate::world) fn up_against(gravity: DVec3) -> Option<DVec3> {
    (gravity.length() >= WEIGHTLESS).then(|| -gravity.normalize())
}

impl World {
    /// Brings each player's horizon to where the tick has taken their entity.
    pub(in crate::world) fn level_players(&mut self) {
        let swing = SWING * self.tick_seconds();
        let levelled = self.state.players.values().filter_map(|player| {
            Some((player.id, self.levelled(player.horizon, self.live.get(player.entity?)?, swing)))
        });
        for (id, horizon) in levelled.collect::<Vec<_>>() {
            self.state.players.entry(id).and_modify(|player| player.horizon = horizon);
        }
    }

    /// The horizon, yaw and pitch of a player who looks the way that `entity` faces.
    pub(super) fn facing(&self, entity: &Entity) -> (Horizon, (f64, f64)) {
        let space = self.state.spaces.declared(entity.space);
        let horizon = self.levelled(Horizon { space, ..Horizon::default() }, entity, f64::INFINITY);
        (horizon, yaw_pitch_of(horizon.rotation.inverse() * entity.pose().rotation * DVec3::NEG_Z))
    }

    /// A horizon where `entity` is, swung toward the up there by at most about `swing` radians.
    fn levelled(&self, horizon: Horizon, entity: &Entity, swing: f64) -> Horizon {
        let space = self.state.spaces.declared(entity.space);
        let carried = self.state.spaces.tree().relate(horizon.space, space).filter(|_| space != horizon.space);
        let mut declared = carried.map_or(horizon.declared, |relation| relation.rotation * horizon.declared);
        let relation = self.state.spaces.relate(entity.space, space);
        let (was, weight) = (
            declared * DVec3::Y,
            self.state.spaces.field(space).pull(relation.position(entity.position()), DVec3::ZERO),
        );
        if let Some(up) = up_against(weight).filter(|&up| up != was) {
            let aside = up.reject_from(was).normalize_or(was.any_orthonormal_vector());
            let next = if was.distance(up) <= swing { up } else { (was + aside * swing).normalize() };
            declared = (arc(was, next) * declared).normalize();
        }
        Horizon { space, declared, rotation: relation.rotation.inverse() * declared }
    }
}
