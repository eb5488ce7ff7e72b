//! Adding, changing and removing parts and joints. Bodies are made from them at the start of the next tick.

use glam::DVec3;

use super::PhysicsScene;
use crate::body::GROUND;
use crate::joint::{JOINT_ROWS, JointState};
use crate::part::{Part, ShapeSize};
use crate::{Joint, JointEnd, JointId, JointKind, PartId, PartRole, PartState};

impl PhysicsScene {
    /// Adds a part. Its role and its shape can't be changed afterwards, and nor can anything of a fixed one.
    pub fn add_part(&mut self, state: PartState) -> PartId {
        let bare = ShapeSize { scale: 1.0, ..ShapeSize::default() };
        let size = state
            .collider
            .as_ref()
            .map_or(bare, |collider| ShapeSize::of(&collider.shape, state.role != PartRole::Fixed));
        let (local, is_fixed) = (state.motion.pose, state.role == PartRole::Fixed);
        let (pull, pull_torque, joints) = Default::default();
        let part = Part { body: GROUND, local, reach: 0.0, size, state, pull, pull_torque, joints };
        let number = self.parts.insert(part);
        self.broad.add(number, &self.parts[number]);
        if !is_fixed {
            self.dirty_parts.insert(number);
        }
        PartId(number)
    }

    /// Changes a part that isn't fixed, and wakes it. A character is moved to its new pose in the course of the next
    /// tick, and pushes what is in its way. One that was `teleported` moves on from its new pose at its new velocity.
    pub fn edit_part(&mut self, PartId(number): PartId, teleported: bool, edit: impl FnOnce(&mut PartState)) {
        let part = &mut self.parts[number];
        let layers = |state: &PartState| state.collider.as_ref().map(|it| (it.layers, it.exclusions.clone()));
        let (motion, mass, old_layers) = (part.state.motion, part.state.mass, layers(&part.state));
        edit(&mut part.state);
        if part.state.role == PartRole::Character && !teleported {
            let mut now = part.state.motion.pose;
            let travel = now.translation - motion.pose.translation;
            now.translation = motion.pose.translation;
            part.state.motion = crate::Motion { pose: now, velocity: travel / self.tick_seconds, spin: DVec3::ZERO };
        }
        let (body, is_same) = (part.body, motion == part.state.motion && mass == part.state.mass);
        if old_layers != layers(&part.state) && body != GROUND {
            self.drop_pairs(body);
            self.forget_overlaps(|watched| watched == number);
        }
        if is_same && body != GROUND {
            self.wake(body);
            self.bodies[body].rest = Default::default();
            self.bodies[body].has_new_forces = true;
        } else {
            self.dirty_parts.insert(number);
        }
    }

    /// Wakes a part's island. If it is awake already, that doesn't delay its sleep.
    pub fn wake_part(&mut self, PartId(number): PartId) {
        self.wake(self.parts[number].body);
    }

    /// Removes a part with its joints, and wakes what it touched.
    pub fn remove_part(&mut self, PartId(number): PartId) {
        while let Some(&joint) = self.parts[number].joints.last() {
            self.remove_joint(JointId(joint));
        }
        self.dissolve(self.parts[number].body);
        self.dirty_parts.remove(&number);
        self.broad.remove(number);
        self.removed.insert(number);
    }

    /// Gives each dynamic part that is awake an acceleration besides gravity, and a torque, until it is given others.
    /// They don't keep it awake.
    pub fn set_accelerations(&mut self, mut acceleration_of: impl FnMut(u64) -> [DVec3; 2]) {
        self.rebuild_bodies();
        self.has_accelerations = true;
        for (number, _) in (0..).zip(&self.states).filter(|(_, state)| state.awake) {
            let body = &mut self.bodies[number];
            body.has_new_forces = true;
            for &part in &body.parts {
                let part = &mut self.parts[part];
                if part.state.role == PartRole::Dynamic {
                    [part.pull, part.pull_torque] = acceleration_of(part.state.tag);
                }
            }
        }
    }

    /// Removes what [`set_accelerations`](Self::set_accelerations) gave.
    pub fn clear_accelerations(&mut self) {
        if std::mem::take(&mut self.has_accelerations) {
            self.parts.slots.iter_mut().flatten().for_each(|part| [part.pull, part.pull_torque] = [DVec3::ZERO; 2]);
            self.bodies.slots.iter_mut().flatten().for_each(|body| body.has_new_forces = true);
        }
    }

    /// Adds a joint, and wakes its ends.
    pub fn add_joint(&mut self, joint: Joint) -> JointId {
        let (rows, none) = ([0.0; JOINT_ROWS], [DVec3::ZERO; 2]);
        let number = self.joints.insert(JointState {
            joint,
            known_angle: joint.angle,
            impulse: none,
            load: none,
            forces: rows,
            curvatures: rows,
        });
        joint.parts().for_each(|part| self.parts[part].joints.push(number));
        self.count(&joint, true);
        JointId(number)
    }

    /// Changes a joint's motor and strength, if that is all that differs. Says whether it did.
    pub fn adjust_joint(&mut self, JointId(number): JointId, joint: Joint) -> bool {
        let old = &mut self.joints[number].joint;
        if (old.ends, old.frames, old.kind) != (joint.ends, joint.frames, joint.kind) {
            return false;
        }
        self.breakable = self.breakable + usize::from(joint.is_breakable()) - usize::from(old.is_breakable());
        *old = Joint { angle: old.angle, ..joint };
        joint.parts().for_each(|part| self.wake(self.parts[part].body));
        true
    }

    /// Removes a joint, and wakes its ends.
    pub fn remove_joint(&mut self, JointId(number): JointId) {
        let joint = self.joints.remove(number).joint;
        joint.parts().for_each(|part| self.parts[part].joints.retain(|&other| other != number));
        self.count(&joint, false);
    }

    /// The tags of a part's joints.
    pub fn joints_of(&self, PartId(number): PartId) -> impl Iterator<Item = u64> {
        self.parts[number].joints.iter().map(|&joint| self.joints[joint].joint.tag)
    }

    /// Notes that a joint has come or gone.
    fn count(&mut self, joint: &Joint, has_come: bool) {
        let change = |count: &mut usize| *count = if has_come { *count + 1 } else { *count - 1 };
        if joint.is_breakable() {
            change(&mut self.breakable);
        }
        if joint.kind == JointKind::Weld {
            change(&mut self.welds);
            for part in joint.parts() {
                self.dissolve(self.parts[part].body);
            }
        }
        let tags = joint.ends.map(|end| match end {
            JointEnd::Part(part) => Some(self.parts[part.0].state.tag),
            JointEnd::Fixed(tag) => tag,
        });
        let no_collision = tags[0].zip(tags[1]).filter(|_| !joint.ends_collide()).map(|(a, b)| [a.min(b), a.max(b)]);
        if let Some(no_collision) = no_collision {
            let count = self.no_collision.remove(&no_collision).unwrap_or(0);
            self.no_collision.extend(
                Some((no_collision, if has_come { count + 1 } else { count - 1 })).filter(|&(_, count)| count > 0),
            );
        }
        for body in joint.parts().map(|part| self.parts[part].body).filter(|&body| body != GROUND).collect::<Vec<_>>() {
            self.wake(body);
            self.bodies[body].rest = Default::default();
            if let Some(no_collision) = no_collision {
                self.drop_pairs_if(body, |parts, pair| {
                    [pair.own, pair.other].iter().all(|&it| no_collision.contains(&parts[it].state.tag))
                });
            }
        }
    }
}
