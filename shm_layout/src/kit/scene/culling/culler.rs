//! Frustum and portal culling, and LOD selection, which turn a scene into a draw list.
//!
//! The cost is proportional to what is visible: nothing below a culled branch, batch or group is visited.

use glam::{Affine3A, DQuat, DVec3, Quat};

use super::draw_list::{DrawBatch, DrawList};
use super::eye_relative::{EyeRelativeLight, EyeRelativeLine};
use super::orbit_lines::add_orbits;
use super::path_lines::add_paths;
use super::portals::{PortalCuller, PortalVisibility, ScreenRect};
use crate::kit::scene::assets::{Backend, StaticBatch, instance_transform, is_mirrored};
use crate::kit::scene::loading::StaticTree;
use crate::kit::scene::playback::{InterpolatedScene, PreviousPose};
use crate::kit::scene::view::{
    DitherRange, Frustum, LodBlend, LodHistory, LodView, SpaceTransforms, VisibilityMask, distance_to_bounds,
    fade_steps, transformed_bounds, translated_bounds,
};
use crate::limits::{MAX_DRAWS, MAX_LINES, MAX_MOVING_INSTANCES};
use crate::wire::{Bounds, EntityId, Instance, Light, LightKind, PlayerId, RoomId};

/// The inputs for culling one frame.
pub struct CullParams<'a> {
    pub lod_view: LodView,
    /// The camera's frustum, then those of at most seven other passes.
    pub frustums: &'a [Frustum],
    pub now: f64,
}

/// A moving instance that passed culling.
struct VisibleInstance {
    /// Instances with equal keys are drawn together.
    batch_key: (u64, bool, LodBlend, VisibilityMask),
    distance: f32,
    instance: Instance,
}

/// Builds draw lists. It keeps LOD state and scratch buffers from frame to frame.
#[derive(Default)]
pub struct Culler {
    pub portals: PortalCuller,
    /// The player whose predicted path is drawn.
    pub player: PlayerId,
    lod_history: LodHistory,
    visible: Vec<VisibleInstance>,
    moving: Vec<Instance>,
}

impl Culler {
    pub fn cull<'a, B: Backend>(
        &'a mut self,
        scene: &InterpolatedScene<'a, B>,
        params: &CullParams,
    ) -> DrawList<'a, B> {
        self.lod_history.begin_frame();
        let transforms = scene.space_transforms(params.lod_view.viewpoint);
        let (levels, camera) = (&scene.snapshot.levels, &params.frustums[VisibilityMask::CAMERA]);
        let portals = self.portals.compute_visibility(levels, &transforms, params.lod_view.viewpoint.room, camera);
        let mut pass = CullPass {
            params,
            transforms,
            portals,
            in_proxy: false,
            lod_history: &mut self.lod_history,
            list: DrawList::new(),
        };
        if let Some(tree) = &scene.snapshot.static_tree {
            pass.add_tree(tree, VisibilityMask::ALL, DitherRange::SOLID);
        }
        pass.cull_moving(scene, &mut self.visible);
        pass.add_moving(scene, &mut self.visible, &mut self.moving);
        scene.lights().for_each(|(light, to_previous)| pass.add_light(light, to_previous));
        pass.list.lights.sort_by(|a, b| a.position.length_squared().total_cmp(&b.position.length_squared()));
        pass.add_lines(scene);
        add_orbits(scene.spaces, &pass.transforms, &mut pass.list.lines);
        add_paths(&scene.snapshot.tick.paths, self.player, &pass.transforms, &mut pass.list.lines);
        pass.list.rooms_drawn = pass.portals.rooms_drawn();
        if self.portals.overlay {
            pass.list.lines.extend(pass.portals.portal_outlines());
            pass.list.footprints = pass.portals.footprints();
        }
        DrawList { moving: &self.moving, ..pass.list }
    }
}

/// The state of one frame's traversal.
struct CullPass<'a, 's, B: Backend> {
    params: &'s CullParams<'s>,
    transforms: SpaceTransforms<'a>,
    portals: PortalVisibility<'a>,
    /// Whether a proxy is being traversed. A proxy may cover many rooms, so portals don't cull it.
    in_proxy: bool,
    lod_history: &'s mut LodHistory,
    list: DrawList<'a, B>,
}

