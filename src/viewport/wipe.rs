//! Top quality beside the plan in force, or their difference.

use std::time::{Duration, Instant};

use egui::{Align2, CursorIcon, FontId, Rect, Sense, Ui, pos2, vec2};
use khora_engine::core::AgentId;
use khora_engine::infra::gpu::Gpu;
use khora_engine::lanes::render::{ColorTarget, RenderView};
use khora_engine::scene::Revision;
use khora_engine::sdk::{Engine, PlayState};

use super::composite::Composite;
use super::difference::Difference;
use crate::widgets::{EditorContext, Icon, device_chooser, icon_text, pin_chooser};

/// Once the picture has stood still for so long, it is drawn with its textures at their best too.
const REST: Duration = Duration::from_millis(400);
const GRIP_RADIUS: f32 = 11.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Showing {
    Wipe,
    Difference,
}

/// All that a picture depends on: its view, the scene, its assets, and a played frame's number.
#[derive(PartialEq)]
struct Moment(RenderView, Revision, u64, Option<u64>);

pub(super) struct Wipe {
    best: ColorTarget,
    composite: Composite,
    /// Made when it is first shown.
    difference: Option<Difference>,
    format: wgpu::TextureFormat,
    /// The part of the width that has top quality.
    share: f32,
    drawn: Option<Moment>,
    /// Until it has been drawn at rest.
    changed_at: Option<Instant>,
}

impl Wipe {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let (best, difference, drawn, changed_at) = Default::default();
        Self {
            best,
            composite: Composite::new(gpu, format),
            difference,
            format,
            share: 0.5,
            drawn,
            changed_at,
        }
    }

    /// Over the plan's picture.
    pub fn queue(&mut self, ui: &Ui, cx: &EditorContext<'_>, rect: Rect, showing: Showing) {
        match (showing, cx.engine().gpu()) {
            (Showing::Difference, Some(gpu)) => {
                let format = self.format;
                self.difference
                    .get_or_insert_with(|| Difference::new(gpu, format))
                    .queue(ui.painter(), rect);
            }
            _ => self.composite.queue(&ui.painter_at(rect.with_max_x(self.edge(rect))), rect),
        }
    }

    fn edge(&self, rect: Rect) -> f32 {
        egui::lerp(rect.x_range(), self.share).round()
    }

    /// The line, which can be dragged.
    pub fn grip(&mut self, ui: &mut Ui, cx: &EditorContext<'_>, rect: Rect) {
        let (middle, colors) = (pos2(self.edge(rect), rect.center().y), &cx.theme.viewport);
        let area =
            Rect::from_center_size(middle, vec2(2.0 * GRIP_RADIUS, rect.height())).intersect(rect);
        let grip =
            ui.interact(area, ui.scope_id().with("wipe"), Sense::DRAG).accessible_name("Wipe line");
        if let Some(pointer) =
            grip.on_hover_cursor(CursorIcon::ResizeHorizontal).interact_pointer_pos()
        {
            self.share = ((pointer.x - rect.left()) / rect.width()).clamp(0.0, 1.0);
        }
        let (painter, icon) = (ui.painter_at(rect), Icon::ChevronsLeftRight.unicode());
        painter.vline(middle.x, rect.y_range(), (1.5, colors.gizmo));
        painter.circle(middle, GRIP_RADIUS, colors.overlay, (1.5, colors.gizmo));
        painter.text(
            middle,
            Align2::CENTER_CENTER,
            icon,
            FontId::proportional(13.0),
            colors.overlay_text,
        );
    }

    /// Draws top quality anew, if that is out of date.
    pub fn draw(&mut self, engine: &mut Engine, view: Option<&RenderView>) {
        let (Some(view), Some(gpu)) = (view, engine.gpu().cloned()) else {
            if self.drawn.take().is_some() {
                self.best = ColorTarget::default();
                engine.drop_best();
            }
            return;
        };
        let played = (engine.play_state() != PlayState::Stopped)
            .then(|| engine.time().elapsed.as_micros() as u64);
        let now = Some(Moment(
            view.clone(),
            engine.document().revision(),
            engine.assets().revision(),
            played,
        ));
        if self.drawn != now {
            (self.drawn, self.changed_at) = (now, Some(Instant::now()));
            self.best = engine.draw_best(view);
        } else if self.changed_at.take_if(|at| at.elapsed() > REST).is_some() {
            engine.load_best();
            self.best = engine.draw_best(view);
        }
        self.composite.set_picture(&gpu, &self.best);
        if let Some(difference) = &self.difference {
            difference.set_pictures(&gpu, [&self.best, &engine.picture()]);
        }
    }
}

/// The plan's name, with a menu of other plans and devices.
pub(super) fn plan_menu(ui: &mut Ui, cx: &EditorContext<'_>) {
    let agents = [AgentId::RENDER, AgentId::SHADOW];
    let describe = |agent: AgentId| {
        let part = cx.room.latest()?.frame.agents.get(agent)?;
        let scale = part.scale.filter(|it| *it < 1.0).map(|it| format!(" {:.0}%", 100.0 * it));
        Some(format!("{agent} {}{}", part.strategy, scale.unwrap_or_default()))
    };
    let plan = Vec::from_iter(agents.into_iter().filter_map(describe)).join(", ");
    let menu = ui.menu_button(icon_text(Icon::ChevronDown, &plan), |ui| {
        for agent in agents.into_iter().chain([AgentId::ASSET]) {
            cx.submenu(ui, Icon::Pin, agent.as_str(), |ui| pin_chooser(ui, cx, agent));
        }
        ui.separator();
        device_chooser(ui, cx);
    });
    menu.response.accessible_name("Plan or device").on_hover_text("Choose a plan or a device");
}
