//! Wakes the sleepers that air or water has come to.

use crate::content::Extent;
use crate::state::{BodyClass, ComponentType, Entities, Spaces};

pub(crate) fn wake_in_moving_fluids(spaces: &Spaces, entities: &mut Entities) {
    let boxes = entities.with(ComponentType::Water).filter_map(|id| entities.get(id));
    let moving = boxes.filter(|entity| !entity.motion.is_at_rest()).map(|entity| (entity.space, entity.extent()));
    Vec::from_iter(moving).into_iter().for_each(|(space, area)| entities.wake_all_in(space, area));

    // An automatic space falls freely, and what rests in it must fall behind once there is drag.
    for space in spaces.automatic() {
        let (node, host) = (&spaces[space], &spaces[spaces[space].parent].config);
        let lowest =
            node.placement.origin.metres(spaces.cell_size()).length() - node.config.radius - host.planet_radius;
        if host.air.as_ref().is_some_and(|air| lowest < air.top()) {
            let all = Extent::around(Default::default(), 2.0 * node.config.radius);
            entities.solids_of_classes(space, all, &[BodyClass::Asleep]).into_iter().for_each(|id| entities.wake(id));
        }
    }
}
