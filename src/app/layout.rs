//! Where the panels lie in each workspace, as `layout.ron` holds it.

use std::path::Path;

use egui_dock::{DockState, NodeIndex};
use khora_engine::core::Diagnostic;
use serde::{Deserialize, Serialize};

use crate::actions::{Tab, Workspace};
use crate::session::config;
use crate::widgets::{Panel, Place};

const VERSION: u32 = 1;

/// One workspace's panels: tabs side by side, or two such areas with the first one's share.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Area {
    Tabs(Vec<Tab>, usize),
    Beside(f32, Box<[Area; 2]>),
    Above(f32, Box<[Area; 2]>),
}

/// What `layout.ron` holds. It is ours and not the dock's own, so that it outlives that crate's versions.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Layout {
    version: u32,
    pub(super) workspace: Workspace,
    pub(super) build: Area,
    pub(super) tune: Area,
}

/// The panels that one opens beside, the likeliest first.
pub(super) fn neighbours(place: Place) -> Vec<Tab> {
    match place {
        Place::Left => vec![Tab::HIERARCHY, Tab::HISTORY, Tab::INSPECTOR],
        Place::Right => vec![Tab::INSPECTOR, Tab::NEGOTIATIONS, Tab::QUALITY],
        Place::Below => vec![Tab::CONSOLE, Tab::TIMELINE, Tab::ASSETS, Tab::AGENTS],
    }
}

impl Layout {
    /// The default, where Build also has a tab for each panel that a program has added.
    pub(super) fn usual(panels: &[Box<dyn Panel>]) -> Self {
        let mut layout = Self::default();
        for panel in panels {
            let tab = Tab::titled(panel.title());
            if ![&layout.build, &layout.tune].iter().any(|area| area.tabs().contains(&&tab)) {
                layout.build.add_beside(&neighbours(panel.place())[0], &tab);
            }
        }
        layout
    }

    pub(super) fn read(file: &Path) -> Result<Self, Diagnostic> {
        config::load(file, VERSION, |layout: &Self| layout.version)
    }

    /// Says why the editor would not use the file.
    pub fn check(file: &Path) -> Result<(), Diagnostic> {
        if !Self::read(file)?.is_sound() {
            let cause = "a panel is there twice, or a share or an open tab is out of range";
            return Err(Diagnostic::warning(cause).in_file(file));
        }
        Ok(())
    }

    pub(super) fn is_sound(&self) -> bool {
        [&self.build, &self.tune].iter().all(|area| area.is_in_range() && area.has_each_tab_once())
    }
}

impl Default for Layout {
    fn default() -> Self {
        let tabs = |tabs: &[Tab]| Area::Tabs(tabs.into(), 0);
        let (beside, above) = (
            |share, a, b| Area::Beside(share, [a, b].into()),
            |share, a, b| Area::Above(share, [a, b].into()),
        );
        let middle = above(
            0.66,
            tabs(&[Tab::VIEWPORT]),
            tabs(&[Tab::ASSETS, Tab::TIMELINE, Tab::CONSOLE, Tab::CODE]),
        );
        let build = beside(
            0.745,
            beside(0.22, tabs(&[Tab::HIERARCHY, Tab::HISTORY]), middle),
            above(0.62, tabs(&[Tab::INSPECTOR]), tabs(&[Tab::AGENTS, Tab::NEGOTIATIONS])),
        );
        let top = beside(
            0.41,
            tabs(&[Tab::VIEWPORT]),
            tabs(&[Tab::AGENTS, Tab::LANES, Tab::WORLD, Tab::CONSOLE]),
        );
        let tune = beside(
            0.738,
            above(0.48, top, tabs(&[Tab::TIMELINE, Tab::SURVEY, Tab::COSTS, Tab::COMPARE])),
            tabs(&[Tab::NEGOTIATIONS, Tab::QUALITY, Tab::INSPECTOR]),
        );
        Self { version: VERSION, workspace: Workspace::Build, build, tune }
    }
}

impl Area {
    pub fn of(tree: &egui_dock::Tree<Tab>, node: NodeIndex) -> Self {
        let both = || Box::new([node.left(), node.right()].map(|child| Self::of(tree, child)));
        match tree.iter().nth(node.0) {
            Some(egui_dock::Node::Leaf(leaf)) => Self::Tabs(leaf.tabs.clone(), leaf.active.0),
            Some(egui_dock::Node::Horizontal(split)) => Self::Beside(split.fraction, both()),
            Some(egui_dock::Node::Vertical(split)) => Self::Above(split.fraction, both()),
            _ => Self::Tabs(Vec::new(), 0),
        }
    }

    pub fn dock(&self) -> DockState<Tab> {
        let mut dock = DockState::new(vec![Tab::VIEWPORT]);
        self.fill(dock.main_surface_mut(), NodeIndex::root());
        dock
    }

    fn fill(&self, tree: &mut egui_dock::Tree<Tab>, node: NodeIndex) {
        let (children, areas) = match self {
            Self::Beside(share, areas) => {
                (tree.split_right(node, *share, vec![Tab::VIEWPORT]), areas)
            }
            Self::Above(share, areas) => {
                (tree.split_below(node, *share, vec![Tab::VIEWPORT]), areas)
            }
            Self::Tabs(tabs, active) => {
                tree[node] = egui_dock::Node::leaf_with(tabs.clone());
                // A sound layout has that tab.
                tree.set_active_tab(node, *active).ok();
                return;
            }
        };
        for (area, child) in areas.iter().zip(children) {
            area.fill(tree, child);
        }
    }

    fn add_beside(&mut self, neighbour: &Tab, added: &Tab) {
        match self {
            Self::Tabs(tabs, _) if tabs.contains(neighbour) => tabs.push(added.clone()),
            Self::Tabs(..) => {}
            Self::Beside(_, areas) | Self::Above(_, areas) => {
                for area in areas.iter_mut() {
                    area.add_beside(neighbour, added);
                }
            }
        }
    }

    /// Whether each share and each open tab is in range.
    fn is_in_range(&self) -> bool {
        match self {
            Self::Tabs(tabs, active) => *active < tabs.len(),
            Self::Beside(share, areas) | Self::Above(share, areas) => {
                (0.0..=1.0).contains(share) && areas.iter().all(Self::is_in_range)
            }
        }
    }

    fn tabs(&self) -> Vec<&Tab> {
        match self {
            Self::Tabs(tabs, _) => tabs.iter().collect(),
            Self::Beside(_, areas) | Self::Above(_, areas) => {
                areas.iter().flat_map(Self::tabs).collect()
            }
        }
    }

    fn has_each_tab_once(&self) -> bool {
        let tabs = self.tabs();
        tabs.iter().collect::<rustc_hash::FxHashSet<_>>().len() == tabs.len()
    }
}
