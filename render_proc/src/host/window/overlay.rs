//! Paints egui over a frame.

use egui::{FontData, FontDefinitions, FontFamily};
use epaint_default_fonts::{HACK_REGULAR, UBUNTU_LIGHT};
use winit::window::Window;

use crate::gpu::Gpu;

pub struct Overlay {
    state: egui_winit::State,
    painter: egui_wgpu::Renderer,
}

/// One frame of it, ready to be painted.
pub struct Sheet {
    shapes: Vec<egui::ClippedPrimitive>,
    screen: egui_wgpu::ScreenDescriptor,
    /// Textures that this frame is the last to use.
    spent: Vec<egui::TextureId>,
}

impl Overlay {
    pub fn new(gpu: &Gpu, window: &Window, format: wgpu::TextureFormat) -> Self {
        let (context, scale) = (egui::Context::default(), Some(window.scale_factor() as f32));
        context.set_fonts(fonts());
        let side = Some(gpu.device.limits().max_texture_dimension_2d as usize);
        Self {
            state: egui_winit::State::new(context, egui::ViewportId::ROOT, window, scale, None, side),
            painter: egui_wgpu::Renderer::new(&gpu.device, format, egui_wgpu::RendererOptions::default()),
        }
    }

    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        window: &Window,
        size_in_pixels: [u32; 2],
        lay_out: impl Fn(&egui::Context),
    ) -> Sheet {
        let input = self.state.take_egui_input(window);
        let context = self.state.egui_ctx();
        let mut output = context.run_ui(input, |ui| lay_out(ui.ctx()));
        for (id, changes) in output.textures_delta.set.drain() {
            changes.iter().for_each(|change| self.painter.update_texture(&gpu.device, &gpu.queue, id, change));
        }
        let shapes = context.tessellate(output.shapes, output.pixels_per_point);
        let screen = egui_wgpu::ScreenDescriptor { size_in_pixels, pixels_per_point: output.pixels_per_point };
        // Only custom paint callbacks return commands, and there are none.
        self.painter.update_buffers(&gpu.device, &gpu.queue, encoder, &shapes, &screen);
        Sheet { shapes, screen, spent: output.textures_delta.free.drain().collect() }
    }

    pub fn paint(&self, pass: &mut wgpu::RenderPass<'static>, sheet: &Sheet) {
        self.painter.render(pass, &sheet.shapes, &sheet.screen);
    }

    /// Call it once the frame has been submitted.
    pub fn finish(&mut self, sheet: Sheet) {
        sheet.spent.iter().for_each(|id| self.painter.free_texture(id));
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
