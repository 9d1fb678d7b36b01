//! The panels, and the dock that shows them.

use std::any::Any;
use std::path::PathBuf;

use egui::{Ui, WidgetText};
use egui_dock::{DockArea, DockState, NodeIndex, TabStyle, TabViewer};

use super::layout::{Area, Layout, neighbours};
use crate::actions::{Tab, Workspace};
use crate::session::write_creating_folder;
use crate::viewport::Viewport;
use crate::widgets::{EditorContext, Icon, Panel, Place, empty_note};

pub(super) struct Dock {
    pub viewport: Viewport,
    panels: Vec<Box<dyn Panel>>,
    state: DockState<Tab>,
    layout: Layout,
    /// Part of the dock's id, under which egui_dock keeps a drag that is under way.
    generation: u32,
    is_rearranged: bool,
    /// Where the layout is kept, unless that file is one that must be left alone.
    file: Option<PathBuf>,
}

impl Dock {
    pub fn new(viewport: Viewport, panels: Vec<Box<dyn Panel>>, mut file: Option<PathBuf>) -> Self {
        let read = file.as_deref().filter(|file| file.exists()).map(Layout::read).transpose();
        if let Err(problem) = &read {
            tracing::warn!("{problem}; the usual layout is used");
            file = None;
        }
        let stored = read.ok().flatten().filter(Layout::is_sound);
        let layout = stored.unwrap_or_else(|| Layout::usual(&panels));
        let mut dock = Self {
            viewport,
            panels,
            state: DockState::new(Vec::new()),
            layout,
            file,
            generation: 0,
            is_rearranged: false,
        };
        dock.state = dock.area().dock();
        dock
    }

    fn area(&mut self) -> &mut Area {
        if self.layout.workspace == Workspace::Build {
            &mut self.layout.build
        } else {
            &mut self.layout.tune
        }
    }

    pub fn workspace(&self) -> Workspace {
        self.layout.workspace
    }

    pub fn has(&self, tab: &Tab) -> bool {
        self.state.find_tab(tab).is_some()
    }

    /// Of every panel, open or not.
    pub fn tabs(&self) -> impl Iterator<Item = Tab> {
        [Tab::VIEWPORT]
            .into_iter()
            .chain(self.panels.iter().map(|panel| Tab::titled(panel.title())))
    }

    pub fn panel<T: Panel>(&mut self) -> Option<&mut T> {
        self.panels.iter_mut().find_map(|panel| (&mut **panel as &mut dyn Any).downcast_mut())
    }

    pub fn switch_to(&mut self, workspace: Workspace) {
        *self.area() = Area::of(self.state.main_surface(), NodeIndex::root());
        self.layout.workspace = workspace;
        self.state = self.area().dock();
        self.is_rearranged = true;
        self.save();
    }

    pub fn reset(&mut self) {
        let usual = Layout::usual(&self.panels);
        self.state =
            if self.layout.workspace == Workspace::Build { usual.build } else { usual.tune }.dock();
        self.is_rearranged = true;
        self.save();
    }

    /// Brings a panel to the front. One that is closed opens in its usual place.
    pub fn reveal(&mut self, tab: Tab) {
        if !self.has(&tab) {
            let panel = self.panels.iter().find(|panel| panel.title() == tab.title());
            let neighbours = neighbours(panel.map_or(Place::Below, |panel| panel.place()));
            if let Some(path) =
                neighbours.iter().find_map(|neighbour| self.state.find_tab(neighbour))
            {
                self.state.set_focused_node_and_surface(path.node_path());
            }
            self.state.push_to_focused_leaf(tab.clone());
        }
        if let Some(path) = self.state.find_tab(&tab) {
            // It fails only for a path that is not there.
            self.state.set_active_tab(path).ok();
        }
    }

    pub fn save(&mut self) {
        *self.area() = Area::of(self.state.main_surface(), NodeIndex::root());
        if let (Some(file), Ok(text)) = (&self.file, ron::to_string(&self.layout))
            && let Err(problem) = write_creating_folder(file, &text)
        {
            tracing::debug!("{problem}");
        }
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &EditorContext<'_>) {
        self.viewport.begin_pass();
        // egui_dock panics if a tab that is being dragged is no longer where it was.
        let is_dragging = ui.input(|it| it.pointer.any_down() || it.pointer.any_released());
        if std::mem::take(&mut self.is_rearranged) && is_dragging {
            self.generation += 1;
            ui.ctx().stop_dragging();
        }
        let area = DockArea::new(&mut self.state)
            .id(egui::Id::unique(("dock", self.generation)))
            .style(cx.theme.dock_style(ui.style()))
            .show_close_buttons(false);
        area.show_leaf_close_all_buttons(false).show_leaf_collapse_buttons(false).show_inside(
            ui,
            &mut Viewer { viewport: &mut self.viewport, panels: &mut self.panels, cx },
        );
        if ui.input(|input| input.pointer.any_released())
            && Area::of(self.state.main_surface(), NodeIndex::root()) != *self.area()
        {
            self.save();
        }
    }
}

struct Viewer<'a> {
    viewport: &'a mut Viewport,
    panels: &'a mut [Box<dyn Panel>],
    cx: &'a EditorContext<'a>,
}

impl TabViewer for Viewer<'_> {
    type Tab = Tab;

    fn id(&mut self, tab: &mut Tab) -> egui::Id {
        egui::Id::unique(&*tab)
    }

    fn title(&mut self, tab: &mut Tab) -> WidgetText {
        let panel = self.panels.iter().find(|panel| panel.title() == tab.title());
        panel.map_or_else(|| tab.title().into(), |panel| panel.heading(self.cx))
    }

    fn ui(&mut self, ui: &mut Ui, tab: &mut Tab) {
        match self.panels.iter_mut().find(|panel| panel.title() == tab.title()) {
            _ if *tab == Tab::VIEWPORT => self.viewport.ui(ui, self.cx),
            Some(panel) => panel.ui(ui, self.cx),
            // Programs that extend the editor share the layout with it.
            None => empty_note(
                ui,
                Icon::Puzzle,
                "This panel is another program's",
                "Right-click its tab to close it.",
            ),
        }
    }

    fn is_closeable(&self, tab: &Tab) -> bool {
        *tab != Tab::VIEWPORT
    }

    fn allowed_in_windows(&self, _: &mut Tab) -> bool {
        false
    }

    fn clear_background(&self, _: &Tab) -> bool {
        false
    }

    fn scroll_bars(&self, _: &Tab) -> [bool; 2] {
        [false; 2]
    }

    fn tab_style_override(&self, tab: &Tab, usual: &TabStyle) -> Option<TabStyle> {
        let mut style = (*tab == Tab::VIEWPORT).then(|| usual.clone())?;
        style.tab_body.inner_margin = egui::Margin::ZERO;
        Some(style)
    }
}
