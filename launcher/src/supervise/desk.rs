//! The socket on which a running launcher takes orders about its renderers: one JSON line each way.
//!
//! It lies in the launcher's private scratch folder, and a link in the world's folder leads to it.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crossbeam::channel::{Receiver, Sender, bounded};
use farfield_shm::WorldName;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::program::Program;
use crate::failure::Failure;
use crate::limits::{CALLER_TIMEOUT, MAX_ORDER_BYTES, MAX_RENDERERS, POLL_INTERVAL, SWAP_TIMEOUT};

#[derive(Serialize, Deserialize)]
pub enum Order {
    List,
    Add(Program),
    Restart(u32),
    Replace(u32, Program),
    Remove(u32),
}

/// One renderer.
#[derive(Serialize, Deserialize)]
pub struct Listing {
    pub number: u32,
    /// `starting`, `running`, `stopping` or `closed`.
    pub state: String,
    pub pid: Option<u32>,
    pub starts: u32,
    pub command: String,
}

/// The renderers as they are once an order has been carried out.
pub type Answer = Result<Vec<Listing>, Failure>;

/// Somebody who waits for an answer.
pub struct Caller(UnixStream);

impl Caller {
    /// A caller that has gone doesn't undo its order.
    pub fn answer(self, answer: &Answer) {
        let _ = send(&self.0, answer, CALLER_TIMEOUT);
    }
}

pub struct Desk {
    orders: Receiver<(Order, Caller)>,
    socket: PathBuf,
    link: PathBuf,
}

impl Desk {
    /// Listens in `folder`. The world's own folder must exist.
    pub fn open(world: &WorldName, folder: &Path) -> io::Result<Self> {
        let (socket, link, (post, orders)) =
            (folder.join("orders.sock"), world.launcher_link(), bounded(MAX_RENDERERS));
        let listener = UnixListener::bind(&socket)?;
        let _ = std::fs::remove_file(&link);
        std::os::unix::fs::symlink(&socket, &link)?;
        std::thread::Builder::new().name("desk".into()).spawn(move || take_calls(&listener, &post))?;
        Ok(Self { orders, socket, link })
    }

    /// The folder that the world's last launcher listened in, if it was killed.
    pub fn deserted(world: &WorldName) -> Option<PathBuf> {
        let socket = std::fs::read_link(world.launcher_link()).ok()?;
        UnixStream::connect(&socket).err().and(socket.parent()).map(Path::to_owned)
    }

    pub fn next_order(&self) -> Option<(Order, Caller)> {
        self.orders.try_recv().ok()
    }
}

impl Drop for Desk {
    fn drop(&mut self) {
        // The next launcher of this world may have begun already.
        if std::fs::read_link(&self.link).is_ok_and(|socket| socket == self.socket) {
            let _ = std::fs::remove_file(&self.link);
        }
    }
}

fn take_calls(listener: &UnixListener, post: &Sender<(Order, Caller)>) {
    for stream in listener.incoming() {
        let Ok(stream) = stream else {
            std::thread::sleep(POLL_INTERVAL);
            continue;
        };
        match receive(&stream, CALLER_TIMEOUT) {
            Ok(order) => drop(post.send((order, Caller(stream)))),
            Err(error) => Caller(stream).answer(&Err(Failure::other(format!(
                "the launcher can't read this request ({error}); use the same version of farfield for both"
            )))),
        }
    }
}

impl Order {
    /// Gives it to the launcher of a world, and waits until it has been carried out.
    pub fn give(&self, world: &WorldName) -> Answer {
        if serde_json::to_vec(self).is_ok_and(|line| line.len() as u64 >= MAX_ORDER_BYTES) {
            return Err(Failure::bad_input(format!(
                "with its environment this request takes over {MAX_ORDER_BYTES} bytes; unset the largest variables"
            )));
        }
        let stream = std::fs::read_link(world.launcher_link()).and_then(UnixStream::connect).map_err(|_| {
            Failure::other(format!(
                "no launcher supervises a world named \"{world}\"; start one with `farfield run`, \
                 or run a renderer by hand"
            ))
        })?;
        send(&stream, self, SWAP_TIMEOUT).and_then(|()| receive(&stream, SWAP_TIMEOUT)).unwrap_or_else(|error| {
            Err(Failure::other(match error.kind() {
                ErrorKind::WouldBlock | ErrorKind::TimedOut => {
                    format!("the launcher didn't answer within {SWAP_TIMEOUT:?}")
                }
                _ => format!("the launcher hung up before it answered: {error}"),
            }))
        })
    }
}

fn send(mut stream: &UnixStream, message: &impl Serialize, timeout: Duration) -> io::Result<()> {
    stream.set_write_timeout(Some(timeout))?;
    stream.write_all(format!("{}\n", serde_json::to_string(message)?).as_bytes())
}

fn receive<T: DeserializeOwned>(stream: &UnixStream, timeout: Duration) -> io::Result<T> {
    let mut line = Vec::new();
    stream.set_read_timeout(Some(timeout))?;
    BufReader::new(stream.take(MAX_ORDER_BYTES)).read_until(b'\n', &mut line)?;
    Ok(serde_json::from_slice(&line)?)
}
