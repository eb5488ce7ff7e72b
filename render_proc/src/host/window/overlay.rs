//! Paints egui over a frame.

use egui::{FontData, FontDefinitions, FontFamily};
use epaint_default_fonts::{HACK_REGULAR, UBUNTU_LIGHT};
use winit::window::Window;

use crate::gpu::Gpu;

pub struct Overlay {
    state: egui_winit::State,
    painter: egui_wgpu::Renderer,
    /// Textures that the last frame was the last to use.
    spent: Vec<egui::TextureId>,
}

impl Overlay {
    pub fn new(gpu: &Gpu, window: &Window, format: wgpu::TextureFormat) -> Self {
        let (context, scale) = (egui::Context::default(), Some(window.scale_factor() as f32));
        context.set_fonts(fonts());
        let side = Some(gpu.device.limits().max_texture_dimension_2d as usize);
        Self {
            state: egui_winit::State::new(context, egui::ViewportId::ROOT, window, scale, None, side),
            painter: egui_wgpu::Renderer::new(
                &gpu.device,
                format,
                egui_wgpu::RendererOptions { dithering: false, ..Default::default() },
            ),
            spent: Vec::new(),
        }
    }

    /// Paints over `target`. Submit each frame before recording the next.
    pub fn record(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        window: &Window,
        target: &wgpu::TextureView,
        lay_out: impl Fn(&egui::Context),
    ) {
        self.spent.drain(..).for_each(|id| self.painter.free_texture(&id));
        let input = self.state.take_egui_input(window);
        let context = self.state.egui_ctx();
        let mut output = context.run_ui(input, |ui| lay_out(ui.ctx()));
        for (id, changes) in output.textures_delta.set.drain() {
            changes.iter().for_each(|change| self.painter.update_texture(&gpu.device, &gpu.queue, id, change));
        }
        self.spent.extend(output.textures_delta.free.drain());

        let shapes = context.tessellate(output.shapes, output.pixels_per_point);
        let size_in_pixels = [target.texture().width(), target.texture().height()];
        let screen = egui_wgpu::ScreenDescriptor { size_in_pixels, pixels_per_point: output.pixels_per_point };
        // Only custom paint callbacks return commands, and there are none.
        self.painter.update_buffers(&gpu.device, &gpu.queue, encoder, &shapes, &screen);
        let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        let attachment = wgpu::RenderPassColorAttachment { view: target, depth_slice: None, resolve_target: None, ops };
        let descriptor = wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
        self.painter.render(&mut encoder.begin_render_pass(&descriptor).forget_lifetime(), &shapes, &screen);
    }
}

/// Two faces that are built in, so that the HUD needs none from the system. Each fills in for the other.
fn fonts() -> FontDefinitions {
    let mut fonts = FontDefinitions::empty();
    for (name, bytes) in [("text", UBUNTU_LIGHT), ("figures", HACK_REGULAR)] {
        fonts.font_data.insert(name.into(), FontData::from_static(bytes).into());
    }
    fonts.families.insert(FontFamily::Proportional, vec!["text".into(), "figures".into()]);
    fonts.families.insert(FontFamily::Monospace, vec!["figures".into(), "text".into()]);
    fonts
}
