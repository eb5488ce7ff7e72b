//! Works out which parts make up a vehicle, which of them share fuel, and the shape of the whole.

use std::borrow::Cow;
use std::sync::Arc;

use farfield_shm::wire::EntityId;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::content::{Equipment, Extent, Joint};
use crate::physics::Pose;
use crate::physics::loads::DragModel;
use crate::state::{Entities, FittedPart, Joints, LiveEntity, VehicleLayout};
use crate::systems::assemblies;
use crate::systems::fluids::Hull;

/// An entity's equipment, with what its `craft` adds for the mass that it now has.
pub(crate) fn equipment_of(live: &LiveEntity) -> Cow<'_, Equipment> {
    let mut equipment = live.entity.equipment().map_or_else(Cow::default, Cow::Borrowed);
    live.entity.kind.blueprint.craft.inspect(|craft| craft.fit(equipment.to_mut(), &live.mass_properties()));
    equipment
}

/// The vehicle that a live entity is a part of.
pub(crate) fn layout_of(entities: &Entities, joints: &Joints, id: EntityId) -> Arc<VehicleLayout> {
    if !entities.get(id).is_some_and(|it| it.is_dynamic()) || !assemblies::has_weld(joints, id) {
        return build(entities, joints, vec![(id, Pose::default())], 0).into();
    }
    entities.layouts.get(id, joints.weld_digest()).unwrap_or_else(|| {
        let parts = assemblies::weld_group(entities, joints, id).parts;
        let welds = parts.iter().flat_map(|&(part, _)| joints.of(part)).filter(|(_, it)| it.joint == Joint::Fixed);
        // A weld's ends and frames never change, so its id stands for them.
        let digest =
            xxh3_64(bytemuck::cast_slice(&Vec::from_iter(welds.map(|(weld, _)| weld.0).chain([parts[0].0.0]))));
        entities.layouts.insert(digest, || {
            build(entities, joints, assemblies::weld_group(entities, joints, parts[0].0).parts, digest)
        })
    })
}

fn build(entities: &Entities, joints: &Joints, members: Vec<(EntityId, Pose)>, digest: u64) -> VehicleLayout {
    let pose_of = |id| members.binary_search_by_key(&id, |it| it.0).ok().map(|index| members[index].1);
    let equipment = |id| entities.get(id)?.equipment();
    let seals = |own: EntityId, other: EntityId| {
        let position = pose_of(own).zip(pose_of(other)).map(|(own, other)| own.to_local(other.position));
        position.is_none_or(|position| equipment(own).is_some_and(|it| it.seals_weld(equipment(other), position)))
    };
    let (mut feed_of, mut feeds, mut fitted) = (FxHashMap::default(), 0, Vec::new());
    for &(id, _) in members.iter().filter(|(id, _)| entities.get(*id).is_some_and(|it| it.is_fitted())) {
        let mut frontier = Vec::from_iter((members.len() > 1 && !feed_of.contains_key(&id)).then_some(id));
        while let Some(part) = frontier.pop() {
            let welded = joints.of(part).filter(|(_, it)| it.joint == Joint::Fixed).flat_map(|(_, weld)| weld.ends());
            let piped = welded.filter(|&other| other == part || !(seals(part, other) || seals(other, part)));
            frontier.extend(piped.filter(|&other| feed_of.insert(other, feeds).is_none()));
        }
        let feed = feed_of.get(&id).copied().unwrap_or(feeds);
        fitted.push(FittedPart { id, feed });
        feeds = feeds.max(feed + 1);
    }
    VehicleLayout { members, fitted, feeds, digest, drag: Default::default() }
}

/// A vehicle as air and water act on it, in the axes of its first member.
pub(crate) fn hull_of<'a>(entities: &'a Entities, layout: &VehicleLayout) -> Hull<'a> {
    let members = layout.members.iter().filter_map(|&(id, pose)| Some((entities.live_entity(id)?, pose)));
    let parts = Vec::from_iter(members.clone().map(|(live, pose)| (&live.entity, pose)));
    if let [(only, _)] = parts[..] {
        let (drag, area) = (*only.kind.drag(), only.kind.blueprint.drag_area);
        let drag = area.map_or(drag, |area| drag.with_area(area, drag.centre)).scaled(only.scale);
        return Hull::new(parts, drag, area.is_some());
    }
    let drag = layout.drag.get_or_init(|| {
        let solids = members.clone().filter_map(|(live, pose)| Some((live, (live.solid.as_ref()?, pose))));
        let bounds = solids.clone().fold(Extent::EMPTY, |all, (_, (solid, pose))| all.union(pose.place(solid.bounds)));
        let shaped = solids.filter(|(live, _)| live.entity.kind.blueprint.drag_area.is_none()).map(|it| it.1);
        let mut drag = DragModel::of(&Vec::from_iter(shaped), bounds);
        for (LiveEntity { entity, .. }, pose) in members.clone() {
            let centre = pose.to_space(entity.kind.mass.centre_of_mass * entity.scale);
            entity.kind.blueprint.drag_area.inspect(|&area| drag.add_area(area, centre));
        }
        drag
    });
    Hull::new(parts, *drag, false)
}
