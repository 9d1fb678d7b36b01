//! Menu entries and buttons that ask for an action.

use egui::{Atom, AtomExt, Button, Response, RichText, Ui, vec2};

use super::buttons::bare_icon_toggle;
use super::{EditorContext, Icon};
use crate::actions::{Action, Command};

impl EditorContext<'_> {
    /// A menu entry with its command's icon, label and shortcut.
    pub(crate) fn menu_item(&self, ui: &mut Ui, action: impl Into<Action>) -> Response {
        self.command_widget(ui, action.into(), |ui, command| {
            ui.add(self.menu_button(ui, command, command.icon))
        })
    }

    pub(crate) fn menu_items(&self, ui: &mut Ui, actions: impl IntoIterator<Item = Action>) {
        for action in actions {
            self.menu_item(ui, action);
        }
    }

    /// An entry for one of several choices, ticked while it is the one in force.
    pub(crate) fn menu_choice(
        &self,
        ui: &mut Ui,
        label: &str,
        is_chosen: bool,
        action: impl Into<Action>,
    ) -> Response {
        self.menu_entry(ui, is_chosen.then_some(Icon::Check), label, action)
    }

    /// A [`Self::menu_item`] that is ticked while `on`.
    pub(crate) fn menu_toggle(&self, ui: &mut Ui, action: impl Into<Action>, on: bool) -> Response {
        self.command_widget(ui, action.into(), |ui, command| {
            ui.add(self.menu_button(ui, command, on.then_some(Icon::Check)))
        })
    }

    /// A command's icon as a button, lit while `on`, with its label and shortcut as the tooltip.
    pub(crate) fn tool_button(&self, ui: &mut Ui, action: impl Into<Action>, on: bool) -> Response {
        self.command_widget(ui, action.into(), |ui, command| {
            let tooltip = |ui: &mut Ui| {
                ui.horizontal(|ui| {
                    ui.label(command.label.as_ref());
                    ui.weak(command.shortcut_text(ui.ctx()));
                });
            };
            bare_icon_toggle(ui, command.icon.unwrap_or(Icon::Dot), &command.label, on)
                .on_hover_ui(tooltip)
                .on_disabled_hover_ui(tooltip)
        })
    }

    /// A menu entry for an action that is no command, such as opening one recent file.
    pub(crate) fn menu_entry(
        &self,
        ui: &mut Ui,
        icon: Option<Icon>,
        label: &str,
        action: impl Into<Action>,
    ) -> Response {
        let response = self.menu_button_for(ui, icon, label);
        if response.clicked() {
            self.push(action);
        }
        response
    }

    /// An entry that looks like the others, and that the caller acts on.
    pub(crate) fn menu_button_for(
        &self,
        ui: &mut Ui,
        icon: impl Into<Option<Icon>>,
        label: &str,
    ) -> Response {
        ui.add(Button::new((self.gutter(icon.into()), label))).accessible_name(label)
    }

    /// A submenu whose label lines up with the entries around it.
    pub(crate) fn submenu(&self, ui: &mut Ui, icon: Icon, label: &str, body: impl FnOnce(&mut Ui)) {
        ui.menu_button((self.gutter(Some(icon)), label), body).response.accessible_name(label);
    }

    fn gutter(&self, icon: Option<Icon>) -> Atom<'static> {
        let glyph = icon.map_or(' ', Icon::unicode);
        RichText::new(glyph).color(self.theme.text.weak).atom_size(vec2(18.0, 16.0))
    }

    fn menu_button<'a>(&self, ui: &Ui, command: &'a Command, icon: Option<Icon>) -> Button<'a> {
        Button::new((self.gutter(icon), command.label.as_ref()))
            .shortcut_text(format!("    {}", command.shortcut_text(ui.ctx())))
    }

    fn command_widget(
        &self,
        ui: &mut Ui,
        action: Action,
        widget: impl FnOnce(&mut Ui, &Command) -> Response,
    ) -> Response {
        let Some(command) = self.commands.for_action(&action) else {
            debug_assert!(false, "{action:?} is not among the commands");
            return ui.response();
        };
        let enabled = command.is_enabled(self.session);
        let response = ui.add_enabled_ui(enabled, |ui| widget(ui, command)).inner;
        if response.clicked() {
            self.push(action);
        }
        response.accessible_name(command.label.as_ref())
    }
}
