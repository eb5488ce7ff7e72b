//! Ties players to connections: joining, leaving, and what happens when a connection closes.

use std::time::{Duration, Instant};

use farfield_shm::wire::control::{Action, AxisKind, InputChange, Joined, View};
use serde_json::{Value, json};

use super::clients::{Clients, no_player};
use super::journalled_engine::JournalledEngine;
use super::server::{ClientId, Outcome};
use crate::commands::find_player;
use crate::history::{JournalInput, ResolvedAction};
use crate::limits::REJOIN_SECONDS;

pub fn join(
    runner: &mut JournalledEngine,
    clients: &mut Clients,
    client: ClientId,
    player: &str,
    stay: bool,
) -> Outcome {
    // A player who rejoins after a restart never left, so the game gets no event.
    let has_session = runner.run().sessions().get(player) == Some(&stay) && find_player(runner.world(), player).is_ok();
    runner.ensure_live()?;
    if !has_session {
        runner.apply(JournalInput::Join { player: player.into(), stay }, clients)?;
    }
    let id = find_player(runner.world(), player)?;
    if !stay && let Some(former) = clients.get(client).player.replace(player.into()).filter(|name| name != player) {
        release_player(runner, clients, former);
    }
    let world = runner.world();
    let entity = world.player(id).and_then(|player| player.entity());
    Ok(json!(Joined { player: id, entity, controls: world.controls().clone(), ..Joined::default() }))
}

pub fn leave(
    runner: &mut JournalledEngine,
    clients: &mut Clients,
    client: ClientId,
    player: Option<&String>,
) -> Outcome {
    let player = player.or_else(|| clients.player_of(client)).cloned().ok_or_else(no_player)?;
    clients.detach_player(&player);
    runner.apply(JournalInput::Leave { player }, clients)
}

/// Records a client's view. If its player has no entity, the view also keeps the world live around it. That is a change
/// to the world, so it is skipped during a step.
pub fn set_view(runner: &mut JournalledEngine, clients: &mut Clients, client: ClientId, view: View) -> Outcome {
    clients.get(client).view = Some(view);
    runner.engine.set_views(clients.views());
    if runner.request.is_some() {
        return Ok(Value::Null);
    }
    let world = runner.world();
    let has_moved =
        |name: &&String| world.find_player(name).is_some_and(|id| world.wants_look_from(id, view.space, view.position));
    match clients.player_of(client).filter(has_moved).cloned() {
        Some(player) => {
            runner.apply(JournalInput::LookFrom { player, space: view.space, position: view.position }, clients)
        }
        None => Ok(Value::Null),
    }
}

/// Forgets a connection that has closed, with its view and its player.
pub fn disconnect(runner: &mut JournalledEngine, clients: &mut Clients, client: ClientId) {
    let player = clients.remove(client).and_then(|client| client.player);
    runner.engine.set_views(clients.views());
    if let Some(player) = player {
        release_player(runner, clients, player);
    }
}

/// The time that players have to reconnect after a restart, which closed all of their connections.
pub struct RejoinDeadline(Instant);

impl RejoinDeadline {
    /// Starts the wait, and releases the inputs that the disconnected players were holding.
    pub fn start(runner: &mut JournalledEngine, clients: &Clients) -> Self {
        disconnected_players(runner, clients).into_iter().for_each(|player| release_inputs(runner, clients, player));
        Self(Instant::now() + Duration::from_secs_f64(REJOIN_SECONDS))
    }

    pub fn has_passed(&self) -> bool {
        self.0 <= Instant::now()
    }
}

/// Makes each player leave who needs a connection and has none.
pub fn expire_disconnected(runner: &mut JournalledEngine, clients: &Clients) {
    disconnected_players(runner, clients).into_iter().for_each(|player| release_player(runner, clients, player));
}

fn disconnected_players(runner: &JournalledEngine, clients: &Clients) -> Vec<String> {
    let sessions = runner.run().sessions().iter().filter(|&(player, &stays)| !stays && !clients.has_player(player));
    sessions.map(|(player, _)| player.clone()).collect()
}

/// Handles a connection that no longer plays as `player`. The player leaves, unless they joined to stay or another
/// connection plays as them.
fn release_player(runner: &mut JournalledEngine, clients: &Clients, player: String) {
    if runner.run().sessions().get(&player) == Some(&false) && !clients.has_player(&player) {
        // Leaving is never refused for a player who has a session.
        let _ = runner.apply(JournalInput::Leave { player }, clients);
    } else {
        release_inputs(runner, clients, player);
    }
}

/// Releases a player's buttons, and centres their held axes.
fn release_inputs(runner: &mut JournalledEngine, clients: &Clients, player: String) {
    let world = runner.world();
    let Some(input) = world.find_player(&player).and_then(|id| world.player(id)).map(|player| player.input()) else {
        return;
    };
    let (buttons, axes) = (world.controls().buttons.iter(), world.controls().axes.iter());
    let pressed = buttons.filter(|button| input.is_down(&button.name));
    let held = axes.filter(|axis| axis.kind == AxisKind::Held && input.axis(&axis.name) != 0.0);
    let change = InputChange {
        player: Some(player),
        buttons: pressed.map(|button| (button.name.clone(), false)).collect(),
        axes: held.map(|axis| (axis.name.clone(), 0.0)).collect(),
        ..InputChange::default()
    };
    if !(change.buttons.is_empty() && change.axes.is_empty()) {
        // This is refused only if the game has disconnected the player, which released everything.
        let _ = runner.apply(JournalInput::Action(ResolvedAction::Act(Box::new(Action::Input(change)))), clients);
    }
}
