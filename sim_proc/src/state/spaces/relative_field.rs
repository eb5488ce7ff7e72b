//! The acceleration of one space's free bodies, as another space sees it.

use farfield_shm::coords::SpaceId;
use glam::DVec3;

use super::n_body::pull_of;
use super::{Spaces, TleTrajectory, Trajectory};

/// The position, velocity and acceleration of a point.
type Kinematics = [DVec3; 3];

impl Spaces {
    /// The acceleration, in the coordinates of `seen_from`, of a free body that obeys the field of `space`. Its position
    /// and velocity are given in `space`.
    pub fn pull_seen_from(&self, space: SpaceId, position: DVec3, velocity: DVec3, seen_from: SpaceId) -> DVec3 {
        let pull = self.field(space).pull(position, velocity);
        self.convert_acceleration(space, [position, velocity, pull], seen_from)
    }

    /// Converts the acceleration of a point from one space to another.
    pub fn convert_acceleration(&self, from: SpaceId, point: Kinematics, to: SpaceId) -> DVec3 {
        if from == to {
            return point[2];
        }
        let (relation, ancestor) = (self.relate(from, to), self.common_ancestor(from, to));
        let in_ancestor = |space, point| {
            self.lineage(space)
                .take_while(|&it| it != ancestor)
                .fold(point, |point, space| self.in_parent(space, point))[2]
        };
        // What is left over from a point that has no acceleration in `to` is its acceleration there.
        let unaccelerated = [relation.position(point[0]), relation.velocity_at(point[0], point[1]), DVec3::ZERO];
        self.relate(ancestor, to).direction(in_ancestor(from, point) - in_ancestor(to, unaccelerated))
    }

    fn in_parent(&self, space: SpaceId, point: Kinematics) -> Kinematics {
        let (placement, [linear, angular]) = (self[space].placement, self.frame_acceleration(space));
        let ([arm, velocity, acceleration], spin) = (point.map(|it| placement.rotation * it), placement.spin);
        [
            placement.origin.metres(self.cell_size()) + arm,
            placement.velocity + velocity + spin.cross(arm),
            linear + acceleration + spin.cross(2.0 * velocity + spin.cross(arm)) + angular.cross(arm),
        ]
    }

    /// The acceleration of a space's origin and its angular acceleration, in its parent's coordinates.
    fn frame_acceleration(&self, space: SpaceId) -> [DVec3; 2] {
        let node = &self[space];
        let (origin, velocity) = (node.placement.origin.metres(self.cell_size()), node.placement.velocity);
        let falling = |pull: DVec3, spin: DVec3| {
            [pull - spin.cross(2.0 * velocity + spin.cross(origin)), node.placement.spin.cross(spin)]
        };
        match node.trajectory {
            Trajectory::Linear { .. } => [DVec3::ZERO; 2],
            Trajectory::Kepler(fall) | Trajectory::Tle(TleTrajectory { fall, .. }) => {
                falling(pull_of(fall.gm, fall.oblateness, origin, DVec3::Y), fall.parent_spin)
            }
            Trajectory::NBody(fall) => falling(self.n_body_pull(space), fall.parent_spin),
            Trajectory::Attached(attachment) => {
                let (field, [thrust, twist]) =
                    (self.field(node.parent), attachment.felt.map(|it| node.placement.rotation * it));
                [field.pull(origin, velocity) + thrust, twist]
            }
        }
    }

    /// The pull of its parent's mass and of its siblings' on a space, in its parent's axes.
    pub fn n_body_pull(&self, space: SpaceId) -> DVec3 {
        let (node, size) = (&self[space], self.cell_size());
        let siblings = self.data.n_body_systems.get(&node.parent).into_iter().flat_map(|system| &system.masses);
        let pulls = siblings.filter(|mass| mass.gm > 0.0).filter_map(|mass| {
            let other = self.get(mass.id)?.placement;
            Some(pull_of(
                mass.gm,
                mass.oblateness,
                other.origin.to(node.placement.origin, size),
                other.rotation * DVec3::Y,
            ))
        });
        let parent = &self[node.parent].config;
        pull_of(parent.gm, parent.oblateness, node.placement.origin.metres(size), DVec3::Y) + pulls.sum::<DVec3>()
    }
}
