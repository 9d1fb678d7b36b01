//! Carrying out the user's edits.

use khora_engine::components::{GlobalTransform, Model, Visibility};
use khora_engine::reflect::{AssetPath, FieldPath, Value};
use khora_engine::scene::{Document, Edit, EditError, EntityId};

use super::edit_action::stop_first;
use super::material::MaterialEdit;
use super::{Addition, EditAction, Event, FieldAddress, SelectMode, Session};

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
            EditAction::SetEach(address, values) if self.is_playing() => {
                let set = |(id, value)| {
                    self.set_live(&FieldAddress { ids: [id].into(), ..address.clone() }, value)
                };
                values.into_iter().try_for_each(set).map(|()| None)
            }
            _ if self.is_playing() => Err(stop_first()),
            action => self.change(action),
        };
        self.conclude(outcome);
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

    /// As the label of a step has it.
    pub fn selection_name(&self) -> String {
        match &self.selection.ids()[..] {
            [only] => self.document().label(*only).to_owned(),
            all => format!("{} entities", all.len()),
        }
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
        if !matches!(
            action,
            Set(..) | SetEach(..) | Pose(..) | Custom(_) | Preview(..) | AbortGesture
        ) {
            self.end_gesture();
        }
        if action == Cut {
            self.copy()?;
        }
        let (chosen, primary) = (self.selection.ids().clone(), self.selection.primary());
        let what = self.selection_name();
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
            Undo => self.undo()?,
            Redo => self.redo()?,
            GoTo(position) => self.go_to(position),
            AbortGesture => {
                document.abort_gesture();
                self.placing = None;
                self.drop_draft();
            }
            Paste(text) => {
                return document.edit("Paste", |edit| {
                    let pasted = edit.paste(&text, None)?;
                    super::level::number(edit, &pasted).map(|()| Some(pasted))
                });
            }
            Cut | Delete => {
                document.edit(&format!("Delete {what}"), |edit| edit.delete(&chosen))?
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
            Add(addition, pose, parent) => {
                let label = format!("Add {}", addition.name());
                let id = document.edit(&label, |edit| addition.make(edit, pose, parent))?;
                self.note_addition(id);
                return Ok(Some(vec![id]));
            }
            Preview(addition, pose, parent) => {
                if let Some(id) = self.placing.filter(|_| document.gesture().is_some()) {
                    return document.edit("", |edit| {
                        if let Addition::Blockout(blockout) = &addition {
                            edit.insert(id, blockout)?;
                        }
                        edit.set_world_pose(id, pose).map(|()| None)
                    });
                }
                document.begin_gesture(&format!("Add {}", addition.name()));
                self.placing = Some(document.edit("", |edit| addition.make(edit, pose, parent))?);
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
            SetEach(FieldAddress { component, path, .. }, values) => {
                go_on(document, &format!("Set {component}.{path}"), |edit| {
                    values
                        .into_iter()
                        .try_for_each(|(id, value)| edit.set(id, component, &path, value))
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

    /// As the Inspector shows it: the live value while the scene plays, and the default for a
    /// `Transform` that is not written.
    pub fn value_at(
        &self,
        id: EntityId,
        FieldAddress { component, path, .. }: &FieldAddress,
    ) -> Option<Value> {
        let kind = self.engine.registry().get(component)?;
        let written = self.document().get(id, component, path).filter(|_| !self.is_playing());
        written.or_else(|| kind.read(self.engine.world(), self.entity(id)?)?.get(path))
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
