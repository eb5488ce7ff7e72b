//! Runs `farfield inspect` in the mode that its arguments select.

use std::process::ExitCode;
use std::time::Duration;

use super::{InspectArgs, dump, live, source, state};
use crate::failure::{Failure, exit_code, print};
use crate::link;

/// Runs the command.
pub fn run(args: InspectArgs) -> ExitCode {
    exit_code(inspect(&args))
}

fn inspect(args: &InspectArgs) -> Result<(), Failure> {
    let bytes = match (&args.blob, &args.file) {
        (Some(prefix), _) => source::blob(&args.name, prefix)?,
        (_, Some(path)) => source::file(path)?,
        _ if args.packet => source::packet(&args.name)?,
        _ if args.live => return live::watch(args),
        _ => {
            let world =
                state::query(&mut link::connect(&args.name, state::CLIENT_KIND, Duration::ZERO, state::TIMEOUT)?)?;
            let text = if args.json {
                serde_json::json!(world).to_string()
            } else {
                state::lines(&args.name, &world).join("\n")
            };
            return print(text);
        }
    };
    if let Some(path) = &args.out {
        std::fs::write(path, &bytes)
            .map_err(|error| Failure::BadInput(format!("can't write {}: {error}", path.display())))?;
    }
    dump::dump(&bytes, args)
}
