//! What to start: a command line, its environment, and the label for its logs.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::str::FromStr;

use farfield_shm::process::{
    LIFELINE_VARIABLE, REPLAY_VARIABLE, RESUME_VARIABLE, SAVE_VARIABLE, SCENE_VARIABLE, VERIFY_VARIABLE, WATCH_VARIABLE,
};
use farfield_shm::{NAME_VARIABLE, RUNTIME_DIR_VARIABLE, WorldName};

use crate::failure::Failure;

/// The settings that only the launcher may give a child, whatever its own environment holds.
const SETTINGS: [&str; 7] = [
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

#[derive(Clone, Debug)]
pub struct Program {
    pub label: String,
    pub path: PathBuf,
    /// This executable, which must answer on its lifeline. Other programs may or may not.
    pub is_stock: bool,
    args: Vec<OsString>,
    settings: Vec<(&'static str, OsString)>,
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
        Self { label: label.to_owned(), path, is_stock: false, args: Vec::new(), settings: Vec::new() }
            .setting(NAME_VARIABLE, Some(world.as_str()))
            .setting(RUNTIME_DIR_VARIABLE, Some(world.runtime_dir()))
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.args.extend(args.into_iter().map(|arg| arg.as_ref().to_owned()));
        self
    }

    /// Sets an environment variable, if there is a value for it.
    pub fn setting(mut self, variable: &'static str, value: Option<impl AsRef<OsStr>>) -> Self {
        self.settings.extend(value.map(|value| (variable, value.as_ref().to_owned())));
        self
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.path);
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
