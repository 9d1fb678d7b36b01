//! Every command, with its label, icon, keys and condition.

use khora_engine::components::{LightKind, Shape};

use khora_engine::sdk::PlayState;
use lucide_icons::Icon;

use super::command::{chosen, editable, editing, slug};
use super::{
    Action, AppAction, Command, PlayAction, Side, Split, VIEW_MODES, ViewAction, ViewOption,
    Workspace, requests,
};
use crate::control_room::{Baseline, DebugAction, MeasureAction};
use crate::samples::SAMPLES;
use crate::session::{
    Addition, EditAction, FileAction, GAME_PIECES, GameAction, GamePiece, LevelAction, SelectMode,
    Session,
};

fn in_prefab(session: &Session) -> bool {
    editing(session)
        && session
            .selection
            .primary()
            .is_some_and(|id| session.document().prefab_file(id).is_some())
}

fn overridden(session: &Session) -> bool {
    editing(session)
        && session.selection.primary().is_some_and(|id| session.document().has_overrides(id))
}

/// The Add menu's groups.
pub(crate) fn additions() -> [Vec<(Addition, Icon)>; 3] {
    let icons = [Icon::Box, Icon::Circle, Icon::Square, Icon::Cylinder, Icon::Cone, Icon::Pill];
    let lights = [
        (LightKind::Directional, Icon::Sun),
        (LightKind::Point, Icon::Lightbulb),
        (LightKind::Spot, Icon::Flashlight),
    ];
    [
        Shape::ALL.iter().map(|shape| Addition::Shape(*shape)).zip(icons).collect(),
        lights.map(|(kind, icon)| (Addition::Light(kind), icon)).into(),
        vec![
            (Addition::Camera, Icon::Video),
            (Addition::Environment, Icon::CloudSun),
            (Addition::Walker, Icon::Footprints),
            (Addition::Terrain, Icon::Mountain),
            (Addition::Empty, Icon::CircleDashed),
        ],
    ]
}

/// The Add menu's Game and Screen.
pub(crate) fn game_additions() -> impl Iterator<Item = (&'static GamePiece, Icon)> {
    use Icon::*;
    let icons = [
        PersonStanding,
        Coins,
        Zap,
        Flag,
        MoveHorizontal,
        Sparkles,
        Type,
        Image,
        BatteryMedium,
        SquareMousePointer,
        Menu,
    ];
    GAME_PIECES.iter().zip(icons)
}

pub(super) fn all_commands() -> Vec<Command> {
    [file(), edit(), super::level::commands(), view(), run(), measure(), window()]
        .into_iter()
        .flatten()
        .collect()
}

fn file() -> Vec<Command> {
    let mut all = vec![
        Command::new("file.new", "New", FileAction::New).icon(Icon::FilePlus).keys(&["Ctrl+N"]),
        Command::new("file.open", "Open…", requests::open())
            .icon(Icon::FolderOpen)
            .keys(&["Ctrl+O"]),
        Command::new("file.save", "Save", FileAction::Save).icon(Icon::Save).keys(&["Ctrl+S"]),
        Command::new("file.save_as", "Save As…", requests::save_as()).keys(&["Ctrl+Shift+S"]),
        Command::new("file.reload", "Reload", FileAction::Reload)
            .icon(Icon::RefreshCw)
            .keys(&["Ctrl+R"])
            .enabled_when(|it| it.document().path().is_some()),
        Command::new("file.export", "Export glTF…", requests::export())
            .icon(Icon::Package)
            .keys(&["Ctrl+E"]),
        Command::new("file.screenshot", "Save Screenshot…", requests::screenshot())
            .icon(Icon::Camera)
            .keys(&["F12"]),
        Command::new("game.settings", "Game Settings", GameAction::Settings).icon(Icon::Gamepad2),
        Command::new("game.pack", "Pack Game…", requests::pack(None))
            .icon(Icon::Rocket)
            .enabled_when(|it| !it.is_packing()),
        Command::new(
            "game.pack_other",
            "Pack for Another System…",
            requests::pack_for_another_system(),
        )
        .enabled_when(|it| !it.is_packing()),
        Command::new("game.new_script", "New Script…", requests::new_script()).icon(Icon::FileCode),
        Command::new("game.open_script", "Open Script…", requests::open_script()),
        Command::new("file.asset_folder", "Add Asset Folder…", requests::asset_folder())
            .icon(Icon::FolderPlus),
        Command::new("file.close", "Close Scene", FileAction::Close(None))
            .icon(Icon::X)
            .keys(&["Ctrl+W"]),
        Command::new("file.next", "Next Scene", FileAction::StepTab(1))
            .keys(&["Ctrl+PageDown"])
            .enabled_when(|it| it.tabs().len() > 1),
        Command::new("file.previous", "Previous Scene", FileAction::StepTab(-1))
            .keys(&["Ctrl+PageUp"])
            .enabled_when(|it| it.tabs().len() > 1),
        Command::new("file.quit", "Quit", FileAction::Quit).keys(&["Ctrl+Q"]),
    ];
    all.extend(SAMPLES.iter().map(|it| {
        Command::new(format!("sample.{}", slug(it.title)), it.title, FileAction::OpenSample(it))
    }));
    all
}

