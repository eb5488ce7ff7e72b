//! The state that all threads of the control socket share.

use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, RwLock};

use crate::content::Scene;

#[derive(Default)]
pub struct ServerState {
    /// The scene whose templates and library `spawn` requests are resolved against.
    pub scene: RwLock<Arc<Scene>>,
    pub clients: AtomicUsize,
    pub clients_dropped: AtomicU64,
    /// The number of lines that are queued for clients and not yet written.
    pub unwritten: AtomicUsize,
}
