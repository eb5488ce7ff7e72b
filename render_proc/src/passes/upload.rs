//! Blobs as the GPU holds them. This runs on the loader's thread.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use farfield_shm::kit::scene::{Backend, Fault};
use farfield_shm::wire::{self, AlphaMode, Encoding, Filter, Influence, Instance, TextureUse, Wrap};
use glam::{Vec3, Vec4};
use wgpu::util::{BufferInitDescriptor, DeviceExt, TextureDataOrder};
use wgpu::{BindingResource, BufferUsages};

use super::pipelines::Features;
use crate::gpu::{Gpu, bind_group, bind_layout, texture, texture_binding, uniform_binding};
use crate::limits::MAX_BUFFER_BYTES;

/// Makes the GPU's copies. Clones share their layout.
#[derive(Clone)]
pub struct Uploader {
    gpu: Gpu,
    pub(super) material_layout: wgpu::BindGroupLayout,
    /// Bound where a material has no map.
    blank: wgpu::TextureView,
    /// Read at a stride of zero where a mesh lacks an attribute.
    zeroes: wgpu::Buffer,
    ones: wgpu::Buffer,
    rigid: wgpu::Buffer,
}

pub struct GpuMesh {
    pub(super) indices: wgpu::Buffer,
    /// Positions, normals, both texture coordinates and colours.
    pub(super) attributes: [wgpu::Buffer; 5],
    /// Which of those are its own.
    pub(super) present: [bool; 5],
    pub(super) influences: wgpu::Buffer,
    pub(super) has_influences: bool,
}

pub struct GpuMaterial {
    pub(super) bindings: wgpu::BindGroup,
    pub(super) features: Features,
}

/// `Material` in material.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct MaterialUniform {
    base_color: [f32; 4],
    emissive: Vec3,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    alpha_cutoff: f32,
    mappings: [[Vec4; 2]; 5],
    squares_per_metre: Vec4,
}

impl Uploader {
    pub fn new(gpu: &Gpu) -> Self {
        let device = &gpu.device;
        let map = [texture_binding(), wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering)];
        let bindings = [&[uniform_binding(false)][..], &map.repeat(5)].concat();
        let blank = texture("blank", [1, 1], wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureUsages::TEXTURE_BINDING);
        let filled = |contents: &[u8]| {
            device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage: BufferUsages::VERTEX })
        };
        Self {
            gpu: gpu.clone(),
            material_layout: bind_layout(device, "material", wgpu::ShaderStages::FRAGMENT, &bindings),
            blank: device.create_texture(&blank).create_view(&Default::default()),
            zeroes: filled(&[0; 16]),
            ones: filled(&[u8::MAX; 16]),
            rigid: filled(bytemuck::bytes_of(&Influence { joints: [0; 4], weights: [u16::MAX, 0, 0, 0] })),
        }
    }

    fn buffer(&self, label: &str, usage: BufferUsages, contents: &[u8]) -> Result<wgpu::Buffer, Fault> {
        if contents.len() > MAX_BUFFER_BYTES {
            let (size, limit) = (contents.len() >> 20, MAX_BUFFER_BYTES >> 20);
            return Err(Fault::Unusable(format!(
                "its {label} take {size} MiB, and the limit is {limit} MiB; split it"
            )));
        }
        Ok(self.gpu.device.create_buffer_init(&BufferInitDescriptor { label: Some(label), contents, usage }))
    }

    fn sampler(&self, map: &TextureUse) -> wgpu::Sampler {
        let [address_mode_u, address_mode_v] = map.wrap.map(|wrap| match wrap {
            Wrap::CLAMP => wgpu::AddressMode::ClampToEdge,
            Wrap::MIRROR => wgpu::AddressMode::MirrorRepeat,
            _ => wgpu::AddressMode::Repeat,
        });
        let filter =
            |filter| if filter == Filter::NEAREST { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear };
        let trilinear = [map.mag_filter, map.min_filter, map.mip_filter] == [Filter::LINEAR; 3];
        self.gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u,
            address_mode_v,
            mag_filter: filter(map.mag_filter),
            min_filter: filter(map.min_filter),
            mipmap_filter: match map.mip_filter {
                Filter::LINEAR => wgpu::MipmapFilterMode::Linear,
                _ => wgpu::MipmapFilterMode::Nearest,
            },
            // A clamp of 0 would also keep the minifying filter from ever being chosen.
            lod_max_clamp: if map.mip_filter == Filter::NONE { 0.25 } else { 32.0 },
            anisotropy_clamp: if trilinear && !self.gpu.is_software() { 8 } else { 1 },
            ..Default::default()
        })
    }
}

