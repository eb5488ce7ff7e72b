//! Culls a moment into a draw list. The cost follows what is seen: nothing below a culled branch,
//! batch or group is touched.

use glam::{Affine3A, DQuat, DVec3, Quat, Vec3};

use super::detail::{Blend, Rungs, finer_share};
use super::motion::Earlier;
use super::rooms::Prospect;
use super::still::{Batch, is_mirrored, pose};
use super::tree::Tree;
use super::volume::{distance, shifted, transformed};
use super::{
    Backend, Bearings, Corner, Dither, DrawList, Focus, Moment, PlacedLight, PlacedLine, Rooms, Run, Viewpoint,
    Visibility, Volume, Window,
};
use crate::limits::{MAX_DRAWS, MAX_LINES, MAX_MOVING_INSTANCES};
use crate::wire::{Bounds, EntityId, Instance, Light, LightKind, RoomId};

/// What a frame looks for.
pub struct Sight<'a> {
    pub focus: Focus,
    /// The camera's volume, then those of at most seven other passes.
    pub volumes: &'a [Volume],
    pub now: f64,
}

/// A moving instance that is seen.
struct Seen {
    /// Those with equal kinds are drawn together.
    kind: (u64, bool, Blend, Visibility),
    distance: f32,
    instance: Instance,
}

/// What gathering keeps from frame to frame.
#[derive(Default)]
pub struct Gatherer {
    pub rooms: Rooms,
    rungs: Rungs,
    seen: Vec<Seen>,
    moving: Vec<Instance>,
}

impl Gatherer {
    pub fn gather<'a, B: Backend>(&'a mut self, moment: &Moment<'a, B>, sight: &Sight) -> DrawList<'a, B> {
        self.rungs.begin_frame();
        let bearings = moment.bearings(sight.focus.viewpoint);
        let (levels, camera) = (&moment.snapshot.levels, &sight.volumes[Visibility::CAMERA]);
        let prospect = self.rooms.look(levels, &bearings, sight.focus.viewpoint.room, camera);
        let mut walk =
            Walk { sight, bearings, prospect, in_proxy: false, rungs: &mut self.rungs, list: DrawList::new() };
        if let Some(tree) = &moment.snapshot.still {
            walk.tree(tree, Visibility::ALL, Dither::SOLID);
        }
        walk.find_moving(moment, &mut self.seen);
        walk.add_moving(moment, &mut self.seen, &mut self.moving);
        moment.lights().for_each(|(light, back)| walk.light(light, back));
        walk.list.lights.sort_by(|a, b| a.position.length_squared().total_cmp(&b.position.length_squared()));
        walk.lines(moment);
        super::orbits::add_orbits(moment.spaces, &walk.bearings, &mut walk.list.lines);
        walk.list.rooms_drawn = walk.prospect.rooms_drawn();
        if self.rooms.overlay {
            walk.list.lines.extend(walk.prospect.outlines());
            walk.list.footprints = walk.prospect.footprints();
        }
        DrawList { moving: &self.moving, ..walk.list }
    }
}

impl<B: Backend> Moment<'_, B> {
    /// The packet's lights, each with its direction at this moment and its metres from its packed position.
    pub fn lights(&self) -> impl Iterator<Item = (Light, DVec3)> {
        let rewind = self.rewind as f32;
        self.snapshot.tick.lights.iter().zip(&self.motion.lights).map(move |(light, &(back, earlier))| {
            let direction = light.direction.lerp(earlier, rewind).normalize_or(Vec3::NEG_Y);
            (Light { direction, ..*light }, back * self.rewind)
        })
    }

    /// The directional lights of the camera's space and of those that hold it, in the axes of the
    /// first. The brightest come first.
    pub fn suns(&self, viewpoint: Viewpoint) -> Vec<Light> {
        let bearings = self.bearings(viewpoint);
        let shines = |light: &Light| light.color.is_finite() && light.color.max_element() > 0.0;
        let reaches = |light: &Light| light.kind == LightKind::DIRECTIONAL && bearings.is_within(light.space);
        let suns = self.lights().map(|(light, _)| light).filter(|light| shines(light) && reaches(light));
        let mut suns: Vec<_> =
            suns.filter_map(|light| Some(turned(light, &bearings.corner(light.space, light.cell)?))).collect();
        suns.sort_by(|a, b| b.color.element_sum().total_cmp(&a.color.element_sum()));
        suns
    }
}

struct Walk<'a, 's, B: Backend> {
    sight: &'s Sight<'s>,
    bearings: Bearings<'a>,
    prospect: Prospect<'a>,
    /// A proxy may stand for things in many rooms, so portals don't cull it.
    in_proxy: bool,
    rungs: &'s mut Rungs,
    list: DrawList<'a, B>,
}

