//! `khora check`.

mod kind;
mod scripts;

use std::io::Write;
use std::path::{Path, PathBuf};

use khora_engine::assets::Bounds;
use khora_engine::components::{Drawn, Geometry};
use khora_engine::core::{Diagnostic, Severity};
use khora_engine::data::Entity;
use khora_engine::scene::Document;
use khora_engine::sdk::{Engine, EngineBuilder};
use serde::Serialize;

use super::{Failure, Outcome, open, print_diagnostics};
use crate::actions::Commands;
use crate::trace::figures::counted;
use kind::Kind;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Scenes, scripts, models, materials, sounds, panoramas, fonts, traces, recorded input, saved games, or the editor's own files
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Print one line of JSON for each file
    #[arg(long)]
    json: bool,
    /// Exit with 1 on a warning too
    #[arg(long)]
    deny_warnings: bool,
}

#[derive(Default, Serialize)]
struct Report {
    file: String,
    ok: bool,
    entities: usize,
    triangles: u64,
    bounds: Option<[glam::Vec3; 2]>,
    diagnostics: Vec<Finding>,
}

impl Report {
    fn content(&self) -> String {
        let entities = if self.entities == 1 { "entity" } else { "entities" };
        format!("{} {entities}, {}", self.entities, counted(self.triangles, "triangle"))
    }
}

#[derive(Serialize)]
struct Finding {
    severity: Severity,
    line: Option<u32>,
    column: Option<u32>,
    message: String,
}

pub(super) fn run(arguments: &Arguments, engine: EngineBuilder, commands: &Commands) -> Outcome {
    let (mut engine, mut all_ok) = (open::without_gpu(engine), true);
    // Nothing is drawn, so a file's assets need not outlive it.
    engine.assets_mut().set_memory_limit(0);
    for file in &arguments.files {
        let kind = Kind::of(file);
        let (report, diagnostics) = check(&mut engine, commands, file, kind);
        all_ok &= report.ok && (diagnostics.is_empty() || !arguments.deny_warnings);
        print_diagnostics(&diagnostics);
        let line = match report.ok {
            _ if arguments.json => serde_json::to_string(&report).map_err(Failure::message)?,
            true => {
                let content = kind.map_or_else(|| report.content(), |kind| kind.name().to_owned());
                let warnings = counted(diagnostics.len() as u64, "warning");
                format!("{}: ok, {content}, {warnings}", report.file)
            }
            false => format!("{}: refused", report.file),
        };
        // A reader that has gone does not make a bad file good.
        writeln!(std::io::stdout(), "{line}")
            .map_err(|error| if all_ok { error.into() } else { Failure::Reported })?;
    }
    all_ok.then_some(()).ok_or(Failure::Reported)
}

fn check(
    engine: &mut Engine,
    commands: &Commands,
    file: &Path,
    kind: Option<Kind>,
) -> (Report, Vec<Diagnostic>) {
    let mut report = Report { file: file.to_string_lossy().into_owned(), ..Report::default() };
    let checked = match kind {
        Some(kind) => kind.check(file, engine, commands),
        None => check_scene(engine, file, &mut report),
    };
    report.ok = checked.is_ok();
    let (Ok(diagnostics) | Err(diagnostics)) = checked;
    let finding = |it: &Diagnostic| {
        let other = it.file.as_deref().filter(|other| {
            *other != file && std::path::absolute(file).ok().as_deref() != Some(*other)
        });
        let message = other.map_or_else(
            || it.message.clone(),
            |other| format!("{}: {}", other.display(), it.message),
        );
        Finding {
            severity: it.severity,
            line: it.position.map(|at| at.line),
            column: it.position.map(|at| at.column),
            message,
        }
    };
    report.diagnostics = diagnostics.iter().map(finding).collect();
    (report, diagnostics)
}

fn check_scene(
    engine: &mut Engine,
    file: &Path,
    report: &mut Report,
) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
    let document = Document::open(file, engine.registry())?;
    report.entities = document.len();
    let mut warnings = open::load(engine, document);
    warnings.extend(engine.review().into_iter().map(|warning| warning.in_file(file)));
    engine.assets_mut().poll();
    (report.triangles, report.bounds) = measure(engine);
    let problems = scripts::problems(engine);
    warnings.retain(|told| {
        !problems.iter().any(|it| (&it.message, it.position) == (&told.message, told.position))
    });
    warnings.extend(problems);
    if warnings.iter().any(|it| it.severity == Severity::Error) {
        Err(warnings)
    } else {
        Ok(warnings)
    }
}

fn measure(engine: &Engine) -> (u64, Option<[glam::Vec3; 2]>) {
    let (mut triangles, mut bounds) = (0, Bounds::EMPTY);
    for (entity, geometry) in engine.world().query::<(Entity, &Geometry)>() {
        if let Some(model) = geometry.model().filter(|_| !geometry.is_placeholder()) {
            triangles += model.triangle_count();
            bounds = bounds.union(
                Drawn::of(engine.world(), entity).map_or(Bounds::EMPTY, |it| it.exact_bounds()),
            );
        }
    }
    (triangles, (!bounds.is_empty()).then_some([bounds.min, bounds.max]))
}
