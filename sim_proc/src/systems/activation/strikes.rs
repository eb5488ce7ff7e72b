//! Thaws the frozen bodies that moving ones are about to strike, so that they take the blow.
//!
//! This looks as far ahead as the solver does. The swept pass thaws what a faster body hits.

use std::collections::BTreeSet;

use glam::DVec3;

use super::Activator;
use crate::limits::MAX_LOOK_AHEAD;
use crate::physics::Probe;
use crate::state::{Entity, Halt, LiveEntity, Regions};
use crate::systems::{frames, mover_clusters};

/// The speed, in metres a second, up to which a body that lies on something is only settling.
const SETTLING_SPEED: f64 = 0.05;
/// Metres by which a body may go farther than its speed explains.
const MARGIN: f64 = 0.02;

impl Activator<'_> {
    pub fn thaw_ahead_of_movers(&mut self, regions: &Regions) -> Result<(), Halt> {
        let may_have_bodies = self.frozen.chunks() > 0 || self.frozen.all_procgen().any(|it| it.may_make_bodies());
        if self.config.settings.live_radius.is_none() || !may_have_bodies {
            return Ok(());
        }
        let (spaces, seconds, mut struck) = (&self.globals.spaces, self.config.tick_seconds(), BTreeSet::new());
        let ids = regions.awake().chain(self.entities.changes.physics.bodies());
        let is_mover =
            |it: &&LiveEntity| it.entity.is_movable() && !it.entity.asleep && !it.entity.kind.blueprint.sensor;
        let movers = ids.filter_map(|id| self.entities.live_entity(id)).filter(is_mover).map(|live| (live, ()));
        for cluster in mover_clusters::cluster(spaces, movers, seconds) {
            let bounds = cluster.bounds.grown(MARGIN);
            let others =
                spaces.is_divided().then(|| spaces.proximity().near(spaces, cluster.space, bounds, 2.0 * seconds));
            for space in others.into_iter().flatten().chain([cluster.space]) {
                let relation = spaces.relate(cluster.space, space);
                let found =
                    self.frozen.bodies_in(space, bounds.converted(&relation, seconds).look_ahead(seconds), true)?;
                let extents = Vec::from_iter(found.iter().map(Entity::extent));
                for &(id, bounds) in cluster.members.iter().filter(|_| !found.is_empty()) {
                    let area = bounds.grown(MARGIN).converted(&relation, seconds).look_ahead(seconds);
                    let near = found.iter().zip(&extents).filter(|(_, extent)| extent.overlaps(area)).map(|it| it.0);
                    let mover = self.entities.live_entity(id);
                    struck.extend(
                        near.filter(|it| mover.is_some_and(|mover| self.will_strike(mover, it))).map(|it| it.id),
                    );
                }
            }
        }
        self.thaw_struck(struck)
    }

    /// Whether `mover` reaches a frozen body within two ticks.
    fn will_strike(&self, mover: &LiveEntity, target: &Entity) -> bool {
        let (spaces, entity, seconds) = (&self.globals.spaces, &mover.entity, 2.0 * self.config.tick_seconds());
        if !entity.layers().meet(target.layers()) || frames::pass_through(spaces, self.entities, entity, target) {
            return false;
        }
        let (is_supported, thrust) = (self.contacts.is_supported(entity.id), mover.thrust());
        let falls = entity.is_dynamic() && !is_supported;
        let pull =
            if falls { spaces.field(entity.space).pull(mover.centre(), entity.motion.velocity) } else { DVec3::ZERO };
        let wanted = entity.components.character.as_ref().map_or(DVec3::ZERO, |it| it.steering.velocity);
        let motion = frames::motion_in(spaces, mover, target.space);
        let velocity =
            motion.velocity + spaces.relate(entity.space, target.space).direction((pull + thrust) * seconds + wanted);
        let least = if is_supported && thrust == DVec3::ZERO { SETTLING_SPEED } else { 0.0 };

        if frames::radius_with_interior(spaces, mover) > mover.radius {
            return velocity.length() + motion.spin.length() * mover.radius > least;
        }
        let Some((solid, other)) = mover.solid.as_ref().zip(target.solid()) else { return false };
        let swing = motion.spin.length() * solid.turning_radius();
        let reach = (velocity.length() * seconds).min(MAX_LOOK_AHEAD) + MARGIN;
        let path =
            velocity.try_normalize().map(|direction| Probe { solid: Some(solid), from: motion.pose, direction, reach });
        // Rubbing past a body that has never started doesn't start it, or a wall of them would fall from end to end.
        let closing = |normal: DVec3| {
            if target.asleep { velocity.length() } else { -velocity.dot(normal) - 1e-6 * velocity.length() }
        };
        path.and_then(|path| path.cast(&other, target.pose())).is_some_and(|hit| closing(hit.normal) > least)
            || (swing > least.max(SETTLING_SPEED)
                && solid
                    .separation(motion.pose, &other, target.pose(), (swing * seconds).min(2.0 * mover.radius) + MARGIN)
                    .is_some())
    }
}
