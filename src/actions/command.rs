//! Actions that people find by name: in menus, in the palette and on the keyboard.

use std::borrow::Cow;
use std::collections::BTreeMap;

use egui::{Context, KeyboardShortcut};
use khora_engine::core::likely_word;
use lucide_icons::Icon;

use super::Action;
use super::shortcut::parse_shortcut;
use crate::session::Session;

/// An action with its label, its shortcuts and the condition that enables it.
#[derive(Clone)]
pub(crate) struct Command {
    /// Names it in the settings file, as `group.name`.
    pub id: Cow<'static, str>,
    pub label: Cow<'static, str>,
    pub icon: Option<Icon>,
    pub action: Action,
    /// Menus show the first.
    pub shortcuts: Vec<KeyboardShortcut>,
    enabled: fn(&Session) -> bool,
}

impl Command {
    pub(crate) fn new(
        id: impl Into<Cow<'static, str>>,
        label: impl Into<Cow<'static, str>>,
        action: impl Into<Action>,
    ) -> Self {
        let (id, label, action) = (id.into(), label.into(), action.into());
        Self { id, label, icon: None, action, shortcuts: Vec::new(), enabled: |_| true }
    }

    pub(crate) fn icon(self, icon: Icon) -> Self {
        Self { icon: Some(icon), ..self }
    }

    /// The default shortcuts, written as in the settings file.
    pub(crate) fn keys(self, keys: &[&str]) -> Self {
        let shortcuts: Vec<_> = keys.iter().flat_map(|text| parse_shortcut(text)).collect();
        debug_assert_eq!(shortcuts.len(), keys.len(), "{keys:?}");
        Self { shortcuts, ..self }
    }

    pub(crate) fn enabled_when(self, enabled: fn(&Session) -> bool) -> Self {
        Self { enabled, ..self }
    }

    pub(crate) fn is_enabled(&self, session: &Session) -> bool {
        (self.enabled)(session)
    }

    /// The first part of the id, capitalised.
    pub(crate) fn group(&self) -> String {
        let mut letters = self.id.chars().take_while(|letter| *letter != '.');
        letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
    }

    /// The first shortcut as this system writes it, or nothing.
    pub(crate) fn shortcut_text(&self, ctx: &Context) -> String {
        self.shortcuts.first().map(|shortcut| ctx.format_shortcut(shortcut)).unwrap_or_default()
    }
}

/// Every command, with the user's shortcuts.
#[derive(Clone)]
pub(crate) struct Commands(Vec<Command>);

impl Default for Commands {
    fn default() -> Self {
        Self(super::all_commands())
    }
}

impl Commands {
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Command> {
        self.0.iter()
    }

    pub(crate) fn for_action(&self, action: &Action) -> Option<&Command> {
        self.iter().find(|command| command.action == *action)
    }

    /// Adds a command, and takes its id and `keys` from whoever had them.
    /// If those cannot be read, it is added with none.
    pub(crate) fn add(&mut self, command: Command, keys: &[&str]) -> Result<(), String> {
        let id = command.id.clone();
        // One that is replaced may still have a button.
        for held in self.0.iter_mut().filter(|held| held.id == id) {
            held.id = format!("khora.{id}").into();
        }
        self.0.push(command);
        self.rebind_one(&id, keys)
    }

    /// Gives commands other shortcuts, taking them from whoever had them. Returns what was wrong.
    pub(crate) fn rebind(&mut self, bindings: &BTreeMap<String, Vec<String>>) -> Vec<String> {
        let mut problems = Vec::new();
        for (id, keys) in bindings {
            if let Err(problem) = self.rebind_one(id, keys) {
                problems.push(problem);
            }
        }
        problems
    }

    fn rebind_one(&mut self, id: &str, keys: &[impl AsRef<str>]) -> Result<(), String> {
        let Some(index) = self.0.iter().position(|command| command.id == id) else {
            let hint = likely_word(id, self.iter().map(|command| command.id.as_ref()))
                .map(|word| format!("; did you mean {word:?}?"));
            return Err(format!("there is no command {id:?}{}", hint.unwrap_or_default()));
        };
        let shortcuts: Vec<_> =
            keys.iter().map(|text| parse_shortcut(text.as_ref())).collect::<Result<_, _>>()?;
        for command in &mut self.0 {
            command.shortcuts.retain(|shortcut| !shortcuts.contains(shortcut));
        }
        self.0[index].shortcuts = shortcuts;
        Ok(())
    }
}

pub(super) fn editing(session: &Session) -> bool {
    !session.is_playing()
}

pub(super) fn chosen(session: &Session) -> bool {
    !session.selection.is_empty()
}

pub(super) fn editable(session: &Session) -> bool {
    editing(session) && chosen(session)
}

/// A label as part of a command's id.
pub(crate) fn slug(label: &str) -> String {
    label.to_lowercase().replace(' ', "_")
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn no_two_commands_share_an_id_or_a_shortcut() {
        let commands = Commands::default();
        let (mut ids, mut owners) = (HashMap::new(), HashMap::new());
        for command in commands.iter() {
            assert_eq!(ids.insert(&command.id, &command.label), None, "{}", command.id);
            for shortcut in &command.shortcuts {
                assert_eq!(owners.insert(shortcut, &command.id), None, "{}", command.id);
            }
        }
    }

    #[test]
    fn rebinding_takes_a_shortcut_and_reports_mistakes() {
        let mut commands = Commands::default();
        let problems = commands.rebind(&BTreeMap::from([
            ("edit.delete".into(), vec!["ctrl + d".into()]),
            ("edit.udno".into(), vec![]),
            ("file.save".into(), vec!["Ctrl+Banana".into()]),
        ]));
        let shortcuts = |id| &commands.iter().find(|command| command.id == id).unwrap().shortcuts;
        assert_eq!(shortcuts("edit.delete"), &[parse_shortcut("Ctrl+D").unwrap()]);
        assert!(shortcuts("edit.duplicate").is_empty());
        assert_eq!(shortcuts("file.save"), &[parse_shortcut("Ctrl+S").unwrap()]);
        assert!(problems[0].contains("edit.undo") && problems[1].contains("Banana"));
    }
}
