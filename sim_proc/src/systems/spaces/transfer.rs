//! Moving entities from one space to another, with no jump in position, velocity or spin.

use std::collections::{BTreeMap, BTreeSet};

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::SpaceUpdate;
use crate::content::Body;
use crate::state::{Entity, Event, Insertion, LiveEntity, Removal, SpaceChange, WorldError, check_point};
use crate::systems::{attached_spaces, frames, rooms, spawning};

/// Bodies that change space together.
#[derive(Debug, Default)]
pub(crate) struct TransferGroup {
    pub members: BTreeSet<EntityId>,
    /// Of their centre of mass.
    pub centre: DVec3,
    pub velocity: DVec3,
    /// Metres from that centre to their farthest part.
    pub radius: f64,
    /// Whether a joint holds them to their space, or to something fixed in it.
    pub is_anchored: bool,
    /// Whether they lie against something fixed.
    pub is_on_ground: bool,
}

impl SpaceUpdate<'_> {
    /// Moves an entity and its transfer group into another space, without moving them in the world.
    pub fn transfer(&mut self, id: EntityId, to: SpaceId) -> Result<(), WorldError> {
        let (entity, spaces) = (self.entities.require(id)?, &self.globals.spaces);
        let from = entity.space;
        if from == to {
            return Ok(());
        }
        let group = self.transfer_group(id, |other| spaces.hulls_around(to).all(|hull| hull != other));
        check_point("its position in that space", spaces.relate(from, to).position(entity.position()))?;
        WorldError::unless(
            entity.parent().is_none(),
            "it is attached to another entity; transfer that, or detach it first",
        )?;
        WorldError::unless(!group.is_anchored, "a joint holds it to its space; remove that first")?;
        self.move_entities(group.members.iter().copied(), from, to)?;
        group.members.iter().for_each(|&member| self.move_followers_of(member));
        Ok(())
    }

    /// The entities that are jointed to `first`, with those of its space that touch them and may `go_along`.
    pub fn transfer_group(&self, first: EntityId, go_along: impl Fn(EntityId) -> bool) -> TransferGroup {
        let (mut group, mut frontier) =
            (TransferGroup { members: [first].into(), ..TransferGroup::default() }, vec![first]);
        let space = self.entities.get(first).map(|entity| entity.space);
        let moves = |id| self.entities.get(id).is_some_and(|it| it.is_movable() || it.components.orbit.is_some());
        let is_loose = |id| self.entities.get(id).is_some_and(|it| Some(it.space) == space && it.parent().is_none());
        while let Some(id) = frontier.pop() {
            for (_, joint) in self.globals.joints.of(id) {
                group.is_anchored |= joint.base.is_none() || !joint.ends().all(moves);
                frontier.extend(joint.ends().filter(|&end| moves(end) && group.members.insert(end)));
            }
            for (other, _) in self.contacts.of(id).filter(|(_, sensor)| sensor.is_none() && moves(id)) {
                group.is_on_ground |= !moves(other);
                frontier.extend(
                    (moves(other) && is_loose(other) && go_along(other) && group.members.insert(other))
                        .then_some(other),
                );
            }
        }
        self.weigh(group, first)
    }

    /// Works out a group's centre, velocity and radius.
    pub(super) fn weigh(&self, group: TransferGroup, first: EntityId) -> TransferGroup {
        // Sums are taken from the first, so that one body's centre is exactly its own.
        let members = group.members.iter().filter_map(|&id| self.entities.live_entity(id));
        let Some(first) = self.entities.live_entity(first) else { return group };
        let members = members.filter(|live| live.entity.space == first.entity.space);
        let (centre, velocity) = (first.centre(), first.entity.motion.velocity);
        let (mut kilograms, mut moment, mut momentum) = (0.0, DVec3::ZERO, DVec3::ZERO);
        for live in members.clone() {
            kilograms += live.kilograms();
            moment += (live.centre() - centre) * live.kilograms();
            momentum += (live.entity.motion.velocity - velocity) * live.kilograms();
        }
        let (centre, velocity) = (centre + moment / kilograms, velocity + momentum / kilograms);
        let reach = |live: &LiveEntity| {
            live.entity.position().distance(centre)
                + frames::radius_with_followers(&self.globals.spaces, self.entities, live)
        };
        let radius = members.map(reach).fold(0.0, f64::max);
        TransferGroup { centre, velocity, radius, ..group }
    }

    /// Moves entities of any spaces into `to`, and returns whether they all could go.
    pub fn move_all(&mut self, ids: impl Iterator<Item = EntityId>, to: SpaceId) -> bool {
        let mut by_space = BTreeMap::<_, Vec<_>>::new();
        ids.filter_map(|id| self.entities.get(id))
            .for_each(|entity| by_space.entry(entity.space).or_default().push(entity.id));
        by_space.into_iter().all(|(from, members)| self.move_entities(members, from, to).is_ok())
    }

    /// Moves entities of one space into another: all of them, or none if a space that rides one can't follow.
    pub(super) fn move_entities(
        &mut self,
        members: impl IntoIterator<Item = EntityId, IntoIter: Clone>,
        from: SpaceId,
        to: SpaceId,
    ) -> Result<(), WorldError> {
        if from == to {
            return Ok(());
        }
        let (members, spaces) = (members.into_iter(), &mut self.globals.spaces);
        let relation = spaces.relate(from, to);
        attached_spaces::reparent_all(spaces, members.clone(), from, to)?;
        let [before, after] = [from, to].map(|space| spaces.declared(space));
        let change = SpaceChange {
            relation,
            keeps_declared_space: before == after,
            declared_rotation: spaces.relate(before, after).rotation,
        };
        let shown = [from, to].map(|space| spaces.shown(space));
        for id in members {
            let Some(centre) = self.entities.live_entity(id).map(LiveEntity::centre) else { continue };
            let Some(mut entity) = self.entities.remove(id, Removal::Transferred) else { continue };
            let motion = &mut entity.motion;
            motion.pose.position = relation.position(motion.pose.position);
            motion.pose.rotation = (relation.rotation * motion.pose.rotation).normalize();
            if entity.kind.blueprint.body != Body::Fixed {
                (motion.velocity, motion.spin) =
                    (relation.velocity_at(centre, motion.velocity), relation.spin_of(motion.spin));
            }
            (entity.space, entity.asleep, entity.acceleration) = (to, false, relation.direction(entity.acceleration));
            entity.components.change_space(&change);
            self.globals.lower_kill_plane(to, entity.position());
            spawning::insert(self.globals, self.entities, self.levels, entity, Insertion::Placed);
            rooms::relocate(self.globals, self.entities, self.levels, id);
            attached_spaces::move_to_hull(&mut self.globals.spaces, self.entities, id, false);
            let players = self.globals.players.values_mut().filter(|player| player.entity() == Some(id));
            players.for_each(|player| player.reorient(relation.rotation, shown[1] != to));
            self.globals.events.extend((shown[0] != shown[1]).then_some(Event::Transferred {
                entity: id,
                from: shown[0],
                to: shown[1],
            }));
        }
        Ok(())
    }
}

/// The metres along `travel` after which a point is within `radius` of the origin, if it ever is.
pub(super) fn distance_to_sphere(position: DVec3, travel: DVec3, radius: f64) -> Option<f64> {
    if position.length() <= radius {
        return Some(0.0);
    }
    let (heading, length) = travel.normalize_and_length();
    let ahead = -position.dot(heading);
    let depth = radius * radius - (position + heading * ahead).length_squared();
    (ahead > 0.0 && depth >= 0.0).then(|| ahead - depth.sqrt()).filter(|&metres| metres <= length)
}

pub(super) fn can_change_space(entity: &Entity) -> bool {
    (entity.is_movable() || entity.is_driven() || entity.components.orbit.is_some()) && entity.parent().is_none()
}
