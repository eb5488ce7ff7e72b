//! What air and water take from a fast body's speed before it hits.

use glam::{DQuat, DVec3};

use super::Ccd;
use super::paths::Side;
use super::response::{Moment, RigidBody};
use crate::physics::loads::MidStep;
use crate::physics::{BodySnapshot, Motion, Pose};
use crate::systems::fluids::{Fluids, WaterBoxes};
use crate::systems::vehicles;

/// The fraction of its speed that a body must lose on its way for that to count.
const MIN_LOSS: f64 = 0.02;

/// What drag changes about a hit that was predicted along a straight path.
pub(super) struct Slowing {
    /// What it adds to the body's velocity.
    pub change: DVec3,
    /// If the body doesn't arrive in this tick, the shift that makes its path end where drag leaves it.
    pub falls_short: Option<DVec3>,
}

/// The slowing of a `whole` body on its way to its first hit of the tick.
pub(super) fn before_hit(
    ccd: &Ccd<'_>,
    boxes: &WaterBoxes,
    side: &Side<'_>,
    whole: &RigidBody,
    moment: Moment,
) -> Option<Slowing> {
    let (Moment { frame, now }, body) = (moment, &whole.body);
    if !body.is_dynamic || side.path.hits > 0 || now == 0.0 || side.path.owner != side.entity.id {
        return None;
    }
    let fluids = Fluids::without_boxes(ccd.globals, ccd.entities, ccd.frozen, ccd.levels).with_boxes(boxes.clone());
    let layout = fluids
        .may_reach(side.entity.space)
        .then(|| vehicles::layout_of(ccd.entities, &ccd.globals.joints, side.entity.id))?;
    let (hull, own) =
        (vehicles::hull_of(ccd.entities, &layout), layout.members.iter().find(|it| it.0 == side.entity.id)?);
    let surroundings = fluids.around(ccd.entities.get(layout.members[0].0)?, hull.drag.bounds().farthest(), frame, now);

    let pose = Pose { position: body.centre() - body.motion.velocity * now, rotation: DQuat::IDENTITY };
    let start = BodySnapshot {
        number: 0,
        motion: Motion { pose, spin: DVec3::ZERO, ..body.motion }.into(),
        mass: body.solid.mass_properties().mass,
        moments: DVec3::ONE,
        acceleration: DVec3::ZERO,
        is_dynamic: true,
        is_fixed: false,
    };
    let (step, leader) = (MidStep::of(start, now), body.motion.pose.then(own.1.inverse()));
    let place = Pose { position: leader.position - body.centre(), ..leader };
    let waters = Vec::from_iter(surroundings.waters_from(step.centre, now / 2.0));
    let passage = hull.slowed_by(&step, place, surroundings.air_at(step.centre, now / 2.0), &waters)?;
    let [distance, left] = passage.after(ccd.seconds());
    let falls_short = distance < now;
    let change = passage.velocity * (if falls_short { left } else { libm::exp(-passage.loss()) } - 1.0);
    let shift = passage.velocity * (distance - now - left * (ccd.seconds() - now));
    (passage.loss() > MIN_LOSS).then(|| Slowing { change, falls_short: falls_short.then_some(shift) })
}
