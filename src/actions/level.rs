//! The commands that arrange and multiply the selection.

use lucide_icons::Icon;

use super::command::{chosen, editable, editing, slug};
use super::{AppAction, Command};
use crate::session::{Arrangement, Axis, Edge, LevelAction};

/// The Arrange menu's groups.
pub(crate) fn arrangements() -> [Vec<Arrangement>; 5] {
    let [x, y, z] = Axis::ALL.map(|axis| {
        [Edge::Least, Edge::Middle, Edge::Greatest]
            .map(|edge| Arrangement::Align(axis, edge))
            .into()
    });
    [
        x,
        y,
        z,
        Axis::ALL.map(Arrangement::Distribute).into(),
        Axis::ALL.map(Arrangement::Mirror).into(),
    ]
}

fn arranging(how: Arrangement) -> Command {
    const EDGES: [[&str; 3]; 3] = [
        ["Left", "Middles", "Right"],
        ["Bottoms", "Middles", "Tops"],
        ["Backs", "Middles", "Fronts"],
    ];
    let (label, icon) = match how {
        Arrangement::Align(axis, edge) => (
            format!("Align {} on {}", EDGES[axis as usize][edge as usize], axis.letter()),
            Icon::AlignStartVertical,
        ),
        Arrangement::Distribute(axis) => {
            (format!("Distribute on {}", axis.letter()), Icon::AlignHorizontalSpaceAround)
        }
        Arrangement::Mirror(axis) => {
            (format!("Mirror on {}", axis.letter()), Icon::FlipHorizontal2)
        }
    };
    Command::new(format!("edit.{}", slug(&label)), label, LevelAction::Arrange(how))
        .icon(icon)
        .enabled_when(editable)
}

pub(super) fn commands() -> Vec<Command> {
    let mut all = vec![
        Command::new("edit.repeat", "Repeat Last Duplicate", LevelAction::RepeatDuplicate)
            .icon(Icon::Repeat)
            .keys(&["Shift+D"])
            .enabled_when(|it| editing(it) && it.can_repeat_duplicate()),
        Command::new("edit.select_similar", "Select Similar", LevelAction::SelectSimilar)
            .icon(Icon::ScanSearch)
            .keys(&["Shift+G"])
            .enabled_when(chosen),
        Command::new("edit.replace", "Replace with the Chosen Asset", LevelAction::Replace(None))
            .icon(Icon::Replace)
            .keys(&["Shift+R"])
            .enabled_when(editable),
        Command::new("edit.replace_with", "Replace With…", AppAction::ReplaceWith)
            .enabled_when(editable),
        Command::new("edit.paste_component", "Paste Component", LevelAction::PasteComponent)
            .icon(Icon::ClipboardCheck)
            .enabled_when(|it| editable(it) && it.copied_component().is_some()),
        Command::new("view.isolate", "Isolate the Selection", LevelAction::Isolate)
            .icon(Icon::ScanEye)
            .keys(&["I"])
            .enabled_when(|it| editable(it) || it.is_isolating()),
    ];
    all.extend(arrangements().into_iter().flatten().map(arranging));
    all
}
