//! The fields of the file that a `MaterialFile` names.

use std::path::PathBuf;

use egui::Ui;
use khora_engine::components::MaterialFile;
use khora_engine::core::Diagnostic;
use khora_engine::reflect::FieldPath;
use khora_engine::scene::{EntityId, MaterialDocument};

use super::field::Field;
use crate::actions::requests;
use crate::session::FieldAddress;
use crate::widgets::{EditorContext, Icon, icon_text};

/// A file, with the assets' revision and the place in the history at which it was read.
type Moment = (PathBuf, u64, usize);

#[derive(Default)]
pub(super) struct MaterialRows(Option<(Moment, Result<MaterialDocument, Diagnostic>)>);

impl MaterialRows {
    pub fn ui(&mut self, ui: &mut Ui, cx: &EditorContext<'_>, id: EntityId) {
        let (session, document) = (cx.session, cx.session.document());
        let Some(MaterialFile { path }) =
            document.read(id).filter(|it: &MaterialFile| !it.path.is_empty())
        else {
            if ui
                .button(icon_text(Icon::Plus, "New Material…"))
                .accessible_name("New Material")
                .clicked()
            {
                cx.push(requests::make_material());
            }
            return;
        };
        let now = (
            document.resolve(&path),
            session.engine.assets().revision(),
            document.history_position(),
        );
        self.0.take_if(|(read_at, _)| *read_at != now || session.is_editing_a_material());
        let ((file, ..), read) =
            self.0.get_or_insert_with(|| (now.clone(), session.material(&now.0)));
        match read {
            Ok(material) => {
                ui.weak("These are saved in that file at once, for all that use it.");
                let address = FieldAddress {
                    file: Some(file.as_path().into()),
                    ..FieldAddress::new([id].into(), "File", FieldPath::default())
                };
                let field = Field { cx, address, values: vec![material.value()], is_loose: false };
                ui.add_enabled_ui(!session.is_playing(), |ui| {
                    field.rows(ui, MaterialDocument::fields())
                });
            }
            Err(problem) => {
                ui.colored_label(cx.theme.status.warning, problem.to_string());
            }
        }
    }
}
