//! The panels, and where they lie in each workspace.

use std::path::PathBuf;

use egui::{Ui, WidgetText};
use egui_dock::{DockArea, DockState, NodeIndex, TabStyle, TabViewer};
use serde::{Deserialize, Serialize};

use crate::actions::{Tab, Workspace};
use crate::panels::*;
use crate::session::{config, write_creating_folder};
use crate::viewport::Viewport;
use crate::widgets::PanelContext;

const VERSION: u32 = 1;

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

/// One workspace's panels: tabs side by side, or two such areas with the first one's share.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Area {
    Tabs(Vec<Tab>, usize),
    Beside(f32, Box<[Area; 2]>),
    Above(f32, Box<[Area; 2]>),
}

/// What `layout.ron` holds. It is ours and not the dock's own, so that it outlives that crate's versions.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Layout {
    version: u32,
    workspace: Workspace,
    build: Area,
    tune: Area,
}

impl Default for Layout {
    fn default() -> Self {
        use Tab::*;
        let tabs = |tabs: &[Tab]| Area::Tabs(tabs.into(), 0);
        let (beside, above) = (
            |share, a, b| Area::Beside(share, [a, b].into()),
            |share, a, b| Area::Above(share, [a, b].into()),
        );
        let middle = above(0.66, tabs(&[Viewport]), tabs(&[Timeline, Assets, Console]));
        let build = beside(
            0.745,
            beside(0.22, tabs(&[Hierarchy, History]), middle),
            above(0.62, tabs(&[Inspector]), tabs(&[Agents, Negotiations])),
        );
        let top = beside(0.42, tabs(&[Viewport]), tabs(&[Agents, Lanes, World, Console]));
        let tune = beside(
            0.72,
            above(0.45, top, tabs(&[Timeline])),
            tabs(&[Negotiations, Quality, Inspector]),
        );
        Self { version: VERSION, workspace: Workspace::Build, build, tune }
    }
}

impl Area {
    fn of(tree: &egui_dock::Tree<Tab>, node: NodeIndex) -> Self {
        let both = || Box::new([node.left(), node.right()].map(|child| Self::of(tree, child)));
        match tree.iter().nth(node.0) {
            Some(egui_dock::Node::Leaf(leaf)) => Self::Tabs(leaf.tabs.clone(), leaf.active.0),
            Some(egui_dock::Node::Horizontal(split)) => Self::Beside(split.fraction, both()),
            Some(egui_dock::Node::Vertical(split)) => Self::Above(split.fraction, both()),
            _ => Self::Tabs(Vec::new(), 0),
        }
    }

    fn dock(&self) -> DockState<Tab> {
        let mut dock = DockState::new(vec![Tab::Viewport]);
        self.fill(dock.main_surface_mut(), NodeIndex::root());
        dock
    }

    fn fill(&self, tree: &mut egui_dock::Tree<Tab>, node: NodeIndex) {
        let (children, areas) = match self {
            Self::Beside(share, areas) => {
                (tree.split_right(node, *share, vec![Tab::Viewport]), areas)
            }
            Self::Above(share, areas) => {
                (tree.split_below(node, *share, vec![Tab::Viewport]), areas)
            }
            Self::Tabs(tabs, active) => {
                tree[node] = egui_dock::Node::leaf_with(tabs.clone());
                return drop(tree.set_active_tab(node, *active));
            }
        };
        areas.iter().zip(children).for_each(|(area, child)| area.fill(tree, child));
    }

    /// Whether each share is sound, and each tab there once at most.
    fn is_sound(&self, seen: &mut Vec<Tab>) -> bool {
        match self {
            Self::Tabs(tabs, active) => {
                *active < tabs.len()
                    && tabs
                        .iter()
                        .all(|tab| (!seen.contains(tab)).then(|| seen.push(*tab)).is_some())
            }
            Self::Beside(share, areas) | Self::Above(share, areas) => {
                (0.0..=1.0).contains(share) && areas.iter().all(|area| area.is_sound(seen))
            }
        }
    }
}

pub(super) struct Dock {
    pub panels: Panels,
    state: DockState<Tab>,
    layout: Layout,
    /// Where the layout is kept, unless that file is one that must be left alone.
    file: Option<PathBuf>,
}

impl Dock {
    pub fn new(viewport: Viewport, mut file: Option<PathBuf>) -> Self {
        let read = file.as_deref().filter(|file| file.exists()).map(|file| {
            let layout: Layout = config::read(file)
                .and_then(|text| config::parse(&text))
                .map_err(|problem| problem.in_file(file))?;
            config::check_version(layout.version, VERSION)
                .map(|()| layout)
                .map_err(|problem| problem.in_file(file))
        });
        let read = read
            .transpose()
            .inspect_err(|problem| tracing::warn!("{problem}; the usual layout is used"));
        file = file.filter(|_| read.is_ok());
        let layout = read
            .ok()
            .flatten()
            .filter(|it| it.build.is_sound(&mut vec![]) && it.tune.is_sound(&mut vec![]))
            .unwrap_or_default();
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
        let mut dock = Self { panels, state: DockState::new(Vec::new()), layout, file };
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
        self.save();
    }

    pub fn reset(&mut self) {
        let usual = Layout::default();
        self.state =
            if self.layout.workspace == Workspace::Build { usual.build } else { usual.tune }.dock();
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
        let area = DockArea::new(&mut self.state)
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
