//! Taking TCP connections: only so many, and only briefly unless they become clients.

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, SocketAddr};
use std::pin::Pin;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Context, Poll};

use axum::extract::connect_info::Connected;
use axum::serve::{IncomingStream, Listener};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::Sleep;

use super::metrics::Metrics;
use crate::net::limits::{HANDSHAKE_TIME, MAX_CONNECTIONS, MAX_CONNECTIONS_PER_ADDRESS, MAX_HANDSHAKE_BYTES};

/// Who is at the other end of a connection.
#[derive(Clone, Debug)]
pub struct Peer {
    pub address: SocketAddr,
    is_client: Arc<AtomicBool>,
}

impl Peer {
    /// Lifts the limits of the handshake.
    pub fn admit(&self) {
        self.is_client.store(true, Relaxed);
    }

    pub fn is_local(&self) -> bool {
        self.address.ip().to_canonical().is_loopback()
    }
}

impl Connected<IncomingStream<'_, Door>> for Peer {
    fn connect_info(stream: IncomingStream<'_, Door>) -> Self {
        stream.remote_addr().clone()
    }
}

/// How many connections each address has.
struct Crowd {
    by_address: Mutex<HashMap<IpAddr, usize>>,
    metrics: Arc<Metrics>,
}

impl Crowd {
    fn enter(&self, peer: &Peer) -> bool {
        let mut by_address = self.by_address.lock().unwrap_or_else(PoisonError::into_inner);
        // Everyone behind a proxy comes from loopback.
        let has_share = peer.is_local() || by_address.get(&peer.address.ip()) < Some(&MAX_CONNECTIONS_PER_ADDRESS);
        let has_room = has_share && self.metrics.connections.get() < MAX_CONNECTIONS as u64;
        if has_room {
            *by_address.entry(peer.address.ip()).or_default() += 1;
            self.metrics.connections.add(1);
        } else {
            self.metrics.connections_refused_total.add(1);
        }
        has_room
    }

    fn leave(&self, peer: &Peer) {
        let mut by_address = self.by_address.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(count @ 2..) = by_address.remove(&peer.address.ip()) {
            by_address.insert(peer.address.ip(), count - 1);
        }
        self.metrics.connections.subtract(1);
    }
}

pub struct Door {
    listener: TcpListener,
    crowd: Arc<Crowd>,
}

impl Door {
    pub fn new(listener: std::net::TcpListener, metrics: Arc<Metrics>) -> io::Result<Self> {
        listener.set_nonblocking(true)?;
        let crowd = Arc::new(Crowd { by_address: Mutex::default(), metrics });
        Ok(Self { listener: TcpListener::from_std(listener)?, crowd })
    }
}

impl Listener for Door {
    type Io = Connection;
    type Addr = Peer;

    async fn accept(&mut self) -> (Connection, Peer) {
        loop {
            let (stream, address) = Listener::accept(&mut self.listener).await;
            let peer = Peer { address, is_client: Arc::default() };
            if stream.set_nodelay(true).is_ok() && self.crowd.enter(&peer) {
                let deadline = Box::pin(tokio::time::sleep(HANDSHAKE_TIME));
                return (Connection { stream, peer: peer.clone(), crowd: self.crowd.clone(), deadline, read: 0 }, peer);
            }
        }
    }

    fn local_addr(&self) -> io::Result<Peer> {
        Ok(Peer { address: self.listener.local_addr()?, is_client: Arc::default() })
    }
}

pub struct Connection {
    stream: TcpStream,
    peer: Peer,
    crowd: Arc<Crowd>,
    deadline: Pin<Box<Sleep>>,
    read: usize,
}

impl Connection {
    /// The stream, unless a stranger has used up their time or their bytes.
    fn stream(&mut self, context: &mut Context<'_>) -> io::Result<Pin<&mut TcpStream>> {
        if !self.peer.is_client.load(Relaxed)
            && (self.read > MAX_HANDSHAKE_BYTES || self.deadline.as_mut().poll(context).is_ready())
        {
            return Err(ErrorKind::TimedOut.into());
        }
        Ok(Pin::new(&mut self.stream))
    }
}

impl AsyncRead for Connection {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context<'_>, out: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        let before = out.filled().len();
        let polled = self.stream(context)?.poll_read(context, out);
        self.read = self.read.saturating_add(out.filled().len() - before);
        polled
    }
}

impl AsyncWrite for Connection {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.stream(context)?.poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.crowd.leave(&self.peer);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_has_its_share_of_connections_and_no_more() {
        let crowd = Crowd { by_address: Mutex::default(), metrics: Arc::default() };
        let [one, other] =
            [1, 2].map(|host| Peer { address: ([192, 0, 2, host], 1).into(), is_client: Arc::default() });
        assert!((0..MAX_CONNECTIONS_PER_ADDRESS).all(|_| crowd.enter(&one)));
        assert!(!crowd.enter(&one) && crowd.enter(&other));
        crowd.leave(&one);
        assert!(crowd.enter(&one));
    }
}
