//! A welded part meets a blow with the mass of its whole assembly, and all its parts take it.

use farfield_shm::wire::EntityId;

use crate::physics::{Motion, Mover, Pose};
use crate::world::World;

/// An assembly that is about to take a blow.
pub(super) struct Whole {
    pub parts: Vec<EntityId>,
    before: Motion,
}

impl Whole {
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
