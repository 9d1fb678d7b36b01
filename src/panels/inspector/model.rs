//! What the Inspector adds for a model: its clips' scrubber, and a hint about its size.

use egui::{Slider, SliderClamping, Ui};
use khora_engine::components::{Animator, ModelImport};
use khora_engine::reflect::{FieldPath, Reflected, Value};
use khora_engine::scene::EntityId;

use crate::session::{EditAction, FieldAddress};
use crate::trace::figures::counted;
use crate::widgets::{EditorContext, Icon, icon_text};

pub(super) fn model_rows(ui: &mut Ui, cx: &EditorContext<'_>, id: EntityId) {
    let session = cx.session;
    let Some(model) = session.model_of(id).filter(|_| !session.is_playing()) else { return };
    if let Some(hint) = session.size_hint(id) {
        ui.colored_label(cx.theme.status.warning, hint.to_string());
        if ui.button(format!("Import at scale {}", hint.scale)).clicked() {
            let address = FieldAddress::new(
                [id].into(),
                ModelImport::schema().name,
                FieldPath::field("scale"),
            );
            cx.push(EditAction::Set(address, Value::Float(hint.scale)));
        }
    }
    if !model.clips.is_empty() && session.live::<Animator>(id).is_none() {
        let label = format!("Animate ({})", counted(model.clips.len() as u64, "clip"));
        let button = ui.button(icon_text(Icon::Play, &label)).accessible_name("Animate");
        if button.on_hover_text("Adds an Animator, which plays one of the model's clips.").clicked()
        {
            cx.push(EditAction::AddComponent(
                session.selection.ids().clone(),
                Animator::schema().name,
            ));
        }
    }
}

pub(super) fn scrubber(ui: &mut Ui, cx: &EditorContext<'_>) {
    let session = cx.session;
    let Some(id) = session.selection.primary() else { return };
    let Some((animator, model)) = session.live::<Animator>(id).zip(session.model_of(id)) else {
        return;
    };
    let Some(clip) = model.clip(&animator.clip).filter(|clip| clip.duration > 0.0) else { return };
    ui.horizontal(|ui| {
        let mut time = animator.time;
        ui.spacing_mut().slider_width = (ui.available_width() - 56.0).max(40.0);
        // A looping clip's very end would show its start.
        let slider = Slider::new(&mut time, 0.0..=(clip.duration - 0.001).max(0.0));
        let slider = slider
            .show_value(false)
            .trailing_fill(true)
            .smart_aim(false)
            .clamping(SliderClamping::Edits);
        if ui
            .add(slider)
            .accessible_name("Scrub")
            .on_hover_text("Drag to scrub through the clip.")
            .changed()
        {
            let address = FieldAddress::new(
                session.selection.ids().clone(),
                Animator::schema().name,
                FieldPath::field("time"),
            );
            cx.push(EditAction::Set(address, Value::Float((time * 1e3).floor() / 1e3)));
        }
        ui.weak(format!("{:.2} s", clip.duration));
    });
}
