//! The bar along the top.

use egui::{Align, Layout, MenuBar, Ui};
use khora_engine::sdk::PlayState;

use super::dock::Dock;
use crate::actions::{Action, AppAction, PlayAction, Workspace, requests};
use crate::panels::{debug_menu, measure_menu};
use crate::samples::SAMPLES;
use crate::session::{EditAction, FileAction, GameAction};
use crate::theme::{BUILTIN_THEMES, user_themes};
use crate::widgets::{EditorContext, Icon, add_menu, icon_text, selection_menu};

pub(super) fn bar(ui: &mut Ui, cx: &EditorContext<'_>, dock: &Dock) {
    ui.add_space(5.0);
    MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 7.0;
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.menu_button("File", |ui| file(ui, cx));
        ui.menu_button("Edit", |ui| {
            cx.menu_items(
                ui,
                [EditAction::Undo, EditAction::Redo, EditAction::SelectAll].map(Into::into),
            );
            ui.separator();
            selection_menu(ui, cx);
        });
        ui.menu_button("Add", |ui| add_menu(ui, cx, None));
        ui.menu_button("View", |ui| dock.viewport.menu(ui, cx));
        let added = || cx.commands.iter().filter(|it| matches!(it.action, Action::RunAdded(_)));
        if added().next().is_some() {
            ui.menu_button("Tools", |ui| cx.menu_items(ui, added().map(|it| it.action.clone())));
        }
        ui.menu_button("Measure", |ui| measure_menu::ui(ui, cx, |it| dock.viewport.is_on(it)));
        ui.menu_button("Debug", |ui| debug_menu::ui(ui, cx));
        ui.menu_button("Window", |ui| window(ui, cx, dock));
        ui.menu_button("Help", |ui| {
            cx.menu_items(
                ui,
                [
                    AppAction::Welcome,
                    AppAction::Palette,
                    AppAction::Shortcuts,
                    AppAction::CreateSettings,
                    AppAction::About,
                ]
                .map(Into::into),
            )
        });
        ui.add_space((ui.max_rect().center().x - 70.0 - ui.cursor().left()).max(8.0));
        play_buttons(ui, cx);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            cx.tool_button(ui, AppAction::Palette, false);
            ui.add_space(8.0);
            for (workspace, hint) in [
                (Workspace::Tune, "Panels for watching the engine adapt"),
                (Workspace::Build, "Panels for building the scene"),
            ] {
                let button =
                    ui.selectable_label(dock.workspace() == workspace, format!("{workspace:?}"));
                if button.on_hover_text(hint).clicked() {
                    cx.push(AppAction::Workspace(workspace));
                }
            }
        });
    });
}

fn play_buttons(ui: &mut Ui, cx: &EditorContext<'_>) {
    let state = cx.session.engine.play_state();
    let (icon, label, fill) = if state == PlayState::Stopped {
        (Icon::Play, "Play", cx.theme.accent)
    } else {
        (Icon::Square, "Stop", cx.theme.status.forced)
    };
    let button =
        egui::Button::new(egui::RichText::new(icon_text(icon, label)).color(cx.theme.on_accent))
            .fill(fill)
            .min_size([68.0, 0.0].into());
    let keys = cx
        .commands
        .for_action(&PlayAction::PlayOrStop.into())
        .map(|command| command.shortcut_text(ui.ctx()));
    if ui.add(button).accessible_name(label).on_hover_text(keys.unwrap_or_default()).clicked() {
        cx.push(PlayAction::PlayOrStop);
    }
    ui.add_space(4.0);
    cx.tool_button(ui, PlayAction::WalkFromHere, false);
    cx.tool_button(ui, PlayAction::Pause, state == PlayState::Paused);
    cx.tool_button(ui, PlayAction::Step, false);
    cx.tool_button(ui, PlayAction::KeepPoses, false);
}

fn file(ui: &mut Ui, cx: &EditorContext<'_>) {
    cx.menu_items(ui, [FileAction::New.into(), requests::open().into()]);
    let recent = &cx.session.preferences.state.recent;
    ui.add_enabled_ui(!recent.is_empty(), |ui| {
        cx.submenu(ui, Icon::Clock, "Open Recent", |ui| {
            for file in recent {
                let name = file.file_name().unwrap_or_default().to_string_lossy();
                cx.menu_entry(ui, None, &name, FileAction::Open(file.clone()))
                    .on_hover_text(file.to_string_lossy());
            }
        });
    });
    cx.submenu(ui, Icon::Sparkles, "Samples", |ui| {
        cx.menu_items(ui, SAMPLES.iter().map(|sample| FileAction::OpenSample(sample).into()))
    });
    ui.separator();
    cx.menu_items(
        ui,
        [
            FileAction::Save.into(),
            requests::save_as().into(),
            FileAction::Reload.into(),
            FileAction::Close(None).into(),
        ],
    );
    ui.separator();
    cx.menu_items(
        ui,
        [requests::asset_folder(), requests::export(), requests::screenshot()].map(Into::into),
    );
    ui.separator();
    cx.menu_items(
        ui,
        [
            GameAction::Settings.into(),
            requests::pack(None).into(),
            requests::pack_for_another_system().into(),
        ],
    );
    ui.separator();
    cx.menu_item(ui, FileAction::Quit);
}

fn window(ui: &mut Ui, cx: &EditorContext<'_>, dock: &Dock) {
    for workspace in [Workspace::Build, Workspace::Tune] {
        cx.menu_toggle(ui, AppAction::Workspace(workspace), dock.workspace() == workspace);
    }
    cx.menu_item(ui, AppAction::ResetLayout);
    cx.submenu(ui, Icon::PanelsTopLeft, "Panels", |ui| {
        for tab in dock.tabs() {
            cx.menu_toggle(ui, tab.clone(), dock.has(&tab));
        }
    });
    ui.separator();
    cx.submenu(ui, Icon::Palette, "Theme", |ui| {
        let preferences = &cx.session.preferences;
        let own = preferences
            .folders
            .in_config("themes")
            .map(|folder| user_themes(&folder))
            .unwrap_or_default();
        for name in BUILTIN_THEMES.iter().map(|(name, _)| name.to_string()).chain(own) {
            cx.menu_choice(
                ui,
                &name,
                preferences.state.theme == name,
                AppAction::Theme(name.clone()),
            );
        }
        ui.separator();
        cx.menu_item(ui, AppAction::CustomizeTheme);
    });
    cx.menu_items(ui, [1, -1, 0].map(|steps| AppAction::Scale(steps).into()));
}
