//! Turns a draw list into instanced draws, for the camera and for each shadow map.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use farfield_shm::coords::{Cell, SpaceId};
use farfield_shm::kit::scene::{Dither, DrawList, Moment, Part, Run, Viewpoint, Visibility, Window};
use farfield_shm::limits::MAX_DRAWS;
use farfield_shm::wire::{DetailLevel, EntityId, Topology};
use glam::{DVec3, Mat3A, Mat4, Vec3, Vec4};
use wgpu::BufferUsages;

use super::bound::Bound;
use super::pipelines::{Lights, Variant};
use super::poses::Poses;
use super::slots::{SLOT_BYTES, Slots};
use super::{Pipelines, Uploader};
use crate::gpu::{Gpu, Stream};
use crate::limits::MAX_FRAME_INDICES;

/// `Pass` in geometry.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PassUniform {
    clip_from_eye: Mat4,
    hidden: EntityId,
    gap: u64,
    rounding: [Vec4; 3],
    padding: [u8; SLOT_BYTES - 128],
}

/// `Draw` in geometry.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct DrawUniform {
    model_from_mesh: Mat4,
    model_from_mesh_normal: [Vec4; 3],
    corner: Vec3,
    dither_from: u32,
    corner_remainder: Vec3,
    dither_to: u32,
    checker_phase: Vec3,
    gap: u32,
    turn: [f32; 4],
    first_joint: u32,
    last_joint: u32,
    joints_per_instance: u32,
    padding: [u8; SLOT_BYTES - 188],
}

/// One part, at one level, for one run.
pub struct Draw<'a> {
    run: &'a Run<'a, Uploader>,
    part: &'a Part<Uploader>,
    indices: Range<u32>,
    variant: Variant,
    slot: usize,
    /// Draws go in the order of this: opaque ones from near to far, so that what is hidden isn't
    /// shaded, and then blended ones from far to near.
    order: (bool, f32),
}

/// What one pass drew.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub triangles: u64,
    pub draw_calls: u64,
}

pub struct Surfaces {
    pipelines: Pipelines,
    passes: Slots,
    draws: Slots,
    moving: Stream,
    poses: Poses,
    joints: Stream,
    uniforms: Vec<DrawUniform>,
    /// Whether to round each vertex as an engine of plain f32 positions would.
    pub plain_f32: bool,
}

impl Surfaces {
    pub fn new(gpu: &Gpu, pipelines: Pipelines) -> Self {
        let moving = Stream::new(gpu, "moving instances", BufferUsages::VERTEX, 64);
        Self {
            passes: Slots::new(gpu, "passes", &pipelines.pass_layout),
            draws: Slots::new(gpu, "draws", &pipelines.draw_layout),
            moving,
            poses: Poses::default(),
            joints: Stream::new(gpu, "joints", BufferUsages::STORAGE, 64),
            uniforms: Vec::new(),
            plain_f32: false,
            pipelines,
        }
    }

    /// Writes what the frame's draws read, and lists them, with a count of those past the limits.
    /// `passes` has the `clip_from_eye` of each of the list's volumes.
    pub fn prepare<'a>(
        &mut self,
        gpu: &Gpu,
        moment: &Moment<Uploader>,
        list: &'a DrawList<'a, Uploader>,
        viewpoint: &Viewpoint,
        passes: &[Mat4],
        lights: Lights,
    ) -> (Vec<Draw<'a>>, u64) {
        let (mut draws, mut indices_left, mut omitted) = (Vec::new(), MAX_FRAME_INDICES, 0);
        self.uniforms.clear();
        self.poses.clear();
        for run in &list.runs {
            let weight = list.instance_count(run).saturating_mul(run.indices());
            if weight > indices_left || draws.len() + 2 * run.model.parts.len() > MAX_DRAWS {
                omitted += list.instance_count(run);
                continue;
            }
            indices_left -= weight;
            let joints = self.poses.add(moment, list, run);
            for part in &run.model.parts {
                let skin = joints.zip(part.skin);
                for (level, dither) in run.levels(part).filter(|(level, _)| level.count > 0) {
                    let mut draw = draw(run, part, level, dither, lights, self.uniforms.len());
                    let mut uniform = uniform(run, part, dither, viewpoint);
                    if let Some((first, skin)) = skin {
                        draw.variant.posed = Some(part.mesh.drawable.has_influences);
                        (uniform.first_joint, uniform.last_joint) = (first.wrapping_add(skin.first), skin.count - 1);
                        uniform.joints_per_instance = run.model.rig.joints.len() as u32;
                    }
                    draws.push(draw);
                    self.uniforms.push(uniform);
                }
            }
        }
        draws.sort_by(|a, b| a.order.0.cmp(&b.order.0).then(a.order.1.total_cmp(&b.order.1)));

        let rounding = if self.plain_f32 { rounding(moment, viewpoint) } else { Default::default() };
        let mut passes: Vec<_> =
            passes.iter().map(|&clip_from_eye| PassUniform { clip_from_eye, rounding, ..Zeroable::zeroed() }).collect();
        passes[Visibility::CAMERA].hidden = viewpoint.hides;
        self.joints.write(gpu, &self.poses.joints);
        self.passes.write(gpu, &passes, Some(&self.joints.buffer));
        self.draws.write(gpu, &self.uniforms, None);
        self.moving.write(gpu, list.moving);
        (draws, omitted + self.poses.omitted)
    }

    /// Records those of `draws` that touch one of the list's volumes. With the `size` of the camera's
    /// target, each is cut off at its window.
    pub fn record(
        &mut self,
        pass: &mut wgpu::RenderPass,
        list: &DrawList<Uploader>,
        draws: &[Draw],
        volume: usize,
        size: Option<[u32; 2]>,
    ) -> Tally {
        let shown = draws.iter().filter(|draw| list.ranges(draw.run, volume).next().is_some());
        let variant_of =
            |draw: &Draw| if volume == Visibility::CAMERA { Some(draw.variant) } else { draw.variant.caster() };
        let mut shown: Vec<_> = shown.filter_map(|draw| Some((draw, variant_of(draw)?))).collect();
        if volume != Visibility::CAMERA {
            // Distance from the eye means nothing to the sun, so casters go in the order that binds least.
            shown.sort_unstable_by_key(|(draw, variant)| (variant.dithered, std::ptr::from_ref(&*draw.part.mesh)));
        }

        let (mut tally, mut bound) = (Tally::default(), Bound::new(size));
        self.passes.bind(pass, 0, volume);
        for (draw, variant) in shown {
            if bound.variant.replace(variant) != Some(variant) {
                pass.set_pipeline(self.pipelines.get(variant));
            }
            bound.part(pass, draw.part, &variant);
            bound.instances(pass, draw.run.still.unwrap_or(&self.moving.buffer));
            bound.window(pass, draw.run.window);
            self.draws.bind(pass, 1, draw.slot);
            for instances in list.ranges(draw.run, volume) {
                tally.draw_calls += 1;
                if variant.topology == Topology::TRIANGLES {
                    tally.triangles += (draw.indices.len() / 3) as u64 * instances.len() as u64;
                }
                pass.draw_indexed(draw.indices.clone(), 0, instances);
            }
        }
        bound.window(pass, Window::WHOLE);
        tally
    }
}

