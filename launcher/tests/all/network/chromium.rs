//! One page in headless Chromium, driven through its DevTools protocol.

use std::net::TcpStream;
use std::os::unix::fs::MetadataExt;
use std::process::Command;

use base64::Engine;
use image::RgbImage;
use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

use crate::harness::*;

const FLAGS: &str = "--headless --remote-debugging-port=0 --use-angle=swiftshader --enable-unsafe-swiftshader \
    --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync \
    --no-proxy-server --disable-dev-shm-usage about:blank";

pub struct Page {
    socket: WebSocket<TcpStream>,
    session: Value,
    last_id: u64,
    /// What the page has thrown, and what WebGL or its policy has refused.
    pub errors: Vec<String>,
    _browser: Running,
}

impl Page {
    /// `None` if the test is skipped. `FARFIELD_CHROMIUM` names a browser that isn't on the path.
    pub fn start(sandbox: &Sandbox, [width, height]: [u32; 2]) -> Option<Self> {
        let names = ["chromium", "chromium-browser", "google-chrome"].map(String::from);
        let mut names = std::env::var("FARFIELD_CHROMIUM").into_iter().chain(names);
        let Some(program) = names.find(|name| Command::new(name).arg("--version").output().is_ok()) else {
            skip("Chromium");
            return None;
        };
        let (mut command, profile) = (sandbox.program(&program), sandbox.path("profile"));
        // It won't start its own sandbox as root.
        let is_root = sandbox.path("tmp").metadata().unwrap().uid() == 0;
        command.arg(format!("--user-data-dir={}", profile.display())).args(is_root.then_some("--no-sandbox"));
        let browser = Running::start(command.args(FLAGS.split_whitespace()).env("HOME", &profile));
        let (port, path) = wait_for("Chromium", || {
            let text = std::fs::read_to_string(profile.join("DevToolsActivePort")).ok()?;
            text.split_once('\n').map(|(port, path)| (port.to_owned(), path.trim().to_owned()))
        });
        let stream = TcpStream::connect(format!("127.0.0.1:{port}")).unwrap();
        stream.set_read_timeout(Some(DEADLINE)).unwrap();
        let socket = tungstenite::client(format!("ws://127.0.0.1:{port}{path}"), stream).unwrap().0;

        let mut page = Self { socket, session: Value::Null, last_id: 0, errors: Vec::new(), _browser: browser };
        let target = page.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        page.session =
            page.call("Target.attachToTarget", json!({"targetId": target, "flatten": true}))["sessionId"].take();
        page.call("Runtime.enable", json!({}));
        page.call("Log.enable", json!({}));
        let size = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        page.call("Emulation.setDeviceMetricsOverride", size);
        Some(page)
    }

    /// Loads the viewer afresh, and names it `viewer` for later scripts.
    pub fn open(&mut self, address: &str) {
        for url in ["about:blank", address] {
            self.call("Page.navigate", json!({"url": url}));
        }
        self.wait_until("location.protocol === 'http:' && document.readyState === 'complete'");
        self.run("import('./src/main.js').then((main) => { globalThis.viewer = main.viewer; })");
    }

    #[track_caller]
    pub fn run(&mut self, script: &str) -> Value {
        let mut answer =
            self.call("Runtime.evaluate", json!({"expression": script, "awaitPromise": true, "returnByValue": true}));
        assert!(answer["exceptionDetails"].is_null(), "{script}: {answer} {:?}", self.errors);
        answer["result"]["value"].take()
    }

    #[track_caller]
    pub fn wait_until(&mut self, script: &str) {
        wait_until(script, || {
            assert_eq!(self.errors, [""; 0]);
            self.run(script) == true
        });
    }

    pub fn text(&mut self, id: &str) -> String {
        self.run(&format!("document.getElementById('{id}').textContent")).as_str().unwrap().to_owned()
    }

    /// `kind` is `keyDown` or `keyUp`.
    pub fn key(&mut self, kind: &str, code: &str) {
        self.call("Input.dispatchKeyEvent", json!({"type": kind, "code": code}));
    }

    pub fn screenshot(&mut self) -> RgbImage {
        let png = self.call("Page.captureScreenshot", json!({}))["data"].take();
        let png = base64::engine::general_purpose::STANDARD.decode(png.as_str().unwrap()).unwrap();
        image::load_from_memory(&png).unwrap().to_rgb8()
    }

    #[track_caller]
    fn call(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let mut request = json!({"id": self.last_id, "method": method, "params": params});
        if !self.session.is_null() {
            request["sessionId"] = self.session.clone();
        }
        self.socket.send(Message::text(request.to_string())).unwrap();
        loop {
            let mut message: Value = serde_json::from_slice(&self.socket.read().unwrap().into_data()).unwrap();
            if message["id"] == self.last_id {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
            let text = message["params"].to_string();
            let is_refusal =
                ["INVALID_", "Content Security Policy", "is left out"].iter().any(|words| text.contains(words));
            if message["method"] == "Runtime.exceptionThrown" || is_refusal {
                self.errors.push(text);
            }
        }
    }
}
