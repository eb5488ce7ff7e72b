//! The launcher's end of a child's lifeline, and the judgement of whether that child is hung.

use std::io;
use std::time::{Duration, Instant};

use crossbeam::channel::{Receiver, Sender, bounded};
use farfield_shm::process::{Hello, Report, Stop};
use ipc_channel::ipc::{IpcOneShotServer, IpcSender};

/// Longer than this between two looks, and it is the launcher that was away: suspended, or asleep
/// with its machine. That is not the child's silence.
const LONGEST_LOOK: Duration = Duration::from_secs(1);

enum Heard {
    Hello(IpcSender<Stop>),
    Report(Report),
}

pub struct Health {
    address: String,
    heard: Receiver<Heard>,
    /// Set by the handshake.
    stop: Option<IpcSender<Stop>>,
    /// Whether silence counts even before the handshake.
    must_answer: bool,
    report: Report,
    last_look: Instant,
    silence: Duration,
    /// When its main loop was first and last seen to turn.
    beating: Option<(Instant, Instant)>,
}

impl Health {
    /// Starts waiting for a child's handshake. `accept` has no timeout, so a thread does it.
    pub fn listen(must_answer: bool) -> io::Result<Self> {
        let (server, address) = IpcOneShotServer::new()?;
        let (tell, heard) = bounded(64);
        std::thread::Builder::new().name("lifeline".into()).spawn(move || relay(server, &tell))?;
        let (report, last_look) = (Report::default(), Instant::now());
        Ok(Self { address, heard, stop: None, must_answer, report, last_look, silence: Duration::ZERO, beating: None })
    }

    pub fn address(&self) -> &str {
        &self.address
    }

    /// Takes in what the child has said, and returns how long it has shown no sign of life.
    pub fn silence(&mut self) -> Duration {
        let now = Instant::now();
        if self.must_answer || self.has_greeted() {
            self.silence += (now - self.last_look).min(LONGEST_LOOK);
        }
        self.last_look = now;
        while let Ok(heard) = self.heard.try_recv() {
            self.hear(heard);
        }
        self.silence
    }

    fn hear(&mut self, heard: Heard) {
        match heard {
            Heard::Hello(stop) => self.stop = Some(stop),
            Heard::Report(report) => {
                let turned = report.beats != self.report.beats;
                if turned {
                    let now = Instant::now();
                    self.beating = Some((self.beating.map_or(now, |(first, _)| first), now));
                }
                if turned || report.loading || report.beats == 0 {
                    self.silence = Duration::ZERO;
                }
                self.report = report;
            }
        }
    }

    /// Hears the last words of a child that has exited, and ends the thread.
    pub fn finish(&mut self, deadline: Instant) {
        // If the child never called, a call that says nothing is the only way out of `accept`.
        drop(IpcSender::<Hello>::connect(self.address.clone()));
        while let Ok(heard) = self.heard.recv_deadline(deadline) {
            self.hear(heard);
        }
    }

    /// Says to save and exit. One small message can't fill the socket, so this doesn't block.
    pub fn ask_to_stop(&self) {
        if let Some(stop) = &self.stop {
            let _ = stop.send(Stop);
        }
    }

    pub fn has_greeted(&self) -> bool {
        self.stop.is_some()
    }

    pub fn tick(&self) -> u64 {
        self.report.tick
    }

    /// For how long its main loop has been seen to turn, if it has at all.
    pub fn worked(&self) -> Option<Duration> {
        self.beating.map(|(first, last)| last - first)
    }
}

fn relay(server: IpcOneShotServer<Hello>, tell: &Sender<Heard>) -> Option<()> {
    let (_, Hello { reports, stop }) = server.accept().ok()?;
    tell.send(Heard::Hello(stop)).ok()?;
    loop {
        tell.send(Heard::Report(reports.recv().ok()?)).ok()?;
    }
}
