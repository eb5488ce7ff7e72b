//! From a draw list to a frame.

use glam::{DMat4, DQuat, DVec3, Mat4, Vec3, Vec4};

use super::mesh::Converter;
use super::scene::{Dither, DrawList, Moment, Part, Run, Viewpoint, Visibility};
use super::{Draw, Event, Eye, Frame, Lamp, Line, Object, Settings};
use crate::coords::Conversion;
use crate::limits::MAX_FRAME_DRAWS;
use crate::wire::{DetailLevel, EntityId, HudText, Instance, Light, Look, OneShot, PlayerId};

/// Takes what is measured from the eye to the caller's render space.
#[derive(Clone, Copy)]
struct Output {
    viewpoint: Viewpoint,
    size: [u32; 2],
    convert: Conversion,
}

impl Output {
    fn point(&self, from_eye: DVec3) -> Vec3 {
        self.convert.point(from_eye + self.viewpoint.place.offset).as_vec3()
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

/// What a frame is made for.
#[derive(Clone, Copy)]
pub(super) struct Order<'s> {
    pub settings: &'s Settings,
    pub viewpoint: Viewpoint,
    pub driven: bool,
    pub size: [u32; 2],
    pub player: PlayerId,
    /// The number of the last event that has been handed out.
    pub heard: u64,
}

impl<'a> Frame<'a> {
    pub(super) fn new(moment: &Moment<'a, Converter>, list: &DrawList<'a, Converter>, order: &Order) -> Self {
        let (snapshot, Order { settings, viewpoint, size, .. }) = (moment.snapshot, *order);
        let (tick, convention, near) = (&*snapshot.tick, settings.convention, f64::from(viewpoint.near()));
        let output = Output { viewpoint, size, convert: convention.from_native() };
        let planes = if settings.reversed_depth { [f64::INFINITY, near] } else { [near, f64::INFINITY] };
        let aspect = f64::from(size[0]) / f64::from(size[1]);
        let suns = moment.suns(viewpoint).into_iter().map(|sun| output.lamp(&sun, Vec3::ZERO));
        let lines = list
            .lines
            .iter()
            .map(|line| Line { ends: line.ends.map(|end| output.point(end.into())), color: line.color });
        let bearings = moment.bearings(viewpoint);
        let events = tick.one_shots.iter().filter(|event| event.number > order.heard).map(|event| {
            let corner = bearings.corner(event.space, event.cell).filter(|_| event.flags & OneShot::PLACED != 0);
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
            eye: Eye::of(&viewpoint, convention),
            cell_size: tick.cell_size,
            driven: order.driven,
            view: convention.view_from_world(viewpoint.place.offset, viewpoint.rotation).as_mat4(),
            projection: convention.clip_from_view(viewpoint.fov.into(), aspect, planes).as_mat4(),
            near: output.convert.length(near) as f32,
            objects: Vec::new(),
            draws: Vec::new(),
            joints: Vec::new(),
            lamps: suns.chain(list.lights.iter().map(|placed| output.lamp(&placed.light, placed.position))).collect(),
            lines: lines.collect(),
            environment: tick.environment,
            events: events.collect(),
            attributes: &tick.attributes,
            spaces: moment.spaces,
            hud: tick.text_for(order.player, HudText::GAME),
            notice: tick.text_for(order.player, HudText::NOTICE),
            settled: snapshot.is_complete() && !list.fading,
            omitted: list.omitted + snapshot.unusable.as_ref().map_or(0, |(count, _)| *count),
        };
        for run in &list.runs {
            let instances = run.still.map_or(list.moving, Vec::as_slice);
            let seen = list.ranges(run, Visibility::CAMERA).flatten().map(|index| &instances[index as usize]);
            frame.add(run, seen, moment, &output);
        }
        frame
    }

    fn add(
        &mut self,
        run: &Run<'a, Converter>,
        instances: impl Iterator<Item = &'a Instance>,
        moment: &Moment<Converter>,
        output: &Output,
    ) {
        // Of the two sides of a fade in detail, the one with more of the pixels is drawn whole.
        let wins = |dither: Dither| (dither.from..dither.to).contains(&(Dither::SOLID.to / 2));
        let (model, looks, mut pose) = (run.model, run.looks, Vec::new());
        let parts = model.parts.iter().filter_map(|part| Some((part, run.levels(part).find(|side| wins(side.1))?.0)));
        let parts: Vec<_> = parts.collect();
        let hidden = |id: EntityId| id != EntityId::NONE && id == output.viewpoint.hides;
        for instance in instances.filter(|instance| !parts.is_empty() && !hidden(instance.id)) {
            if self.draws.len() + self.joints.len() + parts.len() + model.rig.joints.len() > MAX_FRAME_DRAWS {
                self.omitted += 1;
                continue;
            }
            pose.clear();
            if !model.rig.joints.is_empty() && moment.playing(instance.id).next().is_some() {
                model.rig.pose(moment.playing(instance.id), &mut pose);
            }
            let rotation = run.corner.rotation * DQuat::from_array(instance.rotation.map(f64::from)).normalize();
            let position = run.corner.point(instance.offset.into()) + output.viewpoint.place.offset;
            let matrix = DMat4::from_scale_rotation_translation(instance.scale.into(), rotation, position);
            let place = |model_from_mesh: Mat4| output.convert.matrix(matrix * model_from_mesh.as_dmat4()).as_mat4();
            parts.iter().for_each(|&(part, level)| self.add_part(part, level, run.mirrored, &pose, place));
            self.objects.push(Object {
                entity: instance.id,
                asset: looks.get(instance.look as usize).map_or("", Look::asset_key),
                matrix: place(Mat4::IDENTITY),
                color: Vec4::from_array(instance.color.map(f32::from)) / f32::from(u16::MAX),
                mirrored: run.mirrored,
                scissor: run.window.pixels(output.size),
            });
        }
    }

    /// Adds a draw for the object that comes next. `pose` has its model's joints, unless it is at rest.
    fn add_part(
        &mut self,
        part: &'a Part<Converter>,
        level: DetailLevel,
        mirrored: bool,
        pose: &[Mat4],
        place: impl Fn(Mat4) -> Mat4,
    ) {
        let (mesh, first) = (&part.mesh.drawable, self.joints.len());
        let skin = part.skin.and_then(|skin| pose.get(skin.first as usize..)?.get(..skin.count as usize));
        let model_from_mesh = match skin {
            Some(&[joint, ref others @ ..]) if others.is_empty() || mesh.influences.is_empty() => joint,
            Some(joints) if mesh.last_joint < joints.len() => {
                self.joints.extend(joints.iter().copied().map(&place));
                part.model_from_mesh.into()
            }
            _ => part.model_from_mesh.into(),
        };
        self.draws.push(Draw {
            object: self.objects.len(),
            matrix: place(model_from_mesh),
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
