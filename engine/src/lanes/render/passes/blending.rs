//! The order in which blended instances are drawn: by their centres, the farthest first, but with
//! each large one, such as a lake, placed by the side of it that the others are on.

use glam::{Vec2, Vec3A, Vec4Swizzles};

use crate::lanes::drawing::Instances;
use crate::view::{Frustum, RenderView};

/// As many of the largest are compared with all others as makes about this many pairs.
const PAIRS: usize = 4096;
const LEAST_LARGE_ONES: usize = 4;
/// A box this much thinner than another that it cuts through is a sheet, with the other on one side.
const SHEET: f32 = 0.1;

/// An instance's box.
struct Item {
    slot: u32,
    center: Vec3A,
    /// From the centre to three faces, and their normals.
    halves: [Vec3A; 3],
    normals: [Vec3A; 3],
    ahead: f32,
    /// Its lowest and highest corner in the picture.
    span: (Vec2, Vec2),
}

impl Item {
    fn reach(&self, along: Vec3A) -> f32 {
        self.halves.iter().map(|half| half.dot(along).abs()).sum()
    }

    fn overlaps(&self, other: &Self) -> bool {
        (self.span.0.cmple(other.span.1) & other.span.0.cmple(self.span.1)).all()
    }

    /// Whether `other` must be drawn before this, as far as this one's faces can tell.
    fn covers(&self, other: &Self, view: &RenderView) -> Option<bool> {
        let offset = other.center - self.center;
        let holds =
            |normal: &Vec3A| offset.dot(*normal).abs() + other.reach(*normal) < self.reach(*normal);
        if self.normals.iter().all(holds) {
            return Some(true);
        }
        self.normals.into_iter().find_map(|normal| {
            let (apart, own, others) =
                (offset.dot(normal), self.reach(normal), other.reach(normal));
            let is_beside = apart.abs() >= 0.999 * (own + others) || own < SHEET * others;
            let toward = normal * apart.signum();
            let eye_is_on_its_side = match view.is_perspective() {
                true => (Vec3A::from(view.position) - self.center).dot(toward) > own,
                false => Vec3A::from(view.forward()).dot(toward) < 0.0,
            };
            (is_beside && apart != 0.0).then_some(!eye_is_on_its_side)
        })
    }
}

#[derive(Default)]
pub(super) struct Blending {
    items: Vec<Item>,
    by_size: Vec<usize>,
    /// Each item, with one that must be drawn before it.
    rules: Vec<(usize, usize)>,
    is_begun: Vec<bool>,
    /// Items that wait for others, each with its next rule.
    waiting: Vec<(usize, usize)>,
}

impl Blending {
    /// Fills `slots` with the blended instances in view.
    pub fn sort(&mut self, instances: &Instances, view: &RenderView, slots: &mut Vec<u32>) {
        self.gather(instances, view);
        self.items.sort_unstable_by(|a, b| b.ahead.total_cmp(&a.ahead).then(a.slot.cmp(&b.slot)));
        self.find_rules(view);

        let Self { items, rules, is_begun, waiting, .. } = self;
        is_begun.clear();
        is_begun.resize(items.len(), false);
        slots.clear();
        // Where rules go round in a circle, the last of them is broken.
        let mut begin = |item: usize, waiting: &mut Vec<_>| {
            if !std::mem::replace(&mut is_begun[item], true) {
                waiting.push((item, rules.partition_point(|(later, _)| *later < item)));
            }
        };
        for farthest in 0..items.len() {
            begin(farthest, waiting);
            while let Some((item, rule)) = waiting.pop() {
                match rules.get(rule).filter(|(later, _)| *later == item) {
                    Some((_, earlier)) => {
                        waiting.push((item, rule + 1));
                        begin(*earlier, waiting);
                    }
                    None => slots.push(items[item].slot),
                }
            }
        }
    }

    fn gather(&mut self, instances: &Instances, view: &RenderView) {
        let matrix = view.view_projection();
        let (frustum, forward) = (Frustum::of(&matrix), Vec3A::from(view.forward()));
        self.items.clear();
        for &slot in &instances.blended {
            let (bounds, pose) = instances.box_of(slot);
            if !frustum.touches(bounds.transformed(&pose)) {
                continue;
            }
            let (center, axis) =
                (pose.transform_point3a(bounds.center().into()), |at| pose.matrix3.col(at % 3));
            let halves = std::array::from_fn(|at| axis(at) * bounds.size()[at] / 2.0);
            let normals =
                std::array::from_fn(|at| axis(at + 1).cross(axis(at + 2)).normalize_or_zero());
            let (middle, sides) =
                (matrix * center.extend(1.0), halves.map(|it| matrix * it.extend(0.0)));
            let spread: glam::Vec4 = sides.iter().map(|side| side.abs()).sum();
            let [near, far] = [middle.w - spread.w, middle.w + spread.w];
            let (low, high) = (middle.xy() - spread.xy(), middle.xy() + spread.xy());
            let span = match near > 0.0 {
                true => (
                    (low / near).min(low / far).max(Vec2::NEG_ONE),
                    (high / near).max(high / far).min(Vec2::ONE),
                ),
                false => (Vec2::NEG_ONE, Vec2::ONE),
            };
            self.items.push(Item {
                slot,
                center,
                halves,
                normals,
                ahead: center.dot(forward),
                span,
            });
        }
    }

    fn find_rules(&mut self, view: &RenderView) {
        let Self { items, by_size, rules, .. } = self;
        let area = |at: &usize| (items[*at].span.1 - items[*at].span.0).element_product();
        by_size.clear();
        by_size.extend(0..items.len());
        by_size.sort_unstable_by(|a, b| area(b).total_cmp(&area(a)).then(a.cmp(b)));
        rules.clear();
        let large_ones = (PAIRS / items.len().max(1)).max(LEAST_LARGE_ONES);
        for (rank, &large) in by_size.iter().enumerate().take(large_ones) {
            for &small in
                by_size[rank + 1..].iter().filter(|it| items[**it].overlaps(&items[large]))
            {
                let (a, b) = (&items[large], &items[small]);
                match a.covers(b, view).or_else(|| Some(!b.covers(a, view)?)) {
                    Some(true) => rules.push((large, small)),
                    Some(false) => rules.push((small, large)),
                    None => {}
                }
            }
        }
        rules.sort_unstable();
    }
}
