//! Filters a world's events, and converts them to the notifications that clients are sent.

use farfield_shm::wire::control::{ErrorCode, Notification, Refusal};
use serde_json::{Value, json};

use crate::world::{Event, World};

/// The name of each kind of event, in the order of [`kind_index`].
const KINDS: [&str; 24] = [
    "contact_began",
    "contact_ended",
    "sensor_entered",
    "sensor_left",
    "joined",
    "left",
    "set_aside",
    "thawed",
    "arrived",
    "walk_failed",
    "warped",
    "space_stopped",
    "room_entered",
    "sector_entered",
    "sector_left",
    "flipped",
    "transferred",
    "joint_broke",
    "frozen_in_motion",
    "decoupled",
    "docked",
    "undocked",
    "parachute_opened",
    "tank_emptied",
];

fn kind_index(event: &Event) -> usize {
    match event {
        Event::ContactBegan { .. } => 0,
        Event::ContactEnded { .. } => 1,
        Event::SensorEntered { .. } => 2,
        Event::SensorLeft { .. } => 3,
        Event::Joined { .. } => 4,
        Event::Left { .. } => 5,
        Event::SetAside { .. } => 6,
        Event::Thawed { .. } => 7,
        Event::Arrived { .. } => 8,
        Event::WalkFailed { .. } => 9,
        Event::Warped { .. } => 10,
        Event::SpaceStopped { .. } => 11,
        Event::RoomEntered { .. } => 12,
        Event::SectorEntered { .. } => 13,
        Event::SectorLeft { .. } => 14,
        Event::Flipped { .. } => 15,
        Event::Transferred { .. } => 16,
        Event::JointBroke { .. } => 17,
        Event::FrozenInMotion { .. } => 18,
        Event::Decoupled { .. } => 19,
        Event::Docked { .. } => 20,
        Event::Undocked { .. } => 21,
        Event::ParachuteOpened { .. } => 22,
        Event::TankEmptied { .. } => 23,
    }
}

/// The kinds of event that a client has subscribed to.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct EventFilter([bool; KINDS.len()]);

impl EventFilter {
    pub fn new(kinds: &[String]) -> Result<Self, Refusal> {
        if let Some(unknown) = kinds.iter().find(|kind| *kind != "*" && !KINDS.contains(&kind.as_str())) {
            let message =
                format!("there is no event `{unknown:.64}`; the events are {}, and * for all", KINDS.join(", "));
            return Err(Refusal::new(ErrorCode::NotFound, message));
        }
        Ok(Self(KINDS.map(|name| kinds.iter().any(|kind| kind == name || kind == "*"))))
    }

    /// Returns those of `events` that pass the filter.
    pub fn select(self, events: &[Event], world: &World) -> impl Iterator<Item = ClientEvent> {
        let events = if self == Self::default() { &[] } else { events };
        events
            .iter()
            .copied()
            .filter(move |event| self.0[kind_index(event)])
            .filter_map(|event| ClientEvent::new(event, world))
    }
}

/// An event, converted to the named spaces that clients know.
pub struct ClientEvent {
    event: Event,
    /// The event's fields that hold a space, each with that space's name.
    space_names: Vec<(&'static str, String)>,
}

impl ClientEvent {
    /// Returns `None` for a transfer within one named space, which clients can't see.
    fn new(mut event: Event, world: &World) -> Option<Self> {
        let name = |field, space| (field, world.reported_name(space).to_owned());
        let space_names = match &mut event {
            Event::Transferred { from, to, .. } if world.declared(*from) == world.declared(*to) => return None,
            Event::Transferred { from, to, .. } => vec![name("from", *from), name("to", *to)],
            Event::Thawed { space, .. } | Event::SpaceStopped { space } => vec![name("space", *space)],
            Event::ContactBegan { b, point, normal, .. } => {
                // Nothing is frozen in a space that the engine made.
                let own = world.entities.get(*b).map(|entity| world.globals.spaces.shown(entity.space));
                if let Some(outward) = own.and_then(|own| world.relate(own, world.declared(own)?).ok()) {
                    (*point, *normal) = (outward.position(*point), outward.direction(*normal));
                }
                Vec::new()
            }
            _ => Vec::new(),
        };
        Some(Self { event, space_names })
    }

    /// Builds the message for this event. It allocates, so the host leaves it to the I/O thread where it can.
    pub fn into_notification(self, timeline: u64, tick: u64) -> Notification {
        let Self { event, space_names } = self;
        let Value::Object(mut fields) = json!(event) else { unreachable!("an event is a tagged object") };
        fields.remove("event");
        fields.extend(space_names.into_iter().map(|(field, name)| (field.into(), name.into())));
        Notification { timeline, tick, event: KINDS[kind_index(&event)].into(), fields, ..Notification::default() }
    }
}
