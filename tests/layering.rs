//! Each module imports only from the modules listed before it.

use std::fs;
use std::path::{Path, PathBuf};

const ENGINE: &str = "core telemetry control data reflect infra assets components scene export \
                      view lanes game script pack agents sdk plugins player";
const EDITOR: &str = "samples trace session survey control_room actions theme widgets viewport \
                      panels app cli";
const NONE: [&str; 0] = [];

/// One source file, without its comments and its unit tests.
struct Source {
    /// The path of its module from the crate's root.
    module: Vec<String>,
    code: String,
}

impl Source {
    fn read(root: &Path, file: &Path) -> Self {
        let relative = file.strip_prefix(root).unwrap_or(file).with_extension("");
        let parts = relative.iter().map(|part| part.to_string_lossy().into_owned());
        let text = fs::read_to_string(file).unwrap_or_default();
        let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap_or_default();
        let lines: Vec<_> = product.lines().filter_map(|line| line.split("//").next()).collect();
        Self { module: parts.filter(|part| part != "mod").collect(), code: lines.join("\n") }
    }

    fn layer(&self) -> &str {
        &self.module[0]
    }

    /// What this file names at the crate's root or in its own layer, by `crate::` or `super::`.
    fn names_at_depth(&self, depth: usize) -> Vec<String> {
        let path: String = self.module[..depth].iter().map(|part| format!("{part}::")).collect();
        let mut names = names_after(&self.code, &format!("crate::{path}"));
        names.extend(names_after(&self.code, &"super::".repeat(self.module.len() - depth)));
        names
    }

    fn imports(&self, name: &str) -> String {
        format!("{} imports {name}", self.module.join("::"))
    }
}

/// The first segment of each path that follows `prefix`, those in a `{a::x, b}` group included.
fn names_after(code: &str, prefix: &str) -> Vec<String> {
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    let word = |text: &str| text.trim_start().chars().take_while(|&c| in_word(c)).collect();
    let mut names = Vec::new();
    for (at, _) in code.match_indices(prefix) {
        if code[..at].ends_with(|c| in_word(c) || c == ':') {
            continue;
        }
        let rest = &code[at + prefix.len()..];
        if !rest.starts_with('{') {
            names.push(word(rest));
            continue;
        }
        let mut depth = 0;
        for (offset, c) in rest.char_indices() {
            depth += i32::from(c == '{') - i32::from(c == '}');
            match (depth, c) {
                (0, _) => break,
                (1, '{' | ',') => names.push(word(&rest[offset + 1..])),
                _ => {}
            }
        }
    }
    names
}

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
    entries
        .map(walkdir::DirEntry::into_path)
        .filter(|path| path.extension().is_some_and(|extension| extension == "rs"))
        .collect()
}

fn sources(folder: &str, keep: impl Fn(&Source) -> bool) -> Vec<Source> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let sources: Vec<_> = rust_files(&root)
        .iter()
        .map(|file| Source::read(&root, file))
        .filter(|source| !["lib", "main"].contains(&source.layer()) && keep(source))
        .filter(|source| source.module.iter().all(|part| part != "tests"))
        .collect();
    assert!(!sources.is_empty(), "no sources to check under {folder}");
    sources
}

fn upward_imports(sources: &[Source], layers: &str) -> Vec<String> {
    let rank = |name: &str| layers.split(' ').position(|layer| layer == name);
    let mut faults = Vec::new();
    for source in sources {
        let own = rank(source.layer());
        assert!(own.is_some(), "{} has no place in the layering", source.layer());
        let upward = source.names_at_depth(0).into_iter().filter(|name| rank(name) > own);
        faults.extend(upward.map(|name| source.imports(&name)));
    }
    faults
}

#[test]
fn engine_modules_import_only_from_those_before_them() {
    assert_eq!(upward_imports(&sources("engine/src", |_| true), ENGINE), NONE);
}

