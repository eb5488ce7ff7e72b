//! Pairs the instances and lights of two ticks, for interpolation.
//!
//! Poses are matched by entity id and subtracted as cell plus offset, so crossing a cell's edge needs no special
//! case. Across a change of space, the earlier pose is first transformed into the later space. An entity that has
//! teleported, or is new, stays at its later pose throughout.

use std::collections::HashMap;

use glam::{DVec3, Quat, Vec3};

use crate::coords::{Cell, SpaceId};
use crate::kit::scene::assets::Backend;
use crate::kit::scene::loading::{RenderSnapshot, TickData};
use crate::kit::scene::view::Location;
use crate::wire::{Bounds, EntityId, Group, Instance, Light, Spaces};

/// An instance's pose at the earlier tick.
#[derive(Clone, Copy, Debug)]
pub struct PreviousPose {
    /// Metres from the later position to the earlier.
    pub to_previous: DVec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

/// The earlier state of everything in the later of two ticks, in the later tick's order.
#[derive(Debug, Default)]
pub struct TickMotion {
    /// `None` for an instance that is stationary, has teleported or is new.
    pub instances: Vec<Option<PreviousPose>>,
    /// For each group, a cell-relative box that encloses its instances at both ticks.
    pub swept_bounds: Vec<Bounds>,
    /// For each light, the metres to its earlier position, and its earlier direction.
    pub lights: Vec<(DVec3, Vec3)>,
    /// The spaces of both ticks, posed as at the earlier.
    pub spaces: Spaces,
}

impl TickMotion {
    pub fn compute<B: Backend>(&mut self, earlier: &TickData, snapshot: &RenderSnapshot<B>) {
        let later = &*snapshot.tick;
        self.spaces.interpolate(&earlier.spaces, &later.spaces, 0.0);
        let radius = |bounds: Bounds| bounds.min.abs().max(bounds.max.abs()).length();
        let radii: Vec<_> = snapshot.models.iter().map(|model| Some(radius(model.as_ref()?.bounds))).collect();
        let mut finder = InstanceFinder { tick: earlier, by_id: None, group: 0 };
        self.instances.clear();
        self.instances.resize(later.instances.len(), None);
        self.swept_bounds.clear();
        for group in &later.groups {
            let mut swept = Bounds::EMPTY;
            for index in group.first as usize..(group.first + group.count) as usize {
                let instance = &later.instances[index];
                let Some(&Some(radius)) = radii.get(instance.look as usize) else { continue };
                let previous = finder
                    .find(instance.id, index)
                    .and_then(|previous| previous_pose((group, instance), previous, &self.spaces));
                swept = swept.union(Bounds::around(instance.offset, radius * instance.scale.abs().max_element()));
                if let Some(PreviousPose { to_previous, scale, .. }) = previous {
                    swept = swept.union(Bounds::around(
                        instance.offset + to_previous.as_vec3(),
                        radius * scale.abs().max_element(),
                    ));
                }
                self.instances[index] = previous;
            }
            self.swept_bounds.push(swept);
        }
        self.match_lights(earlier, later);
    }

    fn match_lights(&mut self, earlier: &TickData, later: &TickData) {
        let named = earlier.lights.iter().filter(|light| light.id != EntityId::NONE);
        let by_id: HashMap<_, _> = named.map(|light| (light.id, light)).collect();
        let location_of = |light: &Light| to_location(light.space, light.cell, light.offset);
        self.lights.clear();
        self.lights.extend(later.lights.iter().map(|light| {
            let previous = by_id.get(&light.id).filter(|previous| previous.discontinuity == light.discontinuity);
            let step = previous.and_then(|previous| {
                let (to_previous, space_rotation) =
                    delta_to_previous(location_of(light), location_of(previous), &self.spaces)?;
                Some((to_previous, space_rotation * previous.direction))
            });
            step.unwrap_or((DVec3::ZERO, light.direction))
        }));
    }
}

fn to_location(space: SpaceId, cell: Cell, offset: Vec3) -> Location {
    Location { space, cell, offset: offset.as_dvec3() }
}

/// Returns the metres from a later location to an earlier one, and the rotation from the earlier's axes to the
/// later's.
fn delta_to_previous(current: Location, previous: Location, spaces: &Spaces) -> Option<(DVec3, Quat)> {
    let (previous, space_rotation) = previous.in_space(spaces.tree(), current.space)?;
    Some((current.offset_to(&previous, spaces.tree().cell_size())?, space_rotation.as_quat()))
}

fn previous_pose(
    (group, current): (&Group, &Instance),
    (previous_group, previous): (&Group, &Instance),
    spaces: &Spaces,
) -> Option<PreviousPose> {
    if previous.discontinuity != current.discontinuity
        || (previous == current && (previous_group.space, previous_group.cell) == (group.space, group.cell))
    {
        return None;
    }
    let (from, to) = (
        to_location(group.space, group.cell, current.offset),
        to_location(previous_group.space, previous_group.cell, previous.offset),
    );
    let (to_previous, space_rotation) = delta_to_previous(from, to, spaces)?;
    // A scale that changes sign isn't interpolated, since the model would vanish on the way.
    let scale = if previous.scale.signum() == current.scale.signum() { previous.scale } else { current.scale };
    Some(PreviousPose { to_previous, rotation: space_rotation * Quat::from_array(previous.rotation), scale })
}

/// Finds an entity's instance in a tick. Most keep their index from tick to tick, so the map is built only on a
/// miss.
struct InstanceFinder<'a> {
    tick: &'a TickData,
    by_id: Option<HashMap<EntityId, usize>>,
    /// The group of the last instance found.
    group: usize,
}

impl<'a> InstanceFinder<'a> {
    fn find(&mut self, id: EntityId, guess: usize) -> Option<(&'a Group, &'a Instance)> {
        let TickData { groups, instances, .. } = self.tick;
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
