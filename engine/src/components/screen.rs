//! A game's interface. It is measured in points, of which a wide screen is 720 high.

use glam::Vec2;

use crate::data::Component;
use crate::reflect::{AssetPath, Color, Reflect};

/// The place that something on the screen keeps to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum ScreenAnchor {
    /// The top left corner.
    TopLeft,
    /// The middle of the top edge.
    Top,
    /// The top right corner.
    TopRight,
    /// The middle of the left edge.
    Left,
    /// The middle.
    #[default]
    Center,
    /// The middle of the right edge.
    Right,
    /// The bottom left corner.
    BottomLeft,
    /// The middle of the bottom edge.
    Bottom,
    /// The bottom right corner.
    BottomRight,
    /// All of it.
    Fill,
}

impl ScreenAnchor {
    /// As shares of the width and the height, from the top left.
    pub(crate) fn share(self) -> Vec2 {
        let place = if self == Self::Fill { Self::Center } else { self } as u8;
        Vec2::new((place % 3).into(), (place / 3).into()) / 2.0
    }
}

/// Places the entity's text, image, bar or button on the screen, or within the nearest above it that is so placed.
#[derive(Clone, Debug, Default, PartialEq, Component)]
#[non_exhaustive]
pub struct OnScreen {
    /// The place that it keeps to.
    pub anchor: ScreenAnchor,
    /// From there, to the right and down. The screen is 720 high.
    #[field(step = 1.0)]
    pub offset: Vec2,
    /// A side of 0 is its usual one. Text is wrapped to a width that is given.
    #[field(min = 0.0, step = 1.0)]
    pub size: Vec2,
}

impl OnScreen {
    /// The width and the height, in points, of a screen of this shape. It has at least 960 by 720.
    #[doc(hidden)]
    pub fn points_in(shape: Vec2) -> Vec2 {
        shape / (shape / Vec2::new(960.0, 720.0)).min_element()
    }
}

/// Shows text on the screen, or labels a button.
#[derive(Clone, Debug, PartialEq, Component)]
#[non_exhaustive]
pub struct ScreenText {
    /// {coins} shows the counter of that name, and {time:1} shows one with 1 decimal.
    pub text: String,
    /// The height of a line.
    #[field(min = 4.0, max = 300.0, step = 0.5)]
    pub size: f32,
    /// Of its letters.
    pub color: Color,
    /// How dark the shadow behind it is.
    #[field(min = 0.0, max = 1.0)]
    pub shadow: f32,
    /// A TTF or OTF file. With none, it is Khora's own.
    #[field(asset = Font)]
    pub font: AssetPath,
}

impl Default for ScreenText {
    fn default() -> Self {
        let (text, font) = ("Text".into(), AssetPath::default());
        Self { text, size: 32.0, color: Color::WHITE, shadow: 0.5, font }
    }
}

/// Shows a picture on the screen, or a plain panel.
#[derive(Clone, Debug, PartialEq, Component)]
#[non_exhaustive]
pub struct ScreenImage {
    /// With none, it is a panel.
    #[field(asset = Texture)]
    pub path: AssetPath,
    /// Multiplies the picture.
    pub color: Color,
    /// At 0 it cannot be seen.
    #[field(min = 0.0, max = 1.0)]
    pub opacity: f32,
    /// The radius of its corners.
    #[field(min = 0.0, step = 0.2)]
    pub rounding: f32,
}

impl Default for ScreenImage {
    fn default() -> Self {
        Self { path: AssetPath::default(), color: Color::WHITE, opacity: 1.0, rounding: 0.0 }
    }
}

/// Shows a counter as a bar that fills.
#[derive(Clone, Debug, PartialEq, Component)]
#[non_exhaustive]
pub struct ScreenBar {
    /// The counter's name.
    pub counter: String,
    /// The count at which it is full.
    #[field(min = 0.0, step = 0.5)]
    pub full: f32,
    /// Of the filled part.
    pub color: Color,
}

impl Default for ScreenBar {
    fn default() -> Self {
        Self { counter: String::new(), full: 100.0, color: Color::new(0.35, 0.8, 0.4) }
    }
}

/// A button for the mouse, the keys or a gamepad. Pressing it is a use of the entity, for its Trigger or its script.
#[derive(Clone, Debug, PartialEq, Component)]
#[non_exhaustive]
pub struct ScreenButton {
    /// While it is not chosen.
    pub color: Color,
    /// While it is pointed at or chosen.
    pub chosen_color: Color,
}

impl Default for ScreenButton {
    fn default() -> Self {
        Self { color: Color::new(0.17, 0.2, 0.27), chosen_color: Color::new(0.2, 0.45, 0.85) }
    }
}

/// While the entity is shown, the cursor is free, and keys and gamepads move among the buttons below it.
#[derive(Clone, Debug, PartialEq, Component)]
#[non_exhaustive]
pub struct ScreenMenu {
    /// The game stands still meanwhile.
    pub pauses: bool,
}

impl Default for ScreenMenu {
    fn default() -> Self {
        Self { pauses: true }
    }
}