fn edit() -> Vec<Command> {
    let mut all = vec![
        Command::new("edit.undo", "Undo", EditAction::Undo)
            .icon(Icon::Undo2)
            .keys(&["Ctrl+Z"])
            .enabled_when(|it| editing(it) && it.can_undo()),
        Command::new("edit.redo", "Redo", EditAction::Redo)
            .icon(Icon::Redo2)
            .keys(&["Ctrl+Shift+Z", "Ctrl+Y"])
            .enabled_when(|it| editing(it) && it.can_redo()),
        Command::new("edit.cut", "Cut", EditAction::Cut)
            .icon(Icon::Scissors)
            .keys(&["Ctrl+X"])
            .enabled_when(editable),
        Command::new("edit.copy", "Copy", EditAction::Copy)
            .icon(Icon::Copy)
            .keys(&["Ctrl+C"])
            .enabled_when(chosen),
        Command::new("edit.paste", "Paste", AppAction::Paste)
            .icon(Icon::ClipboardPaste)
            .keys(&["Ctrl+V"])
            .enabled_when(editing),
        Command::new("edit.duplicate", "Duplicate", LevelAction::Duplicate)
            .icon(Icon::CopyPlus)
            .keys(&["Ctrl+D"])
            .enabled_when(editable),
        Command::new("edit.delete", "Delete", EditAction::Delete)
            .icon(Icon::Trash2)
            .keys(&["Delete", "Ctrl+Backspace"])
            .enabled_when(editable),
        Command::new("edit.rename", "Rename", AppAction::Rename)
            .icon(Icon::Pencil)
            .keys(&["F2"])
            .enabled_when(editable),
        Command::new("edit.group", "Group", LevelAction::Group)
            .icon(Icon::Group)
            .keys(&["Ctrl+G"])
            .enabled_when(editable),
        Command::new("edit.hide", "Hide or Show", EditAction::Hide(None))
            .icon(Icon::EyeOff)
            .keys(&["H"])
            .enabled_when(editable),
        Command::new("edit.lock", "Lock or Unlock", EditAction::Lock(None))
            .icon(Icon::Lock)
            .keys(&["L"])
            .enabled_when(editable),
        Command::new("edit.select_all", "Select All", EditAction::SelectAll).keys(&["Ctrl+A"]),
        Command::new(
            "edit.select_none",
            "Select None",
            Action::Select(vec![], SelectMode::Replace),
        )
        .keys(&["Ctrl+Shift+A"])
        .enabled_when(chosen),
        Command::new("edit.drop", "Drop to Floor", ViewAction::DropToFloor)
            .icon(Icon::ArrowDownToLine)
            .keys(&["PageDown", "End"])
            .enabled_when(editable),
        Command::new("edit.settle", "Settle", ViewAction::Settle)
            .icon(Icon::Weight)
            .keys(&["Shift+PageDown"])
            .enabled_when(editable),
        Command::new("prefab.make", "Make Prefab…", requests::make_prefab())
            .icon(Icon::PackagePlus)
            .enabled_when(editable),
        Command::new("prefab.open", "Open Prefab", AppAction::OpenPrefab)
            .icon(Icon::FolderOpen)
            .enabled_when(in_prefab),
        Command::new("prefab.apply", "Apply Overrides to Prefab", EditAction::ApplyOverrides)
            .icon(Icon::Upload)
            .enabled_when(|session| overridden(session) && in_prefab(session)),
        Command::new("prefab.revert", "Revert Overrides", EditAction::RevertOverrides)
            .icon(Icon::RotateCcw)
            .enabled_when(overridden),
        Command::new("prefab.unpack", "Unpack Prefab", EditAction::Unpack)
            .icon(Icon::PackageOpen)
            .enabled_when(in_prefab),
        Command::new("add.file", "Model, Prefab or Sound…", requests::add_file(None))
            .icon(Icon::FileBox)
            .enabled_when(editing),
    ];
    let add = |(it, icon): (Addition, Icon)| {
        Command::new(format!("add.{}", slug(&it.name())), it.name(), it)
            .icon(icon)
            .enabled_when(editing)
    };
    all.extend(additions().into_iter().flatten().map(add));
    all.extend(game_additions().map(|(piece, icon)| add((Addition::Game(piece), icon))));
    all
}

