//! Walking the matches of a query: one by one, as slices, or across threads.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use super::fetch::Coverage;

use super::{
    BLOCK_ROWS, Block, Checkpoint, Component, Dense, Entity, Fetch, PAGE_BLOCKS, SLAB_BLOCKS,
    World, set_bits, with_wide_vectors,
};

/// With fewer pages than this, starting threads costs more than it saves.
const PARALLEL_PAGES: usize = 8;

/// The entities that match `F`, in no particular order. `for_each` is faster than a `for` loop.
pub struct Query<'w, F: Fetch> {
    world: &'w World,
    matcher: Option<Matcher<'w, F>>,
    /// The blocks that have not been begun.
    blocks: Range<usize>,
    /// The block that `next` is in: its page, its first slot, and its matches still to come.
    begun: Option<(F::Page, usize, u64)>,
}

struct Matcher<'w, F: Fetch> {
    state: F::State<'w>,
    alive: &'w [u64],
    /// Only blocks stamped later than this match.
    changed: Option<(&'w [AtomicU64], u64)>,
    now: u64,
}

impl<F: Fetch> Matcher<'_, F> {
    /// The matches in `block`, which count as changed if `F` writes.
    #[inline]
    fn claim(&self, block: usize) -> u64 {
        if let Some((stamps, since)) = self.changed
            && stamps.get(block).is_none_or(|stamp| stamp.load(Ordering::Relaxed) <= since)
        {
            return 0;
        }
        let mask = self.alive[block] & F::mask(self.state, block);
        if mask != 0 {
            F::stamp(self.state, block..block + 1, self.now);
        }
        mask
    }

    /// The matches in `blocks`, if those are a whole page. A full one counts as changed if `F` writes.
    #[inline]
    fn claim_page(&self, blocks: Range<usize>) -> Coverage {
        if blocks.len() < PAGE_BLOCKS || self.changed.is_some() {
            return Coverage::Partial;
        }
        // Only a term with a value in every row says `Full`, so those rows are alive.
        let coverage = F::coverage(self.state, blocks.start / PAGE_BLOCKS);
        if coverage == Coverage::Full {
            F::stamp(self.state, blocks, self.now);
        }
        coverage
    }

    /// Whether `blocks` begin with a slab in which all match. Then it counts as changed if `F` writes.
    #[inline]
    fn claim_slab(&self, blocks: &Range<usize>) -> bool {
        let is_full = blocks.start.is_multiple_of(SLAB_BLOCKS)
            && blocks.len() >= SLAB_BLOCKS
            && self.changed.is_none()
            && F::fills_slab(self.state, blocks.start / SLAB_BLOCKS);
        if is_full {
            F::stamp(self.state, blocks.start..blocks.start + SLAB_BLOCKS, self.now);
        }
        is_full
    }

    /// Visits the matches in `blocks` as runs of slots, each within one page or one slab.
    #[inline]
    fn runs(&self, mut blocks: Range<usize>, mut visit: impl FnMut(F::Page, Run)) {
        while !blocks.is_empty() {
            let mut pages = blocks.start / PAGE_BLOCKS..blocks.end.div_ceil(PAGE_BLOCKS);
            let Some(index) = pages.find(|page| !F::lacks_page(self.state, *page)) else { return };
            blocks.start = blocks.start.max(index * PAGE_BLOCKS);
            let page = F::page(self.state, index);
            if self.claim_slab(&blocks) {
                visit(page, Run::Full(0..SLAB_BLOCKS * BLOCK_ROWS));
                blocks.start += SLAB_BLOCKS;
                continue;
            }
            let end = blocks.end.min((index + 1) * PAGE_BLOCKS);
            let mut full = 0..0;
            let partial = match self.claim_page(blocks.start..end) {
                Coverage::Empty => 0..0,
                Coverage::Partial => blocks.start..end,
                Coverage::Full => {
                    full = 0..PAGE_BLOCKS * BLOCK_ROWS;
                    0..0
                }
            };
            for block in partial {
                let (first, mask) = (block % PAGE_BLOCKS * BLOCK_ROWS, self.claim(block));
                if mask == u64::MAX {
                    full = if full.is_empty() { first } else { full.start }..first + BLOCK_ROWS;
                    continue;
                }
                if !full.is_empty() {
                    visit(page, Run::Full(std::mem::take(&mut full)));
                }
                if mask != 0 {
                    visit(page, Run::Scattered { first, mask });
                }
            }
            if !full.is_empty() {
                visit(page, Run::Full(full));
            }
            blocks.start = end;
        }
    }
}

enum Run {
    Full(Range<usize>),
    Scattered { first: usize, mask: u64 },
}

impl Run {
    #[inline]
    fn each_slot(self, mut visit: impl FnMut(usize)) {
        match self {
            Self::Full(slots) => slots.for_each(visit),
            Self::Scattered { first, mask } => set_bits(mask).for_each(|bit| visit(first + bit)),
        }
    }

    #[inline]
    fn each_range(self, mut visit: impl FnMut(usize, usize)) {
        match self {
            Self::Full(slots) => visit(slots.start, slots.len()),
            Self::Scattered { first, mut mask } => {
                while mask != 0 {
                    let start = mask.trailing_zeros();
                    visit(first + start as usize, (mask >> start).trailing_ones() as usize);
                    mask &= mask.wrapping_add(1 << start);
                }
            }
        }
    }
}

