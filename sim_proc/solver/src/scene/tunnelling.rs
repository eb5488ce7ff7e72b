//! Stops a body that an impact has deflected from tunnelling through a shape that it has no contact with yet.

use parry3d_f64::bounding_volume::Aabb;
use parry3d_f64::query::Ray;

use super::PhysicsScene;
use crate::SignedParts;
use crate::body::BodyMotion;
use crate::collide::swept;

impl PhysicsScene {
    /// Holds a body back before the first shape that is immovable and that its centre has crossed. It keeps its
    /// velocity, and meets that shape in the next step.
    pub(super) fn keep_from_tunnelling(&mut self, number: u32, old: &BodyMotion, seconds: f64) {
        let (state, body) = (&self.states[number as usize], &self.bodies[number]);
        let swerve = state.shift - old.velocity * seconds;
        if swerve.length_squared() < body.scale * body.scale / 64.0 || body.contacts.terrain_exit().is_some() {
            return;
        }
        let own = &self.parts[body.parts[0]];
        // The centre of any other shape may be outside it.
        let Some(collider) = own.state.collider.as_ref().filter(|it| !it.sensor && it.shape.is_convex()) else {
            return;
        };
        let (length, depth) = (state.shift.length(), own.size.thickness() / 2.0);
        if !own.joints.is_empty()
            || length < depth
            || (swerve - body.acceleration * seconds * seconds / 2.0).length() < depth
        {
            return;
        }
        let ray = Ray::new(old.pose() * (own.local * own.size.centre), state.shift / length);
        let path = swept(Aabb::new(ray.origin, ray.origin), state.shift);
        let hits = self.broad.near(&path).into_iter().map(|other| &self.parts[other]).filter_map(|other| {
            let is_ignored = collider.exclusions.as_ref().is_some_and(|it| it.ignores.contains(&other.state.tag));
            let is_solid = !other.collider().sensor && other.collider().layers.meet(collider.layers) && !is_ignored;
            let is_firm =
                is_solid && !self.states[other.body as usize].is_dynamic && self.states[other.body as usize].is_still();
            is_firm.then(|| other.collider().shape.cast_ray(&self.pose_of(other), &ray, length, true))?
        });
        if let Some(distance) = hits.filter(|&distance| distance > 0.0).min_by(f64::total_cmp) {
            let state = &mut self.states[number as usize];
            state.shift = ray.dir * (distance - depth).positive_part();
            (state.position, state.jumped) = (old.position + state.shift, true);
        }
    }
}
