//! The mirror's end of the [fuzz target](crate::net::fuzz).

use farfield_shm::Writer;
use farfield_shm::wire::control::View;

use super::Ending;
use super::counter::Counter;
use super::stage::Stage;
use super::store::Store;
use crate::net::delta::Decoder;
use crate::net::message::{Delivery, Note};

pub struct Mirror {
    decoder: Decoder,
    store: Store,
    stage: Stage,
    counter: Counter,
}

impl Mirror {
    pub fn new(writer: Writer) -> Self {
        let mut store = Store::default();
        store.open(writer.blobs());
        Self { decoder: Decoder::default(), store, stage: Stage::new(writer), counter: Counter::new().0 }
    }

    /// Takes a binary message.
    pub fn hear(&mut self, message: &[u8]) -> Result<(), String> {
        let mut take = || {
            match Delivery::decode(message, &mut Vec::new())? {
                Delivery::Packet(delta) => self.stage.take(self.decoder.decode(delta)?.to_bytes())?,
                Delivery::Piece { id, size, offset, bytes } => _ = self.store.take(id, size, offset, bytes)?,
                Delivery::Missing(id) => self.store.note_missing(id),
                Delivery::Heartbeat => {}
            }
            Ok(())
        };
        take().map_err(said)
    }

    /// Takes a text message.
    pub fn read(&mut self, text: &str) -> Result<(), String> {
        if text.starts_with('{') {
            return serde_json::from_str::<Note>(text).map(drop).map_err(|error| error.to_string());
        }
        self.counter.post(text).map_err(|breach| breach.to_string())?;
        self.counter.close(&self.stage.writer);
        Ok(())
    }

    pub fn publish(&mut self, views: Vec<View>) -> Result<(), String> {
        self.stage.look_again();
        self.stage.publish(&mut self.store, views).map(drop).map_err(said)
    }
}

fn said(ending: Ending) -> String {
    format!("{ending:?}")
}
