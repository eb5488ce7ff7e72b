//! A welded part meets a blow with the mass of its whole assembly, and all its parts take it.

use farfield_shm::wire::EntityId;

use crate::physics::{Meeting, Motion, Mover, Pose};
use crate::world::World;

/// An assembly that is about to take a blow.
pub(super) struct Whole {
    pub parts: Vec<EntityId>,
    before: Motion,
}

impl Whole {
    /// Breaks the welds that anchor either of two bodies, if they couldn't bear the blow of this `meeting` between them.
    pub fn break_anchors(world: &mut World, sides: [(EntityId, &Mover); 2], meeting: Meeting) {
        if !sides.iter().any(|&(id, _)| world.has_weld(id)) {
            return;
        }
        let mut movers = sides.map(|(_, mover)| mover.clone());
        sides.iter().zip(&mut movers).for_each(|(&(id, _), mover)| _ = Self::weigh(world, id, mover));
        let ([mover, struck], point) = (&mut movers, sides[0].1.motion.pose.position + meeting.arm);
        let force =
            if mover.yields || struck.yields { mover.rebound(struck, meeting)[1] / world.tick_seconds() } else { 0.0 };
        for (id, _) in sides.into_iter().filter(|(_, mover)| mover.yields) {
            let anchors = world.welds_from(id).anchors;
            let share = force / anchors.len() as f64;
            for joint in anchors {
                let Some(&link) = world.state.joints.get(joint) else { continue };
                let anchor = world.live.get(link.body).map_or(point, |entity| entity.position());
                let torque = (point - anchor).cross(meeting.normal).length() * share;
                if link.break_force.is_some_and(|most| share > most)
                    || link.break_torque.is_some_and(|most| torque > most)
                {
                    world.break_joint(joint, share, torque);
                }
            }
        }
    }

    /// Gives `mover` the mass of the assembly that the entity is a part of, if it is one, and the velocity of its centre.
    pub fn weigh(world: &mut World, id: EntityId, mover: &mut Mover) -> Option<Self> {
        let (assembly, pose) = (world.welded_assembly(id)?, world.live.get(id)?.pose());
        let turned = Pose { position: glam::DVec3::ZERO, ..mover.motion.pose };
        let (own, mut mass) = (mover.solid.centre_of_mass(turned), assembly.mass);
        mass.centre_of_mass -= pose.position;
        mover.solid.set_mass_properties(&mass.placed(glam::DVec3::ZERO, pose.rotation.inverse()));
        mover.motion.velocity += mover.motion.spin.cross(mover.solid.centre_of_mass(turned) - own);
        mover.yields &= !assembly.is_anchored;
        Some(Self { parts: assembly.parts, before: mover.motion })
    }

    /// A `part` once the blow has left the whole as `after`.
    pub fn share(&self, after: &Mover, mut part: Mover) -> Mover {
        let arm = part.solid.centre_of_mass(part.motion.pose) - after.solid.centre_of_mass(after.motion.pose);
        let spin = after.motion.spin - self.before.spin;
        part.motion.pose.position += after.motion.pose.position - self.before.pose.position;
        part.motion.velocity += after.motion.velocity - self.before.velocity + spin.cross(arm);
        part.motion.spin += spin;
        part
    }
}
