//! The state that all of the gateway's connections share.

use std::sync::{Arc, Mutex};

use farfield_shm::WorldName;
use farfield_shm::rate::TokenBucket;
use tokio::sync::{Semaphore, watch};

use super::metrics::Metrics;
use super::packet_feed::LatestPacket;
use super::site_url::SiteUrl;
use super::tokens::SigningKey;

pub struct GatewayState {
    pub name: WorldName,
    pub key: SigningKey,
    /// The sites whose pages may connect, besides the gateway's own.
    pub origins: Vec<SiteUrl>,
    pub latest: watch::Receiver<LatestPacket>,
    /// One permit for each further client that may connect.
    pub clients: Arc<Semaphore>,
    /// One permit for each further channel that may open.
    pub channels: Arc<Semaphore>,
    /// The rate limit on new guest players.
    pub guests: Mutex<TokenBucket>,
    pub metrics: Arc<Metrics>,
}
