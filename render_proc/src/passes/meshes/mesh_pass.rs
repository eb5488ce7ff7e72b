//! Records a draw list's meshes as instanced draws, for the camera and for each shadow map.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use farfield_shm::coords::{Cell, SpaceId};
use farfield_shm::kit::scene::{
    DitherRange, DrawBatch, DrawList, InterpolatedScene, LoadedPart, ScreenRect, Viewpoint, VisibilityMask,
};
use farfield_shm::limits::MAX_DRAWS;
use farfield_shm::wire::{DetailLevel, EntityId, Material, Topology};
use glam::{DVec3, Mat3A, Mat4, Vec3, Vec4};
use wgpu::BufferUsages;

use super::bind_cache::BindCache;
use super::joint_palette::JointPalette;
use super::pipelines::{MeshPipelines, PipelineKey};
use crate::gpu::{DynamicBuffer, DynamicUniforms, Gpu, SLOT_BYTES, bind_group};
use crate::limits::MAX_FRAME_INDICES;
use crate::passes::lighting::LightingKey;
use crate::resources::Uploader;

/// `Pass` in geometry.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PassUniform {
    clip_from_eye: Mat4,
    hidden: EntityId,
    alignment: u64,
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
    alignment: u32,
    space_rotation: [f32; 4],
    first_joint: u32,
    last_joint: u32,
    joints_per_instance: u32,
    first_weight: u32,
    morph_targets: u32,
    vertex_count: u32,
    padding: [u8; SLOT_BYTES - 200],
}

/// One part of one batch, at one LOD.
pub struct MeshDraw<'a> {
    batch: &'a DrawBatch<'a, Uploader>,
    part: &'a LoadedPart<Uploader>,
    indices: Range<u32>,
    key: PipelineKey,
    slot: usize,
    /// The draw uniforms together with the mesh's morph targets, if those deform it.
    morph_bindings: Option<wgpu::BindGroup>,
    /// Opaque draws sort from near to far, so that hidden pixels aren't shaded. Transparent ones follow, from far
    /// to near.
    sort_key: (bool, f32),
}

impl MeshDraw<'_> {
    /// Makes the part follow its skin and its morph targets, if it has them. `first` is the index in the palette of
    /// instance 0's first joint.
    fn pose(&mut self, first: u32, uniform: &mut DrawUniform) {
        let (Some(skin), mesh) = (self.part.skin, &self.part.mesh.resource) else { return };
        self.key.skinning = Some(mesh.has_influences);
        (uniform.first_joint, uniform.last_joint) = (first.wrapping_add(skin.first), skin.count - 1);
        uniform.joints_per_instance = self.batch.model.rig.joints.len() as u32;
        if let (Some(morph), Some(targets)) = (self.part.morph, &mesh.morph_targets) {
            self.key.morphed = true;
            uniform.first_joint = first.wrapping_add(morph.first_joint);
            uniform.first_weight = first.wrapping_add(morph.first_weight);
            (uniform.morph_targets, uniform.vertex_count) = (morph.count.min(targets.count), targets.vertex_count);
        }
    }
}

/// The counts of what one pass drew.
#[derive(Clone, Copy, Debug, Default)]
pub struct PassStats {
    pub triangles: u64,
    pub draw_calls: u64,
}

/// The pipelines and the per-frame buffers for drawing meshes.
pub struct MeshPass {
    pipelines: MeshPipelines,
    passes: DynamicUniforms,
    draws: DynamicUniforms,
    moving: DynamicBuffer,
    palette: JointPalette,
    joints: DynamicBuffer,
    uniforms: Vec<DrawUniform>,
    /// Whether to round each vertex as an engine of plain f32 positions would.
    pub plain_f32: bool,
    /// The metres within which the surfaces of water are left out, since their pixels draw it.
    pub water_distance: f32,
}

impl MeshPass {
    pub fn new(gpu: &Gpu, pipelines: MeshPipelines) -> Self {
        let moving = DynamicBuffer::new(gpu, "moving instances", BufferUsages::VERTEX, 64);
        Self {
            passes: DynamicUniforms::new(gpu, "passes", &pipelines.pass_layout),
            draws: DynamicUniforms::new(gpu, "draws", &pipelines.draw_layout),
            moving,
            palette: JointPalette::default(),
            joints: DynamicBuffer::new(gpu, "joints", BufferUsages::STORAGE, 64),
            uniforms: Vec::new(),
            plain_f32: false,
            water_distance: 0.0,
            pipelines,
        }
    }

