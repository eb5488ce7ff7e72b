//! The rooms of one level, and finding one's way among them.

use glam::DVec3;

use super::container::ensure;
use super::{Bounds, Container, ContainerKind, FormatError, Overlap, Portal, Record, Room, RoomBox, RoomId};

/// Metres by which a path may miss a portal, through rounding, and still pass through it.
const SLACK: f64 = 1e-6;

/// A validated blob of rooms. Points are in the level's own axes.
///
/// The simulation and renderers both use it, so they agree on which room a point is in.
#[derive(Clone, Debug, Default)]
pub struct RoomGraph {
    /// In order of id.
    nodes: Vec<Node>,
    /// The portals that lead in from the outdoors.
    entrances: Vec<Portal>,
}

#[derive(Clone, Debug, Default)]
struct Node {
    room: Room,
    boxes: Vec<Bounds>,
    portals: Vec<Portal>,
    overlaps: Vec<RoomId>,
}

impl RoomGraph {
    /// Validates and indexes a blob of rooms.
    pub fn parse(bytes: &[u8]) -> Result<Self, FormatError> {
        let container = Container::parse_as(bytes, ContainerKind::ROOMS)?;
        let nodes = container.records()?.iter().map(|room| Node { room, ..Node::default() }).collect();
        let mut graph = Self { nodes, entrances: Vec::new() };
        let is_in_order = |(index, room): (usize, &Room)| graph.index(room.id) == Some(index);
        ensure(graph.rooms().enumerate().all(is_in_order), Room::NAME, "the ids don't rise by one from above 0")?;

        for portal in container.records::<Portal>()?.iter() {
            if portal.to != RoomId::OUTDOORS {
                graph.node_mut::<Portal>(portal.to)?;
            }
            match portal.from {
                RoomId::OUTDOORS => graph.entrances.push(portal),
                from => graph.node_mut::<Portal>(from)?.portals.push(portal),
            }
        }
        for RoomBox { room, bounds } in container.records()?.iter() {
            graph.node_mut::<RoomBox>(room)?.boxes.push(bounds);
        }
        for Overlap { rooms: [a, b] } in container.records()?.iter() {
            graph.node_mut::<Overlap>(a)?.overlaps.push(b);
            graph.node_mut::<Overlap>(b)?.overlaps.push(a);
        }
        Ok(graph)
    }

    /// Its rooms, in order of id.
    pub fn rooms(&self) -> impl ExactSizeIterator<Item = &Room> {
        self.nodes.iter().map(|node| &node.room)
    }

    /// The room with that id, if it is in this level.
    pub fn room(&self, id: RoomId) -> Option<&Room> {
        self.node(id).map(|node| &node.room)
    }

    /// The portals that are seen from a room, or from the outdoors.
    pub fn portals(&self, from: RoomId) -> &[Portal] {
        match from {
            RoomId::OUTDOORS => &self.entrances,
            _ => self.node(from).map_or(&[], |node| &node.portals),
        }
    }

    /// The boxes of a room's air.
    pub fn boxes(&self, room: RoomId) -> &[Bounds] {
        self.node(room).map_or(&[], |node| &node.boxes)
    }

    /// The rooms that take up some of the same space as `room`.
    pub fn overlaps(&self, room: RoomId) -> &[RoomId] {
        self.node(room).map_or(&[], |node| &node.overlaps)
    }

    /// Whether `point` is in a room's air, or on its edge.
    pub fn contains(&self, room: RoomId, point: DVec3) -> bool {
        self.node(room)
            .is_some_and(|node| holds(&node.room.bounds, point) && node.boxes.iter().any(|part| holds(part, point)))
    }

    /// The room that holds `point`. Where rooms overlap it is `near`, or else one that adjoins
    /// `near`, or else the first that isn't hidden.
    pub fn locate(&self, point: DVec3, near: RoomId) -> Option<RoomId> {
        let shown = || self.rooms().filter(|room| room.flags & Room::HIDDEN == 0).map(|room| room.id);
        self.beside(near, point).or_else(|| shown().find(|&room| self.contains(room, point)))
    }

    /// Where a straight path next leaves `room`, once the share `done` of it is behind: the share at
    /// which it does, and the room that it enters.
    pub fn exit(&self, room: RoomId, [from, to]: [DVec3; 2], done: f64) -> Option<(f64, RoomId)> {
        let crossings = self.portals(room).iter().filter_map(|portal| Some((crossing(portal, from, to)?, portal.to)));
        crossings.filter(|(share, _)| *share >= done).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// `room` or one that adjoins it, if it holds `point`.
    #[doc(hidden)]
    pub fn beside(&self, room: RoomId, point: DVec3) -> Option<RoomId> {
        let adjoining = self.portals(room).iter().map(|portal| portal.to);
        std::iter::once(room).chain(adjoining).find(|&room| self.contains(room, point))
    }

    fn index(&self, id: RoomId) -> Option<usize> {
        let index = id.0.checked_sub(self.nodes.first()?.room.id.0)? as usize;
        (id != RoomId::OUTDOORS && index < self.nodes.len()).then_some(index)
    }

    fn node(&self, id: RoomId) -> Option<&Node> {
        Some(&self.nodes[self.index(id)?])
    }

    /// The node that a record of type `T` names.
    fn node_mut<T: Record>(&mut self, id: RoomId) -> Result<&mut Node, FormatError> {
        let index = self.index(id).ok_or(FormatError::Damaged { place: T::NAME, problem: "it names no room" })?;
        Ok(&mut self.nodes[index])
    }
}

fn holds(bounds: &Bounds, point: DVec3) -> bool {
    point.cmpge(bounds.min.as_dvec3() - SLACK).all() && point.cmple(bounds.max.as_dvec3() + SLACK).all()
}

/// The share of a path after which it leaves through `portal`, if it does.
fn crossing(portal: &Portal, from: DVec3, to: DVec3) -> Option<f64> {
    let (before, after) = (portal.height_of(from), portal.height_of(to));
    let share = (before >= -SLACK && after < 0.0 && after < before).then(|| (before / (before - after)).max(0.0))?;
    holds(&portal.bounds, from.lerp(to, share)).then_some(share)
}
