//! The WebSocket to a gateway, with TLS if its address asks for that.

use std::io::{self, ErrorKind};
use std::net::{TcpStream, ToSocketAddrs};

use tokio::io::Interest;
use tungstenite::http::StatusCode;
use tungstenite::protocol::WebSocketConfig;
use tungstenite::stream::MaybeTlsStream;
use tungstenite::{ClientRequestBuilder, Error, HandshakeError, Message, WebSocket};

use super::address::Address;
use super::{Ending, printable};
use crate::net::Failure;
use crate::net::limits::{HANDSHAKE_TIME, MAX_GATEWAY_MESSAGE_BYTES};
use crate::net::message::{PROTOCOL, TOKEN_PREFIX};

/// Bytes that may wait for a gateway that isn't reading.
const MAX_UNSENT_BYTES: usize = 4 << 20;

type Socket = WebSocket<MaybeTlsStream<TcpStream>>;

/// Its socket never blocks: wait until it is [`ready`](Self::ready), then read until nothing is left.
pub struct Link {
    socket: Socket,
    /// The same TCP stream, which is only waited on.
    readiness: tokio::net::TcpStream,
    has_unsent: bool,
}

impl Link {
    pub async fn dial(address: Address) -> Result<Self, Ending> {
        let handshake = tokio::task::spawn_blocking(move || shake_hands(&address));
        let Ok(Ok(shaken)) = tokio::time::timeout(2 * HANDSHAKE_TIME, handshake).await else { return Err(silent()) };
        let (socket, stream) = shaken?;
        stream.set_nonblocking(true).map_err(lost)?;
        Ok(Self { socket, readiness: tokio::net::TcpStream::from_std(stream).map_err(lost)?, has_unsent: false })
    }

    /// Waits until there may be more to [`read`](Self::read), or room to [`flush`](Self::flush).
    pub async fn ready(&self) {
        let interest = tokio::select! {
            _ = self.readiness.readable() => Interest::READABLE,
            _ = self.readiness.writable(), if self.has_unsent => Interest::WRITABLE,
        };
        // This forgets the readiness, which the caller is about to use up.
        let _ = self.readiness.try_io(interest, || Err::<(), _>(ErrorKind::WouldBlock.into()));
    }

    /// The next message, if one has come.
    pub fn read(&mut self) -> Result<Option<Message>, Ending> {
        match unless_blocked(self.socket.read())? {
            Some(Message::Close(Some(frame))) => Err(lost(format!("it hung up: {}", printable(&frame.reason)))),
            message => Ok(message),
        }
    }

    /// Queues a message for the next [`flush`](Self::flush).
    pub fn write(&mut self, message: Message) -> Result<(), Ending> {
        unless_blocked(self.socket.write(message)).map(drop)
    }

    pub fn flush(&mut self) -> Result<(), Ending> {
        self.has_unsent = unless_blocked(self.socket.flush())?.is_none();
        Ok(())
    }
}

fn shake_hands(address: &Address) -> Result<(Socket, TcpStream), Ending> {
    let mut attempt = Err(io::Error::from(ErrorKind::NotFound));
    for place in (address.host.as_str(), address.port).to_socket_addrs().map_err(lost)? {
        attempt = attempt.or_else(|_| TcpStream::connect_timeout(&place, HANDSHAKE_TIME));
    }
    let stream = attempt.map_err(lost)?;
    stream.set_nodelay(true).and_then(|()| stream.set_read_timeout(Some(HANDSHAKE_TIME))).map_err(lost)?;

    let uri = address.socket().parse().map_err(lost)?;
    let request = ClientRequestBuilder::new(uri)
        .with_sub_protocol(PROTOCOL)
        .with_sub_protocol(format!("{TOKEN_PREFIX}{}", address.token));
    let config = WebSocketConfig::default()
        .max_message_size(Some(MAX_GATEWAY_MESSAGE_BYTES))
        .max_frame_size(Some(MAX_GATEWAY_MESSAGE_BYTES))
        .max_write_buffer_size(MAX_UNSENT_BYTES);
    match tungstenite::client_tls_with_config(request, stream.try_clone().map_err(lost)?, Some(config), None) {
        Ok((socket, _)) => Ok((socket, stream)),
        Err(HandshakeError::Interrupted(_)) => Err(silent()),
        Err(HandshakeError::Failure(error)) => Err(judge(address, &error)),
    }
}

/// Tells a refusal from an outage.
fn judge(address: &Address, error: &Error) -> Ending {
    let refuse = |reason: String| Ending::Fatal(Failure::BadInput(format!("{address} {reason}")));
    match error {
        Error::Http(response) => {
            let status = response.status();
            let body = response.body().as_deref().map(String::from_utf8_lossy).unwrap_or_default();
            // What a proxy has to say is a page of HTML.
            let words = if body.is_empty() || body.starts_with('<') {
                String::new()
            } else {
                format!(": {}", printable(&body))
            };
            let may_pass = [StatusCode::TOO_MANY_REQUESTS, StatusCode::REQUEST_TIMEOUT].contains(&status);
            if may_pass || status.is_server_error() {
                return lost(format!("it answered {status}{words}"));
            }
            refuse(format!("refused the connection with {status}{words}"))
        }
        Error::Io(error) => match error.get_ref().and_then(|inner| inner.downcast_ref::<rustls::Error>()) {
            Some(error @ rustls::Error::InvalidCertificate(_)) => {
                refuse(format!("can't be trusted: {error}. For an authority of your own, set SSL_CERT_FILE"))
            }
            _ => lost(error),
        },
        other => lost(other),
    }
}

fn unless_blocked<T>(result: Result<T, Error>) -> Result<Option<T>, Ending> {
    match result {
        Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => Ok(None),
        Err(
            Error::ConnectionClosed | Error::Protocol(tungstenite::error::ProtocolError::ResetWithoutClosingHandshake),
        ) => Err(lost("it hung up")),
        result => result.map(Some).map_err(lost),
    }
}

fn lost(reason: impl ToString) -> Ending {
    Ending::Lost(printable(&reason.to_string()))
}

pub fn silent() -> Ending {
    lost("it doesn't answer")
}
