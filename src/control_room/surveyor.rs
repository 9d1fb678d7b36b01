//! What has been measured of the open scene, and the measuring that is under way.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use glam::UVec2;
use khora_engine::core::Diagnostic;
use khora_engine::infra::gpu::GpuError;
use khora_engine::lanes::render::{OverlayPatch, RenderView};
use khora_engine::scene::{Document, Revision};
use khora_engine::sdk::{Engine, EngineBuilder};

use super::{ControlRoom, DebugAction, Profile, check_profile_file};
use crate::survey::{
    self, Comparison, Conditions, Costs, Extent, Pictures, Rig, Scores, Step, Survey, Task,
    USUAL_SIZE,
};

/// Between two pictures of the interface, while something is measured.
const SLICE: Duration = Duration::from_millis(100);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum MeasureAction {
    Costs,
    /// Lets go of the measured costs, so that estimates follow the view again.
    FollowView,
    Survey,
    /// The size that a level is measured at; with none, the viewport's or the device's.
    SetSize(Option<UVec2>),
    TogglePaint,
    SaveReport(PathBuf),
    Compare(Baseline),
    SetScope(Scope),
    CompareTraces([PathBuf; 2]),
    /// Writes this machine's profile.
    Calibrate(PathBuf),
    Cancel,
}

/// What the open scene is compared with.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Baseline {
    FirstMeasured,
    Saved,
    File(PathBuf),
}

/// Where scenes are compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Scope {
    #[default]
    Level,
    View,
}

/// What a job measures. One of the machine goes on when another scene is opened.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Subject {
    Scene,
    Machine,
}

enum Found {
    Costs(Box<Costs>),
    Survey(Box<Survey>),
    Comparison(Comparison),
    /// This machine has its scores, which that profile was waiting for.
    Preview(Profile, Scores),
    Calibrated(Profile, PathBuf),
}

struct Job {
    subject: Subject,
    task: Task<Found>,
    revision: Revision,
}

/// A result, with the scene's revision that it is of.
pub(crate) struct Finding<T> {
    pub found: T,
    revision: Revision,
}

impl<T> Finding<T> {
    pub fn is_stale(&self, engine: &Engine) -> bool {
        self.revision != engine.document().revision()
    }
}

#[derive(Default)]
pub(crate) struct Surveyor {
    /// Builds the engines that measure, so that the editor's own goes on undisturbed.
    builder: EngineBuilder,
    job: Option<Job>,
    first_measured: Option<Document>,
    /// The viewport's latest camera, and the pixels of the display that it is on.
    pub view: Option<RenderView>,
    pub display: Option<UVec2>,
    pub size: Option<UVec2>,
    pub scope: Scope,
    /// With where they were measured.
    pub costs: Option<Finding<(Costs, String)>>,
    pub survey: Option<Finding<Arc<Survey>>>,
    /// The survey on the floor, unless that is turned off.
    pub paint: Option<Arc<[OverlayPatch]>>,
    pub comparison: Option<Finding<Comparison>>,
    /// Those of a calibration since the editor started, in case the cache cannot keep them.
    pub(super) own_scores: Option<Scores>,
}

impl Surveyor {
    pub(super) fn new(builder: EngineBuilder) -> Self {
        Self { builder, ..Self::default() }
    }

    pub fn under_way(&self) -> Option<Step> {
        self.job.as_ref().map(|job| job.task.step())
    }

    pub fn has_first_measured(&self) -> bool {
        self.first_measured.is_some()
    }

    pub fn scene_opened(&mut self) {
        self.job.take_if(|job| job.subject == Subject::Scene);
        (self.first_measured, self.costs, self.survey, self.paint, self.comparison) =
            Default::default();
    }

    /// Takes the camera of `view`, without what the editor shows over it.
    pub fn look_through(&mut self, view: &RenderView) {
        let mut plain = RenderView::new(view.size);
        (plain.position, plain.rotation, plain.lens) = (view.position, view.rotation, view.lens);
        (plain.near, plain.far) = (view.near, view.far);
        self.view = Some(plain);
    }

    /// The size that a level would be measured at now.
    pub fn level_size(&self, engine: &Engine) -> UVec2 {
        let device = engine.governor().controls().forced.device.as_ref();
        let of_device = device.and_then(|it| it.size).map(UVec2::from);
        self.size.or(of_device).or(self.view.as_ref().map(|it| it.size)).unwrap_or(USUAL_SIZE)
    }

