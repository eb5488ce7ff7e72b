//! Relays a child's output to the log under its label, and keeps the last lines for error messages.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, PipeReader, Read};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use crossbeam::channel::{Receiver, bounded};
use farfield_shm::process::print_line;

use crate::limits::{KEPT_OUTPUT_LINES, MAX_LINE_BYTES};

pub struct OutputRelay {
    last_lines: Arc<Mutex<VecDeque<String>>>,
    /// Nothing is sent on this channel. It disconnects when the pipe ends.
    ended: Receiver<()>,
}

impl OutputRelay {
    pub fn start(label: &str, pipe: PipeReader) -> io::Result<Self> {
        let (running, ended) = bounded(0);
        let output = Self { last_lines: Arc::default(), ended };
        let (label, last_lines) = (label.to_owned(), output.last_lines.clone());
        std::thread::Builder::new().name(format!("{label} output")).spawn(move || {
            let _running = running;
            let (mut pipe, mut bytes) = (BufReader::new(pipe), Vec::new());
            while pipe.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes).is_ok_and(|read| read > 0) {
                let line = String::from_utf8_lossy(&bytes).trim_end().to_owned();
                bytes.clear();
                print_line(Some(&label), &line);
                let mut last_lines = last_lines.lock().unwrap_or_else(PoisonError::into_inner);
                // A backtrace must not push out the panic's message, which comes just before it.
                let is_backtrace =
                    last_lines.back().is_some_and(|before| before == "stack backtrace:") && line.starts_with(' ');
                if !is_backtrace {
                    last_lines.push_back(line);
                }
                if last_lines.len() > KEPT_OUTPUT_LINES {
                    last_lines.pop_front();
                }
            }
        })?;
        Ok(output)
    }

    /// Waits for the pipe to end, and returns the last lines. The deadline is needed because a grandchild may keep the
    /// pipe open.
    pub fn finish(&self, deadline: Instant) -> Vec<String> {
        let _ = self.ended.recv_deadline(deadline);
        let last_lines = self.last_lines.lock().unwrap_or_else(PoisonError::into_inner);
        last_lines.iter().filter(|line| !line.is_empty()).cloned().collect()
    }
}
