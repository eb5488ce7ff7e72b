//! A welded part meets an impact with the mass of its whole assembly, and all its parts take it.

use farfield_shm::wire::EntityId;

use super::Ccd;
use crate::physics::{Motion, Pose, SweptBody, TimeOfImpact};
use crate::systems::assemblies::Assembly;
use crate::systems::{assemblies, joints};

/// An assembly that is about to be hit.
pub(super) struct HitAssembly {
    pub parts: Vec<EntityId>,
    before: Motion,
}

impl HitAssembly {
    /// Breaks the welds that anchor either of two bodies, if they couldn't bear this `impact` between them.
    pub fn break_anchors(ccd: &mut Ccd<'_>, sides: [(EntityId, &SweptBody); 2], impact: TimeOfImpact) {
        if !sides.iter().any(|&(id, _)| assemblies::has_weld(&ccd.globals.joints, id)) {
            return;
        }
        let mut bodies = sides.map(|(_, body)| body.clone());
        sides.iter().zip(&mut bodies).for_each(|(&(id, _), body)| _ = Self::give_assembly_mass(ccd, id, body));
        let ([body, other_body], point) = (&mut bodies, sides[0].1.motion.pose.position + impact.arm);
        let force = if body.is_dynamic || other_body.is_dynamic {
            body.resolve_collision(other_body, impact)[1] / ccd.seconds
        } else {
            0.0
        };
        for (id, _) in sides.into_iter().filter(|(_, body)| body.is_dynamic) {
            let anchors = assemblies::weld_group(ccd.entities, &ccd.globals.joints, id).anchors;
            let share = force / anchors.len() as f64;
            for joint in anchors {
                let Some(&weld) = ccd.globals.joints.get(joint) else { continue };
                let anchor = ccd.entities.get(weld.body).map_or(point, |entity| entity.position());
                let torque = (point - anchor).cross(impact.normal).length() * share;
                if weld.break_force.is_some_and(|most| share > most)
                    || weld.break_torque.is_some_and(|most| torque > most)
                {
                    joints::break_apart(ccd.globals, ccd.entities, joint, share, torque);
                }
            }
        }
    }

    /// Gives `body` the mass of the assembly that the entity is a part of, if it is one, and the velocity of its
    /// centre.
    pub fn give_assembly_mass(ccd: &mut Ccd<'_>, id: EntityId, body: &mut SweptBody) -> Option<Self> {
        let (assembly, pose) =
            (Assembly::of_welded(ccd.entities, &ccd.globals.joints, id)?, ccd.entities.get(id)?.pose());
        let turned = Pose { position: glam::DVec3::ZERO, ..body.motion.pose };
        let (own, mut mass) = (body.solid.centre_of_mass(turned), assembly.mass);
        mass.centre_of_mass -= pose.position;
        body.solid.set_mass_properties(&mass.placed(glam::DVec3::ZERO, pose.rotation.inverse()));
        body.motion.velocity += body.motion.spin.cross(body.solid.centre_of_mass(turned) - own);
        body.is_dynamic &= !assembly.is_anchored;
        Some(Self { parts: assembly.parts, before: body.motion })
    }

    /// Returns the motion of one `part` after an impact, given that of the whole assembly.
    pub fn share(&self, after: &SweptBody, mut part: SweptBody) -> SweptBody {
        let arm = part.solid.centre_of_mass(part.motion.pose) - after.solid.centre_of_mass(after.motion.pose);
        let spin = after.motion.spin - self.before.spin;
        part.motion.pose.position += after.motion.pose.position - self.before.pose.position;
        part.motion.velocity += after.motion.velocity - self.before.velocity + spin.cross(arm);
        part.motion.spin += spin;
        part
    }
}
