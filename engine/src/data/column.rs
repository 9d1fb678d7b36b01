//! One component type's pages.

use std::any::TypeId;
use std::ptr;
use std::sync::atomic::{AtomicU64, Ordering};

use super::bundle::Part;
use super::pages::Pages;
use super::panics::HeldPanic;
use super::{BLOCK_ROWS, Component, Domain, PAGE_BLOCKS, PAGE_ROWS, SLAB_BLOCKS, bit_of, set_bits};

/// Where a row's bit is set, its page is allocated and holds a value of the column's type.
pub struct Column {
    pub(super) type_id: TypeId,
    pub(super) path: &'static str,
    pub(super) domain: Domain,
    /// One word a block, for every page that has ever been allocated.
    pub(super) present: Vec<u64>,
    /// When each block was last written, added to or removed from.
    pub(super) stamps: Vec<AtomicU64>,
    /// The latest of `stamps`.
    pub(super) latest: AtomicU64,
    /// When a query first asked for the column, which is the order in which AGDF sorts by them.
    pub(super) first_queried: AtomicU64,
    pages: Pages,
    value_size: usize,
    drop_value: Option<unsafe fn(*mut u8)>,
    copy_value: unsafe fn(*const u8) -> Part,
}

// SAFETY: the pages are owned, and hold only components, which are `Send`.
unsafe impl Send for Column {}
// SAFETY: components are `Sync`, and values are written only while the world is borrowed mutably.
unsafe impl Sync for Column {}

/// A column's tables, held by value so that a loop need not read them again.
#[derive(Clone, Copy, Default)]
pub(super) struct Lookup<'a> {
    present: &'a [u64],
    pages: &'a [*mut u8],
}

// SAFETY: it is a borrow of a column, which is `Sync`.
unsafe impl Send for Lookup<'_> {}
// SAFETY: likewise.
unsafe impl Sync for Lookup<'_> {}

impl Lookup<'_> {
    /// The value in `row`, if there is one. `T` is the column's type.
    #[inline]
    pub fn find<T>(self, row: usize) -> Option<ptr::NonNull<T>> {
        if self.present.get(row / BLOCK_ROWS)? & bit_of(row) == 0 {
            return None;
        }
        // SAFETY: a set bit means that the page is there, and the slot lies inside it.
        Some(unsafe {
            let page = *self.pages.get_unchecked(row / PAGE_ROWS);
            ptr::NonNull::new_unchecked(page.cast::<T>().add(row % PAGE_ROWS))
        })
    }
}

impl Column {
    pub(super) const NEVER_QUERIED: u64 = u64::MAX;

    pub(super) fn new<T: Component>() -> Self {
        // SAFETY: it is called only on a value of the column's type, which is then forgotten.
        let drop_value = |value: *mut u8| unsafe { value.cast::<T>().drop_in_place() };
        Self {
            type_id: TypeId::of::<T>(),
            path: T::PATH,
            domain: T::DOMAIN,
            present: Vec::new(),
            stamps: Vec::new(),
            latest: AtomicU64::new(0),
            first_queried: AtomicU64::new(Self::NEVER_QUERIED),
            pages: Pages::new::<T>(),
            value_size: size_of::<T>(),
            drop_value: std::mem::needs_drop::<T>().then_some(drop_value),
            // SAFETY: it is called only on a value of the column's type.
            copy_value: |value| Part::new(unsafe { &*value.cast::<T>() }.clone()),
        }
    }

    #[inline]
    pub(super) fn mask(&self, block: usize) -> u64 {
        self.present.get(block).copied().unwrap_or(0)
    }

    #[inline]
    pub(super) fn has(&self, row: usize) -> bool {
        self.mask(row / BLOCK_ROWS) & bit_of(row) != 0
    }

    /// The first page past all that are allocated.
    #[inline]
    pub(super) fn end_page(&self) -> usize {
        self.pages.starts().len()
    }

