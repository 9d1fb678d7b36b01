//! Long work on the frame's thread. Plugins cannot leave that thread, so the work is a future that
//! pauses between frames; dropping it cancels it.

use std::cell::Cell;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use khora_engine::core::Diagnostic;

/// What a task is doing, and how far that has come.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Step {
    pub doing: &'static str,
    pub done: usize,
    pub total: usize,
}

#[derive(Clone, Default)]
pub(crate) struct Progress(Rc<Cell<Step>>);

impl Progress {
    pub fn set(&self, doing: &'static str, done: usize, total: usize) {
        self.0.set(Step { doing, done, total });
    }
}

/// Lets whoever runs the task draw, or give up.
pub(super) async fn pause() {
    let mut has_paused = false;
    std::future::poll_fn(|_| match std::mem::replace(&mut has_paused, true) {
        true => Poll::Ready(()),
        false => Poll::Pending,
    })
    .await;
}

pub(crate) struct Task<T> {
    work: Pin<Box<dyn Future<Output = Result<T, Diagnostic>>>>,
    progress: Progress,
}

impl<T> Task<T> {
    pub fn new(work: impl AsyncFnOnce(Progress) -> Result<T, Diagnostic> + 'static) -> Self {
        let progress = Progress::default();
        progress.set("Starting", 0, 1);
        let own = progress.clone();
        Self { work: Box::pin(async move { work(own).await }), progress }
    }

    /// For work that needs no engine.
    pub fn on_a_thread(
        doing: &'static str,
        work: impl FnOnce() -> Result<T, Diagnostic> + Send + 'static,
    ) -> Self
    where
        T: Send + 'static,
    {
        Self::new(async move |progress| {
            progress.set(doing, 0, 1);
            let thread = std::thread::Builder::new().spawn(work);
            let thread =
                thread.map_err(|cause| Diagnostic::error(format!("no thread: {cause}")))?;
            while !thread.is_finished() {
                std::thread::sleep(Duration::from_millis(2));
                pause().await;
            }
            thread.join().unwrap_or_else(|_| Err(Diagnostic::error("the work ended early")))
        })
    }

    pub fn step(&self) -> Step {
        self.progress.0.get()
    }

    /// Works until the first pause after `slice`. Once it has given its result, it is to be dropped.
    pub fn advance(&mut self, slice: Duration) -> Option<Result<T, Diagnostic>> {
        let start = Instant::now();
        loop {
            match self.work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                Poll::Ready(result) => return Some(result),
                Poll::Pending if start.elapsed() >= slice => return None,
                Poll::Pending => {}
            }
        }
    }
}
