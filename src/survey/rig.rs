//! An engine that plays one scene under fixed strategies, and times its frames.

use std::time::{Duration, Instant};

use glam::UVec2;
use khora_engine::components::Budget;
use khora_engine::control::{DeviceProfile, FrameRecord, Record, Target};
use khora_engine::core::{AgentId, Diagnostic, StrategyId};
use khora_engine::lanes::render::RenderView;
use khora_engine::scene::Document;
use khora_engine::sdk::{Engine, EngineBuilder, Pace, PlayState};

use super::task::{Progress, pause};

pub(crate) const USUAL_FPS: f32 = 60.0;
pub(crate) const USUAL_SIZE: UVec2 = UVec2::new(1280, 720);
/// The scene plays for so long before it is measured, which lets what has fallen go to sleep.
pub(super) const SETTLING_S: f32 = 5.0;
/// Frames that the DCC gets to correct its boot round.
const NEGOTIATED_FRAMES: usize = 16;

/// What a scene is measured under.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Conditions {
    pub size: UVec2,
    pub pins: Vec<(AgentId, StrategyId)>,
    pub device: Option<DeviceProfile>,
    /// Without one it is the device's, the scene's, or else 60.
    pub target_fps: Option<f32>,
}

/// Where the agents that are not pinned are held.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Quality {
    Top,
    /// As low as the scene's floors allow.
    Lowest,
    Negotiated,
}

/// How many frames of a view are timed.
#[derive(Clone, Copy)]
pub(super) struct Care {
    pub least: usize,
    pub most: usize,
    /// Past the least, frames are added until they have taken this long.
    pub patience: Duration,
}

impl Care {
    pub const QUICK: Self = Self { least: 2, most: 5, patience: Duration::from_millis(4) };
    pub const THOROUGH: Self = Self { least: 3, most: 25, patience: Duration::from_millis(500) };
}

/// What one agent may be held at.
pub(super) struct Range {
    pub agent: AgentId,
    pub top: StrategyId,
    pub lowest: StrategyId,
}

pub(crate) struct Rig {
    pub engine: Engine,
    pub conditions: Conditions,
    pub target_fps: f32,
    pub(super) ranges: Vec<Range>,
    pub(super) progress: Progress,
    steps_a_second: f32,
}

impl Rig {
    /// Loads the scene, which does not play yet.
    pub async fn load(
        builder: EngineBuilder,
        document: Document,
        mut conditions: Conditions,
        progress: &Progress,
    ) -> Result<Self, Diagnostic> {
        let of_device = conditions.device.as_mut().and_then(|it| it.target_fps.take());
        let asked_fps = conditions.target_fps.or(of_device);
        let steps_a_second = asked_fps.unwrap_or(USUAL_FPS).clamp(10.0, 240.0);
        let mut engine = builder.pace(Pace::Stepped { fps: steps_a_second }).build();
        engine.set_document(document);
        engine.frame(None);
        while let Some(loading) = engine.assets().progress() {
            progress.set("Loading", loading.done, loading.total);
            std::thread::sleep(Duration::from_millis(2));
            pause().await;
            engine.assets_mut().poll();
        }
        engine.wait_for_assets();

        let budget = engine.world().query::<&Budget>().next().cloned().unwrap_or_default();
        let target_fps = asked_fps.or(Some(budget.target_fps).filter(|it| *it > 0.0));
        let target_fps = target_fps.unwrap_or(USUAL_FPS);
        let ranges = ranges(&engine, &conditions, &budget);
        let controls = engine.governor_mut().controls_mut();
        controls.target = Target::Fps(target_fps);
        controls.forced.device.clone_from(&conditions.device);
        let progress = progress.clone();
        Ok(Self { engine, conditions, target_fps, ranges, progress, steps_a_second })
    }

    /// For going on in another task than the one that loaded it.
    pub fn reporting_to(self, progress: &Progress) -> Self {
        Self { progress: progress.clone(), ..self }
    }

    pub fn target_ms(&self) -> f32 {
        1000.0 / self.target_fps
    }

    /// An error about the scene.
    pub(super) fn refusal(&self, cause: impl Into<String>) -> Diagnostic {
        let mut problem = Diagnostic::error(cause);
        problem.file = self.engine.document().path().map(Into::into);
        problem
    }

