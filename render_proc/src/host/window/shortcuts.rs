//! The keys that work the simulation's clock.

use farfield_shm::wire::PacketInfo;
use farfield_shm::wire::control::{Command, Step};
use winit::keyboard::KeyCode;

/// Simulated seconds that one seek covers.
const SEEK_SECONDS: f64 = 5.0;
/// The slowest and fastest that the keys ask for.
const SPEEDS: [f64; 2] = [1.0 / 16.0, 16.0];

pub const LIVE_HELP: [(&str, &str); 2] = [("P", "pause"), (".", "step")];
pub const REPLAY_HELP: [(&str, &str); 4] =
    [("P", "pause"), (", .", "step back, on"), ("[ ]", "seek 5 s"), ("- =", "slower, faster")];

/// What a key asks of a world whose newest packet is `info`. `replay` is its first and last tick, if
/// it is one.
pub fn command(key: KeyCode, info: &PacketInfo, replay: Option<[u64; 2]>) -> Option<Command> {
    let seek = |ticks: i64| {
        let [first, last] = replay?;
        Some(Command::Seek { tick: info.tick.saturating_add_signed(ticks).min(last).max(first), timeline: None })
    };
    let speed = |factor: f64| replay.map(|_| speed(info, factor));
    let stride = (SEEK_SECONDS / info.tick_seconds).round().max(1.0) as i64;
    match key {
        KeyCode::KeyP if info.flags & PacketInfo::PAUSED != 0 => Some(Command::Resume),
        KeyCode::KeyP => Some(Command::Pause),
        KeyCode::Period => Some(Command::Step(Step::default())),
        KeyCode::Comma => seek(-1),
        KeyCode::BracketLeft => seek(-stride),
        KeyCode::BracketRight => seek(stride),
        KeyCode::Minus => speed(0.5),
        KeyCode::Equal => speed(2.0),
        _ => None,
    }
}

/// Asks for the clock to run `factor` times as fast as it does.
pub fn speed(info: &PacketInfo, factor: f64) -> Command {
    let now = if info.speed > 0.0 { info.speed.into() } else { SPEEDS[1] };
    Command::Speed { speed: (now * factor).clamp(SPEEDS[0], SPEEDS[1]) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seeking_stays_within_a_replay_and_does_nothing_to_a_live_world() {
        let info = PacketInfo { tick: 100, tick_seconds: 0.1, speed: 1.0, ..PacketInfo::default() };
        assert_eq!(
            command(KeyCode::BracketRight, &info, Some([70, 900])),
            Some(Command::Seek { tick: 150, timeline: None })
        );
        assert_eq!(
            command(KeyCode::BracketLeft, &info, Some([70, 900])),
            Some(Command::Seek { tick: 70, timeline: None })
        );
        assert_eq!(command(KeyCode::Minus, &info, Some([70, 900])), Some(Command::Speed { speed: 0.5 }));
        assert_eq!([KeyCode::BracketLeft, KeyCode::Equal].map(|key| command(key, &info, None)), [None, None]);
    }
}
