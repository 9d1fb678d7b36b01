//! Where every action takes effect.

use std::cell::RefCell;

use egui::{Context, ViewportCommand};
use glam::{Affine3A, Vec3};
use khora_engine::core::Diagnostic;
use khora_engine::sdk::PlayState;

use super::App;
use super::dialogs::Dialog;
use crate::actions::{Action, AppAction, PlayAction, Tab, Workspace};
use crate::control_room::MeasureAction;
use crate::panels::assets::Assets;
use crate::panels::hierarchy::Hierarchy;
use crate::samples::FIRST_SAMPLE;
use crate::session::{Addition, EditAction, FileAction, LevelAction, is_paint};
use crate::theme::BUILTIN_THEMES;
use crate::widgets::EditorContext;

impl App {
    pub(super) fn apply(&mut self, action: Action, ctx: &Context) {
        let (session, viewport) = (&mut self.session, &mut self.dock.viewport);
        match action {
            Action::Select(ids, mode) => session.selection.select(&ids, mode),
            Action::OpenModel(id) => session.open_model(id),
            Action::Add(Addition::File(file)) if is_paint(&file) => {
                session.apply_edit(EditAction::Paint(None, file))
            }
            Action::Add(addition) => {
                session.engine.sync();
                let landing = viewport.insertion_point(session, self.menu_at);
                let pose = match addition {
                    Addition::Camera => viewport.camera_pose(),
                    Addition::File(_) => landing.pose(0.0),
                    _ => Affine3A::from_translation(landing.point),
                };
                session.apply_edit(EditAction::Add(addition, pose, None));
            }
            Action::AddUnder(parent, Addition::File(file)) if is_paint(&file) => {
                session.apply_edit(EditAction::Paint(Some(parent), file))
            }
            Action::AddUnder(parent, addition) => {
                let pose = session.document().world_pose(parent);
                session.apply_edit(EditAction::Add(addition, pose, Some(parent)));
            }
            Action::Level(action) => session.apply_level(action),
            Action::Edit(action) => session.apply_edit(action),
            Action::File(action) => session.apply_file(action),
            Action::Game(action) => session.apply_game(action),
            Action::Play(action) => {
                if action == PlayAction::WalkFromHere {
                    self.put_walker_under_pointer(ctx);
                }
                self.play(action);
            }
            Action::View(action) => viewport.apply(action, session),
            Action::Debug(action) => self.room.apply(action, &mut session.engine),
            Action::Camera(to) => viewport.move_camera(to, session),
            Action::Measure(action) => {
                let shown_in = match action {
                    MeasureAction::Costs => Some(Tab::COSTS),
                    MeasureAction::Survey => Some(Tab::SURVEY),
                    MeasureAction::Compare(_) | MeasureAction::CompareTraces(_) => {
                        Some(Tab::COMPARE)
                    }
                    _ => None,
                };
                let display =
                    ctx.input(|it| Some(it.viewport().monitor_size? * it.pixels_per_point));
                self.room.surveyor.display =
                    display.map(|it| glam::vec2(it.x, it.y).round().as_uvec2());
                self.room.measure(action, &mut session.engine);
                if let Some(tab) = shown_in {
                    self.dock.reveal(tab);
                }
            }
            Action::App(action) => {
                if let Err(problem) = self.manage(action, ctx) {
                    self.session.report(problem);
                }
            }
            Action::RunAdded(place) => self.run_added(place, ctx),
            Action::Show(tab) => self.dock.reveal(tab),
            Action::Browse(request) => self.file_dialog.open(request, session, ctx),
        }
    }

    fn run_added(&mut self, place: usize, ctx: &Context) {
        let (Self { session, room, theme, commands, added_commands, .. }, queue) =
            (&mut *self, &RefCell::default());
        let editor = EditorContext { session, room, theme, commands, queue };
        if let Some(command) = added_commands.get_mut(place) {
            super::guarded::guard(command.label, &editor, || (command.run)(&editor));
        }
        for action in queue.take() {
            self.apply(action, ctx);
        }
    }

    fn put_walker_under_pointer(&mut self, ctx: &Context) {
        let (session, viewport) = (&mut self.session, &mut self.dock.viewport);
        session.engine.stop();
        session.engine.sync();
        let at = self.menu_at.or(ctx.pointer_hover_pos());
        let feet = viewport.insertion_point(session, at).pose(0.5).translation.into();
        let ahead = -Vec3::from(viewport.camera_pose().z_axis);
        session.apply_level(LevelAction::PutWalker(feet, ahead));
    }

