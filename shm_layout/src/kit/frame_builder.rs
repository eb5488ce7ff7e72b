//! Builds the public [`Frame`] from a draw list.

use glam::{DMat4, DQuat, DVec3, Mat4, Vec3, Vec4};

use super::eye::Eye;
use super::frame::{Draw, Event, Frame, Lamp, Line, Object};
use super::mesh::CpuBackend;
use super::scene::{DitherRange, DrawBatch, DrawList, InterpolatedScene, LoadedPart, Viewpoint, VisibilityMask};
use super::settings::Settings;
use crate::coords::Conversion;
use crate::limits::MAX_FRAME_DRAWS;
use crate::wire::{DetailLevel, EntityId, HudText, Instance, Light, Look, OneShot, PlayerId};

/// Converts eye-relative values to render space, in the caller's convention.
#[derive(Clone, Copy)]
struct OutputSpace {
    viewpoint: Viewpoint,
    size: [u32; 2],
    convert: Conversion,
}

impl OutputSpace {
    fn point(&self, from_eye: DVec3) -> Vec3 {
        self.convert.point(from_eye + self.viewpoint.location.offset).as_vec3()
    }

    fn lamp(&self, light: &Light, position: Vec3) -> Lamp {
        Lamp {
            entity: light.id,
            kind: light.kind,
            position: self.point(position.into()),
            direction: self.convert.direction(light.direction.into()).as_vec3(),
            color: light.color,
            range: self.convert.length(light.range.into()) as f32,
            cone: [light.inner_cos, light.outer_cos],
        }
    }
}

/// The camera and the settings for which a frame is built.
#[derive(Clone, Copy)]
pub(super) struct FrameParams<'s> {
    pub settings: &'s Settings,
    pub viewpoint: Viewpoint,
    pub driven: bool,
    pub size: [u32; 2],
    pub player: PlayerId,
    /// The number of the last event that an earlier frame returned.
    pub last_event: u64,
}

impl<'a> Frame<'a> {
    pub(super) fn new(
        scene: &InterpolatedScene<'a, CpuBackend>,
        list: &DrawList<'a, CpuBackend>,
        params: &FrameParams,
    ) -> Self {
        let (snapshot, FrameParams { settings, viewpoint, size, .. }) = (scene.snapshot, *params);
        let (tick, convention, near) = (&*snapshot.tick, settings.convention, f64::from(viewpoint.near()));
        let output = OutputSpace { viewpoint, size, convert: convention.from_native() };
        let planes = if settings.reversed_depth { [f64::INFINITY, near] } else { [near, f64::INFINITY] };
        let aspect = f64::from(size[0]) / f64::from(size[1]);
        let suns = scene.suns(viewpoint).into_iter().map(|sun| output.lamp(&sun, Vec3::ZERO));
        let lines = list
            .lines
            .iter()
            .map(|line| Line { ends: line.ends.map(|end| output.point(end.into())), color: line.color });
        let transforms = scene.space_transforms(viewpoint);
        let events = tick.one_shots.iter().filter(|event| event.number > params.last_event).map(|event| {
            let corner = transforms.corner(event.space, event.cell).filter(|_| event.flags & OneShot::PLACED != 0);
            Event {
                number: event.number,
                name: event.name(),
                entity: event.entity,
                position: corner.map(|corner| output.point(corner.point(event.offset.into()))),
                value: event.value(),
                age: tick.info.tick.saturating_sub(event.tick) as f64 * tick.info.tick_seconds,
            }
        });
        let mut frame = Self {
            info: tick.info,
            eye: Eye::from_viewpoint(&viewpoint, convention),
            cell_size: tick.cell_size,
            driven: params.driven,
            view: convention.view_from_world(viewpoint.location.offset, viewpoint.rotation).as_mat4(),
            projection: convention.clip_from_view(viewpoint.fov.into(), aspect, planes).as_mat4(),
            near: output.convert.length(near) as f32,
            objects: Vec::new(),
            draws: Vec::new(),
            joints: Vec::new(),
            lamps: suns.chain(list.lights.iter().map(|entry| output.lamp(&entry.light, entry.position))).collect(),
            lines: lines.collect(),
            environment: tick.environment,
            events: events.collect(),
            attributes: &tick.attributes,
            spaces: scene.spaces,
            hud: tick.text_for(params.player, HudText::GAME),
            notice: tick.text_for(params.player, HudText::NOTICE),
            settled: snapshot.is_complete() && !list.fading,
            omitted: list.omitted + snapshot.unusable.as_ref().map_or(0, |(count, _)| *count),
        };
        for batch in &list.batches {
            let instances = batch.static_instances.map_or(list.moving, Vec::as_slice);
            let visible = list.ranges(batch, VisibilityMask::CAMERA).flatten().map(|index| &instances[index as usize]);
            frame.add_batch(batch, visible, scene, &output);
        }
        frame
    }

