//! Passing a child's output on under its label, and remembering how it ended.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, PipeReader, Read};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use crossbeam::channel::{Receiver, bounded};
use farfield_shm::process::print_line;

use crate::limits::{LAST_LINES, MAX_LINE_BYTES};

pub struct Output {
    last: Arc<Mutex<VecDeque<String>>>,
    /// Never sent on: it disconnects when the pipe has ended.
    ended: Receiver<()>,
}

impl Output {
    pub fn relay(label: &str, pipe: PipeReader) -> io::Result<Self> {
        let (relaying, ended) = bounded(0);
        let output = Self { last: Arc::default(), ended };
        let (label, last) = (label.to_owned(), output.last.clone());
        std::thread::Builder::new().name(format!("{label} output")).spawn(move || {
            let _relaying = relaying;
            let (mut pipe, mut bytes) = (BufReader::new(pipe), Vec::new());
            while pipe.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes).is_ok_and(|read| read > 0) {
                let line = String::from_utf8_lossy(&bytes).trim_end().to_owned();
                bytes.clear();
                print_line(Some(&label), &line);
                let mut last = last.lock().unwrap_or_else(PoisonError::into_inner);
                // A backtrace must not push out the panic's message, which comes just before it.
                let backtrace = last.back().is_some_and(|before| before == "stack backtrace:") && line.starts_with(' ');
                if !backtrace {
                    last.push_back(line);
                }
                if last.len() > LAST_LINES {
                    last.pop_front();
                }
            }
        })?;
        Ok(output)
    }

    /// The last lines, once the pipe has ended. The deadline is for a grandchild that keeps it open.
    pub fn finish(&self, deadline: Instant) -> Vec<String> {
        let _ = self.ended.recv_deadline(deadline);
        let last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
        last.iter().filter(|line| !line.is_empty()).cloned().collect()
    }
}
