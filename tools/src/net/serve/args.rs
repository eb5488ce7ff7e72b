//! The command-line arguments of `farfield serve`.

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;

use farfield_shm::{NAME_VARIABLE, WorldName};

use super::site_url::SiteUrl;
use super::tokens;

/// Serves a running world to browsers and mirrors.
#[derive(Clone, Debug, clap::Args)]
pub struct ServeArgs {
    /// Which world. It need not be running yet.
    #[arg(long, env = NAME_VARIABLE, default_value_t)]
    pub(super) name: WorldName,
    /// Where to listen, such as 0.0.0.0:7470. By default 127.0.0.1:7470, or another port if that is taken.
    #[arg(long, value_name = "ADDR", value_parser = socket_address)]
    pub(super) listen: Option<SocketAddr>,
    /// Where people reach it, such as `https://example.org/world/` behind a proxy.
    #[arg(long)]
    pub(super) url: Option<SiteUrl>,
    /// Let in the pages of this other site too, such as `https://example.org`. May be repeated.
    #[arg(long, value_name = "URL")]
    pub(super) origin: Vec<SiteUrl>,
    /// The file of the secret that tokens are made from, which is made if need be. By default it is in
    /// the runtime folder.
    #[arg(long, value_name = "FILE")]
    pub(super) key: Option<PathBuf>,
    /// Also print an address that plays as this player. May be repeated.
    #[arg(long, value_name = "NAME", value_parser = tokens::player_name)]
    pub(super) player: Vec<String>,
    /// Only print the addresses, which hold for any gateway with the same key.
    #[arg(long)]
    pub(super) addresses: bool,
    /// Print them as one JSON object.
    #[arg(long)]
    pub(super) json: bool,
}

fn socket_address(text: &str) -> Result<SocketAddr, String> {
    let port = text.parse().ok().map(|port: u16| (Ipv4Addr::LOCALHOST, port).into());
    let address = port.or_else(|| text.to_socket_addrs().ok()?.next());
    address.ok_or_else(|| "give a port, or an address and a port, such as 0.0.0.0:7470".to_owned())
}