    fn add_batch(
        &mut self,
        batch: &DrawBatch<'a, CpuBackend>,
        instances: impl Iterator<Item = &'a Instance>,
        scene: &InterpolatedScene<CpuBackend>,
        output: &OutputSpace,
    ) {
        // A [`Frame`] has no dithering, so during a LOD fade it takes the level that covers more pixels.
        let is_dominant = |dither: DitherRange| (dither.from..dither.to).contains(&(DitherRange::SOLID.to / 2));
        let (model, looks, mut pose) = (batch.model, batch.looks, Vec::new());
        let parts =
            model.parts.iter().filter_map(|part| Some((part, batch.levels(part).find(|side| is_dominant(side.1))?.0)));
        let parts: Vec<_> = parts.collect();
        let is_hidden = |id: EntityId| id != EntityId::NONE && id == output.viewpoint.hides;
        for instance in instances.filter(|instance| !parts.is_empty() && !is_hidden(instance.id)) {
            if self.draws.len() + self.joints.len() + parts.len() + model.rig.joints.len() > MAX_FRAME_DRAWS {
                self.omitted += 1;
                continue;
            }
            pose.clear();
            if !model.rig.joints.is_empty() && scene.playing(instance.id).next().is_some() {
                model.rig.pose(scene.playing(instance.id), &mut pose);
            }
            let rotation = batch.corner.rotation * DQuat::from_array(instance.rotation.map(f64::from)).normalize();
            let position = batch.corner.point(instance.offset.into()) + output.viewpoint.location.offset;
            let matrix = DMat4::from_scale_rotation_translation(instance.scale.into(), rotation, position);
            let to_output =
                |model_from_mesh: Mat4| output.convert.matrix(matrix * model_from_mesh.as_dmat4()).as_mat4();
            parts.iter().for_each(|&(part, level)| self.add_part(part, level, batch.mirrored, &pose, to_output));
            self.objects.push(Object {
                entity: instance.id,
                asset: looks.get(instance.look as usize).map_or("", Look::asset_key),
                matrix: to_output(Mat4::IDENTITY),
                color: Vec4::from_array(instance.color.map(f32::from)) / f32::from(u16::MAX),
                mirrored: batch.mirrored,
                scissor: batch.scissor.pixels(output.size),
            });
        }
    }

    /// Adds a draw for the next object to be pushed. `pose` holds its joint matrices, and is empty in the rest
    /// pose.
    fn add_part(
        &mut self,
        part: &'a LoadedPart<CpuBackend>,
        level: DetailLevel,
        mirrored: bool,
        pose: &[Mat4],
        to_output: impl Fn(Mat4) -> Mat4,
    ) {
        let (mesh, first) = (&part.mesh.resource, self.joints.len());
        let skin = part.skin.and_then(|skin| pose.get(skin.first as usize..)?.get(..skin.count as usize));
        let model_from_mesh = match skin {
            Some(&[joint, ref others @ ..]) if others.is_empty() || mesh.influences.is_empty() => joint,
            Some(joints) if mesh.last_joint < joints.len() => {
                self.joints.extend(joints.iter().copied().map(&to_output));
                part.model_from_mesh.into()
            }
            _ => part.model_from_mesh.into(),
        };
        self.draws.push(Draw {
            object: self.objects.len(),
            matrix: to_output(model_from_mesh),
            mirrored: mirrored != part.mirrored,
            joints: first..self.joints.len(),
            mesh_id: part.mesh.id,
            mesh,
            indices: level.first as usize..(level.first + level.count) as usize,
            material_id: part.material.id,
            material: &part.material.values,
        });
    }
}