    fn here(&self) -> Result<RenderView, Diagnostic> {
        self.view.clone().ok_or_else(|| Diagnostic::warning("Show the viewport first"))
    }

    /// What loads `scene` under the editor's pins, device and target.
    fn loader(
        &self,
        engine: &Engine,
        scene: Document,
        size: UVec2,
    ) -> impl AsyncFnOnce(&survey::Progress) -> Result<Rig, Diagnostic> + use<> {
        let (builder, controls) = (self.builder.sibling(), engine.governor().controls());
        let conditions = Conditions {
            size,
            pins: controls
                .agents
                .iter()
                .filter_map(|(agent, it)| Some((*agent, it.pin?)))
                .collect(),
            device: controls.forced.device.clone(),
            target_fps: Some(engine.governor().outlook().target_fps),
        };
        async move |progress| Rig::load(builder, scene, conditions, progress).await
    }

    /// A copy of the open scene. The first is kept, to compare with later.
    fn open_scene(&mut self, engine: &Engine) -> Result<Document, Diagnostic> {
        if self.first_measured.is_none() {
            self.first_measured = Some(first_problem(engine.document().duplicate())?);
        }
        first_problem(engine.document().duplicate())
    }

    fn start(&mut self, subject: Subject, engine: &Engine, task: Task<Found>) {
        self.job = Some(Job { subject, task, revision: engine.document().revision() });
    }

    fn compare(&mut self, baseline: Baseline, engine: &Engine) -> Result<(), Diagnostic> {
        let open = |path: &std::path::Path| first_problem(Document::open(path, engine.registry()));
        let (before, name) = match (&baseline, &self.first_measured, engine.document().path()) {
            (Baseline::File(path), ..) => {
                (open(path)?, path.file_name().unwrap_or_default().to_string_lossy().into_owned())
            }
            (Baseline::FirstMeasured, Some(first), _) => {
                (first_problem(first.duplicate())?, "the scene as first measured".to_owned())
            }
            (Baseline::Saved | Baseline::FirstMeasured, _, Some(path)) => {
                (open(path)?, "the saved file".to_owned())
            }
            _ => {
                return Err(Diagnostic::warning(
                    "There is nothing to compare with yet; save or survey the scene first",
                ));
            }
        };
        let (extent, size) = match self.scope {
            Scope::Level => (Extent::Level, self.level_size(engine)),
            Scope::View => (Extent::View(Box::new(self.here()?)), self.here()?.size),
        };
        let now = first_problem(engine.document().duplicate())?;
        let [a, b] = [before, now].map(|scene| self.loader(engine, scene, size));
        let task = Task::new(async move |progress| {
            let (rigs, names) =
                ([a(&progress).await?, b(&progress).await?], [name, "the open scene".into()]);
            survey::compare_scenes(rigs, names, extent).await.map(Found::Comparison)
        });
        self.start(Subject::Scene, engine, task);
        Ok(())
    }

    /// Measures this machine, and then gives what `then` makes of its scores.
    fn calibrate(
        &mut self,
        engine: &Engine,
        then: impl FnOnce(Scores, &khora_engine::infra::gpu::Gpu) -> Found + 'static,
    ) -> Result<(), Diagnostic> {
        let gpu =
            engine.gpu().ok_or_else(|| Diagnostic::error(GpuError::NoAdapter.to_string()))?.clone();
        let task = Task::new(async move |progress| {
            Ok(then(survey::calibrate(gpu.clone(), &progress).await?, &gpu))
        });
        self.start(Subject::Machine, engine, task);
        Ok(())
    }

    pub(super) fn calibrate_to_preview(
        &mut self,
        profile: Profile,
        engine: &Engine,
    ) -> Result<(), Diagnostic> {
        self.calibrate(engine, |scores, _| Found::Preview(profile, scores))
    }

