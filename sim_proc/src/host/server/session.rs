//! Reading one client.

use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::net::UnixStream;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, PoisonError};
use std::thread;
use std::time::Instant;

use crossbeam::channel::Sender;
use farfield_shm::limits::MAX_REQUEST_BYTES;
use farfield_shm::wire::control::{ErrorCode, Refusal, Request};
use serde_json::Value;

use super::ticket::InFlight;
use super::{Call, Caller, ClientId, Order, Outbox, Post, Shared};
use crate::limits::{MAX_REQUEST_BURST, MAX_REQUEST_DEPTH, MAX_REQUEST_RATE, MAX_REQUESTS_IN_FLIGHT};

pub fn start(id: ClientId, stream: UnixStream, posts: Sender<(ClientId, Post)>, shared: Arc<Shared>) -> io::Result<()> {
    let stream = Arc::new(stream);
    let outbox = Outbox::start(Arc::clone(&stream), Arc::clone(&shared))?;
    shared.clients.fetch_add(1, Relaxed);
    let mut session = Session { outbox, shared, in_flight: InFlight::default(), allowance: Allowance::full() };
    let serve = move || {
        // Sending fails only when the simulation is ending.
        let post = |post| drop(posts.send((id, post)));
        post(Post::Opened(session.outbox.clone()));
        let mut reader = BufReader::new(&*stream);
        while let Some(call) = session.next_call(&mut reader) {
            let waits_for_disk = call.order.as_ref().is_ok_and(Order::waits_for_disk);
            post(Post::Request(Box::new(call)));
            if waits_for_disk {
                // Its reply comes from another thread, which later ones must not overtake.
                session.in_flight.wait_for(0);
            }
        }
        post(Post::Closed);
    };
    thread::Builder::new().name("control in".into()).spawn(serve).map(drop)
}

struct Session {
    outbox: Outbox,
    shared: Arc<Shared>,
    in_flight: InFlight,
    allowance: Allowance,
}

impl Session {
    fn next_call(&mut self, reader: &mut BufReader<&UnixStream>) -> Option<Call> {
        let line = next_line(reader)?;
        let unanswered = self.in_flight.wait_for(MAX_REQUESTS_IN_FLIGHT - 1);
        if self.outbox.is_dropped() {
            return None;
        }
        // A client that waits for each reply is held to the simulation's own pace, and needs no other.
        let hurried = unanswered > 1 || !reader.buffer().is_empty();
        let allowed = !hurried || self.allowance.spend();
        let (id, key, quiet, order) = match line.map_err(|refusal| (Value::Null, refusal)).and_then(|line| parse(&line))
        {
            Ok(Request { id, key, quiet, command, .. }) if allowed => {
                let scene = Arc::clone(&self.shared.scene.read().unwrap_or_else(PoisonError::into_inner));
                (id, key, quiet, Order::resolve(command, &scene))
            }
            Ok(Request { id, .. }) => {
                let message =
                    format!("over {MAX_REQUEST_RATE} requests a second; wait for replies, or batch in `step`");
                (id, None, false, Err(Refusal::new(ErrorCode::Busy, message)))
            }
            Err((id, refusal)) => (id, None, false, Err(refusal)),
        };
        Some(Call {
            caller: Caller { id, quiet, outbox: Some(self.outbox.clone()), _ticket: self.in_flight.ticket() },
            key,
            order,
        })
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.shared.clients.fetch_sub(1, Relaxed);
    }
}

/// The next line that isn't blank, or nothing once the client has hung up.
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

pub fn parse(line: &[u8]) -> Result<Request, (Value, Refusal)> {
    let request = Request::parse(line)?;
    // What only just parses here would be too deep to read back from a journal or a checkpoint.
    if depth(line) > MAX_REQUEST_DEPTH {
        let message = format!("a request's arrays and objects may nest {MAX_REQUEST_DEPTH} deep");
        return Err((request.id, Refusal::new(ErrorCode::TooLarge, message)));
    }
    Ok(request)
}

/// How deeply valid JSON nests.
fn depth(json: &[u8]) -> usize {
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

/// A token bucket.
struct Allowance {
    requests: f64,
    counted: Instant,
}

impl Allowance {
    fn full() -> Self {
        Self { requests: MAX_REQUEST_BURST, counted: Instant::now() }
    }

    fn spend(&mut self) -> bool {
        let now = Instant::now();
        let earned = (now - std::mem::replace(&mut self.counted, now)).as_secs_f64() * MAX_REQUEST_RATE;
        self.requests = (self.requests + earned).min(MAX_REQUEST_BURST);
        let allowed = self.requests >= 1.0;
        self.requests -= f64::from(u8::from(allowed));
        allowed
    }
}
