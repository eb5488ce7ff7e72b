//! The processes under test. The launcher restarts its children, and this restarts the other three, as
//! a service manager would: at once.

use std::collections::BTreeMap;
use std::fs;
use std::time::{Duration, Instant};

use farfield_shm::wire::control::{Command, Inspection};
use farfield_shm::{Manifest, WorldName};
use serde_json::Value;

use super::leftovers::belongs_to;
use crate::harness::*;

/// How often a wait looks again. Looking costs more here than in other tests, and goes on for longer.
const GLANCE: Duration = Duration::from_millis(20);
/// What no process may say, whatever is done to it.
const ALARMS: [&str; 8] =
    ["panicked", "] error: ", "gave up", "crashed", "exited with status", "damaged", "bit-exact", "can't be used"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Launcher,
    Sim,
    /// The stock renderer.
    Window,
    /// A renderer that knows nothing of the launcher.
    Reader,
    Gateway,
    Mirror,
}

impl Role {
    pub const ALL: [Self; 6] = [Self::Launcher, Self::Sim, Self::Window, Self::Reader, Self::Gateway, Self::Mirror];

    pub fn name(self) -> &'static str {
        ["launcher", "simulation", "window", "reader", "gateway", "mirror"][self as usize]
    }

    fn subcommand(self) -> &'static str {
        ["run", "sim", "render", "inspect", "serve", "mirror"][self as usize]
    }

    /// About as long as it takes to get going.
    pub fn start_up(self) -> Duration {
        Duration::from_millis([300, 500, 1000, 50, 50, 100][self as usize])
    }
}

pub struct Stack<'a> {
    pub sandbox: &'a Sandbox,
    own: BTreeMap<Role, Running>,
    /// Where the gateway listens, and the address by which the mirror finds it.
    listen: String,
    address: String,
    /// The stopped processes, and when each is to be continued.
    stopped: Vec<(u32, Instant)>,
    /// How long the window rests at a time, and when it next does.
    rest: (Duration, Instant),
    /// Last, so that it outlasts the window.
    display: Option<Xvfb>,
}

impl<'a> Stack<'a> {
    pub fn start(sandbox: &'a Sandbox, rest: Duration) -> Self {
        // On an address of its own, nobody takes the port while the gateway is down.
        let [_, high, middle, low] = std::process::id().to_be_bytes();
        let listen = format!("127.{}.{middle}.{low}:0", 128 + high % 64);
        let display = cfg!(feature = "render").then(Xvfb::start).flatten();
        let ((own, address, stopped), rest) = (Default::default(), (rest, Instant::now()));
        let mut stack = Self { sandbox, own, listen, address, stopped, rest, display };
        if stack.display.is_some() && sandbox.run(&["doctor"]).code != Some(0) {
            skip("a GPU adapter");
            stack.display = None;
        }
        stack.launch(Role::Gateway);
        let said: Value = stack.wait("addresses", |it| serde_json::from_str(&it.own[&Role::Gateway].output()).ok());
        [stack.listen, stack.address] = ["listen", "administer"].map(|key| said[key].as_str().unwrap().to_owned());
        stack.launch(Role::Launcher);
        stack.launch(Role::Mirror);
        stack
    }

    fn launch(&mut self, role: Role) {
        let mut command = self.sandbox.command(&[role.subcommand()]);
        match role {
            Role::Gateway => command.args(["--listen", &self.listen, "--key", "gateway.key", "--json"]),
            Role::Mirror => command.args([&self.address, "--name", "copy"]),
            _ => {
                let renderer = |line| ["--renderer".to_owned(), format!("sh -c 'exec \"$FARFIELD\" {line}'")];
                if let Some(xvfb) = &self.display {
                    command.env("DISPLAY", &xvfb.display).env("LP_NUM_THREADS", "1");
                    command.args(renderer("render --quality shadows=off --quality render_scale=0.25"));
                }
                command.args(renderer("inspect --live --every 0.5 > /dev/null"));
                command.args(["chaos.toml", "--save", "save", "--threads", "1"])
            }
        };
        self.own.insert(role, Running::start(&mut command));
    }

    pub fn roles(&self) -> Vec<Role> {
        Role::ALL.into_iter().filter(|&role| role != Role::Window || self.display.is_some()).collect()
    }

    /// The simulation's world, and the mirror's.
    pub fn worlds(&self) -> [WorldName; 2] {
        [self.sandbox.world(), "copy".parse::<WorldName>().unwrap().under(self.sandbox.path("runtime"))]
    }

