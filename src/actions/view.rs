//! What can be asked of the viewport.

use khora_engine::lanes::render::ViewMode;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Tool {
    #[default]
    Move,
    Rotate,
    Scale,
}

/// Where an orthographic view looks from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Top,
    Bottom,
    Front,
    Back,
    Right,
    Left,
}

impl Side {
    pub const ALL: [Self; 6] =
        [Self::Top, Self::Bottom, Self::Front, Self::Back, Self::Right, Self::Left];

    pub fn label(self) -> &'static str {
        ["Top", "Bottom", "Front", "Back", "Right", "Left"][self as usize]
    }
}

/// Something that is on or off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ViewOption {
    LocalAxes,
    AboutCentre,
    Snap,
    SnapToSurface,
    Grid,
    Icons,
    Colliders,
    ThroughCamera,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ViewAction {
    Tool(Tool),
    Toggle(ViewOption),
    Mode(ViewMode),
    ViewFrom(Side),
    ToggleOrthographic,
    FrameSelection,
    FrameAll,
    AlignCamera,
    DropToFloor,
    Settle,
}
