//! What can be asked of the viewport.

use khora_engine::lanes::render::ViewMode;

/// Each with its label.
pub(crate) const VIEW_MODES: [(ViewMode, &str); 4] = [
    (ViewMode::Lit, "Lit"),
    (ViewMode::Unlit, "Unlit"),
    (ViewMode::Wireframe, "Wireframe"),
    (ViewMode::Normals, "Normals"),
];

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
    /// Takes up the tool with this name.
    Tool(&'static str),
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
