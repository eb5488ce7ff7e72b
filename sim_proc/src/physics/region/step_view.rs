//! A region as it stands at the start of one of its steps, for working out loads.

use std::collections::BTreeMap;

use farfield_shm::wire::EntityId;
use farfield_solver::{BodySnapshot, PartId, PartRole, PartView, PhysicsScene};
use glam::DVec3;

use super::{entity_of_tag, solver_layers};
use crate::content::{CollisionFilter, Extent, Wheel};
use crate::physics::Pose;
use crate::physics::cast::cast_ray;
use crate::physics::loads::GroundHit;
use crate::physics::motion::parry_box;

/// The least cosine between a suspension and the normal of ground that its wheel can stand on.
const MIN_FOOTING: f64 = 0.2;

#[derive(Clone, Copy)]
pub(crate) struct StepView<'a> {
    pub(super) scene: &'a PhysicsScene,
    pub(super) bodies: &'a BTreeMap<EntityId, PartId>,
}

/// The solids that the wheels of one part may stand on.
pub(crate) struct WheelGrounds<'a> {
    scene: &'a PhysicsScene,
    /// The part's pose from its body's centre of mass, which is at `centre`.
    place: Pose,
    centre: DVec3,
    solids: Vec<PartView<'a>>,
}

/// The top of a wheel that is fully raised, and the metres from there to the bottom of one that is fully lowered.
fn reach_of(wheel: &Wheel, place: Pose) -> (DVec3, f64) {
    let rise = wheel.travel() + wheel.radius;
    (place.to_space(wheel.position + DVec3::Y * rise), rise + wheel.radius)
}

impl<'a> StepView<'a> {
    pub fn part_of(self, id: EntityId) -> Option<PartId> {
        self.bodies.get(&id).copied()
    }

    pub fn body_of(self, part: PartId) -> BodySnapshot {
        self.scene.body_of(part)
    }

    pub fn place_in_body(self, part: PartId) -> Pose {
        Pose::from_parry(&self.scene.place_in_body(part))
    }

    /// Finds what is near some wheels of a part, which collides as `layers` says and passes through what it `ignores`.
    pub fn grounds(
        self,
        part: PartId,
        wheels: &[Wheel],
        layers: CollisionFilter,
        ignores: &[EntityId],
    ) -> WheelGrounds<'a> {
        let body = self.body_of(part);
        let Pose { position: centre, rotation } = Pose::from_parry(&body.motion.pose);
        let place = Pose { position: DVec3::ZERO, rotation }.then(self.place_in_body(part));
        let ends = wheels.iter().map(|wheel| reach_of(wheel, place));
        let area = Extent::of(ends.flat_map(|(top, reach)| [top, top - place.rotation * DVec3::Y * reach]));
        let bears = |solid: &PartView<'_>| {
            (solid.role != PartRole::Character && !solid.collider.sensor)
                && solid.collider.layers.meet(solver_layers(layers))
                && !ignores.contains(&EntityId(solid.tag))
                && self.scene.body_of(solid.id).number != body.number
        };
        let solids = self.scene.near_in_step(parry_box(area.shifted(centre))).filter(bears).collect();
        WheelGrounds { scene: self.scene, place, centre, solids }
    }
}

impl WheelGrounds<'_> {
    /// The ground that a wheel reaches, with its part and that part's body.
    pub fn beneath(&self, wheel: &Wheel) -> Option<(GroundHit, PartId, BodySnapshot)> {
        let ((top, reach), up) = (reach_of(wheel, self.place), self.place.rotation * DVec3::Y);
        let hits = self.solids.iter().filter_map(|solid| {
            // It is cast from the vehicle's centre, so its distance from the origin costs no precision.
            let pose = Pose { position: solid.pose.translation - self.centre, rotation: solid.pose.rotation };
            let hit = cast_ray(top, -up, reach, &*solid.collider.shape, pose)?;
            (hit.distance > 0.0 && hit.normal.dot(up) > MIN_FOOTING).then_some((hit, solid))
        });
        let (hit, solid) = hits.min_by(|a, b| a.0.distance.total_cmp(&b.0.distance))?;
        let ground = self.scene.body_of(solid.id);
        let arm = hit.point + (self.centre - ground.motion.pose.translation);
        let found = GroundHit {
            entity: entity_of_tag(solid.tag),
            compression: reach - hit.distance,
            arms: [hit.point, arm],
            normal: hit.normal,
            velocity: ground.motion.velocity + ground.motion.spin.cross(arm),
            friction: solid.collider.friction,
        };
        Some((found, solid.id, ground))
    }
}
