//! Puts the state of things into words, for the HUD and the title.

use farfield_shm::coords::SpaceId;
use farfield_shm::kit::scene::{Place, Seat};
use farfield_shm::wire::{HudText, PacketInfo, Space};
use farfield_shm::{Link, WorldName};
use glam::Vec3;

use super::app::{App, Chrome};
use super::cell_map::CellMap;
use super::hud::{Messages, Readings, Selection};
use super::pilot::Pilot;
use super::room_map::RoomMap;
use super::shortcuts::{LIVE_HELP, REPLAY_HELP};
use super::visit::Target;

/// Spaces that the menu lists.
const MAX_PLACES: usize = 256;
const FLY_HELP: [(&str, &str); 4] =
    [("W A S D Q E", "fly"), ("Drag, arrows", "look"), ("Wheel, Shift", "speed"), ("Home", "back to the start")];

/// What F4 shows.
const PLAIN_F32: &str = "Drawn as a plain f32 engine would, which here moves in steps of";

impl App {
    /// What the HUD is to show at the stage's time `now`.
    pub(super) fn describe(&mut self, now: f64) -> (Option<Readings>, Messages) {
        let readings = (self.chrome != Chrome::Bare).then(|| self.readings(now)).flatten();
        let mut messages = self.messages();
        if readings.is_some() && matches!(self.chrome, Chrome::Welcome | Chrome::Help) {
            messages.help = help(&self.seat, &self.pilot, messages.places.len() > 1);
        }
        (readings, messages)
    }

    fn readings(&mut self, now: f64) -> Option<Readings> {
        let (viewpoint, size, triangles) = (self.pilot.viewpoint, self.screen.size(), self.stage.stats.triangles);
        let (moment, place) = (self.stage.moment(now)?, viewpoint.place);
        let state = |id| self.seat.standing.entity.clone().filter(|state| state.id == id);
        let ring = |id| {
            // What lies still is in no packet, and only the simulation says where it is.
            let told = state(id).and_then(|state| {
                let space = moment.spaces.iter().find(|space| space.name() == state.space)?.id;
                Some((Place { space, ..Place::default() }.moved(state.position, viewpoint.cell_size), 0.0))
            });
            let (at, reach) = moment.whereabouts(id).or(told)?;
            let point = moment.bearings(viewpoint).corner(at.space, at.cell)?.point(at.offset).as_vec3();
            let clip = viewpoint.clip_from_eye(size) * point.extend(1.0);
            (clip.w > 0.0).then(|| Vec3::new(clip.x, clip.y, reach / viewpoint.spread(size).y) / clip.w)
        };
        let selection = self.selected.map(|id| Selection {
            id,
            state: state(id),
            ring: ring(id),
            is_followed: self.pilot.target() == Some(Target::Entity(id)),
        });
        let name = moment.spaces.get(place.space).map(Space::name).filter(|name| !name.is_empty());
        Some(Readings {
            info: moment.snapshot.tick.info,
            triangles,
            space: name.map_or_else(|| format!("number {}", place.space.0), str::to_owned),
            cell: place.cell,
            offset: place.offset,
            position: place.position(viewpoint.cell_size),
            speed: self.pilot.flying.map(|camera| camera.speed),
            frames_per_second: self.timing.mean.map(f64::recip),
            frame_times: self.timing.recent.iter().copied().collect(),
            selection,
        })
    }

    fn messages(&self) -> Messages {
        let Self { name, stage, seat, .. } = self;
        let (standing, newest, world) = (stage.feed.standing(), stage.newest(), &seat.standing.inspection);
        let is_attached = matches!(standing.link, Link::Attached { .. });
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
            self.workshop.problem.clone(),
            self.remark.as_ref().map(|(remark, _)| remark.clone()),
            self.options.overlays.plain_f32.then(|| format!("{PLAIN_F32} {} m (F4)", self.f32_step())),
        ];
        let spaces = newest.into_iter().flat_map(|newest| newest.tick.spaces.iter());
        let places: Vec<_> =
            spaces.map(Space::name).filter(|name| !name.is_empty()).take(MAX_PLACES).map(str::to_owned).collect();
        let mapped = newest.filter(|_| self.options.shows_cells);
        Messages {
            state,
            link: if is_attached { format!("linked to pid {}", world.sim_pid) } else { "no link".into() },
            waiting,
            replay: seat.standing.replay,
            warp: newest
                .and_then(|newest| newest.tick.spaces.get(SpaceId::ROOT))
                .filter(|_| places.len() > 1)
                .map(|root| root.warp),
            game: text(HudText::GAME).unwrap_or_default(),
            notices: notices.into_iter().flatten().filter(|notice| !notice.is_empty()).collect(),
            help: Vec::new(),
            cells: mapped.map(|newest| CellMap::around(&self.pilot.viewpoint, &newest.tick.cells)),
            rooms: RoomMap::around(&self.pilot.viewpoint, &stage.renderer.footprints, stage.stats.rooms_drawn),
            scene: world.scene.clone(),
            scenes: world.scenes.clone(),
            places,
            adapter: Some((self.screen.adapter.clone(), stage.usual)),
            is_supervised: self.is_supervised,
        }
    }

    /// The metres between one f32 and the next, as far from the root's origin as the camera is.
    fn f32_step(&self) -> f32 {
        let viewpoint = self.pilot.viewpoint;
        let in_root =
            self.stage.newest().and_then(|newest| viewpoint.carried(newest.tick.spaces.tree(), SpaceId::default()));
        let farthest =
            in_root.unwrap_or(viewpoint).place.position(viewpoint.cell_size).abs().max_element().max(1.0) as f32;
        farthest.next_up() - farthest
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

/// The stock controls' names say what they are to a program.
fn in_plain_words((keys, name): (String, String)) -> (String, String) {
    let meaning = match name.as_str() {
        "move x" => "go left, right",
        "move y" => "go back, ahead",
        "look x" => "turn",
        "look y" => "look down, up",
        "camera" => "first, third person",
        _ => return (keys, name),
    };
    (keys, meaning.into())
}

/// The keys that do something just now.
fn help(seat: &Seat, pilot: &Pilot, has_spaces: bool) -> Vec<(String, String)> {
    let mut rows = Vec::new();
    let mut own = Vec::new();
    if pilot.flying.is_some() {
        own.extend(FLY_HELP);
        own.push(("G", if pilot.target().is_some() { "stop following" } else { "follow" }));
    } else if let Some(bindings) = &seat.bindings {
        rows.push(("Click, Esc".into(), "take, free the mouse".into()));
        rows.extend(bindings.help().into_iter().map(in_plain_words));
    }
    if pilot.free || pilot.flying.is_none() {
        own.push(("Tab", if pilot.free { "stop flying" } else { "fly free" }));
    }
    own.extend(if seat.standing.replay.is_some() { &REPLAY_HELP[..] } else { &LIVE_HELP });
    own.extend(has_spaces.then_some(("N B", "next, previous space")));
    own.push((if pilot.flying.is_some() { "Click" } else { "Right click" }, "inspect"));
    own.extend([("F4", "see it in plain f32"), ("F12", "screenshot")]);
    own.push(("F1, F11", "hide this, hide all"));
    rows.extend(own.into_iter().map(|(keys, meaning)| (keys.into(), meaning.into())));
    rows
}

pub fn title(name: &WorldName, state: &str) -> String {
    let world = if *name == WorldName::default() { String::new() } else { format!(": {name}") };
    format!("Farfield{world} ({state})")
}
