//! `farfield renderers`: changing the renderers of a running launcher.

use std::process::ExitCode;

use farfield_shm::process::NOTES_VARIABLE;
use farfield_shm::{NAME_VARIABLE, WorldName};

use super::{answer, answer_json};
use crate::failure::Failure;
use crate::supervise::{CommandLine, Listing, Order, Program};

#[derive(clap::Args)]
pub struct RenderersArgs {
    /// Which running world.
    #[arg(long, global = true, env = NAME_VARIABLE, default_value_t)]
    name: WorldName,
    /// Print the renderers as one JSON object.
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    change: Option<Change>,
}

#[derive(clap::Subcommand)]
enum Change {
    /// Show each renderer's number, state and command. This is the default.
    List,
    /// Start another renderer, and keep it running.
    Add(Choice),
    /// Stop a renderer and start it again, as after rebuilding it.
    Restart {
        /// Its number in the list.
        number: u32,
    },
    /// Start a renderer in another's place. The old one stays unless the new one works.
    Replace {
        /// The old one's number in the list.
        number: u32,
        #[command(flatten)]
        choice: Choice,
    },
    /// Stop a renderer. The world runs on, even without any.
    Remove {
        /// Its number in the list.
        number: u32,
    },
}

#[derive(clap::Args)]
struct Choice {
    /// The program and its arguments, in quotes. By default the stock window.
    #[arg(value_name = "CMD")]
    command: Option<CommandLine>,
    /// Flags for the stock window, as for `farfield render`.
    #[arg(last = true, value_name = "FLAGS", conflicts_with = "command")]
    flags: Vec<String>,
}

impl Choice {
    fn program(&self, world: &WorldName) -> Result<Program, Failure> {
        let program = match &self.command {
            Some(command) => Program::custom("render", command, world)?,
            None => Program::stock("render", world)?.args(&self.flags),
        };
        // Its number isn't known yet, and it must not pick up where another renderer left off.
        let notes = world.notes_folder().join(format!("added by {}", std::process::id()));
        program.setting(NOTES_VARIABLE, Some(notes)).found_from_here()
    }
}

pub fn renderers(args: &RenderersArgs) -> Result<ExitCode, Failure> {
    let order = match &args.change {
        None | Some(Change::List) => Order::List,
        Some(Change::Add(choice)) => Order::Add(choice.program(&args.name)?),
        Some(Change::Restart { number }) => Order::Restart(*number),
        Some(Change::Replace { number, choice }) => Order::Replace(*number, choice.program(&args.name)?),
        Some(Change::Remove { number }) => Order::Remove(*number),
    };
    match &order.give(&args.name)?[..] {
        list if args.json => answer_json(&serde_json::json!({ "renderers": list })),
        [] => answer("no renderers"),
        list => {
            answer(format!("number  state     process  starts  command{}", String::from_iter(list.iter().map(row))))
        }
    }
}

fn row(Listing { number, state, pid, starts, command }: &Listing) -> String {
    let pid = pid.map_or("-".into(), |pid| pid.to_string());
    format!("\n{number:<6}  {state:<8}  {pid:<7}  {starts:<6}  {}", command.replace(char::is_control, " "))
}