    /// Uploads the frame's uniforms and instances. Returns the sorted draws, and the number of instances past the
    /// limits. `passes` holds the `clip_from_eye` of each frustum that the list was culled for.
    pub fn prepare<'a>(
        &mut self,
        gpu: &Gpu,
        scene: &InterpolatedScene<Uploader>,
        list: &'a DrawList<'a, Uploader>,
        viewpoint: &Viewpoint,
        passes: &[Mat4],
        lighting: LightingKey,
    ) -> (Vec<MeshDraw<'a>>, u64) {
        let (mut draws, mut indices_left, mut omitted) = (Vec::new(), MAX_FRAME_INDICES, 0);
        self.uniforms.clear();
        self.palette.clear();
        for batch in &list.batches {
            let index_count = list.instance_count(batch).saturating_mul(batch.max_index_count());
            if index_count > indices_left || draws.len() + 2 * batch.model.parts.len() > MAX_DRAWS {
                omitted += list.instance_count(batch);
                continue;
            }
            indices_left -= index_count;
            let joints = self.palette.add(scene, list, batch);
            let skips_water = batch.distance < self.water_distance;
            for part in batch
                .model
                .parts
                .iter()
                .filter(|part| !skips_water || part.material.values.flags & Material::WATER == 0)
            {
                for (level, dither) in batch.levels(part).filter(|(level, _)| level.count > 0) {
                    let mut draw = mesh_draw(batch, part, level, dither, lighting, self.uniforms.len());
                    let mut uniform = draw_uniform(batch, part, dither, viewpoint);
                    if let Some(first_joint) = joints {
                        draw.pose(first_joint, &mut uniform);
                    }
                    draws.push(draw);
                    self.uniforms.push(uniform);
                }
            }
        }
        draws.sort_by(|a, b| a.sort_key.0.cmp(&b.sort_key.0).then(a.sort_key.1.total_cmp(&b.sort_key.1)));

        let rounding = if self.plain_f32 { f32_rounding(scene, viewpoint) } else { Default::default() };
        let mut passes: Vec<_> =
            passes.iter().map(|&clip_from_eye| PassUniform { clip_from_eye, rounding, ..Zeroable::zeroed() }).collect();
        passes[VisibilityMask::CAMERA].hidden = viewpoint.hides;
        self.joints.write(gpu, &self.palette.joints);
        self.passes.write(gpu, &passes, Some(&self.joints.buffer));
        self.draws.write(gpu, &self.uniforms, None);
        for draw in draws.iter_mut().filter(|draw| draw.key.morphed) {
            draw.morph_bindings = draw.part.mesh.resource.morph_targets.as_ref().map(|targets| {
                let resources = [self.draws.slot_binding(), targets.deltas.as_entire_binding()];
                bind_group(&gpu.device, &self.pipelines.morph_layout, resources)
            });
        }
        self.moving.write(gpu, list.moving);
        (draws, omitted + self.palette.omitted)
    }

    /// Records the camera's draws on a target of some `size`. Between the opaque and the transparent ones, it draws the
    /// water that has only the sky behind it.
    pub fn record_view(
        &mut self,
        pass: &mut wgpu::RenderPass,
        list: &DrawList<Uploader>,
        draws: &[MeshDraw],
        lighting: LightingKey,
        size: [u32; 2],
    ) -> PassStats {
        let (opaque, transparent) = draws.split_at(draws.partition_point(|draw| !draw.sort_key.0));
        let first = self.record(pass, list, opaque, VisibilityMask::CAMERA, Some(size));
        if lighting.waters > 0 {
            pass.set_pipeline(self.pipelines.water(lighting));
            self.draws.bind(pass, 1, 0);
            pass.set_bind_group(2, &self.pipelines.blank_material, &[]);
            pass.draw(0..3, 0..1);
        }
        let last = self.record(pass, list, transparent, VisibilityMask::CAMERA, Some(size));
        PassStats { triangles: first.triangles + last.triangles, draw_calls: first.draw_calls + last.draw_calls }
    }

    /// Records the draws that intersect the frustum with the index `frustum`. If the target's `size` is given, each
    /// draw is scissored.
    pub fn record(
        &mut self,
        pass: &mut wgpu::RenderPass,
        list: &DrawList<Uploader>,
        draws: &[MeshDraw],
        frustum: usize,
        size: Option<[u32; 2]>,
    ) -> PassStats {
        let visible = draws.iter().filter(|draw| list.ranges(draw.batch, frustum).next().is_some());
        let key_of =
            |draw: &MeshDraw| if frustum == VisibilityMask::CAMERA { Some(draw.key) } else { draw.key.shadow_caster() };
        let mut visible: Vec<_> = visible.filter_map(|draw| Some((draw, key_of(draw)?))).collect();
        if frustum != VisibilityMask::CAMERA {
            // Distance from the eye is irrelevant to the sun, so casters are sorted to minimise state changes.
            visible.sort_unstable_by_key(|(draw, key)| (key.dithered, std::ptr::from_ref(&*draw.part.mesh)));
        }

        let (mut pass_stats, mut bind_cache) = (PassStats::default(), BindCache::new(size));
        self.passes.bind(pass, 0, frustum);
        for (draw, key) in visible {
            if bind_cache.key.replace(key) != Some(key) {
                pass.set_pipeline(self.pipelines.get(key));
            }
            bind_cache.bind_part(pass, draw.part, &key);
            bind_cache.bind_instances(pass, draw.batch.static_instances.unwrap_or(&self.moving.buffer));
            bind_cache.set_scissor(pass, draw.batch.scissor);
            match &draw.morph_bindings {
                Some(bindings) => pass.set_bind_group(1, bindings, &[(draw.slot * SLOT_BYTES) as u32]),
                None => self.draws.bind(pass, 1, draw.slot),
            }
            for instances in list.ranges(draw.batch, frustum) {
                pass_stats.draw_calls += 1;
                if key.topology == Topology::TRIANGLES {
                    pass_stats.triangles += (draw.indices.len() / 3) as u64 * instances.len() as u64;
                }
                pass.draw_indexed(draw.indices.clone(), 0, instances);
            }
        }
        bind_cache.set_scissor(pass, ScreenRect::FULL);
        pass_stats
    }
}

