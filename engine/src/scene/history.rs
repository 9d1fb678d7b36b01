//! Transactions, gestures, undo and redo.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::format::Entry;
use super::{Document, Edit, EditError, EntityId};

/// Older steps are forgotten.
const MOST_STEPS: usize = 20_000;

/// For each entity that it touches, the entry that is not in the document now. Exchanging the two
/// undoes the step, and exchanging them again redoes it.
pub(super) type Exchange = FxHashMap<EntityId, Option<Arc<Entry>>>;

struct Step {
    label: String,
    exchange: Exchange,
}

#[derive(Default)]
pub(super) struct History {
    steps: VecDeque<Step>,
    done: usize,
    gesture: Option<Step>,
}

impl History {
    pub fn entries_mut(&mut self) -> impl Iterator<Item = &mut Arc<Entry>> {
        self.steps.iter_mut().flat_map(|step| step.exchange.values_mut().flatten())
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
        let mut edit = Edit { document: self, before: Exchange::default() };
        let outcome = change(&mut edit).and_then(|made| edit.check_since(began).map(|()| made));
        let mut exchange = edit.before;
        match (&outcome, &mut self.history.gesture) {
            (Err(_), _) => self.exchange(&mut exchange),
            (Ok(_), Some(gesture)) => {
                for (id, before) in exchange {
                    gesture.exchange.entry(id).or_insert(before);
                }
            }
            (Ok(_), None) => self.record(Step { label: label.to_owned(), exchange }),
        }
        outcome
    }

    /// Makes the edits that follow one step, until the gesture is committed or aborted.
    pub fn begin_gesture(&mut self, label: &str) {
        self.commit_gesture();
        self.history.gesture =
            Some(Step { label: label.to_owned(), exchange: Exchange::default() });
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
            self.exchange(&mut gesture.exchange);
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

    /// Takes back the latest step, and says whether there was one.
    pub fn undo(&mut self) -> bool {
        self.commit_gesture();
        let Some(step) = self.history.done.checked_sub(1) else { return false };
        self.history.done = step;
        self.exchange_step(step);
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
        self.exchange_step(step);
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
        if step.exchange.is_empty() {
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

    fn exchange_step(&mut self, step: usize) {
        let mut exchange = std::mem::take(&mut self.history.steps[step].exchange);
        self.exchange(&mut exchange);
        self.history.steps[step].exchange = exchange;
    }

    fn exchange(&mut self, exchange: &mut Exchange) {
        for (id, entry) in exchange {
            *entry = self.put(*id, entry.take());
        }
    }
}
