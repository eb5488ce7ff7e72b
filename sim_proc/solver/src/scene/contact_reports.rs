//! Reports which parts are in contact, and which overlap sensors.

use glam::DVec3;
use parry3d_f64::query::{contact, intersection_test};
use rayon::prelude::*;

use super::PhysicsScene;
use crate::PartId;
use crate::collide::{CHARACTER_TOUCH, Pair};
use crate::solve::MIN_CHUNK;

/// A pair that has a sensor in it, or a character and something that is immovable.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(super) struct OverlapPair {
    touches: bool,
    is_new: bool,
}

impl OverlapPair {
    pub const NEW: Self = Self { touches: false, is_new: true };
}

/// How two parts touch.
#[derive(Clone, Copy, Debug)]
pub enum Touch {
    /// They press on each other.
    Contact {
        /// Where.
        point: DVec3,
        /// Out of the part that was asked about.
        normal: DVec3,
        /// Along the normal, in the last tick, in newton-seconds.
        impulse: f64,
    },
    /// One is a sensor, and they overlap.
    Overlap {
        /// That one's tag.
        sensor: u64,
    },
}

impl PhysicsScene {
    /// How a part touches one with this `tag`, if it does and it is the one of them that knows.
    pub fn touch(&self, PartId(number): PartId, tag: u64) -> Option<Touch> {
        let (own, is_other) = (&self.parts[number], |part: u32| self.parts[part].state.tag == tag);
        let (contacts, position) = (&self.bodies[own.body].contacts, self.states[own.body as usize].position);
        let is_it = |pair: &&Pair| pair.own == number && pair.is_touching && is_other(pair.other);
        if let Some(pair) = contacts.pairs.iter().find(is_it) {
            let impulse = contacts.pairs.iter().filter(is_it).map(|pair| pair.impulse).sum();
            let began = contacts.began.iter().find(|began| began.parts == [number, pair.other]);
            let standing =
                || contacts.manifolds_of(pair).first().map(|it| (position + it.centre_of_pressure(), it.normal));
            let (point, normal) =
                began.map(|began| (began.point, began.normal)).or_else(standing).unwrap_or((position, DVec3::Y));
            return Some(Touch::Contact { point, normal: -normal, impulse });
        }

        let mut watched = self.overlaps.range([number, 0]..=[number, u32::MAX]);
        let (&[_, other], _) = watched.find(|&(&[_, other], watch)| watch.touches && is_other(other))?;
        let other = &self.parts[other];
        if let Some(sensor) = [own, other].iter().filter(|part| part.collider().sensor).map(|part| part.state.tag).min()
        {
            return Some(Touch::Overlap { sensor });
        }
        let (shape, other_shape) = (&*own.collider().shape, &*other.collider().shape);
        let found = contact(&self.pose_of(own), shape, &self.pose_of(other), other_shape, CHARACTER_TOUCH).ok()??;
        Some(Touch::Contact { point: found.point1, normal: found.normal1, impulse: 0.0 })
    }

    pub(super) fn begin_touches(&mut self) {
        for number in self.report.began.drain(..) {
            self.bodies.slots[number as usize].iter_mut().for_each(|body| body.contacts.began.clear());
        }
    }

    /// Reports the pairs that have begun or ceased to touch in the tick.
    pub(super) fn end_touches(&mut self) {
        let (parts, report) = (&self.parts, &mut self.report);
        let tags = |numbers: [u32; 2]| numbers.map(|part| parts[part].state.tag);
        let bodies =
            self.bodies.slots.par_iter_mut().zip(&report.was_simulated).enumerate().with_min_len(4 * MIN_CHUNK);
        let changed = bodies.fold(Vec::new, |mut changed, (number, (body, &was_simulated))| {
            for pair in body.iter_mut().filter(|_| was_simulated).flat_map(|body| &mut body.contacts.pairs) {
                let has_touched = std::mem::take(&mut pair.has_touched);
                if std::mem::replace(&mut pair.is_touching, has_touched) != has_touched {
                    changed.push((number as u32, tags([pair.own, pair.other])));
                }
            }
            changed
        });
        for (body, tags) in changed.collect::<Vec<_>>().into_iter().flatten() {
            report.changed.push(tags);
            report.began.push(body);
        }

        for (&[a, b], OverlapPair { touches, is_new }) in &mut self.overlaps {
            let (first, second) = (&parts[a], &parts[b]);
            if !(std::mem::take(is_new)
                || report.was_simulated[first.body as usize]
                || report.was_simulated[second.body as usize])
            {
                continue;
            }
            let (pose, shape) = (&first.state.motion.pose, &*first.collider().shape);
            let (other_pose, other_shape) = (&second.state.motion.pose, &*second.collider().shape);
            let now = match first.collider().sensor || second.collider().sensor {
                true => intersection_test(pose, shape, other_pose, other_shape).is_ok_and(|it| it.intersecting),
                false => matches!(contact(pose, shape, other_pose, other_shape, CHARACTER_TOUCH), Ok(Some(_))),
            };
            if std::mem::replace(touches, now) != now {
                report.changed.push(tags([a, b]));
            }
        }
    }

    /// Stops watching the pairs whose boxes have parted.
    pub(super) fn prune_overlaps(&mut self) {
        if self.broad.has_any_moved() {
            self.overlaps.retain(|&parts, watch| watch.touches || self.broad.keeps(parts));
        }
    }

    /// Stops watching the pairs that have such a part.
    pub(super) fn forget_overlaps(&mut self, is_forgotten: impl Fn(u32) -> bool) {
        for (parts, watch) in self.overlaps.extract_if(.., |parts, _| parts.iter().any(|&part| is_forgotten(part))) {
            self.report.changed.extend(watch.touches.then(|| parts.map(|part| self.parts[part].state.tag)));
        }
    }
}
