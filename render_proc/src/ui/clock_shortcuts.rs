//! The keyboard shortcuts that pause, step, seek and change the speed of the simulation.

use farfield_shm::wire::PacketInfo;
use farfield_shm::wire::control::{Command, Step};
use winit::keyboard::KeyCode;

/// Simulated seconds that one seek covers.
const SEEK_SECONDS: f64 = 5.0;
/// The lowest and highest speeds that the keys request.
const SPEED_RANGE: [f64; 2] = [1.0 / 16.0, 16.0];

pub const LIVE_HELP: [(&str, &str); 2] = [("P", "pause"), (".", "step")];
pub const REPLAY_HELP: [(&str, &str); 4] =
    [("P", "pause"), (", .", "step back, on"), ("[ ]", "seek 5 s"), ("- =", "slower, faster")];

/// Returns the command for a key. `info` is from the newest packet, and `replay` is the first and last tick if the
/// world is a replay.
pub fn shortcut_command(key: KeyCode, info: &PacketInfo, replay: Option<[u64; 2]>) -> Option<Command> {
    let seek = |ticks: i64| {
        let [first, last] = replay?;
        Some(Command::Seek { tick: info.tick.saturating_add_signed(ticks).min(last).max(first), timeline: None })
    };
    let speed = |factor: f64| replay.map(|_| speed_command(info, factor));
    let seek_ticks = (SEEK_SECONDS / info.tick_seconds).round().max(1.0) as i64;
    match key {
        KeyCode::KeyP if info.flags & PacketInfo::PAUSED != 0 => Some(Command::Resume),
        KeyCode::KeyP => Some(Command::Pause),
        KeyCode::Period => Some(Command::Step(Step::default())),
        KeyCode::Comma => seek(-1),
        KeyCode::BracketLeft => seek(-seek_ticks),
        KeyCode::BracketRight => seek(seek_ticks),
        KeyCode::Minus => speed(0.5),
        KeyCode::Equal => speed(2.0),
        _ => None,
    }
}

/// Returns the command that multiplies the simulation's speed by `factor`.
pub fn speed_command(info: &PacketInfo, factor: f64) -> Command {
    let current = if info.speed > 0.0 { info.speed.into() } else { SPEED_RANGE[1] };
    Command::Speed { speed: (current * factor).clamp(SPEED_RANGE[0], SPEED_RANGE[1]) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seeking_stays_within_a_replay_and_does_nothing_to_a_live_world() {
        let info = PacketInfo { tick: 100, tick_seconds: 0.1, speed: 1.0, ..PacketInfo::default() };
        assert_eq!(
            shortcut_command(KeyCode::BracketRight, &info, Some([70, 900])),
            Some(Command::Seek { tick: 150, timeline: None })
        );
        assert_eq!(
            shortcut_command(KeyCode::BracketLeft, &info, Some([70, 900])),
            Some(Command::Seek { tick: 70, timeline: None })
        );
        assert_eq!(shortcut_command(KeyCode::Minus, &info, Some([70, 900])), Some(Command::Speed { speed: 0.5 }));
        assert_eq!([KeyCode::BracketLeft, KeyCode::Equal].map(|key| shortcut_command(key, &info, None)), [None, None]);
    }
}