    /// Whether a slab's pages lie end to end, with a value in every row.
    #[inline]
    pub(super) fn fills_slab(&self, slab: usize) -> bool {
        let masks = self.present.as_chunks::<SLAB_BLOCKS>().0.get(slab);
        masks
            .filter(|masks| masks[0] == u64::MAX && self.pages.is_slab(slab))
            .is_some_and(|masks| masks.iter().fold(u64::MAX, |all, word| all & word) == u64::MAX)
    }

    /// The start of a page, which is null unless it is allocated.
    #[inline]
    pub(super) fn page<T>(&self, page: usize) -> *mut T {
        self.pages.starts().get(page).map_or(ptr::null_mut(), |start| start.cast())
    }

    /// The value in `row`, if there is one. `T` is the column's type.
    #[inline]
    pub(super) fn find<T>(&self, row: usize) -> Option<*mut T> {
        self.lookup().find(row).map(ptr::NonNull::as_ptr)
    }

    #[inline]
    pub(super) fn lookup(&self) -> Lookup<'_> {
        Lookup { present: &self.present, pages: self.pages.starts() }
    }

    #[inline]
    pub(super) fn stamp(&self, block: usize, now: u64) {
        if let Some(stamp) = self.stamps.get(block) {
            stamp.store(now, Ordering::Relaxed);
        }
    }

    #[inline]
    pub(super) fn touch(&self, row: usize, now: u64) {
        self.stamp(row / BLOCK_ROWS, now);
        self.latest.store(now, Ordering::Relaxed);
    }

    /// The mask of the row's block, which is stamped. `latest` is left to the caller, to set once.
    ///
    /// # Safety
    /// The row's page must be allocated.
    #[inline]
    unsafe fn mask_to_change(&mut self, row: usize, now: u64) -> &mut u64 {
        // SAFETY: both have a word for each block of an allocated page.
        unsafe {
            *self.stamps.get_unchecked_mut(row / BLOCK_ROWS).get_mut() = now;
            self.present.get_unchecked_mut(row / BLOCK_ROWS)
        }
    }

    /// Puts `value` in `row`, and returns the one that was there.
    ///
    /// # Safety
    /// `T` must be the column's type.
    #[inline]
    pub(super) unsafe fn put<T>(&mut self, row: usize, value: T, now: u64) -> Option<T> {
        let slot = self.allocated(row / PAGE_ROWS).cast::<T>().wrapping_add(row % PAGE_ROWS);
        // SAFETY: the row's page has just been allocated.
        let mask = unsafe { self.mask_to_change(row, now) };
        let was_present = *mask & bit_of(row) != 0;
        *mask |= bit_of(row);
        // SAFETY: the slot lies in an allocated page of `T`s, and is read only if it held one.
        unsafe {
            let old = was_present.then(|| slot.read());
            slot.write(value);
            old
        }
    }

    /// Takes the value out of `row`.
    ///
    /// # Safety
    /// `T` must be the column's type.
    #[inline]
    pub(super) unsafe fn take<T>(&mut self, row: usize, now: u64) -> Option<T> {
        let slot = self.find::<T>(row)?;
        // SAFETY: the row holds a value, so its page is allocated.
        *unsafe { self.mask_to_change(row, now) } &= !bit_of(row);
        // SAFETY: the slot held a `T`, and with its bit cleared nothing reads it again.
        Some(unsafe { slot.read() })
    }

    #[inline]
    pub(super) fn clear(&mut self, row: usize, now: u64, panic: &mut HeldPanic) {
        if !self.has(row) {
            return;
        }
        self.present[row / BLOCK_ROWS] &= !bit_of(row);
        self.touch(row, now);
        if let Some(drop_value) = self.drop_value {
            // SAFETY: the slot held a value, and with its bit cleared nothing reads it again.
            panic.catch(|| unsafe { drop_value(self.slot(row)) });
        }
    }

    /// Empties these rows of a block.
    #[inline]
    pub(super) fn clear_all(&mut self, block: usize, rows: u64, now: u64, panic: &mut HeldPanic) {
        let held = self.mask(block) & rows;
        if self.drop_value.is_some() {
            set_bits(held).for_each(|bit| self.clear(block * BLOCK_ROWS + bit, now, panic));
        } else if held != 0 {
            self.present[block] &= !held;
            self.touch(block * BLOCK_ROWS, now);
        }
    }

    /// Where a block's values start. Its page is allocated if need be.
    #[inline]
    pub(super) fn block_start(&mut self, block: usize) -> *mut u8 {
        self.allocated(block / PAGE_BLOCKS);
        self.slot(block * BLOCK_ROWS)
    }

    /// Notes that values have been written to these rows of a block.
    ///
    /// # Safety
    /// Each of the rows must hold a value of the column's type that nothing else owns.
    #[inline]
    pub(super) unsafe fn fill(&mut self, block: usize, rows: u64, now: u64) {
        self.present[block] |= rows;
        self.touch(block * BLOCK_ROWS, now);
    }

    pub(super) fn reserve(&mut self, pages: std::ops::Range<usize>) {
        self.pages.reserve(pages);
        self.fit_masks();
    }

    pub(super) fn copy(&self, row: usize) -> Option<Part> {
        // SAFETY: the row holds a value of the column's type.
        self.has(row).then(|| unsafe { (self.copy_value)(self.slot(row)) })
    }

    /// Exchanges two different rows, either of which may be empty.
    pub(super) fn swap(&mut self, a: usize, b: usize, now: u64) {
        let (from, to) = match (self.has(a), self.has(b)) {
            (false, false) => return,
            (true, _) => (a, b),
            (false, true) => (b, a),
        };
        if self.has(to) {
            // SAFETY: both slots hold values, and different rows do not overlap.
            unsafe { ptr::swap_nonoverlapping(self.slot(from), self.slot(to), self.value_size) };
        } else {
            self.allocated(to / PAGE_ROWS);
            // SAFETY: both pages are allocated, and the bits move with the value.
            unsafe { ptr::copy_nonoverlapping(self.slot(from), self.slot(to), self.value_size) };
            self.present[from / BLOCK_ROWS] ^= bit_of(from);
            self.present[to / BLOCK_ROWS] ^= bit_of(to);
        }
        self.touch(a, now);
        self.touch(b, now);
    }

    /// Frees the pages that hold nothing, and counts them.
    pub(super) fn free_empty_pages(&mut self) -> usize {
        let (before, masks) = (self.pages.count(), self.present.as_chunks::<PAGE_BLOCKS>().0);
        self.pages.free(|page| masks[page] == [0; _]);
        before - self.pages.count()
    }

    pub(super) fn page_count(&self) -> usize {
        self.pages.count()
    }

    pub(super) fn bytes(&self) -> usize {
        self.pages.bytes() + 2 * size_of_val(self.present.as_slice())
    }

    #[inline]
    fn slot(&self, row: usize) -> *mut u8 {
        self.page::<u8>(row / PAGE_ROWS).wrapping_add(row % PAGE_ROWS * self.value_size)
    }

    #[inline]
    fn allocated(&mut self, page: usize) -> *mut u8 {
        let start = self.page::<u8>(page);
        if start.is_null() { self.allocate(page) } else { start }
    }

    #[cold]
    fn allocate(&mut self, page: usize) -> *mut u8 {
        self.pages.add(page);
        self.fit_masks();
        self.page(page)
    }

    fn fit_masks(&mut self) {
        let blocks = self.present.len().max(self.end_page() * PAGE_BLOCKS);
        self.present.resize(blocks, 0);
        self.stamps.resize_with(blocks, AtomicU64::default);
    }
}

impl Drop for Column {
    fn drop(&mut self) {
        let mut panic = HeldPanic::default();
        for block in 0..self.present.len() {
            self.clear_all(block, u64::MAX, 0, &mut panic);
        }
        // Stop drops a game's world, and that must not end an editor that holds unsaved work.
        panic.dismiss();
    }
}
