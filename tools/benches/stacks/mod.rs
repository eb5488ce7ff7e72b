//! Stacks of boxes, simulated by real processes: the benchmark's own program, started again with a
//! simulation's arguments.

#![allow(dead_code, reason = "each benchmark uses its own part")]

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use farfield_shm::endpoint::ControlClient;
use farfield_shm::{Manifest, RUNTIME_DIR_VARIABLE, WorldName};

pub const BE_THE_SIMULATION: &str = "FARFIELD_BENCH_SIMULATION";
pub const DEADLINE: Duration = Duration::from_secs(120);

/// Stacks of five boxes that never sleep.
pub fn stack(side: u32) -> String {
    format!(
        "[[entity]]\nshape = {{ box = [200, 2, 200] }}\nposition = [4e7, -1, 0]\n\
         [[entity]]\nshape = {{ box = [1, 1, 1] }}\nposition = [4e7, 0.5, 0]\nbody = 'dynamic'\ncan_sleep = false\n\
         repeat = {{ count = [{side}, 5, {side}], step = [1.25, 1, 1.25] }}"
    )
}

pub fn start(folder: &Path, flags: &str) -> Child {
    let mut command = Command::new(std::env::current_exe().expect("this program"));
    command
        .env(BE_THE_SIMULATION, "1")
        .env(RUNTIME_DIR_VARIABLE, folder)
        .env("FARFIELD_LOG", "warn")
        .current_dir(folder);
    command.arg("stack.toml").args(flags.split_whitespace()).stdout(Stdio::piped()).spawn().expect("a simulation")
}

pub fn connect(folder: &Path) -> ControlClient {
    let (name, started) = (WorldName::default().under(folder), Instant::now());
    let connect = || ControlClient::connect(Manifest::read(&name).ok()?.socket_path(), "benchmark", DEADLINE).ok();
    loop {
        match connect() {
            Some(client) => return client,
            None => std::thread::sleep(Duration::from_millis(1)),
        }
        assert!(started.elapsed() < DEADLINE, "the simulation didn't start");
    }
}

/// Killed when dropped, so a stopped one is never left behind.
pub struct Process(pub Child);

impl Process {
    pub fn signal(&self, name: &str) {
        let sent = Command::new("sh").args(["-c", &format!("kill -s {name} {}", self.0.id())]).status();
        assert!(sent.expect("a shell").success());
    }

    pub fn next_line(&mut self) -> String {
        let output = BufReader::with_capacity(1, self.0.stdout.as_mut().expect("its output"));
        output.lines().next().expect("a line").expect("text")
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