fn draw<'a>(
    run: &'a Run<Uploader>,
    part: &'a Part<Uploader>,
    level: DetailLevel,
    dither: Dither,
    lights: Lights,
    slot: usize,
) -> Draw<'a> {
    let features = part.material.drawable.features;
    let variant = Variant {
        features,
        lights: Some(if features.unlit {
            Lights { shadows: false, soft_shadows: false, suns: 0, mask_words: 0, ..lights }
        } else {
            lights
        }),
        topology: part.mesh.topology,
        attributes: part.mesh.drawable.present,
        posed: None,
        mirrored: run.mirrored != part.mirrored,
        dithered: dither != Dither::SOLID,
    };
    let order = if features.blend {
        let middle = run.cell_from_model.transform_point3((part.bounds.min + part.bounds.max) / 2.0);
        (true, -(run.corner.metres + middle.as_dvec3()).length() as f32)
    } else {
        (false, run.distance)
    };
    Draw { run, part, indices: level.first..level.first + level.count, variant, slot, order }
}

fn uniform(run: &Run<Uploader>, part: &Part<Uploader>, dither: Dither, viewpoint: &Viewpoint) -> DrawUniform {
    let corner = run.corner.metres.as_vec3();
    let Mat3A { x_axis, y_axis, z_axis } = part.model_from_mesh_normal;
    let patterned = part.material.drawable.features.checker;
    DrawUniform {
        model_from_mesh: part.model_from_mesh.into(),
        model_from_mesh_normal: [x_axis, y_axis, z_axis].map(|axis| axis.extend(0.0)),
        corner,
        dither_from: dither.from.into(),
        corner_remainder: (run.corner.metres - corner.as_dvec3()).as_vec3(),
        dither_to: dither.to.into(),
        turn: run.corner.rotation.as_quat().to_array(),
        checker_phase: if patterned {
            checker_phase(&Viewpoint { place: run.corner.eye, ..*viewpoint }, part.material.values.checker.into())
        } else {
            Vec3::ZERO
        },
        ..Zeroable::zeroed()
    }
}

/// The eye's metres from the root's origin as an f32 has them, what that leaves out, and their negative.
fn rounding(moment: &Moment<Uploader>, viewpoint: &Viewpoint) -> [Vec4; 3] {
    let origin = moment.bearings(*viewpoint).corner(SpaceId::default(), Cell::default());
    let eye = origin.map_or(DVec3::ZERO, |origin| -origin.point(DVec3::ZERO));
    let rounded = eye.as_vec3();
    [rounded, (eye - rounded.as_dvec3()).as_vec3(), -rounded].map(|part| part.extend(0.0))
}

/// Where the eye is in a pattern that repeats every two squares, however far out its cell lies.
fn checker_phase(viewpoint: &Viewpoint, square: f64) -> Vec3 {
    // Both widths are powers of two, so the cell's high bits are whole periods.
    let cell = DVec3::from_array(viewpoint.place.cell.0.map(|index| (index & 0xffff_ffff) as f64));
    let period = DVec3::splat(2.0 * square);
    let corner = (cell * viewpoint.cell_size.metres()).rem_euclid(period);
    ((corner + viewpoint.place.offset).rem_euclid(period) / square).as_vec3()
}
