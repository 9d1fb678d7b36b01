//! Shortcuts. None fires while the user is typing.

use egui::{Context, Event, Key, Modifiers};

use crate::actions::Action;
use crate::session::EditAction;
use crate::widgets::EditorContext;

/// While `is_captured`, keys without Ctrl, other than function keys, belong to the viewport.
pub(super) fn read_shortcuts(ctx: &Context, cx: &EditorContext<'_>, is_captured: bool) {
    if ctx.text_edit_focused() {
        return;
    }
    let run = |key: Key, held: Modifiers, is_repeat: bool| {
        // On some layouts Shift is part of typing a digit or a sign.
        let is_sign = !key.symbol_or_name().starts_with(char::is_alphabetic);
        let matches = |wanted| {
            held.matches_exact(wanted)
                || is_sign && Modifiers { shift: false, ..held }.matches_exact(wanted)
        };
        let is_bound =
            |keys: &egui::KeyboardShortcut| keys.logical_key == key && matches(keys.modifiers);
        let Some(command) =
            cx.commands.iter().find(|command| command.shortcuts.iter().any(is_bound))
        else {
            return false;
        };
        let repeats = matches!(command.action, Action::Edit(EditAction::Undo | EditAction::Redo));
        if command.is_enabled(cx.session) && (repeats || !is_repeat) {
            cx.push(command.action.clone());
        }
        true
    };
    ctx.input_mut(|input| {
        input.events.retain(|event| match event {
            Event::Key { key, pressed: true, repeat, modifiers, .. } => {
                let is_free = !is_captured
                    || modifiers.command && !input.pointer.any_down()
                    || (Key::F1..=Key::F12).contains(key);
                !(is_free && run(*key, *modifiers, *repeat))
            }
            // The window system turns these three into events of their own.
            Event::Copy => !run(Key::C, Modifiers::COMMAND, false),
            Event::Cut => !run(Key::X, Modifiers::COMMAND, false),
            Event::Paste(text) => {
                cx.push(EditAction::Paste(text.clone()));
                false
            }
            _ => true,
        });
    });
}
