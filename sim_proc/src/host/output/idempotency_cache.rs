//! The idempotency keys of recent requests, and their results.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use serde_json::Value;

use crate::history::{StoredReply, TickId};
use crate::limits::{MAX_RECEIPT_BYTES, MAX_RECEIPTS};

/// The newest stored replies, within the limits on their number and size.
#[derive(Default)]
pub struct IdempotencyCache {
    /// Results are kept as text, since the smallest object takes over 600 bytes as a [`Value`].
    by_key: HashMap<Arc<str>, (TickId, Box<str>)>,
    /// Each key with its entry's size in bytes, oldest first.
    order: VecDeque<(Arc<str>, usize)>,
    bytes: usize,
}

impl IdempotencyCache {
    /// Returns the result of the request with this key, and the tick at which it was done.
    pub fn get(&self, key: &str) -> Option<(Value, TickId)> {
        // A result that is nested too deeply to parse becomes null, since its request was still carried out.
        self.by_key.get(key).map(|(tick_id, result)| (serde_json::from_str(result).unwrap_or_default(), *tick_id))
    }

    pub fn add(&mut self, reply: StoredReply) {
        let (key, result) = (Arc::<str>::from(reply.key), Box::<str>::from(reply.result.to_string()));
        let bytes = key.len() + result.len();
        self.order.push_back((Arc::clone(&key), bytes));
        self.by_key.insert(key, (reply.tick_id, result));
        self.bytes += bytes;
        while (self.order.len() > MAX_RECEIPTS || self.bytes > MAX_RECEIPT_BYTES)
            && let Some((key, bytes)) = self.order.pop_front()
        {
            self.by_key.remove(&key);
            self.bytes -= bytes;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_reply_is_forgotten_when_results_are_large() {
        let (mut replies, result) = (IdempotencyCache::default(), Value::from("x".repeat(MAX_RECEIPT_BYTES / 4)));
        let is_first_kept = ["first", "second", "third", "fourth"].map(|key| {
            replies.add(StoredReply { key: key.into(), tick_id: TickId::default(), result: result.clone() });
            replies.get("first").is_some()
        });
        assert_eq!(is_first_kept, [true, true, true, false]);
    }
}
