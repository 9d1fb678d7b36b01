//! Turns a theme into egui's and the dock's styles.

use egui::style::{ScrollStyle, WidgetVisuals};
use egui::{
    Color32, Context, CornerRadius, FontData, FontFamily, FontId, FontInsert, FontPriority,
    FontTweak, InsertFontFamily, Margin, Shadow, Stroke, TextStyle, Visuals, vec2,
};

use super::Theme;

const RADIUS: u8 = 4;

/// Makes icons available inside any text.
pub(crate) fn install_fonts(ctx: &Context) {
    let icons = FontData::from_static(lucide_icons::LUCIDE_FONT_BYTES)
        .tweak(FontTweak { scale: 1.05, ..FontTweak::default() });
    let families = [FontFamily::Proportional, FontFamily::Monospace]
        .map(|family| InsertFontFamily { family, priority: FontPriority::Lowest });
    ctx.add_font(FontInsert::new("lucide", icons, families.clone().into()));
    // egui's colour picker has an emoji on a button, and not every system has a font for it.
    let emoji = FontData::from_static(epaint_default_fonts::NOTO_EMOJI_REGULAR);
    ctx.add_font(FontInsert::new("emoji", emoji, families.into()));
}

impl Theme {
    /// Restyles every egui widget.
    pub(crate) fn apply(&self, ctx: &Context) {
        ctx.set_theme(if self.is_dark { egui::Theme::Dark } else { egui::Theme::Light });
        ctx.all_styles_mut(|style| {
            style.visuals = self.visuals();
            style.text_styles.extend([
                (TextStyle::Small, FontId::proportional(11.0)),
                (TextStyle::Body, FontId::proportional(13.0)),
                (TextStyle::Button, FontId::proportional(13.0)),
                (TextStyle::Heading, FontId::proportional(16.0)),
                (TextStyle::Monospace, FontId::monospace(12.0)),
            ]);
            style.interaction.selectable_labels = false;
            style.interaction.tooltip_delay = 0.4;
            let spacing = &mut style.spacing;
            spacing.item_spacing = vec2(6.0, 4.0);
            spacing.button_padding = vec2(8.0, 3.0);
            spacing.interact_size = vec2(32.0, 22.0);
            spacing.menu_margin = Margin::same(6);
            spacing.window_margin = Margin::same(12);
            spacing.tooltip_width = 340.0;
            spacing.combo_height = 320.0;
            spacing.scroll = ScrollStyle::thin();
            spacing.scroll.bar_width = 8.0;
        });
    }

    fn visuals(&self) -> Visuals {
        let Self { surface, text, .. } = self;
        let border = Stroke::new(1.0, surface.border);
        let outline = if self.outlined { border } else { Stroke::NONE };
        let widget = |fill: Color32, bg_stroke: Stroke, text: Color32| WidgetVisuals {
            bg_fill: fill,
            weak_bg_fill: fill,
            bg_stroke,
            corner_radius: RADIUS.into(),
            fg_stroke: Stroke::new(1.0, text),
            expansion: 0.0,
        };
        let mut visuals = if self.is_dark { Visuals::dark() } else { Visuals::light() };
        visuals.widgets.noninteractive = widget(surface.panel, border, text.normal);
        visuals.widgets.inactive = widget(surface.raised, outline, text.normal);
        visuals.widgets.hovered = widget(surface.hover, outline, text.strong);
        visuals.widgets.active = widget(surface.hover, Stroke::new(1.0, self.accent), text.strong);
        visuals.widgets.open = widget(surface.hover, outline, text.strong);
        visuals.selection.bg_fill = self.selection;
        visuals.selection.stroke = Stroke::new(1.0, text.strong);
        visuals.text_cursor.stroke.color = self.accent;
        visuals.weak_text_color = Some(text.weak);
        visuals.hyperlink_color = self.accent;
        visuals.faint_bg_color = surface.panel.lerp_to_gamma(surface.raised, 0.4);
        visuals.extreme_bg_color = surface.field;
        visuals.code_bg_color = surface.field;
        visuals.warn_fg_color = self.status.warning;
        visuals.error_fg_color = self.status.error;
        visuals.panel_fill = surface.panel;
        visuals.window_fill = surface.panel;
        visuals.window_stroke = border;
        visuals.window_corner_radius = (2 * RADIUS).into();
        visuals.menu_corner_radius = (RADIUS + 2).into();
        let color = Color32::from_black_alpha(if self.is_dark { 90 } else { 36 });
        visuals.popup_shadow = Shadow { offset: [0, 4], blur: 12, spread: 0, color };
        visuals.window_shadow = visuals.popup_shadow;
        visuals.slider_trailing_fill = true;
        visuals
    }

    /// The style of the dock's tabs and splitters.
    pub(crate) fn dock_style(&self, egui_style: &egui::Style) -> egui_dock::Style {
        let Self { surface, text, .. } = self;
        let mut style = egui_dock::Style::from_egui(egui_style);
        style.dock_area_padding = None;
        style.main_surface_border_stroke = Stroke::NONE;
        style.separator.width = 3.0;
        style.separator.extra = 90.0;
        style.separator.color_idle = if self.outlined { surface.border } else { surface.window };
        style.separator.color_hovered = surface.hover;
        style.separator.color_dragged = self.accent;
        style.overlay.selection_color = self.accent.gamma_multiply(0.35);
        style.tab_bar.height = 26.0;
        style.tab_bar.bg_fill = surface.window;
        style.tab_bar.hline_color = surface.panel;
        style.tab_bar.corner_radius = CornerRadius::ZERO;
        style.buttons.close_tab_color = text.weak;
        style.buttons.close_tab_active_color = text.strong;
        style.buttons.close_tab_bg_fill = surface.hover;
        let tab = &mut style.tab;
        let looks = [
            (&mut tab.active, surface.panel, text.normal),
            (&mut tab.active_with_kb_focus, surface.panel, self.accent),
            (&mut tab.focused, surface.panel, text.strong),
            (&mut tab.focused_with_kb_focus, surface.panel, self.accent),
            (&mut tab.inactive, surface.window, text.weak),
            (&mut tab.inactive_with_kb_focus, surface.window, self.accent),
            (&mut tab.hovered, surface.raised, text.strong),
        ];
        for (look, fill, text_color) in looks {
            look.bg_fill = fill;
            look.outline_color = fill;
            look.text_color = text_color;
            look.corner_radius = CornerRadius { nw: RADIUS + 1, ne: RADIUS + 1, sw: 0, se: 0 };
        }
        if self.outlined {
            tab.active.outline_color = surface.border;
            tab.focused.outline_color = self.accent;
        }
        // The window is cleared to the panel colour, which spares a software adapter this fill.
        tab.tab_body.bg_fill = Color32::TRANSPARENT;
        tab.tab_body.stroke = Stroke::NONE;
        tab.tab_body.corner_radius = CornerRadius::ZERO;
        tab.tab_body.inner_margin = Margin::same(6);
        style
    }
}
