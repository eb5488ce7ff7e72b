//! Processes that a test has started.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use tempfile::NamedTempFile;

use super::{wait_for, wait_until};

/// A process whose output goes to files. Dropping it kills it, and shows that output if the test failed.
pub struct Running {
    child: Child,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

/// What a process left.
#[derive(Debug)]
pub struct Finished {
    /// `None` after a signal.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let [stdout, stderr] = [(); 2].map(|()| NamedTempFile::new().unwrap());
        let [out, err] = [&stdout, &stderr].map(|file| File::options().append(true).open(file).unwrap());
        Self { child: command.stdin(Stdio::null()).stdout(out).stderr(err).spawn().unwrap(), stdout, stderr }
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// Its standard output so far.
    pub fn output(&self) -> String {
        read(self.stdout.path())
    }

    /// Its standard error so far.
    pub fn log(&self) -> String {
        read(self.stderr.path())
    }

    #[track_caller]
    pub fn wait_for_log(&self, text: &str) {
        wait_until(&format!("{text:?} in the log"), || self.log().contains(text));
    }

    /// Waits for it to exit.
    #[track_caller]
    pub fn finish(mut self) -> Finished {
        let status = wait_for("the process to exit", || self.child.try_wait().unwrap());
        Finished { code: status.code(), stdout: read(self.stdout.path()), stderr: self.log() }
    }

    /// Sends it a signal, such as `"TERM"`, and waits for it to exit.
    #[track_caller]
    pub fn end_with(self, name: &str) -> Finished {
        signal(self.pid(), name);
        self.finish()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("--- process {} wrote:\n{}", self.pid(), self.log());
        }
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Finished {
    /// Checks the exit status, and that standard error has each of the phrases.
    #[track_caller]
    pub fn expect(self, code: i32, phrases: &[&str]) -> Self {
        let said = phrases.iter().all(|phrase| self.stderr.contains(phrase));
        assert!(
            self.code == Some(code) && said,
            "expected {code} and {phrases:?}, got {:?}:\n{}",
            self.code,
            self.stderr
        );
        self
    }

    /// The one JSON object of a command that succeeded.
    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.expect(0, &[]).stdout).unwrap()
    }
}

fn read(path: &Path) -> String {
    String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned()
}

/// Sends a signal, such as `"KILL"`, and says whether the process was there.
pub fn signal(pid: u32, name: &str) -> bool {
    assert!(pid > 1);
    let mut kill = Command::new("sh");
    kill.args(["-c", r#"kill -s "$0" "$1""#, name, &pid.to_string()]).stderr(Stdio::null());
    kill.status().unwrap().success()
}

/// The parent of a process that is neither gone nor a zombie.
fn parent_of(pid: u32) -> Option<u32> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let mut fields = stat.rsplit_once(") ")?.1.split(' ');
    fields.next().filter(|&state| state != "Z")?;
    fields.next()?.parse().ok()
}

pub fn is_running(pid: u32) -> bool {
    parent_of(pid).is_some()
}

pub fn processes() -> impl Iterator<Item = u32> {
    fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

pub fn children_of(parent: u32) -> Vec<u32> {
    processes().filter(|&pid| parent_of(pid) == Some(parent)).collect()
}
