//! Every colour of the editor, read from RON files, and the egui style made from them.

mod library;
mod style;
mod tokens;

pub(crate) use library::{BUILTIN_THEMES, load_theme, read_theme, theme_file, user_themes};
pub(crate) use style::install_fonts;
pub(crate) use tokens::Theme;
