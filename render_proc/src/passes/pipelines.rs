//! One pipeline for each kind of surface that has been seen.

use std::collections::HashMap;
use std::mem::offset_of;

use farfield_shm::wire::{Influence, Instance, Topology};
use wgpu::{VertexAttribute, VertexBufferLayout, VertexFormat};

use super::pick::PICK_FORMAT;
use super::sky::AirKind;
use super::{Shader, Shaders, Uploader};
use crate::gpu::{DEPTH_FORMAT, Gpu, HDR_FORMAT, bind_layout, pipeline_layout, uniform_binding};

/// What a material needs of the shader.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Features {
    /// In the order of `Material::maps`.
    pub maps: [bool; 5],
    pub checker: bool,
    pub unlit: bool,
    pub double_sided: bool,
    pub mask: bool,
    pub blend: bool,
}

/// What a frame's lights need of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Lights {
    pub shadows: bool,
    pub soft_shadows: bool,
    pub suns: u8,
    /// The words of each strip's mask that may have a light's bit set.
    pub mask_words: u8,
    pub air: AirKind,
    pub clouds: bool,
    /// Whether ids are drawn in place of light.
    pub picking: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    pub features: Features,
    /// `None` in a shadow map.
    pub lights: Option<Lights>,
    pub topology: Topology,
    pub attributes: [bool; 5],
    /// If joints place it, whether its mesh says which.
    pub posed: Option<bool>,
    pub mirrored: bool,
    pub dithered: bool,
}

impl Variant {
    /// The variant that draws the same thing into a shadow map, if it casts a shadow.
    pub fn caster(self) -> Option<Self> {
        let Features { maps, mask, blend, .. } = self.features;
        let maps = [mask && maps[0], false, false, false, false];
        (self.topology == Topology::TRIANGLES && !blend).then_some(Self {
            features: Features { maps, mask, double_sided: true, ..Features::default() },
            lights: None,
            attributes: if mask { self.attributes } else { [true, false, false, false, false] },
            mirrored: false,
            ..self
        })
    }

    fn constants(&self) -> Vec<(&'static str, f64)> {
        let (Features { maps, checker, unlit, double_sided, mask, blend }, lights) =
            (self.features, self.lights.unwrap_or_default());
        let switches = [
            ("BASE_COLOR_MAP", maps[0]),
            ("METAL_ROUGH_MAP", maps[1]),
            ("NORMAL_MAP", maps[2]),
            ("OCCLUSION_MAP", maps[3]),
            ("EMISSIVE_MAP", maps[4]),
            ("CHECKER", checker),
            ("UNLIT", unlit || !self.attributes[1]),
            ("DOUBLE_SIDED", double_sided && self.topology == Topology::TRIANGLES),
            ("MASK", mask),
            ("BLEND", blend),
            ("DITHERED", self.dithered),
            ("SHADOWS", lights.shadows),
            ("SOFT_SHADOWS", lights.soft_shadows),
            ("PICKING", lights.picking),
            ("CLOUDS", lights.clouds),
        ];
        let counts = [("SUNS", lights.suns), ("MASK_WORDS", lights.mask_words), ("AIR", lights.air as u8)];
        switches
            .map(|(name, on)| (name, on.into()))
            .into_iter()
            .chain(counts)
            .map(|(name, n)| (name, n.into()))
            .collect()
    }

    fn primitive(&self) -> wgpu::PrimitiveState {
        wgpu::PrimitiveState {
            topology: match self.topology {
                Topology::POINTS => wgpu::PrimitiveTopology::PointList,
                Topology::LINES => wgpu::PrimitiveTopology::LineList,
                _ => wgpu::PrimitiveTopology::TriangleList,
            },
            front_face: if self.mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
            cull_mode: (!self.features.double_sided).then_some(wgpu::Face::Back),
            ..Default::default()
        }
    }
}

const fn attribute(shader_location: u32, format: VertexFormat, offset: usize) -> VertexAttribute {
    VertexAttribute { format, offset: offset as u64, shader_location }
}

/// One buffer each, as the mesh blob has them.
const MESH_ATTRIBUTES: [VertexAttribute; 5] = [
    attribute(0, VertexFormat::Float32x3, 0),
    attribute(1, VertexFormat::Float32x3, 0),
    attribute(2, VertexFormat::Float32x2, 0),
    attribute(3, VertexFormat::Float32x2, 0),
    attribute(4, VertexFormat::Unorm16x4, 0),
];

const INFLUENCE_ATTRIBUTES: [VertexAttribute; 2] = [
    attribute(10, VertexFormat::Uint16x4, offset_of!(Influence, joints)),
    attribute(11, VertexFormat::Unorm16x4, offset_of!(Influence, weights)),
];

