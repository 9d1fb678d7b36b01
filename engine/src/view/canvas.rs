//! A game's interface, laid out and ready to be drawn.

use std::ops::Range;

use glam::{UVec2, Vec2, Vec4};

use crate::assets::{Font, Handle, Sprite};
use crate::components::OnScreen;

/// In points, from the screen's top left corner.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Area {
    pub corner: Vec2,
    pub size: Vec2,
}

impl Area {
    /// The whole of a picture of this size.
    pub fn of_screen(pixels: UVec2) -> Self {
        Self { corner: Vec2::ZERO, size: OnScreen::points_in(pixels.max(UVec2::ONE).as_vec2()) }
    }

    /// The point at these shares of its width and height.
    pub fn at(self, share: Vec2) -> Vec2 {
        self.corner + self.size * share
    }

    pub fn contains(self, point: Vec2) -> bool {
        point.cmpge(self.corner).all() && point.cmplt(self.corner + self.size).all()
    }
}

/// Colours are sRGB, with their opacity last.
#[derive(Clone, PartialEq)]
pub(crate) enum Mark {
    Panel { area: Area, color: Vec4, rounding: f32, image: Option<Handle<Sprite>> },
    Text { at: Vec2, text: Range<usize>, style: TextStyle },
}

#[derive(Clone, PartialEq)]
pub(crate) struct TextStyle {
    /// The shares of the text's width and height that lie before its place.
    pub align: Vec2,
    /// Longer lines are wrapped.
    pub width: f32,
    pub size: f32,
    pub color: Vec4,
    pub shadow: f32,
    pub font: Option<Handle<Font>>,
}

/// It is a scene's resource.
#[derive(Default, PartialEq)]
pub(crate) struct Canvas {
    /// From the back to the front.
    pub marks: Vec<Mark>,
    /// What all the texts are ranges of.
    pub letters: String,
}

impl Canvas {
    pub fn clear(&mut self) {
        self.marks.clear();
        self.letters.clear();
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.marks.clone_from(&other.marks);
        self.letters.clone_from(&other.letters);
    }

    pub fn panel(&mut self, area: Area, color: Vec4, rounding: f32) {
        self.marks.push(Mark::Panel { area, color, rounding, image: None });
    }

    /// Adds the text that `write` appends.
    pub fn text(&mut self, at: Vec2, style: TextStyle, write: impl FnOnce(&mut String)) {
        let start = self.letters.len();
        write(&mut self.letters);
        self.marks.push(Mark::Text { at, text: start..self.letters.len(), style });
    }
}
