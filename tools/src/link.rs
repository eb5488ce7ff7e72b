//! Connects to a running world's control socket.

use std::thread;
use std::time::{Duration, Instant};

use farfield_shm::endpoint::{ControlClient, ControlError};
use farfield_shm::{Manifest, TransportError, WorldName};

use crate::failure::Failure;

pub const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Connects as a client of this `kind`, retrying for up to `wait` while the world isn't running.
pub fn connect(name: &WorldName, kind: &str, wait: Duration, timeout: Duration) -> Result<ControlClient, Failure> {
    let started = Instant::now();
    let attempt = || Ok::<_, Failure>(ControlClient::connect(Manifest::read(name)?.socket_path(), kind, timeout)?);
    loop {
        match attempt() {
            // A simulation that is restarting gives one of these errors.
            Err(
                Failure::World(TransportError::NotRunning { .. }) | Failure::Control(ControlError::Disconnected(_)),
            ) if started.elapsed() < wait => {
                thread::sleep(POLL_INTERVAL);
            }
            done => return done,
        }
    }
}
