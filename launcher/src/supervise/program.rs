//! What to start: a command line, its environment, and the label for its logs.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::str::FromStr;

use farfield_shm::process::{
    LIFELINE_VARIABLE, NOTES_VARIABLE, REPLAY_VARIABLE, RESUME_VARIABLE, SAVE_VARIABLE, SCENE_VARIABLE,
    TEMPORARY_SAVE_VARIABLE, VERIFY_VARIABLE, WATCH_VARIABLE,
};
use farfield_shm::{NAME_VARIABLE, RUNTIME_DIR_VARIABLE, WorldName};
use serde::{Deserialize, Serialize};

use crate::failure::Failure;

/// The settings that only the launcher may give a child, whatever its own environment holds.
const SETTINGS: [&str; 8] = [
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
    /// This executable, which must answer on its lifeline. Other programs may or may not.
    pub is_stock: bool,
    /// What to run in its place if it finds no display or no GPU adapter.
    pub stand_in: Option<Box<Self>>,
    args: Vec<OsString>,
    settings: Vec<(OsString, OsString)>,
    /// Where it is started from, if not from the launcher's own folder and environment.
    shell: Option<Shell>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Shell {
    folder: OsString,
    environment: Vec<(OsString, OsString)>,
}

impl Program {
    /// This executable, running `subcommand` on a world.
    pub fn stock(subcommand: &str, world: &WorldName) -> Result<Self, Failure> {
        let path = std::env::current_exe()
            .map_err(|error| Failure::other(format!("can't find the farfield program itself: {error}")))?;
        let program = Self { is_stock: true, ..Self::new(subcommand, path, world) };
        Ok(program.args([subcommand, "--name", world.as_str()]))
    }

    /// A user's program, with exactly the arguments that they typed.
    pub fn custom(label: &str, command: &CommandLine, world: &WorldName) -> Result<Self, Failure> {
        let path = find_program(&command.program).ok_or_else(|| {
            let name = &command.program;
            let cure = if Path::new(name).is_file() { format!("write ./{name}") } else { "check its path".to_owned() };
            Failure::bad_input(format!("can't find the program \"{name}\"; {cure}"))
        })?;
        Ok(Self::new(label, path, world).args(&command.args))
    }

    fn new(label: &str, path: PathBuf, world: &WorldName) -> Self {
        Self {
            label: label.to_owned(),
            path,
            is_stock: false,
            stand_in: None,
            args: Vec::new(),
            settings: Vec::new(),
            shell: None,
        }
        .setting(NOTES_VARIABLE, Some(world.notes_folder().join(label)))
        .setting(NAME_VARIABLE, Some(world.as_str()))
        .setting(RUNTIME_DIR_VARIABLE, Some(world.runtime_dir()))
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.args.extend(args.into_iter().map(|arg| arg.as_ref().to_owned()));
        self
    }

    /// Sets an environment variable, if there is a value for it.
    pub fn setting(mut self, variable: &'static str, value: Option<impl AsRef<OsStr>>) -> Self {
        self.settings.extend(value.map(|value| (variable.into(), value.as_ref().to_owned())));
        self
    }

    /// To be started in this process's folder and environment, whichever process starts it.
    pub fn found_from_here(self) -> Result<Self, Failure> {
        let folder =
            std::env::current_dir().map_err(|error| Failure::other(format!("can't use this folder: {error}")))?;
        let path = folder.join(self.path).components().collect();
        let shell = Some(Shell { folder: folder.into(), environment: std::env::vars_os().collect() });
        Ok(Self { path, shell, ..self })
    }

    /// Its file's name and its arguments, as a shell would take them.
    pub fn command_line(&self) -> String {
        let words =
            std::iter::once(self.path.file_name().unwrap_or_default()).chain(self.args.iter().map(|arg| &**arg));
        shell_words::join(words.map(OsStr::to_string_lossy))
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.path);
        if let Some(Shell { folder, environment }) = &self.shell {
            command.current_dir(folder).env_clear().envs(environment.iter().cloned());
        }
        for variable in SETTINGS {
            command.env_remove(variable);
        }
        command.args(&self.args).envs(self.settings.iter().cloned());
        command
    }
}

/// The file that a shell would run, which is also the one that `--watch` watches.
fn find_program(name: &str) -> Option<PathBuf> {
    use std::os::unix::fs::PermissionsExt;

    if name.contains('/') {
        return Some(PathBuf::from(name)).filter(|path| path.is_file());
    }
    let runnable =
        |path: &PathBuf| path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0);
    std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(name)).find(runnable)
}
