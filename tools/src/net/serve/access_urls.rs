//! The URLs that a gateway prints, each of which carries a token.

use std::collections::BTreeMap;
use std::io::Write;
use std::net::{Ipv4Addr, SocketAddr};

use serde::Serialize;

use super::args::ServeArgs;
use super::tokens::{Grant, SigningKey};
use crate::failure::Failure;
use crate::net::message::Role;

/// One URL for each role and each named player. The field names are the keys of the `--json` output.
#[derive(Serialize)]
pub struct AccessUrls {
    /// An invitation. Everyone who opens it becomes a new player.
    play: String,
    watch: String,
    administer: String,
    players: BTreeMap<String, String>,
    listen: SocketAddr,
}

impl AccessUrls {
    pub fn new(args: &ServeArgs, listen: SocketAddr, key: &SigningKey) -> Self {
        let local = if listen.ip().is_unspecified() { (Ipv4Addr::LOCALHOST, listen.port()).into() } else { listen };
        let base = args.url.as_ref().map_or(format!("http://{local}/"), |url| format!("{}{}", url.origin, url.path));
        let address = |role, player| format!("{base}#token={}", key.token(&Grant { role, player }));
        Self {
            play: address(Role::Play, None),
            watch: address(Role::Watch, None),
            administer: address(Role::Administer, None),
            players: args.player.iter().map(|name| (name.clone(), address(Role::Play, Some(name.clone())))).collect(),
            listen,
        }
    }

    pub fn print(&self, as_json: bool) -> Result<(), Failure> {
        let roles = [("To play", &self.play), ("To watch", &self.watch), ("To administer", &self.administer)];
        let players = self.players.iter().map(|(name, address)| (format!("To play as {name}"), address));
        let lines = roles.into_iter().map(|(label, address)| (label.to_owned(), address)).chain(players);
        let text = match as_json {
            true => format!("{}\n", serde_json::json!(self)),
            false => lines.map(|(label, address)| format!("{:<14} {address}\n", label + ":")).collect(),
        };
        match std::io::stdout().write_all(text.as_bytes()) {
            Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(()),
        }
    }
}
