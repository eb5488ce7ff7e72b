//! Which way is up for each player. Their yaw and pitch are measured from a horizon, which goes round a
//! planet with them and keeps its bearing when they pass from one space to another.

use std::collections::BTreeMap;

use farfield_shm::coords::yaw_pitch_of;
use farfield_shm::wire::PlayerId;
use glam::DVec3;

use crate::physics::arc;
use crate::state::{Entities, Entity, Horizon, Player, Spaces, up_against};

/// Radians a second at which a horizon swings to a new up, at most.
const SWING: f64 = 1.2;

/// Brings each player's horizon to where the tick has taken their entity.
pub(crate) fn align_up(players: &mut BTreeMap<PlayerId, Player>, spaces: &Spaces, entities: &Entities, seconds: f64) {
    for player in players.values_mut() {
        if let Some(entity) = player.entity.and_then(|id| entities.get(id)) {
            player.horizon = aligned(spaces, player.horizon, entity, SWING * seconds);
        }
    }
}

/// The horizon, yaw and pitch of a player who looks the way that `entity` faces.
pub(super) fn facing(spaces: &Spaces, entity: &Entity) -> (Horizon, (f64, f64)) {
    let start = Horizon { space: spaces.declared(entity.space), ..Horizon::default() };
    let horizon = aligned(spaces, start, entity, f64::INFINITY);
    (horizon, yaw_pitch_of(horizon.rotation.inverse() * entity.pose().rotation * DVec3::NEG_Z))
}

/// A horizon where `entity` is, turned toward the up direction there by at most about `swing` radians.
fn aligned(spaces: &Spaces, horizon: Horizon, entity: &Entity, swing: f64) -> Horizon {
    let space = spaces.declared(entity.space);
    let carried = spaces.tree().relate(horizon.space, space).filter(|_| space != horizon.space);
    let mut declared = carried.map_or(horizon.declared, |relation| relation.rotation * horizon.declared);
    let relation = spaces.relate(entity.space, space);
    let (was, weight) =
        (declared * DVec3::Y, spaces.field(space).pull(relation.position(entity.position()), DVec3::ZERO));
    if let Some(up) = up_against(weight).filter(|&up| up != was) {
        let aside = up.reject_from(was).normalize_or(was.any_orthonormal_vector());
        let next = if was.distance(up) <= swing { up } else { (was + aside * swing).normalize() };
        declared = (arc(was, next) * declared).normalize();
    }
    Horizon {
        space,
        declared,
        rotation: relation.rotation.inverse() * declared,
        shows_declared: spaces.shown(entity.space) != entity.space,
    }
}
