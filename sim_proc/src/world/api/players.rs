//! Joining and leaving, and what a game sets for each player.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::control::InputChange;
use farfield_shm::wire::{EntityId, PlayerId};
use glam::DVec3;

use super::World;
use crate::content::{Body, Spawn};
use crate::physics::Pose;
use crate::state::{Camera, LiveArea, Player, WorldError};
use crate::systems::{players, teleport};

impl World {
    /// Everyone who has ever joined, in order of id.
    pub fn players(&self) -> impl Iterator<Item = &Player> {
        self.globals.players.values()
    }

    /// One player.
    pub fn player(&self, id: PlayerId) -> Option<&Player> {
        self.globals.players.get(&id)
    }

    /// The player who joined under this name.
    pub fn find_player(&self, name: &str) -> Option<PlayerId> {
        self.player(players::id_of(name)).filter(|player| player.name == name).map(Player::id)
    }

    /// Connects a player, unless they are connected already. If they have no entity and the scene has
    /// a `[player]` table, they get one, beside any other player who stands there. The host calls this for its clients;
    /// a game may for its bots.
    pub fn join(&mut self, name: &str) -> Result<PlayerId, WorldError> {
        let config = self.config.clone();
        players::join(&mut self.spawner(), config.player.as_ref(), name)
    }

    /// Disconnects a player and releases all that they held. Their entity stays where it is.
    pub fn disconnect(&mut self, id: PlayerId) -> Result<(), WorldError> {
        players::disconnect(&mut self.globals, &mut self.entities, id)
    }

    /// Changes some of a player's buttons and axes.
    pub fn set_input(&mut self, id: PlayerId, change: &InputChange) -> Result<(), WorldError> {
        let player = self.globals.players.get_mut(&id).ok_or(WorldError::NoSuchPlayer(id))?;
        player.input.apply(change, &self.controls)
    }

    /// Gives a player an entity of their own, or takes it away. They look the way that it faces, and
    /// get a chase camera unless they have another. If it is a character or has a seat, their input steers it.
    pub fn possess(&mut self, id: PlayerId, entity: Option<EntityId>) -> Result<(), WorldError> {
        self.with_live(entity, |world| players::possess(&mut world.globals, &mut world.entities, id, entity))
    }

    /// Sets a player's camera.
    pub fn set_camera(&mut self, id: PlayerId, camera: Camera) -> Result<(), WorldError> {
        camera.check()?;
        let player = self.globals.player_mut(id)?;
        let is_cut = std::mem::discriminant(&player.camera) != std::mem::discriminant(&camera);
        (player.camera, player.camera_cuts) = (camera, player.camera_cuts.wrapping_add(is_cut.into()));
        Ok(())
    }

    /// Whether [`look_from`](Self::look_from) would move the live area: the player has no entity, and
    /// their view has gone far enough to matter.
    pub(crate) fn wants_look_from(&self, id: PlayerId, space: SpaceId, position: DVec3) -> bool {
        let (Some(radius), Some(player)) = (self.settings().live_radius, self.player(id)) else { return false };
        let view_observer = player.view_observer.and_then(|view_observer| self.entities.get(view_observer));
        let has_strayed = view_observer.is_none_or(|view_observer| {
            view_observer.space != space || view_observer.position().distance(position) > LiveArea::slack(radius) / 2.0
        });
        player.connected && player.entity.is_none() && has_strayed && self.globals.spaces.get(space).is_some()
    }

    /// Keeps the world live around the view of a player who has no entity.
    pub(crate) fn look_from(&mut self, id: PlayerId, space: SpaceId, position: DVec3) -> Result<(), WorldError> {
        if let Some(view_observer) = self.globals.player_mut(id)?.view_observer {
            let Self { globals, entities, levels, .. } = self;
            return teleport::teleport(globals, entities, levels, view_observer, space, Pose::at(position));
        }
        let mut spawn = Spawn::default().in_space(space).at(position);
        spawn.blueprint.body = Body::None;
        self.globals.player_mut(id)?.view_observer = Some(self.spawn(spawn)?);
        Ok(())
    }

    /// Where a player's eyes are, if they have an entity. Aim from here along their [gaze](Player::gaze).
    pub fn eye(&self, player: PlayerId) -> Option<DVec3> {
        let player = self.player(player)?;
        let view = self.entity(player.entity?)?;
        Some(view.point(players::eye_of(view.entity, player.own_directions()[1])))
    }

    /// Puts a player into the seat of an entity, from any distance. Their character is removed, and is kept with its
    /// name, data and values for when they [disembark](Self::disembark). A player who disconnected in that seat changes
    /// places with them.
    pub fn board(&mut self, player: PlayerId, seat: EntityId) -> Result<(), WorldError> {
        let own = self.player(player).and_then(Player::entity);
        self.with_live(own.into_iter().chain([seat]), |world| players::board(&mut world.spawner(), player, seat))
    }

    /// Stands the character of a player who has [boarded](Self::board) at their seat's exit, and returns its new id. If
    /// they steered the vehicle, its engines stop and its brakes go on.
    pub fn disembark(&mut self, id: PlayerId) -> Result<EntityId, WorldError> {
        self.with_live(self.player(id).and_then(Player::entity), |world| players::disembark(&mut world.spawner(), id))
    }

    /// Adds the HUD text about a vehicle that a player is in or could board.
    pub(crate) fn describe_vehicle(&mut self, id: PlayerId, text: &mut String) {
        let Self { controls, globals, entities, contacts, frozen, levels, .. } = self;
        if controls.buttons.iter().any(|button| button.name == "board") {
            players::describe_vehicle(globals, entities, (contacts, frozen, levels), id, text);
        }
    }
}
