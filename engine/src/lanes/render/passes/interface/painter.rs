//! From a canvas to triangles, with epaint's text layout and tessellator.

use std::ops::Range;
use std::sync::Arc;

use epaint::emath::{Align, Rect, pos2, vec2};
use epaint::text::{FontData, FontDefinitions, Fonts, LayoutJob, TextOptions, ViewportKey};
use epaint::{
    Color32, FontColorTransferFunction, FontFamily, FontId, Mesh, RectShape, TessellationOptions,
    Tessellator, TextShape, TextureId,
};
use glam::{UVec2, Vec2, Vec4};

use crate::assets::{Font, Sprite};
use crate::core::within;
use crate::view::{Area, Canvas, Mark, TextStyle};

/// Letters that would be taller than this are drawn at this many pixels.
const TALLEST_LETTER: f32 = 600.0;
/// Where the copies that make up a shadow lie, in shares of the text's size. They edge it all round,
/// which keeps it readable on a ground of its own colour.
const SHADOW_STEPS: [(f32, f32); 5] =
    [(-0.035, 0.0), (0.06, 0.0), (0.01, -0.03), (-0.02, 0.055), (0.05, 0.055)];
/// The built-in font is too light over a scene, so it is drawn again this share of its size aside.
const THICKENING: f32 = 0.03;
/// Fonts that have been replaced are forgotten once there are this many.
const MOST_FONTS: usize = 32;

/// Some of the indices, and their picture unless that is the letters' atlas.
pub(super) type Run = (Range<u32>, Option<Arc<Sprite>>);

pub(super) struct Painter {
    pub fonts: Fonts,
    options: TextOptions,
    /// Each is the family whose name is its place.
    known: Vec<Arc<Font>>,
    /// In clip space.
    pub mesh: Mesh,
    pub runs: Vec<Run>,
}

impl Painter {
    pub fn new(longest_side: u32) -> Self {
        let options = TextOptions {
            max_texture_side: longest_side.min(4096) as usize,
            color_transfer_function: FontColorTransferFunction::Off,
            ..TextOptions::default()
        };
        let fonts = Fonts::new(options, FontDefinitions::default());
        Self { fonts, options, known: Vec::new(), mesh: Mesh::default(), runs: Vec::new() }
    }

    pub fn paint(&mut self, canvas: &Canvas, pixels: UVec2) {
        let screen = Area::of_screen(pixels).size;
        let scale = pixels.y as f32 / screen.y;
        self.learn_fonts(canvas);
        self.fonts.begin_pass(self.options, ViewportKey::default());
        // Laying text out may enlarge the atlas, whose size the tessellator needs.
        let texts: Vec<_> =
            canvas.marks.iter().map(|mark| self.lay_out(canvas, mark, scale)).collect();
        let (atlas, discs) =
            (self.fonts.font_image_size(), self.fonts.texture_atlas().prepared_discs());
        let mut tessellator = Tessellator::new(scale, TessellationOptions::default(), atlas, discs);
        self.mesh.clear();
        self.runs.clear();
        for (mark, text) in canvas.marks.iter().zip(texts) {
            let (start, mut picture) = (self.mesh.indices.len() as u32, None);
            match (mark, text) {
                (Mark::Text { style, .. }, Some(text)) => {
                    for (x, y) in SHADOW_STEPS.into_iter().filter(|_| style.shadow > 0.0) {
                        let pos = text.pos + vec2(x, y) * style.size;
                        let shade = Some(color_of(Vec4::W * style.shadow * style.color.w));
                        let shadow = TextShape { pos, override_text_color: shade, ..text.clone() };
                        tessellator.tessellate_text(&shadow, &mut self.mesh);
                    }
                    tessellator.tessellate_text(&text, &mut self.mesh);
                    if style.font.is_none() {
                        let pos = text.pos + vec2(THICKENING * style.size, 0.0);
                        tessellator.tessellate_text(&TextShape { pos, ..text }, &mut self.mesh);
                    }
                }
                (Mark::Panel { area, color, rounding, image }, _) => {
                    let Area { corner, size } = *area;
                    let rect = Rect::from_min_size(pos2(corner.x, corner.y), vec2(size.x, size.y));
                    let mut panel =
                        RectShape::filled(rect, within(*rounding, 0.0, 255.0), color_of(*color));
                    if let Some(image) = image {
                        let Some(sprite) = image.get() else { continue };
                        let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
                        (panel, picture) =
                            (panel.with_texture(TextureId::default(), whole), Some(sprite));
                    }
                    tessellator.tessellate_rect(&panel, &mut self.mesh);
                }
                (Mark::Text { .. }, None) => {}
            }
            let end = self.mesh.indices.len() as u32;
            match self.runs.last_mut().filter(|run| run.1.is_none() && picture.is_none()) {
                Some((indices, _)) => indices.end = end,
                None => self.runs.push((start..end, picture)),
            }
        }
        for vertex in &mut self.mesh.vertices {
            let share = Vec2::new(vertex.pos.x, vertex.pos.y) / screen;
            vertex.pos = pos2(2.0 * share.x - 1.0, 1.0 - 2.0 * share.y);
        }
    }

    fn place_of(&self, font: &Arc<Font>) -> Option<usize> {
        self.known.iter().position(|known| Arc::ptr_eq(known, font))
    }

    fn learn_fonts(&mut self, canvas: &Canvas) {
        let wanted = || canvas.marks.iter().filter_map(font_of);
        if wanted().all(|font| self.place_of(&font).is_some()) {
            return;
        }
        if self.known.len() >= MOST_FONTS {
            self.known.clear();
        }
        for font in wanted() {
            if self.place_of(&font).is_none() {
                self.known.push(font);
            }
        }
        let mut definitions = FontDefinitions::default();
        let fallbacks = definitions.families[&FontFamily::Proportional].clone();
        for (place, font) in self.known.iter().enumerate() {
            let name = place.to_string();
            definitions
                .font_data
                .insert(name.clone(), Arc::new(FontData::from_owned(font.0.clone())));
            let family = FontFamily::Name(name.as_str().into());
            definitions.families.insert(family, [vec![name], fallbacks.clone()].concat());
        }
        self.fonts = Fonts::new(self.options, definitions);
    }

    fn lay_out(&mut self, canvas: &Canvas, mark: &Mark, scale: f32) -> Option<TextShape> {
        let Mark::Text { at, text, style: TextStyle { align, width, size, color, .. } } = mark
        else {
            return None;
        };
        let own = font_of(mark).and_then(|font| self.place_of(&font));
        let family =
            own.map_or(FontFamily::Proportional, |it| FontFamily::Name(it.to_string().into()));
        let font = FontId::new(within(*size, 1.0, 1e4).min(TALLEST_LETTER / scale), family);
        let letters = canvas.letters.get(text.clone())?.to_owned();
        let mut job = LayoutJob::simple(letters, font, color_of(*color), *width);
        job.halign = [Align::Min, Align::Center, Align::Max][(align.x * 2.0) as usize % 3];
        let galley = self.fonts.with_pixels_per_point(scale).layout_job(job);
        Some(TextShape::new(pos2(at.x, at.y - galley.size().y * align.y), galley, Color32::WHITE))
    }
}

fn font_of(mark: &Mark) -> Option<Arc<Font>> {
    let Mark::Text { style, .. } = mark else { return None };
    style.font.as_ref()?.get()
}

fn color_of(color: Vec4) -> Color32 {
    let [red, green, blue, alpha] = (color * 255.0).round().to_array().map(|it| it as u8);
    Color32::from_rgba_unmultiplied(red, green, blue, alpha)
}
