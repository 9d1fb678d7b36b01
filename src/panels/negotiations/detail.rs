//! One round, from its reason down to each offer.

use egui::{CollapsingHeader, Frame, Grid, RichText, ScrollArea, Sense, Ui, vec2};
use khora_engine::control::{Balance, Grant, OfferRecord, Steps};
use khora_engine::core::AgentId;

use crate::control_room::Round;
use crate::trace::Spread;
use crate::trace::figures::{clock, digits, mb};
use crate::widgets::{EditorContext, agent_label, badge, figure, headings};

/// A grant's result is the median of this many of the frames that ran on it.
const MEASURED_FRAMES: usize = 30;

/// `asked` is the agent that the user wanted to know about.
pub(super) fn summary(ui: &mut Ui, cx: &EditorContext<'_>, round: &Round, asked: Option<AgentId>) {
    let record = &round.record;
    ui.horizontal(|ui| {
        badge(
            ui,
            record.trigger.label(),
            if record.forced.is_empty() { cx.theme.accent } else { cx.theme.status.forced },
        );
        ui.weak(format!(
            "Round {} · frame {} · {}",
            record.round,
            record.frame,
            clock(round.time_s)
        ));
    });
    if let Some((agent, grant)) = asked.and_then(|agent| Some((agent, record.grants.get(agent)?))) {
        Frame::new()
            .fill(cx.theme.agent(agent).gamma_multiply(0.18))
            .corner_radius(4)
            .inner_margin(8)
            .show(ui, |ui| {
                ui.set_width(ui.available_width());
                ui.label(RichText::new(&grant.reason).strong());
            });
    }
    let (first, rest) = record.reason.split_at(record.reason.find(". ").map_or(0, |at| at + 2));
    let (first, rest) = if first.is_empty() { (rest, "") } else { (first, rest) };
    ui.label(if asked.is_some() { RichText::new(first) } else { RichText::new(first).strong() });
    if let Some(balance) = record.balance {
        balance_bar(ui, cx, balance);
    }
    if !rest.is_empty() {
        ui.label(rest);
    }
}

/// The need and then the margin, with a mark at the budget.
fn balance_bar(ui: &mut Ui, cx: &EditorContext<'_>, balance: Balance) {
    let (Balance { need, margin, budget, .. }, theme) = (balance, cx.theme);
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 12.0), Sense::hover());
    let x = |amount: f32| {
        egui::lerp(rect.x_range(), amount / (need + margin).max(budget).max(1e-6) / 1.01)
    };
    let (bar, painter) = (rect.shrink2(vec2(0.0, 2.0)), ui.painter());
    painter.rect_filled(bar, 2, theme.surface.field);
    painter.rect_filled(bar.with_max_x(x(need + margin)), 2, theme.accent.gamma_multiply(0.4));
    painter.rect_filled(bar.with_max_x(x(need)), 2, theme.accent);
    painter.vline(x(budget), rect.y_range(), (2.0, theme.chart.budget));
    response.on_hover_text(
        "The need, then the margin that is kept for noise and surprises. The mark is the budget; \
         “From measurement to grant” says how that comes about.",
    );
}

pub(super) fn round_details(
    ui: &mut Ui,
    cx: &EditorContext<'_>,
    round: &Round,
    asked: Option<AgentId>,
) {
    let Steps { awareness, analysis, negotiation, arbitration, application, .. } =
        &round.record.steps;
    CollapsingHeader::new("From measurement to grant").show(ui, |ui| {
        let titles = [
            "A · Awareness",
            "B · Analysis",
            "C · Negotiation",
            "D · Arbitration",
            "E · Application",
        ];
        for (title, text) in
            titles.into_iter().zip([awareness, analysis, negotiation, arbitration, application])
        {
            crate::widgets::section_title(ui, title);
            ui.label(text);
        }
    });
    let grants = cx.theme.in_order(&round.record.grants);
    let first_switch = grants.iter().find(|(_, grant)| grant.is_switch()).map(|(agent, _)| *agent);
    for (agent, grant) in grants {
        let is_of_interest = asked.or(first_switch) == Some(agent);
        let state = egui::collapsing_header::CollapsingState::load_with_default_open(
            ui.ctx(),
            ui.scope_id().with((agent, is_of_interest)),
            is_of_interest,
        );
        let header = state.show_header(ui, |ui| {
            agent_label(ui, cx.theme, agent);
            ui.strong(grant.strategy.as_str());
            if let Some(previous) = grant.previous.filter(|_| grant.is_switch()) {
                ui.weak(format!("was {previous}"));
            }
        });
        let (toggle, ..) = header.body(|ui| {
            ui.label(&grant.reason);
            let offers = round.record.offers.get(agent).map_or(&[][..], Vec::as_slice);
            ScrollArea::horizontal()
                .id_salt(agent)
                .show(ui, |ui| table(ui, cx, round, (agent, grant), offers));
        });
        toggle.accessible_name(format!("Offers of {agent}"));
    }
}

fn table(
    ui: &mut Ui,
    cx: &EditorContext<'_>,
    round: &Round,
    (agent, grant): (AgentId, &Grant),
    offers: &[OfferRecord],
) {
    Grid::new(agent).spacing([5.0, 0.0]).min_col_width(0.0).min_row_height(18.0).show(ui, |ui| {
        headings(ui, ["Offer", "CPU ms", "GPU ms", "VRAM", "Utility", ""]);
        for offer in offers.iter().rev() {
            let name = RichText::new(offer.strategy.as_str());
            ui.label(if offer.strategy == grant.strategy {
                name.color(cx.theme.accent)
            } else {
                name
            });
            let guess = if offer.measured { "" } else { "~" };
            for predicted_ms in [offer.predicted.cpu_ms, offer.predicted.gpu_ms] {
                figure(ui, format!("{:>6}", format!("{guess}{}", digits(predicted_ms))))
                    .on_hover_text("Predicted. With ~, it has not been measured yet.");
            }
            figure(ui, format!("{:>7}", mb(offer.predicted.vram_bytes)));
            figure(ui, format!("{:>3.0}", offer.utility));
            if let Some(bar) = offer.barred {
                ui.weak(format!("{bar:?}"))
                    .on_hover_text(format!("It is out: {}.", bar.explanation()));
            }
            ui.end_row();
        }
        let frames = cx
            .room
            .recording()
            .frames_under(round)
            .take(MEASURED_FRAMES)
            .filter_map(|frame| frame.agents.get(agent));
        let runs: Vec<_> =
            frames.filter(|part| part.strategy == grant.strategy && !part.idle).collect();
        if let Some(last) = runs.last() {
            ui.weak("measured");
            for spread in [
                Spread::of(runs.iter().map(|it| it.cpu_ms)),
                Spread::of(runs.iter().filter_map(|it| it.gpu_ms)),
            ] {
                figure(ui, format!("{:>6}", digits(spread.p50)));
            }
            figure(ui, format!("{:>7}", mb(last.vram_bytes)));
        }
    });
}