impl<'a, B: Backend> Walk<'a, '_, B> {
    fn tree(&mut self, tree: &'a Tree<B>, visibility: Visibility, dither: Dither) {
        if let Some(instances) = &tree.node.instances {
            tree.node.batches.iter().for_each(|batch| self.batch(batch, instances, visibility, dither));
        }
        // Each side of a fade may have the same lights. They share them as they share the pixels.
        let share = f32::from(dither.to - dither.from) / f32::from(Dither::SOLID.to);
        for light in &tree.node.lights {
            self.light(Light { color: light.color * share, ..*light }, DVec3::ZERO);
        }
        for branch in &tree.branches {
            let child = &branch.child;
            let Some(corner) = self.bearings.corner(child.space, child.cell) else { continue };
            let Some(visibility) = self.cull(visibility, &corner.bounds(&child.bounds)) else { continue };
            let dithers = match (&branch.fine, &branch.coarse) {
                (Some(_), Some(_)) => dither.split(finer_share(branch.refined, branch.since, self.sight.now)),
                _ => [Some(dither); 2],
            };
            let outer = self.in_proxy;
            for ((side, in_proxy), dither) in [(&branch.fine, outer), (&branch.coarse, true)].into_iter().zip(dithers) {
                if let (Some(side), Some(dither)) = (side, dither) {
                    self.in_proxy = in_proxy;
                    self.tree(side, visibility, dither);
                }
            }
            self.in_proxy = outer;
        }
    }

    fn batch(&mut self, batch: &'a Batch<B>, instances: &'a B::Instances, visibility: Visibility, dither: Dither) {
        let Some(corner) = self.bearings.corner(batch.space, batch.cell) else { return };
        let Some(visibility) = self.cull(visibility, &corner.bounds(&batch.bounds)) else { return };
        let (model, looks) = (&*batch.model, &*batch.looks);
        let window = if self.in_proxy { Window::WHOLE } else { self.prospect.clip(batch.room) };
        for (done, cluster) in batch.clusters.iter().enumerate() {
            if self.list.spans.len() >= MAX_DRAWS {
                self.list.omitted += (batch.clusters.len() - done) as u64;
                return;
            }
            let Some(visibility) = self.cull_in(batch.room, visibility, &corner.bounds(&cluster.bounds)) else {
                continue;
            };
            let distance = corner.distance(&cluster.bounds);
            let blend = self.choose([cluster.key, model.key], &model.ladder, distance, cluster.stretch);
            let (still, mirrored, cell_from_model) = (Some(instances), batch.mirrored, cluster.cell_from_model);
            let run = Run {
                model,
                still,
                looks,
                corner,
                mirrored,
                cell_from_model,
                distance,
                blend,
                dither,
                window,
                spans: 0..0,
            };
            self.list.add(run, cluster.instances.clone(), visibility);
        }
    }

    fn find_moving(&mut self, moment: &Moment<'a, B>, seen: &mut Vec<Seen>) {
        let (snapshot, viewpoint) = (&**moment.snapshot, self.sight.focus.viewpoint);
        let origin = viewpoint.origin();
        seen.clear();
        for (group, sweep) in snapshot.tick.groups.iter().zip(&moment.motion.sweeps) {
            let Some(corner) = self.bearings.corner(group.space, group.cell) else { continue };
            let Some(visibility) = self.cull(Visibility::ALL, &corner.bounds(sweep)) else { continue };
            // In the eye's own space no part of the eye's offset comes in, so moving the eye rounds nothing anew.
            let corner_in_render_space = match group.space == viewpoint.place.space {
                true => origin.cell_size.between(origin.cell, group.cell),
                false => corner.point(DVec3::ZERO) + viewpoint.place.offset,
            };
            for index in group.first as usize..(group.first + group.count) as usize {
                let (packed, earlier) = (&snapshot.tick.instances[index], &moment.motion.instances[index]);
                let Some(Some(model)) = snapshot.models.get(packed.look as usize) else { continue };
                let instance = interpolated(packed, earlier, moment.rewind, corner_in_render_space, corner.rotation);
                let Some(pose) = pose(&instance) else { continue };
                let bounds = shifted(&transformed(&model.bounds, &pose), -viewpoint.place.offset);
                let Some(visibility) = self.cull_in(group.room, visibility, &bounds) else { continue };

                let (distance, stretch) = (distance(&bounds), instance.scale.abs().max_element());
                let name = if instance.id == EntityId::NONE { !(index as u64) } else { instance.id.0 };
                let blend = self.choose([name, model.key], &model.ladder, distance, stretch);
                seen.push(Seen { kind: (model.key, is_mirrored(&instance), blend, visibility), distance, instance });
            }
        }
    }

    fn add_moving(&mut self, moment: &Moment<'a, B>, seen: &mut Vec<Seen>, moving: &mut Vec<Instance>) {
        self.list.omitted += seen.len().saturating_sub(MAX_MOVING_INSTANCES) as u64;
        seen.truncate(MAX_MOVING_INSTANCES);
        seen.sort_by_key(|seen| seen.kind);
        moving.clear();
        moving.extend(seen.iter().map(|seen| seen.instance));
        let (corner, dither, looks) = (self.bearings.origin(), Dither::SOLID, &*moment.snapshot.tick.looks);
        for (index, &Seen { kind: (_, mirrored, blend, visibility), distance, ref instance }) in (0..).zip(&*seen) {
            let Some(model) = moment.snapshot.models[instance.look as usize].as_deref() else { continue };
            let cell_from_model = model.blends.then(|| pose(instance)).flatten().unwrap_or(Affine3A::IDENTITY);
            let run = Run {
                model,
                still: None,
                looks,
                corner,
                mirrored,
                cell_from_model,
                distance,
                blend,
                dither,
                window: Window::WHOLE,
                spans: 0..0,
            };
            self.list.add(run, index..index + 1, visibility);
        }
    }

    fn light(&mut self, light: Light, back: DVec3) {
        let Some(corner) = self.bearings.corner(light.space, light.cell) else { return };
        let position = corner.point(light.offset.as_dvec3() + back).as_vec3();
        let local = [LightKind::POINT, LightKind::SPOT].contains(&light.kind);
        let sound = position.is_finite() && light.color.is_finite() && light.range > 0.0;
        let lit = Bounds::around(position, light.range);
        if local
            && sound
            && self.sight.volumes[Visibility::CAMERA].touches(&lit)
            && self.prospect.is_lit_by(light.room, &lit)
        {
            self.list.lights.push(PlacedLight { position, light: turned(light, &corner) });
        }
    }

    fn lines(&mut self, moment: &Moment<'a, B>) {
        let lines = &moment.snapshot.tick.lines;
        self.list.omitted += lines.len().saturating_sub(MAX_LINES) as u64;
        self.list.lines.extend(lines.iter().take(MAX_LINES).filter_map(|line| {
            let corner = self.bearings.corner(line.space, line.cell)?;
            let ends = [line.from, line.to].map(|end| corner.point(end.as_dvec3()).as_vec3());
            Some(PlacedLine { ends, color: line.color })
        }));
    }

    fn cull(&self, visibility: Visibility, bounds: &Bounds) -> Option<Visibility> {
        visibility.narrowed(self.sight.volumes, bounds)
    }

    /// Also hides from the camera what is in a room that it doesn't see. That may still cast a shadow.
    #[inline]
    fn cull_in(&self, room: RoomId, visibility: Visibility, bounds: &Bounds) -> Option<Visibility> {
        let visibility = self.cull(visibility, bounds).filter(|_| !self.prospect.is_hidden(room))?;
        let is_unseen = visibility.has(Visibility::CAMERA) && !self.in_proxy && !self.prospect.sees(room, bounds);
        if is_unseen { visibility.off_camera() } else { Some(visibility) }
    }

    fn choose(&mut self, key: [u64; 2], ladder: &[f32], distance: f32, stretch: f32) -> Blend {
        self.rungs.choose(key, ladder, distance / (self.sight.focus.sharpness * stretch), self.sight.now)
    }
}

/// A light with its direction in the axes of the eye's space.
fn turned(light: Light, corner: &Corner) -> Light {
    Light { direction: corner.rotation.as_quat() * light.direction, ..light }
}

/// An instance `rewind` of the way back to its earlier pose, in render space. There its cell's corner
/// is at `corner`, and its space is turned by `turn`.
#[inline]
fn interpolated(instance: &Instance, earlier: &Option<Earlier>, rewind: f64, corner: DVec3, turn: DQuat) -> Instance {
    let (mut offset, mut rotation) = (instance.offset.as_dvec3(), Quat::from_array(instance.rotation));
    let mut scale = instance.scale;
    if let Some(earlier) = earlier {
        offset += earlier.back * rewind;
        rotation = rotation.slerp(earlier.rotation, rewind as f32).normalize();
        scale = scale.lerp(earlier.scale, rewind as f32);
    }
    if turn != DQuat::IDENTITY {
        (offset, rotation) = (turn * offset, turn.as_quat() * rotation);
    }
    Instance { offset: (corner + offset).as_vec3(), rotation: rotation.to_array(), scale, ..*instance }
}
