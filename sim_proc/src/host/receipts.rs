//! The keys of recent requests, and the answers that they got.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use serde_json::Value;

use crate::history::{Moment, Receipt};
use crate::limits::{MAX_RECEIPT_BYTES, MAX_RECEIPTS};

/// The newest receipts, within the limits on their count and size.
#[derive(Default)]
pub struct Receipts {
    /// Results are kept as text, since the smallest object takes over 600 bytes as a [`Value`].
    by_key: HashMap<Arc<str>, (Moment, Box<str>)>,
    /// Keys and sizes, oldest first.
    order: VecDeque<(Arc<str>, usize)>,
    bytes: usize,
}

impl Receipts {
    /// The result that the request with this key got, and when.
    pub fn get(&self, key: &str) -> Option<(Value, Moment)> {
        // One that is nested too deep to read back has still been carried out.
        self.by_key.get(key).map(|(moment, result)| (serde_json::from_str(result).unwrap_or_default(), *moment))
    }

    pub fn add(&mut self, receipt: Receipt) {
        let (key, result) = (Arc::<str>::from(receipt.key), Box::<str>::from(receipt.result.to_string()));
        let bytes = key.len() + result.len();
        self.order.push_back((Arc::clone(&key), bytes));
        self.by_key.insert(key, (receipt.moment, result));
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
    fn the_oldest_receipt_is_forgotten_when_results_are_large() {
        let (mut receipts, result) = (Receipts::default(), Value::from("x".repeat(MAX_RECEIPT_BYTES / 4)));
        let is_first_kept = ["first", "second", "third", "fourth"].map(|key| {
            receipts.add(Receipt { key: key.into(), moment: Moment::default(), result: result.clone() });
            receipts.get("first").is_some()
        });
        assert_eq!(is_first_kept, [true, true, true, false]);
    }
}
