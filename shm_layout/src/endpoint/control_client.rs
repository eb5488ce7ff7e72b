//! A client of the control socket.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;

use crate::limits::{MAX_MESSAGE_BYTES, MAX_UNREAD_MESSAGES};
use crate::os::LocalStream;
use crate::wire::control::{Command, Hello, Message, Refusal, Reply, Request, Welcome};

/// Why a call on the control socket failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ControlError {
    /// The simulation answered with an error. The connection is still good.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// Nothing is listening, or the simulation went away. Connect again.
    #[error("the connection to the simulation failed: {0}")]
    Disconnected(#[from] io::Error),
    /// The deadline passed. The request may yet be carried out.
    #[error("the simulation didn't answer within {0:?}")]
    TimedOut(Duration),
    /// The reply isn't in the form that this version expects.
    #[error("the simulation's answer can't be read: {0}")]
    Unreadable(#[from] serde_json::Error),
}

/// A blocking connection to a simulation. No call waits longer than its timeout.
#[derive(Debug)]
pub struct ControlClient {
    stream: BufReader<LocalStream>,
    /// The part of the current line that has arrived so far.
    line: Vec<u8>,
    /// Messages that arrived while a call was waiting for its reply.
    unread: VecDeque<Message>,
    timeout: Duration,
    last_id: u64,
}

impl ControlClient {
    /// Connects, and sends `hello` as a client of this `kind`. `timeout` bounds that and every later call.
    pub fn connect(socket: &Path, kind: &str, timeout: Duration) -> Result<Self, ControlError> {
        let stream = BufReader::new(LocalStream::connect(socket)?);
        let mut client = Self { stream, line: Vec::new(), unread: VecDeque::new(), timeout, last_id: 0 };
        let _: Welcome = client.call(Command::Hello(Hello { kind: kind.into(), ..Hello::default() }))?;
        Ok(client)
    }

    /// Sets how long later calls may take.
    pub fn set_timeout(&mut self, timeout: Duration) {
        self.timeout = timeout;
    }

    /// Makes a request and returns its result. Use [`serde_json::Value`] as `T` to accept any result.
    pub fn call<T: DeserializeOwned>(&mut self, request: impl Into<Request>) -> Result<T, ControlError> {
        Ok(serde_json::from_value(self.request(request)?.outcome?)?)
    }

    /// Makes a request and returns its whole reply, which may hold a refusal.
    pub fn request(&mut self, request: impl Into<Request>) -> Result<Reply, ControlError> {
        let started = Instant::now();
        self.last_id += 1;
        let mut request = request.into();
        (request.id, request.quiet) = (self.last_id.into(), false);
        // A simulation that rejects a client sends the reason before it disconnects, so read even if the write fails.
        let sent = self.write(&request);
        let mut rejection = None;
        loop {
            let message = match self.read(self.timeout.saturating_sub(started.elapsed())) {
                Ok(message) => message.ok_or(ControlError::TimedOut(self.timeout))?,
                Err(error) => return rejection.ok_or(sent.err().unwrap_or(error)),
            };
            match &message {
                Message::Reply(reply) if reply.id == request.id => return Ok(reply.clone()),
                Message::Reply(reply) if reply.id.is_null() && self.last_id == 1 => rejection = Some(reply.clone()),
                _ => {}
            }
            if self.unread.len() == MAX_UNREAD_MESSAGES {
                self.unread.pop_front();
            }
            self.unread.push_back(message);
        }
    }

    /// Sends a command without waiting for a reply. If the command is refused, [`receive`](Self::receive) returns the
    /// error.
    pub fn post(&mut self, command: impl Into<Command>) -> Result<(), ControlError> {
        let mut request = Request::from(command);
        request.quiet = true;
        self.write(&request)
    }

    /// Returns the next event, or the refusal of a posted command, if one comes within `timeout`. Of the messages that
    /// arrive during calls, the newest [`MAX_UNREAD_MESSAGES`] are kept.
    pub fn receive(&mut self, timeout: Duration) -> Result<Option<Message>, ControlError> {
        self.unread.pop_front().map_or_else(|| self.read(timeout), |message| Ok(Some(message)))
    }

    fn write(&mut self, request: &Request) -> Result<(), ControlError> {
        let mut line = serde_json::to_vec(request)?;
        line.push(b'\n');
        let stream = self.stream.get_mut();
        stream.set_write_timeout(Some(self.timeout.max(Duration::from_millis(1))))?;
        stream.write_all(&line).map_err(|error| {
            // Part of the line may have been sent, which would corrupt any later request.
            let _ = stream.shutdown(std::net::Shutdown::Write);
            if is_timeout(&error) { ControlError::TimedOut(self.timeout) } else { error.into() }
        })
    }

    fn read(&mut self, timeout: Duration) -> Result<Option<Message>, ControlError> {
        // A socket rounds its timeout up to the scheduler's tick, which is too long for a poll.
        self.stream.get_ref().set_nonblocking(timeout.is_zero())?;
        self.stream.get_ref().set_read_timeout((!timeout.is_zero()).then_some(timeout))?;
        let remaining = (MAX_MESSAGE_BYTES - self.line.len()) as u64;
        let read = self.stream.by_ref().take(remaining).read_until(b'\n', &mut self.line);
        self.stream.get_ref().set_nonblocking(false)?;
        match read {
            Ok(_) if self.line.ends_with(b"\n") => Ok(Some(serde_json::from_slice(&std::mem::take(&mut self.line))?)),
            Ok(_) if self.line.len() == MAX_MESSAGE_BYTES => Err(io::Error::other("its message is too long").into()),
            Ok(_) => Err(io::Error::new(ErrorKind::UnexpectedEof, "it hung up").into()),
            Err(error) if is_timeout(&error) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }
}

fn is_timeout(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut)
}