impl<'a, B: Backend> CullPass<'a, '_, B> {
    fn add_tree(&mut self, tree: &'a StaticTree<B>, visibility: VisibilityMask, dither: DitherRange) {
        if let Some(instances) = &tree.node.instances {
            tree.node.batches.iter().for_each(|batch| self.add_static_batch(batch, instances, visibility, dither));
        }
        // Both sides of a cross-fade may have the same lights, so each is weighted by its pixel coverage.
        let weight = f32::from(dither.to - dither.from) / f32::from(DitherRange::SOLID.to);
        for light in &tree.node.lights {
            self.add_light(Light { color: light.color * weight, ..*light }, DVec3::ZERO);
        }
        for branch in &tree.branches {
            let child = &branch.child;
            let Some(corner) = self.transforms.corner(child.space, child.cell) else { continue };
            let Some(visibility) = self.cull_bounds(visibility, &corner.bounds(&child.bounds)) else { continue };
            let dithers = match (&branch.fine, &branch.coarse) {
                (Some(_), Some(_)) => dither.split(fade_steps(branch.refined, branch.since, self.params.now)),
                _ => [Some(dither); 2],
            };
            let outer = self.in_proxy;
            for ((side, in_proxy), dither) in [(&branch.fine, outer), (&branch.coarse, true)].into_iter().zip(dithers) {
                if let (Some(side), Some(dither)) = (side, dither) {
                    self.in_proxy = in_proxy;
                    self.add_tree(side, visibility, dither);
                }
            }
            self.in_proxy = outer;
        }
    }

    fn add_static_batch(
        &mut self,
        batch: &'a StaticBatch<B>,
        instances: &'a B::Instances,
        visibility: VisibilityMask,
        dither: DitherRange,
    ) {
        let Some(corner) = self.transforms.corner(batch.space, batch.cell) else { return };
        let Some(visibility) = self.cull_bounds(visibility, &corner.bounds(&batch.bounds)) else { return };
        let (model, looks) = (&*batch.model, &*batch.looks);
        let scissor = if self.in_proxy { ScreenRect::FULL } else { self.portals.scissor(batch.room) };
        for (done, cluster) in batch.clusters.iter().enumerate() {
            if self.list.spans.len() >= MAX_DRAWS {
                self.list.omitted += (batch.clusters.len() - done) as u64;
                return;
            }
            let Some(visibility) = self.cull_in_room(batch.room, visibility, &corner.bounds(&cluster.bounds)) else {
                continue;
            };
            let distance = corner.distance(&cluster.bounds);
            let blend = self.choose_lod([cluster.key, model.key], &model.lod_errors, distance, cluster.max_scale);
            let (static_instances, mirrored, cell_from_model) =
                (Some(instances), batch.mirrored, cluster.cell_from_model);
            let draw_batch = DrawBatch {
                model,
                static_instances,
                looks,
                corner,
                mirrored,
                cell_from_model,
                distance,
                blend,
                dither,
                scissor,
                spans: 0..0,
            };
            self.list.add(draw_batch, cluster.instances.clone(), visibility);
        }
    }

    fn cull_moving(&mut self, scene: &InterpolatedScene<'a, B>, visible: &mut Vec<VisibleInstance>) {
        let (snapshot, viewpoint) = (&**scene.snapshot, self.params.lod_view.viewpoint);
        let origin = viewpoint.origin();
        visible.clear();
        for (group, swept_bounds) in snapshot.tick.groups.iter().zip(&scene.motion.swept_bounds) {
            let Some(corner) = self.transforms.corner(group.space, group.cell) else { continue };
            let Some(visibility) = self.cull_bounds(VisibilityMask::ALL, &corner.bounds(swept_bounds)) else {
                continue;
            };
            // In the eye's own space this doesn't involve the eye's offset, so rounding stays the same as the eye
            // moves.
            let corner_in_render_space = match group.space == viewpoint.location.space {
                true => origin.cell_size.between(origin.cell, group.cell),
                false => corner.point(DVec3::ZERO) + viewpoint.location.offset,
            };
            for index in group.first as usize..(group.first + group.count) as usize {
                let (packed, earlier) = (&snapshot.tick.instances[index], &scene.motion.instances[index]);
                let Some(Some(model)) = snapshot.models.get(packed.look as usize) else { continue };
                let instance = interpolated(packed, earlier, scene.rewind, corner_in_render_space, corner.rotation);
                let Some(pose) = instance_transform(&instance) else { continue };
                let bounds = translated_bounds(&transformed_bounds(&model.bounds, &pose), -viewpoint.location.offset);
                let Some(visibility) = self.cull_in_room(group.room, visibility, &bounds) else { continue };

                let (distance, max_scale) = (distance_to_bounds(&bounds), instance.scale.abs().max_element());
                let instance_key = if instance.id == EntityId::NONE { !(index as u64) } else { instance.id.0 };
                let blend = self.choose_lod([instance_key, model.key], &model.lod_errors, distance, max_scale);
                visible.push(VisibleInstance {
                    batch_key: (model.key, is_mirrored(&instance), blend, visibility),
                    distance,
                    instance,
                });
            }
        }
    }

    fn add_moving(
        &mut self,
        scene: &InterpolatedScene<'a, B>,
        visible: &mut Vec<VisibleInstance>,
        moving: &mut Vec<Instance>,
    ) {
        self.list.omitted += visible.len().saturating_sub(MAX_MOVING_INSTANCES) as u64;
        visible.truncate(MAX_MOVING_INSTANCES);
        visible.sort_by_key(|visible| visible.batch_key);
        moving.clear();
        moving.extend(visible.iter().map(|visible| visible.instance));
        let (corner, dither, looks) = (self.transforms.origin(), DitherRange::SOLID, &*scene.snapshot.tick.looks);
        for (index, &VisibleInstance { batch_key: (_, mirrored, blend, visibility), distance, ref instance }) in
            (0..).zip(&*visible)
        {
            let Some(model) = scene.snapshot.models[instance.look as usize].as_deref() else { continue };
            let cell_from_model =
                model.is_transparent.then(|| instance_transform(instance)).flatten().unwrap_or(Affine3A::IDENTITY);
            let draw_batch = DrawBatch {
                model,
                static_instances: None,
                looks,
                corner,
                mirrored,
                cell_from_model,
                distance,
                blend,
                dither,
                scissor: ScreenRect::FULL,
                spans: 0..0,
            };
            self.list.add(draw_batch, index..index + 1, visibility);
        }
    }

    fn add_light(&mut self, light: Light, to_previous: DVec3) {
        let Some(corner) = self.transforms.corner(light.space, light.cell) else { return };
        let position = corner.point(light.offset.as_dvec3() + to_previous).as_vec3();
        let is_local = [LightKind::POINT, LightKind::SPOT].contains(&light.kind);
        let is_valid = position.is_finite() && light.color.is_finite() && light.range > 0.0;
        let light_bounds = Bounds::around(position, light.range);
        if is_local
            && is_valid
            && self.params.frustums[VisibilityMask::CAMERA].intersects(&light_bounds)
            && self.portals.is_light_visible(light.room, &light_bounds)
        {
            self.list.lights.push(EyeRelativeLight { position, light: corner.rotate_light(light) });
        }
    }

    fn add_lines(&mut self, scene: &InterpolatedScene<'a, B>) {
        let lines = &scene.snapshot.tick.lines;
        self.list.omitted += lines.len().saturating_sub(MAX_LINES) as u64;
        self.list.lines.extend(lines.iter().take(MAX_LINES).filter_map(|line| {
            let corner = self.transforms.corner(line.space, line.cell)?;
            let ends = [line.from, line.to].map(|end| corner.point(end.as_dvec3()).as_vec3());
            Some(EyeRelativeLine { ends, color: line.color })
        }));
    }

    fn cull_bounds(&self, visibility: VisibilityMask, bounds: &Bounds) -> Option<VisibilityMask> {
        visibility.culled(self.params.frustums, bounds)
    }

    /// Frustum-culls a box, and also hides it from the camera if no portal shows it. It may still cast a shadow.
    #[inline]
    fn cull_in_room(&self, room: RoomId, visibility: VisibilityMask, bounds: &Bounds) -> Option<VisibilityMask> {
        let visibility = self.cull_bounds(visibility, bounds).filter(|_| !self.portals.is_hidden(room))?;
        let is_unseen =
            visibility.has(VisibilityMask::CAMERA) && !self.in_proxy && !self.portals.is_visible(room, bounds);
        if is_unseen { visibility.without_camera() } else { Some(visibility) }
    }

    fn choose_lod(&mut self, key: [u64; 2], lod_errors: &[f32], distance: f32, max_scale: f32) -> LodBlend {
        self.lod_history.choose_lod(
            key,
            lod_errors,
            distance / (self.params.lod_view.lod_scale * max_scale),
            self.params.now,
        )
    }
}

/// Interpolates an instance by `rewind` toward its previous pose, and converts it to render space. There its cell's
/// corner is at `corner`, and its space is rotated by `space_rotation`.
#[inline]
fn interpolated(
    instance: &Instance,
    earlier: &Option<PreviousPose>,
    rewind: f64,
    corner: DVec3,
    space_rotation: DQuat,
) -> Instance {
    let (mut offset, mut rotation) = (instance.offset.as_dvec3(), Quat::from_array(instance.rotation));
    let mut scale = instance.scale;
    if let Some(earlier) = earlier {
        offset += earlier.to_previous * rewind;
        rotation = rotation.slerp(earlier.rotation, rewind as f32).normalize();
        scale = scale.lerp(earlier.scale, rewind as f32);
    }
    if space_rotation != DQuat::IDENTITY {
        (offset, rotation) = (space_rotation * offset, space_rotation.as_quat() * rotation);
    }
    Instance { offset: (corner + offset).as_vec3(), rotation: rotation.to_array(), scale, ..*instance }
}
