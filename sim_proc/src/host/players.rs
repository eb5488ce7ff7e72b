//! Tying players to connections.

use std::time::{Duration, Instant};

use farfield_shm::wire::control::{Action, AxisKind, InputChange, Joined, View};
use serde_json::{Value, json};

use super::Host;
use super::clients::nobody;
use super::serve::Outcome;
use super::server::ClientId;
use crate::history::{Change, Input, find_player};
use crate::limits::REJOIN_SECONDS;

impl Host {
    pub(super) fn join(&mut self, client: ClientId, player: String, stay: bool) -> Outcome {
        // Someone who rejoins after a restart never left, so the game is told nothing.
        let is_seated = self.run.seats().get(&player) == Some(&stay) && find_player(self.run.world(), &player).is_ok();
        self.ensure_live()?;
        if !is_seated {
            self.apply(Input::Join { player: player.clone(), stay })?;
        }
        let id = find_player(self.run.world(), &player)?;
        if !stay
            && let Some(former) = self.clients.get(client).player.replace(player.clone()).filter(|name| *name != player)
        {
            self.let_go(former);
        }
        let world = self.run.world();
        let entity = world.player(id).and_then(|player| player.entity());
        Ok(json!(Joined { player: id, entity, controls: world.controls().clone(), ..Joined::default() }))
    }

    pub(super) fn leave(&mut self, client: ClientId, player: Option<String>) -> Outcome {
        let player = player.or_else(|| self.clients.player_of(client).cloned()).ok_or_else(nobody)?;
        self.clients.unseat(&player);
        self.apply(Input::Leave { player })
    }

    /// Notes a view. That of a player who has no entity keeps the world live around it, though
    /// not from the middle of a step.
    pub(super) fn look(&mut self, client: ClientId, view: View) -> Outcome {
        self.clients.get(client).view = Some(view);
        if self.job.is_some() {
            return Ok(Value::Null);
        }
        let world = self.run.world();
        let has_strayed = |name: &&String| {
            world.find_player(name).is_some_and(|id| world.wants_look_from(id, view.space, view.position))
        };
        match self.clients.player_of(client).filter(has_strayed).cloned() {
            Some(player) => self.apply(Input::LookFrom { player, space: view.space, position: view.position }),
            None => Ok(Value::Null),
        }
    }

    pub(super) fn hang_up(&mut self, client: ClientId) {
        if let Some(player) = self.clients.close(client).and_then(|client| client.player) {
            self.let_go(player);
        }
    }

    /// The last simulation's connections died with it. Their keys are released now, and their players
    /// get some time to come back.
    pub(super) fn await_players(&mut self) {
        self.unattended().into_iter().for_each(|player| self.release_keys(player));
        self.roll_call = Some(Instant::now() + Duration::from_secs_f64(REJOIN_SECONDS));
    }

    pub(super) fn call_roll(&mut self) {
        if self.roll_call.take_if(|time| *time <= Instant::now()).is_some() {
            self.unattended().into_iter().for_each(|player| self.let_go(player));
        }
    }

    /// The players who need a connection and have none.
    fn unattended(&self) -> Vec<String> {
        let seats = self.run.seats().iter().filter(|&(player, &stays)| !stays && !self.clients.is_played(player));
        seats.map(|(player, _)| player.clone()).collect()
    }

    /// A connection has stopped playing as `player`, who leaves unless another still does.
    fn let_go(&mut self, player: String) {
        if self.run.seats().get(&player) == Some(&false) && !self.clients.is_played(&player) {
            // One who has a seat is never refused.
            let _ = self.apply(Input::Leave { player });
        } else {
            self.release_keys(player);
        }
    }

    fn release_keys(&mut self, player: String) {
        let world = self.run.world();
        let Some(input) = world.find_player(&player).and_then(|id| world.player(id)).map(|player| player.input())
        else {
            return;
        };
        let (buttons, axes) = (world.controls().buttons.iter(), world.controls().axes.iter());
        let held = axes.filter(|axis| axis.kind == AxisKind::Held && input.axis(&axis.name) != 0.0);
        let change = InputChange {
            player: Some(player),
            buttons: buttons
                .filter(|button| input.is_down(&button.name))
                .map(|button| (button.name.clone(), false))
                .collect(),
            axes: held.map(|axis| (axis.name.clone(), 0.0)).collect(),
            ..InputChange::default()
        };
        if !(change.buttons.is_empty() && change.axes.is_empty()) {
            // It is refused only if the game has sent the player away, which released everything.
            let _ = self.apply(Input::Change(Change::Act(Box::new(Action::Input(change)))));
        }
    }
}
