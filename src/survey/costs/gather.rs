//! Sixty sheets of smoke are one cost, and so is a heap of bodies.

use khora_engine::assets::Bounds;
use khora_engine::data::{Entity, World};
use rustc_hash::FxHashMap;

use super::estimate::{Share, Sort};

/// A member that has more than this share of its group's time is listed by itself.
const MOST_OF_A_GROUP: f32 = 0.6;
/// Things are together when no farther apart than this share of their size.
const NEAR: f32 = 0.5;
/// A thing is tried against so many of the latest clumps.
const CLUMPS_TRIED: usize = 128;

/// What would be left out as one.
pub(super) struct Gathered {
    /// Each with all below it; the dearest first.
    pub roots: Vec<Entity>,
    /// Those among them that do the work.
    pub members: Vec<Entity>,
    pub share: Share,
}

impl Gathered {
    fn take_in(&mut self, other: Self) {
        self.share.add(&other.share);
        self.members.extend(other.members);
        self.roots.extend(other.roots);
    }
}

/// The dearest first.
pub(super) fn gather(world: &World, shares: &[(Entity, Share)]) -> Vec<Gathered> {
    let mut groups = by_parents(world, shares);
    dearest_first(&mut groups);
    let (mut clumps, mut alone) = (Vec::<Gathered>::new(), Vec::new());
    for group in groups {
        if !matches!(group.share.sort, Sort::SeeThrough | Sort::Body) || group.share.count > 1 {
            alone.push(group);
            continue;
        }
        let (mut clump, parent) = (group, |it: &Gathered| world.parent(it.roots[0]));
        // It may be what joins several.
        for at in (clumps.len().saturating_sub(CLUMPS_TRIED)..clumps.len()).rev() {
            let other = &clumps[at];
            if (other.share.sort, parent(other)) == (clump.share.sort, parent(&clump))
                && are_near(other.share.bounds, clump.share.bounds)
            {
                let mut earlier = clumps.remove(at);
                earlier.take_in(clump);
                clump = earlier;
            }
        }
        clumps.push(clump);
    }
    alone.append(&mut clumps);
    dearest_first(&mut alone);
    alone
}

fn dearest_first(all: &mut [Gathered]) {
    all.sort_by(|a, b| {
        b.share.total_ms().total_cmp(&a.share.total_ms()).then(a.roots.cmp(&b.roots))
    });
}

fn are_near(a: Bounds, b: Bounds) -> bool {
    let gap = (a.min - b.max).max(b.min - a.max).max_element();
    gap <= NEAR * a.size().max_element().min(b.size().max_element())
}

/// A parent stands for all below it if those are of one sort, and none of them stands out.
fn by_parents(world: &World, shares: &[(Entity, Share)]) -> Vec<Gathered> {
    #[derive(Clone, Copy)]
    struct Below {
        /// Unless they differ.
        sort: Option<Sort>,
        count: usize,
        total_ms: f32,
        most_ms: f32,
    }
    let mut below = FxHashMap::<Entity, Below>::default();
    for (entity, share) in shares {
        let (sort, ms) = (Some(share.sort).filter(|it| *it != Sort::Light), share.total_ms());
        for above in world.lineage(*entity) {
            let all =
                below.entry(above).or_insert(Below { sort, count: 0, total_ms: 0.0, most_ms: 0.0 });
            all.sort = all.sort.filter(|it| Some(*it) == sort);
            (all.count, all.total_ms, all.most_ms) =
                (all.count + 1, all.total_ms + ms, all.most_ms.max(ms));
        }
    }
    let mut groups = FxHashMap::<Entity, Gathered>::default();
    for &(entity, share) in shares {
        let is_even = |it: &Below| it.sort.is_some() && it.most_ms <= MOST_OF_A_GROUP * it.total_ms;
        let mut root = entity;
        for above in world.lineage(entity) {
            if is_even(&below[&above]) && below[&above].count > below[&root].count {
                root = above;
            }
        }
        let own = Gathered { roots: Vec::new(), members: vec![entity], share };
        match groups.get_mut(&root) {
            Some(group) => group.take_in(own),
            None => drop(groups.insert(root, Gathered { roots: vec![root], ..own })),
        }
    }
    groups.into_values().collect()
}
