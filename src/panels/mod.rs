//! One file or folder a panel. Each reads the editor's state and asks for actions.

pub(crate) mod agents;
pub(crate) mod assets;
pub(crate) mod console;
pub(crate) mod debug_menu;
pub(crate) mod hierarchy;
pub(crate) mod history;
pub(crate) mod inspector;
pub(crate) mod lanes;
pub(crate) mod negotiations;
pub(crate) mod quality;
pub(crate) mod status_bar;
pub(crate) mod timeline;
pub(crate) mod world;
