//! What the editor must ask before it touches somebody's work.

use khora_engine::scene::{Recovery, Side};

use super::FileAction;

pub(crate) struct Question {
    pub title: &'static str,
    pub text: String,
    /// What the answer will affect, and what is wrong.
    pub listed: Vec<String>,
    pub details: Vec<String>,
    /// The first is the default, and Escape picks the last.
    pub(super) answers: Vec<(&'static str, Answer)>,
}

pub(super) enum Answer {
    Nothing,
    /// Saves, and then does this.
    Save(Option<FileAction>),
    SaveAs,
    /// Does this, whatever is unsaved.
    Force(FileAction),
    Merge {
        prefer: Side,
        then_save: bool,
    },
    Recover,
    DiscardRecovery,
}

impl Question {
    pub fn labels(&self) -> impl ExactSizeIterator<Item = &'static str> {
        self.answers.iter().map(|(label, _)| *label)
    }

    fn new(title: &'static str, text: String, answers: Vec<(&'static str, Answer)>) -> Self {
        Self { title, text, listed: Vec::new(), details: Vec::new(), answers }
    }

    pub(super) fn with_details(self, details: impl IntoIterator<Item: ToString>) -> Self {
        Self { details: details.into_iter().map(|it| it.to_string()).collect(), ..self }
    }

    pub(super) fn unsaved(name: &str, then: FileAction) -> Self {
        let answers = vec![
            ("Save", Answer::Save(Some(then.clone()))),
            ("Don't Save", Answer::Force(then)),
            ("Cancel", Answer::Nothing),
        ];
        Self::new("Save your changes?", format!("{name} has changes that are not saved."), answers)
    }

    pub(super) fn deleted(name: &str, then: FileAction) -> Self {
        let text = format!("{name} has been deleted or moved, so this may be the only copy.");
        Self { title: "Save the scene?", text, ..Self::unsaved(name, then) }
    }

    pub(super) fn reload(name: &str) -> Self {
        let answers =
            vec![("Reload", Answer::Force(FileAction::Reload)), ("Cancel", Answer::Nothing)];
        Self::new(
            "Reload and lose your changes?",
            format!("{name} has changes that are not saved."),
            answers,
        )
    }

    pub(super) fn moving([from, to]: [String; 2], users: Vec<String>, then: FileAction) -> Self {
        let folder = |file| std::path::Path::new(file).parent();
        let (title, verb) = match folder(&from) == folder(&to) {
            true => ("Rename the file?", "Rename"),
            false => ("Move the file?", "Move"),
        };
        let consequence = match users.len() {
            0 => "No saved scene, prefab or material in the listed folders uses it.",
            _ => "These files are rewritten to follow. Undo takes it all back.",
        };
        let answers = vec![(verb, Answer::Force(then)), ("Cancel", Answer::Nothing)];
        let text = format!("{from} becomes {to}.\n{consequence}");
        Self { listed: users, ..Self::new(title, text, answers) }
    }

    pub(super) fn refused(name: &str) -> Self {
        Self::new(
            "The file cannot be opened",
            format!("{name} was not opened. The scene is as it was."),
            vec![("OK", Answer::Nothing)],
        )
    }

    pub(super) fn not_packed() -> Self {
        Self::new(
            "The game was not packed",
            "Nothing has been written.".into(),
            vec![("OK", Answer::Nothing)],
        )
    }

    pub(super) fn not_saved(cause: String) -> Self {
        let text = format!("{cause}. The file is as it was, and your changes are still here.");
        Self::new(
            "The scene was not saved",
            text,
            vec![("Save As…", Answer::SaveAs), ("Cancel", Answer::Nothing)],
        )
    }

    pub(super) fn broken_outside(name: &str, file: std::path::PathBuf) -> Self {
        let answers = vec![
            ("Save As…", Answer::SaveAs),
            ("Overwrite", Answer::Force(FileAction::SaveAs(file))),
            ("Cancel", Answer::Nothing),
        ];
        Self::new(
            "The file has changed on disk",
            format!("Something else has changed {name}, and it cannot be read now."),
            answers,
        )
    }

    pub(super) fn incompatible(name: &str, file: std::path::PathBuf) -> Self {
        let answers = vec![
            ("Save As…", Answer::SaveAs),
            ("Overwrite", Answer::Force(FileAction::SaveAs(file))),
            ("Reload", Answer::Force(FileAction::Reload)),
            ("Cancel", Answer::Nothing),
        ];
        let text = format!(
            "Something else has changed {name}, and that cannot be merged with your changes. \
         Overwrite loses all of theirs, Reload loses all of yours, and Save As keeps both."
        );
        Self::new("The file has changed on disk", text, answers)
    }

    pub(super) fn clash(name: &str, then_save: bool) -> Self {
        let merge = |prefer| Answer::Merge { prefer, then_save };
        let answers = vec![
            ("Keep Mine", merge(Side::Mine)),
            ("Take Theirs", merge(Side::Theirs)),
            ("Decide Later", Answer::Nothing),
        ];
        let text = format!(
            "Something else has changed {name}. All other changes are merged, but both of you changed these:"
        );
        Self::new("The file has changed on disk", text, answers)
    }

    pub(super) fn recovery(recovery: &Recovery) -> Self {
        let scene =
            recovery.path().map_or("an untitled scene".into(), |path| path.display().to_string());
        let minutes =
            recovery.written().and_then(|at| at.elapsed().ok()).map_or(0, |age| age.as_secs() / 60);
        let age = match minutes {
            0..2 => "a moment ago".to_owned(),
            2..120 => format!("{minutes} minutes ago"),
            120..2880 => format!("{} hours ago", minutes / 60),
            _ => format!("{} days ago", minutes / 1440),
        };
        let text = format!(
            "Khora ended {age} with unsaved changes to {scene}. Recovering them changes no file until you save."
        );
        let answers = vec![
            ("Recover", Answer::Recover),
            ("Discard", Answer::DiscardRecovery),
            ("Not Now", Answer::Nothing),
        ];
        Self::new("Recover unsaved work?", text, answers)
    }
}
