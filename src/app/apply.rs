//! Where every action takes effect.

use egui::{Context, ViewportCommand};
use glam::Affine3A;
use khora_engine::core::Diagnostic;
use khora_engine::sdk::PlayState;

use super::App;
use super::dialogs::Dialog;
use crate::actions::{Action, AppAction, PlayAction, Tab};
use crate::session::{Addition, EditAction, FileAction};
use crate::theme::BUILTIN_THEMES;

impl App {
    pub(super) fn apply(&mut self, action: Action, ctx: &Context) {
        let (session, viewport) = (&mut self.session, &mut self.dock.panels.viewport);
        match action {
            Action::Select(ids, mode) => session.selection.select(&ids, mode),
            Action::Add(addition) => {
                session.engine.sync();
                let pose = match addition {
                    Addition::Camera => viewport.camera_pose(),
                    _ => {
                        Affine3A::from_translation(viewport.insertion_point(session, self.menu_at))
                    }
                };
                session.apply_edit(EditAction::Add(addition, pose));
            }
            Action::Edit(action) => session.apply_edit(action),
            Action::File(action) => session.apply_file(action),
            Action::Play(action) => self.play(action),
            Action::View(action) => viewport.apply(action, session),
            Action::Debug(action) => self.room.apply(action, &mut session.engine),
            Action::App(action) => {
                self.manage(action, ctx).unwrap_or_else(|problem| self.session.report(problem))
            }
            Action::Show(tab) => self.dock.reveal(tab),
            Action::Browse(request) => self.file_dialog.open(request, session, ctx),
        }
    }

    fn play(&mut self, action: PlayAction) {
        self.session.end_gesture();
        let engine = &mut self.session.engine;
        match (action, engine.play_state()) {
            (PlayAction::PlayOrStop, PlayState::Stopped)
            | (PlayAction::Pause, PlayState::Paused) => engine.play(),
            (PlayAction::PlayOrStop, _) => engine.stop(),
            (PlayAction::Pause, _) => engine.pause(),
            (PlayAction::Step, _) => engine.step(),
            (PlayAction::KeepPoses, _) => {
                engine.keep_simulated_poses().unwrap_or_else(|error| self.session.report(error));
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
            AppAction::Rename => {
                primary.inspect(|id| {
                    self.dock.panels.hierarchy.rename(*id, session.document().label(*id))
                });
                self.dock.reveal(Tab::Hierarchy);
            }
            AppAction::Paste => ctx.send_viewport_cmd(ViewportCommand::RequestPaste),
            AppAction::OpenPrefab => {
                primary
                    .and_then(|id| session.document().prefab_file(id))
                    .into_iter()
                    .for_each(|file| session.apply_file(FileAction::Open(file)));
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
                self.dock.reveal(Tab::Assets);
            }
            AppAction::RemoveAssetFolder(folder) => {
                state.asset_folders.retain(|known| *known != folder)
            }
            AppAction::SetSnap(steps) => state.snap = steps,
            AppAction::Warn(cause) => return Err(Diagnostic::warning(cause)),
        }
        Ok(())
    }
}
