//! Freezes each group of entities that lies wholly outside the live area.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use farfield_shm::wire::EntityId;

use crate::content::Settings;
use crate::state::{
    CellRange, ChunkContents, ChunkEntry, ContactSet, Entities, Entity, FrozenChunk, FrozenEntities, Globals, Joints,
    Player, Removal, pair,
};
use crate::systems::joints;

pub(crate) fn freeze(
    settings: &Settings,
    globals: &mut Globals,
    entities: &mut Entities,
    contacts: &mut ContactSet,
    frozen: &mut FrozenEntities,
) {
    frozen.may_have_candidates |= entities.take_has_new_home();
    if settings.live_radius.is_none() || !frozen.may_have_candidates {
        return;
    }
    let outside: BTreeSet<_> = entities.homes().filter(|&home| !globals.is_live(home, settings)).collect();
    frozen.may_have_candidates = !outside.is_empty();

    let mut candidates: BTreeSet<_> = outside.iter().flat_map(|&home| entities.at_home(home)).collect();
    let mut chunks = BTreeMap::<CellRange, Vec<EntityId>>::new();
    while let Some(candidate) = candidates.pop_first() {
        let (group, cells) = connected_group(settings, globals, entities, contacts, candidate);
        group.iter().for_each(|member| _ = candidates.remove(member));
        if let Some(cells) = cells.filter(|cells| outside.contains(cells) || !globals.is_live(*cells, settings)) {
            chunks.entry(cells).or_default().extend(group);
        }
    }
    let players: BTreeSet<_> = globals.players.values().filter_map(Player::entity).collect();
    for (cells, members) in chunks {
        let mut contents = take_contents(&mut globals.joints, entities, contacts, &members);
        let is_tracked = |it: &&Entity| it.name.is_some() || it.kind.blueprint.is_sun() || players.contains(&it.id);
        contents.entities.iter().filter(is_tracked).for_each(|entity| frozen.track(entity.clone()));
        drop_unchanged_generated(frozen, cells, &mut contents);
        if !contents.entities.is_empty() {
            let chunk = FrozenChunk::new(cells, contents, &frozen.residency);
            frozen.insert(ChunkEntry { chunk, since: globals.tick });
        }
    }
}

/// Finds the entities that joints and contacts between moving bodies connect to `first`, and the cells that hold them.
/// The search gives up, and returns no cells, once it finds a member that must stay live.
fn connected_group(
    settings: &Settings,
    globals: &Globals,
    entities: &Entities,
    contacts: &ContactSet,
    first: EntityId,
) -> (BTreeSet<EntityId>, Option<CellRange>) {
    let is_movable = |id| entities.get(id).is_some_and(Entity::is_movable);
    let (mut group, mut frontier, mut cells) = (BTreeSet::from([first]), vec![first], None::<CellRange>);
    while let Some(id) = frontier.pop() {
        let Some(home) = entities.live_entity(id).map(|live| live.home) else { continue };
        // A space can't follow a hull that has left memory.
        let is_hull = globals.spaces.attached_to(id).is_some();
        if is_hull || (cells.is_some_and(|cells| !cells.contains(home)) && globals.is_live(home, settings)) {
            return (group, None);
        }
        cells = Some(cells.map_or(home, |cells| cells.union(home)));
        let touched =
            contacts.of(id).filter(|&(other, sensor)| sensor.is_none() && is_movable(id) && is_movable(other));
        let jointed = globals.joints.of(id).flat_map(|(_, joint)| joint.ends());
        frontier.extend(touched.map(|(other, _)| other).chain(jointed).filter(|&other| group.insert(other)));
    }
    (group, cells)
}

/// Takes entities out of the live tables, with their joints and contacts.
fn take_contents(
    table: &mut Arc<Joints>,
    entities: &mut Entities,
    contacts: &mut ContactSet,
    ids: &[EntityId],
) -> ChunkContents {
    let mut contents = ChunkContents::default();
    for &id in ids {
        contents.joints.extend(joints::take_all(table, entities, id));
        let Some(entity) = entities.remove(id, Removal::Frozen) else { continue };
        if entity.is_movable() {
            // The bodies still touch, so there are no events.
            let touched: Vec<_> = contacts.of(id).map(|(other, sensor)| (pair(id, other), sensor)).collect();
            touched.iter().for_each(|&(pair, _)| _ = contacts.remove(pair));
            contents.touching.extend(touched);
        }
        contents.entities.push(entity);
    }
    contents
}

/// Drops a cell's generated entities if they are just as they would be generated again, so that they are never stored.
fn drop_unchanged_generated(frozen: &mut FrozenEntities, cells: CellRange, contents: &mut ChunkContents) {
    let Some(record) = frozen.index().record(cells) else { return };
    let procgen = frozen.procgen(cells.space).clone();
    let is_needed =
        |id| frozen.tracked(id).is_some() || contents.joints.iter().any(|(_, joint)| joint.ends().any(|end| end == id));
    let generated = || contents.entities.iter().filter(|entity| procgen.made(entity.id));
    if Entity::digest_of_all(generated()) == record.digest && !generated().any(|entity| is_needed(entity.id)) {
        // A region that still has a claim here will ask for them again at once.
        procgen.put_back(cells.min, contents.entities.extract_if(.., |entity| procgen.made(entity.id)).collect());
        contents.touching.retain(|&((a, b), _)| !procgen.made(a) && !procgen.made(b));
        frozen.set_instantiated(cells.space, cells.min, None);
    }
}
