//! A panel's name, and how `layout.ron` spells it.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

/// Names a panel by its title.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub(crate) struct Tab(Cow<'static, str>);

impl Tab {
    pub const COSTS: Self = Self::titled(Self::COSTS_TITLE);
    pub const SURVEY: Self = Self::titled(Self::SURVEY_TITLE);
    pub const COMPARE: Self = Self::titled(Self::COMPARE_TITLE);
    pub const CODE: Self = Self::titled(Self::CODE_TITLE);
    pub const CODE_TITLE: &str = "Code";
    pub const COSTS_TITLE: &str = "Costs";
    pub const SURVEY_TITLE: &str = "Survey";
    pub const COMPARE_TITLE: &str = "Compare";

    pub const fn titled(title: &'static str) -> Self {
        Self(Cow::Borrowed(title))
    }

    pub fn title(&self) -> &str {
        &self.0
    }
}

/// The first release's panels are stored as bare words. Any other is stored by its title, and needs
/// no line here.
macro_rules! released_tabs {
    ($($constant:ident $word:ident $title:literal)*) => {
        impl Tab {
            $(pub const $constant: Self = Self::titled($title);)*
        }

        #[derive(Serialize, Deserialize)]
        #[serde(rename = "Tab")]
        enum Stored {
            $($word,)*
            Titled(String),
        }

        impl From<Stored> for Tab {
            fn from(stored: Stored) -> Self {
                match stored {
                    $(Stored::$word => Self::$constant,)*
                    Stored::Titled(title) => Self(title.into()),
                }
            }
        }

        impl From<Tab> for Stored {
            fn from(tab: Tab) -> Self {
                match tab.title() {
                    $($title => Self::$word,)*
                    title => Self::Titled(title.into()),
                }
            }
        }
    };
}

released_tabs! {
    HIERARCHY Hierarchy "Hierarchy"
    VIEWPORT Viewport "Viewport"
    INSPECTOR Inspector "Inspector"
    HISTORY History "History"
    ASSETS Assets "Assets"
    TIMELINE Timeline "Budget Timeline"
    NEGOTIATIONS Negotiations "Negotiations"
    QUALITY Quality "Quality Curve"
    AGENTS Agents "Agents"
    LANES Lanes "Lanes"
    WORLD World "World"
    CONSOLE Console "Console"
}
