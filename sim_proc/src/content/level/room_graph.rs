//! Building a level's room graph, and assigning the collision layers that keep overlapping rooms apart.

use std::collections::BTreeSet;

use farfield_shm::wire::{BlobId, Bounds, ContainerKind, Encoder, Overlap, Portal, Room, RoomBox, RoomGraph, RoomId};

use super::collision_filter::RoomLayers;
use super::integer_box::{ClickBox, merge_boxes};
use super::layout::{ActiveLayout, LevelLayout, RoomConnection};
use crate::content::{Extent, Invalid, Library};
use crate::limits::MAX_OVERLAPPING_ROOMS;

/// The distance in metres beyond which nothing in one room is assumed to touch anything in another.
const CONTACT_MARGIN: f64 = 4.0;

/// A level's room graph, with its alternates either swapped in or not.
#[derive(Debug)]
pub(super) struct RoomGraphState {
    /// The result of [`LevelLayout::contents`].
    pub contents: Vec<usize>,
    pub graph: RoomGraph,
    pub blob: BlobId,
}

impl RoomGraphState {
    /// Builds the graph of a level whose room ids start at `first`, and adds its blob to the library.
    pub fn new(layout: &LevelLayout, first: u32, is_flipped: bool, library: &Library) -> Result<Self, Invalid> {
        let contents = layout.contents(is_flipped);
        let active = ActiveLayout { layout, contents: &contents };
        let (id, shown) = (|place: usize| RoomId(first + place as u32), shown(active));
        let (mut rooms, mut boxes, mut portals) = (Vec::new(), Vec::new(), Vec::new());
        for (place, &is_shown) in shown.iter().enumerate() {
            let (plan, room, start) = (active.room(place), id(place), boxes.len());
            let air = plan
                .sectors()
                .map(|(grid_pos, it)| ((), ClickBox::column(grid_pos, it.floor.lowest(), it.ceiling.highest())));
            boxes.extend(
                merge_boxes(air.collect()).into_iter().map(|((), block)| RoomBox { room, bounds: block.bounds() }),
            );
            let bounds = boxes[start..].iter().map(|part| part.bounds).reduce(Bounds::union).unwrap_or_default();
            rooms.push(Room { id: room, flags: if is_shown { 0 } else { Room::HIDDEN }, bounds });
            for opening in &plan.openings {
                let (normal, bounds) = (opening.normal, Bounds { min: opening.min, max: opening.max });
                let to = if let RoomConnection::Room(to) = opening.to { id(to as usize) } else { RoomId::OUTDOORS };
                portals.push(Portal { from: room, to, normal, bounds });
                if to == RoomId::OUTDOORS && is_shown {
                    portals.push(Portal { from: to, to: room, normal: -normal, bounds });
                }
            }
        }
        let overlaps =
            Vec::from_iter(overlaps(active, &shown)?.into_iter().map(|pair| Overlap { rooms: pair.map(id) }));
        let mut encoder = Encoder::new(ContainerKind::ROOMS, 4);
        let bytes = encoder.section(&rooms).section(&portals).section(&boxes).section(&overlaps).finish();
        let graph = RoomGraph::parse(bytes).expect("a layout's links were checked as it was read");
        Ok(Self { blob: library.add(bytes), graph, contents })
    }
}

/// Returns whether each place is in use: it is not an alternate, or a player can start there or reach it.
fn shown(active: ActiveLayout<'_>) -> Vec<bool> {
    let mut shown = vec![true; active.contents.len()];
    active.layout.alternates.iter().for_each(|&[_, alternate]| shown[alternate] = false);
    active.layout.start.iter().for_each(|start| shown[start.room] = true);
    let mut frontier = Vec::from_iter((0..shown.len()).filter(|&place| shown[place]));
    while let Some(place) = frontier.pop() {
        for opening in &active.room(place).openings {
            if let RoomConnection::Room(next) = opening.to
                && !std::mem::replace(&mut shown[next as usize], true)
            {
                frontier.push(next as usize);
            }
        }
    }
    shown
}

