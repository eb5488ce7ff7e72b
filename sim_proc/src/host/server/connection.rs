//! The thread that reads, rate-limits and parses one client's requests.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, PoisonError};
use std::thread;

use crossbeam::channel::Sender;
use farfield_shm::limits::MAX_REQUEST_BYTES;
use farfield_shm::os::LocalStream;
use farfield_shm::rate::{Rate, TokenBucket};
use farfield_shm::wire::control::{ErrorCode, Refusal, Request};
use serde_json::Value;

use super::in_flight::InFlightCount;
use super::state::ServerState;
use super::{ClientId, ClientMessage, ClientRequest, Outbox, ResolvedCommand, Responder};
use crate::limits::{MAX_REQUEST_BURST, MAX_REQUEST_DEPTH, MAX_REQUEST_RATE, MAX_REQUESTS_IN_FLIGHT};

const REQUEST_RATE: Rate = Rate { per_second: MAX_REQUEST_RATE, burst: MAX_REQUEST_BURST };

/// Starts the two threads of a new connection.
pub fn start(
    id: ClientId,
    stream: LocalStream,
    inbox: Sender<(ClientId, ClientMessage)>,
    server: Arc<ServerState>,
) -> io::Result<()> {
    let stream = Arc::new(stream);
    let outbox = Outbox::start(Arc::clone(&stream), Arc::clone(&server))?;
    server.clients.fetch_add(1, Relaxed);
    let mut connection = ClientConnection {
        outbox,
        server,
        in_flight: InFlightCount::default(),
        rate_limit: TokenBucket::new(REQUEST_RATE),
    };
    let serve = move || {
        // Sending fails only when the simulation is ending.
        let send = |message| drop(inbox.send((id, message)));
        send(ClientMessage::Connected(connection.outbox.clone()));
        let mut reader = BufReader::new(&*stream);
        while let Some(request) = connection.next_request(&mut reader) {
            let waits_for_disk = request.waits_for_disk();
            send(ClientMessage::Request(Box::new(request)));
            if waits_for_disk {
                // The reply comes from the checkpoint thread, and later replies must not overtake it.
                connection.in_flight.wait_for(0);
            }
        }
        send(ClientMessage::Disconnected);
    };
    thread::Builder::new().name("control in".into()).spawn(serve).map(drop)
}

struct ClientConnection {
    outbox: Outbox,
    server: Arc<ServerState>,
    in_flight: InFlightCount,
    rate_limit: TokenBucket,
}

impl ClientConnection {
    fn next_request(&mut self, reader: &mut BufReader<&LocalStream>) -> Option<ClientRequest> {
        let line = next_line(reader)?;
        let unanswered = self.in_flight.wait_for(MAX_REQUESTS_IN_FLIGHT - 1);
        if self.outbox.is_dropped() {
            return None;
        }
        // A client that waits for each reply can't outrun the simulation, so it needs no rate limit.
        let is_pipelined = unanswered > 1 || !reader.buffer().is_empty();
        let allowed = !is_pipelined || self.rate_limit.spend(1.0);
        let (id, key, quiet, command) =
            match line.map_err(|refusal| (Value::Null, refusal)).and_then(|line| parse_request(&line)) {
                Ok(Request { id, key, quiet, command, .. }) if allowed => {
                    let scene = Arc::clone(&self.server.scene.read().unwrap_or_else(PoisonError::into_inner));
                    let operation = command.operation();
                    (id, key, quiet, ResolvedCommand::resolve(command, &scene).map(|command| (command, operation)))
                }
                Ok(Request { id, .. }) => {
                    let message =
                        format!("over {MAX_REQUEST_RATE} requests a second; wait for replies, or batch in `step`");
                    (id, None, false, Err(Refusal::new(ErrorCode::Busy, message)))
                }
                Err((id, refusal)) => (id, None, false, Err(refusal)),
            };
        let responder = Responder::new(id, quiet, self.outbox.clone(), self.in_flight.acquire());
        Some(ClientRequest { responder, key, command })
    }
}

impl Drop for ClientConnection {
    fn drop(&mut self) {
        self.server.clients.fetch_sub(1, Relaxed);
    }
}

/// Returns the next line that isn't blank, or `None` once the client has disconnected.
fn next_line(reader: &mut impl BufRead) -> Option<Result<Vec<u8>, Refusal>> {
    loop {
        let mut line = Vec::new();
        let read =
            reader.take(MAX_REQUEST_BYTES as u64 + 1).read_until(b'\n', &mut line).ok().filter(|&read| read > 0)?;
        if read > MAX_REQUEST_BYTES && !line.ends_with(b"\n") {
            reader.skip_until(b'\n').ok()?;
            let message =
                format!("a request may have {MAX_REQUEST_BYTES} bytes; split it, or put the shape in a model");
            return Some(Err(Refusal::new(ErrorCode::TooLarge, message)));
        }
        if !line.trim_ascii().is_empty() {
            return Some(Ok(line));
        }
    }
}

pub fn parse_request(line: &[u8]) -> Result<Request, (Value, Refusal)> {
    let request = Request::parse(line)?;
    // A request at the parser's own depth limit would be too deep to read back from a journal or a checkpoint.
    if nesting_depth(line) > MAX_REQUEST_DEPTH {
        let message = format!("a request's arrays and objects may nest {MAX_REQUEST_DEPTH} deep");
        return Err((request.id, Refusal::new(ErrorCode::TooLarge, message)));
    }
    Ok(request)
}

/// Returns how deeply the arrays and objects of valid JSON nest.
fn nesting_depth(json: &[u8]) -> usize {
    let (mut open, mut deepest, mut in_string) = (0, 0, false);
    let mut bytes = json.iter();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => (open, deepest) = (open + 1, deepest.max(open + 1)),
            b']' | b'}' if !in_string => open -= 1,
            _ => {}
        }
    }
    deepest
}
