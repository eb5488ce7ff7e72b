//! All that one frame shows, ready to draw.

use std::ops::Range;
use std::sync::Arc;

use glam::{DMat4, DQuat, DVec3, Mat4, Vec3, Vec4};

use super::mesh::Converter;
use super::scene::{Dither, DrawList, Moment, Run, Viewpoint, Visibility};
use super::{Eye, Mesh, Settings};
use crate::coords::Conversion;
use crate::limits::MAX_FRAME_DRAWS;
use crate::wire::{
    Attribute, BlobId, Datum, EntityId, Environment, HudText, Instance, Light, LightKind, Look, Material, OneShot,
    PacketInfo, PlayerId, Spaces,
};

/// One instant of a world, from one eye.
///
/// Positions and matrices are in render space, whose origin is the corner of the [eye's](Self::eye)
/// cell, and in the viewer's convention.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Frame<'a> {
    /// The tick that it shows, or is on its way to.
    pub info: PacketInfo,
    /// Where it is seen from. Its `position` lies in its cell, and so is in render space.
    pub eye: Eye,
    /// Whether the simulation moves that eye. If not, the world only says where to start.
    pub driven: bool,
    /// From render space to the eye's, which has the convention's own axes.
    pub view: Mat4,
    /// From the eye's space to clip space, where X is right, Y is up and depth runs from 0 to 1.
    /// The far plane is at infinity.
    pub projection: Mat4,
    /// The distance to the near plane.
    pub near: f32,
    /// Each entity or piece of scenery, once. With your own art, draw these.
    pub objects: Vec<Object<'a>>,
    /// Each mesh of each object. With the stock art, draw these.
    pub draws: Vec<Draw<'a>>,
    /// The directional lights, brightest first, and then the others, nearest first.
    pub lamps: Vec<Lamp>,
    /// Lines.
    pub lines: Vec<Segment>,
    /// The light from all around.
    pub environment: Environment,
    /// The one-shot events that no earlier frame had.
    pub events: Vec<Event<'a>>,
    /// Every attribute of every entity, in view or not.
    pub attributes: &'a [Attribute],
    /// Every space at this instant, in native axes and metres.
    pub spaces: &'a Spaces,
    /// The game's text for this viewer.
    pub hud: String,
    /// The engine's message for it, or nothing.
    pub notice: String,
    /// Whether all the detail that was last asked for has come.
    pub settled: bool,
    /// How many things are left out, for being damaged or past a [limit](crate::limits).
    pub omitted: u64,
}

/// An entity, or a piece of scenery.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Object<'a> {
    /// The entity, or [`EntityId::NONE`] for terrain and for a proxy that stands for many.
    pub entity: EntityId,
    /// The author's key, which is empty if they gave none.
    pub asset: &'a str,
    /// From its model to render space.
    pub matrix: Mat4,
    /// Linear RGBA, which multiplies its materials' base colours.
    pub color: Vec4,
    /// Whether `matrix` reverses the winding of triangles.
    pub mirrored: bool,
}

/// One mesh of an object, at the right level of detail.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Draw<'a> {
    /// An index into [`Frame::objects`].
    pub object: usize,
    /// From the mesh to render space.
    pub matrix: Mat4,
    /// Whether `matrix` reverses the winding of triangles.
    pub mirrored: bool,
    /// Names the mesh for good, so upload it once.
    pub mesh_id: BlobId,
    /// The mesh.
    pub mesh: &'a Arc<Mesh>,
    /// Which of its indices to draw.
    pub indices: Range<usize>,
    /// Names the material for good.
    pub material_id: BlobId,
    /// The material. Its textures are in [`Viewer::blob`](super::Viewer::blob).
    pub material: &'a Material,
}

/// A light.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Lamp {
    /// Its entity, if it has one.
    pub entity: EntityId,
    /// How it spreads.
    pub kind: LightKind,
    /// Where it is, unless it is directional.
    pub position: Vec3,
    /// The unit direction in which the light travels.
    pub direction: Vec3,
    /// Linear RGB: the colour of a matt white surface that faces it, from one metre away if it has a place.
    pub color: Vec3,
    /// The distance at which it has faded to nothing, unless it is directional.
    pub range: f32,
    /// For a spot light, the cosines of the angles within which it is full, and beyond which it is out.
    pub cone: [f32; 2],
}

/// A line.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Segment {
    /// Its ends.
    pub ends: [Vec3; 2],
    /// Linear RGB.
    pub color: Vec3,
}

/// Something that has happened once.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event<'a> {
    /// Counts the world's events, so a gap tells how many were missed.
    pub number: u64,
    /// What the game calls it.
    pub name: &'a str,
    /// The entity that it concerns, if any.
    pub entity: EntityId,
    /// Where it happened, if anywhere.
    pub position: Option<Vec3>,
    /// Whatever the game added.
    pub value: Option<Datum>,
    /// Simulated seconds since the first tick that showed it.
    pub age: f64,
}

