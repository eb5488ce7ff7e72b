//! Stepping a region, and what it reports afterwards.

use std::sync::{Mutex, PoisonError};

use farfield_shm::wire::EntityId;
use glam::DVec3;
use rapier3d_f64::dynamics::{RigidBody, RigidBodyHandle, RigidBodySet, SoftBodySet, SoftBodyTearEvent};
use rapier3d_f64::geometry::{ColliderHandle, ColliderSet, CollisionEvent, ContactPair};
use rapier3d_f64::pipeline::{EventHandler, PhysicsPipeline};

use super::{Region, entity_of, id_of};
use crate::physics::{Motion, Pose};

/// The acceleration, in m/s², below which a body has no weight to rest with.
const WEIGHTLESS: f64 = 0.01;
/// The speed and spin, in m/s and rad/s, below which bodies that touch are only trembling.
const STILL: f64 = 1e-6;

/// A body that a step simulated.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moved {
    pub id: EntityId,
    pub motion: Motion,
    pub asleep: bool,
    /// Whether its numbers stopped being finite. `motion` is then the last that was.
    pub broken: bool,
}

/// How two solids touch.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Touch {
    /// They press on each other. The normal points out of the body that was asked about.
    Contact { point: DVec3, normal: DVec3 },
    /// One is a sensor, and they overlap.
    Overlap { sensor: EntityId },
}

/// What the last step did. The buffers are kept from step to step.
#[derive(Default)]
pub(super) struct Report {
    awake_before: Vec<RigidBodyHandle>,
    moved: Vec<Moved>,
    pairs: ChangedPairs,
    /// Of the bodies that moved. A region that has been restored has yet to find out.
    pub top_speed_squared: Option<f64>,
}

/// Pairs that began or ceased to touch, in whatever order the solver's threads found them.
#[derive(Default)]
struct ChangedPairs(Mutex<Vec<(EntityId, EntityId)>>);

impl EventHandler for ChangedPairs {
    fn handle_collision_event(
        &self,
        _: &RigidBodySet,
        all: &ColliderSet,
        event: CollisionEvent,
        _: Option<&ContactPair>,
    ) {
        if let (Some(a), Some(b)) = (all.get(event.collider1()), all.get(event.collider2())) {
            self.0.lock().unwrap_or_else(PoisonError::into_inner).push((entity_of(a), entity_of(b)));
        }
    }

    fn handle_contact_force_event(&self, _: f64, _: &RigidBodySet, _: &ColliderSet, _: &ContactPair, _: f64) {}

    fn handle_soft_body_tear_event(&self, _: &SoftBodySet, _: &SoftBodyTearEvent) {}
}

impl Region {
    /// Whether a step would change anything.
    pub fn is_restless(&self) -> bool {
        self.disturbed || self.rapier.islands.num_active_bodies() > 0
    }

    /// About how much work a step is.
    pub(in crate::physics) fn load(&self) -> usize {
        self.rapier.islands.num_active_bodies()
    }

    /// Steps in the `scratch` memory that other regions have just used, and that is therefore in the cache.
    pub(in crate::physics) fn step(&mut self, scratch: &mut PhysicsPipeline) {
        // All that a pipeline keeps from step to step is the layout of joints, so a region with any has its own.
        if !self.rapier.impulse_joints.is_empty() {
            return self.step_in_own_pipeline();
        }
        std::mem::swap(&mut self.rapier.physics_pipeline, scratch);
        self.step_in_own_pipeline();
        *scratch = std::mem::take(&mut self.rapier.physics_pipeline);
    }

    fn step_in_own_pipeline(&mut self) {
        self.disturbed = false;
        self.report.awake_before.clear();
        self.report.awake_before.extend(self.rapier.islands.active_bodies());
        self.keep_drifters_awake();
        self.rapier.step_with_events(&self.joints, &self.report.pairs);
        self.release();

        let Self { rapier, report, .. } = self;
        let broken = rapier.quarantine().bodies().iter().copied();
        // Comparing the lists spares a visit to every body, in the many steps that put none to sleep.
        let is_same = rapier.islands.active_bodies().eq(report.awake_before.iter().copied());
        let suspects = if is_same { &[] } else { &report.awake_before[..] };
        let stopped = suspects.iter().filter(|&&handle| rapier.bodies.get(handle).is_some_and(RigidBody::is_sleeping));
        report.moved.clear();
        report.moved.extend(rapier.islands.active_bodies().chain(stopped.copied()).chain(broken).map(|handle| {
            let body = &rapier.bodies[handle];
            let motion =
                Motion { pose: Pose::from_rapier(body.position()), velocity: body.linvel(), spin: body.angvel() };
            let broken = !body.is_enabled() || !motion.is_finite();
            Moved { id: id_of(body), motion, asleep: body.is_sleeping(), broken }
        }));
        let speeds = report.moved.iter().map(|moved| moved.motion.velocity.length_squared());
        report.top_speed_squared = Some(speeds.fold(0.0, f64::max));
    }

