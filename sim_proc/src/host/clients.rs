//! The tick thread's record of each connection.

use std::collections::BTreeMap;
use std::time::Instant;

use farfield_shm::wire::control::{Action, ClientInfo, ErrorCode, Hello, Reading, Refusal, View};

use super::server::{ClientId, Outbox};
use crate::commands::EventFilter;
use crate::history::ResolvedAction;

pub struct ClientState {
    pub outbox: Outbox,
    pub hello: Option<Hello>,
    /// The name of the player that it joined as.
    pub player: Option<String>,
    pub view: Option<View>,
    /// Its last `progress` report, and when that arrived.
    pub reading: Option<(Reading, Instant)>,
    pub events: EventFilter,
}

/// The connected clients, in the order in which they connected.
#[derive(Default)]
pub struct Clients(BTreeMap<ClientId, ClientState>);

impl Clients {
    pub fn add(&mut self, id: ClientId, outbox: Outbox) {
        self.0.insert(
            id,
            ClientState {
                outbox,
                hello: None,
                player: None,
                view: None,
                reading: None,
                events: EventFilter::default(),
            },
        );
    }

    pub fn remove(&mut self, id: ClientId) -> Option<ClientState> {
        self.0.remove(&id)
    }

    pub fn get(&mut self, id: ClientId) -> &mut ClientState {
        self.0.get_mut(&id).expect("a client's requests come between its opening and its closing")
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &ClientState> {
        self.0.values()
    }

    pub fn views(&self) -> impl Iterator<Item = View> {
        self.iter().filter_map(|client| client.view)
    }

    pub fn player_of(&self, id: ClientId) -> Option<&String> {
        self.0.get(&id)?.player.as_ref()
    }

    pub fn has_player(&self, player: &str) -> bool {
        self.iter().any(|client| client.player.as_deref() == Some(player))
    }

    /// Stops every connection from playing as `player`.
    pub fn detach_player(&mut self, player: &str) {
        self.0.values_mut().for_each(|client| drop(client.player.take_if(|name| name == player)));
    }

    /// Fills in the connection's own player, in an action that takes a player and names none.
    pub fn fill_in_player(&self, id: ClientId, mut resolved: ResolvedAction) -> Result<ResolvedAction, Refusal> {
        let own = || self.player_of(id).cloned();
        if let ResolvedAction::Act(action) = &mut resolved {
            match &mut **action {
                Action::Input(input) => input.player = Some(input.player.take().or_else(own).ok_or_else(no_player)?),
                Action::Command { player, .. } => *player = player.take().or_else(own),
                _ => {}
            }
        }
        Ok(resolved)
    }

    pub fn describe(&self) -> Vec<ClientInfo> {
        let describe = |client: &ClientState| {
            let (pid, kind) = client.hello.as_ref().map_or((0, "unknown"), |hello| (hello.pid, &hello.kind));
            let reading =
                client.reading.map(|(reading, when)| Reading { age: when.elapsed().as_secs_f64(), ..reading });
            ClientInfo {
                pid,
                kind: kind.into(),
                player: client.player.clone(),
                view: client.view,
                reading,
                ..ClientInfo::default()
            }
        };
        self.iter().map(describe).collect()
    }
}

pub fn no_player() -> Refusal {
    Refusal::new(ErrorCode::NotFound, "this connection has no player; `join` first, or name a `player`")
}
