//! The window: its panels, its menus, and the one place where actions are applied.

mod apply;
mod closing;
mod dialogs;
mod dock;
mod drops;
mod editor;
mod file_browser;
mod file_dialog;
mod guarded;
mod input;
mod keyboard;
mod launch;
mod layout;
mod lean_paint;
mod menus;
mod pacing;
mod parts;
mod recall;
mod scene_tabs;
mod showcase;
pub mod testing;
mod toasts;

use std::cell::RefCell;

use egui::{Context, Frame, Margin, Panel, Ui, ViewportCommand};
use khora_engine::core::Diagnostic;
use khora_engine::infra::files::is_same_file;
use khora_engine::infra::watch::Watcher;
use khora_engine::scene::Document;

pub use editor::Editor;
use launch::WindowDevice;
pub(crate) use launch::run;
pub(crate) use layout::Layout;
pub use parts::Command;
use showcase::Showcase;

use crate::actions::{Action, Commands, Tab, requests};
use crate::control_room::{ControlRoom, Log};
use crate::panels::status_bar;

use crate::session::{Event, FileAction, Folders, Session};
use crate::theme::{Theme, install_fonts, load_theme, theme_file};
use crate::widgets::EditorContext;

/// What an editor starts with.
struct Start {
    editor: Editor,
    document: Option<Document>,
    folders: Folders,
    log: Log,
    /// Off under test, where nothing sleeps and no system dialog opens.
    is_on_desktop: bool,
}

/// The editor.
pub struct App {
    session: Session,
    room: ControlRoom,
    theme: Theme,
    commands: Commands,
    /// The same, without the user's own keys.
    usual_commands: Commands,
    added_commands: Vec<Command>,
    dock: dock::Dock,
    dialogs: dialogs::Dialogs,
    file_dialog: file_dialog::FileDialog,
    toasts: toasts::Toasts,
    pacer: pacing::Pacer,
    recall: recall::Recall,
    /// Whether a field had the keyboard at the end of the last pass.
    was_typing: bool,
    /// Follows the settings and the themes.
    config_watcher: Watcher,
    queue: RefCell<Vec<Action>>,
    /// Where the latest context menu was opened, which is where its Add puts things.
    menu_at: Option<egui::Pos2>,
    title: String,
    /// The latest that the Console has been brought up for.
    script_failure: Option<Diagnostic>,
    drops: drops::Drops,
    closing: closing::Closing,
    is_quitting: bool,
}

impl App {
    fn new(
        creation: &eframe::CreationContext<'_>,
        WindowDevice { gpu, format }: WindowDevice,
        start: Start,
    ) -> Self {
        let ctx = creation.egui_ctx.clone();
        install_fonts(&ctx);
        input::install(&ctx);
        if let Some(plugin) = lean_paint::LeanPaint::new(&gpu, format) {
            ctx.add_plugin(plugin);
        }
        ctx.options_mut(|options| {
            (options.zoom_with_keyboard, options.quit_shortcuts) = (false, Vec::new());
            // A drag must end typing as a click does, or the shortcuts would stay off.
            options.input_options.surrender_focus_on = egui::SurrenderFocusOn::Presses;
        });
        let wake = move || ctx.request_repaint();
        let mut config_watcher = Watcher::new();
        config_watcher.set_waker(wake.clone());
        let Editor { engine, parts } = start.editor;
        let (commands, engine) = (parts.all_commands(), engine.gpu(gpu.clone()));
        let mut app = Self {
            room: ControlRoom::new(
                start.log,
                start.folders.in_config("profiles"),
                engine.sibling(),
            ),
            dock: dock::Dock::new(
                crate::viewport::Viewport::new(&gpu, format, parts.toolbox),
                parts.panels,
                start.folders.in_config("layout.ron"),
            ),
            pacer: pacing::Pacer::new(start.is_on_desktop),
            session: Session::new(engine.build(), start.folders, wake),
            theme: Theme::default(),
            commands: commands.clone(),
            usual_commands: commands,
            added_commands: parts.commands,
            dialogs: Default::default(),
            file_dialog: file_dialog::FileDialog::new(start.is_on_desktop),
            toasts: Default::default(),
            recall: Default::default(),
            was_typing: false,
            config_watcher,
            queue: Default::default(),
            menu_at: None,
            title: String::new(),
            script_failure: None,
            drops: drops::Drops::new(creation),
            closing: Default::default(),
            is_quitting: false,
        };
        if let Some(file) = app.session.preferences.settings_file() {
            app.config_watcher.watch_file(&file);
        }
        app.session.start(start.document);
        app.dock.viewport.restore_switches(app.session.preferences.state.switches);
        app.rebind();
        app.restyle(&creation.egui_ctx);
        app
    }

    fn rebind(&mut self) {
        self.commands = self.usual_commands.clone();
        for cause in self.commands.rebind(&self.session.preferences.settings.shortcuts) {
            let file = self.session.preferences.settings_file().unwrap_or_default();
            self.session.report(Diagnostic::warning(cause).in_file(file));
        }
    }

