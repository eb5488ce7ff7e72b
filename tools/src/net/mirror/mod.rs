//! `farfield mirror`: a remote world, published again on this machine.

mod address;
mod counter;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod link;
mod session;
mod stage;
mod store;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use farfield_shm::process::Lifeline;
use farfield_shm::{Lease, Manifest, NAME_VARIABLE, TransportError, WorldName, clear_world};

use self::address::Address;
use self::link::Link;
use self::store::Store;
use super::limits::BACKOFF;
use super::{Breach, Failure, exit_code};

/// How often to see whether it has been told to stop.
const STOP_INTERVAL: Duration = Duration::from_millis(50);

/// Publishes a remote world under a local name, and passes its clients' requests on.
#[derive(Clone, Debug, clap::Args)]
pub struct MirrorArgs {
    /// An address that `farfield serve` printed, with its token.
    #[arg(env = "FARFIELD_URL", hide_env_values = true)]
    url: String,
    /// The name by which renderers find the copy.
    #[arg(long, env = NAME_VARIABLE, default_value_t)]
    name: WorldName,
}

/// Why a connection is over.
#[derive(Debug)]
enum Ending {
    /// Another may do better.
    Lost(String),
    Fatal(Failure),
}

impl From<Breach> for Ending {
    fn from(breach: Breach) -> Self {
        Self::Lost(format!("it sent what can't be used: {breach}"))
    }
}

impl From<Failure> for Ending {
    fn from(failure: Failure) -> Self {
        Self::Fatal(failure)
    }
}

/// Runs the command.
pub fn mirror(args: MirrorArgs) -> ExitCode {
    let outcome = run(&args);
    clear_world(&args.name);
    exit_code(outcome)
}

fn run(args: &MirrorArgs) -> Result<(), Failure> {
    let lifeline = Lifeline::from_env();
    let address = Address::parse(&args.url)?;
    if let Ok(other) = Manifest::read(&args.name) {
        return Err(TransportError::NameTaken { name: args.name.to_string(), pid: other.sim_pid }.into());
    }
    // It keeps the blobs from one connection to the next.
    let _lease = Lease::new(&args.name)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let stopped = async {
        while !lifeline.should_stop() {
            lifeline.beat();
            tokio::time::sleep(STOP_INTERVAL).await;
        }
    };
    let outcome = runtime.block_on(async {
        tokio::select! {
            failure = follow(&args.name, address) => Err(failure),
            () = stopped => Ok(()),
        }
    });
    runtime.shutdown_background();
    outcome
}

/// Connects again and again, until something happens that this won't cure.
async fn follow(name: &WorldName, mut address: Address) -> Failure {
    let [first_wait, longest_wait] = BACKOFF;
    let (mut store, mut wait, mut complaint) = (Store::default(), first_wait, String::new());
    loop {
        let ending = match Link::dial(address.clone()).await {
            Ok(link) => {
                let started = Instant::now();
                let ending = session::run(link, name, &mut address, &mut store).await;
                if started.elapsed() > longest_wait {
                    (wait, complaint) = (first_wait, String::new());
                }
                ending
            }
            Err(ending) => ending,
        };
        match ending {
            Ending::Fatal(failure) => return failure,
            Ending::Lost(reason) if reason != complaint => {
                tracing::warn!("no connection to {address}: {reason}; trying again");
                complaint = reason;
            }
            Ending::Lost(_) => {}
        }
        tokio::time::sleep(wait).await;
        wait = longest_wait.min(wait * 2);
    }
}

/// A stranger's words, fit for a terminal.
fn printable(text: &str) -> String {
    text.trim().chars().take(300).map(|letter| if letter.is_control() { ' ' } else { letter }).collect()
}
