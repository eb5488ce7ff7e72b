//! Copies the motions that the solver worked out back into the entities.
//!
//! Every body that is awake comes through here in every tick, just after the solver has emptied the CPU's caches.
//! Nearly all have only moved a little. So all threads find and hash those, which leaves one thread only the writing.

use farfield_shm::wire::EntityId;
use rayon::prelude::*;

use super::swept_bounds;
use crate::content::{Body, Levels};
use crate::physics::{Motion, MovedPart};
use crate::state::{Entities, Globals, LiveEntity, MotionSource, PlannedMove, RegionId, Regions, Spaces, WorldConfig};
use crate::systems::movement;

/// The fewest bodies that are worth handing to another thread.
const MIN_CHUNK: usize = 256;

/// Guests are left for [`read_back_guests`](super::read_back_guests), once their spaces have moved.
pub(crate) fn read_back(
    config: &WorldConfig,
    globals: &mut Globals,
    entities: &mut Entities,
    levels: &Levels,
    regions: &mut Regions,
    stepped: &[RegionId],
) {
    let lists: Vec<_> = stepped.iter().map(|&id| regions.entry(id).region.take_moved()).collect();
    let all: Vec<&MovedPart> = lists.iter().flatten().collect();
    // Where there are levels, every move must be followed through their rooms.
    let plan = |moved| levels.is_empty().then(|| plan_move(config, &globals.spaces, entities, regions, moved))?;
    let plans: Vec<_> = all.par_iter().with_min_len(MIN_CHUNK).map(|&moved| plan(moved)).collect();
    for (&MovedPart { tag, motion, asleep, is_invalid }, planned) in all.into_iter().zip(plans) {
        let (id, motion) = (EntityId(tag), Motion::from(motion));
        if let Some(planned) = planned {
            entities.commit_move(planned, &motion);
        } else if (is_invalid || !regions.guests.contains(&id))
            && entities.get(id).is_some_and(|entity| entity.kind.blueprint.body != Body::Character)
        {
            movement::record(
                globals,
                entities,
                levels,
                id,
                (!is_invalid).then_some(motion),
                (asleep, MotionSource::Solver),
            );
            let cells = |live: &LiveEntity| {
                swept_bounds::swept_cells(config, &globals.spaces, live, live.entity.space, &live.entity.motion)
            };
            if regions.members.get(&id).is_some_and(|member| Some(member.reach) != entities.live_entity(id).map(cells))
            {
                regions.stale_claims.insert(id);
            }
        }
    }
    stepped.iter().zip(lists).for_each(|(&id, list)| regions.entry(id).region.recycle(list));
}

/// Plans a body's move, if it is an ordinary one that changes nothing else: no sleep, no kill plane and no claim.
fn plan_move(
    config: &WorldConfig,
    spaces: &Spaces,
    entities: &Entities,
    regions: &Regions,
    MovedPart { tag, motion, asleep, is_invalid }: &MovedPart,
) -> Option<PlannedMove> {
    let (id, motion) = (EntityId(*tag), &Motion::from(*motion));
    let (member, (planned, live)) = (regions.members.get(&id)?, entities.plan_move(id, motion)?);
    let is_ordinary = !is_invalid
        && member.region.0 == live.entity.space
        && *asleep == live.entity.asleep
        && live.entity.kind.blueprint.body != Body::Character
        && movement::is_valid(spaces, &live.entity, motion)
        && member.reach == swept_bounds::swept_cells(config, spaces, live, member.region.0, motion);
    is_ordinary.then_some(planned)
}