/// The GPU reads instances just as they travel.
const INSTANCE_LAYOUT: VertexBufferLayout = VertexBufferLayout {
    array_stride: size_of::<Instance>() as u64,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &[
        attribute(5, VertexFormat::Uint32x2, offset_of!(Instance, id)),
        attribute(6, VertexFormat::Float32x3, offset_of!(Instance, offset)),
        attribute(7, VertexFormat::Float32x4, offset_of!(Instance, rotation)),
        attribute(8, VertexFormat::Float32x3, offset_of!(Instance, scale)),
        attribute(9, VertexFormat::Unorm16x4, offset_of!(Instance, color)),
    ],
};

/// Nearer is greater, in every pass.
pub fn depth_test(write: bool) -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format: DEPTH_FORMAT,
        depth_write_enabled: Some(write),
        depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
        stencil: Default::default(),
        bias: Default::default(),
    }
}

pub struct Pipelines {
    device: wgpu::Device,
    module: wgpu::ShaderModule,
    samples: u32,
    /// Each has one uniform, at a dynamic offset. The first also has the frame's joints.
    pub(super) pass_layout: wgpu::BindGroupLayout,
    pub(super) draw_layout: wgpu::BindGroupLayout,
    camera_layout: wgpu::PipelineLayout,
    caster_layout: wgpu::PipelineLayout,
    made: HashMap<Variant, wgpu::RenderPipeline>,
}

impl Pipelines {
    pub fn new(
        gpu: &Gpu,
        shaders: &Shaders,
        uploader: &Uploader,
        lighting: &wgpu::BindGroupLayout,
        samples: u32,
    ) -> Self {
        let device = gpu.device.clone();
        // No stage may see more than three uniform buffers: with a fourth, Mesa 22's software driver crashes.
        let ty = wgpu::BufferBindingType::Storage { read_only: true };
        let joints = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let pass_layout = bind_layout(&device, "pass", wgpu::ShaderStages::VERTEX, &[uniform_binding(true), joints]);
        let draw_layout = bind_layout(&device, "draw", wgpu::ShaderStages::VERTEX_FRAGMENT, &[uniform_binding(true)]);
        let groups = [&pass_layout, &draw_layout, &uploader.material_layout, lighting];
        Self {
            module: shaders.module(&device, Shader::Surfaces),
            samples,
            camera_layout: pipeline_layout(&device, &groups),
            caster_layout: pipeline_layout(&device, &groups[..3]),
            pass_layout,
            draw_layout,
            made: HashMap::new(),
            device,
        }
    }

    /// A variant's pipeline, which is made if this is its first use.
    pub(super) fn get(&mut self, variant: Variant) -> &wgpu::RenderPipeline {
        if !self.made.contains_key(&variant) {
            self.made.insert(variant, self.make(&variant));
        }
        &self.made[&variant]
    }

    fn make(&self, variant: &Variant) -> wgpu::RenderPipeline {
        let constants = variant.constants();
        let compilation_options = wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let mesh_layouts =
            MESH_ATTRIBUTES.iter().zip(variant.attributes).map(|(attribute, present)| VertexBufferLayout {
                array_stride: if present { attribute.format.size() } else { 0 },
                step_mode: wgpu::VertexStepMode::Vertex,
                attributes: std::slice::from_ref(attribute),
            });
        let influences = variant.posed.map(|own| VertexBufferLayout {
            array_stride: if own { size_of::<Influence>() as u64 } else { 0 },
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &INFLUENCE_ATTRIBUTES,
        });
        let buffers: Vec<_> = mesh_layouts.chain([INSTANCE_LAYOUT]).chain(influences).map(Some).collect();
        let blend = variant.features.blend.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let color = [Some(wgpu::ColorTargetState { blend, ..HDR_FORMAT.into() })];
        let (ids, picking) = ([Some(PICK_FORMAT.into())], variant.lights.is_some_and(|lights| lights.picking));
        let mut depth = depth_test(picking || !variant.features.blend);

        let (layout, count, place, shade) = if picking {
            (&self.caster_layout, 1, "place", Some(("identify", &ids[..])))
        } else if variant.lights.is_some() {
            (&self.camera_layout, self.samples, "place", Some(("shade", &color[..])))
        } else {
            depth.bias = wgpu::DepthBiasState { constant: -8, slope_scale: -1.0, clamp: 0.0 };
            let holed = variant.features.mask || variant.dithered;
            (
                &self.caster_layout,
                1,
                if holed { "place" } else { "place_caster" },
                holed.then_some(("cut_out", &[][..])),
            )
        };
        let module = &self.module;
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("surfaces"),
            layout: Some(layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(if variant.posed.is_some() { "place_posed" } else { place }),
                compilation_options: compilation_options.clone(),
                buffers: &buffers,
            },
            primitive: variant.primitive(),
            depth_stencil: Some(depth),
            multisample: wgpu::MultisampleState { count, ..Default::default() },
            fragment: shade.map(|(entry, targets)| wgpu::FragmentState {
                module,
                entry_point: Some(entry),
                compilation_options,
                targets,
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}
