//! Runs the sweep, and applies its results before and after the solver's step.

use std::collections::BTreeSet;

use farfield_shm::wire::EntityId;

use super::Ccd;
use super::sweep_pass::{CcdHit, CcdPass};
use crate::content::Levels;
use crate::state::{ContactSet, Entities, Event, Globals, Halt, Joints, Regions};
use crate::systems::contact_events::EventFrames;
use crate::systems::regions::GuestMotion;
use crate::systems::{forces, movement, regions};

/// What the sweep leaves to be done once the solver has stepped.
#[derive(Default)]
pub(crate) struct CcdResults {
    /// The bodies that skip the step, each with the motion that it ends the tick with.
    deflected: Vec<GuestMotion>,
    hits: Vec<CcdHit>,
}

/// Resolves the hits of all fast bodies, and of those that other spaces' solids are about to have `passed`. Gives each
/// body that was hit its new velocity.
pub(crate) fn sweep_fast_bodies(mut ccd: Ccd<'_>, passed: &BTreeSet<EntityId>) -> Result<CcdResults, Halt> {
    let Some(CcdPass { paths, hits, .. }) = CcdPass::run(&mut ccd, passed)? else { return Ok(CcdResults::default()) };
    let mut deflected = Vec::new();
    for (id, path) in paths.all.into_iter().filter(|(_, path)| path.hits > 0) {
        deflected.extend(path.is_deflected.then(|| GuestMotion {
            id,
            frame: path.frame,
            motion: path.final_motion(ccd.seconds()),
        }));
        forces::activate_and_edit(ccd.entities, id, |entity| {
            let motion = &mut entity.motion;
            [motion.velocity, motion.spin] = if entity.space == path.frame {
                path.velocities()
            } else {
                let [velocity, spin] =
                    path.changes().map(|it| ccd.globals.spaces.relate(path.frame, entity.space).direction(it));
                [motion.velocity + velocity, motion.spin + spin]
            };
        });
    }
    Ok(CcdResults { deflected, hits })
}

impl CcdResults {
    /// Takes the deflected bodies out of the solver, so that they skip its step.
    pub fn remove_deflected_bodies(&self, regions: &mut Regions, joints: &Joints) {
        self.deflected.iter().for_each(|body| _ = regions::remove_body(regions, joints, body.id));
    }

    /// Emits an event for each hit, and moves the deflected bodies to the ends of their paths. Returns those that
    /// must wait for their spaces to move.
    pub fn finish(
        self,
        globals: &mut Globals,
        entities: &mut Entities,
        levels: &Levels,
        contacts: &ContactSet,
        frames: &mut EventFrames,
    ) -> Vec<GuestMotion> {
        let (native, guests): (Vec<_>, _) =
            self.deflected.into_iter().partition(|body| entities.get(body.id).is_some_and(|it| it.space == body.frame));
        native.into_iter().for_each(|body| movement::move_to(globals, entities, levels, body.id, Some(body.motion)));

        // Each hit is over within the tick. The solver reports any pair that still touches afterwards.
        for hit in self.hits {
            match hit {
                CcdHit::Sensor { sensor, entity } if !contacts.contains(sensor, entity) => {
                    globals
                        .events
                        .extend([Event::SensorEntered { sensor, entity }, Event::SensorLeft { sensor, entity }]);
                }
                CcdHit::Contact { between: (a, b), space, point, normal, speed, impulse }
                    if !contacts.contains(a, b) =>
                {
                    frames.push((globals.events.len(), space));
                    globals.events.extend([
                        Event::ContactBegan { a, b, point, normal, speed, impulse },
                        Event::ContactEnded { a, b },
                    ]);
                }
                _ => {}
            }
        }
        guests
    }
}
