//! The gateway's end of the [fuzz target](crate::net::fuzz).

use farfield_shm::BlobStore;
use farfield_shm::wire::Packet;
use farfield_shm::wire::control::{Action, Command, Request};
use serde_json::{Map, Value};

use super::courier::Courier;
use super::policy;
use super::snapshot::{Audience, Snapshot};
use super::tokens::Grant;
use crate::net::delta::Encoder;
use crate::net::message::{Delivery, Role, Traffic};
use crate::net::sight::{Sight, view_in};

pub struct Gateway {
    pub audience: Audience,
    blobs: BlobStore,
    courier: Courier,
    encoder: Encoder,
}

impl Gateway {
    pub fn new(blobs: BlobStore) -> Self {
        Self { audience: Audience::default(), blobs, courier: Courier::new(), encoder: Encoder::default() }
    }

    /// The messages that a packet leads to.
    pub fn publish(&mut self, bytes: &[u8]) -> Result<Vec<Vec<u8>>, String> {
        let packet = Packet::parse(bytes).map_err(|error| error.to_string())?;
        let snapshot = Snapshot::new(0, &packet, bytes, &[1.0], self.blobs.clone());
        let sight = Sight { views: &snapshot.views(&self.audience), spaces: &snapshot.spaces };
        let mut messages = self.courier.push(&snapshot, sight);
        let delta = self.encoder.encode(&snapshot.select(&self.audience).sheet, packet.info.tick);
        messages.push(Delivery::Packet(&delta).encode());
        Ok(messages)
    }

    /// The messages that a request for blobs leads to.
    pub fn want(&mut self, ids: &[u8]) -> Result<Vec<Vec<u8>>, String> {
        self.courier.want(ids).map_err(|breach| breach.to_string())?;
        Ok(std::iter::from_fn(|| self.courier.next(&self.blobs)).collect())
    }

    /// Takes a text message. What is passed on must be what its role allows, as the simulation will read it.
    pub fn read(&mut self, text: &str) -> Result<(), String> {
        let (_, Traffic::Line(line)) = Traffic::decode(text).map_err(|breach| breach.to_string())? else {
            return Ok(());
        };
        let request: Map<String, Value> = serde_json::from_str(line).map_err(|error| error.to_string())?;
        self.audience.views = view_in(&request).map_or(std::mem::take(&mut self.audience.views), |view| vec![view]);
        for role in Role::ALL {
            let (mut request, player) = (request.clone(), (role == Role::Play).then(|| "ada".to_owned()));
            let admitted = policy::admit(&mut request, &Grant { role, player }).ok();
            let passed = admitted.and_then(|()| Request::parse(Value::Object(request).to_string().as_bytes()).ok());
            let actions = match passed.map(|request| request.command) {
                Some(Command::Act(action)) => vec![action],
                Some(Command::Step(step)) => step.actions,
                _ => continue,
            };
            assert!(actions.iter().all(|action| allows(role, action)), "{line} is passed on for {role:?}");
        }
        Ok(())
    }
}

fn allows(role: Role, action: &Action) -> bool {
    let is_own = |player: &Option<String>| player.as_deref().is_none_or(|name| name == "ada");
    match (role, action) {
        (Role::Administer, Action::Spawn(keys)) => {
            keys.get("model").is_none_or(|model| model.as_str().is_some_and(|hash| hash.len() == 64))
        }
        (Role::Play, Action::Input(change)) => is_own(&change.player),
        (Role::Play, Action::Command { player, .. }) => player.is_some() && is_own(player),
        _ => role == Role::Administer,
    }
}
