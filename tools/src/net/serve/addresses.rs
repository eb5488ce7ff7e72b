//! The addresses that a gateway hands out.

use std::collections::BTreeMap;
use std::io::Write;
use std::net::{Ipv4Addr, SocketAddr};
use std::str::FromStr;

use axum::http::Uri;
use serde::Serialize;

use super::ServeArgs;
use super::tokens::{Grant, Key};
use crate::net::Failure;
use crate::net::message::Role;

/// An `http` or `https` address.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    /// As a browser writes it in `Origin`: in lower case, and without its scheme's own port.
    pub origin: String,
    /// It ends with a slash.
    path: String,
}

impl FromStr for Site {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let site = |uri: Uri| {
            let scheme = uri.scheme_str()?;
            let own_port = [("http", ":80"), ("https", ":443")].into_iter().find(|known| known.0 == scheme)?.1;
            let host = uri.authority()?.as_str().to_lowercase();
            let origin = format!("{scheme}://{}", host.strip_suffix(own_port).unwrap_or(&host));
            Some(Self { origin, path: format!("{}/", uri.path().trim_end_matches('/')) })
        };
        text.parse().ok().and_then(site).ok_or("give a whole address, such as https://example.org/world/")
    }
}

#[derive(Serialize)]
pub struct Addresses {
    /// An invitation: each who opens it becomes a player of their own.
    play: String,
    watch: String,
    administer: String,
    players: BTreeMap<String, String>,
    listen: SocketAddr,
}

impl Addresses {
    pub fn new(args: &ServeArgs, listen: SocketAddr, key: &Key) -> Self {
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
