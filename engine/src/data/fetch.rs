//! The terms that a query is made of.

use std::marker::PhantomData;
use std::ops::Range;
use std::slice;
use std::sync::atomic::Ordering;

use super::column::Column;
use super::{Component, Entity, PAGE_BLOCKS, PAGE_ROWS, World};

/// What a term borrows, in a form that can be checked while compiling.
pub enum Access {
    Read(&'static str),
    Write(&'static str),
    Each(&'static [Access]),
}

impl Access {
    /// Whether something that is written is also used by another term.
    pub(super) const fn aliases(&self, whole: &Access) -> bool {
        match self {
            Self::Read(_) => false,
            Self::Write(path) => whole.uses(path) > 1,
            Self::Each([]) => false,
            Self::Each([first, rest @ ..]) => {
                first.aliases(whole) || Self::Each(rest).aliases(whole)
            }
        }
    }

    const fn uses(&self, path: &str) -> usize {
        match self {
            Self::Read(own) | Self::Write(own) => same(own.as_bytes(), path.as_bytes()) as usize,
            Self::Each([]) => 0,
            Self::Each([first, rest @ ..]) => first.uses(path) + Self::Each(rest).uses(path),
        }
    }
}

const fn same(a: &[u8], b: &[u8]) -> bool {
    let mut at = 0;
    while at < a.len() && at < b.len() && a[at] == b[at] {
        at += 1;
    }
    at == a.len() && at == b.len()
}

/// The workings of [`Fetch`], which nothing outside can name.
pub trait Term {
    const ACCESS: Access;
    /// The columns.
    type State<'w>: Copy + Send + Sync;
    /// Where their values start in one page.
    type Page: Copy;

    /// `None` when nothing can match.
    fn state(world: &World) -> Option<Self::State<'_>>;
    /// The rows of `block` that match. It may include rows that nobody has.
    fn mask(state: Self::State<'_>, block: usize) -> u64;
    fn page(state: Self::State<'_>, page: usize) -> Self::Page;
    /// No page from this one on has a match.
    fn end_page(_state: Self::State<'_>) -> usize {
        usize::MAX
    }
    /// Whether a page can be passed over without reading a mask. `false` is always safe.
    fn lacks_page(_state: Self::State<'_>, _page: usize) -> bool {
        false
    }
    /// How many rows of a page match. `Partial` is always safe.
    fn coverage(_state: Self::State<'_>, _page: usize) -> Coverage {
        Coverage::Partial
    }
    /// Whether every row of a slab matches, and can be reached from its first page. `false` is always safe.
    fn fills_slab(_state: Self::State<'_>, _slab: usize) -> bool {
        false
    }
    /// Notes that the matches in `blocks` are about to be handed out.
    fn stamp(_state: Self::State<'_>, _blocks: Range<usize>, _now: u64) {}
}

/// How many of a page's rows match. Terms together cover the least that any of them does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Coverage {
    Empty,
    Partial,
    Full,
}

impl Coverage {
    #[inline]
    pub(super) fn of(masks: &[u64], page: usize) -> Self {
        let Some(words) = masks.as_chunks::<PAGE_BLOCKS>().0.get(page) else { return Self::Empty };
        match words[0] {
            0 if words.iter().fold(0, |any, word| any | word) == 0 => Self::Empty,
            u64::MAX if words.iter().fold(u64::MAX, |all, word| all & word) == u64::MAX => {
                Self::Full
            }
            _ => Self::Partial,
        }
    }
}

/// What a query asks of each entity: [`Entity`], `&T`, `&mut T`, `Option` of those, [`With`],
/// [`Without`], or a tuple of up to eight.
pub trait Fetch: Term {
    /// What each match gives.
    type Item<'w>;

    /// # Safety
    /// The slot must match, and nothing else may hold what the item borrows mutably.
    #[doc(hidden)]
    unsafe fn item<'w>(page: Self::Page, slot: usize) -> Self::Item<'w>;
}

/// A [`Fetch`] that changes nothing.
pub trait ReadOnly: Fetch + sealed::Reads {}
impl<F: Fetch + sealed::Reads> ReadOnly for F {}

mod sealed {
    pub trait Reads {}
}

/// A [`Fetch`] with no `Option`, whose neighbouring matches come as slices.
pub trait Dense: Fetch {
    /// What each run of matches gives.
    type Slices<'w>;

    /// # Safety
    /// As for `item`, for each of the slots.
    #[doc(hidden)]
    unsafe fn slices<'w>(page: Self::Page, first: usize, len: usize) -> Self::Slices<'w>;
}

/// Matches entities that have a `T`, and gives `()`.
pub struct With<T>(PhantomData<T>);

/// Matches entities that have no `T`, and gives `()`.
pub struct Without<T>(PhantomData<T>);

/// The column of `T`, which AGDF will from now on keep together.
#[inline]
fn queried<T: Component>(world: &World) -> Option<&Column> {
    let column = world.column::<T>()?;
    if column.first_queried.load(Ordering::Relaxed) == Column::NEVER_QUERIED {
        let order = world.regrouping.columns_queried.fetch_add(1, Ordering::Relaxed);
        column.first_queried.store(order, Ordering::Relaxed);
    }
    Some(column)
}

/// What reading a `T` and writing one have in common.
macro_rules! column_term {
    () => {
        type State<'w> = &'w Column;
        type Page = *mut T;

        #[inline]
        fn state(world: &World) -> Option<&Column> {
            queried::<T>(world)
        }
        #[inline]
        fn mask(column: &Column, block: usize) -> u64 {
            column.mask(block)
        }
        #[inline]
        fn end_page(column: &Column) -> usize {
            column.end_page()
        }
        #[inline]
        fn lacks_page(column: &Column, page: usize) -> bool {
            column.page::<T>(page).is_null()
        }
        #[inline]
        fn coverage(column: &Column, page: usize) -> Coverage {
            Coverage::of(&column.present, page)
        }
        #[inline]
        fn fills_slab(column: &Column, slab: usize) -> bool {
            column.fills_slab(slab)
        }
        #[inline]
        fn page(column: &Column, page: usize) -> *mut T {
            column.page(page)
        }
    };
}

impl<T: Component> Term for &T {
    const ACCESS: Access = Access::Read(T::PATH);
    column_term!();
}

impl<T: Component> Term for &mut T {
    const ACCESS: Access = Access::Write(T::PATH);
    column_term!();

    #[inline]
    fn stamp(column: &Column, blocks: Range<usize>, now: u64) {
        column
            .stamps
            .get(blocks)
            .into_iter()
            .flatten()
            .for_each(|it| it.store(now, Ordering::Relaxed));
        // Reading first keeps threads from fighting over the cache line.
        if column.latest.load(Ordering::Relaxed) != now {
            column.latest.store(now, Ordering::Relaxed);
        }
    }
}

impl Term for Entity {
    const ACCESS: Access = Access::Each(&[]);
    type State<'w> = &'w [Entity];
    type Page = *const Entity;

    #[inline]
    fn state(world: &World) -> Option<&[Entity]> {
        Some(&world.rows.owners)
    }
    #[inline]
    fn mask(_: &[Entity], _: usize) -> u64 {
        u64::MAX
    }
    #[inline]
    fn page(owners: &[Entity], page: usize) -> *const Entity {
        owners.as_ptr().wrapping_add(page * PAGE_ROWS)
    }
}

macro_rules! values {
    ($([$($generics:tt)*] $term:ty => $item:ty, $slices:ty, $get:expr, $run:path;)*) => {$(
        impl<$($generics)*> Fetch for $term {
            type Item<'w> = $item;

            #[inline]
            unsafe fn item<'w>(page: Self::Page, slot: usize) -> Self::Item<'w> {
                // SAFETY: a matching slot holds a value, and the caller rules out aliasing.
                unsafe { ($get)(page.add(slot)) }
            }
        }

        impl<$($generics)*> Dense for $term {
            type Slices<'w> = $slices;

            #[inline]
            unsafe fn slices<'w>(page: Self::Page, first: usize, len: usize) -> Self::Slices<'w> {
                // SAFETY: matching slots hold values, and the caller rules out aliasing.
                unsafe { $run(page.add(first), len) }
            }
        }
    )*};
}

values! {
    [T: Component] &T => &'w T, &'w [T], |at: *mut T| &*at, slice::from_raw_parts;
    [T: Component] &mut T => &'w mut T, &'w mut [T], |at: *mut T| &mut *at, slice::from_raw_parts_mut;
    [] Entity => Entity, &'w [Entity], |at: *const Entity| *at, slice::from_raw_parts;
}

impl<T> sealed::Reads for &T {}
impl sealed::Reads for Entity {}
impl<F: sealed::Reads> sealed::Reads for Option<F> {}

macro_rules! filters {
    ($($name:ident flips $flip:expr;)*) => {$(
        impl<T: Component> Term for $name<T> {
            const ACCESS: Access = Access::Each(&[]);
            type State<'w> = Option<&'w Column>;
            type Page = ();

            #[inline]
            fn state(world: &World) -> Option<Option<&Column>> {
                Some(queried::<T>(world))
            }
            #[inline]
            fn mask(column: Option<&Column>, block: usize) -> u64 {
                column.map_or(0, |column| column.mask(block)) ^ $flip
            }
            fn page(_: Option<&Column>, _: usize) {}
        }

        impl<T: Component> Fetch for $name<T> {
            type Item<'w> = ();
            unsafe fn item<'w>((): (), _: usize) -> Self::Item<'w> {}
        }

        impl<T: Component> Dense for $name<T> {
            type Slices<'w> = ();
            unsafe fn slices<'w>((): (), _: usize, _: usize) -> Self::Slices<'w> {}
        }

        impl<T> sealed::Reads for $name<T> {}
    )*};
}

filters! {
    With flips 0;
    Without flips u64::MAX;
}

impl<F: Term> Term for Option<F> {
    const ACCESS: Access = F::ACCESS;
    type State<'w> = Option<F::State<'w>>;
    type Page = Option<(F::Page, [u64; PAGE_BLOCKS])>;

    #[inline]
    fn state(world: &World) -> Option<Self::State<'_>> {
        Some(F::state(world))
    }
    #[inline]
    fn mask(_: Self::State<'_>, _: usize) -> u64 {
        u64::MAX
    }
    #[inline]
    fn page(state: Self::State<'_>, page: usize) -> Self::Page {
        let state = state?;
        let masks = std::array::from_fn(|block| F::mask(state, page * PAGE_BLOCKS + block));
        Some((F::page(state, page), masks))
    }
    #[inline]
    fn stamp(state: Self::State<'_>, blocks: Range<usize>, now: u64) {
        if let Some(state) = state {
            blocks
                .filter(|block| F::mask(state, *block) != 0)
                .for_each(|block| F::stamp(state, block..block + 1, now));
        }
    }
}

impl<F: Fetch> Fetch for Option<F> {
    type Item<'w> = Option<F::Item<'w>>;

    #[inline]
    unsafe fn item<'w>(page: Self::Page, slot: usize) -> Self::Item<'w> {
        let (page, masks) = page.as_ref()?;
        let matches = masks[slot / super::BLOCK_ROWS] & super::bit_of(slot) != 0;
        // SAFETY: the slot matches `F`, and the caller rules out aliasing.
        matches.then(|| unsafe { F::item(*page, slot) })
    }
}

macro_rules! tuples {
    ($(($($term:ident $at:tt)*))*) => {$(
        impl<$($term: Term),*> Term for ($($term,)*) {
            const ACCESS: Access = Access::Each(&[$($term::ACCESS),*]);
            type State<'w> = ($($term::State<'w>,)*);
            type Page = ($($term::Page,)*);

            #[inline]
            fn state(world: &World) -> Option<Self::State<'_>> {
                Some(($($term::state(world)?,)*))
            }
            #[inline]
            fn mask(state: Self::State<'_>, block: usize) -> u64 {
                $($term::mask(state.$at, block))&*
            }
            #[inline]
            fn page(state: Self::State<'_>, page: usize) -> Self::Page {
                ($($term::page(state.$at, page),)*)
            }
            #[inline]
            fn end_page(state: Self::State<'_>) -> usize {
                usize::MAX$(.min($term::end_page(state.$at)))*
            }
            #[inline]
            fn lacks_page(state: Self::State<'_>, page: usize) -> bool {
                $($term::lacks_page(state.$at, page))||*
            }

            #[inline]
            fn coverage(state: Self::State<'_>, page: usize) -> Coverage {
                Coverage::Full$(.min($term::coverage(state.$at, page)))*
            }
            #[inline]
            fn fills_slab(state: Self::State<'_>, slab: usize) -> bool {
                $($term::fills_slab(state.$at, slab))&&*
            }

            #[inline]
            fn stamp(state: Self::State<'_>, blocks: Range<usize>, now: u64) {
                $($term::stamp(state.$at, blocks.clone(), now);)*
            }
        }

        impl<$($term: Fetch),*> Fetch for ($($term,)*) {
            type Item<'w> = ($($term::Item<'w>,)*);

            #[inline]
            unsafe fn item<'w>(page: Self::Page, slot: usize) -> Self::Item<'w> {
                // SAFETY: a slot that matches the tuple matches each term.
                unsafe { ($($term::item(page.$at, slot),)*) }
            }
        }

        impl<$($term: Dense),*> Dense for ($($term,)*) {
            type Slices<'w> = ($($term::Slices<'w>,)*);

            #[inline]
            unsafe fn slices<'w>(page: Self::Page, first: usize, len: usize) -> Self::Slices<'w> {
                // SAFETY: slots that match the tuple match each term.
                unsafe { ($($term::slices(page.$at, first, len),)*) }
            }
        }

        impl<$($term: sealed::Reads),*> sealed::Reads for ($($term,)*) {}
    )*};
}

tuples! {
    (A 0)
    (A 0 B 1)
    (A 0 B 1 C 2)
    (A 0 B 1 C 2 D 3)
    (A 0 B 1 C 2 D 3 E 4)
    (A 0 B 1 C 2 D 3 E 4 F 5)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7)
}
