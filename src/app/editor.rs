//! Putting an editor together.

use khora_engine::sdk::{Engine, EngineBuilder, Plugin};

use super::guarded::Guarded;
use super::parts::{Command, Parts};
use crate::viewport::tools::Tool;
use crate::widgets::Panel;

/// Khora's editor and command line, with what a program adds to them.
///
/// A panel or a tool takes the place of any other of its name. A panic in one, or in a command, is
/// reported, and the editor goes on.
#[must_use]
pub struct Editor {
    pub(crate) engine: EngineBuilder,
    pub(crate) parts: Parts,
}

impl Default for Editor {
    fn default() -> Self {
        Self::new()
    }
}

impl Editor {
    /// The editor as the `khora` program has it.
    pub fn new() -> Self {
        crate::samples::install();
        Self {
            engine: Engine::builder().plugin(khora_engine::plugins::behaviours),
            parts: Parts::default(),
        }
    }

    /// Adds to the engine: components, systems, agents, passes and importers.
    pub fn plugin(mut self, plugin: impl Plugin + 'static) -> Self {
        self.engine = self.engine.plugin(plugin);
        self
    }

    /// Adds a panel.
    pub fn panel(mut self, panel: impl Panel) -> Self {
        self.parts.add_panel(Box::new(Guarded::new(panel)));
        self
    }

    /// Adds a tool to the viewport.
    pub fn tool(mut self, tool: impl Tool) -> Self {
        self.parts.toolbox.add(Box::new(Guarded::new(tool)));
        self
    }

    /// Adds a command.
    pub fn command(mut self, command: Command) -> Self {
        self.parts.commands.push(command);
        self
    }
}
