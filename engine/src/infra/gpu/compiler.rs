//! Pipelines that are built off the frame thread.

use std::cell::Cell;
use std::hash::Hash;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, LazyLock};
use std::thread::JoinHandle;

use rustc_hash::FxHashMap;

use super::{Gpu, PipelineSpec, Recipe};

/// What a frame waits for, of the shaders and textures that are still being made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Patience {
    /// Somebody is watching, so it draws with what there is.
    None,
    /// What its own picture needs.
    ForItsPicture,
    /// What any strategy would need too.
    ForEverything,
}

struct Job {
    rehearsal: Option<PipelineSpec>,
    build: Box<dyn FnOnce() + Send>,
}

/// Built by the thread that first needs it.
type Compiled<T> = Arc<LazyLock<T, Box<dyn FnOnce() -> T + Send>>>;

#[derive(Default)]
struct Backlog {
    jobs: AtomicUsize,
    is_cancelled: AtomicBool,
}

/// One engine's compiling. It is in every frame's context, if there is a GPU.
pub(crate) struct Compiler {
    gpu: Gpu,
    pub patience: Patience,
    worker: std::cell::OnceCell<Option<(Sender<Job>, JoinHandle<()>)>>,
    backlog: Arc<Backlog>,
    setbacks: Cell<u64>,
}

impl Compiler {
    pub fn new(gpu: Gpu) -> Self {
        let (worker, backlog, setbacks) = Default::default();
        Self { gpu, patience: Patience::ForItsPicture, worker, backlog, setbacks }
    }

    /// Rises whenever a pipeline is not ready when it is asked for.
    pub fn setbacks(&self) -> u64 {
        self.setbacks.get()
    }

    pub fn is_busy(&self) -> bool {
        self.backlog.jobs.load(Ordering::Acquire) > 0
    }

    /// Says whether a thread has taken the job.
    fn queue(&self, job: Job) -> bool {
        let start = || {
            let (sender, jobs) = mpsc::channel();
            let (gpu, backlog) = (self.gpu.clone(), Arc::clone(&self.backlog));
            let thread = std::thread::Builder::new().name("khora-shaders".into());
            Some((sender, thread.spawn(move || work(&gpu, &backlog, jobs)).ok()?))
        };
        let worker = self.gpu.compiles_in_parallel().then(|| self.worker.get_or_init(start));
        let Some(Some((sender, _))) = worker else { return false };
        self.backlog.jobs.fetch_add(1, Ordering::AcqRel);
        let is_taken = sender.send(job).is_ok();
        if !is_taken {
            self.backlog.jobs.store(0, Ordering::Release);
        }
        is_taken
    }
}

fn work(gpu: &Gpu, backlog: &Backlog, jobs: Receiver<Job>) {
    let understudy = gpu.understudy();
    for Job { rehearsal, build } in jobs {
        if backlog.is_cancelled.load(Ordering::Relaxed) {
            break;
        }
        if let Some((spec, stage)) = rehearsal.zip(understudy.as_ref()) {
            // Without it, the first real draw is only slower.
            spec.rehearse_on(stage, gpu).ok();
        }
        build();
        if backlog.jobs.fetch_sub(1, Ordering::AcqRel) == 1 {
            gpu.store_pipelines();
        }
    }
}

/// A program that ended while a driver compiled could crash on its way out.
impl Drop for Compiler {
    fn drop(&mut self) {
        self.backlog.is_cancelled.store(true, Ordering::Relaxed);
        if let Some(Some((sender, thread))) = self.worker.take() {
            drop(sender);
            // If it has panicked, that has been reported.
            thread.join().ok();
        }
        if !self.gpu.is_lost() {
            self.gpu.store_pipelines();
        }
    }
}

/// Pipelines by what they are for.
pub(crate) struct Pipelines<Key, R: Recipe>(FxHashMap<Key, Compiled<R::Pipeline>>);

impl<Key, R: Recipe> Default for Pipelines<Key, R> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<Key: Copy + Eq + Hash, R: Recipe> Pipelines<Key, R> {
    /// The pipeline, if it is ready or the frame waits for it.
    pub fn get(
        &mut self,
        compiler: &Compiler,
        key: Key,
        recipe: impl FnOnce() -> R,
    ) -> Option<R::Pipeline> {
        let mut rehearsal = None;
        let is_new = !self.0.contains_key(&key);
        let compiled = self.entry(compiler, key, || {
            let recipe = recipe();
            rehearsal = recipe.for_rehearsal();
            recipe
        });
        if let Some(ready) = LazyLock::get(compiled) {
            return Some(ready.clone());
        }
        compiler.setbacks.update(|count| count + 1);
        if compiler.patience == Patience::None {
            let shared = Arc::clone(compiled);
            let build = Box::new(move || {
                LazyLock::force(&shared);
            });
            if !is_new || compiler.queue(Job { rehearsal, build }) {
                return None;
            }
        }
        Some(LazyLock::force(compiled).clone())
    }

    /// For a pipeline without which there is no picture.
    pub fn wait_for(
        &mut self,
        compiler: &Compiler,
        key: Key,
        recipe: impl FnOnce() -> R,
    ) -> R::Pipeline {
        let compiled = self.entry(compiler, key, recipe);
        if LazyLock::get(compiled).is_none() {
            compiler.setbacks.update(|count| count + 1);
        }
        LazyLock::force(compiled).clone()
    }

    /// Those that have been built.
    pub fn ready(&self) -> impl Iterator<Item = (Key, &R::Pipeline)> {
        self.0.iter().filter_map(|(key, compiled)| Some((*key, LazyLock::get(compiled)?)))
    }

    fn entry(
        &mut self,
        compiler: &Compiler,
        key: Key,
        recipe: impl FnOnce() -> R,
    ) -> &Compiled<R::Pipeline> {
        self.0.entry(key).or_insert_with(|| {
            let (gpu, recipe) = (compiler.gpu.clone(), recipe());
            Arc::new(LazyLock::new(Box::new(move || recipe.build(&gpu))))
        })
    }
}
