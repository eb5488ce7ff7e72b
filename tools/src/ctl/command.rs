//! The flags of `ctl`, and the sending of its request, with retries if the simulation restarts.

use std::process::ExitCode;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use farfield_shm::endpoint::ControlError;
use farfield_shm::wire::control::operations::OperationFlag;
use farfield_shm::wire::control::{Command, Message, Reply, Request};
use farfield_shm::{Manifest, NAME_VARIABLE, WorldName};
use serde_json::{Value, json};

use super::subcommand::CtlSubcommand;
use super::values;
use crate::failure::{Failure, exit_code, print};
use crate::link::{self, POLL_INTERVAL};

const CLIENT_KIND: &str = "ctl";
/// How long to wait for a simulation that disconnected during a request to restart.
const RESTART_TIMEOUT: Duration = Duration::from_secs(15);
/// The most times that a request is sent, if the simulation keeps dying before it replies.
const MAX_ATTEMPTS: usize = 10;
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);
const NO_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 60 * 60);

/// Drives a running world.
///
/// If the simulation restarts in mid-request, the request is sent again, and is still applied once.
#[derive(Clone, Debug, clap::Args)]
pub struct CtlArgs {
    /// Which running world.
    #[arg(long, global = true, env = NAME_VARIABLE, default_value_t)]
    name: WorldName,
    /// Print the whole reply as one JSON object.
    #[arg(long, global = true)]
    json: bool,
    /// Apply the request only if none with this key has been. A fresh key by default.
    #[arg(long, global = true)]
    key: Option<String>,
    /// Seconds to wait for the world to start.
    #[arg(long, global = true, value_name = "SECONDS", default_value = "1", value_parser = values::seconds)]
    wait: Duration,
    /// Seconds to wait for the reply. 60 by default, but `step` and `seek` take as long as they take.
    #[arg(long, global = true, value_name = "SECONDS", value_parser = values::seconds)]
    timeout: Option<Duration>,
    #[command(subcommand)]
    subcommand: CtlSubcommand,
}

/// Runs the command.
pub fn run(args: CtlArgs) -> ExitCode {
    exit_code(ctl(&args))
}

fn ctl(args: &CtlArgs) -> Result<(), Failure> {
    let line = args.subcommand.to_json().map_err(Failure::BadInput)?.to_string();
    let mut request = Request::parse(line.as_bytes()).map_err(|(_, refusal)| Failure::BadInput(refusal.message))?;
    if let CtlSubcommand::Events { count, .. } = args.subcommand {
        return print_events(args, request, count.unwrap_or(u64::MAX));
    }
    request.key = request.key.or_else(|| args.key.clone()).or_else(|| Some(fresh_key()));
    let reply = Reply { id: request.id.clone(), ..send(args, &request)? };
    if args.json {
        print(json!(reply))?;
    }
    match reply.outcome.map_err(ControlError::from)? {
        _ if args.json => Ok(()),
        Value::Null if matches!(request.command, Command::Ask(_)) => print("nothing"),
        Value::Null => print(format_args!("tick {}", reply.tick)),
        result => print(format_args!("tick {}\n{}", reply.tick, values::format_result(&result))),
    }
}

fn send(args: &CtlArgs, request: &Request) -> Result<Reply, Failure> {
    let runs_ticks = request.command.operation().has(OperationFlag::RunsTicks);
    let timeout = args.timeout.unwrap_or(if runs_ticks { NO_TIMEOUT } else { DEFAULT_TIMEOUT });
    let connect = |wait| link::connect(&args.name, CLIENT_KIND, wait, args.timeout.unwrap_or(DEFAULT_TIMEOUT));
    let (mut client, mut attempts) = (connect(args.wait)?, 1);
    loop {
        let stopping = Manifest::read(&args.name).ok().filter(|_| request.command == Command::Stop);
        client.set_timeout(timeout);
        match client.request(request.clone()) {
            Err(ControlError::Disconnected(_)) if attempts < MAX_ATTEMPTS => attempts += 1,
            Ok(reply) if reply.outcome.is_err() => return Ok(reply),
            reply => {
                // Wait for the process to end, so that the next line of a script finds the name and the save free.
                let started = Instant::now();
                while stopping.as_ref().is_some_and(|world| world.is_alive(&args.name)) && started.elapsed() < timeout {
                    thread::sleep(POLL_INTERVAL);
                }
                return Ok(reply?);
            }
        }
        eprintln!("the simulation went away; waiting for it to come back");
        client = connect(RESTART_TIMEOUT.max(args.wait))?;
    }
}

/// Prints events, one JSON object a line, until there have been `count` or the simulation ends.
fn print_events(args: &CtlArgs, subscription: Request, mut count: u64) -> Result<(), Failure> {
    let mut client = link::connect(&args.name, CLIENT_KIND, args.wait, DEFAULT_TIMEOUT)?;
    client.call::<Value>(subscription)?;
    let timeout = args.timeout.unwrap_or(NO_TIMEOUT);
    while count > 0 {
        if let Message::Notification(event) = client.receive(timeout)?.ok_or(ControlError::TimedOut(timeout))? {
            print(json!(event))?;
            count -= 1;
        }
    }
    Ok(())
}

fn fresh_key() -> String {
    let now = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    format!("ctl-{}-{:x}", std::process::id(), now.as_nanos())
}
