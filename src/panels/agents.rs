//! Each agent's strategy, contract and health.

use egui::{ComboBox, Grid, RichText, ScrollArea, Sense, Ui, vec2};
use khora_engine::control::{AgentFrame, FrameRecord};
use khora_engine::core::AgentId;

use crate::actions::Tab;
use crate::control_room::{DebugAction, Look};
use crate::trace::figures::{digits, percent};
use crate::widgets::{
    EditorContext, Icon, NumberField, Panel, agent_label, empty_note, figure, headings,
    icon_button, meter, moment_banner, pin_chooser,
};

const HISTORY: usize = 60;
/// In a narrower panel, each agent takes two lines.
const ONE_LINE: f32 = 530.0;

pub(crate) struct Agents;

impl Panel for Agents {
    fn title(&self) -> &'static str {
        "Agents"
    }

    fn ui(&mut self, ui: &mut Ui, cx: &EditorContext<'_>) {
        let Some(frame) = cx.room.moment().map(|moment| &*moment.frame) else {
            return empty_note(
                ui,
                Icon::Users,
                "No frame yet",
                "Each agent's strategy, contract and health appear here.",
            );
        };
        moment_banner(ui, cx);
        let is_wide = ui.available_width() > ONE_LINE;
        ScrollArea::both().auto_shrink(false).show(ui, |ui| {
            let agents = cx.theme.in_order(&frame.agents);
            if is_wide {
                Grid::new("agents").spacing([7.0, 3.0]).min_col_width(0.0).show(ui, |ui| {
                    headings(ui, ["Agent", "Strategy", "Use of contract", "Health", "Weight", ""]);
                    for (agent, part) in agents {
                        agent_label(ui, cx.theme, agent);
                        strategy(ui, cx, agent, part);
                        ui.horizontal(|ui| contract(ui, cx, (agent, part), frame));
                        ui.horizontal(|ui| health(ui, cx, (agent, part), frame));
                        weight(ui, cx, agent);
                        why(ui, cx, (agent, part), frame);
                        ui.end_row();
                    }
                });
            } else {
                for (agent, part) in agents {
                    two_lines(ui, cx, (agent, part), frame);
                }
            }
            for (agent, message) in frame
                .agents
                .iter()
                .filter_map(|(agent, part)| Some((agent, part.message.as_ref()?)))
            {
                ui.colored_label(cx.theme.status.error, format!("{agent}: {message}"));
            }
        });
    }
}

fn two_lines(
    ui: &mut Ui,
    cx: &EditorContext<'_>,
    (agent, part): (AgentId, &AgentFrame),
    frame: &FrameRecord,
) {
    ui.spacing_mut().item_spacing.y = 2.0;
    ui.horizontal(|ui| {
        let name = agent_label(ui, cx.theme, agent);
        ui.add_space((55.0 - name.rect.width()).max(0.0));
        strategy(ui, cx, agent, part);
        weight(ui, cx, agent);
        why(ui, cx, (agent, part), frame);
    });
    ui.scope(|ui| {
        ui.spacing_mut().interact_size.y = 15.0;
        ui.horizontal(|ui| {
            contract(ui, cx, (agent, part), frame);
            health(ui, cx, (agent, part), frame);
        });
    });
    ui.add_space(4.0);
}

fn why(
    ui: &mut Ui,
    cx: &EditorContext<'_>,
    (agent, part): (AgentId, &AgentFrame),
    frame: &FrameRecord,
) {
    let question = format!("Why is {agent} at {}?", part.strategy);
    if icon_button(ui, Icon::CircleQuestionMark, &question).clicked() {
        cx.push(DebugAction::Look(Look::Why(agent, frame.time_s)));
        cx.push(Tab::NEGOTIATIONS);
    }
}

