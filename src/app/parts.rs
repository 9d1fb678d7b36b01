//! The panels, tools and commands that an editor is made of.

use crate::actions::{self, Action, Commands, Tab, ViewAction, slug};
use crate::viewport::tools::Toolbox;
use crate::widgets::{EditorContext, Icon, Panel};

/// Something to do, found in the Tools menu and the palette, and by its keys.
#[must_use]
pub struct Command {
    id: &'static str,
    pub(super) label: &'static str,
    icon: Option<Icon>,
    keys: &'static [&'static str],
    pub(super) run: Box<dyn FnMut(&EditorContext<'_>)>,
}

impl Command {
    /// `id` is `group.name`, under which the settings file can give it other keys.
    pub fn new(
        id: &'static str,
        label: &'static str,
        run: impl FnMut(&EditorContext<'_>) + 'static,
    ) -> Self {
        Self { id, label, icon: None, keys: &[], run: Box::new(run) }
    }

    /// Gives it an icon.
    pub fn icon(self, icon: Icon) -> Self {
        Self { icon: Some(icon), ..self }
    }

    /// Gives it shortcuts such as `Ctrl+K`, which any other command loses.
    pub fn keys(self, keys: &'static [&'static str]) -> Self {
        Self { keys, ..self }
    }
}

pub(crate) struct Parts {
    pub(super) panels: Vec<Box<dyn Panel>>,
    pub toolbox: Toolbox,
    /// Besides those of the catalogue.
    pub commands: Vec<Command>,
}

impl Default for Parts {
    fn default() -> Self {
        Self {
            panels: crate::panels::built_in(),
            toolbox: Toolbox::default(),
            commands: Vec::new(),
        }
    }
}

impl Parts {
    /// Adds a panel, in place of any other of its title.
    pub fn add_panel(&mut self, panel: Box<dyn Panel>) {
        self.panels.retain(|held| held.title() != panel.title());
        self.panels.push(panel);
    }

    /// The catalogue, with a command for each of these, before the user's own keys.
    pub fn all_commands(&self) -> Commands {
        let mut all = Commands::default();
        let mut add = |command: actions::Command, keys| {
            let label = command.label.clone();
            if let Err(cause) = all.add(command, keys) {
                tracing::warn!("{label} has no shortcut: {cause}");
            }
        };
        for tool in self.toolbox.tools() {
            let (id, action) =
                (format!("tool.{}", slug(tool.name())), ViewAction::Tool(tool.name()));
            add(actions::Command::new(id, tool.name(), action).icon(tool.icon()), tool.keys());
        }
        for title in ["Viewport"].into_iter().chain(self.panels.iter().map(|panel| panel.title())) {
            add(
                actions::Command::new(format!("window.{}", slug(title)), title, Tab::titled(title)),
                &[],
            );
        }
        for (place, added) in self.commands.iter().enumerate() {
            let mut command = actions::Command::new(added.id, added.label, Action::RunAdded(place));
            command.icon = added.icon;
            add(command, added.keys);
        }
        all
    }
}
