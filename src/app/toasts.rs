//! Short messages in the corner, which go by themselves.

use egui::{Align2, Area, Context, Frame, Id, Order, Sense};
use khora_engine::core::Severity;

use crate::widgets::{EditorContext, Icon};

const MOST_SHOWN: usize = 4;

struct Toast {
    severity: Option<Severity>,
    text: String,
    until: f64,
}

#[derive(Default)]
pub(super) struct Toasts(Vec<Toast>);

impl Toasts {
    pub fn add(&mut self, ctx: &Context, severity: Option<Severity>, text: String) {
        let seconds =
            if severity.is_some() { 6.0 } else { 2.0 } + (text.len() as f64 / 30.0).min(8.0);
        self.0.retain(|toast| toast.text != text);
        self.0.push(Toast { severity, text, until: ctx.input(|input| input.time) + seconds });
        self.0.drain(..self.0.len().saturating_sub(MOST_SHOWN));
    }

    pub fn show(&mut self, ctx: &Context, cx: &EditorContext<'_>) {
        let now = ctx.input(|input| input.time);
        self.0.retain(|toast| toast.until > now);
        let Some(soonest) = self.0.iter().map(|toast| toast.until).reduce(f64::min) else { return };
        ctx.request_repaint_after_secs((soonest - now) as f32 + 0.05);
        Area::new(Id::unique("toasts"))
            .order(Order::Foreground)
            .anchor(Align2::CENTER_BOTTOM, [0.0, -36.0])
            .show(ctx, |ui| {
                ui.set_max_width(520.0);
                for toast in &mut self.0 {
                    let (icon, color) = match toast.severity {
                        None => (Icon::CircleCheck, cx.theme.status.good),
                        Some(Severity::Warning) => (Icon::TriangleAlert, cx.theme.status.warning),
                        Some(Severity::Error) => (Icon::CircleX, cx.theme.status.error),
                    };
                    let card = Frame::popup(ui.style()).inner_margin(10).show(ui, |ui| {
                        ui.horizontal(|ui| {
                            ui.colored_label(color, icon.unicode().to_string());
                            ui.add(egui::Label::new(&toast.text).wrap());
                        });
                    });
                    if card.response.interact(Sense::CLICK).accessible_name("Dismiss").clicked() {
                        toast.until = now;
                        ui.ctx().request_repaint();
                    }
                }
            });
    }
}
