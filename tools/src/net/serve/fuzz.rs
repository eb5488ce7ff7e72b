//! The gateway's end of the [fuzz target](crate::net::fuzz).

use farfield_shm::BlobStore;
use farfield_shm::wire::Packet;
use farfield_shm::wire::control::{Action, Command, Request};
use serde_json::{Map, Value};

use super::blob_sender::BlobSender;
use super::policy;
use super::snapshot::{PacketSnapshot, Recipient};
use super::tokens::Grant;
use crate::net::delta::DeltaEncoder;
use crate::net::interest::{InterestFilter, parse_view};
use crate::net::message::{BinaryMessage, ChannelMessage, Role};

pub struct FuzzGateway {
    pub recipient: Recipient,
    blobs: BlobStore,
    blob_sender: BlobSender,
    encoder: DeltaEncoder,
}

impl FuzzGateway {
    pub fn new(blobs: BlobStore) -> Self {
        Self {
            recipient: Recipient::default(),
            blobs,
            blob_sender: BlobSender::new(),
            encoder: DeltaEncoder::default(),
        }
    }

    /// Returns the messages that the gateway sends for a packet.
    pub fn publish(&mut self, bytes: &[u8]) -> Result<Vec<Vec<u8>>, String> {
        let packet = Packet::parse(bytes).map_err(|error| error.to_string())?;
        let snapshot = PacketSnapshot::new(0, &packet, bytes, &[1.0], self.blobs.clone());
        let interest = InterestFilter { views: &snapshot.views(&self.recipient), spaces: &snapshot.spaces };
        let mut messages = self.blob_sender.push(&snapshot, interest);
        let delta = self.encoder.encode(&snapshot.filter_for(&self.recipient).tables, packet.info.tick);
        messages.push(BinaryMessage::Packet(&delta).encode());
        Ok(messages)
    }

    /// Returns the messages that the gateway sends for a blob request.
    pub fn request_blobs(&mut self, ids: &[u8]) -> Result<Vec<Vec<u8>>, String> {
        self.blob_sender.request(ids).map_err(|violation| violation.to_string())?;
        Ok(std::iter::from_fn(|| self.blob_sender.next_message(&self.blobs)).collect())
    }

    /// Handles a client's text message. Panics if a forwarded request, as the simulation parses it, exceeds its role.
    pub fn receive_text(&mut self, text: &str) -> Result<(), String> {
        let (_, ChannelMessage::Line(line)) =
            ChannelMessage::decode(text).map_err(|violation| violation.to_string())?
        else {
            return Ok(());
        };
        let request: Map<String, Value> = serde_json::from_str(line).map_err(|error| error.to_string())?;
        self.recipient.views =
            parse_view(&request).map_or(std::mem::take(&mut self.recipient.views), |view| vec![view]);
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
