//! Each round, and why it came out as it did.

mod detail;

use egui::{Button, ComboBox, RichText, ScrollArea, Ui};
use khora_engine::control::Trigger;
use khora_engine::core::AgentId;

use crate::control_room::{DebugAction, Look, Round};
use crate::trace::figures::clock;
use crate::widgets::{EditorContext, Icon, Panel, Place, empty_note, moment_banner};

const ROW_HEIGHT: f32 = 20.0;
/// The list of rounds takes up to this share of the panel.
const LIST_SHARE: f32 = 0.42;

#[derive(Default)]
pub(crate) struct Negotiations {
    agent: Option<AgentId>,
    trigger: Option<Trigger>,
    /// The serials of the rounds that pass the filters, oldest first, and how far that has looked.
    listed: Vec<u64>,
    listed_for: Option<(u64, Option<AgentId>, Option<Trigger>)>,
    next_serial: u64,
}

fn filter<T: Copy + PartialEq + ToString>(
    ui: &mut Ui,
    all: &str,
    chosen: &mut Option<T>,
    values: impl Iterator<Item = T>,
) {
    let list = ComboBox::from_id_salt(all)
        .selected_text(chosen.map_or(all.to_owned(), |it| it.to_string()))
        .show_ui(ui, |ui| {
            ui.selectable_value(chosen, None, all);
            for value in values {
                ui.selectable_value(chosen, Some(value), value.to_string());
            }
        });
    list.response.accessible_name(all);
}

impl Panel for Negotiations {
    fn title(&self) -> &'static str {
        "Negotiations"
    }

    fn place(&self) -> Place {
        Place::Right
    }

    fn ui(&mut self, ui: &mut Ui, cx: &EditorContext<'_>) {
        let Some((moment, in_force)) =
            cx.room.moment().and_then(|moment| Some((moment, moment.round.as_ref()?)))
        else {
            return empty_note(
                ui,
                Icon::Gavel,
                "No round yet",
                "Each round of negotiation appears here, with its offers, its grants and its reason.",
            );
        };
        // While following, a round that changed nothing does not push aside the one that did.
        let is_telling = |round: &&Round| round.record.trigger != Trigger::Review;
        let telling = cx
            .room
            .recording()
            .rounds()
            .iter()
            .rev()
            .take(200)
            .find(is_telling)
            .filter(|_| cx.room.is_following());
        let round = telling.unwrap_or(in_force);
        moment_banner(ui, cx);
        let height = (LIST_SHARE * ui.available_height()).max(5.0 * ROW_HEIGHT);
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            detail::summary(ui, cx, round, moment.agent);
            ui.separator();
            ui.horizontal(|ui| {
                filter(
                    ui,
                    "All agents",
                    &mut self.agent,
                    round.record.grants.iter().map(|(agent, _)| agent),
                );
                filter(ui, "All triggers", &mut self.trigger, Trigger::ALL.iter().copied());
            });
            ui.scope(|ui| self.list(ui, cx, round.serial, height));
            ui.separator();
            detail::round_details(ui, cx, round, self.agent.or(moment.agent));
        });
    }
}

impl Negotiations {
    fn list(&mut self, ui: &mut Ui, cx: &EditorContext<'_>, shown: u64, height: f32) {
        let recording = cx.room.recording();
        if self.listed_for.replace((cx.room.source(), self.agent, self.trigger)) != self.listed_for
        {
            (self.listed, self.next_serial) = (Vec::new(), 0);
        }
        let passes = |round: &&Round| {
            let moves = |agent| {
                round
                    .record
                    .grants
                    .get(agent)
                    .is_some_and(|grant| grant.previous != Some(grant.strategy))
            };
            self.trigger.is_none_or(|trigger| trigger == round.record.trigger)
                && self.agent.is_none_or(moves)
        };
        let new = recording
            .rounds()
            .range(recording.rounds().partition_point(|round| round.serial < self.next_serial)..);
        self.listed.extend(new.filter(passes).map(|round| round.serial));
        self.next_serial = recording.rounds().back().map_or(0, |last| last.serial + 1);
        self.listed.drain(
            ..self.listed.iter().take_while(|serial| recording.round(**serial).is_none()).count(),
        );
        if self.listed.is_empty() {
            ui.weak("No round passes these filters.");
        }
        let spacing = ui.spacing_mut();
        (spacing.item_spacing.y, spacing.button_padding.y, spacing.interact_size.y) =
            (0.0, 1.0, ROW_HEIGHT);
        let area = ScrollArea::vertical()
            .id_salt("rounds")
            .max_height(height)
            .min_scrolled_height(height)
            .auto_shrink([false, true]);
        area.show_rows(ui, ROW_HEIGHT, self.listed.len(), |ui, rows| {
            for round in self
                .listed
                .iter()
                .rev()
                .skip(rows.start)
                .take(rows.len())
                .filter_map(|serial| recording.round(*serial))
            {
                let switches = cx
                    .theme
                    .in_order(&round.record.grants)
                    .into_iter()
                    .filter(|(_, grant)| grant.is_switch());
                let switches: Vec<_> =
                    switches.map(|(agent, grant)| format!("{agent} {}", grant.strategy)).collect();
                let text = (
                    RichText::new(format!("{} ", clock(round.time_s))).monospace().weak(),
                    egui::AtomExt::atom_shrink(
                        format!("{}   {}", round.record.trigger, switches.join(", ")),
                        true,
                    ),
                );
                if ui
                    .add_sized(
                        [ui.available_width(), ROW_HEIGHT],
                        Button::selectable(round.serial == shown, text).right_text("").truncate(),
                    )
                    .clicked()
                {
                    cx.push(DebugAction::Look(Look::Round(round.serial)));
                }
            }
        });
    }
}
