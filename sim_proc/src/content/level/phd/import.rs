//! Converting a `.phd` file to a layout and its entities.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use farfield_shm::coords::Convention;
use farfield_shm::wire::BlobId;
use glam::{DVec3, IVec2, Vec3};

use super::cursor::{PhdRecord, native};
use super::file::PhdSections;
use super::meshes::{BRIGHTEST, PhdMeshBuilder, brightness};
use crate::content::level::description::LevelDraft;
use crate::content::level::layout::grid_pos_of;
use crate::content::level::room_materials::{solid_model, water_model};
use crate::content::level::room_mesher::{FaceKind, RoomMesher};
use crate::content::{Body, Extent, Invalid, Library, Light, Spawn};

/// The flag bits of a kind of static mesh.
const NOT_SOLID: u16 = 1;
const VISIBLE: u16 = 1 << 1;

pub(in crate::content) fn read_phd(bytes: &[u8], library: &Library) -> Result<LevelDraft, Invalid> {
    let file = PhdSections::parse(bytes)?;
    let mut draft = LevelDraft { layout: file.layout()?, ..LevelDraft::default() };
    let (mesher, mut mesh_builder) = (RoomMesher::new(&draft.layout, true), PhdMeshBuilder::new(&file, library));
    let kinds: HashMap<u32, PhdRecord<'_>> = file.static_kinds.rows().map(|kind| (kind.u32(0), kind)).collect();
    let (level_quads, mut models, mut unknown) = (level_quads(&file), HashMap::new(), 0);
    for (index, record) in file.rooms.iter().enumerate() {
        let (mut faces, anchor) = (mesher.shell(index).faces, draft.layout.rooms[index].anchor());
        // Water gets a surface only where the file has none of its own.
        faces.retain(|face| {
            face.kind != FaceKind::Water || !level_quads.contains(&(face.grid_pos, face.corners[0].y.to_bits()))
        });
        let drawn = [mesh_builder.room(record, anchor)?, water_model(&faces, anchor, library)];
        let mut spawns =
            Vec::from_iter(drawn.into_iter().flatten().map(|it| Spawn::model(it).body(Body::None).at(anchor)));
        spawns.extend(solid_model(&faces, anchor, library).map(|solid| Spawn::model(solid).invisible().at(anchor)));
        spawns.extend(record.lights.rows().filter_map(light));
        for placed in record.statics.rows() {
            let Some(&kind) = kinds.get(&placed.u16(16).into()) else {
                unknown += 1;
                continue;
            };
            let model = match models.entry(kind.index(4)) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => *new.insert(mesh_builder.mesh(file.mesh_pointers.named(
                    kind.index(4),
                    "mesh",
                    kind.offset + 4,
                )?)?),
            };
            spawns.extend(static_mesh(placed, kind, model, record.ambient));
        }
        draft.fixtures.extend(spawns.into_iter().map(|spawn| (Some(index), spawn)));
    }

    let start = draft.layout.start;
    draft.ambient = Some(BRIGHTEST * brightness(file.rooms[start.map_or(0, |start| start.room)].ambient));
    let left_out = [
        (file.entities.len() - usize::from(start.is_some()), "entities, such as doors and creatures, are left out"),
        (file.rooms.iter().map(|room| room.sprites.len()).sum(), "sprites are left out"),
        (unknown, "static meshes of kinds that the file lacks are left out"),
    ];
    draft.warnings.extend(left_out.iter().filter(|it| it.0 > 0).map(|(count, what)| format!("{count} of its {what}")));
    draft.warnings.extend(start.is_none().then(|| "it has no start for the player".to_owned()));
    Ok(draft)
}

/// Returns the grid position and the height's bits of every horizontal quad.
fn level_quads(file: &PhdSections<'_>) -> HashSet<(IVec2, u64)> {
    let quads = file.rooms.iter().flat_map(|room| room.faces[0].rows().map(move |quad| (room, quad)));
    let extents = quads.map(|(room, quad)| {
        let corners = [0, 2, 4, 6].into_iter().filter_map(|at| room.vertices.get(quad.index(at)));
        Extent::of(corners.map(|corner| room.origin() + corner.short_vector(0)))
    });
    extents.filter(|it| it.min.y == it.max.y).map(|it| (grid_pos_of(it.centre()).0, it.min.y.to_bits())).collect()
}

/// Converts a light. The file's lights are at half strength at their reach, and the result matches them there.
fn light(row: PhdRecord<'_>) -> Option<Spawn> {
    let reach = Convention::Sector.to_native().length(row.i32(14).into()) as f32;
    let color = Vec3::splat(f32::from(row.i16(12)) / 8192.0 * reach * reach / 8.0);
    (reach > 0.0 && color.x > 0.0).then(|| Spawn::light(Light::point(color, 2.0 * reach)).at(row.point(0)))
}

/// Returns the visible model and the box collider of a static mesh.
fn static_mesh(
    placed: PhdRecord<'_>,
    kind: PhdRecord<'_>,
    model: Option<BlobId>,
    ambient: i16,
) -> impl Iterator<Item = Spawn> {
    let turn = Convention::Sector.rotation_from_ypr(placed.i16(12).into(), 0.0, 0.0);
    let (position, rotation) = (placed.point(0), Convention::Sector.to_native().rotation(turn));
    let shade = Some(placed.i16(14)).filter(|&shade| shade >= 0).unwrap_or(ambient);
    let drawn = model.filter(|_| kind.u16(30) & VISIBLE != 0).map(|model| {
        let spawn = Spawn::model(model).body(Body::None).colored(Vec3::splat(brightness(shade)));
        spawn.asset(format!("static/{}", kind.u32(0))).at(position)
    });
    let extent = Extent::of([18, 20].map(|end| native([0, 4, 8].map(|axis| kind.i16(end + axis).into()))));
    let is_solid = kind.u16(30) & NOT_SOLID == 0 && extent.size().cmpgt(DVec3::ZERO).all();
    let solid = is_solid.then(|| Spawn::cuboid(extent.size()).invisible().at(position + rotation * extent.centre()));
    drawn.into_iter().chain(solid).map(move |spawn| spawn.rotated(rotation))
}
