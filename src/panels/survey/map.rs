//! The surveyed level from above.

use std::sync::{Arc, Weak};

use egui::{
    Align2, Color32, ColorImage, FontId, Rect, Sense, TextureHandle, TextureOptions, Ui, Vec2,
    pos2, vec2,
};
use glam::Vec3Swizzles;

use crate::actions::CameraMove;
use crate::survey::Survey;
use crate::trace::figures::ms;
use crate::widgets::{EditorContext, heat_strip, rgb};

const LEGEND_HEIGHT: f32 = 20.0;

#[derive(Default)]
pub(super) struct Map {
    floor: Option<TextureHandle>,
    made_for: Weak<Survey>,
}

impl Map {
    pub fn show(&mut self, ui: &mut Ui, cx: &EditorContext<'_>, survey: &Arc<Survey>, size: Vec2) {
        if !self.made_for.ptr_eq(&Arc::downgrade(survey)) {
            self.made_for = Arc::downgrade(survey);
            self.floor = survey.floor_picture().map(|picture| {
                let size = [picture.width(), picture.height()].map(|side| side as usize);
                let image = ColorImage::from_rgba_unmultiplied(size, &picture);
                ui.ctx().load_texture("survey", image, TextureOptions::LINEAR)
            });
        }
        let (whole, response) = ui.allocate_exact_size(size.max(Vec2::splat(40.0)), Sense::CLICK);
        let (frame, scale, painter) =
            (survey.map_frame(), survey.heat_scale(), ui.painter_at(whole));
        let (room, legend) = whole.split_top_bottom_at_y(whole.bottom() - LEGEND_HEIGHT);
        let metres = vec2(frame.size.x, frame.size.y);
        let area =
            Rect::from_center_size(room.center(), metres * (room.size() / metres).min_elem());
        let locate = |point: glam::Vec2| area.lerp_inside(frame.locate(point).to_array());
        painter.rect_filled(room, 4, cx.theme.surface.field);
        if let Some((floor, corners)) = self.floor.as_ref().zip(survey.floor_extent()) {
            let ([from, to], all) =
                (corners.map(locate), Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)));
            painter.image(floor.id(), Rect::from_min_max(from, to), all, Color32::WHITE);
        }

        let marked = survey.marked_places();
        let radius = (area.size().max_elem() / 12.0 / (marked.len() as f32).sqrt()).clamp(1.5, 4.5);
        let at = |place: &usize| locate(survey.places[*place].place.view.position.xz());
        let pointer = response
            .interact_pointer_pos()
            .or(response.hover_pos())
            .filter(|it| room.contains(*it));
        let nearest = pointer.and_then(|to| {
            marked.iter().min_by(|a, b| at(a).distance(to).total_cmp(&at(b).distance(to)))
        });
        let ink = (1.0, cx.theme.text.strong);
        for place in &marked {
            let (it, radius) =
                (&survey.places[*place], if nearest == Some(place) { 6.0 } else { radius });
            let ahead = it.place.view.forward().xz().normalize_or_zero() * 2.5 * radius;
            painter.line_segment([at(place), at(place) + vec2(ahead.x, ahead.y)], ink);
            painter.circle(at(place), radius, rgb(scale.color(it.times.frame_ms)), ink);
        }
        if let Some(own) = &cx.room.surveyor.view {
            painter.circle_stroke(locate(own.position.xz()), 8.0, (2.0, cx.theme.viewport.outline));
        }

        let text = |anchor: Align2, time: f32| {
            let (at, font) = (anchor.pos_in_rect(&legend), FontId::proportional(12.0));
            painter.text(at, anchor, ms(time), font, cx.theme.text.normal)
        };
        let (cold, hot) =
            (text(Align2::LEFT_CENTER, scale.cold_ms), text(Align2::RIGHT_CENTER, scale.hot_ms));
        let strip = legend.with_min_x(cold.right()).with_max_x(hot.left()).shrink(6.0);
        painter.add(heat_strip(strip));

        let response = response.accessible_name("Map of the level");
        if let Some(it) = nearest.map(|place| &survey.places[*place]) {
            let note =
                format!("{}: {}\nClick to go there.", it.place.label(), ms(it.times.frame_ms));
            if response.on_hover_text_at_pointer(note).clicked() {
                cx.push(CameraMove::to(&it.place.view));
            }
        }
    }
}
