//! The description of a program to start: its command line, its environment, and the label for its log lines.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::str::FromStr;

use farfield_shm::process::{
    LIFELINE_VARIABLE, NOTES_VARIABLE, REPLAY_VARIABLE, RESUME_VARIABLE, SAVE_VARIABLE, SCENE_VARIABLE,
    TEMPORARY_SAVE_VARIABLE, VERIFY_VARIABLE, WATCH_VARIABLE,
};
use farfield_shm::{NAME_VARIABLE, RUNTIME_DIR_VARIABLE, WorldName, os};
use serde::{Deserialize, Serialize};

use crate::failure::CommandFailure;

/// The variables that only the launcher may set for a child. They aren't inherited from the launcher's own environment.
const LAUNCHER_VARIABLES: [&str; 8] = [
    TEMPORARY_SAVE_VARIABLE,
    SCENE_VARIABLE,
    SAVE_VARIABLE,
    WATCH_VARIABLE,
    REPLAY_VARIABLE,
    VERIFY_VARIABLE,
    RESUME_VARIABLE,
    LIFELINE_VARIABLE,
];

/// A user's command, split as a shell would split it but with nothing expanded.
#[derive(Clone, Debug)]
pub struct CommandLine {
    program: String,
    args: Vec<String>,
}

impl FromStr for CommandLine {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut words = shell_words::split(text).map_err(|error| error.to_string())?.into_iter();
        Ok(Self { program: words.next().ok_or("it names no program")?, args: words.collect() })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Program {
    pub label: String,
    pub path: PathBuf,
    /// Whether the program is this executable, which must send a heartbeat. For other programs that is optional.
    pub is_stock: bool,
    /// The program to run instead if this one finds no display or no GPU adapter.
    #[serde(rename = "stand_in")]
    pub fallback: Option<Box<Self>>,
    args: Vec<OsString>,
    #[serde(rename = "settings")]
    variables: Vec<(OsString, OsString)>,
    /// The working folder and environment to start in, if they aren't the launcher's own.
    #[serde(rename = "shell")]
    client_context: Option<ClientContext>,
}

/// The working folder and environment of the `farfield renderers` command that asked for a program.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct ClientContext {
    folder: OsString,
    environment: Vec<(OsString, OsString)>,
}

impl Program {
    /// Returns the program that runs this executable's `subcommand` on a world.
    pub fn stock(subcommand: &str, world: &WorldName) -> Result<Self, CommandFailure> {
        let path = std::env::current_exe()
            .map_err(|error| CommandFailure::other(format!("can't find the farfield program itself: {error}")))?;
        let program = Self { is_stock: true, ..Self::new(subcommand, path, world) };
        Ok(program.args([subcommand, "--name", world.as_str()]))
    }

    /// Returns a user's program, with exactly the arguments that they typed.
    pub fn custom(label: &str, command: &CommandLine, world: &WorldName) -> Result<Self, CommandFailure> {
        let path = os::find_program(&command.program).ok_or_else(|| {
            let name = &command.program;
            let help = if Path::new(name).is_file() { format!("write ./{name}") } else { "check its path".to_owned() };
            CommandFailure::bad_input(format!("can't find the program \"{name}\"; {help}"))
        })?;
        Ok(Self::new(label, path, world).args(&command.args))
    }

    fn new(label: &str, path: PathBuf, world: &WorldName) -> Self {
        Self {
            label: label.to_owned(),
            path,
            is_stock: false,
            fallback: None,
            args: Vec::new(),
            variables: Vec::new(),
            client_context: None,
        }
        .env(NOTES_VARIABLE, Some(world.notes_folder().join(label)))
        .env(NAME_VARIABLE, Some(world.as_str()))
        .env(RUNTIME_DIR_VARIABLE, Some(world.runtime_dir()))
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.args.extend(args.into_iter().map(|arg| arg.as_ref().to_owned()));
        self
    }

    /// Sets an environment variable, if there is a value for it.
    pub fn env(mut self, variable: &'static str, value: Option<impl AsRef<OsStr>>) -> Self {
        self.variables.extend(value.map(|value| (variable.into(), value.as_ref().to_owned())));
        self
    }

    /// Captures this process's working folder and environment, so that the program gets them whichever process starts
    /// it.
    pub fn in_current_context(self) -> Result<Self, CommandFailure> {
        let folder = std::env::current_dir()
            .map_err(|error| CommandFailure::other(format!("can't use this folder: {error}")))?;
        let path = folder.join(self.path).components().collect();
        let client_context = Some(ClientContext { folder: folder.into(), environment: std::env::vars_os().collect() });
        Ok(Self { path, client_context, ..self })
    }

    /// Returns the program's file name and arguments, quoted for a shell.
    pub fn command_line(&self) -> String {
        let words =
            std::iter::once(self.path.file_name().unwrap_or_default()).chain(self.args.iter().map(|arg| &**arg));
        shell_words::join(words.map(OsStr::to_string_lossy))
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.path);
        if let Some(ClientContext { folder, environment }) = &self.client_context {
            command.current_dir(folder).env_clear().envs(environment.iter().cloned());
        }
        for variable in LAUNCHER_VARIABLES {
            command.env_remove(variable);
        }
        command.args(&self.args).envs(self.variables.iter().cloned());
        command
    }
}
