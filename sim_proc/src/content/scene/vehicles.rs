//! The checks on vehicles and water that span a scene's entities.

use std::collections::BTreeMap;

use super::description::Scene;
use crate::content::error::at_most;
use crate::content::{Equipment, Invalid, Joint, Spawn};
use crate::limits::MAX_WATER_BOXES;

fn equipment_of(spawn: &Spawn) -> Option<&Equipment> {
    spawn.blueprint.equipment.as_deref()
}

impl Scene {
    pub(super) fn validate_water_count(&self) -> Result<(), Invalid> {
        let boxes = self.placements.iter().filter(|it| it.spawn.blueprint.water.is_some()).map(|it| it.copies());
        at_most("entity", boxes.fold(0, u64::saturating_add), MAX_WATER_BOXES as u64, "boxes of water")
    }

    /// Refuses an engine that no tank feeds. A template's may yet be welded to one.
    pub(super) fn validate_engines(&self) -> Result<(), Invalid> {
        let lacks_tank = |spawn| equipment_of(spawn).filter(|it| it.burns_fuel() && it.tank.is_none());
        if let Some(equipment) = self.player.as_ref().and_then(lacks_tank) {
            return Err(equipment.missing_tank().under("player"));
        }
        for (index, scatter) in self.scatters.iter().enumerate() {
            if let Some(equipment) = scatter.kinds().find_map(lacks_tank) {
                return Err(equipment.missing_tank().under(format_args!("scatter[{index}].entity")));
            }
        }
        let mut fed = None;
        for (index, placement) in self.placements.iter().enumerate() {
            let Some(equipment) = lacks_tank(&placement.spawn) else { continue };
            let name = placement.spawn.name.as_deref().filter(|_| placement.repeat.is_none());
            if name.is_none_or(|name| fed.get_or_insert_with(|| self.fed_parts()).binary_search(&name).is_err()) {
                return Err(equipment.missing_tank().under(format_args!("entity[{index}]")));
            }
        }
        Ok(())
    }

    /// The sorted names of the entities that welds carry fuel to.
    fn fed_parts(&self) -> Vec<&str> {
        let unrepeated = self.placements.iter().filter(|placement| placement.repeat.is_none()).map(|it| &it.spawn);
        let named = BTreeMap::from_iter(unrepeated.filter_map(|spawn| Some((spawn.name.as_deref()?, spawn))));
        let seals = |own: &Spawn, other: &Spawn| {
            let position = own.rotation.inverse() * (other.position - own.position);
            equipment_of(own).is_some_and(|equipment| equipment.seals_weld(equipment_of(other), position))
        };
        let mut pipes = BTreeMap::<&str, Vec<&str>>::new();
        let welds = self.joints.iter().filter(|joint| joint.spec.joint == Joint::Fixed);
        for (a, b) in welds.filter_map(|joint| Some((joint.entity.as_str(), joint.base.as_deref()?))) {
            if !seals(named[a], named[b]) && !seals(named[b], named[a]) {
                [(a, b), (b, a)].into_iter().for_each(|(from, to)| pipes.entry(from).or_default().push(to));
            }
        }
        let tanks = named.iter().filter(|(_, spawn)| equipment_of(spawn).is_some_and(|it| it.tank.is_some()));
        let (mut fed, mut next) = (Vec::from_iter(tanks.map(|(&name, _)| name)), 0);
        while let Some(name) = fed.get(next) {
            fed.extend(pipes.remove(name).unwrap_or_default());
            next += 1;
        }
        fed.sort_unstable();
        fed
    }
}
