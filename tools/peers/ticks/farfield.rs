//! A real simulation with a save, stepped over its socket.
//!
//! So its time holds physics, hash, journal, checkpoints, packet and ring. It is stopped between its turns, so
//! nothing that it leaves to its other threads is done in the peer's time.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use glam::{DQuat, DVec3};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::scene::{Pose, Scene};
use crate::{Outcome, measure, scene_file};

const DEADLINE: Duration = Duration::from_secs(120);

pub struct Farfield {
    process: Process,
    socket: BufReader<UnixStream>,
    _folder: TempDir,
}

impl Farfield {
    pub fn start(program: &Path, scene: &Scene, threads: u32) -> Outcome<Self> {
        let folder = tempfile::tempdir()?;
        let file = scene_file::write(scene, folder.path(), "scene")?;
        let mut command = Command::new(program);
        command.arg("sim").arg(file).arg("--save").arg(folder.path().join("save"));
        command.args(["--paused", "--name", "default", "--threads", &threads.to_string()]);
        command.env("FARFIELD_RUNTIME_DIR", folder.path()).env("FARFIELD_LOG", "warn").stdout(Stdio::null());
        let cannot_run = |error| format!("can't run {}: {error}; build it, or give --farfield", program.display());
        let mut process = Process(command.spawn().map_err(cannot_run)?);
        let socket = BufReader::new(process.connect(folder.path())?);
        let mut farfield = Self { process, socket, _folder: folder };
        let state = farfield.ask(json!({"op": "inspect"}))?;
        assert!(state["journal"] == true && state["counts"]["live"] == scene.bodies.len(), "{state}");
        farfield.process.signal("STOP")?;
        Ok(farfield)
    }

    /// Runs some ticks, and returns what they took and the poses after them.
    pub fn step(&mut self, ticks: u32) -> Outcome<(Duration, Vec<Pose>)> {
        self.process.signal("CONT")?;
        let mut reply = Ok(Value::Null);
        let time = measure::time(|| reply = self.ask(json!({"op": "step", "ticks": ticks})));
        reply?;
        let poses = self.poses()?;
        self.process.signal("STOP")?;
        Ok((time, poses))
    }

    /// Ends it, and returns its state hash.
    pub fn finish(mut self) -> Outcome<String> {
        self.process.signal("CONT")?;
        let hash = self.ask(json!({"op": "hash"}))?["hash"].as_str().ok_or("no hash")?.to_owned();
        self.ask(json!({"op": "stop"}))?;
        assert!(self.process.0.wait()?.success());
        Ok(hash)
    }

    /// In order of id, which is the scene's.
    fn poses(&mut self) -> Outcome<Vec<Pose>> {
        let (mut poses, mut after) = (Vec::new(), Value::Null);
        loop {
            let mut page = self.ask(json!({"op": "entities", "after": after}))?;
            for entity in page["entities"].as_array_mut().ok_or("no entities")? {
                poses.push(Pose {
                    position: DVec3::from_array(serde_json::from_value(entity["position"].take())?),
                    rotation: DQuat::from_array(serde_json::from_value(entity["rotation"].take())?),
                });
            }
            after = page["next"].take();
            if after.is_null() {
                return Ok(poses);
            }
        }
    }

    fn ask(&mut self, request: Value) -> Outcome<Value> {
        self.socket.get_mut().write_all(format!("{request}\n").as_bytes())?;
        let mut line = String::new();
        self.socket.read_line(&mut line)?;
        let result =
            serde_json::from_str::<Value>(&line).ok().and_then(|mut reply| reply.get_mut("result").map(Value::take));
        Ok(result.ok_or_else(|| format!("the simulation answered {request} with {line:?}"))?)
    }
}

/// Ended when dropped, so a stopped one is never left behind.
struct Process(Child);

impl Process {
    fn connect(&mut self, runtime: &Path) -> Outcome<UnixStream> {
        let connect = || {
            let manifest: Value =
                serde_json::from_slice(&std::fs::read(runtime.join("default/manifest.json")).ok()?).ok()?;
            UnixStream::connect(manifest["socket"]["address"].as_str()?).ok()
        };
        let started = Instant::now();
        while self.0.try_wait()?.is_none() && started.elapsed() < DEADLINE {
            if let Some(socket) = connect() {
                socket.set_read_timeout(Some(DEADLINE))?;
                return Ok(socket);
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        Err("the simulation didn't start".into())
    }

    fn signal(&self, name: &str) -> Outcome<()> {
        let sent = Command::new("sh").args(["-c", &format!("kill -s {name} {}", self.0.id())]).status()?;
        if sent.success() { Ok(()) } else { Err(format!("can't send SIG{name} to the simulation").into()) }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
