//! A test harness for a real window, under a real window manager and with real key presses.

use std::process::Command;

use farfield_shm::wire::control::{self, Inspection};

use super::*;
use crate::harness::{Running, Xvfb, wait_for, wait_until};

pub struct Desktop {
    pub renderer: Running,
    /// The X id of its window.
    pub window: String,
    _manager: Running,
    xvfb: Xvfb,
    pub sandbox: Sandbox,
}

impl Desktop {
    /// Starts `farfield render` with these options, before any world runs. Returns `None` if the test is skipped.
    pub fn open(options: &[&str]) -> Option<Self> {
        Self::of(|sandbox| {
            Some(sandbox.command(&[&["render", "--quality", "output_transform=srgb"], options].concat()))
        })
    }

    /// Like [`open`](Self::open), for any renderer whose window's title starts with `Farfield`.
    pub fn of(renderer: impl FnOnce(&Sandbox) -> Option<Command>) -> Option<Self> {
        for (tool, package) in [("xdotool", "xdotool"), ("openbox", "openbox"), ("import", "ImageMagick")] {
            if Command::new(tool).arg("--version").output().is_err() {
                skip(package);
                return None;
            }
        }
        let (sandbox, xvfb) = (Sandbox::new(), Xvfb::start()?);
        let start = |command: &mut Command| Running::start(command.env("DISPLAY", &xvfb.display));
        let _manager = start(
            sandbox
                .program("openbox")
                .args(["--sm-disable", "--startup", "touch managed"])
                .env("HOME", sandbox.path("")),
        );
        wait_until("the window manager", || sandbox.path("managed").exists());
        let renderer = start(&mut renderer(&sandbox)?);

        let mut desktop = Self { renderer, window: String::new(), _manager, xvfb, sandbox };
        desktop.find_window().then_some(desktop)
    }

    /// Waits for a window, and gives it the keyboard focus. Returns false if the test is skipped.
    pub fn find_window(&mut self) -> bool {
        wait_until("the window", || {
            self.window = self.xdotool(&["search", "--onlyvisible", "--name", "^Farfield"]);
            !self.window.is_empty() || self.renderer.log().contains("no GPU adapter")
        });
        if self.window.is_empty() {
            skip("a GPU adapter");
            return false;
        }
        self.act("windowactivate", &[]);
        wait_until("the window to have the keyboard", || self.xdotool(&["getwindowfocus"]) == self.window);
        true
    }

    pub fn click(&self, [x, y]: [u32; 2]) {
        self.xdotool(&["mousemove", "--window", &self.window, &x.to_string(), &y.to_string(), "click", "1"]);
    }

    fn run(&self, program: &str, args: &[&str]) -> Vec<u8> {
        self.sandbox.program(program).env("DISPLAY", &self.xvfb.display).args(args).output().unwrap().stdout
    }

    pub fn xdotool(&self, args: &[&str]) -> String {
        String::from_utf8_lossy(&self.run("xdotool", args)).trim().into()
    }

    /// Runs one of xdotool's commands on the window.
    pub fn act(&self, command: &str, args: &[&str]) -> String {
        self.xdotool(&[&[command, &self.window], args].concat())
    }

    #[track_caller]
    pub fn wait_for_title(&self, part: &str) {
        wait_until(&format!("{part:?} in the title"), || self.act("getwindowname", &[]).contains(part));
    }

    /// Waits until `find` returns a value for the window's picture.
    #[track_caller]
    pub fn wait_for_picture<T>(&self, what: &str, mut find: impl FnMut(&RgbImage) -> Option<T>) -> T {
        wait_for(what, || {
            let png = self.run("import", &["-silent", "-window", &self.window, "-quality", "10", "png24:-"]);
            find(&image::load_from_memory(&png).ok()?.into_rgb8())
        })
    }

    /// Holds a key down for as long as `until` takes.
    pub fn hold<T>(&self, key: &str, until: impl FnOnce() -> T) -> T {
        self.xdotool(&["keydown", key]);
        let outcome = until();
        self.xdotool(&["keyup", key]);
        outcome
    }

    /// Starts a simulation, and waits for the window to attach to it.
    pub fn simulate(&self, scene: &str) -> Running {
        self.sandbox.write("scene.toml", scene);
        let sim = self.sandbox.start(&["sim", "scene.toml"]);
        let has_window = |world: &Inspection| world.clients.iter().any(|client| client.kind == "renderer");
        self.sandbox.wait_for_world("the window to say hello", |world| world.sim_pid == sim.pid() && has_window(world));
        self.wait_for_title("live");
        sim
    }

    pub fn ask(&self, command: impl Into<control::Command>) -> Value {
        self.sandbox.connect().unwrap().call(command.into()).unwrap()
    }
}