    fn restyle(&mut self, ctx: &Context) {
        let (state, folder) =
            (&self.session.preferences.state, self.session.preferences.folders.in_config("themes"));
        if let Some(folder) = &folder {
            self.config_watcher.watch_file(&theme_file(&state.theme, folder));
        }
        ctx.set_zoom_factor(if state.ui_scale.is_finite() {
            state.ui_scale.clamp(0.5, 3.0)
        } else {
            1.0
        });
        match load_theme(&state.theme, folder.as_deref()) {
            Ok(theme) => self.theme = theme,
            Err(problem) => self.session.report(problem),
        }
        self.theme.agent_order = self.session.engine.governor().agents().collect();
        self.theme.apply(ctx);
    }

    fn follow_outside(&mut self, ctx: &Context) {
        self.session.follow_disk();
        let changed = self.config_watcher.changed();
        if self.session.preferences.settings_file().is_some_and(|file| changed.contains(&file)) {
            if let Err(problem) = self.session.preferences.reload_settings() {
                self.session.report(problem);
            }
            self.rebind();
        }
        if !changed.is_empty() {
            self.restyle(ctx);
        }
        if !self.is_quitting && self.closing.is_due(ctx, self.pacer.is_hidden()) {
            self.queue.get_mut().push(FileAction::Quit.into());
            if self.session.tabs().iter().any(|tab| tab.document.is_dirty()) {
                // The question that follows must be seen.
                ctx.send_viewport_cmd(ViewportCommand::Minimized(false));
                ctx.send_viewport_cmd(ViewportCommand::Focus);
                // Wayland grants neither, but marks the window.
                let marked = egui::UserAttentionType::Informational;
                ctx.send_viewport_cmd(ViewportCommand::RequestUserAttention(marked));
            }
        }
    }

    fn draw(&mut self, ui: &mut Ui) {
        let Self { session, room, theme, commands, queue, .. } = self;
        let cx = &EditorContext { session, room, theme, commands, queue };
        let is_asking =
            session.question().is_some() || self.dialogs.is_open() || self.file_dialog.is_open();
        if !is_asking {
            keyboard::read_shortcuts(ui.ctx(), cx, &mut self.dock.viewport, self.was_typing);
        }
        let bar = Frame::new().fill(theme.surface.window).inner_margin(Margin::symmetric(8, 0));
        Panel::top("menus")
            .frame(bar)
            .exact_size(32.0)
            .show_separator_line(false)
            .show(ui, |ui| menus::bar(ui, cx, &self.dock));
        Panel::bottom("status")
            .frame(bar)
            .exact_size(26.0)
            .show_separator_line(false)
            .show(ui, |ui| status_bar::ui(ui, cx, self.dock.viewport.hint()));
        if session.tabs().len() > 1 {
            Panel::top("scenes")
                .frame(bar)
                .exact_size(28.0)
                .show_separator_line(false)
                .show(ui, |ui| scene_tabs::bar(ui, cx));
        }
        self.dock.show(ui, cx);
        self.toasts.show(ui.ctx(), cx);
        self.dialogs.show(ui.ctx(), cx);
        if self.file_dialog.show(ui.ctx(), cx) == file_dialog::Outcome::Cancelled {
            self.session.forget_pending_save();
        }
    }