impl Backend for Uploader {
    type Mesh = GpuMesh;
    type Texture = wgpu::TextureView;
    type Material = GpuMaterial;
    type Instances = wgpu::Buffer;

    fn mesh(&self, mesh: &wire::Mesh) -> Result<GpuMesh, Fault> {
        let data = [
            mesh.positions.packed(),
            mesh.normals.packed(),
            mesh.uv0.packed(),
            mesh.uv1.packed(),
            mesh.colors.packed(),
        ];
        let mut attributes = [&self.zeroes, &self.zeroes, &self.zeroes, &self.zeroes, &self.ones].map(Clone::clone);
        for (attribute, bytes) in attributes.iter_mut().zip(&data).filter(|(_, bytes)| !bytes.is_empty()) {
            *attribute = self.buffer("vertices", BufferUsages::VERTEX, bytes)?;
        }
        let indices = self.buffer("indices", BufferUsages::INDEX, &mesh.indices.packed())?;
        let has_influences = !mesh.influences.is_empty();
        let own = has_influences.then(|| self.buffer("vertices", BufferUsages::VERTEX, &mesh.influences.packed()));
        let influences = own.transpose()?.unwrap_or_else(|| self.rigid.clone());
        Ok(GpuMesh { indices, attributes, present: data.map(|bytes| !bytes.is_empty()), influences, has_influences })
    }

    fn texture(&self, blob: &wire::Texture) -> Result<wgpu::TextureView, Fault> {
        let wire::TextureInfo { width, height, mip_count, encoding } = blob.info;
        let format = if encoding == Encoding::SRGB {
            wgpu::TextureFormat::Rgba8UnormSrgb
        } else {
            wgpu::TextureFormat::Rgba8Unorm
        };
        let flat = texture("map", [width, height], format, wgpu::TextureUsages::TEXTURE_BINDING);
        let descriptor = wgpu::TextureDescriptor { mip_level_count: mip_count, ..flat };
        let Gpu { device, queue, .. } = &self.gpu;
        let made =
            device.create_texture_with_data(queue, &descriptor, TextureDataOrder::LayerMajor, &blob.texels.packed());
        Ok(made.create_view(&Default::default()))
    }

    fn material(&self, material: &wire::Material, maps: [Option<Arc<wgpu::TextureView>>; 5]) -> GpuMaterial {
        let checker = material.checker.is_normal() && material.checker > 0.0;
        let uniform = MaterialUniform {
            base_color: material.base_color,
            emissive: material.emissive,
            metallic: material.metallic,
            roughness: material.roughness,
            normal_scale: material.normal_scale,
            occlusion_strength: material.occlusion_strength,
            alpha_cutoff: material.alpha_cutoff,
            mappings: material.maps().map(|TextureUse { uv_transform: [a, b, c, d, e, f], uv_set, .. }| {
                [Vec4::new(a, c, e, uv_set.into()), Vec4::new(b, d, f, 0.0)]
            }),
            squares_per_metre: Vec4::splat(material.checker.recip()),
        };
        let contents = bytemuck::bytes_of(&uniform);
        let descriptor = BufferInitDescriptor { label: Some("material"), contents, usage: BufferUsages::UNIFORM };
        let uniform = self.gpu.device.create_buffer_init(&descriptor);
        let samplers = material.maps().map(|map| self.sampler(&map));
        let textures = maps.iter().zip(&samplers).flat_map(|(map, sampler)| {
            [BindingResource::TextureView(map.as_deref().unwrap_or(&self.blank)), BindingResource::Sampler(sampler)]
        });
        let resources = [uniform.as_entire_binding()].into_iter().chain(textures);
        let features = Features {
            maps: maps.each_ref().map(Option::is_some),
            checker,
            unlit: material.flags & wire::Material::UNLIT != 0,
            double_sided: material.flags & wire::Material::DOUBLE_SIDED != 0,
            mask: material.alpha_mode == AlphaMode::MASK,
            blend: material.alpha_mode == AlphaMode::BLEND,
        };
        GpuMaterial { bindings: bind_group(&self.gpu.device, &self.material_layout, resources), features }
    }

    fn instances(&self, instances: &[Instance]) -> Result<wgpu::Buffer, Fault> {
        self.buffer("instances", BufferUsages::VERTEX, bytemuck::cast_slice(instances))
    }
}
