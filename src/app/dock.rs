//! The panels, and the dock that shows them.

use std::path::PathBuf;

use egui::{Ui, WidgetText};
use egui_dock::{DockArea, DockState, NodeIndex, TabStyle, TabViewer};

use super::layout::{Area, Layout};
use crate::actions::{Tab, Workspace};
use crate::panels::*;
use crate::session::write_creating_folder;
use crate::viewport::Viewport;
use crate::widgets::PanelContext;

pub(super) struct Panels {
    pub viewport: Viewport,
    pub hierarchy: hierarchy::Hierarchy,
    inspector: inspector::Inspector,
    assets: assets::Assets,
    timeline: timeline::Timeline,
    negotiations: negotiations::Negotiations,
    quality: quality::Quality,
    lanes: lanes::Lanes,
    console: console::Console,
}

pub(super) struct Dock {
    pub panels: Panels,
    state: DockState<Tab>,
    layout: Layout,
    /// Part of the dock's id, under which egui_dock keeps a drag that is under way.
    generation: u32,
    is_rearranged: bool,
    /// Where the layout is kept, unless that file is one that must be left alone.
    file: Option<PathBuf>,
}

impl Dock {
    pub fn new(viewport: Viewport, mut file: Option<PathBuf>) -> Self {
        let read = file.as_deref().filter(|file| file.exists()).map(Layout::read).transpose();
        if let Err(problem) = &read {
            tracing::warn!("{problem}; the usual layout is used");
            file = None;
        }
        let layout = read.ok().flatten().filter(Layout::is_sound).unwrap_or_default();
        let (hierarchy, inspector, assets, timeline, negotiations, quality, lanes, console) =
            Default::default();
        let panels = Panels {
            viewport,
            hierarchy,
            inspector,
            assets,
            timeline,
            negotiations,
            quality,
            lanes,
            console,
        };
        let mut dock = Self {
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

    pub fn has(&self, tab: Tab) -> bool {
        self.state.find_tab(&tab).is_some()
    }

    pub fn switch_to(&mut self, workspace: Workspace) {
        *self.area() = Area::of(self.state.main_surface(), NodeIndex::root());
        self.layout.workspace = workspace;
        self.state = self.area().dock();
        self.is_rearranged = true;
        self.save();
    }

    pub fn reset(&mut self) {
        let usual = Layout::default();
        self.state =
            if self.layout.workspace == Workspace::Build { usual.build } else { usual.tune }.dock();
        self.is_rearranged = true;
        self.save();
    }

    /// Brings a panel to the front. One that is closed opens beside one of its kind.
    pub fn reveal(&mut self, tab: Tab) {
        if !self.has(tab) {
            let kin: &[Tab] = match tab {
                Tab::Hierarchy | Tab::History => &[Tab::Hierarchy, Tab::History, Tab::Inspector],
                Tab::Inspector | Tab::Negotiations | Tab::Quality => {
                    &[Tab::Inspector, Tab::Negotiations, Tab::Quality]
                }
                _ => &[Tab::Console, Tab::Timeline, Tab::Assets, Tab::Agents],
            };
            kin.iter()
                .find_map(|kin| self.state.find_tab(kin))
                .inspect(|path| self.state.set_focused_node_and_surface(path.node_path()));
            self.state.push_to_focused_leaf(tab);
        }
        self.state.find_tab(&tab).map(|path| self.state.set_active_tab(path));
    }

    pub fn save(&mut self) {
        *self.area() = Area::of(self.state.main_surface(), NodeIndex::root());
        if let (Some(file), Ok(text)) = (&self.file, ron::to_string(&self.layout)) {
            write_creating_folder(file, &text)
                .unwrap_or_else(|problem| tracing::debug!("{problem}"));
        }
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &PanelContext<'_>) {
        self.panels.viewport.begin_pass();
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
        area.show_leaf_close_all_buttons(false)
            .show_leaf_collapse_buttons(false)
            .show_inside(ui, &mut Viewer { panels: &mut self.panels, cx });
        if ui.input(|input| input.pointer.any_released())
            && Area::of(self.state.main_surface(), NodeIndex::root()) != *self.area()
        {
            self.save();
        }
    }
}

struct Viewer<'a> {
    panels: &'a mut Panels,
    cx: &'a PanelContext<'a>,
}

impl TabViewer for Viewer<'_> {
    type Tab = Tab;

    fn id(&mut self, tab: &mut Tab) -> egui::Id {
        egui::Id::unique(*tab)
    }

    fn title(&mut self, tab: &mut Tab) -> WidgetText {
        match (*tab, self.cx.session.document().warnings().len()) {
            (Tab::Console, count @ 1..) => egui::RichText::new(format!("Console ({count})"))
                .color(self.cx.theme.status.warning)
                .into(),
            _ => tab.title().into(),
        }
    }

    fn ui(&mut self, ui: &mut Ui, tab: &mut Tab) {
        let Self { panels, cx } = self;
        match tab {
            Tab::Viewport => panels.viewport.ui(ui, cx),
            Tab::Hierarchy => panels.hierarchy.ui(ui, cx),
            Tab::Inspector => panels.inspector.ui(ui, cx),
            Tab::History => history::ui(ui, cx),
            Tab::Assets => panels.assets.ui(ui, cx),
            Tab::Timeline => panels.timeline.ui(ui, cx),
            Tab::Negotiations => panels.negotiations.ui(ui, cx),
            Tab::Quality => panels.quality.ui(ui, cx),
            Tab::Agents => agents::ui(ui, cx),
            Tab::Lanes => panels.lanes.ui(ui, cx),
            Tab::World => world::ui(ui, cx),
            Tab::Console => panels.console.ui(ui, cx),
        }
    }

    fn is_closeable(&self, tab: &Tab) -> bool {
        *tab != Tab::Viewport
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
        let mut style = (*tab == Tab::Viewport).then(|| usual.clone())?;
        style.tab_body.inner_margin = egui::Margin::ZERO;
        Some(style)
    }
}