    fn play(&mut self, action: PlayAction) {
        self.session.end_gesture();
        self.session.make_code_current();
        let engine = &mut self.session.engine;
        match (action, engine.play_state()) {
            (PlayAction::WalkFromHere, _)
            | (PlayAction::PlayOrStop, PlayState::Stopped)
            | (PlayAction::Pause, PlayState::Paused) => engine.play(),
            (PlayAction::PlayOrStop, _) => engine.stop(),
            (PlayAction::Pause, _) => engine.pause(),
            (PlayAction::Step, _) => engine.step(),
            (PlayAction::KeepPoses, _) => {
                if let Err(error) = engine.keep_simulated_poses() {
                    self.session.report(error);
                }
                self.session.report_notices();
            }
        }
    }

    fn manage(&mut self, action: AppAction, ctx: &Context) -> Result<(), Diagnostic> {
        let session = &mut self.session;
        let (primary, state) = (session.selection.primary(), &mut session.preferences.state);
        match action {
            AppAction::Palette => self.dialogs.open(Dialog::Palette),
            AppAction::Shortcuts => self.dialogs.open(Dialog::Shortcuts),
            AppAction::About => self.dialogs.open(Dialog::About),
            AppAction::Welcome => {
                self.dock.switch_to(Workspace::Build);
                self.dock.reveal(Tab::INSPECTOR);
                self.queue.get_mut().push(FileAction::OpenSample(FIRST_SAMPLE).into());
            }
            AppAction::Rename => {
                if let (Some(id), Some(hierarchy)) = (primary, self.dock.panel::<Hierarchy>()) {
                    hierarchy.rename(id, session.document().label(id));
                }
                self.dock.reveal(Tab::HIERARCHY);
            }
            AppAction::ReplaceWith => {
                if let Some(assets) = self.dock.panel::<Assets>() {
                    assets.ask_for_replacement(session.selection.ids().clone());
                }
                self.dock.reveal(Tab::ASSETS);
            }
            AppAction::Paste => ctx.send_viewport_cmd(ViewportCommand::RequestPaste),
            AppAction::OpenPrefab => {
                if let Some(file) = primary.and_then(|id| session.document().prefab_file(id)) {
                    session.apply_file(FileAction::Open(file));
                }
            }
            AppAction::Workspace(workspace) => self.dock.switch_to(workspace),
            AppAction::ResetLayout => self.dock.reset(),
            AppAction::Theme(name) => {
                state.theme = name;
                self.restyle(ctx);
            }
            AppAction::Scale(steps) => {
                state.ui_scale = if steps == 0 {
                    1.0
                } else {
                    ((state.ui_scale * 10.0).round() + f32::from(steps)).clamp(5.0, 30.0) / 10.0
                };
                self.restyle(ctx);
            }
            AppAction::CustomizeTheme => {
                let builtin = BUILTIN_THEMES.iter().find(|(name, _)| *name == state.theme);
                let name = builtin.map_or(state.theme.clone(), |(name, _)| format!("My {name}"));
                let file = session.preferences.create(
                    &format!("themes/{name}.ron"),
                    builtin.unwrap_or(&BUILTIN_THEMES[0]).1,
                )?;
                session.inform(format!("Edit {}; the editor follows each save", file.display()));
                return self.manage(AppAction::Theme(name), ctx);
            }
            AppAction::CreateSettings => {
                let file = session.preferences.create_settings()?.display().to_string();
                session.inform(format!(
                    "The settings are in {file}, whose path is now on the clipboard"
                ));
                ctx.copy_text(file);
            }
            AppAction::AddAssetFolder(folder) => {
                state.asset_folders.retain(|known| *known != folder);
                state.asset_folders.extend(Some(folder).filter(|folder| folder.to_str().is_some()));
                self.dock.reveal(Tab::ASSETS);
            }
            AppAction::RemoveAssetFolder(folder) => {
                state.asset_folders.retain(|known| *known != folder)
            }
            AppAction::SetSnap(steps) => state.snap = steps,
            AppAction::ToggleFavourite(file) => {
                if state.favourites.extract_if(.., |known| *known == file).count() == 0 {
                    state.favourites.extend(Some(file).filter(|file| file.to_str().is_some()));
                }
            }
            AppAction::SetThumbnailSize(points) => state.thumbnail_size = points,
            AppAction::FoldNew(name) => {
                if let Some((id, hierarchy)) =
                    session.document().find_named(&name).zip(self.dock.panel::<Hierarchy>())
                {
                    hierarchy.fold_new(id);
                }
            }
            AppAction::Warn(cause) => return Err(Diagnostic::warning(cause)),
        }
        Ok(())
    }
}
