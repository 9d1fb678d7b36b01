//! A command: selects all that sways.

use khora::Command;
use khora_engine::scene::EntityId;

use super::agent::Sway;

pub fn select_swaying() -> Command {
    let command = Command::new("wind.select", "Select All That Sways", |editor| {
        let swaying = editor.engine().world().query::<(&EntityId, &Sway)>();
        let ids: Vec<_> = swaying.map(|(id, _)| *id).collect();
        match ids.is_empty() {
            true => editor.warn("Nothing sways yet; plant some trees"),
            false => editor.select(&ids),
        }
    });
    command.keys(&["Ctrl+K"])
}
