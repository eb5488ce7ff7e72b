//! The swept first pass, which finds the hits that the solver would step over.
//!
//! Before the solver steps, each fast body is followed along its straight path through the tick, and
//! its hits are dealt with in order of time. A body that a hit turns aside sits the solver's step
//! out, and lands where its flight ends. All others are the solver's as ever, so a world without
//! fast bodies pays one comparison for each that is awake.

mod airspace;
mod assemblies;
mod forecast;

use farfield_shm::wire::EntityId;

use super::touching::pair;
use super::{Event, World};
use crate::physics::Motion;
use airspace::{Airspace, Encounter};

/// What the first pass leaves for the end of the solver's step.
#[derive(Default)]
pub(super) struct Landings {
    /// The bodies that sit the step out, and how they end the tick.
    pub bodies: Vec<(EntityId, Motion)>,
    encounters: Vec<Encounter>,
}

impl World {
    pub(super) fn fly(&mut self) -> Landings {
        let mut landings = Landings::default();
        for mut airspace in Airspace::all_of(self) {
            airspace.fly(self);
            self.divert(&airspace, &mut landings.bodies);
            landings.encounters.extend(airspace.into_encounters());
        }
        landings
    }

    /// Gives each body that was hit its new velocity, and lists those that were turned aside.
    fn divert(&mut self, airspace: &Airspace, bodies: &mut Vec<(EntityId, Motion)>) {
        for (&id, flight) in airspace.flights().filter(|(_, flight)| flight.hits > 0 && flight.mover.yields) {
            if flight.is_turned_aside {
                bodies.push((id, flight.landing(self.tick_seconds())));
            }
            self.regions.pending.entities.insert(id);
            self.live.edit(id, |entity, _| {
                entity.asleep = false;
                (entity.motion.velocity, entity.motion.spin) = (flight.velocity(), flight.mover.motion.spin);
            });
        }
    }

    pub(super) fn land(&mut self, Landings { bodies, encounters }: Landings) {
        for (id, motion) in bodies {
            self.place(id, Some(motion), false);
            self.regions.pending.entities.insert(id);
        }
        // Each is over within the tick. What stays in touch afterwards, the solver reports.
        for encounter in encounters {
            let (own, other) = encounter.between;
            if self.touching.of(own).any(|(touched, _)| touched == other) {
                continue;
            }
            let (a, b) = pair(own, other);
            self.state.events.extend(match encounter.blow {
                Some((point, normal, [speed, impulse])) => {
                    let normal = if a == other { normal } else { -normal };
                    [Event::ContactBegan { a, b, point, normal, speed, impulse }, Event::ContactEnded { a, b }]
                }
                None => {
                    let is_sensor = self.live.get(own).is_some_and(|entity| entity.kind.blueprint.sensor);
                    let (sensor, entity) = if is_sensor { (own, other) } else { (other, own) };
                    [Event::SensorEntered { sensor, entity }, Event::SensorLeft { sensor, entity }]
                }
            });
        }
    }
}
