//! The gateway's entry point, which starts the HTTP server and then reads the ring until it is told to stop.

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::process::ExitCode;
use std::sync::{Arc, Mutex};

use farfield_shm::process::Heartbeat;
use farfield_shm::rate::TokenBucket;
use farfield_shm::{Lease, clear_world};
use tokio::sync::Semaphore;

use super::access_urls::AccessUrls;
use super::args::ServeArgs;
use super::listener::{LimitedListener, Peer};
use super::metrics::Metrics;
use super::packet_feed::PacketFeed;
use super::routes;
use super::shared_state::GatewayState;
use super::tokens::SigningKey;
use crate::failure::{Failure, exit_code};
use crate::net::limits::{GUEST_RATE, MAX_CHANNELS, MAX_CLIENTS};

const DEFAULT_PORT: u16 = 7470;

/// Runs `farfield serve`.
pub fn serve(args: ServeArgs) -> ExitCode {
    let outcome = run(&args);
    clear_world(&args.name);
    exit_code(outcome)
}

fn run(args: &ServeArgs) -> Result<(), Failure> {
    let heartbeat = Heartbeat::from_env();
    // Taking the lease also creates the runtime folder, and checks who owns it.
    let _lease = Lease::new(&args.name)?;
    let default_key = || args.name.runtime_dir().join(format!(".{}.key", args.name));
    let key = SigningKey::open(&args.key.clone().unwrap_or_else(default_key))?;
    let default_address = SocketAddr::from((Ipv4Addr::LOCALHOST, DEFAULT_PORT));
    if args.addresses {
        return AccessUrls::new(args, args.listen.unwrap_or(default_address), &key).print(args.json);
    }

    let address = args.listen.unwrap_or(default_address);
    let listener = TcpListener::bind(address)
        .or_else(|error| if args.listen.is_none() { TcpListener::bind((address.ip(), 0)) } else { Err(error) })
        .map_err(|error| Failure::Other(format!("can't listen on {address}: {error}; choose another with --listen")))?;
    let address = listener.local_addr()?;
    if !address.ip().is_loopback() && args.url.is_none() {
        tracing::warn!("listening on {address} without TLS, so whoever carries the traffic can read its tokens");
    }
    let urls = AccessUrls::new(args, address, &key);

    let metrics = Arc::<Metrics>::default();
    let (mut feed, latest) = PacketFeed::new(&args.name, metrics.clone());
    let gateway = GatewayState {
        name: args.name.clone(),
        key,
        origins: args.url.iter().chain(&args.origin).cloned().collect(),
        latest,
        clients: Arc::new(Semaphore::new(MAX_CLIENTS)),
        channels: Arc::new(Semaphore::new(MAX_CHANNELS)),
        guests: Mutex::new(TokenBucket::new(GUEST_RATE)),
        metrics: metrics.clone(),
    };
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
    let listener = runtime.block_on(async { LimitedListener::new(listener, metrics) })?;
    let service = routes::router(Arc::new(gateway)).into_make_service_with_connect_info::<Peer>();
    runtime.spawn(axum::serve(listener, service).into_future());
    urls.print(args.json)?;

    while !heartbeat.should_stop() {
        heartbeat.beat();
        feed.poll();
    }
    runtime.shutdown_background();
    Ok(())
}
