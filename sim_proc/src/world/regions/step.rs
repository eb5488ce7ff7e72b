//! Steps the regions, tells of their contacts, and walks the characters.

use std::sync::Arc;

use farfield_shm::wire::EntityId;
use glam::{DMat3, DQuat, DVec3};
use rayon::prelude::*;

use super::RegionId;
use crate::physics::{Arrival, JointId, Link, Motion, Region, Stride, Touch, arc};
use crate::world::players::up_against;
use crate::world::touching::{Pair, pair};
use crate::world::{Event, Halt, World};

/// How quickly a character turns to face the way that it is steered, per second.
const TURN_RATE: f64 = 14.0;

impl World {
    /// One tick of physics.
    pub(in crate::world) fn step_regions(&mut self) -> Result<(), Halt> {
        self.regions.saved_loads.clear();
        let landings = self.fly();
        self.sync_regions()?;
        landings.bodies.iter().for_each(|&(id, _)| _ = self.dismiss(id));
        let curves = self.pull_bodies();
        let restless = self.regions.all.iter_mut().filter(|(_, territory)| territory.region.is_restless());
        let (stepped, mut regions): (Vec<_>, Vec<_>) =
            restless.map(|(&id, territory)| (id, &mut territory.region)).unzip();
        Region::step_all(&mut regions);

        let (mut broken, mut turned) = (Vec::new(), Vec::new());
        for region in regions {
            broken.extend(region.take_broken_joints());
            turned.extend(region.take_turned_joints());
            self.regions.left_out += region.take_left_out();
            self.regions.suspects.extend(region.take_changed_pairs().map(|(a, b)| pair(a, b)));
        }
        // Contacts are told first, while the entities still have the speeds at which they met.
        self.tell_contacts();
        self.read_back(&stepped);
        self.note_joints(turned, broken);
        self.finish_curves(curves);
        self.land(landings);
        self.walk_characters();
        Ok(())
    }

    /// Records the angles of the joints that have `turned` far, and removes those that have `broken` under a load.
    fn note_joints(&mut self, turned: Vec<(JointId, f64)>, broken: Vec<(JointId, [DVec3; 2])>) {
        for (id, angle_hint) in turned {
            if let Some(&link) = self.state.joints.get(id) {
                Arc::make_mut(&mut self.state.joints).insert(id, Link { angle_hint, ..link });
            }
        }
        for (id, [force, torque]) in broken {
            self.break_joint(id, force.length(), torque.length());
        }
    }

    fn tell_contacts(&mut self) {
        let mut suspects = std::mem::take(&mut self.regions.suspects);
        suspects.sort_unstable();
        suspects.dedup();
        for suspect in suspects.drain(..) {
            let event = self.review(suspect);
            self.state.events.extend(event);
        }
        self.regions.suspects = suspects;
    }

    /// Asks the solver whether a pair touches, and returns the event if that is news.
    fn review(&mut self, (a, b): Pair) -> Option<Event> {
        // Whatever changes beside a dormant body rouses it, so one that is still dormant has no news.
        if self.regions.dormant.contains(&a) || self.regions.dormant.contains(&b) {
            return None;
        }
        let touch = |id, other| self.regions.all[&self.regions.members.get(&id)?.region].region.touch(id, other);
        let other_than = |sensor| if sensor == a { b } else { a };
        match touch(a, b).map(|touch| (touch, 1.0)).or_else(|| Some((touch(b, a)?, -1.0))) {
            Some((Touch::Overlap { sensor }, _)) => {
                let sensor = EntityId(sensor);
                let is_new = self.touching.insert((a, b), Some(sensor));
                is_new.then(|| Event::SensorEntered { sensor, entity: other_than(sensor) })
            }
            Some((Touch::Contact { point, normal, impulse }, sign)) => self.touching.insert((a, b), None).then(|| {
                let velocity = |id| self.live.get(id).map_or(DVec3::ZERO, |entity| entity.motion.velocity);
                let normal = normal * sign;
                Event::ContactBegan {
                    a,
                    b,
                    point,
                    normal,
                    speed: (velocity(a) - velocity(b)).dot(normal).max(0.0),
                    impulse,
                }
            }),
            None => Some(match self.touching.remove((a, b))? {
                Some(sensor) => Event::SensorLeft { sensor, entity: other_than(sensor) },
                None => Event::ContactEnded { a, b },
            }),
        }
    }

    fn walk_characters(&mut self) {
        let strides: Vec<_> = self.live.driven().filter_map(|id| self.stride_of(id)).collect();
        let walk =
            |(region, stride): &(RegionId, Stride<'_>)| (stride.id, self.regions.all[region].region.walk(stride));
        let arrivals: Vec<_> = strides.par_iter().with_min_len(8).map(walk).collect();
        arrivals.into_iter().for_each(|(id, arrival)| self.arrive(id, arrival));
    }

    fn stride_of(&self, id: EntityId) -> Option<(RegionId, Stride<'_>)> {
        let resident = self.live.resident(id)?;
        let (entity, walker) = (&resident.entity, resident.entity.walker.as_ref()?);
        let field = self.state.spaces.field(entity.space);
        let gravity = field.pull(entity.position(), entity.motion.velocity);
        let stride = Stride {
            id,
            solid: resident.solid.as_ref()?,
            layers: entity.layers(),
            gait: entity.kind.blueprint.gait,
            position: entity.position(),
            up: up_against(field.pull(entity.position(), DVec3::ZERO))
                .unwrap_or_else(|| (entity.pose().rotation * DVec3::Y).normalize()),
            gravity,
            velocity: entity.motion.velocity,
            footing: walker.footing,
            wish: walker.steering.velocity,
            jump: walker.steering.jump,
        };
        Some((self.regions.members.get(&id)?.region, stride))
    }

    fn arrive(&mut self, id: EntityId, arrival: Arrival) {
        let turn = (TURN_RATE * self.tick_seconds()).min(1.0);
        let motion = self.live.edit(id, |entity, _| {
            let mut motion = Motion { velocity: arrival.velocity, spin: DVec3::ZERO, ..entity.motion };
            motion.pose.position = arrival.position;
            let walker = entity.walker.get_or_insert_default();
            (walker.footing, walker.steering.jump) = (arrival.footing, false);
            let (up, leaning) = (arrival.up, motion.pose.rotation * DVec3::Y);
            if leaning.distance_squared(up) > 1e-20 {
                motion.pose.rotation = (arc(leaning.normalize(), up) * motion.pose.rotation).normalize();
            }
            if let Some(right) = walker.steering.velocity.cross(up).try_normalize() {
                let facing = DQuat::from_mat3(&DMat3::from_cols(right, up, right.cross(up)));
                motion.pose.rotation = motion.pose.rotation.lerp(facing, turn);
            }
            motion
        });
        self.place(id, motion, false);
        self.regions.pending.entities.insert(id);
        for (body, impulse, point) in arrival.shoves {
            // A body that was set aside in this very tick refuses, which does no harm.
            let _ = self.apply_impulse_at(body, impulse, point);
        }
    }
}
