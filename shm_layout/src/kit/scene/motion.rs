//! How each moving thing got from one tick to the next.
//!
//! Poses are matched by id and subtracted as cell plus offset, so crossing a cell's edge is a step
//! like any other. So is a change of space: the earlier pose is first taken into the later space.
//! What has jumped, or is new, stands at its later pose throughout.

use std::collections::HashMap;

use glam::{DVec3, Quat, Vec3};

use super::{Backend, Place, Snapshot, Tick};
use crate::coords::{Cell, SpaceId};
use crate::wire::{Bounds, EntityId, Group, Instance, Light, Spaces};

/// An instance's earlier pose.
#[derive(Clone, Copy, Debug)]
pub struct Earlier {
    /// Metres from its later position.
    pub back: DVec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

/// The earlier state of everything that moves in the later of two ticks, in the later one's order.
#[derive(Debug, Default)]
pub struct Motion {
    /// `None` for what stands still, has jumped or is new.
    pub instances: Vec<Option<Earlier>>,
    /// Holds each group all the way, from its cell's corner.
    pub sweeps: Vec<Bounds>,
    /// Each light's metres back to its earlier position, and its earlier direction.
    pub lights: Vec<(DVec3, Vec3)>,
    /// The spaces of both ticks, as they lay at the earlier.
    pub spaces: Spaces,
}

impl Motion {
    pub fn between<B: Backend>(&mut self, earlier: &Tick, snapshot: &Snapshot<B>) {
        let later = &*snapshot.tick;
        self.spaces.interpolate(&earlier.spaces, &later.spaces, 0.0);
        let reach = |bounds: Bounds| bounds.min.abs().max(bounds.max.abs()).length();
        let reaches: Vec<_> = snapshot.models.iter().map(|model| Some(reach(model.as_ref()?.bounds))).collect();
        let mut finder = Finder { tick: earlier, by_id: None, group: 0 };
        self.instances.clear();
        self.instances.resize(later.instances.len(), None);
        self.sweeps.clear();
        for group in &later.groups {
            let mut sweep = Bounds::EMPTY;
            for index in group.first as usize..(group.first + group.count) as usize {
                let instance = &later.instances[index];
                let Some(&Some(reach)) = reaches.get(instance.look as usize) else { continue };
                let was =
                    finder.find(instance.id, index).and_then(|was| step_back((group, instance), was, &self.spaces));
                sweep = sweep.union(Bounds::around(instance.offset, reach * instance.scale.abs().max_element()));
                if let Some(Earlier { back, scale, .. }) = was {
                    sweep = sweep
                        .union(Bounds::around(instance.offset + back.as_vec3(), reach * scale.abs().max_element()));
                }
                self.instances[index] = was;
            }
            self.sweeps.push(sweep);
        }
        self.pair_lights(earlier, later);
    }

    fn pair_lights(&mut self, earlier: &Tick, later: &Tick) {
        let named = earlier.lights.iter().filter(|light| light.id != EntityId::NONE);
        let by_id: HashMap<_, _> = named.map(|light| (light.id, light)).collect();
        let place_of = |light: &Light| place(light.space, light.cell, light.offset);
        self.lights.clear();
        self.lights.extend(later.lights.iter().map(|light| {
            let was = by_id.get(&light.id).filter(|was| was.discontinuity == light.discontinuity);
            let step = was.and_then(|was| {
                let (back, turn) = way_back(place_of(light), place_of(was), &self.spaces)?;
                Some((back, turn * was.direction))
            });
            step.unwrap_or((DVec3::ZERO, light.direction))
        }));
    }
}

fn place(space: SpaceId, cell: Cell, offset: Vec3) -> Place {
    Place { space, cell, offset: offset.as_dvec3() }
}

/// The metres from a later place to an earlier one, and the turn from the earlier's axes to the later's.
fn way_back(is: Place, was: Place, spaces: &Spaces) -> Option<(DVec3, Quat)> {
    let (was, turn) = was.carried(spaces.tree(), is.space)?;
    Some((is.to(&was, spaces.tree().cell_size())?, turn.as_quat()))
}

fn step_back((group, is): (&Group, &Instance), (was_in, was): (&Group, &Instance), spaces: &Spaces) -> Option<Earlier> {
    if was.discontinuity != is.discontinuity || (was == is && (was_in.space, was_in.cell) == (group.space, group.cell))
    {
        return None;
    }
    let (from, to) = (place(group.space, group.cell, is.offset), place(was_in.space, was_in.cell, was.offset));
    let (back, turn) = way_back(from, to, spaces)?;
    // A scale can't pass through zero without the model vanishing on the way.
    let scale = if was.scale.signum() == is.scale.signum() { was.scale } else { is.scale };
    Some(Earlier { back, rotation: turn * Quat::from_array(was.rotation), scale })
}

/// Finds an entity in a tick. Most keep their index from tick to tick, and then no table is built.
struct Finder<'a> {
    tick: &'a Tick,
    by_id: Option<HashMap<EntityId, usize>>,
    /// The group of the last one found.
    group: usize,
}

impl<'a> Finder<'a> {
    fn find(&mut self, id: EntityId, guess: usize) -> Option<(&'a Group, &'a Instance)> {
        let Tick { groups, instances, .. } = self.tick;
        let index = match instances.get(guess) {
            _ if id == EntityId::NONE => return None,
            Some(instance) if instance.id == id => guess,
            _ => *self.by_id.get_or_insert_with(|| instances.iter().map(|one| one.id).zip(0..).collect()).get(&id)?,
        };
        let holds = |group: &&Group| (group.first..group.first + group.count).contains(&(index as u32));
        if groups.get(self.group).filter(holds).is_none() {
            self.group = groups.partition_point(|group| (group.first + group.count) as usize <= index);
        }
        Some((groups.get(self.group).filter(holds)?, &instances[index]))
    }
}