#[test]
fn editor_modules_import_only_from_those_before_them() {
    assert_eq!(upward_imports(&sources("src", |_| true), EDITOR), NONE);
}

/// The files of `sources` that import themselves by way of others in their folder.
fn circles(sources: &[Source]) -> Vec<String> {
    let imports = |from: &Source, to: &Source| {
        let depth = from.module.len() - 1;
        let is_sibling = to.module.len() == depth + 1 && to.module[..depth] == from.module[..depth];
        is_sibling
            && from.module != to.module
            && from.names_at_depth(depth).contains(&to.module[depth])
    };
    let edges: Vec<Vec<_>> = sources
        .iter()
        .map(|from| (0..sources.len()).filter(|to| imports(from, &sources[*to])).collect())
        .collect();
    let is_in_circle = |start: &usize| {
        let (mut pending, mut seen) = (edges[*start].clone(), Vec::new());
        while let Some(next) = pending.pop() {
            if !seen.contains(&next) {
                seen.push(next);
                pending.extend(&edges[next]);
            }
        }
        seen.contains(start)
    };
    (0..sources.len()).filter(is_in_circle).map(|at| sources[at].module.join("::")).collect()
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    for folder in ["engine/src", "engine/benches/governor", "src"] {
        assert_eq!(circles(&sources(folder, |_| true)), NONE);
    }
    let file = |name: &str, code: &str| Source {
        module: vec!["scene".into(), name.into()],
        code: code.into(),
    };
    let round = [file("load", "use super::save::A;"), file("save", "use crate::scene::load::B;")];
    assert_eq!(circles(&round), ["scene::load", "scene::save"]);
}

/// What the frame and the negotiation do for one agent, they do for any.
#[test]
fn the_frame_names_no_agent_and_no_lane() {
    let runs_agents = |source: &Source| {
        source.layer() == "sdk"
            && ["frame", "governor", "loading", "play"]
                .contains(&source.module.get(1).map_or("", String::as_str))
    };
    for source in sources("engine/src", runs_agents) {
        let mut named = names_after(&source.code, "AgentId::");
        named.retain(|name| name.chars().all(char::is_uppercase));
        named.extend(
            source.names_at_depth(0).into_iter().filter(|it| it == "lanes" || it == "agents"),
        );
        assert_eq!(named, NONE, "{:?}", source.module);
    }
}

#[test]
fn no_panel_imports_another() {
    let panels = sources("src", |source| source.layer() == "panels" && source.module.len() > 1);
    let mut faults = Vec::new();
    for source in &panels {
        let mut named = source.names_at_depth(1);
        named.retain(|name| *name != source.module[1]);
        named.retain(|name| panels.iter().any(|panel| panel.module[1] == *name));
        faults.extend(named.iter().map(|name| source.imports(name)));
    }
    assert_eq!(faults, NONE);
}

#[test]
fn the_engine_and_the_session_know_nothing_of_egui() {
    let session = sources("src", |source| source.layer() == "session");
    for source in sources("engine/src", |_| true).into_iter().chain(session) {
        for toolkit in ["egui::", "eframe::"] {
            assert_eq!(names_after(&source.code, toolkit), NONE, "{}", source.imports(toolkit));
        }
    }
}

#[test]
fn built_in_behaviours_use_the_sdk_alone() {
    for source in sources("engine/src", |source| source.layer() == "plugins") {
        let mut layers = source.names_at_depth(0);
        layers.retain(|layer| !["sdk", "plugins", "glam"].contains(&layer.as_str()));
        assert_eq!(layers, NONE, "{:?}", source.module);
    }
}

#[test]
fn an_upward_import_is_found_in_every_spelling() {
    for code in ["use crate::sdk::A;", "use crate::{core::{A, B}, sdk};", "super::super::sdk::f()"]
    {
        let source = Source { module: vec!["data".into(), "page".into()], code: code.into() };
        assert_eq!(upward_imports(&[source], ENGINE), ["data::page imports sdk"], "{code}");
    }
}
