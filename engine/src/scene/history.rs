//! Transactions, gestures, undo and redo.

use std::collections::VecDeque;
use std::sync::Arc;

use super::exchange::{Direction, Exchange};
use super::format::Entry;
use super::terrain::TerrainExchange;
use super::written::WrittenFile;
use super::{Document, Edit, EditError};

/// Older steps are forgotten.
const MOST_STEPS: usize = 20_000;

#[derive(Default)]
struct Step {
    label: String,
    exchange: Exchange,
    terrains: TerrainExchange,
    files: Vec<Arc<WrittenFile>>,
}

#[derive(Default)]
pub(super) struct History {
    steps: VecDeque<Step>,
    done: usize,
    gesture: Option<Step>,
    /// Files of undone steps that the scene on disk still needs.
    pub put_off: Vec<Arc<WrittenFile>>,
}

impl History {
    pub fn entries_mut(&mut self) -> impl Iterator<Item = &mut Arc<Entry>> {
        self.steps.iter_mut().flat_map(|step| step.exchange.values_mut().flatten())
    }

    pub fn terrains_mut(&mut self) -> impl Iterator<Item = &mut TerrainExchange> {
        self.steps.iter_mut().map(|step| &mut step.terrains)
    }
}

impl Document {
    /// Runs `change` as one undo step, or as part of the open gesture. If it fails, nothing has
    /// changed; if it changes nothing, there is no step.
    pub fn edit<T>(
        &mut self,
        label: &str,
        change: impl FnOnce(&mut Edit<'_>) -> Result<T, EditError>,
    ) -> Result<T, EditError> {
        let began = self.revision();
        let (before, terrains_before, files) = Default::default();
        let mut edit = Edit { document: self, before, terrains_before, files };
        let outcome = change(&mut edit).and_then(|made| edit.check_since(began).map(|()| made));
        let Edit { before: exchange, terrains_before: terrains, files, .. } = edit;
        let mut step = Step { label: label.to_owned(), exchange, terrains, files };
        match (&outcome, &mut self.history.gesture) {
            (Err(_), _) => self.exchange(&mut step, Direction::Undo),
            (Ok(_), Some(gesture)) => {
                for (id, before) in step.exchange {
                    gesture.exchange.entry(id).or_insert(before);
                }
                for (file, before) in step.terrains {
                    gesture.terrains.entry(file).or_insert(before);
                }
                gesture.files.extend(step.files);
            }
            (Ok(_), None) => self.record(step),
        }
        outcome
    }

    /// Makes the edits that follow one step, until the gesture is committed or aborted.
    pub fn begin_gesture(&mut self, label: &str) {
        self.commit_gesture();
        self.history.gesture = Some(Step { label: label.to_owned(), ..Step::default() });
    }

    /// The open gesture's label.
    pub fn gesture(&self) -> Option<&str> {
        self.history.gesture.as_ref().map(|gesture| gesture.label.as_str())
    }

    /// Keeps the open gesture's edits.
    pub fn commit_gesture(&mut self) {
        if let Some(gesture) = self.history.gesture.take() {
            self.record(gesture);
        }
    }

    /// Takes back the open gesture's edits.
    pub fn abort_gesture(&mut self) {
        if let Some(mut gesture) = self.history.gesture.take() {
            self.exchange(&mut gesture, Direction::Undo);
        }
    }

    /// The label of each step, oldest first, undone ones included.
    pub fn history(&self) -> impl ExactSizeIterator<Item = &str> {
        self.history.steps.iter().map(|step| step.label.as_str())
    }

    /// How many steps are done.
    pub fn history_position(&self) -> usize {
        self.history.done
    }

    /// Takes back the latest step, and says whether there was one. A file that the step wrote is
    /// put back too, unless it has changed since; [`Document::take_notices`] says so then.
    pub fn undo(&mut self) -> bool {
        self.commit_gesture();
        let Some(step) = self.history.done.checked_sub(1) else { return false };
        self.history.done = step;
        self.exchange_step(step, Direction::Undo);
        true
    }

    /// Does the next undone step again, and says whether there was one.
    pub fn redo(&mut self) -> bool {
        self.commit_gesture();
        let step = self.history.done;
        if step == self.history.steps.len() {
            return false;
        }
        self.history.done += 1;
        self.exchange_step(step, Direction::Redo);
        true
    }

    /// Undoes or redoes until `position` steps are done.
    pub fn go_to(&mut self, position: usize) {
        self.commit_gesture();
        while self.history.done > position && self.undo() {}
        while self.history.done < position && self.redo() {}
    }

    fn record(&mut self, mut step: Step) {
        step.exchange.retain(|id, before| !Entry::same(before.as_ref(), self.sheet.get(*id)));
        step.terrains.retain(|file, (_, before)| {
            self.edited_terrain(file).is_some_and(|now| !now.is_same(before))
        });
        if step.exchange.is_empty() && step.terrains.is_empty() && step.files.is_empty() {
            return;
        }
        let History { steps, done, .. } = &mut self.history;
        steps.truncate(*done);
        steps.push_back(step);
        if steps.len() > MOST_STEPS {
            steps.pop_front();
        }
        *done = steps.len();
    }

    fn exchange_step(&mut self, index: usize, direction: Direction) {
        let mut step = std::mem::take(&mut self.history.steps[index]);
        self.exchange(&mut step, direction);
        self.history.steps[index] = step;
    }

    fn exchange(&mut self, step: &mut Step, direction: Direction) {
        for (id, entry) in &mut step.exchange {
            *entry = self.put(*id, entry.take());
        }
        self.exchange_terrains(&mut step.terrains);
        self.restore_files(&step.files, &step.exchange, direction);
    }
}
