//! What the tick thread knows of each connection.

use std::collections::BTreeMap;
use std::time::Instant;

use farfield_shm::wire::control::{Action, ClientInfo, ErrorCode, Hello, Reading, Refusal, View};

use super::events::EventFilter;
use super::server::{ClientId, Outbox};
use crate::history::Change;

pub struct Client {
    pub outbox: Outbox,
    pub hello: Option<Hello>,
    /// The name of the player that it joined as.
    pub player: Option<String>,
    pub view: Option<View>,
    /// Its last `progress`, and when that came.
    pub reading: Option<(Reading, Instant)>,
    pub events: EventFilter,
}

/// In the order that they connected.
#[derive(Default)]
pub struct Clients(BTreeMap<ClientId, Client>);

impl Clients {
    pub fn open(&mut self, id: ClientId, outbox: Outbox) {
        self.0.insert(
            id,
            Client { outbox, hello: None, player: None, view: None, reading: None, events: EventFilter::default() },
        );
    }

    pub fn close(&mut self, id: ClientId) -> Option<Client> {
        self.0.remove(&id)
    }

    pub fn get(&mut self, id: ClientId) -> &mut Client {
        self.0.get_mut(&id).expect("a client's requests come between its opening and its closing")
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Client> {
        self.0.values()
    }

    pub fn player_of(&self, id: ClientId) -> Option<&String> {
        self.0.get(&id)?.player.as_ref()
    }

    pub fn is_played(&self, player: &str) -> bool {
        self.iter().any(|client| client.player.as_deref() == Some(player))
    }

    /// Has no connection play as `player` any more.
    pub fn unseat(&mut self, player: &str) {
        self.0.values_mut().for_each(|client| drop(client.player.take_if(|name| name == player)));
    }

    /// Names the connection's player in an action that names none.
    pub fn attribute(&self, id: ClientId, mut change: Change) -> Result<Change, Refusal> {
        let own = || self.player_of(id).cloned();
        if let Change::Act(action) = &mut change {
            match &mut **action {
                Action::Input(input) => input.player = Some(input.player.take().or_else(own).ok_or_else(nobody)?),
                Action::Command { player, .. } => *player = player.take().or_else(own),
                _ => {}
            }
        }
        Ok(change)
    }

    pub fn describe(&self) -> Vec<ClientInfo> {
        let describe = |client: &Client| {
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

pub fn nobody() -> Refusal {
    Refusal::new(ErrorCode::NotFound, "this connection has no player; `join` first, or name a `player`")
}
