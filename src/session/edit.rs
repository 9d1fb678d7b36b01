//! All that the user can do to the scene.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use glam::{Affine3A, Vec3};
use khora_engine::components::{GlobalTransform, Model, Visibility};
use khora_engine::core::Diagnostic;
use khora_engine::reflect::{AssetPath, FieldPath, Value};
use khora_engine::scene::{Document, Edit, EditError, EntityId};

use super::material::MaterialEdit;
use super::{Addition, Event, Ids, SelectMode, Session};

/// One part of one component, on several entities.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FieldAddress {
    pub ids: Ids,
    pub component: &'static str,
    pub path: FieldPath,
    /// If it is a field of this material's file instead.
    pub file: Option<Rc<Path>>,
}

impl FieldAddress {
    pub fn new(ids: Ids, component: &'static str, path: FieldPath) -> Self {
        Self { ids, component, path, file: None }
    }
}

type Change = dyn Fn(&mut Edit<'_>) -> Result<(), EditError>;

/// An edit that is given as code.
#[derive(Clone)]
pub(crate) struct CustomEdit {
    label: String,
    change: Rc<Change>,
}

impl CustomEdit {
    pub fn new(
        label: &str,
        change: impl Fn(&mut Edit<'_>) -> Result<(), EditError> + 'static,
    ) -> Self {
        Self { label: label.into(), change: Rc::new(change) }
    }

    /// It joins any open gesture, so that all a tool's edits are one step under the first one's label.
    fn apply(&self, document: &mut Document) -> Result<(), EditError> {
        if document.gesture().is_none() {
            document.begin_gesture(&self.label);
        }
        document.edit(&self.label, |edit| {
            khora_engine::core::contain(|| Ok((self.change)(edit))).unwrap_or_else(|fault| {
                Err(EditError::Invalid(format!("{} has failed: {fault}", self.label)))
            })
        })
    }
}

impl PartialEq for CustomEdit {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.change, &other.change)
    }
}

impl std::fmt::Debug for CustomEdit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.label)
    }
}

