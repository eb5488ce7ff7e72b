//! Finds when a coasting group could first reach the solids of a space that don't coast themselves.

use std::collections::BTreeSet;

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;

use super::approach::Approach;
use super::contact_time::{Meeting, Piece, first_meeting};
use super::group::CoastingGroup;
use crate::content::Extent;
use crate::physics::{CollisionShape, Motion, Pose};
use crate::state::{BodyClass, Entity, Halt};
use crate::systems::ccd::FAST_SPEED;
use crate::systems::spaces::SpaceUpdate;

/// The live solids, and the frozen ones, past which a search looks less far ahead instead.
const CROWD: [usize; 2] = [64, 4096];
/// The cells across the widest area in which generated content is looked at.
const GENERATED_CELLS: f64 = 4.0;

/// A search along one group's path, in one space.
pub(super) struct ObstacleSearch<'a> {
    pub group: &'a CoastingGroup,
    pub space: SpaceId,
    /// The group's motion there, and a bound on its acceleration.
    pub motion: Motion,
    pub approach: Approach,
    /// The search must look at least the first of these seconds ahead, and needn't look beyond the second.
    pub seconds: [f64; 2],
    /// Metres from the origin within which nothing matters, since the group never comes so near or lands first.
    pub floor: f64,
    /// The entities that are in any group.
    pub coasting: &'a BTreeSet<EntityId>,
    pub with_sensors: bool,
}

impl ObstacleSearch<'_> {
    /// Among the bodies in the solver.
    pub fn among_bodies(&self, update: &mut SpaceUpdate<'_>, steps: &mut usize) -> Meeting {
        let classes = [BodyClass::Asleep, BodyClass::Awake];
        let seconds = self.look_ahead(|area| classes.into_iter().any(|class| self.is_crowded(update, area, class)));
        let found = update.entities.solids_of_classes(self.space, self.area(seconds), &classes);
        let is_free = |id: &EntityId| !update.entities.lineage(Some(*id)).any(|it| self.coasting.contains(&it));
        let found = Vec::from_iter(found.into_iter().filter(is_free).filter_map(|id| update.entities.get(id).cloned()));
        self.first_among(update, &found, seconds, steps)
    }

    /// Among the fixed and frozen solids, and the land.
    pub fn among_statics(&self, update: &mut SpaceUpdate<'_>, steps: &mut usize) -> Result<Meeting, Halt> {
        let (frozen, space) = (update.frozen, self.space);
        // A group lands before it reaches the planet of its own host.
        let land = frozen.procgen(space).land.as_ref().filter(|land| land.ceiling() == 0.0 || space != self.group.host);
        let reaches_land = |area| {
            land.is_some_and(|land| land.may_touch(area))
                || frozen.procgen(space).tilesets.iter().any(|it| it.may_touch(area))
        };
        let widest = GENERATED_CELLS * update.config.settings.cell_size.metres();
        let seconds = self.look_ahead(|area| {
            let mut stored = frozen.chunks_in(space, area).scan(0, |sum, chunk| {
                *sum += chunk.summary.entities as usize;
                Some(*sum)
            });
            reaches_land(area)
                || (area.size().max_element() > widest && frozen.may_generate_in(space, area))
                || stored.any(|sum| sum > CROWD[1])
                || self.is_crowded(update, area, BodyClass::Fixed)
        });
        let area = self.area(seconds);
        if reaches_land(area) {
            return Ok(Meeting { seconds: 0.0, speed: self.motion.velocity.length(), is_solid: true });
        }
        let mut found =
            Vec::from_iter(update.entities.fixed_solids_in(space, area).into_iter().map(|live| live.entity.clone()));
        frozen.for_each_solid(space, area, |entity| found.push(entity.clone()))?;
        found.sort_unstable_by_key(|entity| entity.id);
        Ok(self.first_among(update, &found, seconds, steps))
    }

    fn is_crowded(&self, update: &mut SpaceUpdate<'_>, area: Extent, class: BodyClass) -> bool {
        update.entities.solids_of_class(self.space, area, class).nth(CROWD[0]).is_some()
    }

    /// The longest time in which the group goes through an area that isn't too busy to search.
    fn look_ahead(&self, mut is_busy: impl FnMut(Extent) -> bool) -> f64 {
        let [least, most] = self.seconds;
        let mut seconds = most.min(self.approach.horizon());
        while seconds > least && is_busy(self.area(seconds)) {
            seconds /= 4.0;
        }
        seconds.max(least)
    }

    fn area(&self, seconds: f64) -> Extent {
        let margin = self.group.radius + self.approach.straying(seconds) + FAST_SPEED * self.seconds[0];
        Extent::around(self.motion.pose.position, margin).swept(self.motion.velocity * seconds)
    }

    fn first_among(&self, update: &SpaceUpdate<'_>, found: &[Entity], seconds: f64, steps: &mut usize) -> Meeting {
        let (mut first, mut own) = (Meeting::none_before(seconds), None);
        *steps += found.len() / 4;
        for entity in found.iter().filter(|entity| entity.content_bounds().radius > self.floor) {
            // The warp doesn't move it, so its velocity is only allowed for.
            let is_moving = update.entities.get(entity.id).is_some_and(Entity::is_movable);
            let Motion { velocity, spin, .. } = if is_moving { entity.motion } else { Motion::default() };
            let gap = entity.extent().distance(self.motion.pose.position) - self.group.radius;
            let speed = self.motion.velocity.length() + velocity.length() + spin.length() * entity.radius();
            if gap > 0.0 && self.approach.seconds_to_close(gap, speed) >= first.seconds {
                continue;
            }
            let Some(solid) = entity.solid() else { continue };
            let turning = Motion { pose: Pose::at(solid.centre_of_mass(entity.pose())), velocity, spin };
            let clear_for = self.seconds_outside(&solid, entity.pose(), speed - self.motion.velocity.length());
            let other = [Piece::new(entity, solid, entity.pose(), &turning).stirred(velocity.length())];
            let own = own.get_or_insert_with(|| Piece::all_of(update, self.group, &self.motion));
            if clear_for < first.seconds {
                let meeting =
                    first_meeting(own, &other, self.motion.velocity, self.approach, first.seconds, self.with_sensors);
                first = first.sooner(meeting.not_before(clear_for));
            }
        }
        first
    }

    /// The seconds for which the group's bounding sphere stays clear of a solid, which its turning doesn't shorten.
    fn seconds_outside(&self, solid: &CollisionShape, pose: Pose, stir: f64) -> f64 {
        let (point, at) = (CollisionShape::ball(crate::limits::MIN_SIZE), Pose::at(self.motion.pose.position));
        let gap = point.distance(at, solid, pose) - self.group.radius;
        if gap > 0.0 { self.approach.seconds_to_close(gap, self.motion.velocity.length() + stir) } else { 0.0 }
    }
}
