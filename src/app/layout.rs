//! Where the panels lie in each workspace, as `layout.ron` holds it.

use std::path::Path;

use egui_dock::{DockState, NodeIndex};
use khora_engine::core::Diagnostic;
use serde::{Deserialize, Serialize};

use crate::actions::{Tab, Workspace};
use crate::session::config;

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

impl Layout {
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
        [&self.build, &self.tune].iter().all(|area| area.is_sound(&mut Vec::new()))
    }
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