    fn apply(
        &mut self,
        action: MeasureAction,
        engine: &mut Engine,
    ) -> Result<Option<String>, Diagnostic> {
        match action {
            MeasureAction::Costs => {
                let (view, scene) = (self.here()?, self.open_scene(engine)?);
                let load = self.loader(engine, scene, view.size);
                let task = Task::new(async move |progress| {
                    Ok(Found::Costs(survey::costs_from(load(&progress).await?, view).await?.into()))
                });
                self.start(Subject::Scene, engine, task);
            }
            MeasureAction::FollowView => self.costs = None,
            MeasureAction::Survey => {
                let scene = self.open_scene(engine)?;
                let load = self.loader(engine, scene, self.level_size(engine));
                let task = Task::new(async move |progress| {
                    let rig = load(&progress).await?;
                    Ok(Found::Survey(
                        survey::survey(rig, Extent::Level, Pictures::Taken).await?.into(),
                    ))
                });
                self.start(Subject::Scene, engine, task);
            }
            MeasureAction::SetSize(size) => self.size = size,
            MeasureAction::TogglePaint => {
                let unpainted = self.survey.as_ref().filter(|_| self.paint.is_none());
                self.paint = unpainted.map(|it| it.found.patches().into());
            }
            MeasureAction::SaveReport(path) => {
                let survey = self
                    .survey
                    .as_ref()
                    .ok_or_else(|| Diagnostic::warning("Survey the level first"))?;
                engine.check_output(&path)?;
                survey::save_report(&survey.found, &path)?;
                return Ok(Some(format!("Wrote {}", path.display())));
            }
            MeasureAction::Compare(baseline) => self.compare(baseline, engine)?,
            MeasureAction::SetScope(scope) => self.scope = scope,
            MeasureAction::CompareTraces(paths) => {
                let task = Task::on_a_thread("Reading the traces", move || {
                    survey::compare_traces(paths.each_ref().map(PathBuf::as_path))
                        .map(Found::Comparison)
                });
                self.start(Subject::Scene, engine, task);
            }
            MeasureAction::Calibrate(path) => {
                check_profile_file(&path)?;
                let size = self.display;
                self.calibrate(engine, move |scores, gpu| {
                    Found::Calibrated(Profile::of_this_machine(gpu, scores, None, size), path)
                })?;
            }
            MeasureAction::Cancel => self.job = None,
        }
        Ok(None)
    }
}

fn first_problem(opened: Result<Document, Vec<Diagnostic>>) -> Result<Document, Diagnostic> {
    let unreadable = || Diagnostic::error("the scene cannot be read");
    opened.map_err(|problems| problems.into_iter().next().unwrap_or_else(unreadable))
}

impl ControlRoom {
    /// Does what `action` asks. Its outcome becomes [news](Self::take_news).
    pub(crate) fn measure(&mut self, action: MeasureAction, engine: &mut Engine) {
        self.news.extend(self.surveyor.apply(action, engine).transpose());
    }

    /// Goes on measuring for a moment.
    pub(crate) fn work(&mut self, engine: &mut Engine) {
        let Some(job) = &mut self.surveyor.job else { return };
        // The interface's own drawing must not be timed. A lost device fails the next frame.
        if let Some(gpu) = engine.gpu() {
            gpu.wait().ok();
        }
        let (Some(result), revision) = (job.task.advance(SLICE), job.revision) else { return };
        let surveyor = &mut self.surveyor;
        surveyor.job = None;
        match result {
            Ok(Found::Costs(costs)) => {
                let place = survey::point_label(costs.view.position);
                surveyor.costs = Some(Finding { found: (*costs, place), revision });
            }
            Ok(Found::Survey(survey)) => {
                let place = format!("the worst place, {}", survey.worst_place().place.label());
                surveyor.costs = Some(Finding { found: (survey.costs.clone(), place), revision });
                surveyor.paint = Some(survey.patches().into());
                surveyor.survey = Some(Finding { found: Arc::from(survey), revision });
            }
            Ok(Found::Comparison(found)) => surveyor.comparison = Some(Finding { found, revision }),
            Ok(Found::Preview(profile, own)) => {
                surveyor.own_scores = Some(own);
                self.apply(DebugAction::PreviewDevice(Some(profile)), engine);
            }
            Ok(Found::Calibrated(profile, path)) => {
                surveyor.own_scores = profile.scores;
                let done = format!(
                    "Wrote {}. Open it on another machine to preview this one.",
                    path.display()
                );
                self.news.push(profile.save(&path).map(|()| done));
                self.add_profile(profile);
            }
            Err(problem) => self.news.push(Err(problem)),
        }
    }
}
