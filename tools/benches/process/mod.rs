//! A real simulation in a process of its own, which is a copy of the benchmark.

use std::path::Path;
use std::process::{self, Child, Stdio};
use std::time::{Duration, Instant};

use farfield_shm::endpoint::ControlClient;
use farfield_shm::wire::control::{Command, Inspection};
use farfield_shm::{Manifest, RUNTIME_DIR_VARIABLE, WorldName};

/// Set in the copies of this program that are the simulations.
pub const SIMULATION_VARIABLE: &str = "FARFIELD_BENCH_SIMULATION";
const DEADLINE: Duration = Duration::from_secs(300);

pub struct World {
    process: Child,
    name: WorldName,
    pub control: ControlClient,
    /// From the start of its process to its first answer.
    pub built_in: Duration,
}

impl World {
    pub fn start(folder: &Path, label: &str, scene: &str, budget: &str) -> Self {
        let file = folder.join(format!("{label}.toml"));
        std::fs::write(&file, scene).unwrap();
        let name = label.parse::<WorldName>().unwrap().under(folder.join("runtime"));
        let mut command = process::Command::new(std::env::current_exe().unwrap());
        command.arg(file).args(["--name", label, "--paused", "--threads", "1", "--memory-budget", budget]);
        command.env(SIMULATION_VARIABLE, "1").env(RUNTIME_DIR_VARIABLE, folder.join("runtime"));

        let started = Instant::now();
        let mut process = command.env("FARFIELD_LOG", "error").stdin(Stdio::null()).spawn().unwrap();
        let connect = || ControlClient::connect(Manifest::read(&name).ok()?.socket_path(), "bench", DEADLINE).ok();
        let control = loop {
            match connect() {
                Some(control) => break control,
                None => {
                    assert!(process.try_wait().unwrap().is_none() && started.elapsed() < DEADLINE, "it didn't start")
                }
            }
            std::thread::sleep(Duration::from_micros(200));
        };
        Self { process, name, control, built_in: started.elapsed() }
    }

    pub fn inspect(&mut self) -> Inspection {
        self.control.call(Command::Inspect).unwrap()
    }

    /// The most that its resident set has been, in MiB, where the system tells.
    pub fn peak_memory(&self) -> Option<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id())).ok()?;
        let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"))?;
        Some(kibibytes.trim().parse::<f64>().ok()? / 1024.0)
    }
}

impl Drop for World {
    fn drop(&mut self) {
        let _ = (self.process.kill(), self.process.wait());
        farfield_shm::clear_world(&self.name);
    }
}
