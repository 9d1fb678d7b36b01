//! `khora get` and `khora set`.

use std::io::Write;
use std::path::PathBuf;

use glam::UVec2;
use khora_engine::components::Model;
use khora_engine::core::{Diagnostic, likely_word};
use khora_engine::infra::files::FileLock;
use khora_engine::lanes::render::RenderView;
use khora_engine::reflect::{AssetKind, ComponentSchema, FieldKind, FieldPath, Step, Value};
use khora_engine::scene::{Document, EditError, EntityId, value_from_ron, value_to_ron};
use khora_engine::sdk::{Engine, EngineBuilder};

use super::{Failure, Outcome};

/// Ids listed when the one that was typed is near none.
const IDS_LISTED: usize = 12;

#[derive(clap::Args)]
pub(super) struct Address {
    /// A scene's file
    scene: PathBuf,
    /// The entity's id
    id: String,
    /// Such as Light.intensity or Transform.translation.y, or `name`
    #[arg(value_name = "Component.field")]
    field: String,
}

#[derive(clap::Args)]
pub(super) struct Assignment {
    #[command(flatten)]
    address: Address,
    /// As RON, such as 0.5, "(1, 2, 3)" or Sphere
    #[arg(allow_hyphen_values = true)]
    value: String,
}

enum Target {
    Name,
    Field(&'static ComponentSchema, FieldPath),
}

impl Address {
    fn refusal(&self, cause: impl std::fmt::Display) -> Failure {
        Diagnostic::error(cause.to_string()).in_file(&self.scene).into()
    }

    fn find(&self, engine: &EngineBuilder) -> Result<(Document, EntityId, Target), Failure> {
        // This also runs the plugins, whose importers say what is a model.
        let registry = engine.registry();
        if AssetKind::of(&self.scene) == Some(AssetKind::Model) {
            return Err(self.refusal("this is a model; fields belong to scenes (.ron)"));
        }
        let mut document = Document::open(&self.scene, &registry)?;
        let id = entity_or_part(&mut document, &self.id).map_err(|cause| self.refusal(cause))?;
        if self.field.eq_ignore_ascii_case("name") {
            return Ok((document, id, Target::Name));
        }
        let (component, path) = self
            .field
            .split_once('.')
            .map_or((self.field.as_str(), None), |(it, path)| (it, Some(path)));
        let schema = document.schema(component).map_err(|cause| self.refusal(cause))?;
        let path = path.map(|path| schema.parse_path(path)).transpose();
        let path = path.map_err(|cause| self.refusal(format!("in {}, {cause}", schema.name)))?;
        Ok((document, id, Target::Field(schema, path.unwrap_or_default())))
    }
}

/// The entity with this id, or what would be right.
/// As [`entity`], and it may be a part of a model that is not open yet.
fn entity_or_part(document: &mut Document, typed: &str) -> Result<EntityId, String> {
    for (at, _) in typed.match_indices('/') {
        document.open_model(EntityId::new(&typed[..at]), None);
    }
    entity(document, typed)
}

pub(super) fn entity(document: &Document, typed: &str) -> Result<EntityId, String> {
    let id = EntityId::new(typed);
    if document.contains(id) {
        return Ok(id);
    }
    let ids = document.ids();
    let spellings = || ids.iter().filter_map(|id| document.spelling(*id));
    let named =
        ids.iter().find(|id| document.label(**id) == typed).and_then(|id| document.spelling(*id));
    let advice = match named.or_else(|| likely_word(typed, spellings())) {
        Some(likely) => format!("did you mean \"{likely}\"?"),
        None if ids.is_empty() => "the scene is empty".to_owned(),
        None => {
            let more = if ids.len() > IDS_LISTED { ", ..." } else { "" };
            format!(
                "the ids are {}{more}",
                spellings().take(IDS_LISTED).collect::<Vec<_>>().join(", ")
            )
        }
    };
    Err(format!("there is no entity with the id \"{typed}\"; {advice}"))
}

/// What the camera with this id sees. One in a model may go by its node's name alone.
pub(super) fn camera_view(
    engine: &mut Engine,
    typed: &str,
    size: UVec2,
) -> Result<RenderView, String> {
    let document = engine.document_mut();
    let mut found = entity_or_part(document, typed);
    if found.is_err() {
        for id in document.ids() {
            if let Some(spelling) =
                document.spelling(id).filter(|_| document.read::<Model>(id).is_some())
                && let Ok(part) = entity_or_part(document, &format!("{spelling}/{typed}"))
            {
                found = Ok(part);
                break;
            }
        }
    }
    let id = found?;
    engine.sync();
    // Blender's older files hang the camera under the node that has its name.
    let own =
        engine.document().children(Some(id)).filter(|it| engine.document().model_of(*it).is_some());
    let mut cameras =
        std::iter::once(id).chain(own).filter_map(|it| engine.projection().entity(it));
    cameras
        .find_map(|camera| engine.view_through(camera, size))
        .ok_or_else(|| format!("\"{typed}\" has no Camera"))
}

pub(super) fn get(address: &Address, engine: &EngineBuilder) -> Outcome {
    let (document, id, target) = address.find(engine)?;
    let value = match target {
        Target::Name => Value::Text(document.name(id).map(ToString::to_string).unwrap_or_default()),
        Target::Field(schema, path) => {
            // Every entity has a place, whether or not its file says so.
            let implied = (schema.name == "Transform").then(|| schema.default_value());
            let whole = document
                .get(id, schema.name, &FieldPath::default())
                .or(implied)
                .ok_or_else(|| {
                    let own: Vec<_> =
                        document.components(id).iter().map(|(schema, _)| schema.name).collect();
                    let own =
                        if own.is_empty() { "no components".to_owned() } else { own.join(", ") };
                    address
                        .refusal(format!("\"{}\" has no {}; it has {own}", address.id, schema.name))
                })?;
            schema.get(&whole, &path).ok_or_else(|| {
                let is_item = path
                    .steps()
                    .iter()
                    .all(|step| matches!(step, Step::Field(_) | Step::Index(_) | Step::Axis(_)));
                let what = if is_item { "the list has no item" } else { "there is no value" };
                address.refusal(format!("{what} at {path}"))
            })?
        }
    };
    Ok(writeln!(std::io::stdout(), "{}", value_to_ron(&value))?)
}

pub(super) fn set(Assignment { address, value }: &Assignment, engine: &EngineBuilder) -> Outcome {
    let _turn = FileLock::wait(&address.scene);
    let (mut document, id, target) = address.find(engine)?;
    let read = |kind: &FieldKind| {
        // A shell takes the quotes off text, so text may come without them.
        let held = if let FieldKind::Optional(held) = kind { held } else { kind };
        let is_bare = matches!(held, FieldKind::Text | FieldKind::Asset(_) | FieldKind::Entity)
            && !value.starts_with('"');
        let quoted =
            || value_from_ron(&value_to_ron(&Value::Text(value.clone())), kind, &address.field);
        value_from_ron(value, kind, &address.field)
            .or_else(|error| if is_bare { quoted() } else { Err(error) })
    };
    let edited = document.edit("Set", |edit| match &target {
        Target::Name => match read(&FieldKind::Text)? {
            Value::Text(name) => edit.rename(id, &name),
            _ => Err(EditError::Invalid("a name is text".into())),
        },
        Target::Field(schema, path) => {
            edit.set(id, schema.name, path, read(schema.kind_at(path).unwrap_or(&FieldKind::Text))?)
        }
    });
    edited.map_err(|cause| address.refusal(cause))?;
    if document.is_dirty() { document.save().map_err(Failure::message) } else { Ok(()) }
}
