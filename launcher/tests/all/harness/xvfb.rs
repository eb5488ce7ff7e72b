//! A private X display.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use super::{signal, skip};

pub struct Xvfb {
    server: Child,
    /// The value for `DISPLAY`.
    pub display: String,
}

impl Xvfb {
    /// A display, or `None` after saying that the test is skipped.
    pub fn start() -> Option<Self> {
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-screen", "0", "640x400x24", "-nolisten", "tcp", "-noreset"]);
        let Ok(mut server) = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn() else {
            skip("Xvfb");
            return None;
        };
        let mut number = String::new();
        BufReader::new(server.stdout.take().unwrap()).read_line(&mut number).unwrap();
        Some(Self { server, display: format!(":{}", number.trim()) })
    }
}

impl Drop for Xvfb {
    fn drop(&mut self) {
        // Not SIGKILL, which would leave its socket behind.
        signal(self.server.id(), "TERM");
        let _ = self.server.wait();
    }
}
