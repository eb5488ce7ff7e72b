//! The URL of a gateway, with its token.

use std::fmt;

use tungstenite::http::Uri;

use crate::failure::Failure;

/// A parsed URL. Its `Display` form leaves out the token.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GatewayUrl {
    pub is_secure: bool,
    pub host: String,
    pub port: u16,
    /// The authority and the path, which ends with a slash.
    base: String,
    pub token: String,
}

impl GatewayUrl {
    pub fn parse(text: &str) -> Result<Self, Failure> {
        let refuse = |problem: &str| {
            let example = "give the whole of one that `farfield serve` printed, such as http://127.0.0.1:7470/#token=…";
            Failure::BadInput(format!("the address {problem}; {example}"))
        };
        let (front, rest) = text.trim().split_once(['#', '?']).unwrap_or((text.trim(), ""));
        let uri: Uri = front.parse().map_err(|_| refuse("can't be read"))?;
        let is_secure = match uri.scheme_str() {
            Some("http" | "ws") => false,
            Some("https" | "wss") => true,
            _ => return Err(refuse("doesn't start with http:// or https://")),
        };
        let authority = uri.authority().filter(|authority| !authority.host().is_empty());
        let authority = authority.ok_or_else(|| refuse("has no host"))?;
        let port = match authority.as_str().strip_prefix(authority.host()) {
            Some("") => Some(if is_secure { 443 } else { 80 }),
            Some(_) => authority.port_u16(),
            None => None,
        };
        let token = rest.split(['&', '#']).find_map(|pair| pair.strip_prefix("token=")).filter(|token| is_token(token));
        Ok(Self {
            is_secure,
            host: authority.host().trim_matches(['[', ']']).to_owned(),
            port: port.ok_or_else(|| refuse("has something other than a host and a port"))?,
            base: format!("{authority}{}/", uri.path().trim_end_matches('/')),
            token: token.ok_or_else(|| refuse("has no token"))?.to_owned(),
        })
    }

    /// Returns the URL of the WebSocket.
    pub fn websocket_url(&self) -> String {
        format!("{}://{}socket", if self.is_secure { "wss" } else { "ws" }, self.base)
    }
}

impl fmt::Display for GatewayUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}", if self.is_secure { "https" } else { "http" }, self.base)
    }
}

/// Returns whether `text` has the syntax of a token.
pub fn is_token(text: &str) -> bool {
    (1..=128).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_socket_lies_beside_the_page() {
        let read =
            |text| GatewayUrl::parse(text).map(|found| (found.websocket_url(), found.host, found.port, found.token));
        let secure = ("wss://example.org/world/socket".into(), "example.org".into(), 443, "watch.1f".into());
        assert_eq!(read("https://example.org/world#token=watch.1f").unwrap(), secure);
        assert_eq!(
            read("http://[::1]:80/?token=a").unwrap(),
            ("ws://[::1]:80/socket".into(), "::1".into(), 80, "a".into())
        );
        for text in ["", "example.org#token=a", "ftp://a/#token=a", "http://a:99999/#token=a", "http://a/#token="] {
            assert!(matches!(read(text), Err(Failure::BadInput(_))), "{text}");
        }
    }
}
