//! Finds themes by name: the user's files first, then those built in.

use std::path::{Path, PathBuf};

use khora_engine::assets::locate;
use khora_engine::core::Diagnostic;

use super::Theme;
use crate::session::config;

const VERSION: u32 = 1;

pub(crate) const DEFAULT_THEME: &str = "Dark";

/// Each built-in theme's name and text.
pub(crate) const BUILTIN_THEMES: [(&str, &str); 3] = [
    (DEFAULT_THEME, include_str!("../../themes/dark.ron")),
    ("Light", include_str!("../../themes/light.ron")),
    ("High Contrast", include_str!("../../themes/high-contrast.ron")),
];

impl Default for Theme {
    fn default() -> Self {
        parse(BUILTIN_THEMES[0].1).expect("a test reads every built-in theme")
    }
}

fn parse(text: &str) -> Result<Theme, Diagnostic> {
    config::parse_versioned(text, VERSION, |theme: &Theme| theme.version)
}

pub(crate) fn read_theme(file: &Path) -> Result<Theme, Diagnostic> {
    config::read(file).and_then(|text| parse(&text)).map_err(|problem| problem.in_file(file))
}

/// `folder/NAME.ron`, in whatever letter case it is there.
pub(crate) fn theme_file(name: &str, folder: &Path) -> PathBuf {
    let file = folder.join(format!("{name}.ron"));
    locate(&file).unwrap_or(file)
}

/// Reads `folder/NAME.ron`, or else the built-in theme of that name.
pub(crate) fn load_theme(name: &str, folder: Option<&Path>) -> Result<Theme, Diagnostic> {
    if let Some(file) = folder.map(|folder| theme_file(name, folder)).filter(|it| it.is_file()) {
        return read_theme(&file);
    }
    let builtin = BUILTIN_THEMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    let (_, text) =
        builtin.ok_or_else(|| Diagnostic::warning(format!("there is no theme named {name:?}")))?;
    parse(text)
}

/// The names of the themes in `folder` that do not replace a built-in one, sorted.
pub(crate) fn user_themes(folder: &Path) -> Vec<String> {
    let files = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut names: Vec<_> = files
        .filter(|file| {
            file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron"))
        })
        .filter_map(|file| Some(file.file_stem()?.to_str()?.to_owned()))
        .filter(|name| BUILTIN_THEMES.iter().all(|(builtin, _)| builtin != name))
        .collect();
    names.sort();
    names
}

#[cfg(test)]
mod tests {
    use egui::{Color32, Rgba};
    use khora_engine::core::AgentId;

    use super::*;

    /// WCAG's contrast ratio.
    fn contrast(a: Color32, b: Color32) -> f32 {
        let luminance = |color: Color32| {
            let linear = Rgba::from(color);
            0.2126 * linear.r() + 0.7152 * linear.g() + 0.0722 * linear.b() + 0.05
        };
        (luminance(a) / luminance(b)).max(luminance(b) / luminance(a))
    }

    #[test]
    fn text_and_agents_stand_out_in_every_builtin_theme() {
        for (name, _) in BUILTIN_THEMES {
            let mut theme = load_theme(name, None).unwrap();
            theme.agent_order =
                khora_engine::sdk::Engine::builder().build().governor().agents().collect();
            theme.agent_order.push(AgentId::new("crowd"));
            let Theme { text, status, surface, .. } = &theme;
            let words = [text.normal, text.weak, theme.accent, status.good, status.warning];
            for color in words.into_iter().chain([status.error, status.info, status.forced]) {
                assert!(contrast(color, surface.panel) >= 4.5, "{name}: {color:?}");
            }
            assert!(contrast(text.normal, theme.selection) >= 4.5, "{name}");
            assert!(contrast(theme.on_accent, theme.accent) >= 4.5, "{name}");
            for agent in &theme.agent_order {
                let color = theme.agent(*agent);
                assert!(contrast(color, surface.panel) >= 3.0, "{name}: {agent}");
            }
        }
    }

    #[test]
    fn a_bad_colour_is_named_with_its_file_and_line() {
        let folder = tempfile::tempdir().unwrap();
        let text = BUILTIN_THEMES[1].1.replace("#dfe3e9", "grün");
        std::fs::write(folder.path().join("mine.RON"), text).unwrap();
        assert_eq!(user_themes(folder.path()), ["mine"]);
        let message = load_theme("mine", Some(folder.path())).unwrap_err().to_string();
        assert!(
            message.to_lowercase().contains("mine.ron:5:") && message.contains("grün"),
            "{message}"
        );
    }
}
