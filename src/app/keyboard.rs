//! Shortcuts. None fires while the user is typing.

use egui::{Context, Event, Key, Modifiers};

use crate::actions::Action;
use crate::session::EditAction;
use crate::viewport::Viewport;
use crate::viewport::tools::Claim;
use crate::widgets::EditorContext;

/// The tool in hand has the first say on a plain key. While the viewport captures the keyboard or a
/// list is open, keys without Ctrl, other than function keys, belong to that.
pub(super) fn read_shortcuts(
    ctx: &Context,
    cx: &EditorContext<'_>,
    viewport: &mut Viewport,
    was_typing: bool,
) {
    if ctx.text_edit_focused() {
        return;
    }
    let has_popup = egui::Popup::is_any_open(ctx);
    let is_captured = viewport.captures_keyboard() || has_popup;
    let plain = |event: &Event| match *event {
        Event::Key { key, pressed: true, modifiers, .. } if modifiers.is_none() => Some(key),
        _ => None,
    };
    let mut pressed: Vec<_> = ctx.input(|input| input.events.iter().filter_map(plain).collect());
    // Escape may just have taken the focus from a field.
    pressed.retain(|key| !(has_popup || was_typing && *key == Key::Escape));
    let mut used = Vec::new();
    for key in pressed {
        if viewport.key(key, cx) == Claim::Taken {
            used.push(key);
        }
    }
    ctx.input_mut(|input| {
        input.events.retain(|event| plain(event).is_none_or(|key| !used.contains(&key)))
    });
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
