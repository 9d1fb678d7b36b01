//! The window and its surface.

use std::sync::Arc;

use glam::UVec2;
use winit::event_loop::ActiveEventLoop;
use winit::window::{CursorGrabMode, Fullscreen, Icon, Window};

use super::sight::{Lookout, Sight};
use crate::core::Diagnostic;
use crate::infra::gpu::{Gpu, GpuError, color_target};
use crate::lanes::render::{Blitter, ColorTarget};

pub(super) struct Screen {
    pub window: Arc<Window>,
    pub gpu: Gpu,
    pub has_mouse: bool,
    pub lookout: Lookout,
    is_fullscreen: bool,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
    blitter: Blitter,
}

fn problem(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(cause.to_string())
}

impl Screen {
    pub fn open(
        events: &ActiveEventLoop,
        title: &str,
        size: UVec2,
        icon: Option<Icon>,
    ) -> Result<Self, Diagnostic> {
        let attributes = Window::default_attributes()
            .with_title(title)
            .with_window_icon(icon)
            .with_inner_size(winit::dpi::PhysicalSize::new(size.x, size.y));
        let window = Arc::new(events.create_window(attributes).map_err(problem)?);
        let open = |backends| {
            let display = Box::new(events.owned_display_handle());
            let usual = wgpu::InstanceDescriptor::new_with_display_handle_from_env(display);
            let instance = wgpu::Instance::new(wgpu::InstanceDescriptor { backends, ..usual });
            let surface =
                instance.create_surface(Arc::clone(&window)).map_err(|_| GpuError::NoAdapter)?;
            let gpu = Gpu::open(&instance, Some(&surface))?;
            if gpu.is_outdone_by_opengl() { Err(GpuError::NoAdapter) } else { Ok((surface, gpu)) }
        };
        let (surface, gpu) = Gpu::on_first_working_backend(open).map_err(problem)?;
        let mut config = surface
            .get_default_config(gpu.adapter(), size.x, size.y)
            .ok_or_else(|| problem(GpuError::NoAdapter))?;
        let formats = surface.get_capabilities(gpu.adapter()).formats;
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        config.format =
            plain.into_iter().find(|format| formats.contains(format)).unwrap_or(config.format);
        config.present_mode = wgpu::PresentMode::AutoVsync;
        Ok(Self {
            blitter: Blitter::new(&gpu, config.format),
            lookout: Lookout::new(&window),
            window,
            gpu,
            has_mouse: false,
            is_fullscreen: false,
            surface,
            config,
            is_configured: false,
        })
    }

    pub fn size(&self) -> UVec2 {
        UVec2::from(<[u32; 2]>::from(self.window.inner_size()))
            .min(UVec2::splat(self.gpu.max_texture_side()))
    }

    pub fn sight(&self) -> Sight {
        self.lookout.sight(&self.window)
    }

    pub fn display_rate(&self) -> Option<f32> {
        Some(self.window.current_monitor()?.refresh_rate_millihertz()? as f32 / 1000.0)
    }

    pub fn fill_screen(&mut self, wanted: bool) {
        if std::mem::replace(&mut self.is_fullscreen, wanted) != wanted {
            self.window.set_fullscreen(wanted.then_some(Fullscreen::Borderless(None)));
        }
    }

    pub fn capture(&mut self, wanted: bool) {
        // Each system has one of the two ways to hold the pointer.
        let modes = if wanted {
            [CursorGrabMode::Locked, CursorGrabMode::Confined]
        } else {
            [CursorGrabMode::None; 2]
        };
        self.has_mouse = false;
        for mode in modes {
            if self.window.set_cursor_grab(mode).is_ok() {
                self.has_mouse = wanted;
                break;
            }
        }
        self.window.set_cursor_visible(!self.has_mouse);
    }

    pub fn show(&mut self, picture: &ColorTarget) -> Result<(), Diagnostic> {
        self.gpu.check().map_err(problem)?;
        let size = self.size();
        if size.min_element() == 0 || self.sight() != Sight::Seen {
            return Ok(());
        }
        if !self.is_configured || size != UVec2::new(self.config.width, self.config.height) {
            (self.config.width, self.config.height, self.is_configured) = (size.x, size.y, true);
            self.surface.configure(self.gpu.device(), &self.config);
        }
        let frame = match self.surface.get_current_texture() {
            wgpu::CurrentSurfaceTexture::Success(frame)
            | wgpu::CurrentSurfaceTexture::Suboptimal(frame) => frame,
            _ => {
                self.is_configured = false;
                return Ok(());
            }
        };
        self.blitter.set_picture(&self.gpu, picture);
        let (view, mut encoder) =
            (frame.texture.create_view(&Default::default()), self.gpu.encoder("window"));
        let color_attachments = &[Some(color_target(&view, true))];
        self.blitter.draw(&mut encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments,
            ..Default::default()
        }));
        self.gpu.queue().submit([encoder.finish()]);
        self.window.pre_present_notify();
        self.gpu.queue().present(frame);
        if self.gpu.is_software() {
            self.gpu.wait().map_err(problem)?;
        }
        self.lookout.presented(&self.window);
        Ok(())
    }
}