/// Takes what is measured from the eye to the caller's render space.
#[derive(Clone, Copy)]
struct Output {
    viewpoint: Viewpoint,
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
    /// The value of one attribute of an entity.
    pub fn attribute(&self, entity: EntityId, name: &str) -> Option<Datum> {
        let at = self.attributes.binary_search_by_key(&(entity, name), |attribute| (attribute.id, attribute.name()));
        self.attributes[at.ok()?].value()
    }

    pub(super) fn new(moment: &Moment<'a, Converter>, list: &DrawList<'a, Converter>, order: &Order) -> Self {
        let (snapshot, Order { settings, viewpoint, size, .. }) = (moment.snapshot, *order);
        let (tick, convention, near) = (&*snapshot.tick, settings.convention, f64::from(viewpoint.near()));
        let output = Output { viewpoint, convert: convention.from_native() };
        let planes = if settings.reversed_depth { [f64::INFINITY, near] } else { [near, f64::INFINITY] };
        let aspect = f64::from(size[0]) / f64::from(size[1]);
        let suns = moment.suns(viewpoint).into_iter().map(|sun| output.lamp(&sun, Vec3::ZERO));
        let lines = list
            .lines
            .iter()
            .map(|line| Segment { ends: line.ends.map(|end| output.point(end.into())), color: line.color });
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
            driven: order.driven,
            view: convention.view_from_world(viewpoint.place.offset, viewpoint.rotation).as_mat4(),
            projection: convention.clip_from_view(viewpoint.fov.into(), aspect, planes).as_mat4(),
            near: output.convert.length(near) as f32,
            objects: Vec::new(),
            draws: Vec::new(),
            lamps: suns.chain(list.lights.iter().map(|placed| output.lamp(&placed.light, placed.position))).collect(),
            lines: lines.collect(),
            environment: tick.environment,
            events: events.collect(),
            attributes: &tick.attributes,
            spaces: moment.spaces,
            hud: tick.text_for(order.player, HudText::GAME),
            notice: tick.text_for(order.player, HudText::NOTICE),
            settled: snapshot.settled && !list.fading && tick.info.flags & PacketInfo::LOADING == 0,
            omitted: list.omitted + snapshot.unusable.as_ref().map_or(0, |(count, _)| *count),
        };
        for run in &list.runs {
            let instances = run.still.map_or(list.moving, Vec::as_slice);
            let seen = list.ranges(run, Visibility::CAMERA).flatten().map(|index| &instances[index as usize]);
            frame.add(run, seen, &output);
        }
        frame
    }

    fn add(&mut self, run: &Run<'a, Converter>, instances: impl Iterator<Item = &'a Instance>, output: &Output) {
        // Of the two sides of a fade in detail, the one with more of the pixels is drawn whole.
        let wins = |dither: Dither| (dither.from..dither.to).contains(&(Dither::SOLID.to / 2));
        let (model, looks) = (run.model, run.looks);
        let parts = model.parts.iter().filter_map(|part| Some((part, run.levels(part).find(|side| wins(side.1))?.0)));
        let parts: Vec<_> = parts.collect();
        let hidden = |id: EntityId| id != EntityId::NONE && id == output.viewpoint.hides;
        for instance in instances.filter(|instance| !parts.is_empty() && !hidden(instance.id)) {
            if self.draws.len() + parts.len() > MAX_FRAME_DRAWS {
                self.omitted += 1;
                continue;
            }
            let rotation = run.corner.rotation * DQuat::from_array(instance.rotation.map(f64::from)).normalize();
            let position = run.corner.point(instance.offset.into()) + output.viewpoint.place.offset;
            let matrix = DMat4::from_scale_rotation_translation(instance.scale.into(), rotation, position);
            self.draws.extend(parts.iter().map(|&(part, level)| Draw {
                object: self.objects.len(),
                matrix: output.convert.matrix(matrix * Mat4::from(part.model_from_mesh).as_dmat4()).as_mat4(),
                mirrored: run.mirrored != part.mirrored,
                mesh_id: part.mesh.id,
                mesh: &part.mesh.drawable,
                indices: level.first as usize..(level.first + level.count) as usize,
                material_id: part.material.id,
                material: &part.material.values,
            }));
            self.objects.push(Object {
                entity: instance.id,
                asset: looks.get(instance.look as usize).map_or("", Look::asset_key),
                matrix: output.convert.matrix(matrix).as_mat4(),
                color: Vec4::from_array(instance.color.map(f32::from)) / f32::from(u16::MAX),
                mirrored: run.mirrored,
            });
        }
    }
}
