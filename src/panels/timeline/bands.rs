//! Each agent's strategy, and the machine's state, over time.

use std::ops::Range;

use egui::{Align2, Color32, FontId, Mesh, Rangef, Rect, Sense, Shape, Ui, pos2, vec2};
use khora_engine::control::FrameRecord;
use khora_engine::core::{AgentId, BatteryState, ThermalState};

use crate::actions::Tab;
use crate::control_room::{DebugAction, Look};
use crate::widgets::EditorContext;

pub(super) const HEIGHT: f32 = 15.0;

#[derive(Clone, Copy)]
enum Band {
    Agent(AgentId),
    Thermal,
    Battery,
    Phase,
}

pub(super) fn height(frame: &FrameRecord) -> f32 {
    (frame.agents.iter().len() + 3) as f32 * HEIGHT
}

pub(super) fn show(
    ui: &mut Ui,
    cx: &EditorContext<'_>,
    frame: &FrameRecord,
    times: &Range<f64>,
    across: Rangef,
) {
    let mut bands: Vec<_> =
        cx.theme.in_order(&frame.agents).into_iter().map(|(agent, _)| Band::Agent(agent)).collect();
    // What people force most is near the top, where a low panel shows it too.
    let place = bands.len().min(2);
    bands.splice(place..place, [Band::Thermal, Band::Phase]);
    bands.push(Band::Battery);
    let seconds_a_point = (times.end - times.start) / f64::from(across.span().max(1.0));
    let x_of =
        |time_s: f64| across.clamp(across.min + ((time_s - times.start) / seconds_a_point) as f32);

    let changes = cx.room.recording().changes(times, 4.0 * seconds_a_point);
    ui.spacing_mut().item_spacing.y = 0.0;
    for band in bands {
        let (row, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::CLICK);
        if !ui.is_rect_visible(row) {
            continue;
        }
        let (font, name) = (FontId::proportional(11.0), band.name());
        ui.painter().text(
            pos2(across.min - 5.0, row.center().y),
            Align2::RIGHT_CENTER,
            name,
            font.clone(),
            cx.theme.text.weak,
        );
        let (mut cells, below_labels) = (Mesh::default(), ui.painter().add(Shape::Noop));
        let top_utility = band.top_utility(cx);
        let mut runs =
            changes.chunk_by(|a, b| band.label(a) == band.label(b)).map(|run| run[0]).peekable();
        while let Some(first) = runs.next() {
            let right =
                x_of(runs.peek().map_or(cx.room.recording().times().end, |next| next.time_s));
            let cell =
                Rect::from_x_y_ranges(x_of(first.time_s)..=right, row.top() + 1.0..=row.bottom());
            cells.add_colored_rect(
                cell.with_max_x((cell.right() - 1.0).max(cell.left() + 1.0)),
                band.color(cx, first, top_utility),
            );
            if cell.width() > 7.0 * band.label(first).len() as f32 {
                ui.painter().text(
                    cell.left_center() + vec2(4.0, 0.0),
                    Align2::LEFT_CENTER,
                    band.label(first),
                    font.clone(),
                    cx.theme.text.strong,
                );
            }
        }
        ui.painter().set(below_labels, cells);
        let response = response.accessible_name(format!("Band of {name}"));
        let time_s = response
            .interact_pointer_pos()
            .or(response.hover_pos())
            .map(|at| times.start + f64::from(at.x - across.min) * seconds_a_point);
        let Some((time_s, there)) =
            time_s.and_then(|time_s| Some((time_s, cx.room.recording().frame_at(time_s)?)))
        else {
            continue;
        };
        if response
            .on_hover_text_at_pointer(format!("{name}: {}\nClick to see why.", band.label(there)))
            .clicked()
        {
            cx.push(DebugAction::Look(if let Band::Agent(agent) = band {
                Look::Why(agent, time_s)
            } else {
                Look::At(time_s)
            }));
            cx.push(Tab::NEGOTIATIONS);
        }
    }
}

impl Band {
    fn name(self) -> &'static str {
        match self {
            Self::Agent(agent) => agent.as_str(),
            Self::Thermal => "thermal",
            Self::Battery => "battery",
            Self::Phase => "phase",
        }
    }

    fn label(self, frame: &FrameRecord) -> &'static str {
        match self {
            Self::Agent(agent) => frame
                .agents
                .get(agent)
                .map_or("", |part| if part.stalled { "stalled" } else { part.strategy.as_str() }),
            Self::Thermal => frame.outlook.thermal.map_or("unavailable", ThermalState::label),
            Self::Battery => frame.outlook.battery.map_or("unavailable", BatteryState::label),
            Self::Phase => frame.outlook.phase.label(),
        }
    }

    fn top_utility(self, cx: &EditorContext<'_>) -> Option<f32> {
        let Self::Agent(agent) = self else { return None };
        Some(cx.room.moment()?.round.as_ref()?.record.offers.get(agent)?.last()?.utility)
    }

    /// An agent's band is stronger the better its strategy; a state's, the more it cuts.
    fn color(
        self,
        cx: &EditorContext<'_>,
        frame: &FrameRecord,
        top_utility: Option<f32>,
    ) -> Color32 {
        let (theme, quiet) = (cx.theme, cx.theme.surface.raised);
        let cut = |multiplier: Option<f32>| {
            quiet.lerp_to_gamma(theme.status.forced, 1.0 - multiplier.unwrap_or(1.0))
        };
        match self {
            Self::Agent(agent) => {
                let quality = frame
                    .agents
                    .get(agent)
                    .zip(top_utility)
                    .map_or(0.0, |(part, top)| part.utility / top.max(1e-6));
                theme
                    .surface
                    .panel
                    .lerp_to_gamma(theme.agent(agent), 0.12 + 0.34 * quality.clamp(0.0, 1.0))
            }
            Self::Thermal => cut(frame.outlook.thermal.map(ThermalState::multiplier)),
            Self::Battery => cut(frame.outlook.battery.map(BatteryState::multiplier)),
            Self::Phase => quiet,
        }
    }
}
