//! The URL of a web site, for the gateway's public address and its allowed origins.

use std::str::FromStr;

use axum::http::Uri;

/// An `http` or `https` URL.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SiteUrl {
    /// The origin as a browser writes it in `Origin`: in lower case, and without the scheme's default port.
    pub origin: String,
    /// The path, which ends with a slash.
    pub path: String,
}

impl FromStr for SiteUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let site = |uri: Uri| {
            let scheme = uri.scheme_str()?;
            let default_port = [("http", ":80"), ("https", ":443")].into_iter().find(|known| known.0 == scheme)?.1;
            let host = uri.authority()?.as_str().to_lowercase();
            let origin = format!("{scheme}://{}", host.strip_suffix(default_port).unwrap_or(&host));
            Some(Self { origin, path: format!("{}/", uri.path().trim_end_matches('/')) })
        };
        text.parse().ok().and_then(site).ok_or("give a whole address, such as https://example.org/world/")
    }
}
