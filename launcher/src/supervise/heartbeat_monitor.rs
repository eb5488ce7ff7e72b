//! The launcher's end of a child's heartbeat, which measures how long the child has been silent.

use std::io;
use std::time::{Duration, Instant};

use crossbeam::channel::{Receiver, Sender, bounded};
use farfield_shm::process::{Handshake, HeartbeatReport, StopRequest};
use ipc_channel::ipc::{IpcOneShotServer, IpcSender};

/// The most silence that one poll adds. A longer gap means that the launcher itself was suspended, or that its machine
/// was asleep.
const MAX_POLL_GAP: Duration = Duration::from_secs(1);

enum ChildMessage {
    Handshake(IpcSender<StopRequest>),
    Report(HeartbeatReport),
}

/// Receives one child's reports, through a helper thread.
pub struct HeartbeatMonitor {
    address: String,
    messages: Receiver<ChildMessage>,
    /// The channel for the request to stop, which the handshake provides.
    stop: Option<IpcSender<StopRequest>>,
    /// Whether silence counts even before the handshake.
    requires_heartbeat: bool,
    report: HeartbeatReport,
    last_poll: Instant,
    silence: Duration,
    /// When the launcher first and last saw the child's main loop advance.
    first_and_last_beat: Option<(Instant, Instant)>,
}

impl HeartbeatMonitor {
    /// Starts waiting for a child's handshake. `accept` has no timeout, so a thread does it.
    pub fn listen(requires_heartbeat: bool) -> io::Result<Self> {
        let (server, address) = IpcOneShotServer::new()?;
        let (sender, messages) = bounded(64);
        std::thread::Builder::new().name("heartbeat".into()).spawn(move || relay(server, &sender))?;
        let (report, last_poll) = (HeartbeatReport::default(), Instant::now());
        Ok(Self {
            address,
            messages,
            stop: None,
            requires_heartbeat,
            report,
            last_poll,
            silence: Duration::ZERO,
            first_and_last_beat: None,
        })
    }

    pub fn address(&self) -> &str {
        &self.address
    }

    /// Handles the child's new messages, and returns how long it has been silent.
    pub fn silence(&mut self) -> Duration {
        let now = Instant::now();
        if self.requires_heartbeat || self.is_connected() {
            self.silence += (now - self.last_poll).min(MAX_POLL_GAP);
        }
        self.last_poll = now;
        while let Ok(message) = self.messages.try_recv() {
            self.handle(message);
        }
        self.silence
    }

    fn handle(&mut self, message: ChildMessage) {
        match message {
            ChildMessage::Handshake(stop) => self.stop = Some(stop),
            ChildMessage::Report(report) => {
                let has_advanced = report.beats != self.report.beats;
                if has_advanced {
                    let now = Instant::now();
                    self.first_and_last_beat = Some((self.first_and_last_beat.map_or(now, |(first, _)| first), now));
                }
                if has_advanced || report.loading || report.beats == 0 {
                    self.silence = Duration::ZERO;
                }
                self.report = report;
            }
        }
    }

    /// Handles the remaining messages of a child that has exited, and ends the helper thread.
    pub fn finish(&mut self, deadline: Instant) {
        // If the child never connected, an empty connection is the only way to unblock `accept`.
        drop(IpcSender::<Handshake>::connect(self.address.clone()));
        while let Ok(message) = self.messages.recv_deadline(deadline) {
            self.handle(message);
        }
    }

    /// Asks the child to save and exit. One small message can't fill the socket, so this doesn't block.
    pub fn request_stop(&self) {
        if let Some(stop) = &self.stop {
            let _ = stop.send(StopRequest);
        }
    }

    pub fn is_connected(&self) -> bool {
        self.stop.is_some()
    }

    pub fn tick(&self) -> u64 {
        self.report.tick
    }

    /// Returns the time between the first and the last beat, if there has been any.
    pub fn uptime(&self) -> Option<Duration> {
        self.first_and_last_beat.map(|(first, last)| last - first)
    }
}

fn relay(server: IpcOneShotServer<Handshake>, sender: &Sender<ChildMessage>) -> Option<()> {
    let (_, Handshake { reports, stop }) = server.accept().ok()?;
    sender.send(ChildMessage::Handshake(stop)).ok()?;
    loop {
        sender.send(ChildMessage::Report(reports.recv().ok()?)).ok()?;
    }
}
