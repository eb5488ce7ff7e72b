//! Moving entities from one space to another, with no jump in position, velocity or spin.

use std::collections::BTreeSet;

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::DVec3;

use crate::content::{Body, SpaceRef};
use crate::world::api::check_point;
use crate::world::{Entity, Event, World, WorldError};

/// Bodies that touch or are jointed. They change space together, or their contacts would be lost.
#[derive(Debug, Default)]
pub(super) struct Party {
    pub members: BTreeSet<EntityId>,
    /// Of their centre of mass.
    pub centre: DVec3,
    pub velocity: DVec3,
    /// Metres from that centre to their farthest part.
    pub radius: f64,
    /// Whether a joint holds them to their space, or to something fixed in it.
    pub is_moored: bool,
    /// Whether they lie against something fixed.
    pub is_aground: bool,
}

impl World {
    /// Moves an entity into another space without moving it in the world: its position, velocity and
    /// spin are converted. What is jointed to it or lies against it goes too. If that leaves it outside
    /// the space's bounds, it passes out again in the next tick.
    pub fn transfer(&mut self, id: EntityId, to: impl Into<SpaceRef>) -> Result<(), WorldError> {
        let (to, entity) = (self.resolve(&to.into())?, self.live.get(id).ok_or(WorldError::NotLive(id))?);
        let (from, party) = (entity.space, self.party_of(id));
        check_point("its position in that space", self.state.spaces.relate(from, to).position(entity.position()))?;
        WorldError::unless(!party.is_moored, "a joint holds it to its space; remove that first")?;
        self.move_across(party.members.iter().copied(), from, to)
    }

    pub(super) fn party_of(&self, first: EntityId) -> Party {
        let (mut party, mut frontier) = (Party { members: [first].into(), ..Party::default() }, vec![first]);
        let is_movable = |id| self.live.get(id).is_some_and(Entity::is_movable);
        while let Some(id) = frontier.pop() {
            for (_, link) in self.state.joints.of(id) {
                party.is_moored |= link.base.is_none() || !link.ends().all(is_movable);
                frontier.extend(link.ends().filter(|&end| is_movable(end) && party.members.insert(end)));
            }
            for (other, _) in self.touching.of(id).filter(|(_, sensor)| sensor.is_none() && is_movable(id)) {
                party.is_aground |= !is_movable(other);
                frontier.extend((is_movable(other) && party.members.insert(other)).then_some(other));
            }
        }

        // Sums are taken from the first, so that one body's centre is exactly its own.
        let residents = party.members.iter().filter_map(|&id| self.live.resident(id));
        let Some(first) = self.live.resident(first) else { return party };
        let (centre, velocity) = (first.centre(), first.entity.motion.velocity);
        let (mut kilograms, mut moment, mut momentum) = (0.0, DVec3::ZERO, DVec3::ZERO);
        for resident in residents.clone() {
            kilograms += resident.kilograms();
            moment += (resident.centre() - centre) * resident.kilograms();
            momentum += (resident.entity.motion.velocity - velocity) * resident.kilograms();
        }
        let (centre, velocity) = (centre + moment / kilograms, velocity + momentum / kilograms);
        let radius = residents.map(|it| it.entity.position().distance(centre) + it.entity.radius()).fold(0.0, f64::max);
        Party { centre, velocity, radius, ..party }
    }

    /// Moves entities of one space into another: all of them, or none if a space that rides one can't follow.
    pub(super) fn move_across(
        &mut self,
        members: impl IntoIterator<Item = EntityId, IntoIter: Clone>,
        from: SpaceId,
        to: SpaceId,
    ) -> Result<(), WorldError> {
        if from == to {
            return Ok(());
        }
        let (members, relation) = (members.into_iter(), self.state.spaces.relate(from, to));
        if let Err(refusal) = members.clone().try_for_each(|id| self.reparent_rider(id, to)) {
            members.clone().try_for_each(|id| self.reparent_rider(id, from))?;
            return Err(refusal);
        }
        let keeps_host = self.state.spaces.declared(from) == self.state.spaces.declared(to);
        for id in members {
            let Some(centre) = self.live.resident(id).map(|resident| resident.centre()) else { continue };
            let Some(mut entity) = self.leave(id) else { continue };
            self.jolt(&entity);
            if !entity.is_movable() {
                self.disturb_place_of(&entity);
            }
            let motion = &mut entity.motion;
            motion.pose.position = relation.position(motion.pose.position);
            motion.pose.rotation = (relation.rotation * motion.pose.rotation).normalize();
            if entity.kind.blueprint.body != Body::Fixed {
                (motion.velocity, motion.spin) =
                    (relation.velocity_at(centre, motion.velocity), relation.spin_of(motion.spin));
            }
            (entity.space, entity.asleep, entity.acceleration) = (to, false, relation.direction(entity.acceleration));
            entity.load.iter_mut().for_each(|load| **load = load.map(|part| relation.direction(part)));
            entity.coast.take_if(|_| !keeps_host);
            if let Some(walker) = &mut entity.walker {
                walker.steering.velocity = relation.direction(walker.steering.velocity);
                (walker.footing, walker.route, walker.roam) = (None, None, None);
            }
            self.deepen(to, entity.position());
            self.enter(entity);
            self.relocate(id);
            self.carry_rider(id, false);
            let players = self.state.players.values_mut().filter(|player| player.entity() == Some(id));
            players.for_each(|player| player.reorient(relation.rotation));
            self.state.events.push(Event::Transferred { entity: id, from, to });
        }
        Ok(())
    }
}
