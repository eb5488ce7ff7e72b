//! A place of one test's own to run `farfield` in.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use farfield_shm::endpoint::{ControlClient, ControlError};
use farfield_shm::wire::control::{self, Inspection};
use farfield_shm::{Manifest, WorldName};
use tempfile::TempDir;

use super::{DEADLINE, FARFIELD, Finished, Running, wait_for};

const BALL: &str = r#"
[world]
gravity = [0, 0, 0]

[[entity]]
name = "ball"
shape = { sphere = 1 }
body = "dynamic"
velocity = [0.01, 0, 0]
"#;

/// A working folder, a runtime folder and a temporary folder, and no display. The working folder
/// starts with `ball.toml`, a scene that costs next to nothing.
pub struct Sandbox {
    root: TempDir,
}

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self { root: TempDir::new().unwrap() };
        for folder in ["runtime", "tmp"] {
            fs::create_dir(sandbox.path(folder)).unwrap();
        }
        sandbox.write("ball.toml", BALL);
        sandbox
    }

    /// A path in the working folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    /// Writes a file in the working folder, in one step.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        self.replace(name, contents.as_ref(), 0o644)
    }

    /// Writes a shell script, in which `$FARFIELD` is the program under test.
    pub fn script(&self, name: &str, body: &str) -> PathBuf {
        self.replace(name, format!("#!/bin/sh\n{body}\n").as_bytes(), 0o755)
    }

    fn replace(&self, name: &str, contents: &[u8], mode: u32) -> PathBuf {
        let (draft, path) = (self.path(".draft"), self.path(name));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&draft, contents).unwrap();
        fs::set_permissions(&draft, Permissions::from_mode(mode)).unwrap();
        fs::rename(draft, &path).unwrap();
        path
    }

    /// Any program, set up to run here.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let inherited = std::env::vars_os().map(|(name, _)| name);
        for name in inherited.filter(|name| name.to_string_lossy().starts_with("FARFIELD_")) {
            command.env_remove(name);
        }
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command.env("FARFIELD_RUNTIME_DIR", self.path("runtime")).env("TMPDIR", self.path("tmp"));
        command.env("FARFIELD", FARFIELD).current_dir(&self.root);
        command
    }

    /// `farfield` with these arguments, for a test that has more to set before [`Running::start`].
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(FARFIELD);
        command.args(args);
        command
    }

    pub fn start(&self, args: &[&str]) -> Running {
        Running::start(&mut self.command(args))
    }

    #[track_caller]
    pub fn run(&self, args: &[&str]) -> Finished {
        self.start(args).finish()
    }

    /// The world that commands reach without `--name`.
    pub fn world(&self) -> WorldName {
        WorldName::default().under(self.path("runtime"))
    }

    /// A connection to that world, if it is up and has room.
    pub fn connect(&self) -> Option<ControlClient> {
        match ControlClient::connect(Manifest::read(&self.world()).ok()?.socket_path(), "test", DEADLINE) {
            Err(ControlError::Disconnected(_)) => None,
            Err(ControlError::Refused(refusal)) if refusal.code == control::ErrorCode::Busy => None,
            connected => Some(connected.unwrap()),
        }
    }

    /// Waits until that world is up and in the state described.
    #[track_caller]
    pub fn wait_for_world(&self, what: &str, holds: impl Fn(&Inspection) -> bool) -> Inspection {
        wait_for(what, || self.connect()?.call(control::Command::Inspect).ok().filter(&holds))
    }

    /// What is in the runtime folder and the temporary folder.
    pub fn leftovers(&self) -> Vec<PathBuf> {
        let entries = ["runtime", "tmp"].map(|folder| fs::read_dir(self.path(folder)).unwrap());
        entries.into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
    }

    #[track_caller]
    pub fn assert_no_leftovers(&self) {
        assert_eq!(self.leftovers(), Vec::<PathBuf>::new());
    }
}

impl Drop for Sandbox {
    /// Segments lie outside the sandbox, so those of killed worlds are cleared by name.
    fn drop(&mut self) {
        for entry in fs::read_dir(self.path("runtime")).into_iter().flatten().flatten() {
            if let Ok(name) = entry.file_name().to_string_lossy().parse::<WorldName>() {
                farfield_shm::clear_world(&name.under(self.path("runtime")));
            }
        }
    }
}

/// All below a folder that isn't itself a folder.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

/// The segments of every epoch of the world that `segment` belongs to.
pub fn segments_like(segment: &str) -> usize {
    let world = segment.trim_start_matches('/').rsplit_once('-').unwrap().0;
    let names = fs::read_dir("/dev/shm").unwrap().flatten().map(|entry| entry.file_name());
    names.filter(|name| name.to_string_lossy().starts_with(world)).count()
}
