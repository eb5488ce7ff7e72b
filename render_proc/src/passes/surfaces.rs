//! Turns a draw list into instanced draws, for the camera and for each shadow map.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use farfield_shm::kit::scene::{Dither, DrawList, Part, Run, Viewpoint, Visibility, Window};
use farfield_shm::wire::{EntityId, Level, Topology};
use glam::{DVec3, Mat3A, Mat4, Vec3, Vec4};
use wgpu::BufferUsages;

use super::pipelines::{Lights, Variant};
use super::{Pipelines, Uploader};
use crate::gpu::{Gpu, Stream, bind_group};
use crate::limits::{MAX_DRAWS, MAX_FRAME_INDICES};

/// The least distance between dynamic offsets on baseline WebGPU.
const SLOT_BYTES: usize = 256;

/// `Pass` in geometry.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PassUniform {
    clip_from_eye: Mat4,
    hidden: EntityId,
    padding: [u8; SLOT_BYTES - 72],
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
    padding: [u8; SLOT_BYTES - 176],
}

/// Uniforms that are picked by a dynamic offset.
struct Slots {
    layout: wgpu::BindGroupLayout,
    stream: Stream,
    bindings: wgpu::BindGroup,
}

impl Slots {
    fn new(gpu: &Gpu, layout: &wgpu::BindGroupLayout, stream: Stream) -> Self {
        let slot =
            wgpu::BufferBinding { buffer: &stream.buffer, offset: 0, size: wgpu::BufferSize::new(SLOT_BYTES as u64) };
        Self {
            bindings: bind_group(&gpu.device, layout, [wgpu::BindingResource::Buffer(slot)]),
            layout: layout.clone(),
            stream,
        }
    }

    fn write<T: Pod>(&mut self, gpu: &Gpu, slots: &[T]) {
        if self.stream.write(gpu, slots) {
            *self = Self::new(gpu, &self.layout, self.stream.clone());
        }
    }

    fn bind(&self, pass: &mut wgpu::RenderPass, group: u32, slot: usize) {
        pass.set_bind_group(group, &self.bindings, &[(slot * SLOT_BYTES) as u32]);
    }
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
    uniforms: Vec<DrawUniform>,
}

impl Surfaces {
    pub fn new(gpu: &Gpu, pipelines: Pipelines) -> Self {
        let slots = |label, layout| Slots::new(gpu, layout, Stream::new(gpu, label, BufferUsages::UNIFORM, SLOT_BYTES));
        let moving = Stream::new(gpu, "moving instances", BufferUsages::VERTEX, 64);
        Self {
            passes: slots("passes", &pipelines.pass_layout),
            draws: slots("draws", &pipelines.draw_layout),
            moving,
            uniforms: Vec::new(),
            pipelines,
        }
    }

    /// Writes what the frame's draws read, and lists them, with a count of those past the limits.
    /// `passes` has the `clip_from_eye` of each of the list's volumes.
    pub fn prepare<'a>(
        &mut self,
        gpu: &Gpu,
        list: &'a DrawList<'a, Uploader>,
        viewpoint: &Viewpoint,
        passes: &[Mat4],
        lights: Lights,
    ) -> (Vec<Draw<'a>>, u64) {
        let (mut draws, mut indices_left, mut omitted) = (Vec::new(), MAX_FRAME_INDICES, 0);
        self.uniforms.clear();
        for run in &list.runs {
            let weight = list.instance_count(run).saturating_mul(run.indices());
            if weight > indices_left || draws.len() + 2 * run.model.parts.len() > MAX_DRAWS {
                omitted += list.instance_count(run);
                continue;
            }
            indices_left -= weight;
            for part in &run.model.parts {
                for (level, dither) in run.levels(part).filter(|(level, _)| level.count > 0) {
                    draws.push(draw(run, part, level, dither, lights, self.uniforms.len()));
                    self.uniforms.push(uniform(run, part, dither, viewpoint));
                }
            }
        }
        draws.sort_by(|a, b| a.order.0.cmp(&b.order.0).then(a.order.1.total_cmp(&b.order.1)));

        let mut passes: Vec<_> =
            passes.iter().map(|&clip_from_eye| PassUniform { clip_from_eye, ..Zeroable::zeroed() }).collect();
        passes[Visibility::CAMERA].hidden = viewpoint.hides;
        self.passes.write(gpu, &passes);
        self.draws.write(gpu, &self.uniforms);
        self.moving.write(gpu, list.moving);
        (draws, omitted)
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
        let mut tally = Tally::default();
        let (mut bound_variant, mut bound_mesh) = (None, None);
        let mut bound_window = Window::WHOLE;
        let mut cut_off_at = |pass: &mut wgpu::RenderPass, window: Window| {
            if let Some(size) = size.filter(|_| std::mem::replace(&mut bound_window, window) != window) {
                let [left, top, width, height] = window.pixels(size);
                pass.set_scissor_rect(left, top, width, height);
            }
        };
        self.passes.bind(pass, 0, volume);
        for draw in draws {
            let variant = if volume == Visibility::CAMERA { Some(draw.variant) } else { draw.variant.caster() };
            let mut ranges = list.ranges(draw.run, volume).peekable();
            let (Some(variant), Some(_)) = (variant, ranges.peek()) else { continue };
            if bound_variant.replace(variant) != Some(variant) {
                pass.set_pipeline(self.pipelines.get(variant));
            }
            let mesh = &draw.part.mesh.drawable;
            if bound_mesh.replace(std::ptr::from_ref(mesh)) != Some(mesh) {
                pass.set_index_buffer(mesh.indices.slice(..), wgpu::IndexFormat::Uint32);
                (0..).zip(&mesh.attributes).for_each(|(slot, buffer)| pass.set_vertex_buffer(slot, buffer.slice(..)));
            }
            pass.set_vertex_buffer(
                mesh.attributes.len() as u32,
                draw.run.still.unwrap_or(&self.moving.buffer).slice(..),
            );
            cut_off_at(pass, draw.run.window);
            self.draws.bind(pass, 1, draw.slot);
            pass.set_bind_group(2, &draw.part.material.drawable.bindings, &[]);
            for instances in ranges {
                tally.draw_calls += 1;
                if variant.topology == Topology::TRIANGLES {
                    tally.triangles += (draw.indices.len() / 3) as u64 * instances.len() as u64;
                }
                pass.draw_indexed(draw.indices.clone(), 0, instances);
            }
        }
        cut_off_at(pass, Window::WHOLE);
        tally
    }
}

fn draw<'a>(
    run: &'a Run<Uploader>,
    part: &'a Part<Uploader>,
    level: Level,
    dither: Dither,
    lights: Lights,
    slot: usize,
) -> Draw<'a> {
    let features = part.material.drawable.features;
    let variant = Variant {
        features,
        lights: Some(if features.unlit { Lights::default() } else { lights }),
        topology: part.mesh.topology,
        attributes: part.mesh.drawable.present,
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

/// Where the eye is in a pattern that repeats every two squares, however far out its cell lies.
fn checker_phase(viewpoint: &Viewpoint, square: f64) -> Vec3 {
    // Both widths are powers of two, so the cell's high bits are whole periods.
    let cell = DVec3::from_array(viewpoint.place.cell.0.map(|index| (index & 0xffff_ffff) as f64));
    let period = DVec3::splat(2.0 * square);
    let corner = (cell * viewpoint.cell_size.metres()).rem_euclid(period);
    ((corner + viewpoint.place.offset).rem_euclid(period) / square).as_vec3()
}
