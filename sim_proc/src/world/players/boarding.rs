//! Getting into a craft, and out of it. A character that boards leaves the world until it steps out.

use std::fmt::Write;

use farfield_shm::wire::{EntityId, PlayerId};
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::{Camera, Player};
use crate::content::{Extent, Shape, Spawn};
use crate::physics::arc;
use crate::world::data::Data;
use crate::world::{Entity, Ray, World, WorldError};

/// Metres from a craft's bounding box within which it can be boarded.
const REACH: f64 = 2.0;
/// Metres left between a craft and whoever steps out of it.
const ELBOW_ROOM: f64 = 0.3;

/// A character whose player is in a craft.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Ashore {
    spawn: Spawn,
    data: Option<Data>,
    camera: Camera,
}

impl World {
    /// Does what each player's `board` button asks.
    pub(in crate::world) fn board_players(&mut self) {
        let asking = self.players().filter(|player| player.input.was_pressed("board")).map(Player::id);
        for player in asking.collect::<Vec<_>>() {
            // With no craft in reach, or no room beside it, nothing happens.
            let _ = match self.craft_in_reach(player) {
                Some(craft) => self.board(player, craft),
                None => self.disembark(player).map(drop),
            };
        }
    }

    /// Puts a player into a craft that nobody is flying, from any distance. Their character is removed,
    /// and is kept with its name and data for when they [disembark](Self::disembark).
    pub fn board(&mut self, player: PlayerId, craft: EntityId) -> Result<(), WorldError> {
        let ship = self.live.get(craft).ok_or(WorldError::NotLive(craft))?;
        let chase = Camera::behind(ship);
        WorldError::unless(
            self.is_vacant_craft(ship),
            format!("entity {craft} is no craft, or somebody is flying it"),
        )?;
        let (own, camera) = self.player_mut(player).map(|player| (player.entity, player.camera))?;
        let walker = own.and_then(|id| self.live.get(id)).filter(|entity| entity.walker.is_some());
        let walker =
            walker.ok_or_else(|| WorldError::Invalid("only a player who has a live character can board".into()))?;
        let (name, blueprint) = (walker.name.as_deref().map(str::to_owned), walker.kind.blueprint.clone());
        let spawn = Spawn { name, blueprint, color: walker.color, ..Spawn::default() };
        let (id, ashore) = (walker.id, Ashore { spawn, data: walker.data.clone(), camera });

        self.state.models.extend(ashore.spawn.blueprint.model);
        self.remove(id)?;
        self.possess(player, Some(craft))?;
        let player = self.player_mut(player)?;
        player.camera = if matches!(camera, Camera::Chase { .. }) { chase } else { camera };
        player.ashore = Some(ashore.into());
        Ok(())
    }

    /// Stands the character of a player who has [boarded](Self::board) beside their craft, and returns
    /// its new id. The craft's engines stop.
    pub fn disembark(&mut self, id: PlayerId) -> Result<EntityId, WorldError> {
        let player = self.player(id).ok_or(WorldError::NoSuchPlayer(id))?;
        let craft =
            player.entity.and_then(|id| self.live.get(id)).filter(|entity| entity.kind.blueprint.craft.is_some());
        let aboard = player.ashore.as_deref().cloned().zip(craft.cloned());
        let (Ashore { spawn, data, camera }, craft) =
            aboard.ok_or_else(|| WorldError::Invalid("that player hasn't boarded a craft".into()))?;
        let (level, yaw) = (player.horizon.rotation, player.yaw);
        let rotation = level * farfield_shm::coords::rotation_from_ypr(yaw, 0.0, 0.0);
        let position = self.doorstep(&craft, spawn.blueprint.shape.as_ref(), level)?;

        let velocity = craft.motion.velocity;
        let walker = self.spawn(Spawn { position, rotation, velocity, ..spawn }.in_space(craft.space))?;
        self.live.edit(walker, |entity, _| entity.data = data);
        self.possess(id, Some(walker))?;
        let player = self.player_mut(id)?;
        player.ashore = None;
        player.camera = if matches!((player.camera, camera), (Camera::Chase { .. }, Camera::Chase { .. })) {
            camera
        } else if matches!(player.camera, Camera::Chase { .. }) {
            Camera::CHASE
        } else {
            player.camera
        };
        Ok(walker)
    }

    /// A place for a capsule beside a craft, with no wall in between. One with ground under it is best.
    fn doorstep(&mut self, craft: &Entity, shape: Option<&Shape>, level: DQuat) -> Result<DVec3, WorldError> {
        let Some(capsule @ &Shape::Capsule { radius, height }) = shape else {
            unreachable!("a character is always a capsule")
        };
        let (up, turn) = (level * DVec3::Y, craft.pose().rotation);
        let upright = arc((turn * DVec3::Y).normalize(), up) * turn;
        let (above, mut in_the_air) = (craft.position() + up * height / 2.0, None);
        let cast = |world: &mut Self, from, along, reach| {
            world.cast_shape(capsule, level, Ray::new(from, along, reach).in_space(craft.space).ignoring(craft.id))
        };
        for side in [DVec3::NEG_X, DVec3::X, DVec3::Z, DVec3::NEG_Z].map(|side| upright * side) {
            let corners = craft.kind.bounds.corners().map(|corner| (turn * (corner * craft.stretch)).dot(side));
            let out = corners.into_iter().fold(0.0, f64::max) + radius + ELBOW_ROOM;
            if cast(self, above, side, out)?.is_some() {
                continue;
            }
            let beside = above + side * out;
            match cast(self, beside, -up, craft.radius() + height)? {
                Some(ground) => return Ok(beside - up * (ground.distance - ELBOW_ROOM / 10.0)),
                None => in_the_air = in_the_air.or(Some(beside)),
            }
        }
        in_the_air.ok_or_else(|| WorldError::Invalid("there is no room beside the craft to step out".into()))
    }

    fn is_vacant_craft(&self, entity: &Entity) -> bool {
        entity.kind.blueprint.craft.is_some() && self.players().all(|player| player.entity != Some(entity.id))
    }

    /// The nearest craft that a player who is on foot could board.
    fn craft_in_reach(&mut self, player: PlayerId) -> Option<EntityId> {
        let walker = self.live.get(self.player(player)?.entity?).filter(|entity| entity.walker.is_some())?;
        let (space, position) = (walker.space, walker.position());
        let near = self.entities_in(space, Extent::around(position, REACH));
        let crafts = near.into_iter().filter_map(|id| self.live.get(id)).filter(|entity| self.is_vacant_craft(entity));
        let away = |craft: &Entity| craft.position().distance(position);
        crafts.min_by(|a, b| away(a).total_cmp(&away(b))).map(|craft| craft.id)
    }

    /// Adds what a player is told of a craft that they are flying or could board.
    pub(crate) fn describe_craft(&mut self, id: PlayerId, text: &mut String) {
        if !self.controls.buttons.iter().any(|button| button.name == "board") {
            return;
        }
        let flight = self.player(id).and_then(|player| Some((player, self.flight_of(player)?)));
        if let Some((player, flight)) = flight {
            let _ = write!(text, "{flight}");
            text.push_str(if player.flies_by_hand { ", by hand" } else { "" });
            text.push_str(if flight.is_resting && player.ashore.is_some() { "\nF: step out" } else { "" });
        } else if self.craft_in_reach(id).is_some() {
            text.push_str("F: board");
        }
    }
}
