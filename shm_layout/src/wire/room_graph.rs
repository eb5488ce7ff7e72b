//! The graph of a level's rooms and portals, with point and segment queries.

use glam::DVec3;

use super::container::ensure;
use super::{Bounds, Container, ContainerKind, FormatError, Overlap, Portal, Record, Room, RoomBox, RoomId};

/// The tolerance in metres for rounding errors, when testing a point against a box or a portal.
const TOLERANCE: f64 = 1e-6;

/// A validated blob of rooms. Points are in the level's own axes.
///
/// The simulation and renderers both use it, so they agree on which room a point is in.
#[derive(Clone, Debug, Default)]
pub struct RoomGraph {
    /// The rooms, sorted by id.
    nodes: Vec<RoomNode>,
    /// The portals that lead in from the outdoors.
    entrances: Vec<Portal>,
}

#[derive(Clone, Debug, Default)]
struct RoomNode {
    room: Room,
    boxes: Vec<Bounds>,
    portals: Vec<Portal>,
    overlaps: Vec<RoomId>,
}

impl RoomGraph {
    /// Validates and indexes a blob of rooms.
    pub fn parse(bytes: &[u8]) -> Result<Self, FormatError> {
        let container = Container::parse_as(bytes, ContainerKind::ROOMS)?;
        let nodes = container.records()?.iter().map(|room| RoomNode { room, ..RoomNode::default() }).collect();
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

    /// Iterates over the rooms, in order of id.
    pub fn rooms(&self) -> impl ExactSizeIterator<Item = &Room> {
        self.nodes.iter().map(|node| &node.room)
    }

    /// Returns the room with this id, if it is in this level.
    pub fn room(&self, id: RoomId) -> Option<&Room> {
        self.node(id).map(|node| &node.room)
    }

    /// Returns the portals that are seen from a room, or from the outdoors.
    pub fn portals(&self, from: RoomId) -> &[Portal] {
        match from {
            RoomId::OUTDOORS => &self.entrances,
            _ => self.node(from).map_or(&[], |node| &node.portals),
        }
    }

    /// Returns the boxes that make up a room's volume.
    pub fn boxes(&self, room: RoomId) -> &[Bounds] {
        self.node(room).map_or(&[], |node| &node.boxes)
    }

    /// Returns the rooms that overlap `room`.
    pub fn overlaps(&self, room: RoomId) -> &[RoomId] {
        self.node(room).map_or(&[], |node| &node.overlaps)
    }

    /// Returns whether `point` is inside a room or on its boundary.
    pub fn contains(&self, room: RoomId, point: DVec3) -> bool {
        self.node(room).is_some_and(|node| {
            box_contains(&node.room.bounds, point) && node.boxes.iter().any(|part| box_contains(part, point))
        })
    }

    /// Returns the room that contains `point`. Where rooms overlap, it prefers `near`, then a neighbour of `near`,
    /// and then the first room that isn't hidden.
    pub fn locate(&self, point: DVec3, near: RoomId) -> Option<RoomId> {
        let visible = || self.rooms().filter(|room| room.flags & Room::HIDDEN == 0).map(|room| room.id);
        self.beside(near, point).or_else(|| visible().find(|&room| self.contains(room, point)))
    }

    /// Finds where a segment next leaves `room`, at or after the fraction `done` of its length. Returns the
    /// fraction at which it leaves, and the room that it enters.
    pub fn exit(&self, room: RoomId, [from, to]: [DVec3; 2], done: f64) -> Option<(f64, RoomId)> {
        let crossings = self.portals(room).iter().filter_map(|portal| Some((crossing(portal, from, to)?, portal.to)));
        crossings.filter(|(fraction, _)| *fraction >= done).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// Returns `room` or one of its neighbours, whichever first contains `point`.
    #[doc(hidden)]
    pub fn beside(&self, room: RoomId, point: DVec3) -> Option<RoomId> {
        let neighbours = self.portals(room).iter().map(|portal| portal.to);
        std::iter::once(room).chain(neighbours).find(|&room| self.contains(room, point))
    }

    fn index(&self, id: RoomId) -> Option<usize> {
        let index = id.0.checked_sub(self.nodes.first()?.room.id.0)? as usize;
        (id != RoomId::OUTDOORS && index < self.nodes.len()).then_some(index)
    }

    fn node(&self, id: RoomId) -> Option<&RoomNode> {
        Some(&self.nodes[self.index(id)?])
    }

    /// Returns the node of a room that a record of type `T` refers to.
    fn node_mut<T: Record>(&mut self, id: RoomId) -> Result<&mut RoomNode, FormatError> {
        let index = self.index(id).ok_or(FormatError::Damaged { place: T::NAME, problem: "it names no room" })?;
        Ok(&mut self.nodes[index])
    }
}

fn box_contains(bounds: &Bounds, point: DVec3) -> bool {
    point.cmpge(bounds.min.as_dvec3() - TOLERANCE).all() && point.cmple(bounds.max.as_dvec3() + TOLERANCE).all()
}

/// Returns the fraction of a segment at which it leaves through `portal`, if it does.
fn crossing(portal: &Portal, from: DVec3, to: DVec3) -> Option<f64> {
    let (before, after) = (portal.height_of(from), portal.height_of(to));
    let fraction =
        (before >= -TOLERANCE && after < 0.0 && after < before).then(|| (before / (before - after)).max(0.0))?;
    box_contains(&portal.bounds, from.lerp(to, fraction)).then_some(fraction)
}
