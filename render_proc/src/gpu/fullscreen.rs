//! Full-screen passes, which run a fragment shader over the whole of their targets.

use wgpu::{BindGroup, RenderPipeline, TextureFormat, TextureView};

use super::binding::pipeline_layout;

/// Creates a pipeline from a module's `vertex_main` and the given fragment entry point, with one bind group.
pub fn fullscreen_pipeline(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    layout: &wgpu::BindGroupLayout,
    fragment_entry: &str,
    constants: &[(&str, f64)],
    formats: &[TextureFormat],
) -> RenderPipeline {
    let compilation_options = wgpu::PipelineCompilationOptions { constants, ..Default::default() };
    let targets: Vec<_> = formats.iter().map(|&format| Some(format.into())).collect();
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(fragment_entry),
        layout: Some(&pipeline_layout(device, &[layout])),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some("vertex_main"),
            compilation_options: compilation_options.clone(),
            buffers: &[],
        },
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(fragment_entry),
            compilation_options,
            targets: &targets,
        }),
        multiview_mask: None,
        cache: None,
    })
}

/// Records a pass that draws one full-screen triangle into `targets`.
pub fn draw_fullscreen(
    encoder: &mut wgpu::CommandEncoder,
    pipeline: &RenderPipeline,
    bindings: &BindGroup,
    targets: &[&TextureView],
) {
    let attach = |&view| {
        Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() })
    };
    let attachments: Vec<_> = targets.iter().map(attach).collect();
    let mut pass = encoder
        .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &attachments, ..Default::default() });
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, bindings, &[]);
    pass.draw(0..3, 0..1);
}
