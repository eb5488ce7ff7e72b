//! `farfield serve`: the gateway.

mod addresses;
mod channels;
mod courier;
mod door;
mod feed;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod http;
mod metrics;
mod page;
mod policy;
mod session;
mod snapshot;
mod tokens;

use std::net::{Ipv4Addr, SocketAddr, TcpListener, ToSocketAddrs};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Arc, Mutex};

use farfield_shm::process::Lifeline;
use farfield_shm::{Lease, NAME_VARIABLE, WorldName, clear_world};
use tokio::sync::{Semaphore, watch};

use self::addresses::{Addresses, Site};
use self::door::{Door, Peer};
use self::feed::{Feed, Tidings};
use self::metrics::Metrics;
use self::tokens::Key;
use super::allowance::Allowance;
use super::limits::{GUEST_RATE, MAX_CHANNELS, MAX_CLIENTS};
use super::{Failure, exit_code};

const DEFAULT_PORT: u16 = 7470;

/// Serves a running world to browsers and mirrors.
#[derive(Clone, Debug, clap::Args)]
pub struct ServeArgs {
    /// Which world. It need not be running yet.
    #[arg(long, env = NAME_VARIABLE, default_value_t)]
    name: WorldName,
    /// Where to listen, such as 0.0.0.0:7470. By default 127.0.0.1:7470, or another port if that is taken.
    #[arg(long, value_name = "ADDR", value_parser = socket_address)]
    listen: Option<SocketAddr>,
    /// Where people reach it, such as `https://example.org/world/` behind a proxy.
    #[arg(long)]
    url: Option<Site>,
    /// Let in the pages of this other site too, such as `https://example.org`. May be repeated.
    #[arg(long, value_name = "URL")]
    origin: Vec<Site>,
    /// The file of the secret that tokens are made from, which is made if need be. By default it is in
    /// the runtime folder.
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// Also print an address that plays as this player. May be repeated.
    #[arg(long, value_name = "NAME", value_parser = tokens::player_name)]
    player: Vec<String>,
    /// Only print the addresses, which hold for any gateway with the same key.
    #[arg(long)]
    addresses: bool,
    /// Print them as one JSON object.
    #[arg(long)]
    json: bool,
}

/// What every connection shares.
struct Gateway {
    name: WorldName,
    key: Key,
    /// The sites whose pages may connect, besides its own.
    origins: Vec<Site>,
    tidings: watch::Receiver<Tidings>,
    clients: Arc<Semaphore>,
    channels: Arc<Semaphore>,
    guests: Mutex<Allowance>,
    metrics: Arc<Metrics>,
}

/// Runs the command.
pub fn serve(args: ServeArgs) -> ExitCode {
    let outcome = run(&args);
    clear_world(&args.name);
    exit_code(outcome)
}

fn run(args: &ServeArgs) -> Result<(), Failure> {
    let lifeline = Lifeline::from_env();
    // This also makes the runtime folder, and checks whose it is.
    let _lease = Lease::new(&args.name)?;
    let default_key = || args.name.runtime_dir().join(format!(".{}.key", args.name));
    let key = Key::open(&args.key.clone().unwrap_or_else(default_key))?;
    let default_address = SocketAddr::from((Ipv4Addr::LOCALHOST, DEFAULT_PORT));
    if args.addresses {
        return Addresses::new(args, args.listen.unwrap_or(default_address), &key).print(args.json);
    }

    let address = args.listen.unwrap_or(default_address);
    let listener = TcpListener::bind(address)
        .or_else(|error| if args.listen.is_none() { TcpListener::bind((address.ip(), 0)) } else { Err(error) })
        .map_err(|error| Failure::Other(format!("can't listen on {address}: {error}; choose another with --listen")))?;
    let address = listener.local_addr()?;
    if !address.ip().is_loopback() && args.url.is_none() {
        tracing::warn!("listening on {address} without TLS, so whoever carries the traffic can read its tokens");
    }
    let addresses = Addresses::new(args, address, &key);

    let metrics = Arc::<Metrics>::default();
    let (mut feed, tidings) = Feed::new(&args.name, metrics.clone());
    let gateway = Gateway {
        name: args.name.clone(),
        key,
        origins: args.url.iter().chain(&args.origin).cloned().collect(),
        tidings,
        clients: Arc::new(Semaphore::new(MAX_CLIENTS)),
        channels: Arc::new(Semaphore::new(MAX_CHANNELS)),
        guests: Mutex::new(Allowance::new(GUEST_RATE)),
        metrics: metrics.clone(),
    };
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
    let door = runtime.block_on(async { Door::new(listener, metrics) })?;
    let service = http::router(Arc::new(gateway)).into_make_service_with_connect_info::<Peer>();
    runtime.spawn(axum::serve(door, service).into_future());
    addresses.print(args.json)?;

    while !lifeline.should_stop() {
        lifeline.beat();
        feed.turn();
    }
    runtime.shutdown_background();
    Ok(())
}

fn socket_address(text: &str) -> Result<SocketAddr, String> {
    let port = text.parse().ok().map(|port: u16| (Ipv4Addr::LOCALHOST, port).into());
    let address = port.or_else(|| text.to_socket_addrs().ok()?.next());
    address.ok_or_else(|| "give a port, or an address and a port, such as 0.0.0.0:7470".to_owned())
}
