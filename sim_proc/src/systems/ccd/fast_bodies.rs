//! Chooses the bodies that are given paths, and those of them that must look ahead.

use std::collections::{BTreeMap, BTreeSet};

use farfield_shm::wire::EntityId;

use super::Ccd;
use super::fast_assemblies::FastAssemblies;
use super::path::{FAST_SPEED, SweptPath};
use super::path_index::PathIndex;
use super::paths::Paths;
use crate::state::{Entity, Halt};
use crate::systems::{assemblies, frames};

/// The paths of the bodies that are fast or `passed`, with those of them that could tunnel, unless none could.
pub(super) fn paths(
    ccd: &mut Ccd<'_>,
    passed: &BTreeSet<EntityId>,
) -> Result<Option<(Paths, BTreeSet<EntityId>)>, Halt> {
    let (mut all, mut swept, mut assemblies) = (BTreeMap::new(), BTreeSet::new(), FastAssemblies::default());
    let mut add = |ccd: &Ccd<'_>, all: &mut BTreeMap<_, _>, id| {
        let speed = ccd.entities.get(id).map_or(0.0, |entity| speed_of(ccd, entity, passed));
        if let Some(path) = (speed > FAST_SPEED && !all.contains_key(&id)).then(|| SweptPath::of(ccd, id)).flatten() {
            let is_solid = path.has_collider || ccd.globals.spaces.attached_to(id).is_some();
            swept.extend((is_solid && path.could_tunnel(speed, ccd.seconds())).then_some(id));
            all.insert(id, path);
        }
    };
    let changed = ccd.entities.changes.physics.bodies();
    for id in ccd.regions.faster_than(FAST_SPEED).chain(changed).chain(ccd.regions.guests.iter().chain(passed).copied())
    {
        let entity = (!assemblies.has(id)).then(|| ccd.entities.get(id)).flatten();
        match entity.filter(|entity| speed_of(ccd, entity, passed) > FAST_SPEED) {
            Some(entity) if entity.is_dynamic() && assemblies::has_weld(&ccd.globals.joints, id) => {
                assemblies.add(ccd, id, passed).into_iter().for_each(|part| add(ccd, &mut all, part));
            }
            Some(_) => add(ccd, &mut all, id),
            None => {}
        }
    }

    let (index, has_envelopes) = (PathIndex::new(ccd, std::iter::empty()), assemblies.envelopes().next().is_some());
    let mut paths = Paths { all, assemblies, index };
    let mut is_indexed = false;
    if has_envelopes {
        paths.rebuild_index(ccd);
        let parts = paths.open_threatened_assemblies(ccd)?;
        is_indexed = parts.is_empty();
        parts.into_iter().for_each(|part| add(ccd, &mut paths.all, part));
    }
    if !is_indexed && !swept.is_empty() {
        paths.rebuild_index(ccd);
    }
    Ok((!swept.is_empty()).then_some((paths, swept)))
}

/// The speed at which an entity may meet something.
fn speed_of(ccd: &Ccd<'_>, entity: &Entity, passed: &BTreeSet<EntityId>) -> f64 {
    if passed.contains(&entity.id) {
        return f64::INFINITY;
    }
    let (spaces, entities, own) = (&ccd.globals.spaces, &*ccd.entities, entity.motion.velocity);
    // What is aboard a sealed hull can hit nothing outside before that does.
    let is_exposed = frames::coupled_hull(spaces, entities, entity.space)
        .is_some_and(|hull| !frames::is_sealed(entities, hull.entity.id));
    let in_frame = is_exposed.then(|| spaces.relate(entity.space, frames::home_frame(spaces, entities, entity.space)));
    in_frame.map_or(0.0, |it| it.velocity_at(entity.position(), own).length()).max(own.length())
}
