//! Creates and caches a render pipeline for each shader permutation that meshes need.

use std::collections::HashMap;
use std::mem::offset_of;

use farfield_shm::kit::scene::Backend;
use farfield_shm::wire::{Influence, Instance, Material, Topology};
use wgpu::{VertexAttribute, VertexBufferLayout, VertexFormat};

use crate::gpu::{Gpu, HDR_FORMAT, bind_layout, depth_test, pipeline_layout, uniform_binding};
use crate::passes::lighting::LightingKey;
use crate::passes::picking::PICK_FORMAT;
use crate::passes::shaders::{ShaderId, Shaders};
use crate::resources::{MaterialFeatures, Uploader};

/// Everything that selects a mesh pipeline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PipelineKey {
    pub features: MaterialFeatures,
    /// `None` in a shadow pass.
    pub lighting: Option<LightingKey>,
    pub topology: Topology,
    pub attributes: [bool; 5],
    /// `None` unless joints move the mesh. Then it says whether the mesh has its own joint weights.
    pub skinning: Option<bool>,
    /// Whether morph targets deform the mesh before its joints move it.
    pub morphed: bool,
    pub mirrored: bool,
    pub dithered: bool,
}

impl PipelineKey {
    /// Returns the key that draws the same mesh into a shadow map, or `None` if it casts no shadow.
    pub fn shadow_caster(self) -> Option<Self> {
        let MaterialFeatures { maps, mask, blend, water, .. } = self.features;
        let maps = [mask && maps[0], false, false, false, false];
        (self.topology == Topology::TRIANGLES && !blend && !water).then_some(Self {
            features: MaterialFeatures { maps, mask, double_sided: true, ..MaterialFeatures::default() },
            lighting: None,
            attributes: if mask { self.attributes } else { [true, false, false, false, false] },
            mirrored: false,
            ..self
        })
    }

    fn constants(&self) -> Vec<(&'static str, f64)> {
        let MaterialFeatures {
            maps,
            checker,
            unlit,
            double_sided,
            mask,
            blend,
            water,
            glass,
            clearcoat,
            clearcoat_map,
        } = self.features;
        let lighting = self.lighting.unwrap_or_default();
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
            ("WATER", water),
            ("GLASS", glass),
            ("CLEARCOAT", clearcoat),
            ("CLEARCOAT_MAP", clearcoat_map),
            ("DITHERED", self.dithered),
            ("SHADOWS", lighting.shadows),
            ("SOFT_SHADOWS", lighting.soft_shadows),
            ("PICKING", lighting.picking),
            ("CLOUDS", lighting.clouds),
        ];
        let counts = [
            ("SUNS", lighting.suns),
            ("MASK_WORDS", lighting.mask_words),
            ("WATERS", lighting.waters),
            ("ATMOSPHERE", lighting.atmosphere as u8),
        ];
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

/// Each attribute has its own vertex buffer, as in the mesh blob.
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

/// The GPU reads instances in their wire format.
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

/// The cache of mesh pipelines, and the layouts that they share.
pub struct MeshPipelines {
    device: wgpu::Device,
    module: wgpu::ShaderModule,
    samples: u32,
    /// Each layout has one uniform buffer, at a dynamic offset. The first also has the frame's joint matrices.
    pub(super) pass_layout: wgpu::BindGroupLayout,
    pub(super) draw_layout: wgpu::BindGroupLayout,
    /// The draw's layout with a mesh's morph targets added.
    pub(super) morph_layout: wgpu::BindGroupLayout,
    /// Each pair is for meshes without morph targets, and with them.
    camera_layouts: [wgpu::PipelineLayout; 2],
    caster_layouts: [wgpu::PipelineLayout; 2],
    /// Fills the material's place in the layout, for the pass that has none.
    pub(super) blank_material: wgpu::BindGroup,
    cache: HashMap<PipelineKey, wgpu::RenderPipeline>,
    water_cache: HashMap<LightingKey, wgpu::RenderPipeline>,
}

impl MeshPipelines {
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
        let storage = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let with_storage = [uniform_binding(true), storage];
        let pass_layout = bind_layout(&device, "pass", wgpu::ShaderStages::VERTEX, &with_storage);
        let draw_layout = bind_layout(&device, "draw", wgpu::ShaderStages::VERTEX_FRAGMENT, &[uniform_binding(true)]);
        let morph_layout = bind_layout(&device, "morph", wgpu::ShaderStages::VERTEX_FRAGMENT, &with_storage);
        let groups =
            [&draw_layout, &morph_layout].map(|draw| [&pass_layout, draw, &uploader.material_layout, lighting]);
        Self {
            module: shaders.module(&device, ShaderId::Meshes),
            samples,
            camera_layouts: groups.map(|groups| pipeline_layout(&device, &groups)),
            caster_layouts: groups.map(|groups| pipeline_layout(&device, &groups[..3])),
            blank_material: uploader.material(&Material::default(), Default::default()).bindings,
            water_cache: HashMap::new(),
            pass_layout,
            draw_layout,
            morph_layout,
            cache: HashMap::new(),
            device,
        }
    }