fn weight(ui: &mut Ui, cx: &EditorContext<'_>, agent: AgentId) {
    let (name, weight) =
        (format!("Weight of {agent}"), cx.session.engine.governor().controls().rule(agent).weight);
    let field = NumberField {
        unit: "×",
        step: 0.02,
        range: (0.0, 100.0),
        width: 50.0,
        ..NumberField::new(&name, weight.or(Some(1.0)))
    };
    if let Some(new) = field.show(ui) {
        cx.push(DebugAction::Weigh(agent, Some(new).filter(|it| *it != 1.0)));
    }
}

fn strategy(ui: &mut Ui, cx: &EditorContext<'_>, agent: AgentId, part: &AgentFrame) {
    let text = if part.pinned {
        format!("{} {}", Icon::Pin.unicode(), part.strategy)
    } else if let Some(scale) = part.scale.filter(|scale| *scale < 1.0) {
        format!("{} {:.0}%", part.strategy, 100.0 * scale)
    } else {
        part.strategy.to_string()
    };
    // It has room for the longest name with a scale, so that the columns stay still.
    let list = ComboBox::from_id_salt(agent).width(105.0).selected_text(text);
    let list = list.show_ui(ui, |ui| pin_chooser(ui, cx, agent));
    list.response.accessible_name(format!("{agent} runs at {}", part.strategy));
}

/// Shows whichever resource is nearer its limit.
fn contract(
    ui: &mut Ui,
    cx: &EditorContext<'_>,
    (agent, part): (AgentId, &AgentFrame),
    frame: &FrameRecord,
) {
    let limits = part.contract.unwrap_or_default();
    let pairs =
        [("CPU", part.cpu_ms, limits.cpu_ms), ("GPU", part.gpu_ms.unwrap_or(0.0), limits.gpu_ms)];
    let share = |(_, used, limit): &(_, f32, f32)| if *limit > 0.0 { used / limit } else { 0.0 };
    let worst = if share(&pairs[1]) > share(&pairs[0]) { pairs[1] } else { pairs[0] };
    let color = if share(&worst) > 1.0 { cx.theme.status.error } else { cx.theme.agent(agent) };
    let describe = |(resource, used, limit): (&str, f32, f32)| {
        if limit > 0.0 {
            format!("{resource} {} of {} ms", digits(used), digits(limit))
        } else {
            format!("{resource} {} ms", digits(used))
        }
    };
    let note = if frame.still {
        "\nA still frame has no contract."
    } else if part.idle {
        "\nIt had little or nothing to do."
    } else {
        ""
    };
    meter(ui, 28.0, share(&worst), color).on_hover_text(format!(
        "{}, of which {} ms cannot be traded\n{}{note}",
        describe(pairs[0]),
        digits(part.essential_ms),
        describe(pairs[1])
    ));
    figure(ui, format!("{:<21}", describe(worst)));
}

fn health(
    ui: &mut Ui,
    cx: &EditorContext<'_>,
    (agent, part): (AgentId, &AgentFrame),
    frame: &FrameRecord,
) {
    let status = &cx.theme.status;
    let color = if part.health > 0.8 {
        status.good
    } else if part.health > 0.4 {
        status.warning
    } else {
        status.error
    };
    ui.label(
        RichText::new(if part.stalled {
            "stall".into()
        } else {
            format!("{:>4}", percent(part.health))
        })
        .monospace()
        .color(color),
    )
    .on_hover_text("Health: how well it has kept its contract lately");
    let (rect, _) = ui.allocate_exact_size(vec2(24.0, 14.0), Sense::hover());
    let past = cx
        .room
        .recording()
        .frames_back_from(frame.time_s)
        .take(HISTORY)
        .step_by(3)
        .filter_map(|it| it.agents.get(agent));
    let points = past.enumerate().map(|(age, it)| {
        rect.lerp_inside([1.0 - 3.0 * age as f32 / HISTORY as f32, 1.0 - 0.7 * it.health])
    });
    ui.painter().line(points.collect(), (1.0, color));
}
