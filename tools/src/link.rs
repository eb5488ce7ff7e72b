//! Reaching a running world.

use std::thread;
use std::time::{Duration, Instant};

use farfield_shm::endpoint::{ControlClient, ControlError};
use farfield_shm::{Manifest, TransportError, WorldName};

use crate::failure::Failure;

pub const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Connects as a client of this `kind`, waiting up to `patience` for a world that isn't there.
pub fn connect(name: &WorldName, kind: &str, patience: Duration, timeout: Duration) -> Result<ControlClient, Failure> {
    let started = Instant::now();
    let attempt = || Ok::<_, Failure>(ControlClient::connect(Manifest::read(name)?.socket_path(), kind, timeout)?);
    loop {
        match attempt() {
            // These are how a simulation that is restarting looks.
            Err(
                Failure::World(TransportError::NotRunning { .. }) | Failure::Control(ControlError::Disconnected(_)),
            ) if started.elapsed() < patience => {
                thread::sleep(POLL_INTERVAL);
            }
            done => return done,
        }
    }
}