    /// Plays the scene out of sight until it has settled, and then readies all that `view` needs.
    pub(super) async fn start(&mut self, view: &RenderView) -> Result<(), Diagnostic> {
        self.hold(Quality::Top);
        self.engine.play();
        let frames = (SETTLING_S * self.steps_a_second) as usize;
        for frame in 0..frames {
            self.progress.set("Letting the scene settle", frame, frames);
            self.run(None).await?;
        }
        self.progress.set("Compiling shaders", 0, 1);
        self.upload_all(view).await
    }

    /// Textures take their size at once, and shaders are compiled.
    pub(super) async fn upload_all(&mut self, view: &RenderView) -> Result<(), Diagnostic> {
        pause().await;
        self.engine.still_frame(view);
        self.frame(view).await.map(drop)
    }

    pub(super) fn hold(&mut self, quality: Quality) {
        for Range { agent, top, lowest } in &self.ranges {
            self.engine.governor_mut().controls_mut().rule_mut(*agent).pin = match quality {
                Quality::Negotiated if top != lowest => None,
                Quality::Top | Quality::Negotiated => Some(*top),
                Quality::Lowest => Some(*lowest),
            };
        }
    }

    pub(super) async fn frame(&mut self, view: &RenderView) -> Result<FrameRecord, Diagnostic> {
        self.run(Some(view)).await
    }

    async fn run(&mut self, view: Option<&RenderView>) -> Result<FrameRecord, Diagnostic> {
        pause().await;
        if self.engine.play_state() == PlayState::Stopped {
            // A game that has ended by itself begins again.
            self.engine.check_game()?;
            self.engine.play();
        }
        self.engine.frame(view);
        let mut latest = None;
        self.engine.governor_mut().drain_records(|record| {
            if let Record::Frame(frame) = record {
                latest = Some(FrameRecord::clone(frame));
            }
        });
        if let Some(Err(lost)) = self.engine.gpu().map(|gpu| gpu.check()) {
            return Err(Diagnostic::error(lost.to_string()));
        }
        let frame = latest.ok_or_else(|| self.refusal("a frame gave no times"))?;
        if let Some((agent, part)) = frame.agents.iter().find(|(_, part)| part.failed) {
            let cause = part.message.as_deref().unwrap_or("its lane failed");
            return Err(
                self.refusal(format!("it cannot be measured, for the {agent} agent: {cause}"))
            );
        }
        Ok(frame)
    }

    /// The frames of somebody who stands and looks at `view`.
    pub(super) async fn visit(
        &mut self,
        view: &RenderView,
        care: Care,
    ) -> Result<Vec<FrameRecord>, Diagnostic> {
        // A cut costs a frame in which all shadow maps are drawn, and nothing is known to be hidden.
        self.frame(view).await?;
        let (start, mut frames) = (Instant::now(), Vec::new());
        while frames.len() < care.least
            || frames.len() < care.most && start.elapsed() < care.patience
        {
            frames.push(self.frame(view).await?);
        }
        Ok(frames)
    }

    /// A frame of `view` under the plan that the DCC comes to there.
    pub(super) async fn negotiate(&mut self, view: &RenderView) -> Result<FrameRecord, Diagnostic> {
        self.hold(Quality::Negotiated);
        pause().await;
        self.engine.boot(Some(view));
        for _ in 1..NEGOTIATED_FRAMES {
            self.frame(view).await?;
        }
        self.frame(view).await
    }

    /// The latest frame's.
    pub(super) fn picture(&self) -> Result<image::RgbImage, Diagnostic> {
        let gpu = self.engine.gpu().ok_or_else(|| self.refusal("there is no graphics device"))?;
        let picture = self.engine.picture().read(gpu).map_err(|it| self.refusal(it.to_string()))?;
        Ok(image::DynamicImage::from(picture).into_rgb8())
    }
}

/// A pin that was asked for beats the scene's.
fn ranges(engine: &Engine, conditions: &Conditions, budget: &Budget) -> Vec<Range> {
    let range = |agent: AgentId| {
        let offered: Vec<_> = engine.governor().strategies(agent).collect();
        let rule = budget.rules.iter().find(|rule| rule.agent == agent.as_str());
        let named = |name: &str| offered.iter().copied().find(|it| it.as_str() == name);
        let asked = conditions.pins.iter().rfind(|(pinned, _)| *pinned == agent).map(|it| it.1);
        let pin = asked.or_else(|| named(&rule?.pin));
        let lowest = pin.or_else(|| named(&rule?.floor)).or(offered.first().copied())?;
        Some(Range { agent, top: pin.or(offered.last().copied())?, lowest })
    };
    engine.governor().agents().filter_map(range).collect()
}
