//! Accepts TCP connections, and limits their number. It also limits each one's time and bytes until it becomes a
//! client.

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

/// The remote end of a connection.
#[derive(Clone, Debug)]
pub struct Peer {
    pub address: SocketAddr,
    is_client: Arc<AtomicBool>,
}

impl Peer {
    /// Lifts the handshake's limits on time and bytes.
    pub fn accept_as_client(&self) {
        self.is_client.store(true, Relaxed);
    }

    pub fn is_local(&self) -> bool {
        self.address.ip().to_canonical().is_loopback()
    }
}

impl Connected<IncomingStream<'_, LimitedListener>> for Peer {
    fn connect_info(stream: IncomingStream<'_, LimitedListener>) -> Self {
        stream.remote_addr().clone()
    }
}

/// Counts the open connections from each IP address.
struct ConnectionsPerIp {
    by_address: Mutex<HashMap<IpAddr, usize>>,
    metrics: Arc<Metrics>,
}

impl ConnectionsPerIp {
    /// Counts a new connection unless that would exceed a limit, and returns whether it did.
    fn try_add(&self, peer: &Peer) -> bool {
        let mut by_address = self.by_address.lock().unwrap_or_else(PoisonError::into_inner);
        // Loopback is exempt, because every client behind a reverse proxy comes from it.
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

    fn remove(&self, peer: &Peer) {
        let mut by_address = self.by_address.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(count @ 2..) = by_address.remove(&peer.address.ip()) {
            by_address.insert(peer.address.ip(), count - 1);
        }
        self.metrics.connections.subtract(1);
    }
}

/// A TCP listener that closes new connections beyond the limits.
pub struct LimitedListener {
    listener: TcpListener,
    per_ip: Arc<ConnectionsPerIp>,
}

impl LimitedListener {
    pub fn new(listener: std::net::TcpListener, metrics: Arc<Metrics>) -> io::Result<Self> {
        listener.set_nonblocking(true)?;
        let per_ip = Arc::new(ConnectionsPerIp { by_address: Mutex::default(), metrics });
        Ok(Self { listener: TcpListener::from_std(listener)?, per_ip })
    }
}

impl Listener for LimitedListener {
    type Io = LimitedStream;
    type Addr = Peer;

    async fn accept(&mut self) -> (LimitedStream, Peer) {
        loop {
            let (stream, address) = Listener::accept(&mut self.listener).await;
            let peer = Peer { address, is_client: Arc::default() };
            if stream.set_nodelay(true).is_ok() && self.per_ip.try_add(&peer) {
                let deadline = Box::pin(tokio::time::sleep(HANDSHAKE_TIME));
                return (
                    LimitedStream { stream, peer: peer.clone(), per_ip: self.per_ip.clone(), deadline, bytes_read: 0 },
                    peer,
                );
            }
        }
    }

    fn local_addr(&self) -> io::Result<Peer> {
        Ok(Peer { address: self.listener.local_addr()?, is_client: Arc::default() })
    }
}

/// A TCP stream that enforces the handshake's limits, and is counted until it is dropped.
pub struct LimitedStream {
    stream: TcpStream,
    peer: Peer,
    per_ip: Arc<ConnectionsPerIp>,
    deadline: Pin<Box<Sleep>>,
    bytes_read: usize,
}

impl LimitedStream {
    /// Returns the stream, or an error if the peer isn't yet a client and has used up its time or its bytes.
    fn stream(&mut self, context: &mut Context<'_>) -> io::Result<Pin<&mut TcpStream>> {
        if !self.peer.is_client.load(Relaxed)
            && (self.bytes_read > MAX_HANDSHAKE_BYTES || self.deadline.as_mut().poll(context).is_ready())
        {
            return Err(ErrorKind::TimedOut.into());
        }
        Ok(Pin::new(&mut self.stream))
    }
}

impl AsyncRead for LimitedStream {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context<'_>, out: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        let before = out.filled().len();
        let polled = self.stream(context)?.poll_read(context, out);
        self.bytes_read = self.bytes_read.saturating_add(out.filled().len() - before);
        polled
    }
}

impl AsyncWrite for LimitedStream {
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

impl Drop for LimitedStream {
    fn drop(&mut self) {
        self.per_ip.remove(&self.peer);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_has_its_share_of_connections_and_no_more() {
        let per_ip = ConnectionsPerIp { by_address: Mutex::default(), metrics: Arc::default() };
        let [one, other] =
            [1, 2].map(|host| Peer { address: ([192, 0, 2, host], 1).into(), is_client: Arc::default() });
        assert!((0..MAX_CONNECTIONS_PER_ADDRESS).all(|_| per_ip.try_add(&one)));
        assert!(!per_ip.try_add(&one) && per_ip.try_add(&other));
        per_ip.remove(&one);
        assert!(per_ip.try_add(&one));
    }
}
