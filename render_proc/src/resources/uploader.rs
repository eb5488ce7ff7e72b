//! Uploads meshes, textures, materials and static instances to the GPU. This runs on the loader thread.

use std::sync::Arc;

use farfield_shm::kit::scene::{Backend, LoadError};
use farfield_shm::wire::{self, AlphaMode, Encoding, Filter, Influence, Instance, TextureUse, Wrap};
use glam::Vec4;
use wgpu::util::{BufferInitDescriptor, DeviceExt, TextureDataOrder};
use wgpu::{BindingResource, BufferUsages};

use super::material::{GpuMaterial, MaterialFeatures, MaterialUniform};
use super::mesh::{GpuMesh, MorphTargets};
use crate::gpu::{Gpu, bind_group, bind_layout, texture_binding, texture_descriptor, uniform_binding};
use crate::limits::MAX_BUFFER_BYTES;

/// The largest storage buffer on baseline WebGPU. The simulation publishes no mesh whose morph targets take more.
const STORAGE_BYTES: usize = 128 << 20;

/// The kit's [`Backend`] for wgpu. Clones share the material layout.
#[derive(Clone)]
pub struct Uploader {
    gpu: Gpu,
    pub material_layout: wgpu::BindGroupLayout,
    /// Bound in place of a texture that a material lacks.
    blank_texture: wgpu::TextureView,
    /// These three are read with a stride of zero, in place of an attribute that a mesh lacks.
    zeroes: wgpu::Buffer,
    ones: wgpu::Buffer,
    rigid_influence: wgpu::Buffer,
}

impl Uploader {
    pub fn new(gpu: &Gpu) -> Self {
        let device = &gpu.device;
        let map = [texture_binding(), wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering)];
        let bindings = [&[uniform_binding(false)][..], &map.repeat(5)].concat();
        let blank_texture =
            texture_descriptor("blank", [1, 1], wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureUsages::TEXTURE_BINDING);
        let filled = |contents: &[u8]| {
            device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage: BufferUsages::VERTEX })
        };
        Self {
            gpu: gpu.clone(),
            material_layout: bind_layout(device, "material", wgpu::ShaderStages::FRAGMENT, &bindings),
            blank_texture: device.create_texture(&blank_texture).create_view(&Default::default()),
            zeroes: filled(&[0; 16]),
            ones: filled(&[u8::MAX; 16]),
            rigid_influence: filled(bytemuck::bytes_of(&Influence { joints: [0; 4], weights: [u16::MAX, 0, 0, 0] })),
        }
    }

    fn buffer(&self, label: &str, usage: BufferUsages, contents: &[u8]) -> Result<wgpu::Buffer, LoadError> {
        if contents.len() > MAX_BUFFER_BYTES {
            let (size, limit) = (contents.len() >> 20, MAX_BUFFER_BYTES >> 20);
            return Err(LoadError::Unusable(format!(
                "its {label} take {size} MiB, and the limit is {limit} MiB; split it"
            )));
        }
        Ok(self.gpu.device.create_buffer_init(&BufferInitDescriptor { label: Some(label), contents, usage }))
    }

    fn morph_targets(&self, mesh: &wire::Mesh) -> Result<Option<MorphTargets>, LoadError> {
        let (deltas, vertex_count) = (mesh.morph_deltas.len(), mesh.positions.len());
        if !(1..=STORAGE_BYTES / size_of::<wire::MorphDelta>()).contains(&deltas) {
            return Ok(None);
        }
        Ok(Some(MorphTargets {
            deltas: self.buffer("morph targets", BufferUsages::STORAGE, &mesh.morph_deltas.packed())?,
            count: (deltas / vertex_count) as u32,
            vertex_count: vertex_count as u32,
        }))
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

    fn mesh(&self, mesh: &wire::Mesh) -> Result<GpuMesh, LoadError> {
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
        let uploaded = has_influences.then(|| self.buffer("vertices", BufferUsages::VERTEX, &mesh.influences.packed()));
        let influences = uploaded.transpose()?.unwrap_or_else(|| self.rigid_influence.clone());
        let (present, morph_targets) = (data.map(|bytes| !bytes.is_empty()), self.morph_targets(mesh)?);
        Ok(GpuMesh { indices, attributes, present, influences, has_influences, morph_targets })
    }

    fn texture(&self, blob: &wire::Texture) -> Result<wgpu::TextureView, LoadError> {
        let wire::TextureInfo { width, height, mip_count, encoding } = blob.info;
        let format = if encoding == Encoding::SRGB {
            wgpu::TextureFormat::Rgba8UnormSrgb
        } else {
            wgpu::TextureFormat::Rgba8Unorm
        };
        let single_level = texture_descriptor("map", [width, height], format, wgpu::TextureUsages::TEXTURE_BINDING);
        let descriptor = wgpu::TextureDescriptor { mip_level_count: mip_count, ..single_level };
        let Gpu { device, queue, .. } = &self.gpu;
        let texture =
            device.create_texture_with_data(queue, &descriptor, TextureDataOrder::LayerMajor, &blob.texels.packed());
        Ok(texture.create_view(&Default::default()))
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
            uv_transforms: material.maps().map(|TextureUse { uv_transform: [a, b, c, d, e, f], uv_set, .. }| {
                [Vec4::new(a, c, e, uv_set.into()), Vec4::new(b, d, f, 0.0)]
            }),
            squares_per_metre: material.checker.recip(),
            clearcoat: material.clearcoat,
            clearcoat_roughness: material.clearcoat_roughness,
            padding: 0.0,
        };
        let contents = bytemuck::bytes_of(&uniform);
        let descriptor = BufferInitDescriptor { label: Some("material"), contents, usage: BufferUsages::UNIFORM };
        let uniform = self.gpu.device.create_buffer_init(&descriptor);
        let samplers = material.maps().map(|map| self.sampler(&map));
        let textures = maps.iter().zip(&samplers).flat_map(|(map, sampler)| {
            [
                BindingResource::TextureView(map.as_deref().unwrap_or(&self.blank_texture)),
                BindingResource::Sampler(sampler),
            ]
        });
        let resources = [uniform.as_entire_binding()].into_iter().chain(textures);
        let (blend, clearcoat) = (material.alpha_mode == AlphaMode::BLEND, material.clearcoat > 0.0);
        let features = MaterialFeatures {
            maps: maps.each_ref().map(Option::is_some),
            checker,
            unlit: material.flags & wire::Material::UNLIT != 0,
            double_sided: material.flags & wire::Material::DOUBLE_SIDED != 0,
            mask: material.alpha_mode == AlphaMode::MASK,
            water: material.flags & (wire::Material::WATER | wire::Material::DEEP_WATER) != 0,
            blend,
            glass: blend && material.flags & wire::Material::GLASS != 0,
            clearcoat,
            clearcoat_map: clearcoat && maps[1].is_some() && material.flags & wire::Material::CLEARCOAT_MAP != 0,
        };
        GpuMaterial { bindings: bind_group(&self.gpu.device, &self.material_layout, resources), features }
    }

    fn instances(&self, instances: &[Instance]) -> Result<wgpu::Buffer, LoadError> {
        self.buffer("instances", BufferUsages::VERTEX, bytemuck::cast_slice(instances))
    }
}
