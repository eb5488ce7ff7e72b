//! The mirror's end of the [fuzz target](crate::net::fuzz).

use farfield_shm::Writer;
use farfield_shm::wire::control::View;

use super::blob_cache::MirrorBlobCache;
use super::control_proxy::ControlProxy;
use super::disconnect::Disconnect;
use super::ring::MirrorRing;
use crate::net::delta::DeltaDecoder;
use crate::net::message::{BinaryMessage, Note};

pub struct FuzzMirror {
    decoder: DeltaDecoder,
    cache: MirrorBlobCache,
    ring: MirrorRing,
    proxy: ControlProxy,
}

impl FuzzMirror {
    pub fn new(writer: Writer) -> Self {
        let mut cache = MirrorBlobCache::default();
        cache.open(writer.blobs());
        Self { decoder: DeltaDecoder::default(), cache, ring: MirrorRing::new(writer), proxy: ControlProxy::new().0 }
    }

    /// Handles a binary message from the gateway.
    pub fn receive_binary(&mut self, message: &[u8]) -> Result<(), String> {
        let mut receive = || {
            match BinaryMessage::decode(message, &mut Vec::new())? {
                BinaryMessage::Packet(delta) => self.ring.receive(self.decoder.decode(delta)?.to_bytes())?,
                BinaryMessage::BlobPiece { id, size, offset, bytes } => {
                    _ = self.cache.receive_piece(id, size, offset, bytes)?
                }
                BinaryMessage::BlobMissing(id) => self.cache.mark_missing(id),
                BinaryMessage::Heartbeat => {}
            }
            Ok(())
        };
        receive().map_err(describe)
    }

    /// Handles a text message from the gateway.
    pub fn receive_text(&mut self, text: &str) -> Result<(), String> {
        if text.starts_with('{') {
            return serde_json::from_str::<Note>(text).map(drop).map_err(|error| error.to_string());
        }
        self.proxy.receive(text).map_err(|violation| violation.to_string())?;
        self.proxy.close(&self.ring.writer);
        Ok(())
    }

    pub fn publish(&mut self, views: Vec<View>) -> Result<(), String> {
        self.ring.invalidate_availability();
        self.ring.publish(&mut self.cache, views).map(drop).map_err(describe)
    }
}

fn describe(disconnect: Disconnect) -> String {
    format!("{disconnect:?}")
}
