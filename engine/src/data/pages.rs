//! The memory of one column: pages, which lie end to end in slabs where there are many.
//!
//! A CPU reads ahead only through memory with no gaps, so a loop over lone pages is a fifth slower.

use std::alloc::{self, Layout};
use std::ops::Range;
use std::ptr;

use super::{PAGE_ROWS, SLAB_PAGES};

/// Aligns a page, so that no vector load straddles two lines.
#[repr(align(64))]
struct CacheLine;

/// It never reads or drops a value.
pub(super) struct Pages {
    /// Null where a page is not allocated.
    starts: Vec<*mut u8>,
    /// For each `SLAB_PAGES` of them, whether they are one allocation.
    is_slab: Vec<bool>,
    page_bytes: usize,
    page_layout: Layout,
    slab_layout: Layout,
}

impl Pages {
    pub fn new<T>() -> Self {
        Self {
            starts: Vec::new(),
            is_slab: Vec::new(),
            page_bytes: size_of::<[T; PAGE_ROWS]>(),
            // The extra byte keeps the pages of a marker from being empty allocations.
            page_layout: Layout::new::<([T; PAGE_ROWS], u8, CacheLine)>(),
            slab_layout: Layout::new::<([[T; PAGE_ROWS]; SLAB_PAGES], u8, CacheLine)>(),
        }
    }

    /// Where each page starts. Past the end, and where it is null, none is allocated.
    #[inline]
    pub fn starts(&self) -> &[*mut u8] {
        &self.starts
    }

    #[inline]
    pub fn is_slab(&self, slab: usize) -> bool {
        self.is_slab.get(slab) == Some(&true)
    }

    pub fn count(&self) -> usize {
        self.starts.iter().filter(|start| !start.is_null()).count()
    }

    pub fn bytes(&self) -> usize {
        self.count() * self.page_layout.size()
    }

    /// Allocates a page. A column that has filled one slab's worth is taken to need the next.
    pub fn add(&mut self, page: usize) {
        let before = page.checked_sub(SLAB_PAGES).and_then(|first| self.starts.get(first..page));
        let is_growing = before.is_some_and(|before| !before.contains(&ptr::null_mut()));
        self.allocate(page, if is_growing { SLAB_PAGES } else { 1 });
    }

    /// Allocates those of `pages` that are not there.
    pub fn reserve(&mut self, pages: Range<usize>) {
        for page in pages.clone() {
            self.allocate(page, pages.end - page);
        }
    }

    /// `wanted` counts `page` and those that will follow it.
    fn allocate(&mut self, page: usize, wanted: usize) {
        let is_free = |page: usize| self.starts.get(page).is_none_or(|start| start.is_null());
        if !is_free(page) {
            return;
        }
        let is_slab = wanted >= SLAB_PAGES
            && page.is_multiple_of(SLAB_PAGES)
            && (page..page + SLAB_PAGES).all(is_free);
        let (count, layout) =
            if is_slab { (SLAB_PAGES, self.slab_layout) } else { (1, self.page_layout) };
        self.starts.resize(self.starts.len().max(page + count), ptr::null_mut());
        self.is_slab.resize(self.starts.len().div_ceil(SLAB_PAGES), false);
        self.is_slab[page / SLAB_PAGES] = is_slab;
        let first = allocation(layout);
        for (at, start) in self.starts[page..][..count].iter_mut().enumerate() {
            *start = first.wrapping_add(at * self.page_bytes);
        }
    }

    /// Frees the pages that are empty. The others of their slab move to allocations of their own.
    pub fn free(&mut self, is_empty: impl Fn(usize) -> bool) {
        for (slab, starts) in self.starts.chunks_mut(SLAB_PAGES).enumerate() {
            let pages = slab * SLAB_PAGES..slab * SLAB_PAGES + starts.len();
            if !self.is_slab[slab] {
                for (_, start) in pages.zip(starts).filter(|it| is_empty(it.0) && !it.1.is_null()) {
                    // SAFETY: a page outside a slab was allocated with this layout.
                    unsafe { alloc::dealloc(std::mem::take(start), self.page_layout) };
                }
            } else if pages.clone().any(&is_empty) {
                let whole = starts[0];
                for (page, start) in pages.zip(starts) {
                    let old = std::mem::take(start);
                    if !is_empty(page) {
                        *start = allocation(self.page_layout);
                        // SAFETY: each has room for a page, and the new one overlaps nothing.
                        unsafe { ptr::copy_nonoverlapping(old, *start, self.page_bytes) };
                    }
                }
                self.is_slab[slab] = false;
                // SAFETY: a slab's first page starts an allocation of this layout.
                unsafe { alloc::dealloc(whole, self.slab_layout) };
            }
        }
        let last = self.starts.iter().rposition(|start| !start.is_null());
        self.starts.truncate(last.map_or(0, |last| last + 1));
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        self.free(|_| true);
    }
}

fn allocation(layout: Layout) -> *mut u8 {
    // SAFETY: neither layout's size is ever zero.
    let start = unsafe { alloc::alloc(layout) };
    if start.is_null() {
        alloc::handle_alloc_error(layout);
    }
    start
}
