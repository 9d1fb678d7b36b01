//! From the entities that are on the screen to a canvas.

use std::fmt::Write;

use glam::{Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::assets::{Asset, Assets, Font, Handle, Sprite};
use crate::components::{
    GlobalTransform, OnScreen, ScreenAnchor, ScreenBar, ScreenButton, ScreenImage, ScreenMenu,
    ScreenText, Visibility,
};
use crate::core::{Diagnostic, within};
use crate::data::{Component, Entity, World};
use crate::game::playthrough::Counters;
use crate::reflect::{AssetPath, Color};
use crate::view::{Area, Canvas, Mark, TextStyle};

const BUTTON_SIZE: Vec2 = Vec2::new(280.0, 56.0);
const BAR_SIZE: Vec2 = Vec2::new(240.0, 22.0);
const PANEL_SIZE: Vec2 = Vec2::splat(100.0);
pub(super) const BUTTON_ROUNDING: f32 = 10.0;
/// Between a bar's frame and what fills it.
const BAR_RIM: f32 = 3.0;
/// A text is cut off after this many bytes, far more than a screen holds.
const LONGEST_TEXT: usize = 20_000;

#[derive(Clone, Copy)]
pub(super) struct PlacedButton {
    pub entity: Entity,
    pub area: Area,
}

/// Which entities are on the screen.
#[derive(Clone, Copy)]
pub(super) enum Showing {
    /// Those that are not hidden.
    AsPlayed,
    /// The one that is being worked on is shown though it is hidden, and menus that it is not in
    /// are left out.
    Around(Entity),
}

impl Showing {
    fn includes(self, world: &World, entity: Entity, at: &GlobalTransform) -> bool {
        let Self::Around(selected) = self else { return !at.hidden };
        let is_above_selected = |it: Entity| world.lineage(selected).any(|above| above == it);
        let hides = |it: Entity| {
            world.has::<ScreenMenu>(it) || world.get::<Visibility>(it).is_some_and(|it| it.hidden)
        };
        world.lineage(entity).all(|it| is_above_selected(it) || !hides(it))
    }
}

/// An entity and all above it, the topmost first. Sorted so, parents lie behind their children.
type Lineage = SmallVec<[Entity; 8]>;

struct Files<T>(FxHashMap<AssetPath, Handle<T>>);

impl<T> Default for Files<T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<T: Asset> Files<T> {
    fn get(&mut self, path: &AssetPath, assets: &mut Assets) -> Option<Handle<T>> {
        if path.is_empty() {
            return None;
        }
        Some(self.0.entry(path.clone()).or_insert_with(|| assets.load(path.as_str())).clone())
    }
}

#[derive(Default)]
pub(super) struct Layout {
    shown: Vec<(Lineage, Area)>,
    /// From the back to the front. Where a menu is shown, only its own.
    pub buttons: Vec<PlacedButton>,
    /// The one that is in front.
    pub menu: Option<Entity>,
    pub pauses: bool,
    images: Files<Sprite>,
    fonts: Files<Font>,
}

impl Layout {
    pub fn problems(&self) -> Vec<Diagnostic> {
        let images = self.images.0.values().flat_map(Handle::diagnostics);
        images.chain(self.fonts.0.values().flat_map(Handle::diagnostics)).collect()
    }

    /// Asks for what hidden entities will show too.
    pub fn preload(&mut self, world: &World, assets: &mut Assets) {
        for image in world.query::<&ScreenImage>() {
            self.images.get(&image.path, assets);
        }
        for text in world.query::<&ScreenText>() {
            self.fonts.get(&text.font, assets);
        }
    }

    /// Where the entity lies, if it is shown.
    pub fn area_of(&self, entity: Entity) -> Option<Area> {
        self.shown.iter().find(|(lineage, _)| lineage.last() == Some(&entity)).map(|it| it.1)
    }

    fn gather<T: Component>(&mut self, world: &World, showing: Showing) {
        for (entity, _, at) in world.query::<(Entity, &T, &GlobalTransform)>() {
            if showing.includes(world, entity, at) {
                let mut lineage: Lineage = world.lineage(entity).collect();
                lineage.reverse();
                self.shown.push((lineage, Area::default()));
            }
        }
    }

    pub fn place(
        &mut self,
        world: &World,
        (screen, showing): (Area, Showing),
        assets: &mut Assets,
    ) {
        self.shown.clear();
        self.gather::<OnScreen>(world, showing);
        self.gather::<ScreenText>(world, showing);
        self.gather::<ScreenImage>(world, showing);
        self.gather::<ScreenBar>(world, showing);
        self.gather::<ScreenButton>(world, showing);
        self.gather::<ScreenMenu>(world, showing);
        self.shown.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        self.shown.dedup_by(|a, b| a.0 == b.0);
        self.buttons.clear();
        (self.menu, self.pauses) = (None, false);
        let mut above = SmallVec::<[usize; 8]>::new();
        for place in 0..self.shown.len() {
            above.retain(|outer| self.shown[place].0.starts_with(&self.shown[*outer].0));
            let outer = above.last().map_or(screen, |outer| self.shown[*outer].1);
            let Some(&entity) = self.shown[place].0.last() else { continue };
            let area = self.area(world, entity, outer, assets);
            self.shown[place].1 = area;
            above.push(place);
            if let Some(menu) = world.get::<ScreenMenu>(entity) {
                (self.menu, self.pauses) = (Some(entity), self.pauses || menu.pauses);
            }
            if world.has::<ScreenButton>(entity) {
                self.buttons.push(PlacedButton { entity, area });
            }
        }
        if let Some(menu) = self.menu {
            self.buttons.retain(|button| world.lineage(button.entity).any(|it| it == menu));
        }
    }

    fn area(&mut self, world: &World, entity: Entity, outer: Area, assets: &mut Assets) -> Area {
        let OnScreen { anchor, offset, size } = match world.get::<OnScreen>(entity) {
            Some(placement) => placement.clone(),
            None if world.has::<ScreenMenu>(entity) => return outer,
            None => OnScreen::default(),
        };
        let image = world.get::<ScreenImage>(entity);
        let sprite = image.and_then(|it| self.images.get(&it.path, assets)?.get());
        let natural = sprite.map(|it| glam::UVec2::from(it.0.size()).as_vec2());
        let usual = match natural {
            _ if anchor == ScreenAnchor::Fill => outer.size,
            // A picture with one side given keeps its shape.
            Some(natural) if size.max_element() > 0.0 => natural * (size / natural).max_element(),
            Some(natural) => natural,
            None if world.has::<ScreenButton>(entity) => BUTTON_SIZE,
            None if world.has::<ScreenBar>(entity) => BAR_SIZE,
            None if image.is_some() => PANEL_SIZE,
            None => Vec2::ZERO,
        };
        let usable = |length: f32| within(length, -1e5, 1e5);
        let size = Vec2::select(size.cmpgt(Vec2::ZERO), size, usual).map(usable);
        Area { corner: outer.at(anchor.share()) - size * anchor.share() + offset.map(usable), size }
    }

    /// `counters` is none while the scene is being edited.
    pub fn draw(
        &mut self,
        (world, assets): (&World, &mut Assets),
        counters: Option<&Counters>,
        chosen: Option<Entity>,
        canvas: &mut Canvas,
    ) {
        for &(ref lineage, area) in &self.shown {
            let Some(&entity) = lineage.last() else { continue };
            let marks_before = canvas.marks.len();
            if let Some(button) = world.get::<ScreenButton>(entity) {
                let color = if chosen == Some(entity) { button.chosen_color } else { button.color };
                canvas.panel(area, with_opacity(color, 1.0), BUTTON_ROUNDING);
            }
            if let Some(ScreenImage { path, color, opacity, rounding }) = world.get(entity) {
                let (color, image) =
                    (with_opacity(*color, *opacity), self.images.get(path, assets));
                canvas.marks.push(Mark::Panel { area, color, rounding: *rounding, image });
            }
            if let Some(bar) = world.get::<ScreenBar>(entity) {
                let filled = counters.map_or(0.7, |it| it.get(&bar.counter) as f32 / bar.full);
                draw_bar(area, bar.color, within(filled, 0.0, 1.0), canvas);
            }
            if let Some(text) = world.get::<ScreenText>(entity) {
                let anchor = world.get::<OnScreen>(entity).map(|it| it.anchor);
                let is_a_label = canvas.marks.len() > marks_before;
                let style = TextStyle {
                    align: anchor.filter(|_| !is_a_label).unwrap_or_default().share(),
                    width: if area.size.x > 0.0 { area.size.x } else { f32::INFINITY },
                    size: text.size,
                    color: with_opacity(text.color, 1.0),
                    shadow: text.shadow,
                    font: self.fonts.get(&text.font, assets),
                };
                canvas.text(area.at(style.align), style, |out| fill_in(&text.text, counters, out));
            }
        }
    }
}

pub(super) fn with_opacity(color: Color, opacity: f32) -> Vec4 {
    Vec3::from(color.to_array()).extend(opacity).map(|channel| within(channel, 0.0, 1.0))
}

fn draw_bar(area: Area, color: Color, filled: f32, canvas: &mut Canvas) {
    let rounding = area.size.min_element() / 3.0;
    canvas.panel(area, with_opacity(Color::BLACK, 0.55), rounding);
    let size = (area.size - 2.0 * BAR_RIM) * Vec2::new(filled, 1.0);
    if size.min_element() > 0.0 {
        canvas.panel(
            Area { corner: area.corner + BAR_RIM, size },
            with_opacity(color, 1.0),
            rounding - BAR_RIM,
        );
    }
}

/// Appends `text` with each `{counter}` or `{counter:decimals}` filled in. `{{` is a brace.
fn fill_in(text: &str, counters: Option<&Counters>, out: &mut String) {
    let mut rest = &text[..text.floor_char_boundary(LONGEST_TEXT)];
    while let Some((before, after)) = rest.split_once('{') {
        out.push_str(before);
        let Some((field, after)) = after.split_once('}').filter(|it| !it.0.starts_with('{')) else {
            out.push('{');
            rest = after.strip_prefix('{').unwrap_or(after);
            continue;
        };
        let (name, decimals) = field.split_once(':').unwrap_or((field, "0"));
        let decimals = decimals.trim().parse().unwrap_or(0_usize).min(9);
        let count = counters.map_or(0.0, |counters| counters.get(name.trim())) + 0.0;
        // Writing to a string cannot fail.
        write!(out, "{count:.decimals$}").ok();
        rest = after;
    }
    out.push_str(rest);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counters_are_filled_in_and_other_braces_stay() {
        let (mut counters, mut out) = (Counters::default(), String::new());
        counters.set("coins", 3.0);
        counters.set("time", 1.26);
        fill_in("{coins}/{ all } in {time:1} s {{x} {", Some(&counters), &mut out);
        assert_eq!(out, "3/0 in 1.3 s {x} {");
    }
}