/// Those that name no entities act on the selection.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum EditAction {
    Undo,
    Redo,
    GoTo(usize),
    SelectAll,
    Copy,
    Cut,
    Paste(String),
    Duplicate,
    Delete,
    Group,
    Hide(Option<EntityId>),
    Lock(Option<EntityId>),
    Add(Addition, Affine3A),
    /// Shows a file at a place while it is dragged. It stays if the gesture is committed.
    Preview(PathBuf, Vec3),
    Rename(EntityId, String),
    Reparent {
        ids: Ids,
        parent: Option<EntityId>,
        before: Option<EntityId>,
    },
    /// These three go on as one step for as long as a button is held.
    Set(FieldAddress, Value),
    Pose(&'static str, Vec<(EntityId, Affine3A)>),
    Custom(CustomEdit),
    AbortGesture,
    SetFile(FieldAddress, PathBuf),
    Reset(FieldAddress),
    AddComponent(Ids, &'static str),
    RemoveComponent(Ids, String),
    Relink(AssetPath, PathBuf),
    MakePrefab(PathBuf),
    /// Puts an image or a material on one entity, or else on the selection.
    Paint(Option<EntityId>, PathBuf),
    MakeMaterial(PathBuf),
    ApplyOverride(FieldAddress),
    ApplyOverrides,
    RevertOverrides,
    Unpack,
}

impl Session {
    pub fn apply_edit(&mut self, action: EditAction) {
        let outcome = match action {
            EditAction::SelectAll => Ok(Some(self.document().ids())),
            EditAction::Set(FieldAddress { file: Some(file), path, .. }, value) => {
                self.edit_material(&file, &path, MaterialEdit::Set(value)).map(|()| None)
            }
            EditAction::SetFile(FieldAddress { file: Some(file), path, .. }, image) => {
                self.edit_material(&file, &path, MaterialEdit::SetFile(image)).map(|()| None)
            }
            EditAction::Reset(FieldAddress { file: Some(file), path, .. }) => {
                self.edit_material(&file, &path, MaterialEdit::Reset).map(|()| None)
            }
            EditAction::SetFile(address, file) => {
                return self.apply_edit(EditAction::Set(
                    address,
                    Value::Asset(self.document().reference(&file)),
                ));
            }
            EditAction::Copy => self.copy().map(|()| None),
            EditAction::Set(address, value) if self.is_playing() => {
                self.set_live(&address, value).map(|()| None)
            }
            _ if self.is_playing() => {
                Err(EditError::Invalid("Stop playing to edit the scene".into()))
            }
            action => self.change(action),
        };
        match outcome {
            Ok(Some(ids)) => self.selection.select(&ids, SelectMode::Replace),
            Ok(None) => {}
            Err(error) => self.report(Diagnostic::warning(error.to_string())),
        }
        self.report_notices();
        self.selection.prune(self.engine.document());
    }

    /// No button is held any more, so a drag is over.
    pub fn end_gesture(&mut self) {
        if let Some(placed) = self.placing.take().filter(|id| self.document().contains(*id)) {
            self.selection.select(&[placed], SelectMode::Replace);
            self.note_addition(placed);
        }
        self.engine.document_mut().commit_gesture();
        self.save_draft();
    }

    fn note_addition(&mut self, id: EntityId) {
        self.just_added = self.document().read::<Model>(id).map(|_| id);
    }

    /// What a file that is being dragged is shown as. It is selected only once it is dropped.
    pub fn previewed(&self) -> Option<khora_engine::data::Entity> {
        self.entity(self.placing?)
    }

    fn copy(&mut self) -> Result<(), EditError> {
        if !self.selection.is_empty() {
            self.events.push(Event::Copied(self.document().copy(self.selection.ids())?));
        }
        Ok(())
    }

    /// Returns what to select.
    fn change(&mut self, mut action: EditAction) -> Result<Option<Vec<EntityId>>, EditError> {
        use EditAction::*;
        if !matches!(action, Set(..) | Pose(..) | Custom(_) | Preview(..) | AbortGesture) {
            self.end_gesture();
        }
        if action == Cut {
            self.copy()?;
        }
        let (chosen, primary) = (self.selection.ids().clone(), self.selection.primary());
        let what = match &*chosen {
            [only] => self.document().label(*only).to_owned(),
            all => format!("{} entities", all.len()),
        };
        let mut kept_poses = Vec::new();
        match &mut action {
            Pose(_, poses) => {
                for (id, pose) in poses {
                    *pose =
                        self.pose_at_rest(*id, self.document().parent(*id), *pose).unwrap_or(*pose);
                }
            }
            Reparent { ids, parent, .. } => {
                for id in self
                    .document()
                    .topmost(ids)
                    .into_iter()
                    .filter(|id| self.document().parent(*id) != *parent)
                {
                    let shown = self.live::<GlobalTransform>(id).map(|at| at.pose);
                    kept_poses.extend(
                        shown.and_then(|pose| Some((id, self.pose_at_rest(id, *parent, pose)?))),
                    );
                }
            }
            _ => {}
        }
        let document = self.engine.document_mut();
        match action {
            Undo => {
                document.undo();
            }
            Redo => {
                document.redo();
            }
            GoTo(position) => document.go_to(position),
            AbortGesture => {
                document.abort_gesture();
                self.placing = None;
                self.drop_draft();
            }
            Paste(text) => return document.edit("Paste", |edit| edit.paste(&text, None)).map(Some),
            Duplicate => {
                return document
                    .edit(&format!("Duplicate {what}"), |edit| edit.duplicate(&chosen))
                    .map(Some);
            }
            Cut | Delete => {
                document.edit(&format!("Delete {what}"), |edit| edit.delete(&chosen))?
            }
            Group => {
                return document
                    .edit(&format!("Group {what}"), |edit| edit.group(&chosen))
                    .map(|id| Some(vec![id]));
            }
            Hide(one) => {
                toggle(document, &one.map_or(chosen, |id| [id].into()), "hidden", ["Hide", "Show"])?
            }
            Lock(one) => toggle(
                document,
                &one.map_or(chosen, |id| [id].into()),
                "locked",
                ["Lock", "Unlock"],
            )?,
            Add(addition, pose) => {
                let label = format!("Add {}", addition.name());
                let id = document.edit(&label, |edit| addition.make(edit, pose))?;
                self.note_addition(id);
                return Ok(Some(vec![id]));
            }
            Preview(file, at) => {
                let (addition, pose) = (Addition::File(file), Affine3A::from_translation(at));
                if let Some(id) = self.placing.filter(|_| document.gesture().is_some()) {
                    return document.edit("", |edit| edit.set_world_pose(id, pose)).map(|()| None);
                }
                document.begin_gesture(&format!("Add {}", addition.name()));
                self.placing = Some(document.edit("", |edit| addition.make(edit, pose))?);
            }
            Rename(id, name) => {
                document.edit(&format!("Rename to {name}"), |edit| edit.rename(id, &name))?
            }
            Reparent { ids, parent, before } => document.edit("Move in the tree", |edit| {
                edit.reparent(&ids, parent, before)?;
                kept_poses.iter().try_for_each(|(id, pose)| edit.set_world_pose(*id, *pose))
            })?,
            Set(FieldAddress { ids, component, path, .. }, value) => {
                go_on(document, &format!("Set {component}.{path}"), |edit| {
                    ids.iter().try_for_each(|id| edit.set(*id, component, &path, value.clone()))
                })?
            }
            Pose(verb, poses) => go_on(document, &format!("{verb} {what}"), |edit| {
                poses.iter().try_for_each(|(id, pose)| edit.set_world_pose(*id, *pose))
            })?,
            Custom(custom) => custom.apply(document)?,
            Reset(FieldAddress { ids, component, path, .. }) => {
                document.edit(&format!("Reset {component} {path}"), |edit| {
                    ids.iter().try_for_each(|id| edit.reset(*id, component, &path))
                })?;
            }
            AddComponent(ids, name) => document.edit(&format!("Add {name}"), |edit| {
                ids.iter().try_for_each(|id| edit.add_component(*id, name))
            })?,
            RemoveComponent(ids, name) => {
                document.edit(&format!("Remove {name}"), |edit| {
                    ids.iter().try_for_each(|id| edit.remove_component(*id, &name))
                })?;
            }
            Relink(from, file) => {
                document.edit("Relink", |edit| edit.relink(&from, &edit.reference(&file)))?
            }
            MakePrefab(file) => {
                return document.make_prefab(&chosen, &file).map(|id| Some(vec![id]));
            }
            Paint(one, file) => {
                let ids = one.map_or(chosen, |id| [id].into());
                return self.paint(&ids, &file).map(|()| Some(ids.to_vec()));
            }
            MakeMaterial(file) => self.make_material(&chosen, &file)?,
            ApplyOverride(FieldAddress { ids, component, path, .. }) => {
                ids.iter()
                    .try_for_each(|id| document.apply_overrides(*id, Some((component, &path))))?;
            }
            ApplyOverrides => {
                document.apply_overrides(primary.ok_or(EditError::NoSuchEntity)?, None)?
            }
            RevertOverrides => document.edit(&format!("Revert {what}"), |edit| {
                for id in chosen.iter() {
                    edit.revert_overrides(*id);
                }
                Ok(())
            })?,
            Unpack => document.edit(&format!("Unpack {what}"), |edit| {
                chosen.iter().try_for_each(|id| {
                    if edit.prefab_file(*id).is_some() { edit.unpack(*id) } else { Ok(()) }
                })
            })?,
            SelectAll | Copy | SetFile(..) => {}
        }
        Ok(None)
    }

    /// Changes the played world, until it stops.
    fn set_live(
        &mut self,
        FieldAddress { ids, component, path, .. }: &FieldAddress,
        mut new: Value,
    ) -> Result<(), EditError> {
        new.visit_mut(&mut |leaf| {
            if let Value::Asset(stored) = leaf {
                *stored = AssetPath::new(self.document().resolve(stored).to_string_lossy());
            }
        });
        let entities: Vec<_> = ids.iter().filter_map(|id| self.entity(*id)).collect();
        let (Some(kind), Some(world)) =
            (self.engine.registry().get(component).copied(), self.engine.played_world_mut())
        else {
            return Ok(());
        };
        for entity in entities {
            let Some(mut value) = kind.read(world, entity) else { continue };
            kind.schema().set(&mut value, path, new.clone())?;
            kind.apply(world, entity, &value)?;
        }
        Ok(())
    }
}

fn go_on(
    document: &mut Document,
    label: &str,
    change: impl FnOnce(&mut Edit<'_>) -> Result<(), EditError>,
) -> Result<(), EditError> {
    if document.gesture() != Some(label) {
        document.begin_gesture(label);
    }
    document.edit(label, change)
}

/// Switches a flag of `Visibility` on for all, or off if all have it. Off leaves no trace.
fn toggle(
    document: &mut Document,
    ids: &[EntityId],
    flag: &'static str,
    [on, off]: [&str; 2],
) -> Result<(), EditError> {
    let path = FieldPath::field(flag);
    let is_on =
        ids.iter().all(|id| document.get(*id, "Visibility", &path) == Some(Value::Bool(true)));
    document.edit(if is_on { off } else { on }, |edit| {
        ids.iter().try_for_each(|id| {
            edit.set(*id, "Visibility", &path, Value::Bool(!is_on))?;
            if edit.read(*id) == Some(Visibility::default()) {
                // A prefab's own component cannot be removed, and then the override stays.
                edit.remove_component(*id, "Visibility").ok();
            }
            Ok(())
        })
    })
}
