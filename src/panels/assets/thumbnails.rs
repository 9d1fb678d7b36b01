//! Small pictures of models and prefabs, drawn by a second engine with its own thread and device.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;

use egui::{ColorImage, Context, TextureHandle};
use glam::UVec2;
use khora_engine::core::{AgentId, StrategyId};
use khora_engine::infra::gpu::Gpu;
use khora_engine::lanes::render::RenderView;
use khora_engine::reflect::{AssetKind, Value};
use khora_engine::scene::value_to_ron;
use khora_engine::sdk::{Engine, Pace};
use rustc_hash::FxHashMap;

const SIDE: u32 = 128;
const MOST_KEPT: usize = 1000;
/// A larger scene is no prefab, and not worth loading for a picture.
const LARGEST_SCENE: u64 = 1 << 20;

type Drawn = (PathBuf, Option<ColorImage>);

#[derive(Default)]
pub(super) struct Thumbnails {
    /// `None` for a file that has no picture, or whose picture is being drawn.
    known: FxHashMap<PathBuf, Option<TextureHandle>>,
    worker: Option<Worker>,
    waiting: usize,
}

struct Worker {
    requests: Sender<PathBuf>,
    results: Receiver<Drawn>,
    thread: Option<JoinHandle<()>>,
}

/// A driver can crash if the process ends while a thread is inside it.
impl Drop for Thumbnails {
    fn drop(&mut self) {
        let thread = self.worker.take().and_then(|it| it.thread);
        if let Some(thread) = thread {
            thread.join().ok();
        }
    }
}

impl Thumbnails {
    pub fn forget(&mut self, file: &Path) {
        self.known.remove(file);
    }

    pub fn get(&mut self, file: &Path, ctx: &Context) -> Option<TextureHandle> {
        let Worker { requests, results, .. } =
            self.worker.get_or_insert_with(|| start(ctx.clone()));
        for (file, image) in results.try_iter() {
            self.waiting -= 1;
            self.known.insert(
                file,
                image.map(|image| {
                    ctx.load_texture("thumbnail", image, egui::TextureOptions::LINEAR)
                }),
            );
        }
        // A short queue keeps the work on what is in view.
        if !self.known.contains_key(file)
            && self.waiting < 6
            && requests.send(file.to_owned()).is_ok()
        {
            if self.known.len() >= MOST_KEPT {
                self.known.clear();
            }
            self.waiting += 1;
            self.known.insert(file.to_owned(), None);
        }
        self.known.get(file)?.clone()
    }
}

fn start(ctx: Context) -> Worker {
    let ((requests, wanted), (drawn, results)) = (mpsc::channel::<PathBuf>(), mpsc::channel());
    let work = move || {
        // wgpu cannot resize the window's surface while another thread submits to its device.
        let gpu = match Gpu::headless() {
            Ok(gpu) => gpu,
            Err(error) => return tracing::warn!("No thumbnails can be drawn: {error}"),
        };
        let mut engine = Engine::builder()
            .gpu(gpu)
            .plugin(khora_engine::plugins::behaviours)
            .pace(Pace::Stepped { fps: 60.0 })
            .build();
        engine.assets_mut().set_memory_limit(0);
        for (agent, strategy) in
            [(AgentId::RENDER, "high"), (AgentId::SHADOW, "low"), (AgentId::ASSET, "thrifty")]
        {
            engine.governor_mut().controls_mut().rule_mut(agent).pin =
                Some(StrategyId::new(strategy));
        }
        for file in wanted {
            let image = draw(&mut engine, &file);
            if drawn.send((file, image)).is_err() {
                return;
            }
            ctx.request_repaint();
        }
    };
    let thread = std::thread::Builder::new().name("khora-thumbnails".into()).spawn(work);
    if let Err(error) = &thread {
        tracing::warn!("No thumbnails can be drawn: {error}");
    }
    Worker { requests, results, thread: thread.ok() }
}

fn draw(engine: &mut Engine, file: &Path) -> Option<ColorImage> {
    if AssetKind::of(file) == Some(AssetKind::Scene) && file.metadata().ok()?.len() > LARGEST_SCENE
    {
        return None;
    }
    match AssetKind::of(file) {
        Some(AssetKind::Texture) => {
            let image = image::open(file).ok()?.resize_to_fill(
                SIDE,
                SIDE,
                image::imageops::FilterType::Triangle,
            );
            return Some(ColorImage::from_rgba_unmultiplied(
                [SIDE as usize; 2],
                &image.into_rgba8(),
            ));
        }
        Some(AssetKind::Material) => {
            let path = value_to_ron(&Value::Text(file.to_string_lossy().into()));
            let ball = format!(r#"{{"Mesh": (shape: Sphere), "MaterialFile": (path: {path})}}"#);
            engine
                .load_text(&format!(r#"Scene(entities: {{"ball": (components: {ball})}})"#))
                .ok()?;
        }
        _ => engine.load(file).ok()?,
    }
    engine.wait_for_assets();
    let bounds = Some(engine.bounds()).filter(|bounds| !bounds.is_empty())?;
    engine.still_frame(&RenderView::framing(bounds, UVec2::splat(SIDE)));
    let picture =
        engine.picture().read(engine.gpu()?).ok().filter(|picture| picture.width() == SIDE)?;
    Some(ColorImage::from_rgba_unmultiplied([SIDE as usize; 2], &picture))
}
