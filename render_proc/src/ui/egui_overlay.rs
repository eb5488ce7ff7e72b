//! Connects egui to the window's events, and paints it over a frame.

use egui::{FontData, FontDefinitions, FontFamily};
use epaint_default_fonts::{HACK_REGULAR, UBUNTU_LIGHT};
use glam::Vec2;
use winit::event::WindowEvent;
use winit::window::Window;

use crate::gpu::Gpu;

pub struct EguiOverlay {
    state: egui_winit::State,
    painter: egui_wgpu::Renderer,
    /// Textures that egui released in the last frame.
    textures_to_free: Vec<egui::TextureId>,
    /// Whether the cursor was last over a panel, and whether a button that was pressed on one is still down.
    is_hovered: bool,
    is_held: bool,
    /// The number of further frames that egui needs to react to input and show the result.
    frames_due: u8,
}

impl EguiOverlay {
    pub fn new(gpu: &Gpu, window: &Window, format: wgpu::TextureFormat) -> Self {
        let (context, scale) = (egui::Context::default(), Some(window.scale_factor() as f32));
        context.set_fonts(fonts());
        context.set_theme(egui::Theme::Dark);
        context.all_styles_mut(apply_style);
        let side = Some(gpu.device.limits().max_texture_dimension_2d as usize);
        Self {
            state: egui_winit::State::new(context, egui::ViewportId::ROOT, window, scale, None, side),
            painter: egui_wgpu::Renderer::new(
                &gpu.device,
                format,
                egui_wgpu::RendererOptions { dithering: false, ..Default::default() },
            ),
            textures_to_free: Vec::new(),
            is_hovered: false,
            is_held: false,
            frames_due: 0,
        }
    }

    /// Offers a mouse event to the panels, and returns whether they consumed it. They get no keyboard events.
    pub fn consume_event(&mut self, window: &Window, event: &WindowEvent, cursor: Vec2) -> bool {
        let context = self.state.egui_ctx();
        let point = egui::pos2(cursor.x, cursor.y) / context.pixels_per_point();
        let is_over = context.layer_id_at(point).is_some_and(|layer| layer.order != egui::Order::Background);
        let is_consumed = match event {
            WindowEvent::CursorMoved { .. } | WindowEvent::CursorLeft { .. } => {
                std::mem::replace(&mut self.is_hovered, is_over) || is_over || self.is_held
            }
            WindowEvent::MouseInput { state, .. } if state.is_pressed() => {
                self.is_held = is_over;
                is_over
            }
            WindowEvent::MouseInput { .. } => std::mem::take(&mut self.is_held),
            WindowEvent::MouseWheel { .. } => is_over,
            _ => false,
        };
        if is_consumed {
            let _ = self.state.on_window_event(window, event);
            self.request_layout();
        }
        is_consumed
    }

    /// Requests the few frames that egui takes to settle its layout after the content changes.
    pub fn request_layout(&mut self) {
        self.frames_due = 3;
    }

    pub fn wants_frame(&self) -> bool {
        self.frames_due > 0
    }

    /// Paints over `target`. Submit each frame before recording the next.
    pub fn record(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        window: &Window,
        target: &wgpu::TextureView,
        mut lay_out: impl FnMut(&egui::Context),
    ) {
        self.textures_to_free.drain(..).for_each(|id| self.painter.free_texture(&id));
        self.frames_due = self.frames_due.saturating_sub(1);
        let input = self.state.take_egui_input(window);
        let context = self.state.egui_ctx();
        let mut output = context.run_ui(input, |ui| lay_out(ui.ctx()));
        for (id, changes) in output.textures_delta.set.drain() {
            changes.iter().for_each(|change| self.painter.update_texture(&gpu.device, &gpu.queue, id, change));
        }
        self.textures_to_free.extend(output.textures_delta.free.drain());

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

fn apply_style(style: &mut egui::Style) {
    // With no animations, a static world needs no frames.
    style.animation_time = 0.0;
    style.interaction.selectable_labels = false;
    style.spacing.item_spacing = egui::vec2(8.0, 4.0);
    style.spacing.slider_width = 130.0;
    style.visuals.override_text_color = Some(egui::Color32::from_gray(230));
    style.visuals.selection.bg_fill = egui::Color32::from_rgb(44, 104, 140);
    style.visuals.widgets.inactive.weak_bg_fill = egui::Color32::from_white_alpha(22);
    style.visuals.widgets.inactive.bg_fill = egui::Color32::from_white_alpha(45);
}

/// Returns two embedded fonts, so that the HUD needs none from the system. Each is the other's fallback.
fn fonts() -> FontDefinitions {
    let mut fonts = FontDefinitions::empty();
    for (name, bytes) in [("text", UBUNTU_LIGHT), ("figures", HACK_REGULAR)] {
        fonts.font_data.insert(name.into(), FontData::from_static(bytes).into());
    }
    fonts.families.insert(FontFamily::Proportional, vec!["text".into(), "figures".into()]);
    fonts.families.insert(FontFamily::Monospace, vec!["figures".into(), "text".into()]);
    fonts
}
