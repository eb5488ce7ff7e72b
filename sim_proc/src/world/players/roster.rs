//! Joining and leaving, and what a game sets for each player.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::control::InputChange;
use farfield_shm::wire::{EntityId, PlayerId};
use glam::{DQuat, DVec3};
use xxhash_rust::xxh3::xxh3_64;

use super::{Camera, Player};
use crate::content::{Body, Spawn};
use crate::limits::{MAX_NAME_BYTES, MAX_PLAYERS};
use crate::world::freezing::Area;
use crate::world::{Event, Steering, World, WorldError};

impl World {
    /// Everyone who has ever joined, in order of id.
    pub fn players(&self) -> impl Iterator<Item = &Player> {
        self.state.players.values()
    }

    /// One player.
    pub fn player(&self, id: PlayerId) -> Option<&Player> {
        self.state.players.get(&id)
    }

    /// The player who joined under this name.
    pub fn find_player(&self, name: &str) -> Option<PlayerId> {
        self.player(id_of(name)).filter(|player| player.name == name).map(Player::id)
    }

    /// Connects a player, unless they are connected already. If they have no entity and the scene has
    /// a `[player]` table, they get one. The host calls this for its clients; a game may for its bots.
    pub fn join(&mut self, name: &str) -> Result<PlayerId, WorldError> {
        let is_fit = (1..=MAX_NAME_BYTES).contains(&name.len()) && !name.contains(char::is_control);
        WorldError::unless(
            is_fit,
            format!("a player's name has 1 to {MAX_NAME_BYTES} bytes, and no control characters"),
        )?;
        let id = id_of(name);
        match self.player(id) {
            Some(player) if player.name != name => return Err(WorldError::NameTaken(name.into())),
            Some(player) if player.connected => return Ok(id),
            Some(_) => {}
            None => WorldError::at_most(self.state.players.len() + 1, MAX_PLAYERS, "players")?,
        }
        let template =
            self.stage.player.clone().filter(|_| self.player(id).is_none_or(|player| player.entity.is_none()));
        let entity = template.map(|template| self.spawn(Spawn { name: None, ..template })).transpose()?;

        let player =
            self.state.players.entry(id).or_insert_with(|| Player { id, name: name.into(), ..Player::default() });
        player.connected = true;
        self.state.events.push(Event::Joined { player: id });
        entity.map_or(Ok(()), |entity| self.possess(id, Some(entity)))?;
        Ok(id)
    }

    /// Disconnects a player and releases all that they held. Their entity stays where it is.
    pub fn disconnect(&mut self, id: PlayerId) -> Result<(), WorldError> {
        let player = self.player_mut(id)?;
        player.input.release();
        if std::mem::take(&mut player.connected) {
            let (entity, lookout) = (player.entity, player.lookout);
            self.release_entities(entity, lookout);
            self.state.events.push(Event::Left { player: id });
        }
        Ok(())
    }

    /// Changes some of a player's buttons and axes.
    pub fn set_input(&mut self, id: PlayerId, change: &InputChange) -> Result<(), WorldError> {
        let player = self.state.players.get_mut(&id).ok_or(WorldError::NoSuchPlayer(id))?;
        player.input.apply(change, &self.controls)
    }

    /// Gives a player an entity of their own, or takes it away. They look the way that it faces, and
    /// get a chase camera unless they have another. If it is a character or a craft, their input steers it.
    pub fn possess(&mut self, id: PlayerId, entity: Option<EntityId>) -> Result<(), WorldError> {
        let facing = entity.map(|id| self.live.get(id).ok_or(WorldError::NotLive(id))).transpose()?;
        let facing = facing.map(|entity| self.facing(entity));
        let chase = entity.and_then(|id| self.live.get(id)).map(Camera::behind);
        let player = self.player_mut(id)?;
        let (former, lookout) = (std::mem::replace(&mut player.entity, entity), player.lookout);
        (player.horizon, (player.yaw, player.pitch)) = facing.unwrap_or((player.horizon, (player.yaw, player.pitch)));
        player.cuts = player.cuts.wrapping_add(1);
        player.camera = chase.filter(|_| player.camera == Camera::Scene).unwrap_or(player.camera);
        self.release_entities(former, lookout);
        former.into_iter().for_each(|former| self.cut_engines(former));
        Ok(())
    }

    /// Sets a player's camera.
    pub fn set_camera(&mut self, id: PlayerId, camera: Camera) -> Result<(), WorldError> {
        camera.check()?;
        let player = self.player_mut(id)?;
        let is_cut = std::mem::discriminant(&player.camera) != std::mem::discriminant(&camera);
        (player.camera, player.cuts) = (camera, player.cuts.wrapping_add(is_cut.into()));
        Ok(())
    }

    /// Whether [`look_from`](Self::look_from) would move the live area: the player has no entity, and
    /// their view has gone far enough to matter.
    pub(crate) fn wants_look_from(&self, id: PlayerId, space: SpaceId, position: DVec3) -> bool {
        let (Some(radius), Some(player)) = (self.settings().live_radius, self.player(id)) else { return false };
        let lookout = player.lookout.and_then(|lookout| self.live.get(lookout));
        let has_strayed = lookout.is_none_or(|lookout| {
            lookout.space != space || lookout.position().distance(position) > Area::slack(radius) / 2.0
        });
        player.connected && player.entity.is_none() && has_strayed && self.state.spaces.get(space).is_some()
    }

    /// Keeps the world live around the view of a player who has no entity.
    pub(crate) fn look_from(&mut self, id: PlayerId, space: SpaceId, position: DVec3) -> Result<(), WorldError> {
        if let Some(lookout) = self.player_mut(id)?.lookout {
            return self.teleport_to(lookout, space, position, DQuat::IDENTITY);
        }
        let mut spawn = Spawn::default().in_space(space).at(position);
        spawn.blueprint.body = Body::None;
        self.player_mut(id)?.lookout = Some(self.spawn(spawn)?);
        Ok(())
    }

    pub(super) fn player_mut(&mut self, id: PlayerId) -> Result<&mut Player, WorldError> {
        self.state.players.get_mut(&id).ok_or(WorldError::NoSuchPlayer(id))
    }

    /// Stops the character that a player has let go of, and removes their lookout. Either may be
    /// gone, frozen or no character, and then needs nothing.
    fn release_entities(&mut self, entity: Option<EntityId>, lookout: Option<EntityId>) {
        let _ = entity.map(|entity| self.steer(entity, Steering::default()));
        let _ = lookout.map(|lookout| self.remove(lookout));
    }
}

/// 48 bits of the name's hash: the same after a reset, and exact in any language's JSON.
fn id_of(name: &str) -> PlayerId {
    PlayerId((xxh3_64(name.as_bytes()) >> 16).max(1))
}