impl<'w, F: Fetch> Query<'w, F> {
    /// # Safety
    /// Unless `F` only reads, nothing else may use the world while the query or its items live.
    #[inline]
    pub(super) unsafe fn new(world: &'w World) -> Self {
        const {
            assert!(
                !F::ACCESS.aliases(&F::ACCESS),
                "the query uses a component that it also changes"
            )
        };
        let (alive, now) = (world.rows.alive.as_slice(), world.now());
        let state = F::state(world);
        let blocks = 0..alive.len().min(state.map_or(0, F::end_page).saturating_mul(PAGE_BLOCKS));
        let matcher = state.map(|state| Matcher { state, alive, changed: None, now });
        Self { world, matcher, blocks, begun: None }
    }

    /// Leaves out most entities whose `T` has not changed since `since`. Changes are tracked for
    /// 64 neighbours at a time, so some of those still come.
    #[must_use]
    pub fn changed<T: Component>(mut self, since: Checkpoint) -> Self {
        let column = self.world.column::<T>().filter(|_| self.world.has_changed::<T>(since));
        match (&mut self.matcher, column) {
            (Some(matcher), Some(column)) => {
                matcher.changed = Some((&column.stamps, self.world.tick_of(since)));
            }
            _ => self.matcher = None,
        }
        self
    }

    pub(crate) fn within(mut self, Block(block): Block) -> Self {
        self.blocks = self.blocks.start.max(block)..self.blocks.end.min(block + 1);
        self
    }

    /// The entities of `block` that do not match.
    pub(crate) fn others_in(
        self,
        Block(block): Block,
    ) -> impl Iterator<Item = Entity> + use<'w, F> {
        let rows = &self.world.rows;
        let alive = rows.alive.get(block).copied().unwrap_or(0);
        let matches = self.matcher.filter(|_| alive != 0).map_or(0, |matcher| matcher.claim(block));
        set_bits(alive & !matches).map(move |bit| rows.owners[block * BLOCK_ROWS + bit])
    }

    /// Visits the matches as runs of neighbours, for vector code.
    #[inline]
    pub fn for_each_slice(self, mut visit: impl FnMut(F::Slices<'w>))
    where
        F: Dense,
    {
        self.each_run(|page, run| {
            with_wide_vectors(|| {
                // SAFETY: the slots match, and each is handed out once.
                run.each_range(|first, len| visit(unsafe { F::slices(page, first, len) }));
            });
        });
    }

    /// Visits the matches on several threads, if there are enough of them.
    pub fn par_for_each(mut self, visit: impl Fn(F::Item<'w>) + Send + Sync) {
        let blocks = std::mem::take(&mut self.blocks);
        let visit_run = |page, run: Run| {
            // SAFETY: the slots match, and each page goes to one thread.
            run.each_slot(|slot| visit(unsafe { F::item(page, slot) }));
        };
        match &self.matcher {
            Some(matcher) if blocks.len() < PARALLEL_PAGES * PAGE_BLOCKS => {
                matcher.runs(blocks, visit_run);
            }
            Some(matcher) => {
                let pages = blocks.start / PAGE_BLOCKS..blocks.end.div_ceil(PAGE_BLOCKS);
                pages.into_par_iter().with_min_len(PARALLEL_PAGES / 2).for_each(|page| {
                    let end = blocks.end.min((page + 1) * PAGE_BLOCKS);
                    matcher.runs(blocks.start.max(page * PAGE_BLOCKS)..end, visit_run);
                });
            }
            None => {}
        }
        self.each_run(visit_run);
    }

    #[inline]
    fn each_run(self, mut visit: impl FnMut(F::Page, Run)) {
        if let Some((page, first, mask)) = self.begun {
            visit(page, Run::Scattered { first, mask });
        }
        if let Some(matcher) = self.matcher {
            matcher.runs(self.blocks, visit);
        }
    }
}

impl<'w, F: Fetch> Iterator for Query<'w, F> {
    type Item = F::Item<'w>;

    #[inline]
    fn next(&mut self) -> Option<F::Item<'w>> {
        loop {
            if let Some((page, first, mask @ 1..)) = &mut self.begun {
                let slot = *first + mask.trailing_zeros() as usize;
                *mask &= *mask - 1;
                // SAFETY: the slot matches, and with its bit cleared it is handed out once.
                return Some(unsafe { F::item(*page, slot) });
            }
            let matcher = self.matcher.as_ref()?;
            let claim = |block| Some((block, matcher.claim(block))).filter(|(_, mask)| *mask != 0);
            let (block, mask) = self.blocks.find_map(claim)?;
            let page = F::page(matcher.state, block / PAGE_BLOCKS);
            self.begun = Some((page, block % PAGE_BLOCKS * BLOCK_ROWS, mask));
        }
    }

    #[inline]
    fn for_each<V: FnMut(F::Item<'w>)>(self, mut visit: V) {
        // SAFETY: the slots match, and each is handed out once.
        self.each_run(|page, run| run.each_slot(|slot| visit(unsafe { F::item(page, slot) })));
    }
}
