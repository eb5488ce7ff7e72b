//! From a layout to the blob of its rooms, and to the layers that keep overlapping rooms apart.

use std::collections::BTreeSet;

use farfield_shm::wire::{BlobId, Bounds, ContainerKind, Encoder, Overlap, Portal, Room, RoomBox, RoomGraph, RoomId};
use serde::{Deserialize, Serialize};

use super::block::{Block, merged};
use super::layout::{Arranged, Layout, Link};
use crate::content::{Extent, Invalid, Library};
use crate::limits::MAX_OVERLAPPING_ROOMS;

/// Metres between two rooms beyond which nothing in one is taken to touch anything in the other.
const NEARNESS: f64 = 4.0;

/// Which solids can touch: those of which each is in a layer that the other meets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct RoomLayers {
    /// One bit.
    pub own: u32,
    pub meets: u32,
}

impl RoomLayers {
    pub const OUTDOORS: Self = Self { own: 1, meets: !Self::HIDDEN.own };
    const HIDDEN: Self = Self { own: 1 << 1, meets: 1 << 1 };
    /// The layer of every room that overlaps none. The rest share the bits above it.
    const PLAIN: u32 = 1 << 2;

    pub fn meet(self, other: Self) -> bool {
        self.own & other.meets != 0 && other.own & self.meets != 0
    }

    pub fn is_hidden(self) -> bool {
        self == Self::HIDDEN
    }
}

/// A level with its alternates swapped in or not.
#[derive(Debug)]
pub(super) struct Survey {
    /// As [`Layout::contents`].
    pub contents: Vec<usize>,
    pub graph: RoomGraph,
    pub blob: BlobId,
}

impl Survey {
    /// Surveys a level whose rooms have ids from `first` up, and adds its blob to the library.
    pub fn new(layout: &Layout, first: u32, is_flipped: bool, library: &Library) -> Result<Self, Invalid> {
        let contents = layout.contents(is_flipped);
        let arranged = Arranged { layout, contents: &contents };
        let (id, shown) = (|place: usize| RoomId(first + place as u32), shown(arranged));
        let (mut rooms, mut boxes, mut portals) = (Vec::new(), Vec::new(), Vec::new());
        for (place, &is_shown) in shown.iter().enumerate() {
            let (plan, room, start) = (arranged.room(place), id(place), boxes.len());
            let air =
                plan.sectors().map(|(spot, it)| ((), Block::column(spot, it.floor.lowest(), it.ceiling.highest())));
            boxes.extend(merged(air.collect()).into_iter().map(|((), block)| RoomBox { room, bounds: block.bounds() }));
            let bounds = boxes[start..].iter().map(|part| part.bounds).reduce(Bounds::union).unwrap_or_default();
            rooms.push(Room { id: room, flags: if is_shown { 0 } else { Room::HIDDEN }, bounds });
            for opening in &plan.openings {
                let (normal, bounds) = (opening.normal, Bounds { min: opening.min, max: opening.max });
                let to = if let Link::Room(to) = opening.to { id(to as usize) } else { RoomId::OUTDOORS };
                portals.push(Portal { from: room, to, normal, bounds });
                if to == RoomId::OUTDOORS && is_shown {
                    portals.push(Portal { from: to, to: room, normal: -normal, bounds });
                }
            }
        }
        let overlaps =
            Vec::from_iter(overlaps(arranged, &shown)?.into_iter().map(|pair| Overlap { rooms: pair.map(id) }));
        let mut encoder = Encoder::new(ContainerKind::ROOMS, 4);
        let bytes = encoder.section(&rooms).section(&portals).section(&boxes).section(&overlaps).finish();
        let graph = RoomGraph::parse(bytes).expect("a layout's links were checked as it was read");
        Ok(Self { blob: library.add(bytes), graph, contents })
    }
}

/// Whether each place is in use: it is no room's alternate, or one can start there or get there.
fn shown(arranged: Arranged<'_>) -> Vec<bool> {
    let mut shown = vec![true; arranged.contents.len()];
    arranged.layout.alternates.iter().for_each(|&[_, alternate]| shown[alternate] = false);
    arranged.layout.start.iter().for_each(|start| shown[start.room] = true);
    let mut frontier = Vec::from_iter((0..shown.len()).filter(|&place| shown[place]));
    while let Some(place) = frontier.pop() {
        for opening in &arranged.room(place).openings {
            if let Link::Room(next) = opening.to
                && !std::mem::replace(&mut shown[next as usize], true)
            {
                frontier.push(next as usize);
            }
        }
    }
    shown
}

