//! The keys of recent requests, and the answers that they got.

use std::collections::{HashMap, VecDeque};

use crate::history::Receipt;
use crate::limits::{MAX_RECEIPT_BYTES, MAX_RECEIPTS};

/// The newest receipts, within the limits on their count and size.
#[derive(Default)]
pub struct Receipts {
    by_key: HashMap<String, Receipt>,
    /// Keys and sizes, oldest first.
    order: VecDeque<(String, usize)>,
    bytes: usize,
}

impl Receipts {
    pub fn get(&self, key: &str) -> Option<&Receipt> {
        self.by_key.get(key)
    }

    pub fn add(&mut self, receipt: Receipt) {
        let bytes = serde_json::to_vec(&receipt).map_or(0, |json| json.len());
        self.order.push_back((receipt.key.clone(), bytes));
        self.by_key.insert(receipt.key.clone(), receipt);
        self.bytes += bytes;
        while (self.order.len() > MAX_RECEIPTS || self.bytes > MAX_RECEIPT_BYTES)
            && let Some((key, bytes)) = self.order.pop_front()
        {
            self.by_key.remove(&key);
            self.bytes -= bytes;
        }
    }
}