    /// Rapier stops any slow body. That is right for one that rests on something, but it would halt
    /// a drifting ship or a slow motor.
    fn keep_drifters_awake(&mut self) {
        let rapier = &mut self.rapier;
        for &handle in &self.report.awake_before {
            let Some(body) = rapier.bodies.get(handle) else { continue };
            let activation = body.activation();
            let is_drowsy =
                activation.time_since_can_sleep + 2.0 * rapier.integration_parameters.dt >= activation.time_until_sleep;
            let is_held = || {
                let mut pairs = body.colliders().iter().flat_map(|&own| rapier.narrow_phase.contact_pairs_with(own));
                let joints = || rapier.impulse_joints_with(handle).map(|(_, _, _, joint)| &joint.data);
                let is_motored = joints().any(|joint| joint.motors.iter().any(|motor| motor.target_vel != 0.0));
                // Without weight, bodies that hold only each other may be drifting together, as docked ships do.
                let weight = rapier.gravity + body.user_force() / body.mass();
                let may_drift =
                    weight.length() < WEIGHTLESS && body.linvel().length().max(body.angvel().length()) > STILL;
                let is_firm =
                    |other: Option<RigidBodyHandle>| other.is_none_or(|other| !rapier.bodies[other].is_dynamic());
                let holds = |ends: [Option<RigidBodyHandle>; 2]| !may_drift || ends.into_iter().any(is_firm);
                let is_pressed = pairs.any(|pair| {
                    pair.has_any_active_contact()
                        && holds([pair.collider1, pair.collider2].map(|it| rapier.colliders.get(it)?.parent()))
                });
                let is_jointed = || rapier.impulse_joints_with(handle).any(|(a, b, ..)| holds([Some(a), Some(b)]));
                body.is_dynamic() && !is_motored && (is_pressed || is_jointed())
            };
            if is_drowsy && body.is_moving() && !is_held() {
                rapier.bodies[handle].wake_up(true);
            }
        }
    }

    /// Takes the bodies that the last step simulated.
    pub fn take_moved(&mut self) -> Vec<Moved> {
        std::mem::take(&mut self.report.moved)
    }

    /// Gives back what [`take_moved`](Self::take_moved) took, for the next step to fill.
    pub fn recycle(&mut self, moved: Vec<Moved>) {
        self.report.moved = moved;
    }

    /// Takes the pairs whose touching may have changed. Their order means nothing.
    pub fn take_changed_pairs(&mut self) -> impl Iterator<Item = (EntityId, EntityId)> {
        self.report.pairs.0.get_mut().unwrap_or_else(PoisonError::into_inner).drain(..)
    }

    /// How the member `id` touches `other`, if it does.
    pub fn touch(&self, id: EntityId, other: EntityId) -> Option<Touch> {
        let (narrow_phase, colliders) = (&self.rapier.narrow_phase, &self.rapier.colliders);
        let &own = self.rapier.bodies[*self.bodies.get(&id)?].colliders().first()?;
        let is_other =
            |a: ColliderHandle, b: ColliderHandle| entity_of(&colliders[if a == own { b } else { a }]) == other;

        if narrow_phase.intersection_pairs_with(own).any(|(a, b, overlaps)| overlaps && is_other(a, b)) {
            return Some(Touch::Overlap { sensor: if colliders[own].is_sensor() { id } else { other } });
        }
        let mut pairs = narrow_phase.contact_pairs_with(own);
        let pair = pairs.find(|pair| pair.has_any_active_contact() && is_other(pair.collider1, pair.collider2))?;
        let (manifold, contact) = pair.find_deepest_contact()?;
        let local = manifold.subshape_pos1().map_or(contact.local_p1, |part| part * contact.local_p1);
        let normal = if pair.collider1 == own { manifold.data.normal } else { -manifold.data.normal };
        Some(Touch::Contact { point: colliders[pair.collider1].position() * local, normal })
    }
}