fn mesh_draw<'a>(
    batch: &'a DrawBatch<Uploader>,
    part: &'a LoadedPart<Uploader>,
    level: DetailLevel,
    dither: DitherRange,
    lighting: LightingKey,
    slot: usize,
) -> MeshDraw<'a> {
    let features = part.material.resource.features;
    let key = PipelineKey {
        features,
        lighting: Some(if features.unlit && lighting.waters == 0 {
            LightingKey { shadows: false, soft_shadows: false, suns: 0, mask_words: 0, ..lighting }
        } else {
            lighting
        }),
        topology: part.mesh.topology,
        attributes: part.mesh.resource.present,
        skinning: None,
        morphed: false,
        mirrored: batch.mirrored != part.mirrored,
        dithered: dither != DitherRange::SOLID,
    };
    let sort_key = if features.blend {
        let centre = batch.cell_from_model.transform_point3((part.bounds.min + part.bounds.max) / 2.0);
        (true, -(batch.corner.from_eye + centre.as_dvec3()).length() as f32)
    } else {
        (false, batch.distance)
    };
    MeshDraw { batch, part, indices: level.first..level.first + level.count, key, slot, morph_bindings: None, sort_key }
}

fn draw_uniform(
    batch: &DrawBatch<Uploader>,
    part: &LoadedPart<Uploader>,
    dither: DitherRange,
    viewpoint: &Viewpoint,
) -> DrawUniform {
    let corner = batch.corner.from_eye.as_vec3();
    let Mat3A { x_axis, y_axis, z_axis } = part.model_from_mesh_normal;
    let has_checker = part.material.resource.features.checker;
    DrawUniform {
        model_from_mesh: part.model_from_mesh.into(),
        model_from_mesh_normal: [x_axis, y_axis, z_axis].map(|axis| axis.extend(0.0)),
        corner,
        dither_from: dither.from.into(),
        corner_remainder: (batch.corner.from_eye - corner.as_dvec3()).as_vec3(),
        dither_to: dither.to.into(),
        space_rotation: batch.corner.rotation.as_quat().to_array(),
        checker_phase: if has_checker {
            checker_phase(&Viewpoint { location: batch.corner.eye, ..*viewpoint }, part.material.values.checker.into())
        } else {
            Vec3::ZERO
        },
        ..Zeroable::zeroed()
    }
}

/// Returns the eye's position in the root space rounded to f32, its rounding error, and its negative.
fn f32_rounding(scene: &InterpolatedScene<Uploader>, viewpoint: &Viewpoint) -> [Vec4; 3] {
    let origin = scene.space_transforms(*viewpoint).corner(SpaceId::default(), Cell::default());
    let eye = origin.map_or(DVec3::ZERO, |origin| -origin.point(DVec3::ZERO));
    let rounded = eye.as_vec3();
    [rounded, (eye - rounded.as_dvec3()).as_vec3(), -rounded].map(|part| part.extend(0.0))
}

/// Returns the eye's position in a pattern that repeats every two squares, precisely at any distance from the
/// origin.
fn checker_phase(viewpoint: &Viewpoint, square: f64) -> Vec3 {
    // Both widths are powers of two, so the cell's high bits are whole periods.
    let cell = DVec3::from_array(viewpoint.location.cell.0.map(|index| (index & 0xffff_ffff) as f64));
    let period = DVec3::splat(2.0 * square);
    let corner = (cell * viewpoint.cell_size.metres()).rem_euclid(period);
    ((corner + viewpoint.location.offset).rem_euclid(period) / square).as_vec3()
}
