//! One file or folder a panel. Each reads the editor's state and asks for actions.

mod agents;
pub(crate) mod assets;
mod code;
mod compare;
mod console;
mod costs;
pub(crate) mod debug_menu;
pub(crate) mod hierarchy;
mod history;
mod inspector;
mod lanes;
pub(crate) mod measure_menu;
mod negotiations;
mod quality;
pub(crate) mod status_bar;
mod survey;
mod timeline;
mod world;

use crate::widgets::Panel;

/// In the order of Window > Panels.
pub(crate) fn built_in() -> Vec<Box<dyn Panel>> {
    vec![
        Box::new(hierarchy::Hierarchy::default()),
        Box::new(inspector::Inspector::default()),
        Box::new(history::History),
        Box::new(assets::Assets::default()),
        Box::new(timeline::Timeline::default()),
        Box::new(survey::SurveyPanel::default()),
        Box::new(costs::CostsPanel::default()),
        Box::new(compare::ComparePanel),
        Box::new(negotiations::Negotiations::default()),
        Box::new(quality::Quality::default()),
        Box::new(agents::Agents),
        Box::new(lanes::Lanes::default()),
        Box::new(world::World),
        Box::new(console::Console::default()),
        Box::new(code::Code::default()),
    ]
}
