//! All that a user can do. Menus, shortcuts and the palette all come from here.

mod browse;
mod catalogue;
mod command;
mod level;
pub(crate) mod requests;
mod shortcut;
mod tab;
mod view;

use khora_engine::scene::EntityId;
use serde::{Deserialize, Serialize};

pub(crate) use browse::{Choice, FileRequest};
use catalogue::all_commands;
pub(crate) use catalogue::{additions, game_additions};

pub(crate) use command::{Command, Commands, slug};
pub(crate) use level::arrangements;
pub(crate) use tab::Tab;
pub(crate) use view::{CameraMove, Side, Split, VIEW_MODES, ViewAction, ViewOption};

use crate::control_room::{DebugAction, MeasureAction};
pub(crate) use crate::session::SnapSteps;
use crate::session::{Addition, EditAction, FileAction, GameAction, LevelAction, SelectMode};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Action {
    Select(Vec<EntityId>, SelectMode),
    /// Lists the parts of the entity's model.
    OpenModel(EntityId),
    /// Adds something where the viewport is looking.
    Add(Addition),
    /// Adds it as a child, at its parent.
    AddUnder(EntityId, Addition),
    Edit(EditAction),
    Level(LevelAction),
    File(FileAction),
    Game(GameAction),
    Play(PlayAction),
    View(ViewAction),
    Camera(CameraMove),
    Debug(DebugAction),
    Measure(MeasureAction),
    App(AppAction),
    Show(Tab),
    Browse(FileRequest),
    /// Runs the command at this place among those that a program has added.
    RunAdded(usize),
}

impl Action {
    /// Whether the engine must run before the next action: two steps would merge into one, and a
    /// screenshot would show the scene as it was.
    pub fn needs_a_frame(&self) -> bool {
        matches!(self, Self::Play(_) | Self::Debug(_) | Self::Measure(_) | Self::Browse(_))
    }
}

macro_rules! actions_from {
    ($($variant:ident($inner:ty))*) => {$(
        impl From<$inner> for Action {
            fn from(inner: $inner) -> Self {
                Self::$variant(inner)
            }
        }
    )*};
}

actions_from! {
    Add(Addition) Edit(EditAction) Level(LevelAction) File(FileAction) Play(PlayAction) View(ViewAction) Debug(DebugAction) App(AppAction) Show(Tab) Browse(FileRequest) Camera(CameraMove)
    Measure(MeasureAction) Game(GameAction)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PlayAction {
    PlayOrStop,
    /// Puts the walker, or a new one, under the pointer and plays.
    WalkFromHere,
    Pause,
    Step,
    KeepPoses,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum AppAction {
    Palette,
    Shortcuts,
    About,
    /// Opens the first sample, beside the three ways in.
    Welcome,
    Rename,
    /// Has the Assets panel ask what is to replace the selection.
    ReplaceWith,
    Paste,
    OpenPrefab,
    Workspace(Workspace),
    ResetLayout,
    Theme(String),
    CustomizeTheme,
    CreateSettings,
    /// By so many steps; 0 returns to the usual size.
    Scale(i8),
    AddAssetFolder(std::path::PathBuf),
    RemoveAssetFolder(std::path::PathBuf),
    SetSnap(SnapSteps),
    ToggleFavourite(std::path::PathBuf),
    /// In points.
    SetThumbnailSize(f32),
    /// Closes the row of the group of this name, which has just been added.
    FoldNew(String),
    /// Tells the user why something was not done.
    Warn(String),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Workspace {
    #[default]
    Build,
    Tune,
}
