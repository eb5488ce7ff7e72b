//! The admin socket, on which a launcher takes requests from `farfield renderers`: one JSON line each way.
//!
//! The socket is in the launcher's private scratch folder, and a link in the world's folder points to it.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crossbeam::channel::{Receiver, Sender, bounded};
use farfield_shm::WorldName;
use farfield_shm::os::{self, LocalListener, LocalStream};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::program::Program;
use crate::failure::CommandFailure;
use crate::limits::{ADMIN_CLIENT_TIMEOUT, MAX_ORDER_BYTES, MAX_RENDERERS, POLL_INTERVAL, SWAP_TIMEOUT};

/// A request to list or change the renderers. Each `u32` is a renderer's number.
#[derive(Serialize, Deserialize)]
pub enum AdminRequest {
    List,
    Add(Program),
    Restart(u32),
    Replace(u32, Program),
    Remove(u32),
}

/// The status of one renderer, as `farfield renderers` lists it.
#[derive(Serialize, Deserialize)]
pub struct RendererStatus {
    pub number: u32,
    /// `starting`, `running`, `stopping` or `closed`.
    pub state: String,
    pub pid: Option<u32>,
    pub starts: u32,
    pub command: String,
}

/// The status of every renderer after a request has been carried out.
pub type AdminReply = Result<Vec<RendererStatus>, CommandFailure>;

/// A connected client that is waiting for its reply.
pub struct AdminClient(LocalStream);

impl AdminClient {
    /// Sends the reply. An error is ignored, since the request stands even if the client has disconnected.
    pub fn reply(self, reply: &AdminReply) {
        let _ = send(&self.0, reply, ADMIN_CLIENT_TIMEOUT);
    }
}

/// The listening end. A helper thread reads requests and queues them for the supervisor.
pub struct AdminSocket {
    requests: Receiver<(AdminRequest, AdminClient)>,
    socket: PathBuf,
    link: PathBuf,
}

impl AdminSocket {
    /// Listens in `folder`. The world's own folder must exist.
    pub fn open(world: &WorldName, folder: &Path) -> io::Result<Self> {
        let (socket, link, (sender, requests)) =
            (folder.join("orders.sock"), world.admin_socket_link(), bounded(MAX_RENDERERS));
        let listener = LocalListener::bind(&socket)?;
        let _ = std::fs::remove_file(&link);
        os::symlink_file(&socket, &link)?;
        std::thread::Builder::new().name("admin".into()).spawn(move || accept_clients(&listener, &sender))?;
        Ok(Self { requests, socket, link })
    }

    /// Returns the scratch folder of the world's last launcher, if that launcher was killed.
    pub fn abandoned_folder(world: &WorldName) -> Option<PathBuf> {
        let socket = std::fs::read_link(world.admin_socket_link()).ok()?;
        LocalStream::connect(&socket).err().and(socket.parent()).map(Path::to_owned)
    }

    pub fn next_request(&self) -> Option<(AdminRequest, AdminClient)> {
        self.requests.try_recv().ok()
    }
}

impl Drop for AdminSocket {
    fn drop(&mut self) {
        // The next launcher of this world may have replaced the link already.
        if std::fs::read_link(&self.link).is_ok_and(|socket| socket == self.socket) {
            let _ = std::fs::remove_file(&self.link);
        }
    }
}

fn accept_clients(listener: &LocalListener, sender: &Sender<(AdminRequest, AdminClient)>) {
    for stream in listener.incoming() {
        let Ok(stream) = stream else {
            std::thread::sleep(POLL_INTERVAL);
            continue;
        };
        match receive(&stream, ADMIN_CLIENT_TIMEOUT) {
            Ok(request) => drop(sender.send((request, AdminClient(stream)))),
            Err(error) => AdminClient(stream).reply(&Err(CommandFailure::other(format!(
                "the launcher can't read this request ({error}); use the same version of farfield for both"
            )))),
        }
    }
}

impl AdminRequest {
    /// Sends the request to the launcher of a world, and waits until it has been carried out.
    pub fn send(&self, world: &WorldName) -> AdminReply {
        if serde_json::to_vec(self).is_ok_and(|line| line.len() as u64 >= MAX_ORDER_BYTES) {
            return Err(CommandFailure::bad_input(format!(
                "with its environment this request takes over {MAX_ORDER_BYTES} bytes; unset the largest variables"
            )));
        }
        let stream = std::fs::read_link(world.admin_socket_link()).and_then(LocalStream::connect).map_err(|_| {
            CommandFailure::other(format!(
                "no launcher supervises a world named \"{world}\"; start one with `farfield run`, \
                 or run a renderer by hand"
            ))
        })?;
        send(&stream, self, SWAP_TIMEOUT).and_then(|()| receive(&stream, SWAP_TIMEOUT)).unwrap_or_else(|error| {
            Err(CommandFailure::other(match error.kind() {
                ErrorKind::WouldBlock | ErrorKind::TimedOut => {
                    format!("the launcher didn't answer within {SWAP_TIMEOUT:?}")
                }
                _ => format!("the launcher hung up before it answered: {error}"),
            }))
        })
    }
}

fn send(mut stream: &LocalStream, message: &impl Serialize, timeout: Duration) -> io::Result<()> {
    stream.set_write_timeout(Some(timeout))?;
    stream.write_all(format!("{}\n", serde_json::to_string(message)?).as_bytes())
}

fn receive<T: DeserializeOwned>(stream: &LocalStream, timeout: Duration) -> io::Result<T> {
    let mut line = Vec::new();
    stream.set_read_timeout(Some(timeout))?;
    BufReader::new(stream.take(MAX_ORDER_BYTES)).read_until(b'\n', &mut line)?;
    Ok(serde_json::from_slice(&line)?)
}
