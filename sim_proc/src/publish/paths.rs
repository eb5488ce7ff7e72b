//! The predicted paths in a packet: those of the vehicles that players are in, and of the entities that have plans.

use std::collections::BTreeMap;

use farfield_shm::wire::{Encoder, EntityId, PathLeg, PlayerId};

use crate::limits::MAX_SHOWN_PLANS;
use crate::state::ComponentType;
use crate::systems::coasting::{self, Leg, Prediction};
use crate::world::World;

/// The ticks for which a prediction is shown before it is made again, while the world runs.
const REFRESH_TICKS: u64 = 6;

/// Keeps each entity's last prediction, with the tick that it was made in.
#[derive(Debug, Default)]
pub(super) struct PathEncoder {
    predictions: BTreeMap<EntityId, (u64, Option<Prediction>)>,
    legs: Vec<PathLeg>,
}

impl PathEncoder {
    pub fn encode(&mut self, world: &mut World, is_paused: bool, encoder: &mut Encoder) {
        let (tick, mut earlier) = (world.tick_count(), std::mem::take(&mut self.predictions));
        self.legs.clear();
        for (id, player) in subjects(world) {
            let is_fresh = |(made, _): &(u64, _)| !is_paused && (*made..made + REFRESH_TICKS).contains(&tick);
            let (_, prediction) = self.predictions.entry(id).or_insert_with(|| {
                earlier.remove(&id).filter(is_fresh).unwrap_or_else(|| (tick, world.shown_prediction(id)))
            });
            self.legs.extend(prediction.iter().flat_map(|it| it.legs.iter().map(|leg| record(it, leg, player))));
        }
        encoder.section(&self.legs);
    }
}

/// The live entities whose paths are shown, each with who sees it.
fn subjects(world: &World) -> Vec<(EntityId, PlayerId)> {
    let pilots = world.players().filter(|player| player.is_connected()).filter_map(|player| {
        let entity = world.entities.get(player.entity()?)?;
        let is_in_orbit =
            || entity.kind.blueprint.has_seat() && coasting::notable_orbit(&world.globals.spaces, entity).is_some();
        (entity.components.flight_plan.is_some() || is_in_orbit()).then_some((entity.id, player.id()))
    });
    let planned =
        world.entities.with(ComponentType::FlightPlan).filter(|&id| world.players().all(|it| it.entity() != Some(id)));
    pilots.chain(planned.take(MAX_SHOWN_PLANS).map(|id| (id, PlayerId::EVERYONE))).collect()
}

fn record(prediction: &Prediction, leg: &Leg, player: PlayerId) -> PathLeg {
    let closest = prediction.closest_approach.map(|it| it.at).filter(|at| (leg.start..=leg.end).contains(at));
    PathLeg {
        player,
        space: leg.space,
        flags: if leg.is_planned { PathLeg::PLANNED } else { 0 } | closest.map_or(0, |_| PathLeg::CLOSEST),
        gm: leg.orbit.gm,
        position: leg.orbit.position,
        velocity: leg.orbit.velocity,
        seconds: leg.end - leg.start,
        closest: closest.map_or(0.0, |at| at - leg.start),
    }
}