    /// A segment of each world.
    pub fn segments(&mut self) -> [String; 2] {
        self.worlds().map(|world| self.wait("a manifest", |_| Manifest::read(&world).ok()).segment.address)
    }

    fn find(&self, role: Role) -> Option<u32> {
        let plays_it = |pid: &u32| {
            let words = fs::read_to_string(format!("/proc/{pid}/cmdline")).unwrap_or_default();
            words.split('\0').nth(1) == Some(role.subcommand())
        };
        let child = || children_of(self.own[&Role::Launcher].pid()).into_iter().find(plays_it);
        self.own.get(&role).map(Running::pid).or_else(child)
    }

    pub fn wait_for(&mut self, role: Role) -> u32 {
        self.wait(role.name(), |stack| stack.find(role))
    }

    /// Asks until there is an answer, and meanwhile looks after the processes.
    #[track_caller]
    pub fn wait<T>(&mut self, what: &str, mut answer: impl FnMut(&Self) -> Option<T>) -> T {
        wait_for(what, || {
            self.tend();
            answer(self).or_else(|| {
                std::thread::sleep(GLANCE);
                None
            })
        })
    }

    /// Lets time pass. It waits for nothing: it picks the moment of the next fault.
    pub fn idle(&mut self, time: Duration) {
        let started = Instant::now();
        while let Some(left) = time.checked_sub(started.elapsed()) {
            std::thread::sleep(left.min(GLANCE));
            self.tend();
            self.rest_window();
        }
    }

    /// In software it would draw for as long as it had a core, so between faults it runs a fifth of the time.
    fn rest_window(&mut self) {
        let (length, now) = (self.rest.0, Instant::now());
        if now >= self.rest.1
            && self.display.is_some()
            && let Some(pid) = self.find(Role::Window)
        {
            signal(pid, "STOP");
            self.stopped.push((pid, now + length));
            self.rest.1 = now + length * 5 / 4;
        }
    }

    fn tend(&mut self) {
        for (pid, _) in self.stopped.extract_if(.., |(_, until)| *until <= Instant::now()) {
            // It may have been killed since, and its number given to a stranger.
            if belongs_to(self.sandbox, pid) {
                signal(pid, "CONT");
            }
        }
        for (role, process) in &self.own {
            assert!(is_running(process.pid()), "the {} has exited by itself", role.name());
        }
    }

    /// Ends a process with this signal, and has it started again.
    pub fn end(&mut self, role: Role, signal_name: &str) {
        let pid = self.wait_for(role);
        let process = self.own.remove(&role);
        signal(pid, signal_name);
        if signal_name != "KILL" {
            signal(pid, "CONT");
        }
        match process {
            Some(process) => {
                heed(role, &process.finish().stderr);
                self.launch(role);
            }
            None => wait_until("it to die", || !is_running(pid)),
        }
    }

    pub fn suspend(&mut self, role: Role, time: Duration) {
        let pid = self.wait_for(role);
        signal(pid, "STOP");
        self.stopped.push((pid, Instant::now() + time));
    }

    pub fn hang(&mut self, role: Role) {
        self.recover();
        let pid = self.wait_for(role);
        signal(pid, "STOP");
        wait_until("the launcher to notice a hang", || {
            self.idle(GLANCE);
            !is_running(pid)
        });
    }

    /// Waits until nothing is stopped, and the simulation has both renderers for clients.
    pub fn recover(&mut self) {
        self.wait("every process to be continued", |stack| stack.stopped.is_empty().then_some(()));
        for role in self.roles().into_iter().filter(|role| matches!(role, Role::Window | Role::Reader)) {
            self.wait(role.name(), |stack| {
                let (world, pid): (Inspection, _) =
                    (stack.sandbox.connect()?.call(Command::Inspect).ok()?, stack.find(role)?);
                let client = world.clients.iter().find(|client| client.pid == pid)?;
                (role == Role::Reader || client.reading?.progress.read > 0).then_some(())
            });
        }
        self.own.iter().for_each(|(&role, process)| heed(role, &process.log()));
    }

    /// Ends everything in good order, and gives the log of the launcher, which goes last.
    pub fn stop(mut self) -> String {
        let mut log = String::new();
        while let Some((role, process)) = self.own.pop_last() {
            log = process.end_with("TERM").expect(0, &[]).stderr;
            heed(role, &log);
        }
        log
    }
}

fn heed(role: Role, log: &str) {
    let alarm = log.lines().find(|line| line.starts_with("error: ") || ALARMS.iter().any(|alarm| line.contains(alarm)));
    assert!(alarm.is_none(), "the {} said {alarm:?}, in:\n{log}", role.name());
}
