//! Shortcuts as text, such as `Ctrl+Shift+Z`.

use egui::{Key, KeyboardShortcut, Modifiers};

/// Reads a shortcut in any letter case. `Ctrl` and `Cmd` both mean the system's command key.
pub(super) fn parse_shortcut(text: &str) -> Result<KeyboardShortcut, String> {
    let text = text.trim();
    // The last character is always the key's, so that `Ctrl++` reads.
    let last = text.char_indices().next_back().map_or(0, |(at, _)| at);
    let (held, key) =
        text[..last].rfind('+').map_or(("", text), |at| (&text[..at], &text[at + 1..]));
    let mut modifiers = Modifiers::NONE;
    for word in held.split('+').map(str::trim).filter(|word| !word.is_empty()) {
        modifiers |= match word.to_lowercase().as_str() {
            "ctrl" | "control" | "cmd" | "command" => Modifiers::COMMAND,
            "shift" => Modifiers::SHIFT,
            "alt" | "option" => Modifiers::ALT,
            _ => return Err(format!("in {text:?}, {word:?} is not Ctrl, Shift or Alt")),
        };
    }
    let key = key.trim();
    let by_name = || Key::ALL.iter().copied().find(|known| known.name().eq_ignore_ascii_case(key));
    let found = Key::from_name(key).or_else(by_name);
    let key = found.ok_or_else(|| format!("in {text:?}, {key:?} is not a key"))?;
    Ok(KeyboardShortcut::new(modifiers, key))
}
