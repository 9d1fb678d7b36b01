//! AGDF, the adaptive data layout: brings together the entities that queries match together.
//!
//! A pass is an in-place radix sort that can stop after any step: first the living rows go to the
//! front, then each part is split by one queried component after another. The world may change
//! between steps; that costs tidiness, which the next pass restores, and never correctness.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use super::column::Column;
use super::{BLOCK_ROWS, World};

/// Looking over this many blocks costs about as much as exchanging two rows.
const BLOCKS_A_STEP: usize = 32;

#[derive(Default)]
pub(super) struct Regrouping {
    pub columns_queried: AtomicU64,
    /// The slots of the columns that this pass sorts by.
    order: Vec<usize>,
    /// `columns_queried` when this pass began.
    columns_seen: u64,
    splits: Vec<Split>,
    pub rows_moved: u64,
    pub pages_freed: u64,
}

/// Rows that are being parted into those that have something and those that do not.
struct Split {
    rows: Range<usize>,
    /// All before this range have it, and all after it lack it.
    unsorted: Range<usize>,
    /// 0 parts the living from the free; each later one is a column of `order`.
    level: usize,
}

impl Split {
    fn new(rows: Range<usize>, level: usize) -> Self {
        Self { unsorted: rows.clone(), rows, level }
    }
}

impl World {
    /// Whether [`World::regroup`] has work to do.
    pub fn needs_regrouping(&self) -> bool {
        let Regrouping { columns_queried, columns_seen, splits, .. } = &self.regrouping;
        self.is_reshaped
            || !splits.is_empty()
            || columns_queried.load(Ordering::Relaxed) != *columns_seen
    }

    /// Tidies the layout by at most `steps`, each about one exchange of two rows. Ids stay valid.
    /// The `ecs` agent calls this in an engine.
    pub fn regroup(&mut self, mut steps: usize) {
        if self.regrouping.splits.is_empty() {
            if !self.needs_regrouping() {
                return;
            }
            self.begin_pass();
        }
        while steps > 0
            && let Some(mut split) = self.regrouping.splits.pop()
        {
            steps -= 1;
            self.advance(&mut split);
            if split.unsorted.is_empty() {
                self.descend(split);
            } else {
                self.regrouping.splits.push(split);
            }
        }
        if self.regrouping.splits.is_empty() {
            let mut freed = 0;
            self.columns.each_mut(|column| freed += column.free_empty_pages());
            self.regrouping.pages_freed += freed as u64;
            self.rows.trim();
        }
    }

    /// Whether a pass is under way.
    pub(crate) fn is_regrouping(&self) -> bool {
        !self.regrouping.splits.is_empty()
    }

    /// The component that the pass under way is sorting by.
    pub(super) fn regrouping_by(&self) -> Option<&Column> {
        self.column_of_level(self.regrouping.splits.last()?.level)
    }

    fn begin_pass(&mut self) {
        let first_queried = |column: &Column| column.first_queried.load(Ordering::Relaxed);
        let mut order = std::mem::take(&mut self.regrouping.order);
        order.clear();
        let queried =
            self.columns.with_slots().filter(|it| first_queried(it.1) != Column::NEVER_QUERIED);
        order.extend(queried.map(|(slot, _)| slot));
        // A change at one level moves rows at every later one. Game code's components come and go,
        // so they are sorted last, within the groups that the engine's own domains make.
        let rank = |column: &Column| (!column.domain.is_steady(), first_queried(column));
        order.sort_unstable_by_key(|&slot| self.columns.at(slot).map(rank));
        self.regrouping.order = order;
        self.regrouping.columns_seen = *self.regrouping.columns_queried.get_mut();
        self.regrouping.splits.push(Split::new(0..self.rows.owners.len(), 0));
        self.is_reshaped = false;
    }

    fn column_of_level(&self, level: usize) -> Option<&Column> {
        self.columns.at(*self.regrouping.order.get(level.checked_sub(1)?)?)
    }

    /// Narrows the unsorted rows from both ends, and exchanges the first pair that is out of place.
    fn advance(&mut self, Split { unsorted, level, .. }: &mut Split) {
        let masks = self.column_of_level(*level).map_or(&self.rows.alive, |column| &column.present);
        let mask = |row: usize| masks.get(row / BLOCK_ROWS).copied().unwrap_or(0);
        for _ in 0..BLOCKS_A_STEP {
            if unsorted.start == unsorted.end {
                return;
            }
            let (first, last) = (unsorted.start, unsorted.end - 1);
            let having = (mask(first) >> (first % BLOCK_ROWS)).trailing_ones() as usize;
            let lacking = (!mask(last) << (BLOCK_ROWS - 1 - last % BLOCK_ROWS)).leading_ones();
            if having == 0 && lacking == 0 {
                let now = self.now();
                self.columns.each_mut(|column| column.swap(first, last, now));
                self.rows.swap(first, last);
                self.regrouping.rows_moved += 1;
                return;
            }
            unsorted.start = (first + having).min(unsorted.end);
            unsorted.end = unsorted.end.saturating_sub(lacking as usize).max(unsorted.start);
        }
    }

    fn descend(&mut self, Split { rows, unsorted, level }: Split) {
        if level == self.regrouping.order.len() {
            return;
        }
        let lacking = if level == 0 { 0..0 } else { unsorted.end..rows.end };
        // Within one block, order gains nothing.
        let parts = [lacking, rows.start..unsorted.start];
        let parts = parts.into_iter().filter(|part| part.len() > BLOCK_ROWS);
        self.regrouping.splits.extend(parts.map(|part| Split::new(part, level + 1)));
    }
}
