//! Telling clients what has happened in the world.

use farfield_shm::wire::control::{ErrorCode, Notification, Refusal};
use serde_json::{Value, json};

use super::Host;
use super::recorder::Mail;
use super::step::{Goal, Job};
use crate::history::Moment;
use crate::limits::MAX_STEP_EVENTS;
use crate::world::{Event, World};

/// In the order of [`kind_of`].
const KINDS: [&str; 18] = [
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
];

fn kind_of(event: &Event) -> usize {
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
    }
}

/// The kinds of event that a client wants.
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

    fn select(self, events: &[Event], world: &World) -> impl Iterator<Item = Told> {
        let events = if self == Self::default() { &[] } else { events };
        events.iter().copied().filter(move |event| self.0[kind_of(event)]).filter_map(|event| Told::of(event, world))
    }
}

/// An event as clients get it, who know only the spaces that have names.
pub struct Told {
    event: Event,
    /// The fields that hold a space, each with its name.
    names: Vec<(&'static str, String)>,
}

impl Told {
    fn of(mut event: Event, world: &World) -> Option<Self> {
        let name = |field, space| (field, world.reported_name(space).to_owned());
        let names = match &mut event {
            Event::Transferred { from, to, .. } if world.declared(*from) == world.declared(*to) => return None,
            Event::Transferred { from, to, .. } => vec![name("from", *from), name("to", *to)],
            Event::Thawed { space, .. } | Event::SpaceStopped { space } => vec![name("space", *space)],
            Event::ContactBegan { b, point, normal, .. } => {
                let own = world.entity(*b).map(|entity| entity.space());
                if let Some(outward) = own.and_then(|own| world.relate(own, world.declared(own)?).ok()) {
                    (*point, *normal) = (outward.position(*point), outward.direction(*normal));
                }
                Vec::new()
            }
            _ => Vec::new(),
        };
        Some(Self { event, names })
    }
}

pub fn notification(moment: Moment, Told { event, names }: Told) -> Notification {
    let Value::Object(mut fields) = json!(event) else { unreachable!("an event is a tagged object") };
    fields.remove("event");
    fields.extend(names.into_iter().map(|(field, name)| (field.into(), name.into())));
    let Moment { timeline, tick } = moment;
    Notification { timeline, tick, event: KINDS[kind_of(&event)].into(), fields, ..Notification::default() }
}

impl Host {
    /// Passes on the world's events, from the `first` that is new.
    pub(super) fn tell_events(&mut self, first: usize) {
        let (moment, events) = (self.moment(), self.run.world().events().get(first..).unwrap_or_default());
        if events.is_empty() || self.is_seeking() {
            return;
        }
        for client in self.clients.iter() {
            let wanted: Vec<Told> = client.events.select(events, self.run.world()).collect();
            if !wanted.is_empty() {
                self.batch.mail.push(Mail::Events(client.outbox.clone(), moment, wanted));
            }
        }
        if let Some(Job { goal: Goal::Step { events: filter, result, .. }, .. }) = &mut self.job {
            let (mut wanted, room) = (filter.select(events, self.run.world()), MAX_STEP_EVENTS - result.events.len());
            result.events.extend(wanted.by_ref().take(room).map(|event| notification(moment, event)));
            result.events_left_out += wanted.count() as u64;
        }
        let mut set_aside = events.iter().filter_map(|event| match event {
            Event::SetAside { entity } => self.run.world().entity(*entity),
            _ => None,
        });
        if let Some(first) = set_aside.next() {
            let name = first.name().map_or_else(|| first.id().to_string(), String::from);
            let others = Some(set_aside.count()).filter(|&count| count > 0).map(|count| format!(" and {count} more"));
            let (others, tick) = (others.unwrap_or_default(), moment.tick);
            tracing::warn!("tick {tick}: set aside {name}{others}, for falling without end or ceasing to be finite");
        }
    }
}