fn view() -> Vec<Command> {
    use ViewAction::{Mode, Toggle};
    let mut all = vec![
        Command::new("tool.local", "Local Axes", Toggle(ViewOption::LocalAxes))
            .icon(Icon::Axis3d)
            .keys(&["T"]),
        Command::new(
            "tool.centre",
            "About the Selection's Centre",
            Toggle(ViewOption::AboutCentre),
        )
        .icon(Icon::Focus)
        .keys(&["C"]),
        Command::new("tool.snap", "Snap to Steps", Toggle(ViewOption::Snap))
            .icon(Icon::Magnet)
            .keys(&["Y"]),
        Command::new("tool.surface", "Snap to Surfaces", Toggle(ViewOption::SnapToSurface))
            .icon(Icon::LandPlot)
            .keys(&["U"]),
        Command::new(
            "tool.relative",
            "Snap from Where a Move Begins",
            Toggle(ViewOption::SnapRelative),
        ),
        Command::new("tool.vertex", "Snap to Vertices", Toggle(ViewOption::SnapToVertex))
            .keys(&["V"]),
        Command::new(
            "view.scrolling_orbits",
            "All Scrolling Orbits",
            Toggle(ViewOption::ScrollingOrbits),
        ),
        Command::new("view.frame", "Frame Selection", ViewAction::FrameSelection)
            .icon(Icon::Scan)
            .keys(&["F"]),
        Command::new("view.frame_all", "Frame All", ViewAction::FrameAll)
            .icon(Icon::Maximize)
            .keys(&["Home"]),
        Command::new(
            "view.orthographic",
            "Perspective or Orthographic",
            ViewAction::ToggleOrthographic,
        )
        .keys(&["5"]),
        Command::new("view.camera", "Look Through Camera", Toggle(ViewOption::ThroughCamera))
            .icon(Icon::Video)
            .keys(&["0"])
            .enabled_when(|it| it.engine.first_camera().is_some()),
        Command::new("view.align_camera", "Align Camera to View", ViewAction::AlignCamera)
            .keys(&["Ctrl+Alt+0"])
            .enabled_when(|it| editing(it) && it.engine.first_camera().is_some()),
        Command::new("view.grid", "Grid", Toggle(ViewOption::Grid)).keys(&["G"]),
        Command::new("view.icons", "Light and Camera Icons", Toggle(ViewOption::Icons)),
        Command::new("view.colliders", "Colliders", Toggle(ViewOption::Colliders)),
    ];
    all.extend(
        VIEW_MODES
            .map(|(mode, label)| Command::new(format!("view.{}", slug(label)), label, Mode(mode))),
    );
    all.extend(Split::ALL.map(|(split, label)| {
        Command::new(format!("view.{}", slug(label)), label, ViewAction::Split(split))
    }));
    let side = |(side, key): (Side, _)| {
        Command::new(
            format!("view.{}", slug(side.label())),
            side.label(),
            ViewAction::ViewFrom(side),
        )
        .keys(&[key])
    };
    all.extend(Side::ALL.into_iter().zip(["7", "Alt+7", "1", "Alt+1", "3", "Alt+3"]).map(side));
    all
}

fn run() -> Vec<Command> {
    let mut all = vec![
        Command::new("play.play", "Play or Stop", PlayAction::PlayOrStop)
            .icon(Icon::Play)
            .keys(&["F5"]),
        Command::new("play.walk", "Walk from Here in First Person", PlayAction::WalkFromHere)
            .icon(Icon::Footprints)
            .keys(&["Shift+F5"]),
        Command::new("play.pause", "Pause", PlayAction::Pause)
            .icon(Icon::Pause)
            .keys(&["F6"])
            .enabled_when(Session::is_playing),
        Command::new("play.step", "Step", PlayAction::Step)
            .icon(Icon::StepForward)
            .keys(&["F7"])
            .enabled_when(|it| it.engine.play_state() != PlayState::Playing),
        Command::new("play.keep", "Keep Simulated Poses", PlayAction::KeepPoses)
            .icon(Icon::Pin)
            .keys(&["F8"])
            .enabled_when(Session::is_playing),
        Command::new("debug.throttle", "Force Throttling", DebugAction::ToggleThrottling)
            .icon(Icon::Flame)
            .keys(&["Ctrl+Shift+T"]),
        Command::new("debug.ramp", "Heat Up and Cool Down", DebugAction::ToggleHeatRamp),
        Command::new("debug.round", "Force a Round", DebugAction::ForceRound).icon(Icon::Gavel),
        Command::new("debug.emergency", "Emergency Stop", DebugAction::EmergencyStop)
            .icon(Icon::OctagonAlert),
        Command::new("debug.clear", "Clear All", DebugAction::ClearAll).icon(Icon::Eraser),
        Command::new("debug.live", "Live", DebugAction::ToggleLive),
        Command::new("debug.profile", "Open Device Profile…", requests::open_profile()),
        Command::new("debug.record", "Record Trace…", requests::record()).icon(Icon::CircleDot),
        Command::new("debug.open_trace", "Open Trace…", requests::open_trace())
            .icon(Icon::FolderOpen),
    ];
    all.extend(
        requests::trace_exports().map(|(id, label, request)| Command::new(id, label, request)),
    );
    all
}