    /// Returns the pipeline for a key, and creates it on first use.
    pub(super) fn get(&mut self, key: PipelineKey) -> &wgpu::RenderPipeline {
        if !self.cache.contains_key(&key) {
            self.cache.insert(key, self.create(&key));
        }
        &self.cache[&key]
    }

    /// Returns the pipeline for the water that has only the sky behind it.
    pub(super) fn water(&mut self, lighting: LightingKey) -> &wgpu::RenderPipeline {
        self.water_cache.entry(lighting).or_insert_with(|| {
            let constants = PipelineKey { lighting: Some(lighting), ..PipelineKey::default() }.constants();
            let compilation_options = wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
            let module = &self.module;
            self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some("water"),
                layout: Some(&self.camera_layouts[0]),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some("vertex_water"),
                    compilation_options: compilation_options.clone(),
                    buffers: &[],
                },
                primitive: Default::default(),
                depth_stencil: Some(depth_test(false)),
                multisample: wgpu::MultisampleState { count: self.samples, ..Default::default() },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some("fragment_water"),
                    compilation_options,
                    targets: &[Some(HDR_FORMAT.into())],
                }),
                multiview_mask: None,
                cache: None,
            })
        })
    }

    fn create(&self, key: &PipelineKey) -> wgpu::RenderPipeline {
        let constants = key.constants();
        let compilation_options = wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let mesh_layouts = MESH_ATTRIBUTES.iter().zip(key.attributes).map(|(attribute, present)| VertexBufferLayout {
            array_stride: if present { attribute.format.size() } else { 0 },
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: std::slice::from_ref(attribute),
        });
        let influences = key.skinning.map(|has_influences| VertexBufferLayout {
            array_stride: if has_influences { size_of::<Influence>() as u64 } else { 0 },
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &INFLUENCE_ATTRIBUTES,
        });
        let buffers: Vec<_> = mesh_layouts.chain([INSTANCE_LAYOUT]).chain(influences).map(Some).collect();
        let blend = key.features.blend.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let color = [Some(wgpu::ColorTargetState { blend, ..HDR_FORMAT.into() })];
        let (ids, picking) = ([Some(PICK_FORMAT.into())], key.lighting.is_some_and(|lighting| lighting.picking));
        let mut depth = depth_test(picking || !key.features.blend);

        let (layouts, count, vertex_entry, fragment_entry) = if picking {
            (&self.caster_layouts, 1, "vertex_main", Some(("fragment_pick", &ids[..])))
        } else if key.lighting.is_some() {
            (&self.camera_layouts, self.samples, "vertex_main", Some(("fragment_main", &color[..])))
        } else {
            depth.bias = wgpu::DepthBiasState { constant: -8, slope_scale: -1.0, clamp: 0.0 };
            let discards = key.features.mask || key.dithered;
            (
                &self.caster_layouts,
                1,
                if discards { "vertex_main" } else { "vertex_shadow" },
                discards.then_some(("fragment_shadow", &[][..])),
            )
        };
        let module = &self.module;
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("meshes"),
            layout: Some(&layouts[usize::from(key.morphed)]),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(match key.skinning {
                    Some(_) if key.morphed => "vertex_morphed",
                    Some(_) => "vertex_skinned",
                    None => vertex_entry,
                }),
                compilation_options: compilation_options.clone(),
                buffers: &buffers,
            },
            primitive: key.primitive(),
            depth_stencil: Some(depth),
            multisample: wgpu::MultisampleState { count, ..Default::default() },
            fragment: fragment_entry.map(|(entry, targets)| wgpu::FragmentState {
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
