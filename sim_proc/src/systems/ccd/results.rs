//! Runs the sweep in every space that has a fast body, and applies its results before and after the solver's step.

use farfield_shm::wire::EntityId;

use super::Ccd;
use super::sweep_pass::{CcdHit, CcdPass};
use crate::content::Levels;
use crate::physics::Motion;
use crate::state::{ContactSet, Entities, Event, Globals, Joints, Regions, pair};
use crate::systems::{forces, movement, regions};

/// What the sweep leaves to be done once the solver has stepped.
#[derive(Default)]
pub(crate) struct CcdResults {
    /// The bodies that skip the step, each with the motion that it ends the tick with.
    deflected: Vec<(EntityId, Motion)>,
    hits: Vec<CcdHit>,
}

/// Resolves the hits of all fast bodies, and gives each body that was hit its new velocity.
pub(crate) fn sweep_fast_bodies(mut ccd: Ccd<'_>) -> CcdResults {
    let mut results = CcdResults::default();
    for mut pass in CcdPass::all_of(&ccd) {
        pass.run(&mut ccd);
        for (&id, path) in pass.paths().filter(|(_, path)| path.hits > 0 && path.body.is_dynamic) {
            results.deflected.extend(path.is_deflected.then(|| (id, path.final_motion(ccd.seconds))));
            forces::activate_and_edit(ccd.entities, id, |entity| {
                (entity.motion.velocity, entity.motion.spin) = (path.velocity(), path.body.motion.spin);
            });
        }
        results.hits.extend(pass.into_hits());
    }
    results
}

impl CcdResults {
    /// Takes the deflected bodies out of the solver, so that they skip its step.
    pub fn remove_deflected_bodies(&self, regions: &mut Regions, joints: &Joints) {
        self.deflected.iter().for_each(|&(id, _)| _ = regions::remove_body(regions, joints, id));
    }

    /// Moves the deflected bodies to the ends of their paths, and emits an event for each hit.
    pub fn finish(self, globals: &mut Globals, entities: &mut Entities, levels: &Levels, contacts: &ContactSet) {
        for (id, motion) in self.deflected {
            movement::move_to(globals, entities, levels, id, Some(motion));
        }
        // Each hit is over within the tick. The solver reports any pair that still touches afterwards.
        for CcdHit { between: (own, other), impact_data } in self.hits {
            if contacts.of(own).any(|(touched, _)| touched == other) {
                continue;
            }
            let (a, b) = pair(own, other);
            globals.events.extend(match impact_data {
                Some((point, normal, [speed, impulse])) => {
                    let normal = if a == other { normal } else { -normal };
                    [Event::ContactBegan { a, b, point, normal, speed, impulse }, Event::ContactEnded { a, b }]
                }
                None => {
                    let is_sensor = entities.get(own).is_some_and(|entity| entity.kind.blueprint.sensor);
                    let (sensor, entity) = if is_sensor { (own, other) } else { (other, own) };
                    [Event::SensorEntered { sensor, entity }, Event::SensorLeft { sensor, entity }]
                }
            });
        }
    }
}
