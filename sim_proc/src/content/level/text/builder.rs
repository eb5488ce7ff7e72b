//! Building a level's entities and portals from its rooms' maps.

use std::collections::{BTreeMap, HashMap};

use glam::{DVec3, IVec2, Vec3};

use super::connections::connect_rooms;
use super::legend::LegendEntry;
use crate::content::error::{at_most, suggest};
use crate::content::level::description::LevelDraft;
use crate::content::level::layout::{CLICK, GridSquare, PlayerStart};
use crate::content::level::outer_walls::exterior;
use crate::content::level::room_materials::{RoomMaterials, water_model};
use crate::content::level::room_mesher::{FaceKind, RoomFace, RoomMesher};
use crate::content::{Body, Invalid, Library, Spawn};
use crate::limits::{MAX_COPIED_POINTS, MAX_LEVEL_FIXTURES};

/// The colours and ambient light of a room. A level's style applies to its exterior, and is its rooms' default.
#[derive(Clone, Copy)]
pub(in crate::content) struct RoomStyle {
    pub walls: Vec3,
    pub floor: Vec3,
    pub ambient: f32,
}

/// What a room's table gives besides its grid.
pub(in crate::content) struct RoomDetails<'a> {
    pub style: RoomStyle,
    /// The grid position of the map's first character.
    pub at: IVec2,
    /// The legend entries that have a colour, a start or an entity, by grid position.
    pub marks: HashMap<IVec2, LegendEntry<'a>>,
}

impl RoomStyle {
    fn color(&self, face: &RoomFace) -> Vec3 {
        if matches!(face.kind, FaceKind::Wall | FaceKind::Ceiling) { self.walls } else { self.floor }
    }
}

/// Connects the rooms, and adds the start and the entities that their maps mark.
pub(in crate::content) fn connect_and_populate(
    draft: &mut LevelDraft,
    details: &[RoomDetails<'_>],
    templates: &BTreeMap<String, Spawn>,
    library: &Library,
) -> Result<(), Invalid> {
    let placed =
        |(index, grid_pos, error): (usize, IVec2, Invalid)| in_room(index)(in_map(error, grid_pos - details[index].at));
    check_puts(details, templates)?;
    connect_rooms(&mut draft.layout).map_err(placed)?;
    for (index, details) in details.iter().enumerate() {
        place_marked_entities(draft, index, details, templates, library)
            .map_err(|(grid_pos, error)| placed((index, grid_pos, error)))?;
    }
    Ok(())
}

/// Returns a function that puts an error under the room with this index.
pub(in crate::content) fn in_room(index: usize) -> impl Fn(Invalid) -> Invalid {
    move |error| error.under(format_args!("room[{index}]"))
}

/// Locates an error at a column and row of a room's map.
pub(in crate::content) fn in_map(error: Invalid, place: IVec2) -> Invalid {
    let problem = format!("has a character in row {}, column {} that {}", place.y + 1, place.x + 1, error.problem);
    Invalid::new("map", problem, error.cure)
}

/// Checks the entities that the maps place against the limits, before any template is copied.
fn check_puts(details: &[RoomDetails<'_>], templates: &BTreeMap<String, Spawn>) -> Result<(), Invalid> {
    let puts = details.iter().flat_map(|room| room.marks.values()).filter_map(|key| templates.get(key.put?));
    at_most("", puts.clone().count(), MAX_LEVEL_FIXTURES, "entities in its maps")?;
    at_most("", puts.map(Spawn::points).sum(), MAX_COPIED_POINTS, "points and triangles in the shapes that it puts")
}

/// Places the start and the entities that a room's map marks.
fn place_marked_entities(
    draft: &mut LevelDraft,
    room: usize,
    details: &RoomDetails<'_>,
    templates: &BTreeMap<String, Spawn>,
    library: &Library,
) -> Result<(), (IVec2, Invalid)> {
    for (grid_pos, square) in draft.layout.rooms[room].squares() {
        let (Some(key), GridSquare::Open(sector)) = (details.marks.get(&grid_pos), square) else { continue };
        let (position, error) =
            (sector.floor.middle(grid_pos), |problem, help| (grid_pos, Invalid::new("", problem, help)));
        if key.start.is_some_and(|yaw| draft.layout.start.replace(PlayerStart { room, position, yaw }).is_some()) {
            return Err(error("is a second start".to_owned(), "keep one".to_owned()));
        }
        let Some(name) = key.put else { continue };
        let Some(template) = templates.get(name) else {
            let help = suggest(name, &Vec::from_iter(templates.keys().map(String::as_str)));
            return Err(error(format!("puts \"{name:.60}\", and there is no such template"), help));
        };
        let extent = template.extent(library).map_err(|error| (grid_pos, error))?;
        let lift = key.lift * CLICK - if extent.is_empty() { 0.0 } else { extent.min.y };
        draft.fixtures.push((Some(room), template.clone().at(template.position + position + DVec3::Y * lift)));
    }
    Ok(())
}

/// Generates the portals, and the entities for the rooms' walls and water and for the level's exterior.
pub(in crate::content) fn build_meshes(
    draft: &mut LevelDraft,
    details: &[RoomDetails<'_>],
    (outside, base): (RoomStyle, Option<i16>),
    library: &Library,
) {
    let (mesher, materials, mut openings) =
        (RoomMesher::new(&draft.layout, false), RoomMaterials::new(library), Vec::new());
    for (room, RoomDetails { style, marks, .. }) in details.iter().enumerate() {
        let (shell, anchor) = (mesher.shell(room), draft.layout.rooms[room].anchor());
        let own = |face: &RoomFace| marks.get(&face.grid_pos)?.color.filter(|_| face.kind == FaceKind::Floor);
        let solid = shell.faces.iter().filter(|face| face.kind != FaceKind::Water);
        let solid =
            materials.model(solid, anchor, style.ambient, |face| own(face).unwrap_or_else(|| style.color(face)));
        let water = water_model(&shell.faces, anchor, library).map(|model| Spawn::model(model).body(Body::None));
        draft.fixtures.extend(solid.map(Spawn::model).into_iter().chain(water).map(|it| (Some(room), it.at(anchor))));
        openings.push(shell.openings());
    }
    draft.layout.rooms.iter_mut().zip(openings).for_each(|(room, openings)| room.openings = openings);
    let anchor = draft.layout.rooms[0].anchor();
    let model = materials.model(exterior(&draft.layout, base).iter(), anchor, 1.0, |face| outside.color(face));
    draft.fixtures.extend(model.map(|model| (None, Spawn::model(model).at(anchor))));
}
