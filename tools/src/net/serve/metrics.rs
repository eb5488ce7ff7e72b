//! The gateway's metrics, in Prometheus's text format.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use farfield_shm::os::resident_bytes;

/// A counter or a gauge.
#[derive(Debug, Default)]
pub struct Metric(AtomicU64);

impl Metric {
    pub fn add(&self, amount: usize) {
        self.0.fetch_add(amount as u64, Relaxed);
    }

    pub fn subtract(&self, amount: usize) {
        self.0.fetch_sub(amount as u64, Relaxed);
    }

    pub fn set(&self, value: u64) {
        self.0.store(value, Relaxed);
    }

    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

/// Declares the metrics, each with its help text. Those whose names end in `_total` are counters, and the rest are
/// gauges.
macro_rules! metrics {
    ($($name:ident: $help:literal,)*) => {
        #[derive(Debug, Default)]
        pub struct Metrics {
            $(#[doc = $help] pub $name: Metric,)*
        }

        impl Metrics {
            pub fn text(&self) -> String {
                let own = [$(entry(concat!("farfield_", stringify!($name)), $help, self.$name.get())),*];
                let memory = resident_bytes().map(|bytes| entry("process_resident_memory_bytes", "Memory in use.", bytes));
                own.into_iter().chain(memory).collect()
            }
        }
    };
}

metrics! {
    world_up: "1 while a simulation is running.",
    tick: "The tick of the newest packet.",
    moving_instances: "Moving instances in the newest packet.",
    connections: "Open TCP connections.",
    clients: "Connections that have shown a token.",
    channels: "Clients' connections to the control socket.",
    packets_read_total: "Packets read from the ring.",
    packets_sent_total: "Packets sent to clients.",
    packets_skipped_total: "Packets that a client was too slow for.",
    packets_too_large_total: "Packets that were over the limit, and not sent.",
    instances_left_out_total: "Instances in a client's view that were over the limit.",
    packet_bytes_total: "Bytes of packets sent.",
    blob_bytes_total: "Bytes of blobs sent.",
    requests_total: "Requests from clients.",
    requests_refused_total: "Requests that the gateway refused itself.",
    connections_refused_total: "Connections turned away for their token, origin or version, or at a limit.",
    clients_dropped_total: "Clients dropped for silence, or for breaking a rule.",
}

fn entry(name: &str, help: &str, value: u64) -> String {
    let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
    format!("# HELP {name} {help}\n# TYPE {name} {kind}\n{name} {value}\n")
}