/// Returns the pairs of places that overlap at the centre of some sector.
fn overlaps(active: ActiveLayout<'_>, shown: &[bool]) -> Result<BTreeSet<[usize; 2]>, Invalid> {
    let mut columns = Vec::new();
    for place in (0..shown.len()).filter(|&place| shown[place]) {
        for (grid_pos, sector) in active.room(place).sectors() {
            let [low, high] =
                [sector.floor, sector.ceiling].map(|slope| slope.0.into_iter().map(i32::from).sum::<i32>());
            columns.extend((low < high).then_some((grid_pos.to_array(), low, high, place)));
        }
    }
    columns.sort_unstable();
    let mut pairs = BTreeSet::new();
    for (index, &(grid_pos, _, high, place)) in columns.iter().enumerate() {
        let sharing = columns[index + 1..].iter().take_while(|other| other.0 == grid_pos && other.1 < high);
        for (count, &(.., other)) in sharing.enumerate() {
            if count + 2 > MAX_OVERLAPPING_ROOMS {
                return Err(too_many_overlaps(&active.room(place).name));
            }
            pairs.insert([place.min(other), place.max(other)]);
        }
    }
    Ok(pairs)
}

/// Returns the collision layers of each place, which are valid whether or not the level is flipped.
///
/// A room meets every layer except those of the rooms that it overlaps. So a room that it overlaps must not share a
/// layer with any other room near it.
pub(super) fn assign_layers(layout: &LevelLayout, states: &[RoomGraphState]) -> Result<Vec<RoomLayers>, Invalid> {
    let ids = Vec::from_iter(states[0].graph.rooms().map(|room| room.id));
    let room_in_each_state = |place: usize| {
        states.iter().filter_map({
            let id = ids[place];
            move |state| state.graph.room(id)
        })
    };
    let overlapped = |place: usize| -> BTreeSet<usize> {
        let others = states.iter().flat_map(|state| state.graph.overlaps(ids[place]));
        others.map(|other| (other.0 - ids[0].0) as usize).collect()
    };
    let overlapped = Vec::from_iter((0..ids.len()).map(overlapped));
    let extent =
        |place| room_in_each_state(place).map(|room| Extent::from(room.bounds)).fold(Extent::EMPTY, Extent::union);
    let overlapping =
        Vec::from_iter((0..ids.len()).filter(|&place| !overlapped[place].is_empty()).map(|it| (it, extent(it))));

    let mut own = vec![RoomLayers::PLAIN; ids.len()];
    for &(place, extent) in &overlapping {
        // A room's layer must differ from those of rooms near the ones that it overlaps, and of the rooms that its
        // neighbours overlap.
        let reach =
            overlapped[place].iter().map(|&other| overlapping[overlapping.partition_point(|it| it.0 < other)].1);
        let (reach, mut taken) =
            (reach.fold(extent, Extent::union).grown(CONTACT_MARGIN), (RoomLayers::PLAIN << 1) - 1);
        for &(other, _) in overlapping.iter().filter(|(_, other)| other.overlaps(reach)) {
            taken |= overlapped[other].iter().fold(own[other], |taken, &third| taken | own[third]);
        }
        own[place] =
            1_u32.checked_shl(taken.trailing_ones()).ok_or_else(|| too_many_overlaps(&layout.rooms[place].name))?;
    }
    let layers = |place: usize| {
        let mut portals = states.iter().flat_map(|state| state.graph.portals(ids[place]));
        let outdoors = if portals.any(|portal| portal.to == RoomId::OUTDOORS) { 0 } else { RoomLayers::OUTDOORS.own };
        let excluded =
            overlapped[place].iter().fold(RoomLayers::HIDDEN.own | outdoors, |bits, &other| bits | own[other]);
        let is_hidden = room_in_each_state(place).all(|room| room.flags & Room::HIDDEN != 0);
        if is_hidden { RoomLayers::HIDDEN } else { RoomLayers { own: own[place], meets: !excluded } }
    };
    Ok((0..ids.len()).map(layers).collect())
}

fn too_many_overlaps(room: &str) -> Invalid {
    let problem = format!("has over {MAX_OVERLAPPING_ROOMS} overlapping rooms around room \"{room}\"");
    Invalid::new("", problem, "move some of them apart, or join them into larger rooms")
}
