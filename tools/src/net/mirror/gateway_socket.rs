//! The mirror's WebSocket to its gateway, with TLS if the URL asks for it.

use std::io::{self, ErrorKind};
use std::net::{TcpStream, ToSocketAddrs};

use tokio::io::Interest;
use tungstenite::http::StatusCode;
use tungstenite::protocol::WebSocketConfig;
use tungstenite::stream::MaybeTlsStream;
use tungstenite::{ClientRequestBuilder, Error, HandshakeError, Message, WebSocket};

use super::disconnect::{Disconnect, sanitize};
use super::gateway_url::GatewayUrl;
use crate::failure::Failure;
use crate::net::limits::{HANDSHAKE_TIME, MAX_GATEWAY_MESSAGE_BYTES};
use crate::net::message::{PROTOCOL, TOKEN_PREFIX};

/// The most bytes to buffer for a gateway that isn't reading.
const MAX_UNSENT_BYTES: usize = 4 << 20;

type TlsWebSocket = WebSocket<MaybeTlsStream<TcpStream>>;

/// A non-blocking WebSocket. Wait until it is [`ready`](Self::ready), then read until nothing is left.
pub struct GatewaySocket {
    socket: TlsWebSocket,
    /// A second handle to the TCP stream, which is used only to wait for readiness.
    readiness: tokio::net::TcpStream,
    has_unsent: bool,
}

impl GatewaySocket {
    pub async fn connect(url: GatewayUrl) -> Result<Self, Disconnect> {
        let task = tokio::task::spawn_blocking(move || handshake(&url));
        let Ok(Ok(result)) = tokio::time::timeout(2 * HANDSHAKE_TIME, task).await else { return Err(timed_out()) };
        let (socket, stream) = result?;
        stream.set_nonblocking(true).map_err(lost)?;
        Ok(Self { socket, readiness: tokio::net::TcpStream::from_std(stream).map_err(lost)?, has_unsent: false })
    }

    /// Waits until there may be more to [`read`](Self::read), or room to [`flush`](Self::flush).
    pub async fn ready(&self) {
        let interest = tokio::select! {
            _ = self.readiness.readable() => Interest::READABLE,
            _ = self.readiness.writable(), if self.has_unsent => Interest::WRITABLE,
        };
        // This clears the readiness flag, since the caller is about to read or write until it would block.
        let _ = self.readiness.try_io(interest, || Err::<(), _>(ErrorKind::WouldBlock.into()));
    }

    /// Returns the next message, if one has arrived.
    pub fn read(&mut self) -> Result<Option<Message>, Disconnect> {
        match unless_blocked(self.socket.read())? {
            Some(Message::Close(Some(frame))) => Err(lost(format!("it hung up: {}", sanitize(&frame.reason)))),
            message => Ok(message),
        }
    }

    /// Queues a message for the next [`flush`](Self::flush).
    pub fn write(&mut self, message: Message) -> Result<(), Disconnect> {
        unless_blocked(self.socket.write(message)).map(drop)
    }

    pub fn flush(&mut self) -> Result<(), Disconnect> {
        self.has_unsent = unless_blocked(self.socket.flush())?.is_none();
        Ok(())
    }
}

fn handshake(url: &GatewayUrl) -> Result<(TlsWebSocket, TcpStream), Disconnect> {
    let mut attempt = Err(io::Error::from(ErrorKind::NotFound));
    for address in (url.host.as_str(), url.port).to_socket_addrs().map_err(lost)? {
        attempt = attempt.or_else(|_| TcpStream::connect_timeout(&address, HANDSHAKE_TIME));
    }
    let stream = attempt.map_err(lost)?;
    stream.set_nodelay(true).and_then(|()| stream.set_read_timeout(Some(HANDSHAKE_TIME))).map_err(lost)?;

    let uri = url.websocket_url().parse().map_err(lost)?;
    let request = ClientRequestBuilder::new(uri)
        .with_sub_protocol(PROTOCOL)
        .with_sub_protocol(format!("{TOKEN_PREFIX}{}", url.token));
    let config = WebSocketConfig::default()
        .max_message_size(Some(MAX_GATEWAY_MESSAGE_BYTES))
        .max_frame_size(Some(MAX_GATEWAY_MESSAGE_BYTES))
        .max_write_buffer_size(MAX_UNSENT_BYTES);
    match tungstenite::client_tls_with_config(request, stream.try_clone().map_err(lost)?, Some(config), None) {
        Ok((socket, _)) => Ok((socket, stream)),
        Err(HandshakeError::Interrupted(_)) => Err(timed_out()),
        Err(HandshakeError::Failure(error)) => Err(classify_error(url, &error)),
    }
}

/// Classifies a failed handshake as a permanent refusal or a temporary outage.
fn classify_error(url: &GatewayUrl, error: &Error) -> Disconnect {
    let refuse = |reason: String| Disconnect::Fatal(Failure::BadInput(format!("{url} {reason}")));
    match error {
        Error::Http(response) => {
            let status = response.status();
            let body = response.body().as_deref().map(String::from_utf8_lossy).unwrap_or_default();
            // A reverse proxy answers with a page of HTML, which isn't worth printing.
            let detail =
                if body.is_empty() || body.starts_with('<') { String::new() } else { format!(": {}", sanitize(&body)) };
            let is_temporary = [StatusCode::TOO_MANY_REQUESTS, StatusCode::REQUEST_TIMEOUT].contains(&status);
            if is_temporary || status.is_server_error() {
                return lost(format!("it answered {status}{detail}"));
            }
            refuse(format!("refused the connection with {status}{detail}"))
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

fn unless_blocked<T>(result: Result<T, Error>) -> Result<Option<T>, Disconnect> {
    match result {
        Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => Ok(None),
        Err(
            Error::ConnectionClosed | Error::Protocol(tungstenite::error::ProtocolError::ResetWithoutClosingHandshake),
        ) => Err(lost("it hung up")),
        result => result.map(Some).map_err(lost),
    }
}

fn lost(reason: impl ToString) -> Disconnect {
    Disconnect::Lost(sanitize(&reason.to_string()))
}

/// Returns the reason for a gateway that doesn't answer in time.
pub fn timed_out() -> Disconnect {
    lost("it doesn't answer")
}
