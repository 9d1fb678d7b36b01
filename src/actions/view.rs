//! What can be asked of the viewport.

use glam::{Quat, Vec3};
use khora_engine::assets::Bounds;
use khora_engine::lanes::render::{RenderView, ViewMode};

/// Each with its label.
pub(crate) const VIEW_MODES: [(ViewMode, &str); 7] = [
    (ViewMode::Lit, "Lit"),
    (ViewMode::Unlit, "Unlit"),
    (ViewMode::Wireframe, "Wireframe"),
    (ViewMode::Normals, "Normals"),
    (ViewMode::Cost, "Cost"),
    (ViewMode::Overdraw, "Overdraw"),
    (ViewMode::LightCount, "Light Count"),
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

/// How many panes the viewport has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Split {
    One,
    Two,
    Four,
}

impl Split {
    pub const ALL: [(Self, &str); 3] =
        [(Self::One, "No Split"), (Self::Two, "Split in Two"), (Self::Four, "Split in Four")];
}

/// Something that is on or off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ViewOption {
    LocalAxes,
    AboutCentre,
    Snap,
    SnapRelative,
    SnapToSurface,
    SnapToVertex,
    ScrollingOrbits,
    Grid,
    Icons,
    Colliders,
    ThroughCamera,
    /// Of these two, one is on at most.
    Wipe,
    Difference,
}

/// Where the viewport's camera is to go.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum CameraMove {
    To(Vec3, Quat),
    /// Frames the box from that side, in front of any wall.
    Show {
        bounds: Bounds,
        seen_from: Vec3,
    },
}

impl CameraMove {
    pub fn to(view: &RenderView) -> Self {
        Self::To(view.position, view.rotation)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ViewAction {
    /// Takes up the tool with this name.
    Tool(&'static str),
    PutToolDown,
    Split(Split),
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
