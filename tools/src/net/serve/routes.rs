//! The gateway's HTTP routes, and the checks that a WebSocket request must pass.

use std::net::IpAddr;
use std::sync::{Arc, PoisonError};

use axum::Router;
use axum::extract::ws::WebSocketUpgrade;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::{ConnectInfo, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;

use super::listener::Peer;
use super::shared_state::GatewayState;
use super::site_url::SiteUrl;
use super::tokens::Grant;
use super::{page, session};
use crate::net::limits::{MAX_CLIENT_MESSAGE_BYTES, MAX_CLIENTS};
use crate::net::message::{PROTOCOL, TOKEN_PREFIX};

type SharedState = State<Arc<GatewayState>>;
type HttpRefusal = (StatusCode, String);

pub fn router(gateway: Arc<GatewayState>) -> Router {
    Router::new()
        .route("/healthz", get(health))
        .route("/metrics", get(metrics))
        .route("/socket", get(socket))
        .fallback(get(page::file))
        .layer(axum::middleware::map_response(add_headers))
        .with_state(gateway)
}

async fn add_headers(mut response: Response) -> Response {
    let is_upgrade = response.status() == StatusCode::SWITCHING_PROTOCOLS;
    let headers = response.headers_mut();
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-cache"));
    if !is_upgrade {
        // The handshake's time limit would soon close the connection anyway, perhaps in the middle of another request.
        headers.insert(header::CONNECTION, HeaderValue::from_static("close"));
    }
    response
}

async fn health(State(gateway): SharedState) -> (StatusCode, &'static str) {
    match gateway.latest.borrow().simulation {
        Some(_) => (StatusCode::OK, "ok\n"),
        None => (StatusCode::SERVICE_UNAVAILABLE, "no simulation is running\n"),
    }
}

/// Serves the metrics. A direct request from this machine needs no token. Any other does, including a proxied one.
async fn metrics(State(gateway): SharedState, ConnectInfo(peer): ConnectInfo<Peer>, headers: HeaderMap) -> Response {
    let host = header_text(&headers, header::HOST).and_then(|host| host.parse::<Authority>().ok());
    let names_loopback = host.is_some_and(|host| {
        host.host() == "localhost"
            || host.host().trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    });
    let is_forwarded = ["forwarded", "x-forwarded-for"].iter().any(|name| headers.contains_key(*name));
    match authenticate(&gateway, &headers) {
        Err(refusal) if !(peer.is_local() && names_loopback) || is_forwarded => refusal.into_response(),
        _ => ([(header::CONTENT_TYPE, "text/plain; version=0.0.4")], gateway.metrics.text()).into_response(),
    }
}

async fn socket(
    State(gateway): SharedState,
    ConnectInfo(peer): ConnectInfo<Peer>,
    headers: HeaderMap,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Response {
    connect(gateway.clone(), &peer, &headers, upgrade.ok()).unwrap_or_else(|(status, reason)| {
        gateway.metrics.connections_refused_total.add(1);
        tracing::debug!(peer = %peer.address, "refused: {reason}");
        (status, reason).into_response()
    })
}

/// Accepts a client. Without an upgrade it only reports whether one would be accepted, because a web page can't see why
/// its WebSocket was refused.
fn connect(
    gateway: Arc<GatewayState>,
    peer: &Peer,
    headers: &HeaderMap,
    upgrade: Option<WebSocketUpgrade>,
) -> Result<Response, HttpRefusal> {
    check_origin(&gateway, headers)?;
    let mut grant = authenticate(&gateway, headers)?;
    let busy = |reason: String| (StatusCode::SERVICE_UNAVAILABLE, reason);
    let permit = gateway.clients.clone().try_acquire_owned();
    let permit = permit.map_err(|_| busy(format!("the gateway has its {MAX_CLIENTS} clients already")))?;
    let Some(upgrade) = upgrade else { return Ok(StatusCode::NO_CONTENT.into_response()) };
    let upgrade = upgrade.protocols([PROTOCOL]);
    if upgrade.selected_protocol().is_none() {
        let reason = format!("this gateway speaks {PROTOCOL}; use a client of the same version");
        return Err((StatusCode::BAD_REQUEST, reason));
    }
    if grant.is_invitation() {
        let is_within_rate = gateway.guests.lock().unwrap_or_else(PoisonError::into_inner).spend(1.0);
        grant = Grant::guest()
            .ok()
            .filter(|_| is_within_rate)
            .ok_or_else(|| busy("too many new players just now; try again in a minute".into()))?;
    }
    peer.accept_as_client();
    let address = peer.address;
    let upgrade = upgrade.max_message_size(MAX_CLIENT_MESSAGE_BYTES).max_frame_size(MAX_CLIENT_MESSAGE_BYTES);
    Ok(upgrade.read_buffer_size(4096).on_upgrade(move |socket| async move {
        session::run(gateway, grant, socket, address).await;
        drop(permit);
    }))
}

/// Refuses pages of other sites. Only browsers send an origin, and a page can't forge it.
fn check_origin(gateway: &GatewayState, headers: &HeaderMap) -> Result<(), HttpRefusal> {
    let Some(origin) = headers.get(header::ORIGIN) else { return Ok(()) };
    let is_known = |site: SiteUrl| {
        let is_own = site.origin.split_once("://").map(|parts| parts.1) == header_text(headers, header::HOST);
        is_own || gateway.origins.iter().any(|known| known.origin == site.origin)
    };
    if origin.to_str().ok().and_then(|text| text.parse().ok()).is_some_and(is_known) {
        return Ok(());
    }
    let reason = "this gateway takes no connections from pages of that origin; start it with --url or --origin";
    Err((StatusCode::FORBIDDEN, reason.into()))
}

/// Verifies the request's token, which is in a subprotocol or in the `Authorization` header.
fn authenticate(gateway: &GatewayState, headers: &HeaderMap) -> Result<Grant, HttpRefusal> {
    let bearer = header_text(headers, header::AUTHORIZATION).and_then(|value| value.strip_prefix("Bearer "));
    let protocols = header_text(headers, header::SEC_WEBSOCKET_PROTOCOL).unwrap_or_default().split(',');
    let mut tokens = protocols.filter_map(|protocol| protocol.trim().strip_prefix(TOKEN_PREFIX)).chain(bearer);
    let reason = "the token is missing or wrong; use the whole of an address that `farfield serve` printed";
    tokens.next().and_then(|token| gateway.key.check(token)).ok_or((StatusCode::UNAUTHORIZED, reason.into()))
}

fn header_text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}
