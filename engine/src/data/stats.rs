//! The world's layout, in figures.

use super::column::Column;
use super::{Domain, PAGE_BLOCKS, PAGE_ROWS, World};

/// One component type's pages.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ComponentStats {
    /// The type's name.
    pub name: &'static str,
    /// Its domain.
    pub domain: Domain,
    /// How many entities have it.
    pub count: usize,
    /// Its allocated pages.
    pub pages: usize,
    /// The memory of those pages and their masks.
    pub bytes: usize,
    /// The values in each page, in order.
    pub occupancy: Vec<u32>,
}

/// A world's layout, and what AGDF has done to it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WorldStats {
    /// How many entities there are.
    pub entities: usize,
    /// The values that a page has room for.
    pub page_rows: usize,
    /// Sorted by domain, then by name.
    pub components: Vec<ComponentStats>,
    /// Exchanges of two rows so far.
    pub rows_moved: u64,
    /// Empty pages freed so far.
    pub pages_freed: u64,
    /// The component that entities are being grouped by now.
    pub regrouping_by: Option<&'static str>,
}

impl World {
    /// Counts the pages and what they hold.
    pub fn stats(&self) -> WorldStats {
        let name = |column: &Column| column.path.rsplit("::").next().unwrap_or_default();
        let describe = |column: &Column| {
            let in_page = |masks: &[u64]| masks.iter().map(|mask| mask.count_ones()).sum();
            let occupancy: Vec<u32> = column.present.chunks(PAGE_BLOCKS).map(in_page).collect();
            ComponentStats {
                name: name(column),
                domain: column.domain,
                count: occupancy.iter().sum::<u32>() as usize,
                pages: column.page_count(),
                bytes: column.bytes(),
                occupancy,
            }
        };
        let mut components: Vec<_> = self.columns.iter().map(describe).collect();
        components.sort_by_key(|component| (component.domain, component.name));
        WorldStats {
            entities: self.len(),
            page_rows: PAGE_ROWS,
            components,
            rows_moved: self.regrouping.rows_moved,
            pages_freed: self.regrouping.pages_freed,
            regrouping_by: self.regrouping_by().map(name),
        }
    }
}
