//! CRPECS's domains and pages, and what AGDF is doing to them.

use egui::{Grid, Rect, ScrollArea, Sense, Ui, vec2};
use khora_engine::data::ComponentStats;

use crate::trace::figures::{bytes, clock, counted, percent};
use crate::widgets::{EditorContext, Icon, Panel, empty_note, figure, headings, moment_banner};

/// The pages are shown in at most this many bars.
const BARS: usize = 40;

pub(crate) struct World;

impl Panel for World {
    fn title(&self) -> &'static str {
        "World"
    }

    fn ui(&mut self, ui: &mut Ui, cx: &EditorContext<'_>) {
        let Some((time_s, stats)) = cx.room.world_stats() else {
            return empty_note(
                ui,
                Icon::Database,
                "No sample yet",
                "The live world's domains and pages appear here. A trace holds none.",
            );
        };
        moment_banner(ui, cx);
        let work = stats
            .regrouping_by
            .map_or("AGDF has settled".to_owned(), |name| format!("AGDF is regrouping by {name}"));
        let (moves, freed) =
            (counted(stats.rows_moved, "move"), counted(stats.pages_freed, "page"));
        ui.label(format!(
            "{} entities at {}. {work}: {moves} and {freed} freed so far.",
            stats.entities,
            clock(*time_s)
        ));
        ScrollArea::both().auto_shrink(false).show(ui, |ui| {
            Grid::new("pages").striped(true).spacing([14.0, 0.0]).show(ui, |ui| {
                headings(
                    ui,
                    ["Domain and component", "Rows", "Pages", "Full", "Memory", "Each page"],
                );
                for domain in stats.components.chunk_by(|a, b| a.domain == b.domain) {
                    ui.strong(domain[0].domain.name());
                    totals(ui, domain, stats.page_rows);
                    ui.end_row();
                    for component in domain {
                        ui.label(format!("    {}", component.name));
                        totals(ui, std::slice::from_ref(component), stats.page_rows);
                        occupancy(ui, cx, &component.occupancy, stats.page_rows);
                        ui.end_row();
                    }
                }
            });
        });
    }
}

fn totals(ui: &mut Ui, components: &[ComponentStats], page_rows: usize) {
    let sum = |read: fn(&ComponentStats) -> usize| components.iter().map(read).sum::<usize>();
    let (rows, pages) = (sum(|it| it.count), sum(|it| it.pages));
    figure(ui, format!("{rows:>7}"));
    figure(ui, format!("{pages:>4}"));
    figure(ui, format!("{:>4}", percent(rows as f32 / (pages * page_rows).max(1) as f32)));
    figure(ui, format!("{:>8}", bytes(sum(|it| it.bytes) as u64)));
}

fn occupancy(ui: &mut Ui, cx: &EditorContext<'_>, pages: &[u32], page_rows: usize) {
    let (rect, _) = ui.allocate_exact_size(vec2(BARS as f32 * 3.0, 12.0), Sense::hover());
    let groups = pages.chunks(pages.len().div_ceil(BARS).max(1));
    let width = (rect.width() / groups.len() as f32).min(12.0);
    for (at, group) in groups.enumerate() {
        let share = group.iter().sum::<u32>() as f32 / (group.len() * page_rows) as f32;
        let bar = Rect::from_min_size(
            rect.min + vec2(at as f32 * width, 0.0),
            vec2(width - 1.0, rect.height()),
        );
        ui.painter().rect_filled(bar, 0, cx.theme.surface.field);
        ui.painter().rect_filled(
            bar.with_min_y(bar.bottom() - (share * bar.height()).ceil()),
            0,
            cx.theme.accent,
        );
    }
}