/// The pairs of places that both have air at the middle of some sector.
fn overlaps(arranged: Arranged<'_>, shown: &[bool]) -> Result<BTreeSet<[usize; 2]>, Invalid> {
    let mut columns = Vec::new();
    for place in (0..shown.len()).filter(|&place| shown[place]) {
        for (spot, sector) in arranged.room(place).sectors() {
            let [low, high] =
                [sector.floor, sector.ceiling].map(|slope| slope.0.into_iter().map(i32::from).sum::<i32>());
            columns.extend((low < high).then_some((spot.to_array(), low, high, place)));
        }
    }
    columns.sort_unstable();
    let mut pairs = BTreeSet::new();
    for (index, &(spot, _, high, place)) in columns.iter().enumerate() {
        let sharing = columns[index + 1..].iter().take_while(|other| other.0 == spot && other.1 < high);
        for (count, &(.., other)) in sharing.enumerate() {
            if count + 2 > MAX_OVERLAPPING_ROOMS {
                return Err(too_tangled(&arranged.room(place).name));
            }
            pairs.insert([place.min(other), place.max(other)]);
        }
    }
    Ok(pairs)
}

/// The layers of each place, which hold whichever way the alternates are.
///
/// A room meets every layer but those of the rooms that it overlaps. So a room that it overlaps
/// must not share a layer with any other that is near it.
pub(super) fn layers(layout: &Layout, surveys: &[Survey]) -> Result<Vec<RoomLayers>, Invalid> {
    let ids = Vec::from_iter(surveys[0].graph.rooms().map(|room| room.id));
    let states = |place: usize| {
        surveys.iter().filter_map({
            let id = ids[place];
            move |survey| survey.graph.room(id)
        })
    };
    let overlapped = |place: usize| -> BTreeSet<usize> {
        let others = surveys.iter().flat_map(|survey| survey.graph.overlaps(ids[place]));
        others.map(|other| (other.0 - ids[0].0) as usize).collect()
    };
    let overlapped = Vec::from_iter((0..ids.len()).map(overlapped));
    let extent = |place| states(place).map(|room| Extent::from(room.bounds)).fold(Extent::EMPTY, Extent::union);
    let tangled =
        Vec::from_iter((0..ids.len()).filter(|&place| !overlapped[place].is_empty()).map(|it| (it, extent(it))));

    let mut own = vec![RoomLayers::PLAIN; ids.len()];
    for &(place, extent) in &tangled {
        // It must differ from the rooms near those that it overlaps, and from what rooms near it overlap.
        let reach = overlapped[place].iter().map(|&other| tangled[tangled.partition_point(|it| it.0 < other)].1);
        let (reach, mut taken) = (reach.fold(extent, Extent::union).grown(NEARNESS), (RoomLayers::PLAIN << 1) - 1);
        for &(other, _) in tangled.iter().filter(|(_, other)| other.overlaps(reach)) {
            taken |= overlapped[other].iter().fold(own[other], |taken, &third| taken | own[third]);
        }
        own[place] = 1_u32.checked_shl(taken.trailing_ones()).ok_or_else(|| too_tangled(&layout.rooms[place].name))?;
    }
    let layers = |place: usize| {
        let mut portals = surveys.iter().flat_map(|survey| survey.graph.portals(ids[place]));
        let outdoors = if portals.any(|portal| portal.to == RoomId::OUTDOORS) { 0 } else { RoomLayers::OUTDOORS.own };
        let shunned =
            overlapped[place].iter().fold(RoomLayers::HIDDEN.own | outdoors, |bits, &other| bits | own[other]);
        let is_hidden = states(place).all(|room| room.flags & Room::HIDDEN != 0);
        if is_hidden { RoomLayers::HIDDEN } else { RoomLayers { own: own[place], meets: !shunned } }
    };
    Ok((0..ids.len()).map(layers).collect())
}

fn too_tangled(room: &str) -> Invalid {
    let problem = format!("has over {MAX_OVERLAPPING_ROOMS} overlapping rooms around room \"{room}\"");
    Invalid::new("", problem, "move some of them apart, or join them into larger rooms")
}