fn measure() -> Vec<Command> {
    use MeasureAction::Compare;
    use ViewAction::Toggle;
    vec![
        Command::new("measure.survey", "Survey Level", MeasureAction::Survey).icon(Icon::Map),
        Command::new("measure.costs", "What Costs from Here", MeasureAction::Costs)
            .icon(Icon::Timer),
        Command::new("measure.report", "Save Survey Report…", requests::survey_report()),
        Command::new("measure.compare", "Compare with Before", Compare(Baseline::FirstMeasured))
            .icon(Icon::Scale),
        Command::new(
            "measure.compare_saved",
            "Compare with the Saved File",
            Compare(Baseline::Saved),
        )
        .enabled_when(|it| it.document().path().is_some()),
        Command::new(
            "measure.compare_scene",
            "Compare with Another Scene…",
            requests::compare_scene(),
        ),
        Command::new("measure.compare_traces", "Compare Two Traces…", requests::compare_traces()),
        Command::new("measure.wipe", "Wipe to Top Quality", Toggle(ViewOption::Wipe)),
        Command::new(
            "measure.difference",
            "Difference from Top Quality",
            Toggle(ViewOption::Difference),
        ),
        Command::new("measure.calibrate", "Calibrate This Machine…", requests::calibrate()),
    ]
}

fn window() -> Vec<Command> {
    vec![
        Command::new("window.palette", "Command Palette…", AppAction::Palette)
            .icon(Icon::Search)
            .keys(&["Ctrl+P", "Ctrl+Shift+P"]),
        Command::new("window.build", "Build Workspace", AppAction::Workspace(Workspace::Build))
            .keys(&["Ctrl+1"]),
        Command::new("window.tune", "Tune Workspace", AppAction::Workspace(Workspace::Tune))
            .keys(&["Ctrl+2"]),
        Command::new("window.reset", "Reset Layout", AppAction::ResetLayout)
            .icon(Icon::LayoutDashboard),
        Command::new("window.larger", "Larger Interface", AppAction::Scale(1))
            .icon(Icon::ZoomIn)
            .keys(&["Ctrl++", "Ctrl+="]),
        Command::new("window.smaller", "Smaller Interface", AppAction::Scale(-1))
            .icon(Icon::ZoomOut)
            .keys(&["Ctrl+-"]),
        Command::new("window.usual_size", "Usual Interface Size", AppAction::Scale(0))
            .keys(&["Ctrl+0"]),
        Command::new(
            "window.customize_theme",
            "Make a Theme from This One",
            AppAction::CustomizeTheme,
        )
        .icon(Icon::Palette),
        Command::new("help.welcome", "Welcome", AppAction::Welcome).icon(Icon::House),
        Command::new("help.shortcuts", "Keyboard Shortcuts", AppAction::Shortcuts)
            .icon(Icon::Keyboard)
            .keys(&["F1"]),
        Command::new("help.settings", "Show Settings File", AppAction::CreateSettings)
            .icon(Icon::Settings),
        Command::new("help.about", "About Khora", AppAction::About).icon(Icon::Info),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_commands_share_an_id_an_action_or_a_shortcut() {
        let all = all_commands();
        for (at, a) in all.iter().enumerate() {
            for b in &all[..at] {
                assert!(a.id != b.id && a.action != b.action, "{} and {}", a.id, b.id);
                assert!(
                    a.shortcuts.iter().all(|keys| !b.shortcuts.contains(keys)),
                    "{} and {}",
                    a.id,
                    b.id
                );
            }
        }
    }
}
