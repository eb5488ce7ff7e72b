//! `farfield renderers`: lists and changes the renderers of a running launcher.

use std::process::ExitCode;

use farfield_shm::process::NOTES_VARIABLE;
use farfield_shm::{NAME_VARIABLE, WorldName};

use super::print::{print_json, print_result};
use crate::failure::CommandFailure;
use crate::supervise::{AdminRequest, CommandLine, Program, RendererStatus};

#[derive(clap::Args)]
pub struct RenderersArgs {
    /// Which running world.
    #[arg(long, global = true, env = NAME_VARIABLE, default_value_t)]
    name: WorldName,
    /// Print the renderers as one JSON object.
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Option<RenderersCommand>,
}

#[derive(clap::Subcommand)]
enum RenderersCommand {
    /// Show each renderer's number, state and command. This is the default.
    List,
    /// Start another renderer, and keep it running.
    Add(RendererChoice),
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
        choice: RendererChoice,
    },
    /// Stop a renderer. The world runs on, even without any.
    Remove {
        /// Its number in the list.
        number: u32,
    },
}

#[derive(clap::Args)]
struct RendererChoice {
    /// The program and its arguments, in quotes. By default the stock window.
    #[arg(value_name = "CMD")]
    command: Option<CommandLine>,
    /// Flags for the stock window, as for `farfield render`.
    #[arg(last = true, value_name = "FLAGS", conflicts_with = "command")]
    flags: Vec<String>,
}

impl RendererChoice {
    fn program(&self, world: &WorldName) -> Result<Program, CommandFailure> {
        let program = match &self.command {
            Some(command) => Program::custom("render", command, world)?,
            None => Program::stock("render", world)?.args(&self.flags),
        };
        // The renderer's number isn't known yet, and it must not resume from another renderer's saved state.
        let notes = world.notes_folder().join(format!("added by {}", std::process::id()));
        program.env(NOTES_VARIABLE, Some(notes)).in_current_context()
    }
}

pub fn renderers(args: &RenderersArgs) -> Result<ExitCode, CommandFailure> {
    let request = match &args.command {
        None | Some(RenderersCommand::List) => AdminRequest::List,
        Some(RenderersCommand::Add(choice)) => AdminRequest::Add(choice.program(&args.name)?),
        Some(RenderersCommand::Restart { number }) => AdminRequest::Restart(*number),
        Some(RenderersCommand::Replace { number, choice }) => {
            AdminRequest::Replace(*number, choice.program(&args.name)?)
        }
        Some(RenderersCommand::Remove { number }) => AdminRequest::Remove(*number),
    };
    match &request.send(&args.name)?[..] {
        list if args.json => print_json(&serde_json::json!({ "renderers": list })),
        [] => print_result("no renderers"),
        list => print_result(format!(
            "number  state     process  starts  command{}",
            String::from_iter(list.iter().map(format_row))
        )),
    }
}

fn format_row(RendererStatus { number, state, pid, starts, command }: &RendererStatus) -> String {
    let pid = pid.map_or("-".into(), |pid| pid.to_string());
    format!("\n{number:<6}  {state:<8}  {pid:<7}  {starts:<6}  {}", command.replace(char::is_control, " "))
}
