//! The mirror's entry point and its reconnection loop.

use std::process::ExitCode;
use std::time::{Duration, Instant};

use farfield_shm::process::Heartbeat;
use farfield_shm::{Lease, Manifest, TransportError, WorldName, clear_world};

use super::args::MirrorArgs;
use super::blob_cache::MirrorBlobCache;
use super::disconnect::Disconnect;
use super::gateway_socket::GatewaySocket;
use super::gateway_url::GatewayUrl;
use super::session;
use crate::failure::{Failure, exit_code};
use crate::net::limits::BACKOFF;

/// How often to check for a request to stop.
const STOP_POLL_INTERVAL: Duration = Duration::from_millis(50);

/// Runs `farfield mirror`.
pub fn mirror(args: MirrorArgs) -> ExitCode {
    let outcome = run(&args);
    clear_world(&args.name);
    exit_code(outcome)
}

fn run(args: &MirrorArgs) -> Result<(), Failure> {
    let heartbeat = Heartbeat::from_env();
    let url = GatewayUrl::parse(&args.url)?;
    if let Ok(other) = Manifest::read(&args.name) {
        return Err(TransportError::NameTaken { name: args.name.to_string(), pid: other.sim_pid }.into());
    }
    // The lease keeps the blobs on disk from one connection to the next.
    let _lease = Lease::new(&args.name)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let stopped = async {
        while !heartbeat.should_stop() {
            heartbeat.beat();
            tokio::time::sleep(STOP_POLL_INTERVAL).await;
        }
    };
    let outcome = runtime.block_on(async {
        tokio::select! {
            failure = reconnect_loop(&args.name, url) => Err(failure),
            () = stopped => Ok(()),
        }
    });
    runtime.shutdown_background();
    outcome
}

/// Connects to the gateway, and reconnects with exponential backoff, until an error that retrying can't fix.
async fn reconnect_loop(name: &WorldName, mut url: GatewayUrl) -> Failure {
    let [first_wait, longest_wait] = BACKOFF;
    let (mut cache, mut wait, mut last_warning) = (MirrorBlobCache::default(), first_wait, String::new());
    loop {
        let disconnect = match GatewaySocket::connect(url.clone()).await {
            Ok(socket) => {
                let started = Instant::now();
                let disconnect = session::run(socket, name, &mut url, &mut cache).await;
                if started.elapsed() > longest_wait {
                    (wait, last_warning) = (first_wait, String::new());
                }
                disconnect
            }
            Err(disconnect) => disconnect,
        };
        match disconnect {
            Disconnect::Fatal(failure) => return failure,
            Disconnect::Lost(reason) if reason != last_warning => {
                tracing::warn!("no connection to {url}: {reason}; trying again");
                last_warning = reason;
            }
            Disconnect::Lost(_) => {}
        }
        tokio::time::sleep(wait).await;
        wait = longest_wait.min(wait * 2);
    }
}