    /// Passes on what the session and the control room have to say.
    fn relay(&mut self, ctx: &Context) {
        let mut problems = self.session.engine.assets_mut().take_problems();
        // A script is read for its code and for its fields, and the open one needs no toast.
        problems.dedup();
        let open = self.session.code().map(|code| (code.path.clone(), code.time_to_saving()));
        if let Some((file, time_to_saving)) = open {
            let is_open =
                |it: &mut Diagnostic| it.file.as_deref().is_some_and(|it| is_same_file(it, &file));
            for problem in problems.extract_if(.., is_open).filter(|_| self.session.is_playing()) {
                tracing::error!("{problem}");
            }
            if let Some(time) = time_to_saving {
                ctx.request_repaint_after(time);
            }
        }
        for problem in problems {
            self.session.report(problem);
        }
        for news in self.room.take_news() {
            match news {
                Ok(text) => self.session.inform(text),
                Err(problem) => self.session.report(problem),
            }
        }
        if !ctx.input(|input| input.pointer.any_down()) {
            self.session.note_open_scenes();
            let (state, controls) =
                (&mut self.session.preferences.state, self.session.engine.governor().controls());
            (state.target, state.live) = (controls.target, controls.live);
            if let Err(problem) = self.session.preferences.save_state() {
                self.session.report(problem);
            }
        }
        for event in self.session.take_events() {
            match event {
                Event::Notice(severity, text) => self.toasts.add(ctx, severity, text),
                Event::Opened => self.room.scene_opened(),
                Event::NeedsPath => self.file_dialog.open(requests::save_as(), &self.session, ctx),
                Event::ShowCode => self.dock.reveal(Tab::CODE),
                Event::Copied(text) => ctx.copy_text(text),
                Event::Quit => {
                    self.is_quitting = true;
                    input::forget(ctx);
                    ctx.send_viewport_cmd(ViewportCommand::Close);
                }
            }
            ctx.request_repaint();
        }
        let title = format!(
            "{}{} - Khora",
            self.session.scene_name(),
            if self.session.document().is_dirty() { " *" } else { "" }
        );
        if title != self.title {
            ctx.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }

    fn run_engine(&mut self, ctx: &Context, has_acted: bool) {
        let has_acted = self.dock.viewport.feed(&mut self.session) || has_acted;
        let is_shown_off = self.session.is_showing_off();
        let (viewport, engine) = (&mut self.dock.viewport, &mut self.session.engine);
        // Its frames would disturb what is being measured, so it draws only what has changed.
        if self.room.surveyor.under_way().is_none()
            || self.pacer.has_changed(engine, viewport.view())
        {
            let stays_awake = has_acted || self.room.is_busy() || viewport.shows_the_plan();
            let showcase = if is_shown_off { Some(Showcase::begin(engine)) } else { None };
            self.pacer.run_engine(ctx, engine, viewport.view(), stays_awake);
            if let Some(showcase) = showcase {
                showcase.end(engine);
            }
        }
        viewport.present(engine);
        self.room.observe(engine);
        if let Some(view) = viewport.view() {
            self.room.surveyor.look_through(view);
        }
        // An error that only the Console told of would pass for a script that does nothing.
        let failure = self.session.engine.script_failure();
        if failure != self.script_failure && failure.is_some() && !ctx.text_edit_focused() {
            self.dock.reveal(Tab::CONSOLE);
        }
        self.script_failure = failure;
        self.measure(ctx);
    }

    /// Does the work that explains frames, which is no part of theirs.
    fn measure(&mut self, ctx: &Context) {
        let Self { room, dock, session, pacer, .. } = self;
        let is_at_work = room.surveyor.under_way().is_some();
        let draws = is_at_work || dock.viewport.shows_the_plan();
        let will_go_on = pacer.excusing(&mut session.engine, draws, |engine| {
            dock.viewport.draw_best(engine);
            room.work(engine);
            !is_at_work && room.renew_estimates(engine)
        });
        if is_at_work {
            ctx.request_repaint();
        } else if will_go_on {
            ctx.request_repaint_after(std::time::Duration::from_millis(250));
        }
    }

    fn apply_queued(&mut self, ctx: &Context) -> bool {
        let actions = self.queue.take();
        let has_acted = !actions.is_empty();
        if actions.iter().any(Action::needs_a_frame) {
            input::wait_for_next_frame(ctx);
            self.pacer.hurry();
        }
        for action in actions {
            self.follow_view(ctx);
            self.apply(action, ctx);
        }
        self.follow_view(ctx);
        if !ctx.input(|input| input.pointer.any_down()) {
            self.session.end_gesture();
        }
        has_acted
    }
}

impl eframe::App for App {
    /// Unlike `ui`, this also runs while the window is hidden.
    fn logic(&mut self, ctx: &Context, frame: &mut eframe::Frame) {
        self.pacer.begin(ctx, frame, &mut self.session.engine);
        launch::leave_if_device_is_lost(&mut self.session);
        self.follow_outside(ctx);
        if self.pacer.is_hidden() {
            let has_acted = self.apply_queued(ctx);
            self.pacer.run_engine(ctx, &mut self.session.engine, None, has_acted);
            self.room.observe(&mut self.session.engine);
            self.measure(ctx);
            self.relay(ctx);
        }
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let ctx = &ui.ctx().clone();
        self.pacer.note_drawing(ctx);
        self.queue.get_mut().extend(self.drops.take(ctx));
        self.menu_at = ctx
            .input(|input| {
                input.pointer.interact_pos().filter(|_| input.pointer.secondary_clicked())
            })
            .or(self.menu_at.filter(|_| egui::Popup::is_any_open(ctx)));
        self.follow_view(ctx);
        self.draw(ui);
        self.was_typing = ctx.text_edit_focused();
        let has_acted = self.apply_queued(ctx);
        input::end_pass(ctx, self.dock.viewport.captures_keyboard());
        if has_acted && input::is_behind(ctx) {
            // The next stroke must find the world as this one left the scene.
            self.session.engine.sync();
        }
        // This may run many times for one frame, and the engine must tick once.
        if ctx.will_discard() {
            self.pacer.skip_engine(has_acted);
        } else {
            self.run_engine(ctx, has_acted);
        }
        self.relay(ctx);
        launch::leave_if_device_is_lost(&mut self.session);
    }

    fn clear_color(&self, _: &egui::Visuals) -> [f32; 4] {
        self.theme.surface.panel.to_normalized_gamma_f32()
    }

    fn persist_egui_memory(&self) -> bool {
        false
    }

    fn on_exit(&mut self) {
        // The Dock's Quit and logging out of macOS ask nothing.
        if !self.is_quitting {
            self.session.write_journal();
        }
        self.session.keep_view();
        self.dock.save();
        self.room.close(&mut self.session.engine);
    }
}
