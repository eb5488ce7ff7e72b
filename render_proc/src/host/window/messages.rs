//! Puts the state of things into words, for the HUD and the title.

use farfield_shm::kit::scene::Seat;
use farfield_shm::wire::{HudText, PacketInfo};
use farfield_shm::{Link, WorldName};

use super::hud::Messages;
use super::pilot::Pilot;
use super::shortcuts::{LIVE_HELP, REPLAY_HELP};
use crate::host::stage::Stage;

const FLY_HELP: [(&str, &str); 4] =
    [("W A S D Q E", "fly"), ("Drag, arrows", "look"), ("Wheel, Shift", "speed"), ("Home", "back to the start")];

pub fn messages(name: &WorldName, stage: &Stage, seat: &Seat) -> Messages {
    let (standing, newest) = (stage.feed.standing(), stage.newest());
    let (state, waiting) = match (standing.link, newest) {
        (Link::Incompatible { message }, _) => ("incompatible".into(), Some(message)),
        (Link::Attached { .. }, Some(newest)) if !standing.starved => (pace(&newest.tick.info), None),
        (Link::Attached { .. }, _) => ("loading".into(), Some(format!("Loading the world \"{name}\"…"))),
        (_, None) => ("waiting".into(), Some(format!("Waiting for a world named \"{name}\"…"))),
        (_, Some(_)) => ("waiting".into(), Some("Waiting for the simulation…".into())),
    };
    let text = |kind| newest.map(|newest| newest.tick.text_for(seat.player(), kind));
    let notices = [
        text(HudText::NOTICE),
        seat.standing.refusal().map(str::to_owned),
        newest.and_then(|newest| newest.unusable.as_ref()).map(|(_, problem)| problem.to_string()),
        (stage.stats.omitted > 0)
            .then(|| "Some of what is in view is past the renderer's limits, and is left out.".into()),
    ];
    Messages {
        state,
        waiting,
        replay: seat.standing.replay,
        game: text(HudText::GAME).unwrap_or_default(),
        notices: notices.into_iter().flatten().filter(|notice| !notice.is_empty()).collect(),
        help: Vec::new(),
        cells: None,
    }
}

fn pace(info: &PacketInfo) -> String {
    let kind = if info.flags & PacketInfo::REPLAY != 0 { "replay" } else { "live" };
    match info.speed {
        _ if info.flags & PacketInfo::PAUSED != 0 => "paused".into(),
        0.0 => format!("{kind}, unpaced"),
        1.0 => kind.into(),
        speed => format!("{kind} ×{speed}"),
    }
}

/// The keys that do something just now.
pub fn help(seat: &Seat, pilot: &Pilot) -> Vec<(String, String)> {
    let mut rows = Vec::new();
    let mut own = Vec::new();
    if pilot.flying.is_some() {
        own.extend(FLY_HELP);
        own.push(("G", if pilot.target().is_some() { "stop following" } else { "follow" }));
    } else if let Some(bindings) = &seat.bindings {
        rows = bindings.help();
        own.push(("Click, Esc", "take, free the mouse"));
    }
    if pilot.free || pilot.flying.is_none() {
        own.push(("Tab", if pilot.free { "stop flying" } else { "fly free" }));
    }
    own.extend(if seat.standing.replay.is_some() { &REPLAY_HELP[..] } else { &LIVE_HELP });
    own.push(("N B", "next, previous space"));
    own.push(("F2", "map of cells"));
    own.push(("F1", "hide this"));
    rows.extend(own.into_iter().map(|(keys, meaning)| (keys.into(), meaning.into())));
    rows
}

pub fn title(name: &WorldName, state: &str) -> String {
    let world = if *name == WorldName::default() { String::new() } else { format!(": {name}") };
    format!("Farfield{world} ({state})")
}
